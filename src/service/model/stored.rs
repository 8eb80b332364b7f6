//! The storage format of a model. Field names are JSON keys in users' databases: do not rename them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::predictor::Predictor;
use crate::plot::{PriorHistograms, Sample};
use crate::regression::{BaseModel, DescentReport, RegressionMetrics, Spec};
use crate::service::input::CP_NEW;
use crate::service::warning::WarningCode;

/// Minimum number of training rows for a validation error that can rank a model.
const MIN_RANKED_ROWS: usize = 20;

/// The result of a training. Each part is stored as one JSON document.
pub struct TrainedModel {
    pub summary: StoredSummary,
    pub predictor: Predictor,
    pub report: StoredReport,
}

/// The public part of a model. It must not reveal an uploaded row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoredSummary {
    pub preset: Option<String>,
    pub target: Option<String>,
    pub inputs: Vec<String>,
    pub rows: Option<RowCounts>,
    /// The number of groups.
    pub groups: usize,
    pub errors: Option<StoredErrors>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<BaseModel>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<StoredBaseline>,
}

impl StoredSummary {
    /// Returns the key of `sort=error`. Fits of `cp_new` with enough rows come first, then those with
    /// few rows, then other targets by name, and last the models without a validation error.
    pub fn get_sort_key(&self) -> impl Ord + use<> {
        let mae = self
            .errors
            .and_then(|errors| errors.validation)
            .map(|metrics| metrics.mae);
        let other_target = self
            .target
            .clone()
            .filter(|target| target != CP_NEW && mae.is_some());
        let has_few_rows =
            mae.is_some() && self.rows.is_none_or(|rows| rows.used < MIN_RANKED_ROWS);
        // The bits of a float that is not negative sort as it does.
        (
            mae.is_none(),
            other_target,
            has_few_rows,
            mae.map(f64::to_bits),
        )
    }
}

/// The better formula's MAE and the fit's held-out MAE, on the same rows and inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredBaseline {
    pub model: BaseModel,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub optional_inputs: Vec<String>,
    pub rows: usize,
    pub mae: f64,
    pub fit_mae: f64,
}

/// Counts of training rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RowCounts {
    pub used: usize,
    /// Rows with a missing value.
    pub skipped: usize,
    #[serde(default)]
    pub outliers: usize,
}

/// Counts of the rows that a model was scored on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ScoredCounts {
    pub used: usize,
    /// Rows with a missing value.
    pub skipped: usize,
    /// Rows that the model cannot predict.
    #[serde(rename = "refused")]
    pub rejected: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StoredErrors {
    pub train: RegressionMetrics,
    pub validation: Option<RegressionMetrics>,
    pub test: Option<RegressionMetrics>,
}

/// The large part of a model, which is read from the database on demand.
#[derive(Serialize, Deserialize)]
pub struct StoredReport {
    pub details: StoredDetails,
    pub sample: Sample,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prior: Option<PriorHistograms>,
}

/// The part of a model that requires the token.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StoredDetails {
    pub spec: Option<Spec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_name: Option<String>,
    /// Field name → the header that was read as it.
    pub headers: BTreeMap<String, String>,
    pub test_rows: Option<ScoredCounts>,
    pub coefficients: Vec<StoredCoefficient>,
    pub candidates: Vec<StoredCandidate>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub descent: Option<DescentReport>,
    pub warnings: Vec<StoredWarning>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredCoefficient {
    /// `None` for a shared term, and in a model without groups.
    pub group: Option<String>,
    pub term: String,
    pub value: f64,
}

/// One preset and λ that a training evaluated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredCandidate {
    pub preset: Option<String>,
    pub lambda: f64,
    /// The number of weights.
    pub weights: usize,
    pub errors: StoredErrors,
    pub chosen: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredWarning {
    pub code: WarningCode,
    pub detail: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub params: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}
