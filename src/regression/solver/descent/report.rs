//! The record of a descent, as stored and returned.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The result and trace of a descent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Descent)]
pub struct DescentReport {
    /// The steps taken.
    pub iterations: u64,
    /// Whether it reached the minimum of the loss.
    pub converged: bool,
    /// The step size that was used.
    pub learning_rate: f64,
    /// The loss by iteration, subsampled to a few hundred points.
    pub trace: Vec<TracePoint>,
    /// The loss around the path, for a model of exactly two weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surface: Option<LossSurface>,
}

/// One point of a descent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TracePoint {
    /// The steps taken so far.
    pub iteration: u64,
    /// Σ(y − ŷ)² + λ·Σw².
    pub loss: f64,
    /// For a model of exactly two weights: their values, in the columns' own units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<[f64; 2]>,
}

/// The loss of two weights w: `constant` − 2·`linear`·w + wᵀ·`quadratic`·w.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LossSurface {
    /// The two terms' names.
    pub terms: [String; 2],
    /// The loss where both weights are 0.
    pub constant: f64,
    /// One factor for each weight.
    pub linear: [f64; 2],
    /// A symmetric 2 × 2 matrix, by rows.
    pub quadratic: [[f64; 2]; 2],
}
