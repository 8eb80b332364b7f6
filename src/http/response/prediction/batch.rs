//! Renders a batch as JSON or CSV, in chunks, so that the response is never in memory as a whole.

use std::fmt::Write;

use axum::http::header::CONTENT_TYPE;
use bytes::Bytes;
use rayon::prelude::*;

use super::column::{ColumnValue, ResponseColumn};
use super::echo::RowInput;
use super::view::{BatchRow, BranchView};
use super::writer::PredictionWriter;
use crate::dataset::{FileFormat, OutputCell};
use crate::http::response::sink::{COLUMNS_HEADER, ResponseSink, SHEET_HEADER};
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::service::input::KnownField;
use crate::service::predict::{Checkpoint, Detail};

/// The approximate size of the text that one thread renders at a time.
const CHUNK_BYTES: usize = 64 << 10;
/// Chunks that are rendered in parallel, and held at once.
const WINDOW_CHUNKS: usize = 8;
/// Fewer chunks are rendered on the calling thread, where they cannot queue behind a large batch.
const MIN_PARALLEL_CHUNKS: usize = 2;
/// The typical size of a JSON key with its value.
const COLUMN_BYTES: usize = 32;
/// The typical size of one of the file's own cells.
const CELL_BYTES: usize = 4;
/// The keys whose values are objects, each with one of its flat columns.
const OBJECT_KEYS: [(&str, &str); 2] = [
    ("matches", "matches_count"),
    ("purification", "purification_candy"),
];

impl PredictionWriter<'_> {
    /// Sends the results in the format of the request. A workbook gets CSV.
    pub fn send_batch(
        &self,
        sink: ResponseSink<'_>,
        checkpoint: Checkpoint<'_>,
    ) -> Result<(), Problem> {
        let rows = self.batch.sort_rows(checkpoint)?;
        let all_columns = ResponseColumn::list_all(&self.request.options);
        let table = &self.request.table;
        let mapping = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(table.iter_mapping().filter(|_| !table.format.is_json()))
            .finish();
        let sheet = table.sheet.as_ref().map(|name| {
            let encoded = String::from_iter(form_urlencoded::byte_serialize(name.as_bytes()));
            [(SHEET_HEADER, encoded.replace('+', "%20"))]
        });
        let mapping = (
            (!mapping.is_empty()).then_some([(COLUMNS_HEADER, mapping)]),
            sheet,
        );
        let detail = self.options.get_detail();
        let row_bytes = CELL_BYTES * table.get_headers().len()
            + COLUMN_BYTES
                * if detail == Detail::Summary {
                    2
                } else {
                    all_columns.len()
                };

        let columns = self.list_csv_columns(&all_columns);
        let names = columns.iter().map(|it| match &*it.name {
            // `model` is an input column.
            "model" => "predicted_by",
            name => name,
        });
        let headers = Vec::from_iter(["row"].into_iter().chain(names).chain(["error"]));
        if !self.options.prefers_json
            && let Some(csv) = table.build_csv_writer(&headers)
        {
            if let Some((key, example)) = OBJECT_KEYS
                .into_iter()
                .find(|(key, _)| headers.contains(key))
            {
                let message = message!(not_a_column: "`fields` has `{key}`, which is not a CSV \
                    column. Name its columns, such as `{example}`.", key, example);
                return Err(Problem::new(Code::InvalidParameter, message).with_field("fields"));
            }
            let mut header = String::new();
            csv.write_header(&mut header);
            let chunks = render_chunks(&rows, row_bytes, |chunk| {
                let mut output = String::with_capacity(chunk.len() * row_bytes);
                let mut texts = vec![String::new(); columns.len()];
                let detail = detail.min(Detail::OpenBranches);
                for (index, result) in self.iter_results(chunk.iter().copied(), detail) {
                    let mut cells = vec![OutputCell::Empty; headers.len()];
                    cells[0] = OutputCell::Integer(index as i64 + 1);
                    match &result {
                        Ok(prediction) => {
                            let sources = columns.iter().zip(&mut texts);
                            for (cell, (column, text)) in cells[1..].iter_mut().zip(sources) {
                                *cell = convert_to_cell(column.get_value(prediction), text);
                            }
                        }
                        Err(problem) => {
                            cells[headers.len() - 1] = OutputCell::Text(problem.get_detail())
                        }
                    }
                    csv.write_row(&mut output, index, &cells);
                }
                csv.encode(output)
            });
            let content_type = format!("text/csv; charset={}", csv.get_charset());
            let body = [csv.encode(header).into()].into_iter().chain(chunks);
            sink.send(([(CONTENT_TYPE, content_type)], mapping), body);
            return Ok(());
        }

        let (content_type, prefix, separator, suffix) = match table.format {
            FileFormat::JsonLines if !self.options.prefers_json => {
                let suffix = if rows.is_empty() { "" } else { "\n" };
                ("application/x-ndjson", "", b'\n', suffix)
            }
            _ => ("application/json", "[", b',', "]"),
        };
        let chunks = render_chunks(&rows, row_bytes, |chunk| {
            let mut output = Vec::with_capacity(chunk.len() * row_bytes);
            for (index, result) in self.iter_results(chunk.iter().copied(), detail) {
                let row = BatchRow {
                    row: index + 1,
                    result: self.build_row_view(index, result.as_ref().ok()),
                    error: result.as_ref().err(),
                    input: self.options.echoes_input.then(|| {
                        let (row, line) = (self.request.get_row(index), table.find_line(index));
                        RowInput::new(row, line, self.formatter.locale.game)
                    }),
                };
                output.extend((rows.first() != Some(&index)).then_some(separator));
                // Neither a `Vec` nor a value whose keys are strings can fail to serialize.
                _ = serde_json::to_writer(&mut output, &row);
            }
            output
        });
        let body = [prefix.into()]
            .into_iter()
            .chain(chunks)
            .chain([suffix.into()]);
        sink.send(([(CONTENT_TYPE, content_type)], mapping), body);
        Ok(())
    }

    /// Returns the columns that `fields` selects, or else the defaults among `all_columns`.
    fn list_csv_columns<'c>(
        &'c self,
        all_columns: &'c [ResponseColumn],
    ) -> Vec<&'c ResponseColumn> {
        if let Some(columns) = &self.options.columns {
            let mut columns = Vec::from_iter(columns);
            columns.dedup_by(|next, kept| kept.name == "model" && next.name == "predicted_by");
            return columns;
        }
        let value = match self.batch.get_predictor().predicts_cp() {
            true => "predicted_cp",
            false => "raw",
        };
        // The model has a column only if it can differ between rows.
        let names = (self.batch.has_fallback().then_some("model").into_iter()).chain([
            "evolves_to",
            value,
            "low",
            "high",
            "candy",
            "cp_per_candy",
            "evolutions",
        ]);
        let mut mapping = self.request.table.iter_mapping();
        let purifies = self.request.options.purifies
            || mapping.any(|(field, _)| field == KnownField::Purify.as_str());
        let details = (all_columns.iter())
            .filter(|it| {
                it.detail == Detail::OpenBranches
                    && OBJECT_KEYS.iter().all(|(key, _)| it.name != *key)
            })
            .filter(|it| purifies || !it.name.starts_with("purification_"));
        (names.filter_map(|name| all_columns.iter().find(|it| it.name == name)))
            .chain(details)
            .collect()
    }
}

/// A list is written to `text`, which is reused between rows.
fn convert_to_cell<'a>(value: ColumnValue<'a>, text: &'a mut String) -> OutputCell<'a> {
    text.clear();
    match value {
        ColumnValue::Text(value) => return value.map_or(OutputCell::Empty, OutputCell::Text),
        ColumnValue::Number(_)
        | ColumnValue::Float(_)
        | ColumnValue::Matches(_)
        | ColumnValue::Purification(_) => {
            return value.to_f64().into();
        }
        ColumnValue::Flag(flag) => text.extend(flag.map(|flag| flag.to_string())),
        ColumnValue::Evolutions(branches) => {
            for BranchView {
                name,
                predicted_cp,
                low,
                high,
                candy,
                mega_energy,
                ..
            } in branches
            {
                let separator = if text.is_empty() { "" } else { " | " };
                // Writing to a `String` cannot fail.
                _ = write!(text, "{separator}{name} {predicted_cp}");
                if low != high {
                    _ = write!(text, " ({low} to {high})");
                }
                _ = write!(text, " for {candy} candy");
                if let Some(energy) = mega_energy {
                    _ = write!(text, " and {energy} Mega Energy");
                }
            }
        }
        ColumnValue::Warnings(warnings) => {
            *text = Vec::from_iter(warnings.iter().map(|it| &*it.detail)).join(" ");
        }
    }
    OutputCell::Text(text)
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
