//! The exact solver: block elimination of the normal equations.
//!
//! The system is block-diagonal (one block per group) with a border for the shared weights.
//! Eliminating the blocks leaves a small Schur complement in the shared weights. A fold changes
//! only the blocks of the groups that have rows in it.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::regression::design::{
    ActiveTerms, GramMatrix, GroupStatistics, SufficientStatistics, change_basis,
};
use crate::regression::scalar::{Magnitude, Scalar, SolverError};

/// One group's equations with its per-group weights eliminated.
struct GroupBlock<T> {
    equations: GramMatrix<T>,
    active: ActiveTerms,
    /// For a multiplier, which is solved on raw terms: the conversion to the centred basis.
    raw_terms: Option<Array2<T>>,
}

struct BlockSystem<'a, T> {
    statistics: &'a SufficientStatistics<'a, T>,
    lambda: T,
    blocks: Vec<GroupBlock<T>>,
    /// The sum of the blocks' Schur complements and the shared penalty.
    border: GramMatrix<T>,
}

/// Returns the weights fitted to all rows, in the centred and the raw basis.
pub fn solve_all_rows<T: Scalar>(
    statistics: &SufficientStatistics<'_, T>,
    lambda: f64,
) -> Result<[Array2<f64>; 2], SolverError> {
    let system = BlockSystem::new(statistics, lambda)?;
    let shared = system.solve_border(system.border.clone())?;
    let terms = statistics.basis.terms.count;
    let mut fitted = Array2::zeros((system.blocks.len(), terms));
    let mut raw = fitted.clone();
    for (group, block) in system.blocks.iter().enumerate() {
        let weights = system.compute_weights(block, &shared);
        let raw_weights = statistics.groups[group]
            .to_raw
            .slice(s![..terms, ..terms])
            .dot(&weights);
        fitted.row_mut(group).assign(&weights.mapv(Into::into));
        raw.row_mut(group).assign(&raw_weights.mapv(Into::into));
    }
    Ok([fitted, raw])
}

/// Returns each cell's weights, fitted without its fold.
pub fn solve_folds<T: Scalar>(
    statistics: &SufficientStatistics<'_, T>,
    lambda: f64,
) -> Result<Array2<f64>, SolverError> {
    let system = BlockSystem::new(statistics, lambda)?;
    statistics.solve_folds(|cells| system.solve_without_cells(cells))
}

/// Returns the terms that are linear combinations of earlier ones, each with its group unless it is
/// shared.
pub fn find_redundant_terms<T: Scalar>(
    statistics: &SufficientStatistics<'_, T>,
) -> Result<Vec<(Option<usize>, usize)>, SolverError> {
    let system = BlockSystem::new(statistics, 0.0)?;
    let border = system.solve_border(system.border.clone())?;
    let terms = &statistics.basis.terms;
    let per_group = system.blocks.iter().enumerate().flat_map(|(group, block)| {
        let is_redundant = |&term: &usize| block.equations[[term, term]].is_zero();
        block
            .active
            .filter_active(terms.get_group_power_range())
            .filter(is_redundant)
            .map(move |t| (Some(group), t))
    });
    let shared = terms
        .get_shared_power_range()
        .zip(border.diag())
        .filter(|(_, pivot)| pivot.is_zero());
    Ok(per_group
        .chain(shared.map(|(term, _)| (None, term)))
        .collect())
}

impl<'a, T: Scalar> BlockSystem<'a, T> {
    fn new(statistics: &'a SufficientStatistics<'a, T>, lambda: f64) -> Result<Self, SolverError> {
        let size = statistics.basis.terms.get_shared_power_range().len();
        let mut border = GramMatrix::zeros((size + 1, size + 1));
        let lambda = T::from(lambda);
        add_penalty(&mut border, 0..size, &statistics.pooled, lambda);
        let mut system = Self {
            statistics,
            lambda,
            blocks: Vec::new(),
            border,
        };
        let blocks: Vec<_> = (0..statistics.groups.len())
            .into_par_iter()
            .map(|group| system.eliminate_block(group, None))
            .collect();
        for block in blocks {
            let block = block?;
            let complement = system.get_schur_complement(&block);
            system.border += &complement;
            system.blocks.push(block);
        }
        Ok(system)
    }

    fn eliminate_block(
        &self,
        group: usize,
        held_out: Option<usize>,
    ) -> Result<GroupBlock<T>, SolverError> {
        let (terms, group_statistics) =
            (&self.statistics.basis.terms, &self.statistics.groups[group]);
        let (mut equations, active) = self.statistics.subtract_cell(group, held_out)?;
        add_penalty(
            &mut equations,
            terms.get_group_power_range(),
            group_statistics,
            self.lambda,
        );
        let raw_terms = active
            .is_multiplier
            .then(|| self.statistics.basis.build_from_raw(group));
        let raw_gram = raw_terms.as_ref().map(|raw_terms| {
            equations = change_basis(&equations, raw_terms);
            change_basis(&group_statistics.gram, raw_terms)
        });
        active.zero_dropped(&mut equations, Axis(0));
        active.zero_dropped(&mut equations, Axis(1));
        let data = raw_gram.as_ref().unwrap_or(&group_statistics.gram);
        let magnitude = |term: usize| match active.contains(term) {
            true => self.get_magnitude(data[[term, term]], group_statistics, term.checked_sub(1)),
            false => Magnitude::default(),
        };
        eliminate(&mut equations, terms.group_term_count, magnitude)?;
        Ok(GroupBlock {
            equations,
            active,
            raw_terms,
        })
    }

    fn get_magnitude(
        &self,
        data: T,
        statistics: &GroupStatistics<T>,
        penalised: Option<usize>,
    ) -> Magnitude {
        let penalty = match penalised {
            Some(term) if !self.lambda.is_zero() => {
                statistics.penalty.matrix[[term, term]] * self.lambda
            }
            _ => T::zero(),
        };
        Magnitude {
            data: data.into(),
            penalty: penalty.into(),
        }
    }

    fn get_schur_complement<'b>(&self, block: &'b GroupBlock<T>) -> ArrayView2<'b, T> {
        let per_group = self.statistics.basis.terms.group_term_count;
        block.equations.slice(s![per_group.., per_group..])
    }

    fn solve_border(&self, mut border: GramMatrix<T>) -> Result<GramMatrix<T>, SolverError> {
        let (shared, pooled) = (
            self.statistics.basis.terms.get_shared_power_range(),
            &self.statistics.pooled,
        );
        eliminate(&mut border, shared.len(), |index| {
            let term = shared.start + index;
            self.get_magnitude(pooled.gram[[term, term]], pooled, Some(index))
        })?;
        Ok(border)
    }

    fn solve_without_cells(&self, cells: &[usize]) -> Result<Vec<Array1<f64>>, SolverError> {
        let mut border = self.border.clone();
        let mut blocks = Vec::with_capacity(cells.len());
        for &index in cells {
            let cell = &self.statistics.partition.cells[index];
            border -= &self.get_schur_complement(&self.blocks[cell.group]);
            let block = (self.statistics.partition.can_validate(cell))
                .then(|| self.eliminate_block(cell.group, Some(index)))
                .transpose()?;
            if let Some(block) = &block {
                border += &self.get_schur_complement(block);
            }
            blocks.push(block);
        }
        let shared = self.solve_border(border)?;
        let weights = |block: Option<GroupBlock<T>>| match block {
            Some(block) => self.compute_weights(&block, &shared).mapv(Into::into),
            None => Array1::zeros(self.statistics.basis.terms.count),
        };
        Ok(blocks.into_iter().map(weights).collect())
    }

    /// Returns a group's weight on every term, given the eliminated border.
    fn compute_weights(&self, block: &GroupBlock<T>, border: &GramMatrix<T>) -> Array1<T> {
        let terms = &self.statistics.basis.terms;
        let mut weights = vec![T::zero(); terms.count];
        if !block.active.is_multiplier {
            let shared = &mut weights[terms.get_shared_power_range()];
            substitute_back(border, shared.len(), shared);
        }
        substitute_back(&block.equations, terms.group_term_count, &mut weights);
        let weights = Array1::from(weights);
        match &block.raw_terms {
            Some(raw_terms) => raw_terms
                .slice(s![..terms.count, ..terms.count])
                .dot(&weights),
            None => weights,
        }
    }
}

fn add_penalty<T: Scalar>(
    equations: &mut GramMatrix<T>,
    terms: Range<usize>,
    statistics: &GroupStatistics<T>,
    lambda: T,
) {
    if !lambda.is_zero() {
        equations
            .slice_mut(s![terms.clone(), terms])
            .scaled_add(lambda, &statistics.penalty.matrix);
    }
}

/// Gaussian elimination of the first `count` unknowns, on the upper triangle of a symmetric system
/// whose last column is the right-hand side. There is no pivoting, so a redundant term, which gets
/// a zero weight, is always the later one; a library's decomposition would choose by magnitude.
fn eliminate<T: Scalar>(
    equations: &mut GramMatrix<T>,
    count: usize,
    magnitude: impl Fn(usize) -> Magnitude,
) -> Result<(), SolverError> {
    let last = equations.nrows() - 1;
    for k in 0..count {
        if !equations[[k, k]].is_informative(magnitude(k))? {
            equations.row_mut(k).fill(T::zero());
            continue;
        }
        let inverse = equations[[k, k]].compute_reciprocal();
        for i in k + 1..=last {
            let factor = equations[[k, i]] * inverse;
            for j in i..=last {
                let product = factor * equations[[k, j]];
                equations[[i, j]] -= product;
            }
            equations[[k, i]] = factor;
        }
    }
    Ok(())
}

/// Computes the first `count` weights from those after them.
fn substitute_back<T: Scalar>(equations: &GramMatrix<T>, count: usize, weights: &mut [T]) {
    let last = weights.len();
    for k in (0..count).rev() {
        let solved_part =
            (k + 1..last).fold(T::zero(), |sum, j| sum + equations[[k, j]] * weights[j]);
        weights[k] = equations[[k, last]] - solved_part;
    }
}
