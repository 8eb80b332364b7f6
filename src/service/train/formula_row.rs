//! A training row as an input of the game's formula.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::trainer::Trainer;
use crate::pokemon::{
    CpRange, Evidence, Evolution, Formula, FormulaPrediction, Game, Observation, RawObservation,
    SpeciesId,
};
use crate::service::input::{
    CP_NEW, KnownField, LabelledDataset, read_observation, resolve_identity,
};

/// The optional inputs that the formula may use.
#[derive(Clone, Copy)]
pub(super) enum OptionalInputs<'a> {
    All,
    Only(&'a [String]),
}

/// The numeric optional inputs that a regression can share with the formula.
const SHARED_INPUTS: [KnownField; 7] = [
    KnownField::Hp,
    KnownField::Stardust,
    KnownField::Level,
    KnownField::AttackIv,
    KnownField::DefenseIv,
    KnownField::StaminaIv,
    KnownField::Stars,
];

impl OptionalInputs<'_> {
    /// Returns the names of those that narrow the level or the IVs, and that `dataset` has.
    pub fn list_present(self, dataset: &LabelledDataset<'_>) -> Vec<String> {
        let is_present = |name: &&str| match self {
            Self::All => dataset.get_column(name).is_some(),
            Self::Only(names) => names.iter().any(|input| input == name),
        };
        let exported = [
            KnownField::LevelMin,
            KnownField::LevelMax,
            KnownField::PossibleLevels,
            KnownField::Unique,
        ];
        let fields = SHARED_INPUTS
            .into_iter()
            .chain(exported.into_iter().filter(|_| matches!(self, Self::All)));
        fields
            .map(KnownField::as_str)
            .filter(is_present)
            .map(str::to_owned)
            .collect()
    }
}

pub(super) struct FormulaRow {
    pub index: usize,
    pub cp_new: f64,
    species: SpeciesId,
    target: Option<SpeciesId>,
    /// `None` if an optional input is invalid.
    full: Option<Observation>,
    /// The fallback if no level and IVs match `full`.
    cp_only: Observation,
}

#[derive(Clone, Copy)]
pub(super) struct RowReader<'a> {
    pub game: &'a Game,
    pub dataset: &'a LabelledDataset<'a>,
    later_stages: &'a BTreeMap<usize, SpeciesId>,
    inputs: OptionalInputs<'a>,
}

impl<'a> RowReader<'a> {
    pub fn new(trainer: &'a Trainer<'_>, inputs: OptionalInputs<'a>) -> Self {
        Self {
            game: trainer.game,
            dataset: trainer.dataset,
            later_stages: &trainer.later_stages,
            inputs,
        }
    }

    /// Returns `None` if a name is not a species, or if the CP is invalid.
    pub fn read_row(self, index: usize) -> Option<FormulaRow> {
        let Self {
            game,
            dataset,
            inputs,
            ..
        } = self;
        let row = dataset.get_row(index).ok()?;
        let identity = resolve_identity(row, game).ok()?;
        let base = RawObservation {
            cp: Some(row.get_number(KnownField::Cp).ok()??),
            gender: identity.gender,
            is_form_unknown: identity.is_form_unknown,
            ..RawObservation::default()
        };
        let full = match inputs {
            OptionalInputs::All => read_observation(row, &identity).ok(),
            OptionalInputs::Only(names) => {
                let get_input = |field: KnownField| {
                    names.iter().find(|name| *name == field.as_str())?;
                    row.get_number(field).ok()?
                };
                let [hp, stardust, level, attack, defense, stamina, stars] =
                    SHARED_INPUTS.map(get_input);
                let observation = RawObservation {
                    hp,
                    stardust,
                    level_min: level,
                    level_max: level,
                    ivs: [attack, defense, stamina],
                    stars,
                    ..base
                };
                observation.validate().ok()
            }
        };
        Some(FormulaRow {
            index,
            cp_new: *dataset.get_numbers(CP_NEW).get(index)?,
            species: identity.get_species(game)?.index,
            target: identity
                .evolves_to
                .map(|name| name.result)
                .transpose()
                .ok()?
                .or_else(|| self.later_stages.get(&index).copied()),
            full,
            cp_only: base.validate().ok()?,
        })
    }
}

impl FormulaRow {
    pub fn get_cp(&self) -> u32 {
        self.cp_only.cp.unwrap_or_default()
    }

    /// Returns `None` if the formula rejects the row.
    pub fn predict<'g>(&self, formula: Formula<'g>) -> Option<FormulaPrediction<'g>> {
        (self.iter_observations()).find_map(|observation| {
            formula.try_predict(self.species, self.target.into(), observation)
        })
    }

    /// Uses the typical ratio for an impossible CP. Returns `None` if the evolution is ambiguous.
    pub fn predict_from_cp<'g>(&self, formula: Formula<'g>) -> Option<(&'g Evolution, CpRange)> {
        if let Some(prediction) =
            formula.try_predict(self.species, self.target.into(), &self.cp_only)
        {
            let branch = prediction.evolutions[prediction.choice.get_single_index()?];
            return Some((branch.evolution, branch.cp));
        }
        let [evolution] = self.list_branches(formula) else {
            return None;
        };
        Some((evolution, evolution.estimate_by_ratio(self.get_cp())))
    }

    /// Returns the levels and IVs that give both CPs, if they do so for exactly one branch. The IVs
    /// of a lucky Pokémon have a minimum, and purification changes them, so neither is evidence.
    pub fn find_evidence(&self, formula: Formula<'_>) -> Option<Evidence> {
        let mut observations = self
            .iter_observations()
            .take_while(|it| !it.lucky && !it.purify);
        observations.find_map(|observation| {
            let matches = self.list_branches(formula).iter().filter_map(|evolution| {
                formula.find_evidence(self.species, evolution.to, observation, self.cp_new as u32)
            });
            matches.exactly_one().ok()
        })
    }

    /// Returns the named evolution, or else every first-stage one.
    fn list_branches<'g>(&self, Formula { game, version, .. }: Formula<'g>) -> &'g [Evolution] {
        let species = &game[self.species];
        match self.target {
            Some(to) => species
                .find_evolution(version, to)
                .map_or_default(std::slice::from_ref),
            None => species.list_evolutions(version),
        }
    }

    fn iter_observations(&self) -> impl Iterator<Item = &Observation> {
        self.full.iter().chain([&self.cp_only])
    }
}
