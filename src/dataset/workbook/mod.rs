//! Reads `.xlsx`, `.xls` and `.ods` files by converting a sheet to CSV.

mod budget;
mod ods;
mod reader;
mod sheet_writer;
mod xls;
mod xml;

pub(super) use self::reader::{is_within_budget, open_sheet};
