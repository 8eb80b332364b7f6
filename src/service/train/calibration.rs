//! Calibrates the formula: learns its prior, and finds the species whose rows contradict it.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::formula_row::{FormulaRow, OptionalInputs};
use super::groups::RowGroups;
use super::typos::MIN_SUPPORT_FRACTION;
use crate::plot::{PriorBin, PriorHistograms};
use crate::pokemon::{Game, GameVersion, Prior};
use crate::regression::{ScoredRow, hash_integer, sample_indices};
use crate::service::input::{CP_NEW, KnownField, LabelledDataset};
use crate::service::model::MIN_PUBLIC_GROUP_ROWS;

/// Maximum number of rows from which the prior is learned and the errors are measured.
pub(super) const MAX_CALIBRATION_ROWS: usize = 4000;
/// The number of rows of a large group that are compared with the formula.
const MIN_CHECKED_ROWS_PER_GROUP: usize = 12;
/// The number of rows on which the versions of the formula are compared.
const VERSION_SAMPLE_ROWS: usize = 200;
const FOLD_COUNT: usize = 5;

pub(super) struct Calibrator<'a> {
    pub game: &'a Game,
    pub dataset: &'a LabelledDataset<'a>,
    pub version: GameVersion,
}

pub(super) struct LearnedPrior {
    pub prior: Prior,
    /// The sampled rows that the formula predicts.
    pub sample: Vec<ScoredRow>,
    /// The fraction of the sampled rows whose two CPs the formula can give.
    pub agreeing_fraction: f64,
    pub duplicate_rows: Vec<usize>,
}

impl Calibrator<'_> {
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
    pub fn mark_regression_groups(&self, groups: &RowGroups) -> Vec<bool> {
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
    pub fn learn_prior(&self, rows: &[usize], groups: &RowGroups) -> LearnedPrior {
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
pub(super) fn sample_usable_rows(
    is_usable: &[bool],
    max_count: usize,
) -> impl Iterator<Item = usize> {
    let mut rows = (0..is_usable.len()).filter(|&row| is_usable[row]);
    let mut next_rank = 0;
    sample_indices(rows.clone().count(), max_count)
        .filter_map(move |rank| rows.nth(rank - std::mem::replace(&mut next_rank, rank + 1)))
}

pub(super) fn build_prior_histograms(initial: &Prior, learned: &Prior) -> PriorHistograms {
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
