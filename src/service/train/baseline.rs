//! Compares a fit's held-out error with the formula's and the default model's, on the same rows.
//!
//! For `activate=if_better`, the default is scored as `/predict` answers, and a tie keeps it. Of an
//! evolution that contradicts the default or the formula, only the rows since the change are
//! compared. A calibrated model's rows of species that the tables lack are not compared.

use foldhash::HashMap;
use rayon::prelude::*;

use super::fit::Fit;
use super::formula_row::{OptionalInputs, RowReader};
use super::trainer::Trainer;
use crate::pokemon::GameVersion;
use crate::problem::Problem;
use crate::regression::{BaseModel, sample_indices};
use crate::service::evaluate::DriftDetector;
use crate::service::history::RowHistory;
use crate::service::input::CP_NEW;
use crate::service::model::{Predictor, StoredBaseline};
use crate::service::predict::Batch;

/// Maximum number of rows to compare. It determines each MAE to about 3%.
const MAX_BASELINE_ROWS: usize = 2000;
/// The number of rows on which the better formula is chosen.
const VERSION_SAMPLE_ROWS: usize = 100;
/// Errors that differ by less than this fraction are equal but for rounding.
const TIE_TOLERANCE: f64 = 1e-6;

/// Returns `None` if no formula predicts a held-out row of the fit's sample.
pub(super) fn compute_baseline(trainer: &Trainer<'_>, fit: &Fit<'_>) -> Option<StoredBaseline> {
    if fit.spec.target != CP_NEW {
        return None;
    }
    let inputs = match fit.spec.base {
        Some(_) => OptionalInputs::All,
        None => OptionalInputs::Only(fit.candidate.validated.get_inputs()),
    };
    let (game, reader) = (trainer.game, RowReader::new(trainer, inputs));
    let validated: Vec<_> = fit
        .sample
        .iter()
        .filter_map(|row| Some((row, row.held_out?)))
        .collect();
    // The absolute errors of the formula and of the fit, or `None` where the formula rejects a row.
    let list_errors = |base: BaseModel, max_count| -> Vec<Option<[f64; 2]>> {
        let compute_errors = |index: usize| {
            let (scored, held_out) = validated[index];
            let range = reader
                .read_row(scored.row)?
                .predict(game.get_formula(base.into()))?
                .cp;
            Some([range.estimate.into(), held_out].map(|value| (value - scored.actual).abs()))
        };
        Vec::from_iter(sample_indices(validated.len(), max_count))
            .into_par_iter()
            .map(compute_errors)
            .collect()
    };
    // The 2016 tables lack most species, so they compete on the rows that both versions predict.
    let [current, old] = BaseModel::ALL.map(|base| list_errors(base, VERSION_SAMPLE_ROWS));
    let old_advantage: f64 = (current.iter().zip(&old))
        .filter_map(|(&a, &b)| Some(a?[0] - b?[0]))
        .sum();
    let [current_count, old_count] = [current, old].map(|errors| errors.iter().flatten().count());
    let model = match 2 * old_count >= current_count && (old_advantage > 0.0 || current_count == 0)
    {
        true => BaseModel::Game2016,
        false => BaseModel::Game,
    };
    let errors: Vec<_> = list_errors(model, MAX_BASELINE_ROWS)
        .into_iter()
        .flatten()
        .collect();
    let [mae, fit_mae] = [0, 1]
        .map(|index| errors.iter().map(|pair| pair[index]).sum::<f64>() / errors.len() as f64);
    (!errors.is_empty()).then_some(StoredBaseline {
        model,
        optional_inputs: inputs.list_present(trainer.dataset),
        rows: errors.len(),
        mae,
        fit_mae,
    })
}

/// Returns whether the fit's held-out error is below the default model's. So must its training error
/// be, or a copy of the default could win by the chance of its folds. Of an evolution that
/// contradicts the default or `game`, only the rows since the change count.
pub(super) fn beats_default(trainer: &Trainer<'_>, fit: &Fit<'_>) -> Result<bool, Problem> {
    let &Trainer { game, dataset, .. } = trainer;
    let Some(default) = (trainer.default_predictor).filter(|_| fit.predictor.predicts_cp()) else {
        return Ok(false);
    };
    let formula = Predictor::Formula(GameVersion::Current);
    let batches = [default, &formula]
        .map(|it| Batch::for_default_evaluation(game, it, &dataset.table, dataset.schema));
    let detectors = batches.each_ref().map(|batch| DriftDetector {
        game,
        dataset,
        batch,
    });
    // The default would predict the first stage for a row that is read as a later one.
    let sample = (fit.sample.iter()).filter(|it| !trainer.later_stages.contains_key(&it.row));
    let scored_by_row = HashMap::from_iter(sample.map(|it| (it.row, it)));
    let history = RowHistory::new(game, dataset)?;
    let mut sums = [0.0; 3];
    for (key, rows) in &history.rows_by_evolution {
        let changed_rows = (detectors.iter())
            .filter_map(|it| it.find_changed_rows(key.as_ref()?, rows, &history.is_counted))
            .min_by_key(Vec::len);
        for &row in changed_rows.as_ref().unwrap_or(rows) {
            // After a rebalance, the default can reject a row's inputs as impossible.
            let predict_default = || match batches[0].summarize_row(row) {
                Ok(summary) => Some(summary.estimate.to_interval().value),
                Err(_) => Some(detectors[0].compare_row(key.as_ref()?, row)?.estimate),
            };
            if let Some(scored) = scored_by_row.get(&row)
                && let Some(held_out) = scored.held_out
                && let Some(predicted) = predict_default()
            {
                for (sum, value) in sums.iter_mut().zip([predicted, held_out, scored.fitted]) {
                    *sum += (value - scored.actual).abs();
                }
            }
        }
    }
    let [default_error, held_out_error, training_error] = sums;
    Ok(held_out_error.max(training_error) < (1.0 - TIE_TOLERANCE) * default_error)
}
