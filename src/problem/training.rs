//! Converts training errors to problems.

use super::code::Code;
use super::document::Problem;
use super::evaluation::describe_evaluation_error;
use super::game::Locale;
use super::input::RowErrorFormatter;
use crate::config::PresetError;
use crate::pokemon::{Game, GameVersion, Language};
use crate::problem::message::{Count, List, Message, Quoted, message, truncate_text};
use crate::service::train::{OutlierReason, OutlierRow, SparseColumn, TrainingError};

pub fn describe_training_error(error: TrainingError, game: &Game) -> Problem {
    match error {
        TrainingError::Preset(error) => error.into(),
        TrainingError::Data(error) => error.into(),
        TrainingError::Fit(error) => error.into(),
        TrainingError::DataWithImplicitInputs(error) => match Problem::from(error) {
            problem if problem.get_code() == Code::MissingColumn => problem.with_context(message!(
                "The spec has no `shared` or `per_group`, so it uses a preset's inputs."
            )),
            problem => problem,
        },
        TrainingError::Row(error) => RowErrorFormatter::new(Locale {
            game,
            language: Language::English,
        })
        .describe(&error),
        TrainingError::TestSet(error) => describe_evaluation_error(error, "test set", game)
            .with_context(message!("In the {part}:", part = "test set")),
        TrainingError::SwappedCps => Problem::new(
            Code::InvalidRows,
            message!(swapped_columns: "`cp` and `cp_new` look swapped: the rows agree with the game's \
                formula only in reverse. `cp` is the CP before evolution. Exchange the headers, map \
                them with `columns`, or set `outliers` to `keep`."),
        )
        .with_field("cp")
        .with_field("cp_new"),
        TrainingError::OnlyOutliers(row) => Problem::new(
            Code::TooFewRows,
            message!(only_outliers: "Every complete row was dropped as a likely typo.")
                .with_sentence(describe_outlier_row(&row, game))
                .with_sentence(message!("Set `outliers` to `keep` to fit them anyway.")),
        )
        .with_line(row.line),
        TrainingError::NoFormulaRows(base) => Problem::new(
            Code::TooFewRows,
            message!(
                no_formula_rows: "`{model}` can predict none of the rows, and no species has the 3 \
                distinct CPs that a regression in its place requires.",
                model = GameVersion::from(base).get_model_id(),
            ),
        ),
        TrainingError::EmptyData => Problem::new(
            Code::TooFewRows,
            message!(no_rows: "The data has no rows. Send one row for each evolution."),
        ),
        TrainingError::NoCompleteRows(column) => Problem::new(
            Code::TooFewRows,
            message!(no_complete_rows: "No row has a value in every column that the model uses.")
                .with_sentence(column.map(describe_sparse_column)),
        ),
        TrainingError::TooFewCompleteRows(column) => Problem::new(
            Code::InvalidRows,
            message!(sparse_column: "Too few rows are complete.")
                .with_sentence(column.map(describe_sparse_column)),
        ),
    }
}

pub fn describe_outlier_row(row: &OutlierRow, game: &Game) -> Message {
    let &OutlierRow {
        line, cp, actual, ..
    } = row;
    let cause = match row.reason {
        OutlierReason::LargeResidual(predicted) => {
            return message!(
                large_residual: "Line {line} has {target} {actual}, but the other rows predict {predicted}.",
                line, target = Quoted(&row.target), actual, predicted = round_significant(predicted),
            );
        }
        OutlierReason::ContradictsFormula => message!(contradicts_formula: "Neither the game's \
            formula nor the other rows of its species give that."),
        OutlierReason::ContradictsGroup => {
            message!(contradicts_group: "The other rows of its group do not give that.")
        }
        OutlierReason::OtherEvolution(species) => message!(
            other_evolution: "That is an evolution into {evolves_to}; name it in `evolves_to`.",
            evolves_to = Locale { game, language: Language::English }.name_species(species),
        ),
        OutlierReason::MinimumCp => message!(minimum_cp: "The game shows any lower CP as 10, so \
            the row cannot set a multiplier."),
    };
    message!(
        "Line {line} has `cp` {cp} and `cp_new` {cp_new}.",
        line,
        cp = cp.unwrap_or_default(),
        cp_new = actual
    )
    .with_sentence(cause)
    .with_param(
        "species",
        row.species
            .as_deref()
            .map(|name| truncate_text(name).to_string()),
    )
}

/// Rounds to four significant digits.
pub fn round_significant(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

fn describe_sparse_column(
    SparseColumn {
        name,
        missing_count,
        row_count,
    }: SparseColumn,
) -> Message {
    message!(
        "{column} is missing in {missing_count} of {row_count}.",
        column = Quoted(&name),
        missing_count,
        row_count = Count(row_count, "row"),
    )
}

impl From<PresetError> for Problem {
    fn from(error: PresetError) -> Self {
        let message = match error {
            PresetError::InvalidSpec(error) => return error.into(),
            PresetError::Unknown { name, known_names } => message!(
                unknown_preset: "No preset is named {preset}. Use {presets}.",
                preset = Quoted(&name),
                presets = List::with_or(known_names.iter()),
            ),
            // `Presets::new` rejects these at startup.
            PresetError::NestedSelection(_) | PresetError::EmptySelection => {
                return Self::log_internal(error);
            }
        };
        Self::new(Code::InvalidSpec, message).with_field("preset")
    }
}
