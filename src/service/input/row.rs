//! One row, read by field.

use super::error::RowError;
use super::field::KnownField;
use super::schema::RowSchema;
use crate::dataset::{Cell, CellError, Record};

/// Each getter returns `None` for an absent or empty cell, and fails on an invalid one.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub record: Record<'a>,
    pub schema: &'a RowSchema,
}

impl<'a> Row<'a> {
    pub fn get_text(self, field: KnownField) -> Result<Option<&'a str>, RowError> {
        self.schema
            .get_index(field)
            .map_or(Ok(None), |index| self.get_text_at(index))
    }

    #[inline(always)]
    pub fn get_number(self, field: KnownField) -> Result<Option<f64>, RowError> {
        self.schema
            .get_index(field)
            .map_or(Ok(None), |index| self.get_number_at(index))
    }

    pub fn get_text_at(self, index: usize) -> Result<Option<&'a str>, RowError> {
        self.record
            .get_text(index)
            .map_err(|error| self.build_cell_error(index, error))
    }

    #[inline(always)]
    pub fn get_number_at(self, index: usize) -> Result<Option<f64>, RowError> {
        match self.record.get_cell(index) {
            Cell::Number(number) => Ok(Some(number)),
            Cell::Invalid(error) => Err(self.build_cell_error(index, error)),
            Cell::Missing | Cell::Text(_) => Ok(None),
        }
    }

    /// Returns a JSON literal, such as `17` or `"a-1"`. A CSV cell is always a string.
    pub fn get_id(self) -> Result<Option<&'a str>, RowError> {
        self.get_text(KnownField::Id)
    }

    /// If it returns false, the row has no input of the formula but its species and CP.
    pub fn has_optional_inputs(self) -> bool {
        self.record.has_any_field(self.schema.optional_inputs)
    }

    pub(super) fn has_value_at(self, index: usize) -> bool {
        !matches!(self.record.get_cell(index), Cell::Missing)
    }

    #[cold]
    pub fn build_missing_error(self, index: usize) -> RowError {
        RowError::MissingField(self.schema.get_name(index).to_owned())
    }

    #[cold]
    fn build_cell_error(self, index: usize, error: CellError) -> RowError {
        RowError::InvalidCell {
            field: self.schema.get_name(index).to_owned(),
            error,
        }
    }
}
