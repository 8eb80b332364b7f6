//! The warnings that training and evaluation share.

use super::input::LabelledDataset;
use crate::pokemon::{Game, Language, MIN_CP};
use crate::problem::message::{Count, message};
use crate::problem::{Locale, Warning, WarningCode};
use crate::service::input::RowErrorFormatter;

/// Maximum number of warnings of one kind in a response.
pub(super) const MAX_LISTED_COUNT: usize = 20;

/// Returns the first [`MAX_LISTED_COUNT`] warnings and, if `total` is larger, a last one that states
/// it. Takes at most `total` items, so an empty list costs no scan.
pub(super) fn truncate_warnings(
    warnings: impl Iterator<Item = Warning>,
    total: Count,
) -> Vec<Warning> {
    let mut warnings: Vec<_> = warnings.take(total.0.min(MAX_LISTED_COUNT)).collect();
    if let Some(last) = warnings.last().filter(|_| total.0 > warnings.len()) {
        let message = message!(total: "There are {total} in total; the first {listed} are listed.",
            total, listed = warnings.len());
        warnings.push(Warning::new(last.code, message));
    }
    warnings
}

/// Reports are stored, so they name species in English whatever the request's language.
pub(super) fn build_english_formatter(game: &Game) -> RowErrorFormatter<'_> {
    RowErrorFormatter::new(Locale {
        game,
        language: Language::English,
    })
}

/// The rows of an upload that have a value in every column that a model requires.
pub(super) struct CompleteRows<'a> {
    dataset: &'a LabelledDataset<'a>,
    columns: Vec<String>,
    /// The name of the upload in messages: `data` or `test set`.
    part: &'static str,
    pub is_complete: Vec<bool>,
    pub skipped_count: usize,
}

impl<'a> CompleteRows<'a> {
    pub fn new(dataset: &'a LabelledDataset<'a>, columns: &[&str], part: &'static str) -> Self {
        let is_complete = dataset.mark_complete_rows(columns);
        Self {
            dataset,
            columns: columns.iter().copied().map(str::to_owned).collect(),
            part,
            skipped_count: is_complete.iter().filter(|&&flag| !flag).count(),
            is_complete,
        }
    }

    pub fn describe_skipped_rows(&self) -> Vec<Warning> {
        let describe_row = |row: usize| {
            let has_value = |name: &str| match self.dataset.get_numbers(name).get(row) {
                Some(number) => Some(!number.is_nan()),
                None => Some(
                    self.dataset
                        .get_column(name)?
                        .as_texts()?
                        .get(row)
                        .is_some(),
                ),
            };
            let field = self
                .columns
                .iter()
                .find(|name| has_value(name) != Some(true))?;
            let line = self.dataset.get_line(row);
            let message = message!(
                "Line {line} of the {part} has no `{field}`, so it was skipped.",
                line,
                part = self.part,
                field
            );
            Some(
                Warning::new(WarningCode::SkippedRow, message)
                    .with_field(field)
                    .with_line(line),
            )
        };
        let rows = (0..self.is_complete.len()).filter(|&row| !self.is_complete[row]);
        truncate_warnings(
            rows.filter_map(describe_row),
            Count(self.skipped_count, "skipped row"),
        )
    }

    /// Reports the values of `fields` below the minimum CP, such as a 0 for "not evolved yet".
    pub fn describe_impossible_cps(&self, fields: &[&str]) -> Vec<Warning> {
        let cells = fields.iter().flat_map(|&field| {
            let cps = self.dataset.get_numbers(field).iter().enumerate();
            cps.filter(|&(row, &cp)| cp < f64::from(MIN_CP) && self.is_complete[row])
                .map(move |(row, cp)| (field, self.dataset.get_line(row), cp))
        });
        let total = Count(cells.clone().count(), "impossible CP");
        let warnings = cells.map(|(field, line, value)| {
            let message = message!(
                "Line {line} of the {part} has `{field}` {value}, below the minimum CP of {min}. \
                Correct it, or empty the cell to skip the row.",
                line,
                part = self.part,
                field,
                value,
                min = MIN_CP
            );
            Warning::new(WarningCode::ImpossibleCp, message)
                .with_field(field)
                .with_line(line)
        });
        truncate_warnings(warnings, total)
    }
}
