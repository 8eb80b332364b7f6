//! Regression metrics, accumulated in mergeable blocks.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::regression::simd::{dispatch_simd, sum_pairs};

/// Error metrics of a set of predictions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ErrorFigures)]
pub struct RegressionMetrics {
    /// Mean absolute error, the criterion of model selection.
    pub mae: f64,
    /// Root mean squared error.
    pub rmse: f64,
    /// The fraction of the target's variance that is explained; null if the target is constant.
    #[schema(required)]
    pub r2: Option<f64>,
    /// √(Σe²)/n, the lecture's "average error". It decreases with n at a constant RMSE.
    pub lecture_error: f64,
}

/// Running sums from which [`RegressionMetrics`] are computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct MetricsAccumulator {
    row_count: usize,
    abs_error_sum: f64,
    squared_error_sum: f64,
    target_mean: f64,
    /// Σ(y − ȳ)².
    target_variation: f64,
}

impl MetricsAccumulator {
    pub fn from_predictions(actual: &[f64], predicted: &[f64]) -> Self {
        Self::from_targets(actual).with_errors(actual, predicted)
    }

    /// Accumulates the targets only; [`Self::with_errors`] adds the errors.
    pub(super) fn from_targets(actual: &[f64]) -> Self {
        // Shifting by the first value keeps a constant target's variation exactly zero.
        let origin = actual.first().copied().unwrap_or_default();
        let [sum, squares] = sum_values_and_squares(actual, actual, |y, _| y - origin);
        let shift = sum / actual.len() as f64;
        let (target_mean, target_variation) = (origin + shift, squares - sum * shift);
        Self {
            row_count: actual.len(),
            target_mean,
            target_variation,
            ..Self::default()
        }
    }

    pub(super) fn with_errors(self, actual: &[f64], predicted: &[f64]) -> Self {
        let [abs_error_sum, squared_error_sum] =
            sum_values_and_squares(actual, predicted, |y, p| (y - p).abs());
        Self {
            abs_error_sum,
            squared_error_sum,
            ..self
        }
    }

    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        if self.row_count == 0 || other.row_count == 0 {
            return if self.row_count == 0 { other } else { self };
        }
        let row_count = self.row_count + other.row_count;
        let mean_difference = other.target_mean - self.target_mean;
        let other_fraction = other.row_count as f64 / row_count as f64;
        let between_variation =
            mean_difference * mean_difference * self.row_count as f64 * other_fraction;
        Self {
            row_count,
            abs_error_sum: self.abs_error_sum + other.abs_error_sum,
            squared_error_sum: self.squared_error_sum + other.squared_error_sum,
            target_mean: self.target_mean + mean_difference * other_fraction,
            target_variation: self.target_variation + other.target_variation + between_variation,
        }
    }

    pub fn get_row_count(&self) -> usize {
        self.row_count
    }

    /// Returns `None` if there is no row or the errors overflow.
    pub fn compute_metrics(&self) -> Option<RegressionMetrics> {
        let row_count = self.row_count as f64;
        (self.row_count > 0 && self.squared_error_sum.is_finite()).then(|| RegressionMetrics {
            mae: self.abs_error_sum / row_count,
            rmse: (self.squared_error_sum / row_count).sqrt(),
            r2: Some(1.0 - self.squared_error_sum / self.target_variation)
                .filter(|r2| r2.is_finite()),
            lecture_error: self.squared_error_sum.sqrt() / row_count,
        })
    }
}

fn sum_values_and_squares(
    left: &[f64],
    right: &[f64],
    measure: impl Fn(f64, f64) -> f64,
) -> [f64; 2] {
    dispatch_simd(
        #[inline(always)]
        || {
            [
                sum_pairs(left, right, &measure),
                sum_pairs(left, right, |a, b| measure(a, b).powi(2)),
            ]
        },
    )
}
