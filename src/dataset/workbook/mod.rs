//! Reads `.xlsx`, `.xls` and `.ods` files by converting a sheet to CSV.
//!
//! A numeric cell is never ambiguous, and is rounded to 15 significant digits, as the sheet shows
//! it. A date is written as `2024-01-31`.

mod budget;
mod ods;
mod reader;
mod sheet_writer;
mod xls;
mod xml;

pub(super) use self::reader::{is_within_budget, open_sheet};
