//! The use cases. They return typed errors and warnings, and know nothing of HTTP.

pub mod context;
mod contradiction;
pub mod evaluate;
mod history;
pub mod input;
pub mod model;
pub mod observations;
pub mod plan;
pub mod predict;
pub mod tables;
pub mod train;
mod typos;
mod warning;

use std::sync::Arc;

use anyhow::Context;

use self::context::ServiceContext;
use self::model::ModelRegistry;
use self::observations::Observations;
use crate::config::{Presets, Settings};
use crate::store::Store;

pub struct Service {
    pub registry: ModelRegistry,
    pub observations: Observations,
    pub presets: Presets,
}

impl Service {
    /// Fails if the game tables or a preset are invalid, or if the store cannot be read.
    pub async fn open(settings: &Settings, store: Store) -> anyhow::Result<Self> {
        let context = Arc::new(ServiceContext::new(settings)?);
        let presets = Presets::new(settings.presets.clone(), settings.limits.to_fit_limits())?;
        let store = Arc::new(store);
        let registry = ModelRegistry::open(store.clone(), context).await;
        Ok(Self {
            registry: registry.context("cannot load the models")?,
            observations: Observations::new(store, &settings.limits),
            presets,
        })
    }
}
