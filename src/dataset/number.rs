//! Parses the number in one cell. A separator that the cell alone cannot decide stays ambiguous.

use smallvec::SmallVec;

use super::cell::{CellErrorKind, parse_text};
use super::field::FieldKind;
use super::unit::UnitConversion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Dot,
    Comma,
}

impl Mark {
    fn from_byte(byte: u8) -> Option<Self> {
        match byte {
            b'.' => Some(Self::Dot),
            b',' => Some(Self::Comma),
            _ => None,
        }
    }

    pub fn to_opposite(self) -> Self {
        match self {
            Self::Dot => Self::Comma,
            Self::Comma => Self::Dot,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AllowedMarks {
    /// A comma ends the number.
    Dot,
    DotOrComma,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum ParsedNumber {
    /// A number with no dot or comma, such as `384`.
    Unmarked(f64),
    /// A number that determines the decimal mark, such as `2,31` or `1.234.567`.
    Marked(f64, Mark),
    /// A number such as `1,646`: either these digits, or these digits divided by 1000.
    Ambiguous(i32, Mark),
}

/// Parses a number and its optional unit. Returns `None` for a missing value.
pub(super) fn parse_number(
    cell: &str,
    kind: FieldKind,
    conversion: UnitConversion,
    max_bytes: usize,
) -> Result<Option<(ParsedNumber, UnitConversion)>, CellErrorKind> {
    if let Some((number, length)) = parse_short_number(cell.as_bytes(), AllowedMarks::DotOrComma)
        && let Ok(conversion) = conversion.with_suffix(cell[length..].trim_ascii())
    {
        return Ok(Some((number, conversion)));
    }
    let Some(text) = parse_text(cell, FieldKind::Number, max_bytes)? else {
        return Ok(None);
    };
    let is_literal = |literal: &&str| text.eq_ignore_ascii_case(literal);
    if kind == FieldKind::Number
        && let Some(value) = ["false", "true"].iter().position(is_literal)
    {
        return Ok(Some((ParsedNumber::Unmarked(value as f64), conversion)));
    }
    let ascii_text: String;
    let text = if text.is_ascii() {
        text
    } else {
        ascii_text = text.chars().map(to_ascii).collect();
        &ascii_text
    };
    let (number, suffix) = parse_long_number(text).ok_or(CellErrorKind::NotANumber)?;
    let conversion = conversion.with_suffix(suffix.trim_ascii())?;
    match number {
        ParsedNumber::Unmarked(value) | ParsedNumber::Marked(value, _)
            if !conversion.apply(value).is_finite() =>
        {
            Err(CellErrorKind::NotFinite)
        }
        _ => Ok(Some((number, conversion))),
    }
}

/// Whether `cell` is a number without a unit.
pub(super) fn is_number(cell: &str, kind: FieldKind) -> bool {
    matches!(
        parse_number(cell, kind, UnitConversion::default(), usize::MAX),
        Ok(Some(_))
    )
}

/// The fast path: parses a prefix of up to 15 digits with at most one mark, which one division
/// rounds correctly. Returns the number and its length in bytes.
#[inline(always)]
pub(super) fn parse_short_number(
    bytes: &[u8],
    marks: AllowedMarks,
) -> Option<(ParsedNumber, usize)> {
    const POWERS_OF_TEN: [f64; 15] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
    ];
    let mut digits = 0_i64;
    let mut consume_digits = |mut index: usize| {
        while let Some(digit @ 0..=9) = bytes.get(index).map(|byte| byte.wrapping_sub(b'0')) {
            digits = digits.wrapping_mul(10).wrapping_add(digit.into());
            index += 1;
        }
        index
    };
    let head_length = consume_digits(0);
    if !(1..=15).contains(&head_length) {
        return None;
    }
    let mark = match bytes.get(head_length) {
        Some(b'.') => Mark::Dot,
        Some(b',') if marks == AllowedMarks::DotOrComma => Mark::Comma,
        _ => return Some((ParsedNumber::Unmarked(digits as f64), head_length)),
    };
    let end = consume_digits(head_length + 1);
    let decimals = end - head_length - 1;
    if end > 16 {
        None
    } else if decimals == 3 && head_length <= 3 && bytes[0] != b'0' {
        Some((ParsedNumber::Ambiguous(digits as i32, mark), end))
    } else {
        Some((
            ParsedNumber::Marked(digits as f64 / POWERS_OF_TEN[decimals], mark),
            end,
        ))
    }
}

/// Parses a sign, grouped digits, a fraction and an exponent. Returns the number and the suffix.
fn parse_long_number(text: &str) -> Option<(ParsedNumber, &str)> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let text = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_mantissa_byte = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b',' | b' ' | b'\'');
    let mantissa = text[..text.bytes().take_while(is_mantissa_byte).count()].trim_ascii_end();
    let rest = &text[mantissa.len()..];
    let (exponent, suffix) = rest.split_at(measure_exponent(rest));
    if let Some((ParsedNumber::Ambiguous(digits, mark), length)) =
        parse_short_number(mantissa.as_bytes(), AllowedMarks::DotOrComma)
        && length == mantissa.len()
        && exponent.is_empty()
    {
        return Some((ParsedNumber::Ambiguous(sign * digits, mark), suffix));
    }

    // The last mark is the decimal mark, unless it occurs twice.
    let mantissa = mantissa.as_bytes();
    let last_mark = mantissa
        .iter()
        .rposition(|&byte| Mark::from_byte(byte).is_some());
    let (integer_part, decimals, mark) = match last_mark {
        Some(index) if mantissa[..index].contains(&mantissa[index]) => (
            mantissa,
            &[][..],
            Mark::from_byte(mantissa[index]).map(Mark::to_opposite),
        ),
        Some(index) => (
            &mantissa[..index],
            &mantissa[index + 1..],
            Mark::from_byte(mantissa[index]),
        ),
        None => (mantissa, &[][..], None),
    };
    if !has_valid_grouping(integer_part) {
        return None;
    }
    let mut normalized = SmallVec::<u8, 48>::new();
    normalized.extend(integer_part.iter().copied().filter(u8::is_ascii_digit));
    normalized.push(b'.');
    normalized.extend(decimals.iter().copied().chain(exponent.bytes()));
    let value = f64::from(sign) * fast_float2::parse::<f64, _>(&normalized[..]).ok()?;
    let number = mark.map_or(ParsedNumber::Unmarked(value), |mark| {
        ParsedNumber::Marked(value, mark)
    });
    Some((number, suffix))
}

fn measure_exponent(text: &str) -> usize {
    let Some(signed) = text.strip_prefix(['e', 'E']) else {
        return 0;
    };
    let digits = signed.strip_prefix(['-', '+']).unwrap_or(signed);
    match digits.bytes().take_while(u8::is_ascii_digit).count() {
        0 => 0,
        count => text.len() - digits.len() + count,
    }
}

/// Whether `integer_part` has no separator, or one kind of separator between groups of three.
fn has_valid_grouping(integer_part: &[u8]) -> bool {
    let Some(head_length) = integer_part.iter().position(|byte| !byte.is_ascii_digit()) else {
        return true;
    };
    let (groups, rest) = integer_part[head_length..].as_chunks::<4>();
    let is_group = |[separator, digits @ ..]: &[u8; 4]| {
        *separator == integer_part[head_length] && digits.iter().all(u8::is_ascii_digit)
    };
    (1..=3).contains(&head_length)
        && integer_part[0] != b'0'
        && rest.is_empty()
        && groups.iter().all(is_group)
}

/// Maps full-width and typographic characters. Unlike NFKC, it does not turn `5²` into `52`.
fn to_ascii(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '−' => '-',
        '’' => '\'',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}
