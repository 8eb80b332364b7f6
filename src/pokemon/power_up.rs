//! The total cost of powering up from one level to another.

use std::sync::OnceLock;

use super::formula::{Level, LevelData, PowerUpCost};
use super::game::Game;
use super::observation::Observation;
use super::projection_range::ValueRange;

/// The cost of power-ups alone, without that of the evolution.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CostRanges {
    pub stardust: ValueRange,
    pub candy: ValueRange,
    pub xl_candy: ValueRange,
}

/// The cost of reaching each level from level 1, for one combination of cost factors.
#[derive(Debug)]
pub(super) struct CostTable(Box<[PowerUpCost]>);

impl CostTable {
    fn new(levels: &[LevelData], observation: &Observation) -> Self {
        let mut total = PowerUpCost::default();
        let totals = levels.iter().map(|level| {
            let (previous, cost) = (
                total,
                observation.adjust_cost(level.power_up.unwrap_or_default()),
            );
            total.stardust = total.stardust.saturating_add(cost.stardust);
            total.candy = total.candy.saturating_add(cost.candy);
            total.xl_candy = total.xl_candy.saturating_add(cost.xl_candy);
            previous
        });
        Self(totals.collect())
    }

    /// Returns zero if `from` is at or above `to`.
    pub fn compute_cost(&self, from: Level, to: Level) -> PowerUpCost {
        let (start, end) = (self.0[from.to_index()], self.0[to.max(from).to_index()]);
        PowerUpCost {
            stardust: end.stardust - start.stardust,
            candy: end.candy - start.candy,
            xl_candy: end.xl_candy - start.xl_candy,
        }
    }
}

/// A table for each combination of shadow, purified and lucky, built on first use.
pub(super) type CostTables = [[[OnceLock<CostTable>; 2]; 2]; 2];

impl Game {
    pub(super) fn get_cost_table(&self, observation: &Observation) -> &CostTable {
        let observation = &Observation {
            shadow: observation.remains_shadow(),
            purified: observation.get_discounts().purified,
            ..*observation
        };
        let [shadow, purified, lucky] =
            [observation.shadow, observation.purified, observation.lucky].map(usize::from);
        self.cost_tables[shadow][purified][lucky]
            .get_or_init(|| CostTable::new(&self.levels, observation))
    }
}
