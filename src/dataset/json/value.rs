//! Converts one JSON value to a cell.

use std::borrow::Cow;

use crate::dataset::cell::{CellError, CellErrorKind};
use crate::dataset::column_builder::ColumnBuilder;
use crate::dataset::field::FieldKind;
use crate::dataset::number::{AllowedMarks, ParsedNumber, parse_short_number};
use crate::dataset::unit::UnitConversion;

/// `raw` is the value as written, so that a number out of range invalidates only its own cell.
#[inline(always)]
pub(super) fn push_value(column: &mut ColumnBuilder, raw: &str, conversion: UnitConversion) {
    let result = match raw.as_bytes() {
        [b'-' | b'0'..=b'9', ..] if column.kind.is_numeric() => parse_literal(raw, conversion)
            .map(|value| column.push_number(ParsedNumber::Unmarked(value), conversion)),
        _ => convert_to_cell(raw, column.kind).map(|cell| column.push_cell(&cell, conversion)),
    };
    if let Err(kind) = result {
        column.push_error(CellError::new(kind, raw));
    }
}

/// Returns the text of the equivalent CSV cell. An identifier keeps its quotes.
#[inline(always)]
pub(super) fn convert_to_cell(raw: &str, kind: FieldKind) -> Result<Cow<'_, str>, CellErrorKind> {
    let is_integer = || {
        raw.bytes()
            .all(|byte| byte == b'-' || byte.is_ascii_digit())
    };
    match (raw.as_bytes(), kind) {
        ([b'n', ..], _) => Ok("".into()),
        ([b'"', ..], FieldKind::Identifier) => Ok(raw.into()),
        (_, FieldKind::Identifier) if !is_integer() => Err(CellErrorKind::InvalidIdentifier),
        ([b'"', content @ .., b'"'], _) if !content.contains(&b'\\') => {
            Ok(raw[1..=content.len()].into())
        }
        ([b'"', ..], _) => serde_json::from_str(raw).map_err(|_| CellErrorKind::Undecodable),
        ([b'[' | b'{', ..], _) => Err(CellErrorKind::Nested),
        _ => Ok(raw.into()),
    }
}

/// Parses a JSON number, which is never ambiguous.
#[inline(always)]
fn parse_literal(raw: &str, conversion: UnitConversion) -> Result<f64, CellErrorKind> {
    if let Some((ParsedNumber::Unmarked(value) | ParsedNumber::Marked(value, _), length)) =
        parse_short_number(raw.as_bytes(), AllowedMarks::Dot)
        && length == raw.len()
    {
        return Ok(value);
    }
    let value = fast_float2::parse(raw).map_err(|_| CellErrorKind::NotANumber)?;
    conversion
        .apply(value)
        .is_finite()
        .then_some(value)
        .ok_or(CellErrorKind::NotFinite)
}
