//! Loads and validates the game's tables. `data/README.md` describes their format.

mod changes;
mod evolutions;
mod levels;
mod source;
mod species;

use std::path::Path;

pub use changes::TableChange;
pub(super) use changes::list_changes;
pub(super) use source::TableFile;
use source::TableSource;
pub use source::{TableError, TableFiles};
pub(super) use species::{MAX_STAT, SIZE_RANGE, convert_to_title};

use super::formula::LevelData;
use super::ids::GameVersion;
use super::names::index::NameIndex;
use super::species::Species;

/// The date of the game master that `data/` was generated from: 2026-12-29.
pub const BUILT_IN_TABLES_DATE: jiff::Timestamp = jiff::Timestamp::constant(1_798_502_400, 0);

pub(super) struct Tables {
    pub files: TableFiles,
    pub species: Vec<Species>,
    pub levels: Vec<LevelData>,
    pub names: NameIndex,
}

pub(super) fn load_tables(
    files: &TableFiles,
    directory: Option<&Path>,
) -> Result<Tables, TableError> {
    let source = TableSource::new(files.clone(), directory)?;
    let mut table = species::read_species(&source)?;
    evolutions::read_evolutions(
        &source,
        TableFile::EVOLUTIONS,
        GameVersion::Current,
        &mut table,
    )?;
    evolutions::read_evolutions(
        &source,
        TableFile::EVOLUTIONS_2016,
        GameVersion::July2016,
        &mut table,
    )?;
    Ok(Tables {
        species: table.species,
        names: table.names,
        levels: levels::read_levels(&source)?,
        files: source.files,
    })
}
