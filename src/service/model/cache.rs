//! Keeps the most recently used predictors in memory, up to `limits.model_cache_bytes`.

use std::sync::{Arc, MutexGuard, PoisonError};

use hashlink::LruCache;
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::time::timeout;

use super::entry::{CatalogEntry, ModelSource};
use super::error::{ModelError, run_blocking};
use super::resident::{LoadedModel, Model};
use crate::service::context::ServiceContext;
use crate::store::{ModelCorruption, Store, StoreError};

/// Bytes of memory for each byte of a predictor's JSON; 2.3 to 2.8 were measured.
const MEMORY_PER_JSON_BYTE: usize = 3;
/// Bytes of memory that even the smallest model takes.
const MEMORY_PER_MODEL: usize = 2048;
const LOAD_COUNTER: &str = "evocp_model_loads_total";

pub(super) struct ModelCache {
    contents: std::sync::Mutex<Contents>,
    context: Arc<ServiceContext>,
    /// One load at a time, so that misses cannot occupy every database connection or core.
    load_lock: Arc<Mutex<()>>,
}

struct Contents {
    /// Each model, with its estimated size in bytes.
    models: LruCache<u64, (Arc<Model>, usize)>,
    total_bytes: usize,
}

impl ModelCache {
    pub fn new(context: Arc<ServiceContext>) -> Self {
        metrics::counter!(LOAD_COUNTER).increment(0);
        let models = LruCache::new_unbounded();
        Self {
            contents: Contents {
                models,
                total_bytes: 0,
            }
            .into(),
            context,
            load_lock: Arc::default(),
        }
    }

    /// Returns the total length of predictor JSON that fills the cache.
    pub fn get_json_capacity(&self) -> usize {
        self.context.limits.model_cache_bytes.get() / MEMORY_PER_JSON_BYTE
    }

    pub fn get_model(&self, entry: &CatalogEntry) -> Option<Arc<Model>> {
        match &entry.source {
            ModelSource::BuiltIn(model) => Some(model.clone()),
            ModelSource::Stored { cache_key } => {
                Some(self.lock_contents().models.get(cache_key)?.0.clone())
            }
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
        let model = Arc::new(Model {
            id: entry.id.clone(),
            name: entry.name.clone(),
            loaded,
        });
        if let ModelSource::Stored { cache_key } = entry.source {
            let byte_count = MEMORY_PER_MODEL + MEMORY_PER_JSON_BYTE * json.len();
            let mut contents = self.lock_contents();
            let replaced = contents
                .models
                .insert(cache_key, (model.clone(), byte_count));
            contents.total_bytes += byte_count;
            contents.total_bytes -= replaced.map_or(0, |(_, byte_count)| byte_count);
            // Freed after the lock is released.
            let mut evicted = Vec::new();
            while contents.total_bytes > self.context.limits.model_cache_bytes.get()
                && contents.models.len() > 1
                && let Some((_, (model, byte_count))) = contents.models.remove_lru()
            {
                contents.total_bytes -= byte_count;
                evicted.push(model);
            }
            drop(contents);
        }
        model
    }

    pub fn remove_model(&self, entry: &CatalogEntry) {
        if let ModelSource::Stored { cache_key } = &entry.source {
            let mut contents = self.lock_contents();
            let removed = contents.models.remove(cache_key);
            contents.total_bytes -= removed.map_or(0, |(_, byte_count)| byte_count);
        }
    }

    fn lock_contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Like [`Self::load_model`], but waits for earlier calls, for at most `limits.database_seconds`.
    pub async fn queue_load(
        self: &Arc<Self>,
        entry: &Arc<CatalogEntry>,
        store: &Store,
    ) -> Result<Arc<Model>, ModelError> {
        let lock = timeout(
            self.context.limits.database_seconds.to_duration(),
            self.load_lock.clone().lock_owned(),
        );
        let guard = lock.await.map_err(StoreError::from)?;
        self.load_model(entry, store, Some(guard)).await
    }

    /// Returns the cached model, or reads it from `store`. Fails if it is corrupt or was deleted.
    /// Holds `guard` until the parse ends, even if the call is cancelled.
    pub async fn load_model(
        self: &Arc<Self>,
        entry: &Arc<CatalogEntry>,
        store: &Store,
        guard: Option<OwnedMutexGuard<()>>,
    ) -> Result<Arc<Model>, ModelError> {
        if let Some(model) = self.get_model(entry) {
            return Ok(model);
        }
        entry.get_metadata()?;
        let json = store.read_predictor(&entry.id).await?;
        metrics::counter!(LOAD_COUNTER).increment(1);
        let (cache, entry) = (self.clone(), entry.clone());
        run_blocking(move || {
            let _guard = guard;
            Ok(cache.insert_model(&entry, &json))
        })
        .await
    }
}
