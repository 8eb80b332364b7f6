//! Warnings, and their list in the API document.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Something worth knowing about an answer that still succeeded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    /// The kind of warning; it never changes.
    ///
    /// | Code | Meaning |
    /// | --- | --- |
    /// | `ignored_field` | A key was not used, and may be a misspelling of one that would be. |
    /// | `outside_training_range` | An input lies beyond those that the fit was trained on. |
    /// | `uncertain_range` | The fit has too few rows for a range that holds 90% of outcomes. |
    /// | `unknown_branch` | The fit's data did not say which of several evolutions it was, or lacks some. |
    /// | `unknown_species` | The game has no species of this name, so it is taken as plain text. |
    /// | `skipped_row` | A row lacks a value that the model uses. |
    /// | `refused_row` | The model cannot answer a row that it was to be scored on. |
    /// | `impossible_cp` | A row has a CP below the game's lowest. |
    /// | `impossible_evolution` | A row names an evolution that the game does not have. |
    /// | `odd_row` | A row lies far from the fit, and may be mistyped. |
    /// | `repeated_rows` | Rows of a group are copies of others. |
    /// | `too_few_rows` | A group has too few rows for all its weights, and gets fewer. |
    /// | `redundant_columns` | The data cannot tell some terms apart. |
    /// | `overfitting` | The fit is much worse on rows that it has not seen. |
    /// | `not_converged` | The descent stopped short of the minimum. |
    /// | `preset_left_out` | A choice among presets could not try some of them. |
    /// | `compared_on_fewer_rows` | Gaps in a column made a choice compare on fewer rows than the model has. |
    /// | `species_lost` | The new default answers for fewer species than the old one. |
    #[schema(value_type = String)]
    pub code: std::borrow::Cow<'static, str>,
    /// What happened, and what to do about it.
    pub detail: String,
    /// The field or column concerned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The line of the upload concerned, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl Warning {
    pub fn new(code: &'static str, detail: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            detail: detail.into(),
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
