//! The query parameter `fields`: the top-level keys, or added CSV columns, of a response.

use crate::problem::message::{List, Quoted, message};
use crate::problem::{Code, Problem};

/// Every response has these, where they apply.
const PERMANENT_NAMES: [&str; 3] = ["row", "id", "error"];

macro_rules! define_output_fields {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum OutputField { $($variant,)* }

        const FIELDS: &[(&str, OutputField)] = &[$(($name, OutputField::$variant),)*];
    };
}

define_output_fields! {
    Model = "model",
    Source = "source",
    Species = "species",
    Name = "name",
    Family = "family",
    Cp = "cp",
    EvolvesTo = "evolves_to",
    PredictedCp = "predicted_cp",
    Low = "low",
    High = "high",
    Raw = "raw",
    Coverage = "coverage",
    Candy = "candy",
    CpPerCandy = "cp_per_candy",
    Matches = "matches",
    Evolutions = "evolutions",
    Warnings = "warnings",
}

/// A set of fields, as a bit mask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OutputFields(u32);

impl OutputFields {
    pub const ALL: Self = Self(u32::MAX);

    /// Parses a comma-separated list; an empty one selects all. Also returns those of
    /// `other_names` that it has.
    pub fn parse<'t>(
        text: &'t str,
        other_names: &[String],
    ) -> Result<(Self, Vec<&'t str>), Problem> {
        let (mut mask, mut others) = (0, Vec::new());
        for name in split_names(text) {
            match FIELDS.iter().find(|field| field.0 == name) {
                Some(&(_, field)) => mask |= 1 << field as u32,
                None if PERMANENT_NAMES.contains(&name) => {}
                None if other_names.iter().any(|other| other == name) => others.push(name),
                None => {
                    let message = message!(unknown_value: "`fields` has {value}; it takes {expected}.",
                        value = Quoted(name), expected = List::with_and(FIELDS.iter().map(|field| Quoted(field.0))));
                    return Err(Problem::new(Code::InvalidParameter, message).with_field("fields"));
                }
            }
        }
        let is_empty = split_names(text).next().is_none();
        Ok((if is_empty { Self::ALL } else { Self(mask) }, others))
    }

    #[inline]
    pub fn contains(self, field: OutputField) -> bool {
        self.0 & (1 << field as u32) != 0
    }

    /// Returns whether a row's summary has all these fields.
    pub fn is_summary(self) -> bool {
        ![
            OutputField::Matches,
            OutputField::Evolutions,
            OutputField::Warnings,
        ]
        .into_iter()
        .any(|field| self.contains(field))
    }
}

fn split_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
}
