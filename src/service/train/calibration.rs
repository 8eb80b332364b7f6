//! Calibrates the formula: learns its prior, and corrects the steps that the rows contradict.
//!
//! Each row has a set of levels and IVs that give both its CPs. Expectation-maximisation over these
//! sets fits histograms of level and of IV sum, smoothed by the default prior with the weight of 30
//! rows. Lucky rows and those of a corrected step are excluded. The prior moves an estimate only
//! within the formula's range.
//!
//! The prior and the errors use an even sample of the rows, with all their optional inputs. A row
//! whose optional inputs match no level and IVs counts by its CP alone. The prior and the factors
//! are cross-validated with equal rows in one fold; which steps are corrected is decided once,
//! outside the folds.
//!
//! The test `reference::training` in `tests/api` prints the gain on real scans.

use std::collections::BTreeSet;

use itertools::izip;
use rayon::prelude::*;

use super::corrections::{Change, find_changes, fit_plain_ratios};
use super::diagnostics::detect_duplicates;
use super::fit::Fit;
use super::formula_row::{FormulaRow, OptionalInputs, RowReader};
use super::trainer::Trainer;
use crate::config::presets::CandidateSpec;
use crate::plot::{PriorBin, PriorHistograms};
use crate::pokemon::{Formula, Level, Prior};
use crate::problem::message::{Count, message};
use crate::problem::{Code, Problem, Warning, WarningCode};
use crate::regression::{
    BaseModel, CandidateScore, MetricsAccumulator, RegressionMetrics, ScoredRow, TrainingData,
    find_duplicates, hash_integer, sample_indices,
};
use crate::service::input::LabelledDataset;
use crate::service::model::{CalibratedPredictor, Predictor, StoredErrors};
use crate::service::warning::truncate_warnings;

/// Maximum number of rows from which the prior is learned and the errors are measured.
const MAX_CALIBRATION_ROWS: usize = 4000;
const FOLD_COUNT: usize = 5;

/// The prior and the errors come from a uniform sample of the rows, without duplicates and the
/// rows before a change. It includes each change's latest rows, however rare they are.
pub(super) fn fit_calibrated<'c>(
    trainer: &Trainer<'_>,
    candidate: &'c CandidateSpec,
    base: BaseModel,
    is_usable: &[bool],
) -> Result<Fit<'c>, Problem> {
    let (game, spec) = (trainer.game, candidate.validated.get_spec());
    let (formula, groups) = (
        game.get_formula(base.into()),
        trainer.group_rows(candidate, is_usable)?,
    );
    let reader = RowReader::new(trainer, OptionalInputs::All);
    let (changes, old_rows) = find_changes(
        RowReader::new(trainer, OptionalInputs::Only(&[])),
        formula,
        &groups,
    )?;
    let [cps, new_cps] = trainer.dataset.get_cps();
    let data = TrainingData {
        inputs: vec![cps],
        target: new_cps,
        groups: &groups.group_by_row,
    };
    let sizes = Vec::from_iter(groups.rows_by_group.iter().map(Vec::len));
    let duplicate_rows = Vec::from_iter(find_duplicates(&data, &sizes).iter().map(|it| it.row));
    let mut is_current = is_usable.to_vec();
    old_rows
        .iter()
        .chain(&duplicate_rows)
        .for_each(|&row| is_current[row] = false);
    let changed_rows = changes.iter().flat_map(Change::iter_latest_rows);
    let sampled_rows = sample_usable_rows(&is_current, MAX_CALIBRATION_ROWS)
        .chain(changed_rows.filter(|&row| is_current[row]));
    let rows: Vec<_> = BTreeSet::from_iter(sampled_rows)
        .into_par_iter()
        .filter_map(|row| reader.read_row(row))
        .collect();

    // Equal rows are in the same fold.
    let get_fold = |row: usize| {
        hash_integer(cps[row].to_bits() ^ new_cps[row].to_bits().rotate_left(32)) as usize
            % FOLD_COUNT
    };
    let ratios = fit_plain_ratios(trainer.dataset, formula, &groups);
    let build_predictor = |prior, held_out_fold| {
        let corrections = changes.iter().filter_map(|change| {
            change.to_correction(formula, |row| Some(get_fold(row)) != held_out_fold)
        });
        CalibratedPredictor {
            base,
            prior,
            corrections: Vec::from_iter(corrections.chain(ratios.clone())).into(),
            columns: spec.columns.clone(),
        }
    };
    let corrected = build_predictor(game.get_prior().clone(), None);
    let is_corrected = |row: &FormulaRow| {
        !changes.is_empty()
            && row
                .predict(corrected.get_formula(game))
                .is_some_and(|it| it.coverage.is_some())
    };
    let evidence: Vec<_> = (rows.par_iter().filter(|row| !is_corrected(row)))
        .filter_map(|row| Some((get_fold(row.index), row.find_evidence(formula)?)))
        .collect();
    let learn_without = |held_out_fold| {
        let included = evidence
            .iter()
            .filter(|&&(fold, _)| Some(fold) != held_out_fold);
        build_predictor(
            game.get_prior().learn_from(included.map(|(_, it)| it)),
            held_out_fold,
        )
    };
    let (calibrated, fold_predictors): (_, Vec<_>) = rayon::join(
        || learn_without(None),
        || {
            (0..FOLD_COUNT)
                .into_par_iter()
                .map(Some)
                .map(learn_without)
                .collect()
        },
    );

    let score_row = |row: &FormulaRow| {
        let fold = get_fold(row.index);
        let [fitted, held_out] = [&calibrated, &fold_predictors[fold]]
            .map(|predictor| Some(row.predict(predictor.get_formula(game))?.cp.estimate.into()));
        Some(ScoredRow {
            row: row.index,
            group: data.groups[row.index] as usize,
            fold,
            actual: row.cp_new,
            fitted: fitted?,
            held_out,
        })
    };
    let mut sample: Vec<_> = rows.par_iter().filter_map(score_row).collect();
    sample.sort_by_key(|row| row.group);
    let train = compute_metrics(&sample, |row| Some(row.fitted)).ok_or_else(|| {
        let message = message!(no_formula_rows: "`{model}` can predict none of the rows.",
            model = formula.version.get_model_id());
        Problem::new(Code::TooFewRows, message)
    })?;
    let validation = compute_metrics(&sample, |row| row.held_out);
    let prior = build_prior_histograms([game.get_prior(), &calibrated.prior]);
    let uncorrected =
        describe_uncorrected_rows(trainer.dataset, &rows, calibrated.get_formula(game));
    let predictor = Predictor::Calibrated(Box::new(calibrated));
    let errors = StoredErrors {
        train,
        validation,
        test: trainer.compute_test_metrics(&predictor),
    };
    let mut warnings = truncate_warnings(
        changes.iter().map(|change| change.describe(reader)),
        Count(changes.len(), "corrected step"),
    );
    warnings.extend(uncorrected);
    warnings.extend(detect_duplicates(trainer.dataset, &duplicate_rows));
    Ok(Fit {
        candidate,
        score: CandidateScore {
            validation_mae: validation.map(|metrics| metrics.mae),
            weight_count: changes.len(),
            max_abs_target: sample
                .iter()
                .fold(0.0, |max, row| row.actual.abs().max(max)),
            ..CandidateScore::default()
        },
        errors,
        errors_by_lambda: vec![(spec.lambda.as_fixed().unwrap_or_default(), errors)],
        spec: spec.clone(),
        groups,
        predictor,
        sample,
        coefficients: Vec::new(),
        descent: None,
        outliers: Vec::new(),
        warnings,
        prior: Some(prior),
    })
}

/// Reports the `rows` that are outside the range of `formula`, where it has no correction.
fn describe_uncorrected_rows(
    dataset: &LabelledDataset<'_>,
    rows: &[FormulaRow],
    formula: Formula<'_>,
) -> Option<Warning> {
    let is_uncorrected = |row: &&FormulaRow| {
        let range = match row.predict(formula) {
            Some(prediction) => prediction.coverage.is_none().then_some(prediction.cp),
            None => row.predict_from_cp(formula).map(|(_, range)| range),
        };
        range.is_some_and(|it| !(f64::from(it.low)..=f64::from(it.high)).contains(&row.cp_new))
    };
    let rows: Vec<_> = rows.par_iter().filter(is_uncorrected).collect();
    let line = dataset.get_line(rows.first()?.index);
    let message = message!(
        "The formula's range misses {row_count}, from line {line}, without a correction. A \
        correction takes the latest rows of three reporters or distinct CPs, with one evolved species.",
        row_count = Count(rows.len(), "sampled row"),
        line,
    );
    Some(Warning::new(WarningCode::UncorrectedRows, message).with_line(line))
}

fn compute_metrics(
    sample: &[ScoredRow],
    get_prediction: fn(&ScoredRow) -> Option<f64>,
) -> Option<RegressionMetrics> {
    let pairs = sample
        .iter()
        .filter_map(|row| Some((row.actual, get_prediction(row)?)));
    let (actual, predicted): (Vec<_>, Vec<_>) = pairs.unzip();
    MetricsAccumulator::from_predictions(&actual, &predicted).compute_metrics()
}

/// Returns at most `max_count` of the rows for which `is_usable` is set, in ascending order.
fn sample_usable_rows(is_usable: &[bool], max_count: usize) -> impl Iterator<Item = usize> {
    let mut rows = (0..is_usable.len()).filter(|&row| is_usable[row]);
    let mut next_rank = 0;
    sample_indices(rows.clone().count(), max_count)
        .filter_map(move |rank| rows.nth(rank - std::mem::replace(&mut next_rank, rank + 1)))
}

/// Takes the initial and the learned prior.
fn build_prior_histograms(priors: [&Prior; 2]) -> PriorHistograms {
    let to_bin = |(value, initial, learned)| PriorBin {
        value,
        initial,
        learned,
    };
    let [initial_levels, learned_levels] = priors.map(Prior::compute_level_probabilities);
    let [initial_sums, learned_sums] = priors.map(Prior::compute_iv_sum_probabilities);
    let (levels, sums) = (Level::list_all().map(Level::to_f64), (0..).map(f64::from));
    PriorHistograms {
        levels: izip!(levels, initial_levels, learned_levels)
            .map(to_bin)
            .collect(),
        iv_sums: izip!(sums, initial_sums, learned_sums)
            .map(to_bin)
            .collect(),
    }
}
