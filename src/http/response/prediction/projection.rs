//! The API types of a prediction's optional parts: matches, HP, power-ups and leagues.

use serde::Serialize;
use utoipa::ToSchema;

use crate::http::response::number::Number;
use crate::pokemon::{League, LeagueEntry, MatchSummary, PowerUp, ValueRange};

/// A level or a percentage over all levels and IVs that match the request.
#[derive(Clone, Copy, Serialize, ToSchema)]
pub struct NumberRange {
    /// The prior-weighted median.
    #[schema(value_type = f64)]
    pub estimate: Number,
    /// The minimum.
    #[schema(value_type = f64)]
    pub low: Number,
    /// The maximum.
    #[schema(value_type = f64)]
    pub high: Number,
}

/// Rounds to two decimals.
impl From<ValueRange<f64>> for NumberRange {
    fn from(range: ValueRange<f64>) -> Self {
        let ValueRange {
            estimate,
            low,
            high,
        } = range.map(|value| Number((value * 100.0).round() / 100.0));
        Self {
            estimate,
            low,
            high,
        }
    }
}

/// The levels and IVs that match the request. `level` is without the best buddy boost.
#[derive(Serialize, ToSchema)]
pub struct Matches {
    /// The number of combinations of level and IVs.
    pub count: u32,
    pub level: NumberRange,
    pub attack_iv: ValueRange,
    pub defense_iv: ValueRange,
    pub stamina_iv: ValueRange,
    pub iv_percent: NumberRange,
}

impl From<&MatchSummary> for Matches {
    fn from(matches: &MatchSummary) -> Self {
        let [attack_iv, defense_iv, stamina_iv] = matches.ivs;
        Self {
            count: matches.count as u32,
            level: matches.level.into(),
            attack_iv,
            defense_iv,
            stamina_iv,
            iv_percent: matches.iv_percent.into(),
        }
    }
}

/// The evolution at `target_level`, and the cost of the power-ups alone. A Pokémon at or above that
/// level keeps its CP, at no cost.
#[derive(Clone, Copy, Serialize, ToSchema)]
#[schema(as = PowerUp)]
pub struct PowerUpView {
    /// `target_level`, or 40 if it is higher and the model is of July 2016.
    #[schema(value_type = f64, example = 40)]
    pub level: Number,
    pub cp: ValueRange,
    pub stardust: ValueRange,
    pub candy: ValueRange,
    pub xl_candy: ValueRange,
}

impl From<PowerUp> for PowerUpView {
    fn from(PowerUp { level, cp, cost }: PowerUp) -> Self {
        Self {
            level: Number(level.to_f64()),
            cp,
            stardust: cost.stardust,
            candy: cost.candy,
            xl_candy: cost.xl_candy,
        }
    }
}

/// An entry for each requested league.
#[derive(Serialize, ToSchema)]
pub struct Leagues {
    #[serde(skip_serializing_if = "Option::is_none")]
    little: Option<LeagueView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    great: Option<LeagueView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ultra: Option<LeagueView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    master: Option<LeagueView>,
}

impl Leagues {
    pub fn new(entries: &[(League, Option<LeagueEntry>)]) -> Self {
        let [little, great, ultra, master] = League::ALL.map(|league| {
            let (_, entry) = entries.iter().find(|entry| entry.0 == league)?;
            Some(LeagueView::new(league, entry.as_ref()))
        });
        Self {
            little,
            great,
            ultra,
            master,
        }
    }

    pub fn get(&self, league: League) -> Option<&LeagueView> {
        [&self.little, &self.great, &self.ultra, &self.master][league as usize].as_ref()
    }
}

/// The evolution at the highest level, up to `max_level`, that is within a league's cap. `rank` is 1 plus the
/// number of the sets of IVs, from `iv_floor` up, with a higher stat product, attack × defense × ⌊HP⌋. Costs are of
/// the power-ups alone. The ranges cover the eligible matches, and are null if there are none.
#[derive(Serialize, ToSchema)]
#[schema(as = LeagueEntry)]
pub struct LeagueView {
    /// The maximum CP; null for `master`.
    #[schema(required, example = 1500)]
    cap: Option<u32>,
    /// The probability that the evolved CP is within the cap.
    #[schema(value_type = f64, minimum = 0, maximum = 1)]
    pub eligible: Number,
    /// Whether the estimated `cp` is at least 90% of the cap; always true for `master`.
    pub reaches_cap: bool,
    #[schema(required)]
    pub level: Option<NumberRange>,
    #[schema(required)]
    pub cp: Option<ValueRange>,
    #[schema(required)]
    pub rank: Option<ValueRange>,
    #[schema(required)]
    pub stat_product_percent: Option<NumberRange>,
    #[schema(required)]
    pub stardust: Option<ValueRange>,
    #[schema(required)]
    pub candy: Option<ValueRange>,
    #[schema(required)]
    pub xl_candy: Option<ValueRange>,
    #[serde(skip)]
    pub sort_key: u32,
}

impl LeagueView {
    pub fn new(league: League, entry: Option<&LeagueEntry>) -> Self {
        Self {
            cap: league.get_cap(),
            eligible: Number(entry.map_or(0.0, |it| it.probability)),
            reaches_cap: entry.map_or(league.get_cap().is_none(), |it| it.reaches_cap),
            sort_key: LeagueEntry::get_sort_key(entry),
            level: entry.map(|it| it.level.into()),
            cp: entry.map(|it| it.cp),
            rank: entry.map(|it| it.rank),
            stat_product_percent: entry.map(|it| it.stat_product_percent.into()),
            stardust: entry.map(|it| it.cost.stardust),
            candy: entry.map(|it| it.cost.candy),
            xl_candy: entry.map(|it| it.cost.xl_candy),
        }
    }
}
