//! Sufficient statistics: the Gram matrix of each group and fold.

use std::ops::Range;

use ndarray::{Array1, Array2, s};
use rayon::prelude::*;

use super::Design;
use super::active_terms::ActiveTerms;
use super::basis::Basis;
use super::block::{BLOCK_ROWS, Block};
use super::folds::{FoldPartition, Group, split_range};
use super::terms::CONSTANT;
use crate::regression::error::FitError;
use crate::regression::scalar::{Magnitude, Scalar, SolverError};

/// [X y]ᵀ[X y]: a row for each term, and a last one for the target.
pub type GramMatrix<T> = Array2<T>;

pub struct GroupStatistics<T> {
    pub gram: GramMatrix<T>,
    pub to_raw: Array2<T>,
    pub penalty: Penalty<T>,
}

/// The penalty at λ = 1 on one range of terms.
pub struct Penalty<T> {
    /// The factor applied to each raw weight before squaring: 1, or the term's standard deviation.
    pub units: Vec<f64>,
    /// The same penalty in the centred basis, where it is not diagonal.
    pub matrix: Array2<T>,
}

pub struct SufficientStatistics<'a, T> {
    pub partition: &'a FoldPartition<'a>,
    pub basis: &'a Basis,
    cells: Vec<GramMatrix<T>>,
    pub groups: Vec<GroupStatistics<T>>,
    /// The sum over all groups. Only the entries of the constant, shared terms and target are
    /// valid.
    pub pooled: GroupStatistics<T>,
}

impl<'a, T: Scalar> SufficientStatistics<'a, T> {
    pub fn new(design: &'a Design<'a>) -> Result<Self, FitError> {
        let Design { partition, basis } = design;
        let terms = &basis.terms;
        let zero = || GramMatrix::<T>::zeros((terms.count + 1, terms.count + 1));
        let compute_gram = |cell, rows: Range<usize>| {
            let (mut gram, mut block) = (zero(), Block::new(design, cell, rows.len()));
            for rows in split_range(rows, BLOCK_ROWS) {
                block.fill(rows);
                block.accumulate_gram(&mut gram);
            }
            gram
        };
        let cells = partition.map_reduce_cells(compute_gram, |a, b| a + b)?;
        let with_penalty = |group, gram: GramMatrix<T>, penalised: Range<usize>| {
            let to_raw = basis.build_to_raw(group);
            let units = match terms.standardize {
                true => compute_standard_deviations(
                    &gram,
                    &basis.build_from_raw(group),
                    penalised.clone(),
                ),
                false => vec![1.0; penalised.len()],
            };
            let penalty = Penalty::new(units, &to_raw, penalised);
            GroupStatistics {
                gram,
                to_raw,
                penalty,
            }
        };
        let sum_group = |(index, group): (usize, &Group)| {
            let gram = cells[group.cells.clone()]
                .iter()
                .fold(zero(), |total, cell| total + cell);
            with_penalty(index, gram, terms.get_group_power_range())
        };
        let groups: Vec<_> = partition
            .groups
            .par_iter()
            .enumerate()
            .map(sum_group)
            .collect();
        let pooled = groups
            .iter()
            .fold(zero(), |total, group| total + &group.gram);
        let pooled = with_penalty(0, pooled, terms.get_shared_power_range());
        Ok(Self {
            partition,
            basis,
            cells,
            groups,
            pooled,
        })
    }

    /// Returns a group's Gram matrix without the cell `held_out`, and the terms that the remaining
    /// rows can fit.
    pub fn subtract_cell(
        &self,
        group: usize,
        held_out: Option<usize>,
    ) -> Result<(GramMatrix<T>, ActiveTerms), SolverError> {
        let mut gram = self.groups[group].gram.clone();
        let mut rows = self.partition.groups[group].distinct_count;
        if let Some(cell) = held_out {
            rows -= self.partition.cells[cell].distinct_count;
            gram -= &self.cells[cell];
        }
        if rows > 1 && !self.has_varying_input(group, &gram)? {
            // Rows with equal inputs determine only one weight.
            rows = 1;
        }
        Ok((gram, ActiveTerms::new(&self.basis.terms, rows)))
    }

    /// Returns each group's active terms when no row is held out.
    pub fn list_active_terms(&self) -> Result<Vec<ActiveTerms>, SolverError> {
        (0..self.groups.len())
            .map(|group| Ok(self.subtract_cell(group, None)?.1))
            .collect()
    }

    fn has_varying_input(&self, group: usize, gram: &GramMatrix<T>) -> Result<bool, SolverError> {
        let inverse_count = gram[[CONSTANT, CONSTANT]].compute_reciprocal();
        for z in self
            .basis
            .terms
            .per_group
            .iter()
            .map(|polynomial| polynomial.terms.start)
        {
            let sum = gram[[CONSTANT, z]];
            let data = self.groups[group].gram[[z, z]].into();
            let variation = gram[[z, z]] - sum * sum * inverse_count;
            if variation.is_informative(Magnitude { data, penalty: 0.0 })? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Calls `solve` with the cells of each fold, and returns the weights with one row per cell.
    pub fn solve_folds(
        &self,
        solve: impl Fn(&[usize]) -> Result<Vec<Array1<f64>>, SolverError> + Sync,
    ) -> Result<Array2<f64>, SolverError> {
        let solve_fold = |cells: &Vec<usize>| {
            self.partition.check_cancelled()?;
            solve(cells)
        };
        // Collects every result, so that the reported error does not depend on timing.
        let folds: Vec<_> = self.partition.folds.par_iter().map(solve_fold).collect();
        let mut held_out = Array2::zeros((self.cells.len(), self.basis.terms.count));
        for (cells, weights) in self.partition.folds.iter().zip(folds) {
            for (&cell, weights) in cells.iter().zip(weights?) {
                held_out.row_mut(cell).assign(&weights);
            }
        }
        Ok(held_out)
    }
}

impl<T: Scalar> Penalty<T> {
    fn new(units: Vec<f64>, to_raw: &Array2<T>, terms: Range<usize>) -> Self {
        let mut scaled = to_raw.slice(s![terms.clone(), terms]).to_owned();
        for (mut row, &unit) in scaled.rows_mut().into_iter().zip(&units) {
            row.mapv_inplace(|entry| entry * T::from(unit));
        }
        Self {
            units,
            matrix: scaled.t().dot(&scaled),
        }
    }
}

/// Returns the Gram matrix of the terms that are the columns of `change`.
pub fn change_basis<T: Scalar>(gram: &GramMatrix<T>, change: &Array2<T>) -> GramMatrix<T> {
    change.t().dot(gram).dot(change)
}

/// Returns the population standard deviation of each raw term.
fn compute_standard_deviations<T: Scalar>(
    gram: &GramMatrix<T>,
    raw_terms: &Array2<T>,
    terms: Range<usize>,
) -> Vec<f64> {
    let inverse_count = gram[[CONSTANT, CONSTANT]].compute_reciprocal();
    let statistics = gram.slice(s![CONSTANT, terms.clone()]);
    let squares = gram.slice(s![terms.clone(), terms.clone()]);
    // The constant part is omitted: it does not affect the variance, and would cause cancellation.
    let raw_terms = raw_terms.slice(s![terms.clone(), terms]);
    let deviation = |term: ndarray::ArrayView1<'_, T>| {
        let mean = term.dot(&statistics) * inverse_count;
        let variance: f64 = (term.dot(&squares.dot(&term)) * inverse_count - mean * mean).into();
        variance.abs().sqrt()
    };
    raw_terms.columns().into_iter().map(deviation).collect()
}
