//! Parses the rows of one chunk into columns. This is the hot loop of a large upload.

use super::dialect::Dialect;
use super::tokenizer::{self, QuoteError};
use super::writer::RowTexts;
use crate::dataset::column_builder::ColumnBuilder;
use crate::dataset::error::ReadError;
use crate::dataset::file_format::FileFormat;
use crate::dataset::header::HeaderMatch;
use crate::dataset::number::{AllowedMarks, parse_short_number};
use crate::dataset::schema::Schema;
use crate::dataset::table::{LineIndex, ReadMode};

/// Consecutive rows. Row indices and line numbers start at 0.
#[derive(Default)]
pub(super) struct Chunk {
    pub row_count: usize,
    /// Lines with values, but none in a required column. They count toward the limit on rows.
    pub skipped_count: usize,
    pub line_count: usize,
    pub lines: LineIndex,
    /// For each column of the file, its cells if it is read.
    pub columns: Vec<Option<(ColumnBuilder, HeaderMatch)>>,
    /// (row, cell count) of each row with a value beyond the header.
    pub long_rows: Vec<(u32, u32)>,
    pub texts: RowTexts,
}

impl Chunk {
    pub fn append(&mut self, next: Self) {
        if next.row_count > 0 {
            self.lines
                .append(&next.lines, self.row_count, self.line_count);
            let shift_row = |&(row, cell_count)| (row + self.row_count as u32, cell_count);
            self.long_rows.extend(next.long_rows.iter().map(shift_row));
            let columns = self.columns.iter_mut().flatten();
            for ((column, _), (cells, _)) in columns.zip(next.columns.into_iter().flatten()) {
                column.append(cells);
            }
        }
        self.texts.append(next.texts);
        self.row_count += next.row_count;
        self.skipped_count += next.skipped_count;
        self.line_count += next.line_count;
    }
}

pub(super) struct ChunkError {
    pub kind: ChunkErrorKind,
    /// The index of the failed row in its chunk, counting skipped lines.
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
    /// For each column, whether a value in it makes its line a row.
    is_key: Vec<bool>,
    pub max_rows: usize,
    mode: ReadMode,
}

impl<'a> ChunkReader<'a> {
    pub fn new(dialect: &'a Dialect, schema: &'a Schema, mode: ReadMode) -> Self {
        let has_required = schema.get_fields().iter().any(|field| field.is_required);
        let is_key = |column: &Option<HeaderMatch>| {
            !has_required || column.is_some_and(|column| schema.is_required(column.field))
        };
        Self {
            dialect,
            schema,
            is_key: dialect.matches.iter().map(is_key).collect(),
            max_rows: schema
                .limits
                .get_max_rows(dialect.matches.iter().flatten().count()),
            mode,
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
        let mut chunk = self.create_chunk(line_count.min(bytes.len() / self.is_key.len()) + 1);
        let mut start = 0;
        while start < bytes.len() {
            if let Some(next_start) = tokenizer::skip_empty_row(bytes, start, delimiter) {
                (start, chunk.line_count) = (next_start, chunk.line_count + 1);
                continue;
            }
            let row = chunk.row_count;
            let end = self
                .read_row(text, start, &mut chunk)
                .map_err(|(kind, line)| ChunkError {
                    kind,
                    row: chunk.row_count + chunk.skipped_count,
                    start,
                    line: chunk.line_count + line,
                })?;
            if self.mode == ReadMode::Batch {
                if chunk.row_count > row {
                    chunk.texts.start_row();
                }
                chunk.texts.push_line(&text[start..end]);
            }
            start = tokenizer::skip_line_end(bytes, end);
        }
        Ok(chunk)
    }

    /// Pads a short row, and skips a line with no value in any required column.
    /// Returns the row's end position, or an error with its line offset within the row.
    #[inline(always)]
    fn read_row(
        &self,
        text: &str,
        start: usize,
        chunk: &mut Chunk,
    ) -> Result<usize, (ChunkErrorKind, usize)> {
        let (bytes, delimiter) = (text.as_bytes(), self.dialect.delimiter);
        let max_bytes = self.schema.limits.row_bytes;
        let marks = if delimiter == b',' {
            AllowedMarks::Dot
        } else {
            AllowedMarks::DotOrComma
        };
        let (mut position, mut cell_count, mut line_offset) = (start, 0, 0);
        let (mut has_key, mut is_long) = (false, false);
        loop {
            let column = chunk.columns.get_mut(cell_count).and_then(Option::as_mut);
            let is_key = self.is_key.get(cell_count).copied();
            cell_count += 1;
            position = match column {
                // Parsing an unquoted number also finds the end of its cell.
                Some((column, header_match))
                    if column.kind.is_numeric()
                        && let Some((number, length)) =
                            parse_short_number(&bytes[position..], marks)
                        && tokenizer::is_cell_end(bytes, position + length, delimiter) =>
                {
                    column.push_number(number, header_match.conversion);
                    has_key |= is_key == Some(true);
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
                    line_offset += cell.line_break_count;
                    if !cell.text.trim_ascii_start().is_empty() {
                        has_key |= is_key == Some(true);
                        is_long |= is_key.is_none();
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
        }
        // A sheet's cells cannot shift.
        is_long &= self.dialect.format != FileFormat::Workbook;
        let (row, line) = (chunk.row_count, chunk.line_count);
        if row + chunk.skipped_count == self.max_rows {
            return Err((ChunkErrorKind::TooManyRows, 0));
        } else if has_key || is_long {
            if is_long {
                chunk.long_rows.push((row as u32, cell_count as u32));
            }
            chunk.lines.push(row, line);
            chunk.row_count += 1;
            for (column, _) in chunk.columns.iter_mut().skip(cell_count).flatten() {
                column.pad_to(row + 1);
            }
        } else {
            chunk.skipped_count += 1;
            for (column, _) in chunk.columns.iter_mut().flatten() {
                column.remove_row(row);
            }
        }
        chunk.line_count += 1 + line_offset;
        Ok(position)
    }
}
