//! Recognizes the columns of the species and of both CPs by their values.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::field::{CP_NEW, ColumnMapping, KnownField, is_one_edit_apart};
use crate::dataset::{ColumnPreview, ValueRules};
use crate::pokemon::{CP_RANGE, Game, GameVersion, SpeciesId};

/// The fraction of a column's values that must fit a field.
const MIN_FIT_FRACTION: f64 = 0.8;
/// A CP multiplier divided by the ratio of the two species' maximum CPs. It covers rebalances.
const RELATIVE_MULTIPLIER_RANGE: RangeInclusive<f64> = 0.7..=1.4;
/// The CP multipliers of all species.
const MULTIPLIER_RANGE: RangeInclusive<f64> = 1.0..=15.0;
/// With more numeric columns, some pair would fit by chance.
const MAX_CP_CANDIDATES: usize = 20;

#[derive(Debug)]
pub(super) struct GameRules(pub Arc<Game>);

impl ValueRules for GameRules {
    fn identify_value(&self, text: &str) -> Option<usize> {
        Some(self.find_species(text)?.to_index())
    }

    /// Suggests a header only if it is the only one that fits.
    fn suggest_headers(
        &self,
        missing_fields: &[String],
        columns: &[ColumnPreview],
    ) -> ColumnMapping {
        let unassigned = || columns.iter().filter(|column| column.field.is_none());
        let is_missing = |name: &str| missing_fields.iter().any(|field| field == name);
        let find_misspelt = |name: &str| {
            take_only(unassigned().filter(|column| is_one_edit_apart(&column.header, name)))
        };
        let find_assigned = |name: &str| {
            columns
                .iter()
                .find(|column| column.field.as_deref() == Some(name))
        };
        let (species_name, cp_name) = (KnownField::Species.as_str(), KnownField::Cp.as_str());

        let is_species_column =
            |column: &&ColumnPreview| does_fit(column, |_, text| self.find_species(text).is_some());
        let species_column = find_assigned(species_name)
            .or_else(|| take_only(unassigned().filter(is_species_column)));
        let species: Vec<_> = species_column
            .iter()
            .flat_map(|column| &column.values)
            .map(|text| self.find_species(text))
            .collect();
        let get_species = |row: usize| *species.get(row)?;

        let is_cp_column =
            |column: &&ColumnPreview| does_fit(column, |_, text| parse_cp(text).is_some());
        let list_candidates = |name| match find_assigned(name) {
            Some(column) => vec![column],
            None => unassigned()
                .filter(is_cp_column)
                .take(MAX_CP_CANDIDATES + 1)
                .collect(),
        };
        let (mut before, after) = (list_candidates(cp_name), list_candidates(CP_NEW));
        let is_within_max = |row, text: &str| {
            let max_cp = get_species(row).and_then(|species| self.compute_max_cp(species));
            max_cp.is_none_or(|max_cp| parse_cp(text).is_some_and(|cp| cp <= 1.2 * max_cp))
        };
        before.retain(|column| column.field.is_some() || does_fit(column, is_within_max));
        let is_evolution = |&(before, after): &(&ColumnPreview, &ColumnPreview)| {
            before.selector != after.selector
                && does_fit(after, |row, text| {
                    let cps = parse_cp(&before.values[row]).zip(parse_cp(text));
                    cps.is_some_and(|(cp, cp_new)| {
                        self.is_multiplier(get_species(row), cp_new / cp)
                    })
                })
        };
        let pairs = before
            .iter()
            .flat_map(|&before| after.iter().map(move |&after| (before, after)));
        let (cp_column, cp_new_column) = if before.len().max(after.len()) > MAX_CP_CANDIDATES {
            (None, None)
        } else if is_missing(CP_NEW) || find_assigned(CP_NEW).is_some() {
            take_only(pairs.filter(is_evolution)).unzip()
        } else {
            (take_only(before.iter().copied()), None)
        };

        let suggest_header = |field: &String| {
            let column = match field.as_str() {
                name if name == species_name => species_column,
                name if name == cp_name => cp_column,
                CP_NEW => cp_new_column,
                name => find_misspelt(name),
            };
            Some((field.clone(), column?.selector.clone()))
        };
        missing_fields.iter().filter_map(suggest_header).collect()
    }
}

impl GameRules {
    fn find_species(&self, text: &str) -> Option<SpeciesId> {
        self.0.resolve_species(text, None, None).ok()
    }

    fn compute_max_cp(&self, species: SpeciesId) -> Option<f64> {
        self.0
            .compute_max_cp(GameVersion::Current, species)
            .map(f64::from)
    }

    fn is_multiplier(&self, species: Option<SpeciesId>, multiplier: f64) -> bool {
        let Some(species) = species else {
            return MULTIPLIER_RANGE.contains(&multiplier);
        };
        self.0[species]
            .list_descendants(GameVersion::Current)
            .iter()
            .any(|evolution| {
                let max_cps = self
                    .compute_max_cp(species)
                    .zip(self.compute_max_cp(evolution.to));
                max_cps.is_some_and(|(before, after)| {
                    RELATIVE_MULTIPLIER_RANGE.contains(&(multiplier * before / after))
                })
            })
    }
}

/// Whether `is_valid` accepts most of the non-empty values, given each with its row index.
fn does_fit(column: &ColumnPreview, is_valid: impl Fn(usize, &str) -> bool) -> bool {
    let values = column
        .values
        .iter()
        .enumerate()
        .filter(|(_, text)| !text.is_empty());
    let valid_count = values
        .clone()
        .filter(|(row, text)| is_valid(*row, text))
        .count();
    valid_count > 0 && valid_count as f64 >= MIN_FIT_FRACTION * values.count() as f64
}

/// Accepts an integer with an optional thousands separator.
fn parse_cp(text: &str) -> Option<f64> {
    let digits = match text.split_once([',', '.', ' ']) {
        Some((thousands, rest)) if rest.len() == 3 => format!("{thousands}{rest}"),
        Some((integer, "0")) => integer.to_owned(),
        _ => text.to_owned(),
    };
    digits
        .parse()
        .ok()
        .filter(|cp| CP_RANGE.contains(cp))
        .map(f64::from)
}

fn take_only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
