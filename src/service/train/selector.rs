//! Selects one of several candidate specs, which are compared on the rows that all can use.
//!
//! A candidate is excluded if a column that it needs is absent, unreadable or too sparse. The
//! others are fitted, each at its best λ; a calibrated one is skipped if most rows name no species.
//!
//! A calibrated candidate wins unless its error is over twice the best and most species, and at
//! least three, have most of their rows outside the formula's range. Otherwise, among those within
//! 1% of the lowest validation MAE, the fewest weights win, and a prior counts as none. For
//! `cp_new` of real species, only a candidate that groups by species may win.
//!
//! The winner is then fitted to every row that it can use.

use std::sync::atomic::Ordering;

use super::fit::Fit;
use super::groups::{RowGroups, describe_sparsest_column, list_required_columns};
use super::trainer::Trainer;
use crate::config::presets::CandidateSpec;
use crate::pokemon::{Game, GameVersion};
use crate::problem::message::{Count, List, Message, Quoted, message, truncate_text};
use crate::problem::{Code, Problem, Warning, WarningCode};
use crate::regression::{FitError, select_candidate};
use crate::service::input::{CP_NEW, Grouping, KnownField};
use crate::service::model::{Predictor, StoredCandidate};
use crate::service::predict::Batch;

/// Minimum fraction of rows that must have a candidate's inputs. Its incomplete rows are removed
/// from the comparison of all candidates.
const MIN_INPUT_FRACTION: f64 = 0.9;
/// Minimum fraction of rows that must have every `group_by` column.
const MIN_GROUP_FRACTION: f64 = 0.5;
/// The same for `cp_new`, which an ungrouped curve predicts far worse.
const MIN_CP_GROUP_FRACTION: f64 = 0.2;
/// Maximum fraction of groups whose curve interpolates their rows. Validation cannot score such a
/// curve, since holding out a row drops a term.
const MAX_INTERPOLATING_FRACTION: f64 = 0.05;
/// Fewer groups that contradict the formula are a rebalance, which a calibrated model corrects.
const MIN_CONTRADICTING_GROUPS: usize = 3;
/// Within this factor of the best validation error, a calibrated model is preferred, since it alone
/// corrects later stages, power-ups and leagues.
const MAX_CALIBRATED_MAE_RATIO: f64 = 2.0;
/// The number of rows of each group that are compared with the formula.
const MAX_SAMPLE_ROWS_PER_GROUP: usize = 25;

pub(super) struct Selection<'a> {
    /// The selected candidate, fitted to all rows that it can use.
    pub fit: Fit<'a>,
    pub candidates: Vec<StoredCandidate>,
    pub warnings: Vec<Warning>,
}

/// Selects a calibrated candidate unless the rows contradict the formula, and else the one with the
/// best validation error. Fails with the first error if none can be fitted.
pub(super) fn select_model<'a>(
    trainer: &Trainer<'_>,
    specs: &'a [CandidateSpec],
) -> Result<Selection<'a>, Problem> {
    let mut failures = Vec::new();
    let comparable = match specs {
        [only] => trainer.check_cells(only).map(|()| vec![only])?,
        _ => filter_candidates(trainer, specs, &mut failures),
    };
    let is_compared = trainer.mark_usable_rows(&comparable);
    let mut fits = Vec::<Fit<'_>>::new();
    for spec in comparable {
        // Skipping a candidate with too many groups would silently select one that ignores them.
        let result = match trainer.group_rows(spec, &is_compared) {
            Err(problem) if problem.get_code() == Code::ModelTooLarge => return Err(problem),
            Ok(groups)
                if specs.len() > 1
                    && spec.validated.get_spec().base.is_some()
                    && lacks_known_species(trainer.game, &groups) =>
            {
                continue;
            }
            groups => groups.and_then(|_| trainer.fit_candidate(spec, &is_compared)),
        };
        match result {
            Ok(fit) => fits.push(fit),
            Err(problem) if trainer.is_cancelled.load(Ordering::Relaxed) => return Err(problem),
            Err(problem) => failures.push((spec, problem)),
        }
    }
    let missing_species = detect_missing_species(trainer, specs, &fits);
    let get_mae = |fit: &Fit<'_>| fit.score.validation_mae.unwrap_or(f64::INFINITY);
    let min_mae = fits.iter().map(get_mae).fold(f64::INFINITY, f64::min);
    let calibrated_index = fits.iter().position(|fit| {
        fit.spec.base.is_some()
            && (get_mae(fit) <= MAX_CALIBRATED_MAE_RATIO * min_mae
                || !contradicts_formula(trainer, &fit.groups))
    });
    let unreliable = match calibrated_index {
        Some(_) => Vec::new(),
        None => exclude_unreliable_fits(trainer.game, &mut fits),
    };
    let Some(best_index) = calibrated_index.or_else(|| find_best_index(&fits)) else {
        let first = failures.into_iter().next();
        return Err(first.map_or_else(|| FitError::NoRows.into(), |(_, problem)| problem));
    };
    let mut candidates: Vec<Vec<_>> = fits
        .iter()
        .map(|fit| fit.list_candidates().collect())
        .collect();
    let (mut fit, mut warnings) = (fits.swap_remove(best_index), Vec::new());
    let is_usable = trainer.mark_usable_rows(&[fit.candidate]);
    if is_usable != is_compared {
        fit = trainer.fit_candidate(fit.candidate, &is_usable)?;
        let message = message!(
            "The `candidates` were compared on the {row_count} that all of them can use, so \
            their errors differ from the model's.",
            row_count = Count(count_rows(&is_compared), "row"),
        );
        warnings.push(Warning::new(WarningCode::ComparedOnFewerRows, message));
    }
    let lambda = fit.spec.lambda.as_fixed().unwrap_or_default();
    if let Some(entry) = candidates[best_index]
        .iter_mut()
        .find(|entry| entry.lambda == lambda)
    {
        entry.chosen = true;
    }
    warnings.extend(describe_failures(failures));
    warnings.extend(unreliable);
    warnings.extend(missing_species.filter(|_| fit.spec.group_by.is_empty()));
    Ok(Selection {
        fit,
        candidates: candidates.concat(),
        warnings,
    })
}

/// Returns the candidates whose columns are valid and complete enough, and adds the others to
/// `failures`. Skips a candidate with an absent column.
fn filter_candidates<'a>(
    trainer: &Trainer<'_>,
    specs: &'a [CandidateSpec],
    failures: &mut Vec<(&'a CandidateSpec, Problem)>,
) -> Vec<&'a CandidateSpec> {
    let dataset = trainer.dataset;
    let count_complete_rows = |spec: &'a CandidateSpec| {
        let columns = list_required_columns(&spec.validated);
        let group_column_count =
            Grouping::list_required_columns(&spec.validated.get_spec().group_by).count();
        let count = |columns| count_rows(&dataset.mark_complete_rows(columns)) as f64;
        let is_present = columns
            .iter()
            .all(|name| dataset.get_column(name).is_some());
        is_present.then(|| (spec, count(&columns[group_column_count..]), count(&columns)))
    };
    let present: Vec<_> = specs.iter().filter_map(count_complete_rows).collect();
    let max_rows = present.iter().map(|&(.., count)| count).fold(0.0, f64::max);
    let mut comparable = Vec::new();
    for (spec, rows_with_inputs, complete_rows) in present {
        let min_fraction = match spec.validated.get_spec().target == CP_NEW {
            true => MIN_CP_GROUP_FRACTION,
            false => MIN_GROUP_FRACTION,
        };
        let is_sparse = rows_with_inputs < MIN_INPUT_FRACTION * max_rows
            || complete_rows < min_fraction * max_rows;
        match trainer.check_cells(spec) {
            Err(problem) => failures.push((spec, problem)),
            Ok(()) if is_sparse => {
                let message = message!(sparse_column: "Too few rows are complete.")
                    .with_sentence(describe_sparsest_column(dataset, &spec.validated));
                failures.push((spec, Problem::new(Code::InvalidRows, message)));
            }
            Ok(()) => comparable.push(spec),
        }
    }
    comparable
}

/// Returns whether the rows are not of the game that the tables describe: most groups, and at least
/// [`MIN_CONTRADICTING_GROUPS`], have most rows outside the formula's range.
fn contradicts_formula(&Trainer { game, dataset, .. }: &Trainer<'_>, groups: &RowGroups) -> bool {
    let formula = Predictor::Formula(GameVersion::Current);
    let batch = Batch::for_evaluation(game, &formula, &dataset.table, dataset.schema);
    let new_cps = dataset.get_numbers(CP_NEW);
    let is_in_range = |&&row: &&usize| {
        batch.summarize_row(row).is_ok_and(|summary| {
            let interval = summary.estimate.to_interval();
            (interval.low..=interval.high).contains(&new_cps[row])
        })
    };
    let samples = groups.sample_rows(MAX_SAMPLE_ROWS_PER_GROUP);
    let contradicting_count = (samples.iter())
        .filter(|rows| 2 * rows.iter().filter(is_in_range).count() < rows.len())
        .count();
    contradicting_count >= MIN_CONTRADICTING_GROUPS && 2 * contradicting_count > samples.len()
}

/// Returns whether most grouped rows name no species, so that no formula predicts them.
fn lacks_known_species(game: &Game, groups: &RowGroups) -> bool {
    let is_known = Vec::from_iter(
        groups
            .keys
            .iter()
            .map(|key| key.find_species(game).is_some()),
    );
    let rows = (groups.group_by_row.iter()).filter_map(|&group| is_known.get(group as usize));
    2 * rows.clone().filter(|&&is_known| is_known).count() < rows.count()
}

/// Removes the fits whose validation error is unreliable, and returns a warning for each cause.
fn exclude_unreliable_fits(game: &Game, fits: &mut Vec<Fit<'_>>) -> Vec<Warning> {
    let ignores_species =
        |fit: &Fit<'_>| !(predicts_cp_by_species(fit) && fit.groups.has_known_species(game));
    let interpolating = exclude_fits(
        fits,
        |fit| fit.score.interpolating_fraction > MAX_INTERPOLATING_FRACTION,
        message!(interpolating: "Several groups have no more rows than coefficients, so their \
            curves cannot be validated. Add rows, or set `preset`."),
    );
    // An ungrouped curve can win on a single species, or where no group can be validated. It
    // would then predict all other species, with errors of several hundred percent.
    let best_ignores_species =
        find_best_index(fits).is_some_and(|index| ignores_species(&fits[index]));
    let ungrouped = exclude_fits(
        fits,
        |fit| best_ignores_species && ignores_species(fit),
        message!(ignores_species: "They predict the same for every species. Set \
            `preset=degrees` to compare them anyway."),
    );
    interpolating.into_iter().chain(ungrouped).collect()
}

/// Does nothing if no fit would remain.
fn exclude_fits(
    fits: &mut Vec<Fit<'_>>,
    is_excluded: impl Fn(&Fit<'_>) -> bool,
    cause: Message,
) -> Option<Warning> {
    (fits.iter().any(&is_excluded) && !fits.iter().all(&is_excluded)).then(|| {
        let excluded = fits.extract_if(.., |fit| is_excluded(fit));
        describe_exclusion(excluded.map(|fit| fit.candidate), cause)
    })
}

fn find_best_index(fits: &[Fit<'_>]) -> Option<usize> {
    select_candidate(&Vec::from_iter(fits.iter().map(|fit| fit.score)))
}

fn predicts_cp_by_species(fit: &Fit<'_>) -> bool {
    fit.spec.target == CP_NEW && fit.groups.is_by_species()
}

/// Returns one warning for each run of failures with the same cause.
fn describe_failures(failures: Vec<(&CandidateSpec, Problem)>) -> Vec<Warning> {
    let causes = Vec::from_iter(failures.into_iter().map(
        |(spec, problem)| match problem.get_code() {
            Code::TooFewRows => (
                spec,
                message!(too_few_rows: "There are too few rows for the number of coefficients."),
            ),
            _ => (spec, problem.into_message()),
        },
    ));
    (causes.chunk_by(|a, b| a.1 == b.1))
        .map(|run| describe_exclusion(run.iter().map(|&(spec, _)| spec), run[0].1.clone()))
        .collect()
}

fn describe_exclusion<'a>(
    specs: impl Iterator<Item = &'a CandidateSpec>,
    cause: Message,
) -> Warning {
    let presets = List::with_and(specs.filter_map(|spec| spec.preset.as_ref()));
    let message = message!("Model selection excluded {presets}.", presets);
    Warning::new(WarningCode::PresetLeftOut, message.with_sentence(cause))
}

/// Returns the warning for an ungrouped winner, if the species may be in an unmapped column.
fn detect_missing_species(
    &Trainer { game, dataset, .. }: &Trainer<'_>,
    specs: &[CandidateSpec],
    fits: &[Fit<'_>],
) -> Option<Warning> {
    let is_expected = specs
        .iter()
        .any(|spec| Grouping::is_by_species(&spec.validated.get_spec().group_by));
    let has_no_known_species = fits
        .iter()
        .any(|fit| predicts_cp_by_species(fit) && !fit.groups.has_known_species(game));
    let unmapped_header = dataset.table.iter_unmatched_headers().next();
    let cause = match dataset.get_column(KnownField::Species.as_str()) {
        None if is_expected && unmapped_header.is_some() => {
            message!(no_species_column: "No header names the species.")
        }
        Some(column) if has_no_known_species => {
            message!(no_known_species: "Column {header} has no known species.", header = Quoted(column.get_header()))
        }
        _ => return None,
    };
    let remedy = message!(
        "The model is the same for all species. Map their column, as in `?columns=species:{example}`.",
        example = truncate_text(unmapped_header.unwrap_or("HEADER")).to_string(),
    );
    Some(
        Warning::new(WarningCode::PresetLeftOut, cause.with_sentence(remedy)).with_field("species"),
    )
}

fn count_rows(is_usable: &[bool]) -> usize {
    is_usable.iter().filter(|&&is_usable| is_usable).count()
}
