//! Errors of spec validation and fitting.

/// An invalid key of a spec. A `field` is the key's path, such as `per_group.cp`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpecError {
    #[error("{field}: degree {degree} is not in 1..={max}")]
    DegreeOutOfRange {
        field: String,
        degree: u32,
        max: u32,
    },
    #[error("{field}: the target is also an input")]
    TargetAsInput { field: String },
    #[error("{field}: the column name is reserved")]
    ReservedName { field: String },
    #[error("{term_count} terms exceed the limit of {max}")]
    TooManyTerms { term_count: usize, max: usize },
    #[error("no terms")]
    NoTerms,
    #[error("group_by: column {0} is already in use")]
    DuplicateColumn(String),
    #[error("learning rate {0} is not positive")]
    InvalidLearningRate(f64),
    #[error("iterations is 0")]
    ZeroIterations,
    #[error("start: unknown term {name}")]
    UnknownTerm { name: String, terms: Vec<String> },
    #[error("lambda count {count} is not in 1..={max}")]
    LambdaCountOutOfRange { count: usize, max: usize },
    #[error("lambda {0} is negative or not finite")]
    InvalidLambda(f64),
    #[error("base: the spec does not predict cp_new from cp by species")]
    IncompatibleBase,
}

impl SpecError {
    /// Returns the path of the invalid key.
    pub fn field(&self) -> String {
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
