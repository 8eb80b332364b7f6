//! Reads a JSON array of objects, or JSON Lines, in parallel.
//!
//! The text is split into chunks that probably end with a row. If a chunk that starts with a row
//! parses, the next one starts with a row too. If it does not, the rest is parsed as one chunk.

use std::iter;

use itertools::Itertools;
use rayon::prelude::*;
use serde::de::IgnoredAny;

use super::chunk_reader::JsonChunkReader;
use super::object::Members;
use super::splitter::{WHITESPACE, split_elements, split_lines, split_value, strip_token};
use super::value::convert_to_cell;
use crate::dataset::error::{MalformedRow, ReadError};
use crate::dataset::field::FieldKind;
use crate::dataset::file_format::FileFormat;
use crate::dataset::preview::{ColumnPreview, PREVIEW_ROWS};
use crate::dataset::schema::Schema;
use crate::dataset::table::{ReadMode, Table, TableBuilder};

const CHUNK_BYTES: usize = 128 << 10;
/// Bounds the memory of chunks that are parsed but not yet appended.
const MAX_PENDING_CHUNKS: usize = 32;

pub(in crate::dataset) struct JsonFile<'a> {
    pub text: &'a str,
    pub format: FileFormat,
    pub schema: &'a Schema,
}

impl<'a> JsonFile<'a> {
    /// Fails on the first invalid row, and if there are rows but none has a required or mapped field.
    pub fn read_table(&self) -> Result<Table, ReadError> {
        let (schema, mut builder) = (self.schema, self.read_rows(ReadMode::Table)?);
        if builder.row_count > 0 && builder.row_errors.is_empty() {
            let build_preview = || self.build_preview().unwrap_or_default();
            schema.check_required_columns(
                |field| builder.columns[field].is_some(),
                &builder.headers,
                build_preview,
            )?;
        }
        for key in &builder.headers {
            let Some(header_match) = schema.match_header(key) else {
                builder.unmatched_headers.push(key.clone());
                continue;
            };
            // A field without a unit of its own cannot convert `Length (m)` to `Length (cm)`.
            if let Some(first) = &builder.columns[header_match.field]
                && schema.get_kind(header_match.field).is_numeric()
                && schema
                    .match_header(&first.header)
                    .is_some_and(|it| it.conversion.conflicts_with(header_match.conversion))
            {
                let name = &schema.get_fields()[header_match.field].name;
                return Err(MalformedRow::new_duplicate(name, [&first.header, key]).with_line(None));
            }
        }
        let table = builder.finish(self.format, b',');
        table.find_row_error().map_or(Ok(table), Err)
    }

    /// Stores each row's error and keys in the table, which has no headers.
    pub fn read_batch(&self) -> Result<Table, ReadError> {
        Ok(self.read_rows(ReadMode::Batch)?.finish(self.format, b','))
    }

    /// Stops at the first invalid row, and fails only if that is the first row.
    pub fn build_preview(&self) -> Result<Vec<ColumnPreview>, ReadError> {
        let mut rest = strip_token(self.text, '[').unwrap_or(self.text);
        let read_row = || {
            let (row, tail) = split_value(rest)?;
            rest = strip_token(tail, ',').unwrap_or(tail);
            Members::parse(row, self.schema.limits.columns).ok()
        };
        let rows: Vec<_> = iter::from_fn(read_row).take(PREVIEW_ROWS).collect();
        if rows.is_empty() {
            self.read_table()?;
        }
        let keys = rows.iter().flat_map(|row| &row.keys).unique();
        let headers: Vec<_> = keys
            .take(self.schema.limits.columns)
            .map(|key| key.to_string())
            .collect();
        let rows: Vec<foldhash::HashMap<_, _>> = rows
            .into_iter()
            .map(|row| row.keys.into_iter().zip(row.values).collect())
            .collect();
        let get_cell = |row: usize, column: usize| {
            let raw = *rows[row].get(headers[column].as_str())?;
            Some(
                convert_to_cell(raw, FieldKind::Text)
                    .unwrap_or(raw.into())
                    .into_owned(),
            )
        };
        let matches = self.schema.assign_columns(&headers).0;
        Ok(self
            .schema
            .build_preview(&headers, &matches, rows.len(), get_cell))
    }

    fn read_rows(&self, mode: ReadMode) -> Result<TableBuilder<'a>, ReadError> {
        let is_array = self.format == FileFormat::Json;
        let mut rest = if is_array {
            self.strip_brackets()?
        } else {
            self.text
        };
        let parse_chunk =
            |&(text, _): &(&'a str, &'a str)| match JsonChunkReader::new(self.schema, mode) {
                reader if is_array => reader.read_elements(text),
                reader => reader.read_lines(text).map(Some),
            };
        let (mut merged, mut min_bytes) = (JsonChunkReader::new(self.schema, mode), CHUNK_BYTES);
        while !rest.is_empty() {
            // Each item is a chunk and the text after it.
            let split = |text| {
                if is_array {
                    split_elements(text, min_bytes)
                } else {
                    split_lines(text, min_bytes)
                }
            };
            let splits = iter::successors(Some(split(rest)), |&(_, tail)| {
                (!tail.is_empty()).then(|| split(tail))
            });
            let splits: Vec<_> = splits.take(MAX_PENDING_CHUNKS).collect();
            let chunks: Vec<_> = match &splits[..] {
                [only] => vec![parse_chunk(only)],
                _ => splits.par_iter().map(parse_chunk).collect(),
            };
            for (chunk, (text, tail)) in chunks.into_iter().zip(splits) {
                let is_first = merged.table.row_count == 0;
                match chunk? {
                    Some(chunk) => merged.append(chunk)?,
                    None if tail.is_empty() => return Err(self.find_syntax_error()),
                    None => {
                        min_bytes = usize::MAX;
                        break;
                    }
                }
                if merged.has_failed() {
                    return Ok(merged.table);
                } else if is_first && !tail.is_empty() {
                    merged.table.reserve_for_file(text.len(), rest.len());
                }
                rest = tail;
            }
        }
        Ok(merged.table)
    }

    fn strip_brackets(&self) -> Result<&'a str, ReadError> {
        let content = strip_token(self.text, '[')
            .and_then(|text| text.trim_end_matches(WHITESPACE).strip_suffix(']'));
        Ok(content
            .ok_or_else(|| self.find_syntax_error())?
            .trim_end_matches(WHITESPACE))
    }

    fn find_syntax_error(&self) -> ReadError {
        serde_json::from_str(self.text)
            .map_or_else(ReadError::InvalidJson, |IgnoredAny| ReadError::NotAnArray)
    }
}
