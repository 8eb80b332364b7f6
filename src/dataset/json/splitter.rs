//! Splits JSON text without parsing it, so that each byte is parsed once, on any thread.

use serde::de::IgnoredAny;

pub(super) const WHITESPACE: [char; 4] = [' ', '\n', '\r', '\t'];

pub(super) fn skip_whitespace(text: &str) -> &str {
    let is_whitespace = |byte: &u8| matches!(byte, b' ' | b'\n' | b'\r' | b'\t');
    &text[text.bytes().take_while(is_whitespace).count()..]
}

/// Also skips the whitespace around `token`.
pub(super) fn strip_token(text: &str, token: char) -> Option<&str> {
    skip_whitespace(text)
        .strip_prefix(token)
        .map(skip_whitespace)
}

/// Splits off the JSON value that `text` starts with. Returns `None` if it is invalid.
pub(super) fn split_value(text: &str) -> Option<(&str, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    text.split_at_checked(values.byte_offset())
}

/// Splits the elements of an array at the first `},{` past `min_bytes`, and drops the comma. That
/// may be inside a string or a nested array, in which case the first half fails to parse.
pub(super) fn split_elements(text: &str, min_bytes: usize) -> (&str, &str) {
    let start = min_bytes.min(text.len());
    let split_after_brace = |offset| {
        let (head, tail) = text.split_at(start + offset + 1);
        Some((
            head,
            strip_token(tail, ',').filter(|tail| tail.starts_with('{'))?,
        ))
    };
    memchr::memchr_iter(b'}', &text.as_bytes()[start..])
        .find_map(split_after_brace)
        .unwrap_or((text, ""))
}

/// Splits `text` after the first line end past `min_bytes`.
pub(super) fn split_lines(text: &str, min_bytes: usize) -> (&str, &str) {
    let start = min_bytes.min(text.len());
    let offset = memchr::memchr(b'\n', &text.as_bytes()[start..]);
    text.split_at(offset.map_or(text.len(), |offset| start + offset + 1))
}

/// Returns the keys and raw values of an object, or `None` if it is malformed or has more than
/// `max_members`. An array's content is not validated, which makes it ten times as fast to skip.
pub fn split_object(text: &str, max_members: usize) -> Option<Vec<(String, &str)>> {
    let (mut members, mut rest) = (Vec::new(), strip_token(text, '{')?);
    while !rest.starts_with('}') && members.len() < max_members {
        if !members.is_empty() {
            rest = strip_token(rest, ',')?;
        }
        let (key, tail) = split_value(rest)?;
        let tail = strip_token(tail, ':')?;
        let (value, tail) = if tail.starts_with('[') {
            split_array(tail)?
        } else {
            split_value(tail)?
        };
        members.push((serde_json::from_str(key).ok()?, value));
        rest = skip_whitespace(tail);
    }
    strip_token(rest, '}')?.is_empty().then_some(members)
}

/// A bracket is outside all strings if an even number of unescaped quotes precedes it.
fn split_array(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let (mut start, mut depth, mut is_in_string) = (0, 0_usize, false);
    loop {
        let position = start + memchr::memchr3(b'[', b']', b'\\', bytes.get(start..)?)?;
        is_in_string ^= memchr::memchr_iter(b'"', &bytes[start..position]).count() % 2 == 1;
        start = position + 1;
        match bytes[position] {
            b'\\' => start += 1,
            _ if is_in_string => {}
            b'[' => depth += 1,
            _ if depth > 1 => depth -= 1,
            _ => return text.split_at_checked(start),
        }
    }
}
