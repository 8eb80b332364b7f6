//! A species, and its data in each game version.

use std::sync::OnceLock;

use super::evolution::Evolution;
use super::formula::BaseStats;
use super::ids::{GameVersion, SpeciesId};
use super::iv_index::IvIndex;
use super::language::{Language, Translations};

/// One form of one species.
#[derive(Debug)]
pub struct Species {
    pub index: SpeciesId,
    /// Such as `pidgey` or `meowth-alola`.
    pub id: Box<str>,
    pub dex: u16,
    /// `None` for the default form.
    pub form: Option<Box<str>>,
    /// The default form of the lowest-numbered species that shares its candy.
    pub family: SpeciesId,
    /// The species that the family is named after: Tyrogue, where `family` is Hitmonlee.
    pub family_namesake: SpeciesId,
    /// Such as `fire`. Empty if the tables omit them.
    pub types: Vec<Box<str>>,
    /// `None` if the tables have no cost.
    pub purification: Option<Purification>,
    /// Set on a Mega or Primal form.
    pub mega: Option<Mega>,
    /// The mean weight, in kilograms.
    pub weight: f64,
    /// The mean height, in metres.
    pub height: f64,
    /// Set on a default form that the name alone does not imply, such as the small Pumpkaboo.
    pub(super) is_ambiguous: bool,
    pub(super) names: Translations,
    pub(super) versions: [Option<VersionData>; GameVersion::ALL.len()],
}

/// The cost of purifying, which no other cost includes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
pub struct Purification {
    /// The stardust needed.
    pub stardust: u32,
    /// The candy needed.
    pub candy: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mega {
    pub base: SpeciesId,
    /// The cost of the first Mega Evolution.
    pub energy: u32,
}

impl Species {
    /// Returns the display name, including the form.
    pub fn get_name(&self, language: Language) -> &str {
        &self.names[language as usize]
    }

    /// Returns `None` if the species is not in `version`.
    pub fn get_stats(&self, version: GameVersion) -> Option<BaseStats> {
        self.get_version_data(version).map(|data| data.stats)
    }

    /// Returns the evolutions of every stage, ordered by stage. Omits the event-only ones.
    pub fn list_descendants(&self, version: GameVersion) -> &[Evolution] {
        let evolutions = self.list_all_evolutions(version);
        &evolutions[..evolutions.partition_point(|evolution| !evolution.is_event_only)]
    }

    /// Returns the first-stage evolutions.
    pub fn list_evolutions(&self, version: GameVersion) -> &[Evolution] {
        let descendants = self.list_descendants(version);
        &descendants[..descendants.partition_point(|evolution| evolution.stage == 1)]
    }

    /// Returns the evolution into `target`, at any stage, even if it is event-only.
    pub fn find_evolution(&self, version: GameVersion, target: SpeciesId) -> Option<&Evolution> {
        self.list_all_evolutions(version)
            .iter()
            .find(|evolution| evolution.to == target)
    }

    pub(super) fn list_all_evolutions(&self, version: GameVersion) -> &[Evolution] {
        self.get_version_data(version)
            .map_or(&[], |data| &data.evolutions)
    }

    /// Returns the path to itself or to a Mega form, if `target` is one of them.
    pub fn find_optional_evolution(
        &self,
        version: GameVersion,
        target: SpeciesId,
    ) -> Option<&Evolution> {
        let evolutions = &self.get_version_data(version)?.optional_evolutions;
        evolutions.iter().find(|evolution| evolution.to == target)
    }

    pub(super) fn get_version_data(&self, version: GameVersion) -> Option<&VersionData> {
        self.versions[version as usize].as_ref()
    }
}

/// A species' data in one game version.
#[derive(Debug)]
pub(super) struct VersionData {
    pub stats: BaseStats,
    /// Every descendant, ordered by stage, and then the event-only ones.
    pub evolutions: Vec<Evolution>,
    /// The species itself, and then the Mega forms of it and of its descendants.
    pub optional_evolutions: Vec<Evolution>,
    iv_index: OnceLock<IvIndex>,
}

impl VersionData {
    pub fn new(stats: BaseStats) -> Self {
        Self {
            stats,
            evolutions: Vec::new(),
            optional_evolutions: Vec::new(),
            iv_index: OnceLock::new(),
        }
    }

    /// Builds the index on first use, which reduces startup time and memory.
    pub fn get_iv_index(&self) -> &IvIndex {
        self.iv_index.get_or_init(|| IvIndex::new(self.stats))
    }
}
