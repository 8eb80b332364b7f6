//! Parses query parameters with a syntax of their own.

use axum::http::HeaderMap;
use axum::http::header::ACCEPT_LANGUAGE;
use jiff::Timestamp;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use crate::config::deserialize_mapping;
use crate::dataset::HeaderMode;
use crate::pokemon::{Language, LeagueRules, Level};
use crate::problem::message::{Quoted, message};
use crate::problem::{Code, Problem};
use crate::regression::{Auto, Lambda};
use crate::service::input::{ColumnMapping, parse_time};

/// The query of a route whose only parameters say how to read a file.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct FileQuery {
    /// Field → header in the file: `cp:Before,cp_new:After`, or a JSON object.
    #[serde(default, deserialize_with = "deserialize_columns")]
    #[param(value_type = Option<String>)]
    pub columns: ColumnMapping,
    /// The name of a workbook's sheet. Default: the first that has the required columns.
    pub sheet: Option<String>,
    /// With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.
    #[serde(default)]
    #[param(value_type = Option<bool>)]
    pub header: HeaderMode,
}

/// `cp:Before,cp_new:After`, or a JSON object for headers that contain `:` or `,`.
pub fn deserialize_columns<'de, D: Deserializer<'de>>(query: D) -> Result<ColumnMapping, D::Error> {
    let text = String::deserialize(query)?;
    let parse_pair = |pair: &str| {
        let (name, header) = pair.split_once([':', '='])?;
        Some((name.trim().to_owned(), header.trim().to_owned()))
    };
    let columns = match text.trim_start().starts_with('{') {
        true => deserialize_mapping(&mut serde_json::Deserializer::from_str(&text))
            .ok()
            .flatten(),
        false => text.split_terminator(',').map(parse_pair).collect(),
    };
    columns.ok_or_else(|| {
        Error::custom("expected pairs such as cp:Before,cp_new:After, or a JSON object")
    })
}

/// Parses the value of `parameter` as a level from `min` to 50. An empty value is an absent one.
pub fn parse_level(
    parameter: &str,
    text: Option<&str>,
    min: Level,
) -> Result<Option<Level>, Problem> {
    let max = Level::MAX_POWER_UP;
    let parse = |text: &str| {
        let level = text.parse().ok().and_then(Level::new);
        level.filter(|level| (min..=max).contains(level)).ok_or_else(|| {
            let message = message!(invalid_level: "`{parameter}` is {value}; it must be from {min} to \
                {max}, in steps of 0.5.", parameter, value = Quoted(text), min, max);
            Problem::new(Code::InvalidParameter, message).with_field(parameter)
        })
    };
    text.filter(|text| !text.is_empty()).map(parse).transpose()
}

/// Fails unless `max_level` is from 40 to 50, and `iv_floor` from 0 to 15.
pub fn parse_league_rules(
    max_level: Option<&str>,
    iv_floor: Option<&str>,
) -> Result<LeagueRules, Problem> {
    let mut rules = LeagueRules::default();
    rules.max_level = parse_level("max_level", max_level, Level::FORTY)?.unwrap_or(rules.max_level);
    if let Some(text) = iv_floor.filter(|text| !text.is_empty()) {
        let (field, max) = ("iv_floor", LeagueRules::MAX_IV_FLOOR);
        rules.iv_floor = text.parse().ok().filter(|&iv| iv <= max).ok_or_else(|| {
            let message = message!(integer_range: "`{field}` must be an integer from {min} to {max}.", field, min = 0, max);
            Problem::new(Code::InvalidParameter, message).with_field(field)
        })?;
    }
    Ok(rules)
}

/// `auto`, `0.5` or `0,1,10`.
pub fn deserialize_lambda<'de, D: Deserializer<'de>>(query: D) -> Result<Option<Lambda>, D::Error> {
    let text = String::deserialize(query)?;
    let numbers = text
        .trim_matches(['[', ']'])
        .split(',')
        .map(|number| number.trim().parse());
    Ok(Some(match numbers.collect::<Result<Vec<f64>, _>>() {
        Ok(one) if let [lambda] = one[..] => Lambda::Fixed(lambda),
        Ok(several) => Lambda::Listed(several),
        Err(_) if text == "auto" => Lambda::Auto(Auto::Auto),
        Err(_) => {
            return Err(Error::custom(
                "expected a number, numbers such as 0,1,10, or auto",
            ));
        }
    }))
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "usize")]
pub struct PageSize(pub usize);

impl TryFrom<usize> for PageSize {
    type Error = &'static str;

    fn try_from(size: usize) -> Result<Self, Self::Error> {
        (size <= 2000)
            .then_some(Self(size))
            .ok_or("expected at most 2000")
    }
}

/// A date or a timestamp.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct QueryTime(pub Timestamp);

impl TryFrom<String> for QueryTime {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        parse_time(&text)
            .map(Self)
            .ok_or("expected a date or a timestamp, such as 2026-05-31 or 2026-05-31T18:30:00Z")
    }
}

/// Returns the language of `?lang=`, or else of `Accept-Language`, or else English.
pub fn select_language(lang: Option<&str>, headers: &HeaderMap) -> Language {
    let accepted = || parse_accept_language(headers.get(ACCEPT_LANGUAGE)?.to_str().ok()?);
    lang.and_then(Language::from_tag)
        .or_else(accepted)
        .unwrap_or_default()
}

/// Returns the first supported language of the highest quality.
fn parse_accept_language(header: &str) -> Option<Language> {
    let preferences = header.split(',').filter_map(|preference| {
        let (tag, quality) = match preference.split_once(';') {
            Some((tag, parameter)) => (tag, parameter.split_once('=')?.1.trim().parse().ok()?),
            None => (preference, 1.0_f32),
        };
        (quality > 0.0).then_some((Language::from_tag(tag)?, quality))
    });
    Some(
        preferences
            .reduce(|best, next| if next.1 > best.1 { next } else { best })?
            .0,
    )
}
