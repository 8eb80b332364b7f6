//! Models: their storage format, the in-memory catalog, and the operations on them.

mod cache;
mod catalog;
mod entry;
mod error;
mod name;
mod operations;
mod predictor;
mod registry;
mod report;
mod resident;
pub mod stored;
mod stored_validation;
mod transfer;

pub use self::catalog::{Catalog, ModelOrder};
pub use self::entry::{CatalogEntry, ModelMetadata};
pub use self::error::{ImportError, ModelError, ModelNameError};
pub use self::name::{DEFAULT_REFERENCE, ModelName};
pub use self::operations::{ActivatedModel, ImportedModel, InsertedModel, LostSpecies};
pub use self::predictor::*;
pub use self::registry::ModelRegistry;
pub use self::report::ModelDetails;
pub use self::resident::{LoadedModel, Model};
pub use self::stored::*;
pub use self::transfer::NewModel;
