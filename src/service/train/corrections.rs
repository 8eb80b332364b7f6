//! Finds the evolution steps whose latest rows contradict the formula.
//!
//! Each `cp_new` is compared with the formula's range for its `cp` alone, so no other input can
//! cause a contradiction. Rows of a step from before its change count neither in the errors nor in
//! the prior.
//!
//! A row that names a later stage corrects the last step on its path that has no rows of its own,
//! or else the last step. A row with an ambiguous branch corrects nothing. An evolution that the
//! tables lack gets a plain ratio from three distinct sources; its rows are not in the errors.
//!
//! A prediction is multiplied by the factors along its path. If its last step has none, the range
//! also spans the uncorrected CP, since the rows cannot tell which of a step's species changed.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use rayon::prelude::*;

use super::formula_row::RowReader;
use super::groups::RowGroups;
use crate::pokemon::{Correction, Evolution, FACTOR_RANGE, Formula, Scaling, SpeciesId};
use crate::problem::message::message;
use crate::problem::{Problem, Warning, WarningCode};
use crate::regression::TARGET_COVERAGE;
use crate::service::contradiction::{
    Contradiction, FactorBounds, MIN_SOURCE_COUNT, Outcome, Source, count_sources, estimate_bounds,
    estimate_factor, find_contradiction,
};
use crate::service::input::{GroupKey, LabelledDataset};
use crate::service::warning::build_english_formatter;

/// If this many latest rows of a group agree with the formula, its earlier rows are not compared.
const LATEST_ROW_COUNT: usize = 32;
/// The number of rows from which a plain ratio is estimated.
const MAX_RATIO_ROWS: usize = 200;

/// The species before and after one evolution step.
type Step = (SpeciesId, SpeciesId);

/// A row beside the formula's prediction from its CP alone.
#[derive(Clone, Copy)]
struct ComparedRow<'g> {
    time: Timestamp,
    index: usize,
    evolution: &'g Evolution,
    outcome: Outcome,
}

impl ComparedRow<'_> {
    fn get_sort_key(&self) -> (Timestamp, usize) {
        (self.time, self.index)
    }

    fn iter_steps(&self) -> impl Iterator<Item = Step> {
        self.evolution.iter_step_species()
    }
}

/// A contradicted step.
pub(super) struct Change<'g> {
    step: Step,
    contradiction: Contradiction,
    /// The rows from the change on. Never empty.
    rows: Vec<ComparedRow<'g>>,
}

impl<'g> Change<'g> {
    fn find(step: Step, rows: &[ComparedRow<'g>]) -> Option<Self> {
        let mut rows = rows.to_vec();
        rows.sort_by_key(ComparedRow::get_sort_key);
        let contradiction =
            find_contradiction(&Vec::from_iter(rows.iter().map(|row| row.outcome)))?;
        Some(Self {
            step,
            contradiction,
            rows: rows.split_off(contradiction.start),
        })
    }

    fn is_after(&self, row: &ComparedRow<'_>) -> bool {
        row.get_sort_key() < self.rows[0].get_sort_key()
    }

    pub fn iter_latest_rows(&self) -> impl Iterator<Item = usize> {
        (self.rows.iter().rev().take(LATEST_ROW_COUNT)).map(|row| row.index)
    }

    /// Estimates the factor from the rows for which `is_included` holds; `None` if there are none.
    pub fn to_correction(
        &self,
        formula: Formula<'_>,
        is_included: impl Fn(usize) -> bool,
    ) -> Option<Correction> {
        let rows = self.rows.iter().filter(|row| is_included(row.index));
        let factor = estimate_factor(rows.map(|row| &row.outcome))?;
        let scaling = build_scaling(factor, self.contradiction.bounds, TARGET_COVERAGE);
        Some(Correction::new(
            formula.game,
            formula.version,
            self.step.0,
            self.step.1,
            scaling,
        ))
    }

    pub fn describe(&self, RowReader { game, dataset, .. }: RowReader<'_>) -> Warning {
        let (first, locale) = (self.rows[0], build_english_formatter(game).locale);
        let line = dataset.get_line(first.index);
        let start = match first.time == Timestamp::MIN {
            true => message!("From line {line},", line),
            false => message!(
                "From {date} (line {line}),",
                date = first.time.strftime("%F").to_string(),
                line
            ),
        };
        let message = start.with_sentence(message!(
            "{row_count} rows of {species} to {evolves_to} differ from the formula by {change_percent:+}%, \
            as after a rebalance. The model corrects that step.",
            row_count = self.rows.len(),
            species = locale.name_species(self.step.0),
            evolves_to = locale.name_species(self.step.1),
            change_percent = (1000.0 * (self.contradiction.factor - 1.0)).round() / 10.0,
        ));
        Warning::new(WarningCode::FormulaContradicted, message).with_line(line)
    }
}

/// Returns the changes, and the rows that precede a change on their path.
pub(super) fn find_changes<'g>(
    reader: RowReader<'_>,
    formula: Formula<'g>,
    groups: &RowGroups,
) -> Result<(Vec<Change<'g>>, Vec<usize>), Problem> {
    let times = reader.dataset.read_times()?;
    let compare_row = |&index: &usize| {
        let row = reader.read_row(index)?;
        let (evolution, range) = row.predict_from_cp(formula)?;
        let outcome = Outcome {
            source: Source::new(reader.dataset.get_reporter(index), row.get_cp().into()),
            actual: row.cp_new,
            estimate: range.estimate.into(),
            low: range.low.into(),
            high: range.high.into(),
        };
        (row.cp_new > 0.0).then_some(ComparedRow {
            time: times.get(index).copied().unwrap_or(Timestamp::MIN),
            index,
            evolution,
            outcome,
        })
    };
    let compare_group = |rows: Vec<usize>| {
        let (earlier, latest) = rows.split_at(rows.len().saturating_sub(LATEST_ROW_COUNT));
        let mut compared = Vec::from_iter(latest.iter().filter_map(compare_row));
        if !compared.iter().all(|row| row.outcome.is_inside([1.0; 2])) {
            compared.par_extend(earlier.par_iter().filter_map(compare_row));
        }
        compared
    };
    let rows: Vec<_> = groups
        .list_rows_by_time(times)
        .into_par_iter()
        .flat_map_iter(compare_group)
        .collect();

    let mut rows_by_step = BTreeMap::<Step, Vec<_>>::new();
    for row in rows.iter().filter(|row| row.evolution.stage == 1) {
        rows_by_step
            .entry((row.evolution.from, row.evolution.to))
            .or_default()
            .push(*row);
    }
    let observed_steps = BTreeSet::from_iter(rows_by_step.keys().copied());
    let direct_changes = find_step_changes(&rows_by_step);
    for row in rows.iter().filter(|row| row.evolution.stage > 1) {
        if let Some((step, row)) = attribute_to_step(*row, &observed_steps, &direct_changes) {
            rows_by_step.entry(step).or_default().push(row);
        }
    }
    let changes = find_step_changes(&rows_by_step);
    let is_old = |row: &&ComparedRow<'_>| {
        row.iter_steps().any(|step| {
            changes
                .get(&step)
                .is_some_and(|change| change.is_after(row))
        })
    };
    let old_rows = rows.iter().filter(is_old).map(|row| row.index).collect();
    Ok((changes.into_values().collect(), old_rows))
}

/// Returns a plain ratio of the CP for each evolution that the tables lack, if it has enough sources.
pub(super) fn fit_plain_ratios(
    dataset: &LabelledDataset<'_>,
    Formula { game, version, .. }: Formula<'_>,
    groups: &RowGroups,
) -> Vec<Correction> {
    let [cps, new_cps] = dataset.get_cps();
    let is_known = |key: &GroupKey| {
        key.find_species(game)
            .is_some_and(|species| !key.list_branches(game, version, species).is_empty())
    };
    let to_outcome = |row: usize| {
        let (cp, actual) = (cps[row], new_cps[row]);
        let source = Source::new(dataset.get_reporter(row), cp);
        (cp > 0.0 && actual > 0.0).then_some(Outcome {
            source,
            actual,
            estimate: cp,
            low: cp,
            high: cp,
        })
    };
    let fit_ratio = |(key, rows): (&GroupKey, Vec<usize>)| {
        let outcomes = Vec::from_iter(rows.into_iter().filter_map(to_outcome));
        let count =
            Some(count_sources(outcomes.iter())).filter(|&count| count >= MIN_SOURCE_COUNT)? as f64;
        let factor = estimate_factor(outcomes.iter())?;
        // A new value is between the extremes of n others with the probability (n − 1) / (n + 1).
        let coverage = TARGET_COVERAGE.min((count - 1.0) / (count + 1.0));
        Some(Correction {
            species: key.values.clone(),
            evolves_to: key.branch.clone(),
            stats: None,
            scaling: build_scaling(factor, estimate_bounds(&outcomes, factor), coverage),
        })
    };
    let samples = groups.keys.iter().zip(groups.sample_rows(MAX_RATIO_ROWS));
    samples
        .filter(|(key, _)| !is_known(key))
        .filter_map(fit_ratio)
        .collect()
}

fn build_scaling(factor: f64, bounds: FactorBounds, coverage: f64) -> Scaling {
    let [low, high] = bounds.range;
    let (min, max) = FACTOR_RANGE.into_inner();
    let [low, factor, high] = [low, factor, high].map(|it| it.clamp(min, max));
    Scaling {
        factor,
        low,
        high,
        spread: bounds
            .estimate
            .map(|it| (it.clamp(min, max) / factor).clamp(min, max)),
        coverage,
    }
}

fn find_step_changes<'g>(
    rows_by_step: &BTreeMap<Step, Vec<ComparedRow<'g>>>,
) -> BTreeMap<Step, Change<'g>> {
    (rows_by_step.par_iter())
        .filter_map(|(&step, rows)| Some((step, Change::find(step, rows)?)))
        .collect()
}

/// Attributes a row of several steps to the last one that has no rows of its own, or else to the
/// last one, and corrects its prediction by the others. Returns `None` if it precedes their changes.
fn attribute_to_step<'g>(
    mut row: ComparedRow<'g>,
    observed_steps: &BTreeSet<Step>,
    changes: &BTreeMap<Step, Change<'_>>,
) -> Option<(Step, ComparedRow<'g>)> {
    let steps = Vec::from_iter(row.iter_steps());
    let step = *steps
        .iter()
        .max_by_key(|step| !observed_steps.contains(step))?;
    for change in steps
        .iter()
        .filter(|&&it| it != step)
        .filter_map(|it| changes.get(it))
    {
        if change.is_after(&row) {
            return None;
        }
        let Contradiction {
            factor,
            bounds: FactorBounds {
                range: [low, high], ..
            },
            ..
        } = change.contradiction;
        row.outcome.estimate *= factor;
        row.outcome.low *= low;
        row.outcome.high *= high;
    }
    Some((step, row))
}
