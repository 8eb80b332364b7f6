//! The centred and scaled polynomial basis in which a model is fitted and stored.
//!
//! Raw powers of CP are nearly collinear, so their Gram matrix is ill-conditioned. Powers of z = (x
//! − centre) / unit span the same polynomials and are well-conditioned.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::folds::FoldPartition;
use super::terms::{CONSTANT, Polynomial, Terms};
use crate::regression::error::FitError;
use crate::regression::scalar::Scalar;
use crate::regression::simd::{dispatch_simd, fold_pairs, sum_pairs};

/// Ranges and predictions are public. Up to this many distinct rows, a curve interpolates them, and
/// the exact range would reveal them.
const MAX_ROWS_FOR_ROUNDED_RANGE: usize = 3;

/// The training range of one input, and the affine map that scales it to about −1 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    pub centre: f64,
    /// A power of two, so that dividing by it is exact.
    pub unit: f64,
    /// The maximum distance of a row from `centre`.
    pub reach: f64,
    pub rows: usize,
}

#[derive(Clone, Copy)]
struct ValueStatistics {
    low: f64,
    high: f64,
    sum: f64,
    rows: usize,
}

impl ValueStatistics {
    const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
        sum: 0.0,
        rows: 0,
    };

    fn from_values(values: &[f64]) -> Self {
        let (pairs, first) = ((values, values), |value, _| value);
        dispatch_simd(
            #[inline(always)]
            || Self {
                // A comparison is faster than `f64::min`, and the rows contain no NaN.
                low: fold_pairs(
                    pairs,
                    f64::INFINITY,
                    first,
                    |a, b| if b < a { b } else { a },
                ),
                high: fold_pairs(
                    pairs,
                    f64::NEG_INFINITY,
                    first,
                    |a, b| if b > a { b } else { a },
                ),
                sum: sum_pairs(values, values, first),
                rows: values.len(),
            },
        )
    }

    fn merge(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            sum: self.sum + other.sum,
            rows: self.rows + other.rows,
        }
    }

    /// Centres only if there is an intercept to absorb the shift.
    fn to_scale(self, terms: &Terms, distinct_count: usize) -> Scale {
        let Self { low, high, .. } = self;
        let centre = if terms.intercept {
            (self.sum / self.rows as f64).max(low).min(high)
        } else {
            0.0
        };
        let reach = (high - centre).max(centre - low);
        let unit = if reach > 0.0 {
            reach.log2().ceil().exp2()
        } else {
            1.0
        };
        let (low, high) = if distinct_count <= MAX_ROWS_FOR_ROUNDED_RANGE || low == high {
            round_outwards(low, high)
        } else {
            (low, high)
        };
        Scale {
            low,
            high,
            centre,
            unit,
            reach,
            rows: distinct_count,
        }
    }
}

/// Rounds a range outwards to one significant digit: 384 alone becomes 300 to 400.
fn round_outwards(low: f64, high: f64) -> (f64, f64) {
    let magnitude = low.abs().max(high.abs());
    let exponent = if magnitude.is_normal() {
        magnitude.log10().floor() as i32
    } else {
        0
    };
    let step = 10_f64.powi(exponent);
    let (first, last) = ((low / step).floor(), (high / step).ceil());
    // Parsing decimal text gives 0.3 where 3 × 0.1 does not.
    let to_decimal = |steps: f64| -> f64 {
        format!("{steps}e{exponent}")
            .parse()
            .unwrap_or(steps * step)
    };
    (
        to_decimal(first).min(low),
        to_decimal(last.max(first + 1.0)).max(high),
    )
}

pub struct Basis {
    pub terms: Terms,
    per_group: Vec<Vec<Scale>>,
    pub shared: Vec<Scale>,
}

impl Basis {
    /// Computes per-group scales from each group's rows, and shared scales from all rows.
    pub fn new(terms: &Terms, partition: &FoldPartition<'_>) -> Result<Self, FitError> {
        let extents: Vec<Vec<ValueStatistics>> = partition.map_reduce_cells(
            |_, rows| {
                partition
                    .inputs
                    .iter()
                    .map(|input| ValueStatistics::from_values(&input[rows.clone()]))
                    .collect()
            },
            |a: Vec<ValueStatistics>, b| a.into_iter().zip(b).map(|(a, b)| a.merge(b)).collect(),
        )?;
        let build_scales = |polynomials: &[Polynomial],
                            cells: &[Vec<ValueStatistics>],
                            distinct_count|
         -> Vec<Scale> {
            let extent = |input| {
                cells
                    .iter()
                    .fold(ValueStatistics::EMPTY, |total, c| total.merge(c[input]))
            };
            polynomials
                .iter()
                .map(|p| extent(p.input).to_scale(terms, distinct_count))
                .collect()
        };
        let per_group = partition.groups.iter().map(|g| {
            build_scales(
                &terms.per_group,
                &extents[g.cells.clone()],
                g.distinct_count,
            )
        });
        Ok(Self {
            terms: terms.clone(),
            per_group: per_group.collect(),
            shared: build_scales(
                &terms.shared,
                &extents,
                partition.get_row_count() - partition.duplicates.len(),
            ),
        })
    }

    /// Returns a group's per-group polynomials, then the shared ones, each with its scale.
    pub fn list_polynomials(&self, group: usize) -> impl Iterator<Item = (&Polynomial, Scale)> {
        self.terms
            .iter_polynomials()
            .zip(self.per_group[group].iter().chain(&self.shared).copied())
    }

    /// Returns the matrix that converts a group's weights in this basis to weights on raw powers.
    pub fn build_to_raw<T: Scalar>(&self, group: usize) -> Array2<T> {
        self.build_substitution(group, |scale| {
            (-scale.centre / scale.unit, scale.unit.recip())
        })
    }

    /// Returns the inverse of [`Self::build_to_raw`]. Column k is raw term k in this basis.
    pub fn build_from_raw<T: Scalar>(&self, group: usize) -> Array2<T> {
        self.build_substitution(group, |scale| (scale.centre, scale.unit))
    }

    /// Column k holds the coefficients of (offset + slope·t)ᵏ. The target's row and column, which
    /// come last, pass through unchanged.
    fn build_substitution<T: Scalar>(
        &self,
        group: usize,
        get_affine_map: fn(Scale) -> (f64, f64),
    ) -> Array2<T> {
        let mut matrix = Array2::eye(self.terms.count + 1);
        for (polynomial, scale) in self.list_polynomials(group) {
            let (offset, slope) = get_affine_map(scale);
            let mut previous = CONSTANT;
            for term in polynomial.terms.clone() {
                let mut carried = T::zero();
                for row in std::iter::once(CONSTANT).chain(polynomial.terms.start..=term) {
                    let coefficient = matrix[[row, previous]];
                    matrix[[row, term]] = coefficient * T::from(offset) + carried;
                    carried = coefficient * T::from(slope);
                }
                previous = term;
            }
        }
        matrix
    }
}
