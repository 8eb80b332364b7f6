//! What a request states about a file's layout.

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileLayout {
    pub header: HeaderMode,
    /// The sheet of a workbook. The default is the first that has the required columns.
    pub sheet: Option<String>,
}

/// Deserializes from whether there is a header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "bool")]
pub enum HeaderMode {
    /// The header is the line that matches the most fields.
    #[default]
    Detected,
    /// Every line is a row, and the columns are named by position.
    Absent,
}

impl From<bool> for HeaderMode {
    fn from(has_header: bool) -> Self {
        if has_header {
            Self::Detected
        } else {
            Self::Absent
        }
    }
}

/// Returns the name of the column at `index`: `#1` for the first.
pub(super) fn format_position(index: usize) -> String {
    format!("#{}", index + 1)
}

/// The inverse of [`format_position`].
pub(super) fn parse_position(name: &str) -> Option<usize> {
    name.strip_prefix('#')?
        .parse::<usize>()
        .ok()?
        .checked_sub(1)
}
