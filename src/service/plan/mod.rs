//! The planning use case: which rows of a box to evolve with a stock of candy.

mod goal;
mod knapsack;
mod step;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use foldhash::HashSet;

pub use self::goal::Goal;
use self::goal::{get_strength_order, select_steps};
pub use self::step::Step;
use super::input::RowError;
use super::predict::{Batch, Detail, OutcomeCounter, PredictRequest, Source, check_cancelled};
use crate::pokemon::{Game, SpeciesId};
use crate::problem::message::{Quoted, message, truncate_text};
use crate::problem::{Code, Locale, Problem};

const MAX_ROWS: usize = 20_000;
const MAX_STOCK: u32 = 100_000;

pub struct PlanOptions {
    /// The candy of each family.
    pub stocks: BTreeMap<SpeciesId, u32>,
    pub goal: Goal,
}

pub struct Plan<'a> {
    pub goal: Goal,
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
pub fn resolve_stocks(
    locale: Locale<'_>,
    candy_by_name: &BTreeMap<String, u32>,
) -> Result<BTreeMap<SpeciesId, u32>, Problem> {
    let (game, mut stocks) = (locale.game, BTreeMap::new());
    let mut add_stock = |key: &str, stock| {
        let species = game.resolve_species(key, None, None).map_err(|error| {
            locale.describe_name_error("candy", key, &error, &game.suggest_species(key))
        })?;
        let family = game[species].family;
        let message = if stock > MAX_STOCK {
            message!(stock_too_large: "The candy of {key} must be at most {max}.",
                key = Quoted(key), max = MAX_STOCK)
        } else if stocks.insert(family, stock).is_some() {
            message!(duplicate_family: "{key} and another key of `candy` both name the {name} \
                family. Give its candy once.", key = Quoted(key), name = locale.name_species(game[family].family_namesake))
        } else {
            return Ok(());
        };
        Err(Problem::new(Code::InvalidValue, message))
    };
    for (key, &stock) in candy_by_name {
        add_stock(key, stock)
            .map_err(|it| it.with_field(format!("candy.{}", truncate_text(key))))?;
    }
    Ok(stocks)
}

/// Plans each family separately. A rejected row affects no other.
pub fn plan_evolutions<'a>(
    game: &'a Game,
    request: &'a PredictRequest,
    &PlanOptions { ref stocks, goal }: &PlanOptions,
    is_cancelled: &AtomicBool,
) -> Result<Plan<'a>, Problem> {
    let row_count = request.records.len();
    if row_count > MAX_ROWS {
        let message = message!(rows: "The box has {row_count} rows; a plan takes at most {max}. Plan \
            fewer families per request.", row_count, max = MAX_ROWS);
        return Err(Problem::new(Code::TooLarge, message));
    }
    let batch = Batch::for_request(game, request)?;
    let (mut steps_by_family, mut errors) =
        (vec![Vec::new(); game.list_species().len()], Vec::new());
    let mut counter = OutcomeCounter::new(&request.model);
    for row in 0..row_count {
        check_cancelled(is_cancelled)?;
        let result = batch
            .predict_row(row, Detail::AllBranches)
            .and_then(|prediction| {
                let source = prediction.summary.source;
                // `game` predicts only the choices that the default model lacks.
                let own_steps = (source == Source::Fallback)
                    .then(|| {
                        Step::list_choices(request, row, batch.predict_without_fallback(row)?).ok()
                    })
                    .flatten();
                for step in Step::list_choices(request, row, prediction)? {
                    let own_step = own_steps
                        .iter()
                        .flatten()
                        .find(|it| it.iter_targets().eq(step.iter_targets()));
                    let step = own_step.cloned().unwrap_or(step);
                    steps_by_family[game[step.species].family.to_index()].push(step);
                }
                Ok(source)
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
        goal,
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
