//! The API types of a model.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::problem::{Problem, Warning};
use crate::service::model::{CatalogEntry, InsertedModel, ModelDetails, StoredSummary};

/// Whether a model is the game's formula or was fitted to data.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    Formula,
    Fit,
}

/// A model in a list.
#[derive(Debug, Serialize, ToSchema)]
pub struct ModelEntry {
    /// Unique and immutable.
    #[schema(example = "5f1c0de4a7b39e28")]
    pub id: String,
    /// The name given at training, if any.
    #[schema(required, example = "docs-example")]
    pub name: Option<String>,
    pub kind: ModelKind,
    /// Null for a built-in or damaged model.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub created_at: Option<Timestamp>,
    /// Whether it serves requests that name no model.
    pub is_default: bool,
    /// The URL that predicts with this model.
    #[schema(example = "/predict?model=5f1c0de4a7b39e28")]
    pub predict_url: String,
    #[serde(flatten)]
    #[schema(inline)]
    pub summary: StoredSummary,
    /// Present for a built-in model. It changes whenever the game tables do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tables_version: Option<String>,
    /// Present if the stored model cannot be read: the cause and the remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub damage: Option<String>,
}

/// A model with its details.
#[derive(Debug, Serialize, ToSchema)]
pub struct ModelView {
    #[serde(flatten)]
    pub entry: ModelEntry,
    #[serde(flatten)]
    #[schema(inline)]
    pub details: ModelDetails,
    /// Present in the response to a training with `activate`: whether it became the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub activated: Option<bool>,
}

/// One page of the models.
#[derive(Debug, Serialize, ToSchema)]
pub struct ModelList {
    /// The id of the default model.
    #[schema(example = "game")]
    pub default: String,
    /// The number of models on all pages, the built-in ones included.
    pub total: usize,
    /// The models on this page.
    pub models: Vec<ModelEntry>,
}

/// The new default model.
#[derive(Debug, Serialize, ToSchema)]
pub struct Activation {
    #[serde(flatten)]
    pub entry: ModelEntry,
    /// Lists the species that only the previous default predicted.
    pub warnings: Vec<Warning>,
}

impl ModelEntry {
    pub fn new(model: &CatalogEntry, default_id: &str) -> Self {
        let error = model.check_integrity().err();
        Self {
            id: model.id.to_string(),
            name: model.name.as_deref().map(str::to_owned),
            kind: if model.is_built_in() {
                ModelKind::Formula
            } else {
                ModelKind::Fit
            },
            created_at: model.created_at,
            is_default: *model.id == *default_id,
            predict_url: format!("/predict?model={}", model.id),
            summary: model.summary.clone(),
            tables_version: model.tables_version.clone(),
            damage: error.map(|error| Problem::from(error).get_detail().to_owned()),
        }
    }
}

impl From<InsertedModel> for ModelView {
    fn from(model: InsertedModel) -> Self {
        Self {
            entry: ModelEntry::new(&model.entry, &model.default_id),
            details: model.details,
            activated: None,
        }
    }
}
