//! Plots a descent's loss by iteration and, for two weights, its path over the loss contours.

use super::draw::text::{format_count, format_label, format_number};
use super::draw::{
    Axis, BLACK, Extent, LegendSymbol, Marker, Panel, SERIES_MARKERS, Shape, StrokeStyle,
    render_figure,
};
use super::error::PlotError;
use super::quadratic_loss::QuadraticLoss;
use super::sample::sample_evenly;
use crate::regression::{DescentReport, LossSurface, TracePoint};

const MAX_TRACE_POINTS: usize = 1000;
const PATH_STROKE: StrokeStyle = StrokeStyle::new(SERIES_MARKERS[1].color, 1.6);
const CONTOUR_STROKE: StrokeStyle = StrokeStyle::new(SERIES_MARKERS[0].color, 0.4);
const MIN_LOSS_STROKE: StrokeStyle = StrokeStyle::new(BLACK, 0.9).with_dashes();
const START_MARKER: Marker = Marker::new(PATH_STROKE.color, Shape::Square).with_radius(4.0);
const END_MARKER: Marker = Marker::new(PATH_STROKE.color, Shape::Circle).with_radius(4.5);
const MINIMUM_MARKER: Marker = Marker::new(BLACK, Shape::Cross).with_radius(4.5);

pub(super) fn plot_descent(descent: &DescentReport, target: &str) -> Result<String, PlotError> {
    let last = descent.trace.last().ok_or(PlotError::NoDescent)?;
    let trace: Vec<_> = sample_evenly(&descent.trace, MAX_TRACE_POINTS)
        .chain([last])
        .collect();
    let loss = descent.surface.as_ref().and_then(QuadraticLoss::new);
    let min_loss = loss.as_ref().map(|loss| loss.min_loss);

    let mut legend = vec![
        (LegendSymbol::Marker(START_MARKER), "start"),
        (LegendSymbol::Marker(END_MARKER), "end"),
    ];
    if loss.is_some() {
        legend.push((LegendSymbol::Line(MIN_LOSS_STROKE), "lowest loss"));
        legend.push((LegendSymbol::Marker(MINIMUM_MARKER), "minimum"));
    }
    let mut panels = vec![build_loss_panel(&trace, min_loss)];
    let mut caption = describe_result(descent, last.loss, min_loss);
    if let Some(surface) = &descent.surface {
        let (panel, levels) = build_contour_panel(&trace, surface, loss.as_ref());
        panels.push(panel);
        if let [outer, .., inner] = levels[..] {
            let [outer, inner] = [outer, inner].map(format_number);
            caption += &format!(
                " Contours mark each power of ten above the lowest loss, from {inner} (darkest) \
                 to {outer}."
            );
        }
    }
    let title = format!("Descent of the loss in {target}");
    Ok(render_figure(&title, &legend, panels, &caption))
}

fn describe_result(descent: &DescentReport, loss: f64, min_loss: Option<f64>) -> String {
    let result = match (descent.converged, min_loss) {
        (true, _) => "the minimum".to_owned(),
        (false, Some(min_loss)) if loss > min_loss => {
            format!("{} above the minimum", format_number(loss - min_loss))
        }
        (false, _) => "above the minimum".to_owned(),
    };
    let [rate, loss] = [descent.learning_rate, loss].map(format_number);
    let step = format_count(descent.iterations);
    format!("At a rate of {rate}, it stopped at step {step}. Its loss of {loss} is {result}.")
}

fn build_loss_panel(trace: &[&TracePoint], min_loss: Option<f64>) -> Panel {
    let points: Vec<_> = (trace.iter())
        .map(|point| [point.iteration as f64, point.loss])
        .collect();
    let x = Axis::new_automatic("step", points.iter().map(|[step, _]| *step));
    let y = Axis::new_automatic("loss", points.iter().map(|[_, loss]| *loss).chain(min_loss));
    let mut panel = Panel::new(x, y, if min_loss.is_some() { 140.0 } else { 230.0 });
    draw_path(&mut panel, &points);
    if let Some(min_loss) = min_loss {
        panel.add_horizontal_line(MIN_LOSS_STROKE, min_loss);
    }
    panel
}

/// Returns the panel and its contour levels.
fn build_contour_panel(
    trace: &[&TracePoint],
    surface: &LossSurface,
    loss: Option<&QuadraticLoss>,
) -> (Panel, Vec<f64>) {
    let path: Vec<_> = trace.iter().filter_map(|point| point.weights).collect();
    let minimum = loss.map(|loss| loss.minimum);
    let [x, y] = [0, 1].map(|axis| {
        let extent = Extent::from_values(path.iter().chain(&minimum).map(|weights| weights[axis]));
        let title = format!("{} weight", format_label(&surface.terms[axis]));
        Axis::new_linear(&title, extent.map(|extent| extent.with_padding(0.15)))
    });
    let viewport = [x.extent, y.extent];
    let mut panel = Panel::new(x, y, 230.0);
    let mut levels = Vec::new();
    if let Some(loss) = loss {
        levels = loss.choose_contour_levels(viewport);
        for &level in &levels {
            let contour = loss.trace_contour(level, viewport[0].with_padding(0.02));
            panel.add_area(CONTOUR_STROKE.color, contour.iter().copied());
            panel.add_line(CONTOUR_STROKE, contour);
        }
    }
    draw_path(&mut panel, &path);
    panel.add_markers(MINIMUM_MARKER, minimum);
    (panel, levels)
}

fn draw_path(panel: &mut Panel, points: &[[f64; 2]]) {
    panel.add_line(PATH_STROKE, points.iter().copied());
    panel.add_markers(START_MARKER, points.first().copied());
    panel.add_markers(END_MARKER, points.last().copied());
}
