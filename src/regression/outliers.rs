//! Outlier detection from held-out residuals.

use crate::regression::robust::compute_median;
use crate::regression::scoring::ScoredRow;

/// An outlier's absolute and relative errors both exceed this multiple of their medians.
const MEDIAN_MULTIPLE: f64 = 8.0;
/// Minimum relative error of an outlier, whatever the median.
const MIN_RELATIVE_ERROR: f64 = 0.25;

/// The error of a prediction.
#[derive(Clone, Copy, Default)]
struct Deviation {
    absolute: f64,
    /// Relative to the smaller of the target and the prediction, so an error in an input counts too.
    relative: f64,
}

impl Deviation {
    fn new(actual: f64, predicted: f64) -> Self {
        let absolute = (actual - predicted).abs();
        let smaller = actual.abs().min(predicted.abs());
        Self {
            absolute,
            relative: absolute / smaller.max(f64::MIN_POSITIVE),
        }
    }

    fn exceeds(self, threshold: Self) -> bool {
        self.absolute > threshold.absolute && self.relative > threshold.relative
    }

    /// Returns the deviation of the held-out prediction multiplied by `factor`.
    fn from_row(row: &ScoredRow, factor: f64) -> Option<Self> {
        Some(Self::new(row.actual, factor * row.held_out?))
    }

    fn compute_typical(rows: &[ScoredRow], get_factor: impl Fn(usize) -> f64) -> Self {
        let deviations = rows
            .iter()
            .filter_map(|row| Self::from_row(row, get_factor(row.group)));
        Self {
            absolute: compute_median(deviations.clone().map(|it| it.absolute)),
            relative: compute_median(deviations.map(|it| it.relative)),
        }
    }
}

/// Returns the factor by which a high-leverage row biases its group's predictions, which would mask
/// that row. Returns 1 unless the factor halves the group's median error.
fn estimate_bias_factor(rows: &[ScoredRow]) -> f64 {
    let factor = compute_median(
        rows.iter()
            .filter_map(|row| Some(row.actual / row.held_out?)),
    );
    let compute_typical = |factor: f64| Deviation::compute_typical(rows, |_| factor).absolute;
    if 2.0 * compute_typical(factor) < compute_typical(1.0) {
        factor
    } else {
        1.0
    }
}

/// Holds each group's threshold and bias factor.
pub(super) struct OutlierDetector {
    thresholds: Vec<Deviation>,
    bias_factors: Vec<f64>,
}

impl OutlierDetector {
    /// `sample` must be sorted by group.
    pub fn new(sample: &[ScoredRow], groups: usize) -> Self {
        let by_group = || sample.chunk_by(|a, b| a.group == b.group);
        let mut bias_factors = vec![1.0; groups];
        by_group().for_each(|rows| bias_factors[rows[0].group] = estimate_bias_factor(rows));
        let compute_typical = |rows| Deviation::compute_typical(rows, |group| bias_factors[group]);
        let overall = compute_typical(sample);
        let to_threshold = |typical: Deviation| Deviation {
            absolute: MEDIAN_MULTIPLE * typical.absolute.max(overall.absolute),
            relative: (MEDIAN_MULTIPLE * typical.relative).max(MIN_RELATIVE_ERROR),
        };
        let mut thresholds = vec![to_threshold(overall); groups];
        by_group().for_each(|rows| thresholds[rows[0].group] = to_threshold(compute_typical(rows)));
        Self {
            thresholds,
            bias_factors,
        }
    }

    pub fn is_outlier(&self, group: usize, actual: f64, held_out: f64) -> bool {
        let threshold = self.thresholds[group];
        Deviation::new(actual, held_out).exceeds(threshold)
            && Deviation::new(actual, self.bias_factors[group] * held_out).exceeds(threshold)
    }
}

/// Sorts `outliers` by descending relative error. Returns none if they exceed both 3 rows and 2% of
/// `row_count`, which indicates a misspecified model.
pub(super) fn rank_outliers(mut outliers: Vec<ScoredRow>, row_count: usize) -> Vec<ScoredRow> {
    if outliers.len() > (row_count / 50).max(3) {
        return Vec::new();
    }
    let relative = |row: &ScoredRow| Deviation::from_row(row, 1.0).unwrap_or_default().relative;
    outliers.sort_by(|a, b| relative(b).total_cmp(&relative(a)));
    outliers
}
