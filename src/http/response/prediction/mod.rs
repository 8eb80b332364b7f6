//! Serializes predictions.

mod batch;
mod csv;
mod echo;
mod fields;
mod fragments;
mod json;
mod renderer;
pub mod schema;
mod warning;

pub use self::batch::send_batch;
pub use self::fields::OutputFields;
pub use self::fragments::JsonFragments;
pub use self::renderer::{OutputOptions, PredictionRenderer};
pub use self::warning::describe_warning;
