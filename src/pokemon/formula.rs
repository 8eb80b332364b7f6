//! The game's formula. With base stats A, D, S, IVs a, d, s and the level's multiplier m:
//!
//! ```text
//! CP = max(10, ⌊(A + a) · √(D + d) · √(S + s) · m² / 10⌋)
//! HP = max(10, ⌊(S + s) · m⌋)
//! ```
//!
//! The part of CP that does not depend on the level is called *strength* here.
//!
//! At half levels the game's multiplier differs from the table's in the eighth digit. A CP within
//! 0.001 of an integer is therefore accepted on either side of it, and widens `low..high` likewise.

use std::{array, fmt};

use serde::{Deserialize, Serialize, Serializer};

use super::projection_range::ValueRange;

/// The game displays any lower CP as this value.
pub const MIN_CP: u32 = 10;
pub(super) const MIN_HP: u32 = 10;
pub(super) const MAX_IV: u8 = 15;
pub(super) const IV_VALUES: usize = MAX_IV as usize + 1;

/// The game's half-level multipliers differ from the table's in the eighth digit, so a CP within
/// this distance of an integer may be displayed on either side of it.
const HALF_LEVEL_TOLERANCE: f64 = 0.001;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BaseStats {
    pub attack: u16,
    pub defense: u16,
    pub stamina: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stat {
    Attack,
    Defense,
    Stamina,
}

impl Stat {
    pub const ALL: [Self; 3] = [Self::Attack, Self::Defense, Self::Stamina];

    /// Returns the request field of this stat's IV.
    pub fn get_field_name(self) -> &'static str {
        ["attack_iv", "defense_iv", "stamina_iv"][self as usize]
    }
}

/// Three IVs in four bits each. The top four bits hold their minimum.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Ivs(u16);

impl Ivs {
    pub const COUNT: usize = IV_VALUES.pow(3);
    /// The number of distinct sums of three IVs.
    pub const SUM_COUNT: usize = 3 * MAX_IV as usize + 1;
    pub const MIN: Self = Self(0);
    pub const MAX: Self = Self(u16::MAX);

    /// `values` are attack, defense and stamina, each at most [`MAX_IV`].
    pub fn new(values: [u8; 3]) -> Self {
        let [attack, defense, stamina] = values.map(u16::from);
        Self(attack | defense << 4 | stamina << 8 | attack.min(defense).min(stamina) << 12)
    }

    pub fn iter_all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self::from_index)
    }

    /// The inverse of [`Self::to_index`]. Higher bits are ignored.
    pub fn from_index(index: usize) -> Self {
        Self::new([index, index >> 4, index >> 8].map(|bits| bits as u8 & MAX_IV))
    }

    /// Returns the position in [`Self::iter_all`].
    pub fn to_index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    pub fn get_iv(self, stat: Stat) -> u8 {
        (self.0 >> (4 * stat as u16)) as u8 & MAX_IV
    }

    /// Adds `bonus` to each IV, up to [`MAX_IV`].
    pub fn add_bonus(self, bonus: u8) -> Self {
        match bonus {
            0 => self,
            _ => Self::new(Stat::ALL.map(|stat| (self.get_iv(stat) + bonus).min(MAX_IV))),
        }
    }

    pub fn get_min(self) -> u8 {
        (self.0 >> 12) as u8
    }

    pub fn get_max(self) -> u8 {
        self.get_iv(Stat::Attack)
            .max(self.get_iv(Stat::Defense))
            .max(self.get_iv(Stat::Stamina))
    }

    /// Returns the number of IVs that equal the maximum.
    pub fn count_maxima(self) -> u8 {
        Stat::ALL
            .map(|stat| u8::from(self.get_iv(stat) == self.get_max()))
            .iter()
            .sum()
    }

    pub fn get_sum(self) -> u8 {
        self.get_iv(Stat::Attack) + self.get_iv(Stat::Defense) + self.get_iv(Stat::Stamina)
    }
}

/// A level from 1 to 51, in steps of 0.5.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(u8);

impl Level {
    pub const MIN: Self = Self(0);
    pub const MAX: Self = Self(100);
    /// The highest level that power-ups reach.
    pub const MAX_POWER_UP: Self = Self(98);
    pub const FORTY: Self = Self(78);
    /// Purification raises a lower level to 25.
    pub(super) const MIN_PURIFIED: Self = Self(48);
    pub(super) const COUNT: usize = Self::MAX.to_index() + 1;

    /// Returns `None` unless `number` is from 1 to 51 and a multiple of 0.5.
    pub fn new(number: f64) -> Option<Self> {
        let level = Self(((number - 1.0) * 2.0) as u8);
        (level <= Self::MAX && level.to_f64() == number).then_some(level)
    }

    pub fn to_f64(self) -> f64 {
        1.0 + f64::from(self.0) / 2.0
    }

    pub fn list_all() -> [Self; Self::COUNT] {
        array::from_fn(|index| Self(index as u8))
    }

    pub(super) fn is_integer(self) -> bool {
        self.0.is_multiple_of(2)
    }

    pub(super) const fn to_index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_f64().fmt(f)
    }
}

impl Serialize for Level {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.to_f64())
    }
}

/// The prior-weighted median and the extremes of a CP.
pub type CpRange = ValueRange;

impl CpRange {
    /// Returns the displayed CPs of the values in `start..end`, with `estimate` rounded.
    pub(super) fn from_bounds(start: f64, estimate: f64, end: f64) -> Self {
        let estimate = round_cp(estimate + 0.5);
        Self {
            estimate,
            low: round_cp(start).min(estimate),
            high: round_cp(end.ceil() - 1.0).max(estimate),
        }
    }
}

/// The cost of one power-up, which raises the level by 0.5.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PowerUpCost {
    pub stardust: u32,
    pub candy: u32,
    pub xl_candy: u32,
}

/// The formula's constants at one level.
#[derive(Debug, Clone, Copy)]
pub(super) struct LevelData {
    pub level: Level,
    /// The base cost of the next power-up; `None` from level 50.
    pub power_up: Option<PowerUpCost>,
    pub multiplier: f64,
    cp_per_strength: f64,
    strength_per_cp: f64,
    tolerance: f64,
}

impl LevelData {
    pub fn new(level: Level, multiplier: f64, power_up: Option<PowerUpCost>) -> Self {
        let cp_per_strength = multiplier * multiplier / 10.0;
        Self {
            level,
            power_up,
            multiplier,
            cp_per_strength,
            strength_per_cp: cp_per_strength.recip(),
            tolerance: if level.is_integer() {
                0.0
            } else {
                HALF_LEVEL_TOLERANCE
            },
        }
    }

    pub fn compute_cp(&self, strength: f64) -> u32 {
        round_cp(strength * self.cp_per_strength)
    }

    /// Returns the lowest CP that the game may display for `strength`.
    pub fn compute_min_cp(&self, strength: f64) -> u32 {
        round_cp(strength * self.cp_per_strength - self.tolerance)
    }

    /// Returns the highest CP that the game may display for `strength`.
    pub fn compute_max_cp(&self, strength: f64) -> u32 {
        round_cp(strength * self.cp_per_strength + self.tolerance)
    }

    /// Returns the strengths for which the game may display `cp`.
    pub fn get_strength_range(&self, cp: u32) -> std::ops::Range<f64> {
        let start = if cp <= MIN_CP {
            0.0
        } else {
            f64::from(cp) - self.tolerance
        };
        let end = f64::from(cp) + 1.0 + self.tolerance;
        start * self.strength_per_cp..end * self.strength_per_cp
    }

    pub fn compute_hp(&self, stats: BaseStats, stamina_iv: u8) -> u32 {
        let stamina = f64::from(stats.stamina) + f64::from(stamina_iv);
        ((stamina * self.multiplier) as u32).max(MIN_HP)
    }
}

fn round_cp(exact: f64) -> u32 {
    (exact as u32).max(MIN_CP)
}

/// A level and IVs that match an observation.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate<'g> {
    /// The level without the best buddy boost.
    pub level: Level,
    /// The level at which the game displays CP and HP.
    pub displayed: &'g LevelData,
    pub ivs: Ivs,
    /// The stats of the candidate's form, before it evolves.
    pub stats: BaseStats,
}

impl Candidate<'_> {
    /// Returns the displayed HP as a species with `stats`.
    pub fn compute_hp(&self, stats: BaseStats) -> u32 {
        self.displayed
            .compute_hp(stats, self.ivs.get_iv(Stat::Stamina))
    }
}

/// A species' three factors of strength, precomputed for every IV.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct StrengthTable([[f64; IV_VALUES]; 3]);

impl StrengthTable {
    pub fn new(stats: BaseStats) -> Self {
        let add_ivs = |base: u16| array::from_fn(|iv| f64::from(base) + iv as f64);
        Self([
            add_ivs(stats.attack),
            add_ivs(stats.defense).map(f64::sqrt),
            add_ivs(stats.stamina).map(f64::sqrt),
        ])
    }

    /// Returns the minimum and maximum ratio of this strength to `other` at equal IVs. Each factor's
    /// ratio is monotonic in its IV, so the extremes are at IV 0 or 15.
    pub fn compute_ratio_bounds(&self, other: &Self) -> (f64, f64) {
        self.0
            .iter()
            .zip(&other.0)
            .fold((1.0, 1.0), |(min, max), (own, other)| {
                let [a, b] = [0, IV_VALUES - 1].map(|iv| own[iv] / other[iv]);
                (min * a.min(b), max * a.max(b))
            })
    }

    pub fn scale_by(&self, factor: f64) -> Self {
        let [attack, defense, stamina] = self.0;
        Self([attack.map(|it| it * factor), defense, stamina])
    }

    /// Returns the ratio of this strength to `other` at the median IVs.
    pub fn compute_typical_ratio(&self, other: &Self) -> f64 {
        let ivs = Ivs::new([MAX_IV.div_ceil(2); 3]);
        self.get_strength(ivs) / other.get_strength(ivs)
    }

    pub fn get_strength(&self, ivs: Ivs) -> f64 {
        let get_factor = |stat: Stat| self.0[stat as usize][usize::from(ivs.get_iv(stat))];
        get_factor(Stat::Attack) * get_factor(Stat::Defense) * get_factor(Stat::Stamina)
    }
}
