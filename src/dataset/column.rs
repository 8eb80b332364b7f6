//! One field's values in all rows of a table.

use super::cell::{Cell, CellError};

/// Dictionary-encoded text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextColumn {
    /// For each row, an index into `values`, or [`TextColumn::MISSING`].
    pub codes: Vec<u32>,
    /// The distinct trimmed values, in order of first appearance.
    pub values: Vec<String>,
}

impl TextColumn {
    /// The code of a missing or invalid cell.
    pub const MISSING: u32 = u32::MAX;

    pub fn get(&self, row: usize) -> Option<&str> {
        let code = *self.codes.get(row)?;
        self.values.get(code as usize).map(String::as_str)
    }
}

#[derive(Clone, Debug)]
pub(super) enum ColumnValues {
    Numbers(Vec<f64>),
    Texts(TextColumn),
}

#[derive(Clone, Debug)]
pub struct Column {
    pub(super) header: String,
    pub(super) values: ColumnValues,
    /// Sorted by row index.
    pub(super) errors: Vec<(u32, CellError)>,
    pub(super) error_count: usize,
}

impl Column {
    /// Returns the header as the file spells it.
    pub fn get_header(&self) -> &str {
        &self.header
    }

    /// Returns finite numbers, with NaN for a missing or invalid cell.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        match &self.values {
            ColumnValues::Numbers(numbers) => Some(numbers),
            ColumnValues::Texts(_) => None,
        }
    }

    pub fn as_texts(&self) -> Option<&TextColumn> {
        match &self.values {
            ColumnValues::Numbers(_) => None,
            ColumnValues::Texts(texts) => Some(texts),
        }
    }

    /// Counts the invalid cells, which appear as missing in the values.
    pub fn get_error_count(&self) -> usize {
        self.error_count
    }

    #[inline(always)]
    pub(super) fn get_cell(&self, row: usize) -> Cell<'_> {
        let cell = match &self.values {
            ColumnValues::Numbers(numbers) => {
                let number = numbers.get(row).filter(|number| !number.is_nan());
                number.copied().map(Cell::Number)
            }
            ColumnValues::Texts(texts) => texts.get(row).map(Cell::Text),
        };
        cell.or_else(|| find_by_row(&self.errors, row).cloned().map(Cell::Invalid))
            .unwrap_or(Cell::Missing)
    }
}

/// Searches `entries`, which are sorted by row index.
pub(super) fn find_by_row<T>(entries: &[(u32, T)], row: usize) -> Option<&T> {
    let index = entries.binary_search_by_key(&row, |entry| entry.0 as usize);
    index.ok().map(|index| &entries[index].1)
}
