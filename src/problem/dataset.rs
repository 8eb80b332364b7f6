//! Converts the errors of reading rows to problems.

use super::code::Code;
use super::document::Problem;
use crate::dataset::{CellError, CellErrorKind, MalformedRow, ReadError};
use crate::problem::message::{Count, List, Message, Quoted, message};

const SAVE_AS_UTF_8: &str = "Open the file in a spreadsheet and save it as \"CSV UTF-8\".";

impl From<ReadError> for Problem {
    fn from(error: ReadError) -> Self {
        Self::from(&error)
    }
}

impl From<&ReadError> for Problem {
    fn from(error: &ReadError) -> Self {
        let (line, field) = (error.get_line(), error.get_field());
        let (code, message) = match error {
            ReadError::Io(error) => {
                let problem = error.get_ref().and_then(|cause| cause.downcast_ref());
                return problem
                    .cloned()
                    .unwrap_or_else(|| Self::log_internal(error));
            }
            ReadError::Empty => (
                Code::UnreadableFile,
                message!(empty: "The file is empty. Send a header line and one line for each row."),
            ),
            ReadError::UnknownSheet { name, sheets } => (
                Code::InvalidParameter,
                message!(unknown_sheet: "The workbook has no visible sheet {sheet}. Its sheets are {sheets}.",
                    sheet = Quoted(name), sheets = List::with_and(sheets.iter().map(|name| Quoted(name)))),
            ),
            ReadError::ValueAsHeader(header) => (
                Code::MissingColumn,
                message!(no_header: "The header {header} is a species, so the file seems to have no header. \
                    Add one, or send `header=false` and `columns=species:#1,cp:#2`.", header = Quoted(header)),
            ),
            ReadError::NotText => (
                Code::UnreadableFile,
                message!(not_text: "The file is not text in a known encoding, nor a workbook. \
                    {SAVE_AS_UTF_8}"),
            ),
            ReadError::InvalidWorkbook(cause) => (
                Code::UnreadableFile,
                message!(invalid_workbook: "The file is not a readable .xlsx, .xls or .ods workbook \
                    ({cause}). Remove any password, or save it as \"CSV UTF-8\".",
                    cause = Quoted(cause)),
            ),
            ReadError::InvalidGzip(cause) => (
                Code::UnreadableFile,
                message!(invalid_gzip: "The file is not valid gzip ({cause}).", cause = cause.to_string()),
            ),
            ReadError::UnpackedTooLarge { max_bytes } => (
                Code::TooLarge,
                message!(unpacked_bytes: "The file unpacks to more than {max} bytes. Send fewer rows.", max = max_bytes),
            ),
            ReadError::TooManyCells { max } => (
                Code::TooLarge,
                message!(workbook_cells: "The workbook's sheets span more than {max} cells. Delete \
                    unused rows, columns and sheets, or save it as \"CSV UTF-8\".", max),
            ),
            ReadError::UnequalColumns => (
                Code::InvalidRows,
                message!(unequal_columns: "All inputs must have the same number of rows."),
            ),
            ReadError::UnknownCharset(charset) => (
                Code::UnreadableFile,
                message!(unknown_charset: "The charset {charset} is unknown. {SAVE_AS_UTF_8}",
                    charset = Quoted(charset)),
            ),
            ReadError::UnclosedQuote { line } => (
                Code::UnreadableFile,
                message!(unclosed_quote: "A quote opens on line {line} and is not closed at the \
                    end of its cell. Close it, and double each quote inside a quoted cell.", line),
            ),
            ReadError::InvalidJson(cause) => (
                Code::InvalidJson,
                message!("The JSON is invalid: {cause}.", cause = cause.to_string()),
            ),
            ReadError::TextBeforeJson => (
                Code::InvalidJson,
                message!(text_before_json: "The JSON follows other text, such as a comment or a code fence. Remove it."),
            ),
            ReadError::NotAnArray => (
                Code::InvalidRows,
                message!(not_an_array: "The rows must be a JSON array of objects."),
            ),
            ReadError::TooManyRows { max } => (
                Code::TooLarge,
                message!(rows: "The limit is {max} per request. Send fewer.", max = Count(*max, "row")),
            ),
            ReadError::TooManyColumns { max } => {
                describe_row_error(&MalformedRow::TooManyKeys { max: *max })
            }
            ReadError::RowTooLong { line, max_bytes } => (
                Code::TooLarge,
                message!(row_bytes: "Line {line} is longer than {max} bytes. Shorten it, or check \
                    the line ends.", line, max = max_bytes),
            ),
            ReadError::MissingColumns {
                fields,
                headers,
                suggestions,
            } => {
                let remedy = if suggestions.is_empty() {
                    message!("Rename a header, or map it with `?columns=FIELD:HEADER`.")
                } else {
                    let mapping = serde_json::json!(suggestions).to_string();
                    Message::new(format!(
                        "The values suggest setting `columns` to {mapping}."
                    ))
                };
                let message = message!(no_match: "No column was found for {fields}.", fields = quote_all(fields));
                let message = message
                    .with_sentence(describe_headers(headers))
                    .with_sentence(remedy);
                (
                    Code::MissingColumn,
                    message.with_param("suggestions", suggestions),
                )
            }
            ReadError::MissingMappedColumn {
                field,
                header,
                headers,
            } => {
                let message = message!(mapped: "`columns` maps {field} to {header}, but no \
                    unassigned column has that header.",
                    field = Quoted(field), header = Quoted(header));
                (
                    Code::MissingColumn,
                    message.with_sentence(describe_headers(headers)),
                )
            }
            ReadError::IncompatibleUnit { field, header } => (
                Code::InvalidRows,
                message!(incompatible_unit: "`columns` maps {field} to {header}, whose unit cannot \
                    be converted. End the header with a compatible unit, such as `(kg)`, `(lb)`, \
                    `(m)` or `(cm)`, or with none.",
                    field = Quoted(field), header = Quoted(header)),
            ),
            ReadError::InvalidRow { line, error } => {
                let (code, message) = describe_row_error(error);
                match line {
                    Some(line) => (code, message!("Line {line}:", line).with_sentence(message)),
                    None => (code, message),
                }
            }
            ReadError::InvalidCell {
                line,
                field,
                header,
                error,
            } => {
                let context = message!(
                    "Line {line}, column {header}:",
                    line,
                    header = Quoted(header)
                );
                let context = context.with_param("field", field);
                (
                    Code::InvalidValue,
                    context.with_sentence(describe_value(error)),
                )
            }
        };
        let problem = Self::new(code, message).with_line(line);
        field.into_iter().fold(problem, Self::with_field)
    }
}

pub fn describe_cell_error(field: &str, error: &CellError) -> Problem {
    let message =
        message!("In {field},", field = Quoted(field)).with_sentence(describe_value(error));
    Problem::new(Code::InvalidValue, message).with_field(field)
}

fn describe_value(error: &CellError) -> Message {
    let text = Quoted(&error.value);
    match error.kind {
        CellErrorKind::NotANumber => {
            message!(not_a_number: "{text} is not a number. Correct it, or leave it empty.", text)
        }
        CellErrorKind::NotFinite => message!(not_finite: "{text} is too large to be a number. \
            Correct it, or leave it empty.", text),
        CellErrorKind::AmbiguousNumber => message!(ambiguous_number: "{text} could have a decimal \
            mark or a thousands separator. Remove the separator, or add a zero after the \
            decimals.", text),
        CellErrorKind::IncompatibleUnit => message!(incompatible_unit: "{text} has a unit that \
            does not convert to this column's. Remove it, or add the column's unit to its header \
            in brackets.", text),
        CellErrorKind::Undecodable => {
            message!(undecodable: "{text} has bytes that do not decode. {SAVE_AS_UTF_8}", text)
        }
        CellErrorKind::UnsavedFormula => {
            message!(unsaved_formula: "The formula in cell {text} has \
            no saved value. Open the workbook in a spreadsheet, and save it.", text)
        }
        CellErrorKind::TooLong { max_bytes } => {
            message!(too_long: "{text} is longer than {max} bytes.", text, max = max_bytes)
        }
        CellErrorKind::InvalidIdentifier => {
            message!(invalid_id: "{text} is neither a string nor an integer.", text)
        }
        CellErrorKind::Nested => {
            message!(nested: "{text} is an array or an object. Send a single value.", text)
        }
    }
}

fn describe_row_error(error: &MalformedRow) -> (Code, Message) {
    let message = match error {
        MalformedRow::TooManyKeys { max } => {
            let message = message!(columns: "There are more than {max} columns. Remove the unused \
                ones.", max);
            return (Code::TooLarge, message);
        }
        MalformedRow::KeyTooLong { max_bytes } => {
            return (
                Code::TooLarge,
                message!(key_bytes: "A key is longer than {max} bytes.", max = max_bytes),
            );
        }
        MalformedRow::InvalidJson => {
            return (Code::InvalidJson, message!("The row is invalid JSON."));
        }
        MalformedRow::ConflictingValues(conflict) => {
            message!(conflicting_values: "{headers} name different \
            species. Choose one with `?columns={field}:HEADER`.",
            headers = quote_all(&conflict.headers), field = conflict.field)
        }
        MalformedRow::CellCount { actual, expected } => {
            message!(cell_count: "The row has {actual}, \
            but the header has {expected}. Give each column one cell, and quote any value that \
            contains the delimiter, such as a decimal comma.",
            actual = Count(*actual, "cell"), expected)
        }
        MalformedRow::NotAnObject => {
            message!(not_an_object: "A row must be a JSON object of fields and their values.")
        }
        MalformedRow::DuplicateField(duplicate) => {
            message!(duplicate_field: "{field} is given twice, \
            as {headers}. Remove or rename one, or choose by position with `columns`, as in `cp:#2`.",
            field = Quoted(&duplicate.field), headers = quote_all(&duplicate.headers))
        }
    };
    (Code::InvalidRows, message)
}

fn describe_headers(headers: &[String]) -> Message {
    let is_undecodable = headers
        .iter()
        .any(|header| header.contains(char::REPLACEMENT_CHARACTER));
    message!("The headers are {headers}.", headers = quote_all(headers))
        .with_sentence(is_undecodable.then(|| message!("Some do not decode. {SAVE_AS_UTF_8}")))
}

fn quote_all(names: &[String]) -> List<Quoted<'_>> {
    List::with_and(
        names
            .iter()
            .filter(|name| !name.is_empty())
            .map(|name| Quoted(name)),
    )
}
