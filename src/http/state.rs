//! The state that handlers share, as `State<Arc<AppState>>`.

use std::sync::Arc;

use metrics_exporter_prometheus::PrometheusHandle;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use tokio::sync::OnceCell;
use utoipa::openapi::OpenApi;

use super::fairness::JobQueue;
use super::response::cache::StaticBody;
use crate::config::{Settings, TokenSource};
use crate::pokemon::Language;
use crate::service::Service;
use crate::store::Store;
use crate::telemetry::init_metrics;

pub struct AppState {
    pub settings: Settings,
    pub tokens: TokenSource,
    pub metrics: PrometheusHandle,
    pub service: Service,
    pub openapi_json: StaticBody,
    /// The full list of species, by `tables_version` and language.
    pub species_lists: Cache<(String, Language), Arc<OnceCell<StaticBody>>>,
    pub jobs: Arc<JobQueue>,
}

impl AppState {
    /// Fails if the game tables or a preset are invalid, or if the store cannot be read.
    pub async fn open(
        settings: Settings,
        tokens: TokenSource,
        store: Store,
        document: &OpenApi,
    ) -> anyhow::Result<Self> {
        // The service registers its metrics with this recorder.
        let metrics = init_metrics()?;
        let service = Service::open(&settings, store).await?;
        Ok(Self {
            jobs: Arc::new(JobQueue::new(&settings.limits)),
            species_lists: Cache::builder()
                .eviction_policy(EvictionPolicy::lru())
                .max_capacity(Language::ALL.len() as u64)
                .build(),
            settings,
            tokens,
            metrics,
            service,
            openapi_json: StaticBody::new("application/json", serde_json::to_vec(document)?),
        })
    }
}
