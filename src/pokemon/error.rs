//! The errors of a prediction by the formula.

use std::ops::RangeInclusive;

use super::evolution::Condition;
use super::formula::{Level, Stat};
use super::ids::{GameVersion, SpeciesId};
use super::observation::Observation;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PredictionError {
    /// The species did not exist in July 2016.
    NotInVersion { species: SpeciesId },
    FinalForm {
        species: SpeciesId,
        /// Another form of the species that evolves.
        evolving_form: Option<SpeciesId>,
        evolves_in_current_version: bool,
    },
    /// Every evolution requires the other gender. `target` is the first of them.
    FinalForGender {
        species: SpeciesId,
        target: SpeciesId,
        condition: Condition,
    },
    /// The target is a Mega form, and the Pokémon remains a shadow.
    ShadowMega { species: SpeciesId },
    NotADescendant {
        species: SpeciesId,
        target: SpeciesId,
        descendants: Vec<SpeciesId>,
    },
    /// The observation excludes the condition of the evolution into `target`.
    ConditionNotMet {
        species: SpeciesId,
        target: SpeciesId,
        condition: Condition,
    },
    /// No level and IVs match the observation.
    NoMatch {
        species: SpeciesId,
        version: GameVersion,
        observation: Observation,
        conflict: Conflict,
        /// Another form of the species that matches the observation.
        matching_form: Option<SpeciesId>,
        /// The other game version, if the species matches the observation there.
        matching_version: Option<GameVersion>,
        /// A flag, such as `best_buddy`, with which the observation would match.
        matching_flag: Option<&'static str>,
    },
}

/// The first input that leaves no candidate, with the range of values that the preceding inputs
/// allow. A range can have gaps, so it may contain the rejected value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Conflict {
    CpOutOfRange(RangeInclusive<u32>),
    /// The CP is within the species' range, but no level and IVs produce it.
    CpUnreachable,
    /// The CP requires an IV below this minimum of a lucky Pokémon.
    IvFloor(u8),
    Hp(RangeInclusive<u32>),
    /// `None` if no candidate can be powered up.
    Stardust(Option<RangeInclusive<u32>>),
    Level(RangeInclusive<Level>),
    /// The level exceeds the game version's maximum.
    LevelTooHigh,
    Stars(RangeInclusive<u8>),
    Iv(Stat, RangeInclusive<u8>),
}

impl Conflict {
    /// Returns the name of the conflicting request field.
    pub fn get_field_name(&self) -> &'static str {
        match self {
            Self::CpOutOfRange(_) | Self::CpUnreachable => "cp",
            Self::IvFloor(_) => "lucky",
            Self::Hp(_) => "hp",
            Self::Stardust(_) => "stardust",
            Self::Level(_) | Self::LevelTooHigh => "level",
            Self::Stars(_) => "stars",
            Self::Iv(stat, _) => stat.get_field_name(),
        }
    }
}
