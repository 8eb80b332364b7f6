//! The state that handlers share, as `State<Arc<AppState>>`.

use bytes::Bytes;
use metrics_exporter_prometheus::PrometheusHandle;
use tokio::sync::OnceCell;

use super::limiter::ConcurrencyLimiter;
use super::response::cache::StaticBody;
use crate::config::{Settings, TokenSource};
use crate::pokemon::Language;
use crate::service::Service;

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
    pub fn new(
        settings: Settings,
        tokens: TokenSource,
        metrics: PrometheusHandle,
        service: Service,
        openapi_json: Bytes,
    ) -> Self {
        Self {
            training_limiter: ConcurrencyLimiter::new("trainings", settings.limits.trainings),
            species_lists: Default::default(),
            settings,
            tokens,
            metrics,
            service,
            openapi_json: StaticBody::new("application/json", openapi_json),
        }
    }
}
