//! Rows stored as typed columns.

use std::mem;
use std::sync::Arc;

use super::column::{Column, ColumnValues, TextColumn, find_by_row};
use super::column_builder::ColumnBuilder;
use super::csv::CsvRows;
use super::decimal_mark::{MarkCounts, TableFormat};
use super::error::{DuplicateField, MalformedRow, ReadError};
use super::field::{Field, FieldKind, FieldSet};
use super::file_format::FileFormat;
use super::number::Mark;
use super::schema::Schema;

/// What rows are read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReadMode {
    /// One invalid row fails the request.
    Table,
    /// Each row gets its own response, which needs its CSV text or its JSON keys.
    Batch,
}

/// Maps row indices to line numbers. It stores (row, line) only for a row that is not on the line
/// after the previous row.
#[derive(Clone, Debug, Default)]
pub(super) struct LineIndex(Vec<(usize, usize)>);

impl LineIndex {
    pub fn push(&mut self, row: usize, line: usize) {
        if self
            .0
            .last()
            .is_none_or(|last| last.1 + row != last.0 + line)
        {
            self.0.push((row, line));
        }
    }

    pub fn append(&mut self, next: &Self, row_offset: usize, line_offset: usize) {
        for (row, line) in &next.0 {
            self.push(row_offset + row, line_offset + line);
        }
    }

    fn get_line(&self, row: usize) -> u64 {
        let entry = find_run(&self.0, row);
        entry.map_or(row + 1, |(first_row, line)| line + row - first_row) as u64
    }
}

/// Returns the last of `runs`, which are sorted by first row, that starts at or before `row`.
fn find_run<T>(runs: &[(usize, T)], row: usize) -> Option<&(usize, T)> {
    runs[..runs.partition_point(|&(first_row, _)| first_row <= row)].last()
}

/// The keys of a JSON row, each with the index of the field that it is read as.
pub(super) type RowKeys = Arc<[(String, Option<usize>)]>;

/// Consecutive rows, before ambiguous numbers and the contested field are resolved.
pub(super) struct TableBuilder<'a> {
    pub schema: &'a Schema,
    pub row_count: usize,
    /// The limit for the columns so far.
    pub max_rows: usize,
    pub line_count: usize,
    pub lines: LineIndex,
    pub headers: Vec<String>,
    pub unmatched_headers: Vec<String>,
    /// One for each field of the schema, and one for the runner-up.
    pub columns: Vec<Option<ColumnBuilder>>,
    /// Sorted by row index.
    pub row_errors: Vec<(u32, MalformedRow)>,
    /// Runs of rows of a JSON batch with the same keys, as (first row, keys).
    pub row_keys: Vec<(usize, RowKeys)>,
}

impl<'a> TableBuilder<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            row_count: 0,
            max_rows: schema.limits.get_max_rows(1),
            line_count: 0,
            lines: LineIndex::default(),
            headers: Vec::new(),
            unmatched_headers: Vec::new(),
            columns: (0..=schema.get_runner_up_index()).map(|_| None).collect(),
            row_errors: Vec::new(),
            row_keys: Vec::new(),
        }
    }

    pub fn get_or_add_column(
        &mut self,
        field: usize,
        header: &str,
        capacity: usize,
    ) -> &mut ColumnBuilder {
        let (kind, limits) = (self.schema.get_kind(field), &self.schema.limits);
        if self.columns[field].is_none() {
            self.max_rows = limits.get_max_rows(self.columns.iter().flatten().count() + 1);
        }
        self.columns[field]
            .get_or_insert_with(|| ColumnBuilder::new(header, kind, limits, capacity))
    }

    pub fn add_rows(&mut self, row_count: usize) -> Result<(), ReadError> {
        self.row_count += row_count;
        (self.row_count <= self.max_rows).ok_or(ReadError::TooManyRows { max: self.max_rows })
    }

    /// Appends the rows of `next`, but not its headers.
    pub fn append(&mut self, next: Self) -> Result<(), ReadError> {
        let offset = self.row_count;
        for (field, cells) in next.columns.into_iter().enumerate() {
            if let Some(cells) = cells {
                let column = self.get_or_add_column(field, &cells.header, 0);
                column.pad_to(offset);
                column.append(cells);
            }
        }
        self.lines.append(&next.lines, offset, self.line_count);
        let errors = next.row_errors.into_iter();
        self.row_errors
            .extend(errors.map(|(row, error)| (row + offset as u32, error)));
        let runs = next.row_keys.into_iter();
        self.row_keys
            .extend(runs.map(|(row, keys)| (row + offset, keys)));
        self.line_count += next.line_count;
        self.add_rows(next.row_count)?;
        for column in self.columns.iter_mut().flatten() {
            column.pad_to(self.row_count);
        }
        Ok(())
    }

    /// See [`ColumnBuilder::reserve_for_file`].
    pub fn reserve_for_file(&mut self, read_bytes: usize, file_bytes: usize) {
        for column in self.columns.iter_mut().flatten() {
            column.reserve_for_file(read_bytes, file_bytes, self.max_rows);
        }
    }

    pub fn finish(mut self, format: FileFormat, delimiter: u8) -> Table {
        let mut mark_counts = MarkCounts::default();
        for builder in self.columns.iter_mut().flatten() {
            if format == FileFormat::Workbook {
                // Numeric cells have a dot whatever the locale of the text cells.
                builder.mark_counts.clear(Mark::Dot);
            }
            mark_counts.merge(builder.mark_counts);
        }
        let table_format = TableFormat {
            mark_counts,
            delimiter,
        };
        let finish_column = |builder: ColumnBuilder| {
            let needs_quotes = builder.kind == FieldKind::Identifier && !format.is_json();
            let mut column = builder.finish(table_format);
            if needs_quotes && let ColumnValues::Texts(texts) = &mut column.values {
                for text in &mut texts.values {
                    *text = serde_json::Value::from(mem::take(text)).to_string();
                }
            }
            column
        };
        let mut table = Table {
            sheet: None,
            format,
            csv_rows: None,
            row_count: self.row_count,
            lines: self.lines,
            headers: self.headers,
            unmatched_headers: self.unmatched_headers,
            present_fields: (0..self.columns.len())
                .filter(|&field| self.columns[field].is_some())
                .collect(),
            fields: self.schema.fields.clone(),
            columns: self
                .columns
                .into_iter()
                .map(|column| column.map(finish_column))
                .collect(),
            row_errors: self.row_errors,
            row_keys: self.row_keys,
        };
        if let Some(runner_up) = table.columns.pop().flatten() {
            table.merge_runner_up(runner_up, self.schema);
        }
        table.clear_invalid_rows();
        table
    }
}

/// The non-empty rows of a file, in order.
#[derive(Debug)]
pub struct Table {
    /// The sheet that was read, if the file is a workbook.
    pub sheet: Option<String>,
    /// For a gzip file, the format of its content.
    pub format: FileFormat,
    pub(super) csv_rows: Option<CsvRows>,
    row_count: usize,
    lines: LineIndex,
    headers: Vec<String>,
    unmatched_headers: Vec<String>,
    fields: Arc<[Field]>,
    pub(super) present_fields: FieldSet,
    columns: Vec<Option<Column>>,
    row_errors: Vec<(u32, MalformedRow)>,
    row_keys: Vec<(usize, RowKeys)>,
}

impl Table {
    pub fn get_row_count(&self) -> usize {
        self.row_count
    }

    /// Returns the 1-based line on which `row` starts, or its 1-based position in a JSON array.
    pub fn get_line(&self, row: usize) -> u64 {
        self.lines.get_line(row)
    }

    /// Like [`Self::get_line`], but `None` for a JSON array.
    pub fn find_line(&self, row: usize) -> Option<u64> {
        (self.format != FileFormat::Json).then(|| self.get_line(row))
    }

    /// Returns all headers, trimmed; for JSON, all keys in order of first appearance.
    pub fn get_headers(&self) -> &[String] {
        &self.headers
    }

    /// Returns the headers that are not read.
    pub fn iter_unmatched_headers(&self) -> impl Iterator<Item = &str> {
        self.unmatched_headers.iter().map(String::as_str)
    }

    /// Returns (field name, header) for each column that was read, in schema order.
    pub fn iter_mapping(&self) -> impl Iterator<Item = (&str, &str)> {
        let columns = self.fields.iter().zip(&self.columns);
        columns.filter_map(|(field, column)| {
            Some((field.name.as_str(), column.as_ref()?.get_header()))
        })
    }

    /// Returns a [`ReadError::InvalidCell`] for each stored error of a column, in row order.
    pub fn iter_cell_errors(&self, field_index: usize) -> impl Iterator<Item = ReadError> {
        self.get_column(field_index)
            .into_iter()
            .flat_map(move |column| {
                column
                    .errors
                    .iter()
                    .map(move |(row, error)| ReadError::InvalidCell {
                        line: self.get_line(*row as usize),
                        field: self.fields[field_index].name.clone(),
                        header: column.header.clone(),
                        error: error.clone(),
                    })
            })
    }

    pub fn get_column(&self, field_index: usize) -> Option<&Column> {
        self.columns.get(field_index)?.as_ref()
    }

    /// Returns the error of the first invalid row. In the columns, such a row appears as missing.
    pub fn find_row_error(&self) -> Option<ReadError> {
        let (row, error) = self.row_errors.first()?;
        Some(error.clone().with_line(Some(self.get_line(*row as usize))))
    }

    pub(super) fn get_row_error(&self, row: usize) -> Option<&MalformedRow> {
        find_by_row(&self.row_errors, row)
    }

    /// Empty unless the table is a JSON batch.
    pub(super) fn get_row_keys(&self, row: usize) -> &[(String, Option<usize>)] {
        find_run(&self.row_keys, row).map_or(&[], |(_, keys)| keys)
    }

    /// Takes the contested field from `runner_up` in the rows where only that value is valid. A row
    /// with two different valid values is invalid.
    fn merge_runner_up(&mut self, runner_up: Column, schema: &Schema) {
        let Some(field) = schema.contested_field else {
            return;
        };
        let (
            Some(Column {
                header,
                values: ColumnValues::Texts(first),
                ..
            }),
            ColumnValues::Texts(second),
        ) = (&mut self.columns[field], runner_up.values)
        else {
            return;
        };
        let headers =
            DuplicateField::new_shared(&self.fields[field].name, [header, &runner_up.header]);
        let offset = first.values.len() as u32;
        first.values.extend(second.values);
        let keys = Vec::from_iter(first.values.iter().map(|text| schema.identify_value(text)));
        let get_key = |code: u32| *keys.get(code as usize)?;
        let (mut replaced_count, mut conflicts) = (0, Vec::new());
        for (row, (code, second_code)) in (0..).zip(first.codes.iter_mut().zip(second.codes)) {
            let second_code = second_code.saturating_add(offset);
            match (get_key(*code), get_key(second_code)) {
                (Some(left), Some(right)) if left != right => conflicts.push(row),
                (None, key) if key.is_some() || *code == TextColumn::MISSING => {
                    (*code, replaced_count) = (second_code, replaced_count + 1);
                }
                _ => {}
            }
        }
        if 2 * replaced_count > self.row_count {
            *header = runner_up.header;
        }
        conflicts.truncate(schema.limits.cell_errors.max(1));
        let to_error = |row| (row, MalformedRow::ConflictingValues(headers.clone()));
        self.row_errors.extend(conflicts.into_iter().map(to_error));
        self.row_errors.sort_by_key(|&(row, _)| row);
        self.row_errors.dedup_by_key(|&mut (row, _)| row);
    }

    fn clear_invalid_rows(&mut self) {
        for column in self.columns.iter_mut().flatten() {
            column
                .errors
                .retain(|&(row, _)| find_by_row(&self.row_errors, row as usize).is_none());
            for &(row, _) in &self.row_errors {
                match &mut column.values {
                    ColumnValues::Numbers(numbers) => numbers[row as usize] = f64::NAN,
                    ColumnValues::Texts(texts) => texts.codes[row as usize] = TextColumn::MISSING,
                }
            }
        }
    }
}
