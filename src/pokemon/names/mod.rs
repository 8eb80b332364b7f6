//! Species names: normalisation, exact resolution and fuzzy search.

pub(super) mod index;
mod key;
pub(super) mod resolve;
pub(super) mod search;
