//! Parses one JSON object into its keys and raw values, borrowing from its text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::dataset::error::MalformedRow;
use crate::dataset::header::MAX_HEADER_BYTES;

#[derive(Default)]
pub(super) struct Members<'a> {
    pub keys: Vec<Cow<'a, str>>,
    pub values: Vec<&'a str>,
}

impl<'a> Members<'a> {
    pub fn parse(text: &'a str, max_keys: usize) -> Result<Self, MalformedRow> {
        let mut deserializer = serde_json::Deserializer::from_str(text);
        let result = deserializer.deserialize_map(MemberVisitor { max_keys });
        match result.and_then(|members| deserializer.end().map(|()| members)) {
            Ok(members) if members.keys.len() > max_keys => {
                Err(MalformedRow::TooManyKeys { max: max_keys })
            }
            Ok(members) if members.keys.iter().any(|key| key.len() > MAX_HEADER_BYTES) => {
                Err(MalformedRow::KeyTooLong {
                    max_bytes: MAX_HEADER_BYTES,
                })
            }
            Ok(members) => Ok(members),
            Err(error) if error.is_data() && serde_json::from_str::<IgnoredAny>(text).is_ok() => {
                Err(MalformedRow::NotAnObject)
            }
            Err(_) => Err(MalformedRow::InvalidJson),
        }
    }
}

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Stores at most one member beyond `max_keys`.
struct MemberVisitor {
    max_keys: usize,
}

impl<'a> Visitor<'a> for MemberVisitor {
    type Value = Members<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Members<'a>, A::Error> {
        let mut members = Members::default();
        while let Some((Key(key), value)) = map.next_entry::<_, &RawValue>()? {
            if members.keys.len() <= self.max_keys {
                members.keys.push(key);
                members.values.push(value.get());
            }
        }
        Ok(members)
    }
}
