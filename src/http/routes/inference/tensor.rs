//! Decodes the elements of an input tensor, from JSON or from the binary extension.

use std::borrow::Cow;
use std::fmt::{self, Formatter};
use std::marker::PhantomData;

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::dataset::ColumnData;

/// The protocol's element types, except the 16-bit floats, which cannot represent every CP.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum DataType {
    Bool,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Int8,
    Int16,
    Int32,
    Int64,
    Fp32,
    Fp64,
    Bytes,
}

/// Borrows from the input unless the string has escapes.
#[derive(Default, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Decodes a flat array, or an array of one-element arrays. `null` is a missing value. Fails on an
/// element of another type, and after `max_count` elements.
pub(super) fn decode_json(
    data_type: DataType,
    json: &str,
    max_count: usize,
) -> serde_json::Result<ColumnData<'_>> {
    Ok(match data_type {
        DataType::Bytes => {
            ColumnData::Texts(decode_array(json, max_count, |text: Option<Text>| {
                text.unwrap_or_default().0
            })?)
        }
        DataType::Bool => {
            ColumnData::Texts(decode_array(json, max_count, |flag: Option<bool>| {
                flag.map_or_default(format_flag)
            })?)
        }
        _ => ColumnData::Numbers(decode_array(json, max_count, |number: Option<f64>| {
            number.unwrap_or(f64::NAN)
        })?),
    })
}

fn format_flag<'a>(flag: bool) -> Cow<'a, str> {
    Cow::Borrowed(if flag { "true" } else { "false" })
}

fn decode_array<'a, T: Deserialize<'a>, U>(
    json: &'a str,
    max_count: usize,
    convert: impl Fn(T) -> U,
) -> serde_json::Result<Vec<U>> {
    let deserializer = &mut serde_json::Deserializer::from_str(json);
    let elements = json.strip_prefix('[').unwrap_or_default();
    Ok(if elements.trim_ascii_start().starts_with('[') {
        let rows = deserialize_array::<_, [T; 1]>(deserializer, max_count)?;
        rows.into_iter().flatten().map(convert).collect()
    } else {
        deserialize_array(deserializer, max_count)?
            .into_iter()
            .map(convert)
            .collect()
    })
}

/// Decodes little-endian elements. Returns `None` unless `bytes` has exactly `count` of them.
pub(super) fn decode_binary(
    data_type: DataType,
    bytes: &[u8],
    count: usize,
) -> Option<ColumnData<'_>> {
    macro_rules! decode_as {
        ($type:ty) => {
            decode_numbers(bytes, count, |chunk| <$type>::from_le_bytes(chunk) as f64)
        };
    }
    match data_type {
        DataType::Bool => (bytes.len() == count)
            .then(|| ColumnData::Texts(bytes.iter().map(|&byte| format_flag(byte != 0)).collect())),
        DataType::Uint8 => decode_as!(u8),
        DataType::Uint16 => decode_as!(u16),
        DataType::Uint32 => decode_as!(u32),
        DataType::Uint64 => decode_as!(u64),
        DataType::Int8 => decode_as!(i8),
        DataType::Int16 => decode_as!(i16),
        DataType::Int32 => decode_as!(i32),
        DataType::Int64 => decode_as!(i64),
        DataType::Fp32 => decode_as!(f32),
        DataType::Fp64 => decode_numbers(bytes, count, f64::from_le_bytes),
        DataType::Bytes => decode_texts(bytes, count),
    }
}

fn decode_numbers<const SIZE: usize>(
    bytes: &[u8],
    count: usize,
    convert: impl Fn([u8; SIZE]) -> f64,
) -> Option<ColumnData<'_>> {
    let (chunks, remainder) = bytes.as_chunks();
    (chunks.len() == count && remainder.is_empty())
        .then(|| ColumnData::Numbers(chunks.iter().copied().map(convert).collect()))
}

/// Each element is a 4-byte length and that many bytes.
fn decode_texts(mut bytes: &[u8], count: usize) -> Option<ColumnData<'_>> {
    let mut texts = Vec::with_capacity(count.min(bytes.len() / size_of::<u32>()));
    for _ in 0..count {
        let (length, rest) = bytes.split_first_chunk()?;
        let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        // The dataset rejects a cell with a replacement character, so only that row fails.
        texts.push(str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::from));
        bytes = rest;
    }
    bytes.is_empty().then_some(ColumnData::Texts(texts))
}

/// Deserializes an array without allocating for more than `max_count` elements. `null` is an empty
/// array: some clients send it for an omitted key.
pub(super) fn deserialize_array<'a, D: Deserializer<'a>, T: Deserialize<'a>>(
    deserializer: D,
    max_count: usize,
) -> Result<Vec<T>, D::Error> {
    deserializer.deserialize_any(ArrayVisitor {
        max_count,
        element: PhantomData,
    })
}

struct ArrayVisitor<T> {
    max_count: usize,
    element: PhantomData<T>,
}

impl<'a, T: Deserialize<'a>> Visitor<'a> for ArrayVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "an array of at most {} elements", self.max_count)
    }

    fn visit_unit<E>(self) -> Result<Vec<T>, E> {
        Ok(Vec::new())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut array: A) -> Result<Vec<T>, A::Error> {
        let mut elements = Vec::new();
        while let Some(element) = array.next_element()? {
            if elements.len() == self.max_count {
                return Err(de::Error::invalid_length(self.max_count + 1, &self));
            }
            elements.push(element);
        }
        Ok(elements)
    }
}
