//! Renders a batch in chunks, so that the response is never in memory as a whole.

use axum::http::header::CONTENT_TYPE;
use bytes::Bytes;
use rayon::prelude::*;

use super::csv::CsvRenderer;
use super::echo::RowInput;
use super::json::{self, TYPICAL_PREDICTION_BYTES};
use super::renderer::PredictionRenderer;
use crate::dataset::FileFormat;
use crate::http::response::sink::{COLUMNS_HEADER, ResponseSink};
use crate::problem::Problem;
use crate::service::predict::{Batch, OutcomeCounter, Prediction, Summary};

/// The approximate size of the text that one thread renders at a time.
const CHUNK_BYTES: usize = 128 << 10;
/// Chunks that are rendered in parallel, and held at once.
const WINDOW_CHUNKS: usize = 16;
/// Fewer chunks are rendered on the calling thread, where they cannot queue behind a large batch.
const MIN_PARALLEL_CHUNKS: usize = 4;
const TYPICAL_SUMMARY_BYTES: usize = 64;
const TYPICAL_CELL_BYTES: usize = 4;
/// As JSON, over all evolutions of a row.
const TYPICAL_PROJECTED_VALUE_BYTES: usize = 32;

/// The prediction is absent if the requested fields need only its summary.
type RowResult<'r, 'a> = Result<(&'r Summary, Option<&'r Prediction<'a>>), Problem>;

/// Sends the results of `rows`, which are indices into `batch`, in the format of the request.
/// A workbook gets CSV.
pub fn send_batch(
    sink: ResponseSink<'_>,
    batch: &Batch<'_>,
    rows: &[usize],
    renderer: &PredictionRenderer<'_>,
) {
    let options = renderer.options;
    let mapping = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(batch.records.iter_mapping())
        .finish();
    let mapping = (!mapping.is_empty()).then_some([(COLUMNS_HEADER, mapping)]);
    let row_bytes = if options.is_summary() {
        TYPICAL_SUMMARY_BYTES
    } else {
        TYPICAL_PREDICTION_BYTES
            + TYPICAL_PROJECTED_VALUE_BYTES * options.projection.count_columns()
    };

    if !options.prefers_json
        && let Some(csv) = CsvRenderer::new(renderer, batch)
    {
        let row_bytes =
            row_bytes + TYPICAL_CELL_BYTES * batch.records.get_table().get_headers().len();
        let mut header = String::new();
        csv.writer.write_header(&mut header);
        let chunks = render_chunks(rows, row_bytes, |rows| {
            let mut output = String::with_capacity(rows.len() * row_bytes);
            visit_results(batch, rows, renderer, |index, result| match result {
                Ok((summary, prediction)) => {
                    csv.write_result(&mut output, index, summary, prediction)
                }
                Err(problem) => csv.write_error(&mut output, index, &problem),
            });
            csv.writer.encode(output)
        });
        let content_type = format!("text/csv; charset={}", csv.writer.get_charset());
        let header = Bytes::from(csv.writer.encode(header));
        return sink.send(
            ([(CONTENT_TYPE, content_type)], mapping),
            [header].into_iter().chain(chunks),
        );
    }

    let is_lines = !options.prefers_json && batch.records.get_format() == FileFormat::JsonLines;
    let (content_type, prefix, separator, suffix) = match is_lines {
        true => ("application/x-ndjson", "", "\n", "\n"),
        false => ("application/json", "[", ",", "]"),
    };
    let chunks = render_chunks(rows, row_bytes, |chunk| {
        let mut output = Vec::with_capacity(chunk.len() * row_bytes);
        output.extend_from_slice(
            if chunk.first() == rows.first() {
                prefix
            } else {
                separator
            }
            .as_bytes(),
        );
        visit_results(batch, chunk, renderer, |index, result| {
            let game = renderer.formatter.locale.game;
            let input = options
                .echoes_input
                .then(|| RowInput::new(batch.get_row(index), batch.records.get_line(index), game));
            json::open_row(
                &mut output,
                Some(index + 1),
                batch.get_id(index),
                input.as_ref(),
            );
            match result {
                Ok((_, Some(prediction))) => renderer.write_prediction(&mut output, prediction),
                Ok((summary, None)) => renderer.write_summary(&mut output, summary),
                Err(problem) => json::write_error(&mut output, &problem),
            }
            json::close_container(&mut output, b'}');
            output.push(separator.as_bytes()[0]);
        });
        output.pop();
        output.extend_from_slice(if chunk.last() == rows.last() {
            suffix.as_bytes()
        } else {
            b""
        });
        output
    });
    let empty_array = (rows.is_empty() && !is_lines).then(|| Bytes::from_static(b"[]"));
    sink.send(
        ([(CONTENT_TYPE, content_type)], mapping),
        chunks.chain(empty_array),
    );
}

/// Passes each of `rows` and its result to `visit`, and counts the outcomes.
fn visit_results(
    batch: &Batch<'_>,
    rows: &[usize],
    renderer: &PredictionRenderer<'_>,
    mut visit: impl FnMut(usize, RowResult<'_, '_>),
) {
    let mut counter = OutcomeCounter::new(batch.model);
    let mut visit_row = |index, result: RowResult<'_, '_>| {
        counter.count_row(result.as_ref().ok().map(|(summary, _)| summary.source));
        visit(index, result);
    };
    let describe_error = |error: &_, index| {
        renderer
            .formatter
            .describe_batch_row(error, batch.records, index)
    };
    for &index in rows {
        if renderer.options.is_summary() {
            let result = batch.summarize_row(index);
            visit_row(
                index,
                result
                    .as_ref()
                    .map(|summary| (summary, None))
                    .map_err(|error| describe_error(error, index)),
            );
        } else {
            let result = batch.predict_row(index);
            let result = result
                .as_ref()
                .map(|prediction| (&prediction.summary, Some(prediction)));
            visit_row(index, result.map_err(|error| describe_error(error, index)));
        }
    }
}

fn render_chunks(
    rows: &[usize],
    row_bytes: usize,
    render: impl Fn(&[usize]) -> Vec<u8> + Sync,
) -> impl Iterator<Item = Bytes> {
    let chunk_rows = CHUNK_BYTES.div_ceil(row_bytes);
    rows.chunks(WINDOW_CHUNKS * chunk_rows)
        .flat_map(move |window| {
            let chunks = window
                .par_chunks(chunk_rows)
                .with_min_len(MIN_PARALLEL_CHUNKS);
            chunks
                .map(|rows| Bytes::from(render(rows)))
                .collect::<Vec<_>>()
        })
}
