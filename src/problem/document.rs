//! The problem document of RFC 9457.

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::code::Code;
use crate::problem::message::{Message, message};

/// An error response, as defined by RFC 9457.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema, thiserror::Error)]
#[error("{}", .0.detail)]
// Boxed to keep `Result<_, Problem>` small.
pub struct Problem(#[schema(inline)] Box<Document>);

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
struct Document {
    /// The path at which this service describes the code.
    #[serde(rename = "type")]
    #[schema(example = "/problems/invalid_parameter")]
    type_uri: &'static str,
    /// The HTTP status.
    #[schema(example = 422)]
    status: u16,
    /// A short summary, the same for every problem with this code.
    #[schema(example = "Invalid query parameter")]
    title: &'static str,
    code: Code,
    /// The cause and the remedy, in English.
    detail: String,
    /// The values in `detail`, as data. `reason` distinguishes the causes of one code.
    #[schema(value_type = Object)]
    params: Map<String, Value>,
    /// The invalid field, column or parameter.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    /// The 1-based line number in the upload.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    /// The `id` of a single prediction's request.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    /// Values that the client may have meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    suggestions: Vec<Suggestion>,
}

/// A species that the client may have meant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Suggestion {
    /// The value to send instead.
    #[schema(example = "pidgey")]
    pub id: String,
    /// The display name.
    #[schema(example = "Pidgey")]
    pub name: String,
}

impl Problem {
    pub const MEDIA_TYPE: &str = "application/problem+json";

    /// `message` should name the cause and the remedy.
    pub fn new(code: Code, message: Message) -> Self {
        let entry = code.get_entry();
        Self(Box::new(Document {
            type_uri: entry.type_uri,
            status: entry.status,
            title: entry.title,
            code,
            detail: message.text,
            params: message.params,
            field: None,
            line: None,
            id: None,
            suggestions: Vec::new(),
        }))
    }

    /// Returns a 500 that does not reveal its cause, which the caller must have logged.
    pub fn new_internal() -> Self {
        let message = message!("Internal error. Report this response's X-Request-Id header.");
        Self::new(Code::Internal, message)
    }

    /// Logs `cause` and returns [`Self::new_internal`].
    pub fn log_internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::new_internal()
    }

    #[must_use]
    pub fn with_code(mut self, code: Code) -> Self {
        let entry = code.get_entry();
        (self.0.code, self.0.type_uri) = (code, entry.type_uri);
        (self.0.status, self.0.title) = (entry.status, entry.title);
        self
    }

    /// Prepends `context` to the detail, and adds its params.
    #[must_use]
    pub fn with_context(mut self, context: Message) -> Self {
        self.0.detail = format!("{} {}", context.text, self.0.detail);
        self.0.params.extend(context.params);
        self
    }

    #[must_use]
    pub fn with_field(mut self, field: impl Into<String>) -> Self {
        self.0.field = Some(field.into());
        self
    }

    #[must_use]
    pub fn with_line(mut self, line: impl Into<Option<u64>>) -> Self {
        self.0.line = line.into();
        self
    }

    /// `id` is a JSON literal.
    #[must_use]
    pub fn with_id(mut self, id: Option<&str>) -> Self {
        self.0.id = id.and_then(|id| serde_json::from_str(id).ok());
        self
    }

    #[must_use]
    pub fn with_suggestions(mut self, suggestions: impl IntoIterator<Item = Suggestion>) -> Self {
        self.0.suggestions.extend(suggestions);
        self
    }

    pub fn get_code(&self) -> Code {
        self.0.code
    }

    pub fn get_detail(&self) -> &str {
        &self.0.detail
    }

    pub fn into_message(self) -> Message {
        Message {
            text: self.0.detail,
            params: self.0.params,
        }
    }
}
