//! Computes a model's metrics on a dataset: for an evaluation, and for a training's test set.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::evaluation::Residual;
use crate::pokemon::Game;
use crate::problem::message::{Count, Message, message};
use crate::problem::{Code, Problem, Warning, WarningCode};
use crate::regression::{FitError, MetricsAccumulator, RegressionMetrics};
use crate::service::input::{CP_NEW, Grouping, KnownField, LabelledDataset, RowError};
use crate::service::model::{Model, Predictor, ScoredCounts};
use crate::service::predict::{Batch, Interval};
use crate::service::warning::{
    CompleteRows, MAX_LISTED_COUNT, build_english_formatter, truncate_warnings,
};

/// It is fixed, so that the thread count cannot change the rounding of a metric.
const CHUNK_ROWS: usize = 4096;

pub struct Score {
    pub rows: ScoredCounts,
    /// `None`, like `coverage`, if no row is used.
    pub metrics: Option<RegressionMetrics>,
    /// The fraction of the used rows whose target is within the predicted range.
    pub coverage: Option<f64>,
    pub warnings: Vec<Warning>,
}

impl Score {
    /// Fails if no row is used. `part` names the upload.
    pub fn require_rows(self, part: &str) -> Result<Self, Problem> {
        if self.rows.used > 0 {
            return Ok(self);
        }
        let first = self.warnings.first();
        let message = message!(no_scored_rows: "The {part} has no row that this model can be scored on.", part)
            .with_sentence(first.map(|warning| Message::new(&warning.detail)));
        Err(Problem::new(Code::TooFewRows, message)
            .with_line(first.and_then(|warning| warning.line)))
    }
}

/// A model, bound to the rows of a dataset.
pub struct Evaluator<'a> {
    pub(super) game: &'a Game,
    pub(super) dataset: &'a LabelledDataset<'a>,
    part: &'static str,
    pub(super) batch: Batch<'a>,
    target: &'a str,
    rows: CompleteRows<'a>,
}

#[derive(Default)]
pub(super) struct Totals {
    pub accumulator: MetricsAccumulator,
    covered_count: usize,
    /// Of predicted minus actual.
    pub error_sum: f64,
    first_rejected_rows: Vec<usize>,
}

impl Totals {
    /// Returns `None` if there is no row.
    pub fn compute_coverage(&self) -> Option<f64> {
        let row_count = self.accumulator.get_row_count();
        (row_count > 0).then(|| self.covered_count as f64 / row_count as f64)
    }

    pub fn merge(mut self, next: Self) -> Self {
        self.accumulator = self.accumulator.merge(next.accumulator);
        self.covered_count += next.covered_count;
        self.first_rejected_rows.extend(next.first_rejected_rows);
        self.error_sum += next.error_sum;
        self.first_rejected_rows.sort_unstable();
        self.first_rejected_rows.truncate(MAX_LISTED_COUNT);
        self
    }
}

impl<'a> Evaluator<'a> {
    /// `part` names the upload in messages. Fails on an invalid cell that the model reads.
    pub fn new(
        game: &'a Game,
        predictor: &'a Predictor,
        dataset: &'a LabelledDataset<'a>,
        part: &'static str,
    ) -> Result<Self, Problem> {
        let (fields, target) = (predictor.list_fields(), predictor.get_target());
        let inputs = fields.text_names.iter().chain(&fields.numeric_names);
        let mut names: Vec<_> = inputs.map(String::as_str).chain([target]).collect();
        let rows = CompleteRows::new(dataset, &names, part);
        let regression = predictor.as_regression();
        if regression.is_none() {
            let unused = [
                KnownField::Height,
                KnownField::Weight,
                KnownField::Model,
                KnownField::Id,
            ];
            let used = KnownField::ALL
                .iter()
                .filter(|field| !unused.contains(field));
            names.extend(used.map(|field| field.as_str()));
        }
        let group_by = regression.map_or_default(|regression| &regression.group_by[..]);
        dataset.check_cells(&names, &Grouping::new(group_by, dataset.schema))?;
        let batch = Batch::for_evaluation(game, predictor, &dataset.table, dataset.schema);
        Ok(Self {
            game,
            dataset,
            part,
            batch,
            target,
            rows,
        })
    }

    /// Scores the rows that `game` predicts in place of the default model too.
    pub(super) fn with_fallback(mut self) -> Self {
        let Self { game, dataset, .. } = self;
        let predictor = self.batch.get_predictor();
        self.batch = Batch::for_default_evaluation(game, predictor, &dataset.table, dataset.schema);
        if self.batch.has_fallback() {
            // `game` needs no other input of a regression.
            let names = [KnownField::Cp.as_str(), self.target];
            self.rows = CompleteRows::new(dataset, &names, self.part);
        }
        self
    }

    pub fn compute_score(&self, is_cancelled: &AtomicBool) -> Result<Score, Problem> {
        let rows = Vec::from_iter(0..self.rows.is_complete.len());
        self.build_score(&self.accumulate_totals(&rows, |_| true, is_cancelled)?)
    }

    /// `totals` must be those of all rows.
    pub(super) fn build_score(&self, totals: &Totals) -> Result<Score, Problem> {
        let (used, skipped) = (totals.accumulator.get_row_count(), self.rows.skipped_count);
        let rejected = self.rows.is_complete.len() - skipped - used;
        let mut warnings = self.rows.describe_skipped_rows();
        warnings.extend(truncate_warnings(
            totals
                .first_rejected_rows
                .iter()
                .filter_map(|&row| self.describe_rejection(row)),
            Count(rejected, "rejected row"),
        ));
        if self.target == CP_NEW {
            warnings.extend(self.rows.describe_impossible_cps(&[CP_NEW]));
        }
        let metrics = (used > 0).then(|| {
            totals
                .accumulator
                .compute_metrics()
                .ok_or(FitError::Overflow)
        });
        Ok(Score {
            rows: ScoredCounts {
                used,
                skipped,
                rejected,
            },
            metrics: metrics.transpose()?,
            coverage: totals.compute_coverage(),
            warnings,
        })
    }

    pub(super) fn can_score_row(&self, row: usize) -> bool {
        self.rows.is_complete[row] && self.predict_interval(row).is_ok()
    }

    /// Sums the errors of the complete `rows` for which `is_included` returns true.
    pub(super) fn accumulate_totals(
        &self,
        rows: &[usize],
        is_included: impl Fn(usize) -> bool + Sync,
        is_cancelled: &AtomicBool,
    ) -> Result<Totals, FitError> {
        let target = self.dataset.get_numbers(self.target);
        let accumulate_chunk = |rows: &[usize]| {
            if is_cancelled.load(Ordering::Relaxed) {
                return Err(FitError::Cancelled);
            }
            let mut totals = Totals::default();
            let (mut actual, mut predicted) = (Vec::new(), Vec::new());
            for &row in rows
                .iter()
                .filter(|&&row| self.rows.is_complete[row] && is_included(row))
            {
                match self.predict_interval(row) {
                    Ok(Interval { low, value, high }) => {
                        totals.covered_count += usize::from((low..=high).contains(&target[row]));
                        totals.error_sum += value - target[row];
                        actual.push(target[row]);
                        predicted.push(value);
                    }
                    Err(_) => totals.first_rejected_rows.push(row),
                }
            }
            totals.accumulator = MetricsAccumulator::from_predictions(&actual, &predicted);
            Ok(totals)
        };
        let chunks = rows.par_chunks(CHUNK_ROWS);
        let chunks: Vec<_> = chunks.map(accumulate_chunk).collect::<Result<_, _>>()?;
        Ok(chunks.into_iter().fold(Totals::default(), Totals::merge))
    }

    pub(super) fn compute_residual(&self, model: &Model, row: usize) -> Residual {
        let Self { game, dataset, .. } = *self;
        let line = dataset.get_line(row);
        let actual = dataset
            .get_numbers(self.target)
            .get(row)
            .filter(|value| !value.is_nan());
        let error = match (self.batch.summarize_row(row), actual) {
            (Ok(summary), Some(&actual)) => {
                let interval = summary.estimate.to_interval();
                let name = dataset.find_identity(row, game).and_then(|it| it.species);
                return Residual {
                    line,
                    species: name
                        .map(|name| name.result.map_or(name.text, |id| &game[id].id).to_owned()),
                    actual: Some(actual),
                    predicted: Some(interval.value),
                    low: Some(interval.low),
                    high: Some(interval.high),
                    model: Some(summary.source.get_model_id(model).to_owned()),
                    error: None,
                };
            }
            (Ok(_), None) => RowError::MissingField(self.target.to_owned()),
            (Err(error), _) => error,
        };
        Residual {
            line,
            error: Some(build_english_formatter(game).describe(&error)),
            ..Residual::default()
        }
    }

    fn predict_interval(&self, row: usize) -> Result<Interval, RowError> {
        Ok(self.batch.summarize_row(row)?.estimate.to_interval())
    }

    fn describe_rejection(&self, row: usize) -> Option<Warning> {
        let cause = build_english_formatter(self.game).describe(&self.predict_interval(row).err()?);
        let line = self.dataset.get_line(row);
        let message = message!(
            "Line {line} of the {part} was not scored.",
            line,
            part = self.part
        )
        .with_param("cause", cause.get_code())
        .with_sentence(cause.into_message());
        Some(Warning::new(WarningCode::RejectedRow, message).with_line(line))
    }
}
