//! The goals, and the selection of steps for those that budget only candy.
//!
//! A set of steps is affordable if its net cost, plus the late refund of the step that is paid
//! last, is within the stock. Free steps come first, and the lowest late refund comes last.
//!
//! `cp_gain` and `count` are solved exactly, as multiple-choice knapsack problems. For `count`,
//! ties prefer strong Pokémon, and branches without requirements.

use std::cmp::Reverse;
use std::iter;

use foldhash::HashSet;
use serde::Deserialize;
use utoipa::ToSchema;

use super::Plan;
use super::knapsack::{Item, select_items};
use super::league::select_league_steps;
use super::step::Step;
use crate::pokemon::League;

/// The value of one stage under [`Goal::Count`]. It exceeds the total price of any plan.
const STAGE_VALUE: i64 = 1 << 20;

/// What a plan maximises: `strongest`, `cp_gain` and `count` in each family. A league evolves and
/// powers up the best-ranked Pokémon that reach its cap, one for each resulting species.
#[derive(Debug, Clone, Copy, Default, Deserialize, serde::Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = PlanGoal)]
pub enum Goal {
    /// The highest affordable `predicted_cp`, then the next, and so on.
    #[default]
    Strongest,
    /// The total of CP gained.
    CpGain,
    /// The number of evolution stages, at the lowest price.
    Count,
    Little,
    Great,
    Ultra,
    Master,
}

impl Goal {
    pub fn get_league(self) -> Option<League> {
        match self {
            Self::Strongest | Self::CpGain | Self::Count => None,
            Self::Little => Some(League::Little),
            Self::Great => Some(League::Great),
            Self::Ultra => Some(League::Ultra),
            Self::Master => Some(League::Master),
        }
    }
}

/// Adds steps from each family's `candidates`: at most one for each row, in an order that can be
/// paid for.
pub(super) fn select_steps<'a>(plan: &mut Plan<'a>, candidates: &[Vec<Step<'a>>]) {
    for (family, steps) in plan.families.iter_mut().zip(candidates) {
        let stock = family.remaining_stock;
        let mut selected = match plan.goal {
            Goal::Strongest => select_strongest(steps, stock),
            Goal::CpGain => maximize_value(steps, stock, |step| step.compute_gain()),
            Goal::Count => maximize_value(steps, stock, |step| {
                step.cost.stage_count * STAGE_VALUE - step.cost.get_price()
            }),
            Goal::Little | Goal::Great | Goal::Ultra | Goal::Master => {
                return select_league_steps(plan, candidates);
            }
        };
        selected.sort_unstable_by_key(|step| {
            (
                !step.cost.is_free(),
                Reverse(step.cost.get_late_refund()),
                get_strength_order(step),
            )
        });
        selected.into_iter().for_each(|step| family.add_step(step));
    }
}

/// Orders by descending CP, and then by cost.
pub(super) fn get_strength_order(step: &Step<'_>) -> impl Ord + use<> {
    (
        Reverse(step.predicted_cp.estimate),
        step.cost.required,
        step.row,
    )
}

fn select_strongest<'s, 'a>(steps: &'s [Step<'a>], mut stock: i64) -> Vec<&'s Step<'a>> {
    let mut ordered = Vec::from_iter(steps);
    ordered.sort_by_key(|step| (!step.cost.is_free(), get_strength_order(step)));
    let (mut selected_rows, mut late_refund) = (HashSet::default(), i64::MAX);
    ordered.retain(|&&Step { row, cost, .. }| {
        let last_refund = late_refund.min(cost.get_late_refund());
        let is_selected = cost.net + last_refund <= stock && selected_rows.insert(row);
        if is_selected {
            stock -= cost.net;
            if !cost.is_free() {
                late_refund = last_refund;
            }
        }
        is_selected
    });
    ordered
}

/// Among equal plans, prefers strong Pokémon and branches without requirements.
fn maximize_value<'s, 'a>(
    steps: &'s [Step<'a>],
    stock: i64,
    get_value: impl Fn(&Step<'_>) -> i64,
) -> Vec<&'s Step<'a>> {
    let mut rows = Vec::from_iter(steps.chunk_by(|a, b| a.row == b.row));
    rows.sort_by_key(|steps| Reverse(steps[0].predicted_cp.estimate));
    let max_refund = steps
        .iter()
        .map(|step| step.cost.get_late_refund())
        .max()
        .unwrap_or(0);
    let to_item = |step: &Step<'_>| Item {
        cost: step.cost.net,
        value: get_value(step),
        discount: if step.cost.is_free() {
            0
        } else {
            max_refund - step.cost.get_late_refund()
        },
    };
    // The first item of each group leaves the row as it is.
    let items = Vec::from_iter(
        rows.iter()
            .flat_map(|steps| iter::once(Item::default()).chain(steps.iter().map(to_item))),
    );
    let mut remaining_items = items.as_slice();
    let groups = Vec::from_iter(
        rows.iter()
            .filter_map(|steps| remaining_items.split_off(..=steps.len())),
    );
    let selection = iter::zip(rows, select_items(&groups, stock - max_refund));
    selection
        .filter_map(|(steps, item)| Some(&steps[item.checked_sub(1)?]))
        .collect()
}
