//! Warnings, as responses show them and as reports store them.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::message::Message;

/// [`Warning::code`] documents each code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningCode {
    IgnoredField,
    InputsIgnored,
    SpeciesNotTrained,
    EventOnly,
    OutsideTrainingRange,
    UncertainRange,
    UnknownBranch,
    UnknownSpecies,
    PossibleDuplicate,
    SkippedRow,
    #[serde(rename = "refused_row")]
    RejectedRow,
    ImpossibleCp,
    ImpossibleEvolution,
    #[serde(rename = "odd_row")]
    Outlier,
    RepeatedRows,
    TooFewRows,
    RedundantColumns,
    Overfitting,
    NotConverged,
    PresetLeftOut,
    ComparedOnFewerRows,
    SpeciesLost,
    FormulaContradicted,
    UncorrectedRows,
    ReporterLimit,
}

/// A condition that did not fail the request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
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
    /// | `unknown_species` | The game has no species of this name, so it is matched as plain text. |
    /// | `possible_duplicate` | An earlier step of the plan, for `params.row`, may be the same Pokémon. |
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
    /// | `formula_contradicted` | The latest rows of an evolution contradict the formula, so a calibrated model corrects it. |
    /// | `uncorrected_rows` | Some rows contradict the formula, but are too few, too old or too ambiguous to correct it. |
    /// | `reporter_limit` | A reporter has more rows than count, so its earlier ones were not used. |
    /// | `species_lost` | The new default predicts fewer species than the old one. |
    #[schema(value_type = String)]
    pub code: WarningCode,
    /// The cause and the remedy, in English.
    pub detail: String,
    /// The values in `detail`, as data. `reason` distinguishes the causes of one code.
    #[serde(default)]
    #[schema(value_type = Object, required = true)]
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
}
