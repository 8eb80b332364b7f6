//! Words the warnings and errors of scoring a model.

use super::code::Code;
use super::document::Problem;
use super::game::Locale;
use super::input::RowErrorFormatter;
use crate::http::response::warning::{
    Warning, describe_impossible_cps, describe_incomplete_rows, describe_truncated,
};
use crate::pokemon::{Game, Language};
use crate::problem::message::{Message, Quoted, message};
use crate::service::evaluate::{EvaluationError, ScoreWarnings};
use crate::service::warning::WarningCode;

/// `part` names the upload: `data` or `test set`.
pub fn describe_score_warnings(warnings: &ScoreWarnings, part: &str, game: &Game) -> Vec<Warning> {
    let formatter = RowErrorFormatter::new(Locale {
        game,
        language: Language::English,
    });
    let rejected_rows =
        describe_truncated(&warnings.rejected_rows, "rejected row", |(line, error)| {
            let cause = formatter.describe(error);
            let message = message!("Line {line} of the {part} was not scored.", line, part)
                .with_param("cause", cause.get_code());
            Warning::new(
                WarningCode::RejectedRow,
                message.with_sentence(cause.into_message()),
            )
            .with_line(*line)
        });
    [
        describe_incomplete_rows(&warnings.incomplete_rows, part),
        rejected_rows,
        describe_impossible_cps(&warnings.impossible_cps, part),
    ]
    .concat()
}

pub fn describe_evaluation_error(error: EvaluationError, part: &str, game: &Game) -> Problem {
    match error {
        EvaluationError::Input(error) => error.into(),
        EvaluationError::Fit(error) => error.into(),
        EvaluationError::DifferentTargets([target, other_target]) => Problem::new(
            Code::InvalidValue,
            message!(
                different_targets: "This model predicts {target}, and the compared one {other_target}.",
                target = Quoted(&target), other_target = Quoted(&other_target),
            ),
        )
        .with_field("compare"),
        EvaluationError::ConflictingField(name) => Problem::new(
            Code::InvalidValue,
            message!(
                conflicting_field: "The two models read {field} with different types, headers or \
                units. Evaluate them separately.",
                field = Quoted(&name),
            ),
        )
        .with_field("compare"),
        EvaluationError::TooManyResiduals { row_count, limit } => Problem::new(
            Code::TooLarge,
            message!(
                too_many_residuals: "The data has {row_count} rows; `residuals` is limited to \
                {limit} (`limits.prediction_rows`). Split the file.",
                row_count, limit,
            ),
        )
        .with_field("residuals"),
        EvaluationError::NoUsableRows(warnings) => {
            let first = describe_score_warnings(&warnings, part, game)
                .into_iter()
                .next();
            let line = first.as_ref().and_then(|warning| warning.line);
            let message = message!(no_scored_rows: "The {part} has no row that this model can be scored on.", part);
            Problem::new(
                Code::TooFewRows,
                message.with_sentence(first.map(|warning| Message::new(warning.detail))),
            )
            .with_line(line)
        }
    }
}
