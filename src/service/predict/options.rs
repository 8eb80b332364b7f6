//! What a request computes.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::pokemon::{FormulaOptions, League, Level, Target};
use crate::service::input::ColumnMapping;
use crate::service::model::DEFAULT_REFERENCE;

#[derive(Clone, Default)]
pub struct PredictOptions {
    /// An id, a name or `default`.
    pub model: Option<String>,
    pub columns: ColumnMapping,
    /// The target of a row that has no `evolves_to`.
    pub default_target: Target,
    /// A group whose prediction would reveal its training rows is not used.
    pub hides_small_groups: bool,
    pub order: Option<BatchOrder>,
    pub includes_matches: bool,
    pub includes_hp: bool,
    pub formula: FormulaOptions,
    /// Every shadow row is purified.
    pub purifies: bool,
    pub target_level: Option<Level>,
    /// Distinct, in the order of the request.
    pub leagues: Vec<League>,
}

impl PredictOptions {
    pub fn get_model_reference(&self) -> &str {
        self.model.as_deref().unwrap_or(DEFAULT_REFERENCE)
    }

    /// Returns the name of the first query parameter that requests a projection.
    pub fn find_projection_parameter(&self) -> Option<&'static str> {
        let includes_forms = self.formula.includes_current || self.formula.includes_mega;
        let parameters = [
            (
                "include",
                self.includes_matches || self.includes_hp || includes_forms,
            ),
            ("purify", self.purifies),
            ("target_level", self.target_level.is_some()),
            ("leagues", !self.leagues.is_empty()),
        ];
        parameters
            .into_iter()
            .find_map(|(name, is_set)| is_set.then_some(name))
    }
}

/// The sort key of a batch: best first, with rejected rows last.
#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BatchOrder {
    CpPerCandy,
    PredictedCp,
    Rank,
}

/// How much of a row's prediction is computed. Each level includes the previous one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Summary,
    /// Evolutions, warnings, and the projections of the branches that the summary refers to.
    OpenBranches,
    /// The projections of every evolution.
    AllBranches,
}
