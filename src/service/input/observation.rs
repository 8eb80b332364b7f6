//! Reads one Pokémon's observation from a row, including exports of Poke Genie and Calcy IV.
//!
//! Poke Genie: `Shadow/Purified` is 1 for shadow and 2 for purified. `Dust` is not read, since it
//! often does not match the level.
//!
//! Calcy IV: `Name` carries the form, and `Form` is an internal number, ignored in a row that has
//! `Unique?` or `possibleLevels`. The level spans `possibleLevels`, or else is `Level`.
//! `ShadowForm` is 2 for shadow, and 3 or 4 for purified. `Lucky?` is read; the `Lucky` of 2020 is
//! set for ordinary Pokémon too, and is ignored with a warning.

use super::error::RowError;
use super::field::KnownField;
use super::identity::Identity;
use super::row::Row;
use super::words::{
    FALSE_WORDS, build_word_error, is_calcy_row, is_explicitly_false, is_one_of, read_flag,
    read_gender, read_word,
};
use crate::pokemon::{CandyDiscounts, Observation, RawObservation, Variant};

const FILLED_STARS: [char; 3] = ['*', '★', '⭐'];

pub fn read_observation(row: Row<'_>, identity: &Identity<'_>) -> Result<Observation, RowError> {
    let mut observation = RawObservation {
        shadow: identity.variant == Some(Variant::Shadow),
        purified: identity.variant == Some(Variant::Purified),
        gender: identity.gender,
        is_form_unknown: identity.is_form_unknown,
        ..RawObservation::default()
    };
    if row.has_optional_inputs() {
        read_optional_inputs(row, &mut observation)?;
    }
    observation.cp = row.get_number(KnownField::Cp)?;
    Ok(observation.validate()?)
}

fn read_optional_inputs(row: Row<'_>, observation: &mut RawObservation) -> Result<(), RowError> {
    read_gender(row)?;
    let (level_min, level_max) = read_level_range(row)?;
    let (shadow, purified) = read_variant_flags(row)?;
    *observation = RawObservation {
        hp: row.get_number(KnownField::Hp)?,
        stardust: row.get_number(KnownField::Stardust)?,
        level_min,
        level_max,
        ivs: read_ivs(row)?,
        stars: read_stars(row)?,
        lucky: read_lucky(row)?,
        shadow: shadow || observation.shadow,
        purified: purified || observation.purified,
        purify: read_flag(row, KnownField::Purify)?,
        traded: read_flag(row, KnownField::Traded)?,
        best_buddy: read_flag(row, KnownField::BestBuddy)?,
        ..*observation
    };
    Ok(())
}

/// Returns whether the row sets `purify`, or has three IVs in place of a CP.
pub fn requires_formula(row: Row<'_>) -> bool {
    let has_only_ivs = || {
        matches!(row.get_number(KnownField::Cp), Ok(None))
            && read_ivs(row).is_ok_and(|ivs| !ivs.contains(&None))
    };
    row.has_optional_inputs()
        && (!matches!(read_flag(row, KnownField::Purify), Ok(false)) || has_only_ivs())
}

/// Fails on a CP that the game cannot display.
pub fn check_cp(cp: f64) -> Result<(), RowError> {
    RawObservation::parse_cp(cp)?;
    Ok(())
}

/// Fails if Calcy IV marks the row as an earlier scan.
pub fn check_scan_is_current(row: Row<'_>) -> Result<(), RowError> {
    if read_flag(row, KnownField::Ancestor)? {
        Err(RowError::EarlierScan)
    } else {
        Ok(())
    }
}

/// Returns the row's inputs that affect the formula's range, and not just the branch or the cost.
pub fn list_range_inputs(row: Row<'_>) -> impl Iterator<Item = KnownField> {
    use KnownField::{
        BestBuddy, Gender, Lucky, Purified, Purify, Shadow, ShadowForm, ShadowPurified, Traded,
        Unique,
    };
    let fields = if row.has_optional_inputs() {
        KnownField::ALL
    } else {
        &[]
    };
    fields.iter().copied().filter(move |&field| match field {
        Gender | Purified | Traded | ShadowPurified | ShadowForm | Unique => false,
        Lucky | Shadow | BestBuddy | Purify => !matches!(read_flag(row, field), Ok(false)),
        _ => {
            field.is_optional_input()
                && row
                    .schema
                    .get_index(field)
                    .is_some_and(|index| row.has_value_at(index))
        }
    })
}

/// Reads only the inputs that affect the candy cost.
#[inline(always)]
pub fn read_discounts(row: Row<'_>, identity: &Identity<'_>) -> Result<CandyDiscounts, RowError> {
    let has_inputs = row.record.has_any_field(row.schema.discount_inputs);
    Ok(CandyDiscounts {
        purified: identity.variant == Some(Variant::Purified)
            || has_inputs && read_variant_flags(row)?.1,
        traded: has_inputs && (read_flag(row, KnownField::Traded)? || read_lucky(row)?),
    })
}

/// Calcy IV's exports of 2020 set `Lucky` for ordinary Pokémon. Later ones have `Lucky?`.
pub fn has_unreliable_lucky(row: Row<'_>) -> bool {
    let get_header = |index| row.record.get_header(index);
    matches!(read_flag(row, KnownField::Lucky), Ok(true))
        && row.schema.get_index(KnownField::Lucky).and_then(get_header) == Some("Lucky")
        && is_calcy_row(row)
}

/// Returns the flag that the species name sets, if the row gives it as false.
pub(super) fn find_contradicted_flag(row: Row<'_>, identity: &Identity<'_>) -> Option<KnownField> {
    let field = match identity.variant? {
        Variant::Shadow => KnownField::Shadow,
        Variant::Purified => KnownField::Purified,
    };
    is_explicitly_false(row, field).then_some(field)
}

fn read_lucky(row: Row<'_>) -> Result<bool, RowError> {
    Ok(read_flag(row, KnownField::Lucky)? && !has_unreliable_lucky(row))
}

/// Returns whether any column says shadow, and whether any says purified.
fn read_variant_flags(row: Row<'_>) -> Result<(bool, bool), RowError> {
    let (mut is_shadow, mut is_purified) = match row.get_number(KnownField::ShadowForm)? {
        Some(2.0) => (true, false),
        Some(3.0 | 4.0) => (false, true),
        _ => (false, false),
    };
    for field in [
        KnownField::Shadow,
        KnownField::Purified,
        KnownField::ShadowPurified,
    ] {
        match (field, read_word(row, field)?) {
            (_, None) => {}
            (_, Some(text)) if text.eq_ignore_ascii_case("shadow") => is_shadow = true,
            (_, Some(text)) if text.eq_ignore_ascii_case("purified") => is_purified = true,
            (KnownField::Shadow, _) => is_shadow |= read_flag(row, field)?,
            (KnownField::Purified, _) => is_purified |= read_flag(row, field)?,
            (_, Some("1" | "1.0" | "1,0")) => is_shadow = true,
            (_, Some("2" | "2.0" | "2,0")) => is_purified = true,
            (_, Some(text)) if text == "0,0" || is_one_of(text, &FALSE_WORDS) => {}
            (_, Some(text)) => return Err(build_word_error(field, text, &["0", "1", "2"])),
        }
    }
    Ok((is_shadow, is_purified))
}

/// Accepts `3`, `3*`, `3 stars`, `★★★` and `★★☆`.
fn read_stars(row: Row<'_>) -> Result<Option<f64>, RowError> {
    let parse_stars = |text: &str| {
        let is_symbol = |c| FILLED_STARS.contains(&c) || matches!(c, '☆' | '\u{fe0f}' | ' ');
        let (digits, suffix) = text.split_at(
            text.find(|c| is_symbol(c) || c == 's' || c == 'S')
                .unwrap_or(text.len()),
        );
        let stars = match suffix.trim_matches(is_symbol) {
            "" if digits.is_empty() => Some(suffix.matches(FILLED_STARS).count() as f64),
            word if is_one_of(word, &["", "star", "stars"]) => {
                digits.replace(',', ".").parse().ok()
            }
            _ => None,
        };
        stars.ok_or_else(|| build_word_error(KnownField::Stars, text, &["0", "1", "2", "3", "4"]))
    };
    row.get_text(KnownField::Stars)?
        .map(parse_stars)
        .transpose()
}

/// Calcy IV's IVs are means over the possible combinations, and exact only if `unique` is set.
fn read_ivs(row: Row<'_>) -> Result<[Option<f64>; 3], RowError> {
    let is_unique = read_flag(row, KnownField::Unique)?;
    let read_iv = |exact, average| match row.get_number(exact)? {
        None if is_unique => row.get_number(average),
        exact => Ok(exact),
    };
    Ok([
        read_iv(KnownField::AttackIv, KnownField::AverageAttackIv)?,
        read_iv(KnownField::DefenseIv, KnownField::AverageDefenseIv)?,
        read_iv(KnownField::StaminaIv, KnownField::AverageStaminaIv)?,
    ])
}

/// Intersects all the levels that the row gives. If they contradict each other, the range is reversed.
fn read_level_range(row: Row<'_>) -> Result<(Option<f64>, Option<f64>), RowError> {
    let mut level = row.get_number(KnownField::Level)?;
    let (mut min, mut max) = (
        row.get_number(KnownField::LevelMin)?,
        row.get_number(KnownField::LevelMax)?,
    );
    let mut intersect = |low: f64, high: f64| {
        (min, max) = (
            Some(min.map_or(low, |min| min.max(low))),
            Some(max.map_or(high, |max| max.min(high))),
        );
    };
    if let Some(text) = row.get_text(KnownField::PossibleLevels)? {
        let levels = parse_levels(text);
        let (low, high) = (levels.clone().reduce(f64::min).zip(levels.reduce(f64::max)))
            .ok_or_else(|| {
                build_word_error(KnownField::PossibleLevels, text, &["a list of levels"])
            })?;
        intersect(low, high);
        // Calcy IV's `Level` is only one of its possible levels.
        level = level.filter(|level| !(low..=high).contains(level));
    }
    if let Some(level) = level {
        intersect(level, level);
    }
    Ok((min, max))
}

/// Returns the numbers in `19.5,20.0`, `19,5 20,0` or `19.5-21`.
fn parse_levels(text: &str) -> impl Iterator<Item = f64> + Clone {
    let decimal_mark = if text.contains('.') { '.' } else { ',' };
    text.split(move |c: char| !c.is_ascii_digit() && c != decimal_mark)
        .flat_map(|token| {
            let token = match token.split_once(',') {
                Some((_, "0" | "5")) => token.replace(',', "."),
                _ => token.to_owned(),
            };
            Vec::from_iter(token.split(',').filter_map(|level| level.parse().ok()))
        })
}
