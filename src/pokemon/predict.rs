//! Predicts the CP of each descendant from an observation.

use std::cell::LazyCell;
use std::ptr;

use smallvec::SmallVec;

use super::choice::{Branch, Choice, Target, select_evolve_button, select_strongest};
use super::correction::{CorrectionIndex, PathCorrection};
use super::cp_index::{BranchEstimate, CpIndexEntry};
use super::error::PredictionError;
use super::evolution::Evolution;
use super::formula::{CpRange, StrengthTable};
use super::game::Game;
use super::ids::{GameVersion, SpeciesId};
use super::league::LeagueRules;
use super::observation::{CP_RANGE, Observation};
use super::prior::Prior;
use super::projection::Projector;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EvolutionPrediction<'g> {
    pub evolution: &'g Evolution,
    /// The cost for this Pokémon.
    pub candy: u32,
    pub cp: CpRange,
    likelihood: u32,
}

impl<'g> EvolutionPrediction<'g> {
    /// For a model that knows nothing of the IVs, so that all conditions are equally likely.
    pub fn new(evolution: &'g Evolution, candy: u32, cp: CpRange) -> Self {
        Self {
            evolution,
            candy,
            cp,
            likelihood: 1,
        }
    }
}

impl Branch for EvolutionPrediction<'_> {
    fn get_evolution(&self) -> &Evolution {
        self.evolution
    }

    fn get_likelihood(&self) -> f64 {
        self.likelihood.into()
    }
}

/// Stored inline for the eight branches of Eevee.
pub type EvolutionPredictions<'g> = SmallVec<EvolutionPrediction<'g>, 8>;

/// The top-level values are those of the target.
#[derive(Debug, Clone, PartialEq)]
pub struct FormulaPrediction<'g> {
    /// `None` if the target has several branches.
    pub evolves_to: Option<SpeciesId>,
    /// The expected value of the branches' estimates, and the union of their ranges.
    pub cp: CpRange,
    /// The probability that `cp` contains the outcome; `None` unless a branch is corrected.
    pub coverage: Option<f64>,
    /// The expected cost.
    pub candy: f64,
    /// Every descendant that the observation allows, ordered by stage, between any current and Mega forms.
    pub evolutions: EvolutionPredictions<'g>,
    /// The target's branches in `evolutions`.
    pub choice: Choice,
}

impl<'g> FormulaPrediction<'g> {
    /// Returns the target's evolution if it is possible only during events.
    pub fn get_event_evolution(&self) -> Option<&'g Evolution> {
        let evolution = self.evolutions[self.choice.get_single_index()?].evolution;
        evolution.is_event_only.then_some(evolution)
    }
}

impl Choice {
    /// Returns the expected estimate and the union of the ranges that `get_range` gives by index.
    pub fn aggregate_ranges(&self, get_range: impl Fn(usize) -> CpRange) -> CpRange {
        let ranges = self.iter_indices().map(&get_range);
        let (low, high) = ranges.fold((u32::MAX, 0), |(low, high), range| {
            (low.min(range.low), high.max(range.high))
        });
        let mean = self.compute_mean(|index| get_range(index).estimate.into());
        CpRange {
            estimate: (mean + 0.5) as u32,
            low,
            high,
        }
    }
}

/// What a prediction lists besides the descendants, and how it ranks them.
#[derive(Debug, Clone, Copy, Default)]
pub struct FormulaOptions {
    pub includes_current: bool,
    pub includes_mega: bool,
    pub league_rules: LeagueRules,
}

/// The formula of one game version, with a prior over levels and IVs, and any corrections.
#[derive(Clone, Copy)]
pub struct Formula<'g> {
    pub game: &'g Game,
    pub prior: &'g Prior,
    pub version: GameVersion,
    pub corrections: Option<&'g CorrectionIndex>,
    pub options: FormulaOptions,
}

impl<'g> Formula<'g> {
    /// Predicts the CP of every descendant. An event-only one, or a Mega form, is included if `target` names it.
    ///
    /// # Errors
    /// If `species` is not in the version, cannot evolve (into `target`), or has no level and IVs
    /// that match `observation`.
    pub fn predict(
        self,
        species: SpeciesId,
        target: Target,
        observation: &Observation,
    ) -> Result<FormulaPrediction<'g>, PredictionError> {
        self.try_predict(species, target, observation)
            .ok_or_else(|| self.diagnose_failure(species, target, observation))
    }

    /// Like [`Self::predict`], but skips the search for the cause of a failure.
    pub fn try_predict(
        self,
        species: SpeciesId,
        target: Target,
        observation: &Observation,
    ) -> Option<FormulaPrediction<'g>> {
        let evolutions = self.predict_evolutions(species, target, observation);
        let choice = match target {
            Target::Species(target) => Choice::from_predicate(&evolutions, |evolution| {
                self.game.is_target(evolution, target, observation)
            }),
            Target::BestRank(league) => {
                Projector::new(self, species, observation).select_best_rank(&evolutions, league)
            }
            Target::Strongest => {
                select_strongest(&evolutions, |index| evolutions[index].cp.estimate.into())
            }
            Target::EvolveButton => select_evolve_button(&evolutions),
        }?;
        let coverage = (choice.iter_indices())
            .filter_map(|index| self.find_correction(evolutions[index].evolution))
            .map(|correction| correction.scaling.coverage)
            .reduce(f64::min);
        if coverage.is_none() && self.requires_ratios(species, observation) {
            return None;
        }
        Some(FormulaPrediction {
            coverage,
            evolves_to: choice
                .get_single_index()
                .map(|index| evolutions[index].evolution.to),
            cp: choice.aggregate_ranges(|index| evolutions[index].cp),
            candy: choice.compute_mean(|index| evolutions[index].candy.into()),
            evolutions,
            choice,
        })
    }

    /// Returns the observed CP, or else the only one that the other inputs allow.
    pub fn find_cp(self, species: SpeciesId, observation: &Observation) -> Option<u32> {
        observation.cp.or_else(|| {
            let observed = Observation {
                purify: false,
                ..*observation
            };
            let cps = self.find_candidates(species, &observed).find_range(|it| {
                Some(
                    it.displayed
                        .compute_cp(StrengthTable::new(it.stats).get_strength(it.ivs)),
                )
            })?;
            (cps.start() == cps.end()).then(|| *cps.start())
        })
    }

    pub(super) fn iter_target_evolutions(
        self,
        species: SpeciesId,
        target: SpeciesId,
        observation: &Observation,
    ) -> impl Iterator<Item = &'g Evolution> {
        (self.game.select_forms(species, observation).iter())
            .flat_map(move |form| form.list_all_evolutions(self.version))
            .filter(move |evolution| self.game.is_target(evolution, target, observation))
    }

    pub(super) fn find_correction(self, evolution: &Evolution) -> Option<&'g PathCorrection> {
        self.corrections?.find_correction(evolution)
    }

    /// Returns whether a step from `species` is corrected, and no level and IVs give the observed CP.
    /// The base stats of `species` may then be the outdated ones.
    pub fn requires_ratios(self, species: SpeciesId, observation: &Observation) -> bool {
        let Self { game, version, .. } = self;
        let is_corrected = |it: &Evolution| it.stage == 1 && self.find_correction(it).is_some();
        let is_possible = || {
            (game.select_forms(species, observation).iter())
                .flat_map(|form| form.list_all_evolutions(version))
                .any(|it| {
                    (observation.cp).is_none_or(|cp| {
                        game.estimate_from_cp(version, it.from, it.to, cp).is_some()
                    })
                })
        };
        self.corrections.is_some()
            && game[species]
                .list_all_evolutions(version)
                .iter()
                .any(is_corrected)
            && !is_possible()
    }

    /// Returns one entry for each evolution, or `None` if `key` exceeds the maximum CP or the
    /// index is out of memory.
    fn find_index_row(self, species: SpeciesId, key: u32) -> Option<&'g [CpIndexEntry]> {
        let Self {
            game,
            prior,
            version,
            ..
        } = self;
        let row_length = game[species].list_all_evolutions(version).len();
        let table_index = species.to_index() * GameVersion::ALL.len() + version as usize;
        let table = prior.cp_index.get_table(table_index).or_else(|| {
            let table_count = game.list_species().len() * GameVersion::ALL.len();
            let max_cp = game.compute_max_cp(version, species)?.min(*CP_RANGE.end());
            let entry_count = (max_cp as usize + 1) * row_length;
            if !ptr::eq(prior, &game.prior) {
                prior.cp_index.reserve_entries(table_count, entry_count)?;
            }
            prior
                .cp_index
                .allocate_table(table_index, table_count, entry_count)
        })?;
        table.get(key as usize * row_length..)?.get(..row_length)
    }

    fn predict_evolutions(
        self,
        species: SpeciesId,
        target: Target,
        observation: &Observation,
    ) -> EvolutionPredictions<'g> {
        let Self { game, version, .. } = self;
        let index_key = observation.find_index_key();
        let candidates = LazyCell::new(|| self.find_candidates(species, observation));
        let requires_ratios = LazyCell::new(|| self.requires_ratios(species, observation));
        // A ratio applies to the observed CP, which purification changes.
        let ratio_cp = observation.cp.filter(|_| !observation.purify);
        let FormulaOptions {
            includes_current,
            includes_mega,
            ..
        } = self.options;
        let names_mega = matches!(target, Target::Species(to) if game[to].mega.is_some());
        let has_optional = includes_current || includes_mega || names_mega;
        let mut predictions = EvolutionPredictions::new();
        for form in game.select_forms(species, observation) {
            let Some(data) = form.get_version_data(version) else {
                continue;
            };
            let row = index_key.and_then(|key| self.find_index_row(form.index, key));
            let entries = row.unwrap_or_default();
            let optional = if has_optional {
                &data.optional_evolutions[..]
            } else {
                &[]
            };
            for (index, evolution) in data.evolutions.iter().chain(optional).enumerate() {
                let is_named = target == Target::Species(evolution.to);
                let is_open = match evolution.mega_energy {
                    Some(_) => {
                        !observation.remains_shadow()
                            && (is_named || includes_mega && !evolution.is_event_only)
                    }
                    None if evolution.is_current() => includes_current,
                    None => is_named || !evolution.is_event_only,
                };
                if !is_open || !evolution.allows_gender(observation.gender) {
                    continue;
                }
                let compute = || candidates.estimate_branch(evolution);
                let estimate = entries
                    .get(index)
                    .map_or_else(compute, |it| it.get_or_compute(compute));
                let correction = self.find_correction(evolution);
                let ratio = correction
                    .and_then(|it| it.ratio)
                    .filter(|_| evolution.mega_energy.is_none());
                let Some(estimate) = estimate.or_else(|| {
                    let cp = ratio_cp.filter(|_| ratio.is_some() || *requires_ratios)?;
                    Some(BranchEstimate {
                        cp: evolution.estimate_by_ratio(cp),
                        likelihood: u16::MAX,
                    })
                }) else {
                    continue;
                };
                let cp = match ratio.zip(ratio_cp) {
                    Some((ratio, cp)) => ratio.scale_cp(cp),
                    None => correction.map_or(estimate.cp, |it| match index_key {
                        Some(_) => it.scaling.scale_range(estimate.cp),
                        None => it.scaling.include_spread().scale_range(estimate.cp),
                    }),
                };
                let likelihood = estimate.likelihood.into();
                // Several forms can share a descendant, as those of Burmy share Mothim.
                if observation.is_form_unknown
                    && let Some(shared) = predictions
                        .iter_mut()
                        .find(|it| it.evolution.to == evolution.to)
                {
                    shared.likelihood += likelihood;
                    continue;
                }
                predictions.push(EvolutionPrediction {
                    evolution,
                    candy: evolution.get_candy_cost(observation.get_discounts()),
                    cp,
                    likelihood,
                });
            }
        }
        if has_optional {
            predictions.sort_by_key(|it| {
                (
                    !it.evolution.is_current(),
                    it.evolution.mega_energy.is_some(),
                )
            });
        }
        predictions
    }
}

impl Game {
    /// Returns the formula of `version` with the default prior.
    pub fn get_formula(&self, version: GameVersion) -> Formula<'_> {
        Formula {
            game: self,
            prior: &self.prior,
            version,
            corrections: None,
            options: FormulaOptions::default(),
        }
    }

    /// Returns the CP of `target` from `cp` alone, or `None` if that evolution or CP is impossible.
    pub fn estimate_from_cp(
        &self,
        version: GameVersion,
        species: SpeciesId,
        target: SpeciesId,
        cp: u32,
    ) -> Option<CpRange> {
        let data = self[species].get_version_data(version)?;
        let index = data.evolutions.iter().position(|it| it.to == target)?;
        let (formula, observation) = (self.get_formula(version), Observation::from_cp(cp));
        let entry = formula
            .find_index_row(species, observation.cp?)?
            .get(index)?;
        let estimate = entry.get_or_compute(|| {
            formula
                .find_candidates(species, &observation)
                .estimate_branch(&data.evolutions[index])
        });
        Some(estimate?.cp)
    }
}
