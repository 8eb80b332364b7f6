//! Converts one JSON value to a cell.

use std::borrow::Cow;

use crate::dataset::cell::{CellError, CellErrorKind};
use crate::dataset::column_builder::ColumnBuilder;
use crate::dataset::field::FieldKind;
use crate::dataset::number::{AllowedMarks, ParsedNumber, parse_short_number};
use crate::dataset::unit::UnitConversion;

#[derive(Debug)]
pub(super) struct JsonValue<'a> {
    /// A string without its quotes, or any other value as written.
    pub text: Cow<'a, str>,
    kind: ValueKind,
}

#[derive(Clone, Copy, Debug)]
enum ValueKind {
    Number,
    /// Parsed like a CSV cell with the same text.
    Text,
    Invalid(CellErrorKind),
}

impl<'a> JsonValue<'a> {
    /// Takes the value as written, so that a number out of range invalidates only its own cell.
    #[inline(always)]
    pub fn new(raw: &'a str, field_kind: FieldKind) -> Self {
        let is_integer = || {
            raw.bytes()
                .all(|byte| byte == b'-' || byte.is_ascii_digit())
        };
        let (text, kind) = match (raw.as_bytes(), field_kind) {
            ([b'n', ..], _) => ("".into(), ValueKind::Text),
            ([b'"', ..], FieldKind::Identifier) => (raw.into(), ValueKind::Text),
            (_, FieldKind::Identifier) if !is_integer() => (
                raw.into(),
                ValueKind::Invalid(CellErrorKind::InvalidIdentifier),
            ),
            ([b'-' | b'0'..=b'9', ..], _) if field_kind.is_numeric() => {
                (raw.into(), ValueKind::Number)
            }
            ([b'"', content @ .., b'"'], _) if !content.contains(&b'\\') => {
                (raw[1..=content.len()].into(), ValueKind::Text)
            }
            ([b'"', ..], _) => match serde_json::from_str::<String>(raw) {
                Ok(text) => (text.into(), ValueKind::Text),
                Err(_) => (raw.into(), ValueKind::Invalid(CellErrorKind::Undecodable)),
            },
            ([b'[' | b'{', ..], _) => (raw.into(), ValueKind::Invalid(CellErrorKind::Nested)),
            _ => (raw.into(), ValueKind::Text),
        };
        Self { text, kind }
    }

    /// Parses a JSON number, which is never ambiguous.
    #[inline(always)]
    fn parse_literal(&self, conversion: UnitConversion) -> Result<f64, CellErrorKind> {
        if let Some((ParsedNumber::Unmarked(value) | ParsedNumber::Marked(value, _), length)) =
            parse_short_number(self.text.as_bytes(), AllowedMarks::Dot)
            && length == self.text.len()
        {
            return Ok(value);
        }
        let value = fast_float2::parse(&*self.text).map_err(|_| CellErrorKind::NotANumber)?;
        conversion
            .apply(value)
            .is_finite()
            .then_some(value)
            .ok_or(CellErrorKind::NotFinite)
    }

    #[inline(always)]
    pub fn push_to(&self, column: &mut ColumnBuilder, conversion: UnitConversion) {
        match self.kind {
            ValueKind::Invalid(kind) => column.push_error(CellError::new(kind, &self.text)),
            ValueKind::Number => match self.parse_literal(conversion) {
                Ok(value) => column.push_number(ParsedNumber::Unmarked(value), conversion),
                Err(kind) => column.push_error(CellError::new(kind, &self.text)),
            },
            ValueKind::Text => column.push_cell(&self.text, conversion),
        }
    }
}
