//! The API's types, and the serialization of results, warnings and errors.

pub mod cache;
pub mod compression;
pub mod evaluation;
pub mod model;
mod number;
pub mod plan;
pub mod prediction;
mod problem;
pub mod sink;
pub mod species;
pub mod training;
