//! Reads a CSV file in parallel while it arrives.
//!
//! The calling thread decodes the upload and splits it into chunks at line ends, rayon parses the
//! chunks, and the calling thread merges them in order. If a split falls inside a quoted cell, the
//! chunk before it ends with an unclosed quote, and the next chunk is parsed again with that row
//! prepended. The result therefore never depends on the split positions.

use std::collections::VecDeque;
use std::sync::mpsc;
use std::{io, mem};

use bytes::Bytes;

use super::chunk_reader::{Chunk, ChunkError, ChunkErrorKind, ChunkReader};
use super::decoder::{ChunkDecoder, TextChunk};
use super::dialect::Dialect;
use super::tokenizer::{self, QuoteError};
use super::writer::{CsvRows, OUTPUT_PREFIX};
use crate::dataset::error::{MalformedRow, ReadError};
use crate::dataset::file_format::FileFormat;
use crate::dataset::layout::format_position;
use crate::dataset::preview::{ColumnPreview, PREVIEW_ROWS};
use crate::dataset::schema::Schema;
use crate::dataset::table::{ReadMode, Table, TableBuilder};

type ByteStream<'a> = Box<dyn Iterator<Item = io::Result<Bytes>> + 'a>;

/// A file that is read through its header.
pub(in crate::dataset) struct CsvFile<'a> {
    schema: &'a Schema,
    decoder: ChunkDecoder<ByteStream<'a>>,
    dialect: Dialect,
    /// Without its line end.
    header_line: String,
    line_end: String,
    /// The rest of the first chunk.
    first_rows: TextChunk,
    byte_count: Option<usize>,
    /// The sheet that was converted to this file.
    pub sheet: Option<String>,
    /// The names of its workbook's visible sheets.
    pub sheets: Vec<String>,
}

impl<'a> CsvFile<'a> {
    /// `format` is [`FileFormat::Workbook`] for a sheet that was converted to CSV.
    pub fn open(
        stream: ByteStream<'a>,
        charset: Option<&str>,
        byte_count: Option<usize>,
        schema: &'a Schema,
        format: FileFormat,
    ) -> Result<Self, ReadError> {
        let mut decoder = ChunkDecoder::new(stream, charset, schema.limits.row_bytes)?;
        let mut first_rows = decoder.read_chunk()?;
        let dialect = Dialect::detect(&first_rows.text, schema, format)?;
        let (text, range) = (&mut first_rows.text, dialect.header_range.clone());
        let end = tokenizer::find_line_end(text.as_bytes(), range.end);
        let next_start = tokenizer::skip_line_end(text.as_bytes(), end);
        let line_end = if end < next_start {
            &text[end..next_start]
        } else {
            "\n"
        }
        .to_owned();
        let (header_line, rows_start) = if range.is_empty() {
            (
                dialect
                    .headers
                    .join(&char::from(dialect.delimiter).to_string()),
                range.start,
            )
        } else {
            (text[range].to_owned(), next_start)
        };
        text.drain(..rows_start);
        Ok(Self {
            schema,
            decoder,
            dialect,
            header_line,
            line_end,
            first_rows,
            byte_count,
            sheet: None,
            sheets: Vec::new(),
        })
    }

    /// Fails if a required or mapped column is absent, or if the header is a row of values.
    pub fn check_required_columns(&self) -> Result<(), ReadError> {
        let Dialect {
            headers, matches, ..
        } = &self.dialect;
        if matches.iter().flatten().all(|column| column.is_mapped())
            && let Some(header) = headers.iter().find(|header| {
                !header.starts_with('#') && self.schema.identify_value(header).is_some()
            })
        {
            return Err(ReadError::ValueAsHeader(header.clone()));
        }
        let is_present = |field| matches.iter().flatten().any(|column| column.field == field);
        self.schema
            .check_required_columns(is_present, headers, || self.build_preview())
    }

    /// Stops at the first quote error.
    pub fn build_preview(&self) -> Vec<ColumnPreview> {
        let (
            text,
            Dialect {
                delimiter,
                headers,
                matches,
                ..
            },
        ) = (&self.first_rows.text, &self.dialect);
        let (mut rows, mut start) = (Vec::new(), 0);
        while start < text.len() && rows.len() < PREVIEW_ROWS {
            if let Some(next_start) = tokenizer::skip_empty_row(text.as_bytes(), start, *delimiter)
            {
                start = next_start;
                continue;
            }
            let Ok(mut cells) =
                tokenizer::iter_cells(text, start, *delimiter).collect::<Result<Vec<_>, _>>()
            else {
                break;
            };
            start = tokenizer::skip_line_end(
                text.as_bytes(),
                cells.last().map_or(text.len(), |cell| cell.end),
            );
            rows.push(Vec::from_iter(cells.drain(..).take(headers.len())));
        }
        let get_cell = |row: usize, column| {
            rows[row]
                .get(column)
                .map(|cell: &tokenizer::RawCell| cell.unescape().into_owned())
        };
        self.schema
            .build_preview(headers, matches, rows.len(), get_cell)
    }

    /// The returned [`CsvRows`] has the rows' text only for a batch.
    pub fn read_rows(self, mode: ReadMode) -> Result<(Table, CsvRows), ReadError> {
        if let Some(error) = self.dialect.tie {
            return Err(error.with_line(Some(self.dialect.first_row_line as u64 - 1)));
        }
        self.check_required_columns().map_err(|error| {
            let has_json_rows = FileFormat::detect(self.first_rows.text.as_bytes())
                .is_some_and(FileFormat::is_json);
            if has_json_rows && self.first_rows.text.contains("\":") {
                ReadError::TextBeforeJson
            } else {
                error
            }
        })?;
        let Self {
            schema,
            mut decoder,
            dialect,
            header_line,
            line_end,
            first_rows,
            byte_count,
            sheet,
            ..
        } = self;
        let reader = ChunkReader::new(&dialect, schema, mode);
        let mut merger = ChunkMerger {
            reader: &reader,
            merged: Chunk {
                line_count: dialect.first_row_line,
                ..reader.create_chunk(0)
            },
            incomplete_row: String::new(),
            max_row_bytes: schema.limits.row_bytes,
            byte_count,
        };
        if first_rows.is_last {
            merger.merge_chunk(reader.read_chunk(&first_rows.text), first_rows)?;
        } else {
            merger.merge_in_parallel(first_rows, || decoder.read_chunk())?;
        }

        let Chunk {
            row_count,
            lines,
            columns,
            long_rows,
            texts,
            ..
        } = merger.merged;
        let (format, expected) = (dialect.format, dialect.headers.len());
        let to_error = |(row, cell_count)| {
            (
                row,
                MalformedRow::CellCount {
                    actual: cell_count as usize,
                    expected,
                },
            )
        };
        let row_errors = long_rows.into_iter().take(schema.limits.cell_errors.max(1));
        let mut table = TableBuilder {
            row_count,
            lines,
            headers: dialect.headers.clone(),
            row_errors: row_errors.map(to_error).collect(),
            ..TableBuilder::new(schema)
        };
        for (index, (column, header)) in columns.into_iter().zip(&dialect.headers).enumerate() {
            if let Some((cells, header_match)) = column {
                let name = if header.is_empty() {
                    format_position(index)
                } else {
                    header.clone()
                };
                table.columns[header_match.field] = Some((name, cells));
            } else if !header.is_empty() && !header.starts_with(OUTPUT_PREFIX) {
                table.unmatched_headers.push(header.clone());
            }
        }
        let mut table = table.finish(schema, format, dialect.delimiter);
        table.sheet = sheet;
        let (encoding, has_bom) = (
            decoder.get_encoding(),
            decoder.has_bom() || format == FileFormat::Workbook,
        );
        Ok((
            table,
            CsvRows {
                dialect,
                header_line,
                line_end,
                texts,
                encoding,
                has_bom,
            },
        ))
    }
}

struct ChunkMerger<'a> {
    reader: &'a ChunkReader<'a>,
    merged: Chunk,
    /// The start of a row whose quoted cell continues in the next chunk.
    incomplete_row: String,
    max_row_bytes: usize,
    /// The file's size, until the first chunk is merged.
    byte_count: Option<usize>,
}

impl ChunkMerger<'_> {
    fn merge_in_parallel(
        &mut self,
        mut input: TextChunk,
        mut read_next: impl FnMut() -> io::Result<TextChunk>,
    ) -> Result<(), ReadError> {
        let reader = self.reader;
        let max_pending = 3 * rayon::current_num_threads().min(16);
        rayon::in_place_scope(|scope| {
            let mut pending = VecDeque::new();
            loop {
                let is_last = input.is_last;
                let (sender, receiver) = mpsc::sync_channel(1);
                // The receiver is dropped if an earlier chunk fails.
                scope.spawn(move |_| _ = sender.send((reader.read_chunk(&input.text), input)));
                pending.push_back(receiver);
                while let Some(oldest) = pending.front()
                    && let Some((result, input)) = if is_last || pending.len() >= max_pending {
                        wait_for_result(oldest)
                    } else {
                        oldest.try_recv().ok()
                    }
                {
                    pending.pop_front();
                    self.merge_chunk(result, input)?;
                }
                if is_last {
                    return Ok(());
                }
                input = read_next()?;
            }
        })
    }

    /// `result` is from parsing `input` on the assumption that it starts at the start of a row.
    fn merge_chunk(
        &mut self,
        mut result: Result<Chunk, ChunkError>,
        mut input: TextChunk,
    ) -> Result<(), ReadError> {
        if !self.incomplete_row.is_empty() {
            input.text = mem::take(&mut self.incomplete_row) + &input.text;
            result = self.reader.read_chunk(&input.text);
        }
        if let Err(error) = &result
            && error.kind == ChunkErrorKind::Quote(QuoteError::Unclosed)
            && !input.is_last
            && input.text.len() - error.start <= self.max_row_bytes
        {
            self.incomplete_row = input.text.split_off(error.start);
            result = self.reader.read_chunk(&input.text);
        }
        let row_count = result.as_ref().map_or_else(
            |error| error.row,
            |chunk| chunk.row_count + chunk.skipped_count,
        );
        if self.merged.row_count + self.merged.skipped_count + row_count > self.reader.max_rows {
            return Err(ReadError::TooManyRows {
                max: self.reader.max_rows,
            });
        }
        let chunk =
            result.map_err(|error| self.reader.to_read_error(&error, self.merged.line_count))?;
        self.merged.append(chunk);
        if let Some(byte_count) = self.byte_count.take()
            && !input.is_last
        {
            for (column, _) in self.merged.columns.iter_mut().flatten() {
                column.reserve_for_file(input.text.len(), byte_count, self.reader.max_rows);
            }
        }
        Ok(())
    }
}

/// A rayon worker executes other jobs while it waits, which prevents a deadlock.
fn wait_for_result<T>(receiver: &mpsc::Receiver<T>) -> Option<T> {
    loop {
        let result = receiver.try_recv().ok();
        if result.is_some() {
            return result;
        } else if rayon::yield_now() != Some(rayon::Yield::Executed) {
            return receiver.recv().ok();
        }
    }
}
