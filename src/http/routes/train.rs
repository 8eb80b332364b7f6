//! `POST /train` and `GET /presets`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::examples::{build_csv_evolutions, build_json_training};
use crate::config::{Scope, SpecRequest};
use crate::dataset::{FileLayout, HeaderMode};
use crate::http::extract::query_values::{QueryTime, deserialize_columns, deserialize_lambda};
use crate::http::extract::upload::{DataSource, JsonUpload, MultipartUpload, Upload, UploadParts};
use crate::http::extract::{Authorized, NoParameters, Query, RequestBody, scope};
use crate::http::response::model::ModelView;
use crate::http::response::training::PresetList;
use crate::http::state::AppState;
use crate::problem::message::truncate_text;
use crate::problem::{Code, Problem};
use crate::regression::{Lambda, OutlierPolicy};
use crate::service::input::ColumnMapping;
use crate::service::model::{DEFAULT_REFERENCE, ModelName, ModelRegistry};
use crate::service::train::{self, TrainingRequest};
use crate::store::DefaultPolicy;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct TrainQuery {
    /// The preset to extend. Without one, and without terms in the spec, it is `auto`.
    #[param(example = "species")]
    preset: Option<String>,
    /// A name to refer to the model by. Several models may share one; it then means the newest.
    /// A name that is in use requires the scope `admin`.
    #[param(example = "docs-example", min_length = 1, max_length = 64)]
    name: Option<String>,
    /// The numeric column to predict. Default: `cp_new`. With no preset and no terms, on data without
    /// `species` and `cp`, the model is a linear fit in every other numeric column but identifiers.
    target: Option<String>,
    /// A number, numbers to choose from such as `0,1,10`, or `auto`.
    #[serde(default, deserialize_with = "deserialize_lambda")]
    #[param(value_type = Option<String>)]
    lambda: Option<Lambda>,
    /// Scales terms to unit variance for the penalty and for gradient descent.
    standardize: Option<bool>,
    /// Whether to drop likely typos. Default: `drop` if the target is `cp_new`, and else `keep`.
    #[param(inline)]
    outliers: Option<OutlierPolicy>,
    /// Uses the stored observations. The body is then empty, or has no `data`.
    #[param(inline)]
    data: Option<DataSource>,
    /// With `data`: the earliest `observed_at`, as a date or a timestamp.
    #[param(value_type = Option<String>)]
    since: Option<QueryTime>,
    /// The name of the uploaded file, to store with the model. It is cut at 60 characters.
    file_name: Option<String>,
    /// Makes the new model the default. With `if_better`, only if its held-out error is below the
    /// default's on the same rows. Both require the scope `admin`. Default: false.
    #[param(inline)]
    activate: Option<ActivationRule>,
    /// Field name → header: `cp:Before,cp_new:After`, or a JSON object.
    #[serde(default, deserialize_with = "deserialize_columns")]
    #[param(value_type = Option<String>)]
    columns: ColumnMapping,
    /// The name of a workbook's sheet. Default: the first that has the required columns.
    sheet: Option<String>,
    /// With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.
    #[serde(default)]
    #[param(value_type = Option<bool>)]
    header: HeaderMode,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ActivationRule {
    #[serde(rename = "true")]
    Always,
    #[serde(rename = "false")]
    Never,
    IfBetter,
}

/// Fit a model to evolutions, and store it
///
/// Only the rows are required. A query parameter overrides the spec's key of the same name. If the
/// content type is none of those below, a leading `{` or `[` distinguishes JSON from CSV. A
/// failed training stores nothing, and the default model changes only with `activate`.
#[utoipa::path(
    post,
    path = "/train",
    operation_id = "train",
    tag = "models",
    security(("token" = ["train"])),
    params(TrainQuery),
    request_body(content(
        (JsonUpload = "application/json", example = build_json_training),
        (String = "text/csv", example = build_csv_evolutions),
        (MultipartUpload = "multipart/form-data"),
    )),
    responses((
        status = CREATED,
        description = "The model, durably stored.",
        body = ModelView,
        headers(("Location" = String, description = "The model's path.")),
    )),
)]
pub(super) async fn train_model(
    authorized: Authorized<scope::Train>,
    State(state): State<Arc<AppState>>,
    Query(query): Query<TrainQuery>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let TrainQuery {
        preset,
        name,
        target,
        lambda,
        standardize,
        outliers,
        data,
        since,
        file_name,
        activate,
        columns,
        sheet,
        header,
    } = query;
    let layout = FileLayout { header, sheet };
    let registry = &state.service.registry;
    if activate.is_some_and(|rule| rule != ActivationRule::Never) {
        authorized.require_scope(Scope::Admin)?;
    }
    check_name_access(&authorized, registry, name.as_deref()).await?;
    let model_name = name.clone().map(ModelName::try_from).transpose()?;
    let default_model = match activate {
        Some(ActivationRule::IfBetter) => Some(registry.find_model(DEFAULT_REFERENCE).await?),
        _ => None,
    };
    let context =
        (default_model.as_ref()).map_or_else(|| registry.get_context(), |it| it.context.clone());
    let overrides = SpecRequest {
        preset,
        target,
        lambda,
        standardize,
        outliers,
        columns: Some(columns),
        ..SpecRequest::default()
    };
    let is_stored = data.is_some();
    let (upload, worker_state) = (
        Upload::new(body, state.clone(), data, since)?,
        state.clone(),
    );
    let permit = state.jobs.acquire_training_permit().await?;
    let training = permit.run_blocking(move |is_cancelled| {
        let presets = &worker_state.service.presets;
        let default = default_model
            .as_ref()
            .map(|it| it.get_loaded())
            .transpose()?;
        upload.read(|UploadParts { data, test, spec }| {
            let request = TrainingRequest {
                data: data.with_layout(layout.clone()),
                is_stored,
                test: test.map(|test| test.with_layout(layout)),
                spec: overrides.merge_over(spec),
                default_predictor: default.map(|it| &it.predictor),
            };
            let mut training = train::train_model(&context, presets, request, is_cancelled)?;
            training.model.report.details.file_name =
                file_name.map(|name| truncate_text(&name).to_string());
            Ok(training)
        })
    });
    let training = training.await?;
    let activated = activate.map(|rule| rule == ActivationRule::Always || training.beats_default);
    let policy = match activated {
        Some(true) => DefaultPolicy::Replace,
        _ => DefaultPolicy::Keep,
    };
    // Another model can have taken the name during the training.
    check_name_access(&authorized, registry, name.as_deref()).await?;
    let inserted = registry
        .insert_model(training.model, model_name, policy)
        .await?;
    let model = ModelView {
        activated,
        ..inserted.into()
    };
    let location = format!("/models/{}", model.entry.id);
    Ok((StatusCode::CREATED, [(LOCATION, location)], Json(model)).into_response())
}

/// A name refers to its newest model, so reusing one changes its users' predictions.
async fn check_name_access(
    authorized: &Authorized<scope::Train>,
    registry: &ModelRegistry,
    name: Option<&str>,
) -> Result<(), Problem> {
    let Some(name) = name.filter(|_| authorized.require_scope(Scope::Admin).is_err()) else {
        return Ok(());
    };
    match registry.find_entry(name).await {
        Ok(_) => authorized.require_scope(Scope::Admin),
        Err(problem) if problem.get_code() == Code::ModelNotFound => Ok(()),
        Err(problem) => Err(problem),
    }
}

/// List the presets
#[utoipa::path(
    get,
    path = "/presets",
    tag = "models",
    responses((status = OK, description = "The presets, by name.", body = PresetList)),
)]
pub(super) async fn list_presets(
    State(state): State<Arc<AppState>>,
    _: Query<NoParameters>,
) -> Response {
    Json(PresetList::new(&state.service.presets)).into_response()
}
