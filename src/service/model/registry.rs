//! Synchronizes the in-memory catalog with the store, which other processes may also write.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use arc_swap::{ArcSwap, Guard};
use foldhash::HashSet;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::catalog::{Catalog, ModelOrder};
use super::entry::CatalogEntry;
use super::name::DEFAULT_REFERENCE;
use super::resident::Model;
use crate::config::ServerSettings;
use crate::problem::Problem;
use crate::service::context::ServiceContext;
use crate::service::tables::select_context;
use crate::store::{ChangeSet, Revision, Store, StoreError};
use crate::telemetry::DATABASE_UP;

const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Maximum time that a request waits for a refresh of the catalog.
const REFRESH_TIMEOUT: Duration = Duration::from_secs(3);

pub struct ModelRegistry {
    pub(super) store: Arc<Store>,
    /// Has the configured game tables, which an upload overrides.
    pub(super) configured_context: Arc<ServiceContext>,
    catalog: ArcSwap<Catalog>,
    /// One load at a time, so that misses cannot occupy every database connection or core.
    load_lock: Arc<Mutex<()>>,
    /// The catalog's revision, and the start time of the query that returned it.
    last_refresh: Mutex<Option<(Revision, Instant)>>,
    /// Whether a request has arrived since the last poll.
    has_new_request: AtomicBool,
    /// Whether polling is suspended, so that the catalog may be stale.
    is_idle: AtomicBool,
}

impl ModelRegistry {
    /// Loads every catalog entry, and the newest predictors. Fails if the store cannot be read.
    pub async fn open(store: Arc<Store>, context: Arc<ServiceContext>) -> Result<Self, StoreError> {
        let registry = Self {
            store,
            catalog: ArcSwap::from_pointee(Catalog::new_built_in(context.clone())),
            configured_context: context,
            load_lock: Arc::default(),
            last_refresh: Mutex::default(),
            has_new_request: AtomicBool::default(),
            is_idle: AtomicBool::default(),
        };
        registry.refresh_catalog().await?;
        Ok(registry)
    }

    pub fn get_catalog(&self) -> Guard<Arc<Catalog>> {
        self.catalog.load()
    }

    /// Returns the context with the current game tables. To use a model, take its own context.
    pub fn get_context(&self) -> Arc<ServiceContext> {
        self.get_catalog().cache.context.clone()
    }

    /// Returns the model with this id, the newest with this name, or the default. It does not wait
    /// if the model is in memory, as the default always is.
    pub async fn find_model(&self, reference: &str) -> Result<Arc<Model>, Problem> {
        self.load_model(&self.find_entry(reference).await?).await
    }

    /// Queries the store if the catalog has no such entry, since another replica may just have
    /// stored it.
    pub async fn find_entry(&self, reference: &str) -> Result<Arc<CatalogEntry>, Problem> {
        if let Ok(entry) = self.get_catalog().find_entry(reference) {
            return Ok(entry.clone());
        }
        let refresh = timeout(REFRESH_TIMEOUT, self.refresh_catalog());
        refresh.await.map_err(StoreError::from)??;
        self.get_catalog().find_entry(reference).cloned()
    }

    pub(super) async fn load_model(
        &self,
        entry: &Arc<CatalogEntry>,
    ) -> Result<Arc<Model>, Problem> {
        if let Some(model) = self.get_catalog().get_resident_model(entry) {
            return Ok(model);
        }
        let lock = timeout(
            self.configured_context
                .limits
                .database_seconds
                .to_duration(),
            self.load_lock.clone().lock_owned(),
        );
        let guard = lock.await.map_err(StoreError::from)?;
        let cache = self.get_catalog().cache.clone();
        Ok(cache.load_model(entry, &self.store, Some(guard)).await?)
    }

    /// Polls for other processes' changes, except while the server is idle. Never returns.
    pub async fn poll_store(&self, settings: &ServerSettings) {
        let (mut was_reachable, mut requested_at) = (true, Instant::now());
        loop {
            sleep(settings.database_poll_seconds.to_duration()).await;
            if self.has_new_request.swap(false, Relaxed) {
                requested_at = Instant::now();
            }
            // Polling continues through an outage, so that the gauge reports its end.
            let is_idle = was_reachable
                && requested_at.elapsed() > settings.database_idle_seconds.to_duration();
            if !is_idle {
                let result = self.refresh_catalog().await;
                match &result {
                    Err(error) if was_reachable => tracing::error!("{error}; serving from memory"),
                    Ok(()) if !was_reachable => tracing::info!("the database is available again"),
                    _ => {}
                }
                was_reachable = result.is_ok();
                metrics::gauge!(DATABASE_UP).set(u8::from(was_reachable));
            }
            self.is_idle.store(is_idle, Release);
            self.store.run_maintenance().await;
        }
    }

    /// Keeps polling active. If the server was idle, waits up to [`REFRESH_TIMEOUT`] for the
    /// changes that it missed.
    pub async fn record_request(&self) {
        // An unconditional store would make the cores contend for the cache line.
        if !self.has_new_request.load(Relaxed) {
            self.has_new_request.store(true, Relaxed);
        }
        if self.is_idle.load(Acquire) {
            // Boxed to keep every request's future small. The next poll logs a failure.
            _ = Box::pin(timeout(REFRESH_TIMEOUT, self.refresh_catalog())).await;
            self.is_idle.store(false, Release);
        }
    }

    /// Returns once the server is not idle. A background task calls it before it queries the store.
    pub async fn wait_until_active(&self) {
        while self.is_idle.load(Acquire) {
            sleep(IDLE_CHECK_INTERVAL).await;
        }
    }

    pub async fn close_store(&self) {
        self.store.close().await;
    }

    /// Applies every change that was committed before the call. Concurrent calls share one query,
    /// so many requests for unknown ids do not cause as many queries.
    pub(super) async fn refresh_catalog(&self) -> Result<(), StoreError> {
        let called_at = Instant::now();
        let mut last_refresh = self.last_refresh.lock().await;
        if last_refresh.is_some_and(|(_, queried_at)| queried_at > called_at) {
            return Ok(());
        }
        let (queried_at, since) = (Instant::now(), last_refresh.map(|(revision, _)| revision));
        let old = self.catalog.load_full();
        let changes = self
            .store
            .read_changes(since, old.cache.get_json_capacity())
            .await?;
        let revision = changes.revision;
        if since != Some(revision) {
            let configured_context = self.configured_context.clone();
            let apply = move || match changes.is_full_snapshot {
                true => {
                    let context = select_context(configured_context, changes.tables.as_ref());
                    apply_changes(changes, &Catalog::new_built_in(context))
                }
                false => apply_changes(changes, &old),
            };
            let mut catalog = tokio::task::spawn_blocking(apply)
                .await
                .map_err(std::io::Error::from)?;
            catalog.default_model = self.load_default_model(&catalog).await?;
            self.catalog.store(Arc::new(catalog));
        }
        *last_refresh = Some((revision, queried_at));
        Ok(())
    }

    /// Returns the default of the next catalog, or `None` if it is corrupt or already deleted.
    async fn load_default_model(&self, next: &Catalog) -> Result<Option<Arc<Model>>, StoreError> {
        let Ok(entry) = next.find_entry(DEFAULT_REFERENCE) else {
            return Ok(None);
        };
        if let Some(model) = self.get_catalog().get_resident_model(entry) {
            return Ok(Some(model));
        }
        match next.cache.load_model(entry, &self.store, None).await {
            Err(error @ (StoreError::Unavailable(_) | StoreError::File { .. })) => Err(error),
            result => Ok(result.ok()),
        }
    }

    /// Makes this process's write visible to its next request. The write is already durable, so an
    /// error is only logged; the next poll retries.
    pub(super) async fn refresh_after_write(&self) {
        if let Ok(Err(error)) = timeout(REFRESH_TIMEOUT, self.refresh_catalog()).await {
            tracing::warn!("cannot refresh the catalog after a write: {error}");
        }
    }
}

/// Returns the new catalog without its default model, and updates the cache.
fn apply_changes(changes: ChangeSet, old: &Catalog) -> Catalog {
    let cache = &old.cache;
    let deleted_ids: HashSet<_> = changes.deleted_ids.iter().map(String::as_str).collect();
    let (retained, removed): (Vec<_>, Vec<_>) = (old.list_entries(ModelOrder::Created).iter())
        .partition(|entry| entry.is_built_in() || !deleted_ids.contains(&*entry.id));
    removed
        .into_iter()
        .for_each(|entry| cache.remove_model(entry));
    let added = changes.added_models.into_iter().map(|record| {
        let (entry, predictor) = CatalogEntry::from_record(record);
        if let Some(json) = predictor {
            cache.insert_model(&entry, &json);
        }
        Arc::new(entry)
    });
    // Oldest first, so that the newest are evicted last.
    let mut entries: Vec<_> = added.collect();
    entries.reverse();
    entries.extend(retained.into_iter().cloned());
    Catalog::new(entries, changes.default_ids, cache.clone())
}
