//! The values that a player observes of one Pokémon.
//!
//! A `cp` or `hp` of 10 stands for 10 or less. Without `cp`, it is computed if the other inputs
//! determine it; otherwise it is null, and the ranges span the levels. Shadow and purified stardust
//! costs are 1.2 and 0.9 times the base cost, ±1. `purified` sets no minimum IV, since a trade
//! rerolls them.

use std::ops::RangeInclusive;

use super::evolution::{CandyDiscounts, Gender};
use super::formula::{Ivs, Level, MAX_IV, MIN_CP, MIN_HP, PowerUpCost, Stat};

/// The valid values of `cp`. The upper bound is far above any species' maximum.
pub const CP_RANGE: RangeInclusive<u32> = MIN_CP..=10_000;
const HP_RANGE: RangeInclusive<u32> = MIN_HP..=1_000;
const STARDUST_RANGE: RangeInclusive<u32> = 1..=100_000;
/// The minimum IV sums for an appraisal of 1 to 4 stars.
const MIN_STAR_SUMS: [u8; 4] = [23, 30, 37, 45];
const MIN_LUCKY_IV: u8 = 12;
const SHADOW_COST_FACTOR: f32 = 1.2;
const PURIFIED_COST_FACTOR: f32 = 0.9;
const LUCKY_STARDUST_FACTOR: f32 = 0.5;

/// An unvalidated [`Observation`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RawObservation {
    /// Optional if all three IVs are given.
    pub cp: Option<f64>,
    pub hp: Option<f64>,
    /// The displayed cost of the next power-up.
    pub stardust: Option<f64>,
    /// Equal to `level_max` for an exact level.
    pub level_min: Option<f64>,
    pub level_max: Option<f64>,
    /// Attack, defense and stamina.
    pub ivs: [Option<f64>; 3],
    pub stars: Option<f64>,
    pub lucky: bool,
    pub shadow: bool,
    pub purified: bool,
    /// The results are those after purifying. Requires `shadow`.
    pub purify: bool,
    /// Implied by `lucky`.
    pub traded: bool,
    /// CP and HP are displayed one level higher. The level and stardust are the unboosted ones.
    pub best_buddy: bool,
    pub gender: Option<Gender>,
    /// The Pokémon may be any form of its species.
    pub is_form_unknown: bool,
}

/// Each value is in range. Together they may still match no level and IVs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Observation {
    /// `None` only if all three IVs are known.
    pub cp: Option<u32>,
    pub hp: Option<u32>,
    pub stardust: Option<u32>,
    pub level_min: Level,
    pub level_max: Level,
    pub ivs: [Option<u8>; 3],
    pub stars: Option<u8>,
    pub lucky: bool,
    pub shadow: bool,
    pub purified: bool,
    pub purify: bool,
    pub traded: bool,
    pub best_buddy: bool,
    pub gender: Option<Gender>,
    pub is_form_unknown: bool,
}

/// A value that is invalid for every species.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ObservationError {
    /// The value is not an integer in `allowed`.
    OutOfRange {
        field: &'static str,
        allowed: RangeInclusive<u32>,
    },
    /// Neither the CP nor all three IVs are given.
    MissingCp,
    /// `purify` is set, but `shadow` is not.
    NotShadow,
    InvalidLevel,
    LevelsReversed {
        min: Level,
        max: Level,
    },
    /// `flag` is set on a shadow Pokémon, which cannot have it.
    IncompatibleWithShadow {
        flag: &'static str,
    },
}

impl RawObservation {
    /// Fails on a CP that the game cannot display.
    pub fn parse_cp(cp: f64) -> Result<u32, ObservationError> {
        parse_integer("cp", cp, CP_RANGE)
    }

    /// # Errors
    /// If a number is out of its range, the CP is required but absent, or the flags contradict each other.
    pub fn validate(&self) -> Result<Observation, ObservationError> {
        let parse_optional = |field, value: Option<f64>, allowed| {
            value
                .map(|value| parse_integer(field, value, allowed))
                .transpose()
        };
        let parse_byte = |field, value, max: u8| {
            Ok(parse_optional(field, value, 0..=max.into())?.map(|value| value as u8))
        };
        let parse_iv =
            |stat: Stat| parse_byte(stat.get_field_name(), self.ivs[stat as usize], MAX_IV);
        let parse_level = |number: Option<f64>, default| {
            number
                .map_or(Some(default), Level::new)
                .ok_or(ObservationError::InvalidLevel)
        };
        if self.cp.is_none() && self.ivs.contains(&None) {
            return Err(ObservationError::MissingCp);
        }
        let observation = Observation {
            cp: self.cp.map(Self::parse_cp).transpose()?,
            hp: parse_optional("hp", self.hp, HP_RANGE)?,
            stardust: parse_optional("stardust", self.stardust, STARDUST_RANGE)?,
            level_min: parse_level(self.level_min, Level::MIN)?,
            level_max: parse_level(self.level_max, Level::MAX)?,
            ivs: [
                parse_iv(Stat::Attack)?,
                parse_iv(Stat::Defense)?,
                parse_iv(Stat::Stamina)?,
            ],
            stars: parse_byte("stars", self.stars, MIN_STAR_SUMS.len() as u8)?,
            lucky: self.lucky,
            shadow: self.shadow,
            purified: self.purified,
            purify: self.purify,
            traded: self.traded || self.lucky,
            best_buddy: self.best_buddy,
            gender: self.gender,
            is_form_unknown: self.is_form_unknown,
        };
        // Only a trade makes a Pokémon lucky, and a shadow Pokémon cannot be traded.
        let flags = [
            ("lucky", self.lucky),
            ("purified", self.purified),
            ("traded", self.traded),
        ];
        if observation.level_min > observation.level_max {
            Err(ObservationError::LevelsReversed {
                min: observation.level_min,
                max: observation.level_max,
            })
        } else if let Some((flag, _)) = flags.into_iter().find(|flag| self.shadow && flag.1) {
            Err(ObservationError::IncompatibleWithShadow { flag })
        } else if self.purify && !self.shadow {
            Err(ObservationError::NotShadow)
        } else {
            Ok(observation)
        }
    }
}

fn parse_integer(
    field: &'static str,
    value: f64,
    allowed: RangeInclusive<u32>,
) -> Result<u32, ObservationError> {
    let integer = value as u32;
    if f64::from(integer) == value && allowed.contains(&integer) {
        Ok(integer)
    } else {
        Err(ObservationError::OutOfRange { field, allowed })
    }
}

pub(super) fn count_stars(ivs: Ivs) -> u8 {
    let sum = ivs.get_sum();
    MIN_STAR_SUMS.iter().map(|&min| u8::from(sum >= min)).sum()
}

impl Observation {
    /// Returns whether it is still a shadow Pokémon in the results.
    pub fn remains_shadow(&self) -> bool {
        self.shadow && !self.purify
    }

    /// A `cp` outside [`CP_RANGE`] matches no Pokémon, or counts as 10 if it is lower.
    pub fn from_cp(cp: u32) -> Self {
        Self {
            cp: Some(cp.clamp(MIN_CP, CP_RANGE.end() + 1)),
            hp: None,
            stardust: None,
            level_min: Level::MIN,
            level_max: Level::MAX,
            ivs: [None; 3],
            stars: None,
            lucky: false,
            shadow: false,
            purified: false,
            purify: false,
            traded: false,
            best_buddy: false,
            gender: None,
            is_form_unknown: false,
        }
    }

    pub fn get_discounts(&self) -> CandyDiscounts {
        CandyDiscounts {
            purified: self.purified || self.purify,
            traded: self.traded,
        }
    }

    /// Returns the row of the CP index, or `None` if an input that it ignores restricts the level or
    /// IVs. The rows below CP 10 hold CP 10 with HP 10 to 19, which have thousands of candidates.
    pub(super) fn find_index_key(&self) -> Option<u32> {
        let Self {
            hp,
            shadow,
            purified,
            traded,
            gender,
            is_form_unknown,
            ..
        } = *self;
        let indexed = Self {
            hp,
            shadow,
            purified,
            traded,
            gender,
            is_form_unknown,
            ..Self::from_cp(self.cp?)
        };
        match hp {
            _ if *self != indexed => None,
            None => self.cp,
            Some(hp) => hp
                .checked_sub(MIN_HP)
                .filter(|&row| self.cp == Some(MIN_CP) && row < MIN_CP),
        }
    }

    pub(super) fn get_exact_ivs(&self) -> Option<Ivs> {
        Some(Ivs::new([self.ivs[0]?, self.ivs[1]?, self.ivs[2]?]))
    }

    /// Purification raises each IV by 2, but sets no minimum: a later trade rerolls the IVs.
    pub(super) fn get_min_iv(&self) -> u8 {
        if self.lucky { MIN_LUCKY_IV } else { 0 }
    }

    /// Returns the number of half levels by which the displayed level exceeds the actual one.
    pub(super) fn count_boost_steps(&self) -> usize {
        if self.best_buddy { 2 } else { 0 }
    }

    /// Applies the shadow, purified and lucky factors to the base cost of one power-up. Like the
    /// game, it multiplies in 32 bits and rounds up.
    pub(super) fn adjust_cost(&self, base: PowerUpCost) -> PowerUpCost {
        let factor = match (self.shadow, self.purified) {
            (true, _) => SHADOW_COST_FACTOR,
            (false, true) => PURIFIED_COST_FACTOR,
            (false, false) if self.lucky => 1.0,
            (false, false) => return base,
        };
        let lucky_factor = if self.lucky {
            LUCKY_STARDUST_FACTOR
        } else {
            1.0
        };
        let scale = |cost: u32, factor: f32| (cost as f32 * factor).ceil() as u32;
        PowerUpCost {
            stardust: scale(base.stardust, factor * lucky_factor),
            candy: scale(base.candy, factor),
            xl_candy: scale(base.xl_candy, factor),
        }
    }

    /// Returns whether the observed stardust, if any, matches the `base` cost of a level.
    pub(super) fn matches_stardust(&self, base: Option<PowerUpCost>) -> bool {
        // Apps round the shadow and purified costs in either direction.
        let tolerance = u32::from(self.shadow || self.purified);
        self.stardust.is_none_or(|observed| {
            base.is_some_and(|base| self.adjust_cost(base).stardust.abs_diff(observed) <= tolerance)
        })
    }
}
