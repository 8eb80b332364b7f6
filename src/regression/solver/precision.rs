//! Adaptive precision: `f64` first, and double-double where `f64` is not accurate enough.

use std::cell::OnceCell;

use twofloat::TwoFloat;

use crate::regression::design::{Design, MAX_LEAVE_ONE_OUT_ROWS, SufficientStatistics};
use crate::regression::error::FitError;
use crate::regression::scalar::SolverError;

/// Sufficient statistics in `f64`, and lazily in double-double.
pub struct AdaptiveStatistics<'a> {
    design: &'a Design<'a>,
    fast: SufficientStatistics<'a, f64>,
    precise: OnceCell<Result<SufficientStatistics<'a, TwoFloat>, FitError>>,
}

impl<'a> AdaptiveStatistics<'a> {
    pub fn new(design: &'a Design<'a>) -> Result<Self, FitError> {
        Ok(Self {
            design,
            fast: SufficientStatistics::new(design)?,
            precise: OnceCell::new(),
        })
    }

    /// Like [`Self::run_with_fallback`], but always uses double-double on small data, where it is
    /// cheap.
    pub fn run_precise_if_small<R>(
        &self,
        fast: impl FnOnce(&SufficientStatistics<'a, f64>) -> Result<R, SolverError>,
        precise: impl FnOnce(&SufficientStatistics<'a, TwoFloat>) -> Result<R, SolverError>,
    ) -> Result<R, FitError> {
        let is_small = self.design.partition.get_row_count() <= MAX_LEAVE_ONE_OUT_ROWS;
        self.run_with_fallback(
            |statistics| {
                if is_small {
                    Err(SolverError::NeedsPrecision)
                } else {
                    fast(statistics)
                }
            },
            precise,
        )
    }

    /// Runs `fast`, and `precise` if that needs more precision. Every call starts with `fast`, so
    /// the weights of one λ do not depend on the other λ values.
    pub fn run_with_fallback<R>(
        &self,
        fast: impl FnOnce(&SufficientStatistics<'a, f64>) -> Result<R, SolverError>,
        precise: impl FnOnce(&SufficientStatistics<'a, TwoFloat>) -> Result<R, SolverError>,
    ) -> Result<R, FitError> {
        let result = match fast(&self.fast) {
            Err(SolverError::NeedsPrecision) => {
                let compute = || SufficientStatistics::new(self.design);
                precise(
                    self.precise
                        .get_or_init(compute)
                        .as_ref()
                        .map_err(Clone::clone)?,
                )
            }
            result => result,
        };
        result.map_err(|error| match error {
            SolverError::NeedsPrecision => FitError::Overflow,
            SolverError::Failed(error) => error,
        })
    }
}
