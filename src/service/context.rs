//! What every use case needs, fixed at startup.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::input::SchemaBuilder;
use crate::config::{Limits, Settings};
use crate::pokemon::Game;

pub struct ServiceContext {
    pub game: Arc<Game>,
    pub limits: Limits,
    pub schemas: SchemaBuilder,
    /// Trains and evaluates. Rayon's global pool reads files and predicts batches, so that a batch
    /// never queues behind a long descent.
    pub fitting_pool: ThreadPool,
}

impl ServiceContext {
    /// Fails if the game tables are invalid, or if a thread cannot be started.
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        // It fails only if an embedding program has already built the global pool.
        _ = configure_pool("rows").build_global();
        let game = Arc::new(settings.load_game()?);
        Ok(Self {
            game: game.clone(),
            limits: settings.limits,
            schemas: SchemaBuilder::new(settings.aliases.clone(), settings.limits, game),
            fitting_pool: configure_pool("fitting").build()?,
        })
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
