//! Reads the labelled rows of `/train` and `/evaluate`, in any of their formats.

use std::iter;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::runtime::Handle;
use utoipa::ToSchema;

use super::body::{BodyStream, RequestBody};
use super::format::{
    Format, MIN_RELEASED_BYTES, Part, build_missing_data_problem, parse_json, read_parts,
};
use super::query_values::QueryTime;
use crate::config::SpecRequest;
use crate::dataset::{FileFormat, RowSource, split_object};
use crate::http::state::AppState;
use crate::problem::message::message;
use crate::problem::{Code, Problem};

const PART_NAMES: [&str; 3] = ["data", "test", "spec"];
/// The length of the longest file signature.
const SIGNATURE_BYTES: usize = 4;

/// Evolutions as JSON.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct JsonUpload<'a> {
    /// One object for each row, with the columns as keys. Required without `?data=observations`.
    #[serde(borrow)]
    #[schema(value_type = Option<Vec<LabelledRow>>, nullable = false)]
    data: Option<&'a RawValue>,
    /// Rows to score the fit on. They influence no choice.
    #[serde(borrow)]
    #[schema(value_type = Option<Vec<LabelledRow>>)]
    test: Option<&'a RawValue>,
    #[serde(borrow)]
    #[schema(value_type = Option<SpecRequest>)]
    spec: Option<&'a RawValue>,
}

/// Column → value. A number may be written as text, and null is a missing value.
#[derive(ToSchema)]
#[schema(value_type = std::collections::BTreeMap<String, serde_json::Value>, example = json!({"species": "Pidgey", "cp": 388, "cp_new": 682}))]
pub struct LabelledRow(());

/// Evolutions as files. The parts may come in any order.
#[derive(ToSchema)]
#[allow(dead_code, reason = "only for the OpenAPI document")]
pub struct MultipartUpload {
    /// CSV, JSON, JSON Lines or a workbook, optionally gzipped. Required without `?data=observations`.
    #[schema(format = Binary, content_media_type = "text/csv", nullable = false)]
    data: Option<String>,
    /// A file of rows to score the fit on.
    #[schema(format = Binary, content_media_type = "text/csv", nullable = false)]
    test: Option<String>,
    #[schema(nullable = false)]
    spec: Option<SpecRequest>,
}

pub struct UploadParts<'a> {
    pub data: RowSource<'a>,
    pub test: Option<RowSource<'a>>,
    pub spec: SpecRequest,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DataSource {
    Observations,
}

/// An unread upload.
pub struct Upload {
    format: Format,
    chunks: BodyStream,
    /// `None` if the body is chunked or compressed.
    byte_count: Option<usize>,
    state: Arc<AppState>,
    source: Option<DataSource>,
    since: Option<QueryTime>,
    runtime: Handle,
}

impl Upload {
    /// Fails if `Content-Length` exceeds `limits.upload_bytes`, or on `since` without `source`.
    pub fn new(
        body: RequestBody,
        state: Arc<AppState>,
        source: Option<DataSource>,
        since: Option<QueryTime>,
    ) -> Result<Self, Problem> {
        if source.is_none() && since.is_some() {
            let message = message!(since_without_data: "`since` requires `data=observations`.");
            return Err(Problem::new(Code::InvalidParameter, message).with_field("since"));
        }
        Ok(Self {
            format: Format::from_content_type(body.get_content_type()),
            byte_count: body.get_length().map(|length| length as usize),
            chunks: body.into_stream(state.settings.limits.upload_bytes)?,
            state,
            source,
            since,
            runtime: Handle::current(),
        })
    }

    /// Passes the upload to `consume`, blocking the thread. Plain CSV is streamed. The other
    /// formats are buffered, since the spec, which selects the columns, may come last.
    pub fn read<T>(
        self,
        consume: impl FnOnce(UploadParts<'_>) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let Self {
            format,
            mut chunks,
            byte_count,
            state,
            source,
            since,
            runtime,
        } = self;
        let consume_parts = |[data, test]: [Option<RowSource<'_>>; 2], spec: Option<&str>| {
            let spec = parse_spec(spec, state.settings.limits.spec_bytes.get())?;
            let data = match (data, source) {
                (Some(data), None) => data,
                (None, Some(DataSource::Observations)) => {
                    state.service.observations.read_rows(since.map(|it| it.0))
                }
                (None, None) => return Err(build_missing_data_problem()),
                (Some(_), Some(_)) => {
                    let message = message!(two_sources: "The body has rows, and `data=observations` \
                        selects the stored ones. Remove either.");
                    return Err(Problem::new(Code::InvalidParameter, message).with_field("data"));
                }
            };
            consume(UploadParts { data, test, spec })
        };
        if let Some(boundary) = &format.boundary {
            // What an earlier fit freed is too fragmented to hold a large part.
            if byte_count > Some(MIN_RELEASED_BYTES) {
                mimalloc::collect(true);
            }
            let [data, test, spec] = runtime.block_on(read_parts(
                chunks,
                boundary,
                PART_NAMES,
                byte_count.unwrap_or(0),
            ))?;
            // A form sends an empty part for a file that was not chosen.
            let test = test.filter(|test| !test.bytes.is_empty());
            // Each source owns its part, and so frees it before the fit.
            let rows = [data, test].map(|part| part.map(|part| part.to_row_source()));
            return consume_parts(rows, spec.as_ref().map(Part::decode_text).as_deref());
        }
        let mut prefix = Vec::new();
        while let Some(chunk) = runtime.block_on(chunks.try_next())? {
            prefix.extend_from_slice(&chunk);
            if prefix.len() >= SIGNATURE_BYTES && FileFormat::detect(&chunk).is_some() {
                break;
            }
        }
        if prefix.is_empty() && source.is_some() {
            return consume_parts([None, None], None);
        }
        if format.detect_file_format(&prefix) == FileFormat::Csv {
            let rest = iter::from_fn(move || runtime.block_on(chunks.next()));
            let chunks = iter::once(Ok(Bytes::from(prefix))).chain(rest);
            return consume_parts([Some(format.to_csv_source(chunks, byte_count)), None], None);
        }
        prefix.reserve_exact(byte_count.unwrap_or(0).saturating_sub(prefix.len()));
        let part = Part {
            format,
            bytes: runtime.block_on(super::read_to_end(prefix, chunks))?,
        };
        if !part.is_json_object() {
            let data = part.to_row_source();
            drop(part);
            return consume_parts([Some(data), None], None);
        }
        let text = part.decode_text();
        let [data, test, spec] = split_json_upload(&text)?;
        let rows = [data, test.filter(|&rows| rows != "[]")];
        consume_parts(
            rows.map(|rows| rows.map(|rows| RowSource::Json(rows.into()))),
            spec,
        )
    }
}

/// Returns the raw values of [`PART_NAMES`]. `serde_json` parses only a body that is invalid, to
/// find its error: its pass over the rows would take longer than reading them does.
fn split_json_upload(text: &str) -> Result<[Option<&str>; 3], Problem> {
    if let Some(members) = split_object(text, PART_NAMES.len()) {
        let values = PART_NAMES.map(|name| Some(members.iter().find(|(key, _)| key == name)?.1));
        if values.iter().flatten().count() == members.len() {
            return Ok(values.map(|value| value.filter(|&value| value != "null")));
        }
    }
    let JsonUpload { data, test, spec } = parse_json(text, Code::InvalidRows, "body")?;
    Ok([data, test, spec].map(|value| value.map(RawValue::get)))
}

fn parse_spec(text: Option<&str>, max: usize) -> Result<SpecRequest, Problem> {
    match text.filter(|text| !text.trim().is_empty()) {
        None => Ok(SpecRequest::default()),
        Some(text) if text.len() > max => {
            let message = message!(spec_bytes: "The spec is longer than {max} bytes.", max);
            Err(Problem::new(Code::TooLarge, message).with_field("spec"))
        }
        Some(text) => parse_json(text, Code::InvalidSpec, "spec"),
    }
}
