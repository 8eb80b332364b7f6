//! Builds the model to store, and its warnings, from the selected fit.

use super::baseline::compute_baseline;
use super::data_warnings::collect_data_warnings;
use super::diagnostics::{FitDiagnostics, detect_duplicates};
use super::formula_row::OptionalInputs;
use super::groups::list_required_columns;
use super::selector::Selection;
use super::trainer::{FinishedRegression, Trainer};
use super::warning::{MAX_LISTED_OUTLIER_LINES, TrainingWarning};
use crate::config::presets::CandidateSpec;
use crate::dataset::Column;
use crate::plot::Sample;
use crate::regression::ScoredRow;
use crate::service::input::{CP_NEW, KnownField};
use crate::service::model::{
    RowCounts, StoredCoefficient, StoredDetails, StoredErrors, StoredReport, StoredSummary,
    TrainedModel,
};
use crate::service::warning::Truncated;

pub(super) fn build_model(
    trainer: &Trainer<'_>,
    selection: Selection<'_>,
) -> (TrainedModel, Vec<TrainingWarning>) {
    let Selection {
        spec,
        fit,
        test_score,
        groups,
        candidates,
        warnings: selection_warnings,
    } = selection;
    let (dataset, game) = (trainer.dataset, &trainer.context.game);
    let errors = StoredErrors {
        test: test_score.as_ref().map(|score| score.metrics),
        ..fit.errors
    };
    let mut columns = list_required_columns(&spec.validated);
    let is_complete = dataset.mark_complete_rows(&columns);
    let incomplete_rows = dataset.find_incomplete_rows(&columns, &is_complete);
    let outliers: Vec<_> = trainer
        .outliers
        .iter()
        .filter(|outlier| is_complete[outlier.row] && outlier.applies_to(&fit.spec))
        .collect();
    let rows = RowCounts {
        used: is_complete.len() - incomplete_rows.total_count - outliers.len(),
        skipped: incomplete_rows.total_count,
        outliers: outliers.len(),
    };
    let described_outliers = outliers
        .iter()
        .map(|outlier| outlier.describe(dataset, &fit.spec.target));
    let outlier_lines = outliers.iter().map(|outlier| dataset.get_line(outlier.row));
    let mut warnings = vec![
        TrainingWarning::IncompleteRows(incomplete_rows),
        TrainingWarning::DroppedOutliers {
            rows: Truncated::new(described_outliers, outliers.len()),
            lines: outlier_lines.take(MAX_LISTED_OUTLIER_LINES).collect(),
        },
    ];
    warnings.extend(collect_data_warnings(
        game,
        dataset,
        &fit,
        &groups,
        &is_complete,
    ));
    warnings.extend(detect_duplicates(dataset, &fit.duplicate_rows));
    if let Some(regression) = &fit.regression {
        let contradicted = |base| TrainingWarning::FormulaContradicted {
            base,
            groups: regression.labels.clone(),
        };
        warnings.extend(fit.spec.base.map(contradicted));
        warnings.extend(
            FitDiagnostics {
                dataset,
                regression,
            }
            .collect_warnings(),
        );
    }
    let test_rows = test_score.as_ref().map(|score| score.rows);
    warnings.extend(test_score.map(|score| TrainingWarning::TestSet(score.warnings)));
    warnings.extend(selection_warnings);

    let keys = groups.keys.iter().filter(|_| !fit.spec.group_by.is_empty());
    let labels: Vec<_> = keys.map(|key| key.to_label(game)).collect();
    let formula_inputs = match fit.spec.base {
        Some(_) => OptionalInputs::All,
        None => OptionalInputs::Only(spec.validated.inputs()),
    };
    let formula_sample = if fit.spec.target == CP_NEW {
        &fit.sample[..]
    } else {
        &[]
    };
    let summary = StoredSummary {
        preset: spec.get_unmodified_preset(),
        base: fit.spec.base,
        target: columns.pop().map(str::to_owned),
        inputs: columns.into_iter().map(str::to_owned).collect(),
        rows: Some(rows),
        groups: labels.len(),
        errors: Some(errors),
        baseline: compute_baseline(game, dataset, formula_sample, formula_inputs),
    };
    let details = StoredDetails {
        spec: Some(fit.spec),
        file_name: None,
        headers: dataset.list_headers(),
        test_rows,
        coefficients: fit.regression.as_ref().map_or_default(list_coefficients),
        candidates,
        descent: fit
            .regression
            .and_then(|regression| regression.summary.descent),
        warnings: Vec::new(),
    };
    let sample = build_plot_sample(trainer, spec, &fit.sample, &labels, rows.used);
    let report = StoredReport {
        details,
        sample,
        prior: fit.prior,
    };
    (
        TrainedModel {
            summary,
            predictor: fit.predictor,
            report,
        },
        warnings,
    )
}

fn list_coefficients(
    FinishedRegression {
        summary, labels, ..
    }: &FinishedRegression,
) -> Vec<StoredCoefficient> {
    (summary.coefficients.iter())
        .map(|coefficient| StoredCoefficient {
            group: coefficient
                .group
                .and_then(|group| labels.get(group))
                .cloned(),
            term: coefficient.term.clone(),
            value: coefficient.value,
        })
        .collect()
}

/// Returns the rows that plots show, with a series for each group, or else for each species.
fn build_plot_sample(
    trainer: &Trainer<'_>,
    CandidateSpec { validated, .. }: &CandidateSpec,
    rows: &[ScoredRow],
    labels: &[String],
    row_count: usize,
) -> Sample {
    let (dataset, game) = (trainer.dataset, &trainer.context.game);
    let inputs = validated.inputs().iter().map(String::as_str);
    let is_unused = |name: &&str| {
        *name != validated.spec().target && !validated.inputs().iter().any(|input| input == name)
    };
    let measurements = KnownField::MEASUREMENTS.map(KnownField::as_str);
    let columns: Vec<_> = inputs
        .chain(measurements.into_iter().filter(is_unused))
        .map(|name| (name, dataset.get_numbers(name)))
        .filter(|(_, values)| !values.is_empty())
        .collect();
    let species = dataset
        .get_column(KnownField::Species.as_str())
        .and_then(Column::as_texts);
    let get_label = |row: &ScoredRow| match labels.get(row.group) {
        Some(label) => label.as_str(),
        None => {
            let name = species
                .and_then(|names| names.get(row.row))
                .unwrap_or_default();
            game.resolve_species(name, None, None)
                .map_or(name, |id| &game[id].id)
        }
    };
    Sample::new(rows, row_count, &columns, &get_label)
}
