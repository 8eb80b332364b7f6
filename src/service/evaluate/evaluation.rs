//! The result of an evaluation, which is also its response.

use serde::Serialize;
use utoipa::ToSchema;

use crate::problem::{Problem, Warning};
use crate::regression::RegressionMetrics;
use crate::service::input::ColumnMapping;
use crate::service::model::ScoredCounts;

/// A model's metrics on labelled rows.
#[derive(Serialize, ToSchema)]
pub struct Evaluation {
    /// The id of the model that was scored.
    pub model: String,
    pub rows: ScoredCounts,
    /// For a fit, the errors of its unrounded values. Null, like `coverage`, if no row is used, which is
    /// an error without `by`.
    #[schema(required)]
    pub errors: Option<RegressionMetrics>,
    /// The fraction of used rows whose true value is between `low` and `high`.
    #[schema(required)]
    pub coverage: Option<f64>,
    /// Field → the header that was read as it.
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub headers: ColumnMapping,
    /// For a workbook: the sheet that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// The first rows that were skipped or rejected, by line.
    pub warnings: Vec<Warning>,
    /// Present with `compare`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// Present with `residuals`: one entry for each row, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub residuals: Option<Vec<Residual>>,
    /// Present with `by`: at most 1,000 evolutions, contradicted ones first, then by `reporters` and `rows`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<Vec<EvolutionScore>>,
    /// Present with `by`: the 100 most frequent names that the game tables lack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown_species: Option<Vec<UnknownSpecies>>,
}

/// A model's metrics on one evolution. They are null if it predicts none of the rows.
#[derive(Serialize, ToSchema)]
pub struct EvolutionScore {
    /// The id of the species before evolution.
    pub species: String,
    /// Null for rows that name none of several branches.
    #[schema(required)]
    pub evolves_to: Option<String>,
    /// The number of rows, including those that the model rejects.
    pub rows: usize,
    /// The number of distinct values of `reporter`.
    pub reporters: usize,
    /// Mean absolute error.
    #[schema(required)]
    pub mae: Option<f64>,
    /// The mean of predicted minus actual.
    #[schema(required)]
    pub bias: Option<f64>,
    /// The fraction of the rows within the model's range.
    #[schema(required)]
    pub coverage: Option<f64>,
    /// Whether the latest rows contradict the model, as after a rebalance.
    pub contradicted: bool,
}

/// A value of `species` or `evolves_to` that is no species.
#[derive(Serialize, ToSchema)]
pub struct UnknownSpecies {
    /// As its first row spells it, cut at 60 characters.
    pub name: String,
    /// The number of rows that have it.
    pub rows: usize,
}

/// Two models' metrics on the rows that both predict.
#[derive(Serialize, ToSchema)]
pub struct Comparison {
    /// The number of such rows.
    pub rows: usize,
    /// The evaluated model, and then the compared one.
    pub models: Vec<ComparedModel>,
}

/// One model of a comparison.
#[derive(Serialize, ToSchema)]
pub struct ComparedModel {
    /// The model's id.
    pub model: String,
    /// Null if `rows` is 0.
    #[schema(required)]
    pub errors: Option<RegressionMetrics>,
    /// The fraction of the rows within the model's range; null if `rows` is 0.
    #[schema(required)]
    pub coverage: Option<f64>,
}

/// One row's true value and prediction, or the reason that it has none.
#[derive(Default, Serialize, ToSchema)]
pub struct Residual {
    /// The 1-based line number in the upload.
    pub line: u64,
    /// The species' id, or the row's text if that is no species. Absent if the row has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub species: Option<String>,
    /// The row's target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<f64>,
    /// The value that `errors` measures: for a regression, it is unrounded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted: Option<f64>,
    /// The lower end of the range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low: Option<f64>,
    /// The upper end of the range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub high: Option<f64>,
    /// The id of the model that predicted the row: `game` for a row that `default` leaves to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Present, with only `line`, if the row was skipped or rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Problem>,
}
