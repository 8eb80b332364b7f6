//! Renders a model's plots as SVG that needs no script, style sheet or font file.

mod candidates;
mod descent;
mod draw;
mod error;
mod fit;
mod prior;
mod quadratic_loss;
mod residuals;
mod sample;
mod scatter;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::regression::{DescentReport, RegressionModel};

pub use candidates::CandidateErrors;
pub use error::PlotError;
pub use prior::{PriorBin, PriorHistograms};
pub use sample::Sample;

/// A plot of a model.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, Display, EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Plot {
    /// The training rows and the fitted curves.
    Fit,
    /// The residuals against the prediction and each column.
    Residuals,
    /// The errors of the presets that were compared, by their number of weights.
    Candidates,
    /// The errors for each value of λ.
    Lambda,
    /// A descent's loss by step and, for two weights, its path.
    Descent,
    /// The levels and IVs that a calibrated model learned.
    Prior,
}

impl Plot {
    pub const ALL: [Self; 6] = [
        Self::Fit,
        Self::Residuals,
        Self::Candidates,
        Self::Lambda,
        Self::Descent,
        Self::Prior,
    ];
}

#[derive(Clone, Debug)]
pub struct PlotInput<'a> {
    /// `None` for a calibrated model.
    pub model: Option<&'a RegressionModel>,
    /// The name of the predicted column.
    pub target: &'a str,
    pub sample: &'a Sample,
    /// The candidates of one preset are adjacent.
    pub candidates: Vec<CandidateErrors>,
    pub descent: Option<&'a DescentReport>,
    pub prior: Option<&'a PriorHistograms>,
}

/// Returns an SVG document that scales to any width.
pub fn render_plot(plot: Plot, input: &PlotInput<'_>) -> Result<String, PlotError> {
    let target = &draw::text::format_label(input.target);
    match plot {
        Plot::Fit => fit::plot_fit(input.model, input.sample, target),
        Plot::Residuals => residuals::plot_residuals(input.sample, target),
        Plot::Candidates => candidates::plot_presets(&input.candidates, target),
        Plot::Lambda => candidates::plot_lambdas(&input.candidates, target),
        Plot::Descent => descent::plot_descent(input.descent.ok_or(PlotError::NoDescent)?, target),
        Plot::Prior => input.prior.map(prior::plot_prior).ok_or(PlotError::NoPrior),
    }
}

/// Returns the plots for which [`render_plot`] succeeds, without rendering them.
pub fn list_plots(input: &PlotInput<'_>) -> Vec<Plot> {
    let grids = input.candidates.chunk_by(|a, b| a.preset == b.preset);
    let is_available = |plot: &Plot| match plot {
        Plot::Fit => fit::select_columns(input.model, input.sample).is_ok(),
        Plot::Residuals => input.sample.count_rows() > 0,
        Plot::Candidates => grids.clone().nth(1).is_some(),
        Plot::Lambda => grids.clone().any(|grid| grid.len() > 1),
        Plot::Descent => input
            .descent
            .is_some_and(|descent| !descent.trace.is_empty()),
        Plot::Prior => input.prior.is_some(),
    };
    Plot::ALL.into_iter().filter(is_available).collect()
}
