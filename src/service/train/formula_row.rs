//! A training row as an input of the game's formula.

use crate::pokemon::{
    CpRange, Evidence, Formula, Game, GameVersion, Observation, Prior, RawObservation, SpeciesId,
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

impl FormulaRow {
    /// Returns `None` if a name is not a species, or if the CP is invalid.
    pub fn read(
        dataset: &LabelledDataset<'_>,
        game: &Game,
        index: usize,
        inputs: OptionalInputs<'_>,
    ) -> Option<Self> {
        let row = dataset.get_row(index).ok()?;
        let identity = resolve_identity(row, game).ok()?;
        let base = RawObservation {
            cp: row.get_number(KnownField::Cp).ok()??,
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
        Some(Self {
            index,
            cp_new: *dataset.get_numbers(CP_NEW).get(index)?,
            species: identity.get_species(game)?.index,
            target: identity
                .evolves_to
                .map(|name| name.result)
                .transpose()
                .ok()?,
            full,
            cp_only: base.validate().ok()?,
        })
    }

    /// Returns `None` if the formula rejects the row.
    pub fn predict_cp(&self, game: &Game, version: GameVersion, prior: &Prior) -> Option<CpRange> {
        self.iter_observations().find_map(|observation| {
            let prediction = Formula {
                prior,
                ..game.get_formula(version)
            }
            .try_predict(self.species, self.target.into(), observation);
            Some(prediction?.cp)
        })
    }

    /// Returns whether the formula accepts all valid inputs, and has `cp_new` within its range.
    pub fn agrees_with_formula(&self, game: &Game, version: GameVersion) -> bool {
        let observation = self.full.as_ref().unwrap_or(&self.cp_only);
        (game
            .get_formula(version)
            .try_predict(self.species, self.target.into(), observation))
        .is_some_and(|prediction| self.is_in_range(prediction.cp))
    }

    pub fn is_in_range(&self, range: CpRange) -> bool {
        (f64::from(range.low)..=f64::from(range.high)).contains(&self.cp_new)
    }

    /// Returns the levels and IVs that give both CPs, if they do so for exactly one branch.
    pub fn find_evidence(&self, game: &Game, version: GameVersion) -> Option<Evidence> {
        self.iter_observations().find_map(|observation| {
            let mut matches =
                iter_branches(game, version, self.species, self.target).filter_map(|to| {
                    game.get_formula(version).find_evidence(
                        self.species,
                        to,
                        observation,
                        self.cp_new as u32,
                    )
                });
            matches.next().filter(|_| matches.next().is_none())
        })
    }

    fn iter_observations(&self) -> impl Iterator<Item = &Observation> {
        self.full.iter().chain([&self.cp_only])
    }
}

/// Returns `target`, or else every first-stage evolution of `species`.
pub(super) fn iter_branches(
    game: &Game,
    version: GameVersion,
    species: SpeciesId,
    target: Option<SpeciesId>,
) -> impl Iterator<Item = SpeciesId> {
    let evolutions = game[species]
        .list_evolutions(version)
        .iter()
        .filter(move |_| target.is_none());
    evolutions.map(|evolution| evolution.to).chain(target)
}
