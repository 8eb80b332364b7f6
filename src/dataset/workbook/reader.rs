//! Opens a workbook within its limits, and selects a sheet.

use std::io::{BufReader, Cursor};
use std::iter;

use bytes::Bytes;
use calamine::{
    Data, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions, Xlsx,
};
use zip::ZipArchive;

use super::budget::{Budget, wrap_error};
use super::ods::scan_ods;
use super::sheet_writer::{SheetWriter, build_unsaved_formula};
use super::xls::check_xls_size;
use super::xml::check_xml_size;
use crate::dataset::csv::CsvFile;
use crate::dataset::error::ReadError;
use crate::dataset::file_format::{FileFormat, ZIP_SIGNATURE};
use crate::dataset::schema::Schema;

/// Maximum number of sheets that are searched for the required columns.
const MAX_SHEETS: usize = 32;
const ODS_CONTENT: &str = "content.xml";

struct Workbook {
    sheets: Sheets<Cursor<Bytes>>,
    /// By sheet. calamine does not report them for this format.
    ods_merged_ranges: Vec<Vec<Dimensions>>,
}

/// Returns the sheet that the schema's layout names. The default is the first visible sheet that has
/// the required columns, or else the first with any cell.
pub(in crate::dataset) fn open_sheet(
    bytes: Bytes,
    schema: &Schema,
) -> Result<CsvFile<'_>, ReadError> {
    let mut workbook = open_workbook(bytes, schema.limits.bytes)?;
    let (indices, names): (Vec<_>, Vec<_>) = (workbook.sheets.sheets_metadata().iter().enumerate())
        .filter(|(_, sheet)| {
            sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
        })
        .map(|(index, sheet)| (index, sheet.name.clone()))
        .unzip();
    let requested = schema.layout.sheet.as_ref();
    if let Some(name) = requested.filter(|name| !names.contains(name)) {
        return Err(ReadError::UnknownSheet {
            name: name.clone(),
            sheets: names,
        });
    }
    let candidates = iter::zip(indices, &names)
        .filter(|&(_, name)| requested.is_none_or(|requested| requested == name));
    let (mut budget, mut first_sheet) = (Budget::new(schema.limits.bytes), None);
    for (index, name) in candidates.take(MAX_SHEETS) {
        let text = convert_sheet(&mut workbook, index, &mut budget)?;
        let (byte_count, chunks) = (Some(text.len()), Box::new(iter::once(Ok(text.into()))));
        let result = CsvFile::open(chunks, None, byte_count, schema, FileFormat::Workbook).map(
            |mut file| {
                (file.sheet, file.sheets) = (Some(name.clone()), names.clone());
                file
            },
        );
        match result {
            Ok(file) if file.check_required_columns().is_ok() => return Ok(file),
            Err(ReadError::Empty) => {}
            result => _ = first_sheet.get_or_insert(result),
        }
    }
    first_sheet.unwrap_or(Err(ReadError::Empty))
}

/// Whether all sheets together convert within the budget for a CSV file of `max_bytes`.
pub(in crate::dataset) fn is_within_budget(bytes: Bytes, max_bytes: usize) -> bool {
    let mut budget = Budget::new(max_bytes);
    open_workbook(bytes, max_bytes).is_ok_and(|mut workbook| {
        let sheet_count = workbook.sheets.sheets_metadata().len();
        sheet_count <= MAX_SHEETS
            && (0..sheet_count)
                .all(|index| convert_sheet(&mut workbook, index, &mut budget).is_ok())
    })
}

fn open_workbook(bytes: Bytes, max_bytes: usize) -> Result<Workbook, ReadError> {
    let budget = Budget::new(max_bytes);
    let to_workbook = |sheets| Workbook {
        sheets,
        ods_merged_ranges: Vec::new(),
    };
    if !bytes.starts_with(ZIP_SIGNATURE) {
        let mut options = XlsOptions::default();
        options.max_cells = budget.max_cells;
        check_xls_size(&bytes, budget)?;
        return match Xls::new_with_options(Cursor::new(bytes), options) {
            Err(XlsError::CellLimitExceeded { max, .. }) => Err(ReadError::TooManyCells { max }),
            result => result.map(Sheets::Xls).map(to_workbook).map_err(wrap_error),
        };
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes.clone())).map_err(wrap_error)?;
    check_xml_size(&mut archive, max_bytes)?;
    let Ok(content) = archive.by_name(ODS_CONTENT) else {
        return Xlsx::new(Cursor::new(bytes))
            .map(Sheets::Xlsx)
            .map(to_workbook)
            .map_err(wrap_error);
    };
    Ok(Workbook {
        ods_merged_ranges: scan_ods(BufReader::new(content), budget)?,
        sheets: Sheets::Ods(Ods::new(Cursor::new(bytes)).map_err(wrap_error)?),
    })
}

/// Returns CSV text whose line numbers are the sheet's row numbers.
fn convert_sheet(
    workbook: &mut Workbook,
    index: usize,
    budget: &mut Budget,
) -> Result<String, ReadError> {
    let name = workbook.sheets.sheets_metadata()[index].name.clone();
    let merged_ranges = match &mut workbook.sheets {
        Sheets::Xlsx(sheets) => sheets
            .merge_cells_by_sheet_name(&name)
            .map_err(wrap_error)?,
        Sheets::Xls(sheets) => sheets
            .merge_cells_by_sheet_name(&name)
            .map_err(wrap_error)?,
        _ => workbook
            .ods_merged_ranges
            .get(index)
            .cloned()
            .unwrap_or_default(),
    };
    let mut writer = SheetWriter::new(&merged_ranges, budget);
    if let Sheets::Xlsx(sheets) = &mut workbook.sheets {
        // Unlike a range, the cell reader takes no memory for empty cells.
        let mut cells = sheets.worksheet_cells_reader(&name).map_err(wrap_error)?;
        while let Some(cell) = cells
            .next_cell_with_formula_metadata()
            .map_err(wrap_error)?
        {
            let value = match cell.value.into() {
                Data::Empty if cell.formula.is_some() => build_unsaved_formula(cell.pos),
                value => value,
            };
            writer.add_cell(cell.pos, value)?;
        }
    } else {
        let range = workbook.sheets.worksheet_range(&name).map_err(wrap_error)?;
        let (first_row, first_column) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            writer.add_cell(
                (first_row + row as u32, first_column + column as u32),
                value.clone(),
            )?;
        }
    }
    writer.finish()
}
