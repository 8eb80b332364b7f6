//! Reads delimited text, and writes it back with added columns.

mod chunk_reader;
mod decoder;
mod dialect;
mod reader;
mod tokenizer;
mod writer;

pub(super) use self::reader::CsvFile;
pub(super) use self::writer::{CELL_LINE_BREAK, CsvRows};
pub use self::writer::{CsvWriter, OutputCell, is_spreadsheet_formula};
