//! Problem documents. Each file other than `code` and `document` words one layer's typed errors.

mod code;
mod dataset;
mod document;
mod evaluation;
mod game;
mod input;
pub mod message;
mod plot;
mod regression;
mod store;
mod training;
mod warning;

pub use self::code::Code;
pub use self::dataset::describe_cell_error;
pub use self::document::{Problem, Suggestion};
pub use self::evaluation::{describe_evaluation_error, describe_score_warnings};
pub use self::game::Locale;
pub use self::input::RowErrorFormatter;
pub use self::training::{describe_outlier_row, describe_training_error, round_significant};
pub use self::warning::{Warning, WarningCode};
