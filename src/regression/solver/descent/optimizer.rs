//! The iteration, with convergence and divergence detection.

use super::DEFAULT_ITERATIONS;
use super::objective::Objective;
use super::report::{DescentReport, TracePoint};
use crate::regression::error::FitError;
use crate::regression::scalar::Scalar;
use crate::regression::spec::{DescentSettings, Solver};

/// Convergence tolerance of the gradient, relative to the norms of its term and of the target.
const GRADIENT_TOLERANCE: f64 = 1e-12;
/// The gap between checkpoints is the iteration divided by this, which keeps a trace to a few
/// hundred points.
const CHECKPOINT_SPACING: u64 = 24;

pub struct Optimizer<'a> {
    is_adagrad: bool,
    settings: &'a DescentSettings,
    learning_rate: f64,
    stable_rate: f64,
}

impl<'a> Optimizer<'a> {
    /// The default learning rate is a stable one for `objective`.
    pub fn new<T: Scalar>(
        solver: &Solver,
        settings: &'a DescentSettings,
        objective: &Objective<'_, T>,
    ) -> Self {
        let is_adagrad = matches!(solver, Solver::Adagrad(_));
        let rate = if is_adagrad {
            // Adagrad tolerates a large rate but converges slowly at a small one, so use the
            // largest weight that a single term could need.
            let smallest = objective
                .iter_diagonal()
                .filter(|&sum| sum > 0.0)
                .reduce(f64::min);
            (objective.constant / smallest.unwrap_or(1.0)).sqrt()
        } else {
            // Half of the rate at which the direction of maximum curvature diverges.
            0.5 / objective.compute_curvature_bound()
        };
        // Rounds to two significant digits, which is within the margin.
        let stable_rate = format!("{rate:.1e}")
            .parse()
            .ok()
            .filter(|rate: &f64| rate.is_normal())
            .unwrap_or(1.0);
        Self {
            is_adagrad,
            settings,
            learning_rate: settings.learning_rate.unwrap_or(stable_rate),
            stable_rate,
        }
    }

    /// Returns the final parameters and the trace. Fails on divergence, overflow or cancellation.
    pub fn minimize<T: Scalar>(
        &self,
        objective: &Objective<'_, T>,
    ) -> Result<(Vec<f64>, DescentReport), FitError> {
        let mut point = objective.build_start(&self.settings.start);
        let iterations = self.settings.iterations.unwrap_or(DEFAULT_ITERATIONS);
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
            objective.statistics.partition.check_cancelled()?;
            let loss = objective.compute_loss(&point, &gradient);
            let gradient_norm = compute_norm(&gradient);
            // At a stable rate, gradient descent never increases the gradient norm of a quadratic.
            let has_diverged = !self.is_adagrad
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
            if converged || iteration == iterations {
                break converged;
            }
            let checkpoint = iterations.min(iteration + 1 + iteration / CHECKPOINT_SPACING);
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
        Ok((
            point,
            DescentReport {
                iterations: iteration,
                converged,
                learning_rate: self.learning_rate,
                trace,
                surface: pair.map(|pair| objective.build_surface(pair)),
            },
        ))
    }

    fn take_step(&self, point: &mut [f64], gradient: &[f64], squares: &mut [f64]) {
        for ((parameter, derivative), squares) in point.iter_mut().zip(gradient).zip(squares) {
            let step = self.learning_rate * derivative;
            if self.is_adagrad {
                *squares += derivative * derivative;
                if *squares > 0.0 {
                    *parameter -= step / squares.sqrt();
                }
            } else {
                *parameter -= step;
            }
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
