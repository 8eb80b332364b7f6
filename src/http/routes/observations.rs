//! `/observations`.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::runtime::Handle;
use utoipa::{IntoParams, ToSchema};

use crate::dataset::{FileLayout, Table};
use crate::http::extract::query_values::{FileQuery, PageSize, QueryTime};
use crate::http::extract::upload::LabelledRow;
use crate::http::extract::{
    Authorized, Query, RequestBody, read_data_part, scope, select_media_type,
};
use crate::http::state::AppState;
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::service::model::DEFAULT_REFERENCE;
use crate::service::observations::{
    ObservationReceipt, Submission, normalize_text, to_species_key,
};
use crate::store::ObservationFilter;

const DEFAULT_PAGE_SIZE: usize = 100;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct ObservationQuery {
    /// The earliest `observed_at`: a date or a timestamp.
    #[param(value_type = Option<String>)]
    since: Option<QueryTime>,
    /// The id or name of the species before evolution.
    species: Option<String>,
    /// The `reporter`, exactly.
    reporter: Option<String>,
    /// The maximum number of rows in a JSON page. Default: 100.
    #[param(value_type = Option<usize>, maximum = 2000)]
    limit: Option<PageSize>,
    /// The `next` of the previous page.
    #[param(value_type = Option<String>)]
    after: Option<i64>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct DeletionQuery {
    /// Deletes only the rows of this `reporter`.
    #[param(example = "ash")]
    reporter: Option<String>,
    /// Deletes only the rows with an earlier `observed_at`: a date or a timestamp.
    #[param(value_type = Option<String>)]
    before: Option<QueryTime>,
}

/// One page of observations, oldest first.
#[derive(Serialize, ToSchema)]
struct ObservationList {
    /// Each has the fields that were submitted, and `observed_at`.
    #[schema(value_type = Vec<LabelledRow>)]
    observations: Vec<Map<String, Value>>,
    /// The `after` of the next page, which may be empty; null at the end.
    #[schema(required)]
    next: Option<String>,
}

/// The result of a deletion.
#[derive(Serialize, ToSchema)]
pub(super) struct ObservationDeletion {
    /// The number of rows that were deleted.
    deleted: i64,
}

/// Store evolutions that players observed
///
/// The body is one JSON object, or rows in any format of `/predict/batch`. A row with a known `id`
/// is not stored again, so a retry is safe.
#[utoipa::path(
    post,
    path = "/observations",
    tag = "observations",
    security(("token" = ["observe"])),
    params(FileQuery),
    request_body(content(
        (Vec<LabelledRow> = "application/json", example = json!([{"id": "a-1", "reporter": "player-7", "species": "Pidgey", "cp": 388, "cp_new": 682}])),
        (String = "text/csv", example = "species,cp,cp_new\nPidgey,388,682\n"),
    )),
    responses((status = OK, description = "The valid rows are durably stored.", body = ObservationReceipt)),
)]
pub(super) async fn store_observations(
    _: Authorized<scope::Observe>,
    State(state): State<Arc<AppState>>,
    Query(query): Query<FileQuery>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let (part, admission) = read_data_part(&state, body).await?;
    let job_state = state.clone();
    let store = async move {
        let (registry, observations) =
            (&job_state.service.registry, &job_state.service.observations);
        let model = registry.find_model(DEFAULT_REFERENCE).await?;
        let schema = observations.build_schema(&model.context, &query.columns)?;
        let layout = FileLayout {
            header: query.header,
            sheet: query.sheet,
        };
        let rows = match part.is_json_object() {
            true => Table::from_json_object(&part.decode_text(), &schema.schema)?,
            false => (part.to_row_source().with_layout(layout)).read_batch(&schema.schema)?,
        };
        let submission = Submission::new(&rows, &schema, &model);
        Ok(Json(observations.store_submission(submission).await?).into_response())
    };
    if admission.is_tiny() {
        return store.await;
    }
    // The job's memory covers the rows until they are stored.
    let job = admission.spawn_job(&state, |_| Handle::current().block_on(store));
    job.await?.wait_for_result().await
}

/// List the stored observations
///
/// Under `Accept: text/csv`, the response has every match, as a file that `/train` reads.
#[utoipa::path(
    get,
    path = "/observations",
    tag = "observations",
    security(("token" = ["train"])),
    params(ObservationQuery),
    responses((status = OK, description = "The matching observations, oldest first.", content((ObservationList = "application/json"), (String = "text/csv")))),
)]
pub(super) async fn list_observations(
    _: Authorized<scope::Train>,
    State(state): State<Arc<AppState>>,
    Query(query): Query<ObservationQuery>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let (game, observations) = (
        &state.service.registry.get_context().game,
        &state.service.observations,
    );
    let filter = ObservationFilter {
        after: query.after,
        since: query.since.map(|time| time.0),
        before: None,
        species: query.species.map(|name| to_species_key(game, &name)),
        reporter: query.reporter.map(|it| normalize_text(&it).to_owned()),
        limit: query.limit.map_or(DEFAULT_PAGE_SIZE, |size| size.0) as i64,
    };
    let offers = [("application/json", false), ("text/csv", true)];
    if select_media_type(&headers, &offers) != Some(true) {
        let (observations, cursor) = observations.list_page(&filter).await?;
        let next = cursor.map(|cursor| cursor.to_string());
        return Ok(Json(ObservationList { observations, next }).into_response());
    }
    let mut chunks = observations.export_csv(filter);
    // A later error can only abort the connection.
    let first_chunk = chunks.try_next().await?;
    let body = Body::from_stream(stream::iter(first_chunk.map(Ok)).chain(chunks));
    Ok(([(CONTENT_TYPE, "text/csv; charset=utf-8")], body).into_response())
}

/// Delete observations
///
/// It requires `reporter` or `before`. Models that were trained on the rows do not change.
#[utoipa::path(
    delete,
    path = "/observations",
    tag = "observations",
    security(("token" = ["admin"])),
    params(DeletionQuery),
    responses((status = OK, description = "The rows are deleted.", body = ObservationDeletion)),
)]
pub(super) async fn delete_observations(
    _: Authorized,
    State(state): State<Arc<AppState>>,
    Query(query): Query<DeletionQuery>,
) -> Result<Json<ObservationDeletion>, Problem> {
    if query.reporter.is_none() && query.before.is_none() {
        let message =
            message!(no_deletion_filter: "Select the rows to delete with `reporter` or `before`.");
        return Err(Problem::new(Code::InvalidParameter, message));
    }
    let filter = ObservationFilter {
        reporter: query.reporter.map(|it| normalize_text(&it).to_owned()),
        before: query.before.map(|time| time.0),
        ..ObservationFilter::default()
    };
    let deleted = state.service.observations.delete_matches(filter).await?;
    tracing::info!(count = deleted, "deleted observations");
    Ok(Json(ObservationDeletion { deleted }))
}
