//! A closed interval, with arithmetic that cannot overflow.

/// Both bounds are finite.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Extent {
    /// Returns the range of the finite values, or `None` if there are none.
    pub fn from_values(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        (low <= high).then_some(Self { low, high })
    }

    pub fn get_radius(self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    pub fn contains_value(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Maps 0 to `low` and 1 to `high`, linearly.
    pub fn interpolate_value(self, fraction: f64) -> f64 {
        self.low * (1.0 - fraction) + self.high * fraction
    }

    /// The inverse of [`Self::interpolate_value`].
    pub fn normalize_value(self, value: f64) -> f64 {
        (value / 2.0 - self.low / 2.0) / self.get_radius()
    }

    /// Extends each end by `fraction` of the length.
    pub fn with_padding(self, fraction: f64) -> Self {
        self.with_margin(2.0 * fraction * self.get_radius())
    }

    pub fn with_margin(self, margin: f64) -> Self {
        Self {
            low: (self.low - margin).max(f64::MIN),
            high: (self.high + margin).min(f64::MAX),
        }
    }
}
