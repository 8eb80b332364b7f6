//! One possible evolution of one row, and its effect on the candy stock.

use std::cmp::Reverse;
use std::rc::Rc;

use smallvec::SmallVec;

use crate::pokemon::{Choice, CpRange, Evolution, SpeciesId, list_choices};
use crate::service::input::{KnownField, RowError};
use crate::service::predict::{PredictRequest, Prediction, PredictionWarning, Source};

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
    /// Those of the row's prediction.
    pub warnings: Rc<[PredictionWarning<'a>]>,
}

impl<'a> Step<'a> {
    pub(super) fn compute_gain(&self) -> i64 {
        i64::from(self.predicted_cp.estimate) - i64::from(self.cp)
    }

    pub(super) fn iter_targets(&self) -> impl Iterator<Item = SpeciesId> {
        self.branches.iter().map(|branch| branch.to)
    }

    /// Returns each evolution that the player can choose, or only the row's `evolves_to`. Those with
    /// fewer requirements come first, and then the stronger ones.
    pub(super) fn list_choices(
        request: &PredictRequest,
        row: usize,
        prediction: Prediction<'a>,
    ) -> Result<Vec<Self>, RowError> {
        let (summary, evolutions) = (prediction.summary, &prediction.evolutions);
        let (species, cp) = (summary.species.zip(summary.cp))
            .filter(|_| !evolutions.is_empty())
            .ok_or(RowError::UnknownEvolution)?;
        let warnings = Rc::<[_]>::from(prediction.warnings);
        let build_step = |choice: &Choice| {
            let branches = SmallVec::from_iter(
                choice
                    .iter_indices()
                    .map(|index| evolutions[index].evolution),
            );
            let costs = branches.iter().map(|branch| {
                Cost::from_prices(
                    branch
                        .steps
                        .iter()
                        .map(|stage| stage.get_candy_cost(prediction.discounts)),
                )
            });
            let cost = costs.max().unwrap_or_default();
            let predicted_cp = choice.aggregate_ranges(|index| evolutions[index].cp);
            Self {
                row,
                source: summary.source,
                species,
                cp: cp as u32,
                branches,
                predicted_cp,
                cost,
                warnings: warnings.clone(),
            }
        };
        let target =
            (request.get_row(row)).and_then(|row| row.get_text(KnownField::EvolvesTo).ok()?);
        let mut steps = match target {
            None => Vec::from_iter(list_choices(evolutions).map(|choice| build_step(&choice))),
            Some(_) => Vec::from_iter(prediction.choice.as_ref().map(build_step)),
        };
        steps.sort_by_key(|step| {
            (
                step.branches[0].requirements.len(),
                Reverse(step.predicted_cp.estimate),
            )
        });
        Ok(steps)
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
    fn from_prices(prices: impl Iterator<Item = u32>) -> Self {
        prices
            .map(i64::from)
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
