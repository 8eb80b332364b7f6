//! Loads and validates the game's tables. `docs/game.md` describes their format.

mod evolutions;
mod levels;
mod source;
mod species;

use std::path::Path;

pub use source::TableError;
use source::{Table, TableSource};

use super::formula::LevelData;
use super::ids::GameVersion;
use super::names::index::NameIndex;
use super::species::Species;

pub(super) struct Tables {
    pub species: Vec<Species>,
    pub levels: Vec<LevelData>,
    pub names: NameIndex,
    /// The CRC-32 of the files' contents.
    pub checksum: u32,
}

pub(super) fn load_tables(directory: Option<&Path>) -> Result<Tables, TableError> {
    let source = &mut TableSource::new(directory);
    let mut table = species::read_species(source)?;
    evolutions::read_evolutions(source, Table::EVOLUTIONS, GameVersion::Current, &mut table)?;
    evolutions::read_evolutions(
        source,
        Table::EVOLUTIONS_2016,
        GameVersion::July2016,
        &mut table,
    )?;
    Ok(Tables {
        species: table.species,
        names: table.names,
        levels: levels::read_levels(source)?,
        checksum: source.get_checksum(),
    })
}
