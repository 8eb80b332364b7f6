//! The description of a model to fit, before validation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A complete description of a model. Training with it again gives the same model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Spec {
    /// The numeric column to predict.
    pub target: String,
    /// The text columns whose values define the groups.
    pub group_by: Vec<String>,
    /// Column → degree, with separate weights for each group.
    pub per_group: BTreeMap<String, u32>,
    /// Column → degree, with one set of weights for all groups.
    pub shared: BTreeMap<String, u32>,
    /// Whether each group has an intercept. It is never penalised.
    pub intercept: bool,
    pub lambda: Lambda,
    /// Whether terms are scaled to unit standard deviation for the penalty and for a descent.
    pub standardize: bool,
    pub solver: Solver,
    /// Name used here → header in the file.
    pub columns: BTreeMap<String, String>,
    /// The formula to calibrate. The terms then apply only to the species that contradict it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<BaseModel>,
    #[serde(default)]
    pub outliers: OutlierPolicy,
}

/// A built-in model: the formula with one version of the game's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum BaseModel {
    #[serde(rename = "game")]
    Game,
    #[serde(rename = "game-2016")]
    Game2016,
}

/// Whether likely typos are removed before the fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum OutlierPolicy {
    Drop,
    #[default]
    Keep,
}

/// λ in the loss Σ(y − ŷ)² + λ·Σw²: one value, several to try, or `"auto"`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(
    untagged,
    expecting = "expected a number, a list of numbers or \"auto\""
)]
pub enum Lambda {
    Fixed(f64),
    Listed(Vec<f64>),
    Auto(Auto),
}

/// Choose λ from a grid by cross-validation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Auto {
    Auto,
}

/// How the loss is minimised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "method", rename_all = "snake_case", deny_unknown_fields)]
pub enum Solver {
    /// Solves the normal equations.
    Exact {},
    /// Gradient descent with a fixed learning rate.
    GradientDescent(DescentSettings),
    /// Divides each weight's step by the square root of its accumulated squared gradients.
    Adagrad(DescentSettings),
}

/// The settings of a descent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DescentSettings {
    /// The step size. Defaults to a stable value computed from the data.
    pub learning_rate: Option<f64>,
    /// The maximum number of steps. A descent stops earlier if it converges.
    pub iterations: Option<u64>,
    /// Term → starting weight, in the columns' own units. Other terms start at 0.
    pub start: BTreeMap<String, f64>,
}

impl BaseModel {
    pub const ALL: [Self; 2] = [Self::Game, Self::Game2016];
}

impl Lambda {
    pub fn as_fixed(&self) -> Option<f64> {
        match *self {
            Self::Fixed(lambda) => Some(lambda),
            _ => None,
        }
    }
}

impl Solver {
    /// Returns `None` for the exact solver.
    pub fn get_descent_settings(&self) -> Option<&DescentSettings> {
        match self {
            Self::Exact {} => None,
            Self::GradientDescent(settings) | Self::Adagrad(settings) => Some(settings),
        }
    }

    pub(super) fn get_descent_settings_mut(&mut self) -> Option<&mut DescentSettings> {
        match self {
            Self::Exact {} => None,
            Self::GradientDescent(settings) | Self::Adagrad(settings) => Some(settings),
        }
    }
}
