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
use crate::dataset::error::ReadError;
use crate::dataset::file_format::FileFormat;

use crate::dataset::preview::{ColumnPreview, PREVIEW_ROWS};
use crate::dataset::schema::{ReadLimits, Schema};
use crate::dataset::table::{ReadMode, Table};

type ByteStream<'a> = Box<dyn Iterator<Item = io::Result<Bytes>> + 'a>;

/// A file that is read through its header.
pub(in crate::dataset) struct CsvFile<'a> {
    schema: &'a Schema,
    decoder: ChunkDecoder<ByteStream<'a>>,
    dialect: Dialect,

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
        first_rows.text.drain(..dialect.rows_start);
        Ok(Self {
            schema,
            decoder,
            dialect,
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
        let Dialect {
            delimiter,
            headers,
            matches,
            ..
        } = &self.dialect;
        let text = &self.first_rows.text;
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

    /// The table keeps the rows' text only for a batch.
    pub fn read_rows(mut self, mode: ReadMode) -> Result<Table, ReadError> {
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
        let (dialect, first_rows) = (self.dialect, self.first_rows);
        let reader = ChunkReader::new(&dialect, self.schema, mode);
        let mut merger = ChunkMerger {
            reader: &reader,
            merged: reader.create_chunk(0),
            incomplete_row: String::new(),
            byte_count: self.byte_count,
        };
        merger.merged.table.line_count = dialect.first_row_line;
        if first_rows.is_last {
            merger.merge_chunk(reader.read_chunk(&first_rows.text), first_rows)?;
        } else {
            merger.merge_in_parallel(first_rows, || self.decoder.read_chunk())?;
        }

        let Chunk {
            mut table, texts, ..
        } = merger.merged;
        table.headers = dialect.headers.clone();
        for (header, header_match) in dialect.headers.iter().zip(&dialect.matches) {
            if header_match.is_none() && !header.is_empty() && !header.starts_with(OUTPUT_PREFIX) {
                table.unmatched_headers.push(header.clone());
            }
        }
        let mut table = table.finish(dialect.format, dialect.delimiter);
        table.sheet = self.sheet;
        table.csv_rows = Some(CsvRows {
            encoding: self.decoder.get_encoding(),
            has_bom: self.decoder.has_bom() || dialect.format == FileFormat::Workbook,
            dialect,
            texts,
        });
        Ok(table)
    }
}

struct ChunkMerger<'a> {
    reader: &'a ChunkReader<'a>,
    merged: Chunk<'a>,
    /// The start of a row whose quoted cell continues in the next chunk.
    incomplete_row: String,

    /// The file's size, until the first chunk is merged.
    byte_count: Option<usize>,
}

impl<'a> ChunkMerger<'a> {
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
        mut result: Result<Chunk<'a>, ChunkError>,
        mut input: TextChunk,
    ) -> Result<(), ReadError> {
        let ReadLimits {
            row_bytes,
            cell_errors,
            ..
        } = self.merged.table.schema.limits;
        if !self.incomplete_row.is_empty() {
            input.text = mem::take(&mut self.incomplete_row) + &input.text;
            result = self.reader.read_chunk(&input.text);
        }
        if let Err(error) = &result
            && error.kind == ChunkErrorKind::Quote(QuoteError::Unclosed)
            && !input.is_last
            && input.text.len() - error.start <= row_bytes
        {
            self.incomplete_row = input.text.split_off(error.start);
            result = self.reader.read_chunk(&input.text);
        }
        let row_count = result
            .as_ref()
            .map_or_else(|error| error.row, Chunk::count_rows);
        let merged = &mut self.merged;
        let max = merged.table.max_rows;
        if merged.count_rows() + row_count > max {
            return Err(ReadError::TooManyRows { max });
        }
        let chunk = result.map_err(|error| {
            let line = (merged.table.line_count + error.line) as u64;
            match error.kind {
                ChunkErrorKind::Quote(_) => ReadError::UnclosedQuote { line },
                ChunkErrorKind::RowTooLong => ReadError::RowTooLong {
                    line,
                    max_bytes: row_bytes,
                },
                ChunkErrorKind::TooManyRows => ReadError::TooManyRows { max },
            }
        })?;
        merged.table.append(chunk.table)?;
        merged.table.row_errors.truncate(cell_errors.max(1));
        merged.texts.append(chunk.texts);
        merged.skipped_count += chunk.skipped_count;
        if let Some(byte_count) = self.byte_count.take()
            && !input.is_last
        {
            merged.table.reserve_for_file(input.text.len(), byte_count);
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
