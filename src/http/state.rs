//! The state that handlers share, as `State<Arc<AppState>>`.

use metrics_exporter_prometheus::PrometheusHandle;
use tokio::sync::OnceCell;
use utoipa::openapi::OpenApi;

use super::limiter::ConcurrencyLimiter;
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
    /// The full list of species, indexed by [`Language`].
    pub species_lists: [OnceCell<StaticBody>; Language::ALL.len()],
    /// Limits trainings and evaluations.
    pub training_limiter: ConcurrencyLimiter,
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
            training_limiter: ConcurrencyLimiter::new("trainings", settings.limits.trainings),
            species_lists: Default::default(),
            settings,
            tokens,
            metrics,
            service,
            openapi_json: StaticBody::new("application/json", serde_json::to_vec(document)?),
        })
    }
}
