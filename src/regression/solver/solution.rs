//! The output of a solver.

use ndarray::Array2;

use super::descent::DescentReport;

/// The weights for one λ, in the centred basis, with a column for each term.
pub struct Solution {
    /// A row for each group, fitted to all rows.
    pub fitted: Array2<f64>,
    /// `fitted` on raw powers, converted before rounding to `f64`.
    pub raw: Array2<f64>,
    /// A row for each cell, fitted without that cell's fold.
    pub held_out: Array2<f64>,
    /// `None` for the exact solver.
    pub descent: Option<DescentReport>,
}
