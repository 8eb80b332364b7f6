//! Reads a table of evolution steps, and computes each species' descendants.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZeroU32;

use itertools::Itertools;
use serde::Deserialize;

use super::source::{TableError, TableFile, TableSource};
use super::species::SpeciesTable;
use crate::pokemon::evolution::{Condition, Evolution, EvolutionStep};
use crate::pokemon::formula::{BaseStats, StrengthTable};
use crate::pokemon::ids::{GameVersion, SpeciesId};
use crate::pokemon::requirement::{Requirement, RequirementKind};

/// Twice the length of the game's longest evolution chain.
const MAX_STAGE: usize = 4;

/// A table may omit the columns after `condition`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EvolutionRow<'a> {
    from: &'a str,
    to: &'a str,
    candy: u16,
    item: Option<&'a str>,
    condition: Option<Condition>,
    purified_candy: Option<u16>,
    free_after_trade: Option<bool>,
    item_count: Option<u32>,
    lure: Option<&'a str>,
    time: Option<&'a str>,
    buddy_km: Option<u32>,
    buddy: Option<bool>,
    upside_down: Option<bool>,
    quest: Option<&'a str>,
    quest_count: Option<u32>,
    quest_types: Option<&'a str>,
    weight: Option<NonZeroU32>,
    event_only: Option<bool>,
}

impl EvolutionRow<'_> {
    /// Returns the requirements that the player controls, which excludes the condition.
    fn list_requirements(&self) -> Vec<Requirement> {
        use RequirementKind::{Buddy, BuddyKm, Item, Lure, Quest, Time, UpsideDown};
        let types = self.quest_types.unwrap_or_default().split_terminator('|');
        let requirements = [
            self.item
                .map(|_| Requirement::new(Item, self.item, self.item_count.or(Some(1)))),
            self.lure.map(|_| Requirement::new(Lure, self.lure, None)),
            self.time.map(|_| Requirement::new(Time, self.time, None)),
            self.buddy_km
                .map(|_| Requirement::new(BuddyKm, None, self.buddy_km)),
            (self.buddy == Some(true)).then(|| Requirement::new(Buddy, None, None)),
            self.quest.map(|_| Requirement {
                pokemon_types: types.map(Into::into).collect(),
                ..Requirement::new(Quest, self.quest, self.quest_count.or(Some(1)))
            }),
            (self.upside_down == Some(true)).then(|| Requirement::new(UpsideDown, None, None)),
        ];
        requirements.into_iter().flatten().collect()
    }
}

/// One row of the table: an edge of the evolution graph.
struct Edge {
    from: SpeciesId,
    step: EvolutionStep,
    stats: BaseStats,
    requirements: Vec<Requirement>,
    condition: Option<Condition>,
    weight: f64,
    is_event_only: bool,
}

/// The edges from each species, by its index.
struct EvolutionGraph(Vec<Vec<Edge>>);

pub(super) fn read_evolutions(
    source: &TableSource,
    file: TableFile,
    version: GameVersion,
    table: &mut SpeciesTable,
) -> Result<(), TableError> {
    let mut graph = EvolutionGraph(table.species.iter().map(|_| Vec::new()).collect());
    source.for_each_row(file, |row| {
        let row: EvolutionRow = row.parse_record()?;
        if version == GameVersion::July2016
            && [row.from, row.to]
                .iter()
                .any(|id| table.find_species(id).is_err())
        {
            return Ok(());
        }
        let find_with_stats = |id| {
            let species = table.find_species(id)?;
            let stats = table.species[species.to_index()].get_stats(version);
            stats
                .map(|stats| (species, stats))
                .ok_or_else(|| format!("`{id}` has no stats in this game version"))
        };
        let ((from, _), (to, stats)) = (find_with_stats(row.from)?, find_with_stats(row.to)?);
        let edges = &mut graph.0[from.to_index()];
        if edges.iter().any(|edge| edge.step.to == to) {
            return Err("this evolution is listed twice".to_owned());
        }
        let candy = u32::from(row.candy);
        edges.push(Edge {
            from,
            step: EvolutionStep {
                to,
                candy,
                // The game's usual discount is 10%, rounded down: 25 becomes 22.
                purified_candy: row.purified_candy.map_or(candy * 9 / 10, u32::from),
                is_free_after_trade: row.free_after_trade == Some(true),
            },
            stats,
            requirements: row.list_requirements(),
            condition: row.condition,
            weight: row.weight.map_or(1, NonZeroU32::get).into(),
            is_event_only: row.event_only == Some(true),
        });
        // Checking after each row attributes a cycle to the line that closes it.
        graph.list_paths(from).map(drop)
    })?;

    let megas =
        (table.species.iter()).filter_map(|it| Some((it.index, it.mega?, it.get_stats(version)?)));
    let megas = Vec::from_iter(megas);
    for species in &mut table.species {
        if let Some(data) = &mut species.versions[version as usize] {
            let paths = graph.list_paths(species.index).map_err(|reason| {
                source.build_error(file, None, format!("`{}`: {reason}", species.id))
            })?;
            let root = (species.index, data.stats);
            data.optional_evolutions
                .push(graph.build_evolution(root, &[], root));
            for path in [Vec::new()].iter().chain(&paths) {
                let end = path.last().map_or(root, |edge| (edge.step.to, edge.stats));
                data.evolutions
                    .extend((end != root).then(|| graph.build_evolution(root, path, end)));
                for &(to, mega, stats) in megas.iter().filter(|it| it.1.base == end.0) {
                    data.optional_evolutions.push(Evolution {
                        mega_energy: Some(mega.energy),
                        ..graph.build_evolution(root, path, (to, stats))
                    });
                }
            }
            data.evolutions
                .sort_by_key(|evolution| evolution.is_event_only);
        }
    }
    Ok(())
}

impl EvolutionGraph {
    /// Returns one non-empty path to each descendant of `root`, the shortest first.
    fn list_paths(&self, root: SpeciesId) -> Result<Vec<Vec<&Edge>>, String> {
        let mut paths: Vec<_> = self.0[root.to_index()]
            .iter()
            .map(|edge| vec![edge])
            .collect();
        let get_end = |path: &[&Edge]| path.last().map_or(root, |edge| edge.step.to);
        let mut visited_count = 0;
        while let Some(path) = paths.get(visited_count).cloned() {
            visited_count += 1;

            if get_end(&path) == root {
                return Err("the evolutions form a cycle".to_owned());
            } else if path.len() > MAX_STAGE {
                return Err(format!(
                    "an evolution chain may have at most {MAX_STAGE} steps"
                ));
            } else if !path.iter().filter_map(|edge| edge.condition).all_equal() {
                return Err("an evolution chain may have at most one condition".to_owned());
            }
            for edge in &self.0[get_end(&path).to_index()] {
                if paths.iter().all(|known| get_end(known) != edge.step.to) {
                    paths.push([&path[..], &[edge]].concat());
                }
            }
        }
        Ok(paths)
    }

    /// Returns the probability of `edge` if the game picks it at random, which it does among the
    /// edges that have equal requirements.
    fn compute_chance(&self, edge: &Edge) -> Option<f64> {
        let alternatives = self.0[edge.from.to_index()].iter().filter(|other| {
            (&other.requirements, other.condition, other.is_event_only)
                == (&edge.requirements, edge.condition, edge.is_event_only)
        });
        let total_weight: f64 = alternatives.map(|other| other.weight).sum();
        (total_weight > edge.weight).then(|| edge.weight / total_weight)
    }

    fn build_evolution(
        &self,
        (from, root_stats): (SpeciesId, BaseStats),
        path: &[&Edge],
        (to, stats): (SpeciesId, BaseStats),
    ) -> Evolution {
        let strengths = StrengthTable::new(stats);
        let root_strengths = StrengthTable::new(root_stats);
        let controlled: Vec<_> = path
            .iter()
            .map(|it| (&it.requirements, it.is_event_only))
            .collect();
        let requirements = path.iter().flat_map(|edge| {
            let condition = edge.condition.map(Condition::to_requirement);
            edge.requirements.iter().cloned().chain(condition)
        });
        Evolution {
            from,
            to,
            stats,
            stage: path.len() as u8,
            steps: path.iter().map(|edge| edge.step).collect(),
            candy: path.iter().map(|edge| edge.step.candy).sum(),
            requirements: requirements.collect(),
            condition: path.iter().find_map(|edge| edge.condition),
            chance: path
                .iter()
                .filter_map(|edge| self.compute_chance(edge))
                .product1(),
            is_event_only: path.iter().any(|edge| edge.is_event_only),
            mega_energy: None,
            choice_key: BuildHasherDefault::<DefaultHasher>::new().hash_one(controlled),
            ratio_bounds: strengths.compute_ratio_bounds(&root_strengths),
            typical_ratio: strengths.compute_typical_ratio(&root_strengths),
            strengths,
        }
    }
}
