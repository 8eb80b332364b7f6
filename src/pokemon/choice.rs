//! Selects among a Pokémon's evolutions. The rules apply to the estimates of any model.
//!
//! An expected value weights Tyrogue's branches by the prior probability of their IVs, and unknown
//! genders and forms evenly. For `strongest`, a tie goes to the earlier stage or Pokédex number.
//!
//! `best_rank` skips a choice whose `eligible` is under 0.5 and, in `master`, one that evolves
//! further, unless no other remains. With `include=current`, not evolving is a choice. A tie goes
//! to the earlier entry.

use smallvec::SmallVec;

use super::evolution::Evolution;
use super::ids::SpeciesId;
use super::league::League;

/// The evolution that a request asks about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Target {
    /// The result of the game's plain Evolve button.
    #[default]
    EvolveButton,
    Species(SpeciesId),
    /// The choice, at any stage, with the highest expected CP.
    Strongest,
    /// The choice with the best estimated rank, preferring those that reach the league's cap.
    BestRank(League),
}

impl From<Option<SpeciesId>> for Target {
    fn from(species: Option<SpeciesId>) -> Self {
        species.map_or(Self::EvolveButton, Self::Species)
    }
}

/// An evolution that is possible for one Pokémon.
pub trait Branch {
    fn get_evolution(&self) -> &Evolution;

    /// Returns the relative probability that the Pokémon meets the evolution's condition.
    fn get_likelihood(&self) -> f64 {
        1.0
    }
}

/// A probability distribution over the indices of a slice of branches.
#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    /// Not empty, and not normalised. A weight of 0 marks a branch that is open but not expected.
    weights: SmallVec<(u16, f32), 8>,
}

impl Choice {
    /// Returns the choice of the branches that `predicate` accepts, or `None` if there are none.
    pub fn from_predicate<B: Branch>(
        branches: &[B],
        predicate: impl Fn(&Evolution) -> bool,
    ) -> Option<Self> {
        let mut weights = SmallVec::new();
        for (index, branch) in (0..=u16::MAX).zip(branches) {
            let evolution = branch.get_evolution();
            if predicate(evolution) {
                let weight = evolution.chance.unwrap_or(1.0) * branch.get_likelihood();
                weights.push((index, weight as f32));
            }
        }
        (!weights.is_empty()).then_some(Self { weights })
    }

    /// Returns the open branches, which a prediction's range must cover.
    pub fn iter_indices(&self) -> impl Iterator<Item = usize> + Clone {
        self.weights.iter().map(|&(index, _)| index.into())
    }

    /// Returns `None` if several branches are open.
    pub fn get_single_index(&self) -> Option<usize> {
        match self.weights[..] {
            [(index, _)] => Some(index.into()),
            _ => None,
        }
    }

    /// Returns the expected value of `get_value`, which receives a branch's index.
    pub fn compute_mean(&self, get_value: impl Fn(usize) -> f64) -> f64 {
        if let Some(index) = self.get_single_index() {
            return get_value(index);
        }
        // An `f32` weight times an integer value is exact in `f64`, so equal values give that value.
        let (mut weighted_sum, mut total_weight) = (0.0, 0.0);
        for &(index, weight) in &self.weights {
            weighted_sum += f64::from(weight) * get_value(index.into());
            total_weight += f64::from(weight);
        }
        weighted_sum / total_weight
    }
}

/// Returns what the player can choose, in the order of `branches`. Branches that depend on chance,
/// gender, IVs or form make up one choice. A Mega form is no choice.
pub fn list_choices<B: Branch>(branches: &[B]) -> impl Iterator<Item = Choice> {
    let get_key = |branch: &B| branch.get_evolution().choice_key;
    branches
        .iter()
        .enumerate()
        .filter_map(move |(index, branch)| {
            let key = get_key(branch);
            if branch.get_evolution().mega_energy.is_some()
                || branches[..index]
                    .iter()
                    .any(|earlier| get_key(earlier) == key)
            {
                return None;
            }
            Choice::from_predicate(branches, |it| {
                it.choice_key == key && it.mega_energy.is_none()
            })
        })
}

/// Returns the choice with the highest expected value of `get_estimate`, which receives a branch's
/// index. A tie goes to the earlier branch. Stage 0 is selected only if there is no other.
pub fn select_strongest<B: Branch>(
    branches: &[B],
    get_estimate: impl Fn(usize) -> f64,
) -> Option<Choice> {
    let is_evolved = |index: usize| !branches[index].get_evolution().is_current();
    let get_mean = |choice: &Choice| choice.compute_mean(&get_estimate);
    list_choices(branches)
        .filter(|choice| choice.iter_indices().all(is_evolved))
        .min_by(|a, b| get_mean(b).total_cmp(&get_mean(a)))
        .or_else(|| select_evolve_button(branches))
}

/// Every branch of the earliest stage is open. Those without requirements are expected, or all if
/// each has one. Stage 0 is open only if there is no other.
pub fn select_evolve_button<B: Branch>(branches: &[B]) -> Option<Choice> {
    let stages = branches.iter().map(|it| it.get_evolution().stage);
    let stage = stages.filter(|&stage| stage > 0).min().unwrap_or(0);
    let mut choice =
        Choice::from_predicate(branches, |it| it.stage == stage && it.mega_energy.is_none())?;
    let is_plain = |index: usize| branches[index].get_evolution().requirements.is_empty();
    if choice.iter_indices().any(is_plain) {
        for (index, weight) in &mut choice.weights {
            if !is_plain(usize::from(*index)) {
                *weight = 0.0;
            }
        }
    }
    Some(choice)
}
