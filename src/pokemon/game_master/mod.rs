//! Converts the game's `GAME_MASTER.json` to tables.

mod evolutions;
mod levels;
mod species;
mod supplement;
mod templates;

use std::borrow::Cow;
use std::io::Read;

use flate2::read::MultiGzDecoder;
use serde::Serialize;

use self::supplement::Supplement;
use self::templates::Templates;
use super::tables::{TableError, TableFile, TableFiles, load_tables};

/// The maximum size of a game master after decompression.
pub const MAX_GAME_MASTER_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum GameMasterError {
    #[error("the game master exceeds {MAX_GAME_MASTER_BYTES} bytes")]
    TooLarge,
    #[error("not a game master: {0}")]
    Malformed(String),
    #[error("the game master has only {found_count} of the {expected_count} built-in species")]
    MissingSpecies {
        found_count: usize,
        expected_count: usize,
    },
    #[error("the game master gives invalid tables: {0}")]
    InvalidTables(#[from] TableError),
}

#[derive(Debug)]
pub struct GameMasterTables {
    pub files: TableFiles,
    pub skipped: Vec<SkippedEntry>,
}

/// An entry of the game master that could not be used.
#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct SkippedEntry {
    /// The game master's name of the template, species or form.
    pub entry: String,
    /// Why it was skipped, in English.
    pub reason: String,
}

impl SkippedEntry {
    fn new(entry: &str, reason: impl ToString) -> Self {
        Self {
            entry: entry.to_owned(),
            reason: reason.to_string(),
        }
    }
}

/// One row of a table: the column and the text of each cell.
type DerivedRow = Vec<(&'static str, String)>;

/// Reads a game master, plain or gzipped.
///
/// # Errors
/// If `bytes` is not a game master, or its tables lack most built-in species or do not load.
pub fn read_game_master(bytes: &[u8]) -> Result<GameMasterTables, GameMasterError> {
    let json = decompress_json(bytes)?;
    let (supplement, mut skipped) = (Supplement::load(), Vec::new());
    let templates = Templates::parse(
        json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json),
        &mut skipped,
    )?;
    let mut forms = Vec::new();
    for (&dex, species) in &templates.species {
        forms.extend(species::derive_forms(
            dex,
            species,
            &supplement,
            &mut skipped,
        ));
    }
    let megas: Vec<_> = forms
        .iter()
        .flat_map(|it| it.derive_megas(&mut skipped))
        .collect();
    let species = forms
        .iter()
        .chain(&megas)
        .map(|it| it.to_record(&forms, &supplement))
        .collect();
    let evolutions =
        evolutions::derive_evolutions(&forms, &templates.quests, &supplement, &mut skipped);
    let [levels, power_ups] = levels::derive_levels(&templates, &mut skipped)?;

    let found = forms
        .iter()
        .filter(|it| it.form.is_empty() && supplement.built_in.contains_key(&it.dex));
    let (found_count, expected_count) = (found.count(), supplement.built_in.len());
    if found_count <= expected_count / 2 {
        return Err(GameMasterError::MissingSpecies {
            found_count,
            expected_count,
        });
    }
    let mut files = TableFiles::default();
    for (table, records) in [
        (TableFile::SPECIES, species),
        (TableFile::EVOLUTIONS, evolutions),
        (TableFile::LEVELS, levels),
        (TableFile::POWER_UPS, power_ups),
    ] {
        let text = format_table(&records)
            .map_err(|error| GameMasterError::Malformed(error.to_string()))?;
        files.0.insert(table.file.to_owned(), text);
    }
    load_tables(&files, None)?;
    Ok(GameMasterTables { files, skipped })
}

fn decompress_json(bytes: &[u8]) -> Result<Cow<'_, [u8]>, GameMasterError> {
    let mut json = Cow::Borrowed(bytes);
    if bytes.starts_with(b"\x1f\x8b") {
        let mut buffer = Vec::new();
        MultiGzDecoder::new(bytes)
            .take(MAX_GAME_MASTER_BYTES as u64 + 1)
            .read_to_end(&mut buffer)
            .map_err(|error| GameMasterError::Malformed(format!("invalid gzip data: {error}")))?;
        json = Cow::Owned(buffer);
    }
    (json.len() <= MAX_GAME_MASTER_BYTES)
        .then_some(json)
        .ok_or(GameMasterError::TooLarge)
}

fn format_table(records: &[DerivedRow]) -> csv::Result<String> {
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    if let Some(first) = records.first() {
        writer.write_record(first.iter().map(|(column, _)| column))?;
    }
    for record in records {
        writer.write_record(record.iter().map(|(_, cell)| cell))?;
    }
    drop(writer);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn format_option(value: Option<impl ToString>) -> String {
    value.map_or_default(|it| it.to_string())
}

fn format_flag(is_set: bool) -> String {
    format_option(is_set.then_some(true))
}
