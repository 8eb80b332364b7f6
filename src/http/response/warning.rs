//! Warnings, and the wording of those that training and evaluation share.

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::pokemon::MIN_CP;
use crate::problem::message::{Count, Message, message};
use crate::service::input::{ImpossibleCp, IncompleteRow};
use crate::service::model::StoredWarning;
use crate::service::warning::{Truncated, WarningCode};

/// A condition that did not fail the request.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Warning {
    /// The kind of warning. A code never changes.
    ///
    /// | Code | Meaning |
    /// | --- | --- |
    /// | `ignored_field` | A key was not used, and may be a misspelling of one that would be. |
    /// | `inputs_ignored` | The fit does not use some optional inputs of the request. |
    /// | `species_not_trained` | The fit had no training row of this species. |
    /// | `event_only` | The requested evolution is possible only during events. |
    /// | `outside_training_range` | An input is outside the range of the training rows. |
    /// | `uncertain_range` | The fit has too few rows for a range with 90% coverage. |
    /// | `unknown_branch` | The fit's data did not say which of several evolutions it was, or lacks some. |
    /// | `resubmitted_branch` | The `evolves_to` cell of a previous response excludes the later stages. |
    /// | `unknown_species` | The game has no species of this name, so it is matched as plain text. |
    /// | `skipped_row` | A row lacks a value that the model uses. |
    /// | `refused_row` | The model cannot predict a row that it was to be scored on. |
    /// | `impossible_cp` | A row has a CP below the game's minimum. |
    /// | `impossible_evolution` | A row names an evolution that the game does not have. |
    /// | `odd_row` | A row is likely mistyped; `params.dropped` says whether it was dropped. |
    /// | `repeated_rows` | Rows of a group are duplicates. |
    /// | `too_few_rows` | A group has too few rows for all its weights, and gets fewer. |
    /// | `redundant_columns` | Some terms are linearly dependent. |
    /// | `overfitting` | The validation error is far above the training error. |
    /// | `not_converged` | The descent stopped short of the minimum. |
    /// | `preset_left_out` | Model selection skipped some presets. |
    /// | `compared_on_fewer_rows` | Missing values made model selection compare on fewer rows than the model has. |
    /// | `formula_contradicted` | A calibrated model predicts some species by regression. |
    /// | `species_lost` | The new default predicts fewer species than the old one. |
    #[schema(value_type = String)]
    pub code: WarningCode,
    /// The cause and the remedy, in English.
    pub detail: String,
    /// The values in `detail`, as data. `reason` distinguishes the causes of one code.
    #[schema(value_type = Object)]
    pub params: Map<String, Value>,
    /// The affected field or column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The 1-based line number in the upload.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl Warning {
    pub fn new(code: WarningCode, message: Message) -> Self {
        Self {
            code,
            detail: message.text,
            params: message.params,
            field: None,
            line: None,
        }
    }

    #[must_use]
    pub fn with_field(mut self, field: impl Into<String>) -> Self {
        self.field = Some(field.into());
        self
    }

    #[must_use]
    pub fn with_line(mut self, line: impl Into<Option<u64>>) -> Self {
        self.line = line.into();
        self
    }

    pub fn to_stored(&self) -> StoredWarning {
        let Self {
            code,
            detail,
            params,
            field,
            line,
        } = self.clone();
        StoredWarning {
            code,
            detail,
            params,
            field,
            line,
        }
    }
}

impl From<StoredWarning> for Warning {
    fn from(warning: StoredWarning) -> Self {
        let StoredWarning {
            code,
            detail,
            params,
            field,
            line,
        } = warning;
        Self {
            code,
            detail,
            params,
            field,
            line,
        }
    }
}

/// Returns a warning for each listed item and, if there are more, a last one with their total.
pub fn describe_truncated<T>(
    list: &Truncated<T>,
    noun: &'static str,
    describe: impl FnMut(&T) -> Warning,
) -> Vec<Warning> {
    let mut warnings: Vec<_> = list.items.iter().map(describe).collect();
    if let Some(last) = warnings
        .last()
        .filter(|_| list.total_count > warnings.len())
    {
        let message = message!(total: "There are {total} in total; the first {listed} are listed.",
            total = Count(list.total_count, noun), listed = warnings.len());
        warnings.push(Warning::new(last.code, message));
    }
    warnings
}

/// `part` names the upload: `data` or `test set`.
pub fn describe_incomplete_rows(rows: &Truncated<IncompleteRow>, part: &str) -> Vec<Warning> {
    describe_truncated(rows, "skipped row", |IncompleteRow { line, field }| {
        let message = message!(
            "Line {line} of the {part} has no `{field}`, so it was skipped.",
            line,
            part,
            field
        );
        Warning::new(WarningCode::SkippedRow, message)
            .with_field(field)
            .with_line(*line)
    })
}

pub fn describe_impossible_cps(cps: &Truncated<ImpossibleCp>, part: &str) -> Vec<Warning> {
    describe_truncated(cps, "impossible CP", |ImpossibleCp { line, field, cp }| {
        let message = message!(
            "Line {line} of the {part} has `{field}` {value}, below the minimum CP of {min}. \
            Correct it, or empty the cell to skip the row.",
            line,
            part,
            field,
            value = cp,
            min = MIN_CP
        );
        Warning::new(WarningCode::ImpossibleCp, message)
            .with_field(field)
            .with_line(*line)
    })
}
