//! `POST /models/{ref}/evaluate`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_TYPE, VARY};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::examples;
use super::models::ModelReference;
use crate::dataset::{FileLayout, HeaderMode};
use crate::http::extract::query_values::{QueryTime, deserialize_columns};
use crate::http::extract::upload::{DataSource, JsonUpload, MultipartUpload, Upload, UploadParts};
use crate::http::extract::{Authorized, Path, Query, RequestBody, scope, select_media_type};
use crate::http::response::evaluation::write_residuals_csv;
use crate::http::state::AppState;
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::service::evaluate::{self, Evaluation, EvaluationRequest, RequestedModel};
use crate::service::input::ColumnMapping;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct EvaluateQuery {
    /// Uses the stored observations. The body is then empty, or has no `data`.
    #[param(inline)]
    data: Option<DataSource>,
    /// With `data`: the earliest `observed_at`, as a date or a timestamp.
    #[param(value_type = Option<String>)]
    since: Option<QueryTime>,
    /// Field → header in the file: `cp:Before,cp_new:After`, or a JSON object.
    #[serde(default, deserialize_with = "deserialize_columns")]
    #[param(value_type = Option<String>)]
    columns: ColumnMapping,
    /// The name of a workbook's sheet. Default: the first that has the required columns.
    sheet: Option<String>,
    /// With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.
    #[serde(default)]
    #[param(value_type = Option<bool>)]
    header: HeaderMode,
    /// A second model, by id or name. Adds `comparison`: both models on the rows that both predict.
    compare: Option<String>,
    /// Adds `residuals`, with one entry for each row. With `Accept: text/csv` they are the whole
    /// response. The rows are then limited as a batch prediction's are. Default: false.
    residuals: Option<bool>,
    /// Adds `groups`, with each evolution's errors and whether it is contradicted, and `unknown_species`.
    #[param(inline)]
    by: Option<Breakdown>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Breakdown {
    Evolution,
}

/// Score a model on labelled rows
///
/// It takes `data` as `/train` does, reads only `columns` from a spec, and stores nothing. With
/// `compare=game` it shows whether a fit beats the formula. `default` is scored as `/predict` answers,
/// with the rows that it leaves to `game`.
#[utoipa::path(
    post,
    path = "/models/{ref}/evaluate",
    tag = "models",
    security(("token" = ["train"])),
    params(ModelReference, EvaluateQuery),
    request_body(content(
        (JsonUpload = "application/json", example = examples::build_json_evolutions),
        (String = "text/csv", example = examples::build_csv_evolutions),
        (MultipartUpload = "multipart/form-data"),
    )),
    responses((status = OK, description = "The model's errors on these rows.", content((Evaluation = "application/json"), (String = "text/csv")))),
)]
pub(super) async fn evaluate_model(
    _: Authorized<scope::Train>,
    State(state): State<Arc<AppState>>,
    Path(path): Path<ModelReference>,
    Query(query): Query<EvaluateQuery>,
    headers: HeaderMap,
    body: RequestBody,
) -> Result<Response, Problem> {
    let registry = &state.service.registry;
    let (model, compared) = loop {
        let model = registry.find_model(&path.reference).await?;
        let Some(reference) = &query.compare else {
            break (model, None);
        };
        let compared = registry.find_model(reference).await?;
        // Otherwise the game tables changed between the two lookups.
        if Arc::ptr_eq(&model.context, &compared.context) {
            break (model, Some(compared));
        }
    };
    let offers = [("application/json", false), ("text/csv", true)];
    let prefers_csv = select_media_type(&headers, &offers) == Some(true);
    let upload = Upload::new(body, state.clone(), query.data, query.since)?;
    let permit = state.jobs.acquire_training_permit().await?;
    let response = permit.run_blocking(move |is_cancelled| {
        let evaluation = upload.read(|UploadParts { data, test, spec }| {
            if test.is_some() {
                let message = message!(unexpected_test: "An evaluation scores one set of rows. Send it as `data`, \
                    without `test`.");
                return Err(Problem::new(Code::InvalidRows, message).with_field("test"));
            }
            let request = EvaluationRequest {
                evaluated: RequestedModel { model: &model, reference: &path.reference },
                compared: (compared.as_deref().zip(query.compare.as_deref()))
                    .map(|(model, reference)| RequestedModel { model, reference }),
                columns: spec.columns.into_iter().flatten().chain(query.columns).collect(),
                has_residuals: query.residuals == Some(true),
                is_by_evolution: query.by.is_some(),
            };
            let data = data.with_layout(FileLayout { header: query.header, sheet: query.sheet });
            evaluate::evaluate_model(&model.context, &request, data, is_cancelled)
        })?;
        Ok(match evaluation.residuals.as_ref().filter(|_| prefers_csv) {
            Some(residuals) => {
                let csv = write_residuals_csv(residuals).map_err(Problem::log_internal)?;
                ([(CONTENT_TYPE, "text/csv; charset=utf-8")], csv).into_response()
            }
            None => Json(evaluation).into_response(),
        })
    });
    Ok(([(VARY, "accept")], response.await?).into_response())
}
