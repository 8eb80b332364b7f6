//! Validates an imported model, which is untrusted input.

use itertools::Itertools;

use super::predictor::{CalibratedPredictor, Predictor, RegressionPredictor};
use super::stored::{StoredDetails, StoredErrors, StoredSummary, TrainedModel};
use crate::config::Limits;
use crate::regression::{InvalidModel, ValidatedSpec};
use crate::service::context::ServiceContext;
use crate::service::input::{ColumnMapping, KnownField};

/// Maximum length of a preset's name, in bytes.
const MAX_PRESET_NAME_LENGTH: usize = 256;
/// Maximum number of candidates, and of warnings, in a report.
const MAX_REPORT_ENTRIES: usize = 10_000;

impl TrainedModel {
    /// Returns the first field that is out of range, exceeds a limit, or contradicts another.
    pub fn validate(&self, context: &ServiceContext) -> Result<(), InvalidModel> {
        let limits = &context.limits;
        let predictor_result = match &self.predictor {
            Predictor::Formula(_) => InvalidModel::check(false, "fit", "a trained model"),
            Predictor::Regression(regression) => validate_regression(regression, limits),
            Predictor::Calibrated(calibrated) => validate_calibrated(calibrated, limits),
        };
        predictor_result.map_err(|error| error.with_parent("predictor"))?;
        validate_summary(&self.summary, &self.predictor, limits)
            .map_err(|error| error.with_parent("summary"))?;
        validate_details(&self.report.details, &self.summary, limits)
            .map_err(|error| error.with_parent("report.details"))
    }
}

fn is_valid_name(name: &str, limits: &Limits) -> bool {
    name.len() <= limits.cell_bytes.get()
}

fn validate_columns(columns: &ColumnMapping, limits: &Limits) -> Result<(), InvalidModel> {
    let is_valid = columns.len() <= limits.terms.get() + KnownField::ALL.len() + 1
        && columns
            .iter()
            .all(|(name, header)| is_valid_name(name, limits) && is_valid_name(header, limits));
    InvalidModel::check(
        is_valid,
        "columns",
        "at most one header per field, each within `limits.cell_bytes`",
    )
}

fn validate_regression(
    regression: &RegressionPredictor,
    limits: &Limits,
) -> Result<(), InvalidModel> {
    let RegressionPredictor {
        fit,
        target,
        group_by,
        groups,
        ..
    } = regression;
    let check = InvalidModel::check;
    fit.validate(&limits.to_fit_limits())
        .map_err(|error| error.with_parent("fit"))?;
    check(
        group_by.len() <= limits.terms.get(),
        "group_by",
        "at most `limits.terms` names",
    )?;
    let mut names = fit.get_inputs().iter().chain(group_by).chain([target]);
    check(
        names.clone().all(|name| is_valid_name(name, limits)) && names.all_unique(),
        "target",
        "distinct names in `target`, `group_by` and `fit.inputs`, each within `limits.cell_bytes`",
    )?;
    check(
        groups.len() <= limits.groups.get(),
        "groups",
        "at most `limits.groups` keys",
    )?;
    check(
        groups.len() == fit.get_group_count(),
        "groups",
        "one key for each of `fit.groups`",
    )?;
    check(
        groups.is_sorted_by(|a, b| a < b),
        "groups",
        "distinct keys in ascending order",
    )?;
    let has_only_empty_key = matches!(&groups[..], [only] if only.values.is_empty());
    check(
        !group_by.is_empty() || has_only_empty_key,
        "groups",
        "one empty key, as `group_by` is empty",
    )?;
    let species_lists = [&regression.species, &regression.species_above_max_cp];
    check(
        species_lists
            .into_iter()
            .flatten()
            .all(|ids| ids.len() <= limits.groups.get().max(MAX_REPORT_ENTRIES)),
        "species",
        "at most one id per species",
    )?;
    validate_columns(&regression.columns, limits)
}

fn validate_calibrated(
    calibrated: &CalibratedPredictor,
    limits: &Limits,
) -> Result<(), InvalidModel> {
    let (check, corrections) = (InvalidModel::check, &calibrated.corrections);

    check(
        corrections.len() <= limits.groups.get()
            && corrections.iter().all(|it| {
                (it.evolves_to.iter().chain([&it.species])).all(|name| is_valid_name(name, limits))
            })
            && corrections
                .iter()
                .map(|it| (&it.species, &it.evolves_to))
                .all_unique(),
        "corrections",
        "at most `limits.groups` distinct steps, with names within `limits.cell_bytes`",
    )?;
    check(
        corrections.iter().all(|it| it.scaling.is_valid()),
        "corrections",
        "0.001 <= `low` <= `factor` <= `high` <= 1000, and 0 <= `coverage` < 1",
    )?;
    validate_columns(&calibrated.columns, limits)
}

fn are_valid_errors(errors: &StoredErrors) -> bool {
    [Some(errors.train), errors.validation, errors.test]
        .into_iter()
        .flatten()
        .all(|metrics| {
            metrics.mae >= 0.0
                && metrics.rmse >= 0.0
                && metrics.lecture_error >= 0.0
                && metrics.r2 <= Some(1.0)
        })
}

fn validate_summary(
    summary: &StoredSummary,
    predictor: &Predictor,
    limits: &Limits,
) -> Result<(), InvalidModel> {
    let check = InvalidModel::check;
    let fields = predictor.list_fields();
    check(
        summary
            .preset
            .as_ref()
            .is_none_or(|name| name.len() <= MAX_PRESET_NAME_LENGTH),
        "preset",
        "at most 256 bytes",
    )?;
    check(
        summary.base == predictor.get_base(),
        "base",
        "the predictor's base",
    )?;
    check(
        summary.target.as_deref() == Some(predictor.get_target()),
        "target",
        "the predictor's target",
    )?;
    check(
        summary
            .inputs
            .iter()
            .eq(fields.text_names.iter().chain(&fields.numeric_names)),
        "inputs",
        "the predictor's inputs",
    )?;
    check(
        summary.rows.is_some_and(|rows| rows.used > 0),
        "rows",
        "at least one used row",
    )?;
    check(
        summary.groups <= limits.groups.get(),
        "groups",
        "at most `limits.groups`",
    )?;
    check(
        summary.errors.as_ref().is_some_and(are_valid_errors),
        "errors",
        "errors of 0 or more",
    )?;
    check(
        summary.baseline.as_ref().is_none_or(|baseline| {
            baseline
                .optional_inputs
                .iter()
                .all(|name| name.parse::<KnownField>().is_ok())
                && baseline.optional_inputs.len() <= KnownField::ALL.len()
                && baseline.rows > 0
                && baseline.mae >= 0.0
                && baseline.fit_mae >= 0.0
        }),
        "baseline",
        "known optional inputs, at least one row, and errors of 0 or more",
    )
}

fn validate_details(
    details: &StoredDetails,
    summary: &StoredSummary,
    limits: &Limits,
) -> Result<(), InvalidModel> {
    let check = InvalidModel::check;
    let is_valid_spec = details.spec.as_ref().is_some_and(|spec| {
        Some(&spec.target) == summary.target.as_ref()
            && spec.base == summary.base
            && ValidatedSpec::new(spec.clone(), limits.to_fit_limits()).is_ok()
    });
    check(
        is_valid_spec,
        "spec",
        "a valid spec with the predictor's target and base",
    )?;
    let max_coefficients = limits
        .groups
        .get()
        .saturating_mul(limits.terms.get().saturating_add(1));
    check(
        details.coefficients.len() <= max_coefficients,
        "coefficients",
        "at most one per group and term",
    )?;
    let candidates = &details.candidates;
    check(
        candidates.len() <= MAX_REPORT_ENTRIES
            && candidates
                .iter()
                .all(|candidate| candidate.lambda >= 0.0 && are_valid_errors(&candidate.errors)),
        "candidates",
        "at most 10,000 candidates, with λ and errors of 0 or more",
    )?;
    check(
        details.warnings.len() <= MAX_REPORT_ENTRIES,
        "warnings",
        "at most 10,000 warnings",
    )
}
