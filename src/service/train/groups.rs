//! Assigns training rows to groups.

use std::collections::{BTreeMap, BTreeSet};

use super::error::{SparseColumn, TrainingError};
use crate::pokemon::{Game, Species};
use crate::regression::{FitError, NO_GROUP, ValidatedSpec, sample_indices};
use crate::service::context::ServiceContext;
use crate::service::input::{
    GroupKey, Grouping, KnownField, LabelledDataset, RowClasses, resolve_identity,
};
use crate::service::model::{RegressionPredictor, compute_max_cp};

pub(super) struct RowGroups {
    /// Sorted, so that the order of the coefficients is independent of the order of the rows.
    pub keys: Vec<GroupKey>,
    /// The first row of each group.
    pub first_rows: Vec<usize>,
    /// [`NO_GROUP`] for an incomplete row.
    pub group_by_row: Vec<u32>,
    sizes: Vec<usize>,
}

/// Returns the columns in which a row must have a value: groups, inputs, and last the target.
pub(super) fn list_required_columns(validated: &ValidatedSpec) -> Vec<&str> {
    let spec = validated.spec();
    let numeric = validated.inputs().iter().chain([&spec.target]);
    Grouping::list_required_columns(&spec.group_by)
        .chain(numeric.map(String::as_str))
        .collect()
}

impl RowGroups {
    /// Fails if no row is complete in `columns`, or if there are more than `limits.groups` groups.
    pub fn new(
        context: &ServiceContext,
        dataset: &LabelledDataset<'_>,
        group_by: &[String],
        columns: &[&str],
        is_complete: &[bool],
    ) -> Result<Self, TrainingError> {
        if is_complete.is_empty() {
            return Err(TrainingError::EmptyData);
        }
        let grouping = Grouping::new(group_by, dataset.schema);
        let classes = dataset.classify_rows(&grouping, is_complete);
        if classes.first_rows.is_empty() {
            let column = SparseColumn::find(dataset, columns);
            return Err(TrainingError::NoCompleteRows(column));
        }
        // Classes that spell one species differently have the same key.
        let limit = context.limits.groups.get();
        let mut classes_by_key = BTreeMap::<GroupKey, Vec<usize>>::new();
        for (class, &row_index) in classes.first_rows.iter().enumerate() {
            let key = dataset
                .get_row(row_index)
                .and_then(|row| grouping.read_group_key(row, &context.game))
                .map_err(TrainingError::Row)?;
            classes_by_key.entry(key).or_default().push(class);
            if classes_by_key.len() > limit {
                return Err(FitError::TooManyGroups { limit }.into());
            }
        }
        let mut group_by_class = vec![0; classes.first_rows.len()];
        for (group, members) in (0..).zip(classes_by_key.values()) {
            members
                .iter()
                .for_each(|&class| group_by_class[class] = group);
        }
        let mut sizes = vec![0; classes_by_key.len()];
        let mut group_by_row = classes.class_by_row;
        for entry in &mut group_by_row {
            if let Some(&group) = group_by_class.get(*entry as usize) {
                *entry = group;
                sizes[group as usize] += 1;
            }
        }
        let (keys, first_rows) = classes_by_key
            .into_iter()
            .map(|(key, members)| (key, classes.first_rows[members[0]]))
            .unzip();
        Ok(Self {
            keys,
            first_rows,
            group_by_row,
            sizes,
        })
    }

    /// Returns at most `max_count` rows of each group, spread evenly over the file.
    pub fn sample_rows(&self, max_count: usize) -> Vec<Vec<usize>> {
        // Each sample holds ranks within its group, which are replaced by rows from left to right.
        let mut samples: Vec<Vec<_>> = self
            .sizes
            .iter()
            .map(|&size| sample_indices(size, max_count).collect())
            .collect();
        let get_rank =
            |sample: &[usize], index: usize| sample.get(index).map_or(usize::MAX, |&rank| rank);
        // For each group: its rows so far, the next rank to sample, and the index of that rank.
        let mut cursors: Vec<_> = samples
            .iter()
            .map(|sample| (0, get_rank(sample, 0), 0))
            .collect();
        for (row, &group) in self.group_by_row.iter().enumerate() {
            let Some((rank, next_rank, index)) = cursors.get_mut(group as usize) else {
                continue;
            };
            if rank == next_rank {
                samples[group as usize][*index] = row;
                *index += 1;
                *next_rank = get_rank(&samples[group as usize], *index);
            }
            *rank += 1;
        }
        samples
    }

    /// Records in `predictor` the species of the grouped rows, and those with a CP above their maximum.
    pub fn record_species(
        &self,
        context: &ServiceContext,
        dataset: &LabelledDataset<'_>,
        predictor: &mut RegressionPredictor,
    ) {
        let game = &context.game;
        if Grouping::is_by_species(&predictor.group_by) {
            let species = self.keys.iter().map(|key| key.find_species(game));
            predictor.species_above_max_cp = Some(find_species_above_max_cp(
                game,
                dataset,
                &self.group_by_row,
                species,
            ));
        } else if dataset.get_column(KnownField::Species.as_str()).is_some() {
            let is_grouped = |row: usize| self.group_by_row[row] != NO_GROUP;
            let classes = RowClasses::new(
                &dataset.table,
                dataset.schema.list_identity_indices(),
                is_grouped,
            );
            let find_species = |&row: &usize| {
                resolve_identity(dataset.get_row(row).ok()?, game)
                    .ok()?
                    .get_species(game)
            };
            let species: Vec<_> = classes.first_rows.iter().map(find_species).collect();
            let ids: BTreeSet<_> = species
                .iter()
                .flatten()
                .map(|species| species.id.to_string())
                .collect();
            predictor.species_above_max_cp = (!ids.is_empty())
                .then(|| find_species_above_max_cp(game, dataset, &classes.class_by_row, species));
            predictor.species = (!ids.is_empty()).then_some(ids);
        }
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
) -> BTreeSet<String> {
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
