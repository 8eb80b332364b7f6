//! A view of one row, whatever its format.

use super::cell::{Cell, CellError};
use super::error::ReadError;
use super::field::FieldSet;
use super::table::Table;

/// A row of a [`Table`]. A `field_index` is an index into the schema's fields.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    table: &'a Table,
    row: usize,
}

impl Table {
    /// Fails with [`ReadError::InvalidRow`] if the row is invalid as a whole.
    pub fn get_record(&self, row: usize) -> Result<Record<'_>, ReadError> {
        match self.get_row_error(row) {
            Some(error) => Err(error.clone().with_line(self.find_line(row))),
            None => Ok(Record { table: self, row }),
        }
    }
}

impl<'a> Record<'a> {
    /// Never returns text for a numeric field, or a number for a text field.
    #[inline(always)]
    pub fn get_cell(self, field_index: usize) -> Cell<'a> {
        let column = self.table.get_column(field_index);
        column.map_or(Cell::Missing, |column| column.get_cell(self.row))
    }

    /// Returns `None` if the cell is missing or the field is numeric.
    pub fn get_text(self, field_index: usize) -> Result<Option<&'a str>, CellError> {
        match self.get_cell(field_index) {
            Cell::Text(text) => Ok(Some(text)),
            Cell::Invalid(error) => Err(error),
            Cell::Missing | Cell::Number(_) => Ok(None),
        }
    }

    /// Whether the row's table has any of `fields`, even if the cell is empty.
    pub fn has_any_field(self, fields: FieldSet) -> bool {
        fields.intersects(self.table.present_fields)
    }

    /// Returns the header or key that a field is read from.
    pub fn get_header(self, field_index: usize) -> Option<&'a str> {
        let mut keys = self.table.get_row_keys(self.row).iter();
        match keys.find(|(_, field)| *field == Some(field_index)) {
            Some((key, _)) => Some(key),
            None => Some(self.table.get_column(field_index)?.get_header()),
        }
    }

    /// Returns the keys of a JSON request that are not read. A CSV row has none: see
    /// [`Table::iter_unmatched_headers`].
    pub fn iter_unmatched_keys(self) -> impl Iterator<Item = &'a str> {
        let keys = self.table.get_row_keys(self.row).iter();
        keys.filter_map(|(key, field)| field.is_none().then_some(key.as_str()))
    }
}
