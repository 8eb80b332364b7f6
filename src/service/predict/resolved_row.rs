//! Evaluates the numbers of a row whose text cells are resolved.

use smallvec::SmallVec;

use super::prediction::{Estimate, Prediction, PredictionWarning, Source, Summary};
use super::regression::{RegressionRow, ResolvedRegression};
use crate::pokemon::{
    self, Game, GameVersion, IndexedChoice, Observation, Prior, SpeciesId, Target,
};
use crate::regression::{GridPredictor, GridValues};
use crate::service::input::{
    Identity, KnownField, Row, RowError, find_ignored_inputs, read_observation,
};
use crate::service::model::Model;

/// Rows with the same text cells share it.
pub struct ResolvedRow<'r, 'a> {
    pub game: &'a Game,
    pub identity: Identity<'r>,
    pub target: Target,
    pub method: Method<'a>,
    /// The summary of one row, which the others share except for the CP and its range.
    pub shortcut: Option<(Summary, IndexedChoice<'a>)>,
}

#[expect(
    clippy::large_enum_variant,
    reason = "a box would cost a single prediction an allocation"
)]
pub enum Method<'a> {
    Formula(Source, GameVersion, &'a Prior),
    Regression(ResolvedRegression<'a>),
}

impl<'a> ResolvedRow<'_, 'a> {
    /// Speeds up [`Self::summarize`] for the other rows of the table that `row` is from.
    pub fn build_shortcut(&self, row: Row<'_>) -> Option<(Summary, IndexedChoice<'a>)> {
        let (Method::Formula(source, version, prior), false) =
            (&self.method, row.has_optional_inputs())
        else {
            return None;
        };
        let (species, observation) = self.read_formula_input(*version, row).ok()?;
        let prediction =
            self.game
                .try_predict(prior, *version, species, self.target, &observation)?;
        let summary = summarize_formula(*source, species, &observation, &prediction);
        Some((
            summary,
            self.game.index_choice(
                prior,
                (*version, species, self.target),
                &observation,
                prediction,
            )?,
        ))
    }

    /// Returns the summary of [`Self::predict`], without the rest of its work.
    #[inline(always)]
    pub fn summarize(&self, row: Row<'_>) -> Result<Summary, RowError> {
        if let Some((summary, choice)) = &self.shortcut
            && let cp @ Some(value) = row.get_number(KnownField::Cp)?
            && let Some(range) = choice.look_up_range(value)
        {
            return Ok(Summary {
                cp,
                estimate: Estimate::Formula(range),
                ..*summary
            });
        }
        match self.method {
            Method::Formula(source, version, prior) => {
                self.summarize_by_formula(source, version, prior, row)
            }
            Method::Regression(ref resolved) => {
                RegressionRow::read(resolved, &self.identity, row, &mut SmallVec::new())?
                    .summarize(|_| ())
            }
        }
    }

    /// Returns a regression's unrounded values by other weights for the same groups.
    #[inline]
    pub fn compute_values(&self, grid: &GridPredictor<'_>, row: Row<'_>) -> Option<GridValues> {
        match &self.method {
            Method::Formula(..) => None,
            Method::Regression(resolved) => {
                RegressionRow::read(resolved, &self.identity, row, &mut SmallVec::new())
                    .ok()?
                    .compute_values(grid)
            }
        }
    }

    pub fn predict(&self, model: &Model, row: Row<'_>) -> Result<Prediction<'a>, RowError> {
        let mut prediction = match self.method {
            Method::Formula(source, version, prior) => {
                let (species, observation) = self.read_formula_input(version, row)?;
                let prediction = self.game.predict_with_prior(
                    prior,
                    version,
                    species,
                    self.target,
                    &observation,
                )?;
                Prediction {
                    summary: summarize_formula(source, species, &observation, &prediction),
                    warnings: Vec::from_iter(
                        prediction
                            .get_event_evolution()
                            .map(PredictionWarning::EventOnly),
                    ),
                    evolutions: prediction.evolutions,
                    target: self.target,
                    choice: Some(prediction.choice),
                    discounts: observation.get_discounts(),
                    formula_input: Some((version, prior, observation)),
                }
            }
            Method::Regression(ref resolved) => {
                RegressionRow::read(resolved, &self.identity, row, &mut SmallVec::new())?
                    .predict(self.target, row)?
            }
        };
        for input in find_ignored_inputs(row, &self.identity) {
            prediction
                .warnings
                .push(PredictionWarning::IgnoredInput(input));
        }
        if let Ok(Some(reference)) = row.get_text(KnownField::Model)
            && !model.matches_reference(reference)
        {
            prediction
                .warnings
                .push(PredictionWarning::IgnoredModel(reference.to_owned()));
        }
        Ok(prediction)
    }

    #[inline(never)]
    fn summarize_by_formula(
        &self,
        source: Source,
        version: GameVersion,
        prior: &Prior,
        row: Row<'_>,
    ) -> Result<Summary, RowError> {
        let (species, observation) = self.read_formula_input(version, row)?;
        let prediction =
            self.game
                .predict_with_prior(prior, version, species, self.target, &observation)?;
        Ok(summarize_formula(
            source,
            species,
            &observation,
            &prediction,
        ))
    }

    /// An invalid field, and a species that does not evolve, are reported before a missing field.
    #[inline]
    fn read_formula_input(
        &self,
        version: GameVersion,
        row: Row<'_>,
    ) -> Result<(SpeciesId, Observation), RowError> {
        let identity = &self.identity;
        let species = identity
            .species
            .map(|name| name.to_species_id(KnownField::Species))
            .transpose()?;
        let observation =
            read_observation(row, identity).map_err(|error| match (error, species) {
                (error @ RowError::MissingField(_), Some(species)) => self
                    .game
                    .check_evolves(version, species, identity.gender)
                    .map_or_else(RowError::from, |()| error),
                (error, _) => error,
            })?;
        let species = species.ok_or(KnownField::Species)?;
        identity
            .evolves_to
            .map(|name| name.to_species_id(KnownField::EvolvesTo))
            .transpose()?;
        Ok((species, observation))
    }
}

#[inline]
fn summarize_formula(
    source: Source,
    species: SpeciesId,
    observation: &Observation,
    prediction: &pokemon::Prediction<'_>,
) -> Summary {
    Summary {
        source,
        species: Some(species),
        cp: Some(observation.cp.into()),
        evolves_to: prediction.evolves_to,
        estimate: Estimate::Formula(prediction.cp),
        coverage: Some(1.0),
        candy: Some(prediction.candy),
    }
}
