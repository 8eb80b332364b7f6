//! The planning use case: which rows of a box to evolve and power up within a budget.

mod candidate;
mod family;
mod goal;
mod knapsack;
mod league;
mod options;
mod step;

use std::collections::BTreeMap;

use self::candidate::{CandidateBuilder, resolve_row_identity};
pub use self::family::FamilyPlan;
pub use self::goal::Goal;
use self::goal::select_steps;
pub use self::options::{PlanOptions, resolve_stocks};
pub use self::step::Step;
use super::input::RowError;
use super::predict::{Batch, Checkpoint, Detail, OutcomeCounter, PredictRequest};
use crate::problem::{Locale, Problem};

pub struct Plan<'a> {
    pub goal: Goal,
    /// In Pokédex order.
    pub families: Vec<FamilyPlan<'a>>,
    /// `None` if there is no limit.
    pub remaining_stardust: Option<u32>,
    /// Each with its 0-based row index.
    pub errors: Vec<(usize, RowError)>,
}

/// A rejected row affects no other. A league goal requires that `request` asks for that league.
pub fn plan_evolutions<'a>(
    locale: Locale<'a>,
    request: &'a PredictRequest,
    options: &PlanOptions,
    checkpoint: Checkpoint<'_>,
) -> Result<Plan<'a>, Problem> {
    let (game, row_count) = (locale.game, request.table.get_row_count());
    options.validate(locale, row_count)?;
    let batch = &Batch::for_request(game, request)?;
    let builder = CandidateBuilder {
        request,
        options,
        batch,
    };
    let named_families = options.stocks.keys().chain(options.xl_stocks.keys());
    let mut candidates = BTreeMap::from_iter(named_families.map(|&id| (id, Vec::new())));
    let (mut errors, mut counter) = (Vec::new(), OutcomeCounter::new(&request.model));
    for row in (0..row_count).filter(|row| !options.excluded_rows.contains(&(row + 1))) {
        checkpoint()?;
        let prediction = batch.predict_row(row, Detail::AllBranches);
        let summary = prediction.as_ref().ok().map(|it| it.summary);
        let species = (summary.and_then(|it| it.species))
            .or_else(|| resolve_row_identity(request, row)?.species?.result.ok());
        let family = species.map(|species| game[species].family);
        if family.is_some_and(|family| !options.includes_family(family)) {
            continue;
        }
        let result = prediction.and_then(|prediction| builder.list_candidates(row, prediction));
        counter.count_row(summary.filter(|_| result.is_ok()).map(|it| it.source));
        match (result, family) {
            (Ok(steps), Some(family)) => candidates.entry(family).or_default().extend(steps),
            (result, _) => errors.extend(result.err().map(|error| (row, error))),
        }
    }
    let families = candidates.keys().map(|&id| FamilyPlan::new(id, options));
    let mut plan = Plan {
        goal: options.goal,
        families: families.collect(),
        remaining_stardust: options.stardust,
        errors,
    };
    let candidates = Vec::from_iter(candidates.into_values());
    select_steps(&mut plan, &candidates);
    for (family, candidates) in plan.families.iter_mut().zip(&candidates) {
        family.finish(candidates, options.goal, request);
    }
    Ok(plan)
}
