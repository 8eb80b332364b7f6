//! Finds the actionable defects of a fitted regression.

use super::groups::RowGroups;
use super::outlier::Outlier;
use super::trainer::Trainer;
use crate::problem::message::{Count, List, Quoted, message};
use crate::problem::{Problem, Warning, WarningCode};
use crate::regression::{
    FitError, FitSummary, GridSearch, Lambda, MIN_CALIBRATION_ROWS, ReducedGroup, TARGET_COVERAGE,
};
use crate::service::input::LabelledDataset;
use crate::service::warning::truncate_warnings;

/// Ratio of validation MAE to training MAE above which a model overfits.
const MAX_ERROR_RATIO: f64 = 2.0;
/// Validation R² from which a fit is exact up to rounding, whatever the ratio.
const MIN_EXACT_R2: f64 = 1.0 - 1e-9;

pub(super) fn describe_fit_defects(
    trainer: &Trainer<'_>,
    groups: &RowGroups,
    search: &GridSearch<'_>,
    fit: &FitSummary,
) -> Vec<Warning> {
    let (dataset, labels) = (trainer.dataset, groups.list_labels(trainer.game));
    let outliers = fit.outliers.iter().map(|row| {
        let message = Outlier::from(row)
            .describe(dataset, &fit.spec.target)
            .with_sentence(message!("Check it for a typo."))
            .with_param("dropped", false);
        Warning::new(WarningCode::Outlier, message).with_line(dataset.get_line(row.row))
    });
    let small_groups = fit.reduced_groups.iter().map(|reduction| {
        describe_small_group(reduction, labels.get(reduction.group))
            .with_line(dataset.get_line(groups.first_rows[reduction.group]))
    });
    let warnings = [
        detect_overfitting(search, fit),
        detect_redundant_terms(fit, &labels),
        detect_duplicates(dataset, &fit.duplicate_rows),
        detect_unconverged_descent(fit),
        detect_low_coverage(fit.model.get_coverage()),
    ];
    (warnings.into_iter().flatten())
        .chain(truncate_warnings(
            outliers,
            Count(fit.outliers.len(), "outlier"),
        ))
        .chain(search.failures.iter().map(describe_failed_lambda))
        .chain(truncate_warnings(
            small_groups,
            Count(fit.reduced_groups.len(), "small group"),
        ))
        .collect()
}

fn detect_overfitting(search: &GridSearch<'_>, fit: &FitSummary) -> Option<Warning> {
    let (train, validation) = (
        search.get_best_result().train,
        search.get_best_result().validation?,
    );
    // The only row of a group has no training error, and is not validated.
    let comparable_train_mae =
        train.mae * search.get_row_count() as f64 / fit.validated_row_count as f64;
    let is_reducible = fit.coefficients.len() > fit.model.get_group_count();
    let overfits = is_reducible
        && validation.mae > MAX_ERROR_RATIO * comparable_train_mae
        && validation.r2.is_some_and(|r2| r2 < MIN_EXACT_R2);
    overfits.then(|| {
        let message = message!(
            "The model overfits: the training MAE is {train_mae}, and the validation MAE is \
            {validation_mae}. Use fewer terms, or add rows.",
            train_mae = round_significant(train.mae),
            validation_mae = round_significant(validation.mae),
        );
        let remedy = matches!(fit.spec.lambda, Lambda::Fixed(0.0))
            .then(|| message!("Setting `lambda` to \"auto\" may also help."));
        Warning::new(WarningCode::Overfitting, message.with_sentence(remedy))
    })
}

fn detect_redundant_terms(fit: &FitSummary, labels: &[String]) -> Option<Warning> {
    let names = fit.redundant_terms.iter().map(|(group, term)| {
        match group.and_then(|group| labels.get(group)) {
            Some(label) => format!("{} of {}", Quoted(term), Quoted(label)),
            None => Quoted(term).to_string(),
        }
    });
    let message = message!(
        "These terms are constant or collinear with earlier terms, so their coefficients \
        are arbitrary: {terms}. Remove them from the spec, or add rows in which they vary.",
        terms = List::with_and(names),
    );
    (!fit.redundant_terms.is_empty()).then(|| Warning::new(WarningCode::RedundantColumns, message))
}

pub(super) fn detect_duplicates(dataset: &LabelledDataset<'_>, rows: &[usize]) -> Option<Warning> {
    let line = dataset.get_line(*rows.iter().min()?);
    let message = message!(
        "The columns that this model uses have at least {row_count}, first on line {line}. \
        Duplicates are fitted, but validated together with their original. Remove them if \
        they were pasted twice.",
        row_count = Count(rows.len(), "duplicate row"),
        line,
    );
    Some(Warning::new(WarningCode::RepeatedRows, message).with_line(line))
}

fn detect_unconverged_descent(fit: &FitSummary) -> Option<Warning> {
    let descent = fit.descent.as_ref().filter(|descent| !descent.converged)?;
    let message = message!(
        "Gradient descent did not converge in {iterations} iterations; the errors are those \
        of the last one. Increase `iterations`, or use the solver `exact`.",
        iterations = descent.iterations,
    );
    Some(Warning::new(WarningCode::NotConverged, message).with_field("solver"))
}

fn detect_low_coverage(coverage: f64) -> Option<Warning> {
    let message = message!(
        "A 90% prediction interval needs {min_rows} independent validation rows. With fewer, \
        this model's intervals cover only {coverage_percent}%. Add rows.",
        min_rows = MIN_CALIBRATION_ROWS,
        coverage_percent = (100.0 * coverage).round_ties_even(),
    );
    (coverage < TARGET_COVERAGE).then(|| Warning::new(WarningCode::UncertainRange, message))
}

fn describe_failed_lambda((lambda, error): &(f64, FitError)) -> Warning {
    let cause = Problem::from(error.clone());
    let message =
        message!(lambda_failed: "The candidate with `lambda` {lambda:e} failed.", lambda = *lambda)
            .with_param("cause", cause.get_code())
            .with_sentence(cause.into_message());
    Warning::new(WarningCode::NotConverged, message).with_field("lambda")
}

/// `label` is `None` in an ungrouped model.
fn describe_small_group(reduction: &ReducedGroup, label: Option<&String>) -> Warning {
    let row_count = Count(reduction.distinct_row_count, "distinct row");
    let cause = match label {
        Some(label) => message!(
            "Group {group} has {row_count}, too few for its coefficients.",
            group = Quoted(label),
            row_count
        ),
        None => message!(
            "The data has {row_count}, too few for the coefficients.",
            row_count
        ),
    };
    let effect = match reduction.is_multiplier {
        true => message!(multiplier: "It is fitted with a single multiplier."),
        false => message!(
            dropped_terms: "It is fitted without {terms}.",
            terms = List::with_and(reduction.dropped_terms.iter().map(|term| Quoted(term))),
        ),
    };
    let message = cause
        .with_sentence(effect)
        .with_sentence((row_count.0 == 1).then(|| message!("It is excluded from validation.")))
        .with_sentence(message!("Add rows."));
    Warning::new(WarningCode::TooFewRows, message)
}

/// Rounds to four significant digits.
pub(super) fn round_significant(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}
