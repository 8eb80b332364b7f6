//! Assigns training rows to groups.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use rayon::prelude::*;

use super::trainer::Trainer;
use crate::pokemon::{Game, Species};
use crate::problem::message::{Count, Message, Quoted, message};
use crate::problem::{Code, Problem};
use crate::regression::{NO_GROUP, ValidatedSpec, sample_indices};
use crate::service::input::{GroupKey, Grouping, KnownField, LabelledDataset, RowClasses};
use crate::service::model::compute_max_cp;
use crate::service::warning::build_english_formatter;

type SpeciesIds = BTreeSet<String>;

pub(super) struct RowGroups {
    pub group_by: Vec<String>,
    /// Sorted, so that the order of the coefficients is independent of the order of the rows.
    pub keys: Vec<GroupKey>,
    /// The first row of each group.
    pub first_rows: Vec<usize>,
    /// [`NO_GROUP`] for an incomplete row.
    pub group_by_row: Vec<u32>,
    pub rows_by_group: Vec<Vec<usize>>,
}

/// Returns the columns in which a row must have a value: groups, inputs, and last the target.
pub(super) fn list_required_columns(validated: &ValidatedSpec) -> Vec<&str> {
    let spec = validated.get_spec();
    let numeric = validated.get_inputs().iter().chain([&spec.target]);
    Grouping::list_required_columns(&spec.group_by)
        .chain(numeric.map(String::as_str))
        .collect()
}

/// Names the required column with the most missing values, if any has one.
pub(super) fn describe_sparsest_column(
    dataset: &LabelledDataset<'_>,
    validated: &ValidatedSpec,
) -> Option<Message> {
    let (name, missing_count) = dataset.find_sparsest_column(&list_required_columns(validated))?;
    Some(message!(
        "{column} is missing in {missing_count} of {row_count}.",
        column = Quoted(name),
        missing_count,
        row_count = Count(dataset.table.get_row_count(), "row"),
    ))
}

impl RowGroups {
    /// Fails on an invalid key, and with [`Code::ModelTooLarge`] above `limits.groups` groups.
    pub fn new(
        trainer: &Trainer<'_>,
        group_by: &[String],
        is_usable: &[bool],
    ) -> Result<Self, Problem> {
        let (game, dataset, limit) = (trainer.game, trainer.dataset, trainer.max_group_count);
        let grouping = Grouping::new(group_by, dataset.schema);
        // A row of a later stage is a class of its own.
        let later_stages = match grouping.has_species {
            true => &trainer.later_stages,
            false => &BTreeMap::new(),
        };
        let mut classes = RowClasses::new(
            &dataset.table,
            grouping.list_field_indices(dataset.schema),
            |row| is_usable[row] && !later_stages.contains_key(&row),
        );
        for &row in later_stages.keys().filter(|&&row| is_usable[row]) {
            classes.class_by_row[row] = classes.first_rows.len() as u32;
            classes.first_rows.push(row);
        }
        // Classes that spell one species differently have the same key.
        let mut classes_by_key = BTreeMap::<GroupKey, Vec<usize>>::new();
        for (class, &row_index) in classes.first_rows.iter().enumerate() {
            let mut key = dataset
                .get_row(row_index)
                .and_then(|row| grouping.read_group_key(row, game))
                .map_err(|error| build_english_formatter(game).describe(&error))?;
            if let Some(&species) = later_stages.get(&row_index) {
                key.branch = Some(game[species].id.to_string());
            }
            classes_by_key.entry(key).or_default().push(class);
            if classes_by_key.len() > limit {
                let message = message!(
                    too_many_groups: "The data has more than {limit} groups (`limits.groups`). \
                    Group by a column with fewer distinct values.",
                    limit
                );
                return Err(Problem::new(Code::ModelTooLarge, message).with_field("group_by"));
            }
        }
        let mut group_by_class = vec![0; classes.first_rows.len()];
        for (group, members) in (0..).zip(classes_by_key.values()) {
            members
                .iter()
                .for_each(|&class| group_by_class[class] = group);
        }
        let mut group_by_row = classes.class_by_row;
        let mut rows_by_group = vec![Vec::new(); classes_by_key.len()];
        for (row, entry) in group_by_row.iter_mut().enumerate() {
            if let Some(&group) = group_by_class.get(*entry as usize) {
                *entry = group;
                rows_by_group[group as usize].push(row);
            }
        }
        let (keys, first_rows) = classes_by_key
            .into_iter()
            .map(|(key, members)| (key, classes.first_rows[members[0]]))
            .unzip();
        Ok(Self {
            group_by: group_by.to_vec(),
            keys,
            first_rows,
            group_by_row,
            rows_by_group,
        })
    }

    /// Returns at most `max_count` rows of each group, spread evenly over the file.
    pub fn sample_rows(&self, max_count: usize) -> Vec<Vec<usize>> {
        let sample = |rows: &Vec<usize>| {
            sample_indices(rows.len(), max_count)
                .map(|index| rows[index])
                .collect()
        };
        self.rows_by_group.iter().map(sample).collect()
    }

    /// Returns the rows of each group, ordered by `times`, if there are any, and then by line.
    pub fn list_rows_by_time(&self, times: &[Timestamp]) -> Vec<Vec<usize>> {
        let mut rows_by_group = self.rows_by_group.clone();
        if !times.is_empty() {
            rows_by_group
                .par_iter_mut()
                .for_each(|rows| rows.sort_by_key(|&row| times[row]));
        }
        rows_by_group
    }

    /// Returns the species of the grouped rows, unless they are the keys, and the species with a CP
    /// above their maximum. Both are `None` if no species is known.
    pub fn find_trained_species(
        &self,
        game: &Game,
        dataset: &LabelledDataset<'_>,
    ) -> (Option<SpeciesIds>, Option<SpeciesIds>) {
        if self.is_by_species() {
            let species = self.keys.iter().map(|key| key.find_species(game));
            return (
                None,
                Some(find_species_above_max_cp(
                    game,
                    dataset,
                    &self.group_by_row,
                    species,
                )),
            );
        }
        if dataset.get_column(KnownField::Species.as_str()).is_none() {
            return (None, None);
        }
        let is_grouped = |row: usize| self.group_by_row[row] != NO_GROUP;
        let classes = RowClasses::new(
            &dataset.table,
            dataset.schema.list_identity_indices(),
            is_grouped,
        );
        let find_species = |&row: &usize| dataset.find_identity(row, game)?.get_species(game);
        let species: Vec<_> = classes.first_rows.iter().map(find_species).collect();
        let ids: SpeciesIds = species
            .iter()
            .flatten()
            .map(|species| species.id.to_string())
            .collect();
        (!ids.is_empty())
            .then(|| {
                (
                    ids,
                    find_species_above_max_cp(game, dataset, &classes.class_by_row, species),
                )
            })
            .unzip()
    }

    /// Returns no label for an ungrouped model.
    pub fn list_labels(&self, game: &Game) -> Vec<String> {
        let keys = self.keys.iter().filter(|_| !self.group_by.is_empty());
        keys.map(|key| key.to_label(game)).collect()
    }

    pub fn is_by_species(&self) -> bool {
        Grouping::is_by_species(&self.group_by)
    }

    pub fn has_known_species(&self, game: &Game) -> bool {
        self.keys.iter().any(|key| key.find_species(game).is_some())
    }
}

fn find_species_above_max_cp<'g>(
    game: &Game,
    dataset: &LabelledDataset<'_>,
    class_by_row: &[u32],
    species_by_class: impl IntoIterator<Item = Option<&'g Species>>,
) -> SpeciesIds {
    let mut classes: Vec<_> = species_by_class
        .into_iter()
        .map(|species| (species, 0.0))
        .collect();
    for (&class, &cp) in class_by_row
        .iter()
        .zip(dataset.get_numbers(KnownField::Cp.as_str()))
    {
        if let Some((_, max_cp)) = classes.get_mut(class as usize)
            && cp > *max_cp
        {
            *max_cp = cp;
        }
    }
    let find_id = |(species, cp): (Option<&Species>, f64)| {
        let species = species?;
        (cp > f64::from(compute_max_cp(game, species.index)?)).then(|| species.id.to_string())
    };
    classes.into_iter().filter_map(find_id).collect()
}
