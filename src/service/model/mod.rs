//! Models: their storage format, the in-memory catalog, and the operations on them.

mod cache;
mod catalog;
mod conversion;
mod entry;
mod name;
mod operations;
mod predictor;
mod registry;
mod report;
mod resident;
mod stored;
mod stored_validation;
mod transfer;

pub use self::catalog::{Catalog, ModelOrder};
pub use self::entry::CatalogEntry;
pub use self::name::{DEFAULT_REFERENCE, ModelName};
pub use self::operations::InsertedModel;
pub use self::predictor::*;
pub use self::registry::ModelRegistry;
pub use self::report::ModelDetails;
pub use self::resident::{LoadedModel, Model};
pub use self::stored::*;
pub use self::transfer::NewModel;

use crate::problem::Problem;

/// Runs `work` on a blocking thread. A panic becomes an internal error.
async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    let result = tokio::task::spawn_blocking(work).await;
    result.map_err(Problem::log_internal)?
}
