//! Reads a model's details and plots from its stored report.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::entry::CatalogEntry;
use super::predictor::Predictor;
use super::registry::ModelRegistry;
use super::run_blocking;
use super::stored::{StoredCandidate, StoredDetails, StoredReport};
use crate::plot::{CandidateErrors, Plot, PlotInput, list_plots, render_plot};
use crate::pokemon::Game;
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::store::{ModelCorruption, StoreError};

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct ModelDetails {
    #[serde(flatten)]
    #[schema(inline)]
    pub stored: StoredDetails,
    /// The plots that `/models/{ref}/plots/{plot}.svg` has for this model.
    pub plots: Vec<Plot>,
    /// The evolution steps that a calibrated model corrects; empty for any other model.
    pub corrections: Vec<CorrectionDetails>,
}

/// The correction of one evolution step.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Correction)]
pub struct CorrectionDetails {
    /// The id of the species that evolves.
    #[schema(example = "pidgey")]
    species: String,
    /// The id of the result; null for every first-stage evolution.
    #[schema(required, example = "pidgeotto")]
    evolves_to: Option<String>,
    /// What `factor` multiplies: `formula`, or `cp` for a plain ratio.
    #[schema(example = "formula")]
    basis: &'static str,
    /// The multiplier of the estimate.
    #[schema(example = 1.1)]
    factor: f64,
    /// The probability that the corrected range contains the outcome.
    #[schema(example = 0.9)]
    coverage: f64,
    /// Whether the game tables have changed the step's base stats since the training. The formula
    /// then predicts it without this correction.
    lapsed: bool,
}

impl ModelDetails {
    pub(super) fn new(predictor: &Predictor, report: StoredReport, game: &Game) -> Self {
        let corrections = match predictor {
            Predictor::Calibrated(calibrated) => (calibrated.corrections.iter())
                .map(|it| CorrectionDetails {
                    species: it.species.clone(),
                    evolves_to: it.evolves_to.clone(),
                    basis: it.stats.map_or("cp", |_| "formula"),
                    factor: it.scaling.factor,
                    coverage: it.scaling.coverage,
                    lapsed: it.is_lapsed(game, calibrated.base.into()),
                })
                .collect(),
            _ => Vec::new(),
        };
        Self {
            corrections,
            plots: list_plots(&build_plot_input(predictor, &report)),
            stored: report.details,
        }
    }
}

impl ModelRegistry {
    /// Returns empty details for a built-in model.
    pub async fn read_details(&self, entry: &Arc<CatalogEntry>) -> Result<ModelDetails, Problem> {
        if entry.is_built_in() {
            return Ok(ModelDetails::default());
        }
        let context = self.get_context();
        (self.map_report(entry, move |predictor, report| {
            Ok(ModelDetails::new(predictor, report, &context.game))
        }))
        .await
    }

    /// Returns an SVG document. Fails if the model lacks the data for `plot`.
    pub async fn plot_model(&self, reference: &str, plot: Plot) -> Result<String, Problem> {
        let entry = self.find_entry(reference).await?;
        if entry.is_built_in() {
            let message = message!(built_in: "A built-in model has no plots. Train a model.");
            return Err(Problem::new(Code::PlotNotFound, message));
        }
        let render = move |predictor: &Predictor, report| {
            render_plot(plot, &build_plot_input(predictor, &report)).map_err(Problem::from)
        };
        self.map_report(&entry, render).await
    }

    /// Reads the report, and passes it to `map` on a blocking thread.
    async fn map_report<T: Send + 'static>(
        &self,
        entry: &Arc<CatalogEntry>,
        map: impl FnOnce(&Predictor, StoredReport) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let model = self.load_model(entry).await?;
        let json = self.store.read_report(&entry.id).await?;
        run_blocking(move || {
            let report = serde_json::from_str(&json).map_err(|_| {
                StoreError::CorruptModel(model.id.to_string(), ModelCorruption::InvalidData)
            })?;
            map(&model.get_loaded()?.predictor, report)
        })
        .await
    }
}

fn build_plot_input<'a>(predictor: &'a Predictor, report: &'a StoredReport) -> PlotInput<'a> {
    PlotInput {
        model: predictor.as_regression().map(|regression| &regression.fit),
        target: predictor.get_target(),
        sample: &report.sample,
        candidates: report
            .details
            .candidates
            .iter()
            .map(to_candidate_errors)
            .collect(),
        descent: report.details.descent.as_ref(),
        prior: report.prior.as_ref(),
    }
}

fn to_candidate_errors(candidate: &StoredCandidate) -> CandidateErrors {
    CandidateErrors {
        preset: candidate.preset.clone().unwrap_or_default(),
        lambda: candidate.lambda,
        weight_count: candidate.weights,
        train_mae: candidate.errors.train.mae,
        validation_mae: candidate.errors.validation.map(|metrics| metrics.mae),
        test_mae: candidate.errors.test.map(|metrics| metrics.mae),
        is_selected: candidate.chosen,
    }
}
