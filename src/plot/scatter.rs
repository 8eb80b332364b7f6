//! Draws a sample's rows, with one marker style for each series.

use super::draw::text::{format_count, format_label};
use super::draw::{GREY, LegendSymbol, Marker, Panel, SERIES_MARKERS, Shape};
use super::sample::Sample;

const MAX_ROWS_WITH_LARGE_MARKERS: usize = 150;

impl Sample {
    fn count_labelled_series(&self) -> usize {
        self.labels.len().min(SERIES_MARKERS.len())
    }

    /// Returns the index of the row's series. All unlabelled series share the last index.
    pub(super) fn get_series(&self, row: usize) -> usize {
        self.series[row].min(self.count_labelled_series())
    }

    /// Returns whether `series` is drawn in grey, behind the labelled series.
    pub(super) fn is_background(&self, series: usize) -> bool {
        series > 0 && series >= self.count_labelled_series()
    }

    pub(super) fn get_marker(&self, series: usize) -> Marker {
        let is_dense = self.count_rows() > MAX_ROWS_WITH_LARGE_MARKERS;
        let radius = if is_dense { 2.3 } else { 3.2 };
        match self.is_background(series) {
            true => Marker::new(GREY, Shape::Circle).with_radius(radius * 0.7),
            false => SERIES_MARKERS[series].with_radius(radius),
        }
    }

    pub(super) fn build_legend(&self) -> Vec<(LegendSymbol, String)> {
        let count = self.count_labelled_series();
        let has_unlabelled_rows = (0..self.count_rows()).any(|row| self.get_series(row) == count);
        let last_label = has_unlabelled_rows.then_some(if count == 0 { "rows" } else { "others" });
        let labels = self.labels[..count].iter().map(String::as_str);
        let symbols = (0..).map(|series| LegendSymbol::Marker(self.get_marker(series)));
        (labels.chain(last_label).zip(symbols))
            .map(|(label, symbol)| (symbol, format_label(label)))
            .collect()
    }

    /// Draws the background first and the smallest series last, so that each stays visible.
    pub(super) fn draw_rows(&self, panel: &mut Panel, get_point: impl Fn(usize) -> [f64; 2]) {
        let count = self.count_labelled_series();
        for series in std::iter::once(count).chain(0..count) {
            let rows = (0..self.count_rows()).filter(|&row| self.get_series(row) == series);
            panel.add_markers(self.get_marker(series), rows.map(&get_point));
        }
    }

    pub(super) fn describe_rows(&self) -> String {
        match (self.count_rows(), format_count(self.total_rows as u64)) {
            (count, total) if count < self.total_rows => {
                format!("A sample of {count} of the {total} training rows.")
            }
            (1, _) => "The one training row.".to_owned(),
            (count, _) => format!("All {count} training rows."),
        }
    }
}
