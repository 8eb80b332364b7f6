//! `POST /v2/models/{ref}/infer`: tensors in, a batch, and tensors out.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use bytes::Bytes;
use serde_json::json;

use super::output::{Output, OutputTensor, encode_response};
use super::reference::VersionedReference;
use super::request::{InferenceRequest, JSON_LENGTH_HEADER};
use crate::dataset::{ReadError, Table};
use crate::http::extract::query_values::select_language;
use crate::http::extract::{
    Authorized, NoParameters, Path, Query, RequestBody, read_data_part, scope,
};
use crate::http::response::prediction::{OutputOptions, PredictionWriter};
use crate::http::state::AppState;
use crate::http::stream::stream_response;
use crate::problem::message::{List, Quoted, message};
use crate::problem::{Code, Problem};
use crate::service::input::{KnownField, RowSchema};
use crate::service::predict::{Checkpoint, Detail, PredictOptions, PredictRequest};

const CHUNK_BYTES: usize = 256 << 10;

pub(super) async fn infer_rows(
    authorized: Option<Authorized<scope::Train>>,
    State(state): State<Arc<AppState>>,
    Path(reference): Path<VersionedReference>,
    _: Query<NoParameters>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let json_length = body.get_headers().get(JSON_LENGTH_HEADER).cloned();
    let language = select_language(None, body.get_headers());
    let (part, admission) = read_data_part(&state, body).await?;
    let model = reference.find_model(&state.service.registry).await?;
    let options = PredictOptions {
        model: Some(
            reference
                .version
                .as_ref()
                .unwrap_or(&reference.name)
                .clone(),
        ),
        hides_small_groups: authorized.is_none(),
        ..PredictOptions::default()
    };
    stream_response(&state, admission, move |checkpoint, sink| {
        let loaded = model.get_loaded()?;
        let max_row_count = model.context.limits.prediction_rows.get();
        let request = InferenceRequest::parse_body(&part.bytes, json_length.as_ref())?;
        let mut tensors = request.create_outputs(&loaded.predictor)?;
        let schema = &loaded.request_schema;
        let columns = request.decode_inputs(max_row_count)?;
        let table = Table::from_columns(&columns, &schema.schema).map_err(describe_read_error)?;
        check_inputs_are_used(&table, schema)?;

        let output = OutputOptions {
            language,
            ..OutputOptions::default()
        };
        let row_count = table.get_row_count();
        let rows = PredictRequest {
            model: model.clone(),
            options,
            schema: schema.clone(),
            table,
        };
        let writer = PredictionWriter::new(&rows, &output)?;
        predict_rows(&writer, row_count, &mut tensors, checkpoint)?;

        let mut keys = json!({"model_name": reference.name, "model_version": model.id});
        if let Some(id) = request.id {
            keys["id"] = id.into();
        }
        let (body, json_length) = encode_response(&keys, tensors, row_count);
        let content_type = json_length.map_or("application/json", |_| "application/octet-stream");
        let json_length = json_length.map(|length| [(JSON_LENGTH_HEADER, length)]);
        let body = Bytes::from(body);
        let chunks = body.chunks(CHUNK_BYTES).map(|chunk| body.slice_ref(chunk));
        sink.send(([(CONTENT_TYPE, content_type)], json_length), chunks);
        Ok(())
    })
    .await
}

/// The message for a file suggests `?columns=`, which this route lacks.
fn describe_read_error(error: ReadError) -> Problem {
    let ReadError::MissingColumns { fields, .. } = &error else {
        return error.into();
    };
    let fields = List::with_and(fields.iter().map(|name| Quoted(name)));
    Problem::new(
        Code::MissingColumn,
        message!("`inputs` lacks {fields}.", fields),
    )
}

/// A client sees no warning unless it asks for that output, so an unknown input is an error.
fn check_inputs_are_used(table: &Table, schema: &RowSchema) -> Result<(), Problem> {
    let model_index = schema.get_index(KnownField::Model);
    let model_column = model_index.and_then(|index| table.get_column(index));
    let mut unused = table
        .iter_unmatched_headers()
        .chain(model_column.map(|it| it.get_header()));
    let Some(name) = unused.next() else {
        return Ok(());
    };
    let message = message!(unused_input: "Input {field} is unknown, or repeats another. The \
        model's metadata lists its inputs.", field = Quoted(name));
    Err(Problem::new(Code::InvalidRows, message))
}

/// Appends each row to `tensors`. Fails at the first rejected row, unless `error` is an output.
fn predict_rows(
    writer: &PredictionWriter<'_>,
    row_count: usize,
    tensors: &mut [OutputTensor],
    checkpoint: Checkpoint<'_>,
) -> Result<(), Problem> {
    let has_errors = tensors.iter().any(|it| it.output == Output::Error);
    let details = tensors
        .iter()
        .filter_map(|it| Some(it.column.as_ref()?.detail));
    for (index, result) in
        writer.iter_results(0..row_count, details.fold(Detail::Summary, Detail::max))
    {
        checkpoint()?;
        if !has_errors && let Err(problem) = result {
            return Err(problem.with_context(message!("Row {row}:", row = index + 1)));
        }
        for tensor in tensors.iter_mut() {
            tensor.push_row(result.as_ref());
        }
    }
    Ok(())
}
