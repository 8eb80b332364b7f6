//! Compares two sets of tables, cell by cell.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::source::{TableFile, TableFiles};

/// One value that differs between two sets of tables.
#[derive(Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct TableChange {
    /// Null for a field of a level.
    #[schema(required, example = "type-null")]
    pub species: Option<String>,
    /// Null for a species' own field.
    #[schema(required, example = "silvally")]
    pub evolves_to: Option<String>,
    /// A column of the tables. That of a level includes the level, as in `stardust[20.5]`.
    #[schema(example = "candy")]
    pub field: String,
    /// Null if the value or its entry is added.
    pub before: Value,
    /// Null if the value or its entry is removed.
    pub after: Value,
}

/// The `species`, `evolves_to` and `field` of a cell.
type CellKey = (Option<String>, Option<String>, String);

pub(in crate::pokemon) fn list_changes(
    before: &TableFiles,
    after: &TableFiles,
) -> Vec<TableChange> {
    let (before, after) = (read_cells(before), read_cells(after));
    let keys = before.keys().chain(after.keys());
    let changed: BTreeSet<_> = keys
        .filter(|key| before.get(key) != after.get(key))
        .collect();
    let changes = changed.into_iter().map(|key| {
        let (species, evolves_to, field) = key.clone();
        let [before, after] = [&before, &after].map(|it| it.get(key).cloned().unwrap_or_default());
        TableChange {
            species,
            evolves_to,
            field,
            before,
            after,
        }
    });
    changes.collect()
}

/// Returns the non-empty cells of the tables that a game master determines.
fn read_cells(files: &TableFiles) -> BTreeMap<CellKey, Value> {
    let mut cells = BTreeMap::new();
    let tables = [
        TableFile::SPECIES,
        TableFile::EVOLUTIONS,
        TableFile::LEVELS,
        TableFile::POWER_UPS,
    ];
    for text in tables.iter().filter_map(|table| files.0.get(table.file)) {
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        for mut row in reader.deserialize::<BTreeMap<String, String>>().flatten() {
            let species = row.remove("id").or_else(|| row.remove("from"));
            let evolves_to = row.remove("to");
            let level = row
                .remove("level")
                .map(|level| format!("[{level}]"))
                .unwrap_or_default();
            for (column, cell) in row.into_iter().filter(|(_, cell)| !cell.is_empty()) {
                let value = cell.parse().unwrap_or(Value::String(cell));
                cells.insert(
                    (species.clone(), evolves_to.clone(), column + &level),
                    value,
                );
            }
        }
    }
    cells
}
