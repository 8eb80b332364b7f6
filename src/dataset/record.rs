//! A view of one row, whatever its format.

use super::cell::{Cell, CellError};
use super::error::ReadError;
use super::field::FieldSet;
use super::json::JsonObject;
use super::table::Table;

/// A row of a [`Table`], or a [`JsonObject`]. A `field_index` is an index into the schema's fields.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a>(RecordSource<'a>);

#[derive(Clone, Copy, Debug)]
enum RecordSource<'a> {
    Table(&'a Table, usize),
    Json(&'a JsonObject<'a>),
}

impl Table {
    /// Fails with [`ReadError::InvalidRow`] if the row is invalid as a whole.
    #[inline]
    pub fn get_record(&self, row: usize) -> Result<Record<'_>, ReadError> {
        match self.get_row_error(row) {
            Some(error) => Err(error.clone().with_line(Some(self.get_line(row)))),
            None => Ok(Record(RecordSource::Table(self, row))),
        }
    }
}

impl JsonObject<'_> {
    #[inline]
    pub fn as_record(&self) -> Record<'_> {
        Record(RecordSource::Json(self))
    }
}

impl<'a> Record<'a> {
    /// Never returns text for a numeric field, or a number for a text field.
    #[inline(always)]
    pub fn get_cell(self, field_index: usize) -> Cell<'a> {
        match self.0 {
            RecordSource::Table(table, row) => {
                let column = table.get_column(field_index);
                column.map_or(Cell::Missing, |column| column.get_cell(row))
            }
            RecordSource::Json(object) => object.get_cell(field_index),
        }
    }

    /// Returns `None` if the cell is missing or the field is numeric.
    #[inline]
    pub fn get_text(self, field_index: usize) -> Result<Option<&'a str>, CellError> {
        match self.get_cell(field_index) {
            Cell::Text(text) => Ok(Some(text)),
            Cell::Invalid(error) => Err(error),
            Cell::Missing | Cell::Number(_) => Ok(None),
        }
    }

    /// Returns `None` if the cell is missing or the field is text.
    #[inline(always)]
    pub fn get_number(self, field_index: usize) -> Result<Option<f64>, CellError> {
        match self.get_cell(field_index) {
            Cell::Number(number) => Ok(Some(number)),
            Cell::Invalid(error) => Err(error),
            Cell::Missing | Cell::Text(_) => Ok(None),
        }
    }

    /// Whether the row's table or object has any of `fields`, even if the cell is empty.
    #[inline]
    pub fn has_any_field(self, fields: FieldSet) -> bool {
        fields.intersects(match self.0 {
            RecordSource::Table(table, _) => table.present_fields,
            RecordSource::Json(object) => object.collect_fields(),
        })
    }

    /// Returns the header or key that a field is read from. In a JSON batch, it is the first row's.
    pub fn get_header(self, field_index: usize) -> Option<&'a str> {
        match self.0 {
            RecordSource::Table(table, _) => Some(table.get_column(field_index)?.get_header()),
            RecordSource::Json(object) => object.get_key(field_index),
        }
    }

    /// Returns the keys of a JSON request that are not read. A CSV row has none: see
    /// [`Table::iter_unmatched_headers`].
    pub fn iter_unmatched_keys(self) -> impl Iterator<Item = &'a str> {
        let (owned, borrowed) = match self.0 {
            RecordSource::Table(table, row) => (table.get_unmatched_keys(row), &[][..]),
            RecordSource::Json(object) => (&[][..], object.get_unmatched_keys()),
        };
        owned
            .iter()
            .map(String::as_str)
            .chain(borrowed.iter().map(AsRef::as_ref))
    }
}
