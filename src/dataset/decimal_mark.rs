//! Decides whether the separator in `1,646` or `1.646` is a decimal mark or a thousands separator.
//!
//! In `cp`, `cp_new` and `stardust` it separates thousands, up to 9,999 CP or 99,999 stardust.
//! Otherwise, in a known field, it is decimal if it is a comma in a file with semicolons, or a
//! point in any other file. A known field's value thus depends only on the header and its own row.
//!
//! Any other column follows its unambiguous numbers, or else those of the other columns. If there
//! are none, a point is decimal where commas delimit. Every remaining case is rejected.

use super::field::FieldKind;
use super::number::Mark;
use super::unit::UnitConversion;

/// For each mark, the count of numbers in which it can only be the decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MarkCounts([usize; 2]);

impl MarkCounts {
    pub fn increment(&mut self, mark: Mark) {
        self.0[mark as usize] += 1;
    }

    pub fn merge(&mut self, other: Self) {
        self.0 = [self.0[0] + other.0[0], self.0[1] + other.0[1]];
    }

    pub fn get(self, mark: Mark) -> usize {
        self.0[mark as usize]
    }

    pub fn clear(&mut self, mark: Mark) {
        self.0[mark as usize] = 0;
    }

    fn find_only_mark(self) -> Option<Mark> {
        match (self.0[0], self.0[1]) {
            (1.., 0) => Some(Mark::Dot),
            (0, 1..) => Some(Mark::Comma),
            _ => None,
        }
    }
}

/// A number such as `1,646`, which is resolved once its whole column is read.
#[derive(Clone, Copy, Debug)]
pub(super) struct AmbiguousCell {
    pub row: u32,
    pub digits: i32,
    pub mark: Mark,
    pub conversion: UnitConversion,
}

impl AmbiguousCell {
    pub fn to_text(self) -> String {
        let mark = if self.mark == Mark::Dot { '.' } else { ',' };
        format!(
            "{}{mark}{:03}",
            self.digits / 1000,
            self.digits.abs() % 1000
        )
    }
}

/// The number format of all columns together.
#[derive(Clone, Copy)]
pub(super) struct TableFormat {
    pub mark_counts: MarkCounts,
    /// A comma for JSON.
    pub delimiter: u8,
}

impl TableFormat {
    /// Returns `None` if the cell remains ambiguous. `counts` are those of its column.
    pub fn resolve_cell(
        self,
        cell: AmbiguousCell,
        kind: FieldKind,
        counts: MarkCounts,
    ) -> Option<f64> {
        let is_decimal = match kind {
            FieldKind::Number => self.infer_is_decimal(cell.mark, counts)?,
            FieldKind::Integer { max } if cell.digits <= max => false,
            // Spreadsheets delimit with semicolons in locales with a decimal comma.
            _ => ((cell.mark == Mark::Comma) == (self.delimiter == b';')).then_some(true)?,
        };
        let divisor = if is_decimal { 1000.0 } else { 1.0 };
        Some(cell.conversion.apply(f64::from(cell.digits) / divisor))
    }

    fn infer_is_decimal(self, mark: Mark, counts: MarkCounts) -> Option<bool> {
        let is_comma_delimited = self.delimiter == b',';
        let is_default = is_comma_delimited && mark == Mark::Dot;
        match (counts.get(mark), counts.get(mark.to_opposite())) {
            (1.., 1..) => None,
            (1.., 0) => Some(true),
            (0, 1..) => (!is_default).then_some(false),
            (0, 0) => match self.mark_counts.find_only_mark() {
                Some(decimal_mark) if decimal_mark == mark => Some(true),
                Some(Mark::Dot) => is_comma_delimited.then_some(false),
                Some(Mark::Comma) => None,
                None => is_default.then_some(true),
            },
        }
    }
}
