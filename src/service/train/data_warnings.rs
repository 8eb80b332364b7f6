//! Finds training rows that the game cannot produce, or whose branch is ambiguous. They are still
//! fitted, since the game may be newer than the tables.

use super::groups::RowGroups;
use super::trainer::FinishedFit;
use super::warning::{GroupDefect, TrainingWarning};
use crate::pokemon::{Game, GameVersion};
use crate::service::input::{
    CP_NEW, Grouping, Identity, KnownField, LabelledDataset, resolve_identity,
};
use crate::service::model::Predictor;
use crate::service::warning::Truncated;

/// Headers that may name the evolved species, but are too ambiguous to be aliases.
const POSSIBLE_BRANCH_HEADERS: [&str; 4] = ["evolution", "evolved", "evolves", "result"];

pub(super) fn collect_data_warnings(
    game: &Game,
    dataset: &LabelledDataset<'_>,
    fit: &FinishedFit,
    groups: &RowGroups,
    is_complete: &[bool],
) -> Vec<TrainingWarning> {
    let spec = &fit.spec;
    let predicts_cp = spec.target == CP_NEW;
    let mut warnings = Vec::new();
    if Grouping::is_by_species(&spec.group_by) && (predicts_cp || groups.has_known_species(game)) {
        warnings.extend(find_unmapped_branch_column(dataset).filter(|_| predicts_cp));
        let defects = find_invalid_groups(game, dataset, groups, fit);
        warnings.push(TrainingWarning::InvalidGroups(defects));
    }
    if predicts_cp {
        let cps = dataset.find_impossible_cps(&[KnownField::Cp.as_str(), CP_NEW], is_complete);
        warnings.push(TrainingWarning::ImpossibleCps(cps));
    }
    warnings
}

fn find_unmapped_branch_column(dataset: &LabelledDataset<'_>) -> Option<TrainingWarning> {
    if dataset
        .list_headers()
        .contains_key(KnownField::EvolvesTo.as_str())
    {
        return None;
    }
    let may_name_branch = |header: &&str| {
        POSSIBLE_BRANCH_HEADERS
            .iter()
            .any(|name| header.eq_ignore_ascii_case(name))
    };
    let header = dataset
        .table
        .iter_unmatched_headers()
        .find(may_name_branch)?
        .to_owned();
    Some(TrainingWarning::UnmappedBranchColumn { header })
}

/// Returns at most one defect for each group, in the order of the groups' first lines.
fn find_invalid_groups(
    game: &Game,
    dataset: &LabelledDataset<'_>,
    RowGroups {
        keys, first_rows, ..
    }: &RowGroups,
    fit: &FinishedFit,
) -> Truncated<(u64, GroupDefect)> {
    let mut groups: Vec<_> = (0..keys.len()).collect();
    groups.sort_unstable_by_key(|&group| first_rows[group]);
    let find_defect = |group: usize| {
        // Keys are sorted, so a species' named branches follow its unnamed one.
        let has_named_branches = keys
            .get(group + 1)
            .is_some_and(|next| next.values == keys[group].values);
        let identity = resolve_identity(dataset.get_row(first_rows[group]).ok()?, game).ok()?;
        let defect = find_unknown_name(&identity).or_else(|| {
            find_invalid_evolution(game, &identity, has_named_branches)
                .filter(|_| fit.spec.target == CP_NEW)
        })?;
        // Only a regression pools the branches that the rows do not name.
        if let Predictor::Calibrated(calibrated) = &fit.predictor
            && matches!(
                defect,
                GroupDefect::NoBranch(_) | GroupDefect::MissingBranch(_)
            )
        {
            calibrated.find_regression(&identity, game)?;
        }
        Some((dataset.get_line(first_rows[group]), defect))
    };
    groups.into_iter().filter_map(find_defect).collect()
}

fn find_unknown_name(identity: &Identity<'_>) -> Option<GroupDefect> {
    [
        (KnownField::Species, &identity.species),
        (KnownField::EvolvesTo, &identity.evolves_to),
    ]
    .into_iter()
    .find_map(|(field, name)| {
        Some(GroupDefect::UnknownName(
            field,
            name.as_ref()?.to_species_id(field).err()?,
        ))
    })
}

fn find_invalid_evolution(
    game: &Game,
    identity: &Identity<'_>,
    has_named_branches: bool,
) -> Option<GroupDefect> {
    let species = identity.get_species(game)?;
    let descendants = species.list_descendants(GameVersion::Current);
    match identity
        .evolves_to
        .as_ref()
        .and_then(|name| name.result.ok())
    {
        _ if descendants.is_empty() => Some(GroupDefect::FinalForm(species.index)),
        Some(evolves_to)
            if descendants
                .iter()
                .all(|evolution| evolution.to != evolves_to) =>
        {
            Some(GroupDefect::NotADescendant {
                species: species.index,
                evolves_to,
            })
        }
        None if species.list_evolutions(GameVersion::Current).len() > 1 => {
            Some(match has_named_branches {
                true => GroupDefect::MissingBranch(species.index),
                false => GroupDefect::NoBranch(species.index),
            })
        }
        _ => None,
    }
}
