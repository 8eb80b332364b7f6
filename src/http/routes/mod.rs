//! The routes, with one file for each resource.

mod columns;
mod drift;
mod evaluate;
mod examples;
mod inference;
mod models;
mod monitoring;
mod observations;
mod openapi;
mod page;
mod plan;
mod predict;
mod problems;
mod species;
mod tables;
mod train;
mod transfer;

use std::sync::Arc;

use axum::routing::get;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::drift::monitor_drift;
use super::state::AppState;

/// Each registration adds both a route and its entry in the OpenAPI document.
pub fn build_routes() -> OpenApiRouter<Arc<AppState>> {
    let mut router = OpenApiRouter::with_openapi(openapi::build_base_document())
        .routes(routes!(predict::predict))
        .routes(routes!(predict::predict_batch))
        .routes(routes!(columns::preview_columns))
        .routes(routes!(plan::create_plan))
        .routes(routes!(train::train_model))
        .routes(routes!(train::list_presets))
        .routes(routes!(models::list_models))
        .routes(routes!(models::get_model, models::delete_model))
        .routes(routes!(models::activate_model))
        .routes(routes!(evaluate::evaluate_model))
        .routes(routes!(drift::get_drift))
        .routes(routes!(models::plot_model))
        .routes(routes!(transfer::export_model))
        .routes(routes!(transfer::import_model))
        .routes(routes!(
            observations::store_observations,
            observations::list_observations,
            observations::delete_observations
        ))
        .routes(routes!(species::search_species))
        .routes(routes!(species::get_species))
        .routes(routes!(
            tables::get_tables,
            tables::upload_tables,
            tables::delete_tables
        ))
        .routes(routes!(monitoring::get_health))
        .routes(routes!(openapi::get_openapi))
        // These are not for generated clients, so the document omits them.
        .route("/metrics", get(monitoring::get_metrics))
        .route("/problems/{code}", get(problems::describe_problem))
        .merge(inference::build_router().into())
        .merge(page::build_router().into());
    openapi::complete_document(router.get_openapi_mut());
    router
}
