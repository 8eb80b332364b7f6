//! Corrections of the formula: a factor for each evolution step that observed evolutions contradict.
//!
//! A prediction is the formula's estimate and range times the factors along its path. The range is
//! widened by their uncertainty, and `coverage` is the lowest of theirs. If no level and IVs give
//! the CP of a corrected species, the step's typical ratio predicts, with the warning
//! `impossible_cp`.
//!
//! Power-up and league CPs are multiplied by the factors without their uncertainty. HP and stat
//! products are those of the tables.

use std::ops::{Deref, RangeInclusive};
use std::sync::OnceLock;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::evolution::Evolution;
use super::formula::{BaseStats, CpRange, MIN_CP};
use super::game::Game;
use super::ids::{GameVersion, SpeciesId};

/// The limits of each multiplier of a [`Scaling`].
pub const FACTOR_RANGE: RangeInclusive<f64> = 0.001..=1000.0;

/// The multipliers of a range's estimate and bounds. Its serialized form is stored.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub factor: f64,
    /// Multiplies the lower bound. At most `factor`.
    pub low: f64,
    /// Multiplies the upper bound. At least `factor`.
    pub high: f64,
    /// The lowest and highest factor that the rows allow, relative to `factor`.
    pub spread: [f64; 2],
    /// The probability that the scaled range contains the outcome. Below 1.
    pub coverage: f64,
}

impl Scaling {
    pub fn is_valid(self) -> bool {
        let (min, max) = FACTOR_RANGE.into_inner();
        [min, self.low, self.factor, self.high, max].is_sorted()
            && [min, self.spread[0], 1.0, self.spread[1], max].is_sorted()
            && (0.0..1.0).contains(&self.coverage)
    }

    /// A displayed CP is rounded down, so `range` stands for the values from `low` to `high + 1`.
    pub fn scale_range(self, range: CpRange) -> CpRange {
        // The minimum CP stands for any lower value too.
        let low = if range.low > MIN_CP { range.low } else { 0 };
        CpRange::from_bounds(
            f64::from(low) * self.low,
            f64::from(range.estimate) * self.factor,
            (f64::from(range.high) + 1.0) * self.high,
        )
    }

    /// Returns the scaling for a range that optional inputs narrow, and that hides no error of the factor.
    pub(super) fn include_spread(self) -> Self {
        Self {
            low: self.low.min(self.factor * self.spread[0]),
            high: self.high.max(self.factor * self.spread[1]),
            ..self
        }
    }

    /// Returns the range for a scaling that multiplies the CP itself.
    pub fn scale_cp(self, cp: u32) -> CpRange {
        self.scale_range(CpRange {
            estimate: cp,
            low: cp,
            high: cp,
        })
    }

    fn compose_with(self, next: Self) -> Self {
        Self {
            factor: self.factor * next.factor,
            low: self.low * next.low,
            high: self.high * next.high,
            spread: [0, 1].map(|side| self.spread[side] * next.spread[side]),
            coverage: self.coverage.min(next.coverage),
        }
    }

    fn divide_by(self, divisor: f64) -> Self {
        Self {
            factor: self.factor / divisor,
            low: self.low / divisor,
            high: self.high / divisor,
            ..self
        }
    }
}

/// The correction of one evolution step. Its serialized form is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    /// The id of the species that evolves.
    pub species: String,
    /// `None` stands for every first-stage evolution.
    pub evolves_to: Option<String>,
    /// The base stats of both species, which `scaling` is relative to. If `None`, it is a plain
    /// ratio: `scaling` multiplies the CP itself, whatever the tables say.
    pub stats: Option<[BaseStats; 2]>,
    pub scaling: Scaling,
}

impl Correction {
    pub fn new(
        game: &Game,
        version: GameVersion,
        from: SpeciesId,
        to: SpeciesId,
        scaling: Scaling,
    ) -> Self {
        Self {
            species: game[from].id.to_string(),
            evolves_to: Some(game[to].id.to_string()),
            stats: get_step_stats(game, version, from, to),
            scaling,
        }
    }

    /// Returns whether the tables lack the step, or have other base stats than it was learned with.
    pub fn is_lapsed(&self, game: &Game, version: GameVersion) -> bool {
        let species = game.list_species().iter().find(|it| *it.id == self.species);
        let evolutions = species.map_or_default(|it| it.list_all_evolutions(version));
        self.stats.is_some()
            && !(evolutions.iter()).any(|it| self.applies_to(game, version, it.from, it.to))
    }

    /// `from` must be the correction's species.
    fn applies_to(
        &self,
        game: &Game,
        version: GameVersion,
        from: SpeciesId,
        to: SpeciesId,
    ) -> bool {
        let is_target = match &self.evolves_to {
            Some(id) => *game[to].id == **id,
            None => (game[from].list_evolutions(version).iter()).any(|it| it.to == to),
        };
        is_target && (self.stats.is_none() || self.stats == get_step_stats(game, version, from, to))
    }
}

fn get_step_stats(
    game: &Game,
    version: GameVersion,
    from: SpeciesId,
    to: SpeciesId,
) -> Option<[BaseStats; 2]> {
    Some([game[from].get_stats(version)?, game[to].get_stats(version)?])
}

/// The corrections of one model. They are indexed on first use, so use an instance with one
/// [`Game`] and version only.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Corrections {
    list: Vec<Correction>,
    #[serde(skip)]
    index: OnceLock<CorrectionIndex>,
}

impl Corrections {
    pub fn get_index(&self, game: &Game, version: GameVersion) -> &CorrectionIndex {
        (self.index).get_or_init(|| CorrectionIndex::new(game, version, &self.list))
    }
}

impl From<Vec<Correction>> for Corrections {
    fn from(list: Vec<Correction>) -> Self {
        Self {
            list,
            index: OnceLock::new(),
        }
    }
}

impl Deref for Corrections {
    type Target = [Correction];

    fn deref(&self) -> &[Correction] {
        &self.list
    }
}

/// The product of the corrections along the path of one evolution.
#[derive(Debug, Clone, Copy)]
pub(super) struct PathCorrection {
    /// Relative to the formula.
    pub scaling: Scaling,
    /// Set if a plain ratio spans the whole path. It then gives the CP in place of the formula.
    pub ratio: Option<Scaling>,
}

/// Each evolution that passes through a corrected step, by its first and last species.
#[derive(Debug)]
pub struct CorrectionIndex(HashMap<(SpeciesId, SpeciesId), PathCorrection>);

impl CorrectionIndex {
    fn new(game: &Game, version: GameVersion, corrections: &[Correction]) -> Self {
        let mut by_species = HashMap::<&str, Vec<_>>::default();
        for correction in corrections {
            (by_species.entry(&correction.species).or_default()).push(correction);
        }
        let find_correction = |from: SpeciesId, to| {
            // One that names its evolution takes precedence.
            let correction = (by_species.get(&*game[from].id)?.iter())
                .filter(|it| it.applies_to(game, version, from, to))
                .max_by_key(|it| it.evolves_to.is_some())?;
            let ratio = correction.stats.is_none().then_some(correction.scaling);
            let typical_ratio = game[from].find_evolution(version, to)?.typical_ratio;
            let scaling = ratio.map_or(correction.scaling, |it| it.divide_by(typical_ratio));
            Some(PathCorrection { scaling, ratio })
        };
        let compose_steps = |evolution: &Evolution| {
            let steps = evolution.iter_step_species();
            let scalings = steps.map(|(from, to)| Some(find_correction(from, to)?.scaling));
            let mut scaling = scalings.clone().flatten().reduce(Scaling::compose_with)?;
            // If it is the intermediate species that changed, the next step undoes the factor.
            if scalings.last()?.is_none() {
                let undone = scaling.divide_by(scaling.factor);
                (scaling.low, scaling.high) =
                    (scaling.low.min(undone.low), scaling.high.max(undone.high));
            }
            Some(PathCorrection {
                scaling,
                ratio: None,
            })
        };
        let evolutions =
            (game.list_species().iter()).flat_map(|it| it.list_all_evolutions(version));
        let entries = evolutions.filter_map(|it| {
            let correction = find_correction(it.from, it.to).or_else(|| compose_steps(it))?;
            Some(((it.from, it.to), correction))
        });
        Self(entries.collect())
    }

    pub(super) fn find_correction(&self, evolution: &Evolution) -> Option<&PathCorrection> {
        // A Mega form has the correction of its base form.
        self.0.get(&(evolution.from, evolution.steps.last()?.to))
    }
}
