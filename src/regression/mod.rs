//! Polynomial ridge regression with per-group and shared weights. Pure and synchronous.
//!
//! A fit minimises Σ(y − ŷ)² + λ·Σw², where w excludes the intercepts. A [`Spec`] is checked into a
//! [`ValidatedSpec`]. A [`GridSearch`] computes the sufficient statistics once, and solves every λ
//! and fold from them. [`GridSearch::finish`] turns the best λ into a [`RegressionModel`].
//!
//! With `standardize`, each term is measured in its population standard deviation, taken once from
//! all training rows; a per-group term uses its group's. Without a penalty, a term that is constant
//! or follows from the terms before it gets the weight 0.

mod coefficients;
mod conformal;
mod data;
mod design;
mod error;
mod grid_search;
mod metrics;
mod model;
mod outliers;
mod robust;
mod sampling;
mod scalar;
mod scoring;
mod selection;
mod simd;
mod solver;
mod spec;
#[cfg(test)]
mod tests;
mod validation;

pub use coefficients::ReducedGroup;
pub use conformal::{MIN_CALIBRATION_ROWS, TARGET_COVERAGE};
pub use data::{NO_GROUP, TrainingData};
pub use design::find_duplicates;
pub use error::{FitError, InvalidModel, SpecError};
pub use grid_search::{FitSummary, GridSearch, LambdaResult};
pub use metrics::{MetricsAccumulator, RegressionMetrics};
pub use model::{InputRange, PredictionInterval, RegressionModel};
pub use robust::compute_median;
pub use sampling::{hash_integer, sample_indices};
pub use scoring::ScoredRow;
pub use selection::{CandidateScore, select_candidate};
pub use solver::{DescentReport, LossSurface, TracePoint};
pub use spec::{Auto, BaseModel, Lambda, OutlierPolicy, Solver, Spec};
pub use validation::{FitLimits, ValidatedSpec};
