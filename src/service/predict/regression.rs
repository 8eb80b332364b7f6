//! Evaluates a regression for one row whose branches are selected.

use smallvec::SmallVec;

use super::branch::{BranchSelection, TopLevel};
use super::prediction::{Estimate, Interval, Prediction, PredictionWarning, Source, Summary};
use crate::pokemon::{
    CandyDiscounts, Choice, CpRange, EvolutionPrediction, MIN_CP, SpeciesId, select_strongest,
};
use crate::regression::InputRange;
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

/// A row's summary, and the values that it is computed from.
pub struct RegressionRow {
    pub summary: Summary,
    inputs: SmallVec<f64, 4>,
    discounts: CandyDiscounts,
    /// One for each branch.
    intervals: SmallVec<Interval, 2>,
    /// `None` if the branch is unknown.
    choice: Option<Choice>,
}

impl<'a> ResolvedRegression<'a> {
    /// Fails if an input is missing or invalid, if a CP is predicted from an impossible one, or on
    /// overflow.
    pub fn summarize(
        &self,
        identity: &Identity<'_>,
        row: Row<'_>,
    ) -> Result<RegressionRow, RowError> {
        let mut inputs = SmallVec::new();
        for &index in &self.input_indices {
            let value = row.get_number_at(index)?;
            inputs.push(value.ok_or_else(|| row.build_missing_error(index))?);
        }
        let cp = row.get_number(KnownField::Cp).unwrap_or_default();
        let mut discounts = CandyDiscounts::default();
        if self.predicts_cp {
            cp.map(check_cp).transpose()?;
            if let Some((species, max_cp)) = self.species.zip(self.max_cp)
                && cp.is_some_and(|cp| cp > f64::from(max_cp))
            {
                return Err(RowError::AboveMaxCp { species, max_cp });
            }
            discounts = read_discounts(row, identity)?;
        }
        let (branches, mut intervals) = (&self.selection.branches, SmallVec::new());
        for branch in branches {
            intervals.push(self.predict_group(branch.group, &inputs)?);
        }
        let (choice, interval) = (self.select_top_level(&intervals, &inputs))
            .filter(|(_, interval)| interval.value.is_finite())
            .ok_or_else(|| self.build_overflow_error(&inputs))?;
        let compute_mean = |get_value: &dyn Fn(usize) -> f64| {
            choice.as_ref().map(|choice| choice.compute_mean(get_value))
        };
        let estimate = if self.predicts_cp {
            // Each branch is raised to the minimum CP before the mean is taken.
            let value = compute_mean(&|index| intervals[index].value.max(MIN_CP.into()));
            let value = value.unwrap_or(interval.value);
            Estimate::CpRegression {
                cp: round_to_cp(Interval { value, ..interval }),
                raw: interval.value,
            }
        } else {
            Estimate::OtherRegression(interval)
        };
        let summary = Summary {
            source: Source::Regression,
            species: self.species,
            cp,
            evolves_to: (choice.as_ref().and_then(Choice::get_single_index))
                .map(|index| branches[index].evolution.to),
            estimate,
            coverage: self.coverage,
            candy: compute_mean(&|index| {
                branches[index].evolution.get_candy_cost(discounts).into()
            })
            .filter(|_| self.predicts_cp),
        };
        Ok(RegressionRow {
            summary,
            inputs,
            discounts,
            intervals,
            choice,
        })
    }

    /// Returns the expected value over the open branches, with a range that spans all of theirs.
    fn select_top_level(
        &self,
        intervals: &[Interval],
        inputs: &[f64],
    ) -> Option<(Option<Choice>, Interval)> {
        let choice = match &self.selection.top_level {
            &TopLevel::Group(group) => {
                return Some((None, self.predict_group(group, inputs).ok()?));
            }
            TopLevel::Choice(choice) => choice.clone(),
            TopLevel::Strongest => {
                select_strongest(&self.selection.branches, |index| intervals[index].value)?
            }
        };
        let open = choice.iter_indices().map(|index| intervals[index]);
        let interval = Interval {
            low: open.clone().map(|it| it.low).reduce(f64::min)?,
            value: choice.compute_mean(|index| intervals[index].value),
            high: open.map(|it| it.high).reduce(f64::max)?,
        };
        Some((Some(choice), interval))
    }

    pub fn predict(
        &self,
        identity: &Identity<'_>,
        row: Row<'_>,
    ) -> Result<Prediction<'a>, RowError> {
        let result = self.summarize(identity, row)?;
        let mut prediction = Prediction::from(result.summary);
        let warnings = &mut prediction.warnings;
        warnings.clone_from(&self.warnings);
        warnings.extend(self.list_range_warnings(result.choice.as_ref(), &result.inputs));
        let is_unused = |&field: &KnownField| {
            (row.schema.get_index(field)).is_some_and(|index| !self.input_indices.contains(&index))
                && (self.regression.group_by.iter()).all(|name| name != field.as_str())
        };
        let unused_inputs = Vec::from_iter(list_range_inputs(row).filter(is_unused));
        if !unused_inputs.is_empty() {
            warnings.push(PredictionWarning::UnusedInputs(unused_inputs));
        }
        if self.predicts_cp {
            for (branch, interval) in self.selection.branches.iter().zip(result.intervals) {
                let evolution = branch.evolution;
                let (candy, cp) = (
                    evolution.get_candy_cost(result.discounts),
                    round_to_cp(interval),
                );
                (prediction.evolutions).push(EvolutionPrediction::new(evolution, candy, cp));
                if evolution.is_event_only {
                    warnings.push(PredictionWarning::EventOnly(evolution));
                }
            }
            (prediction.choice, prediction.discounts) = (result.choice, result.discounts);
        }
        Ok(prediction)
    }

    /// Returns one warning for each input that is outside the training range of a selected group.
    fn list_range_warnings(
        &self,
        choice: Option<&Choice>,
        inputs: &[f64],
    ) -> Vec<PredictionWarning<'a>> {
        let (fit, branches) = (&self.regression.fit, &self.selection.branches);
        let unknown_branch = match self.selection.top_level {
            TopLevel::Group(group) => Some(group),
            _ => None,
        };
        let open = choice.into_iter().flat_map(Choice::iter_indices);
        let top_level = (open.map(|index| branches[index].group))
            .chain(unknown_branch)
            .map(|group| (group, None));
        let listed = (branches.iter())
            .filter(|_| branches.len() > 1 || choice.is_none())
            .map(|branch| (branch.group, Some(branch.evolution.to)));
        let (mut warnings, mut reported_inputs) = (Vec::new(), Vec::new());
        for (group, evolution) in top_level.chain(listed) {
            for InputRange { input, low, high } in fit.iter_exceeded_ranges(group, inputs) {
                if let Some(name) = fit.get_inputs().get(input)
                    && !reported_inputs.contains(&input)
                {
                    reported_inputs.push(input);
                    warnings.push(PredictionWarning::OutsideTrainingRange {
                        input: name,
                        low,
                        high,
                        evolution,
                    });
                }
            }
        }
        warnings
    }

    fn predict_group(&self, group: usize, inputs: &[f64]) -> Result<Interval, RowError> {
        let interval = (self.regression.fit.predict_interval(group, inputs))
            .filter(|interval| interval.value.is_finite())
            .ok_or_else(|| self.build_overflow_error(inputs))?;
        Ok(Interval {
            low: interval.value - interval.margin,
            value: interval.value,
            high: interval.value + interval.margin,
        })
    }

    fn build_overflow_error(&self, inputs: &[f64]) -> RowError {
        let input = match self.list_range_warnings(None, inputs).first() {
            Some(&PredictionWarning::OutsideTrainingRange { input, .. }) => input.to_owned(),
            _ => String::new(),
        };
        RowError::Overflow { input }
    }
}

/// The bounds round inwards, which keeps every integer that the interval contains.
fn round_to_cp(interval: Interval) -> CpRange {
    // A cast truncates and saturates.
    let estimate = ((interval.value + 0.5) as u32).max(MIN_CP);
    CpRange {
        estimate,
        low: (interval.low.ceil() as u32).clamp(MIN_CP, estimate),
        high: (interval.high as u32).max(estimate),
    }
}
