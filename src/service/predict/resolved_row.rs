//! Evaluates the numbers of a row whose text cells are resolved.

use super::prediction::{Estimate, Prediction, PredictionWarning, Source, Summary};
use super::ratio::ResolvedRatio;
use super::regression::ResolvedRegression;
use crate::pokemon::{Formula, FormulaPrediction, Observation, Target};
use crate::regression::TARGET_COVERAGE;
use crate::service::input::{
    Identity, KnownField, Row, RowError, find_ignored_inputs, read_observation,
};

/// Rows with the same text cells share it.
pub struct ResolvedRow<'a> {
    pub identity: Identity<'a>,
    pub target: Target,
    pub method: RowMethod<'a>,
}

pub enum RowMethod<'a> {
    Formula(Source, Formula<'a>),
    Ratio(ResolvedRatio<'a>),
    Regression(Box<ResolvedRegression<'a>>),
}

impl<'a> ResolvedRow<'a> {
    /// Returns the summary of [`Self::predict`], without the rest of its work.
    pub fn summarize(&self, row: Row<'_>) -> Result<Summary, RowError> {
        Ok(match &self.method {
            &RowMethod::Formula(source, formula) => self.apply_formula(source, formula, row)?.0,
            RowMethod::Ratio(ratio) => ratio.predict(&self.identity, row)?.summary,
            RowMethod::Regression(regression) => regression.summarize(&self.identity, row)?.summary,
        })
    }

    pub fn predict(&self, row: Row<'_>) -> Result<Prediction<'a>, RowError> {
        let mut prediction = match &self.method {
            &RowMethod::Formula(source, formula) => {
                let (summary, result, observation) = self.apply_formula(source, formula, row)?;
                let event_evolution = result.get_event_evolution();
                let mut warnings =
                    Vec::from_iter(event_evolution.map(PredictionWarning::EventOnly));
                let impossible =
                    (summary.species).filter(|&it| formula.requires_ratios(it, &observation));
                warnings.extend(impossible.map(PredictionWarning::ImpossibleCp));
                Prediction {
                    warnings,
                    evolutions: result.evolutions,
                    choice: Some(result.choice),
                    discounts: observation.get_discounts(),
                    formula_input: Some((formula, observation)),
                    ..summary.into()
                }
            }
            RowMethod::Ratio(ratio) => ratio.predict(&self.identity, row)?,
            RowMethod::Regression(regression) => regression.predict(&self.identity, row)?,
        };
        if (prediction.summary.coverage).is_some_and(|it| it < TARGET_COVERAGE) {
            prediction.warnings.push(PredictionWarning::UncertainRange);
        }
        let ignored_inputs = find_ignored_inputs(row, &self.identity).into_iter();
        (prediction.warnings).extend(ignored_inputs.map(PredictionWarning::IgnoredInput));
        Ok(prediction)
    }

    /// An invalid field, and a species that does not evolve, are reported before a missing field.
    fn apply_formula(
        &self,
        source: Source,
        formula: Formula<'a>,
        row: Row<'_>,
    ) -> Result<(Summary, FormulaPrediction<'a>, Observation), RowError> {
        let identity = &self.identity;
        let species = identity
            .species
            .map(|name| name.to_species_id(KnownField::Species))
            .transpose()?;
        let observation = read_observation(row, identity);
        if let (Err(RowError::MissingField(_)), Some(species)) = (&observation, species) {
            (formula.game).check_evolves(formula.version, species, identity.gender)?;
        }
        let (observation, species) = (observation?, species.ok_or(KnownField::Species)?);
        if let Some(name) = identity.evolves_to {
            name.to_species_id(KnownField::EvolvesTo)?;
        }
        let result = formula.predict(species, self.target, &observation)?;
        let summary = Summary {
            source: result.coverage.map_or(source, |_| Source::Regression),
            species: Some(species),
            cp: Some(observation.cp.into()),
            evolves_to: result.evolves_to,
            estimate: Estimate::Formula(result.cp),
            coverage: result.coverage.or(Some(1.0)),
            candy: Some(result.candy),
        };
        Ok((summary, result, observation))
    }
}
