//! Matches a header or a JSON key to a field.
//!
//! The order of precedence is: the header that `columns` maps, the field's exact name, its
//! normalized name, and its aliases in their order. So `x` and `X` can be different columns. Equal
//! precedence is an error, except for `id`, where the first is read. Of two aliases for the
//! species, each row is read from the one that names a species, and is rejected if they name
//! different ones.
//!
//! Text in brackets is part of a header unless it is a unit: `Weight (kg)` is `weight`, but `Name
//! (G)` is not `Name`.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::cell::trim_cell;
use super::field::Field;
use super::layout::parse_position;
use super::unit::{Unit, UnitConversion};

/// A longer header matches a field only exactly, and a longer JSON key invalidates its row.
pub(super) const MAX_HEADER_BYTES: usize = 1024;

/// For each field, its alternative headers in order of precedence.
///
/// An alias or a field name with a unit, such as `Weight (kg)`, also declares the field's unit.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Aliases {
    headers: BTreeMap<String, Vec<String>>,
    #[serde(skip)]
    preferred: BTreeMap<String, String>,
}

impl Aliases {
    /// Adds field → header pairs that take precedence over the field's own name. Unlike a schema's
    /// `columns`, these headers may be absent. A header's unit becomes that of a field without one.
    #[must_use]
    pub fn with_preferred(&self, preferred: BTreeMap<String, String>) -> Self {
        Self {
            headers: self.headers.clone(),
            preferred,
        }
    }
}

/// Among several matches of one field, the lowest `rank` wins.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeaderMatch {
    pub field: usize,
    pub rank: u32,
    pub conversion: UnitConversion,
}

impl HeaderMatch {
    /// The ranks below are those of a mapped header and of the field's own name.
    const FIRST_ALIAS_RANK: u32 = 6;

    pub fn is_mapped(self) -> bool {
        self.rank < 2
    }

    pub fn is_alias(self) -> bool {
        self.rank >= Self::FIRST_ALIAS_RANK
    }
}

/// Decides which field gets a header that several fields match; the first variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Mapped,
    Name,
    Alias,
    AliasWithUnit,
}

#[derive(Clone, Debug, Default)]
pub(super) struct HeaderMatcher {
    exact: HashMap<String, HeaderMatch>,
    normalized: HashMap<Vec<u8>, HeaderMatch>,
    /// Numeric fields with neither aliases nor a known unit, which accept any unit in brackets.
    any_unit: HashMap<Vec<u8>, HeaderMatch>,
    /// Column index → field, for the entries of `columns` such as `#1`.
    pub positions: HashMap<usize, HeaderMatch>,
    /// The first entry of `columns` whose header has an incompatible unit.
    pub incompatible_mapping: Option<(String, String)>,
}

impl HeaderMatcher {
    pub fn new(fields: &[Field], aliases: &Aliases, columns: &BTreeMap<String, String>) -> Self {
        let mut candidates = Vec::new();
        let mut matcher = Self::default();
        for (field, Field { name, kind, .. }) in fields.iter().enumerate() {
            let field_aliases = aliases.headers.get(name).map_or(&[][..], Vec::as_slice);
            let preferred = aliases
                .preferred
                .get(name)
                .filter(|header| !header.is_empty());
            // The values of a field with aliases, such as `cp`, do not depend on a training's header.
            let unit_header = preferred.filter(|_| field_aliases.is_empty());
            let unit = field_aliases
                .iter()
                .chain([name])
                .chain(unit_header)
                .find_map(|header| split_unit(header).1);
            let unit = unit.filter(|_| kind.is_numeric());
            let build_match = |rank, source_unit| HeaderMatch {
                field,
                rank,
                conversion: UnitConversion::new(source_unit, unit),
            };
            if let Some(index) = columns.get(name).and_then(|header| parse_position(header)) {
                matcher.positions.insert(index, build_match(0, None));
                continue;
            }
            let mapped = columns.get(name).or(preferred);
            if let Some(header) =
                mapped.filter(|header| !header.is_empty() && is_convertible(header, unit))
            {
                let header_match = build_match(0, split_unit(header).1);
                candidates.push((
                    Precedence::Mapped,
                    trim_cell(header).to_owned(),
                    header_match,
                ));
            }
            if let Some(header) = columns.get(name) {
                if !is_convertible(header, unit) {
                    matcher
                        .incompatible_mapping
                        .get_or_insert((name.clone(), header.clone()));
                }
                continue;
            }
            candidates.push((
                Precedence::Name,
                name.clone(),
                build_match(2, split_unit(name).1),
            ));
            let has_unit =
                unit.is_some() || preferred.is_some_and(|header| has_unit_suffix(header));
            if kind.is_numeric() && !has_unit && !aliases.headers.contains_key(name) {
                matcher
                    .any_unit
                    .insert(normalize_header(name).to_vec(), build_match(4, None));
            }
            for (rank, alias) in (4..)
                .step_by(2)
                .zip([name].into_iter().chain(field_aliases))
            {
                let stem = unit.map_or(alias.as_str(), |_| split_unit(alias).0);
                // The unit in a field's name is not optional: `CP` is not `CP %`.
                let header = if alias == name { name } else { stem };
                candidates.push((
                    Precedence::Alias,
                    header.to_owned(),
                    build_match(rank, None),
                ));
                for (symbol, source_unit) in unit.into_iter().flat_map(Unit::iter_compatible) {
                    let rank = rank + u32::from(Some(source_unit) != unit);
                    let header_match = build_match(rank, Some(source_unit));
                    candidates.push((
                        Precedence::AliasWithUnit,
                        format!("{stem} {symbol}"),
                        header_match,
                    ));
                }
            }
        }
        candidates.sort_by_key(|&(precedence, ..)| precedence);
        for (precedence, header, header_match) in candidates {
            let key = normalize_header(&header);
            if !key.is_empty() {
                let rank = header_match.rank + 1;
                matcher
                    .normalized
                    .entry(key.to_vec())
                    .or_insert(HeaderMatch {
                        rank,
                        ..header_match
                    });
            }
            if precedence <= Precedence::Name {
                matcher.exact.entry(header).or_insert(header_match);
            }
        }
        matcher
    }

    pub fn match_header(&self, header: &str) -> Option<HeaderMatch> {
        let exact_match = self.exact.get(header).copied();
        exact_match.or_else(|| self.match_normalized(header))
    }

    fn match_normalized(&self, header: &str) -> Option<HeaderMatch> {
        if header.len() > MAX_HEADER_BYTES {
            return None;
        } else if let Some(header_match) = self.normalized.get(&normalize_header(header)[..]) {
            return Some(*header_match);
        }
        let (stem, symbol) = split_brackets(header)?;
        Some(HeaderMatch {
            conversion: UnitConversion::new(Unit::from_symbol(symbol), None),
            ..*self.any_unit.get(&normalize_header(stem)[..])?
        })
    }
}

/// Whether two headers differ only in case, accents, character width, spacing and punctuation.
pub fn is_same_header(left: &str, right: &str) -> bool {
    normalize_header(left) == normalize_header(right)
}

/// Keeps the symbols that carry meaning, so `IV %` is not `IV`, and `ØHP IV` is not `HP IV`.
fn normalize_header(header: &str) -> SmallVec<u8, 40> {
    let is_significant = |c: &char| match c {
        '%' | '+' | '*' | '^' | '<' | '=' | '>' | '~' => true,
        '\u{2000}'..='\u{206f}' | '\u{feff}' => false,
        _ if c.is_ascii() => c.is_ascii_alphanumeric(),
        _ => !c.is_whitespace() && !is_combining_mark(*c),
    };
    let mut key = SmallVec::new();
    if header.is_ascii() {
        let bytes = header.bytes().filter(|&byte| is_significant(&byte.into()));
        key.extend(bytes.map(|byte| byte.to_ascii_lowercase()));
    } else {
        // NFKD expands a character up to 18 times; no real header grows past its length in bytes.
        for c in header
            .nfkd()
            .take(header.len())
            .filter(is_significant)
            .flat_map(char::to_lowercase)
        {
            key.extend(c.encode_utf8(&mut [0; 4]).bytes());
        }
    }
    key
}

/// Whether `header` ends with a known unit, or with any text in brackets.
pub fn has_unit_suffix(header: &str) -> bool {
    split_unit(header).1.is_some() || split_brackets(header).is_some()
}

/// Splits `Weight (kg)` into `Weight` and `kg`.
fn split_brackets(header: &str) -> Option<(&str, &str)> {
    let prefix = header.trim_end().strip_suffix([')', ']', '）', '］'])?;
    let (stem, content) = prefix.rsplit_once(['(', '[', '（', '［'])?;
    Some((stem.trim_end(), content.trim()))
}

/// Splits a known unit off the end of `header`.
fn split_unit(header: &str) -> (&str, Option<Unit>) {
    split_brackets(header)
        .or_else(|| header.rsplit_once([' ', '_']))
        .and_then(|(stem, symbol)| Some((stem, Some(Unit::from_symbol(symbol)?))))
        .unwrap_or((header, None))
}

fn is_convertible(header: &str, target_unit: Option<Unit>) -> bool {
    match (split_unit(header).1, target_unit) {
        (_, None) => true,
        (None, Some(_)) => split_brackets(header).is_none(),
        (Some(source_unit), Some(target_unit)) => source_unit.is_compatible(target_unit),
    }
}
