//! `/health` and `/metrics`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::state::AppState;

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    /// Always `ok`.
    #[schema(example = "ok")]
    status: &'static str,
    /// The release of evocp.
    #[schema(example = "0.2.0")]
    version: &'static str,
    /// Changes whenever the game tables do.
    tables_version: String,
}

/// Check that the service responds
///
/// It does not query the database: predictions are served from memory, so a replica that has lost its
/// database should stay in service.
#[utoipa::path(
    get,
    path = "/health",
    operation_id = "health",
    tag = "service",
    responses((status = OK, description = "The service is up.", body = Health)),
)]
pub(super) async fn get_health(State(state): State<Arc<AppState>>) -> Json<Health> {
    let game = &state.service.registry.get_context().game;
    Json(Health {
        status: "ok",
        version: env!("CARGO_PKG_VERSION"),
        tables_version: game.get_tables_version().to_owned(),
    })
}

pub(super) async fn get_metrics(State(state): State<Arc<AppState>>) -> impl IntoResponse {
    (
        [(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")],
        state.metrics.render(),
    )
}
