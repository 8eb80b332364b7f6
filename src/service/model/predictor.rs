//! The part of a model that predicts.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::conversion::convert_regression;
use crate::pokemon::{
    Corrections, Formula, Game, GameVersion, Prior, PriorWeights, Species, SpeciesId,
};
use crate::regression::{BaseModel, RegressionModel};
use crate::service::input::{
    CP_NEW, ColumnMapping, GroupKey, Grouping, KnownField, ModelFields, RowSchema, SchemaBuilder,
};

/// The prediction of a group with fewer distinct rows reveals them.
pub const MIN_PUBLIC_GROUP_ROWS: usize = 3;

/// A trained predictor is stored as a JSON object, which has the key `base` if it is calibrated.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, try_from = "PredictorDocument")]
pub enum Predictor {
    #[serde(skip)]
    Formula(GameVersion),
    Regression(Box<RegressionPredictor>),
    Calibrated(Box<CalibratedPredictor>),
}

/// The keys of either kind. Unlike an untagged enum, it keeps the path of an invalid key.
#[derive(Deserialize)]
struct PredictorDocument {
    base: Option<BaseModel>,
    prior: Option<PriorWeights>,
    corrections: Option<Corrections>,
    /// Storage format 2 has it in place of `corrections`.
    regression: Option<RegressionPredictor>,
    fit: Option<RegressionModel>,
    target: Option<String>,
    group_by: Option<Vec<String>>,
    groups: Option<Vec<GroupKey>>,
    species: Option<BTreeSet<String>>,
    species_above_max_cp: Option<BTreeSet<String>>,
    columns: ColumnMapping,
}

impl TryFrom<PredictorDocument> for Predictor {
    type Error = &'static str;

    fn try_from(document: PredictorDocument) -> Result<Self, Self::Error> {
        Ok(match (document.base, document.fit) {
            (Some(base), None) => Self::Calibrated(Box::new(CalibratedPredictor {
                base,
                prior: document.prior.ok_or("missing field `prior`")?.try_into()?,
                corrections: match (document.corrections, document.regression) {
                    (corrections, None) => corrections.unwrap_or_default(),
                    (None, Some(regression)) => convert_regression(regression)?.into(),
                    _ => return Err("expected at most one of `corrections` and `regression`"),
                },
                columns: document.columns,
            })),
            (None, Some(fit)) => Self::Regression(Box::new(RegressionPredictor {
                fit,
                target: document.target.ok_or("missing field `target`")?,
                group_by: document.group_by.ok_or("missing field `group_by`")?,
                groups: document.groups.ok_or("missing field `groups`")?,
                columns: document.columns,
                species: document.species,
                species_above_max_cp: document.species_above_max_cp,
            })),
            _ => return Err("expected exactly one of `base` and `fit`"),
        })
    }
}

impl Predictor {
    /// Returns `None` for a regression.
    pub fn get_formula<'a>(&'a self, game: &'a Game) -> Option<Formula<'a>> {
        match self {
            Self::Formula(version) => Some(game.get_formula(*version)),
            Self::Regression(_) => None,
            Self::Calibrated(calibrated) => Some(calibrated.get_formula(game)),
        }
    }

    pub fn get_base(&self) -> Option<BaseModel> {
        match self {
            Self::Calibrated(calibrated) => Some(calibrated.base),
            _ => None,
        }
    }

    /// Returns `None` for a calibrated model too.
    pub fn as_regression(&self) -> Option<&RegressionPredictor> {
        match self {
            Self::Formula(_) | Self::Calibrated(_) => None,
            Self::Regression(regression) => Some(regression),
        }
    }

    pub fn get_target(&self) -> &str {
        self.as_regression()
            .map_or(CP_NEW, |regression| &regression.target)
    }

    pub fn predicts_cp(&self) -> bool {
        self.get_target() == CP_NEW
    }

    pub fn list_fields(&self) -> ModelFields {
        let columns = match self {
            Self::Formula(_) => ColumnMapping::new(),
            Self::Regression(regression) => return regression.list_fields(),
            Self::Calibrated(calibrated) => calibrated.columns.clone(),
        };
        ModelFields {
            numeric_names: vec![KnownField::Cp.as_str().to_owned()],
            text_names: vec![KnownField::Species.as_str().to_owned()],
            columns,
        }
    }

    pub fn get_request_schema(&self, schemas: &SchemaBuilder) -> Arc<RowSchema> {
        schemas.get_request_schema(self.list_fields())
    }
}

/// The formula with a learned prior, and a correction for each step that the rows contradict.
#[derive(Debug, Serialize)]
pub struct CalibratedPredictor {
    pub base: BaseModel,
    #[serde(serialize_with = "serialize_prior")]
    pub prior: Prior,
    pub corrections: Corrections,
    pub columns: ColumnMapping,
}

impl CalibratedPredictor {
    pub fn get_formula<'a>(&'a self, game: &'a Game) -> Formula<'a> {
        let version = self.base.into();
        Formula {
            prior: &self.prior,
            corrections: (!self.corrections.is_empty())
                .then(|| self.corrections.get_index(game, version)),
            ..game.get_formula(version)
        }
    }
}

impl From<BaseModel> for GameVersion {
    fn from(base: BaseModel) -> Self {
        match base {
            BaseModel::Game => Self::Current,
            BaseModel::Game2016 => Self::July2016,
        }
    }
}

fn serialize_prior<S: Serializer>(prior: &Prior, serializer: S) -> Result<S::Ok, S::Error> {
    prior.to_weights().serialize(serializer)
}

/// Returns the maximum CP of `species` over the game's versions.
pub fn compute_max_cp(game: &Game, species: SpeciesId) -> Option<u32> {
    GameVersion::ALL
        .into_iter()
        .filter_map(|version| game.compute_max_cp(version, species))
        .max()
}

/// A fitted regression with the names of its groups and columns. It is stored as JSON.
#[derive(Debug, Serialize, Deserialize)]
pub struct RegressionPredictor {
    pub fit: RegressionModel,
    pub target: String,
    pub group_by: Vec<String>,
    /// Sorted, and indexed as in `fit`.
    pub groups: Vec<GroupKey>,
    pub columns: ColumnMapping,
    /// The ids of the species in the rows of a fit that is not grouped by them, if they had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub species: Option<BTreeSet<String>>,
    /// The ids of the species that had a row above their maximum CP; `None` if that is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub species_above_max_cp: Option<BTreeSet<String>>,
}

impl RegressionPredictor {
    pub fn predicts_cp(&self) -> bool {
        self.target == CP_NEW
    }

    pub fn list_fields(&self) -> ModelFields {
        ModelFields {
            numeric_names: self.fit.get_inputs().to_vec(),
            text_names: Grouping::list_required_columns(&self.group_by)
                .map(str::to_owned)
                .collect(),
            columns: self.columns.clone(),
        }
    }

    /// Returns whether the prediction of `group` reveals its training rows.
    pub fn is_small_group(&self, group: usize) -> bool {
        self.fit
            .count_distinct_rows(group)
            .is_some_and(|count| count < MIN_PUBLIC_GROUP_ROWS)
            || self.fit.is_interpolating(group)
    }

    /// Returns `None` if the species of the training rows are unknown.
    pub fn is_trained_on(&self, species: &Species) -> Option<bool> {
        if !Grouping::is_by_species(&self.group_by) {
            return Some(self.species.as_ref()?.contains(&*species.id));
        }
        let first = self.find_groups(&species.id).start;
        let mut candidates = self.groups[first..]
            .iter()
            .map_while(|group| group.values.strip_prefix(&*species.id));
        Some(candidates.any(|rest| rest.is_empty() || rest.starts_with('/')))
    }

    /// Returns the maximum CP of `species`, unless a training row was above it.
    pub fn find_max_cp(&self, game: &Game, species: SpeciesId) -> Option<u32> {
        let max_cp = compute_max_cp(game, species)?;
        let id = &*game[species].id;
        let was_exceeded = match &self.species_above_max_cp {
            Some(ids) => ids.contains(id),
            // Without the list, the training range of `cp` decides.
            None => {
                let groups = match Grouping::is_by_species(&self.group_by) {
                    true => self.find_groups(id),
                    false => 0..self.groups.len().min(1),
                };
                let input = self
                    .fit
                    .get_inputs()
                    .iter()
                    .position(|name| name == KnownField::Cp.as_str());
                groups
                    .flat_map(|group| self.fit.list_input_ranges(group))
                    .any(|range| Some(range.input) == input && range.high > f64::from(max_cp))
            }
        };
        (!was_exceeded).then_some(max_cp)
    }

    /// Returns the indices of the groups with these [`GroupKey::values`], one for each branch.
    pub fn find_groups(&self, values: &str) -> Range<usize> {
        let start = self.groups.partition_point(|group| *group.values < *values);
        let matches = self.groups[start..]
            .iter()
            .take_while(|group| group.values == values);
        start..start + matches.count()
    }

    /// Returns the real species that it has groups for, or `None` if it is not grouped by species.
    pub fn list_group_species<'g>(&self, game: &'g Game) -> Option<Vec<&'g Species>> {
        Grouping::is_by_species(&self.group_by).then(|| {
            let mut species: Vec<_> = self
                .groups
                .iter()
                .filter_map(|key| key.find_species(game))
                .collect();
            species.dedup_by_key(|species| species.index);
            species
        })
    }
}
