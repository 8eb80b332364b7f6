//! An evaluation's residuals as CSV.

use crate::dataset::is_spreadsheet_formula;
use crate::problem::Problem;
use crate::service::evaluate::Residual;

/// Returns UTF-8 CSV, in which `error` is the problem's `detail`.
pub fn write_residuals_csv(residuals: &[Residual]) -> csv::Result<Vec<u8>> {
    let format_text = |text: Option<&str>| match text.unwrap_or_default() {
        text if is_spreadsheet_formula(text) => format!("'{text}"),
        text => text.to_owned(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([
        "line",
        "species",
        "actual",
        "predicted",
        "low",
        "high",
        "error",
        "model",
    ])?;
    for row in residuals {
        writer.write_field(row.line.to_string())?;
        writer.write_field(format_text(row.species.as_deref()))?;
        for number in [row.actual, row.predicted, row.low, row.high] {
            writer.write_field(number.map_or_default(|number| number.to_string()))?;
        }
        let detail = row.error.as_ref().map(Problem::get_detail);
        writer.write_record([detail, row.model.as_deref()].map(format_text))?;
    }
    writer
        .into_inner()
        .map_err(|error| error.into_error().into())
}
