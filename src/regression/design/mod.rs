//! The design matrix: its terms, basis, cross-validation folds and sufficient statistics.

mod active_terms;
mod basis;
mod block;
mod duplicates;
mod folds;
mod statistics;
mod terms;

pub use active_terms::ActiveTerms;
pub use basis::{Basis, Scale};
pub use block::{BLOCK_ROWS, Block};
pub use duplicates::find_duplicates;
pub use folds::{FoldPartition, MAX_LEAVE_ONE_OUT_ROWS, split_range};
pub use statistics::{GramMatrix, GroupStatistics, SufficientStatistics, change_basis};
pub use terms::{CONSTANT, Polynomial, Terms};

/// The rows and the basis that determine a design matrix.
pub struct Design<'a> {
    pub partition: FoldPartition<'a>,
    pub basis: Basis,
}
