//! Selects the steps of a league goal, for which all families share the stardust.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::family::Family;
use super::step::Step;

/// Returns the steps of each family, best rank first: at most one for each row, and one for each
/// resulting species.
pub(super) fn select_league_steps<'s, 'a>(
    families: &'s [Family<'a>],
    mut stardust: Option<u32>,
) -> Vec<Vec<&'s Step<'a>>> {
    let mut candidates = Vec::new();
    for (index, family) in families.iter().enumerate() {
        let steps = family.candidates.iter();
        candidates.extend(steps.filter_map(|step| Some((index, step, step.league.as_deref()?))));
    }
    candidates.sort_by_cached_key(|(_, step, entry)| {
        (
            entry.rank.estimate,
            entry.cost.stardust.estimate,
            step.row,
            Reverse(entry.cp.estimate),
        )
    });
    let mut stocks = Vec::from_iter(families.iter().map(|it| (i64::from(it.stock), it.xl_stock)));
    let mut selected = vec![Vec::new(); families.len()];
    let (mut rows, mut species) = (HashSet::default(), HashSet::default());
    for (index, step, entry) in candidates {
        let ((stock, xl_stock), cost) = (&mut stocks[index], step.compute_total_cost());
        if cost.required <= *stock
            && entry.cost.xl_candy.high <= *xl_stock
            && stardust.is_none_or(|stardust| entry.cost.stardust.high <= stardust)
            && !rows.contains(&step.row)
            && species.insert(step.branches[0].to)
        {
            rows.insert(step.row);
            *stock -= cost.net;
            *xl_stock -= entry.cost.xl_candy.high;
            stardust = stardust.map(|stardust| stardust - entry.cost.stardust.high);
            selected[index].push(step);
        }
    }
    selected
}
