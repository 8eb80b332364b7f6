//! Limits on what a workbook expands to.

use crate::dataset::error::ReadError;

/// A workbook's XML may be this many times as large as a CSV file.
pub(super) const UNPACKED_SIZE_FACTOR: usize = 4;
/// A workbook may have one cell for this many bytes of a CSV file.
const BYTES_PER_CELL: usize = 16;
/// The memory that calamine takes for a shared string, without its text, or for a merged range.
pub(super) const STRING_BYTES: usize = 48;
/// The same for a sheet, a style or a defined name.
pub(super) const RECORD_BYTES: usize = 256;

/// Counts bytes and cells against their limits.
pub(super) struct Budget {
    pub max_bytes: usize,
    pub max_cells: usize,
    byte_count: usize,
    cell_count: usize,
}

impl Budget {
    /// `csv_bytes` is the limit for a CSV file.
    pub fn new(csv_bytes: usize) -> Self {
        Self {
            max_bytes: csv_bytes.saturating_mul(UNPACKED_SIZE_FACTOR),
            max_cells: csv_bytes / BYTES_PER_CELL,
            byte_count: 0,
            cell_count: 0,
        }
    }

    pub fn add_bytes(&mut self, count: usize) -> Result<(), ReadError> {
        self.byte_count = self.byte_count.saturating_add(count);
        if self.byte_count > self.max_bytes {
            return Err(ReadError::UnpackedTooLarge {
                max_bytes: self.max_bytes,
            });
        }
        Ok(())
    }

    pub fn add_cells(&mut self, count: usize) -> Result<(), ReadError> {
        self.cell_count = self.cell_count.saturating_add(count);
        if self.cell_count > self.max_cells {
            return Err(ReadError::TooManyCells {
                max: self.max_cells,
            });
        }
        Ok(())
    }
}

pub(super) fn wrap_error(error: impl ToString) -> ReadError {
    ReadError::InvalidWorkbook(error.to_string())
}
