//! The options of a request that affect its predictions.

use crate::pokemon::Target;
use crate::service::input::ColumnMapping;
use crate::service::model::DEFAULT_REFERENCE;

#[derive(Debug, Default)]
pub struct PredictOptions {
    /// An id, a name or `default`.
    pub model: Option<String>,
    pub columns: ColumnMapping,
    /// The target of a row that has no `evolves_to`.
    pub default_target: Target,
    pub has_token: bool,
    /// A query parameter that requires a formula, if any is set.
    pub formula_parameter: Option<&'static str>,
}

/// The rules that depend on the request. The default is those of an evaluation.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    /// `game` predicts the species that the model cannot.
    pub has_fallback: bool,
    /// A group whose prediction would reveal its training rows is not used.
    pub hides_small_groups: bool,
    pub formula_parameter: Option<&'static str>,
    pub default_target: Target,
}

impl PredictOptions {
    pub fn get_model_reference(&self) -> &str {
        self.model.as_deref().unwrap_or(DEFAULT_REFERENCE)
    }

    /// `reference` is the one that selected the model.
    pub(super) fn to_policy(&self, reference: &str) -> Policy {
        Policy {
            has_fallback: reference == DEFAULT_REFERENCE,
            hides_small_groups: !self.has_token,
            formula_parameter: self.formula_parameter,
            default_target: self.default_target,
        }
    }
}
