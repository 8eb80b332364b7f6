//! Finds the keys and headers that are not read although they look like inputs.

use super::field::{KnownField, is_one_edit_apart};
use super::identity::Identity;
use super::observation::{find_contradicted_flag, has_unreliable_lucky, read_observation};
use super::row::Row;
use super::schema::RowSchema;
use crate::dataset::{Records, is_same_header};
use crate::pokemon::{Observation, Variant};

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

#[derive(Clone, Debug)]
pub enum IgnoredInput {
    /// `key` resembles the name of `field`.
    Misspelt { key: String, field: String },
    /// `key` is an alias of `field`, which is read from `header`.
    Superseded {
        key: String,
        field: String,
        header: String,
    },
    /// The key is the name of a query parameter.
    QueryParameter(&'static str),
    /// The flag is false, but the species name sets it.
    ContradictedFlag(KnownField),
    /// `text`, in `field`, is no known form, gender or variant.
    UnknownQualifier { field: KnownField, text: String },
    /// The value of `evolves_to`, which names a shadow Pokémon although the result is not one.
    InapplicableShadow(String),
    /// `id` has the wrong type, or is too long.
    InvalidId,
    /// The other two IVs are present.
    MissingIv(KnownField),
    /// Calcy IV's column `Lucky` of 2020 is set in rows that are not lucky.
    UnreliableLucky,
}

/// Checks the headers of a batch. The results apply to all its rows.
pub fn find_ignored_columns(records: &Records, schema: &RowSchema) -> Vec<IgnoredInput> {
    let table = records.get_table();
    if table.get_headers().is_empty() {
        return Vec::new();
    }
    find_ignored_keys(records.iter_unmatched_headers(), schema, |index| {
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
    inputs.extend(
        (row.has_optional_inputs() && has_unreliable_lucky(row))
            .then_some(IgnoredInput::UnreliableLucky),
    );
    inputs.extend(row.get_id().is_err().then_some(IgnoredInput::InvalidId));
    inputs.extend(find_contradicted_flag(row, identity).map(IgnoredInput::ContradictedFlag));
    inputs.extend(identity.find_ignored_qualifier());
    inputs.extend(find_inapplicable_shadow(row, identity, observation));
    inputs
}

fn find_inapplicable_shadow(
    row: Row<'_>,
    identity: &Identity<'_>,
    observation: Option<Observation>,
) -> Option<IgnoredInput> {
    let target =
        (identity.evolves_to).filter(|_| identity.target_variant == Some(Variant::Shadow))?;
    let observation = observation.or_else(|| read_observation(row, identity).ok());
    let is_shadow = observation.is_some_and(|it| it.remains_shadow());
    (!is_shadow).then(|| IgnoredInput::InapplicableShadow(target.text.to_owned()))
}

impl Identity<'_> {
    pub fn find_ignored_qualifier(&self) -> Option<IgnoredInput> {
        let text = self.unknown_qualifier?;
        let field = if self.species?.form == Some(text) {
            KnownField::Form
        } else {
            KnownField::Species
        };
        Some(IgnoredInput::UnknownQualifier {
            field,
            text: text.to_owned(),
        })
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
    let classify_key = |key: &str| {
        if let Some(field) = schema.match_field(key) {
            // Beside the species, `Name` is a nickname and `Pokemon` a Pokédex number.
            let is_input =
                field.name != KnownField::Species.as_str() || is_same_header(key, &field.name);
            let index = schema.find_field(&field.name).filter(|_| is_input)?;
            let header = get_header(index)
                .or_else(|| Some(row_schema.get_name(index)))?
                .to_owned();
            return Some(IgnoredInput::Superseded {
                key: key.to_owned(),
                field: field.name.clone(),
                header,
            });
        } else if let Some(name) = QUERY_PARAMETERS.into_iter().find(|&name| name == key) {
            return Some(IgnoredInput::QueryParameter(name));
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
        Some(IgnoredInput::Misspelt {
            key: key.to_owned(),
            field: field.to_owned(),
        })
    };
    let mut inputs: Vec<_> = keys
        .filter_map(classify_key)
        .take(MAX_WARNING_COUNT)
        .collect();
    let mut absent_ivs = IV_SYNONYMS
        .iter()
        .map(|&(field, _)| field)
        .filter(is_absent);
    if let (Some(field), None) = (absent_ivs.next(), absent_ivs.next()) {
        inputs.push(IgnoredInput::MissingIv(field));
    }
    inputs
}
