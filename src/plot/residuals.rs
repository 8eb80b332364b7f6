//! Plots the residuals against the prediction and against each stored column.

use super::draw::text::format_label;
use super::draw::{Axis, DARK_GREY, Extent, Panel, StrokeStyle, render_figure};
use super::error::PlotError;
use super::sample::{Sample, SampleColumn};

const MAX_COLUMNS: usize = 8;

pub(super) fn plot_residuals(sample: &Sample, target: &str) -> Result<String, PlotError> {
    let rows = 0..sample.count_rows();
    if rows.is_empty() {
        return Err(PlotError::NoSample);
    }
    let residual = |row| sample.residuals.get_value(row);
    let y_extent =
        Extent::from_values(rows.clone().flat_map(|row| [residual(row), -residual(row)]));
    let build_panel = |title: &str, column: &SampleColumn| {
        let x_extent = Extent::from_values(rows.clone().map(|row| column.get_value(row)))?;
        let x = Axis::new_linear(title, Some(x_extent));
        let mut panel = Panel::new(x, Axis::new_linear("residual", y_extent), 104.0);
        panel.add_horizontal_line(StrokeStyle::new(DARK_GREY, 0.8), 0.0);
        sample.draw_rows(&mut panel, |row| [column.get_value(row), residual(row)]);
        Some(panel)
    };
    let column_panels = (sample.columns.iter().take(MAX_COLUMNS))
        .filter_map(|(name, column)| build_panel(&format_label(name), column));
    let first_panel = build_panel(&format!("predicted {target}"), &sample.fitted);
    let panels = first_panel.into_iter().chain(column_panels);

    let mut caption = sample.describe_rows()
        + " A residual is the actual value minus the predicted one. A slope or bend in a panel is \
           something that the model misses.";
    let column_count = sample.columns.len();
    if column_count > MAX_COLUMNS {
        caption += &format!(" Only the first {MAX_COLUMNS} of {column_count} columns are drawn.");
    }
    let title = format!("Residuals of {target}");
    Ok(render_figure(
        &title,
        &sample.build_legend(),
        panels,
        &caption,
    ))
}
