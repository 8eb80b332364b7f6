//! The terms that a group has enough distinct rows to fit.
//!
//! The same rule applies inside each fold. One distinct row gives a plain multiplier.

use std::ops::Range;

use ndarray::{Array2, Axis};

use super::terms::{CONSTANT, Terms};
use crate::regression::scalar::Scalar;

#[derive(Clone, Debug)]
pub struct ActiveTerms {
    /// The terms that have no weight in this group.
    pub dropped: Vec<usize>,
    /// Whether the intercept was dropped. The shared terms are then dropped too, because they are
    /// fitted relative to each group's intercept.
    pub is_multiplier: bool,
}

impl ActiveTerms {
    /// Drops powers above the first in descending order, and then the intercept, until at most
    /// `row_count` per-group weights remain.
    pub fn new(terms: &Terms, row_count: usize) -> Self {
        let mut dropped = if terms.intercept {
            Vec::new()
        } else {
            vec![CONSTANT]
        };
        let excess = (terms.group_term_count - dropped.len()).saturating_sub(row_count);
        if excess == 0 {
            return Self {
                dropped,
                is_multiplier: false,
            };
        }
        let mut higher_powers: Vec<_> = terms
            .per_group
            .iter()
            .flat_map(|polynomial| polynomial.terms.clone().enumerate().skip(1))
            .collect();
        higher_powers.sort_unstable();
        dropped.extend(
            higher_powers
                .iter()
                .rev()
                .take(excess)
                .map(|&(_, term)| term),
        );
        let is_multiplier = terms.intercept && excess > higher_powers.len();
        if is_multiplier {
            dropped.push(CONSTANT);
            dropped.extend(terms.get_shared_power_range());
        }
        Self {
            dropped,
            is_multiplier,
        }
    }

    /// Returns a group that has the shared weights, or 0 if none does (they are then all zero).
    pub fn find_group_with_shared_terms(active_terms: &[Self]) -> usize {
        active_terms
            .iter()
            .position(|active| !active.is_multiplier)
            .unwrap_or_default()
    }

    pub fn contains(&self, term: usize) -> bool {
        !self.dropped.contains(&term)
    }

    pub fn filter_active(&self, terms: Range<usize>) -> impl Iterator<Item = usize> {
        terms.filter(|&term| self.contains(term))
    }

    /// Zeroes the dropped terms' rows (`Axis(0)`) or columns (`Axis(1)`).
    pub fn zero_dropped<T: Scalar>(&self, matrix: &mut Array2<T>, axis: Axis) {
        for &term in &self.dropped {
            matrix.index_axis_mut(axis, term).fill(T::zero());
        }
    }
}
