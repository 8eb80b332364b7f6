//! Opens a workbook within its limits, and selects a sheet.

use std::fmt::Write;
use std::io::{self, BufReader, Cursor, Read};
use std::iter;

use bytes::Bytes;
use calamine::{
    Data, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions, Xlsx,
};
use zip::ZipArchive;

use super::budget::{Budget, wrap_error};
use super::ods::check_ods_size;
use super::xls::check_xls_size;
use crate::dataset::csv::{CELL_LINE_BREAK, CsvFile};
use crate::dataset::error::ReadError;
use crate::dataset::file_format::{FileFormat, ZIP_SIGNATURE};
use crate::dataset::schema::{Limits, Schema};

/// Maximum number of sheets that are searched for the required columns.
const MAX_SHEETS: usize = 32;
const ODS_CONTENT: &str = "content.xml";

type Workbook = Sheets<Cursor<Bytes>>;

/// Returns the first visible sheet that has the required columns, or else the first with any cell.
pub(in crate::dataset) fn open_sheet(
    bytes: Bytes,
    schema: &Schema,
) -> Result<CsvFile<'_>, ReadError> {
    let mut workbook = open_workbook(bytes, &schema.limits)?;
    let sheets = workbook.sheets_metadata().iter();
    let sheets = sheets.filter(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    let names: Vec<_> = sheets
        .take(MAX_SHEETS)
        .map(|sheet| sheet.name.clone())
        .collect();
    let (mut budget, mut first_sheet) = (Budget::new(&schema.limits), None);
    for name in names {
        let text = convert_sheet(&mut workbook, &name, &mut budget)?;
        let byte_count = Some(text.len());
        match CsvFile::open(
            Box::new(iter::once(Ok(text.into()))),
            None,
            byte_count,
            schema,
            FileFormat::Workbook,
        ) {
            Ok(file) if file.check_required_columns().is_ok() => return Ok(file),
            Err(ReadError::Empty) => {}
            result => _ = first_sheet.get_or_insert(result),
        }
    }
    first_sheet.unwrap_or(Err(ReadError::Empty))
}

fn open_workbook(bytes: Bytes, limits: &Limits) -> Result<Workbook, ReadError> {
    let mut budget = Budget::new(limits);
    if !bytes.starts_with(ZIP_SIGNATURE) {
        let mut options = XlsOptions::default();
        options.max_cells = budget.max_cells;
        check_xls_size(&bytes, budget)?;
        return match Xls::new_with_options(Cursor::new(bytes), options) {
            Err(XlsError::CellLimitExceeded { max, .. }) => Err(ReadError::TooManyCells { max }),
            result => result.map(Sheets::Xls).map_err(wrap_error),
        };
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes.clone())).map_err(wrap_error)?;
    let declared_size = archive.decompressed_size().unwrap_or(0);
    Budget::new(limits).add_bytes(declared_size.try_into().unwrap_or(usize::MAX))?;
    // The declared sizes may be absent or false.
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(wrap_error)?;
        let mut entry = entry.take((budget.max_bytes as u64).saturating_add(1));
        budget.add_bytes(io::copy(&mut entry, &mut io::sink()).map_err(wrap_error)? as usize)?;
    }
    let Ok(content) = archive.by_name(ODS_CONTENT) else {
        return Xlsx::new(Cursor::new(bytes))
            .map(Sheets::Xlsx)
            .map_err(wrap_error);
    };
    check_ods_size(BufReader::new(content), Budget::new(limits))?;
    Ods::new(Cursor::new(bytes))
        .map(Sheets::Ods)
        .map_err(wrap_error)
}

/// Returns CSV text whose line numbers are the sheet's row numbers.
fn convert_sheet(
    workbook: &mut Workbook,
    name: &str,
    budget: &mut Budget,
) -> Result<String, ReadError> {
    let mut writer = SheetWriter {
        text: String::new(),
        last_position: None,
        budget,
    };
    if let Sheets::Xlsx(workbook) = workbook {
        // Unlike a range, the cell reader takes no memory for empty cells.
        let mut cells = workbook.worksheet_cells_reader(name).map_err(wrap_error)?;
        while let Some(cell) = cells.next_cell().map_err(wrap_error)? {
            let (row, column) = cell.get_position();
            writer.write_cell(
                row as usize,
                column as usize,
                &cell.get_value().clone().into(),
            )?;
        }
    } else {
        let range = workbook.worksheet_range(name).map_err(wrap_error)?;
        let first_row = range.start().map_or(0, |(row, _)| row as usize);
        let first_column = range.start().map_or(0, |(_, column)| column as usize);
        for (row, column, value) in range.used_cells() {
            writer.write_cell(first_row + row, first_column + column, value)?;
        }
    }
    Ok(writer.text)
}

struct SheetWriter<'a> {
    text: String,
    /// (row, column)
    last_position: Option<(usize, usize)>,
    budget: &'a mut Budget,
}

impl SheetWriter<'_> {
    /// Fails if the cells are out of order, or exceed the budget.
    fn write_cell(&mut self, row: usize, column: usize, value: &Data) -> Result<(), ReadError> {
        if *value == Data::Empty {
            return Ok(());
        } else if Some((row, column)) <= self.last_position {
            return Err(wrap_error("the cells are out of order"));
        }
        let (last_row, last_column) = self.last_position.replace((row, column)).unwrap_or((0, 0));
        let (line_count, delimiter_count) = (
            row - last_row,
            if row > last_row {
                column
            } else {
                column - last_column
            },
        );
        self.budget.add_cells(line_count + delimiter_count)?;
        let (start, text) = (self.text.len(), &mut self.text);
        text.extend(iter::repeat_n('\n', line_count).chain(iter::repeat_n(',', delimiter_count)));
        _ = match value {
            Data::Float(number) => {
                let number_start = text.len();
                _ = write!(text, "{number}");
                // `1.646` could be read as 1646, and `1.6460` cannot.
                let has_three_decimals = text[number_start..].bytes().rev().nth(3) == Some(b'.');
                text.write_str(if has_three_decimals { "0" } else { "" })
            }
            Data::DateTime(date) if !date.is_duration() => match date.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, _) => write!(text, "{year:04}-{month:02}-{day:02}"),
                (year, month, day, hour, minute, second, _) => {
                    write!(
                        text,
                        "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"
                    )
                }
            },
            value => {
                let content = value.to_string().replace('"', "\"\"").replace("\r\n", "\n");
                write!(
                    text,
                    "\"{}\"",
                    content.replace(['\n', '\r'], CELL_LINE_BREAK)
                )
            }
        };
        self.budget.add_bytes(text.len() - start)
    }
}
