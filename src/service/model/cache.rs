//! Keeps the most recently used predictors in memory, up to `limits.model_cache_bytes`.

use std::sync::Arc;

use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;

use super::entry::{CatalogEntry, ModelSource};
use super::predictor::Predictor;
use super::resident::{LoadedModel, Model};
use crate::service::context::ServiceContext;
use crate::store::{ModelCorruption, Store, StoreError};

/// Bytes of memory for each byte of a predictor's JSON; 2.3 to 2.8 were measured.
const MEMORY_PER_JSON_BYTE: usize = 3;
/// Bytes of memory that even the smallest model takes.
const MEMORY_PER_MODEL: usize = 2048;
/// Bytes of memory for a calibrated model's weight of each set of IVs, which its JSON omits.
const MEMORY_PER_PRIOR: usize = 16 << 10;
const LOAD_COUNTER: &str = "evocp_model_loads_total";

pub(super) struct ModelCache {
    /// Each model, with its estimated size in bytes.
    models: Cache<u64, (Arc<Model>, u32)>,
    pub context: Arc<ServiceContext>,
}

impl ModelCache {
    pub fn new(context: Arc<ServiceContext>) -> Self {
        metrics::counter!(LOAD_COUNTER).increment(0);
        Self {
            models: Cache::builder()
                .eviction_policy(EvictionPolicy::lru())
                .max_capacity(context.limits.model_cache_bytes.get() as u64)
                .weigher(|_, &(_, byte_count)| byte_count)
                .build(),
            context,
        }
    }

    /// Returns the total length of predictor JSON that fills the cache.
    pub fn get_json_capacity(&self) -> usize {
        self.context.limits.model_cache_bytes.get() / MEMORY_PER_JSON_BYTE
    }

    pub fn get_model(&self, entry: &CatalogEntry) -> Option<Arc<Model>> {
        match &entry.source {
            ModelSource::BuiltIn(model) => Some(model.clone()),
            ModelSource::Stored { cache_key } => Some(self.models.get(cache_key)?.0),
        }
    }

    /// Parses `json`, the predictor of `entry`, and caches the result, even if it alone exceeds the limit.
    pub fn insert_model(&self, entry: &CatalogEntry, json: &str) -> Arc<Model> {
        let loaded = LoadedModel::parse_json(json, &self.context).map_err(|error| {
            tracing::error!(
                model = &*entry.id,
                "a model's predictor cannot be parsed: {error}"
            );
            ModelCorruption::InvalidData
        });
        let prior_bytes = match loaded.as_ref().map(|loaded| &loaded.predictor) {
            Ok(Predictor::Calibrated(_)) => MEMORY_PER_PRIOR,
            _ => 0,
        };
        let model = Arc::new(Model {
            id: entry.id.clone(),
            name: entry.name.clone(),
            context: self.context.clone(),
            loaded,
        });
        if let ModelSource::Stored { cache_key } = entry.source {
            let byte_count = (MEMORY_PER_MODEL + prior_bytes + MEMORY_PER_JSON_BYTE * json.len())
                .min(self.context.limits.model_cache_bytes.get());
            let weight = byte_count.try_into().unwrap_or(u32::MAX);
            self.models.insert(cache_key, (model.clone(), weight));
            // Evicts now, not after dozens of further insertions.
            self.models.run_pending_tasks();
        }
        model
    }

    pub fn remove_model(&self, entry: &CatalogEntry) {
        if let ModelSource::Stored { cache_key } = &entry.source {
            self.models.invalidate(cache_key);
        }
    }

    /// Returns the cached model, or reads it from `store`. Fails if it is corrupt or was deleted.
    /// Holds `guard` until the parse ends, even if the call is cancelled.
    pub async fn load_model(
        self: &Arc<Self>,
        entry: &Arc<CatalogEntry>,
        store: &Store,
        guard: Option<OwnedMutexGuard<()>>,
    ) -> Result<Arc<Model>, StoreError> {
        if let Some(model) = self.get_model(entry) {
            return Ok(model);
        }
        entry.check_integrity()?;
        let json = store.read_predictor(&entry.id).await?;
        metrics::counter!(LOAD_COUNTER).increment(1);
        let (cache, entry) = (self.clone(), entry.clone());
        let parse = spawn_blocking(move || {
            let _guard = guard;
            cache.insert_model(&entry, &json)
        });
        Ok(parse.await.map_err(std::io::Error::from)?)
    }
}
