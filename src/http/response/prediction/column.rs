//! The table of a prediction's columns, from which `fields`, CSV and tensors select.

use serde::Serialize;

use super::projection::{LeagueView, Matches, NumberRange};
use super::view::{BranchView, PredictionView};
use crate::http::response::number::Number;
use crate::pokemon::{League, Purification, ValueRange};
use crate::problem::message::{List, Quoted, message};
use crate::problem::{Code, Problem, Warning};
use crate::service::predict::{Detail, PredictOptions};

/// Every response has these, where they apply.
const PERMANENT_NAMES: [&str; 3] = ["row", "id", "error"];

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum ColumnValue<'a> {
    Text(Option<&'a str>),
    Number(Option<Number>),
    /// Has a decimal point in JSON.
    Float(Option<f64>),
    Flag(Option<bool>),
    Matches(Option<&'a Matches>),
    Purification(Option<Purification>),
    Evolutions(&'a [BranchView<'a>]),
    Warnings(&'a [Warning]),
}

impl ColumnValue<'_> {
    /// Returns `None` unless it is a number.
    pub fn to_f64(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number?.0),
            Self::Float(number) => number,
            _ => None,
        }
    }
}

type Getter = dyn for<'a> Fn(&'a PredictionView<'a>) -> ColumnValue<'a> + Send + Sync;

pub struct ResponseColumn {
    pub name: String,
    /// What must be computed for it.
    pub detail: Detail,
    getter: Box<Getter>,
}

impl ResponseColumn {
    pub fn get_value<'a>(&self, prediction: &'a PredictionView<'a>) -> ColumnValue<'a> {
        (self.getter)(prediction)
    }

    /// Returns the top-level keys, and a flat column for each value of the requested projections.
    pub fn list_all(options: &PredictOptions) -> Vec<Self> {
        use ColumnValue::{Float, Text};
        let mut table = ColumnTable {
            columns: Vec::new(),
            prefix: String::new(),
            detail: Detail::Summary,
        };
        table.add("model", |it| Text(Some(it.model)));
        table.add("predicted_by", |it| Text(Some(it.model)));
        table.add("source", |it| Text(it.source));
        table.add("species", |it| Text(it.species));
        table.add("name", |it| Text(it.name));
        table.add("family", |it| Text(it.family));
        table.add_number("cp", |it| it.cp);
        table.add("evolves_to", |it| Text(it.evolves_to));
        table.add_number("predicted_cp", |it| Some(Number(it.predicted_cp? as f64)));
        table.add_number("low", |it| Some(it.low));
        table.add_number("high", |it| Some(it.high));
        table.add("raw", |it| Float(it.raw));
        table.add("coverage", |it| Float(it.coverage));
        table.add_number("candy", |it| it.candy);
        table.add("cp_per_candy", |it| Float(it.cp_per_candy));
        table.detail = Detail::AllBranches;
        table.add("evolutions", |it| ColumnValue::Evolutions(&it.evolutions));
        table.detail = Detail::OpenBranches;
        if options.includes_matches {
            table.add("matches", |it| ColumnValue::Matches(it.matches.as_ref()));
        }
        table.add("purification", |it| {
            ColumnValue::Purification(it.purification)
        });
        table.add_number("purification_stardust", |it| {
            Some(Number(it.purification?.stardust.into()))
        });
        table.add_number("purification_candy", |it| {
            Some(Number(it.purification?.candy.into()))
        });
        table.add_projections(options);
        table.add("warnings", |it| ColumnValue::Warnings(&it.warnings));
        table.columns
    }

    /// Parses the query parameter `fields`. Returns `None` if it is empty, and fails on an unknown name.
    pub fn parse_fields(
        text: &str,
        options: &PredictOptions,
    ) -> Result<Option<Vec<Self>>, Problem> {
        if split_list(text).next().is_none() {
            return Ok(None);
        }
        let mut columns = Self::list_all(options);
        let allowed = Vec::from_iter((columns.iter().map(|it| &*it.name)).chain(PERMANENT_NAMES));
        parse_list("fields", text, &allowed, |name| name)?;
        columns.retain(|it| split_list(text).any(|name| name.eq_ignore_ascii_case(&it.name)));
        Ok(Some(columns))
    }
}

/// Adds columns with the current `prefix` and `detail`.
struct ColumnTable {
    columns: Vec<ResponseColumn>,
    prefix: String,
    detail: Detail,
}

impl ColumnTable {
    fn add(
        &mut self,
        name: &str,
        getter: impl for<'a> Fn(&'a PredictionView<'a>) -> ColumnValue<'a> + Send + Sync + 'static,
    ) {
        self.columns.push(ResponseColumn {
            name: format!("{}{name}", self.prefix),
            detail: self.detail,
            getter: Box::new(getter),
        });
    }

    fn add_number(
        &mut self,
        name: &str,
        getter: impl Fn(&PredictionView<'_>) -> Option<Number> + Send + Sync + 'static,
    ) {
        self.add(name, move |it| ColumnValue::Number(getter(it)));
    }

    fn add_range<R: Into<[Number; 3]>>(
        &mut self,
        name: &str,
        getter: impl Fn(&PredictionView<'_>) -> Option<R> + Copy + Send + Sync + 'static,
    ) {
        for (index, suffix) in ["", "_low", "_high"].into_iter().enumerate() {
            self.add_number(&format!("{name}{suffix}"), move |it| {
                Some(getter(it)?.into()[index])
            });
        }
    }

    /// No name is an alias of an input, as `power_up_stardust` would be.
    fn add_projections(&mut self, options: &PredictOptions) {
        if options.includes_matches {
            self.prefix = "matches_".into();
            self.add_number("count", |it| {
                Some(Number(it.matches.as_ref()?.count.into()))
            });
            self.add_range("level", |it| Some(it.matches.as_ref()?.level));
            self.add_range("attack_iv", |it| Some(it.matches.as_ref()?.attack_iv));
            self.add_range("defense_iv", |it| Some(it.matches.as_ref()?.defense_iv));
            self.add_range("stamina_iv", |it| Some(it.matches.as_ref()?.stamina_iv));
            self.add_range("iv_percent", |it| Some(it.matches.as_ref()?.iv_percent));
        }
        if options.includes_hp {
            self.prefix = "evolved_".into();
            self.add_range("hp", |it| find_target(it)?.hp);
        }
        if options.target_level.is_some() {
            self.prefix = "target_".into();
            self.add_number("level", |it| Some(find_target(it)?.power_up?.level));
            self.add_range("cp", |it| Some(find_target(it)?.power_up?.cp));
            self.add_range("stardust", |it| Some(find_target(it)?.power_up?.stardust));
            self.add_range("candy", |it| Some(find_target(it)?.power_up?.candy));
            self.add_range("xl_candy", |it| Some(find_target(it)?.power_up?.xl_candy));
        }
        for &league in &options.leagues {
            self.prefix = format!("{}_", league.as_str());
            self.add("evolves_to", move |it| {
                let eligible = find_best(it, league).filter(|(_, entry)| entry.rank.is_some());
                ColumnValue::Text(eligible.map(|(species, _)| species))
            });
            self.add_number("eligible", move |it| {
                Some(find_best(it, league)?.1.eligible)
            });
            self.add("reaches_cap", move |it| {
                ColumnValue::Flag(find_best(it, league).map(|(_, entry)| entry.reaches_cap))
            });
            self.add_range("level", move |it| find_best(it, league)?.1.level);
            self.add_range("cp", move |it| find_best(it, league)?.1.cp);
            self.add_range("rank", move |it| find_best(it, league)?.1.rank);
            self.add_range("stat_product_percent", move |it| {
                find_best(it, league)?.1.stat_product_percent
            });
            self.add_range("stardust", move |it| find_best(it, league)?.1.stardust);
            self.add_range("candy", move |it| find_best(it, league)?.1.candy);
            self.add_range("xl_candy", move |it| find_best(it, league)?.1.xl_candy);
        }
        self.prefix.clear();
    }
}

/// Returns `None` if several branches are open.
fn find_target<'a>(prediction: &'a PredictionView<'a>) -> Option<&'a BranchView<'a>> {
    (prediction.evolutions.iter()).find(|it| Some(it.species) == prediction.evolves_to)
}

/// Returns the species and the entry of the open branch that `sort=rank` would put first.
fn find_best<'a>(
    prediction: &'a PredictionView<'a>,
    league: League,
) -> Option<(&'a str, &'a LeagueView)> {
    (prediction.evolutions.iter().filter(|it| it.is_open))
        .filter_map(|it| Some((it.species, it.leagues.as_ref()?.get(league)?)))
        .min_by_key(|(_, entry)| entry.sort_key)
}

impl From<ValueRange> for [Number; 3] {
    fn from(range: ValueRange) -> Self {
        [range.estimate, range.low, range.high].map(|value| Number(value.into()))
    }
}

impl From<NumberRange> for [Number; 3] {
    fn from(range: NumberRange) -> Self {
        [range.estimate, range.low, range.high]
    }
}

/// Returns the distinct values of a comma-separated query parameter. Fails on an unknown name.
pub fn parse_list<'a, T: Copy + PartialEq>(
    parameter: &str,
    text: &str,
    allowed: &[T],
    get_name: impl Fn(T) -> &'a str,
) -> Result<Vec<T>, Problem> {
    let mut values = Vec::new();
    for name in split_list(text) {
        let Some(&value) = (allowed.iter()).find(|&&it| get_name(it).eq_ignore_ascii_case(name))
        else {
            let message = message!(unknown_value: "`{parameter}` has {value}; it takes {expected}.",
                parameter, value = Quoted(name),
                expected = List::with_and(allowed.iter().map(|&value| Quoted(get_name(value)))));
            return Err(Problem::new(Code::InvalidParameter, message).with_field(parameter));
        };
        values.extend((!values.contains(&value)).then_some(value));
    }
    Ok(values)
}

fn split_list(text: &str) -> impl Iterator<Item = &str> {
    (text.split(',').map(str::trim)).filter(|name| !name.is_empty())
}
