//! Writes the rows of a file back with added columns, in the file's dialect.

use std::fmt::Write;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::dialect::Dialect;
use super::tokenizer::iter_cells;
use crate::dataset::cell::{parse_text, trim_cell};
use crate::dataset::decimal_mark::MarkCounts;
use crate::dataset::error::RowError;
use crate::dataset::file_format::FileFormat;
use crate::dataset::number::{Mark, ParsedNumber, parse_number, parse_short_number};
use crate::dataset::output_column::{
    ERROR_HEADER, OUTPUT_PREFIX, ROW_HEADER, SHIFTED_ROW_MARKER, strip_output_prefix,
};
use crate::dataset::table::Table;
use crate::dataset::unit::{Unit, UnitConversion};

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

/// The text of each row, without its line end.
#[derive(Debug, Default)]
pub(super) struct RowTexts {
    text: String,
    ends: Vec<usize>,
}

impl RowTexts {
    pub fn push(&mut self, row: &str) {
        self.text.push_str(row);
        self.ends.push(self.text.len());
    }

    pub fn append(&mut self, next: Self) {
        self.ends
            .extend(next.ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&next.text);
    }

    fn get(&self, row: usize) -> Option<&str> {
        let end = *self.ends.get(row)?;
        let start = row.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        Some(&self.text[start..end])
    }
}

/// A file's rows as they were sent.
#[derive(Debug)]
pub(in crate::dataset) struct CsvRows {
    pub(super) format: FileFormat,
    pub(super) dialect: Dialect,
    /// Includes the line end.
    pub(super) header_line: String,
    pub(super) texts: RowTexts,
    pub(super) encoding: &'static Encoding,
    pub(super) has_bom: bool,
}

impl CsvRows {
    pub fn get_format(&self) -> FileFormat {
        self.format
    }

    pub fn is_read_from_previous_output(&self, field_index: usize) -> bool {
        let mut columns = self
            .dialect
            .matches
            .iter()
            .zip(&self.dialect.is_previous_output);
        columns.any(|(header_match, &is_output)| {
            is_output && header_match.is_some_and(|header_match| header_match.field == field_index)
        })
    }

    /// Counts the marks in the columns that have only numbers.
    fn detect_decimal_comma(&self) -> bool {
        let delimiter = self.dialect.delimiter;
        let mut column_counts = vec![Some(MarkCounts::default()); self.dialect.headers.len()];
        for row in (0..SAMPLE_ROWS).map_while(|row| self.texts.get(row)) {
            for (cell, counts) in iter_cells(row, 0, delimiter)
                .flatten()
                .zip(&mut column_counts)
            {
                let Ok(Some(text)) = parse_text(cell.text, usize::MAX) else {
                    continue;
                };
                let text = text.trim_start_matches('-');
                let is_unit = |suffix: &str| {
                    suffix.is_empty() || Unit::from_symbol(suffix.trim_start()).is_some()
                };
                match parse_short_number(text.as_bytes(), true)
                    .filter(|&(_, length)| is_unit(&text[length..]))
                {
                    Some((ParsedNumber::Marked(_, mark), _)) => {
                        counts.iter_mut().for_each(|counts| counts.increment(mark))
                    }
                    None if !is_number(text) => *counts = None,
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

/// The source of a column's cells. An index refers to the added headers.
#[derive(Clone, Copy, Debug)]
enum ColumnSource {
    /// The file's next cell.
    Input,
    /// An output in place of the file's next cell. An empty output does not erase a cell that
    /// `is_read`, such as a rejected row's `evolves_to`.
    Replaced {
        index: usize,
        is_read: bool,
    },
    /// Omits the file's next cell: a previous output that this response does not recompute.
    Stale,
    Added(usize),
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
    sources: Vec<ColumnSource>,
    has_decimal_comma: bool,
    line_end: &'a str,
}

impl<'a> CsvWriter<'a> {
    pub(in crate::dataset) fn new(rows: &'a CsvRows, table: &'a Table, headers: &[&str]) -> Self {
        let columns = rows
            .dialect
            .headers
            .iter()
            .zip(&rows.dialect.is_previous_output);
        let make_distinct = |&header: &&str| {
            let has_collision = columns
                .clone()
                .any(|(name, is_output)| !is_output && name == header);
            format!("{}{header}", if has_collision { OUTPUT_PREFIX } else { "" })
        };
        let line_end = &rows.header_line[rows.dialect.header_range.len()..];
        Self {
            rows,
            table,
            headers: headers.iter().map(make_distinct).collect(),
            sources: list_column_sources(&rows.dialect, headers),
            has_decimal_comma: rows.detect_decimal_comma(),
            line_end: if line_end.is_empty() { "\n" } else { line_end },
        }
    }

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
        } else if self.rows.format == FileFormat::Workbook {
            text.replace(CELL_LINE_BREAK, "\n").into_bytes()
        } else {
            text.into_bytes()
        }
    }

    /// Writes the byte-order mark and the `sep=` line, where they apply, and the header.
    pub fn write_header(&self, output: &mut String) {
        let CsvRows {
            dialect,
            header_line,
            encoding,
            has_bom,
            ..
        } = self.rows;
        output.extend((*has_bom || *encoding != UTF_8).then_some('\u{feff}'));
        if dialect.has_sep_line {
            _ = write!(
                output,
                "sep={}{}",
                char::from(dialect.delimiter),
                self.line_end
            );
        }
        let cells: Vec<_> = self
            .headers
            .iter()
            .map(|header| OutputCell::Text(header))
            .collect();
        self.write_line(output, header_line, &cells);
    }

    /// `cells` has one item for each added header.
    pub fn write_row(&self, output: &mut String, row: usize, cells: &[OutputCell]) {
        let row_text = self.rows.texts.get(row).unwrap_or_default();
        if let Some(RowError::CellCount { .. } | RowError::Shifted) = self.table.get_row_error(row)
            && let Some(index) = self
                .headers
                .iter()
                .position(|header| strip_output_prefix(header) == ERROR_HEADER)
            && let Some(OutputCell::Text(message)) = cells.get(index)
        {
            let (marked_message, mut cells) =
                (format!("{SHIFTED_ROW_MARKER}{message}"), cells.to_vec());
            cells[index] = OutputCell::Text(&marked_message);
            return self.write_line(output, row_text, &cells);
        }
        self.write_line(output, row_text, cells);
    }

    /// Keeps `cells` under their headers: a short row is padded before them, and the excess cells
    /// of a long row follow them.
    fn write_line(&self, output: &mut String, row_text: &str, cells: &[OutputCell]) {
        let dialect = &self.rows.dialect;
        let delimiter = char::from(dialect.delimiter);
        let get_cell = |index: usize| cells.get(index).copied().unwrap_or(OutputCell::Empty);
        let mut input_cells = iter_cells(row_text, 0, dialect.delimiter).flatten();
        for &source in &self.sources {
            let input_cell = match source {
                ColumnSource::Added(_) => None,
                _ => input_cells.next(),
            };
            match source {
                ColumnSource::Stale => continue,
                ColumnSource::Added(index) => self.write_cell(output, get_cell(index)),
                ColumnSource::Replaced { index, is_read }
                    if !is_read || !matches!(get_cell(index), OutputCell::Empty) =>
                {
                    self.write_cell(output, get_cell(index));
                }
                _ => {
                    if let Some(cell) = input_cell {
                        self.write_text(output, &cell.unescape(), cell.is_quoted);
                    }
                }
            }
            output.push(delimiter);
        }
        for cell in input_cells.filter(|cell| !trim_cell(cell.text).is_empty()) {
            self.write_text(output, &cell.unescape(), cell.is_quoted);
            output.push(delimiter);
        }
        output.pop();
        output.push_str(self.line_end);
    }

    fn write_cell(&self, output: &mut String, cell: OutputCell) {
        match cell {
            OutputCell::Text(text) => self.write_text(output, text, false),
            OutputCell::Integer(number) => output.push_str(itoa::Buffer::new().format(number)),
            OutputCell::Decimal(number) if !number.is_finite() => {}
            OutputCell::Decimal(number) if self.has_decimal_comma => {
                self.write_text(output, &number.to_string().replace('.', ","), false);
            }
            OutputCell::Decimal(number) => _ = write!(output, "{number}"),
            OutputCell::Empty => {}
        }
    }

    fn write_text(&self, output: &mut String, text: &str, was_quoted: bool) {
        let delimiter = self.rows.dialect.delimiter;
        let is_special =
            |byte| byte == delimiter || matches!(byte, b'"' | b'\n' | b'\r' | b'\t' | b';');
        let needs_quotes =
            was_quoted || text.bytes().any(is_special) || text.contains(',') && !is_number(text);
        output.extend(needs_quotes.then_some('"'));
        output.extend(is_spreadsheet_formula(text).then_some('\''));
        if needs_quotes {
            output.push_str(&text.replace('"', "\"\""));
            output.push('"');
        } else {
            output.push_str(text);
        }
    }
}

/// Appends the `headers` that the file lacks. If it has a previous `row` and `error`, each is
/// inserted before its successor instead, so that the next resubmission recognizes it.
fn list_column_sources(dialect: &Dialect, headers: &[&str]) -> Vec<ColumnSource> {
    let find_header = |name: &str| headers.iter().position(|&header| header == name);
    let mut sources = Vec::from_iter(dialect.headers.iter().enumerate().map(|(column, name)| {
        let is_read = dialect.matches[column].is_some();
        match find_header(strip_output_prefix(name)) {
            _ if !dialect.is_previous_output[column] => ColumnSource::Input,
            Some(index) => ColumnSource::Replaced { index, is_read },
            None if is_read => ColumnSource::Input,
            None => ColumnSource::Stale,
        }
    }));
    let find_column = |sources: &[ColumnSource], output| {
        sources.iter().position(
            |&source| matches!(source, ColumnSource::Replaced { index, .. } if index == output),
        )
    };
    let has_block = [ROW_HEADER, ERROR_HEADER]
        .into_iter()
        .all(|name| find_header(name).is_some_and(|index| find_column(&sources, index).is_some()));
    let mut insertion_index = sources.len();
    for index in (0..headers.len()).rev() {
        match find_column(&sources, index) {
            Some(column) if has_block => insertion_index = column,
            Some(_) => {}
            None => sources.insert(insertion_index, ColumnSource::Added(index)),
        }
    }
    sources
}

/// Whether a spreadsheet would evaluate `text`.
pub fn is_spreadsheet_formula(text: &str) -> bool {
    let text = trim_cell(text);
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && text.contains(|c| c != '-')
        && !is_number(text)
}

fn is_number(text: &str) -> bool {
    matches!(
        parse_number(text, UnitConversion::default(), usize::MAX),
        Ok(Some(_))
    )
}
