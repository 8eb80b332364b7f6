//! The battle leagues, and the rank of each set of IVs in them.

use std::cmp::Reverse;
use std::sync::OnceLock;

use super::evolution::Evolution;
use super::formula::{BaseStats, Ivs, Level, LevelData, Stat};
use super::power_up::CostRanges;
use super::projection_range::ValueRange;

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

/// The level and the rank of each set of IVs of one species in one league. Its size is 12 KiB.
#[derive(Debug)]
pub(super) struct RankTable {
    /// The number of levels, from level 1, at which the CP is within the cap.
    level_counts: [u8; Ivs::COUNT],
    ranks: [u16; Ivs::COUNT],
    pub max_stat_product: f64,
}

impl RankTable {
    /// `max_index` is that of the highest displayed level that power-ups can reach.
    fn new(levels: &[LevelData], evolution: &Evolution, league: League, max_index: usize) -> Self {
        let cap = league.get_cap().unwrap_or(u32::MAX);
        let mut table = Self {
            level_counts: [0; _],
            ranks: [0; _],
            max_stat_product: 0.0,
        };
        let (mut products, mut level_count) = (Vec::with_capacity(Ivs::COUNT), 0);
        for ivs in Ivs::iter_all() {
            let strength = evolution.strengths.get_strength(ivs);
            let is_within_cap = |level: &LevelData| level.compute_cp(strength) <= cap;
            // Consecutive IVs have similar levels, so a linear search from the last one is fastest.
            while levels.get(level_count).is_some_and(is_within_cap) {
                level_count += 1;
            }
            while !levels[..level_count].last().is_none_or(is_within_cap) {
                level_count -= 1;
            }
            table.level_counts[ivs.to_index()] = level_count as u8;
            let level = levels[..level_count.min(max_index + 1)].last();
            let product = level.map_or(0.0, |level| {
                compute_stat_product(evolution.stats, ivs, level)
            });
            table.max_stat_product = table.max_stat_product.max(product);
            // Non-negative floats have the same order as their bits.
            products.push((Reverse(product.to_bits()), ivs.to_index()));
        }
        products.sort_unstable_by_key(|&(product, _)| product);
        let mut rank = 1;
        for ties in products.chunk_by(|a, b| a.0 == b.0) {
            ties.iter()
                .for_each(|&(_, index)| table.ranks[index] = rank);
            rank += ties.len() as u16;
        }
        table
    }

    /// Returns the number of levels, from level 1, at which the CP is within the cap.
    pub fn count_levels(&self, ivs: Ivs) -> usize {
        self.level_counts[ivs.to_index()].into()
    }

    /// Returns 1 plus the number of sets of IVs with a higher stat product.
    pub fn get_rank(&self, ivs: Ivs) -> u32 {
        self.ranks[ivs.to_index()].into()
    }
}

/// One species' tables in one game version: for each league, without and with the best buddy boost.
/// Each is built on first use, so a species needs at most 96 KiB.
#[derive(Debug, Default)]
pub(super) struct RankTables([[OnceLock<Box<RankTable>>; 2]; League::ALL.len()]);

impl RankTables {
    /// `evolution` leads to this species. `max_level` must be that of the game version, and `boost`
    /// is the number of half levels that a best buddy adds.
    pub fn get_table(
        &self,
        levels: &[LevelData],
        evolution: &Evolution,
        league: League,
        (max_level, boost): (Level, usize),
    ) -> &RankTable {
        let max_index = max_level.to_index() + boost;
        self.0[league as usize][usize::from(boost > 0)]
            .get_or_init(|| Box::new(RankTable::new(levels, evolution, league, max_index)))
    }
}
