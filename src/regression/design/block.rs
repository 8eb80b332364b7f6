//! A block of rows of the design matrix, small enough for the L1 cache.

use std::ops::Range;

use ndarray::{Array2, ArrayView1};

use super::Design;
use crate::regression::scalar::Scalar;
use crate::regression::simd::{LANES, dispatch_simd, sum_pairs};

pub const BLOCK_ROWS: usize = 256;

/// Column-major: one column for each term, then one for the target.
pub struct Block<'a, T> {
    design: &'a Design<'a>,
    group: usize,
    values: Vec<T>,
    /// The column stride, a multiple of [`LANES`].
    width: usize,
    rows: usize,
}

impl<'a, T: Scalar> Block<'a, T> {
    /// Allocates space for `rows` rows of `cell`, at most [`BLOCK_ROWS`].
    pub fn new(design: &'a Design<'a>, cell: usize, rows: usize) -> Self {
        let width = rows.min(BLOCK_ROWS).next_multiple_of(LANES);
        let values = vec![T::one(); (design.basis.terms.count + 1) * width];
        Self {
            design,
            group: design.partition.cells[cell].group,
            values,
            width,
            rows: 0,
        }
    }

    pub fn fill(&mut self, rows: Range<usize>) {
        self.rows = rows.len();
        let (Design { partition, basis }, group, width) = (self.design, self.group, self.width);
        let values = &mut self.values;
        dispatch_simd(
            #[inline(always)]
            || {
                for (polynomial, scale) in basis.list_polynomials(group) {
                    let (centre, inverse_unit) =
                        (T::from(scale.centre), T::from(scale.unit.recip()));
                    let powers =
                        &mut values[polynomial.terms.start * width..polynomial.terms.end * width];
                    let (first, higher) = powers.split_at_mut(width);
                    for (z, &x) in first
                        .iter_mut()
                        .zip(&partition.inputs[polynomial.input][rows.clone()])
                    {
                        *z = (T::from(x) - centre) * inverse_unit;
                    }
                    let first = &first[..rows.len()];
                    let mut previous = first;
                    for next in higher.chunks_exact_mut(width) {
                        for ((power, &lower), &z) in next.iter_mut().zip(previous).zip(first) {
                            *power = lower * z;
                        }
                        previous = next;
                    }
                }
                for (cell, &y) in values[basis.terms.count * width..]
                    .iter_mut()
                    .zip(&partition.target[rows])
                {
                    *cell = T::from(y);
                }
            },
        );
    }

    pub fn accumulate_gram(&self, gram: &mut Array2<T>) {
        dispatch_simd(
            #[inline(always)]
            || {
                let get_column = |index: usize| &self.values[index * self.width..][..self.rows];
                for i in 0..gram.nrows() {
                    for j in i..gram.nrows() {
                        let sum =
                            gram[[i, j]] + sum_pairs(get_column(i), get_column(j), |a, b| a * b);
                        (gram[[i, j]], gram[[j, i]]) = (sum, sum);
                    }
                }
            },
        );
    }
}

impl Block<'_, f64> {
    /// Writes each row's prediction to the start of `out`, and returns that prefix.
    pub fn predict<'o>(
        &self,
        weights: ArrayView1<'_, f64>,
        out: &'o mut [f64; BLOCK_ROWS],
    ) -> &'o [f64] {
        let (values, stride) = (self.values.as_chunks::<LANES>().0, self.width / LANES);
        let chunks = &mut out.as_chunks_mut::<LANES>().0[..self.rows.div_ceil(LANES)];
        dispatch_simd(
            #[inline(always)]
            || {
                for (chunk, out) in chunks.iter_mut().enumerate() {
                    let mut statistics = [0.0; LANES];
                    for term in 0..weights.len() {
                        let (weight, values) = (weights[term], &values[term * stride + chunk]);
                        for lane in 0..LANES {
                            statistics[lane] += weight * values[lane];
                        }
                    }
                    *out = statistics;
                }
            },
        );
        &out[..self.rows]
    }
}
