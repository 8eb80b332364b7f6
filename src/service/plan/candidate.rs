//! Lists the steps that a plan may select for one row.

use std::cmp::Reverse;
use std::rc::Rc;

use smallvec::SmallVec;

use super::options::PlanOptions;
use super::step::{Cost, Step};
use crate::pokemon::{Choice, Gender, Observation, list_choices};
use crate::service::input::{Identity, KnownField, RowError, read_observation, resolve_identity};
use crate::service::predict::{Batch, PredictRequest, Prediction, Source};

pub(super) fn resolve_row_identity(request: &PredictRequest, row: usize) -> Option<Identity<'_>> {
    resolve_identity(request.get_row(row)?, &request.model.context.game).ok()
}

pub(super) fn read_row_observation(request: &PredictRequest, row: usize) -> Option<Observation> {
    read_observation(request.get_row(row)?, &resolve_row_identity(request, row)?).ok()
}

pub(super) struct CandidateBuilder<'a, 'b> {
    pub request: &'a PredictRequest,
    pub options: &'b PlanOptions,
    pub batch: &'b Batch<'a>,
}

impl<'a> CandidateBuilder<'a, '_> {
    /// Steps with fewer requirements come first, and then the stronger ones.
    pub fn list_candidates(
        &self,
        row: usize,
        prediction: Prediction<'a>,
    ) -> Result<Vec<Step<'a>>, RowError> {
        let is_fallback = prediction.summary.source == Source::Fallback;
        let mut steps = self.build_steps(row, prediction)?;
        // `game` predicts only the choices that the default model lacks.
        let own_prediction = is_fallback.then(|| self.batch.predict_without_fallback(row));
        let own_steps = (own_prediction.flatten()).and_then(|it| self.build_steps(row, it).ok());
        for own_step in own_steps.into_iter().flatten() {
            let is_same_choice = |it: &&mut Step<'_>| it.iter_targets().eq(own_step.iter_targets());
            if let Some(step) = steps.iter_mut().find(is_same_choice) {
                *step = own_step;
            }
        }
        Ok(steps)
    }

    /// Builds a step for each choice that the options allow, or only for the row's `evolves_to`.
    fn build_steps(
        &self,
        row: usize,
        prediction: Prediction<'a>,
    ) -> Result<Vec<Step<'a>>, RowError> {
        let (summary, evolutions) = (prediction.summary, &prediction.evolutions);
        let species = (summary.species.filter(|_| !evolutions.is_empty()))
            .ok_or(RowError::UnknownEvolution)?;
        let cp = summary.cp.ok_or(KnownField::Cp)?;
        // `prediction.purification` is absent for a species whose cost the tables lack.
        if prediction.discounts.purified
            && read_row_observation(self.request, row).is_some_and(|it| it.shadow)
        {
            return Err(RowError::UnbudgetedPurification);
        }
        let game = &self.request.model.context.game;
        if summary.evolves_to.is_some_and(|to| game[to].mega.is_some()) {
            return Err(RowError::UnbudgetedMega);
        }
        let is_league_goal = self.options.goal.get_league().is_some();
        let find_league_entry = |index: usize| {
            let entry = prediction.projections.get(index)?.leagues.first()?.1;
            entry.filter(|it| it.probability == 1.0 && it.reaches_cap && !it.is_dominated)
        };
        let is_allowed = |index: usize| {
            let mut requirements = evolutions[index].evolution.requirements.iter();
            !requirements.any(|it| self.options.avoided_requirements.contains(&it.kind))
                && (!is_league_goal || find_league_entry(index).is_some())
        };
        let warnings = Rc::<[_]>::from(prediction.warnings);
        let build_step = |choice: &Choice| {
            // A rank is that of one species, so a league step must have one branch.
            let league = match is_league_goal {
                true => Some(Box::new(find_league_entry(choice.get_single_index()?)?)),
                false => None,
            };
            let indices = choice.iter_indices();
            let branches = SmallVec::from_iter(indices.map(|index| evolutions[index].evolution));
            let costs = (branches.iter()).map(|branch| Cost::new(branch, prediction.discounts));
            choice.iter_indices().all(is_allowed).then_some(())?;
            Some(Step {
                row,
                source: summary.source,
                species,
                cp: cp as u32,
                cost: costs.max().unwrap_or_default(),
                branches,
                predicted_cp: choice.aggregate_ranges(|index| evolutions[index].cp),
                league,
                warnings: warnings.clone(),
                observation: None,
                duplicate_row: None,
            })
        };
        let target =
            (self.request.get_row(row)).and_then(|row| row.get_text(KnownField::EvolvesTo).ok()?);
        let choices: SmallVec<_, 4> = match target {
            None => list_choices(evolutions).collect(),
            Some(_) => prediction.choice.into_iter().collect(),
        };
        let mut steps = Vec::from_iter(choices.iter().filter_map(build_step));

        if is_league_goal
            && steps.is_empty()
            && resolve_row_identity(self.request, row).is_some_and(|it| it.is_form_unknown)
            && (0..evolutions.len()).any(is_allowed)
        {
            return Err(KnownField::Form.into());
        }
        let genders = [Gender::Male, Gender::Female].map(Some);
        let requires_gender = |index: usize| {
            let evolution = evolutions[index].evolution;
            !genders.iter().all(|&it| evolution.allows_gender(it)) && is_allowed(index)
        };
        if (choices.iter().flat_map(Choice::iter_indices)).any(requires_gender)
            && resolve_row_identity(self.request, row).is_none_or(|it| it.gender.is_none())
        {
            steps.retain(|step| {
                let is_possible = |&gender| step.branches.iter().any(|it| it.allows_gender(gender));
                genders.iter().all(is_possible)
            });
            if steps.is_empty() {
                return Err(RowError::UnknownGender);
            }
        }
        steps.sort_by_key(|step| {
            (
                step.branches[0].requirements.len(),
                Reverse(step.predicted_cp.estimate),
            )
        });
        Ok(steps)
    }
}
