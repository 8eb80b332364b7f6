//! Warnings, and the wording of those that training and evaluation share.

use crate::pokemon::MIN_CP;
pub use crate::problem::Warning;
use crate::problem::message::{Count, message};
use crate::service::input::{ImpossibleCp, IncompleteRow};
use crate::service::warning::{Truncated, WarningCode};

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
