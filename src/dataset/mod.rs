//! Reads rows of CSV, JSON, JSON Lines and workbooks into typed columns.
//!
//! A [`Schema`] lists the fields to read. A [`RowSource`] is read into a [`Table`], and a
//! [`Record`] is a view of one row.
//!
//! A known field's value depends only on the header and on its own row.
//!
//! An error in the structure of a file fails the read. An error in a cell or a row is stored in the
//! table, since only the caller knows whether the column is used and whether one invalid row fails
//! the request. `docs/files.md` states the rules.

mod cell;
mod column;
mod column_builder;
mod columnar;
mod csv;
mod decimal_mark;
mod error;
mod field;
mod file_format;
mod header;
mod json;
mod layout;
mod number;
mod preview;
mod record;
mod schema;
mod source;
mod table;
mod unit;
mod workbook;

pub use self::cell::{Cell, CellError, CellErrorKind};
pub use self::column::{Column, TextColumn};
pub use self::columnar::ColumnData;
pub use self::csv::{CsvWriter, OutputCell, is_spreadsheet_formula};
pub use self::error::{MalformedRow, ReadError};
pub use self::field::{Field, FieldKind, FieldSet};
pub use self::file_format::{FileFormat, has_multiple_json_lines};
pub use self::header::{Aliases, has_unit_suffix, is_same_header};
pub use self::json::split_object;
pub use self::layout::{FileLayout, HeaderMode};
pub use self::preview::{ColumnPreview, Preview, ValueRules};
pub use self::record::Record;
pub use self::schema::{ReadLimits, Schema};
pub use self::source::{MAX_SMALL_ARCHIVE_BYTES, RowSource, decode_text, is_small_archive};
pub use self::table::Table;
