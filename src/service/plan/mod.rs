//! The planning use case: which rows of a box to evolve with a stock of candy.

mod goal;
mod knapsack;
mod step;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashSet;

pub use self::goal::Goal;
use self::goal::{get_strength_order, select_steps};
pub use self::step::Step;
use super::input::{KnownField, RowError};
use super::predict::{Batch, OutcomeCounter};
use crate::pokemon::{Game, NameError, SpeciesId};

pub const MAX_ROWS: usize = 20_000;
pub const MAX_STOCK: u32 = 100_000;

/// The candy of each family.
pub type Stocks = BTreeMap<SpeciesId, u32>;

/// An invalid entry of the stock, with its key.
pub enum StockError<'k> {
    UnknownName(&'k str, NameError),
    TooLarge(&'k str),
    DuplicateFamily(&'k str, SpeciesId),
}

pub enum PlanError {
    TooManyRows(usize),

    Cancelled,
}

pub struct Plan<'a> {
    /// The families of the box and of the stock, in Pokédex order.
    pub families: Vec<FamilyPlan<'a>>,
    /// Each with its 0-based row index.
    pub errors: Vec<(usize, RowError)>,
}

pub struct FamilyPlan<'a> {
    pub family: SpeciesId,
    pub stock: u32,
    pub remaining_stock: i64,
    /// In an order that the stock can pay for.
    pub steps: Vec<Step<'a>>,
    /// The cheapest step of a row that is not in `steps`. Under [`Goal::CpGain`] it gains CP.
    pub next: Option<Step<'a>>,
}

/// Resolves each key, which may name any member of a family.
pub fn resolve_stocks<'k>(
    game: &Game,
    candy_by_name: &'k BTreeMap<String, u32>,
) -> Result<Stocks, StockError<'k>> {
    let mut stocks = Stocks::new();
    for (name, &stock) in candy_by_name {
        let species = game.resolve_species(name, None, None);
        let family = game[species.map_err(|error| StockError::UnknownName(name, error))?].family;
        if stock > MAX_STOCK {
            return Err(StockError::TooLarge(name));
        } else if stocks.insert(family, stock).is_some() {
            return Err(StockError::DuplicateFamily(name, family));
        }
    }
    Ok(stocks)
}

/// Plans each family separately. A rejected row affects no other.
pub fn plan_evolutions<'a>(
    game: &Game,
    batch: &Batch<'a>,
    stocks: &Stocks,
    goal: Goal,
    is_cancelled: &AtomicBool,
) -> Result<Plan<'a>, PlanError> {
    let row_count = batch.records.len();
    if row_count > MAX_ROWS {
        return Err(PlanError::TooManyRows(row_count));
    }
    let (mut steps_by_family, mut errors) =
        (vec![Vec::new(); game.list_species().len()], Vec::new());
    let mut counter = OutcomeCounter::new(batch.model);
    for row in 0..row_count {
        if is_cancelled.load(Ordering::Relaxed) {
            return Err(PlanError::Cancelled);
        }
        let result = batch.predict_row(row).and_then(|prediction| {
            let species = prediction
                .summary
                .species
                .filter(|_| !prediction.evolutions.is_empty());
            let (species, cp) = species
                .zip(prediction.summary.cp)
                .ok_or(RowError::UnknownEvolution)?;
            let steps = &mut steps_by_family[game[species].family.to_index()];
            let target = batch
                .get_row(row)
                .and_then(|row| row.get_text(KnownField::EvolvesTo).ok()?);
            Step::append_choices(
                steps,
                row,
                species,
                cp as u32,
                &prediction,
                target.is_some(),
            );
            Ok(prediction.summary.source)
        });
        counter.count_row(result.as_ref().ok().copied());
        errors.extend(result.err().map(|error| (row, error)));
    }
    let families = game
        .list_species()
        .iter()
        .zip(steps_by_family)
        .filter_map(|(family, steps)| {
            let stock = stocks
                .get(&family.index)
                .copied()
                .or((!steps.is_empty()).then_some(0))?;
            Some(plan_family(family.index, &steps, stock, goal))
        });
    Ok(Plan {
        families: families.collect(),
        errors,
    })
}

fn plan_family<'a>(
    family: SpeciesId,
    options: &[Step<'a>],
    stock: u32,
    goal: Goal,
) -> FamilyPlan<'a> {
    let steps = Vec::from_iter(
        select_steps(goal, options, stock.into())
            .into_iter()
            .cloned(),
    );
    let planned_rows = HashSet::from_iter(steps.iter().map(|step| step.row));
    let next = options
        .iter()
        .filter(|step| !planned_rows.contains(&step.row))
        .filter(|step| !matches!(goal, Goal::CpGain) || step.compute_gain() > 0)
        .min_by_key(|step| (step.cost.required, get_strength_order(step)));
    FamilyPlan {
        family,
        stock,
        remaining_stock: i64::from(stock) - steps.iter().map(|step| step.cost.net).sum::<i64>(),
        steps,
        next: next.cloned(),
    }
}
