//! Plots the training rows and the fitted curves against one input.

use std::collections::BTreeMap;

use super::draw::text::format_label;
use super::draw::{BLACK, Extent, LegendSymbol, Panel, SERIES_MARKERS, StrokeStyle, render_figure};
use super::error::PlotError;
use super::sample::{Sample, SampleColumn};
use crate::regression::{PredictionInterval, RegressionModel};

/// The input on the x axis, if the model has it. Otherwise the first input is used.
const PREFERRED_INPUT: &str = "cp";
const MAX_CURVES: usize = 120;
const SEGMENT_COUNT: u32 = 60;
const LINE_WIDTH: f64 = 1.3;

/// One group's predictions as a function of the input on the x axis.
struct Curve {
    /// That of the group's series if it has only one, and the sample has other rows.
    color: &'static str,
    is_background: bool,
    estimates: Vec<(f64, PredictionInterval)>,
}

/// The sample's column for each input of a model.
pub(super) struct InputColumns<'a> {
    columns: Vec<&'a SampleColumn>,
    /// The index of the input on the x axis.
    x_index: usize,
    x_name: String,
}

pub(super) fn select_columns<'a>(
    model: Option<&RegressionModel>,
    sample: &'a Sample,
) -> Result<InputColumns<'a>, PlotError> {
    let formula_inputs = [PREFERRED_INPUT.to_owned()];
    let inputs = model.map_or(&formula_inputs[..], RegressionModel::get_inputs);
    let x_index = (inputs.iter().position(|name| name == PREFERRED_INPUT)).unwrap_or(0);
    let x_name = format_label(inputs.get(x_index).ok_or(PlotError::NoNumericInput)?);
    let columns: Option<Vec<_>> = inputs.iter().map(|name| sample.find_column(name)).collect();
    let columns = columns.filter(|_| sample.count_rows() > 0);
    let columns = columns.ok_or(PlotError::NoSample)?;
    Ok(InputColumns {
        columns,
        x_index,
        x_name,
    })
}

/// Without a `model`, each curve connects the fitted values of one group's rows.
pub(super) fn plot_fit(
    model: Option<&RegressionModel>,
    sample: &Sample,
    target: &str,
) -> Result<String, PlotError> {
    let inputs = select_columns(model, sample)?;
    let (x_column, x_name) = (inputs.columns[inputs.x_index], &inputs.x_name);
    let row_count = sample.count_rows();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (row, &group) in sample.groups.iter().enumerate().take(row_count) {
        groups.entry(group).or_default().push(row);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|rows| sample.get_series(rows[0]));
    let curves: Vec<_> = (groups.iter().take(MAX_CURVES))
        .map(|rows| Curve::new(model, sample, rows, &inputs))
        .collect();

    let get_point = |row| [x_column, &sample.actual].map(|column| column.get_value(row));
    // The axes span the rows, and the curves and bands within 20% of them.
    let y_limits = Extent::from_values((0..row_count).map(|row| sample.actual.get_value(row)))
        .map(|ys| ys.with_padding(0.2));
    let visible: Vec<_> = (curves.iter())
        .flat_map(|curve| curve.trace_line(0.0).chain(curve.trace_band()))
        .filter(|[_, y]| y_limits.is_some_and(|limits| limits.contains_value(*y)))
        .chain((0..row_count).map(get_point))
        .collect();
    let mut panel = Panel::from_points([x_name, target], &visible, 270.0);

    let mut legend = sample.build_legend();
    legend.push((
        LegendSymbol::Line(StrokeStyle::new(BLACK, LINE_WIDTH)),
        "fit".to_owned(),
    ));

    let coverage = (100.0 * model.map_or(0.0, RegressionModel::get_coverage)).floor();
    if curves.len() <= SERIES_MARKERS.len() && coverage > 0.0 {
        legend.push((LegendSymbol::Area(BLACK), format!("{coverage}% interval")));
        for curve in &curves {
            panel.add_area(curve.color, curve.trace_band());
        }
    }
    for curve in curves.iter().filter(|curve| curve.is_background) {
        panel.add_line(StrokeStyle::new(curve.color, 0.3), curve.trace_line(0.0));
    }
    sample.draw_rows(&mut panel, get_point);
    for curve in curves.iter().filter(|curve| !curve.is_background) {
        panel.add_line(
            StrokeStyle::new(curve.color, LINE_WIDTH),
            curve.trace_line(0.0),
        );
    }

    let mut caption = sample.describe_rows();
    if groups.len() > MAX_CURVES {
        caption += &format!(" Only {MAX_CURVES} groups' curves are drawn.");
    }
    if model.is_none() {
        caption += " Each line connects the predictions for the rows of one evolution.";
    }
    if inputs.columns.len() > 1 {
        caption += &format!(
            " Along a curve, each other input follows its straight-line trend with {x_name} in \
             that curve's rows."
        );
    }
    let title = format!("Fit of {target} against {x_name}");
    Ok(render_figure(&title, &legend, [panel], &caption))
}

/// Evaluates `model` over the range of its input `x_index` in the group of `rows`.
fn evaluate_curve(
    model: &RegressionModel,
    group: usize,
    rows: &[usize],
    InputColumns {
        columns, x_index, ..
    }: &InputColumns<'_>,
) -> Vec<(f64, PredictionInterval)> {
    let trends: Vec<_> = (columns.iter())
        .map(|column| fit_trend(rows, columns[*x_index], column))
        .collect();
    let estimate = |x: f64| {
        let mut inputs: Vec<_> = trends.iter().map(|trend| trend(x)).collect();
        inputs[*x_index] = x;
        Some((x, model.predict_interval(group, &inputs)?))
    };
    let range = model
        .list_input_ranges(group)
        .find(|range| range.input == *x_index);
    let extent = range.and_then(|range| Extent::from_values([range.low, range.high]));
    let fractions = (0..=SEGMENT_COUNT).map(|step| f64::from(step) / f64::from(SEGMENT_COUNT));
    let xs = fractions.filter_map(|fraction| Some(extent?.interpolate_value(fraction)));
    xs.filter_map(estimate).collect()
}

/// Returns the fitted values of `rows`, in ascending order of `x`.
fn list_fitted_values(
    sample: &Sample,
    rows: &[usize],
    x: &SampleColumn,
) -> Vec<(f64, PredictionInterval)> {
    let to_point = |&row: &usize| {
        let value = sample.fitted.get_value(row);
        (x.get_value(row), PredictionInterval { value, margin: 0.0 })
    };
    let mut points: Vec<_> = rows.iter().map(to_point).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points
}

impl Curve {
    /// `rows` are the sample's rows of one group, and must not be empty.
    fn new(
        model: Option<&RegressionModel>,
        sample: &Sample,
        rows: &[usize],
        inputs: &InputColumns<'_>,
    ) -> Self {
        let series = sample.get_series(rows[0]);
        let has_series_color = rows.len() < sample.count_rows()
            && rows.iter().all(|&row| sample.get_series(row) == series);
        Self {
            color: if has_series_color {
                sample.get_marker(series).color
            } else {
                BLACK
            },
            is_background: has_series_color && sample.is_background(series),
            estimates: match model {
                Some(model) => evaluate_curve(model, sample.groups[rows[0]], rows, inputs),
                None => list_fitted_values(sample, rows, inputs.columns[inputs.x_index]),
            },
        }
    }

    /// Returns the outline of the prediction intervals.
    fn trace_band(&self) -> impl Iterator<Item = [f64; 2]> {
        self.trace_line(1.0).chain(self.trace_line(-1.0).rev())
    }

    /// Returns the curve, offset by `margin_factor` times the interval's half-width.
    fn trace_line(&self, margin_factor: f64) -> impl DoubleEndedIterator<Item = [f64; 2]> {
        (self.estimates.iter()).map(move |(x, y)| [*x, y.value + margin_factor * y.margin])
    }
}

/// Returns the least-squares line of `y` on `x`, clamped to the range of `y`. Inputs are correlated,
/// so a curve with the other inputs fixed at their means would not pass through its rows.
fn fit_trend(rows: &[usize], x: &SampleColumn, y: &SampleColumn) -> impl Fn(f64) -> f64 + use<> {
    let points = (rows.iter()).map(|&row| (x.get_value(row), y.get_value(row)));
    let mean = |term: &dyn Fn((f64, f64)) -> f64| {
        points.clone().map(term).sum::<f64>() / rows.len() as f64
    };
    let (mean_x, mean_y) = (mean(&|(x, _)| x), mean(&|(_, y)| y));
    let slope = mean(&|(x, y)| (x - mean_x) * (y - mean_y)) / mean(&|(x, _)| (x - mean_x).powi(2));
    let slope = if slope.is_finite() { slope } else { 0.0 };
    let y_extent = Extent::from_values(points.map(|(_, y)| y));
    move |x| {
        let y = mean_y + slope * (x - mean_x);
        y_extent.map_or(y, |extent| y.clamp(extent.low, extent.high))
    }
}
