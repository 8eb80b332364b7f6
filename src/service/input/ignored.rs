//! Finds the keys and headers that are not read although they look like inputs.
//!
//! `ignored_field` is reported for a header or key that is one edit from a field's name, loses to
//! another header, or is the name of a query parameter; for `atk`, `def` and `sta`, which may be
//! base stats; for `IV`; for a third IV that is missing beside two; and for a false `shadow` or
//! `purified` that the species name overrides.

use std::sync::Arc;

use super::field::{KnownField, is_one_edit_apart};
use super::identity::Identity;
use super::observation::{find_contradicted_flag, has_unreliable_lucky, read_observation};
use super::row::Row;
use super::schema::RowSchema;
use crate::dataset::{Table, is_same_header};
use crate::pokemon::{Observation, Variant};
use crate::problem::message::{Message, Quoted, message, truncate_text};
use crate::problem::{Warning, WarningCode};

const MAX_WARNING_COUNT: usize = 3;
/// Keys that are no aliases, since they often hold base stats, a percentage or all three IVs.
const IV_SYNONYMS: [(KnownField, &[&str]); 3] = [
    (KnownField::AttackIv, &["atk", "att", "attack", "iv", "ivs"]),
    (KnownField::DefenseIv, &["def", "defense", "defence"]),
    (KnownField::StaminaIv, &["sta", "stam", "stamina"]),
];
/// The parameters of a prediction that only the query can set.
const QUERY_PARAMETERS: [&str; 10] = [
    "columns",
    "echo",
    "fields",
    "include",
    "iv_floor",
    "lang",
    "leagues",
    "max_level",
    "sort",
    "target_level",
];

/// Shared, since the warning about a header applies to every row.
pub type IgnoredInput = Arc<Warning>;

fn build_warning(field: &str, message: Message) -> IgnoredInput {
    let warning = Warning::new(WarningCode::IgnoredField, message);
    Arc::new(warning.with_field(truncate_text(field).to_string()))
}

/// Checks the headers of a batch. The results apply to all its rows.
pub fn find_ignored_columns(table: &Table, schema: &RowSchema) -> Vec<IgnoredInput> {
    if table.get_headers().is_empty() {
        return Vec::new();
    }
    find_ignored_keys(table.iter_unmatched_headers(), schema, |index| {
        Some(table.get_column(index)?.get_header())
    })
}

/// Checks one row, and its keys if it is JSON. `observation` is the formula's input, if it predicted.
pub fn find_ignored_inputs(
    row: Row<'_>,
    identity: &Identity<'_>,
    observation: Option<Observation>,
) -> Vec<IgnoredInput> {
    let mut keys = row.record.iter_unmatched_keys().peekable();
    let mut inputs = match keys.peek() {
        Some(_) => find_ignored_keys(keys, row.schema, |index| {
            row.record
                .get_header(index)
                .filter(|_| row.has_value_at(index))
        }),
        None => Vec::new(),
    };
    if row.has_optional_inputs() && has_unreliable_lucky(row) {
        let message = message!(unreliable_lucky: "`Lucky` was ignored, since Calcy IV set it for Pokémon that are not lucky. \
            To use it, rename it to `Lucky?`.");
        inputs.push(build_warning("lucky", message));
    }
    if row.get_id().is_err() {
        let message = message!(invalid_id: "`id` was ignored, since it is too long, or neither a string nor an integer.");
        inputs.push(build_warning("id", message));
    }
    if let Some(field) = find_contradicted_flag(row, identity).map(KnownField::as_str) {
        let message = message!(contradicted_flag: "`{field}` is false, but was ignored, since the species name sets it to true. \
            Correct one of them.", field);
        inputs.push(build_warning(field, message));
    }
    inputs.extend(identity.find_ignored_qualifier());
    if let Some(target) = identity.evolves_to
        && identity.target_variant == Some(Variant::Shadow)
        && (observation.or_else(|| read_observation(row, identity).ok()))
            .is_none_or(|it| !it.remains_shadow())
    {
        let message = message!(inapplicable_shadow: "`Shadow` in {value} was ignored, since the result is not a \
            shadow Pokémon. Check `shadow` and `purify`.", value = Quoted(target.text));
        inputs.push(build_warning("evolves_to", message));
    }
    inputs
}

impl Identity<'_> {
    pub fn find_ignored_qualifier(&self) -> Option<IgnoredInput> {
        let text = self.unknown_qualifier?;
        let field = if self.species?.form == Some(text) {
            "form"
        } else {
            "species"
        };
        let message = message!(unknown_qualifier: "{value} was ignored, since it is not a known form. \
            If it is a costume, the Pokémon may not evolve.", value = Quoted(text));
        Some(build_warning(field, message))
    }
}

/// `get_header` takes a field's index, and returns `None` if the field is absent.
fn find_ignored_keys<'a>(
    keys: impl Iterator<Item = &'a str>,
    row_schema: &RowSchema,
    get_header: impl Fn(usize) -> Option<&'a str>,
) -> Vec<IgnoredInput> {
    let schema = &row_schema.schema;
    let is_absent = |&field: &KnownField| {
        row_schema
            .get_index(field)
            .is_some_and(|index| get_header(index).is_none())
    };
    let describe_key = |key: &str| {
        if let Some(field) = schema.match_field(key) {
            // Beside the species, `Name` is a nickname and `Pokemon` a Pokédex number.
            let is_input =
                field.name != KnownField::Species.as_str() || is_same_header(key, &field.name);
            let index = schema.find_field(&field.name).filter(|_| is_input)?;
            let header = get_header(index).unwrap_or(&field.name);
            return Some(
                message!(superseded: "{key} was ignored, since `{field}` is read from {header}. Choose with `columns`.",
                key = Quoted(key), field = field.name, header = Quoted(header)),
            );
        } else if QUERY_PARAMETERS.contains(&key) {
            return Some(
                message!(query_parameter: "`{key}` was ignored, since it is not a field of a row. Send it in the query of `/predict`.", key),
            );
        }
        let mut synonyms = IV_SYNONYMS
            .iter()
            .filter(|(_, names)| names.iter().any(|name| key.eq_ignore_ascii_case(name)));
        let mut names = schema.get_fields().iter().map(|field| field.name.as_str());
        let field = match synonyms.next() {
            Some(&(field, _)) => is_absent(&field).then_some(field.as_str())?,
            None => {
                names.find(|name| is_one_edit_apart(key, name) && !is_same_header(key, name))?
            }
        };
        Some(
            message!(misspelt: "{key} was ignored. Did you mean `{suggestion}`?", key = Quoted(key), suggestion = field),
        )
    };
    let mut inputs: Vec<_> = keys
        .filter_map(|key| Some(build_warning(key, describe_key(key)?)))
        .take(MAX_WARNING_COUNT)
        .collect();
    let mut absent_ivs = IV_SYNONYMS
        .iter()
        .map(|&(field, _)| field)
        .filter(is_absent);
    if let (Some(field), None) = (absent_ivs.next(), absent_ivs.next()) {
        let message = message!(missing_iv: "Two IVs were found, but not `{field}`. Rename its column, or map it with `columns`.",
            field = field.as_str());
        inputs.push(build_warning(field.as_str(), message));
    }
    inputs
}
