//! Gradient descent and Adagrad on the sufficient statistics, so a step's cost is independent of
//! the row count.

mod objective;
mod optimizer;
mod report;

use ndarray::Array2;

use self::objective::Objective;
use self::optimizer::Optimizer;
use crate::regression::design::{FoldPartition, SufficientStatistics};
use crate::regression::error::FitError;
use crate::regression::scalar::{Scalar, SolverError};
use crate::regression::solver::solution::Solution;
use crate::regression::spec::{DescentSettings, Solver};
use crate::regression::validation::ValidatedSpec;

pub use self::report::{DescentReport, LossSurface, TracePoint};

const DEFAULT_ITERATIONS: u64 = 1_000_000;
/// If `iterations` is absent, a descent uses at most the work limit divided by this.
const DEFAULT_WORK_DIVISOR: u64 = 10;
/// The fixed cost of a step, in multiplications.
const STEP_OVERHEAD: u64 = 32;

/// Returns the maximum number of steps of each descent, or an error if `settings` exceeds the work
/// limit.
pub fn resolve_iterations(
    validated: &ValidatedSpec,
    settings: &DescentSettings,
    partition: &FoldPartition<'_>,
) -> Result<u64, FitError> {
    let step_cost = (partition.groups.len() * validated.terms.count.pow(2)) as u64 + STEP_OVERHEAD;
    let descent_count = ((partition.folds.len() + 1) * validated.lambdas.len()) as u64;
    let limit = validated.limits.max_descent_work.get() / step_cost / descent_count;
    match settings
        .iterations
        .unwrap_or((limit / DEFAULT_WORK_DIVISOR).clamp(1, DEFAULT_ITERATIONS))
    {
        iterations if iterations > limit => Err(FitError::TooManyIterations { iterations, limit }),
        iterations => Ok(iterations),
    }
}

/// Minimises the loss on all rows, and then without each fold.
pub fn run_descent<T: Scalar>(
    statistics: &SufficientStatistics<'_, T>,
    lambda: f64,
    solver: &Solver,
    settings: &DescentSettings,
) -> Result<Solution, SolverError> {
    let objective = Objective::new(statistics, lambda, &[])?;
    let optimizer = Optimizer::new(solver, settings, &objective);
    let (minimum, descent) = optimizer.minimize(&objective)?;

    let mut fitted = Array2::zeros((statistics.groups.len(), statistics.basis.terms.count));
    let mut raw = fitted.clone();
    for group in 0..statistics.groups.len() {
        fitted
            .row_mut(group)
            .assign(&objective.compute_centred_weights(group, &minimum));
        raw.row_mut(group)
            .assign(&objective.compute_raw_weights(group, &minimum));
    }
    let held_out = statistics.solve_folds(|cells| {
        let objective = Objective::new(statistics, lambda, cells)?;
        let (minimum, _) = optimizer.minimize(&objective)?;
        let groups = cells
            .iter()
            .map(|&cell| statistics.partition.cells[cell].group);
        Ok(groups
            .map(|group| objective.compute_centred_weights(group, &minimum))
            .collect())
    })?;
    Ok(Solution {
        fitted,
        raw,
        held_out,
        descent: Some(descent),
    })
}
