//! Calibrates the formula: learns its prior, and finds the species whose rows contradict it.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::diagnostics::detect_duplicates;
use super::fit::{Fit, fit_regression};
use super::formula_row::{FormulaRow, OptionalInputs};
use super::groups::RowGroups;
use super::trainer::Trainer;
use super::typos::MIN_SUPPORT_FRACTION;
use crate::config::presets::CandidateSpec;
use crate::plot::{PriorBin, PriorHistograms};
use crate::pokemon::{Game, GameVersion, Prior};
use crate::problem::message::{List, Quoted, message};
use crate::problem::{Code, Problem, Warning, WarningCode};
use crate::regression::{
    BaseModel, CandidateScore, MetricsAccumulator, ScoredRow, hash_integer, sample_indices,
};
use crate::service::input::{CP_NEW, KnownField, LabelledDataset};
use crate::service::model::{CalibratedPredictor, MIN_PUBLIC_GROUP_ROWS, Predictor, StoredErrors};

/// Maximum number of rows from which the prior is learned and the errors are measured.
const MAX_CALIBRATION_ROWS: usize = 4000;
/// The number of rows of a large group that are compared with the formula.
const MIN_CHECKED_ROWS_PER_GROUP: usize = 12;
/// The number of rows on which the versions of the formula are compared.
const VERSION_SAMPLE_ROWS: usize = 200;
const FOLD_COUNT: usize = 5;

pub(super) struct Calibrator<'a> {
    game: &'a Game,
    dataset: &'a LabelledDataset<'a>,
    base: BaseModel,
    version: GameVersion,
}

struct LearnedPrior {
    prior: Prior,
    /// The sampled rows that the formula predicts.
    sample: Vec<ScoredRow>,
    /// The fraction of the sampled rows whose two CPs the formula can give.
    agreeing_fraction: f64,
    duplicate_rows: Vec<usize>,
}

impl<'a> Calibrator<'a> {
    pub fn new(&Trainer { game, dataset, .. }: &Trainer<'a>, base: BaseModel) -> Self {
        Self {
            game,
            dataset,
            base,
            version: base.into(),
        }
    }

    /// Fits a regression to the groups that contradict the formula, and the prior to the others.
    /// The errors are those of a uniform sample of both.
    pub fn fit_candidate<'c>(
        &self,
        trainer: &Trainer<'_>,
        candidate: &'c CandidateSpec,
        is_usable: &[bool],
    ) -> Result<Fit<'c>, Problem> {
        let (groups, model) = (
            trainer.group_rows(candidate, is_usable)?,
            self.version.get_model_id(),
        );
        let is_regression_group = self.mark_regression_groups(&groups);
        let is_regression_row =
            |row: usize| is_regression_group.get(groups.group_by_row[row] as usize) == Some(&true);
        let (regression_rows, formula_rows): (Vec<_>, Vec<_>) =
            sample_usable_rows(is_usable, MAX_CALIBRATION_ROWS)
                .partition(|&row| is_regression_row(row));
        let learned = self.learn_prior(&formula_rows, &groups);
        let mut sample = learned.sample;
        let mut warnings = Vec::from_iter(detect_duplicates(self.dataset, &learned.duplicate_rows));
        let mut spec = candidate.validated.spec().clone();
        let (mut regression, mut coefficients, mut descent) = (None, Vec::new(), None);
        if is_regression_group.contains(&true) {
            let subset = Vec::from_iter((0..is_usable.len()).map(is_regression_row));
            let fit = fit_regression(trainer, candidate, &subset)?;
            let indices = sample_indices(fit.sample.len(), regression_rows.len());
            sample.extend(indices.map(|index| ScoredRow {
                group: groups.group_by_row[fit.sample[index].row] as usize,
                ..fit.sample[index]
            }));
            let labels = fit.groups.list_labels(self.game);
            let message = message!(
                "The rows of {groups} contradict `{model}`, as after a rebalance, so a regression predicts them.",
                groups = List::with_and(labels.iter().map(|label| Quoted(label))),
                model,
            );
            warnings.push(Warning::new(WarningCode::FormulaContradicted, message));
            warnings.extend(fit.warnings);
            (spec, coefficients, descent) = (fit.spec, fit.coefficients, fit.descent);
            if let Predictor::Regression(predictor) = fit.predictor {
                regression = Some(*predictor);
            }
        }
        sample.sort_by_key(|row| row.group);
        let compute_metrics = |get_prediction: fn(&ScoredRow) -> Option<f64>| {
            let pairs = sample
                .iter()
                .filter_map(|row| Some((row.actual, get_prediction(row)?)));
            let (actual, predicted): (Vec<_>, Vec<_>) = pairs.unzip();
            MetricsAccumulator::from_predictions(&actual, &predicted).compute_metrics()
        };
        let train = compute_metrics(|row| Some(row.fitted)).ok_or_else(|| {
            let message = message!(no_formula_rows: "`{model}` can predict none of the rows, and no \
                species has the 3 distinct CPs that a regression in its place requires.", model);
            Problem::new(Code::TooFewRows, message)
        })?;
        let validation = compute_metrics(|row| row.held_out);
        let prior = build_prior_histograms(self.game.get_prior(), &learned.prior);
        let predictor = Predictor::Calibrated(Box::new(CalibratedPredictor {
            base: self.base,
            prior: learned.prior,
            corrections: Default::default(),
            regression,
            columns: spec.columns.clone(),
        }));
        let errors = StoredErrors {
            train,
            validation,
            test: trainer.compute_test_metrics(&predictor),
        };
        Ok(Fit {
            candidate,
            score: CandidateScore {
                validation_mae: validation.map(|metrics| metrics.mae),
                weight_count: coefficients.len(),
                max_abs_target: sample
                    .iter()
                    .fold(0.0, |max, row| row.actual.abs().max(max)),
                ..CandidateScore::default()
            },
            errors,
            errors_by_lambda: vec![(spec.lambda.as_fixed().unwrap_or_default(), errors)],
            spec,
            groups,
            predictor,
            sample,
            coefficients,
            descent,
            outliers: Vec::new(),
            warnings,
            prior: Some(prior),
            agreeing_fraction: Some(learned.agreeing_fraction),
        })
    }

    fn read_row(&self, row: usize) -> Option<FormulaRow> {
        FormulaRow::read(self.dataset, self.game, row, OptionalInputs::All)
    }

    fn agrees_with_formula(&self, row: usize) -> bool {
        self.read_row(row)
            .is_some_and(|row| row.agrees_with_formula(self.game, self.version))
    }

    /// Returns a row's two CPs as one integer.
    fn get_cp_key(&self, row: usize) -> u64 {
        let [cp, cp_new] =
            [KnownField::Cp.as_str(), CP_NEW].map(|name| self.dataset.get_numbers(name)[row]);
        cp.to_bits() ^ cp_new.to_bits().rotate_left(32)
    }

    /// Counts the rows of a fixed sample that agree with the formula.
    pub fn count_agreeing_rows(&self, is_usable: &[bool]) -> usize {
        sample_usable_rows(is_usable, VERSION_SAMPLE_ROWS)
            .filter(|&row| self.agrees_with_formula(row))
            .count()
    }

    /// Returns, for each group, whether a regression replaces the formula: if it has enough distinct
    /// CPs, and it or another branch of its species contradicts the formula.
    fn mark_regression_groups(&self, groups: &RowGroups) -> Vec<bool> {
        let samples = groups
            .sample_rows(MIN_CHECKED_ROWS_PER_GROUP.max(MAX_CALIBRATION_ROWS / groups.keys.len()));
        let cps = self.dataset.get_numbers(KnownField::Cp.as_str());
        let has_enough_rows = |rows: &[usize]| {
            HashSet::from_iter(rows.iter().map(|&row| cps[row].to_bits())).len()
                >= MIN_PUBLIC_GROUP_ROWS
        };
        let is_contradicted = |rows: &Vec<usize>| {
            let contradicting: Vec<_> = rows
                .iter()
                .copied()
                .filter(|&row| !self.agrees_with_formula(row))
                .collect();
            contradicting.len() as f64 >= MIN_SUPPORT_FRACTION * rows.len() as f64
                && has_enough_rows(&contradicting)
        };
        let contradicted_species: HashSet<&str> = (groups.keys.par_iter().zip(&samples))
            .filter(|(_, rows)| is_contradicted(rows))
            .map(|(key, _)| key.values.as_str())
            .collect();
        (groups.keys.iter().zip(&samples))
            .map(|(key, rows)| {
                contradicted_species.contains(key.values.as_str()) && has_enough_rows(rows)
            })
            .collect()
    }

    /// Splits `rows` into originals and copies. If the median row occurs n times, the log was pasted
    /// n times, so only one in n of each set of equal rows is an original.
    fn split_duplicates(&self, rows: &[usize], groups: &RowGroups) -> (Vec<usize>, Vec<usize>) {
        let get_key = |row: usize| (groups.group_by_row[row], self.get_cp_key(row));
        let mut counts = HashMap::<_, usize>::default();
        rows.iter()
            .for_each(|&row| *counts.entry(get_key(row)).or_default() += 1);
        let mut sorted_counts = Vec::from_iter(counts.values().copied());
        sorted_counts.sort_unstable();
        let median = sorted_counts
            .get(sorted_counts.len() / 2)
            .copied()
            .unwrap_or(1);
        counts
            .values_mut()
            .for_each(|count| *count = ((*count + median / 2) / median).max(1));
        rows.iter().partition(|&&row| {
            let remaining = counts.entry(get_key(row)).or_default();
            std::mem::replace(remaining, remaining.saturating_sub(1)) > 0
        })
    }

    /// Learns the prior from `rows`, and cross-validates it. Equal rows are in the same fold.
    fn learn_prior(&self, rows: &[usize], groups: &RowGroups) -> LearnedPrior {
        let Self { game, version, .. } = *self;
        let (rows, duplicate_rows) = self.split_duplicates(rows, groups);
        let get_fold = |row: usize| hash_integer(self.get_cp_key(row)) as usize % FOLD_COUNT;
        let formula_rows: Vec<_> = rows
            .par_iter()
            .filter_map(|&row| self.read_row(row))
            .collect();
        let evidence: Vec<_> = (formula_rows.par_iter())
            .filter_map(|row| Some((get_fold(row.index), row.find_evidence(game, version)?)))
            .collect();
        let learn_without = |held_out_fold: usize| {
            let included = evidence.iter().filter(|(fold, _)| *fold != held_out_fold);
            game.get_prior()
                .learn_from(included.map(|(_, evidence)| evidence))
        };
        let (prior, fold_priors): (_, Vec<_>) = rayon::join(
            || learn_without(FOLD_COUNT),
            || (0..FOLD_COUNT).into_par_iter().map(learn_without).collect(),
        );
        let score_row = |row: &FormulaRow| {
            let (fold, range) = (get_fold(row.index), row.predict_cp(game, version, &prior)?);
            let scored = ScoredRow {
                row: row.index,
                group: groups.group_by_row[row.index] as usize,
                fold,
                actual: row.cp_new,
                fitted: range.estimate.into(),
                held_out: row
                    .predict_cp(game, version, &fold_priors[fold])
                    .map(|range| range.estimate.into()),
            };
            Some((scored, row.is_in_range(range)))
        };
        let (sample, agreements): (Vec<_>, Vec<_>) =
            formula_rows.par_iter().filter_map(score_row).unzip();
        let agreeing_count = agreements.into_iter().filter(|&agrees| agrees).count();
        LearnedPrior {
            prior,
            sample,
            duplicate_rows,
            agreeing_fraction: agreeing_count as f64 / rows.len().max(1) as f64,
        }
    }
}

/// Returns at most `max_count` of the rows for which `is_usable` is set, in ascending order.
fn sample_usable_rows(is_usable: &[bool], max_count: usize) -> impl Iterator<Item = usize> {
    let mut rows = (0..is_usable.len()).filter(|&row| is_usable[row]);
    let mut next_rank = 0;
    sample_indices(rows.clone().count(), max_count)
        .filter_map(move |rank| rows.nth(rank - std::mem::replace(&mut next_rank, rank + 1)))
}

fn build_prior_histograms(initial: &Prior, learned: &Prior) -> PriorHistograms {
    let build_bins = |list_probabilities: fn(&Prior) -> Vec<(f64, f64)>| {
        let pairs = list_probabilities(initial)
            .into_iter()
            .zip(list_probabilities(learned));
        pairs
            .map(|((value, initial), (_, learned))| PriorBin {
                value,
                initial,
                learned,
            })
            .collect()
    };
    PriorHistograms {
        levels: build_bins(Prior::list_level_probabilities),
        iv_sums: build_bins(Prior::list_iv_sum_probabilities),
    }
}
