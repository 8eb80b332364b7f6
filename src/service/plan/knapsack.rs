//! An exact solver for the multiple-choice knapsack problem.
//!
//! It solves the linear relaxation greedily, which gives a feasible selection and a price per unit
//! of cost. Dynamic programming then searches the changes to that selection, and prunes each whose
//! loss at that price exceeds the gap to the relaxation's optimum.

use std::cmp::Reverse;
use std::iter::successors;

use foldhash::HashMap;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Item {
    pub cost: i64,
    pub value: i64,
    /// Subtracted from the cost of at most one selected item.
    pub discount: i64,
}

/// Replaces the selected item of a group. `cost` and `value` are differences.
#[derive(Clone, Copy)]
struct ItemChange {
    group: usize,
    item: usize,
    cost: i64,
    value: i64,
    is_discounted: bool,
    /// The reduction of the upper bound, scaled by the price's denominator.
    loss: i64,
}

/// A set of changes, with their totals.
#[derive(Clone, Copy, Default)]
struct SearchState<'a> {
    cost: i64,
    value: i64,
    loss: i64,
    is_discounted: bool,
    /// The index of the last change in the history, which links to the earlier ones.
    history_index: Option<usize>,
    /// A further change that enters the history only if this state is not dominated.
    pending_change: Option<&'a ItemChange>,
}

/// Returns the index of one item in each group, such that the total value is the highest within
/// `budget`. Returns the cheapest items if even they exceed it. No group may be empty.
pub(super) fn select_items(groups: &[&[Item]], budget: i64) -> Vec<usize> {
    let find_cheapest = |items: &&[Item]| {
        (0..items.len()).min_by_key(|&index| (items[index].cost, Reverse(items[index].value)))
    };
    let mut selection: Vec<_> = groups.iter().filter_map(find_cheapest).collect();
    let costs = groups
        .iter()
        .zip(&selection)
        .map(|(items, &index)| items[index].cost);
    let mut remaining = budget - costs.sum::<i64>();
    for upgrade in list_upgrades(groups, &selection) {
        if upgrade.cost > remaining {
            for change in find_best_changes(groups, &selection, remaining, upgrade) {
                selection[change.group] = change.item;
            }
            break;
        }
        remaining -= upgrade.cost;
        selection[upgrade.group] = upgrade.item;
    }
    selection
}

fn iter_changes(group: usize, items: &[Item], from: usize) -> impl Iterator<Item = ItemChange> {
    items.iter().enumerate().map(move |(item, to)| ItemChange {
        group,
        item,
        cost: to.cost - items[from].cost,
        value: to.value - items[from].value,
        is_discounted: false,
        loss: 0,
    })
}

/// Returns the edges of each group's upper convex hull, by descending value per cost.
fn list_upgrades(groups: &[&[Item]], cheapest: &[usize]) -> Vec<ItemChange> {
    let compare_slopes =
        |a: &ItemChange, b: &ItemChange| (b.value * a.cost).cmp(&(a.value * b.cost));
    let mut upgrades = Vec::with_capacity(groups.len());
    for (group, items) in groups.iter().enumerate() {
        let find_steepest = |from| {
            iter_changes(group, items, from)
                .filter(|change| change.cost > 0 && change.value > 0)
                .min_by(compare_slopes)
        };
        upgrades.extend(successors(find_steepest(cheapest[group]), |last| {
            find_steepest(last.item)
        }));
    }
    upgrades.sort_by(compare_slopes);
    upgrades
}

/// Returns the changes that add the most value for at most `budget`. `price` is the first upgrade
/// that did not fit.
fn find_best_changes(
    groups: &[&[Item]],
    selection: &[usize],
    budget: i64,
    price: ItemChange,
) -> Vec<ItemChange> {
    let discounts = groups.iter().copied().flatten().map(|item| item.discount);
    let upper_bound = price.value * (budget + discounts.max().unwrap_or(0));
    let compute_max_loss = |best: &SearchState| upper_bound - price.cost * (best.value + 1);
    let mut best = SearchState::default();
    let changes = list_changes(groups, selection, price, compute_max_loss(&best));
    let (mut states, mut history) = (vec![best], Vec::new());
    for alternatives in changes.chunk_by(|a, b| a.group == b.group) {
        let max_loss = compute_max_loss(&best);
        states.retain(|state| state.loss + alternatives[0].loss <= max_loss);
        let state_count = states.len();
        for change in alternatives {
            for index in 0..state_count {
                let state = states[index];
                if state.loss + change.loss <= max_loss
                    && !(state.is_discounted && change.is_discounted)
                {
                    states.push(SearchState {
                        cost: state.cost + change.cost,
                        value: state.value + change.value,
                        loss: state.loss + change.loss,
                        is_discounted: state.is_discounted || change.is_discounted,
                        pending_change: Some(change),
                        ..state
                    });
                }
            }
        }
        states.sort_by_key(|state| (state.is_discounted, state.cost, Reverse(state.value)));
        states.dedup_by(|next, kept| {
            next.is_discounted == kept.is_discounted && next.value <= kept.value
        });
        for state in &mut states {
            if let Some(change) = state.pending_change.take() {
                history.push((change, state.history_index.replace(history.len())));
                if state.cost <= budget && state.value > best.value {
                    best = *state;
                }
            }
        }
    }
    let indices = successors(best.history_index, |&index| history[index].1);
    indices.map(|index| *history[index].0).collect()
}

/// Returns the changes that an optimal selection may need, grouped, and ordered by each group's
/// lowest loss.
fn list_changes(
    groups: &[&[Item]],
    selection: &[usize],
    price: ItemChange,
    max_loss: i64,
) -> Vec<ItemChange> {
    let mut changes = Vec::new();
    for (group, items) in groups.iter().enumerate() {
        for mut change in iter_changes(group, items, selection[group]) {
            change.loss = price.value * change.cost - price.cost * change.value;
            if change.loss <= max_loss {
                let discount = items[change.item].discount;
                let discounted = ItemChange {
                    cost: change.cost - discount,
                    is_discounted: true,
                    ..change
                };
                changes.extend((change.item != selection[group]).then_some(change));
                changes.extend((discount > 0).then_some(discounted));
            }
        }
    }
    changes.sort_by_key(|change| change.loss);

    // With costs of at most Δ, more than 2Δ changes have a subset of total cost 0, which adds no
    // value. So only the first 2Δ changes of each cost, and one for the discount, can be needed.
    let costs = changes.iter().map(|change| change.cost.abs());
    let max_count = 2 * costs.fold(price.cost, i64::max) + 2;
    let mut counts = HashMap::default();
    changes.retain(|change| {
        let count = counts
            .entry((change.cost, change.is_discounted))
            .or_insert(0);
        *count += 1;
        *count <= max_count
    });
    let mut min_losses = vec![0; groups.len()];
    changes
        .iter()
        .rev()
        .for_each(|change| min_losses[change.group] = change.loss);
    changes.sort_by_key(|change| (min_losses[change.group], change.group));
    changes
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Keeps the best value of every total cost, without and with a discount.
    fn compute_best_value(groups: &[&[Item]], budget: i64) -> Option<i64> {
        let mut values = HashMap::from_iter([((0, false), 0)]);
        for &items in groups {
            let previous = std::mem::take(&mut values);
            for ((cost, is_discounted), value) in previous {
                for (item, discounts) in items
                    .iter()
                    .flat_map(|item| [(item, false), (item, !is_discounted)])
                {
                    let cost = cost + item.cost - i64::from(discounts) * item.discount;
                    let best = values
                        .entry((cost, is_discounted || discounts))
                        .or_insert(i64::MIN);
                    *best = (value + item.value).max(*best);
                }
            }
        }
        values
            .into_iter()
            .filter(|((cost, _), _)| *cost <= budget)
            .map(|(_, value)| value)
            .max()
    }

    #[test]
    fn matches_exhaustive_search() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..1500 {
            // Few distinct costs and values that are nearly proportional to them give many ties.
            let max_cost = rng.random_range(3..10);
            let (noise, max_discount) = (rng.random_range(0..6), rng.random_range(0..3));
            let group_count = rng.random_range(0..40);
            let mut build_items = |_| {
                let costs = [(); 2].map(|()| rng.random_range(-1..=max_cost));
                let [first, second] = costs.map(|cost| Item {
                    cost,
                    value: 2 * cost + rng.random_range(-noise..=noise),
                    discount: if cost > 2 {
                        rng.random_range(0..=max_discount)
                    } else {
                        0
                    },
                });
                [Item::default(), first, second]
            };
            let items = Vec::from_iter((0..group_count).map(&mut build_items));
            let groups = Vec::from_iter(items.iter().map(|items| &items[..]));
            let budget = rng.random_range(0..=group_count * max_cost / 2);
            let selection = select_items(&groups, budget);
            let selected = || {
                groups
                    .iter()
                    .zip(&selection)
                    .map(|(items, &index)| items[index])
            };
            let discount = selected().map(|item| item.discount).max().unwrap_or(0);
            assert!(selected().map(|item| item.cost).sum::<i64>() - discount <= budget);
            let value = selected().map(|item| item.value).sum();
            assert_eq!(
                Some(value),
                compute_best_value(&groups, budget),
                "{items:?}, {budget}"
            );
        }
    }
}
