//! The sample of training rows that a model stores for its plots.

use std::cmp::Reverse;

use std::f64::consts::GOLDEN_RATIO;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::draw::text::format_label;
use super::draw::{Extent, SERIES_MARKERS};
use crate::regression::ScoredRow;

const MAX_ROWS: usize = 800;
/// Maximum number of values in `columns`. A model with many inputs stores fewer rows.
const MAX_CELLS: usize = 8 * MAX_ROWS;
/// Significant digits of a column's range that are stored, which is far finer than a pixel.
const PRECISION: i32 = 4;

/// At most 800 training rows. The field names are part of the storage format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub(super) total_rows: usize,
    /// The labels of the largest series, in descending order of size.
    pub(super) labels: Vec<String>,
    /// Each row's index into `labels`; out of range for an unlabelled series.
    pub(super) series: Vec<usize>,
    pub(super) groups: Vec<usize>,
    pub(super) actual: SampleColumn,
    pub(super) fitted: SampleColumn,
    /// Stored, because `actual - fitted` would show the rounding of both.
    pub(super) residuals: SampleColumn,
    pub(super) columns: Vec<(String, SampleColumn)>,
}

/// One value for each row, or `None` where it is missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SampleColumn(Vec<Option<f64>>);

impl Sample {
    /// Subsamples `scored_rows`, which represent `total_rows` rows. `columns` has the model's inputs
    /// and then any other columns to plot residuals against, with NaN for a missing value.
    /// `get_label` returns a row's series label, or `""`.
    pub fn new<'a>(
        scored_rows: &[ScoredRow],
        total_rows: usize,
        columns: &[(&str, &[f64])],
        get_label: &dyn Fn(&ScoredRow) -> &'a str,
    ) -> Self {
        let max_rows = (MAX_CELLS / columns.len().max(1)).clamp(1, MAX_ROWS);
        let rows: Vec<_> = sample_evenly(scored_rows, max_rows).collect();
        let row_labels: Vec<_> = rows.iter().map(|row| get_label(row)).collect();
        let labels = find_frequent_labels(&row_labels);
        let find_series = |label| labels.iter().take_while(|&other| other != label).count();
        let collect = |get_value: &dyn Fn(&ScoredRow) -> f64| {
            SampleColumn::from_values(&rows.iter().map(|row| get_value(row)).collect::<Vec<_>>())
        };
        let sample_column = |&(name, values): &(&str, &[f64])| {
            let column = collect(&|row| values.get(row.row).copied().unwrap_or(f64::NAN));
            (name.to_owned(), column)
        };
        Self {
            total_rows,
            labels: labels.iter().map(|label| format_label(label)).collect(),
            series: row_labels.iter().map(find_series).collect(),
            groups: rows.iter().map(|row| row.group).collect(),
            actual: collect(&|row| row.actual),
            fitted: collect(&|row| row.fitted),
            residuals: collect(&|row| row.actual - row.fitted),
            columns: columns.iter().map(sample_column).collect(),
        }
    }

    pub(super) fn count_rows(&self) -> usize {
        self.series.len().min(self.groups.len()).min(MAX_ROWS)
    }

    pub(super) fn find_column(&self, name: &str) -> Option<&SampleColumn> {
        let (_, column) = self.columns.iter().find(|column| column.0 == name)?;
        Some(column)
    }
}

impl SampleColumn {
    /// Rounds the values to [`PRECISION`].
    fn from_values(values: &[f64]) -> Self {
        let extent = Extent::from_values(values.iter().copied()).unwrap_or_default();
        let decimals = PRECISION.saturating_sub((extent.high - extent.low).log10().ceil() as i32);
        let scale = 10_f64.powi(decimals.max(0));
        let round = |&value: &f64| {
            let rounded = (value * scale).round() / scale;
            [rounded, value].into_iter().find(|value| value.is_finite())
        };
        Self(values.iter().map(round).collect())
    }

    /// Returns NaN if the value is missing.
    pub fn get_value(&self, row: usize) -> f64 {
        self.0.get(row).copied().flatten().unwrap_or(f64::NAN)
    }
}

/// Returns one item from each of at most `max_count` equal strata. The offset within a stratum
/// follows the golden ratio, so the sample does not alias with periodic data.
pub(super) fn sample_evenly<T>(items: &[T], max_count: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(max_count);
    (0..count).filter_map(move |stratum| {
        let [start, end] = [stratum, stratum + 1].map(|index| index * items.len() / count);
        let fraction = (stratum as f64 * GOLDEN_RATIO).fract();
        items.get(start + (fraction * (end - start) as f64) as usize)
    })
}

/// Returns one label for each series marker, in descending order of frequency.
fn find_frequent_labels<'a>(labels: &[&'a str]) -> Vec<&'a str> {
    let counts = labels
        .iter()
        .copied()
        .filter(|label| !label.is_empty())
        .counts();
    let labels = counts.keys().copied();
    labels
        .k_smallest_by_key(SERIES_MARKERS.len(), |&label| {
            (Reverse(counts[label]), label)
        })
        .collect()
}
