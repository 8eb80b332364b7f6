//! Finds the actionable defects of a finished fit.

use super::outlier::Outlier;
use super::trainer::FinishedRegression;
use super::warning::{SmallGroup, TrainingWarning};
use crate::regression::{Lambda, ReducedGroup, TARGET_COVERAGE};
use crate::service::input::LabelledDataset;

/// Ratio of validation MAE to training MAE above which a model overfits.
const MAX_ERROR_RATIO: f64 = 2.0;
/// Validation R² from which a fit is exact up to rounding, whatever the ratio.
const MIN_EXACT_R2: f64 = 1.0 - 1e-9;

pub(super) struct FitDiagnostics<'a> {
    pub dataset: &'a LabelledDataset<'a>,
    pub regression: &'a FinishedRegression,
}

impl FitDiagnostics<'_> {
    pub fn collect_warnings(&self) -> impl Iterator<Item = TrainingWarning> {
        let FinishedRegression {
            summary: fit,
            labels,
            first_rows,
            ..
        } = self.regression;
        let get_label = |group: usize| labels.get(group).cloned();
        let redundant_terms = fit
            .redundant_terms
            .iter()
            .map(|(group, term)| (term.clone(), group.and_then(get_label)));
        let to_outlier = |row| Outlier::from(row).describe(self.dataset, &fit.spec.target);
        let to_small_group = |reduction: &ReducedGroup| SmallGroup {
            label: get_label(reduction.group),
            first_line: self.dataset.get_line(first_rows[reduction.group]),
            reduction: reduction.clone(),
        };
        let unconverged = fit.descent.as_ref().filter(|descent| !descent.converged);
        let coverage = fit.model.coverage();
        let warnings = [
            self.detect_overfitting(),
            (!fit.redundant_terms.is_empty())
                .then(|| TrainingWarning::RedundantTerms(redundant_terms.collect())),
            detect_duplicates(self.dataset, &fit.duplicate_rows),
            unconverged.map(|descent| TrainingWarning::NotConverged {
                iterations: descent.iterations,
            }),
            (coverage < TARGET_COVERAGE).then_some(TrainingWarning::LowCoverage { coverage }),
            Some(TrainingWarning::KeptOutliers(
                fit.outliers.iter().map(to_outlier).collect(),
            )),
            Some(TrainingWarning::FailedLambdas(fit.failed_lambdas.clone())),
            Some(TrainingWarning::SmallGroups(
                fit.reduced_groups.iter().map(to_small_group).collect(),
            )),
        ];
        warnings.into_iter().flatten()
    }

    fn detect_overfitting(&self) -> Option<TrainingWarning> {
        let FinishedRegression {
            summary: fit,
            errors,
            row_count,
            first_rows,
            ..
        } = self.regression;
        let (train, validation) = (errors.train, errors.validation?);
        // The only row of a group has no training error, and is not validated.
        let comparable_train_mae = train.mae * *row_count as f64 / fit.validated_row_count as f64;
        let is_reducible = fit.coefficients.len() > first_rows.len();
        let overfits = is_reducible
            && validation.mae > MAX_ERROR_RATIO * comparable_train_mae
            && validation.r2.is_some_and(|r2| r2 < MIN_EXACT_R2);
        overfits.then_some(TrainingWarning::Overfitting {
            train_mae: train.mae,
            validation_mae: validation.mae,
            is_penalised: !matches!(fit.spec.lambda, Lambda::Fixed(0.0)),
        })
    }
}

pub(super) fn detect_duplicates(
    dataset: &LabelledDataset<'_>,
    rows: &[usize],
) -> Option<TrainingWarning> {
    Some(TrainingWarning::DuplicateRows {
        row_count: rows.len(),
        first_line: dataset.get_line(*rows.iter().min()?),
    })
}
