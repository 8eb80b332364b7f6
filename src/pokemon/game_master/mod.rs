//! Converts the game's `GAME_MASTER.json` to tables.

use serde::Serialize;

use super::tables::{TableError, TableFiles};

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
    pub reason: String,
}

/// Reads a game master, plain or gzipped.
pub fn read_game_master(_bytes: &[u8]) -> Result<GameMasterTables, GameMasterError> {
    Err(GameMasterError::Malformed(
        "no format is supported".to_owned(),
    ))
}
