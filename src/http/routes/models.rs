//! `/models` and its subresources, except `evaluate`, `export` and `import`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tokio::task::spawn_blocking;
use utoipa::IntoParams;

use crate::http::extract::query_values::PageSize;
use crate::http::extract::{Authorized, NoParameters, Path, Query, scope};
use crate::http::fairness::Client;
use crate::http::response::cache::{respond_with_etag, respond_with_json_etag};
use crate::http::response::model::{Activation, ModelEntry, ModelList, ModelView};
use crate::http::state::AppState;
use crate::plot::Plot;
use crate::problem::message::{List, message};
use crate::problem::{Code, Problem};
use crate::service::model::ModelOrder;

const DEFAULT_PAGE_SIZE: usize = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub(super) struct ModelReference {
    /// An id, `default`, or a name. A name resolves to the newest model that has it.
    #[serde(rename = "ref")]
    #[param(example = "docs-example")]
    pub reference: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct ListQuery {
    /// The maximum number of models to return. Default: 100.
    #[param(value_type = Option<usize>, maximum = 2000)]
    limit: Option<PageSize>,
    /// The number of models to skip. Default: 0.
    offset: Option<usize>,
    /// `created`: newest first, the default. `error`: lowest validation MAE first.
    #[param(inline)]
    sort: Option<ModelOrder>,
}

/// List the models, with their errors
#[utoipa::path(
    get,
    path = "/models",
    tag = "models",
    params(ListQuery),
    responses((status = OK, description = "One page of models.", body = ModelList, headers(("ETag" = String)))),
)]
pub(super) async fn list_models(
    State(state): State<Arc<AppState>>,
    Query(query): Query<ListQuery>,
    client: Client,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let limit = query.limit.map_or(DEFAULT_PAGE_SIZE, |size| size.0);
    let jobs = state.jobs.clone();
    let render = move || {
        let catalog = state.service.registry.get_catalog();
        let models = catalog.list_entries(query.sort.unwrap_or_default());
        let default_id = &*catalog.default_id;
        let page = (models.iter().skip(query.offset.unwrap_or_default())).take(limit);
        let list = ModelList {
            default: default_id.to_owned(),
            total: models.len(),
            models: page
                .map(|model| ModelEntry::new(model, default_id))
                .collect(),
        };
        respond_with_json_etag(&headers, &list)
    };
    jobs.render_list(&client, limit, render).await
}

/// Get a model with its details
///
/// Requires the token, because weights and warnings can reveal uploaded rows.
#[utoipa::path(
    get,
    path = "/models/{ref}",
    tag = "models",
    security(("token" = ["train"])),
    params(ModelReference),
    responses((status = OK, description = "The model.", body = ModelView, headers(("ETag" = String)))),
)]
pub(super) async fn get_model(
    _: Authorized<scope::Train>,
    State(state): State<Arc<AppState>>,
    Path(path): Path<ModelReference>,
    _: Query<NoParameters>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let registry = &state.service.registry;
    let entry = registry.find_entry(&path.reference).await?;
    let details = registry.read_details(&entry).await?;
    let entry = ModelEntry::new(&entry, &registry.get_catalog().default_id);
    // A model can have 100,000 coefficients.
    let respond = move || {
        respond_with_json_etag(
            &headers,
            &ModelView {
                entry,
                details,
                activated: None,
            },
        )
    };
    spawn_blocking(respond)
        .await
        .map_err(Problem::log_internal)?
}

/// Delete a model
///
/// A built-in model, the default, and a name that several models share are rejected with 409.
#[utoipa::path(
    delete,
    path = "/models/{ref}",
    tag = "models",
    security(("token" = ["admin"])),
    params(ModelReference),
    responses((status = NO_CONTENT, description = "The model is durably deleted.")),
)]
pub(super) async fn delete_model(
    _: Authorized<scope::Admin>,
    State(state): State<Arc<AppState>>,
    Path(path): Path<ModelReference>,
    _: Query<NoParameters>,
) -> Result<StatusCode, Problem> {
    state.service.registry.delete_model(&path.reference).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a model the default
///
/// The default serves predictions that name no model. To roll back, activate an earlier model.
/// A model whose target is not `cp_new` is rejected with 409.
#[utoipa::path(
    post,
    path = "/models/{ref}/activate",
    tag = "models",
    security(("token" = ["admin"])),
    params(ModelReference),
    responses((status = OK, description = "The model is durably the default.", body = Activation)),
)]
pub(super) async fn activate_model(
    _: Authorized<scope::Admin>,
    State(state): State<Arc<AppState>>,
    Path(path): Path<ModelReference>,
    _: Query<NoParameters>,
) -> Result<Json<Activation>, Problem> {
    let (entry, warning) = state
        .service
        .registry
        .activate_model(&path.reference)
        .await?;
    Ok(Json(Activation {
        entry: ModelEntry::new(&entry, &entry.id),
        warnings: Vec::from_iter(warning),
    }))
}

/// Plot a fit
///
/// `fit`: points and curves. `residuals`: errors against the prediction and each input.
/// `candidates`: error against complexity. `lambda`: errors along a sweep of λ. `descent`: the loss
/// by step. `prior`: the levels and IVs that a calibrated model learned. A model's `plots` lists
/// those that it has; for another, the 404 gives the reason.
#[utoipa::path(
    get,
    path = "/models/{ref}/plots/{plot}",
    tag = "models",
    security(("token" = ["train"])),
    params(
        ("ref" = String, Path, example = "docs-example", description = "A fit's id or name, or `default`."),
        ("plot" = inline(Plot), Path, example = "fit", description = "The kind of plot."),
    ),
    responses((status = OK, description = "The plot.", body = String, content_type = "image/svg+xml", headers(("ETag" = String)))),
)]
pub(super) async fn plot_model(
    _: Authorized<scope::Train>,
    State(state): State<Arc<AppState>>,
    Path((reference, file_name)): Path<(String, String)>,
    _: Query<NoParameters>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let plot = file_name
        .strip_suffix(".svg")
        .and_then(|name| name.parse().ok());
    let plot = plot.ok_or_else(|| {
        let plots = List::with_or(Plot::ALL.map(|plot| format!("{plot}.svg")));
        let message = message!(unknown_plot: "Unknown plot. Request {plots}.", plots);
        Problem::new(Code::PlotNotFound, message)
    })?;
    let svg = state.service.registry.plot_model(&reference, plot).await?;
    let response = respond_with_etag(&headers, "image/svg+xml", svg);
    Ok(([(CONTENT_SECURITY_POLICY, "default-src 'none'")], response).into_response())
}
