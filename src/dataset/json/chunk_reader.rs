//! Parses consecutive JSON rows into columns. Each row may spell its keys differently.

use std::sync::Arc;

use foldhash::HashSet;
use itertools::izip;
use serde::de::IgnoredAny;

use super::object::Members;
use super::splitter::{WHITESPACE, skip_whitespace, split_value, strip_token};
use super::template::RowTemplate;
use super::value::push_value;

use crate::dataset::error::ReadError;
use crate::dataset::file_format::FileFormat;
use crate::dataset::schema::Schema;
use crate::dataset::table::{ReadMode, RowKeys, Table, TableBuilder};

/// Each row is compared with at most this many templates.
const MAX_TEMPLATES: usize = 16;

/// Row indices start at 0, and line numbers at 1.
pub(super) struct JsonChunkReader<'a> {
    /// A batch stores each row's error and keys. Otherwise the table gets all keys as its headers,
    /// and the first invalid row is the last one read.
    mode: ReadMode,
    pub table: TableBuilder<'a>,
    seen_keys: HashSet<String>,
    /// The most recently matched one is first.
    templates: Vec<RowTemplate<'a>>,
    values: Vec<&'a str>,
}

impl<'a> JsonChunkReader<'a> {
    pub fn new(schema: &'a Schema, mode: ReadMode) -> Self {
        Self {
            mode,
            table: TableBuilder::new(schema),
            seen_keys: HashSet::default(),
            templates: Vec::new(),
            values: Vec::new(),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.mode == ReadMode::Table && !self.table.row_errors.is_empty()
    }

    pub fn append(&mut self, next: TableBuilder<'a>) -> Result<(), ReadError> {
        next.headers
            .iter()
            .try_for_each(|key| self.add_header(key))?;
        self.table.append(next)
    }

    fn add_header(&mut self, key: &str) -> Result<(), ReadError> {
        if self.mode == ReadMode::Table && !self.seen_keys.contains(key) {
            let max = self.table.schema.limits.columns;
            if self.table.headers.len() == max {
                return Err(ReadError::TooManyColumns { max });
            }
            self.seen_keys.insert(key.to_owned());
            self.table.headers.push(key.to_owned());
        }
        Ok(())
    }

    /// Reads one or more comma-separated values. Returns `None` on a syntax error.
    pub fn read_elements(
        mut self,
        mut text: &'a str,
    ) -> Result<Option<TableBuilder<'a>>, ReadError> {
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
            if rest.is_empty() || self.has_failed() {
                return Ok(Some(self.table));
            }
            let Some(rest) = strip_token(rest, ',') else {
                return Ok(None);
            };
            text = rest;
        }
    }

    /// Reads one value from each non-empty line.
    pub fn read_lines(mut self, text: &'a str) -> Result<TableBuilder<'a>, ReadError> {
        for line in text.split_terminator('\n') {
            self.table.line_count += 1;
            let line = skip_whitespace(line).trim_end_matches(WHITESPACE);
            if line.is_empty() {
                continue;
            }
            self.table
                .lines
                .push(self.table.row_count, self.table.line_count);
            if self.match_templates(line) == Some("") {
                self.push_matched_row()?;
            } else {
                self.parse_row(line, text.len())?;
            }
            if self.has_failed() {
                break;
            }
        }
        Ok(self.table)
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
        let (template, table) = (&self.templates[0], &mut self.table);
        for ((_, header_match), raw) in template.members.iter().zip(&self.values) {
            if let Some(header_match) = header_match
                && let Some(column) = &mut table.columns[header_match.field]
            {
                column.pad_to(table.row_count);
                push_value(column, raw, header_match.conversion);
            }
        }
        end_row(table, &template.keys, self.mode)
    }

    /// `chunk_bytes` is used to estimate the number of rows.
    fn parse_row(&mut self, text: &'a str, chunk_bytes: usize) -> Result<(), ReadError> {
        let (schema, row) = (self.table.schema, self.table.row_count);
        let parsed = Members::parse(text, schema.limits.columns).and_then(|members| {
            let (matches, tie) = schema.assign_columns(&members.keys);
            tie.map_or(Ok((members, matches)), Err)
        });
        let (Members { keys, values }, matches) = match parsed {
            Ok(parsed) => parsed,
            Err(error) => {
                self.table.row_errors.push((row as u32, error));
                return self.table.add_rows(1);
            }
        };
        let capacity = (chunk_bytes / text.len() * 9 / 8).min(self.table.max_rows);
        for (key, raw, header_match) in izip!(&keys, values, &matches) {
            self.add_header(key)?;
            if let Some(header_match) = header_match {
                let column = self
                    .table
                    .get_or_add_column(header_match.field, key, capacity);
                column.pad_to(row);
                push_value(column, raw, header_match.conversion);
            }
        }
        let fields = matches.iter().map(|it| it.map(|it| it.field));
        let keys = keys.into_iter().map(String::from).zip(fields).collect();
        end_row(&mut self.table, &keys, self.mode)?;
        if self.templates.len() < MAX_TEMPLATES && text.len() < chunk_bytes {
            self.templates
                .extend(RowTemplate::new(text, &matches, keys));
        }
        Ok(())
    }
}

/// Counts a valid row, and stores its `keys` if it is in a batch.
fn end_row(table: &mut TableBuilder<'_>, keys: &RowKeys, mode: ReadMode) -> Result<(), ReadError> {
    let is_new = |(_, last): &(usize, RowKeys)| !Arc::ptr_eq(last, keys) && last != keys;
    if mode == ReadMode::Batch && table.row_keys.last().is_none_or(is_new) {
        table.row_keys.push((table.row_count, keys.clone()));
    }
    table.add_rows(1)
}

impl Table {
    /// Reads one JSON object as a batch of one valid row.
    ///
    /// # Errors
    /// If `text` is not a JSON object, has a field twice, or exceeds a limit on keys.
    pub fn from_json_object(text: &str, schema: &Schema) -> Result<Self, ReadError> {
        let mut reader = JsonChunkReader::new(schema, ReadMode::Batch);
        reader.parse_row(text, text.len())?;
        if let Some((_, error)) = reader.table.row_errors.pop() {
            serde_json::from_str::<IgnoredAny>(text).map_err(ReadError::InvalidJson)?;
            return Err(error.with_line(None));
        }
        Ok(reader.table.finish(FileFormat::Json, b','))
    }
}
