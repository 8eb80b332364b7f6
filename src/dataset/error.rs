//! The errors of a file, a row or a cell.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use super::cell::CellError;

/// A `line` is a 1-based line number, or a 1-based position in a JSON array.
#[derive(Debug)]
pub enum ReadError {
    /// The stream of chunks failed.
    Io(io::Error),
    Empty,
    NotText,
    InvalidWorkbook(String),
    UnknownSheet {
        name: String,
        sheets: Vec<String>,
    },
    InvalidGzip(io::Error),
    UnpackedTooLarge {
        max_bytes: usize,
    },
    TooManyCells {
        max: usize,
    },
    UnequalColumns,
    UnknownCharset(String),
    InvalidJson(serde_json::Error),
    TextBeforeJson,
    NotAnArray,
    UnclosedQuote {
        line: u64,
    },
    TooManyRows {
        max: usize,
    },
    TooManyColumns {
        max: usize,
    },
    RowTooLong {
        line: u64,
        max_bytes: usize,
    },
    ValueAsHeader(String),
    MissingColumns {
        /// Never empty.
        fields: Vec<String>,
        headers: Vec<String>,
        /// Field → header, where the values show it.
        suggestions: BTreeMap<String, String>,
    },
    MissingMappedColumn {
        field: String,
        header: String,
        headers: Vec<String>,
    },
    IncompatibleUnit {
        field: String,
        header: String,
    },
    InvalidRow {
        line: Option<u64>,
        error: MalformedRow,
    },
    InvalidCell {
        line: u64,
        field: String,
        header: String,
        error: CellError,
    },
}

/// An error that invalidates every cell of one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MalformedRow {
    CellCount {
        actual: usize,
        expected: usize,
    },
    NotAnObject,
    /// A line of JSON Lines with a syntax error, or a key with an unpaired surrogate.
    InvalidJson,
    KeyTooLong {
        max_bytes: usize,
    },
    TooManyKeys {
        max: usize,
    },
    DuplicateField(Arc<DuplicateField>),
    /// Two aliases both have valid values, which differ.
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

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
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
