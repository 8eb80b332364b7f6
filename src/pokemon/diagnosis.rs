//! Finds the reason why a prediction has no result.

use super::choice::Target;
use super::error::{Conflict, PredictionError};
use super::evolution::{Evolution, Gender};
use super::formula::{Ivs, MAX_IV, MIN_CP, Stat};
use super::game::Game;
use super::ids::{GameVersion, SpeciesId};
use super::inversion::CandidateSet;
use super::observation::{Observation, count_stars};
use super::predict::Formula;

impl Game {
    /// # Errors
    /// If `species` has no evolution in `version`, or none for `gender`.
    pub fn check_evolves(
        &self,
        version: GameVersion,
        species: SpeciesId,
        gender: Option<Gender>,
    ) -> Result<(), PredictionError> {
        let descendants = self[species].list_descendants(version);
        if descendants.iter().any(|it| it.allows_gender(gender)) {
            return Ok(());
        }
        Err(match descendants.first() {
            Some(&Evolution {
                to: target,
                condition: Some(condition),
                ..
            }) => PredictionError::FinalForGender {
                species,
                target,
                condition,
            },
            _ => PredictionError::FinalForm {
                species,
                evolving_form: self.list_other_evolving_forms(version, species).next(),
                evolves_in_current_version: !self[species]
                    .list_descendants(GameVersion::Current)
                    .is_empty(),
            },
        })
    }

    fn list_other_evolving_forms(
        &self,
        version: GameVersion,
        species: SpeciesId,
    ) -> impl Iterator<Item = SpeciesId> {
        self.list_forms(species)
            .iter()
            .filter(move |form| form.index != species && !form.list_descendants(version).is_empty())
            .map(|form| form.index)
    }
}

impl Formula<'_> {
    pub(super) fn diagnose_failure(
        self,
        species: SpeciesId,
        target: Target,
        observation: &Observation,
    ) -> PredictionError {
        let Self { game, version, .. } = self;
        if game[species].get_stats(version).is_none() {
            return PredictionError::NotInVersion { species };
        }
        let optional_target = match target {
            Target::Species(target) => target,
            _ => species,
        };
        let optional = (game[species].find_optional_evolution(version, optional_target))
            .filter(|it| self.options.includes_current || !it.is_current());
        if optional.is_some_and(|it| it.mega_energy.is_some() && observation.remains_shadow()) {
            return PredictionError::ShadowMega { species };
        }
        if optional.is_none()
            && let Err(error) = game.check_evolves(version, species, observation.gender)
        {
            return error;
        }
        let mut descendants = game[species].list_descendants(version).iter();
        let evolution = match (optional, target) {
            (None, Target::Species(target)) => {
                let evolution = self
                    .iter_target_evolutions(species, target, observation)
                    .next();
                if evolution.is_none() {
                    let descendants = descendants.map(|it| it.to).collect();
                    return PredictionError::NotADescendant {
                        species,
                        target,
                        descendants,
                    };
                }
                evolution
            }
            _ => optional.or_else(|| descendants.find(|it| it.allows_gender(observation.gender))),
        };
        if let Some(&Evolution {
            to: target,
            condition: Some(condition),
            ..
        }) = evolution
            && self.has_candidates(species, observation)
        {
            return PredictionError::ConditionNotMet {
                species,
                target,
                condition,
            };
        }
        let is_match = |version, form: SpeciesId| {
            !game[form].list_descendants(version).is_empty()
                && game.get_formula(version).has_candidates(form, observation)
        };
        PredictionError::NoMatch {
            species,
            version,
            observation: *observation,
            conflict: (self.find_range_conflict(species, observation))
                .or_else(|| self.find_first_conflict(species, observation))
                .unwrap_or(Conflict::CpUnreachable),
            matching_form: game
                .list_other_evolving_forms(version, species)
                .find(|&form| is_match(version, form)),
            matching_version: GameVersion::ALL
                .into_iter()
                .find(|&other| other != version && is_match(other, species)),
            matching_flag: self.find_matching_flag(species, *observation),
        }
    }

    fn has_candidates(self, species: SpeciesId, observation: &Observation) -> bool {
        !self.find_candidates(species, observation).is_empty()
    }

    /// Returns an omitted flag that would explain the observed level or stardust.
    fn find_matching_flag(self, species: SpeciesId, observed: Observation) -> Option<&'static str> {
        let has_level =
            observed.stardust.is_some() || observed.level_max < self.version.get_max_level();
        let has_base_cost = observed.stardust.is_some()
            && !(observed.lucky || observed.shadow || observed.purified);
        let matches_with = |set_flag: fn(&mut Observation)| {
            let mut observation = observed;
            set_flag(&mut observation);
            self.has_candidates(species, &observation)
        };
        if has_level && !observed.best_buddy && matches_with(|it| it.best_buddy = true) {
            Some("best_buddy")
        } else if has_base_cost && matches_with(|it| it.lucky = true) {
            Some("lucky")
        } else if has_base_cost && !observed.traded && matches_with(|it| it.shadow = true) {
            Some("shadow")
        } else {
            (has_base_cost && matches_with(|it| it.purified = true)).then_some("purified")
        }
    }

    /// Detects a level above the version's maximum, or a CP outside the range that the observed
    /// level and IVs allow.
    fn find_range_conflict(
        self,
        species: SpeciesId,
        observation: &Observation,
    ) -> Option<Conflict> {
        let levels = self.select_levels(observation);
        let (Some(first), Some(last)) = (levels.first(), levels.last()) else {
            return Some(Conflict::LevelTooHigh);
        };
        let forms = self.game.select_forms(species, observation).iter();
        let tables = forms.filter_map(|form| {
            Some(
                &form
                    .get_version_data(self.version)?
                    .get_iv_index()
                    .strengths,
            )
        });
        let [min_ivs, max_ivs] =
            [0, MAX_IV].map(|default| Ivs::new(observation.ivs.map(|iv| iv.unwrap_or(default))));
        let min_cps = tables
            .clone()
            .map(|it| first.compute_min_cp(it.get_strength(min_ivs)));
        let max_cps = tables.map(|it| last.compute_max_cp(it.get_strength(max_ivs)));
        let range = min_cps.min()?..=max_cps.max()?;
        (!range.contains(&observation.cp?)).then_some(Conflict::CpOutOfRange(range))
    }

    /// Applies the inputs one at a time, and returns the first that leaves no candidate.
    fn find_first_conflict(
        self,
        species: SpeciesId,
        observation: &Observation,
    ) -> Option<Conflict> {
        let mut accepted = Observation {
            best_buddy: observation.best_buddy,
            is_form_unknown: observation.is_form_unknown,
            cp: observation.cp,
            // Without a CP, the IVs are what the other inputs are compared with.
            ivs: observation.cp.map_or(observation.ivs, |_| [None; 3]),
            ..Observation::from_cp(MIN_CP)
        };
        let mut candidates = self.find_candidates(species, &accepted);
        for input in OptionalInput::ALL {
            let extended = input.copy_value(observation, accepted);
            if extended == accepted {
                continue;
            }
            let remaining = self.find_candidates(species, &extended);
            if remaining.is_empty() {
                return input.describe_conflict(self.game, &candidates, observation);
            }
            (accepted, candidates) = (extended, remaining);
        }
        None
    }
}

#[derive(Clone, Copy)]
enum OptionalInput {
    Flags,
    Hp,
    Level,
    Stardust,
    Stars,
    Iv(Stat),
}

impl OptionalInput {
    /// Values that the game displays precede those that an appraisal or an app derives.
    const ALL: [Self; 8] = [
        Self::Flags,
        Self::Hp,
        Self::Stardust,
        Self::Level,
        Self::Stars,
        Self::Iv(Stat::Attack),
        Self::Iv(Stat::Defense),
        Self::Iv(Stat::Stamina),
    ];

    fn copy_value(self, from: &Observation, mut to: Observation) -> Observation {
        match self {
            Self::Flags => {
                (to.lucky, to.shadow, to.purified) = (from.lucky, from.shadow, from.purified)
            }
            Self::Hp => to.hp = from.hp,
            Self::Level => (to.level_min, to.level_max) = (from.level_min, from.level_max),
            Self::Stardust => to.stardust = from.stardust,
            Self::Stars => to.stars = from.stars,
            Self::Iv(stat) => to.ivs[stat as usize] = from.ivs[stat as usize],
        }
        to
    }

    /// Returns the range of this input over `candidates`, or `None` if there are none.
    fn describe_conflict(
        self,
        game: &Game,
        candidates: &CandidateSet,
        observation: &Observation,
    ) -> Option<Conflict> {
        if candidates.is_empty() {
            return None;
        }
        Some(match self {
            Self::Flags => Conflict::IvFloor(observation.get_min_iv()),
            Self::Hp => Conflict::Hp(candidates.find_range(|it| Some(it.compute_hp(it.stats)))?),
            Self::Level => Conflict::Level(candidates.find_range(|it| Some(it.level))?),
            Self::Stardust => Conflict::Stardust(candidates.find_range(|it| {
                let base_cost = game.levels[it.level.to_index()].power_up?;
                Some(observation.adjust_cost(base_cost).stardust)
            })),
            Self::Stars => Conflict::Stars(candidates.find_range(|it| Some(count_stars(it.ivs)))?),
            Self::Iv(stat) => {
                Conflict::Iv(stat, candidates.find_range(|it| Some(it.ivs.get_iv(stat)))?)
            }
        })
    }
}
