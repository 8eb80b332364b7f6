//! Evaluates a regression for one row whose branches are selected.

use smallvec::SmallVec;

use super::branch::{BranchSelection, GroupBranch, TopLevel};
use super::prediction::{Estimate, Interval, Prediction, PredictionWarning, Source, Summary};
use crate::pokemon::{
    CandyDiscounts, Choice, CpRange, EvolutionPrediction, MIN_CP, SpeciesId, Target, select_choice,
};
use crate::regression::{GridPredictor, GridValues, InputRange, TARGET_COVERAGE};
use crate::service::input::{
    Identity, KnownField, Row, RowError, check_cp, list_range_inputs, read_discounts,
};
use crate::service::model::RegressionPredictor;

/// All that a regression derives from a row's text cells.
pub struct ResolvedRegression<'a> {
    pub regression: &'a RegressionPredictor,
    pub selection: BranchSelection<'a>,
    /// The schema's index of each input.
    pub input_indices: SmallVec<usize, 4>,
    pub predicts_cp: bool,
    pub species: Option<SpeciesId>,
    /// A higher CP is rejected.
    pub max_cp: Option<u32>,
    pub coverage: Option<f64>,
    pub warnings: Vec<PredictionWarning<'a>>,
}

pub struct RegressionRow<'r, 'a> {
    resolved: &'r ResolvedRegression<'a>,
    inputs: &'r [f64],
    cp: Option<f64>,
    discounts: CandyDiscounts,
}

impl<'r, 'a> RegressionRow<'r, 'a> {
    /// Fails if an input is missing or invalid, or if a CP is predicted from an impossible one.
    /// `inputs` is an empty buffer, which the caller owns so that it is never moved.
    #[inline(always)]
    pub fn read(
        resolved: &'r ResolvedRegression<'a>,
        identity: &Identity<'_>,
        row: Row<'_>,
        inputs: &'r mut SmallVec<f64, 4>,
    ) -> Result<Self, RowError> {
        for &index in &resolved.input_indices {
            inputs.push(
                row.get_number_at(index)?
                    .ok_or_else(|| row.build_missing_error(index))?,
            );
        }
        let cp = row.get_number(KnownField::Cp).unwrap_or_default();
        let mut discounts = CandyDiscounts::default();
        if resolved.predicts_cp {
            cp.map(check_cp).transpose()?;
            if let Some((species, max_cp)) = resolved.species.zip(resolved.max_cp)
                && cp.is_some_and(|cp| cp > f64::from(max_cp))
            {
                return Err(RowError::AboveMaxCp { species, max_cp });
            }
            discounts = read_discounts(row, identity)?;
        }
        Ok(Self {
            resolved,
            inputs,
            cp,
            discounts,
        })
    }

    /// Returns the top-level values, and passes their choice to `visit_choice`. Fails on overflow.
    #[inline(always)]
    pub fn summarize(&self, visit_choice: impl FnOnce(&Choice)) -> Result<Summary, RowError> {
        if let TopLevel::Choice(choice) = &self.resolved.selection.top_level
            && let Some(index) = choice.get_single_index()
            && let Some(summary) = self.summarize_branch(index)
        {
            visit_choice(choice);
            return Ok(summary);
        }
        self.summarize_any_target(visit_choice)
    }

    #[inline(never)]
    fn summarize_any_target(
        &self,
        visit_choice: impl FnOnce(&Choice),
    ) -> Result<Summary, RowError> {
        let summary = match &self.resolved.selection.top_level {
            TopLevel::Group(group) => self
                .predict_group(*group)
                .map(|interval| self.build_summary(interval, interval.value)),
            TopLevel::Choice(choice) => self
                .summarize_choice(choice)
                .inspect(|_| visit_choice(choice)),
            TopLevel::Strongest => self
                .select_strongest()
                .inspect(visit_choice)
                .and_then(|choice| self.summarize_choice(&choice)),
        };
        summary.ok_or_else(|| self.build_overflow_error())
    }

    pub fn predict(&self, target: Target, row: Row<'_>) -> Result<Prediction<'a>, RowError> {
        let resolved = self.resolved;
        let mut choice = None;
        let summary = self.summarize(|selected| choice = Some(selected.clone()))?;
        let mut warnings = resolved.warnings.clone();
        warnings.extend(self.list_range_warnings(choice.as_ref()));
        if resolved
            .coverage
            .is_some_and(|coverage| coverage < TARGET_COVERAGE)
        {
            warnings.push(PredictionWarning::UncertainRange);
        }
        let is_unused = |&field: &KnownField| {
            row.schema
                .get_index(field)
                .is_some_and(|index| !resolved.input_indices.contains(&index))
                && resolved
                    .regression
                    .group_by
                    .iter()
                    .all(|name| name != field.as_str())
        };
        let unused_inputs = Vec::from_iter(list_range_inputs(row).filter(is_unused));
        warnings.extend(
            (!unused_inputs.is_empty()).then_some(PredictionWarning::UnusedInputs(unused_inputs)),
        );
        let mut prediction = Prediction {
            summary,
            evolutions: SmallVec::new(),
            target,
            choice: None,
            discounts: self.discounts,
            formula_input: None,
            warnings,
        };
        if let Estimate::CpRegression {
            cp: top_level_cp, ..
        } = summary.estimate
        {
            for &GroupBranch { group, evolution } in &resolved.selection.branches {
                let cp = match summary.evolves_to == Some(evolution.to) {
                    true => top_level_cp,
                    false => round_to_cp(
                        self.predict_group(group)
                            .ok_or_else(|| self.build_overflow_error())?,
                    ),
                };
                prediction.evolutions.push(EvolutionPrediction::new(
                    evolution,
                    evolution.get_candy_cost(self.discounts),
                    cp,
                ));
                prediction.warnings.extend(
                    evolution
                        .is_event_only
                        .then_some(PredictionWarning::EventOnly(evolution)),
                );
            }
            prediction.choice = choice;
        }
        Ok(prediction)
    }

    /// Returns the unrounded values by other weights for the same groups.
    #[inline]
    pub fn compute_values(&self, grid: &GridPredictor<'_>) -> Option<GridValues> {
        let BranchSelection {
            branches,
            top_level,
        } = &self.resolved.selection;
        let predict_branch = |index: usize| grid.predict_values(branches[index].group, self.inputs);
        let average_branches = |choice: &Choice| match choice.get_single_index() {
            Some(index) => predict_branch(index),
            None => {
                let values: SmallVec<_, 8> = (0..branches.len()).map(predict_branch).collect();
                std::array::from_fn(|lane| choice.compute_mean(|index| values[index][lane]))
            }
        };
        Some(match top_level {
            TopLevel::Group(group) => grid.predict_values(*group, self.inputs),
            TopLevel::Choice(choice) => average_branches(choice),
            TopLevel::Strongest => average_branches(&self.select_strongest()?),
        })
    }

    fn select_strongest(&self) -> Option<Choice> {
        let estimate_branch = |branch: &GroupBranch<'a>| {
            Some((branch.evolution, self.predict_group(branch.group)?.value))
        };
        let estimates: Option<SmallVec<_, 8>> = self
            .resolved
            .selection
            .branches
            .iter()
            .map(estimate_branch)
            .collect();
        select_choice(&estimates?, Target::Strongest)
    }

    #[inline(always)]
    fn summarize_branch(&self, index: usize) -> Option<Summary> {
        let GroupBranch { group, evolution } = self.resolved.selection.branches[index];
        let interval = self.predict_group(group)?;
        Some(Summary {
            evolves_to: Some(evolution.to),
            candy: (self.resolved.predicts_cp)
                .then(|| evolution.get_candy_cost(self.discounts).into()),
            ..self.build_summary(interval, interval.value)
        })
    }

    /// Returns the expected value over the choice's branches, with a range that spans all of theirs.
    fn summarize_choice(&self, choice: &Choice) -> Option<Summary> {
        if let Some(index) = choice.get_single_index() {
            return self.summarize_branch(index);
        }
        let branches = &self.resolved.selection.branches[..];
        let intervals: SmallVec<_, 8> = branches
            .iter()
            .map(|branch| self.predict_group(branch.group))
            .collect::<Option<_>>()?;
        let open = choice.iter_indices().map(|index| intervals[index]);
        let interval = Interval {
            low: open.clone().map(|interval| interval.low).reduce(f64::min)?,
            value: Some(choice.compute_mean(|index| intervals[index].value))
                .filter(|value| value.is_finite())?,
            high: open.map(|interval| interval.high).reduce(f64::max)?,
        };
        let get_candy = |index: usize| {
            branches[index]
                .evolution
                .get_candy_cost(self.discounts)
                .into()
        };
        Some(Summary {
            candy: (self.resolved.predicts_cp).then(|| choice.compute_mean(get_candy)),
            ..self.build_summary(
                interval,
                choice.compute_mean(|index| intervals[index].value.max(MIN_CP.into())),
            )
        })
    }

    /// `cp_value` is the interval's value with each branch raised to the minimum CP.
    #[inline(always)]
    fn build_summary(&self, interval: Interval, cp_value: f64) -> Summary {
        let estimate = match self.resolved.predicts_cp {
            true => Estimate::CpRegression {
                cp: round_to_cp(Interval {
                    value: cp_value,
                    ..interval
                }),
                raw: interval.value,
            },
            false => Estimate::OtherRegression(interval),
        };
        let ResolvedRegression {
            species, coverage, ..
        } = *self.resolved;
        Summary {
            source: Source::Regression,
            species,
            cp: self.cp,
            evolves_to: None,
            estimate,
            coverage,
            candy: None,
        }
    }

    /// Returns one warning for each input that is outside the training range of a selected group.
    fn list_range_warnings(&self, choice: Option<&Choice>) -> Vec<PredictionWarning<'a>> {
        let ResolvedRegression {
            regression,
            selection,
            ..
        } = self.resolved;
        let unknown_branch = match selection.top_level {
            TopLevel::Group(group) => Some(group),
            _ => None,
        };
        let chosen = choice
            .into_iter()
            .flat_map(Choice::iter_indices)
            .map(|index| selection.branches[index].group);
        let top_level = chosen.chain(unknown_branch).map(|group| (group, None));
        let listed = selection
            .branches
            .iter()
            .filter(|_| selection.branches.len() > 1 || choice.is_none());
        let (mut warnings, mut reported_inputs) = (Vec::new(), Vec::new());
        for (group, evolution) in
            top_level.chain(listed.map(|branch| (branch.group, Some(branch.evolution.to))))
        {
            for InputRange { input, low, high } in
                regression.fit.iter_exceeded_ranges(group, self.inputs)
            {
                if let Some(name) = regression
                    .fit
                    .inputs()
                    .get(input)
                    .filter(|_| !reported_inputs.contains(&input))
                {
                    reported_inputs.push(input);
                    warnings.push(PredictionWarning::OutsideTrainingRange {
                        input: name.clone(),
                        low,
                        high,
                        evolution,
                    });
                }
            }
        }
        warnings
    }

    #[inline(always)]
    fn predict_group(&self, group: usize) -> Option<Interval> {
        let interval = self
            .resolved
            .regression
            .fit
            .predict_interval(group, self.inputs)?;
        let (value, margin) = (interval.value, interval.margin);
        value.is_finite().then_some(Interval {
            low: value - margin,
            value,
            high: value + margin,
        })
    }

    #[cold]
    fn build_overflow_error(&self) -> RowError {
        let input = match self.list_range_warnings(None).into_iter().next() {
            Some(PredictionWarning::OutsideTrainingRange { input, .. }) => input,
            _ => String::new(),
        };
        RowError::Overflow { input }
    }
}

/// The bounds round inwards, which keeps every integer that the interval contains.
#[inline(always)]
fn round_to_cp(interval: Interval) -> CpRange {
    // A cast truncates and saturates, and unlike `floor` it is no library call on baseline x86-64.
    let estimate = ((interval.value + 0.5) as u32).max(MIN_CP);
    let low_floor = interval.low as u32;
    let low = low_floor.saturating_add((f64::from(low_floor) < interval.low).into());
    CpRange {
        estimate,
        low: low.clamp(MIN_CP, estimate),
        high: (interval.high as u32).max(estimate),
    }
}
