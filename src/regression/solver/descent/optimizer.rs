//! The iteration, with convergence and divergence detection.

use super::objective::Objective;
use super::report::{DescentReport, TracePoint};
use crate::regression::design::FoldPartition;
use crate::regression::error::FitError;
use crate::regression::scalar::Scalar;

/// Convergence tolerance of the gradient, relative to the norms of its term and of the target.
const GRADIENT_TOLERANCE: f64 = 1e-12;
/// The gap between checkpoints is the iteration divided by this, which keeps a trace to a few
/// hundred points.
const CHECKPOINT_SPACING: u64 = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum DescentMethod {
    GradientDescent,
    Adagrad,
}

impl DescentMethod {
    pub fn compute_stable_rate<T: Scalar>(self, objective: &Objective<'_, T>) -> f64 {
        let learning_rate = match self {
            // Half of the rate at which the direction of maximum curvature diverges.
            Self::GradientDescent => 0.5 / objective.compute_curvature_bound(),
            // Adagrad tolerates a large rate but converges slowly at a small one, so use the
            // largest weight that a single term could need.
            Self::Adagrad => {
                let smallest = objective
                    .iter_diagonal()
                    .filter(|&sum| sum > 0.0)
                    .reduce(f64::min);
                (objective.constant / smallest.unwrap_or(1.0)).sqrt()
            }
        };
        // Rounds to two significant digits, which is within the margin.
        format!("{learning_rate:.1e}")
            .parse()
            .ok()
            .filter(|learning_rate: &f64| learning_rate.is_normal())
            .unwrap_or(1.0)
    }
}

pub struct Optimizer<'a> {
    pub method: DescentMethod,
    pub learning_rate: f64,
    pub stable_rate: f64,
    pub iterations: u64,
    pub partition: &'a FoldPartition<'a>,
}

impl Optimizer<'_> {
    /// Returns the final parameters and the trace. Fails on divergence, overflow or cancellation.
    pub fn minimize<T: Scalar>(
        &self,
        objective: &Objective<'_, T>,
        mut point: Vec<f64>,
    ) -> Result<(Vec<f64>, DescentReport), FitError> {
        let tolerances: Vec<_> = objective
            .iter_diagonal()
            .map(|sum| GRADIENT_TOLERANCE * (sum * objective.constant).sqrt())
            .collect();
        let pair = objective.find_pair();
        let (mut gradient, mut squares) = (vec![0.0; point.len()], vec![0.0; point.len()]);
        let (mut trace, mut iteration) = (Vec::<TracePoint>::new(), 0);
        let mut min_gradient_norm = f64::INFINITY;
        objective.compute_gradient(&point, &mut gradient);
        let converged = loop {
            self.partition.check_cancelled()?;
            let loss = objective.compute_loss(&point, &gradient);
            let gradient_norm = compute_norm(&gradient);
            // At a stable rate, gradient descent never increases the gradient norm of a quadratic.
            let has_diverged = self.method == DescentMethod::GradientDescent
                && self.learning_rate > self.stable_rate
                && gradient_norm > min_gradient_norm + 1e3 * compute_norm(&tolerances);
            if has_diverged || !loss.is_finite() {
                return Err(self.build_error());
            }
            min_gradient_norm = min_gradient_norm.min(gradient_norm);
            let weights = pair.map(|pair| objective.to_raw_pair(pair, &point));
            trace.push(TracePoint {
                iteration,
                loss: loss.max(0.0),
                weights,
            });
            let converged = gradient
                .iter()
                .zip(&tolerances)
                .all(|(derivative, tolerance)| derivative.abs() <= *tolerance);
            if converged || iteration == self.iterations {
                break converged;
            }
            let checkpoint = self
                .iterations
                .min(iteration + 1 + iteration / CHECKPOINT_SPACING);
            for _ in iteration..checkpoint {
                self.take_step(&mut point, &gradient, &mut squares);
                objective.compute_gradient(&point, &mut gradient);
            }
            iteration = checkpoint;
        };
        let has_loss_increased = trace
            .last()
            .zip(trace.first())
            .is_some_and(|(last, first)| last.loss > first.loss);
        if has_loss_increased && !converged && self.learning_rate > self.stable_rate {
            return Err(self.build_error());
        }
        let (learning_rate, surface) = (
            self.learning_rate,
            pair.map(|pair| objective.build_surface(pair)),
        );
        Ok((
            point,
            DescentReport {
                iterations: iteration,
                converged,
                learning_rate,
                trace,
                surface,
            },
        ))
    }

    fn take_step(&self, point: &mut [f64], gradient: &[f64], squares: &mut [f64]) {
        for ((parameter, derivative), squares) in point.iter_mut().zip(gradient).zip(squares) {
            *parameter -= match self.method {
                DescentMethod::GradientDescent => self.learning_rate * derivative,
                DescentMethod::Adagrad => {
                    *squares += derivative * derivative;
                    if *squares > 0.0 {
                        self.learning_rate * derivative / squares.sqrt()
                    } else {
                        0.0
                    }
                }
            };
        }
    }

    fn build_error(&self) -> FitError {
        match self.learning_rate > self.stable_rate {
            true => FitError::Diverged {
                learning_rate: self.learning_rate,
                stable_rate: self.stable_rate,
            },
            false => FitError::Overflow,
        }
    }
}

fn compute_norm(vector: &[f64]) -> f64 {
    vector.iter().map(|part| part * part).sum::<f64>().sqrt()
}
