//! What the JSON and CSV writers need, besides a row's result.

use super::fields::OutputFields;
use super::fragments::JsonFragments;
use crate::http::response::projection::ProjectionOptions;
use crate::pokemon::Language;
use crate::problem::RowErrorFormatter;
use crate::service::model::{Model, Predictor};

/// The options of a request that affect only its response.
pub struct OutputOptions {
    pub language: Language,
    pub fields: OutputFields,
    pub projection: ProjectionOptions,
    /// Adds `input` to each JSON row of a batch.
    pub echoes_input: bool,
    /// JSON is preferred to the format of the request.
    pub prefers_json: bool,
}

impl OutputOptions {
    /// Returns whether a row's summary has everything that is requested.
    pub(super) fn is_summary(&self) -> bool {
        self.fields.is_summary() && self.projection.count_columns() == 0
    }
}

pub struct PredictionRenderer<'a> {
    pub(super) options: &'a OutputOptions,
    pub(super) formatter: &'a RowErrorFormatter<'a>,
    pub(super) model: &'a Model,
    pub(super) is_calibrated: bool,
    pub(super) fragments: &'a JsonFragments,
    /// JSON strings, by species index.
    pub(super) names: &'a [Box<[u8]>],
}

impl<'a> PredictionRenderer<'a> {
    pub fn new(
        options: &'a OutputOptions,
        formatter: &'a RowErrorFormatter<'a>,
        model: &'a Model,
        fragments: &'a JsonFragments,
    ) -> Self {
        Self {
            options,
            formatter,
            model,
            is_calibrated: model
                .get_loaded()
                .is_ok_and(|loaded| matches!(loaded.predictor, Predictor::Calibrated(_))),
            fragments,
            names: fragments.get_names(formatter.locale.game, options.language),
        }
    }
}
