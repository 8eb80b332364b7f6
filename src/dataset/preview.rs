//! The first values of each column, and the rules that judge a column by its values.

use std::collections::BTreeMap;
use std::fmt::Debug;

use super::field::FieldKind;
use super::number::is_number;

/// Maximum number of rows in a preview.
pub(super) const PREVIEW_ROWS: usize = 100;

#[derive(Debug, Default)]
pub struct Preview {
    pub columns: Vec<ColumnPreview>,
    /// The sheet that was read, if the file is a workbook.
    pub sheet: Option<String>,
    /// The names of a workbook's visible sheets.
    pub sheets: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnPreview {
    pub header: String,
    /// Its name in a mapping: the header, or the position if that is blank or repeated.
    pub selector: String,
    /// The name of the field that the column is read as.
    pub field: Option<String>,
    /// One trimmed cell for each of the first rows; empty if it is missing.
    pub values: Vec<String>,
}

impl ColumnPreview {
    /// Returns whether most values are numbers, so that a typo does not hide a numeric column.
    pub fn is_numeric(&self) -> bool {
        let values = self.values.iter().filter(|value| !value.is_empty());
        let numbers = values
            .clone()
            .filter(|value| is_number(value, FieldKind::Number));
        2 * numbers.count() > values.count()
    }
}

/// What the caller knows about valid values.
pub trait ValueRules: Debug + Send + Sync {
    /// Returns a key that is equal for all spellings of one value, or `None` if `text` is invalid.
    fn identify_value(&self, text: &str) -> Option<usize>;

    /// Returns field → header for those `missing_fields` whose column is evident from its values.
    fn suggest_headers(
        &self,
        missing_fields: &[String],
        columns: &[ColumnPreview],
    ) -> BTreeMap<String, String>;
}
