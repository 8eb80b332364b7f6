//! The API types of a model, converted from the stored types.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::warning::Warning;
use crate::plot::Plot;
use crate::problem::Problem;
use crate::problem::message::{List, Quoted, message};
use crate::regression::{BaseModel, DescentReport, RegressionMetrics, Spec};
use crate::service::model::stored::{
    self, StoredBaseline, StoredCandidate, StoredCoefficient, StoredDetails, StoredErrors,
    StoredSummary,
};
use crate::service::model::{
    ActivatedModel, CatalogEntry, InsertedModel, LostSpecies, ModelDetails,
};
use crate::service::warning::WarningCode;

/// The public part of a model. It reveals no uploaded row.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Summary {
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
    pub errors: Option<Errors>,
    /// The formula that it calibrates; null for a plain regression and a built-in model.
    #[schema(required)]
    pub base: Option<BaseModel>,
    /// Null where no formula applies, or no row could be held out.
    #[schema(required)]
    pub baseline: Option<Baseline>,
}

/// The better formula's error beside the fit's, on the same held-out rows and the same inputs.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Baseline {
    pub model: BaseModel,
    /// The inputs besides species, branch and CP that both were given. With level and IVs, the
    /// formula is exact.
    pub optional_inputs: Vec<String>,
    /// The rows that were compared: at most 2,000 of those that both can predict.
    pub rows: usize,
    /// The formula's MAE.
    pub mae: f64,
    /// The fit's held-out MAE. The fit is better than the formula if this is below `mae`.
    pub fit_mae: f64,
}

/// Counts of the training rows.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct RowCounts {
    /// Rows that the model was fitted to.
    pub used: usize,
    /// Rows that lack a value which the model uses.
    pub skipped: usize,
    /// Rows that were dropped as likely typos.
    pub outliers: usize,
}

/// Counts of the rows that a model was scored on.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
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
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Errors {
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
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Coefficient {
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
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Candidate {
    /// Null for a spec with its own terms, or one that changes those of its preset.
    #[schema(required, example = "species")]
    pub preset: Option<String>,
    /// The L2 penalty.
    pub lambda: f64,
    /// The number of weights.
    pub weights: usize,
    pub errors: Errors,
    /// Whether this candidate was selected.
    pub chosen: bool,
}

/// The part of a model that requires the token.
#[derive(Debug, Serialize, ToSchema)]
pub struct Details {
    /// Null for a built-in model.
    #[schema(required)]
    pub spec: Option<Spec>,
    /// The `file_name` given at training, if any.
    #[schema(required)]
    pub file_name: Option<String>,
    /// Field name → the header that was read as it.
    #[schema(example = json!({"cp": "CP before"}))]
    pub headers: BTreeMap<String, String>,
    /// Counts of the `test` rows; null if there were none.
    #[schema(required)]
    pub test_rows: Option<ScoredCounts>,
    /// The weights; empty for a built-in model.
    pub coefficients: Vec<Coefficient>,
    /// Each preset and λ that the training evaluated.
    pub candidates: Vec<Candidate>,
    /// Present if the solver was a descent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub descent: Option<DescentReport>,
    /// Diagnostics of the data and the fit.
    pub warnings: Vec<Warning>,
}

/// Whether a model is the game's formula or was fitted to data.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    Formula,
    Fit,
}

/// A model in a list.
#[derive(Debug, Serialize, ToSchema)]
pub struct ModelEntry {
    /// Unique and immutable.
    #[schema(example = "5f1c0de4a7b39e28")]
    pub id: String,
    /// The name given at training, if any.
    #[schema(required, example = "docs-example")]
    pub name: Option<String>,
    pub kind: ModelKind,
    /// Null for a built-in or damaged model.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub created_at: Option<Timestamp>,
    /// Whether it serves requests that name no model.
    pub is_default: bool,
    /// The URL that predicts with this model.
    #[schema(example = "/predict?model=5f1c0de4a7b39e28")]
    pub predict_url: String,
    #[serde(flatten)]
    #[schema(inline)]
    pub summary: Summary,
    /// Present for a built-in model. It changes whenever the game tables do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tables_version: Option<String>,
    /// Present if the stored model cannot be read: the cause and the remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub damage: Option<String>,
}

/// A model with its details.
#[derive(Debug, Serialize, ToSchema)]
pub struct ModelView {
    #[serde(flatten)]
    pub entry: ModelEntry,
    #[serde(flatten)]
    #[schema(inline)]
    pub details: Details,
    /// The plots that `/models/{ref}/plots/{plot}.svg` has for this model.
    pub plots: Vec<Plot>,
}

/// One page of the models.
#[derive(Debug, Serialize, ToSchema)]
pub struct ModelList {
    /// The id of the default model.
    #[schema(example = "game")]
    pub default: String,
    /// The number of models on all pages, the built-in ones included.
    pub total: usize,
    /// The models on this page.
    pub models: Vec<ModelEntry>,
}

/// The new default model.
#[derive(Debug, Serialize, ToSchema)]
pub struct Activation {
    #[serde(flatten)]
    pub entry: ModelEntry,
    /// Lists the species that only the previous default predicted.
    pub warnings: Vec<Warning>,
}

impl ModelEntry {
    pub fn new(model: &CatalogEntry, default_id: &str) -> Self {
        let (created_at, summary, error) = match model.get_metadata() {
            Ok(metadata) => (metadata.created_at, metadata.summary.clone(), None),
            Err(error) => (None, StoredSummary::default(), Some(Problem::from(error))),
        };
        Self {
            id: model.id.to_string(),
            name: model.name.as_deref().map(str::to_owned),
            kind: if model.is_built_in() {
                ModelKind::Formula
            } else {
                ModelKind::Fit
            },
            created_at,
            is_default: *model.id == *default_id,
            predict_url: format_predict_url(&model.id),
            summary: summary.into(),
            tables_version: (model.get_metadata().ok()).and_then(|it| it.tables_version.clone()),
            damage: error.map(|problem| problem.get_detail().to_owned()),
        }
    }
}

impl ModelView {
    pub fn new(entry: ModelEntry, details: ModelDetails) -> Self {
        Self {
            entry,
            details: details.stored.into(),
            plots: details.plots,
        }
    }
}

impl From<InsertedModel> for ModelView {
    fn from(model: InsertedModel) -> Self {
        let entry = ModelEntry {
            predict_url: format_predict_url(&model.id),
            id: model.id,
            name: model.name,
            kind: ModelKind::Fit,
            created_at: Some(model.created_at),
            is_default: model.is_default,
            summary: model.summary.into(),
            tables_version: None,
            damage: None,
        };
        let mut view = Self::new(entry, model.details);
        (view.details.warnings).extend(model.lost_species.map(describe_lost_species));
        view
    }
}

impl From<ActivatedModel> for Activation {
    fn from(activated: ActivatedModel) -> Self {
        Self {
            entry: ModelEntry::new(&activated.entry, &activated.entry.id),
            warnings: Vec::from_iter(activated.lost_species.map(describe_lost_species)),
        }
    }
}

fn format_predict_url(id: &str) -> String {
    format!("/predict?model={id}")
}

fn describe_lost_species(lost: LostSpecies) -> Warning {
    let message = message!(
        "The default no longer predicts {count} species: {species}. Activate {model} to undo this.",
        count = lost.names.len(),
        species = List::with_and(&lost.names),
        model = Quoted(&lost.previous_default_id)
    );
    Warning::new(WarningCode::SpeciesLost, message)
}

impl From<StoredSummary> for Summary {
    fn from(summary: StoredSummary) -> Self {
        Self {
            preset: summary.preset,
            target: summary.target,
            inputs: summary.inputs,
            rows: summary.rows.map(Into::into),
            groups: summary.groups,
            errors: summary.errors.map(Into::into),
            base: summary.base,
            baseline: summary.baseline.map(Into::into),
        }
    }
}

impl From<StoredBaseline> for Baseline {
    fn from(
        StoredBaseline {
            model,
            optional_inputs,
            rows,
            mae,
            fit_mae,
        }: StoredBaseline,
    ) -> Self {
        Self {
            model,
            optional_inputs,
            rows,
            mae,
            fit_mae,
        }
    }
}

impl From<stored::RowCounts> for RowCounts {
    fn from(counts: stored::RowCounts) -> Self {
        Self {
            used: counts.used,
            skipped: counts.skipped,
            outliers: counts.outliers,
        }
    }
}

impl From<stored::ScoredCounts> for ScoredCounts {
    fn from(counts: stored::ScoredCounts) -> Self {
        Self {
            used: counts.used,
            skipped: counts.skipped,
            rejected: counts.rejected,
        }
    }
}

impl From<StoredErrors> for Errors {
    fn from(errors: StoredErrors) -> Self {
        Self {
            train: errors.train,
            validation: errors.validation,
            test: errors.test,
        }
    }
}

impl From<StoredCoefficient> for Coefficient {
    fn from(coefficient: StoredCoefficient) -> Self {
        Self {
            group: coefficient.group,
            term: coefficient.term,
            value: coefficient.value,
        }
    }
}

impl From<StoredCandidate> for Candidate {
    fn from(candidate: StoredCandidate) -> Self {
        Self {
            preset: candidate.preset,
            lambda: candidate.lambda,
            weights: candidate.weights,
            errors: candidate.errors.into(),
            chosen: candidate.chosen,
        }
    }
}

impl From<StoredDetails> for Details {
    fn from(details: StoredDetails) -> Self {
        Self {
            spec: details.spec,
            file_name: details.file_name,
            headers: details.headers,
            test_rows: details.test_rows.map(Into::into),
            coefficients: details.coefficients.into_iter().map(Into::into).collect(),
            candidates: details.candidates.into_iter().map(Into::into).collect(),
            descent: details.descent,
            warnings: details.warnings.into_iter().map(Into::into).collect(),
        }
    }
}
