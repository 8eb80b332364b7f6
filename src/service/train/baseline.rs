//! Compares a fit's held-out error with the formula's, on the same rows and inputs.

use rayon::prelude::*;

use super::fit::Fit;
use super::formula_row::{OptionalInputs, RowReader};
use super::trainer::Trainer;
use crate::regression::{BaseModel, sample_indices};
use crate::service::input::CP_NEW;
use crate::service::model::StoredBaseline;

/// Maximum number of rows to compare. It determines each MAE to about 3%.
const MAX_BASELINE_ROWS: usize = 2000;
/// The number of rows on which the better formula is chosen.
const VERSION_SAMPLE_ROWS: usize = 100;

/// Returns `None` if no formula predicts a held-out row of the fit's sample.
pub(super) fn compute_baseline(trainer: &Trainer<'_>, fit: &Fit<'_>) -> Option<StoredBaseline> {
    if fit.spec.target != CP_NEW {
        return None;
    }
    let inputs = match fit.spec.base {
        Some(_) => OptionalInputs::All,
        None => OptionalInputs::Only(fit.candidate.validated.inputs()),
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
