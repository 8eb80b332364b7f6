//! What the service tells a client that went wrong: problems (RFC 9457) and warnings.

mod code;
mod warning;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::code::Code;
pub use self::warning::Warning;

/// A failure, as RFC 9457 describes it.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema, thiserror::Error)]
#[error("{}", .0.detail)]
// Boxed so that a `Result` which may hold one stays small.
pub struct Problem(#[schema(inline)] Box<Document>);

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
struct Document {
    /// The HTTP status.
    #[schema(example = 422)]
    status: u16,
    /// A short summary, the same for every problem with this code.
    #[schema(example = "Invalid query parameter")]
    title: &'static str,
    code: Code,
    /// The cause and the way out.
    detail: String,
    /// The field, column or parameter at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    /// The line of the upload at fault, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    /// What may have been meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    suggestions: Vec<Suggestion>,
}

impl Problem {
    pub const MEDIA_TYPE: &str = "application/problem+json";

    /// `detail` should name the cause and the way out.
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self(Box::new(Document {
            status: code.status(),
            title: code.title(),
            code,
            detail: detail.into(),
            field: None,
            line: None,
            suggestions: Vec::new(),
        }))
    }

    /// A fault of the service. Its cause is not shown to the client, so log it first.
    pub fn internal() -> Self {
        Self::new(
            Code::Internal,
            "The service failed. Give its operator this answer's X-Request-Id header.",
        )
    }

    /// Logs a fault of the service, and gives [`Self::internal`].
    pub fn logged(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::internal()
    }

    /// The same cause, as another kind of failure.
    #[must_use]
    pub fn with_code(mut self, code: Code) -> Self {
        (self.0.code, self.0.status, self.0.title) = (code, code.status(), code.title());
        self
    }

    /// Says which part of the request the detail is about.
    #[must_use]
    pub fn within(mut self, place: &str) -> Self {
        self.0.detail = format!("{place}: {}", self.0.detail);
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

    #[must_use]
    pub fn with_suggestions(mut self, suggestions: impl IntoIterator<Item = Suggestion>) -> Self {
        self.0.suggestions.extend(suggestions);
        self
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn detail(&self) -> &str {
        &self.0.detail
    }
}

/// A species or model that the client may have meant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Suggestion {
    /// The value to send instead.
    #[schema(example = "pidgey")]
    pub id: String,
    /// The text to show a user.
    #[schema(example = "Pidgey")]
    pub name: String,
}
