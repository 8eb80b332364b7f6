//! The key `input` of a batch row, by which a client identifies the row without parsing the file.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::dataset::Cell;
use crate::http::response::number::Number;
use crate::pokemon::Game;
use crate::problem::message::truncate_text;
use crate::service::input::{
    KnownField, Row, has_unreliable_lucky, read_observation, resolve_identity,
};

/// A row as it was read.
#[derive(Default, Serialize, ToSchema)]
pub struct RowInput<'a> {
    /// The 1-based line of the file, or row of the sheet; null for a JSON array.
    #[schema(required)]
    line: Option<u64>,
    /// The `species` cell, truncated to 60 characters.
    #[schema(required)]
    species: Option<String>,
    /// The `cp` cell.
    #[schema(required)]
    cp: Option<String>,
    /// Those of `shadow`, `purified`, `lucky`, `traded` and `best_buddy` that are true.
    #[schema(value_type = Vec<String>)]
    flags: Vec<&'static str>,
    /// The cells by field name, without `id` and `model`: an equivalent row for another request.
    #[schema(value_type = BTreeMap<String, serde_json::Value>)]
    fields: BTreeMap<&'a str, FieldValue<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FieldValue<'a> {
    Number(Number),
    Text(Cow<'a, str>),
}

impl<'a> RowInput<'a> {
    pub fn new(row: Option<Row<'a>>, line: Option<u64>, game: &Game) -> Self {
        let Some(row) = row else {
            return Self {
                line,
                ..Self::default()
            };
        };
        let format_cell = |field| match row.record.get_cell(row.schema.get_index(field)?) {
            Cell::Missing => None,
            Cell::Number(number) => Some(number.to_string()),
            Cell::Text(text) => Some(truncate_text(text).to_string()),
            Cell::Invalid(error) => Some(truncate_text(&error.value).to_string()),
        };
        let observation =
            resolve_identity(row, game).and_then(|identity| read_observation(row, &identity));
        let flags = observation.into_iter().flat_map(|observation| {
            [
                (KnownField::Shadow, observation.shadow),
                (KnownField::Purified, observation.purified),
                (KnownField::Lucky, observation.lucky),
                (KnownField::Traded, observation.traded),
                (KnownField::BestBuddy, observation.best_buddy),
            ]
        });
        let mut fields = BTreeMap::new();
        for (index, field) in row.schema.schema.get_fields().iter().enumerate() {
            let value = match row.record.get_cell(index) {
                Cell::Missing => continue,
                Cell::Number(number) => FieldValue::Number(Number(number)),
                Cell::Text(text) => FieldValue::Text(text.into()),
                Cell::Invalid(error) => FieldValue::Text(error.value.to_string().into()),
            };
            match field.name.parse() {
                Ok(KnownField::Id | KnownField::Model) => {}
                Ok(KnownField::Lucky) if has_unreliable_lucky(row) => {}
                _ => _ = fields.insert(&*field.name, value),
            }
        }
        Self {
            line,
            fields,
            species: format_cell(KnownField::Species),
            cp: format_cell(KnownField::Cp),
            flags: flags
                .filter_map(|(field, is_set)| is_set.then_some(field.as_str()))
                .collect(),
        }
    }
}
