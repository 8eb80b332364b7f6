//! Selects the steps of a league goal, for which all families share the stardust.
//!
//! A candidate is a row with one evolution, or as it is, whose league entry has `eligible` 1 and
//! `reaches_cap`. A branch that the game picks is a candidate only if the row's `evolves_to` names
//! it, and in `master` only final forms are. Candidates are taken by estimated rank, then stardust,
//! then row, if their `high` costs can be paid: each row once, and one for each resulting species.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::Plan;
use super::step::Step;

/// Adds the affordable `candidates` of each family, best rank first: at most one for each row, and
/// one for each resulting species.
pub(super) fn select_league_steps<'a>(plan: &mut Plan<'a>, candidates: &[Vec<Step<'a>>]) {
    let mut ranked = Vec::new();
    for (index, steps) in candidates.iter().enumerate() {
        ranked.extend(
            steps
                .iter()
                .filter_map(|step| Some((index, step, step.league.as_deref()?))),
        );
    }
    ranked.sort_by_cached_key(|(_, step, entry)| {
        (
            entry.rank.estimate,
            entry.cost.stardust.estimate,
            step.row,
            Reverse(entry.cp.estimate),
        )
    });
    let (mut rows, mut species) = (HashSet::default(), HashSet::default());
    for (index, step, entry) in ranked {
        let family = &mut plan.families[index];
        let (xl_candy, stardust) = (entry.cost.xl_candy.high, entry.cost.stardust.high);
        if step.compute_total_cost().required <= family.remaining_stock
            && xl_candy <= family.remaining_xl_stock
            && plan
                .remaining_stardust
                .is_none_or(|stock| stardust <= stock)
            && !rows.contains(&step.row)
            && species.insert(step.branches[0].to)
        {
            rows.insert(step.row);
            family.add_step(step);
            family.remaining_xl_stock -= xl_candy;
            plan.remaining_stardust = plan.remaining_stardust.map(|stock| stock - stardust);
        }
    }
}
