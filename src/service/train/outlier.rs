//! Selects and fits a model without the rows that are likely mistyped.
//!
//! A dropped row is restored if a regression on the kept rows predicts it within 10%, and the fit
//! is then repeated. A model that does not predict `cp_new` from `cp` has no formula to screen
//! with: rows far from their held-out prediction are dropped, and the selection is repeated.

use rayon::prelude::*;

use super::Training;
use super::diagnostics::round_significant;
use super::fit::Fit;
use super::report;
use super::selector::select_model;
use super::trainer::Trainer;

use crate::config::presets::CandidateSpec;
use crate::dataset::Column;
use crate::problem::Problem;
use crate::problem::message::{Message, Quoted, message, truncate_text};
use crate::regression::{OutlierPolicy, ScoredRow, Spec};
use crate::service::input::{CP_NEW, Grouping, KnownField, LabelledDataset};
use crate::service::typos::{Finding, GroupScreen, MODEL_TOLERANCE, check_column_order};

/// Maximum number of refits. Each restores the dropped rows that lie on the previous fit's curve.
const MAX_REFIT_COUNT: usize = 4;

/// A row that is likely mistyped.
pub(super) struct Outlier {
    pub row: usize,
    /// The prediction of the other rows; `None` if the row was found by its two CPs.
    predicted: Option<f64>,
}

impl From<&ScoredRow> for Outlier {
    fn from(scored: &ScoredRow) -> Self {
        Self {
            row: scored.row,
            predicted: scored.held_out.or(Some(scored.fitted)),
        }
    }
}

impl Outlier {
    pub fn describe(&self, dataset: &LabelledDataset<'_>, target: &str) -> Message {
        let get_number = |name| {
            dataset
                .get_numbers(name)
                .get(self.row)
                .map_or_default(|&it| it)
        };
        let (line, actual) = (dataset.get_line(self.row), get_number(target));
        if let Some(predicted) = self.predicted {
            return message!(
                large_residual: "Line {line} has {target} {actual}, but the other rows predict {predicted}.",
                line, target = Quoted(target), actual, predicted = round_significant(predicted),
            );
        }
        let species = dataset
            .get_texts(KnownField::Species)
            .and_then(|names| names.get(self.row));
        message!(
            contradicts_formula: "Line {line} has `cp` {cp} and `cp_new` {cp_new}. Neither the game's \
            formula nor the rows around it give that.",
            line, cp = get_number(KnownField::Cp.as_str()), cp_new = actual
        )
        .with_param("species", species.map(|name| truncate_text(name).to_string()))
    }
}

/// Drops the typos in `cp` and `cp_new` before the selection, and restores those on the fitted
/// curve. For other columns only the curve is known, so it drops the outliers of a first fit.
pub(super) fn fit_without_outliers(
    mut trainer: Trainer<'_>,
    candidates: &[CandidateSpec],
) -> Result<Training, Problem> {
    let specs = || {
        candidates
            .iter()
            .map(|candidate| candidate.validated.get_spec())
    };
    let cp = KnownField::Cp.as_str();
    let predicts_from_cp = specs().all(|spec| {
        spec.target == CP_NEW && (spec.per_group.contains_key(cp) || spec.shared.contains_key(cp))
    });
    let drops_outliers = specs().all(|spec| spec.outliers == OutlierPolicy::Drop);
    if drops_outliers && predicts_from_cp {
        apply_screening(&mut trainer, specs())?;
    }
    let mut selection = select_model(&trainer, candidates)?;
    if drops_outliers && !predicts_from_cp && !selection.fit.outliers.is_empty() {
        trainer.outliers = selection.fit.outliers;
        return report::build_model(&trainer, select_model(&trainer, candidates)?);
    }
    for _ in 0..MAX_REFIT_COUNT {
        let mut outliers = std::mem::take(&mut trainer.outliers);
        let is_restored =
            |it: &mut Outlier| is_on_curve(&trainer, &selection.fit, it.row) == Some(true);
        let restored_count = outliers.extract_if(.., is_restored).count();
        trainer.outliers = outliers;
        if restored_count == 0 {
            break;
        }
        selection = select_model(&trainer, candidates)?;
    }
    report::build_model(&trainer, selection)
}

/// Returns `None` unless `fit` is a regression that predicts `row`.
fn is_on_curve(
    &Trainer { game, dataset, .. }: &Trainer<'_>,
    fit: &Fit<'_>,
    row: usize,
) -> Option<bool> {
    let model = &fit.predictor.as_regression()?.fit;
    let grouping = Grouping::new(&fit.spec.group_by, dataset.schema);
    let key = grouping
        .read_group_key(dataset.get_row(row).ok()?, game)
        .ok()?;
    let inputs = Vec::from_iter(
        model
            .get_inputs()
            .iter()
            .map(|name| dataset.get_numbers(name)[row]),
    );
    let predicted = model.predict_interval(fit.groups.keys.binary_search(&key).ok()?, &inputs)?;
    let ratio = dataset.get_numbers(CP_NEW)[row] / predicted.value;
    Some((MODEL_TOLERANCE.recip()..=MODEL_TOLERANCE).contains(&ratio))
}

/// Sets the outliers and later stages of `trainer`. It compares rows within the finest groups of any
/// spec, and within species if there is that column. Fails if an upload has its two CPs swapped.
fn apply_screening<'a>(
    trainer: &mut Trainer<'_>,
    specs: impl Iterator<Item = &'a Spec>,
) -> Result<(), Problem> {
    let Trainer { game, dataset, .. } = *trainer;
    let mut group_by: Vec<_> = specs.flat_map(|spec| spec.group_by.clone()).collect();
    group_by.push(KnownField::Species.as_str().to_owned());
    group_by.retain(|name| {
        dataset
            .get_column(name)
            .and_then(Column::as_texts)
            .is_some()
    });
    group_by.sort_unstable();
    group_by.dedup();
    let columns: Vec<_> = Grouping::list_required_columns(&group_by)
        .chain([KnownField::Cp.as_str(), CP_NEW])
        .collect();
    // A candidate that needs these groups reports the error itself.
    let Ok(groups) = trainer.group_rows_by(&group_by, &trainer.mark_counted_rows(&columns)) else {
        return Ok(());
    };
    let rows_by_group = groups.list_rows_by_time(dataset.read_times()?);
    let is_by_species = groups.is_by_species();
    let screens: Vec<_> = (groups.keys.par_iter().zip(&rows_by_group))
        .map(|(key, rows)| GroupScreen::new(game, dataset, is_by_species.then_some(key), rows))
        .collect();
    // Stored rows come from many uploads, none of which may fail the training.
    if !trainer.is_stored {
        check_column_order(&screens)?;
    }
    let findings = (screens.par_iter().zip(&rows_by_group)).flat_map_iter(|(screen, rows)| {
        (rows.iter().enumerate())
            .filter_map(|(index, &row)| Some((row, screen.classify_row(index)?)))
    });
    for (row, finding) in findings.collect::<Vec<_>>() {
        match finding {
            Finding::Typo => trainer.outliers.push(Outlier {
                row,
                predicted: None,
            }),
            Finding::LaterStage(species) => {
                trainer.later_stages.insert(row, species);
                trainer.last_groups.take();
            }
        }
    }
    trainer.outliers.sort_unstable_by_key(|outlier| outlier.row);
    Ok(())
}
