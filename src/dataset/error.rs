//! The errors of a file, a row or a cell.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use super::cell::CellError;

/// A `line` is a 1-based line number, or a 1-based position in a JSON array.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The stream of chunks failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("empty file")]
    Empty,
    #[error("binary file")]
    NotText,
    #[error("invalid workbook: {0}")]
    InvalidWorkbook(Box<dyn std::error::Error + Send + Sync>),
    #[error("no sheet {name:?}")]
    UnknownSheet { name: String, sheets: Vec<String> },
    #[error("invalid gzip: {0}")]
    InvalidGzip(io::Error),
    #[error("more than {max_bytes} bytes unpacked")]
    UnpackedTooLarge { max_bytes: usize },
    #[error("the sheets span more than {max} cells")]
    TooManyCells { max: usize },
    #[error("the columns differ in length")]
    UnequalColumns,
    #[error("unknown charset {0:?}")]
    UnknownCharset(String),
    #[error("invalid JSON: {0}")]
    InvalidJson(serde_json::Error),
    #[error("text before the JSON")]
    TextBeforeJson,
    #[error("the JSON is not an array")]
    NotAnArray,
    #[error("unclosed quote on line {line}")]
    UnclosedQuote { line: u64 },
    #[error("more than {max} rows")]
    TooManyRows { max: usize },
    #[error("more than {max} columns")]
    TooManyColumns { max: usize },
    #[error("line {line} exceeds {max_bytes} bytes")]
    RowTooLong { line: u64, max_bytes: usize },
    #[error("the header {0:?} is a value")]
    ValueAsHeader(String),
    #[error("no column for {fields:?}")]
    MissingColumns {
        /// Never empty.
        fields: Vec<String>,
        headers: Vec<String>,
        /// Field → header, where the values show it.
        suggestions: BTreeMap<String, String>,
    },
    #[error("no header {header:?} for {field}")]
    MissingMappedColumn {
        field: String,
        header: String,
        headers: Vec<String>,
    },
    #[error("the unit of {header:?} does not convert to that of {field}")]
    IncompatibleUnit { field: String, header: String },
    #[error("invalid row: {error}")]
    InvalidRow {
        line: Option<u64>,
        error: MalformedRow,
    },
    #[error("line {line}, column {header:?}: {error}")]
    InvalidCell {
        line: u64,
        field: String,
        header: String,
        error: CellError,
    },
}

/// An error that invalidates every cell of one row.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MalformedRow {
    #[error("{actual} cells under {expected} headers")]
    CellCount { actual: usize, expected: usize },
    #[error("not a JSON object")]
    NotAnObject,
    /// A line of JSON Lines with a syntax error, or a key with an unpaired surrogate.
    #[error("invalid JSON")]
    InvalidJson,
    #[error("a key exceeds {max_bytes} bytes")]
    KeyTooLong { max_bytes: usize },
    #[error("more than {max} keys")]
    TooManyKeys { max: usize },
    #[error("{} is given twice", .0.field)]
    DuplicateField(Arc<DuplicateField>),
    /// Two aliases both have valid values, which differ.
    #[error("{} has two values", .0.field)]
    ConflictingValues(Arc<DuplicateField>),
}

/// Two headers or keys for one field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DuplicateField {
    pub field: String,
    pub headers: [String; 2],
}

impl DuplicateField {
    pub(super) fn new_shared(field: &str, headers: [&str; 2]) -> Arc<Self> {
        Arc::new(Self {
            field: field.to_owned(),
            headers: headers.map(str::to_owned),
        })
    }
}

impl MalformedRow {
    pub(super) fn new_duplicate(field: &str, headers: [&str; 2]) -> Self {
        Self::DuplicateField(DuplicateField::new_shared(field, headers))
    }

    pub(super) fn with_line(self, line: Option<u64>) -> ReadError {
        ReadError::InvalidRow { line, error: self }
    }
}

impl ReadError {
    pub fn get_line(&self) -> Option<u64> {
        match *self {
            Self::UnclosedQuote { line }
            | Self::RowTooLong { line, .. }
            | Self::InvalidCell { line, .. } => Some(line),
            Self::InvalidRow { line, .. } => line,
            _ => None,
        }
    }

    pub fn get_field(&self) -> Option<&str> {
        match self {
            Self::UnknownSheet { .. } => Some("sheet"),
            Self::MissingColumns { fields, .. } => fields.first().map(String::as_str),
            Self::MissingMappedColumn { field, .. }
            | Self::IncompatibleUnit { field, .. }
            | Self::InvalidCell { field, .. } => Some(field),
            Self::InvalidRow {
                error:
                    MalformedRow::DuplicateField(duplicate) | MalformedRow::ConflictingValues(duplicate),
                ..
            } => Some(&duplicate.field),
            _ => None,
        }
    }
}
