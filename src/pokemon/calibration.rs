//! Learns a prior from observed evolutions, by expectation-maximisation.

use std::array;

use super::formula::{Ivs, Level};
use super::ids::SpeciesId;
use super::observation::Observation;
use super::predict::Formula;
use super::prior::Prior;

/// The weight of the initial prior, in rows.
const SMOOTHING_ROW_COUNT: f64 = 30.0;
const ITERATION_COUNT: usize = 8;

/// The levels and IVs that explain one observed evolution. Never empty.
#[derive(Debug, Clone)]
pub struct Evidence(Box<[(Level, Ivs)]>);

impl Formula<'_> {
    /// Returns `None` if no level and IVs give both `observation` and, as `target`, `cp_new`.
    pub fn find_evidence(
        self,
        species: SpeciesId,
        target: SpeciesId,
        observation: &Observation,
        cp_new: u32,
    ) -> Option<Evidence> {
        let candidates = self.find_candidates(species, observation);
        let mut matches = Vec::new();
        for evolution in self.iter_target_evolutions(species, target, observation) {
            let allowed = candidates.filter_by_evolution(evolution);
            for (group, all_ivs) in allowed.iter_by_level() {
                let strengths = group.displayed.get_strength_range(cp_new);
                matches.extend(
                    all_ivs
                        .filter(|&(ivs, _)| {
                            strengths.contains(&evolution.strengths.get_strength(ivs))
                        })
                        .map(|(ivs, _)| (group.level, ivs)),
                );
            }
        }
        (!matches.is_empty()).then(|| Evidence(matches.into()))
    }
}

impl Prior {
    /// Returns the prior whose histograms of level and IV sum fit `rows`, smoothed towards `self`.
    /// Within one IV sum, the sets of IVs keep the proportions that they have in `self`.
    pub fn learn_from<'a>(&self, rows: impl Iterator<Item = &'a Evidence> + Clone) -> Self {
        let initial_levels = self.compute_level_probabilities();
        let initial_sums = self.compute_iv_sum_probabilities();
        let (mut levels, mut sum_factors) = (initial_levels, [1.0; Ivs::SUM_COUNT]);
        for _ in 0..ITERATION_COUNT {
            let mut level_counts = initial_levels.map(|p| p * SMOOTHING_ROW_COUNT);
            let mut sum_counts = initial_sums.map(|p| p * SMOOTHING_ROW_COUNT);
            let get_weight = |&(level, ivs): &(Level, Ivs)| {
                levels[level.to_index()]
                    * sum_factors[usize::from(ivs.get_sum())]
                    * self.get_iv_weight(ivs) as f64
            };
            for Evidence(candidates) in rows.clone() {
                let total_weight: f64 = candidates.iter().map(get_weight).sum();
                for candidate @ (level, ivs) in candidates {
                    let posterior = get_weight(candidate) / total_weight;
                    level_counts[level.to_index()] += posterior;
                    sum_counts[usize::from(ivs.get_sum())] += posterior;
                }
            }
            levels = level_counts;
            sum_factors = array::from_fn(|sum| sum_counts[sum] / initial_sums[sum]);
        }
        self.reweight(levels, sum_factors)
    }
}
