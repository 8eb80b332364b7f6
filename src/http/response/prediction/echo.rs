//! The key `input` of a batch row, by which a client identifies the row without parsing the file.

use serde::Serialize;
use utoipa::ToSchema;

use crate::dataset::Cell;
use crate::pokemon::Game;
use crate::problem::message::truncate_text;
use crate::service::input::{KnownField, Row, read_observation, resolve_identity};

/// A row as it was read.
#[derive(Default, Serialize, ToSchema)]
pub struct RowInput {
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
}

impl RowInput {
    pub fn new(row: Option<Row<'_>>, line: Option<u64>, game: &Game) -> Self {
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
        Self {
            line,
            species: format_cell(KnownField::Species),
            cp: format_cell(KnownField::Cp),
            flags: flags
                .filter_map(|(field, is_set)| is_set.then_some(field.as_str()))
                .collect(),
        }
    }
}
