//! Plots the distributions of level and IV sum that a calibrated model learned.

use serde::{Deserialize, Serialize};

use super::draw::{DARK_GREY, LegendSymbol, Panel, SERIES_MARKERS, StrokeStyle, render_figure};

const MAX_BINS: usize = 128;
const LEARNED_COLOR: &str = SERIES_MARKERS[0].color;
const LEARNED_STROKE: StrokeStyle = StrokeStyle::new(LEARNED_COLOR, 1.4);
const INITIAL_STROKE: StrokeStyle = StrokeStyle::new(DARK_GREY, 1.0).with_dashes();

/// The field names are part of the storage format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PriorHistograms {
    pub levels: Vec<PriorBin>,
    pub iv_sums: Vec<PriorBin>,
}

/// The probability of `value`, before and after training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PriorBin {
    pub value: f64,
    pub initial: f64,
    pub learned: f64,
}

pub(super) fn plot_prior(prior: &PriorHistograms) -> String {
    let legend = [
        (LegendSymbol::Line(LEARNED_STROKE), "learned"),
        (LegendSymbol::Line(INITIAL_STROKE), "default"),
    ];
    let panels = [
        build_panel("level", &prior.levels),
        build_panel("sum of the three IVs", &prior.iv_sums),
    ];
    render_figure(
        "Prior over levels and IVs",
        &legend,
        panels,
        "The share of Pokémon at each level and IV sum, estimated from the training rows. A \
             half level counts with the whole level below it. The prior moves a prediction within \
             its range, and never changes the range.",
    )
}

/// Draws a histogram with one bar for each integer part of a value.
fn build_panel(title: &str, bins: &[PriorBin]) -> Panel {
    let get_center = |bin: &PriorBin| bin.value.floor();
    let bars = bins[..bins.len().min(MAX_BINS)].chunk_by(|a, b| get_center(a) == get_center(b));
    let trace_outline = |get_probability: fn(&PriorBin) -> f64| -> Vec<[f64; 2]> {
        let corners = bars.clone().flat_map(|bar| {
            let percent = 100.0 * bar.iter().map(get_probability).sum::<f64>();
            [-0.5, 0.5].map(|side| [get_center(&bar[0]) + side, percent])
        });
        let corners: Vec<_> = corners.collect();
        let [start, end] =
            [corners.first(), corners.last()].map(|corner| corner.map(|[x, _]| [*x, 0.0]));
        start.into_iter().chain(corners).chain(end).collect()
    };
    let (initial, learned) = (
        trace_outline(|bin| bin.initial),
        trace_outline(|bin| bin.learned),
    );
    let points = [initial.as_slice(), &learned].concat();
    let mut panel = Panel::from_points([title, "share (%)"], &points, 130.0);
    panel.add_area(LEARNED_COLOR, learned.iter().copied());
    panel.add_line(INITIAL_STROKE, initial);
    panel.add_line(LEARNED_STROKE, learned);
    panel
}
