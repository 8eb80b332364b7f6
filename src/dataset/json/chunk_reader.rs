//! Parses consecutive JSON rows into columns. Each row may spell its keys differently.

use std::sync::Arc;

use foldhash::HashSet;

use super::object::Members;
use super::splitter::{WHITESPACE, skip_whitespace, split_value, strip_token};
use super::template::RowTemplate;
use super::value::JsonValue;
use crate::dataset::column_builder::ColumnBuilder;
use crate::dataset::error::ReadError;
use crate::dataset::file_format::FileFormat;
use crate::dataset::schema::Schema;
use crate::dataset::table::{ReadMode, Table, TableBuilder};

/// Each row is compared with at most this many templates.
const MAX_TEMPLATES: usize = 16;

/// Consecutive rows. Row indices start at 0, and line numbers at 1.
pub(super) struct Chunk<'a> {
    schema: &'a Schema,
    /// A batch stores each row's error and unmatched keys. Otherwise the table gets all keys as its
    /// headers, and the first invalid row is the last one read.
    mode: ReadMode,
    pub table: TableBuilder,
    line_count: usize,
    max_rows: usize,
    seen_keys: HashSet<String>,
}

impl<'a> Chunk<'a> {
    pub fn new(schema: &'a Schema, mode: ReadMode) -> Self {
        let (table, max_rows) = (TableBuilder::new(schema), schema.limits.get_max_rows(1));
        Self {
            schema,
            mode,
            table,
            line_count: 0,
            max_rows,
            seen_keys: HashSet::default(),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.mode == ReadMode::Table && !self.table.row_errors.is_empty()
    }

    pub fn reserve_for_file(&mut self, read_bytes: usize, file_bytes: usize) {
        for (_, column) in self.table.columns.iter_mut().flatten() {
            column.reserve_for_file(read_bytes, file_bytes, self.max_rows);
        }
    }

    pub fn append(&mut self, next: Self) -> Result<(), ReadError> {
        let (row_offset, line_count, next) = (self.table.row_count, next.line_count, next.table);
        next.headers
            .iter()
            .try_for_each(|key| self.add_header(key))?;
        for (field, (key, cells)) in next
            .columns
            .into_iter()
            .enumerate()
            .filter_map(|(field, column)| Some((field, column?)))
        {
            let column = self.get_or_add_column(field, &key, 0);
            column.pad_to(row_offset);
            column.append(cells);
        }
        let table = &mut self.table;
        table.lines.append(&next.lines, row_offset, self.line_count);
        table.row_errors.extend(
            next.row_errors
                .into_iter()
                .map(|(row, error)| (row + row_offset as u32, error)),
        );
        table.unmatched_keys.extend(
            next.unmatched_keys
                .into_iter()
                .map(|(row, keys)| (row + row_offset, keys)),
        );
        self.line_count += line_count;
        self.add_rows(next.row_count)?;
        for (_, column) in self.table.columns.iter_mut().flatten() {
            column.pad_to(self.table.row_count);
        }
        Ok(())
    }

    fn add_rows(&mut self, row_count: usize) -> Result<(), ReadError> {
        self.table.row_count += row_count;
        if self.table.row_count > self.max_rows {
            return Err(ReadError::TooManyRows { max: self.max_rows });
        }
        Ok(())
    }

    fn get_or_add_column(
        &mut self,
        field: usize,
        key: &str,
        capacity: usize,
    ) -> &mut ColumnBuilder {
        let Schema { limits, .. } = self.schema;
        if self.table.columns[field].is_none() {
            self.max_rows = limits.get_max_rows(self.table.columns.iter().flatten().count() + 1);
        }
        let create_column = || {
            (
                key.to_owned(),
                ColumnBuilder::new(self.schema.get_kind(field), limits, capacity),
            )
        };
        &mut self.table.columns[field]
            .get_or_insert_with(create_column)
            .1
    }

    fn add_header(&mut self, key: &str) -> Result<(), ReadError> {
        if self.mode == ReadMode::Table && !self.seen_keys.contains(key) {
            let max = self.schema.limits.columns;
            if self.table.headers.len() == max {
                return Err(ReadError::TooManyColumns { max });
            }
            self.seen_keys.insert(key.to_owned());
            self.table.headers.push(key.to_owned());
        }
        Ok(())
    }

    fn set_unmatched_keys(&mut self, keys: &Arc<[String]>) {
        let runs = &mut self.table.unmatched_keys;
        if self.mode == ReadMode::Batch
            && runs
                .last()
                .is_none_or(|(_, last)| !Arc::ptr_eq(last, keys) && last != keys)
        {
            runs.push((self.table.row_count, keys.clone()));
        }
    }
}

pub(super) struct ChunkReader<'a> {
    chunk: Chunk<'a>,
    /// The most recently matched one is first.
    templates: Vec<RowTemplate<'a>>,
    values: Vec<&'a str>,
}

impl<'a> ChunkReader<'a> {
    pub fn new(schema: &'a Schema, mode: ReadMode) -> Self {
        Self {
            chunk: Chunk::new(schema, mode),
            templates: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Reads one or more comma-separated values. Returns `None` on a syntax error.
    pub fn read_elements(mut self, mut text: &'a str) -> Result<Option<Chunk<'a>>, ReadError> {
        loop {
            let rest = if let Some(rest) = self.match_templates(text) {
                self.push_matched_row()?;
                rest
            } else if let Some((element, rest)) = split_value(text) {
                self.parse_row(element, text.len())?;
                rest
            } else {
                return Ok(None);
            };
            if rest.is_empty() || self.chunk.has_failed() {
                return Ok(Some(self.chunk));
            }
            let Some(rest) = strip_token(rest, ',') else {
                return Ok(None);
            };
            text = rest;
        }
    }

    /// Reads one value from each non-empty line.
    pub fn read_lines(mut self, text: &'a str) -> Result<Chunk<'a>, ReadError> {
        for line in text.split_terminator('\n') {
            self.chunk.line_count += 1;
            let line = skip_whitespace(line).trim_end_matches(WHITESPACE);
            if line.is_empty() {
                continue;
            }
            self.chunk
                .table
                .lines
                .push(self.chunk.table.row_count, self.chunk.line_count);
            if self.match_templates(line) == Some("") {
                self.push_matched_row()?;
            } else {
                self.parse_row(line, text.len())?;
            }
            if self.chunk.has_failed() {
                break;
            }
        }
        Ok(self.chunk)
    }

    /// Returns the text after the row.
    fn match_templates(&mut self, text: &'a str) -> Option<&'a str> {
        let match_row = |(index, template): (usize, &RowTemplate)| {
            Some((index, template.match_row(text, &mut self.values)?))
        };
        let (index, rest) = self.templates.iter().enumerate().find_map(match_row)?;
        if index > 0 {
            self.templates[..=index].rotate_right(1);
        }
        Some(rest)
    }

    fn push_matched_row(&mut self) -> Result<(), ReadError> {
        let (template, table) = (&self.templates[0], &mut self.chunk.table);
        for ((_, header_match), raw) in template.members.iter().zip(&self.values) {
            if let Some(header_match) = header_match
                && let Some((_, column)) = &mut table.columns[header_match.field]
            {
                column.pad_to(table.row_count);
                JsonValue::new(raw, column.kind).push_to(column, header_match.conversion);
            }
        }
        self.chunk.set_unmatched_keys(&template.unmatched_keys);
        self.chunk.add_rows(1)
    }

    /// `chunk_bytes` is used to estimate the number of rows.
    fn parse_row(&mut self, text: &'a str, chunk_bytes: usize) -> Result<(), ReadError> {
        let Self {
            chunk, templates, ..
        } = self;
        let (schema, row) = (chunk.schema, chunk.table.row_count);
        let parsed = Members::parse(text, schema.limits.columns).and_then(|members| {
            let (matches, tie) = schema.assign_columns(&members.keys);
            tie.map_or(Ok((members, matches)), Err)
        });
        let (Members { keys, values }, matches) = match parsed {
            Ok(parsed) => parsed,
            Err(error) => {
                chunk.table.row_errors.push((row as u32, error));
                return chunk.add_rows(1);
            }
        };
        let capacity = (chunk_bytes / text.len() * 9 / 8).min(chunk.max_rows);
        let mut unmatched_keys = Vec::new();
        for ((key, raw), header_match) in keys.into_iter().zip(values).zip(&matches) {
            chunk.add_header(&key)?;
            let Some(header_match) = header_match else {
                unmatched_keys.push(key.into_owned());
                continue;
            };
            let column = chunk.get_or_add_column(header_match.field, &key, capacity);
            column.pad_to(row);
            JsonValue::new(raw, column.kind).push_to(column, header_match.conversion);
        }
        let unmatched_keys = unmatched_keys.into();
        chunk.set_unmatched_keys(&unmatched_keys);
        if templates.len() < MAX_TEMPLATES && text.len() < chunk_bytes {
            templates.extend(RowTemplate::new(text, &matches, unmatched_keys));
        }
        chunk.add_rows(1)
    }
}

/// Reads `text` as the only row of a batch.
pub(in crate::dataset) fn read_object(text: &str, schema: &Schema) -> Result<Table, ReadError> {
    let mut reader = ChunkReader::new(schema, ReadMode::Batch);
    reader.parse_row(text, text.len())?;
    Ok(reader.chunk.table.finish(schema, FileFormat::Json, b','))
}
