//! Detection of duplicate rows. Holding out a row while its duplicate is fitted would leak the
//! target.
//!
//! If a tenth or more of a group's rows are exact duplicates in the columns that the model uses,
//! each is held out with its original, and counts once towards the group's weights and range. All
//! of them are fitted.
//!
//! Equal rows of discrete data are not duplicates. They are recognised by irregular repeat counts,
//! with inputs that are evenly spaced or occur with several targets.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use crate::regression::data::{NO_GROUP, TrainingData};

/// In a group with more distinct rows than this, duplicates have a negligible effect.
const MAX_DISTINCT_ROWS: usize = 100;
/// Integer rows coincide by chance, so duplicates count only if at least one row in this many is
/// one.
const MAX_ROWS_PER_DUPLICATE: usize = 10;
/// Minimum number of different repeat counts in a sample of discrete values.
const MIN_IRREGULAR_COUNTS: usize = 3;

/// Both fields are indices in the [`TrainingData`].
pub struct Duplicate {
    pub row: usize,
    pub original: usize,
}

/// `sizes` has the number of rows in each group.
pub fn find_duplicates(data: &TrainingData<'_>, sizes: &[usize]) -> Vec<Duplicate> {
    // A prefix rules out almost every large group, without gathering its other rows.
    let prefix_lengths: Vec<_> = (sizes.iter())
        .map(|&size| size.min(2 * MAX_DISTINCT_ROWS))
        .collect();
    let mut found = search_prefixes(data, &prefix_lengths);
    let full_lengths: Vec<_> = (found.iter().zip(sizes))
        .map(|(duplicates, &size)| if duplicates.is_empty() { 0 } else { size })
        .collect();
    if full_lengths
        .iter()
        .zip(&prefix_lengths)
        .any(|(full, prefix)| full > prefix)
    {
        found = search_prefixes(data, &full_lengths);
    }
    let found = found
        .into_iter()
        .filter(|duplicates| !is_discrete_sample(data, duplicates));
    found.flatten().collect()
}

/// Returns whether one group's equal rows are independent draws of discrete values. Unlike the
/// copies in a pasted log, they have irregular counts, and their inputs either are evenly spaced or
/// mostly occur with several targets.
fn is_discrete_sample(data: &TrainingData<'_>, duplicates: &[Duplicate]) -> bool {
    let duplicates_by_original = duplicates.iter().counts_by(|it| it.original);
    let counts: BTreeSet<_> = duplicates_by_original
        .values()
        .map(|count| count + 1)
        .collect();
    let is_irregular = counts.len() >= MIN_IRREGULAR_COUNTS
        && counts
            .first()
            .is_some_and(|min| counts.iter().any(|count| count % min != 0));
    if !is_irregular {
        return false;
    }
    let get_inputs =
        |&row: &usize| Vec::from_iter(data.inputs.iter().map(|column| column[row].to_bits()));
    let originals = duplicates_by_original.keys();
    let is_evenly_spaced = |column: &&[f64]| {
        let mut values: Vec<_> = originals.clone().map(|&row| column[row]).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        (values.array_windows()).all(|[a, b, c]| (a - 2.0 * b + c).abs() <= 1e-9 * (c - a))
    };
    4 * originals.clone().map(get_inputs).unique().count() <= 3 * originals.len()
        || data.inputs.iter().all(is_evenly_spaced)
}

/// Returns each group's duplicates among its first `counts[group]` rows.
fn search_prefixes(data: &TrainingData<'_>, counts: &[usize]) -> Vec<Vec<Duplicate>> {
    let mut groups: Vec<_> = counts
        .iter()
        .map(|&item| Vec::with_capacity(item))
        .collect();
    let mut remaining_count: usize = counts.iter().sum();
    for (row, &group) in data.groups.iter().enumerate() {
        if remaining_count == 0 {
            break;
        } else if let Some(rows) = groups.get_mut(group as usize)
            && rows.len() < counts[group as usize]
        {
            rows.push(row);
            remaining_count -= 1;
        }
    }
    (groups.into_par_iter())
        .map(|rows| find_in_group(data, &rows).unwrap_or_default())
        .collect()
}

fn find_in_group(data: &TrainingData<'_>, rows: &[usize]) -> Option<Vec<Duplicate>> {
    let get_bits = |row: usize| {
        let columns = [&data.target].into_iter().chain(&data.inputs);
        columns.map(move |column| column[row].to_bits())
    };
    let (mut originals, mut duplicates) = (Vec::new(), Vec::new());
    for &row in rows {
        match originals.binary_search_by(|&original| get_bits(original).cmp(get_bits(row))) {
            Ok(offset) => duplicates.push(Duplicate {
                row,
                original: originals[offset],
            }),
            Err(_) if originals.len() == MAX_DISTINCT_ROWS => return None,
            Err(offset) => originals.insert(offset, row),
        }
    }
    (duplicates.len() * MAX_ROWS_PER_DUPLICATE >= rows.len()).then_some(duplicates)
}

/// Positions each duplicate directly after its original, shifts `positions` and `cell_ranges`
/// accordingly, and returns the positions of the duplicates.
pub fn insert_duplicates<'a>(
    mut duplicates: Vec<Duplicate>,
    positions: &mut [u32],
    cell_ranges: impl Iterator<Item = &'a mut Range<usize>>,
) -> Vec<usize> {
    if duplicates.is_empty() {
        return Vec::new();
    }
    duplicates.sort_by_key(|item| positions[item.original]);
    let originals: Vec<_> = duplicates
        .iter()
        .map(|item| positions[item.original] as usize)
        .collect();
    let shift = |position| position + originals.partition_point(|&original| original < position);
    for position in positions
        .iter_mut()
        .filter(|position| **position != NO_GROUP)
    {
        *position = shift(*position as usize) as u32;
    }
    for rows in cell_ranges {
        *rows = shift(rows.start)..shift(rows.end);
    }
    let duplicate_positions: Vec<_> = (1..)
        .zip(&originals)
        .map(|(count, offset)| offset + count)
        .collect();
    for (duplicate, &position) in duplicates.iter().zip(&duplicate_positions) {
        positions[duplicate.row] = position as u32;
    }
    duplicate_positions
}
