//! Breaks an evaluation down by evolution.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use rayon::prelude::*;

use super::drift::DriftDetector;
use super::evaluation::{EvolutionScore, UnknownSpecies};
use super::evaluator::Evaluator;
use crate::problem::message::truncate_text;
use crate::service::history::RowHistory;

const MAX_LISTED_EVOLUTIONS: usize = 1000;
const MAX_LISTED_NAMES: usize = 100;

impl Evaluator<'_> {
    /// Omits an unknown species of which the model predicts no row.
    pub(super) fn score_evolutions(&self, history: &RowHistory) -> Vec<EvolutionScore> {
        let (game, dataset, batch) = (self.game, self.dataset, &self.batch);
        let detector = DriftDetector {
            game,
            dataset,
            batch,
        };
        let target = dataset.get_numbers(self.target);
        let mut scores: Vec<_> = (history.rows_by_evolution.par_iter())
            .filter_map(|(key, rows)| {
                let key = key.as_ref()?;
                let (mut count, mut sums) = (0.0, [0.0; 3]);
                for &row in rows.iter().filter(|&&row| self.rows.is_complete[row]) {
                    if let Ok(interval) = self.predict_interval(row) {
                        let error = interval.value - target[row];
                        count += 1.0;
                        sums[0] += error.abs();
                        sums[1] += error;
                        sums[2] += f64::from((interval.low..=interval.high).contains(&target[row]));
                    }
                }
                let [mae, bias, coverage] = sums.map(|sum| (count > 0.0).then(|| sum / count));
                let reporters = rows.iter().filter_map(|&row| dataset.get_reporter(row));
                (count > 0.0 || key.find_species(game).is_some()).then(|| EvolutionScore {
                    species: truncate_text(&key.values).to_string(),
                    evolves_to: key.branch.as_ref().map(|it| truncate_text(it).to_string()),
                    rows: rows.len(),
                    reporters: HashSet::from_iter(reporters).len(),
                    mae,
                    bias,
                    coverage,
                    contradicted: batch.get_predictor().predicts_cp()
                        && (detector.find_changed_rows(key, rows, &history.is_counted)).is_some(),
                })
            })
            .collect();
        scores.sort_by_key(|it| Reverse((it.contradicted, it.reporters, it.rows)));
        scores.truncate(MAX_LISTED_EVOLUTIONS);
        scores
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
