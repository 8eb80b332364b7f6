//! The loaded game, and lookups in it.

use std::num::NonZeroU64;
use std::ops::Index;
use std::path::Path;
use std::slice;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::bounded_cache::BoundedCache;
use super::cp_index::{MAX_SHARED_ENTRY_COUNT, SHARED_ENTRY_LIMIT};
use super::evolution::Evolution;
use super::formula::{Ivs, Level, LevelData, StrengthTable};
use super::ids::{GameVersion, SpeciesId};
use super::league::{League, LeagueEntry, LeagueRules, MAX_CACHED_RANK_TABLES, RankKey, RankTable};
use super::names::index::NameIndex;
use super::names::search::SearchEntry;
use super::observation::Observation;
use super::power_up::CostTables;
use super::prior::Prior;
use super::projection::{MAX_CACHED_PROJECTIONS, MatchSummary, PowerUp, ProjectionCache};
use super::projection_range::ValueRange;
use super::species::Species;
use super::tables::{self, TableChange, TableError, TableFiles, load_tables};

/// The game's tables and the default prior.
#[derive(Debug)]
pub struct Game {
    /// The Mega and Primal forms are last, from `first_mega_index`.
    species: Vec<Species>,
    first_mega_index: usize,
    files: TableFiles,
    /// Indexed by [`Level::to_index`].
    pub(super) levels: Vec<LevelData>,
    pub(super) names: NameIndex,
    pub(super) prior: Prior,
    pub(super) cost_tables: CostTables,
    pub(super) match_summaries: ProjectionCache<(), MatchSummary>,
    pub(super) hp_ranges: ProjectionCache<SpeciesId, ValueRange>,
    pub(super) power_ups: ProjectionCache<(SpeciesId, Level), PowerUp>,
    pub(super) league_entries: ProjectionCache<(SpeciesId, League, LeagueRules), LeagueEntry>,
    pub(super) rank_tables: BoundedCache<RankKey, Arc<RankTable>>,
    tables_version: String,
    /// Built on first use.
    pub(super) search_entries: OnceLock<Vec<SearchEntry>>,
}

impl Game {
    /// Loads the tables from `directory`, or the built-in tables if it is `None`.
    ///
    /// # Errors
    /// If a table is missing or invalid. The error has the file and the line.
    pub fn load(directory: Option<&Path>, prior: Prior) -> Result<Self, TableError> {
        Self::load_files(&TableFiles::default(), directory, prior)
    }

    /// Like [`Self::load`], but each table in `files` replaces the one of the same name.
    pub fn load_files(
        files: &TableFiles,
        directory: Option<&Path>,
        prior: Prior,
    ) -> Result<Self, TableError> {
        let tables = load_tables(files, directory)?;
        Ok(Self {
            first_mega_index: tables.species.partition_point(|it| it.mega.is_none()),
            tables_version: format!("{:08x}", tables.files.compute_checksum()),
            files: tables.files,
            species: tables.species,
            levels: tables.levels,
            names: tables.names,
            prior,
            cost_tables: CostTables::default(),
            match_summaries: BoundedCache::new(MAX_CACHED_PROJECTIONS),
            hp_ranges: BoundedCache::new(MAX_CACHED_PROJECTIONS),
            power_ups: BoundedCache::new(MAX_CACHED_PROJECTIONS),
            league_entries: BoundedCache::new(MAX_CACHED_PROJECTIONS),
            rank_tables: BoundedCache::new(MAX_CACHED_RANK_TABLES),
            search_entries: OnceLock::new(),
        })
    }

    /// Below 2 GiB of `memory_bytes`, shrinks the caches and the process's indexes of learned
    /// priors in proportion, to 7% of it.
    #[must_use]
    pub fn with_memory_limit(self, memory_bytes: Option<NonZeroU64>) -> Self {
        let share = memory_bytes.map_or(1.0, |bytes| bytes.get() as f64 / f64::from(2_u32 << 30));
        let scale_count = |count: usize| (count as f64 * share.min(1.0)) as usize;
        let projection_count = scale_count(MAX_CACHED_PROJECTIONS);
        SHARED_ENTRY_LIMIT.store(scale_count(MAX_SHARED_ENTRY_COUNT), Ordering::Relaxed);
        Self {
            match_summaries: BoundedCache::new(projection_count),
            hp_ranges: BoundedCache::new(projection_count),
            power_ups: BoundedCache::new(projection_count),
            league_entries: BoundedCache::new(projection_count),
            rank_tables: BoundedCache::new(scale_count(MAX_CACHED_RANK_TABLES)),
            ..self
        }
    }

    /// Returns a checksum of the tables, as eight hexadecimal digits.
    pub fn get_tables_version(&self) -> &str {
        &self.tables_version
    }

    /// Returns the differences from these tables to those of `after`.
    pub fn list_changes(&self, after: &Self) -> Vec<TableChange> {
        tables::list_changes(&self.files, &after.files)
    }

    /// Returns the number of evolution steps in the current game, including the event-only ones.
    pub fn count_evolutions(&self) -> usize {
        let evolutions = self
            .species
            .iter()
            .flat_map(|it| it.list_all_evolutions(GameVersion::Current));
        evolutions.filter(|evolution| evolution.stage == 1).count()
    }

    pub fn get_prior(&self) -> &Prior {
        &self.prior
    }

    /// Returns every form of every species, in Pokédex order, except the Mega and Primal forms.
    pub fn list_species(&self) -> &[Species] {
        &self.species[..self.first_mega_index]
    }

    /// Returns the Mega and Primal forms of `base`.
    pub fn list_megas(&self, base: SpeciesId) -> impl Iterator<Item = &Species> {
        let megas = self.species[self.first_mega_index..].iter();
        megas.filter(move |species| species.mega.is_some_and(|mega| mega.base == base))
    }

    pub fn list_evolving_species(&self, version: GameVersion) -> impl Iterator<Item = &Species> {
        self.species
            .iter()
            .filter(move |species| !species.list_descendants(version).is_empty())
    }

    /// Returns the forms that share the Pokédex number of `species`, the default form first.
    pub fn list_forms(&self, species: SpeciesId) -> &[Species] {
        let dex = self[species].dex;
        let start = self.list_species().partition_point(|other| other.dex < dex);
        let end = self
            .list_species()
            .partition_point(|other| other.dex <= dex);
        &self.species[start..end]
    }

    /// Returns the species that evolve into `species` in the current game, the last stage first.
    pub fn list_ancestors(&self, species: SpeciesId) -> Vec<SpeciesId> {
        let family = self[species].family;
        let relatives = self.species.iter().filter(|other| other.family == family);
        relatives
            .filter_map(|other| other.find_evolution(GameVersion::Current, species))
            .sorted_by_key(|evolution| evolution.stage)
            .map(|evolution| evolution.from)
            .collect()
    }

    /// Returns the CP at the maximum level and IVs, or `None` if `species` is not in `version`.
    pub fn compute_max_cp(&self, version: GameVersion, species: SpeciesId) -> Option<u32> {
        let strength = StrengthTable::new(self[species].get_stats(version)?).get_strength(Ivs::MAX);
        Some(self.levels[version.get_max_level().to_index()].compute_max_cp(strength))
    }

    /// Returns the forms that `species` stands for in `observation`.
    pub(super) fn select_forms(&self, species: SpeciesId, observation: &Observation) -> &[Species] {
        if observation.is_form_unknown {
            self.list_forms(species)
        } else {
            slice::from_ref(&self[species])
        }
    }

    /// If the observed form is unknown, a `target` in its default form stands for all its forms.
    pub(super) fn is_target(
        &self,
        evolution: &Evolution,
        target: SpeciesId,
        observation: &Observation,
    ) -> bool {
        evolution.to == target
            || (observation.is_form_unknown
                && self[target].form.is_none()
                && self[target].dex == self[evolution.to].dex)
    }
}

impl Index<SpeciesId> for Game {
    type Output = Species;

    fn index(&self, id: SpeciesId) -> &Species {
        &self.species[id.to_index()]
    }
}
