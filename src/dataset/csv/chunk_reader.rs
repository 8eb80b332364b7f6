//! Parses the rows of one chunk into columns. This is the hot loop of a large upload.

use super::dialect::Dialect;
use super::tokenizer::{self, QuoteError};
use super::writer::RowTexts;

use crate::dataset::error::MalformedRow;
use crate::dataset::file_format::FileFormat;
use crate::dataset::header::HeaderMatch;
use crate::dataset::layout::format_position;
use crate::dataset::number::{AllowedMarks, parse_short_number};
use crate::dataset::schema::Schema;
use crate::dataset::table::{ReadMode, TableBuilder};

/// Consecutive rows. Row indices and line numbers start at 0.
pub(super) struct Chunk<'a> {
    pub table: TableBuilder<'a>,
    /// Lines with values, but none in a required column. They count toward the limit on rows.
    pub skipped_count: usize,
    pub texts: RowTexts,
}

impl Chunk<'_> {
    /// Counts the skipped lines too.
    pub fn count_rows(&self) -> usize {
        self.table.row_count + self.skipped_count
    }
}

pub(super) struct ChunkError {
    pub kind: ChunkErrorKind,
    /// The index of the failed row in its chunk, counting skipped lines.
    pub row: usize,
    /// The byte offset of that row.
    pub start: usize,
    pub line: usize,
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

            mode,
        }
    }

    pub fn create_chunk(&self, capacity: usize) -> Chunk<'a> {
        let mut table = TableBuilder::new(self.schema);
        for (index, header) in self.dialect.headers.iter().enumerate() {
            if let Some(HeaderMatch { field, .. }) = self.dialect.matches[index] {
                let name = if header.is_empty() {
                    &format_position(index)
                } else {
                    header
                };
                table.get_or_add_column(field, name, capacity);
            }
        }
        Chunk {
            table,
            skipped_count: 0,
            texts: RowTexts::default(),
        }
    }

    /// `text` must start at the start of a row.
    pub fn read_chunk(&self, text: &str) -> Result<Chunk<'a>, ChunkError> {
        let (bytes, delimiter) = (text.as_bytes(), self.dialect.delimiter);
        let line_count = memchr::memchr_iter(b'\n', bytes).count();
        let mut chunk = self.create_chunk(line_count.min(bytes.len() / self.is_key.len()) + 1);
        let mut start = 0;
        while start < bytes.len() {
            if let Some(next_start) = tokenizer::skip_empty_row(bytes, start, delimiter) {
                (start, chunk.table.line_count) = (next_start, chunk.table.line_count + 1);
                continue;
            }
            let row = chunk.table.row_count;
            let end = self
                .read_row(text, start, &mut chunk)
                .map_err(|(kind, line)| ChunkError {
                    kind,
                    row: chunk.count_rows(),
                    start,
                    line: chunk.table.line_count + line,
                })?;
            if self.mode == ReadMode::Batch {
                if chunk.table.row_count > row {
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
        let (table, max_bytes) = (&mut chunk.table, self.schema.limits.row_bytes);
        let marks = if delimiter == b',' {
            AllowedMarks::Dot
        } else {
            AllowedMarks::DotOrComma
        };
        let (mut position, mut cell_count, mut line_offset) = (start, 0, 0);
        let (mut has_key, mut is_long) = (false, false);
        loop {
            let header_match = self.dialect.matches.get(cell_count).copied().flatten();
            let column = header_match.and_then(|it| Some((table.columns[it.field].as_mut()?, it)));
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
        let row = table.row_count;
        if row + chunk.skipped_count == table.max_rows {
            return Err((ChunkErrorKind::TooManyRows, 0));
        } else if has_key || is_long {
            let (actual, expected) = (cell_count, self.is_key.len());
            if is_long {
                table
                    .row_errors
                    .push((row as u32, MalformedRow::CellCount { actual, expected }));
            }
            table.lines.push(row, table.line_count);
            table.row_count += 1;
            if actual < expected {
                table
                    .columns
                    .iter_mut()
                    .flatten()
                    .for_each(|column| column.pad_to(row + 1));
            }
        } else {
            chunk.skipped_count += 1;
            table
                .columns
                .iter_mut()
                .flatten()
                .for_each(|column| column.remove_row(row));
        }
        table.line_count += 1 + line_offset;
        Ok(position)
    }
}
