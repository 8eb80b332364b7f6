//! Detects a file's header row and delimiter, and assigns each column its field.
//!
//! The header is the line that matches the most fields, among the first 30 that have text.

use super::tokenizer::{find_line_end, iter_cells, skip_line_end};
use crate::dataset::cell::trim_cell;
use crate::dataset::error::{MalformedRow, ReadError};
use crate::dataset::file_format::FileFormat;
use crate::dataset::header::HeaderMatch;
use crate::dataset::layout::{HeaderMode, format_position};
use crate::dataset::schema::Schema;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Maximum number of non-empty lines that are tried as the header.
const MAX_HEADER_CANDIDATES: usize = 30;

#[derive(Debug)]
pub(super) struct Dialect {
    /// [`FileFormat::Workbook`] for a sheet that was converted to CSV.
    pub format: FileFormat,
    pub delimiter: u8,
    pub has_sep_line: bool,
    pub headers: Vec<String>,
    /// For each column, the field that it is read as.
    pub matches: Vec<Option<HeaderMatch>>,
    /// The first two columns that match one field equally well.
    pub tie: Option<MalformedRow>,
    /// Without its line end. A file without a header gets one of positions.
    pub header_line: String,
    pub line_end: String,
    /// The byte offset of the line after the header.
    pub rows_start: usize,
    /// The 1-based number of the line after the header.
    pub first_row_line: usize,
}

/// Ranks the candidates for the header, lexicographically.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HeaderScore {
    required_count: usize,
    field_count: usize,
    word_count: usize,
    column_count: usize,
}

impl Dialect {
    /// Selects the line and delimiter that match the most fields, which skips any title rows.
    pub fn detect(text: &str, schema: &Schema, format: FileFormat) -> Result<Self, ReadError> {
        let bytes = text.as_bytes();
        let required_count = schema
            .get_fields()
            .iter()
            .filter(|field| field.is_required)
            .count();
        let mut best: Option<(HeaderScore, Self)> = None;
        let sheet_delimiter = (format == FileFormat::Workbook).then_some(b',');
        let (mut declared_delimiter, mut first_error) = (None, None);
        let (mut start, mut line, mut candidate_count) = (0, 1, 0);
        while start < bytes.len() && candidate_count < MAX_HEADER_CANDIDATES {
            let end = find_line_end(bytes, start);
            let content = &text[start..end];
            if content.contains('\0') {
                first_error.get_or_insert(ReadError::NotText);
                break;
            } else if let Some(delimiter) = parse_sep_line(content)
                && sheet_delimiter.is_none()
            {
                declared_delimiter = Some(delimiter);
            } else if !content.trim_matches([' ', '\t', ',', ';', '"']).is_empty() {
                candidate_count += 1;
                for delimiter in list_delimiters(content, declared_delimiter.or(sheet_delimiter)) {
                    match Self::read_header(text, (start, line), delimiter, schema) {
                        Ok(mut dialect) => {
                            dialect.format = format;
                            dialect.has_sep_line = declared_delimiter.is_some();
                            let score = dialect.compute_score(schema);
                            if best
                                .as_ref()
                                .is_none_or(|(best_score, _)| score > *best_score)
                            {
                                best = Some((score, dialect));
                            }
                        }
                        Err(error) => _ = first_error.get_or_insert(error),
                    }
                }
                if schema.layout.header == HeaderMode::Absent
                    || best.as_ref().is_some_and(|(score, dialect)| {
                        score.required_count == required_count
                            && dialect.is_conclusive(*score, schema)
                    })
                {
                    break;
                }
            }
            (start, line) = (skip_line_end(bytes, end), line + 1);
        }
        let is_complete =
            |score: HeaderScore| score.required_count == required_count && score.field_count > 0;
        match (best, first_error) {
            (Some((score, dialect)), error) if is_complete(score) || error.is_none() => Ok(dialect),
            // A line with several words above an unclosed quote is a header that lacks a column.
            (Some((score, dialect)), Some(ReadError::UnclosedQuote { line }))
                if score.word_count >= 2 && line >= dialect.first_row_line as u64 =>
            {
                Ok(dialect)
            }
            (_, error) => Err(error.unwrap_or(ReadError::Empty)),
        }
    }

    fn read_header(
        text: &str,
        (start, line): (usize, usize),
        delimiter: u8,
        schema: &Schema,
    ) -> Result<Self, ReadError> {
        let limits = schema.limits;
        let (mut headers, mut end, mut last_line) = (Vec::new(), start, line);
        for cell in iter_cells(text, start, delimiter) {
            let cell = cell.map_err(|_| ReadError::UnclosedQuote {
                line: last_line as u64,
            })?;
            if headers.len() == limits.columns {
                return Err(ReadError::TooManyColumns {
                    max: limits.columns,
                });
            } else if cell.end - start > limits.row_bytes {
                return Err(ReadError::RowTooLong {
                    line: line as u64,
                    max_bytes: limits.row_bytes,
                });
            }
            headers.push(trim_cell(&cell.unescape()).to_owned());
            (end, last_line) = (cell.end, last_line + cell.line_break_count);
        }
        let next_start = skip_line_end(text.as_bytes(), end);
        let line_end = if end < next_start {
            &text[end..next_start]
        } else {
            "\n"
        };
        let (header_line, rows_start, first_row_line) = match schema.layout.header {
            HeaderMode::Detected => (text[start..end].to_owned(), next_start, last_line + 1),
            HeaderMode::Absent => {
                headers = (0..headers.len()).map(format_position).collect();
                (
                    headers.join(&char::from(delimiter).to_string()),
                    start,
                    line,
                )
            }
        };
        let (matches, tie) = schema.assign_columns(&headers);
        Ok(Self {
            delimiter,
            format: FileFormat::Csv,
            has_sep_line: false,
            headers,
            matches,
            tie,
            header_line,
            line_end: line_end.to_owned(),
            rows_start,
            first_row_line,
        })
    }

    fn compute_score(&self, schema: &Schema) -> HeaderScore {
        let fields = self
            .matches
            .iter()
            .flatten()
            .filter_map(|column| schema.get_fields().get(column.field));
        let is_word = |header: &&String| header.starts_with(char::is_alphabetic);
        HeaderScore {
            required_count: fields.clone().filter(|field| field.is_required).count(),
            field_count: fields.count(),
            word_count: self.headers.iter().filter(is_word).count(),
            column_count: if schema.has_positions() || schema.layout.header == HeaderMode::Absent {
                self.headers.len()
            } else {
                0
            },
        }
    }

    /// A line with numbers, such as `Name,Ash,Level,40`, may be a note above the real header.
    fn is_conclusive(&self, score: HeaderScore, schema: &Schema) -> bool {
        let is_number = |header: &String| header.starts_with(|c: char| c.is_ascii_digit());
        schema.has_positions() || score.field_count >= 2 && !self.headers.iter().any(is_number)
    }
}

/// Returns the delimiter in Excel's `sep=;` line.
fn parse_sep_line(line: &str) -> Option<u8> {
    let (name, value) = line.trim_start_matches('"').split_at_checked(4)?;
    let delimiter = *value.as_bytes().first()?;
    let is_valid =
        delimiter == b'\t' || delimiter.is_ascii_punctuation() && !b"\".-".contains(&delimiter);
    (name.eq_ignore_ascii_case("sep=") && is_valid).then_some(delimiter)
}

fn list_delimiters(line: &str, declared_delimiter: Option<u8>) -> Vec<u8> {
    if let Some(delimiter) = declared_delimiter {
        return vec![delimiter];
    }
    // A quoted header may continue on the next line, and have its delimiter only there.
    let has_open_quote = line.matches('"').count() % 2 == 1;
    let mut delimiters = DELIMITERS.to_vec();
    delimiters.retain(|delimiter| has_open_quote || line.as_bytes().contains(delimiter));
    if delimiters.is_empty() {
        vec![b',']
    } else {
        delimiters
    }
}
