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
use super::writer::CsvRows;
use crate::dataset::error::ReadError;
use crate::dataset::file_format::FileFormat;
use crate::dataset::preview::{ColumnPreview, PREVIEW_ROWS};
use crate::dataset::schema::Schema;
use crate::dataset::table::{Table, TableBuilder};

type ByteStream<'a> = Box<dyn Iterator<Item = io::Result<Bytes>> + 'a>;

/// A file that is read through its header.
pub(in crate::dataset) struct CsvFile<'a> {
    schema: &'a Schema,
    format: FileFormat,
    decoder: ChunkDecoder<ByteStream<'a>>,
    dialect: Dialect,
    header_line: String,
    /// The rest of the first chunk.
    first_rows: TextChunk,
    byte_count: Option<usize>,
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
        let header_end =
            tokenizer::skip_line_end(first_rows.text.as_bytes(), dialect.header_range.end);
        let header_line = first_rows.text[dialect.header_range.start..header_end].to_owned();
        first_rows.text.drain(..header_end);
        Ok(Self {
            schema,
            format,
            decoder,
            dialect,
            header_line,
            first_rows,
            byte_count,
        })
    }

    /// Fails if a required or mapped column is absent.
    pub fn check_required_columns(&self) -> Result<(), ReadError> {
        let is_present = |field| {
            self.dialect
                .matches
                .iter()
                .flatten()
                .any(|column| column.field == field)
        };
        self.schema
            .check_required_columns(is_present, &self.dialect.headers, || self.build_preview())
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

    /// The returned [`CsvRows`] has the rows' text only if `keeps_text` is true.
    pub fn read_rows(self, keeps_text: bool) -> Result<(Table, CsvRows), ReadError> {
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
            format,
            mut decoder,
            dialect,
            header_line,
            first_rows,
            byte_count,
        } = self;
        let reader = ChunkReader::new(&dialect, schema, keeps_text);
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
            mut shapes,
            texts,
            ..
        } = merger.merged;
        if format == FileFormat::Workbook {
            shapes.accept_cell_counts();
        }
        let mut table = TableBuilder {
            row_count,
            lines,
            headers: dialect.headers.clone(),
            row_errors: shapes.into_errors(
                row_count,
                dialect.headers.len(),
                schema.limits.cell_errors.max(1),
            ),
            ..TableBuilder::new(schema)
        };
        for (index, (column, header)) in columns.into_iter().zip(&dialect.headers).enumerate() {
            if let Some((cells, header_match)) = column {
                table.columns[header_match.field] = Some((header.clone(), cells));
            } else if !header.is_empty() && !dialect.is_previous_output[index] {
                table.unmatched_headers.push(header.clone());
            }
        }
        let table = table.finish(schema, format, dialect.delimiter == b',');
        let (encoding, has_bom) = (
            decoder.get_encoding(),
            decoder.has_bom() || format == FileFormat::Workbook,
        );
        Ok((
            table,
            CsvRows {
                format,
                dialect,
                header_line,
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
                    && let Some((result, input)) =
                        receive_result(oldest, is_last || pending.len() >= max_pending)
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
        let row_count = result
            .as_ref()
            .map_or_else(|error| error.row, |chunk| chunk.row_count);
        if self.merged.row_count + row_count > self.reader.max_rows {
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
fn receive_result<T>(receiver: &mpsc::Receiver<T>, is_blocking: bool) -> Option<T> {
    loop {
        let result = receiver.try_recv().ok();
        if result.is_some() || !is_blocking {
            return result;
        } else if rayon::yield_now() != Some(rayon::Yield::Executed) {
            return receiver.recv().ok();
        }
    }
}
