//! Evolutions, with their costs and requirements.
//!
//! Random branches have the game master's weights, or else equal chances. Tyrogue takes the branch
//! of its highest IV, and a tie opens every tied branch. A purified step costs the game's purified
//! candy, or else 0.9 times the candy, rounded down.
//!
//! The game master does not say which regional evolutions of an ordinary species have had an event,
//! so each is `event_only`, at the cost of the ordinary branch.

use serde::{Deserialize, Serialize};

use super::formula::{BaseStats, CpRange, Ivs, Stat, StrengthTable};
use super::ids::SpeciesId;
use super::requirement::{Requirement, RequirementKind};

/// The path from a species to one of its descendants, to itself, or to a Mega form of either.
#[derive(Debug, Clone, PartialEq)]
pub struct Evolution {
    pub from: SpeciesId,
    pub to: SpeciesId,
    /// The stats of `to`, in this evolution's game version.
    pub stats: BaseStats,
    /// The number of steps: 0 for the species itself. A Mega Evolution is not a step.
    pub stage: u8,
    pub steps: Vec<EvolutionStep>,
    /// The total cost without discounts.
    pub candy: u32,
    /// The requirements of every step, in order, including `condition`.
    pub requirements: Vec<Requirement>,
    pub condition: Option<Condition>,
    /// The probability of this path, if the game picks a step of it at random.
    pub chance: Option<f64>,
    pub is_event_only: bool,
    /// Set if `to` is a Mega or Primal form of the species that `steps` lead to.
    pub mega_energy: Option<u32>,
    /// Equal for the evolutions that the player cannot choose between.
    pub(super) choice_key: u64,
    /// The strengths of `to`.
    pub(super) strengths: StrengthTable,
    /// The minimum and maximum ratio of the strength of `to` to that of `from`.
    pub(super) ratio_bounds: (f64, f64),
    /// That ratio at the median IVs.
    pub(super) typical_ratio: f64,
}

impl Evolution {
    /// Returns the species before and after each step.
    pub fn iter_step_species(&self) -> impl Iterator<Item = (SpeciesId, SpeciesId)> + Clone {
        let targets = self.steps.iter().map(|step| step.to);
        [self.from].into_iter().chain(targets.clone()).zip(targets)
    }

    /// Returns whether it stands for the Pokémon as it is.
    pub fn is_current(&self) -> bool {
        self.from == self.to
    }

    /// Returns the CP after evolving from the ratio of the strengths alone. Unlike the formula, it
    /// accepts a `cp` that no level and IVs give.
    pub fn estimate_by_ratio(&self, cp: u32) -> CpRange {
        let (cp, (min_ratio, max_ratio)) = (f64::from(cp), self.ratio_bounds);
        CpRange::from_bounds(
            cp * min_ratio,
            cp * self.typical_ratio,
            (cp + 1.0) * max_ratio,
        )
    }

    pub fn get_candy_cost(&self, discounts: CandyDiscounts) -> u32 {
        if discounts == CandyDiscounts::default() {
            return self.candy;
        }
        self.steps
            .iter()
            .map(|step| step.get_candy_cost(discounts))
            .sum()
    }

    /// Returns `true` if `gender` is unknown or meets the condition.
    pub fn allows_gender(&self, gender: Option<Gender>) -> bool {
        !matches!(
            (self.condition, gender),
            (Some(Condition::Male), Some(Gender::Female))
                | (Some(Condition::Female), Some(Gender::Male))
        )
    }

    /// Returns the stat whose IV must be the highest of the three, if there is one.
    pub(super) fn get_highest_stat(&self) -> Option<Stat> {
        self.condition?.get_highest_stat()
    }

    pub(super) fn allows_ivs(&self, ivs: Ivs) -> bool {
        self.get_highest_stat()
            .is_none_or(|stat| ivs.get_iv(stat) == ivs.get_max())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EvolutionStep {
    pub to: SpeciesId,
    pub(super) candy: u32,
    pub(super) purified_candy: u32,
    pub(super) is_free_after_trade: bool,
}

impl EvolutionStep {
    pub fn get_candy_cost(&self, discounts: CandyDiscounts) -> u32 {
        if discounts.traded && self.is_free_after_trade {
            0
        } else if discounts.purified {
            self.purified_candy
        } else {
            self.candy
        }
    }
}

/// The properties of a Pokémon that lower the cost of evolving it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CandyDiscounts {
    pub purified: bool,
    pub traded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Gender {
    Male,
    Female,
}

/// A requirement on the Pokémon itself, which the player cannot change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Condition {
    Male,
    Female,
    HighestIvAttack,
    HighestIvDefense,
    HighestIvStamina,
}

impl Condition {
    /// Returns the name in tables and responses, such as `highest-iv-attack`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub(super) fn to_requirement(self) -> Requirement {
        let (kind, value) = match self.as_str().strip_prefix("highest-iv-") {
            Some(stat) => (RequirementKind::HighestIv, stat),
            None => (RequirementKind::Gender, self.as_str()),
        };
        Requirement::new(kind, Some(value), None)
    }

    /// Returns the stat whose IV must equal the maximum of the three.
    pub fn get_highest_stat(self) -> Option<Stat> {
        match self {
            Self::Male | Self::Female => None,
            Self::HighestIvAttack => Some(Stat::Attack),
            Self::HighestIvDefense => Some(Stat::Defense),
            Self::HighestIvStamina => Some(Stat::Stamina),
        }
    }
}
