//! One possible evolution of one row, and its effect on the candy stock.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::pokemon::{CandyDiscounts, CpRange, Evolution, LeagueEntry, Observation, SpeciesId};
use crate::service::predict::{PredictionWarning, Source};

/// Each stage of an evolution returns this much candy after it is paid for.
const CANDY_REFUND: i64 = 1;

#[derive(Debug, Clone)]
pub struct Step<'a> {
    /// The 0-based index in the box.
    pub row: usize,
    pub source: Source,
    pub species: SpeciesId,
    pub cp: u32,
    /// Several if the game picks the branch. Never empty.
    pub branches: SmallVec<&'a Evolution, 1>,
    pub predicted_cp: CpRange,
    /// That of the most expensive branch.
    pub cost: Cost,
    /// Set under a league goal.
    pub league: Option<Box<LeagueEntry>>,
    /// Those of the row's prediction.
    pub warnings: Rc<[PredictionWarning<'a>]>,
    /// Set in a finished plan, unless a regression predicted a row that has an invalid optional input.
    pub observation: Option<Observation>,
    /// The 0-based row of an earlier step that may be the same Pokémon.
    pub duplicate_row: Option<usize>,
}

impl Step<'_> {
    pub(super) fn compute_gain(&self) -> i64 {
        i64::from(self.predicted_cp.estimate) - i64::from(self.cp)
    }

    pub(super) fn iter_targets(&self) -> impl Iterator<Item = SpeciesId> {
        self.branches.iter().map(|branch| branch.to)
    }

    /// Returns the cost of evolving and then powering up, at the upper bound of its range.
    pub fn compute_total_cost(&self) -> Cost {
        let candy = self.league.as_ref().map_or(0, |it| it.cost.candy.high);
        let net = self.cost.net + i64::from(candy);
        Cost {
            required: self.cost.required.max(net),
            net,
            ..self.cost
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    /// The minimum stock that pays for every stage in turn.
    pub required: i64,
    /// The price minus the refunds. It is negative for a free evolution.
    pub net: i64,
    pub stage_count: i64,
}

impl Cost {
    pub(super) fn new(evolution: &Evolution, discounts: CandyDiscounts) -> Self {
        (evolution.steps.iter())
            .map(|stage| i64::from(stage.get_candy_cost(discounts)))
            .fold(Self::default(), |cost, price| Self {
                required: cost.required.max(cost.net + price),
                net: cost.net + price - CANDY_REFUND,
                stage_count: cost.stage_count + 1,
            })
    }

    /// Returns the price of all stages, without the refunds.
    pub fn get_price(self) -> i64 {
        self.net + self.stage_count * CANDY_REFUND
    }

    pub(super) fn is_free(self) -> bool {
        self.required == 0
    }

    /// Returns the refunds that arrive after the last payment, and so cannot contribute to it.
    pub(super) fn get_late_refund(self) -> i64 {
        self.required - self.net
    }
}
