//! The value or the error of one cell.

use super::field::FieldKind;

/// Maximum number of bytes of an invalid cell that its error stores.
const MAX_ERROR_VALUE_BYTES: usize = 256;
/// With the cell's name, it stands for a workbook's formula that has no saved value.
pub(super) const UNSAVED_FORMULA_PREFIX: &str = "#UNSAVED!";

/// One field of one row.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Missing,
    /// Always finite.
    Number(f64),
    /// Trimmed, and never empty.
    Text(&'a str),
    Invalid(CellError),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellError {
    pub kind: CellErrorKind,
    /// The cell's text, trimmed and truncated.
    pub value: Box<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellErrorKind {
    NotANumber,
    NotFinite,
    /// The separator in a number such as `1,646` could be a decimal mark or a thousands separator.
    AmbiguousNumber,
    IncompatibleUnit,
    Undecodable,
    UnsavedFormula,
    TooLong {
        max_bytes: usize,
    },
    /// A JSON array or object.
    Nested,
    /// A JSON value other than a string or an integer.
    InvalidIdentifier,
}

impl CellError {
    pub(super) fn new(kind: CellErrorKind, cell: &str) -> Self {
        let (kind, text) = match cell.strip_prefix(UNSAVED_FORMULA_PREFIX) {
            Some(cell_name) => (CellErrorKind::UnsavedFormula, cell_name),
            None => (kind, cell.trim()),
        };
        let value = text[..text.floor_char_boundary(MAX_ERROR_VALUE_BYTES)].into();
        Self { kind, value }
    }
}

/// Returns the trimmed text of a cell, or `None` for a missing-value marker such as `N/A`.
pub(super) fn parse_text(
    cell: &str,
    kind: FieldKind,
    max_bytes: usize,
) -> Result<Option<&str>, CellErrorKind> {
    let text = trim_cell(cell);
    if text.len() > max_bytes {
        Err(CellErrorKind::TooLong { max_bytes })
    } else if !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) {
        Err(CellErrorKind::Undecodable)
    } else if text.starts_with(UNSAVED_FORMULA_PREFIX) {
        Err(CellErrorKind::UnsavedFormula)
    } else if matches!(kind, FieldKind::Label | FieldKind::Identifier) {
        Ok((!text.is_empty()).then_some(text))
    } else {
        Ok((!is_missing_marker(text)).then_some(text))
    }
}

/// Trims whitespace, zero-width spaces and byte-order marks.
pub(super) fn trim_cell(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}

fn is_missing_marker(text: &str) -> bool {
    const MARKERS: [&str; 13] = [
        "", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null",
    ];
    text.len() <= 4
        && MARKERS
            .iter()
            .any(|marker| text.eq_ignore_ascii_case(marker))
}
