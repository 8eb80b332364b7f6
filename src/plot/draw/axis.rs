//! An axis: its scale, title and ticks.

use super::extent::Extent;
use super::text::format_numbers;
use super::ticks::{choose_linear_ticks, choose_log_ticks};

/// Fraction of its length that an axis adds at each end.
const PADDING: f64 = 0.05;
/// A range with a smaller relative or absolute radius is drawn as a single value, since its tick
/// labels would be too long, or its steps would underflow.
const MIN_RELATIVE_RADIUS: f64 = 1e-7;
const MIN_RADIUS: f64 = 1e-305;
/// Maximum ratio of the largest to the smallest value on an automatic linear scale.
const MAX_LINEAR_RATIO: f64 = 25.0;
/// On a logarithmic axis with a zero: the positions of the zero and of the start of the scale.
const ZERO_POSITION: f64 = 0.04;
const LOG_START_POSITION: f64 = 0.12;

/// A position on the axis, from 0 to 1, and its label.
pub(super) type Tick = (f64, String);

pub struct Axis {
    pub(super) title: String,
    /// The range of the values; on a logarithmic scale, of their logarithms.
    pub extent: Extent,
    scale: AxisScale,
}

enum AxisScale {
    Linear,
    /// Zero is drawn before an axis break.
    Logarithmic {
        has_zero: bool,
    },
    /// The labels of the values 0, 1, 2 and so on.
    Categorical(Vec<String>),
}

impl Axis {
    pub fn new_linear(title: &str, values: Option<Extent>) -> Self {
        let values = values.unwrap_or_default();
        let magnitude = values.low.abs().max(values.high.abs());
        let extent = if values.get_radius() > (magnitude * MIN_RELATIVE_RADIUS).max(MIN_RADIUS) {
            values.with_padding(PADDING)
        } else if magnitude > 1e3 * MIN_RADIUS {
            values.with_margin(magnitude / 10.0)
        } else {
            values.with_margin(1.0)
        };
        Self {
            title: title.to_owned(),
            extent,
            scale: AxisScale::Linear,
        }
    }

    pub fn new_logarithmic(title: &str, values: impl Iterator<Item = f64> + Clone) -> Self {
        let has_zero = values.clone().any(|value| value <= 0.0);
        let Some(exponents) = Extent::from_values(values.map(f64::log10)) else {
            return Self::new_linear(title, None);
        };
        // Spans at least one decade, so that it has ticks.
        let margin = (0.5 - exponents.get_radius()).max(0.0);
        Self {
            title: format!("{title} (log scale)"),
            extent: exponents.with_margin(margin).with_padding(PADDING),
            scale: AxisScale::Logarithmic { has_zero },
        }
    }

    /// Chooses a linear or logarithmic scale for non-negative values.
    pub fn new_automatic(title: &str, values: impl Iterator<Item = f64> + Clone) -> Self {
        match Extent::from_values(values.clone().filter(|&value| value > 0.0)) {
            Some(Extent { low, high }) if high > MAX_LINEAR_RATIO * low => {
                Self::new_logarithmic(title, values)
            }
            _ => Self::new_linear(title, Extent::from_values(values)),
        }
    }

    pub fn new_categorical(title: &str, labels: Vec<String>) -> Self {
        let (low, high) = (-0.5, labels.len() as f64 - 0.5);
        Self {
            title: title.to_owned(),
            extent: Extent { low, high },
            scale: AxisScale::Categorical(labels),
        }
    }

    pub fn get_categories(&self) -> &[String] {
        match &self.scale {
            AxisScale::Categorical(labels) => labels,
            _ => &[],
        }
    }

    /// Returns the position of `value`, from 0 to 1.
    pub(super) fn locate_value(&self, value: f64) -> f64 {
        let log_position = || self.extent.normalize_value(value.log10());
        match self.scale {
            AxisScale::Linear | AxisScale::Categorical(_) => self.extent.normalize_value(value),
            AxisScale::Logarithmic { has_zero: false } => log_position(),
            AxisScale::Logarithmic { has_zero: true } if value <= 0.0 => ZERO_POSITION,
            AxisScale::Logarithmic { has_zero: true } => {
                LOG_START_POSITION + (1.0 - LOG_START_POSITION) * log_position()
            }
        }
    }

    pub(super) fn locate_break(&self) -> Option<f64> {
        matches!(self.scale, AxisScale::Logarithmic { has_zero: true })
            .then_some(ZERO_POSITION.midpoint(LOG_START_POSITION) + 0.02)
    }

    /// Returns as many ticks as fit in `length` without their labels overlapping.
    pub(super) fn choose_ticks(
        &self,
        length: f64,
        measure_label: impl Fn(&str) -> f64,
    ) -> Vec<Tick> {
        let has_no_overlap = |ticks: &Vec<Tick>| {
            ticks.array_windows().all(|[(from, first), (to, second)]| {
                (to - from) * length >= measure_label(first).midpoint(measure_label(second))
            })
        };
        ((3..=8).rev().map(|max_count| self.build_ticks(max_count)))
            .find(has_no_overlap)
            .unwrap_or_else(|| self.build_ticks(2))
    }

    fn build_ticks(&self, max_count: usize) -> Vec<Tick> {
        let values = match &self.scale {
            AxisScale::Linear => choose_linear_ticks(self.extent, max_count),
            AxisScale::Logarithmic { has_zero } => (has_zero.then_some(0.0).into_iter())
                .chain(choose_log_ticks(self.extent, max_count))
                .collect(),
            AxisScale::Categorical(labels) => {
                let positions = (0..).map(|index| self.locate_value(f64::from(index)));
                return positions.zip(labels.iter().cloned()).collect();
            }
        };
        let positions = values.iter().map(|&value| self.locate_value(value));
        positions.zip(format_numbers(&values)).collect()
    }
}
