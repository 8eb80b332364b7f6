//! Builds the model to store, with its report, from the selected fit.

use super::Training;
use super::baseline::{beats_default, compute_baseline};
use super::data_warnings::collect_data_warnings;
use super::fit::Fit;
use super::groups::list_required_columns;
use super::outlier::Outlier;
use super::selector::Selection;
use super::trainer::Trainer;
use crate::plot::Sample;
use crate::problem::message::{Count, message};
use crate::problem::{Problem, Warning, WarningCode};
use crate::regression::ScoredRow;
use crate::service::history::{MAX_ROWS_PER_EVOLUTION, MIN_TOTAL_LIMIT};
use crate::service::input::KnownField;
use crate::service::model::{
    RowCounts, StoredDetails, StoredErrors, StoredReport, StoredSummary, TrainedModel,
};
use crate::service::warning::{CompleteRows, MAX_LISTED_COUNT, truncate_warnings};

/// Maximum number of dropped rows whose line numbers are reported.
const MAX_LISTED_OUTLIER_LINES: usize = 1000;

/// Fails if the model cannot be scored on the test set.
pub(super) fn build_model(
    trainer: &Trainer<'_>,
    selection: Selection<'_>,
) -> Result<Training, Problem> {
    let (dataset, fit) = (trainer.dataset, selection.fit);
    let test_score = trainer.score_test_set(&fit.predictor)?;
    let mut columns = list_required_columns(&fit.candidate.validated);
    let rows = CompleteRows::new(dataset, &columns, "data");
    let outliers: Vec<_> = (trainer.outliers.iter())
        .filter(|outlier| rows.is_complete[outlier.row])
        .collect();
    let excess_rows = Vec::from_iter(
        (0..rows.is_complete.len())
            .filter(|&row| rows.is_complete[row] && !trainer.is_counted[row]),
    );
    let used = rows.is_complete.len() - rows.skipped_count - excess_rows.len() - outliers.len();
    let beats_default = beats_default(trainer, &fit)?;
    let summary = StoredSummary {
        preset: fit.candidate.get_unmodified_preset(),
        base: fit.spec.base,
        target: columns.pop().map(str::to_owned),
        inputs: columns.into_iter().map(str::to_owned).collect(),
        rows: Some(RowCounts {
            used,
            skipped: rows.skipped_count,
            outliers: outliers.len(),
        }),
        groups: fit.groups.list_labels(trainer.game).len(),
        errors: Some(StoredErrors {
            test: test_score.as_ref().and_then(|score| score.metrics),
            ..fit.errors
        }),
        baseline: compute_baseline(trainer, &fit),
    };
    let sample = build_plot_sample(trainer, &fit, used);
    let (test_rows, test_warnings) = test_score.map(|score| (score.rows, score.warnings)).unzip();
    let warnings = [
        rows.describe_skipped_rows(),
        Vec::from_iter(describe_excess_rows(trainer, &excess_rows)),
        describe_dropped_rows(trainer, &outliers, &fit.spec.target),
        collect_data_warnings(trainer, &fit, &rows),
        fit.warnings,
        test_warnings.unwrap_or_default(),
        selection.warnings,
    ];
    let details = StoredDetails {
        spec: Some(fit.spec),
        file_name: None,
        headers: dataset.list_headers(),
        sheet: dataset.table.sheet.clone(),
        test_rows,
        coefficients: fit.coefficients,
        candidates: selection.candidates,
        descent: fit.descent,
        warnings: warnings.concat(),
    };
    let model = TrainedModel {
        summary,
        predictor: fit.predictor,
        report: StoredReport {
            details,
            sample,
            prior: fit.prior,
        },
    };
    Ok(Training {
        model,
        beats_default,
    })
}

fn describe_excess_rows(trainer: &Trainer<'_>, rows: &[usize]) -> Option<Warning> {
    let line = trainer.dataset.get_line(*rows.first()?);
    let message = message!(
        "The fit omits {row_count}, from line {line}. It uses a reporter's latest \
        {max_per_evolution} rows of each evolution, and in total {max_total} or as many as another reporter has.",
        row_count = Count(rows.len(), "row"),
        line,
        max_per_evolution = MAX_ROWS_PER_EVOLUTION,
        max_total = MIN_TOTAL_LIMIT,
    );
    Some(Warning::new(WarningCode::ReporterLimit, message).with_line(line))
}

fn describe_dropped_rows(
    trainer: &Trainer<'_>,
    outliers: &[&Outlier],
    target: &str,
) -> Vec<Warning> {
    let get_line = |outlier: &&Outlier| trainer.dataset.get_line(outlier.row);
    let warnings = outliers.iter().map(|outlier| {
        let message = outlier
            .describe(trainer.dataset, target)
            .with_sentence(message!(
                "It was dropped. Correct it, or set `outliers` to `keep`."
            ))
            .with_param("dropped", true);
        Warning::new(WarningCode::Outlier, message).with_line(get_line(outlier))
    });
    let mut warnings = truncate_warnings(warnings, Count(outliers.len(), "dropped row"));
    if let Some(total) = warnings.get_mut(MAX_LISTED_COUNT) {
        let lines = outliers.iter().map(get_line).take(MAX_LISTED_OUTLIER_LINES);
        total.params.insert("lines".to_owned(), lines.collect());
    }
    warnings
}

/// Returns the rows that plots show, with a series for each group, or else for each species.
fn build_plot_sample(
    &Trainer { game, dataset, .. }: &Trainer<'_>,
    fit: &Fit<'_>,
    row_count: usize,
) -> Sample {
    let (validated, labels) = (&fit.candidate.validated, fit.groups.list_labels(game));
    let inputs = validated.get_inputs().iter().map(String::as_str);
    let is_unused = |name: &&str| {
        *name != validated.get_spec().target
            && !validated.get_inputs().iter().any(|input| input == name)
    };
    let measurements = KnownField::MEASUREMENTS.map(KnownField::as_str);
    let columns: Vec<_> = inputs
        .chain(measurements.into_iter().filter(is_unused))
        .map(|name| (name, dataset.get_numbers(name)))
        .filter(|(_, values)| !values.is_empty())
        .collect();
    let species = dataset.get_texts(KnownField::Species);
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
    Sample::new(&fit.sample, row_count, &columns, &get_label)
}
