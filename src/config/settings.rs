//! The validated settings.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Context;
use serde::Deserialize;

use super::limits::Limits;
use super::presets::Preset;
use super::token::Secret;
use super::values::{CorsOrigin, Network, Seconds, deserialize_level};
use crate::dataset::Aliases;
use crate::pokemon::{Game, Prior};
use crate::store::DatabaseUrl;

/// Its `Debug` output contains no secret.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub listen: SocketAddr,
    pub address_file: Option<PathBuf>,
    pub database_url: DatabaseUrl,
    pub token: Option<Secret>,
    pub token_file: PathBuf,
    pub cors_origins: Vec<CorsOrigin>,
    pub trusted_proxies: Vec<Network>,
    pub tables: Option<PathBuf>,
    pub log: LogSettings,
    pub limits: Limits,
    pub server: ServerSettings,
    pub presets: BTreeMap<String, Preset>,
    pub prior: Prior,
    pub aliases: Aliases,
}

impl Settings {
    /// Fails if `tables` names a directory whose tables are missing or invalid.
    pub fn load_game(&self) -> anyhow::Result<Game> {
        Game::load(self.tables.as_deref(), self.prior.clone()).context("bad setting `tables`")
    }
}

/// Connection limits and timeouts.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServerSettings {
    pub connections: NonZeroU32,
    pub header_seconds: Seconds,
    pub idle_seconds: Seconds,
    pub stall_seconds: Seconds,
    pub min_bytes_per_second: NonZeroU32,
    pub shutdown_delay_seconds: Option<Seconds>,
    pub shutdown_seconds: Seconds,
    pub database_poll_seconds: Seconds,
    pub database_idle_seconds: Seconds,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogSettings {
    #[serde(deserialize_with = "deserialize_level")]
    pub level: tracing::Level,
    pub format: LogFormat,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}
