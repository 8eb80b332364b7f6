//! Parses the rows of one chunk into columns. This is the hot loop of a large upload.

use super::dialect::Dialect;
use super::row_shape::{HeaderWidths, RowShapes, is_totals_label};
use super::tokenizer::{self, QuoteError};
use super::writer::RowTexts;
use crate::dataset::column_builder::ColumnBuilder;
use crate::dataset::error::ReadError;
use crate::dataset::header::HeaderMatch;
use crate::dataset::number::parse_short_number;
use crate::dataset::output_column::{ERROR_HEADER, SHIFTED_ROW_MARKER, strip_output_prefix};
use crate::dataset::schema::Schema;
use crate::dataset::table::LineIndex;

/// Consecutive rows. Row indices and line numbers start at 0.
#[derive(Default)]
pub(super) struct Chunk {
    pub row_count: usize,
    pub line_count: usize,
    pub lines: LineIndex,
    /// For each column of the file, its cells if it is read.
    pub columns: Vec<Option<(ColumnBuilder, HeaderMatch)>>,
    pub shapes: RowShapes,
    pub texts: RowTexts,
}

impl Chunk {
    pub fn append(&mut self, next: Self) {
        if next.row_count > 0 {
            self.lines
                .append(&next.lines, self.row_count, self.line_count);
            self.shapes.append(next.shapes, self.row_count);
            self.texts.append(next.texts);
            let columns = self.columns.iter_mut().flatten();
            for ((column, _), (cells, _)) in columns.zip(next.columns.into_iter().flatten()) {
                column.append(cells);
            }
        }
        self.row_count += next.row_count;
        self.line_count += next.line_count;
    }
}

pub(super) struct ChunkError {
    pub kind: ChunkErrorKind,
    /// The index of the failed row in its chunk.
    pub row: usize,
    /// The byte offset of that row.
    pub start: usize,
    line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChunkErrorKind {
    Quote(QuoteError),
    RowTooLong,
    TooManyRows,
}

pub(super) struct ChunkReader<'a> {
    dialect: &'a Dialect,
    schema: &'a Schema,
    widths: HeaderWidths,
    previous_error_column: Option<usize>,
    pub max_rows: usize,
    keeps_text: bool,
}

impl<'a> ChunkReader<'a> {
    pub fn new(dialect: &'a Dialect, schema: &'a Schema, keeps_text: bool) -> Self {
        Self {
            dialect,
            schema,
            widths: HeaderWidths::new(dialect, schema),
            previous_error_column: (dialect.headers.iter())
                .rposition(|header| strip_output_prefix(header) == ERROR_HEADER),
            max_rows: schema
                .limits
                .get_max_rows(dialect.matches.iter().flatten().count()),
            keeps_text,
        }
    }

    pub fn create_chunk(&self, capacity: usize) -> Chunk {
        let create_column = |header_match: HeaderMatch| {
            let kind = self.schema.get_kind(header_match.field);
            (
                ColumnBuilder::new(kind, &self.schema.limits, capacity),
                header_match,
            )
        };
        let columns = self
            .dialect
            .matches
            .iter()
            .map(|column| column.map(create_column));
        Chunk {
            columns: columns.collect(),
            ..Chunk::default()
        }
    }

    pub fn to_read_error(&self, error: &ChunkError, line_offset: usize) -> ReadError {
        let (line, max_bytes) = (
            (line_offset + error.line) as u64,
            self.schema.limits.row_bytes,
        );
        match error.kind {
            ChunkErrorKind::Quote(_) => ReadError::UnclosedQuote { line },
            ChunkErrorKind::RowTooLong => ReadError::RowTooLong { line, max_bytes },
            ChunkErrorKind::TooManyRows => ReadError::TooManyRows { max: self.max_rows },
        }
    }

    /// `text` must start at the start of a row.
    pub fn read_chunk(&self, text: &str) -> Result<Chunk, ChunkError> {
        let (bytes, delimiter) = (text.as_bytes(), self.dialect.delimiter);
        let line_count = memchr::memchr_iter(b'\n', bytes).count();
        let mut chunk = self.create_chunk(line_count.min(bytes.len() / self.widths.total) + 1);
        let (mut start, mut last_start) = (0, None);
        while start < bytes.len() {
            if let Some(next_start) = tokenizer::skip_empty_row(bytes, start, delimiter) {
                (start, chunk.line_count) = (next_start, chunk.line_count + 1);
                continue;
            }
            chunk.lines.push(chunk.row_count, chunk.line_count);
            let end = self
                .read_row(text, start, &mut chunk)
                .map_err(|(kind, line)| ChunkError {
                    kind,
                    row: chunk.row_count,
                    start,
                    line: chunk.line_count + line,
                })?;
            if let Some(column) = self.previous_error_column
                && let Some(Ok(cell)) = tokenizer::iter_cells(text, start, delimiter).nth(column)
                && cell.text.starts_with(SHIFTED_ROW_MARKER)
            {
                chunk.shapes.mark_shifted(chunk.row_count - 1);
            }
            if self.keeps_text {
                chunk.texts.push(&text[start..end]);
            }
            (last_start, start) = (Some(start), tokenizer::skip_line_end(bytes, end));
        }
        let first_cell =
            last_start.and_then(|start| tokenizer::read_cell(text, start, delimiter).ok());
        chunk.shapes.ends_with_totals = first_cell.is_some_and(|cell| is_totals_label(cell.text));
        Ok(chunk)
    }

    /// Returns the row's end position, or an error with its line offset within the row.
    #[inline(always)]
    fn read_row(
        &self,
        text: &str,
        start: usize,
        chunk: &mut Chunk,
    ) -> Result<usize, (ChunkErrorKind, usize)> {
        const STRAY_QUOTE: ChunkErrorKind = ChunkErrorKind::Quote(QuoteError::Stray);
        let (bytes, delimiter) = (text.as_bytes(), self.dialect.delimiter);
        let max_bytes = self.schema.limits.row_bytes;
        let (mut position, mut cell_count, mut filled_count, mut line_offset) = (start, 0, 0, 0);
        loop {
            let column = chunk.columns.get_mut(cell_count).and_then(Option::as_mut);
            cell_count += 1;
            position = match column {
                // Parsing an unquoted number also finds the end of its cell.
                Some((column, header_match))
                    if column.kind.is_numeric()
                        && let Some((number, length)) =
                            parse_short_number(&bytes[position..], delimiter != b',')
                        && tokenizer::is_cell_end(bytes, position + length, delimiter) =>
                {
                    column.push_number(number, header_match.conversion);
                    filled_count = cell_count;
                    position + length
                }
                column => {
                    let cell =
                        tokenizer::read_cell(text, position, delimiter).map_err(|error| {
                            if tokenizer::find_line_end(bytes, start) - start > max_bytes {
                                (ChunkErrorKind::RowTooLong, 0)
                            } else {
                                (ChunkErrorKind::Quote(error), line_offset)
                            }
                        })?;
                    if cell.line_break_count > 0
                        && (cell.end - start > max_bytes
                            || self.widths.is_quoted_rows(&cell, cell_count - 1))
                    {
                        return Err((STRAY_QUOTE, line_offset));
                    }
                    line_offset += cell.line_break_count;
                    if !cell.text.trim_ascii_start().is_empty() {
                        filled_count = cell_count;
                    }
                    if let Some((column, header_match)) = column {
                        column.push_cell(cell.unescape().trim_ascii(), header_match.conversion);
                    }
                    cell.end
                }
            };
            if bytes.get(position) != Some(&delimiter) {
                break;
            }
            position += 1;
        }
        if position - start > max_bytes {
            return Err((ChunkErrorKind::RowTooLong, 0));
        } else if chunk.row_count == self.max_rows {
            return Err((ChunkErrorKind::TooManyRows, 0));
        } else if line_offset > 0 && filled_count > self.widths.total {
            return Err((STRAY_QUOTE, 0));
        }
        chunk
            .shapes
            .push(chunk.row_count, cell_count, filled_count, self.widths);
        chunk.row_count += 1;
        chunk.line_count += 1 + line_offset;
        for (column, _) in chunk.columns.iter_mut().skip(cell_count).flatten() {
            column.pad_to(chunk.row_count);
        }
        Ok(position)
    }
}
