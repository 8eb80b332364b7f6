//! Breaks an evaluation down by evolution.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use foldhash::HashSet;
use rayon::prelude::*;

use super::drift::DriftDetector;
use super::evaluation::{EvolutionScore, UnknownSpecies};
use super::evaluator::{Evaluator, Score, Totals};
use crate::problem::Problem;
use crate::problem::message::truncate_text;
use crate::service::history::RowHistory;

const MAX_LISTED_EVOLUTIONS: usize = 1000;
const MAX_LISTED_NAMES: usize = 100;

impl Evaluator<'_> {
    /// Returns the score of all rows, and that of each evolution. Omits an unknown species of which
    /// the model predicts no row.
    pub(super) fn score_evolutions(
        &self,
        history: &RowHistory,
        is_cancelled: &AtomicBool,
    ) -> Result<(Score, Vec<EvolutionScore>), Problem> {
        let (game, dataset, batch) = (self.game, self.dataset, &self.batch);
        let detector = DriftDetector {
            game,
            dataset,
            batch,
        };
        let groups = Vec::from_iter(&history.rows_by_evolution);
        let totals: Vec<_> = (groups.par_iter())
            .map(|(_, rows)| self.accumulate_totals(rows, |_| true, is_cancelled))
            .collect::<Result<_, _>>()?;
        let mut scores: Vec<_> = (groups.into_par_iter().zip(&totals))
            .filter_map(|((key, rows), totals)| {
                let (key, count) = (key.as_ref()?, totals.accumulator.get_row_count());
                let reporters = rows.iter().filter_map(|&row| dataset.get_reporter(row));
                (count > 0 || key.find_species(game).is_some()).then(|| EvolutionScore {
                    species: truncate_text(&key.values).to_string(),
                    evolves_to: key.branch.as_ref().map(|it| truncate_text(it).to_string()),
                    rows: rows.len(),
                    reporters: HashSet::from_iter(reporters).len(),
                    mae: totals.accumulator.compute_metrics().map(|it| it.mae),
                    bias: (count > 0).then(|| totals.error_sum / count as f64),
                    coverage: totals.compute_coverage(),
                    contradicted: batch.get_predictor().predicts_cp()
                        && (detector.find_changed_rows(key, rows, &history.is_counted)).is_some(),
                })
            })
            .collect();
        scores.sort_by_key(|it| Reverse((it.contradicted, it.reporters, it.rows)));
        scores.truncate(MAX_LISTED_EVOLUTIONS);
        let total = totals.into_iter().fold(Totals::default(), Totals::merge);
        Ok((self.build_score(&total)?, scores))
    }

    pub(super) fn list_unknown_species(&self, history: &RowHistory) -> Vec<UnknownSpecies> {
        let find_unknown_name = |rows: &[usize]| {
            let identity = self.dataset.find_identity(*rows.first()?, self.game)?;
            let mut names = identity.species.into_iter().chain(identity.evolves_to);
            names.find(|name| name.result.is_err())
        };
        let mut species_by_key = BTreeMap::new();
        for rows in history.rows_by_evolution.values() {
            if let Some(name) = find_unknown_name(rows) {
                let entry = species_by_key.entry(name.to_group_value(self.game));
                let build_entry = || UnknownSpecies {
                    name: truncate_text(name.text).to_string(),
                    rows: 0,
                };
                entry.or_insert_with(build_entry).rows += rows.len();
            }
        }
        let mut species = Vec::from_iter(species_by_key.into_values());
        species.sort_by_key(|it| Reverse(it.rows));
        species.truncate(MAX_LISTED_NAMES);
        species
    }
}
