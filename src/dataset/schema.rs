//! The fields to read, and the limits on the input.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cell::parse_text;
use super::error::{MalformedRow, ReadError};
use super::field::{Field, FieldKind};
use super::header::{Aliases, HeaderMatch, HeaderMatcher};
use super::layout::{FileLayout, format_position};
use super::preview::{ColumnPreview, ValueRules};

/// Each value is a maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadLimits {
    /// The decompressed size of a gzip file. A workbook's limits are derived from it.
    pub bytes: usize,
    pub rows: usize,
    /// Headers of a file, or keys of a JSON object.
    pub columns: usize,
    /// Rows × columns read. A table takes up to 8 bytes for each.
    pub cells: usize,
    /// A longer cell is invalid, if its column is read.
    pub cell_bytes: usize,
    /// A longer CSV row fails the read.
    pub row_bytes: usize,
    /// Errors stored for each column, and for the rows of a CSV file. Later ones are only counted.
    pub cell_errors: usize,
}

impl ReadLimits {
    /// Also keeps row indices within `u32`.
    pub(super) fn get_max_rows(&self, column_count: usize) -> usize {
        let max_rows = self.rows.min(self.cells / column_count.max(1));
        max_rows.min(u32::MAX as usize / 2)
    }
}

/// The fields to read; reusable for any number of inputs. Tables and records refer to a field by
/// its index in the schema.
#[derive(Clone, Debug)]
pub struct Schema {
    pub(super) fields: Arc<[Field]>,
    columns: BTreeMap<String, String>,
    matcher: HeaderMatcher,
    rules: Option<Arc<dyn ValueRules>>,
    /// The text field that is read from whichever of its two best aliases is valid in a row.
    /// While reading, the second has the index [`Self::get_runner_up_index`].
    pub(super) contested_field: Option<usize>,
    /// The index of a required field that a table may lack if it has all the listed ones.
    pub substitutes: Option<(usize, Vec<usize>)>,
    pub limits: ReadLimits,
    pub(super) layout: FileLayout,
}

impl Schema {
    /// `columns` maps a field's name to a header or a position such as `#1`, which replaces its name
    /// and aliases, and which a table must have. An empty header disables the field. An unknown
    /// name is ignored.
    pub fn new(
        fields: impl IntoIterator<Item = Field>,
        aliases: &Aliases,
        columns: &BTreeMap<String, String>,
        limits: ReadLimits,
    ) -> Self {
        let fields: Arc<[_]> = fields.into_iter().collect();
        Self {
            matcher: HeaderMatcher::new(&fields, aliases, columns),
            fields,
            columns: columns.clone(),
            rules: None,
            substitutes: None,
            contested_field: None,
            limits,
            layout: FileLayout::default(),
        }
    }

    #[must_use]
    pub fn with_layout(self, layout: FileLayout) -> Self {
        Self { layout, ..self }
    }

    /// `rules` suggest headers for missing columns, and identify the values of `contested_field`:
    /// if two aliases of that text field are present, each row is read from the valid one.
    #[must_use]
    pub fn with_value_rules(
        self,
        rules: Arc<dyn ValueRules>,
        contested_field: Option<usize>,
    ) -> Self {
        Self {
            rules: Some(rules),
            contested_field,
            ..self
        }
    }

    #[must_use]
    pub fn with_aliases(self, aliases: &Aliases) -> Self {
        Self {
            matcher: HeaderMatcher::new(&self.fields, aliases, &self.columns),
            ..self
        }
    }

    pub fn get_fields(&self) -> &[Field] {
        &self.fields
    }

    /// Returns the index of the field with exactly this name.
    pub fn find_field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    /// Returns the field that `header` is read as, unless another header takes precedence.
    pub fn match_field(&self, header: &str) -> Option<&Field> {
        Some(&self.fields[self.match_header(header)?.field])
    }

    pub(super) fn match_header(&self, header: &str) -> Option<HeaderMatch> {
        self.matcher.match_header(header)
    }

    /// Matches the column at `index` by its position, or else by its `header`.
    pub(super) fn match_column(&self, index: usize, header: &str) -> Option<HeaderMatch> {
        let by_position = self.matcher.positions.get(&index).copied();
        by_position.or_else(|| self.match_header(header))
    }

    pub(super) fn has_positions(&self) -> bool {
        !self.matcher.positions.is_empty()
    }

    /// The runner-up is required if the contested field is.
    pub(super) fn is_required(&self, field_index: usize) -> bool {
        let field = self.fields.get(field_index);
        field
            .or_else(|| self.fields.get(self.contested_field?))
            .is_some_and(|field| field.is_required)
    }

    pub(super) fn get_runner_up_index(&self) -> usize {
        self.fields.len()
    }

    pub(super) fn get_kind(&self, field_index: usize) -> FieldKind {
        self.fields
            .get(field_index)
            .map_or(FieldKind::Text, |field| field.kind)
    }

    pub(super) fn identify_value(&self, text: &str) -> Option<usize> {
        self.rules.as_ref()?.identify_value(text)
    }

    /// Returns each column's field, and the first tie between two columns.
    pub(super) fn assign_columns(
        &self,
        headers: &[impl AsRef<str>],
    ) -> (Vec<Option<HeaderMatch>>, Option<MalformedRow>) {
        let match_column =
            |column: usize| Some((self.match_column(column, headers[column].as_ref())?, column));
        let mut ranked: Vec<_> = (0..headers.len()).filter_map(match_column).collect();
        ranked.sort_by_key(|(candidate, _)| (candidate.field, candidate.rank));
        let (mut matches, mut first_tie) = (vec![None; headers.len()], None);
        for candidates in ranked.chunk_by(|left, right| left.0.field == right.0.field) {
            let (best, best_column) = candidates[0];
            matches[best_column] = Some(best);
            let Some(&(second, column)) = candidates.get(1) else {
                continue;
            };
            // An identifier affects no result, so its first column is read.
            if best.rank == second.rank && self.get_kind(best.field) != FieldKind::Identifier {
                let headers = [best_column, column].map(|column| headers[column].as_ref());
                first_tie.get_or_insert(MalformedRow::new_duplicate(
                    &self.fields[best.field].name,
                    headers,
                ));
            } else if self.contested_field == Some(best.field) && best.is_alias() {
                matches[column] = Some(HeaderMatch {
                    field: self.get_runner_up_index(),
                    ..second
                });
            }
        }
        (matches, first_tie)
    }

    /// `get_cell` takes a row index below `row_count` and a column index.
    pub(super) fn build_preview(
        &self,
        headers: &[String],
        matches: &[Option<HeaderMatch>],
        row_count: usize,
        get_cell: impl Fn(usize, usize) -> Option<String>,
    ) -> Vec<ColumnPreview> {
        let preview_column = |column: usize| {
            let read_value = |row| {
                let cell = get_cell(row, column).unwrap_or_default();
                parse_text(&cell, FieldKind::Text, self.limits.cell_bytes)
                    .ok()
                    .flatten()
                    .unwrap_or_default()
                    .to_owned()
            };
            let field =
                matches[column].and_then(|header_match| self.fields.get(header_match.field));
            let header = &headers[column];
            let is_unique = headers.iter().filter(|&other| other == header).count() == 1;
            ColumnPreview {
                header: header.clone(),
                selector: if is_unique && !header.is_empty() {
                    header.clone()
                } else {
                    format_position(column)
                },
                field: field.map(|field| field.name.clone()),
                values: (0..row_count).map(read_value).collect(),
            }
        };
        let mut columns: Vec<_> = (0..headers.len()).map(preview_column).collect();
        let find_column = |field| {
            matches
                .iter()
                .position(|column| column.is_some_and(|column| column.field == field))
        };
        let count_valid = |column: &ColumnPreview| {
            column
                .values
                .iter()
                .filter_map(|text| self.identify_value(text))
                .count()
        };
        if let Some(second) = find_column(self.get_runner_up_index())
            && let Some(best) = self.contested_field.and_then(find_column)
            && count_valid(&columns[second]) > count_valid(&columns[best])
        {
            columns[second].field = columns[best].field.take();
        }
        columns
    }

    /// Fails if `is_present` is false for the index of a required or mapped field.
    pub(super) fn check_required_columns(
        &self,
        is_present: impl Fn(usize) -> bool,
        headers: &[String],
        build_preview: impl FnOnce() -> Vec<ColumnPreview>,
    ) -> Result<(), ReadError> {
        if let Some((field, header)) = self.matcher.incompatible_mapping.clone() {
            return Err(ReadError::IncompatibleUnit { field, header });
        }
        let mut fields = Vec::new();
        for (index, field) in self
            .fields
            .iter()
            .enumerate()
            .filter(|&(index, _)| !is_present(index))
        {
            if let Some(header) = self
                .columns
                .get(&field.name)
                .filter(|header| !header.is_empty())
            {
                return Err(ReadError::MissingMappedColumn {
                    field: field.name.clone(),
                    header: header.clone(),
                    headers: headers.to_vec(),
                });
            }
            let is_substituted = (self.substitutes.as_ref()).is_some_and(|(field, others)| {
                *field == index && others.iter().all(|&it| is_present(it))
            });
            fields.extend((field.is_required && !is_substituted).then(|| field.name.clone()));
        }
        if fields.is_empty() {
            return Ok(());
        }
        let suggestions = self
            .rules
            .as_ref()
            .map(|rules| rules.suggest_headers(&fields, &build_preview()));
        Err(ReadError::MissingColumns {
            fields,
            headers: headers.to_vec(),
            suggestions: suggestions.unwrap_or_default(),
        })
    }
}
