//! Converts store errors to problems.

use super::code::Code;
use super::document::Problem;
use crate::problem::message::{Quoted, message};
use crate::store::{ModelCorruption, STORAGE_FORMAT, StoreError};

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        let (code, message) = match &error {
            StoreError::NotFound(id) => (
                Code::ModelNotFound,
                message!(
                    "No model has the id {model}. GET /models lists them.",
                    model = Quoted(id)
                ),
            ),
            StoreError::AlreadyExists(id) => (
                Code::ModelIdConflict,
                message!("A model has the id {model} already.", model = Quoted(id)),
            ),
            StoreError::IsDefault(model) => (
                Code::ModelIsDefault,
                message!(
                    "Model {model} is the default. Activate another model first.",
                    model
                ),
            ),
            StoreError::TooManyModels(max) => (
                Code::TooManyModels,
                message!(
                    "{max} models are stored. Delete some, or raise limits.models.",
                    max
                ),
            ),
            StoreError::TooManyObservations(max) => (
                Code::TooManyObservations,
                message!(
                    "No row was stored, since at most {max} observations can be. Delete some with \
                    DELETE /observations, set limits.observation_days, or raise limits.observations.",
                    max
                ),
            ),
            StoreError::CorruptModel(model, ModelCorruption::InvalidData) => (
                Code::ModelDamaged,
                message!(corrupt: "The stored data of model {model} is corrupt. Restore a backup, \
                    or delete the model and train it again.", model),
            ),
            StoreError::CorruptModel(model, ModelCorruption::NewerFormat(format)) => (
                Code::ModelDamaged,
                message!(newer_format: "Model {model} has storage format {format}; this release \
                    reads up to {max}. Upgrade evocp.", model, format, max = STORAGE_FORMAT),
            ),
            StoreError::DiskFull => (
                Code::DiskFull,
                message!(
                    "The database's disk is full; nothing was changed. Free space or delete models or observations, and retry."
                ),
            ),
            StoreError::File { path, fault } => {
                // The directory is private, so only the log has it.
                tracing::error!("{error}");
                let file = path.file_name().unwrap_or_default().to_string_lossy();
                let reason: &str = fault.into();
                let message = message!(
                    "The database file {file} {cause}.",
                    file = Quoted(&file),
                    cause = fault.to_string()
                );
                (
                    Code::DatabaseUnavailable,
                    message.with_param("reason", reason),
                )
            }
            StoreError::NewerSchema(_)
            | StoreError::ForeignSchema(_)
            | StoreError::UnreadableTlsFile { .. }
            | StoreError::RejectedStartupParameter
            | StoreError::Unavailable(_) => {
                // The driver's message can name hosts and users, so only the log has it.
                tracing::error!("{error}");
                let message = message!(
                    "The database is unavailable; the log has the cause. \
                    Retry shortly. Predictions are served from memory."
                );
                (Code::DatabaseUnavailable, message)
            }
        };
        Self::new(code, message)
    }
}
