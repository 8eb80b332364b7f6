//! `POST /v2/models/{ref}/infer`: tensors in, a batch, and tensors out.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use bytes::Bytes;
use serde_json::{Value, json};

use super::output::{Output, OutputTensor, RowOutputs, encode_response};
use super::reference::VersionedReference;
use super::request::{InferenceRequest, JSON_LENGTH_HEADER};
use crate::dataset::{ReadError, Records};
use crate::http::extract::query_values::select_language;
use crate::http::extract::{
    Authorized, NoParameters, Path, Query, RequestBody, read_prediction_body,
};
use crate::http::limiter::Workload;
use crate::http::response::prediction::describe_warning;
use crate::http::state::AppState;
use crate::http::stream::stream_response;
use crate::problem::message::{List, Quoted, message};
use crate::problem::{Code, Locale, Problem, RowErrorFormatter};
use crate::regression::FitError;
use crate::service::input::{KnownField, RowSchema};
use crate::service::predict::{Batch, OutcomeCounter, PredictOptions};

const CHUNK_BYTES: usize = 256 << 10;

pub(super) async fn infer_rows(
    authorized: Option<Authorized>,
    State(state): State<Arc<AppState>>,
    Path(reference): Path<VersionedReference>,
    _: Query<NoParameters>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let json_length = body.get_headers().get(JSON_LENGTH_HEADER).cloned();
    let language = select_language(None, body.get_headers());
    let (bytes, admission) = read_prediction_body(&state, body).await?;
    let model = reference.find_model(&state.service.registry).await?;
    let options = PredictOptions {
        model: Some(
            reference
                .version
                .as_ref()
                .unwrap_or(&reference.name)
                .clone(),
        ),
        has_token: authorized.is_some(),
        ..PredictOptions::default()
    };
    stream_response(
        state,
        admission,
        Workload::Light,
        move |state, is_cancelled, sink| {
            let (context, loaded) = (&*state.service.context, model.get_loaded()?);
            let max_row_count = context.limits.prediction_rows.get();
            let request = InferenceRequest::parse_body(&bytes, json_length.as_ref())?;
            let mut tensors = request.create_outputs(loaded.predictor.predicts_cp())?;
            let schema = &loaded.request_schema;
            let columns = request.decode_inputs(max_row_count)?;
            let records =
                Records::from_columns(columns, &schema.schema).map_err(describe_read_error)?;
            check_inputs_are_used(&records, schema)?;

            let batch = Batch::new(context, &model, &options, &records, schema)?;
            let locale = Locale {
                game: &context.game,
                language,
            };
            let formatter =
                RowErrorFormatter::with_similar_names(locale, batch.find_similar_names());
            predict_rows(&batch, &formatter, &mut tensors, is_cancelled)?;

            let mut keys = json!({"model_name": reference.name, "model_version": model.id});
            if let Some(id) = request.id {
                keys["id"] = id.into();
            }
            let (body, json_length) = encode_response(&keys, tensors, records.len());
            let content_type =
                json_length.map_or("application/json", |_| "application/octet-stream");
            let json_length = json_length.map(|length| [(JSON_LENGTH_HEADER, length)]);
            let body = Bytes::from(body);
            let chunks = body.chunks(CHUNK_BYTES).map(|chunk| body.slice_ref(chunk));
            sink.send(([(CONTENT_TYPE, content_type)], json_length), chunks);
            Ok(())
        },
    )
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
fn check_inputs_are_used(records: &Records, schema: &RowSchema) -> Result<(), Problem> {
    let model_index = schema.get_index(KnownField::Model);
    let model_column = model_index.and_then(|index| records.get_table().get_column(index));
    let mut unused = records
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
    batch: &Batch<'_>,
    formatter: &RowErrorFormatter<'_>,
    tensors: &mut [OutputTensor],
    is_cancelled: &AtomicBool,
) -> Result<(), Problem> {
    let has_output = |output| tensors.iter().any(|tensor| tensor.output == output);
    let (has_errors, has_warnings) = (has_output(Output::Error), has_output(Output::Warnings));
    let mut counter = OutcomeCounter::new(batch.model);
    let mut push_row = |row: RowOutputs<'_>| {
        counter.count_row(row.summary.map(|summary| summary.source));
        for tensor in tensors.iter_mut() {
            tensor.push_row(&row, formatter.locale.game, batch.model);
        }
    };
    for index in 0..batch.records.len() {
        if is_cancelled.load(Ordering::Relaxed) {
            return Err(FitError::Cancelled.into());
        }
        // Borrowed, to avoid copying the result for each row.
        match &batch.summarize_row(index) {
            Ok(summary) => push_row(RowOutputs {
                summary: Some(summary),
                warnings: &if has_warnings {
                    join_warning_codes(batch, formatter, index)
                } else {
                    String::new()
                },
                error: "",
            }),
            Err(error) => {
                let problem = formatter.describe_batch_row(error, batch.records, index);
                push_row(RowOutputs {
                    summary: None,
                    warnings: "",
                    error: problem.get_detail(),
                });
                if !has_errors {
                    return Err(problem.with_context(message!("Row {row}:", row = index + 1)));
                }
            }
        }
    }
    Ok(())
}

fn join_warning_codes(
    batch: &Batch<'_>,
    formatter: &RowErrorFormatter<'_>,
    index: usize,
) -> String {
    let warnings = batch
        .predict_row(index)
        .map_or_default(|prediction| prediction.warnings);
    let codes = Vec::from_iter(
        warnings
            .iter()
            .map(|it| json!(describe_warning(it, formatter).code)),
    );
    Vec::from_iter(codes.iter().filter_map(Value::as_str)).join(" ")
}
