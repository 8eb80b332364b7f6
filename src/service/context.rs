//! What every use case needs: one immutable version of the game tables, and the limits.

use std::sync::Arc;

use jiff::Timestamp;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::input::SchemaBuilder;
use crate::config::{Limits, Settings};
use crate::dataset::Aliases;
use crate::pokemon::Game;

#[derive(Clone, Copy, PartialEq)]
pub enum TablesSource {
    BuiltIn,
    Directory,
    /// With the time of the upload.
    Uploaded(Timestamp),
}

pub struct ServiceContext {
    pub game: Arc<Game>,
    pub tables_source: TablesSource,
    pub limits: Limits,
    aliases: Aliases,
    pub schemas: SchemaBuilder,
    /// Trains and evaluates. Rayon's global pool reads files and predicts batches, so that a batch
    /// never queues behind a long descent.
    pub fitting_pool: Arc<ThreadPool>,
}

impl ServiceContext {
    /// Fails if the game tables are invalid, or if a thread cannot be started.
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        // It fails only if an embedding program has already built the global pool.
        _ = configure_pool("rows").build_global();
        let game =
            Arc::new((settings.load_game()?).with_memory_limit(settings.limits.memory_bytes));
        Ok(Self {
            game: game.clone(),
            tables_source: match settings.tables {
                Some(_) => TablesSource::Directory,
                None => TablesSource::BuiltIn,
            },
            limits: settings.limits,
            aliases: settings.aliases.clone(),
            schemas: SchemaBuilder::new(settings.aliases.clone(), settings.limits, game),
            fitting_pool: Arc::new(configure_pool("fitting").build()?),
        })
    }

    /// Returns a context with the same settings and threads, and other tables.
    pub fn with_game(&self, game: Game, tables_source: TablesSource) -> Self {
        let game = Arc::new(game.with_memory_limit(self.limits.memory_bytes));
        Self {
            game: game.clone(),
            tables_source,
            limits: self.limits,
            aliases: self.aliases.clone(),
            schemas: SchemaBuilder::new(self.aliases.clone(), self.limits, game),
            fitting_pool: self.fitting_pool.clone(),
        }
    }
}

/// The pool's threads have a lower priority than the async threads, on Linux.
fn configure_pool(name: &'static str) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new()
        .thread_name(move |index| format!("{name}-{index}"))
        .start_handler(|_| {
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(10);
        })
}
