//! The battle leagues, and the rank of each set of IVs in them.

use std::cmp::Reverse;

use super::formula::{BaseStats, Ivs, Level, LevelData, MAX_IV, Stat, StrengthTable};
use super::power_up::CostRanges;
use super::projection_range::ValueRange;

/// The cached rank tables take at most 64 MiB, which holds every species in four leagues under one
/// set of rules.
pub(super) const MAX_CACHED_RANK_TABLES: usize = (64 << 20) / size_of::<RankTable>();

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum League {
    Little,
    Great,
    Ultra,
    Master,
}

impl League {
    pub const ALL: [Self; 4] = [Self::Little, Self::Great, Self::Ultra, Self::Master];

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Returns the maximum CP, or `None` if there is no limit.
    pub fn get_cap(self) -> Option<u32> {
        [Some(500), Some(1500), Some(2500), None][self as usize]
    }
}

/// The limits under which IVs are ranked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LeagueRules {
    /// Power-ups stop at this level, and a match above it is not eligible.
    pub max_level: Level,
    /// A rank counts only the sets of IVs whose minimum is at least this.
    pub iv_floor: u8,
}

impl LeagueRules {
    pub const MAX_IV_FLOOR: u8 = MAX_IV;
}

impl Default for LeagueRules {
    fn default() -> Self {
        Self {
            max_level: Level::MAX_POWER_UP,
            iv_floor: 0,
        }
    }
}

/// The ranges over the matches whose evolved CP is within a league's cap.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LeagueEntry {
    /// The prior probability of those matches.
    pub probability: f64,
    /// The highest level within the cap, without the best buddy boost.
    pub level: ValueRange<f64>,
    pub cp: ValueRange,
    pub rank: ValueRange,
    /// Relative to rank 1. The estimate is that of the median rank.
    pub stat_product_percent: ValueRange<f64>,
    pub cost: CostRanges,
    /// The estimated CP is at least 90% of the cap, or there is no cap.
    pub reaches_cap: bool,
    /// There is no cap and the species evolves further, so a later stage is stronger at any rank.
    pub is_dominated: bool,
}

impl LeagueEntry {
    /// Lower is better: an entry that reaches the cap precedes all that do not, and `None` is last.
    pub fn get_sort_key(entry: Option<&Self>) -> u32 {
        let rank_count = Ivs::COUNT as u32;
        entry.map_or(2 * rank_count + 1, |entry| {
            entry.rank.estimate + if entry.reaches_cap { 0 } else { rank_count }
        })
    }
}

/// Returns attack × defense × ⌊HP⌋. The integer factors come first, so equal products tie exactly.
pub(super) fn compute_stat_product(stats: BaseStats, ivs: Ivs, level: &LevelData) -> f64 {
    let add_iv = |base: u16, stat| f64::from(base) + f64::from(ivs.get_iv(stat));
    let hp = f64::from(level.compute_hp(stats, ivs.get_iv(Stat::Stamina)));
    add_iv(stats.attack, Stat::Attack)
        * add_iv(stats.defense, Stat::Defense)
        * hp
        * level.multiplier.powi(2)
}

/// The level and the rank of each set of IVs of one species in one league. Its size is 12.5 KiB.
#[derive(Debug)]
pub(super) struct RankTable {
    /// The number of levels, from level 1, at which the CP is within the cap.
    level_counts: [u8; Ivs::COUNT],
    /// The number of sets of IVs with a higher stat product.
    positions: [u16; Ivs::COUNT],
    /// One bit for each set of IVs, by descending stat product: set if it meets the floor.
    floor_mask: [u64; Ivs::COUNT / 64],
    /// The maximum over the sets of IVs that meet the floor.
    pub max_stat_product: f64,
}

impl RankTable {
    pub fn new(levels: &[LevelData], key: RankKey) -> Self {
        let strengths = StrengthTable::new(key.stats).scale_by(f64::from_bits(key.factor_bits));
        let cap = key.league.get_cap().unwrap_or(u32::MAX);
        let mut table = Self {
            level_counts: [0; _],
            positions: [0; _],
            floor_mask: [0; _],
            max_stat_product: 0.0,
        };
        let (mut products, mut level_count) = (Vec::with_capacity(Ivs::COUNT), 0);
        for ivs in Ivs::iter_all() {
            let strength = strengths.get_strength(ivs);
            let is_within_cap = |level: &LevelData| level.compute_cp(strength) <= cap;
            // Consecutive IVs have similar levels, so a linear search from the last one is fastest.
            while levels.get(level_count).is_some_and(is_within_cap) {
                level_count += 1;
            }
            while !levels[..level_count].last().is_none_or(is_within_cap) {
                level_count -= 1;
            }
            table.level_counts[ivs.to_index()] = level_count as u8;
            let level = levels[..level_count.min(key.max_index + 1)].last();
            let product = level.map_or(0.0, |level| compute_stat_product(key.stats, ivs, level));
            if ivs.get_min() >= key.iv_floor {
                table.max_stat_product = table.max_stat_product.max(product);
            }
            // Non-negative floats have the same order as their bits.
            products.push((Reverse(product.to_bits()), ivs));
        }
        products.sort_unstable_by_key(|&(product, _)| product);
        let mut position = 0;
        for ties in products.chunk_by(|a, b| a.0 == b.0) {
            for (bit, &(_, ivs)) in (position..).zip(ties) {
                table.positions[ivs.to_index()] = position as u16;
                table.floor_mask[bit / 64] |=
                    u64::from(ivs.get_min() >= key.iv_floor) << (bit % 64);
            }
            position += ties.len();
        }
        table
    }

    /// Returns the number of levels, from level 1, at which the CP is within the cap.
    pub fn count_levels(&self, ivs: Ivs) -> usize {
        self.level_counts[ivs.to_index()].into()
    }

    /// Returns the number of sets of IVs with a higher stat product, whatever the floor.
    pub fn get_position(&self, ivs: Ivs) -> u32 {
        self.positions[ivs.to_index()].into()
    }

    /// Returns 1 plus the number of sets of IVs that meet the floor and have a higher stat product.
    pub fn compute_rank(&self, ivs: Ivs) -> u32 {
        let position = self.get_position(ivs) as usize;
        let words = self.floor_mask[..position / 64].iter().copied();
        let last_word = self.floor_mask[position / 64] & ((1 << (position % 64)) - 1);
        1 + words.chain([last_word]).map(u64::count_ones).sum::<u32>()
    }
}

/// All that a [`RankTable`] depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RankKey {
    pub stats: BaseStats,
    /// The bits of the factor that corrects the CP.
    pub factor_bits: u64,
    pub league: League,
    /// The index of the highest displayed level that power-ups can reach.
    pub max_index: usize,
    pub iv_floor: u8,
}
