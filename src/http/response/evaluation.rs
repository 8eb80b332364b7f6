//! An evaluation's response.

use serde::Serialize;
use utoipa::ToSchema;

use super::warning::Warning;
use crate::dataset::is_spreadsheet_formula;
use crate::problem::{Problem, RowErrorFormatter};
use crate::regression::RegressionMetrics;
use crate::service::evaluate::{Comparison, Residual};
use crate::service::input::ColumnMapping;
use crate::service::model::ScoredCounts;

/// A model's metrics on labelled rows.
#[derive(Serialize, ToSchema)]
pub struct Evaluation {
    /// The id of the model that was scored.
    pub model: String,
    pub rows: ScoredCounts,
    /// For a fit, the errors of its unrounded values.
    pub errors: RegressionMetrics,
    /// The fraction of used rows whose true value is between `low` and `high`.
    pub coverage: f64,
    /// Field → the header that was read as it.
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub headers: ColumnMapping,
    /// The first rows that were skipped or rejected, by line.
    pub warnings: Vec<Warning>,
    /// Present with `compare`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<ComparisonView>,
    /// Present with `residuals`: one entry for each row, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub residuals: Option<Vec<ResidualView>>,
}

/// Two models' metrics on the rows that both predict.
#[derive(Serialize, ToSchema)]
#[schema(as = Comparison)]
pub struct ComparisonView {
    /// The number of such rows.
    rows: usize,
    /// The evaluated model, and then the compared one.
    models: Vec<ComparedModel>,
}

/// One model of a comparison.
#[derive(Serialize, ToSchema)]
struct ComparedModel {
    /// The model's id.
    model: String,
    /// Null if `rows` is 0.
    #[schema(required)]
    errors: Option<RegressionMetrics>,
    /// The fraction of the rows within the model's range; null if `rows` is 0.
    #[schema(required)]
    coverage: Option<f64>,
}

/// One row's true value and prediction, or the reason that it has none.
#[derive(Default, Serialize, ToSchema)]
#[schema(as = Residual)]
pub struct ResidualView {
    /// The 1-based line number in the upload.
    line: u64,
    /// The species' id, or the row's text if that is no species. Absent if the row has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    species: Option<String>,
    /// The row's target.
    #[serde(skip_serializing_if = "Option::is_none")]
    actual: Option<f64>,
    /// The value that `errors` measures: for a regression, it is unrounded.
    #[serde(skip_serializing_if = "Option::is_none")]
    predicted: Option<f64>,
    /// The lower end of the range.
    #[serde(skip_serializing_if = "Option::is_none")]
    low: Option<f64>,
    /// The upper end of the range.
    #[serde(skip_serializing_if = "Option::is_none")]
    high: Option<f64>,
    /// Present, with only `line`, if the row was skipped or rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Problem>,
}

impl ComparisonView {
    pub fn new(comparison: Comparison, model_ids: [&str; 2]) -> Self {
        let models = model_ids
            .into_iter()
            .zip(comparison.scores)
            .map(|(id, score)| {
                let (errors, coverage) = score.unzip();
                ComparedModel {
                    model: id.to_owned(),
                    errors,
                    coverage,
                }
            });
        Self {
            rows: comparison.row_count,
            models: models.collect(),
        }
    }
}

impl ResidualView {
    pub fn new(
        Residual {
            line,
            species,
            outcome,
        }: Residual,
        formatter: &RowErrorFormatter<'_>,
    ) -> Self {
        match outcome {
            Ok((actual, interval)) => Self {
                line,
                species,
                actual: Some(actual),
                predicted: Some(interval.value),
                low: Some(interval.low),
                high: Some(interval.high),
                error: None,
            },
            Err(error) => Self {
                line,
                error: Some(formatter.describe(&error)),
                ..Self::default()
            },
        }
    }
}

/// Returns UTF-8 CSV, in which `error` is the problem's `detail`.
pub fn write_residuals_csv(residuals: &[ResidualView]) -> csv::Result<Vec<u8>> {
    let format_text = |text: Option<&str>| match text.unwrap_or_default() {
        text if is_spreadsheet_formula(text) => format!("'{text}"),
        text => text.to_owned(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([
        "line",
        "species",
        "actual",
        "predicted",
        "low",
        "high",
        "error",
    ])?;
    for row in residuals {
        writer.write_field(row.line.to_string())?;
        writer.write_field(format_text(row.species.as_deref()))?;
        for number in [row.actual, row.predicted, row.low, row.high] {
            writer.write_field(number.map_or_default(|number| number.to_string()))?;
        }
        writer.write_record([format_text(row.error.as_ref().map(Problem::get_detail))])?;
    }
    writer
        .into_inner()
        .map_err(|error| error.into_error().into())
}
