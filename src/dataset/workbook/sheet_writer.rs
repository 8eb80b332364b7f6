//! Writes a sheet's cells as CSV whose line numbers are the sheet's row numbers.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::{iter, mem};

use calamine::{Data, DataType, Dimensions};

use super::budget::{Budget, UNPACKED_SIZE_FACTOR, wrap_error};
use crate::dataset::cell::UNSAVED_FORMULA_PREFIX;
use crate::dataset::csv::CELL_LINE_BREAK;
use crate::dataset::error::ReadError;

/// 0-based (row, column).
type Position = (u32, u32);

pub(super) struct SheetWriter<'a> {
    text: String,
    budget: &'a mut Budget,
    /// The last row of each vertically merged range, by its first cell.
    last_row_by_start: HashMap<Position, u32>,
    /// The cells of `row` by column, each with the last row that it spans.
    cells: BTreeMap<u32, (Data, u32)>,
    row: u32,
}

impl<'a> SheetWriter<'a> {
    pub fn new(merged_ranges: &[Dimensions], budget: &'a mut Budget) -> Self {
        Self {
            text: String::new(),
            budget,
            last_row_by_start: HashMap::from_iter(
                merged_ranges.iter().map(|range| (range.start, range.end.0)),
            ),
            cells: BTreeMap::new(),
            row: 0,
        }
    }

    /// A merged cell has its value in each of its rows that has any cell of its own.
    ///
    /// # Errors
    /// If the rows are out of order, or exceed the budget.
    pub fn add_cell(&mut self, position: Position, value: Data) -> Result<(), ReadError> {
        let (row, column) = position;
        if value == Data::Empty {
            return Ok(());
        } else if row != self.row {
            let line_count = row
                .checked_sub(self.row)
                .ok_or_else(|| wrap_error("the rows are out of order"))?;
            self.write_row()?;
            self.budget.add_cells(line_count as usize)?;
            self.text.extend(iter::repeat_n('\n', line_count as usize));
            self.cells.retain(|_, &mut (_, last_row)| last_row >= row);
            self.row = row;
        }
        let (length, max_bytes) = (
            value.get_string().map_or(0, str::len),
            self.budget.max_bytes / UNPACKED_SIZE_FACTOR,
        );
        self.budget.add_bytes(length)?;
        // Quoting copies the value, and a row takes more memory for each cell than a sheet does.
        if length > max_bytes {
            return Err(ReadError::UnpackedTooLarge { max_bytes });
        } else if self.cells.len() > self.budget.max_cells / 2 {
            return Err(ReadError::TooManyCells {
                max: self.cells.len() - 1,
            });
        }
        let last_row = self
            .last_row_by_start
            .get(&position)
            .map_or(row, |&row| row);
        self.cells.entry(column).or_insert((value, last_row));
        Ok(())
    }

    pub fn finish(mut self) -> Result<String, ReadError> {
        self.write_row()?;
        Ok(self.text)
    }

    fn write_row(&mut self) -> Result<(), ReadError> {
        let mut last_column = 0;
        for (&column, (value, _)) in &self.cells {
            let delimiter_count = (column - mem::replace(&mut last_column, column)) as usize;
            self.budget.add_cells(delimiter_count)?;
            let start = self.text.len();
            self.text.extend(iter::repeat_n(',', delimiter_count));
            write_value(&mut self.text, value);
            self.budget.add_bytes(self.text.len() - start)?;
        }
        Ok(())
    }
}

/// Returns the text that marks a formula without a saved value, and names its cell, such as `C2`.
pub(super) fn build_unsaved_formula((row, column): Position) -> Data {
    let digits = iter::successors(Some(column), |column| (column / 26).checked_sub(1));
    let letters = Vec::from_iter(digits.map(|digit| char::from(b'A' + (digit % 26) as u8)));
    let column = String::from_iter(letters.into_iter().rev());
    Data::String(format!(
        "{UNSAVED_FORMULA_PREFIX}{column}{}",
        u64::from(row) + 1
    ))
}

fn write_value(text: &mut String, value: &Data) {
    // Writing to a `String` cannot fail.
    _ = match value {
        &Data::Float(number) if number.fract() == 0.0 => write!(text, "{number}"),
        &Data::Float(number) => {
            // A sheet shows 15 significant digits, so 388.00000000000006 is 388.
            let number = format!("{number:.14e}")
                .parse()
                .unwrap_or(number)
                .to_string();
            // `1.646` could be read as 1646, and `1.6460` cannot.
            let has_three_decimals = number.bytes().rev().nth(3) == Some(b'.');
            write!(
                text,
                "{number}{}",
                if has_three_decimals { "0" } else { "" }
            )
        }
        Data::DateTime(date) if !date.is_duration() => match date.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => write!(text, "{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => write!(
                text,
                "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"
            ),
        },
        value => {
            let content = value.to_string().replace('"', "\"\"").replace("\r\n", "\n");
            write!(
                text,
                "\"{}\"",
                content.replace(['\n', '\r'], CELL_LINE_BREAK)
            )
        }
    };
}
