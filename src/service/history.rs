//! Orders the rows of each evolution by time, and limits those of one reporter.
//!
//! The limits bound a reporter's rows, not their leverage: a regression weights a row with an
//! extreme CP more.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::input::{GroupKey, Grouping, KnownField, LabelledDataset, RowClasses};
use crate::pokemon::Game;
use crate::problem::Problem;

/// The number of one reporter's latest rows that count for an evolution.
pub const MAX_ROWS_PER_EVOLUTION: usize = 20;
/// Over all evolutions, a reporter has at most this many rows, or as many as another one has.
pub const MIN_TOTAL_LIMIT: usize = 100;

pub struct RowHistory {
    /// In chronological order. Rows without a species have the key `None`.
    pub rows_by_evolution: BTreeMap<Option<GroupKey>, Vec<usize>>,
    /// For each row, whether it is within its reporter's limits.
    pub is_counted: Vec<bool>,
}

impl RowHistory {
    /// Fails on an invalid `observed_at`.
    pub fn new(game: &Game, dataset: &LabelledDataset<'_>) -> Result<Self, Problem> {
        let (times, schema) = (dataset.read_times()?, dataset.schema);
        let mut rows = Vec::from_iter(0..dataset.table.get_row_count());
        rows.sort_by_key(|&row| times.get(row));
        let grouping = Grouping::new(&[KnownField::Species.as_str().to_owned()], schema);
        let classes = RowClasses::new(&dataset.table, schema.list_identity_indices(), |_| true);
        let mut group_by_key = BTreeMap::new();
        let group_by_class = Vec::from_iter(classes.first_rows.iter().map(|&row| {
            let key = (dataset.get_row(row)).and_then(|row| grouping.read_group_key(row, game));
            let next_group = group_by_key.len();
            *group_by_key.entry(key.ok()).or_insert(next_group)
        }));
        let get_group = |row: usize| group_by_class[classes.class_by_row[row] as usize];
        let mut rows_by_group = vec![Vec::new(); group_by_key.len()];
        for &row in &rows {
            rows_by_group[get_group(row)].push(row);
        }

        let mut is_counted = vec![true; rows.len()];
        let mut counts = HashMap::<_, usize>::default();
        let mut rows_by_reporter = HashMap::<_, Vec<_>>::default();
        for &row in rows.iter().rev() {
            let Some(reporter) = dataset.get_reporter(row) else {
                continue;
            };
            let count = counts.entry((reporter, get_group(row))).or_default();
            *count += 1;
            match *count <= MAX_ROWS_PER_EVOLUTION {
                true => rows_by_reporter.entry(reporter).or_default().push(row),
                false => is_counted[row] = false,
            }
        }
        let mut totals = Vec::from_iter(rows_by_reporter.values().map(Vec::len));
        totals.sort_unstable();
        let limit = MIN_TOTAL_LIMIT.max(totals.into_iter().nth_back(1).unwrap_or(0));
        for &row in (rows_by_reporter.values()).flat_map(|rows| rows.iter().skip(limit)) {
            is_counted[row] = false;
        }
        let rows_by_evolution = (group_by_key.into_iter())
            .map(|(key, group)| (key, std::mem::take(&mut rows_by_group[group])))
            .collect();
        Ok(Self {
            rows_by_evolution,
            is_counted,
        })
    }
}
