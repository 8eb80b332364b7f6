//! A table of labelled rows, for training or evaluation.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::classes::RowClasses;
use super::error::{InputError, RowError};
use super::field::ColumnMapping;
use super::field::KnownField;
use super::group::Grouping;
use super::row::Row;
use super::schema::RowSchema;
use crate::dataset::{Column, ReadError, RowSource, Table, TextColumn, has_unit_suffix};

const CHUNK_ROWS: usize = 16_384;

pub struct LabelledDataset<'a> {
    pub table: Table,
    pub schema: &'a RowSchema,
    /// Whether each field has a value in every row, so that later passes can skip it.
    is_full_by_field: Vec<OnceLock<bool>>,
}

impl<'a> LabelledDataset<'a> {
    /// Also fails on a row with the wrong number of cells, whose values may be shifted.
    pub fn read(source: RowSource<'_>, schema: &'a RowSchema) -> Result<Self, InputError> {
        let table = source.read_table(&schema.schema)?;
        let is_full_by_field = vec![OnceLock::new(); schema.schema.get_fields().len()];
        table.find_row_error().map_or(
            Ok(Self {
                table,
                schema,
                is_full_by_field,
            }),
            |error| Err(error.into()),
        )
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

    /// Returns the headers that give a unit to numeric fields without one of their own.
    pub fn list_unit_columns(&self) -> ColumnMapping {
        let mut headers = self.list_headers();
        headers.retain(|name, header| {
            let is_known = KnownField::ALL.iter().any(|field| field.as_str() == name);
            !is_known
                && name != header
                && has_unit_suffix(header)
                && !self.get_numbers(name).is_empty()
        });
        headers
    }

    /// Fails if a cell is invalid in the named columns or those that `grouping` reads.
    pub fn check_cells(&self, names: &[&str], grouping: &Grouping) -> Result<(), InputError> {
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
        if errors.is_empty() {
            return Ok(());
        }
        errors.sort_by_key(ReadError::get_line);
        errors.truncate(self.schema.schema.get_limits().cell_errors);
        let columns = indices
            .iter()
            .filter_map(|&index| self.table.get_column(index));
        Err(InputError::InvalidCells {
            errors,
            count: columns.map(Column::get_error_count).sum(),
        })
    }

    fn is_full_column(&self, name: &str) -> bool {
        let Some((index, column)) = self
            .schema
            .schema
            .find_field(name)
            .zip(self.get_column(name))
        else {
            return false;
        };
        // Folding without an early exit lets the scan vectorise.
        *self.is_full_by_field[index].get_or_init(|| match column.as_numbers() {
            Some(numbers) => !numbers
                .iter()
                .fold(false, |found, number| found | number.is_nan()),
            None => column
                .as_texts()
                .is_some_and(|texts| !texts.codes.contains(&TextColumn::MISSING)),
        })
    }

    /// Returns, for each row, whether it has a value in every named column.
    pub fn mark_complete_rows(&self, names: &[&str]) -> Vec<bool> {
        let sparse_names = names.iter().filter(|name| !self.is_full_column(name));
        let columns: Vec<_> = sparse_names.map(|name| self.get_column(name)).collect();
        let mut is_complete = vec![true; self.table.get_row_count()];
        is_complete
            .par_chunks_mut(CHUNK_ROWS)
            .enumerate()
            .for_each(|(chunk, flags)| {
                let start = chunk * CHUNK_ROWS;
                for &column in &columns {
                    if let Some(numbers) = column.and_then(Column::as_numbers) {
                        let cells = flags.iter_mut().zip(&numbers[start..]);
                        cells.for_each(|(flag, number)| *flag &= !number.is_nan());
                    } else if let Some(texts) = column.and_then(Column::as_texts) {
                        let cells = flags.iter_mut().zip(&texts.codes[start..]);
                        cells.for_each(|(flag, &code)| *flag &= code != TextColumn::MISSING);
                    } else {
                        flags.fill(false);
                    }
                }
            });
        is_complete
    }

    pub fn classify_rows(&self, grouping: &Grouping, is_complete: &[bool]) -> RowClasses {
        RowClasses::new(
            &self.table,
            grouping.list_field_indices(self.schema),
            |row| is_complete[row],
        )
    }

    /// Returns the named column with the most empty cells, and their count, if there are any.
    pub fn find_sparsest_column<'n>(&self, names: &[&'n str]) -> Option<(&'n str, usize)> {
        let counts = names
            .iter()
            .map(|&name| (count_incomplete(&self.mark_complete_rows(&[name])), name));
        counts
            .max()
            .filter(|&(count, _)| count > 0)
            .map(|(count, name)| (name, count))
    }
}

fn count_incomplete(is_complete: &[bool]) -> usize {
    is_complete
        .iter()
        .filter(|&&is_complete| !is_complete)
        .count()
}
