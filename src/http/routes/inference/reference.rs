//! Resolves the model that a path names.

use std::sync::Arc;

use serde::Deserialize;

use crate::problem::message::{Quoted, message};
use crate::problem::{Code, Problem};
use crate::service::model::{Model, ModelRegistry};

#[derive(Deserialize)]
pub(super) struct VersionedReference {
    /// An id, a name or `default`.
    #[serde(rename = "ref")]
    pub name: String,
    /// The id of a model with that name.
    pub version: Option<String>,
}

impl VersionedReference {
    pub async fn find_model(&self, registry: &ModelRegistry) -> Result<Arc<Model>, Problem> {
        let Some(version) = &self.version else {
            return registry.find_model(&self.name).await;
        };
        let model = registry.find_model(version).await?;
        if *model.id == **version && model.matches_reference(&self.name) {
            return Ok(model);
        }
        let message = message!(unknown_version: "Model {model} has no version {version}. A \
            version is the id of a model with that name.",
            model = Quoted(&self.name), version = Quoted(version));
        Err(Problem::new(Code::ModelNotFound, message))
    }
}
