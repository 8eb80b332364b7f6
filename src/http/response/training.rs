//! The list of presets, and the messages of a training's warnings.

use serde::Serialize;
use utoipa::ToSchema;

use super::warning::{
    Warning, describe_impossible_cps, describe_incomplete_rows, describe_truncated,
};
use crate::config::presets::{PresetDefinition, Presets};
use crate::pokemon::{Game, GameVersion, Language};
use crate::problem::describe_score_warnings;
use crate::problem::message::{Count, List, Message, Quoted, message, truncate_text};
use crate::problem::{
    Code, Locale, Problem, RowErrorFormatter, describe_outlier_row, describe_training_error,
    round_significant,
};
use crate::regression::{MIN_CALIBRATION_ROWS, Spec};
use crate::service::train::{
    Exclusion, ExclusionReason, GroupDefect, OutlierRow, SmallGroup, TrainingWarning,
};
use crate::service::warning::WarningCode;

/// The presets that a training may name.
#[derive(Serialize, ToSchema)]
pub struct PresetList<'a> {
    /// The built-in presets and those of the settings.
    presets: Vec<PresetView<'a>>,
}

/// A preset.
#[derive(Serialize, ToSchema)]
struct PresetView<'a> {
    /// The value for `preset`.
    #[schema(example = "species")]
    name: &'a str,
    /// What it fits, in a sentence.
    description: &'a str,
    /// Null if it selects among other presets.
    #[schema(required)]
    spec: Option<Spec>,
    /// The presets that it selects among.
    choose_from: &'a [String],
}

impl<'a> PresetList<'a> {
    pub fn new(presets: &'a Presets) -> Self {
        let views = presets.iter().map(|(name, preset)| {
            let (spec, choose_from) = match &preset.definition {
                PresetDefinition::Spec(spec) => (Some(spec.clone().into_spec()), &[][..]),
                PresetDefinition::ChooseFrom(names) => (None, names.as_slice()),
            };
            PresetView {
                name,
                description: &preset.description,
                spec,
                choose_from,
            }
        });
        Self {
            presets: views.collect(),
        }
    }
}

pub fn describe_training_warnings(warnings: Vec<TrainingWarning>, game: &Game) -> Vec<Warning> {
    warnings
        .into_iter()
        .flat_map(|warning| describe_warning(warning, game))
        .collect()
}

fn describe_warning(warning: TrainingWarning, game: &Game) -> Vec<Warning> {
    let warning = match warning {
        TrainingWarning::IncompleteRows(rows) => return describe_incomplete_rows(&rows, "data"),
        TrainingWarning::ImpossibleCps(cps) => return describe_impossible_cps(&cps, "data"),
        TrainingWarning::TestSet(warnings) => {
            return describe_score_warnings(&warnings, "test set", game);
        }
        TrainingWarning::ExcludedPresets(exclusions) => {
            return describe_exclusions(exclusions, game);
        }
        TrainingWarning::InvalidGroups(groups) => {
            return describe_truncated(&groups, "invalid group", |(line, defect)| {
                describe_group_defect(*line, defect, game)
            });
        }
        TrainingWarning::DroppedOutliers { rows, lines } => {
            let mut warnings = describe_truncated(&rows, "dropped row", |row| {
                describe_outlier(row, true, game)
            });
            if let Some(total) = warnings.get_mut(rows.items.len()) {
                total.params.insert("lines".to_owned(), lines.into());
            }
            return warnings;
        }
        TrainingWarning::KeptOutliers(rows) => {
            return describe_truncated(&rows, "outlier", |row| describe_outlier(row, false, game));
        }
        TrainingWarning::FailedLambdas(failures) => {
            let describe_failure = |(lambda, error)| {
                let problem = Problem::from(error);
                let message = message!(lambda_failed: "The candidate with `lambda` {lambda:e} failed.", lambda)
                    .with_param("cause", problem.get_code());
                Warning::new(
                    WarningCode::NotConverged,
                    message.with_sentence(problem.into_message()),
                )
                .with_field("lambda")
            };
            return failures.into_iter().map(describe_failure).collect();
        }
        TrainingWarning::FormulaContradicted { base, groups } => {
            let message = message!(
                "The rows of {groups} contradict `{model}`, as after a rebalance, so a regression predicts them.",
                groups = List::with_and(groups.iter().map(|group| Quoted(group))),
                model = GameVersion::from(base).get_model_id(),
            );
            Warning::new(WarningCode::FormulaContradicted, message)
        }
        TrainingWarning::SmallGroups(groups) => {
            return describe_truncated(&groups, "small group", describe_small_group);
        }
        TrainingWarning::UnmappedBranchColumn { header } => {
            let message = message!(branch_column: "Column `{header}` was ignored, so each row counts as \
                one evolution step. If it names the evolved species, set `columns` to \
                {{\"evolves_to\": \"{header}\"}}.", header);
            Warning::new(WarningCode::IgnoredField, message).with_field(header)
        }
        TrainingWarning::Overfitting {
            train_mae,
            validation_mae,
            is_penalised,
        } => {
            let message = message!(
                "The model overfits: the training MAE is {train_mae}, and the validation MAE is \
                {validation_mae}. Use fewer terms, or add rows.",
                train_mae = round_significant(train_mae),
                validation_mae = round_significant(validation_mae),
            );
            let remedy =
                (!is_penalised).then(|| message!("Setting `lambda` to \"auto\" may also help."));
            Warning::new(WarningCode::Overfitting, message.with_sentence(remedy))
        }
        TrainingWarning::RedundantTerms(terms) => {
            let names = terms.iter().map(|(term, group)| match group {
                Some(group) => format!("{} of {}", Quoted(term), Quoted(group)),
                None => Quoted(term).to_string(),
            });
            let message = message!(
                "These terms are constant or collinear with earlier terms, so their coefficients \
                are arbitrary: {terms}. Remove them from the spec, or add rows in which they vary.",
                terms = List::with_and(names),
            );
            Warning::new(WarningCode::RedundantColumns, message)
        }
        TrainingWarning::DuplicateRows {
            row_count,
            first_line,
        } => {
            let message = message!(
                "The columns that this model uses have at least {row_count}, first on line {line}. \
                Duplicates are fitted, but validated together with their original. Remove them if \
                they were pasted twice.",
                row_count = Count(row_count, "duplicate row"),
                line = first_line,
            );
            Warning::new(WarningCode::RepeatedRows, message).with_line(first_line)
        }
        TrainingWarning::NotConverged { iterations } => {
            let message = message!(
                "Gradient descent did not converge in {iterations} iterations; the errors are those \
                of the last one. Increase `iterations`, or use the solver `exact`.",
                iterations,
            );
            Warning::new(WarningCode::NotConverged, message).with_field("solver")
        }
        TrainingWarning::LowCoverage { coverage } => {
            let message = message!(
                "A 90% prediction interval needs {min_rows} independent validation rows. With fewer, \
                this model's intervals cover only {coverage_percent}%. Add rows.",
                min_rows = MIN_CALIBRATION_ROWS,
                coverage_percent = (100.0 * coverage).round_ties_even(),
            );
            Warning::new(WarningCode::UncertainRange, message)
        }
        TrainingWarning::ComparedOnFewerRows { row_count } => {
            let message = message!(
                "The `candidates` were compared on the {row_count} that all of them can use, so \
                their errors differ from the model's.",
                row_count = Count(row_count, "row"),
            );
            Warning::new(WarningCode::ComparedOnFewerRows, message)
        }
        TrainingWarning::SpeciesNotFound {
            header,
            unmapped_header,
        } => {
            let cause = match &header {
                Some(header) => {
                    message!(no_known_species: "Column {header} has no known species.", header = Quoted(header))
                }
                None => message!(no_species_column: "No header names the species."),
            };
            let remedy = message!(
                "The model is the same for all species. Map their column, as in `?columns=species:{example}`.",
                example = truncate_text(unmapped_header.as_deref().unwrap_or("HEADER")).to_string(),
            );
            Warning::new(WarningCode::PresetLeftOut, cause.with_sentence(remedy))
                .with_field("species")
        }
    };
    vec![warning]
}

fn describe_group_defect(line: u64, defect: &GroupDefect, game: &Game) -> Warning {
    use WarningCode::{ImpossibleEvolution, UnknownBranch, UnknownSpecies};
    let locale = Locale {
        game,
        language: Language::English,
    };
    let name = |&species| locale.name_species(species);
    let (code, field, cause) = match defect {
        GroupDefect::UnknownName(field, error) => {
            let problem = RowErrorFormatter::new(locale).describe_name(error);
            (UnknownSpecies, field.as_str(), problem.into_message())
        }
        GroupDefect::FinalForm(species) => (
            ImpossibleEvolution,
            "species",
            message!(
                final_form: "{species} does not evolve; `species` is the name before evolution.",
                species = name(species),
            ),
        ),
        GroupDefect::NotADescendant {
            species,
            evolves_to,
        } => (
            ImpossibleEvolution,
            "evolves_to",
            message!(
                not_a_descendant: "{species} does not evolve into {evolves_to}.",
                species = name(species),
                evolves_to = name(evolves_to),
            ),
        ),
        GroupDefect::NoBranch(species) => (
            UnknownBranch,
            "evolves_to",
            message!(
                no_branch: "{species} has several evolutions, and no `evolves_to` distinguishes them.",
                species = name(species),
            ),
        ),
        GroupDefect::MissingBranch(species) => (
            UnknownBranch,
            "evolves_to",
            message!(
                missing_branch: "Other rows of {species} have `evolves_to`, so no prediction uses this one.",
                species = name(species),
            ),
        ),
    };
    let message = message!("Line {line}:", line)
        .with_sentence(cause)
        .with_sentence(message!("A regression treats it as a separate group."));
    Warning::new(code, message)
        .with_field(field)
        .with_line(line)
}

fn describe_outlier(row: &OutlierRow, is_dropped: bool, game: &Game) -> Warning {
    let effect = match is_dropped {
        true => message!("It was dropped. Correct it, or set `outliers` to `keep`."),
        false => message!("Check it for a typo."),
    };
    let message = describe_outlier_row(row, game)
        .with_sentence(effect)
        .with_param("dropped", is_dropped);
    Warning::new(WarningCode::Outlier, message).with_line(row.line)
}

fn describe_small_group(
    SmallGroup {
        label,
        first_line,
        reduction,
    }: &SmallGroup,
) -> Warning {
    let row_count = Count(reduction.distinct_row_count, "distinct row");
    let cause = match label {
        Some(label) => message!(
            "Group {group} has {row_count}, too few for its coefficients.",
            group = Quoted(label),
            row_count
        ),
        None => message!(
            "The data has {row_count}, too few for the coefficients.",
            row_count
        ),
    };
    let effect = match reduction.is_multiplier {
        true => message!(multiplier: "It is fitted with a single multiplier."),
        false => message!(
            dropped_terms: "It is fitted without {terms}.",
            terms = List::with_and(reduction.dropped_terms.iter().map(|term| Quoted(term))),
        ),
    };
    let message = cause
        .with_sentence(effect)
        .with_sentence((row_count.0 == 1).then(|| message!("It is excluded from validation.")))
        .with_sentence(message!("Add rows."));
    Warning::new(WarningCode::TooFewRows, message).with_line(*first_line)
}

/// Returns one warning for each run of exclusions with the same cause.
fn describe_exclusions(exclusions: Vec<Exclusion>, game: &Game) -> Vec<Warning> {
    let causes: Vec<_> = exclusions
        .into_iter()
        .map(|Exclusion { presets, reason }| (presets, describe_exclusion_reason(reason, game)))
        .collect();
    let describe_run = |run: &[(Vec<String>, Message)]| {
        let presets = List::with_and(run.iter().flat_map(|(presets, _)| presets));
        let message = message!("Model selection excluded {presets}.", presets);
        Warning::new(
            WarningCode::PresetLeftOut,
            message.with_sentence(run[0].1.clone()),
        )
    };
    causes
        .chunk_by(|a, b| a.1 == b.1)
        .map(describe_run)
        .collect()
}

fn describe_exclusion_reason(reason: ExclusionReason, game: &Game) -> Message {
    match reason {
        ExclusionReason::Failed(error) => match describe_training_error(error, game) {
            problem if problem.get_code() == Code::TooFewRows => {
                message!(too_few_rows: "There are too few rows for the number of coefficients.")
            }
            problem => problem.into_message(),
        },
        ExclusionReason::Interpolating => {
            message!(interpolating: "Several groups have no more rows \
            than coefficients, so their curves cannot be validated. Add rows, or set `preset`.")
        }
        ExclusionReason::IgnoresSpecies => message!(ignores_species: "They predict the same for \
            every species. Set `preset=degrees` to compare them anyway."),
        ExclusionReason::ManySingleRowGroups => {
            message!(single_row_groups: "More than 5% of the rows \
            are alone in their group, so these presets would reject many new rows.")
        }
        ExclusionReason::NotValidated => {
            message!(not_validated: "Every group has a single row, so \
            validation is impossible. Add rows, or set `preset`.")
        }
    }
}
