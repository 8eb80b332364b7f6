//! Finds training rows that the game cannot produce, or whose branch is ambiguous. They are still
//! fitted, since the game may be newer than the tables.

use itertools::Itertools;

use super::fit::Fit;
use super::trainer::Trainer;
use crate::pokemon::{Game, GameVersion};
use crate::problem::message::{Count, Message, message};
use crate::problem::{Warning, WarningCode};
use crate::service::input::{CP_NEW, Identity, KnownField, LabelledDataset, RowClasses};
use crate::service::warning::{CompleteRows, build_english_formatter, truncate_warnings};

/// Headers that may name the evolved species, but are too ambiguous to be aliases.
const POSSIBLE_BRANCH_HEADERS: [&str; 4] = ["evolution", "evolved", "evolves", "result"];

pub(super) fn collect_data_warnings(
    trainer: &Trainer<'_>,
    fit: &Fit<'_>,
    rows: &CompleteRows<'_>,
) -> Vec<Warning> {
    let predicts_cp = fit.spec.target == CP_NEW;
    let mut warnings = Vec::new();
    if fit.groups.is_by_species() && (predicts_cp || fit.groups.has_known_species(trainer.game)) {
        warnings.extend(detect_unmapped_branch_column(trainer.dataset).filter(|_| predicts_cp));
        warnings.extend(describe_invalid_groups(trainer, fit));
        warnings.extend(detect_unknown_qualifier(trainer));
        warnings.extend(describe_later_stages(trainer));
    }
    if predicts_cp {
        warnings.extend(rows.describe_impossible_cps(&[KnownField::Cp.as_str(), CP_NEW]));
    }
    warnings
}

fn detect_unmapped_branch_column(dataset: &LabelledDataset<'_>) -> Option<Warning> {
    if dataset.get_texts(KnownField::EvolvesTo).is_some() {
        return None;
    }
    let header = dataset.table.iter_unmatched_headers().find(|header| {
        POSSIBLE_BRANCH_HEADERS
            .iter()
            .any(|name| header.eq_ignore_ascii_case(name))
    })?;
    let message = message!(branch_column: "Column `{header}` was ignored, so each row counts as \
        one evolution step. If it names the evolved species, set `columns` to \
        {{\"evolves_to\": \"{header}\"}}.", header);
    Some(Warning::new(WarningCode::IgnoredField, message).with_field(header))
}

fn describe_later_stages(trainer: &Trainer<'_>) -> Vec<Warning> {
    let locale = build_english_formatter(trainer.game).locale;
    let warnings = trainer.later_stages.iter().map(|(&row, &species)| {
        let line = trainer.dataset.get_line(row);
        let message = message!(later_stage: "Line {line} has the CPs of an evolution into {evolves_to}, \
            and was read so. Name it in `evolves_to`.", line, evolves_to = locale.name_species(species));
        Warning::new(WarningCode::UnknownBranch, message).with_field(KnownField::EvolvesTo.as_str()).with_line(line)
    });
    truncate_warnings(
        warnings,
        Count(trainer.later_stages.len(), "later-stage row"),
    )
}

/// Reports the first such row only.
fn detect_unknown_qualifier(&Trainer { game, dataset, .. }: &Trainer<'_>) -> Option<Warning> {
    let classes = RowClasses::new(
        &dataset.table,
        dataset.schema.list_identity_indices(),
        |_| true,
    );
    classes.first_rows.into_iter().find_map(|index| {
        let identity = dataset.find_identity(index, game)?;
        Some(
            Warning::clone(&*identity.find_ignored_qualifier()?).with_line(dataset.get_line(index)),
        )
    })
}

/// Reports the groups that are not exactly one evolution of the game, in the order of their lines.
fn describe_invalid_groups(
    &Trainer { game, dataset, .. }: &Trainer<'_>,
    fit: &Fit<'_>,
) -> Vec<Warning> {
    let first_rows = &fit.groups.first_rows;
    let groups = (0..first_rows.len()).sorted_by_key(|&group| first_rows[group]);
    let find_defect = |group: usize| {
        let identity = dataset.find_identity(first_rows[group], game)?;
        let names = [
            (KnownField::Species, &identity.species),
            (KnownField::EvolvesTo, &identity.evolves_to),
        ];
        let unknown_name = names
            .into_iter()
            .find_map(|(field, name)| name.as_ref()?.to_species_id(field).err());
        // An unknown name is described only if it is listed, since its suggestions are costly.
        let defect = match unknown_name {
            Some(name) => Err(name),
            None => Ok(detect_invalid_evolution(game, fit, group, &identity)?),
        };
        Some((dataset.get_line(first_rows[group]), defect))
    };
    let defects: Vec<_> = groups.filter_map(find_defect).collect();
    let total = Count(defects.len(), "invalid group");
    let warnings = defects.into_iter().map(|(line, defect)| {
        let (code, field, cause) = defect.unwrap_or_else(|name| {
            let problem = build_english_formatter(game).describe_name(&name);
            (
                WarningCode::UnknownSpecies,
                name.field,
                problem.into_message(),
            )
        });
        let message = message!("Line {line}:", line)
            .with_sentence(cause)
            .with_sentence(message!("A regression treats it as a separate group."));
        Warning::new(code, message)
            .with_field(field.as_str())
            .with_line(line)
    });
    truncate_warnings(warnings, total)
}

/// Returns the code, the field and the cause of the warning for `group`, whose rows have `identity`.
fn detect_invalid_evolution(
    game: &Game,
    fit: &Fit<'_>,
    group: usize,
    identity: &Identity<'_>,
) -> Option<(WarningCode, KnownField, Message)> {
    let source = identity
        .get_species(game)
        .filter(|_| fit.spec.target == CP_NEW)?;
    let locale = build_english_formatter(game).locale;
    let species = locale.name_species(source.index);
    if source.list_descendants(GameVersion::Current).is_empty() {
        let cause = message!(final_form: "{species} does not evolve; `species` is the name before evolution.", species);
        return Some((WarningCode::ImpossibleEvolution, KnownField::Species, cause));
    }
    if let Some(target) = identity.evolves_to.and_then(|name| name.result.ok()) {
        return source.find_evolution(GameVersion::Current, target).is_none().then(|| {
            let cause = message!(not_a_descendant: "{species} does not evolve into {evolves_to}.",
                species, evolves_to = locale.name_species(target));
            (WarningCode::ImpossibleEvolution, KnownField::EvolvesTo, cause)
        });
    }
    // Only a regression pools the branches that the rows do not name.
    fit.predictor.as_regression()?;
    (source.list_evolutions(GameVersion::Current).len() > 1).then(|| {
        // Keys are sorted, so a species' named branches follow its unnamed one.
        let cause = match &fit.groups.keys[group..] {
            [key, next, ..] if next.values == key.values => message!(missing_branch:
                "Other rows of {species} have `evolves_to`, so no prediction uses this one.", species),
            _ => message!(no_branch: "{species} has several evolutions, and no `evolves_to` distinguishes them.", species),
        };
        (WarningCode::UnknownBranch, KnownField::EvolvesTo, cause)
    })
}
