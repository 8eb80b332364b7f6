//! Indexes league entries by evolution and CP, for observations that have no other input.
//!
//! Such an observation has hundreds of matches, so its entry costs ten times its prediction.

use foldhash::HashMap;
use parking_lot::RwLock;

use super::ids::{GameVersion, SpeciesId};
use super::league::{League, LeagueEntry};

/// A full index takes under 20 MB, and is then cleared.
const MAX_ENTRY_COUNT: usize = 100_000;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct LeagueKey {
    pub version: GameVersion,
    pub from: SpeciesId,
    pub to: SpeciesId,
    pub cp: u32,
    pub league: League,
}

#[derive(Debug, Default)]
pub(super) struct LeagueIndex(RwLock<HashMap<LeagueKey, Option<LeagueEntry>>>);

impl LeagueIndex {
    /// Holds no lock during `compute`. Threads that race store the same value.
    pub fn get_or_compute(
        &self,
        key: LeagueKey,
        compute: impl FnOnce() -> Option<LeagueEntry>,
    ) -> Option<LeagueEntry> {
        if let Some(&entry) = self.0.read().get(&key) {
            return entry;
        }
        let entry = compute();
        let mut entries = self.0.write();
        if entries.len() == MAX_ENTRY_COUNT {
            entries.clear();
        }
        entries.insert(key, entry);
        entry
    }
}
