//! Estimators that tolerate outliers.

/// An outlier's absolute and relative errors both exceed this multiple of their medians.
pub(super) const MEDIAN_MULTIPLE: f64 = 8.0;
/// Minimum number of points of a trend.
pub const MIN_TREND_POINTS: usize = 3;
/// Minimum number of points of a trend with an intercept.
const MIN_LINE_POINTS: usize = 5;

/// Returns the upper median, or 0 if there is no value.
pub(super) fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    match values.len() {
        0 => 0.0,
        count => *values.select_nth_unstable_by(count / 2, f64::total_cmp).1,
    }
}

/// The error of a prediction.
#[derive(Clone, Copy, Default)]
pub(super) struct Deviation {
    pub absolute: f64,
    /// Relative to the smaller of the target and the prediction, so an error in an input counts too.
    pub relative: f64,
}

impl Deviation {
    pub fn new(actual: f64, predicted: f64) -> Self {
        let absolute = (actual - predicted).abs();
        let smaller = actual.abs().min(predicted.abs());
        Self {
            absolute,
            relative: absolute / smaller.max(f64::MIN_POSITIVE),
        }
    }

    pub fn compute_medians(deviations: impl Iterator<Item = Self> + Clone) -> Self {
        Self {
            absolute: compute_median(deviations.clone().map(|deviation| deviation.absolute)),
            relative: compute_median(deviations.map(|deviation| deviation.relative)),
        }
    }

    pub fn exceeds(self, threshold: Self) -> bool {
        self.absolute > threshold.absolute && self.relative > threshold.relative
    }
}

/// A line through the majority of some points `[x, y]`, with their typical distance from it.
#[derive(Clone, Copy)]
pub struct RobustTrend {
    intercept: f64,
    slope: f64,
    typical: Deviation,
}

impl RobustTrend {
    /// Fits the median ratio, or a median-slope line if that halves the median error. Returns
    /// `None` for fewer than [`MIN_TREND_POINTS`] points.
    pub fn fit(points: &[[f64; 2]]) -> Option<Self> {
        if points.len() < MIN_TREND_POINTS {
            return None;
        }
        let build_trend = |intercept: f64, slope: f64| {
            let deviations = points
                .iter()
                .map(|&[x, y]| Deviation::new(y, intercept + slope * x));
            Self {
                intercept,
                slope,
                typical: Deviation::compute_medians(deviations),
            }
        };
        let ratio = build_trend(0.0, compute_median(points.iter().map(|[x, y]| y / x)));
        let mut sorted = points.to_vec();
        sorted.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let pairs = sorted
            .iter()
            .zip(&sorted[sorted.len() / 2..])
            .filter(|(a, b)| a[0] < b[0]);
        let slope = compute_median(pairs.map(|(a, b)| (b[1] - a[1]) / (b[0] - a[0])));
        let line = build_trend(
            compute_median(points.iter().map(|[x, y]| y - slope * x)),
            slope,
        );
        let prefers_line = points.len() >= MIN_LINE_POINTS
            && slope != 0.0
            && 2.0 * line.typical.absolute < ratio.typical.absolute;
        Some(if prefers_line { line } else { ratio })
    }

    pub fn get_median_relative_error(&self) -> f64 {
        self.typical.relative
    }

    /// Returns false if the point's error is atypical and also above `relative_tolerance`.
    pub fn contains(&self, [x, y]: [f64; 2], relative_tolerance: f64) -> bool {
        !Deviation::new(y, self.intercept + self.slope * x).exceeds(Deviation {
            absolute: MEDIAN_MULTIPLE * self.typical.absolute,
            relative: (MEDIAN_MULTIPLE * self.typical.relative).max(relative_tolerance),
        })
    }
}
