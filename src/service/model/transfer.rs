//! The document that moves a model between services.

use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::name::{ModelName, has_id_syntax};
use super::stored::TrainedModel;
use crate::problem::message::{Message, Quoted, message};
use crate::problem::{Code, Problem};
use crate::service::context::ServiceContext;
use crate::store::{STORAGE_FORMAT, SerializedModel};

/// A short JSON value takes far more memory than its text, so their number is limited too: to one
/// for this many bytes of `limits.import_bytes`. A large model has one for about 19 bytes.
const BYTES_PER_VALUE: usize = 16;
/// The `params` of a warning are arbitrary JSON, which can take 100 times the memory of its text.
const MAX_WARNINGS_BYTES: usize = 1 << 20;
/// Maximum number of characters of a path or a parser's message, which can quote the document.
const MAX_CAUSE_LENGTH: usize = 200;

/// The keys that every format has.
#[derive(Deserialize)]
struct Header {
    r#type: DocumentType,
    format: i64,
}

/// The text of `report.details.warnings`.
#[derive(Deserialize)]
struct Outline<'a> {
    #[serde(borrow)]
    report: ReportOutline<'a>,
}

#[derive(Deserialize)]
struct ReportOutline<'a> {
    #[serde(borrow)]
    details: DetailsOutline<'a>,
}

#[derive(Deserialize)]
struct DetailsOutline<'a> {
    #[serde(borrow)]
    warnings: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
enum DocumentType {
    #[serde(rename = "evocp-model")]
    Model,
}

#[derive(Serialize, Deserialize)]
struct Document<Summary, Predictor, Report> {
    r#type: DocumentType,
    format: i64,
    id: String,
    name: Option<String>,
    created_at: Timestamp,
    summary: Summary,
    predictor: Predictor,
    report: Report,
}

/// A model that is ready to be stored.
pub struct NewModel {
    pub trained: TrainedModel,
    pub(super) serialized: SerializedModel,
}

impl NewModel {
    pub(super) fn new(
        id: String,
        name: Option<ModelName>,
        created_at: Timestamp,
        trained: TrainedModel,
    ) -> serde_json::Result<Self> {
        let serialized = SerializedModel {
            id,
            name: name.map(|name| name.0),
            created_at,
            format: STORAGE_FORMAT,
            summary: serde_json::to_string(&trained.summary)?,
            predictor: serde_json::to_string(&trained.predictor)?,
            report: serde_json::to_string(&trained.report)?,
        };
        Ok(Self {
            trained,
            serialized,
        })
    }

    /// Parses and validates an untrusted document of any format up to [`STORAGE_FORMAT`].
    pub fn parse_document(json: &[u8], context: &ServiceContext) -> Result<Self, Problem> {
        serde_json::from_slice::<IgnoredAny>(json).map_err(|cause| {
            let message = message!(model_document: "The document is not valid JSON: {cause}. \
                Send the response body of GET /models/{{ref}}/export.", cause = cause.to_string());
            Problem::new(Code::InvalidJson, message)
        })?;
        let Header {
            r#type: DocumentType::Model,
            format,
        } = parse_json(json, |_| {})?;
        if !(1..=STORAGE_FORMAT).contains(&format) {
            let message = message!(unsupported_format: "The document has format {format}; this \
                release reads formats 1 to {max}. Upgrade evocp.", format, max = STORAGE_FORMAT);
            return Err(reject_field("format", message));
        }
        check_size(json, context.limits.import_bytes.get())?;
        let mut unknown_key = None;
        let document: Document<_, _, _> = parse_json(json, |path| {
            unknown_key.get_or_insert_with(|| path.to_string().replace("?.", ""));
        })?;
        if let Some(field) = unknown_key {
            let message =
                message!(unknown_key: "The key {field} is unknown.", field = Quoted(&field));
            return Err(reject_field(&field, message));
        }
        if !has_id_syntax(&document.id) {
            return Err(reject_value("id", "16 hexadecimal digits"));
        }
        let name = (document.name.map(ModelName::try_from).transpose())
            .map_err(|_| reject_value("name", "null or a name that /train accepts"))?;
        let trained = TrainedModel {
            summary: document.summary,
            predictor: document.predictor,
            report: document.report,
        };
        (trained.validate(context)).map_err(|error| reject_value(&error.field, error.expected))?;
        Self::new(document.id, name, document.created_at, trained).map_err(Problem::log_internal)
    }

    /// Returns whether `stored`, which may have an earlier format, is the same model.
    pub(super) fn equals_stored(&self, stored: SerializedModel) -> serde_json::Result<bool> {
        let trained = TrainedModel {
            summary: serde_json::from_str(&stored.summary)?,
            predictor: serde_json::from_str(&stored.predictor)?,
            report: serde_json::from_str(&stored.report)?,
        };
        let stored = Self::new(
            stored.id,
            stored.name.map(ModelName),
            stored.created_at,
            trained,
        )?;
        Ok(stored.serialized == self.serialized)
    }
}

/// Returns the document, with the stored JSON verbatim.
pub(super) fn write_document(model: SerializedModel) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Document {
        r#type: DocumentType::Model,
        format: model.format,
        id: model.id,
        name: model.name,
        created_at: model.created_at,
        summary: RawValue::from_string(model.summary)?,
        predictor: RawValue::from_string(model.predictor)?,
        report: RawValue::from_string(model.report)?,
    })
}

/// Rejects a document whose parsed form would take too much memory.
fn check_size(json: &[u8], max_bytes: usize) -> Result<(), Problem> {
    let max = max_bytes / BYTES_PER_VALUE;
    if memchr::memchr_iter(b',', json).count() > max {
        let message = message!(model_values: "The document has more than {max} values. Have the \
            operator raise `limits.import_bytes`.", max);
        return Err(Problem::new(Code::TooLarge, message));
    }
    let Outline { report } = parse_json(json, |_| {})?;
    if report.details.warnings.get().len() > MAX_WARNINGS_BYTES {
        return Err(reject_value("report.details.warnings", "at most 1 MiB"));
    }
    Ok(())
}

fn parse_json<'a, T: Deserialize<'a>>(
    json: &'a [u8],
    mut on_unknown_key: impl FnMut(serde_ignored::Path<'_>),
) -> Result<T, Problem> {
    let mut parser = serde_json::Deserializer::from_slice(json);
    let deserializer = serde_ignored::Deserializer::new(&mut parser, &mut on_unknown_key);
    serde_path_to_error::deserialize(deserializer).map_err(|error| {
        let (field, cause) = (
            error.path().to_string(),
            truncate_cause(&error.inner().to_string()),
        );
        // The path of the root is `.`.
        if field == "." {
            let message = message!(not_a_model: "The document is not an exported model: {cause}. \
                Send the response body of GET /models/{{ref}}/export.", cause);
            return Problem::new(Code::InvalidModel, message);
        }
        let message = message!(invalid_structure: "{field} is invalid: {cause}.",
            field = Quoted(&field), cause);
        reject_field(&field, message)
    })
}

fn reject_value(field: &str, expected: &str) -> Problem {
    let message = message!(invalid_value: "{field} is invalid: expected {expected}.",
        field = Quoted(field), expected);
    reject_field(field, message)
}

/// `field` is a path such as `predictor.groups[3]`.
fn reject_field(field: &str, message: Message) -> Problem {
    Problem::new(Code::InvalidModel, message).with_field(truncate_cause(field))
}

fn truncate_cause(text: &str) -> String {
    text.chars().take(MAX_CAUSE_LENGTH).collect()
}
