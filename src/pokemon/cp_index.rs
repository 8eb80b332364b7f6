//! Indexes a prior's estimates by species and CP, for observations that have no other input.
//!
//! An entry has the range and median of each evolution, and is computed when its CP is first
//! requested. It also serves CP 10 with an HP below 20. All species take 7.5 MB. Calibrated models
//! share another 32 MiB, and compute what does not fit.

use std::iter;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::formula::CpRange;

/// The limit for the indexes of all learned priors together: 32 MiB.
pub(super) const MAX_SHARED_ENTRY_COUNT: usize = 4 << 20;
static SHARED_ENTRY_COUNT: AtomicUsize = AtomicUsize::new(0);
/// [`MAX_SHARED_ENTRY_COUNT`], unless the process has little memory.
pub(super) static SHARED_ENTRY_LIMIT: AtomicUsize = AtomicUsize::new(MAX_SHARED_ENTRY_COUNT);

/// What the formula gives for one evolution.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct BranchEstimate {
    pub cp: CpRange,
    /// The probability that the IVs lead to this branch, from 1 to `u16::MAX` for certainty.
    pub likelihood: u16,
}

/// One table for each species and game version, allocated on first use. It holds derived data only,
/// so a clone is empty.
#[derive(Debug, Default)]
pub(super) struct CpIndex {
    tables: OnceLock<Box<[CpTable]>>,
    /// This index's part of [`SHARED_ENTRY_COUNT`].
    shared_entry_count: AtomicUsize,
}

/// For each CP, one entry for each evolution.
type CpTable = OnceLock<Box<[CpIndexEntry]>>;

impl CpIndex {
    /// Returns `None` until [`Self::allocate_table`] has succeeded.
    pub fn get_table(&self, table_index: usize) -> Option<&[CpIndexEntry]> {
        Some(self.tables.get()?.get(table_index)?.get()?)
    }

    /// Counts one table against the shared limit. Returns `None` if that has no room for it.
    pub fn reserve_entries(&self, table_count: usize, entry_count: usize) -> Option<()> {
        let is_first = self.tables.get().is_none();
        let overhead = table_count * size_of::<CpTable>() / size_of::<CpIndexEntry>();
        let count = entry_count + if is_first { overhead } else { 0 };
        let limit = SHARED_ENTRY_LIMIT.load(Ordering::Relaxed);
        let reserve = |used| Some(used + count).filter(|&sum| sum <= limit);
        SHARED_ENTRY_COUNT
            .try_update(Ordering::Relaxed, Ordering::Relaxed, reserve)
            .ok()?;
        self.shared_entry_count.fetch_add(count, Ordering::Relaxed);
        Some(())
    }

    pub fn allocate_table(
        &self,
        table_index: usize,
        table_count: usize,
        entry_count: usize,
    ) -> Option<&[CpIndexEntry]> {
        let tables = self.tables.get_or_init(|| allocate_defaults(table_count));
        Some(
            tables
                .get(table_index)?
                .get_or_init(|| allocate_defaults(entry_count)),
        )
    }
}

fn allocate_defaults<T: Default>(count: usize) -> Box<[T]> {
    iter::repeat_with(T::default).take(count).collect()
}

impl Drop for CpIndex {
    fn drop(&mut self) {
        SHARED_ENTRY_COUNT.fetch_sub(*self.shared_entry_count.get_mut(), Ordering::Relaxed);
    }
}

impl Clone for CpIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// An `Option<BranchEstimate>` as four 16-bit fields. Threads that race store the same value.
#[derive(Debug, Default)]
pub(super) struct CpIndexEntry(AtomicU64);

impl CpIndexEntry {
    // A CP is at least 10, so neither value encodes an estimate.
    const VACANT: u64 = 0;
    const NO_CANDIDATE: u64 = 1;

    pub fn get_or_compute(
        &self,
        compute: impl FnOnce() -> Option<BranchEstimate>,
    ) -> Option<BranchEstimate> {
        match self.0.load(Ordering::Relaxed) {
            Self::VACANT => {
                let estimate = compute();
                let bits = estimate.map_or(Self::NO_CANDIDATE, Self::encode_estimate);
                self.0.store(bits, Ordering::Relaxed);
                estimate
            }
            Self::NO_CANDIDATE => None,
            bits => Some(Self::decode_estimate(bits)),
        }
    }

    fn decode_estimate(bits: u64) -> BranchEstimate {
        let get_field = |index: u32| (bits >> (16 * index)) as u16;
        let cp = CpRange {
            estimate: get_field(0).into(),
            low: get_field(1).into(),
            high: get_field(2).into(),
        };
        BranchEstimate {
            cp,
            likelihood: get_field(3),
        }
    }

    /// A CP above 65,535, which only custom tables can produce, leaves the entry vacant.
    fn encode_estimate(BranchEstimate { cp, likelihood }: BranchEstimate) -> u64 {
        if cp.high > u16::MAX.into() {
            return Self::VACANT;
        }
        let [estimate, low, high] = [cp.estimate, cp.low, cp.high].map(u64::from);
        estimate | low << 16 | high << 32 | u64::from(likelihood) << 48
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_memory_limit_and_releases_it_on_drop() {
        let entry_count = MAX_SHARED_ENTRY_COUNT * 2 / 3;
        let [first, second] = [(); 2].map(|()| CpIndex::default());
        assert!(first.reserve_entries(2, entry_count).is_some());
        assert!(second.reserve_entries(2, entry_count).is_none());
        assert!(second.allocate_table(1, 2, entry_count).is_some());
        drop(first);
        assert!(second.reserve_entries(2, entry_count).is_some());
    }
}
