//! The storage format of a model. Field names are JSON keys in users' databases and in responses:
//! do not rename them. Doc comments are the descriptions in the OpenAPI document.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::predictor::Predictor;
use crate::plot::{PriorHistograms, Sample};
use crate::problem::Warning;
use crate::regression::{BaseModel, DescentReport, RegressionMetrics, Spec};
use crate::service::input::CP_NEW;

/// Minimum number of training rows for a validation error that can rank a model.
const MIN_RANKED_ROWS: usize = 20;

/// The result of a training. Each part is stored as one JSON document.
pub struct TrainedModel {
    pub summary: StoredSummary,
    pub predictor: Predictor,
    pub report: StoredReport,
}

/// The large part of a model, which is read from the database on demand.
#[derive(Serialize, Deserialize)]
pub struct StoredReport {
    pub details: StoredDetails,
    pub sample: Sample,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prior: Option<PriorHistograms>,
}

/// The public part of a model. It reveals no uploaded row.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = Summary)]
pub struct StoredSummary {
    /// The preset that was fitted; for a choice such as `auto`, the one that was selected. Null if
    /// the spec has its own terms.
    #[schema(required, example = "species")]
    pub preset: Option<String>,
    /// The column that it predicts; null if the model is damaged.
    #[schema(required, example = "cp_new")]
    pub target: Option<String>,
    /// The fields that a prediction requires.
    #[schema(example = json!(["species", "cp"]))]
    pub inputs: Vec<String>,
    /// The training rows; null for a built-in model.
    #[schema(required)]
    pub rows: Option<RowCounts>,
    /// The number of groups: 0 without `group_by`, and for a built-in model the species that evolve.
    pub groups: usize,
    /// Null for a built-in model, which was not trained; evaluate it instead.
    #[schema(required)]
    pub errors: Option<StoredErrors>,
    /// The formula that it calibrates; null for a plain regression and a built-in model.
    #[schema(required)]
    pub base: Option<BaseModel>,
    /// Null where no formula applies, or no row could be held out.
    #[schema(required)]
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

/// The better formula's error beside the fit's, on the same held-out rows and the same inputs.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Baseline)]
pub struct StoredBaseline {
    pub model: BaseModel,
    /// The inputs besides species, branch and CP that both were given. With level and IVs, the
    /// formula is exact.
    #[serde(default)]
    #[schema(required = true)]
    pub optional_inputs: Vec<String>,
    /// The rows that were compared: at most 2,000 of those that both can predict.
    pub rows: usize,
    /// The formula's MAE.
    pub mae: f64,
    /// The fit's held-out MAE. The fit is better than the formula if this is below `mae`.
    pub fit_mae: f64,
}

/// Counts of the training rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct RowCounts {
    /// Rows that the model was fitted to.
    pub used: usize,
    /// Rows that lack a value which the model uses.
    pub skipped: usize,
    /// Rows that were dropped as likely typos.
    #[serde(default)]
    #[schema(required = true)]
    pub outliers: usize,
}

/// Counts of the rows that a model was scored on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoredCounts {
    /// Rows that the errors are measured on.
    pub used: usize,
    /// Rows that lack a value which the model uses.
    pub skipped: usize,
    /// Rows that the model cannot predict, such as those of a species that it was not trained on.
    #[serde(rename = "refused")]
    pub rejected: usize,
}

/// A fit's errors on the training, validation and test rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Errors)]
pub struct StoredErrors {
    /// On the rows that it was fitted to.
    pub train: RegressionMetrics,
    /// Cross-validated. A row that is alone in its group is excluded; null if all are.
    #[schema(required)]
    pub validation: Option<RegressionMetrics>,
    /// On the `test` rows, which do not affect model selection; null if there were none.
    #[schema(required)]
    pub test: Option<RegressionMetrics>,
}

/// A weight, in the columns' own units.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Coefficient)]
pub struct StoredCoefficient {
    /// Null for a shared term, and in a model without groups.
    #[schema(required, example = "pidgey")]
    pub group: Option<String>,
    /// `intercept`, a column, or a power such as `cp^2`.
    #[schema(example = "cp")]
    pub term: String,
    /// The multiplier of the term.
    #[schema(example = 1.87)]
    pub value: f64,
}

/// One preset and λ that a training evaluated.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Candidate)]
pub struct StoredCandidate {
    /// Null for a spec with its own terms, or one that changes those of its preset.
    #[schema(required, example = "species")]
    pub preset: Option<String>,
    /// The L2 penalty.
    pub lambda: f64,
    /// The number of weights.
    pub weights: usize,
    pub errors: StoredErrors,
    /// Whether this candidate was selected.
    pub chosen: bool,
}

/// The part of a model that requires the token.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = Details)]
pub struct StoredDetails {
    /// Null for a built-in model.
    #[schema(required)]
    pub spec: Option<Spec>,
    /// The `file_name` given at training, if any.
    #[schema(required)]
    pub file_name: Option<String>,
    /// For a workbook: the sheet that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// Field name → the header that was read as it.
    #[schema(example = json!({"cp": "CP before"}))]
    pub headers: BTreeMap<String, String>,
    /// Counts of the `test` rows; null if there were none.
    #[schema(required)]
    pub test_rows: Option<ScoredCounts>,
    /// The weights; empty for a built-in model.
    pub coefficients: Vec<StoredCoefficient>,
    /// Each preset and λ that the training evaluated.
    pub candidates: Vec<StoredCandidate>,
    /// Present if the solver was a descent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub descent: Option<DescentReport>,
    /// Diagnostics of the data and the fit.
    pub warnings: Vec<Warning>,
}
