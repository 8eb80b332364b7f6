//! Converts model errors to problems.

use super::code::Code;
use super::document::Problem;
use crate::problem::message::{List, Message, Quoted, message};
use crate::service::model::{ImportError, ModelError, ModelNameError};
use crate::store::STORAGE_FORMAT;

/// Maximum number of characters of a path or a parser's message, which can quote the document.
const MAX_CAUSE_LENGTH: usize = 200;

impl From<ModelError> for Problem {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::NotFound { reference } => {
                let message = message!(
                    "No model has the id or name {model}. GET /models lists them.",
                    model = Quoted(&reference)
                );
                Self::new(Code::ModelNotFound, message).with_field("model")
            }
            ModelError::AmbiguousName { name, ids } => {
                let message = message!(
                    "Several models are named {name}: {ids}. Use one of their ids.",
                    name = Quoted(&name),
                    ids = List::with_and(ids.iter().map(|id| &**id))
                );
                Self::new(Code::AmbiguousModel, message)
            }
            ModelError::InvalidName { name, cause } => {
                let message = describe_name_error(Quoted(&name), cause);
                Self::new(Code::InvalidParameter, message).with_field("name")
            }
            ModelError::BuiltIn { id } => {
                let message = message!(
                    "{model} is built in. Only trained models can be deleted or exported.",
                    model = Quoted(&id)
                );
                Self::new(Code::ModelIsBuiltIn, message)
            }
            ModelError::BuiltInNotPlottable => {
                let message = message!(built_in: "A built-in model has no plots. Train a model.");
                Self::new(Code::PlotNotFound, message)
            }
            ModelError::WrongTarget { target } => {
                let message = message!(
                    "The default model must predict `cp_new`; this one predicts {target}. Select \
                     it with the `model` parameter instead.",
                    target = Quoted(&target)
                );
                Self::new(Code::WrongTarget, message)
            }
            ModelError::IdConflict { id } => {
                let message = message!(
                    "A different model has the id {model}. Delete it, or change the document's `id`.",
                    model = Quoted(&id)
                );
                Self::new(Code::ModelIdConflict, message).with_field("id")
            }
            ModelError::Import(error) => error.into(),
            ModelError::Plot(error) => error.into(),
            ModelError::Store(error) => error.into(),
            ModelError::Internal(cause) => Self::log_internal(cause),
        }
    }
}

impl From<ImportError> for Problem {
    fn from(error: ImportError) -> Self {
        let truncate = |text: &str| text.chars().take(MAX_CAUSE_LENGTH).collect::<String>();
        let (field, message) = match &error {
            ImportError::InvalidJson(cause) => {
                let message = message!(model_document: "The document is not valid JSON: {cause}. \
                    Send the response body of GET /models/{{ref}}/export.", cause = cause.to_string());
                return Self::new(Code::InvalidJson, message);
            }
            ImportError::TooManyValues { max } => {
                let message = message!(model_values: "The document has more than {max} values. \
                    Have the operator raise `limits.import_bytes`.", max);
                return Self::new(Code::TooLarge, message);
            }
            ImportError::UnsupportedFormat(format) => (
                "format",
                message!(unsupported_format: "The document has format {format}; this release reads \
                    formats 1 to {max}. Upgrade evocp.", format, max = STORAGE_FORMAT),
            ),
            // The path of the root is `.`.
            ImportError::InvalidStructure { field, cause } if field == "." => {
                let message = message!(not_a_model: "The document is not an exported model: {cause}. \
                    Send the response body of GET /models/{{ref}}/export.", cause = truncate(&cause.to_string()));
                return Self::new(Code::InvalidModel, message);
            }
            ImportError::InvalidStructure { field, cause } => (
                &**field,
                message!(invalid_structure: "{field} is invalid: {cause}.", field = Quoted(field),
                    cause = truncate(&cause.to_string())),
            ),
            ImportError::UnknownKey { field } => (
                &**field,
                message!(unknown_key: "The key {field} is unknown.", field = Quoted(field)),
            ),
            ImportError::InvalidValue { field, expected } => (
                &**field,
                message!(invalid_value: "{field} is invalid: expected {expected}.", field = Quoted(field), expected),
            ),
        };
        Self::new(Code::InvalidModel, message).with_field(truncate(field))
    }
}

fn describe_name_error(name: Quoted<'_>, cause: ModelNameError) -> Message {
    match cause {
        ModelNameError::InvalidLength { max } => {
            message!(name_length: "The name {name} must have 1 to {max} characters.", name, max)
        }
        ModelNameError::InvalidCharacter => message!(name_character: "The name {name} must not \
            contain a control character, or start or end with whitespace.", name),
        ModelNameError::PathSyntax => message!(name_path: "The name {name} must not contain `/` \
            or consist of dots, because it is used in URL paths.", name),
        ModelNameError::Reserved => {
            message!(name_reserved: "The name {name} is reserved. Choose another.", name)
        }
        ModelNameError::IdSyntax => {
            message!(name_id: "The name {name} has the syntax of a model id. Choose another.", name)
        }
    }
}
