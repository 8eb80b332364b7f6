//! The minimum and the elliptical contours of a quadratic loss in two weights.

use std::f64::consts::PI;

use super::draw::Extent;
use crate::regression::LossSurface;

const MAX_CONTOURS: i32 = 7;
const SEGMENT_COUNT: u32 = 48;
/// Below this ratio of `x_curvature` to the first weight's curvature, the loss is singular.
const MIN_CURVATURE_RATIO: f64 = 1e-13;

/// The loss as `min_loss` + `x_curvature`·x² + `y_curvature`·(y − `slope`·x)², where x and y are
/// the weights' offsets from `minimum`.
pub(super) struct QuadraticLoss {
    pub minimum: [f64; 2],
    pub min_loss: f64,
    x_curvature: f64,
    y_curvature: f64,
    slope: f64,
}

impl QuadraticLoss {
    /// Returns `None` unless the loss has a unique minimum.
    pub fn new(surface: &LossSurface) -> Option<Self> {
        let ([[xx, xy], [_, y_curvature]], linear) = (surface.quadratic, surface.linear);
        let slope = -xy / y_curvature;
        let x_curvature = xx + slope * xy;
        let x = (linear[0] + slope * linear[1]) / x_curvature;
        let y = linear[1] / y_curvature + slope * x;
        let min_loss = surface.constant - linear[0] * x - linear[1] * y;
        let is_positive_definite =
            y_curvature > 0.0 && x_curvature > MIN_CURVATURE_RATIO * xx.abs();
        (is_positive_definite && min_loss.is_finite()).then_some(Self {
            minimum: [x, y],
            min_loss: min_loss.max(0.0),
            x_curvature,
            y_curvature,
            slope,
        })
    }

    /// Returns the powers of ten of excess loss whose contours are visible, in descending order.
    pub fn choose_contour_levels(&self, [xs, ys]: [Extent; 2]) -> Vec<f64> {
        let corners = [xs.low, xs.high].map(|x| [[x, ys.low], [x, ys.high]]);
        let excesses =
            (corners.as_flattened().iter()).map(|&point| self.compute_excess_loss(point));
        let max_exponent = excesses.fold(0.0, f64::max).log10().floor();
        // A smaller contour would be covered by the minimum's marker.
        let min_level = (self.x_curvature * (0.02 * (xs.high - xs.low)).powi(2))
            .min(self.y_curvature * (0.02 * (ys.high - ys.low)).powi(2));
        (0..MAX_CONTOURS)
            .map(|offset| 10_f64.powf(max_exponent - f64::from(offset)))
            .filter(|&level| level.is_normal() && level > min_level)
            .collect()
    }

    fn compute_excess_loss(&self, [x, y]: [f64; 2]) -> f64 {
        let (x, y) = (x - self.minimum[0], y - self.minimum[1]);
        self.x_curvature * x * x + self.y_curvature * (y - self.slope * x).powi(2)
    }

    /// Returns the contour at `level` above the minimum. Samples only the part within `xs`, since
    /// the ellipse can be far longer than the panel.
    pub fn trace_contour(&self, level: f64, xs: Extent) -> Vec<[f64; 2]> {
        let ([center_x, center_y], x_radius) = (self.minimum, (level / self.x_curvature).sqrt());
        let visible = Extent {
            low: (xs.low - center_x).max(-x_radius),
            high: (xs.high - center_x).min(x_radius),
        };
        let point = |step: u32, sign: f64| {
            let angle = PI * f64::from(step) / f64::from(SEGMENT_COUNT);
            let x = visible.interpolate_value((1.0 - angle.cos()) / 2.0);
            let y_radius = ((level - self.x_curvature * x * x).max(0.0) / self.y_curvature).sqrt();
            [center_x + x, center_y + self.slope * x + sign * y_radius]
        };
        let upper = (0..=SEGMENT_COUNT).map(|step| point(step, 1.0));
        let lower = (0..=SEGMENT_COUNT).rev().map(|step| point(step, -1.0));
        upper.chain(lower).collect()
    }
}
