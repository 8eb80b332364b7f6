//! Writes the rows of a file back with added columns, in the file's dialect.
//!
//! A column of the user's is never changed or removed. An added column whose header is taken gets
//! [`OUTPUT_PREFIX`], and the file's columns with that prefix are dropped.
//!
//! Titles and empty rows are omitted, and a skipped row is repeated with no result. The cells of a
//! row with a value beyond the last header are moved after the added columns, so that they cannot
//! be resubmitted as valid. A file in a legacy encoding is answered in UTF-8 with a byte-order
//! mark, and bytes that did not decode are written as U+FFFD.

use std::fmt::Write;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::dialect::Dialect;
use super::tokenizer::{RawCell, iter_cells};
use crate::dataset::cell::{parse_text, trim_cell};
use crate::dataset::decimal_mark::MarkCounts;
use crate::dataset::error::MalformedRow;
use crate::dataset::field::FieldKind;
use crate::dataset::file_format::FileFormat;
use crate::dataset::number::{AllowedMarks, Mark, ParsedNumber, is_number, parse_short_number};
use crate::dataset::table::Table;
use crate::dataset::unit::Unit;

pub(super) const OUTPUT_PREFIX: &str = "evocp_";
/// The number of rows from which the decimal mark is detected.
const SAMPLE_ROWS: usize = 100;
/// Replaces a line break in a sheet's cell, so that line numbers equal the sheet's row numbers.
pub(in crate::dataset) const CELL_LINE_BREAK: &str = "\u{2028}";

#[derive(Clone, Copy, Debug)]
pub enum OutputCell<'a> {
    Empty,
    Text(&'a str),
    Integer(i64),
    /// Written with the fewest digits that round-trip; empty if it is not finite.
    Decimal(f64),
}

impl From<Option<f64>> for OutputCell<'_> {
    fn from(value: Option<f64>) -> Self {
        value.map_or(Self::Empty, |value| match value as i64 {
            integer if integer as f64 == value => Self::Integer(integer),
            _ => Self::Decimal(value),
        })
    }
}

/// The text of each row, followed by that of the lines that were skipped after it.
#[derive(Debug, Default)]
pub(super) struct RowTexts {
    text: String,
    starts: Vec<usize>,
}

impl RowTexts {
    pub fn start_row(&mut self) {
        self.starts.push(self.text.len());
    }

    pub fn push_line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    pub fn append(&mut self, next: Self) {
        self.starts
            .extend(next.starts.iter().map(|start| self.text.len() + start));
        self.text.push_str(&next.text);
    }

    /// Returns the end of the text for the row after the last.
    fn get_start(&self, row: usize) -> usize {
        self.starts.get(row).copied().unwrap_or(self.text.len())
    }

    fn get(&self, row: usize) -> &str {
        &self.text[self.get_start(row)..self.get_start(row + 1)]
    }
}

/// A file's rows as they were sent.
#[derive(Debug)]
pub(in crate::dataset) struct CsvRows {
    pub(super) dialect: Dialect,

    pub(super) texts: RowTexts,
    pub(super) encoding: &'static Encoding,
    pub(super) has_bom: bool,
}

impl CsvRows {
    /// Counts the marks in the columns that have only numbers.
    fn detect_decimal_comma(&self) -> bool {
        let delimiter = self.dialect.delimiter;
        let mut column_counts = vec![Some(MarkCounts::default()); self.dialect.headers.len()];
        for row in (0..SAMPLE_ROWS).map(|row| self.texts.get(row)) {
            for (cell, counts) in iter_cells(row, 0, delimiter)
                .flatten()
                .zip(&mut column_counts)
            {
                let Ok(Some(text)) = parse_text(cell.text, FieldKind::Number, usize::MAX) else {
                    continue;
                };
                let text = text.trim_start_matches('-');
                let is_unit = |suffix: &str| {
                    suffix.is_empty() || Unit::from_symbol(suffix.trim_start()).is_some()
                };
                match parse_short_number(text.as_bytes(), AllowedMarks::DotOrComma)
                    .filter(|&(_, length)| is_unit(&text[length..]))
                {
                    Some((ParsedNumber::Marked(_, mark), _)) => {
                        counts.iter_mut().for_each(|counts| counts.increment(mark))
                    }
                    None if !is_number(text, FieldKind::Decimal) => *counts = None,
                    _ => {}
                }
            }
        }
        let count_marks = |mark| {
            column_counts
                .iter()
                .flatten()
                .map(|counts| counts.get(mark))
                .sum::<usize>()
        };
        // Spreadsheets delimit with semicolons in locales with a decimal comma.
        count_marks(Mark::Comma) + usize::from(delimiter == b';') > count_marks(Mark::Dot)
    }
}

/// Writes the header and rows into strings, on any number of threads; [`Self::encode`] converts
/// each to bytes. UTF-8 and UTF-16 are kept. Any other encoding may lack characters of the output,
/// and becomes UTF-8 with a byte-order mark.
#[derive(Debug)]
pub struct CsvWriter<'a> {
    rows: &'a CsvRows,
    table: &'a Table,
    /// The added headers, made distinct from the user's.
    headers: Vec<String>,
    /// For each column of the file, whether it is written back.
    is_kept: Vec<bool>,
    has_decimal_comma: bool,
}

impl Table {
    /// Returns a writer that adds the columns `headers` to the rows of a batch, or `None` for JSON.
    pub fn build_csv_writer(&self, headers: &[&str]) -> Option<CsvWriter<'_>> {
        let rows = self.csv_rows.as_ref()?;
        let file_headers = &rows.dialect.headers;
        let make_distinct = |&header: &&str| match file_headers.iter().any(|name| name == header) {
            true => format!("{OUTPUT_PREFIX}{header}"),
            false => header.to_owned(),
        };
        Some(CsvWriter {
            rows,
            table: self,
            headers: headers.iter().map(make_distinct).collect(),
            is_kept: file_headers
                .iter()
                .map(|name| !name.starts_with(OUTPUT_PREFIX))
                .collect(),
            has_decimal_comma: rows.detect_decimal_comma(),
        })
    }
}

impl CsvWriter<'_> {
    pub fn get_charset(&self) -> &'static str {
        if [UTF_16LE, UTF_16BE].contains(&self.rows.encoding) {
            "utf-16"
        } else {
            "utf-8"
        }
    }

    pub fn encode(&self, text: String) -> Vec<u8> {
        // `encoding_rs` decodes UTF-16, but does not encode it.
        if self.rows.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.rows.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else if self.rows.dialect.format == FileFormat::Workbook {
            text.replace(CELL_LINE_BREAK, "\n").into_bytes()
        } else {
            text.into_bytes()
        }
    }

    /// Writes the byte-order mark and the `sep=` line, where they apply, and the header.
    pub fn write_header(&self, output: &mut String) {
        let CsvRows {
            dialect,
            texts,
            encoding,
            has_bom,
        } = self.rows;
        output.extend((*has_bom || *encoding != UTF_8).then_some('\u{feff}'));
        if dialect.has_sep_line {
            _ = write!(
                output,
                "sep={}{}",
                char::from(dialect.delimiter),
                dialect.line_end
            );
        }
        let cells: Vec<_> = self
            .headers
            .iter()
            .map(|header| OutputCell::Text(header))
            .collect();
        self.write_line(output, self.split_line(&dialect.header_line).0, &cells);
        self.write_skipped_lines(output, &texts.text[..texts.get_start(0)]);
    }

    /// `cells` has one item for each added header.
    pub fn write_row(&self, output: &mut String, row: usize, cells: &[OutputCell]) {
        let (mut input_cells, rest) = self.split_line(self.rows.texts.get(row));
        if let Some(MalformedRow::CellCount { .. }) = self.table.get_row_error(row) {
            // Under no header, shifted values cannot be resubmitted as valid ones.
            input_cells.splice(..0, self.is_kept.iter().map(|_| RawCell::default()));
        }
        self.write_line(output, input_cells, cells);
        self.write_skipped_lines(output, rest);
    }

    fn write_skipped_lines(&self, output: &mut String, mut text: &str) {
        while !text.is_empty() {
            let input_cells;
            (input_cells, text) = self.split_line(text);
            self.write_line(output, input_cells, &[]);
        }
    }

    /// Returns the cells of the first line of `text`, and the text after its line end.
    fn split_line<'t>(&self, text: &'t str) -> (Vec<RawCell<'t>>, &'t str) {
        let mut cells = Vec::with_capacity(self.is_kept.len());
        cells.extend(iter_cells(text, 0, self.rows.dialect.delimiter).flatten());
        let rest = cells.last().and_then(|cell| text.get(cell.end + 1..));
        (cells, rest.unwrap_or_default())
    }

    /// Keeps `cells` under their headers: a short row is padded before them, and the excess cells
    /// of a long row follow them.
    fn write_line(&self, output: &mut String, input_cells: Vec<RawCell>, cells: &[OutputCell]) {
        let delimiter = char::from(self.rows.dialect.delimiter);
        let mut input_cells = input_cells.into_iter();
        for &is_kept in &self.is_kept {
            let cell = input_cells.next().unwrap_or_default();
            if is_kept {
                self.write_input_cell(output, cell);
                output.push(delimiter);
            }
        }
        for index in 0..self.headers.len() {
            self.write_cell(
                output,
                cells.get(index).copied().unwrap_or(OutputCell::Empty),
            );
            output.push(delimiter);
        }
        if input_cells
            .as_slice()
            .iter()
            .any(|cell| !trim_cell(cell.text).is_empty())
        {
            for cell in input_cells {
                self.write_input_cell(output, cell);
                output.push(delimiter);
            }
        }
        output.pop();
        output.push_str(&self.rows.dialect.line_end);
    }

    fn write_input_cell(&self, output: &mut String, cell: RawCell) {
        match cell.is_quoted {
            true => write_quoted(output, &cell.unescape()),
            false => self.write_text(output, cell.text),
        }
    }

    fn write_cell(&self, output: &mut String, cell: OutputCell) {
        match cell {
            OutputCell::Text(text) => self.write_text(output, text),
            OutputCell::Integer(number) => output.push_str(itoa::Buffer::new().format(number)),
            OutputCell::Decimal(number) if !number.is_finite() => {}
            OutputCell::Decimal(number) if self.has_decimal_comma => {
                self.write_text(output, &number.to_string().replace('.', ","));
            }
            OutputCell::Decimal(number) => _ = write!(output, "{number}"),
            OutputCell::Empty => {}
        }
    }

    fn write_text(&self, output: &mut String, text: &str) {
        let delimiter = self.rows.dialect.delimiter;
        let is_special =
            |byte| byte == delimiter || matches!(byte, b'"' | b'\n' | b'\r' | b'\t' | b';');
        if text.bytes().any(is_special)
            || text.contains(',') && !is_number(text, FieldKind::Decimal)
        {
            write_quoted(output, text);
        } else {
            output.extend([get_formula_escape(text), text]);
        }
    }
}

fn write_quoted(output: &mut String, text: &str) {
    output.extend([
        "\"",
        get_formula_escape(text),
        &text.replace('"', "\"\""),
        "\"",
    ]);
}

fn get_formula_escape(text: &str) -> &'static str {
    if is_spreadsheet_formula(text) {
        "'"
    } else {
        ""
    }
}

/// Whether a spreadsheet would evaluate `text`.
pub fn is_spreadsheet_formula(text: &str) -> bool {
    let text = trim_cell(text);
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && text.contains(|c| c != '-')
        && !is_number(text, FieldKind::Decimal)
}
