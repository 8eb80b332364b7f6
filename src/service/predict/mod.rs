//! The one path from a row to a prediction, which evaluation and planning also use.

mod batch;
mod branch;
mod counter;
mod options;
mod prediction;
mod projection;
mod ratio;
mod regression;
mod request;
mod resolved_row;
mod row_predictor;

pub use self::batch::{Batch, Checkpoint};
pub use self::counter::OutcomeCounter;
pub use self::options::{BatchOrder, Detail, PredictOptions};
pub use self::prediction::{Estimate, Interval, Prediction, PredictionWarning, Source, Summary};
pub use self::projection::Projection;
pub use self::request::PredictRequest;
