//! A spec from a request or a preset, in which every key is optional.

use std::collections::BTreeMap;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::dataset::is_same_header;
use crate::regression::{BaseModel, Lambda, OutlierPolicy, Solver, Spec};

pub(super) const DEFAULT_TARGET: &str = "cp_new";

/// What to fit. A key that is absent comes from `preset`, or else from its default. A spec that
/// names neither a preset nor any groups or terms extends the preset `auto`; with another `target`,
/// on data without `species` and `cp`, it is a linear fit in every numeric column.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"group_by": ["species"], "per_group": {"cp": 1}, "lambda": "auto"}))]
pub struct SpecRequest {
    /// The preset to extend; `GET /presets` lists them.
    pub preset: Option<String>,
    /// The numeric column to predict. Default: `cp_new`.
    pub target: Option<String>,
    /// The text columns to group rows by, each with an intercept and `per_group` weights.
    /// Beside `species`, an `evolves_to` column separates the branches. Default: none.
    pub group_by: Option<Vec<String>>,
    /// Column → degree, with separate weights for each group. Default: none.
    pub per_group: Option<BTreeMap<String, u32>>,
    /// Column → degree, with one set of weights for all groups. Default: none.
    pub shared: Option<BTreeMap<String, u32>>,
    /// Whether each group has an intercept. It is never penalised. Default: true.
    pub intercept: Option<bool>,
    /// Default: 0.
    pub lambda: Option<Lambda>,
    /// Scales terms to unit variance for the penalty and for gradient descent. Default: true.
    pub standardize: Option<bool>,
    /// Default: exact.
    pub solver: Option<Solver>,
    /// Field name → header, for headers that match no alias. An empty header disables the field.
    #[serde(default, deserialize_with = "deserialize_mapping")]
    pub columns: Option<BTreeMap<String, String>>,
    /// The formula to calibrate: its prior is learned from the rows, and the terms are fitted only
    /// to the species that contradict it. Default: none.
    pub base: Option<BaseModel>,
    /// Whether to drop likely typos. Default: `drop` if the target is `cp_new`, and else `keep`.
    pub outliers: Option<OutlierPolicy>,
}

/// Reads a null header as an empty one.
pub fn deserialize_mapping<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<BTreeMap<String, String>>, D::Error> {
    let mapping = Option::<BTreeMap<String, Option<String>>>::deserialize(deserializer)?;
    Ok(mapping.map(|pairs| {
        pairs
            .into_iter()
            .map(|(field, header)| (field, header.unwrap_or_default()))
            .collect()
    }))
}

impl SpecRequest {
    /// Takes each absent key from `base`.
    #[must_use]
    pub fn merge_over(self, base: Self) -> Self {
        let columns = base
            .columns
            .into_iter()
            .chain(self.columns)
            .flatten()
            .collect();
        Self {
            preset: self.preset.or(base.preset),
            target: self.target.or(base.target),
            group_by: self.group_by.or(base.group_by),
            per_group: self.per_group.or(base.per_group),
            shared: self.shared.or(base.shared),
            intercept: self.intercept.or(base.intercept),
            lambda: self.lambda.or(base.lambda),
            standardize: self.standardize.or(base.standardize),
            solver: self.solver.or(base.solver),
            columns: Some(columns),
            base: self.base.or(base.base),
            outliers: self.outliers.or(base.outliers),
        }
    }

    pub fn has_terms(&self) -> bool {
        self.group_by.is_some() || self.per_group.is_some() || self.shared.is_some()
    }

    /// Fills each absent key with its default.
    pub fn into_spec(self) -> Spec {
        let target = self
            .target
            .map_or_else(|| DEFAULT_TARGET.to_owned(), canonicalize_name);
        Spec {
            outliers: self.outliers.unwrap_or(match target.as_str() {
                DEFAULT_TARGET => OutlierPolicy::Drop,
                _ => OutlierPolicy::Keep,
            }),
            target,
            base: self.base,
            group_by: self
                .group_by
                .into_iter()
                .flatten()
                .map(canonicalize_name)
                .collect(),
            per_group: canonicalize_keys(self.per_group),
            shared: canonicalize_keys(self.shared),
            intercept: self.intercept.unwrap_or(true),
            lambda: self.lambda.unwrap_or(Lambda::Fixed(0.0)),
            standardize: self.standardize.unwrap_or(true),
            solver: self.solver.unwrap_or(Solver::Exact {}),
            columns: canonicalize_keys(self.columns),
        }
    }
}

/// Returns the field name that `name` is a spelling of, such as `cp_new` for `CP New`, or else `name`.
fn canonicalize_name(name: String) -> String {
    ["species", "evolves_to", "cp", DEFAULT_TARGET]
        .into_iter()
        .find(|canonical| is_same_header(&name, canonical))
        .map_or(name, str::to_owned)
}

fn canonicalize_keys<T>(by_name: Option<BTreeMap<String, T>>) -> BTreeMap<String, T> {
    by_name
        .into_iter()
        .flatten()
        .map(|(name, value)| (canonicalize_name(name), value))
        .collect()
}
