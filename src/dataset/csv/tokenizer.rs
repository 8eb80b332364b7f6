//! Splits CSV text into cells and lines. All positions are byte offsets.
//!
//! The CSV libraries are unsuitable: they accept an unclosed quote, which consumes the following
//! rows, and they treat a quote after `, ` as text.

use std::borrow::Cow;

/// A cell without its enclosing quotes, not yet unescaped.
#[derive(Clone, Copy, Default)]
pub(super) struct RawCell<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
    has_escapes: bool,
    pub line_break_count: usize,
    /// The position of the delimiter or line end after the cell.
    pub end: usize,
}

impl<'a> RawCell<'a> {
    pub fn unescape(&self) -> Cow<'a, str> {
        if self.has_escapes {
            self.text.replace("\"\"", "\"").into()
        } else {
            self.text.into()
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum QuoteError {
    /// The text ends before the quote closes.
    Unclosed,
    /// The next quote is inside a later cell.
    Stray,
}

#[inline(always)]
pub(super) fn read_cell(
    text: &str,
    start: usize,
    delimiter: u8,
) -> Result<RawCell<'_>, QuoteError> {
    let bytes = text.as_bytes();
    let first = skip_spaces(bytes, start);
    if bytes.get(first) == Some(&b'"')
        && let Some(cell) = read_quoted_cell(text, first + 1, delimiter)?
    {
        return Ok(cell);
    }
    let end = find_byte(bytes, first, delimiter);
    Ok(RawCell {
        text: &text[start..end],
        is_quoted: false,
        has_escapes: false,
        line_break_count: 0,
        end,
    })
}

/// Returns `None` for a cell such as `"Big" Bird`, whose quotes are part of its text.
#[inline(always)]
fn read_quoted_cell(
    text: &str,
    start: usize,
    delimiter: u8,
) -> Result<Option<RawCell<'_>>, QuoteError> {
    let bytes = text.as_bytes();
    let (mut position, mut line_break_count, mut has_escapes) = (start, 0, false);
    loop {
        position = find_byte(bytes, position, b'"');
        match bytes[position..] {
            [] => return Err(QuoteError::Unclosed),
            [b'"', b'"', ..] => (position, has_escapes) = (position + 2, true),
            [b'"', ..] => break,
            _ => {
                (position, line_break_count) =
                    (skip_line_end(bytes, position), line_break_count + 1)
            }
        }
    }
    let end = skip_spaces(bytes, position + 1);
    if is_cell_end(bytes, end, delimiter) {
        Ok(Some(RawCell {
            text: &text[start..position],
            is_quoted: true,
            has_escapes,
            line_break_count,
            end,
        }))
    } else if line_break_count > 0 || bytes[start..position].contains(&delimiter) {
        Err(QuoteError::Stray)
    } else {
        Ok(None)
    }
}

/// Returns the cells of the row at `start`, up to its end or its first quote error.
pub(super) fn iter_cells(
    text: &str,
    start: usize,
    delimiter: u8,
) -> impl Iterator<Item = Result<RawCell<'_>, QuoteError>> {
    let mut next = Some(start);
    std::iter::from_fn(move || {
        let result = read_cell(text, next?, delimiter);
        let end = result.ok().map(|cell| cell.end);
        next = end
            .filter(|&end| text.as_bytes().get(end) == Some(&delimiter))
            .map(|end| end + 1);
        Some(result)
    })
}

#[inline(always)]
pub(super) fn is_cell_end(bytes: &[u8], position: usize, delimiter: u8) -> bool {
    bytes
        .get(position)
        .is_none_or(|&byte| byte == delimiter || byte == b'\n' || byte == b'\r')
}

/// Returns the start of the line after the line end at `position`.
#[inline(always)]
pub(super) fn skip_line_end(bytes: &[u8], position: usize) -> usize {
    match bytes[position..] {
        [] => position,
        [b'\r', b'\n', ..] => position + 2,
        _ => position + 1,
    }
}

pub(super) fn find_line_end(bytes: &[u8], start: usize) -> usize {
    find_byte(bytes, start, b'\n')
}

/// Returns the start of the next line, if this line has only delimiters, spaces or a Markdown code fence.
#[inline(always)]
pub(super) fn skip_empty_row(bytes: &[u8], start: usize, delimiter: u8) -> Option<usize> {
    let mut position = start;
    loop {
        position += match bytes[position..] {
            [] | [b'\n' | b'\r', ..] => return Some(skip_line_end(bytes, position)),
            [b'`', b'`', b'`', ..] => 3,
            [byte, ..] if byte == delimiter || byte == b' ' || byte == b'\t' => 1,
            _ => return None,
        };
    }
}

#[inline(always)]
fn skip_spaces(bytes: &[u8], mut position: usize) -> usize {
    while bytes.get(position) == Some(&b' ') {
        position += 1;
    }
    position
}

/// Returns the position of the next `needle` or line end, or else the length. It tests eight bytes
/// at a time, since cells are too short to amortize a call to `memchr`.
#[inline(always)]
fn find_byte(bytes: &[u8], mut position: usize, needle: u8) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    while let Some(word) = bytes[position..].first_chunk() {
        let word = u64::from_le_bytes(*word);
        let match_byte = |byte: u8| {
            let zero_if_equal = word ^ (ONES * u64::from(byte));
            zero_if_equal.wrapping_sub(ONES) & !zero_if_equal
        };
        let matches = (match_byte(needle) | match_byte(b'\n') | match_byte(b'\r')) & (ONES << 7);
        if matches != 0 {
            return position + matches.trailing_zeros() as usize / 8;
        }
        position += 8;
    }
    while !is_cell_end(bytes, position, needle) {
        position += 1;
    }
    position
}
