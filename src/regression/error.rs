//! Errors of spec validation and fitting.

/// An invalid key of a spec. A `field` is the key's path, such as `per_group.cp`.
#[derive(Clone, Debug, PartialEq)]
pub enum SpecError {
    DegreeOutOfRange {
        field: String,
        degree: u32,
        max: u32,
    },
    TargetAsInput {
        field: String,
    },
    ReservedName {
        field: String,
    },
    TooManyTerms {
        term_count: usize,
        max: usize,
    },
    NoTerms,
    DuplicateColumn(String),
    InvalidLearningRate(f64),
    ZeroIterations,
    UnknownTerm {
        name: String,
        terms: Vec<String>,
    },
    LambdaCountOutOfRange {
        count: usize,
        max: usize,
    },
    InvalidLambda(f64),
    IncompatibleBase,
}

impl SpecError {
    /// Returns the path of the invalid key.
    pub fn get_field(&self) -> String {
        match self {
            Self::DegreeOutOfRange { field, .. }
            | Self::TargetAsInput { field }
            | Self::ReservedName { field } => field,
            Self::TooManyTerms { .. } | Self::NoTerms => "spec",
            Self::DuplicateColumn(_) => "group_by",
            Self::InvalidLearningRate(_) => "solver.learning_rate",
            Self::ZeroIterations => "solver.iterations",
            Self::UnknownTerm { name, .. } => return format!("solver.start.{name}"),
            Self::LambdaCountOutOfRange { .. } | Self::InvalidLambda(_) => "lambda",
            Self::IncompatibleBase => "base",
        }
        .to_owned()
    }
}

/// The reason that a spec cannot be fitted to the data.
#[derive(Clone, Debug, PartialEq)]
pub enum FitError {
    NoRows,
    TooFewRows {
        row_count: usize,
        min_rows: usize,
    },
    TooManySums {
        sum_count: usize,
        limit: usize,
    },
    TooManyIterations {
        iterations: u64,
        limit: u64,
    },
    Diverged {
        learning_rate: f64,
        stable_rate: f64,
    },
    Overflow,
    Cancelled,
}

/// An invalid field of a deserialized model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{field}: expected {expected}")]
pub struct InvalidModel {
    /// The path of the field, such as `predictor.fit.groups`.
    pub field: String,
    pub expected: &'static str,
}

impl InvalidModel {
    /// Fails unless `is_valid`.
    pub fn check(is_valid: bool, field: &str, expected: &'static str) -> Result<(), Self> {
        is_valid.ok_or_else(|| Self {
            field: field.to_owned(),
            expected,
        })
    }

    #[must_use]
    pub fn with_parent(self, parent: &str) -> Self {
        Self {
            field: format!("{parent}.{}", self.field),
            ..self
        }
    }
}
