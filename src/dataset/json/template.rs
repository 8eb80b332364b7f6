//! The fast path for JSON rows that differ from an earlier row only in their values.
//!
//! Comparing the bytes between the values replaces parsing and matching each key. A row that fits
//! no template is parsed by `serde_json`.

use crate::dataset::header::HeaderMatch;
use crate::dataset::table::RowKeys;

pub(super) struct RowTemplate<'a> {
    /// For each value, the text before it and the field that it is read as.
    pub members: Vec<(&'a str, Option<HeaderMatch>)>,
    suffix: &'a str,
    pub keys: RowKeys,
}

impl<'a> RowTemplate<'a> {
    /// `text` must be a valid object with one of `matches` for each key. Returns `None` if it has an
    /// escape or a nested value.
    pub fn new(text: &'a str, matches: &[Option<HeaderMatch>], keys: RowKeys) -> Option<Self> {
        let bytes = text.as_bytes();
        let skip_separators = |start: usize| {
            let is_separator = |byte: &&u8| byte.is_ascii_whitespace() || b":,".contains(byte);
            start + bytes[start..].iter().take_while(is_separator).count()
        };
        let (mut members, mut value_end, mut key_start) = (Vec::new(), 0, skip_separators(1));
        for &header_match in matches {
            let value_start = skip_separators(scan_scalar(bytes, key_start)?);
            members.push((&text[value_end..value_start], header_match));
            value_end = scan_scalar(bytes, value_start)?;
            key_start = skip_separators(value_end);
        }
        Some(Self {
            members,
            suffix: &text[value_end..],
            keys,
        })
    }

    /// If `text` starts with a row of this template, stores its raw `values` and returns the rest.
    pub fn match_row<'t>(&self, mut text: &'t str, values: &mut Vec<&'t str>) -> Option<&'t str> {
        values.clear();
        for (prefix, _) in &self.members {
            text = text.strip_prefix(prefix)?;
            let (value, rest) = text.split_at_checked(scan_scalar(text.as_bytes(), 0)?)?;
            values.push(value);
            text = rest;
        }
        text.strip_prefix(self.suffix)
    }
}

/// Returns the end of the valid number, literal or string without escapes at `start`.
#[inline(always)]
fn scan_scalar(bytes: &[u8], start: usize) -> Option<usize> {
    let skip_digits = |start: usize| {
        let digit_count = bytes
            .get(start..)?
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        (digit_count > 0).then_some(start + digit_count)
    };
    match *bytes.get(start..)? {
        [b'"', ref content @ ..] => {
            let length = content
                .iter()
                .position(|&byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
            (content[length] == b'"').then_some(start + length + 2)
        }
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => Some(start + 4),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(start + 5),
        _ => {
            let digits_start = start + usize::from(*bytes.get(start)? == b'-');
            let mut end = skip_digits(digits_start)?;
            if bytes[digits_start] == b'0' && end > digits_start + 1 {
                return None;
            }
            if bytes.get(end) == Some(&b'.') {
                end = skip_digits(end + 1)?;
            }
            if let Some(b'e' | b'E') = bytes.get(end) {
                end = skip_digits(
                    end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))),
                )?;
            }
            Some(end)
        }
    }
}
