//! Matches the members of one JSON object to fields, borrowing from its text.

use std::borrow::Cow;
use std::sync::Arc;
use std::{fmt, mem};

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::value::JsonValue;
use crate::dataset::cell::Cell;
use crate::dataset::error::{DuplicateField, ReadError, RowError};
use crate::dataset::field::FieldSet;
use crate::dataset::header::{HeaderMatch, MAX_HEADER_BYTES};
use crate::dataset::schema::{Limits, Schema};

/// One request. An absent field is [`Cell::Missing`], even if it is required.
#[derive(Debug)]
pub struct JsonObject<'a> {
    schema: &'a Schema,
    /// The best match of each field that has one.
    pub(super) members: SmallVec<Member<'a>, 8>,
    unmatched_keys: SmallVec<Cow<'a, str>, 4>,
}

#[derive(Debug)]
pub(super) struct Member<'a> {
    pub header_match: HeaderMatch,
    pub key: Cow<'a, str>,
    pub value: JsonValue<'a>,
}

impl<'a> JsonObject<'a> {
    /// Fails if `text` is not a JSON object, has a field twice, or exceeds a limit on keys.
    #[inline]
    pub fn parse(text: &'a str, schema: &'a Schema) -> Result<Self, ReadError> {
        let mut object = Self::new(schema);
        let Err(error) = object
            .read_members(text)
            .and_then(|()| object.select_contested_member())
        else {
            return Ok(object);
        };
        serde_json::from_str::<IgnoredAny>(text).map_err(ReadError::InvalidJson)?;
        Err(error.with_line(None))
    }

    #[inline]
    pub(super) fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            members: SmallVec::new(),
            unmatched_keys: SmallVec::new(),
        }
    }

    /// Replaces the members with those of `text`. The error is meaningful only for valid JSON.
    #[inline]
    pub(super) fn read_members(&mut self, text: &'a str) -> Result<(), RowError> {
        self.members.clear();
        self.unmatched_keys.clear();
        let schema = self.schema;
        visit_entries(text, &schema.limits, |key, raw| {
            let Some(header_match) = schema.match_header(&key) else {
                self.unmatched_keys.push(key);
                return Ok(());
            };
            let value = JsonValue::new(raw, schema.get_kind(header_match.field));
            self.insert_member(Member {
                header_match,
                key,
                value,
            })
        })
    }

    #[inline]
    fn find_member(&self, field_index: usize) -> Option<usize> {
        self.members
            .iter()
            .position(|member| member.header_match.field == field_index)
    }

    #[inline]
    fn insert_member(&mut self, mut member: Member<'a>) -> Result<(), RowError> {
        let HeaderMatch { field, rank, .. } = member.header_match;
        let Some(best) = self
            .find_member(field)
            .map(|index| &mut self.members[index])
        else {
            self.members.push(member);
            return Ok(());
        };
        if rank == best.header_match.rank && self.schema.rejects_ties(field) {
            let name = &self.schema.get_fields()[field].name;
            return Err(RowError::new_duplicate(name, [&best.key, &member.key]));
        } else if rank < best.header_match.rank {
            mem::swap(best, &mut member);
        }
        let (is_contested, runner_up) = (
            self.schema.is_contested(best.header_match),
            self.schema.get_runner_up_index(),
        );
        if self.schema.contested_field == Some(field)
            && let Some(index) = self.find_member(runner_up)
        {
            let mut previous = self.members.remove(index);
            if previous.header_match.rank <= member.header_match.rank {
                mem::swap(&mut previous, &mut member);
            }
            self.unmatched_keys.push(previous.key);
        }
        if is_contested {
            member.header_match.field = runner_up;
            self.members.push(member);
        } else {
            self.unmatched_keys.push(member.key);
        }
        Ok(())
    }

    /// Keeps the valid one of two aliases' values. Fails if both are valid and they differ.
    fn select_contested_member(&mut self) -> Result<(), RowError> {
        let schema = self.schema;
        if let Some(second) = self.find_member(schema.get_runner_up_index())
            && let Some(field) = schema.contested_field
            && let Some(first) = self.find_member(field)
        {
            match [first, second]
                .map(|index| schema.identify_value(self.members[index].value.text.trim()))
            {
                [None, Some(_)] => {
                    self.members[second].header_match.field = field;
                    self.members.remove(first);
                }
                [Some(left), Some(right)] if left != right => {
                    let keys = [first, second].map(|index| &*self.members[index].key);
                    return Err(RowError::ConflictingValues(DuplicateField::new_shared(
                        &schema.get_fields()[field].name,
                        keys,
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    pub(in crate::dataset) fn get_cell(&self, field_index: usize) -> Cell<'_> {
        self.find_member(field_index)
            .map_or(Cell::Missing, |index| {
                let (
                    Member {
                        header_match,
                        value,
                        ..
                    },
                    schema,
                ) = (&self.members[index], self.schema);
                value.to_cell(
                    schema.get_kind(field_index),
                    header_match.conversion,
                    schema.limits.cell_bytes,
                )
            })
    }

    pub(in crate::dataset) fn collect_fields(&self) -> FieldSet {
        self.members
            .iter()
            .map(|member| member.header_match.field)
            .collect()
    }

    pub(in crate::dataset) fn get_key(&self, field_index: usize) -> Option<&str> {
        Some(&self.members[self.find_member(field_index)?].key)
    }

    pub(in crate::dataset) fn get_unmatched_keys(&self) -> &[Cow<'a, str>] {
        &self.unmatched_keys
    }

    pub(super) fn copy_unmatched_keys(&self) -> Arc<[String]> {
        self.unmatched_keys
            .iter()
            .map(|key| key.to_string())
            .collect()
    }
}

/// Returns the keys and raw values of an object, or `None` if it is invalid.
pub(super) fn parse_entries<'a>(
    text: &'a str,
    limits: &Limits,
) -> Option<Vec<(Cow<'a, str>, &'a str)>> {
    let mut entries = Vec::new();
    let result = visit_entries(text, limits, |key, raw| {
        entries.push((key, raw));
        Ok(())
    });
    result.ok().map(|()| entries)
}

/// Calls `visit` with each key and raw value, up to its first error.
#[inline]
fn visit_entries<'a>(
    text: &'a str,
    limits: &Limits,
    visit: impl FnMut(Cow<'a, str>, &'a str) -> Result<(), RowError>,
) -> Result<(), RowError> {
    let (mut deserializer, mut row_error) = (serde_json::Deserializer::from_str(text), None);
    let result = deserializer.deserialize_map(EntryVisitor {
        limits,
        visit,
        row_error: &mut row_error,
    });
    match (row_error, result.and_then(|()| deserializer.end())) {
        (None, Ok(())) => Ok(()),
        (Some(error), _) => Err(error),
        _ if text.trim_start().starts_with('{') => Err(RowError::InvalidJson),
        _ => Err(RowError::NotAnObject),
    }
}

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct EntryVisitor<'v, F> {
    limits: &'v Limits,
    visit: F,
    row_error: &'v mut Option<RowError>,
}

impl<'a, F: FnMut(Cow<'a, str>, &'a str) -> Result<(), RowError>> Visitor<'a>
    for EntryVisitor<'_, F>
{
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<(), A::Error> {
        let (mut key_count, max, max_bytes) = (0, self.limits.columns, MAX_HEADER_BYTES);
        while self.row_error.is_none()
            && let Some(Key(key)) = map.next_key()?
        {
            key_count += 1;
            *self.row_error = if key_count > max {
                Some(RowError::TooManyKeys { max })
            } else if key.len() > max_bytes {
                Some(RowError::KeyTooLong { max_bytes })
            } else {
                (self.visit)(key, map.next_value::<&RawValue>()?.get()).err()
            };
        }
        Ok(())
    }
}
