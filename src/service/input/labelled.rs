//! A table of labelled rows, for training or evaluation.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use jiff::Timestamp;

use super::error::RowError;
use super::field::{CP_NEW, ColumnMapping, KnownField, parse_time};
use super::group::Grouping;
use super::identity::{Identity, resolve_identity};
use super::row::Row;
use super::schema::RowSchema;
use crate::dataset::{Column, ReadError, RowSource, Table, TextColumn, has_unit_suffix};
use crate::pokemon::Game;
use crate::problem::message::{Count, Quoted, message};
use crate::problem::{Code, Problem};

pub struct LabelledDataset<'a> {
    pub table: Table,
    pub schema: &'a RowSchema,
    times: OnceLock<Result<Vec<Timestamp>, Problem>>,
}

impl<'a> LabelledDataset<'a> {
    /// Also fails on a malformed row.
    pub fn read(source: RowSource<'_>, schema: &'a RowSchema) -> Result<Self, Problem> {
        let table = source.read_table(&schema.schema)?;
        if let Some(error) = table.find_row_error() {
            return Err(error.into());
        }
        Ok(Self {
            table,
            schema,
            times: OnceLock::new(),
        })
    }

    pub fn get_column(&self, name: &str) -> Option<&Column> {
        self.table.get_column(self.schema.schema.find_field(name)?)
    }

    /// Returns an empty slice if there is no such numeric column. A missing value is NaN.
    pub fn get_numbers(&self, name: &str) -> &[f64] {
        self.get_column(name)
            .and_then(Column::as_numbers)
            .unwrap_or_default()
    }

    /// Returns the columns `cp` and `cp_new`.
    pub fn get_cps(&self) -> [&[f64]; 2] {
        [KnownField::Cp.as_str(), CP_NEW].map(|name| self.get_numbers(name))
    }

    pub fn get_texts(&self, field: KnownField) -> Option<&TextColumn> {
        self.get_column(field.as_str())?.as_texts()
    }

    /// Returns a code that identifies the row's reporter, if it has one.
    pub fn get_reporter(&self, row: usize) -> Option<u32> {
        let column = self
            .table
            .get_column(self.schema.get_index(KnownField::Reporter)?)?;
        Some(column.as_texts()?.codes[row]).filter(|&code| code != TextColumn::MISSING)
    }

    /// Returns each row's `observed_at`, in UTC unless it has an offset. A row without one has that
    /// of the previous row. Empty without the column. Fails on a value that is not in ISO 8601.
    pub fn read_times(&self) -> Result<&[Timestamp], Problem> {
        let times = self.times.get_or_init(|| self.parse_times());
        times.as_deref().map_err(Problem::clone)
    }

    fn parse_times(&self) -> Result<Vec<Timestamp>, Problem> {
        let (column, mut time) = (self.get_texts(KnownField::ObservedAt), Timestamp::MIN);
        let read_time = |row| {
            if let Some(text) = column.and_then(|column| column.get(row)) {
                time = parse_time(text).ok_or_else(|| {
                    let line = self.get_line(row);
                    let message = message!(invalid_time: "Line {line} has `observed_at` {value}. Use a date \
                        or a timestamp, such as 2026-05-31 or 2026-05-31T18:30:00Z.", line, value = Quoted(text));
                    Problem::new(Code::InvalidRows, message).with_field("observed_at").with_line(line)
                })?;
            }
            Ok(time)
        };
        (0..column.map_or(0, |column| column.codes.len()))
            .map(read_time)
            .collect()
    }

    pub fn list_headers(&self) -> ColumnMapping {
        self.table
            .iter_mapping()
            .map(|(name, header)| (name.to_owned(), header.to_owned()))
            .collect()
    }

    pub fn get_line(&self, row: usize) -> u64 {
        self.table.get_line(row)
    }

    pub fn get_row(&self, row: usize) -> Result<Row<'_>, RowError> {
        Ok(Row {
            record: self.table.get_record(row)?,
            schema: self.schema,
        })
    }

    /// Returns `None` if the row or one of its names is an invalid cell.
    pub fn find_identity(&self, row: usize, game: &Game) -> Option<Identity<'_>> {
        resolve_identity(self.get_row(row).ok()?, game).ok()
    }

    /// Returns the headers that give a unit to numeric fields without one of their own.
    pub fn list_unit_columns(&self) -> ColumnMapping {
        let mut headers = self.list_headers();
        headers.retain(|name, header| {
            name.parse::<KnownField>().is_err()
                && name != header
                && has_unit_suffix(header)
                && !self.get_numbers(name).is_empty()
        });
        headers
    }

    /// Fails if a cell is invalid in the named columns or those that `grouping` reads.
    pub fn check_cells(&self, names: &[&str], grouping: &Grouping) -> Result<(), Problem> {
        let named = names
            .iter()
            .filter_map(|name| self.schema.schema.find_field(name));
        let indices: BTreeSet<_> = named
            .chain(grouping.list_field_indices(self.schema))
            .collect();
        let mut errors: Vec<_> = indices
            .iter()
            .flat_map(|&index| self.table.iter_cell_errors(index))
            .collect();
        errors.sort_by_key(ReadError::get_line);
        errors.truncate(self.schema.schema.limits.cell_errors);
        let Some(first_error) = errors.first() else {
            return Ok(());
        };
        let columns = indices
            .iter()
            .filter_map(|&index| self.table.get_column(index));
        let cell_count = Count(columns.map(Column::get_error_count).sum(), "invalid cell");
        let cells = errors
            .iter()
            .map(|error| Problem::from(error).into_message().params);
        let summary = message!("The file has {cell_count}.", cell_count);
        Err(Problem::from(first_error)
            .with_context(summary.with_param("cells", Vec::from_iter(cells))))
    }

    /// Returns, for each row, whether it has a value in every named column.
    pub fn mark_complete_rows(&self, names: &[&str]) -> Vec<bool> {
        let mut flags = vec![true; self.table.get_row_count()];
        for column in names.iter().map(|name| self.get_column(name)) {
            if let Some(numbers) = column.and_then(Column::as_numbers) {
                let cells = flags.iter_mut().zip(numbers);
                cells.for_each(|(flag, number)| *flag &= !number.is_nan());
            } else if let Some(texts) = column.and_then(Column::as_texts) {
                let cells = flags.iter_mut().zip(&texts.codes);
                cells.for_each(|(flag, &code)| *flag &= code != TextColumn::MISSING);
            } else {
                flags.fill(false);
            }
        }
        flags
    }

    /// Returns the named column with the most empty cells, and their count, if there are any.
    pub fn find_sparsest_column<'n>(&self, names: &[&'n str]) -> Option<(&'n str, usize)> {
        let counts = names.iter().map(|&name| {
            let flags = self.mark_complete_rows(&[name]);
            (flags.iter().filter(|&&flag| !flag).count(), name)
        });
        let (count, name) = counts.max()?;
        (count > 0).then_some((name, count))
    }
}
