//! Warning codes, which stored reports also hold, and bounded lists of findings.

pub use crate::problem::WarningCode;

/// Maximum number of warnings of one kind in a response.
pub const MAX_LISTED_COUNT: usize = 20;

/// The first [`MAX_LISTED_COUNT`] items of a list, and its full length.
#[derive(Clone, Debug)]
pub struct Truncated<T> {
    pub items: Vec<T>,
    pub total_count: usize,
}

impl<T> Truncated<T> {
    /// Takes at most `total_count` items, so an empty list costs no scan.
    pub fn new(items: impl IntoIterator<Item = T>, total_count: usize) -> Self {
        let items = items
            .into_iter()
            .take(total_count.min(MAX_LISTED_COUNT))
            .collect();
        Self { items, total_count }
    }
}

impl<T> Default for Truncated<T> {
    fn default() -> Self {
        Self::new([], 0)
    }
}

impl<T> FromIterator<T> for Truncated<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut rest = items.into_iter().fuse();
        let items: Vec<_> = rest.by_ref().take(MAX_LISTED_COUNT).collect();
        Self {
            total_count: items.len() + rest.count(),
            items,
        }
    }
}
