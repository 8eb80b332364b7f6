//! Reads the fields whose values are words: flags and the gender.

use super::error::RowError;
use super::field::KnownField;
use super::row::Row;
use crate::dataset::is_same_header;
use crate::pokemon::Gender;

/// They include `TRUE` and `FALSE` as German, French, Spanish and Italian spreadsheets save them.
const TRUE_WORDS: [&str; 14] = [
    "true",
    "1",
    "1.0",
    "yes",
    "y",
    "t",
    "x",
    "✓",
    "✔",
    "✅",
    "wahr",
    "vrai",
    "verdadero",
    "vero",
];
pub(super) const FALSE_WORDS: [&str; 10] = [
    "false", "0", "0.0", "no", "n", "f", "normal", "falsch", "faux", "falso",
];
const MALE_WORDS: [&str; 3] = ["male", "m", "♂"];
const FEMALE_WORDS: [&str; 3] = ["female", "f", "♀"];
const GENDERLESS_WORDS: [&str; 4] = ["genderless", "none", "unknown", "⚲"];

pub(super) fn read_gender(row: Row<'_>) -> Result<Option<Gender>, RowError> {
    match read_word(row, KnownField::Gender)? {
        Some(text) if is_one_of(text, &MALE_WORDS) => Ok(Some(Gender::Male)),
        Some(text) if is_one_of(text, &FEMALE_WORDS) => Ok(Some(Gender::Female)),
        Some(text) if !is_one_of(text, &GENDERLESS_WORDS) => Err(build_word_error(
            KnownField::Gender,
            text,
            &["male", "female"],
        )),
        _ => Ok(None),
    }
}

pub(super) fn is_calcy_row(row: Row<'_>) -> bool {
    KnownField::CALCY
        .into_iter()
        .any(|field| matches!(row.get_text(field), Ok(Some(_))))
}

/// The field's own name, such as `Lucky`, is also true.
pub(super) fn read_flag(row: Row<'_>, field: KnownField) -> Result<bool, RowError> {
    match read_word(row, field)? {
        Some(text) if is_one_of(text, &FALSE_WORDS) => Ok(false),
        Some(text) if is_one_of(text, &TRUE_WORDS) || is_same_header(text, field.as_str()) => {
            Ok(true)
        }
        Some(text) => Err(build_word_error(field, text, &["true", "false"])),
        None => Ok(false),
    }
}

/// Returns `false` if the flag is missing.
pub fn is_explicitly_false(row: Row<'_>, field: KnownField) -> bool {
    matches!(read_word(row, field), Ok(Some(text)) if is_one_of(text, &FALSE_WORDS))
}

/// Phones append a variation selector to symbols such as ♂ and ✔.
pub(super) fn read_word(row: Row<'_>, field: KnownField) -> Result<Option<&str>, RowError> {
    Ok(row
        .get_text(field)?
        .map(|text| text.trim_end_matches('\u{fe0f}')))
}

pub(super) fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

#[cold]
pub(super) fn build_word_error(
    field: KnownField,
    text: &str,
    expected: &'static [&'static str],
) -> RowError {
    RowError::InvalidWord {
        field,
        value: text.to_owned(),
        expected,
    }
}
