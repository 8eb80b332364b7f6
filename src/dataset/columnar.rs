//! Builds a table from columns that are already in memory.

use std::borrow::Cow;

use super::error::ReadError;
use super::file_format::FileFormat;

use super::schema::Schema;
use super::table::{Table, TableBuilder};

#[derive(Clone, Debug)]
pub enum ColumnData<'a> {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    /// Parsed like CSV cells.
    Texts(Vec<Cow<'a, str>>),
}

impl ColumnData<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Texts(values) => values.len(),
        }
    }
}

impl Table {
    /// Takes (header, values) for each column. The table has the format of a JSON array.
    ///
    /// # Errors
    /// If the columns differ in length, exceed a limit, lack a required field or have one twice.
    pub fn from_columns(
        columns: &[(&str, ColumnData<'_>)],
        schema: &Schema,
    ) -> Result<Self, ReadError> {
        let row_count = columns.first().map_or(0, |(_, data)| data.len());
        let max = schema.limits.get_max_rows(columns.len());
        if columns.len() > schema.limits.columns {
            return Err(ReadError::TooManyColumns {
                max: schema.limits.columns,
            });
        } else if columns.iter().any(|(_, data)| data.len() != row_count) {
            return Err(ReadError::UnequalColumns);
        } else if row_count > max {
            return Err(ReadError::TooManyRows { max });
        }
        let headers: Vec<_> = columns
            .iter()
            .map(|&(header, _)| header.to_owned())
            .collect();
        let (matches, tie) = schema.assign_columns(&headers);
        if let Some(error) = tie {
            return Err(error.with_line(None));
        }
        let mut table = TableBuilder::new(schema);
        for ((header, data), header_match) in columns.iter().zip(&matches) {
            let Some(header_match) = header_match else {
                table.unmatched_headers.push((*header).to_owned());
                continue;
            };
            let cells = table.get_or_add_column(header_match.field, header, row_count);
            let conversion = header_match.conversion;
            match data {
                ColumnData::Numbers(values) => cells.push_numbers(values, conversion),
                ColumnData::Texts(values) => values
                    .iter()
                    .for_each(|text| cells.push_cell(text, conversion)),
            }
        }
        schema.check_required_columns(
            |field| table.columns[field].is_some(),
            &headers,
            Vec::new,
        )?;
        (table.row_count, table.headers) = (row_count, headers);
        // Its cells are read as those of a CSV file.
        let mut table = table.finish(FileFormat::Csv, b',');
        table.format = FileFormat::Json;
        Ok(table)
    }
}
