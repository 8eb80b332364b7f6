//! Estimators that tolerate outliers.

/// An outlier's absolute and relative errors both exceed this multiple of their medians.
pub(super) const MEDIAN_MULTIPLE: f64 = 8.0;

/// Returns the upper median, or 0 if there is no value.
pub fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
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
