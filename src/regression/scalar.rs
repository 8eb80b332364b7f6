//! The two floating-point types of the solvers: `f64` and double-double.

use std::ops::{AddAssign, Neg, SubAssign};

use ndarray::LinalgScalar;
use twofloat::TwoFloat;

use crate::regression::error::FitError;

pub(super) enum SolverError {
    /// `f64` cannot distinguish a pivot from rounding error; retry in double-double.
    NeedsPrecision,
    Failed(FitError),
}

impl From<FitError> for SolverError {
    fn from(error: FitError) -> Self {
        Self::Failed(error)
    }
}

/// The parts of a diagonal entry before elimination and before a fold is subtracted.
#[derive(Clone, Copy, Default)]
pub(super) struct Magnitude {
    pub data: f64,
    pub penalty: f64,
}

pub(super) trait Scalar:
    LinalgScalar + From<f64> + Into<f64> + AddAssign + SubAssign + Neg<Output = Self> + Send + Sync
{
    fn compute_reciprocal(self) -> Self;

    /// Returns whether a term with this pivot is linearly independent of the preceding terms.
    fn is_informative(self, magnitude: Magnitude) -> Result<bool, SolverError>;
}

impl Scalar for f64 {
    fn compute_reciprocal(self) -> Self {
        self.recip()
    }

    fn is_informative(self, magnitude: Magnitude) -> Result<bool, SolverError> {
        // A smaller pivot leaves fewer than nine significant digits in the weights.
        match magnitude.data + magnitude.penalty {
            0.0 => Ok(false),
            total if self > 1e-7 * total => Ok(true),
            _ => Err(SolverError::NeedsPrecision),
        }
    }
}

impl Scalar for TwoFloat {
    /// One Newton step, because `twofloat` divides two of its numbers only to `f64` accuracy.
    fn compute_reciprocal(self) -> Self {
        let estimate = self.hi().recip();
        (1.0 - self * estimate) * estimate + estimate
    }

    fn is_informative(self, magnitude: Magnitude) -> Result<bool, SolverError> {
        // The data has `f64` rounding error; the penalty has only double-double rounding error.
        let noise = 1e-20 * magnitude.data + 1e-28 * magnitude.penalty;
        if !(self.hi().is_finite() && noise.is_finite()) {
            return Err(FitError::Overflow.into());
        }
        Ok(noise > 0.0 && self.hi() > noise)
    }
}
