//! A model with its predictor in memory.

use std::sync::Arc;

use super::name::DEFAULT_REFERENCE;
use super::predictor::Predictor;
use crate::pokemon::GameVersion;
use crate::problem::Problem;
use crate::service::context::ServiceContext;
use crate::service::input::RowSchema;
use crate::store::{ModelCorruption, StoreError};

pub struct Model {
    pub id: Arc<str>,
    pub name: Option<Arc<str>>,
    /// The only context that the predictor and its schema are valid with.
    pub context: Arc<ServiceContext>,
    pub(super) loaded: Result<LoadedModel, ModelCorruption>,
}

pub struct LoadedModel {
    pub predictor: Predictor,
    pub request_schema: Arc<RowSchema>,
}

impl Model {
    pub(super) fn new_built_in(version: GameVersion, context: &Arc<ServiceContext>) -> Self {
        Self {
            id: version.get_model_id().into(),
            name: Some(version.get_model_id().into()),
            context: context.clone(),
            loaded: Ok(LoadedModel::new(Predictor::Formula(version), context)),
        }
    }

    /// Fails if the stored predictor is corrupt.
    pub fn get_loaded(&self) -> Result<&LoadedModel, Problem> {
        (self.loaded.as_ref())
            .map_err(|&cause| StoreError::CorruptModel(self.id.to_string(), cause).into())
    }

    /// Returns whether `reference` can have resolved to this model.
    pub fn matches_reference(&self, reference: &str) -> bool {
        [&*self.id, DEFAULT_REFERENCE].contains(&reference)
            || self.name.as_deref() == Some(reference)
    }
}

impl LoadedModel {
    fn new(predictor: Predictor, context: &ServiceContext) -> Self {
        Self {
            request_schema: predictor.get_request_schema(&context.schemas),
            predictor,
        }
    }

    pub(super) fn parse_json(json: &str, context: &ServiceContext) -> serde_json::Result<Self> {
        Ok(Self::new(serde_json::from_str(json)?, context))
    }
}
