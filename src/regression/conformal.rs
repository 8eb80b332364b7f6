//! Prediction intervals, calibrated on held-out residuals (normalised conformal prediction).
//!
//! The half-width is a per-group factor times a + b·abs(ŷ), because errors grow with the prediction
//! and differ between groups.
//!
//! A small group's factor is shrunk towards the overall one, and all are then scaled so that 90% of
//! the residuals are inside. A group of two rows counts as one residual.
//!
//! The interval widens for a group of one row, and beyond the training inputs: quickly for a high
//! power or few rows, and hardly at all for a multiplier, unless its inputs were tiny.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::regression::scoring::ScoredRow;

/// The nominal coverage of an interval.
pub const TARGET_COVERAGE: f64 = 0.9;
/// Minimum number of residuals for [`TARGET_COVERAGE`]: n residuals give at most n / (n + 1).
pub const MIN_CALIBRATION_ROWS: usize = 9;
/// The weight, in rows, with which a group's factor is shrunk towards the overall mean.
const SHRINKAGE_ROWS: f64 = 2.0;
/// A prediction from a single row has that row's error variance plus the new row's.
const SINGLE_ROW_INFLATION: f64 = std::f64::consts::SQRT_2;
/// The grid for the constant part of the mean width.
const CONSTANT_FRACTIONS: [f64; 8] = [0.01, 0.03, 0.06, 0.12, 0.25, 0.5, 0.75, 1.0];

/// The error scale as a function of the prediction: `constant` + `slope`·abs(ŷ).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ErrorScale {
    constant: f64,
    slope: f64,
}

impl ErrorScale {
    const CONSTANT: Self = Self {
        constant: 1.0,
        slope: 0.0,
    };

    pub fn is_valid(self) -> bool {
        self.constant > 0.0 && self.slope >= 0.0
    }

    pub fn evaluate(self, predicted: f64) -> f64 {
        self.constant + self.slope * predicted.abs()
    }
}

pub(super) struct Calibration {
    pub growth: ErrorScale,
    pub factors: Vec<f64>,
    /// [`TARGET_COVERAGE`], or less with fewer than [`MIN_CALIBRATION_ROWS`] residuals.
    pub coverage: f64,
}

impl Calibration {
    pub fn new_zero_width(groups: usize) -> Self {
        Self {
            growth: ErrorScale::CONSTANT,
            factors: vec![0.0; groups],
            coverage: 0.0,
        }
    }

    pub fn new(rows: &[ScoredRow], groups: usize) -> Self {
        let residuals: Vec<_> = rows.iter().filter_map(HeldOutError::from_row).collect();
        let count = residuals.len();
        let mean_prediction =
            residuals.iter().map(|r| r.predicted.abs()).sum::<f64>() / count as f64;
        let error_models = CONSTANT_FRACTIONS.par_iter().map(|&constant| {
            let slope = Some((1.0 - constant) / mean_prediction).filter(|slope| slope.is_finite());
            ErrorModel::new(
                &residuals,
                groups,
                slope.map_or(ErrorScale::CONSTANT, |slope| ErrorScale { constant, slope }),
            )
        });
        let scored = error_models.map(|error_model| {
            (
                error_model.compute_negative_log_likelihood(&residuals),
                error_model,
            )
        });
        let best = scored.min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, error_model)) = best.filter(|_| count > 0) else {
            return Self::new_zero_width(groups);
        };
        // The two residuals of a two-row group have the same relative size, so they count as one.
        let pair_count = error_model
            .groups
            .iter()
            .filter(|(_, count)| *count == 2.0)
            .count();
        let independent_count = (count - pair_count) as f64;
        let quantile_level =
            ((TARGET_COVERAGE * (independent_count + 1.0)).ceil() / independent_count).min(1.0);
        let quantile = |measure: &dyn Fn(&HeldOutError) -> f64| {
            let mut values: Vec<_> = residuals.iter().map(measure).collect();
            let rank = ((quantile_level * count as f64).round() as usize).clamp(1, count);
            *values.select_nth_unstable_by(rank - 1, f64::total_cmp).1
        };
        let scale = quantile(&|residual| error_model.compute_score(residual));
        // A group without residuals uses the quantile over all groups.
        let unvalidated_factor = SINGLE_ROW_INFLATION
            * quantile(&|residual| {
                residual.abs_error / error_model.growth.evaluate(residual.predicted)
            });
        let factor = |&total: &(f64, f64)| {
            if total.1 == 0.0 {
                unvalidated_factor
            } else {
                scale * error_model.compute_factor(total)
            }
        };
        Self {
            growth: error_model.growth,
            factors: error_model.groups.iter().map(factor).collect(),
            coverage: TARGET_COVERAGE.min(independent_count / (independent_count + 1.0)),
        }
    }
}

struct HeldOutError {
    group: usize,
    predicted: f64,
    abs_error: f64,
}

impl HeldOutError {
    fn from_row(row: &ScoredRow) -> Option<Self> {
        let predicted = row.held_out?;
        Some(Self {
            group: row.group,
            predicted,
            abs_error: (row.actual - predicted).abs(),
        })
    }
}

/// The expected absolute error, by group and prediction.
struct ErrorModel {
    growth: ErrorScale,
    /// For each group, the sum of its errors relative to `growth`, and their count.
    groups: Vec<(f64, f64)>,
    mean: f64,
}

impl ErrorModel {
    fn new(residuals: &[HeldOutError], groups: usize, growth: ErrorScale) -> Self {
        let mut groups = vec![(0.0, 0.0); groups];
        for residual in residuals {
            let (sum, count) = &mut groups[residual.group];
            *sum += residual.abs_error / growth.evaluate(residual.predicted);
            *count += 1.0;
        }
        let mean = groups.iter().map(|(sum, _)| sum).sum::<f64>() / residuals.len() as f64;
        Self {
            growth,
            groups,
            mean,
        }
    }

    fn compute_factor(&self, (sum, count): (f64, f64)) -> f64 {
        (sum + SHRINKAGE_ROWS * self.mean) / (count + SHRINKAGE_ROWS)
    }

    /// Returns the expected absolute error of `residual`, estimated from the other residuals.
    fn estimate_abs_error(&self, residual: &HeldOutError) -> f64 {
        let (sum, count) = self.groups[residual.group];
        let growth = self.growth.evaluate(residual.predicted);
        (growth * self.compute_factor((sum - residual.abs_error / growth, count - 1.0)))
            .max(f64::MIN_POSITIVE)
    }

    fn compute_score(&self, residual: &HeldOutError) -> f64 {
        residual.abs_error / self.estimate_abs_error(residual)
    }

    /// Assumes Laplace-distributed residuals.
    fn compute_negative_log_likelihood(&self, residuals: &[HeldOutError]) -> f64 {
        let compute_term = |residual| {
            let expected = self.estimate_abs_error(residual);
            expected.ln() + residual.abs_error / expected
        };
        residuals.iter().map(compute_term).sum()
    }
}
