//! Decides whether the separator in `1,646` or `1.646` is a decimal mark or a thousands separator.

use super::field::FieldKind;
use super::number::{Mark, ParsedNumber};
use super::unit::UnitConversion;

/// For each mark, the count of numbers in which it can only be the decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MarkCounts([usize; 2]);

impl MarkCounts {
    #[inline]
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

/// A [`ParsedNumber::Ambiguous`] that is resolved once its whole column is read.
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
    /// True for JSON and comma-delimited CSV, where the default decimal mark is the dot.
    pub is_comma_delimited: bool,
}

/// The number format of one column.
pub(super) struct ColumnFormat {
    expects_integers: bool,
    mark_counts: MarkCounts,
    unmarked_count: usize,
    table: TableFormat,
}

impl ColumnFormat {
    /// `resolved_count` counts the column's numbers that are not in `ambiguous_cells`.
    pub fn new(
        kind: FieldKind,
        mark_counts: MarkCounts,
        resolved_count: usize,
        ambiguous_cells: &[AmbiguousCell],
        table: TableFormat,
    ) -> Self {
        let unmarked_count = resolved_count.saturating_sub(mark_counts.0.iter().sum());
        // A column with `694.123` and no unmarked number was printed with three decimals.
        let is_fixed_point =
            unmarked_count == 0 && ambiguous_cells.iter().any(|cell| cell.digits >= 100_000);
        Self {
            expects_integers: kind == FieldKind::Integer && !is_fixed_point,
            mark_counts,
            unmarked_count,
            table,
        }
    }

    /// Returns `None` if the cell remains ambiguous.
    pub fn resolve_cell(&self, cell: AmbiguousCell) -> Option<f64> {
        let divisor = if self.is_decimal_mark(cell.mark)? {
            1000.0
        } else {
            1.0
        };
        Some(cell.conversion.apply(f64::from(cell.digits) / divisor))
    }

    fn is_decimal_mark(&self, mark: Mark) -> Option<bool> {
        let is_default = self.table.is_comma_delimited && mark == Mark::Dot;
        match (
            self.mark_counts.get(mark),
            self.mark_counts.get(mark.to_opposite()),
        ) {
            (1.., 1..) => None,
            // One typo such as `1,64` must not divide every `1,646` of an integer column by 1000.
            (count @ 1.., 0) => {
                (!self.expects_integers || count >= self.unmarked_count).then_some(true)
            }
            (0, _) if self.expects_integers => Some(false),
            (0, 1..) => (!is_default).then_some(false),
            (0, 0) => match self.table.mark_counts.find_only_mark() {
                Some(decimal_mark) if decimal_mark == mark => Some(true),
                Some(Mark::Dot) => self.table.is_comma_delimited.then_some(false),
                Some(Mark::Comma) => None,
                None => is_default.then_some(true),
            },
        }
    }
}

/// Resolves a JSON string that belongs to no column. Returns `None` if it is ambiguous.
pub(super) fn resolve_single_number(
    number: ParsedNumber,
    conversion: UnitConversion,
    kind: FieldKind,
) -> Option<f64> {
    match number {
        ParsedNumber::Unmarked(value) | ParsedNumber::Marked(value, _) => {
            Some(conversion.apply(value))
        }
        ParsedNumber::Ambiguous(digits, mark) => {
            let cell = AmbiguousCell {
                row: 0,
                digits,
                mark,
                conversion,
            };
            let mark_counts = MarkCounts::default();
            let table = TableFormat {
                mark_counts,
                is_comma_delimited: true,
            };
            ColumnFormat::new(kind, mark_counts, 0, &[cell], table).resolve_cell(cell)
        }
    }
}
