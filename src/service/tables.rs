//! Turns an uploaded game master into stored tables, and stored tables into a context.

use std::sync::Arc;

use anyhow::Context;
use jiff::Timestamp;

use super::context::{ServiceContext, TablesSource};
use crate::pokemon::{BUILT_IN_TABLES_DATE, Game, GameMasterError, SkippedEntry, read_game_master};
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::store::TablesRecord;

/// A valid upload, which is not stored yet.
pub struct TablesUpload {
    pub context: ServiceContext,
    pub skipped: Vec<SkippedEntry>,
    pub record: TablesRecord,
}

impl TablesUpload {
    /// Fails if `bytes` is not a game master, is too large or lacks most species.
    pub fn parse_game_master(bytes: &[u8], current: &ServiceContext) -> Result<Self, Problem> {
        let tables = read_game_master(bytes).map_err(describe_error)?;
        let game = Game::load_files(&tables.files, None, current.game.get_prior().clone())
            .map_err(|error| describe_error(error.into()))?;
        let json = serde_json::to_string(&tables.files).map_err(Problem::log_internal)?;
        let updated_at = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        Ok(Self {
            context: current.with_game(game, TablesSource::Uploaded(updated_at)),
            skipped: tables.skipped,
            record: TablesRecord::new(updated_at, json),
        })
    }
}

fn describe_error(error: GameMasterError) -> Problem {
    let code = match error {
        GameMasterError::TooLarge => Code::TooLarge,
        _ => Code::InvalidGameMaster,
    };
    let cause = error.to_string();
    Problem::new(
        code,
        message!(game_master: "The tables are unchanged: {cause}.", cause),
    )
}

/// Returns the context with the tables of `record`, unless they are outdated or invalid.
pub(super) fn select_context(
    configured: Arc<ServiceContext>,
    record: Option<&TablesRecord>,
) -> Arc<ServiceContext> {
    match record.map(|record| load_record(&configured, record)) {
        Some(Ok(context)) => Arc::new(context),
        Some(Err(error)) => {
            tracing::warn!("the uploaded game tables are not used: {error:#}");
            configured
        }
        None => configured,
    }
}

fn load_record(
    configured: &ServiceContext,
    record: &TablesRecord,
) -> anyhow::Result<ServiceContext> {
    let (updated_at, json) = record.decode_payload().context("their row is corrupt")?;
    anyhow::ensure!(
        configured.tables_source != TablesSource::BuiltIn || updated_at >= BUILT_IN_TABLES_DATE,
        "the built-in tables are newer"
    );
    let prior = configured.game.get_prior().clone();
    let game = Game::load_files(&serde_json::from_str(json)?, None, prior)?;
    Ok(configured.with_game(game, TablesSource::Uploaded(updated_at)))
}
