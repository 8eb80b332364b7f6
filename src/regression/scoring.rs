//! Passes over the rows to compute residuals, which the sufficient statistics do not give.

use std::ops::Range;

use itertools::izip;

use crate::regression::design::{BLOCK_ROWS, Block, Design, split_range};
use crate::regression::error::FitError;
use crate::regression::metrics::MetricsAccumulator;
use crate::regression::sampling::sample_indices;
use crate::regression::solver::Solution;

/// A training row with its predictions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredRow {
    /// The index in the training data.
    pub row: usize,
    pub group: usize,
    pub fold: usize,
    pub actual: f64,
    pub fitted: f64,
    /// The out-of-fold prediction; `None` if no other row is in its group.
    pub held_out: Option<f64>,
}

impl Design<'_> {
    /// Returns the training and validation accumulators of each solution, from one pass.
    pub fn accumulate_metrics(
        &self,
        solutions: &[Solution],
    ) -> Result<Vec<[MetricsAccumulator; 2]>, FitError> {
        let zero = || vec![[MetricsAccumulator::default(); 2]; solutions.len()];
        let merge = |mut total: Vec<[MetricsAccumulator; 2]>,
                     other: Vec<[MetricsAccumulator; 2]>| {
            let pairs = total
                .as_flattened_mut()
                .iter_mut()
                .zip(other.as_flattened());
            pairs.for_each(|(total, other)| *total = total.merge(*other));
            total
        };
        let accumulate_chunk = |index: usize, rows: Range<usize>| {
            let cell = &self.partition.cells[index];
            let (mut block, mut buffer) = (Block::new(self, index, rows.len()), [0.0; BLOCK_ROWS]);
            let mut accumulators = zero();
            for rows in split_range(rows, BLOCK_ROWS) {
                let actual = &self.partition.target[rows.clone()];
                let targets = MetricsAccumulator::from_targets(actual);
                block.fill(rows);
                let mut add = |accumulator: &mut MetricsAccumulator, weights| {
                    *accumulator = accumulator
                        .merge(targets.with_errors(actual, block.predict(weights, &mut buffer)));
                };
                for (solution, [train, validation]) in solutions.iter().zip(&mut accumulators) {
                    add(train, solution.fitted.row(cell.group));
                    if self.partition.can_validate(cell) {
                        add(validation, solution.held_out.row(index));
                    }
                }
            }
            accumulators
        };
        Ok(self
            .partition
            .map_reduce_cells(accumulate_chunk, merge)?
            .into_iter()
            .fold(zero(), merge))
    }

    /// Scores at most `max_count` rows that are not duplicates, in order of group.
    pub fn score_sample(
        &self,
        solution: &Solution,
        max_count: usize,
    ) -> Result<Vec<ScoredRow>, FitError> {
        let duplicates = &self.partition.duplicates;
        let distinct_count = self.partition.get_row_count() - duplicates.len();
        let mut skipped_count = 0;
        let to_position = |index: usize| {
            while duplicates
                .get(skipped_count)
                .is_some_and(|&next| next <= index + skipped_count)
            {
                skipped_count += 1;
            }
            index + skipped_count
        };
        let positions: Vec<_> = sample_indices(distinct_count, max_count)
            .map(to_position)
            .collect();
        let find_index = |bound| positions.partition_point(|&position| position < bound);
        self.score_rows(solution, |_, rows| {
            positions[find_index(rows.start)..find_index(rows.end)].to_vec()
        })
    }

    /// Scores the rows for which `is_outlier(group, target, held-out prediction)` holds.
    pub fn find_outliers(
        &self,
        solution: &Solution,
        is_outlier: impl Fn(usize, f64, f64) -> bool + Sync,
    ) -> Result<Vec<ScoredRow>, FitError> {
        self.score_rows(solution, |index, rows| {
            let cell = &self.partition.cells[index];
            let (mut block, mut buffer) = (Block::new(self, index, rows.len()), [0.0; BLOCK_ROWS]);
            let mut outliers = Vec::new();
            for rows in split_range(rows, BLOCK_ROWS).filter(|_| self.partition.can_validate(cell))
            {
                block.fill(rows.clone());
                let predictions = block.predict(solution.held_out.row(index), &mut buffer);
                let scored = izip!(rows.clone(), &self.partition.target[rows], predictions);
                outliers.extend(scored.filter_map(|(position, &y, &p)| {
                    is_outlier(cell.group, y, p).then_some(position)
                }));
            }
            outliers
        })
    }

    /// Scores the positions that `select_rows` returns for each chunk of each cell.
    fn score_rows(
        &self,
        solution: &Solution,
        select_rows: impl Fn(usize, Range<usize>) -> Vec<usize> + Sync,
    ) -> Result<Vec<ScoredRow>, FitError> {
        let score_chunk = |index: usize, rows| {
            let cell = &self.partition.cells[index];
            let (mut block, mut buffer) = (Block::new(self, index, 1), [0.0; BLOCK_ROWS]);
            let score_row = |position: usize| {
                block.fill(position..position + 1);
                let mut predict = |weights| block.predict(weights, &mut buffer)[0];
                ScoredRow {
                    row: self.partition.source_rows[position] as usize,
                    group: cell.group,
                    fold: cell.fold,
                    actual: self.partition.target[position],
                    fitted: predict(solution.fitted.row(cell.group)),
                    held_out: self
                        .partition
                        .can_validate(cell)
                        .then(|| predict(solution.held_out.row(index))),
                }
            };
            select_rows(index, rows)
                .into_iter()
                .map(score_row)
                .collect::<Vec<_>>()
        };

        Ok(self
            .partition
            .map_reduce_cells(score_chunk, |a, b| itertools::concat([a, b]))?
            .concat())
    }
}
