//! The plan of one family.

use std::collections::BTreeSet;
use std::iter;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::candidate::read_row_observation;
use super::goal::{Goal, get_strength_order};
use super::options::PlanOptions;
use super::step::Step;
use crate::pokemon::{Game, Language, Observation, SpeciesId};
use crate::service::predict::PredictRequest;

pub struct FamilyPlan<'a> {
    pub family: SpeciesId,
    pub stock: u32,
    pub remaining_stock: i64,
    pub remaining_xl_stock: u32,
    /// In an order that the stock can pay for.
    pub steps: Vec<Step<'a>>,
    /// The cheapest further step that the goal would accept.
    pub next: Option<Step<'a>>,
}

impl<'a> FamilyPlan<'a> {
    pub(super) fn new(family: SpeciesId, options: &PlanOptions) -> Self {
        let [stock, xl_stock] =
            [&options.stocks, &options.xl_stocks].map(|it| it.get(&family).copied().unwrap_or(0));
        Self {
            family,
            stock,
            remaining_stock: stock.into(),
            remaining_xl_stock: xl_stock,
            steps: Vec::new(),
            next: None,
        }
    }

    /// Pays the candy of `step`.
    pub(super) fn add_step(&mut self, step: &Step<'a>) {
        self.remaining_stock -= step.compute_total_cost().net;
        self.steps.push(step.clone());
    }

    /// Selects `next` among `candidates`, reads each step's observation, and marks the duplicates.
    pub(super) fn finish(&mut self, candidates: &[Step<'a>], goal: Goal, request: &PredictRequest) {
        let planned_rows = HashSet::from_iter(self.steps.iter().map(|step| step.row));
        let is_useful = |step: &&Step<'_>| match goal {
            Goal::CpGain => step.compute_gain() > 0,
            _ if step.league.is_none() => true,
            _ => (self.steps.iter()).all(|it| it.iter_targets().ne(step.iter_targets())),
        };
        self.next = (candidates.iter())
            .filter(|step| !planned_rows.contains(&step.row))
            .filter(is_useful)
            .min_by_key(|step| (step.compute_total_cost().required, get_strength_order(step)))
            .cloned();
        for step in self.steps.iter_mut().chain(&mut self.next) {
            step.observation = read_row_observation(request, step.row);
        }
        self.mark_duplicates();
    }

    fn mark_duplicates(&mut self) {
        fn is_compatible<T: PartialEq>((a, b): (Option<T>, Option<T>)) -> bool {
            a.zip(b).is_none_or(|(a, b)| a == b)
        }
        let mut earlier_by_key = HashMap::<_, Vec<_>>::default();
        for step in &mut self.steps {
            let Some(Observation {
                hp, ivs, gender, ..
            }) = step.observation
            else {
                continue;
            };
            let earlier = earlier_by_key
                .entry((step.species, step.cp, hp))
                .or_default();
            step.duplicate_row = earlier.iter().find_map(|&(row, other_ivs, other_gender)| {
                (iter::zip(ivs, other_ivs).all(is_compatible)
                    && is_compatible((gender, other_gender)))
                .then_some(row)
            });
            earlier.push((step.row, ivs, gender));
        }
    }

    /// Returns text for the game's search box, where `,` is "or" and binds tighter than `&`; `None`
    /// if there are no steps. `docs/players.md` names the sources of the keywords.
    pub fn format_search(&self, game: &Game, language: Language) -> Option<String> {
        let keyword = match language {
            Language::German => "wp",
            Language::Spanish | Language::French => "pc",
            _ => "cp",
        };
        let (numbers, cps): (BTreeSet<_>, BTreeSet<_>) = (self.steps.iter())
            .map(|step| (game[step.species].dex, step.cp))
            .unzip();
        let (numbers, cps) = (
            numbers.iter().join(","),
            cps.iter().join(&format!(",{keyword}")),
        );
        (!cps.is_empty()).then(|| format!("{numbers}&{keyword}{cps}"))
    }
}
