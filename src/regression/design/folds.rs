//! The cross-validation partition: rows sorted by group and fold, so that each pass reads
//! contiguous ranges.
//!
//! Each group is spread evenly over the folds. A row that is alone in its group is not validated:
//! without it, the model would reject the group, so there is no error to count.

use std::borrow::Cow;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use super::duplicates::{find_duplicates, insert_duplicates};
use crate::regression::data::{NO_GROUP, TrainingData};
use crate::regression::error::FitError;

/// Up to this many distinct rows, cross-validation is leave-one-out.
pub const MAX_LEAVE_ONE_OUT_ROWS: usize = 250;
const FOLD_COUNT: usize = 5;
/// Rows are processed in chunks of a fixed size, so results do not depend on the thread count.
const CHUNK_ROWS: usize = 16_384;

/// The rows that one group has in one fold.
pub struct FoldCell {
    pub group: usize,
    pub fold: usize,
    pub rows: Range<usize>,
    /// The number of rows that are not duplicates.
    pub distinct_count: usize,
}

pub struct Group {
    pub cells: Range<usize>,
    /// The number of rows that are not duplicates.
    pub distinct_count: usize,
}

pub struct FoldPartition<'a> {
    pub inputs: Vec<Vec<f64>>,
    pub target: Vec<f64>,
    /// Each row's index in the [`TrainingData`].
    pub source_rows: Vec<u32>,
    pub cells: Vec<FoldCell>,
    pub groups: Vec<Group>,
    /// The cells of each fold, in order of group.
    pub folds: Vec<Vec<usize>>,
    /// The sorted positions of the duplicates.
    pub duplicates: Vec<usize>,
    cancelled: &'a AtomicBool,
}

impl<'a> FoldPartition<'a> {
    /// Distributes each group's rows evenly over the folds. A duplicate is in its original's fold.
    pub fn new(data: &TrainingData<'_>, cancelled: &'a AtomicBool) -> Self {
        let (mut positions, mut sizes) = rank_within_groups(data.groups);
        let (rows, found) = (sizes.iter().sum(), find_duplicates(data, &sizes));
        let mut distinct_groups = Cow::Borrowed(data.groups);
        if !found.is_empty() {
            found
                .iter()
                .for_each(|duplicate| distinct_groups.to_mut()[duplicate.row] = NO_GROUP);
            (positions, sizes) = rank_within_groups(&distinct_groups);
        }
        let distinct_count = rows - found.len();
        let mut folds = vec![
            Vec::new();
            if distinct_count <= MAX_LEAVE_ONE_OUT_ROWS {
                distinct_count
            } else {
                FOLD_COUNT
            }
        ];
        let (mut cells, mut groups, mut start) = (Vec::<FoldCell>::new(), Vec::new(), 0);
        for (group, &size) in sizes.iter().enumerate() {
            let (first_cell, first_row) = (cells.len(), start);
            for slot in 0..size.min(folds.len()) {
                let fold = (first_row + slot) % folds.len();
                let end = start + (size - slot).div_ceil(folds.len());
                folds[fold].push(cells.len());
                cells.push(FoldCell {
                    group,
                    fold,
                    rows: start..end,
                    distinct_count: end - start,
                });
                start = end;
            }
            groups.push(Group {
                cells: first_cell..cells.len(),
                distinct_count: size,
            });
        }
        let pairs = positions
            .par_iter_mut()
            .zip(&*distinct_groups)
            .with_min_len(CHUNK_ROWS);
        pairs.for_each(|(index, &group)| {
            *index = groups
                .get(group as usize)
                .map_or(NO_GROUP, |group| group.assign_position(*index, &cells));
        });
        let duplicates = insert_duplicates(
            found,
            &mut positions,
            cells.iter_mut().map(|cell| &mut cell.rows),
        );
        let columns = data.inputs.par_iter().chain([&data.target]);
        let (mut inputs, source_rows): (Vec<_>, _) = rayon::join(
            || {
                columns
                    .map(|column| scatter(column.iter().copied(), &positions, rows))
                    .collect()
            },
            || scatter(0.., &positions, rows),
        );
        let target = inputs.pop().unwrap_or_default();
        Self {
            inputs,
            target,
            source_rows,
            cells,
            groups,
            folds,
            duplicates,
            cancelled,
        }
    }

    pub fn get_row_count(&self) -> usize {
        self.source_rows.len()
    }

    /// Returns whether the cell's group has rows in another fold.
    pub fn can_validate(&self, cell: &FoldCell) -> bool {
        self.groups[cell.group].distinct_count > cell.distinct_count
    }

    pub fn count_validated_rows(&self) -> usize {
        let cells = self.cells.iter().filter(|cell| self.can_validate(cell));
        cells.map(|cell| cell.rows.len()).sum()
    }

    pub fn count_distinct_inputs(&self, group: usize) -> usize {
        let positions = self.cells[self.groups[group].cells.clone()]
            .iter()
            .flat_map(|cell| cell.rows.clone());
        let originals =
            positions.filter(|position| self.duplicates.binary_search(position).is_err());
        let get_inputs = |position: usize| {
            Vec::from_iter(self.inputs.iter().map(|column| column[position].to_bits()))
        };
        originals.map(get_inputs).unique().count()
    }

    pub fn check_cancelled(&self) -> Result<(), FitError> {
        (!self.cancelled.load(Ordering::Relaxed)).ok_or(FitError::Cancelled)
    }

    /// Returns one value per cell: `map` takes the cell index and a chunk of its rows, and `merge`
    /// combines the chunks in order. Fails if cancelled.
    pub fn map_reduce_cells<S: Send>(
        &self,
        map: impl Fn(usize, Range<usize>) -> S + Sync,
        merge: impl Fn(S, S) -> S + Sync,
    ) -> Result<Vec<S>, FitError> {
        let reduce_cell = |(index, cell): (usize, &FoldCell)| {
            let chunks: Vec<_> = split_range(cell.rows.clone(), CHUNK_ROWS).collect();
            let results: Vec<_> = chunks
                .into_par_iter()
                .map(|rows| self.check_cancelled().map(|()| map(index, rows)))
                .collect();
            let merged = results.into_iter().reduce(|a, b| Ok(merge(a?, b?)));
            merged.unwrap_or(Err(FitError::NoRows))
        };
        self.cells.par_iter().enumerate().map(reduce_cell).collect()
    }
}

/// Splits `rows` into consecutive ranges of at most `length`.
pub fn split_range(rows: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone()
        .step_by(length)
        .map(move |start| start..rows.end.min(start + length))
}

/// Returns each row's rank within its group, and each group's size.
fn rank_within_groups(groups: &[u32]) -> (Vec<u32>, Vec<usize>) {
    let count = groups
        .iter()
        .map(|group| group.wrapping_add(1))
        .max()
        .unwrap_or_default();
    let mut sizes = vec![0; count as usize];
    let rank = |&group: &u32| {
        sizes
            .get_mut(group as usize)
            .map_or(NO_GROUP, |size| std::mem::replace(size, *size + 1) as u32)
    };
    (groups.iter().map(rank).collect(), sizes)
}

/// Writes each value to its position. With few cells, scattering is more cache-friendly than
/// gathering.
fn scatter<T: Clone + Default>(
    values: impl Iterator<Item = T>,
    positions: &[u32],
    rows: usize,
) -> Vec<T> {
    let mut output = vec![T::default(); rows];
    for (&index, value) in positions.iter().zip(values) {
        if let Some(slot) = output.get_mut(index as usize) {
            *slot = value;
        }
    }
    output
}

impl Group {
    /// Returns the position of the group's row of this `rank`. Each round assigns one row to each
    /// cell, starting at a hashed offset, so that periodic data does not alias with the folds.
    fn assign_position(&self, rank: u32, cells: &[FoldCell]) -> u32 {
        let cell_count = self.cells.len() as u32;
        let (round, offset) = (rank / cell_count, rank % cell_count);
        let slot_count = cell_count.min(self.distinct_count as u32 - round * cell_count);
        let hash = u64::from(round.wrapping_mul(0x9E37_79B9));
        let slot = offset + ((hash * u64::from(slot_count)) >> 32) as u32;
        let slot = slot.min(slot.wrapping_sub(slot_count));
        cells[self.cells.start + slot as usize].rows.start as u32 + round
    }
}
