//! Solvers that minimise the loss, given the sufficient statistics.

mod descent;
mod exact;
mod precision;
mod solution;

pub use self::descent::{DescentReport, LossSurface, TracePoint, resolve_iterations};
pub use self::exact::find_redundant_terms;
pub use self::precision::AdaptiveStatistics;
pub use self::solution::Solution;
use crate::regression::error::FitError;
use crate::regression::spec::Solver;

/// Returns the weights for `lambda` on all rows and without each fold.
pub fn solve_lambda(
    statistics: &AdaptiveStatistics<'_>,
    solver: &Solver,
    lambda: f64,
) -> Result<Solution, FitError> {
    if let Some(settings) = solver.get_descent_settings() {
        return statistics.run_precise_if_small(
            |fast| descent::run_descent(fast, lambda, solver, settings),
            |precise| descent::run_descent(precise, lambda, solver, settings),
        );
    }
    let [fitted, raw] = statistics.run_precise_if_small(
        |fast| exact::solve_all_rows(fast, lambda),
        |precise| exact::solve_all_rows(precise, lambda),
    )?;
    let held_out = statistics.run_with_fallback(
        |fast| exact::solve_folds(fast, lambda),
        |precise| exact::solve_folds(precise, lambda),
    )?;
    Ok(Solution {
        fitted,
        raw,
        held_out,
        descent: None,
    })
}
