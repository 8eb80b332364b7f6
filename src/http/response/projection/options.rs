//! The query parameters `include`, `target_level` and `leagues`.

use crate::pokemon::{Game, League, Level};
use crate::problem::message::{List, Quoted, message};
use crate::problem::{Code, Problem};
use crate::service::model::Model;

#[derive(Debug, Default)]
pub struct ProjectionOptions {
    pub includes_matches: bool,
    pub includes_hp: bool,
    pub target_level: Option<Level>,
    /// Distinct, in the order of the request.
    pub leagues: Vec<League>,
    /// The selected CSV headers, each with its index among all.
    pub(super) columns: Vec<(usize, String)>,
}

impl ProjectionOptions {
    /// An empty parameter is the same as an absent one. Fails with `invalid_parameter`.
    pub fn from_query(include: &str, target_level: &str, leagues: &str) -> Result<Self, Problem> {
        let included = parse_list("include", include, &["matches", "hp"], |name| name)?;
        Ok(Self {
            includes_matches: included.contains(&"matches"),
            includes_hp: included.contains(&"hp"),
            target_level: (!target_level.is_empty())
                .then(|| parse_target_level(target_level))
                .transpose()?,
            leagues: parse_list("leagues", leagues, &League::ALL, League::as_str)?,
            columns: Vec::new(),
        })
    }

    /// Returns the name of the first parameter that is set.
    pub fn find_parameter(&self) -> Option<&'static str> {
        let parameters = [
            ("include", self.includes_matches || self.includes_hp),
            ("target_level", self.target_level.is_some()),
            ("leagues", !self.leagues.is_empty()),
        ];
        parameters
            .into_iter()
            .find_map(|(name, is_set)| is_set.then_some(name))
    }

    /// Fails if a parameter is set and `model` has no formula.
    pub fn check_model(&self, model: &Model, game: &Game) -> Result<(), Problem> {
        let is_regression = |_: &_| {
            model
                .get_loaded()
                .is_ok_and(|loaded| loaded.predictor.get_formula(game).is_none())
        };
        self.find_parameter()
            .filter(is_regression)
            .map_or(Ok(()), |parameter| {
                let message = message!(no_formula: "`{parameter}` requires levels and IVs, which a \
                regression does not know. Use `?model=game`, or a calibrated model.", parameter);
                Err(Problem::new(Code::InvalidParameter, message).with_field(parameter))
            })
    }

    /// Fails if there is no league for `sort=rank`.
    pub fn check_has_league(&self) -> Result<(), Problem> {
        self.leagues.first().map(drop).ok_or_else(|| {
            let message =
                message!(no_league: "`sort=rank` requires a league, as in `leagues=great`.");
            Problem::new(Code::InvalidParameter, message).with_field("sort")
        })
    }
}

fn parse_list<T: Copy + PartialEq>(
    parameter: &str,
    text: &str,
    allowed: &[T],
    get_name: fn(T) -> &'static str,
) -> Result<Vec<T>, Problem> {
    let mut values = Vec::new();
    for name in text
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
    {
        let Some(&value) = allowed
            .iter()
            .find(|&&value| get_name(value).eq_ignore_ascii_case(name))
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

fn parse_target_level(text: &str) -> Result<Level, Problem> {
    let level = text.parse().ok().and_then(Level::new);
    level.filter(|&level| level <= Level::MAX_POWER_UP).ok_or_else(|| {
        let message = message!(invalid_level: "`target_level` is {value}; it must be from {min} to \
            {max}, in steps of 0.5.", value = Quoted(text), min = Level::MIN, max = Level::MAX_POWER_UP);
        Problem::new(Code::InvalidParameter, message).with_field("target_level")
    })
}
