//! The candidates of one family, and its plan once the steps are selected.

use std::collections::BTreeSet;
use std::iter;

use foldhash::{HashMap, HashSet};

use super::candidate::read_row_observation;
use super::goal::{Goal, get_strength_order};
use super::step::Step;
use crate::pokemon::{Game, Language, Observation, SpeciesId};
use crate::service::predict::PredictRequest;

pub(super) struct Family<'a> {
    pub id: SpeciesId,
    pub stock: u32,
    pub xl_stock: u32,
    /// Those of one row are adjacent.
    pub candidates: Vec<Step<'a>>,
}

pub struct FamilyPlan<'a> {
    pub family: SpeciesId,
    pub stock: u32,
    pub remaining_stock: i64,
    pub remaining_xl_stock: u32,
    /// In an order that the stock can pay for.
    pub steps: Vec<PlannedStep<'a>>,
    /// The cheapest further step that the goal would accept.
    pub next: Option<PlannedStep<'a>>,
}

pub struct PlannedStep<'a> {
    pub step: Step<'a>,
    /// `None` if a regression predicted a row that has an invalid optional input.
    pub observation: Option<Observation>,
    /// The 0-based row of an earlier step that may be the same Pokémon.
    pub duplicate_row: Option<usize>,
}

impl<'a> Family<'a> {
    /// `selected` must be within the stocks.
    pub fn build_plan(
        &self,
        selected: &[&Step<'a>],
        goal: Goal,
        request: &PredictRequest,
    ) -> FamilyPlan<'a> {
        let plan_step = |step: &Step<'a>| PlannedStep {
            step: step.clone(),
            observation: read_row_observation(request, step.row),
            duplicate_row: None,
        };
        let mut steps = Vec::from_iter(selected.iter().copied().map(plan_step));
        mark_duplicates(&mut steps);
        let planned_rows = HashSet::from_iter(selected.iter().map(|step| step.row));
        let is_useful = |step: &&Step<'_>| match goal {
            Goal::CpGain => step.compute_gain() > 0,
            _ if step.league.is_none() => true,
            _ => (selected.iter()).all(|it| it.iter_targets().ne(step.iter_targets())),
        };
        let next = (self.candidates.iter())
            .filter(|step| !planned_rows.contains(&step.row))
            .filter(is_useful)
            .min_by_key(|step| (step.compute_total_cost().required, get_strength_order(step)));
        let costs = selected.iter().map(|step| step.compute_total_cost().net);
        let entries = selected.iter().flat_map(|step| &step.league);
        FamilyPlan {
            family: self.id,
            stock: self.stock,
            remaining_stock: i64::from(self.stock) - costs.sum::<i64>(),
            remaining_xl_stock: entries
                .fold(self.xl_stock, |stock, it| stock - it.cost.xl_candy.high),
            steps,
            next: next.map(plan_step),
        }
    }
}

fn mark_duplicates(steps: &mut [PlannedStep<'_>]) {
    fn is_compatible<T: PartialEq>((a, b): (Option<T>, Option<T>)) -> bool {
        a.zip(b).is_none_or(|(a, b)| a == b)
    }
    let mut earlier_by_key = HashMap::<_, Vec<_>>::default();
    for planned in steps {
        let (
            step,
            Some(Observation {
                hp, ivs, gender, ..
            }),
        ) = (&planned.step, planned.observation)
        else {
            continue;
        };
        let earlier = earlier_by_key
            .entry((step.species, step.cp, hp))
            .or_default();
        planned.duplicate_row = earlier.iter().find_map(|&(row, other_ivs, other_gender)| {
            (iter::zip(ivs, other_ivs).all(is_compatible) && is_compatible((gender, other_gender)))
                .then_some(row)
        });
        earlier.push((step.row, ivs, gender));
    }
}

impl FamilyPlan<'_> {
    /// Returns text for the game's search box, where `,` is "or" and binds tighter than `&`; `None`
    /// if there are no steps. `docs/players.md` names the sources of the keywords.
    pub fn format_search(&self, game: &Game, language: Language) -> Option<String> {
        let keyword = match language {
            Language::German => "wp",
            Language::Spanish | Language::French => "pc",
            _ => "cp",
        };
        let steps = self.steps.iter().map(|it| &it.step);
        let (numbers, cps): (BTreeSet<_>, BTreeSet<_>) =
            steps.map(|step| (game[step.species].dex, step.cp)).unzip();
        let numbers = Vec::from_iter(numbers.iter().map(u16::to_string));
        let cps = Vec::from_iter(cps.iter().map(|cp| format!("{keyword}{cp}")));
        (!cps.is_empty()).then(|| format!("{}&{}", numbers.join(","), cps.join(",")))
    }
}
