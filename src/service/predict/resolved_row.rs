//! Evaluates the numbers of a row whose text cells are resolved.

use super::prediction::{Estimate, Prediction, PredictionWarning, Source, Summary};
use super::ratio::ResolvedRatio;
use super::regression::ResolvedRegression;
use crate::pokemon::{Formula, FormulaPrediction, Observation, ObservationError, Target};
use crate::regression::TARGET_COVERAGE;
use crate::service::input::{
    Identity, KnownField, Row, RowError, find_ignored_inputs, is_explicitly_false,
    read_observation, requires_formula,
};

/// Rows with the same text cells share it.
pub struct ResolvedRow<'a> {
    pub identity: Identity<'a>,
    pub target: Target,
    pub method: RowMethod<'a>,
    /// Replaces `method` for a row whose other cells require the formula.
    pub formula_method: Option<RowMethod<'a>>,
    /// The row is purified if it is a shadow Pokémon, unless its `purify` is false.
    pub purifies: bool,
    /// `evolves_to` names a purified Pokémon.
    pub is_target_purified: bool,
}

pub enum RowMethod<'a> {
    Formula(Source, Formula<'a>),
    Ratio(ResolvedRatio<'a>),
    Regression(Box<ResolvedRegression<'a>>),
}

impl<'a> ResolvedRow<'a> {
    /// Returns the summary of [`Self::predict`], without the rest of its work.
    pub fn summarize(&self, row: Row<'_>) -> Result<Summary, RowError> {
        Ok(match self.select_method(row) {
            &RowMethod::Formula(source, formula) => self.apply_formula(source, formula, row)?.0,
            RowMethod::Ratio(ratio) => ratio.predict(&self.identity, row)?.summary,
            RowMethod::Regression(regression) => regression.summarize(&self.identity, row)?.summary,
        })
    }

    pub fn predict(&self, row: Row<'_>) -> Result<Prediction<'a>, RowError> {
        let mut prediction = match self.select_method(row) {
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
                    purification: (summary.species.filter(|_| observation.purify))
                        .and_then(|species| formula.game[species].purification),
                    formula_input: Some((formula, observation)),
                    ..summary.into()
                }
            }
            RowMethod::Ratio(ratio) => ratio.predict(&self.identity, row)?,
            RowMethod::Regression(regression) => regression.predict(&self.identity, row)?,
        };
        if self.is_target_purified && !prediction.discounts.purified {
            prediction
                .warnings
                .push(PredictionWarning::UnusedInputs(vec![KnownField::Purify]));
        }
        if (prediction.summary.coverage).is_some_and(|it| it < TARGET_COVERAGE) {
            prediction.warnings.push(PredictionWarning::UncertainRange);
        }
        let observation = prediction.formula_input.as_ref().map(|input| input.1);
        let ignored_inputs = find_ignored_inputs(row, &self.identity, observation).into_iter();
        (prediction.warnings).extend(ignored_inputs.map(PredictionWarning::IgnoredInput));
        Ok(prediction)
    }

    fn select_method(&self, row: Row<'_>) -> &RowMethod<'a> {
        let formula_method = self.formula_method.as_ref();
        formula_method
            .filter(|_| requires_formula(row))
            .unwrap_or(&self.method)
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
        if let (Err(RowError::MissingField(_)), Some(species)) = (&observation, species)
            && !formula.options.includes_current
        {
            (formula.game).check_evolves(formula.version, species, identity.gender)?;
        }
        let (mut observation, species) = (observation?, species.ok_or(KnownField::Species)?);
        observation.purify |= observation.shadow
            && (self.purifies || self.is_target_purified)
            && !is_explicitly_false(row, KnownField::Purify);
        if self.is_target_purified && !observation.get_discounts().purified {
            return Err(ObservationError::NotShadow.into());
        }
        if let Some(name) = identity.evolves_to {
            name.to_species_id(KnownField::EvolvesTo)?;
        }
        let result = formula.predict(species, self.target, &observation)?;
        let summary = Summary {
            source: result.coverage.map_or(source, |_| Source::Regression),
            species: Some(species),
            cp: formula.find_cp(species, &observation).map(f64::from),
            evolves_to: result.evolves_to,
            estimate: Estimate::Formula(result.cp),
            coverage: result.coverage.or(Some(1.0)),
            candy: Some(result.candy),
        };
        Ok((summary, result, observation))
    }
}
