//! Resolves a row's text cells: its identity, and whether the formula or a regression predicts it.

use itertools::Itertools;
use smallvec::SmallVec;

use super::branch::BranchSelector;
use super::options::PredictOptions;
use super::prediction::{PredictionWarning, Source};
use super::ratio::ResolvedRatio;
use super::regression::ResolvedRegression;
use super::resolved_row::{ResolvedRow, RowMethod};
use crate::pokemon::{Formula, Game, GameVersion, Species, Target, Variant};
use crate::service::input::{
    Grouping, Identity, Row, RowError, RowSchema, check_scan_is_current, resolve_identity,
};
use crate::service::model::{Predictor, RegressionPredictor};

/// The value of `evolves_to` that selects [`Target::Strongest`].
const STRONGEST: &str = "strongest";
/// The value of `evolves_to` that selects [`Target::BestRank`].
const BEST_RANK: &str = "best_rank";

/// A predictor, bound to the schema of its rows.
pub struct RowPredictor<'a> {
    pub game: &'a Game,
    pub predictor: &'a Predictor,
    pub options: PredictOptions,
    /// `game` predicts the species that the model cannot.
    pub has_fallback: bool,
    /// Those of the predictor's regression; empty if it has none.
    pub grouping: Grouping,
    pub input_indices: SmallVec<usize, 4>,
}

impl<'a> RowPredictor<'a> {
    pub fn new(game: &'a Game, predictor: &'a Predictor, schema: &RowSchema) -> Self {
        let (group_by, inputs) = predictor
            .as_regression()
            .map_or_default(|regression| (&regression.group_by[..], regression.fit.get_inputs()));
        let input_indices = inputs
            .iter()
            .filter_map(|name| schema.schema.find_field(name))
            .collect();
        Self {
            game,
            predictor,
            options: PredictOptions::default(),
            has_fallback: false,
            grouping: Grouping::new(group_by, schema),
            input_indices,
        }
    }

    /// Lets `game` predict the rows that the predictor cannot, if both predict a CP.
    pub fn enable_fallback(&mut self) {
        self.has_fallback = self.predictor.predicts_cp()
            && !matches!(self.predictor, Predictor::Formula(GameVersion::Current));
    }

    /// Returns the indices of the fields that [`Self::resolve_row`] reads.
    pub fn list_resolved_fields(&self, schema: &RowSchema) -> Vec<usize> {
        let indices = schema
            .list_identity_indices()
            .chain(self.grouping.list_field_indices(schema));
        indices.sorted().dedup().collect()
    }

    pub fn resolve_row(&self, row: Row<'a>) -> Result<ResolvedRow<'a>, RowError> {
        self.resolve_row_with(row, self.options.default_target)
    }

    /// `default_target` applies if the row has no `evolves_to`.
    pub fn resolve_row_with(
        &self,
        row: Row<'a>,
        default_target: Target,
    ) -> Result<ResolvedRow<'a>, RowError> {
        let game = self.game;
        check_scan_is_current(row)?;
        let mut identity = match resolve_identity(row, game) {
            Err(_)
                if self.predictor.as_regression().is_some()
                    && !self.grouping.has_species
                    && !self.requires_formula() =>
            {
                Identity::default()
            }
            identity => identity?,
        };
        let mut take_keyword = |keyword| {
            (identity
                .evolves_to
                .take_if(|name| name.text.eq_ignore_ascii_case(keyword)))
            .is_some()
        };
        let target = if take_keyword(STRONGEST) {
            Target::Strongest
        } else if take_keyword(BEST_RANK) {
            Target::BestRank(*self.options.leagues.first().ok_or(RowError::NoLeague)?)
        } else {
            (identity.evolves_to).map_or(default_target, |name| name.result.ok().into())
        };
        let is_target_purified = identity.target_variant == Some(Variant::Purified);
        let mut method = self.select_method(&identity, target, row)?;
        let mut formula_method = match (&method, self.predictor) {
            (RowMethod::Formula(..), _) => None,
            _ if self.has_fallback && identity.get_species(game).is_some() => {
                Some(self.build_fallback())
            }
            (_, Predictor::Calibrated(calibrated)) => {
                Some(self.apply_options(Source::Formula, calibrated.get_formula(game)))
            }
            _ => None,
        };
        if let Some(replacement) = formula_method.take_if(|_| is_target_purified) {
            method = replacement;
        }
        Ok(ResolvedRow {
            identity,
            target,
            method,
            formula_method,
            purifies: self.options.purifies,
            is_target_purified,
        })
    }

    fn requires_formula(&self) -> bool {
        self.options.find_projection_parameter().is_some()
    }

    fn apply_options(&self, source: Source, formula: Formula<'a>) -> RowMethod<'a> {
        RowMethod::Formula(
            source,
            Formula {
                options: self.options.formula,
                ..formula
            },
        )
    }

    fn build_fallback(&self) -> RowMethod<'a> {
        self.apply_options(
            Source::Fallback,
            self.game.get_formula(GameVersion::Current),
        )
    }

    fn select_method(
        &self,
        identity: &Identity<'_>,
        target: Target,
        row: Row<'_>,
    ) -> Result<RowMethod<'a>, RowError> {
        let game = self.game;
        let species = identity.get_species(game);
        let has_fallback = self.has_fallback && species.is_some();
        let select_formula = |formula: Formula<'a>| match species {
            Some(species)
                if has_fallback
                    && (lacks_target(species, formula.version, target)
                        || self.lacks_optional_evolutions(species, formula.version)) =>
            {
                self.build_fallback()
            }
            _ => self.apply_options(Source::Formula, formula),
        };
        match self.predictor {
            Predictor::Formula(version) => Ok(select_formula(game.get_formula(*version))),
            Predictor::Calibrated(calibrated) => {
                let formula = calibrated.get_formula(game);
                let ratio = ResolvedRatio::find_ratio(formula, &calibrated.corrections, identity)
                    .filter(|_| !self.requires_formula());
                Ok(ratio.map_or_else(|| select_formula(formula), RowMethod::Ratio))
            }
            Predictor::Regression(_) if self.requires_formula() => Ok(self.build_fallback()),
            // Without a `species` column in its training rows, it is not known to cover any species.
            Predictor::Regression(regression)
                if has_fallback
                    && species.and_then(|species| regression.is_trained_on(species))
                        != Some(true) =>
            {
                Ok(self.build_fallback())
            }
            Predictor::Regression(regression) => match self
                .resolve_regression(regression, identity, target, row)
            {
                Ok(resolved)
                    if has_fallback && target == Target::Strongest && lacks_branches(&resolved) =>
                {
                    Ok(self.build_fallback())
                }
                Err(RowError::BranchNotInModel { .. } | RowError::SmallGroup) if has_fallback => {
                    Ok(self.build_fallback())
                }
                result => Ok(RowMethod::Regression(Box::new(result?))),
            },
        }
    }

    /// Returns whether `version` lacks a current or Mega form that is requested.
    fn lacks_optional_evolutions(&self, species: &Species, version: GameVersion) -> bool {
        let options = self.options.formula;
        options.includes_current && species.get_stats(version).is_none()
            || options.includes_mega && version != GameVersion::Current
    }

    fn resolve_regression(
        &self,
        regression: &'a RegressionPredictor,
        identity: &Identity<'_>,
        target: Target,
        row: Row<'_>,
    ) -> Result<ResolvedRegression<'a>, RowError> {
        let game = self.game;
        let species = identity.get_species(game);
        let selector = BranchSelector {
            game,
            regression,
            identity,
            is_strongest_requested: target == Target::Strongest,
            // The default model's result does not depend on the token.
            hides_small_groups: self.options.hides_small_groups
                || self.has_fallback && species.is_some(),
        };
        let selection = selector.select_branches(&self.grouping, row)?;
        let untrained_species = species.filter(|species| {
            !self.grouping.has_species && regression.is_trained_on(species) == Some(false)
        });
        let mut warnings = Vec::from_iter(
            untrained_species.map(|species| PredictionWarning::SpeciesNotTrained(species.index)),
        );
        warnings.extend(selector.find_warning(&selection));
        Ok(ResolvedRegression {
            regression,
            selection,
            input_indices: self.input_indices.clone(),
            predicts_cp: regression.predicts_cp(),
            species: species.map(|species| species.index),
            max_cp: species.and_then(|species| regression.find_max_cp(game, species.index)),
            coverage: untrained_species
                .is_none()
                .then(|| regression.fit.get_coverage()),
            warnings,
        })
    }
}

/// Returns whether the current game has an evolution for `target` that `version` lacks.
fn lacks_target(species: &Species, version: GameVersion, target: Target) -> bool {
    let count_evolutions = |version| match target {
        Target::EvolveButton => species.list_evolutions(version).len().min(1),
        Target::Species(target) => (species.find_evolution(version, target))
            .or_else(|| species.find_optional_evolution(version, target))
            .iter()
            .len(),
        Target::Strongest | Target::BestRank(_) => species.list_descendants(version).len(),
    };
    count_evolutions(version) < count_evolutions(GameVersion::Current)
}

fn lacks_branches(resolved: &ResolvedRegression<'_>) -> bool {
    (resolved.warnings.iter()).any(|warning| {
        matches!(
            warning,
            PredictionWarning::PooledBranches(_) | PredictionWarning::MissingBranches(_)
        )
    })
}
