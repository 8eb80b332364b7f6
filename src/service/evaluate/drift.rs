//! Tests whether the latest rows of an evolution contradict a model.
//!
//! It is the test for a correction, without likely typos and rows of later stages. The metrics
//! beside it include every row of every reporter.

use crate::pokemon::{CpRange, Game, GameVersion, RawObservation};
use crate::service::contradiction::{Outcome, Source, find_contradiction};
use crate::service::input::{GroupKey, LabelledDataset};
use crate::service::predict::{self, Batch, Estimate};
use crate::service::typos::GroupScreen;

/// The number of an evolution's latest counted rows that are tested.
const MAX_TESTED_ROWS: usize = 200;
/// A fitted range misses a tenth of the rows by design, so a row must be this much further out.
const FITTED_RANGE_MULTIPLE: f64 = 2.0;

pub struct DriftDetector<'a> {
    pub game: &'a Game,
    pub dataset: &'a LabelledDataset<'a>,
    pub batch: &'a Batch<'a>,
}

impl DriftDetector<'_> {
    /// Returns the rows since the last change, or `None` if the model agrees with the latest `rows`.
    /// `rows` must be in chronological order. As in training, typos and later stages do not count.
    pub fn find_changed_rows(
        &self,
        key: &GroupKey,
        rows: &[usize],
        is_counted: &[bool],
    ) -> Option<Vec<usize>> {
        let [cps, new_cps] = self.dataset.get_cps();
        let is_tested = |&row: &usize| {
            is_counted[row] && [cps, new_cps].iter().all(|it| it.get(row) > Some(&0.0))
        };
        let mut latest = Vec::from_iter(
            rows.iter()
                .copied()
                .rev()
                .filter(is_tested)
                .take(MAX_TESTED_ROWS),
        );
        latest.reverse();
        let screen = GroupScreen::new(self.game, self.dataset, Some(key), &latest);
        let (mut rows, outcomes): (Vec<_>, Vec<_>) = (latest.iter().enumerate())
            .filter(|&(index, _)| screen.classify_row(index).is_none())
            .filter_map(|(_, &row)| Some((row, self.compare_row(key, row)?)))
            .unzip();
        Some(rows.split_off(find_contradiction(&outcomes)?.start))
    }

    /// As in training, a formula gets the CP alone, and an impossible CP has the typical ratio.
    pub fn compare_row(&self, key: &GroupKey, row: usize) -> Option<Outcome> {
        let [cp, actual] =
            (self.dataset.get_cps()).map(|cps| cps.get(row).copied().filter(|&cp| cp > 0.0));
        let (cp, actual, summary) = (cp?, actual?, self.batch.summarize_row(row).ok());
        let (range, is_fitted) = match summary.map(|it| (it.estimate, it.species)) {
            Some((Estimate::CpRegression { cp, .. }, _) | (Estimate::Formula(cp), None)) => {
                (cp, true)
            }
            _ => self.predict_from_cp(key, cp, summary.map(|it| it.source))?,
        };
        let multiple = if is_fitted {
            FITTED_RANGE_MULTIPLE
        } else {
            1.0
        };
        let estimate = f64::from(range.estimate);
        let [low, high] =
            [range.low, range.high].map(|it| estimate + multiple * (f64::from(it) - estimate));
        Some(Outcome {
            source: Source::new(self.dataset.get_reporter(row), cp),
            actual,
            estimate,
            low,
            high,
        })
    }

    /// Returns the range and whether it is corrected, or `None` if the evolution is ambiguous.
    fn predict_from_cp(
        &self,
        key: &GroupKey,
        cp: f64,
        source: Option<predict::Source>,
    ) -> Option<(CpRange, bool)> {
        let game = self.game;
        let formula = (self.batch.get_predictor().get_formula(game))
            .filter(|_| source != Some(predict::Source::Fallback))
            .unwrap_or_else(|| game.get_formula(GameVersion::Current));
        let [evolution] = key.list_branches(game, formula.version, key.find_species(game)?) else {
            return None;
        };
        let observation = RawObservation {
            cp: Some(cp),
            ..RawObservation::default()
        };
        let (target, observation) = (Some(evolution.to).into(), observation.validate().ok()?);
        Some(
            match formula.try_predict(evolution.from, target, &observation) {
                Some(prediction) => (prediction.cp, prediction.coverage.is_some()),
                None => (evolution.estimate_by_ratio(cp as u32), false),
            },
        )
    }
}
