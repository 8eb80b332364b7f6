//! Plots the candidates' errors by preset, and by λ within one preset.

use std::cmp::Ordering;

use super::draw::text::{format_label, format_number, sanitize_text};
use super::draw::{Axis, LegendSymbol, Panel, SERIES_MARKERS, StrokeStyle, render_figure};
use super::error::PlotError;
use super::sample::sample_evenly;

const MAX_PRESETS: usize = 14;
const MAX_LAMBDAS: usize = 60;
/// The label, stroke and marker radius of each error. The first is larger, to stay visible where
/// the errors coincide.
const ERROR_STYLES: [(&str, StrokeStyle, f64); 3] = [
    (
        "training",
        StrokeStyle::new(SERIES_MARKERS[0].color, 1.6),
        4.8,
    ),
    (
        "validation",
        StrokeStyle::new(SERIES_MARKERS[1].color, 1.4).with_dashes(),
        3.1,
    ),
    (
        "test",
        StrokeStyle::new(SERIES_MARKERS[2].color, 1.4).with_dashes(),
        2.8,
    ),
];
const HIGHLIGHT_COLOR: &str = "#e69f00";

/// The mean absolute errors of one preset with one λ.
#[derive(Clone, Debug, PartialEq)]
pub struct CandidateErrors {
    pub preset: String,
    pub lambda: f64,
    pub weight_count: usize,
    pub train_mae: f64,
    pub validation_mae: Option<f64>,
    pub test_mae: Option<f64>,
    pub is_selected: bool,
}

impl CandidateErrors {
    /// Returns the errors in the order of [`ERROR_STYLES`].
    fn list_errors(&self) -> [Option<f64>; 3] {
        [Some(self.train_mae), self.validation_mae, self.test_mae]
    }
}

/// Orders the selected candidate first, and the others by validation error.
fn compare_rank(a: &&CandidateErrors, b: &&CandidateErrors) -> Ordering {
    let [a_mae, b_mae] = [a, b].map(|c| c.validation_mae.unwrap_or(f64::INFINITY));
    (b.is_selected.cmp(&a.is_selected)).then(a_mae.total_cmp(&b_mae))
}

/// Returns each preset's best candidate, and all its candidates.
fn group_by_preset(
    candidates: &[CandidateErrors],
) -> impl Iterator<Item = (&CandidateErrors, &[CandidateErrors])> {
    (candidates.chunk_by(|a, b| a.preset == b.preset))
        .filter_map(|grid| Some((grid.iter().min_by(compare_rank)?, grid)))
}

pub(super) fn plot_presets(
    candidates: &[CandidateErrors],
    target: &str,
) -> Result<String, PlotError> {
    let mut presets: Vec<_> = group_by_preset(candidates).map(|(best, _)| best).collect();
    presets.sort_by(compare_rank);
    let [best, _, ..] = presets[..] else {
        return Err(PlotError::SinglePreset);
    };
    let mut caption = "Each preset is at its best λ. Where the training error falls and the \
                       others rise, a model overfits."
        .to_owned();
    if presets.len() > MAX_PRESETS {
        caption += &format!(
            " Only the best {MAX_PRESETS} of {} presets are drawn.",
            presets.len()
        );
        presets.truncate(MAX_PRESETS);
    }
    // With equal weight counts, the larger λ has fewer effective degrees of freedom.
    presets
        .sort_by(|a, b| (a.weight_count.cmp(&b.weight_count)).then(b.lambda.total_cmp(&a.lambda)));

    let labels = (presets.iter())
        .map(|c| format!("{} ({})", sanitize_text(&c.preset, 84.0), c.weight_count))
        .collect();
    let x = Axis::new_categorical("preset (number of weights)", labels);
    let points: Vec<_> = (0..).map(f64::from).zip(presets).collect();
    let title = format!("Error in {target} by complexity");
    let (legend, panel) = draw_errors(x, &points, best);
    Ok(render_figure(&title, &legend, [panel], &caption))
}

pub(super) fn plot_lambdas(
    candidates: &[CandidateErrors],
    target: &str,
) -> Result<String, PlotError> {
    let (best, grid) = group_by_preset(candidates)
        .filter(|(_, grid)| grid.len() > 1)
        .min_by(|a, b| compare_rank(&a.0, &b.0))
        .ok_or(PlotError::SingleLambda)?;
    let others = sample_evenly(grid, MAX_LAMBDAS).filter(|&candidate| candidate != best);
    let mut points: Vec<_> = others.chain([best]).map(|c| (c.lambda, c)).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut caption = "A larger λ pulls the weights further towards zero.".to_owned();
    if let Some(selected) = candidates
        .iter()
        .find(|c| c.is_selected && !best.is_selected)
    {
        let [plotted, selected] = [best, selected].map(|c| format_label(&c.preset));
        caption += &format!(" This is the sweep of {plotted}; the model chosen was {selected}.");
    }
    if grid.len() > points.len() {
        caption += &format!(" Only {} of {} values are drawn.", points.len(), grid.len());
    }
    let x = Axis::new_logarithmic("λ", points.iter().map(|(lambda, _)| *lambda));
    let title = format!("Error in {target} by λ");
    let (legend, panel) = draw_errors(x, &points, best);
    Ok(render_figure(&title, &legend, [panel], &caption))
}

/// Draws one line for each kind of error, and highlights `best`. `candidates` have their x values.
fn draw_errors(
    x: Axis,
    candidates: &[(f64, &CandidateErrors)],
    best: &CandidateErrors,
) -> (Vec<(LegendSymbol, String)>, Panel) {
    let best_label = match x.get_categories() {
        [] => format!("λ = {}", format_number(best.lambda)),
        _ => format_label(&best.preset),
    };
    let errors = candidates
        .iter()
        .flat_map(|(_, c)| c.list_errors())
        .flatten();
    let mut panel = Panel::new(x, Axis::new_automatic("mean absolute error", errors), 230.0);
    if let Some((x, _)) = candidates.iter().find(|(_, candidate)| *candidate == best) {
        panel.add_highlight(HIGHLIGHT_COLOR, *x);
    }
    let mut legend = Vec::new();
    for (index, (label, stroke, radius)) in ERROR_STYLES.into_iter().enumerate() {
        let points: Vec<_> = (candidates.iter())
            .filter_map(|(x, candidate)| Some([*x, candidate.list_errors()[index]?]))
            .collect();
        if !points.is_empty() {
            let scale = if candidates.len() > 24 { 0.5 } else { 1.0 };
            let marker = SERIES_MARKERS[index].with_radius(radius * scale);
            panel.add_line(stroke, points.iter().copied());
            panel.add_markers(marker, points);
            legend.push((
                LegendSymbol::LineWithMarker(stroke, marker),
                label.to_owned(),
            ));
        }
    }
    let status = if best.is_selected { "chosen" } else { "best" };
    legend.push((
        LegendSymbol::Highlight(HIGHLIGHT_COLOR),
        format!("{status}: {best_label}"),
    ));
    (legend, panel)
}
