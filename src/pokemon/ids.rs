//! Identifiers of game versions and species.

use super::formula::Level;

/// Versions share species ids and names, and differ in stats and evolutions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum GameVersion {
    Current,
    /// The launch: 151 species, 40 levels, and the stats before the first rebalance.
    July2016,
}

impl GameVersion {
    pub const ALL: [Self; 2] = [Self::Current, Self::July2016];

    /// Returns the id of this version's built-in model.
    pub const fn get_model_id(self) -> &'static str {
        match self {
            Self::Current => "game",
            Self::July2016 => "game-2016",
        }
    }

    pub fn get_max_level(self) -> Level {
        match self {
            Self::Current => Level::MAX,
            Self::July2016 => Level::FORTY,
        }
    }
}

/// An index into the species of one [`Game`](super::Game). It changes with the tables, so persist
/// [`Species::id`] instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpeciesId(pub(super) u16);

impl SpeciesId {
    /// Returns the index in [`Game::list_species`](super::Game::list_species).
    pub fn to_index(self) -> usize {
        usize::from(self.0)
    }
}
