//! A cache of computed values that is cleared when it is full. A hit costs one read lock, since a
//! league entry takes too little time for the bookkeeping of an eviction policy.
//!
//! Rank tables take at most 64 MiB, and projections under 50 MB, for any mix of `max_level`,
//! `iv_floor` and correction factors.

use std::hash::Hash;

use foldhash::HashMap;
use parking_lot::RwLock;

#[derive(Debug)]
pub(super) struct BoundedCache<K, V> {
    entries: RwLock<HashMap<K, V>>,
    max_entry_count: usize,
}

impl<K: Eq + Hash, V: Clone> BoundedCache<K, V> {
    pub fn new(max_entry_count: usize) -> Self {
        Self {
            entries: RwLock::default(),
            max_entry_count,
        }
    }

    /// Holds no lock during `compute`. Threads that race store the same value.
    pub fn get_or_compute(&self, key: K, compute: impl FnOnce() -> V) -> V {
        if let Some(value) = self.entries.read().get(&key) {
            return value.clone();
        }
        let value = compute();
        let mut entries = self.entries.write();
        if entries.len() >= self.max_entry_count {
            entries.clear();
        }
        entries.insert(key, value.clone());
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recomputes_values_after_exceeding_limit() {
        let cache = BoundedCache::new(2);
        let values = [(1, 'a'), (2, 'b'), (1, 'c'), (3, 'd'), (1, 'e')]
            .map(|(key, value)| cache.get_or_compute(key, || value));
        assert_eq!(values, ['a', 'b', 'a', 'd', 'e']);
    }
}
