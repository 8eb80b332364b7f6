//! Selects the groups of a regression that predict one row, and the branch that each stands for.

use std::ops::Range;

use smallvec::SmallVec;

use super::prediction::PredictionWarning;
use crate::pokemon::{
    Branch, Choice, Evolution, Game, GameVersion, Species, SpeciesId, select_evolve_button,
};
use crate::service::input::{Grouping, Identity, KnownField, Row, RowError};
use crate::service::model::RegressionPredictor;

#[derive(Clone, Copy)]
pub struct GroupBranch<'g> {
    pub group: usize,
    pub evolution: &'g Evolution,
}

impl Branch for GroupBranch<'_> {
    fn get_evolution(&self) -> &Evolution {
        self.evolution
    }
}

pub struct BranchSelection<'g> {
    /// Every real evolution that the regression has a group for.
    pub branches: SmallVec<GroupBranch<'g>, 2>,
    pub top_level: TopLevel,
}

/// What the top-level values refer to.
pub enum TopLevel {
    /// A group that stands for no known evolution.
    Group(usize),
    Choice(Choice),
    /// The choice depends on the row's inputs.
    Strongest,
}

pub struct BranchSelector<'a, 'g> {
    pub game: &'g Game,
    pub regression: &'a RegressionPredictor,
    pub identity: &'a Identity<'a>,
    pub is_strongest_requested: bool,
    pub hides_small_groups: bool,
}

impl<'g> BranchSelector<'_, 'g> {
    /// Fails if a `group_by` value is missing, or if the regression has no visible group for the row.
    pub fn select_branches(
        &self,
        grouping: &Grouping,
        row: Row<'_>,
    ) -> Result<BranchSelection<'g>, RowError> {
        let groups =
            self.regression
                .find_groups(&grouping.read_values(row, self.identity, self.game)?);
        if groups.is_empty() {
            return Err(self.diagnose_missing_group());
        }
        let (mut branches, unknown_branch) = match grouping.has_species {
            true => self.match_species_groups(groups),
            false => (self.match_shared_group(groups.start)?, Some(groups.start)),
        };

        let is_hidden = |group| self.hides_small_groups && self.regression.is_small_group(group);
        let select_target = |branches: &[GroupBranch<'_>]| match self.identity.evolves_to {
            Some(name) => Choice::from_predicate(branches, |it| name.result == Ok(it.to)),
            None => select_evolve_button(branches),
        };
        let Some(choice) = select_target(&branches) else {
            let list_species = || branches.iter().map(|branch| branch.evolution.to).collect();
            return match unknown_branch {
                Some(group) if is_hidden(group) => Err(RowError::SmallGroup),
                Some(group) => Ok(BranchSelection {
                    branches: SmallVec::new(),
                    top_level: TopLevel::Group(group),
                }),
                None => Err(self.diagnose_missing_branch(list_species())),
            };
        };
        let mut top_level = if self.is_strongest_requested {
            TopLevel::Strongest
        } else {
            TopLevel::Choice(choice)
        };
        if branches.iter().any(|branch| is_hidden(branch.group)) {
            // A hidden branch that is only listed is left out.
            top_level = match top_level {
                TopLevel::Choice(choice)
                    if !choice
                        .iter_indices()
                        .any(|index| is_hidden(branches[index].group)) =>
                {
                    branches.retain(|branch| !is_hidden(branch.group));
                    TopLevel::Choice(select_target(&branches).ok_or(RowError::SmallGroup)?)
                }
                _ => return Err(RowError::SmallGroup),
            };
        }
        Ok(BranchSelection {
            branches,
            top_level,
        })
    }

    /// Returns the real branches, and the group of the row's `evolves_to` if that is none of them.
    fn match_species_groups(
        &self,
        groups: Range<usize>,
    ) -> (SmallVec<GroupBranch<'g>, 2>, Option<usize>) {
        let Self { game, identity, .. } = *self;
        let find_group = |branch: Option<&str>| {
            groups
                .clone()
                .find(|&group| self.regression.groups[group].branch.as_deref() == branch)
        };
        let species = identity.get_species(game);
        let requested = (species.zip(identity.evolves_to)).and_then(|(species, name)| {
            species.find_evolution(GameVersion::Current, name.result.ok()?)
        });
        let descendants =
            species.map_or_default(|species| species.list_descendants(GameVersion::Current));
        let branches = (descendants
            .iter()
            .chain(requested.filter(|evolution| evolution.is_event_only)))
        .filter(|evolution| evolution.allows_gender(identity.gender))
        .filter_map(|evolution| {
            Some(GroupBranch {
                group: find_group(Some(&game[evolution.to].id))?,
                evolution,
            })
        });
        let unknown_branch = || match identity.evolves_to {
            Some(name) => find_group(Some(&name.to_group_value(game))),
            // The tables may have had the species, and so its branch, at the time of the training.
            None if descendants.is_empty() && groups.len() == 1 => Some(groups.start),
            None => find_group(None),
        };
        (
            branches.collect(),
            requested.is_none().then(unknown_branch).flatten(),
        )
    }

    /// A regression that is not grouped by species knows a branch only if the species has just one.
    fn match_shared_group(&self, group: usize) -> Result<SmallVec<GroupBranch<'g>, 2>, RowError> {
        let Self { game, identity, .. } = *self;
        let Some(name) = identity.species.filter(|_| self.regression.predicts_cp()) else {
            return Ok(SmallVec::new());
        };
        let species = &game[name.to_species_id(KnownField::Species)?];
        self.check_evolves()?;
        let only_branch = match species.list_evolutions(GameVersion::Current) {
            [only] if only.allows_gender(identity.gender) => Some(only),
            _ => None,
        };
        let only_species = only_branch.map(|only| only.to);
        if identity
            .evolves_to
            .is_some_and(|name| only_species.is_none() || name.result.ok() != only_species)
        {
            return Err(self.diagnose_missing_branch(Vec::from_iter(only_species)));
        }
        Ok(SmallVec::from_iter(
            only_branch.map(|evolution| GroupBranch { group, evolution }),
        ))
    }

    /// Returns a warning if the name is no species, or if `selection` lacks some of the evolutions
    /// that the target ranges over.
    pub fn find_warning(&self, selection: &BranchSelection<'_>) -> Option<PredictionWarning<'g>> {
        let name = self
            .identity
            .species
            .filter(|_| self.regression.predicts_cp())?;
        let species = match name.to_species_id(KnownField::Species) {
            Ok(species) => &self.game[species],
            Err(name) => return Some(PredictionWarning::UnknownSpecies(name)),
        };
        let evolutions = match self.is_strongest_requested {
            true => species.list_descendants(GameVersion::Current),
            false => species.list_evolutions(GameVersion::Current),
        };
        if evolutions.len() < 2 {
            return None;
        }
        if selection.branches.is_empty() {
            return Some(PredictionWarning::PooledBranches(species.index));
        }
        let is_missing = |evolution: &Evolution| {
            evolution.allows_gender(self.identity.gender)
                && selection
                    .branches
                    .iter()
                    .all(|known| known.evolution.to != evolution.to)
        };
        (self.identity.evolves_to.is_none() && evolutions.iter().any(is_missing))
            .then_some(PredictionWarning::MissingBranches(species.index))
    }

    fn check_evolves(&self) -> Result<(), RowError> {
        let check = |species: &Species| {
            self.game
                .check_evolves(GameVersion::Current, species.index, self.identity.gender)
        };
        Ok(self.identity.get_species(self.game).map_or(Ok(()), check)?)
    }

    fn diagnose_missing_group(&self) -> RowError {
        // A `species` column need not be about Pokémon.
        let trained = self.regression.list_group_species(self.game);
        let trained =
            trained.filter(|species| self.regression.predicts_cp() || !species.is_empty());
        if let Some((name, trained)) = self.identity.species.zip(trained) {
            let trained_species: Vec<_> = trained.iter().map(|species| species.index).collect();
            match name.to_species_id(KnownField::Species) {
                Err(name) => return name.into(),
                Ok(species) if !trained_species.contains(&species) => {
                    return self
                        .check_evolves()
                        .err()
                        .unwrap_or(RowError::SpeciesNotInModel {
                            species,
                            trained_species,
                        });
                }
                Ok(_) => {}
            }
        }
        RowError::GroupNotInModel {
            group_by: self.regression.group_by.clone(),
        }
    }

    fn diagnose_missing_branch(&self, trained_branches: Vec<SpeciesId>) -> RowError {
        let requested = self.identity.evolves_to;
        let unresolved = || {
            Some(
                requested?
                    .to_species_id(KnownField::EvolvesTo)
                    .err()?
                    .into(),
            )
        };
        let cause = self.check_evolves().err().or_else(unresolved);
        cause.unwrap_or(RowError::BranchNotInModel {
            is_requested: requested.is_some(),
            trained_branches,
        })
    }
}
