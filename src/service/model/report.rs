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
}

impl ModelDetails {
    pub(super) fn new(predictor: &Predictor, report: StoredReport) -> Self {
        Self {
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
        (self.map_report(entry, |predictor, report| {
            Ok(ModelDetails::new(predictor, report))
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
