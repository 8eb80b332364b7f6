//! `POST /columns`.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use crate::dataset::{ColumnPreview, FileLayout};
use crate::http::extract::query_values::FileQuery;
use crate::http::extract::{Query, RequestBody, read_data_part};
use crate::http::state::AppState;
use crate::http::stream::stream_response;
use crate::problem::Problem;
use crate::service::input::ColumnMapping;

const MAX_SAMPLE_COUNT: usize = 3;

/// A file to preview.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only for the OpenAPI document")]
struct MultipartPreview {
    /// CSV, JSON, JSON Lines or a workbook. A text file may be truncated.
    #[schema(format = Binary, content_media_type = "application/octet-stream")]
    data: String,
}

/// How a file would be read.
#[derive(Serialize, ToSchema)]
struct FilePreview {
    /// Every column, in the file's order.
    columns: Vec<FileColumn>,
    /// For a workbook: the sheet that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    sheet: Option<String>,
    /// For a workbook: its visible sheets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    sheets: Vec<String>,
    /// Field → header or position, for `species`, `cp` or `cp_new` if no header matches and the values show it.
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    suggestions: ColumnMapping,
}

#[derive(Serialize, ToSchema)]
struct FileColumn {
    /// The header or JSON key.
    header: String,
    /// The field that it is read as.
    #[schema(required = true)]
    field: Option<String>,
    /// Up to three distinct values from the first 100 rows.
    samples: Vec<String>,
}

impl From<ColumnPreview> for FileColumn {
    fn from(column: ColumnPreview) -> Self {
        let values = column.values.into_iter().filter(|value| !value.is_empty());
        Self {
            header: column.header,
            field: column.field,
            samples: values.unique().take(MAX_SAMPLE_COUNT).collect(),
        }
    }
}

/// Preview a file's columns
///
/// Lists each header with the field that it is read as and its first values. Unlike `/predict`, it
/// succeeds if required columns are missing, so that an app can offer a column picker.
#[utoipa::path(
    post,
    path = "/columns",
    tag = "predictions",
    params(FileQuery),
    request_body(content(
        (MultipartPreview = "multipart/form-data"),
        (String = "text/csv", example = "Art,CP\nTaubsi,388\n"),
    )),
    responses((status = OK, description = "The file's columns.", body = FilePreview)),
)]
pub(super) async fn preview_columns(
    State(state): State<Arc<AppState>>,
    Query(query): Query<FileQuery>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let (part, admission) = read_data_part(&state, body).await?;
    let context = state.service.registry.get_context();
    stream_response(&state, admission, move |_, sink| {
        let source = part.to_row_source().with_layout(FileLayout {
            header: query.header,
            sheet: query.sheet,
        });
        let (preview, suggestions) = context.schemas.preview_columns(source, &query.columns)?;
        let preview = FilePreview {
            columns: preview.columns.into_iter().map(FileColumn::from).collect(),
            sheet: preview.sheet,
            sheets: preview.sheets,
            suggestions,
        };
        let body = serde_json::to_vec(&preview).map_err(Problem::log_internal)?;
        sink.send([(CONTENT_TYPE, "application/json")], [body.into()]);
        Ok(())
    })
    .await
}
