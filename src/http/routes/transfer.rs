//! `GET /models/{ref}/export` and `POST /models/import`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE, LOCATION};
use axum::response::{IntoResponse, Response};
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use super::models::ModelReference;
use crate::http::extract::{
    Authorized, NoParameters, Path, Query, RequestBody, read_to_end, scope,
};
use crate::http::response::model::ModelView;
use crate::http::state::AppState;
use crate::problem::Problem;
use crate::service::model::NewModel;

/// An exported model. Its keys `type`, `format`, `id`, `name` and `created_at` identify it. The
/// others depend on `format`: pass them to `/models/import` unchanged.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only describes the body in the OpenAPI document")]
struct ModelDocument(std::collections::BTreeMap<String, serde_json::Value>);

/// Returns the export of a `linear` fit to the simulated rows of the other examples.
fn build_example() -> serde_json::Value {
    serde_json::from_str(include_str!("example_model.json")).unwrap_or_default()
}

/// Export a model
///
/// The document has the weights and the report, which includes a sample of the training rows.
#[utoipa::path(
    get,
    path = "/models/{ref}/export",
    tag = "models",
    security(("token" = ["train"])),
    params(ModelReference),
    responses((status = OK, description = "The document, as an attachment.", body = ModelDocument)),
)]
pub(super) async fn export_model(
    _: Authorized<scope::Train>,
    State(state): State<Arc<AppState>>,
    Path(path): Path<ModelReference>,
    _: Query<NoParameters>,
) -> Result<Response, Problem> {
    let entry = state.service.registry.find_entry(&path.reference).await?;
    let document = state.service.registry.export_model(&entry).await?;
    let disposition = format!("attachment; filename=\"evocp-model-{}.json\"", entry.id);
    let headers = [
        (CONTENT_TYPE, "application/json"),
        (CACHE_CONTROL, "no-store"),
        (CONTENT_DISPOSITION, &disposition),
    ];
    Ok((headers, document).into_response())
}

/// Import a model
///
/// Stores an exported model under its own id and name, without activating it. If a different model
/// has that id, the response is 409.
#[utoipa::path(
    post,
    path = "/models/import",
    tag = "models",
    security(("token" = ["admin"])),
    request_body(content = ModelDocument, example = build_example),
    responses(
        (
            status = CREATED,
            description = "The model, durably stored.",
            body = ModelView,
            headers(("Location" = String, description = "The model's path.")),
        ),
        (status = OK, description = "The model, which was already stored.", body = ModelView),
    ),
)]
pub(super) async fn import_model(
    _: Authorized<scope::Admin>,
    State(state): State<Arc<AppState>>,
    _: Query<NoParameters>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let body = body.into_stream(state.settings.limits.import_bytes)?;
    let permit = state.jobs.acquire_training_permit().await?;
    let (json, context) = (
        read_to_end(Vec::new(), body).await?,
        state.service.registry.get_context(),
    );
    let parse = permit.run_blocking(move |_| NewModel::parse_document(&json, &context));
    let (model, is_new) = state.service.registry.import_model(parse.await?).await?;
    let status = match is_new {
        true => StatusCode::CREATED,
        false => StatusCode::OK,
    };
    let location = [(LOCATION, format!("/models/{}", model.entry.id))];
    let respond = move || (status, location, Json(ModelView::from(model))).into_response();
    spawn_blocking(respond).await.map_err(Problem::log_internal)
}
