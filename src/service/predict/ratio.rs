//! Predicts by a plain ratio where the formula lacks the evolution, as for a species that is newer
//! than the game tables.

use itertools::Itertools;

use super::prediction::{Estimate, Prediction, PredictionWarning, Source, Summary};
use crate::pokemon::{
    Correction, Evolution, EvolutionPrediction, Formula, GameVersion, Scaling, select_evolve_button,
};
use crate::service::input::{Identity, KnownField, Row, RowError, read_observation};

pub struct ResolvedRatio<'a> {
    scaling: Scaling,
    /// Set if the current game has it, although the formula's version does not.
    evolution: Option<&'a Evolution>,
}

impl<'a> ResolvedRatio<'a> {
    /// Returns `None` if `formula` has the row's evolution, or unless exactly one ratio matches it.
    pub fn find_ratio(
        Formula { game, version, .. }: Formula<'a>,
        corrections: &[Correction],
        identity: &Identity<'_>,
    ) -> Option<Self> {
        let species = identity.get_species(game);
        let known_evolution = species.and_then(|species| match identity.evolves_to {
            Some(name) => species.find_evolution(version, name.result.ok()?),
            None => species.list_evolutions(version).first(),
        });
        if known_evolution.is_some() {
            return None;
        }
        let name = identity.species?.to_group_value(game);
        let branch = identity.evolves_to.map(|name| name.to_group_value(game));
        let matches = corrections.iter().filter(|it| {
            it.stats.is_none()
                && it.species == name
                && (branch.is_none() || it.evolves_to.as_deref() == branch.as_deref())
        });
        let correction = matches.exactly_one().ok()?;
        let descendants = species.map_or_default(|it| it.list_descendants(GameVersion::Current));
        Some(Self {
            scaling: correction.scaling,
            evolution: (descendants.iter())
                .find(|it| correction.evolves_to.as_deref() == Some(&game[it.to].id)),
        })
    }

    pub fn predict(
        &self,
        identity: &Identity<'_>,
        row: Row<'_>,
    ) -> Result<Prediction<'a>, RowError> {
        let observation = read_observation(row, identity)?;
        let current_cp = observation.cp.ok_or(KnownField::Cp)?;
        let (cp, discounts) = (
            self.scaling.scale_cp(current_cp),
            observation.get_discounts(),
        );
        let branch = (self.evolution)
            .map(|it| EvolutionPrediction::new(it, it.get_candy_cost(discounts), cp));
        let species = identity.species.ok_or(KnownField::Species)?;
        let unknown_name = species.to_species_id(KnownField::Species).err();
        let summary = Summary {
            source: Source::Regression,
            species: species.result.ok(),
            cp: Some(current_cp.into()),
            evolves_to: self.evolution.map(|it| it.to),
            estimate: Estimate::Formula(cp),
            coverage: Some(self.scaling.coverage),
            candy: branch.map(|it| it.candy.into()),
        };
        Ok(Prediction {
            evolutions: branch.into_iter().collect(),
            choice: select_evolve_button(branch.as_slice()),
            discounts,
            warnings: Vec::from_iter(unknown_name.map(PredictionWarning::UnknownSpecies)),
            ..summary.into()
        })
    }
}
