//! Reads `.xlsx`, `.xls` and `.ods` files by converting a sheet to CSV.

mod budget;
mod ods;
mod reader;
mod sheet_writer;
mod xls;

pub(super) use self::reader::open_sheet;
