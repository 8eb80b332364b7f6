//! The one path from a row to a prediction, which evaluation and planning also use.

mod batch;
mod branch;
mod counter;
mod options;
mod prediction;
mod regression;
mod request;
mod resolved_row;
mod row_predictor;
mod table_predictor;

pub use self::batch::{Batch, BatchOrder};
pub use self::counter::OutcomeCounter;
pub use self::options::PredictOptions;
pub use self::prediction::{Estimate, Interval, Prediction, PredictionWarning, Source, Summary};
pub use self::request::{RequestError, get_request_schema, predict_object};
pub use self::table_predictor::TablePredictor;
