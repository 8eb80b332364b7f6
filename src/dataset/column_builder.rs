//! Builds a column cell by cell. Chunks of rows are built in parallel and appended in order.

use std::mem;

use foldhash::HashMap;

use super::cell::{CellError, CellErrorKind, parse_text};
use super::column::{Column, ColumnValues, TextColumn};
use super::decimal_mark::{AmbiguousCell, MarkCounts, TableFormat};
use super::field::FieldKind;
use super::number::{ParsedNumber, parse_number};
use super::schema::ReadLimits;
use super::unit::UnitConversion;

/// Fills `codes` if `kind` is text, and `numbers` otherwise.
#[derive(Debug)]
pub(super) struct ColumnBuilder {
    pub header: String,
    pub kind: FieldKind,
    pub mark_counts: MarkCounts,
    numbers: Vec<f64>,
    ambiguous_cells: Vec<AmbiguousCell>,
    codes: Vec<u32>,
    dictionary: HashMap<String, u32>,
    errors: Vec<(u32, CellError)>,
    error_count: usize,
    last_error_row: Option<usize>,
    max_cell_bytes: usize,
    max_errors: usize,
}

impl ColumnBuilder {
    pub fn new(header: &str, kind: FieldKind, limits: &ReadLimits, capacity: usize) -> Self {
        let is_text = !kind.is_numeric();
        Self {
            header: header.to_owned(),
            kind,
            mark_counts: MarkCounts::default(),
            numbers: Vec::with_capacity(if is_text { 0 } else { capacity }),
            ambiguous_cells: Vec::new(),
            codes: Vec::with_capacity(if is_text { capacity } else { 0 }),
            dictionary: HashMap::default(),
            errors: Vec::new(),
            error_count: 0,
            last_error_row: None,
            max_cell_bytes: limits.cell_bytes,
            max_errors: limits.cell_errors.max(1),
        }
    }

    fn len(&self) -> usize {
        self.numbers.len() + self.codes.len()
    }

    pub fn push_cell(&mut self, cell: &str, conversion: UnitConversion) {
        if !self.kind.is_numeric() {
            match self.dictionary.get(cell) {
                Some(&code) => self.codes.push(code),
                None => self.push_new_text(cell),
            }
        } else {
            match parse_number(cell, self.kind, conversion, self.max_cell_bytes) {
                Ok(Some((number, conversion))) => self.push_number(number, conversion),
                Ok(None) => self.numbers.push(f64::NAN),
                Err(kind) => self.push_error(CellError::new(kind, cell)),
            }
        }
    }

    #[inline(always)]
    pub fn push_number(&mut self, number: ParsedNumber, conversion: UnitConversion) {
        let value = match number {
            ParsedNumber::Unmarked(value) => value,
            ParsedNumber::Marked(value, mark) => {
                self.mark_counts.increment(mark);
                value
            }
            ParsedNumber::Ambiguous(digits, mark) => {
                let row = self.numbers.len() as u32;
                self.ambiguous_cells.push(AmbiguousCell {
                    row,
                    digits,
                    mark,
                    conversion,
                });
                f64::NAN
            }
        };
        self.numbers.push(conversion.apply(value));
    }

    /// Appends unambiguous numbers to a column of any kind. NaN is a missing value.
    pub fn push_numbers(&mut self, numbers: &[f64], conversion: UnitConversion) {
        for &number in numbers {
            if number.is_nan() {
                self.pad_to(self.len() + 1);
            } else if !self.kind.is_numeric() {
                self.push_cell(&number.to_string(), conversion);
            } else if conversion.apply(number).is_infinite() {
                self.push_error(CellError::new(
                    CellErrorKind::NotFinite,
                    &number.to_string(),
                ));
            } else {
                self.push_number(ParsedNumber::Unmarked(number), conversion);
            }
        }
    }

    fn push_new_text(&mut self, cell: &str) {
        match parse_text(cell, self.kind, self.max_cell_bytes) {
            Ok(Some(text)) => {
                let code = self.dictionary.get(text).copied();
                let code = code.unwrap_or_else(|| self.intern_text(text.into()));
                self.codes.push(code);
            }
            Ok(None) => self.codes.push(TextColumn::MISSING),
            Err(kind) => self.push_error(CellError::new(kind, cell)),
        }
    }

    fn intern_text(&mut self, text: String) -> u32 {
        let next_code = self.dictionary.len() as u32;
        *self.dictionary.entry(text).or_insert(next_code)
    }

    #[cold]
    pub fn push_error(&mut self, error: CellError) {
        let row = self.len();
        self.last_error_row = Some(row);
        self.error_count += 1;
        if self.errors.len() < self.max_errors {
            self.errors.push((row as u32, error));
        }
        self.pad_to(row + 1);
    }

    /// Appends missing values until there are `row_count` rows.
    pub fn pad_to(&mut self, row_count: usize) {
        if self.kind.is_numeric() {
            self.numbers.resize(row_count, f64::NAN);
        } else {
            self.codes.resize(row_count, TextColumn::MISSING);
        }
    }

    /// Removes the cell of `row`, which must be the last row.
    pub fn remove_row(&mut self, row: usize) {
        self.pad_to(row);
        self.ambiguous_cells.pop_if(|cell| cell.row as usize == row);
        self.errors.pop_if(|error| error.0 as usize == row);
        if self.last_error_row.take() == Some(row) {
            self.error_count -= 1;
        }
    }

    /// Reserves capacity for a file of `file_bytes`, whose first `read_bytes` gave the rows so far.
    /// The allocator reuses excess capacity for other data, which then stays resident with it.
    pub fn reserve_for_file(&mut self, read_bytes: usize, file_bytes: usize, max_rows: usize) {
        const MARGIN: f64 = 1.03;
        let estimate = self.len() as f64 * MARGIN * file_bytes as f64 / read_bytes as f64;
        let additional = (estimate as usize).min(max_rows).saturating_sub(self.len());
        if self.kind.is_numeric() {
            self.numbers.reserve_exact(additional)
        } else {
            self.codes.reserve_exact(additional)
        }
    }

    pub fn append(&mut self, next: Self) {
        if self.len() == 0 {
            *self = Self {
                header: mem::take(&mut self.header),
                ..next
            };
            return;
        }
        let offset = self.len() as u32;
        self.error_count += next.error_count;
        self.mark_counts.merge(next.mark_counts);
        let errors = next
            .errors
            .into_iter()
            .take(self.max_errors - self.errors.len());
        self.errors
            .extend(errors.map(|(row, error)| (row + offset, error)));
        let shift_cell = |cell: &AmbiguousCell| AmbiguousCell {
            row: cell.row + offset,
            ..*cell
        };
        self.ambiguous_cells
            .extend(next.ambiguous_cells.iter().map(shift_cell));
        reserve_geometric(&mut self.numbers, next.numbers.len());
        self.numbers.extend_from_slice(&next.numbers);

        let texts = sort_by_code(next.dictionary).into_iter();
        let new_codes: Vec<_> = texts.map(|text| self.intern_text(text)).collect();
        let map_code = |&code: &u32| *new_codes.get(code as usize).unwrap_or(&TextColumn::MISSING);
        reserve_geometric(&mut self.codes, next.codes.len());
        self.codes.extend(next.codes.iter().map(map_code));
    }

    pub fn finish(mut self, table: TableFormat) -> Column {
        self.resolve_ambiguous_cells(table);
        let values = if self.kind.is_numeric() {
            ColumnValues::Numbers(self.numbers)
        } else {
            ColumnValues::Texts(TextColumn {
                codes: self.codes,
                values: sort_by_code(self.dictionary),
            })
        };
        Column {
            header: self.header,
            values,
            errors: self.errors,
            error_count: self.error_count,
        }
    }

    fn resolve_ambiguous_cells(&mut self, table: TableFormat) {
        let max_errors = self.errors.len().saturating_add(self.max_errors);
        for &cell in &self.ambiguous_cells {
            if let Some(value) = table.resolve_cell(cell, self.kind, self.mark_counts) {
                self.numbers[cell.row as usize] = value;
                continue;
            }
            self.error_count += 1;
            if self.errors.len() < max_errors {
                let error = CellError::new(CellErrorKind::AmbiguousNumber, &cell.to_text());
                self.errors.push((cell.row, error));
            }
        }
        self.errors.sort_by_key(|&(row, _)| row);
    }
}

fn sort_by_code(dictionary: HashMap<String, u32>) -> Vec<String> {
    let mut texts = vec![String::new(); dictionary.len()];
    for (text, code) in dictionary {
        texts[code as usize] = text;
    }
    texts
}

/// Grows a small vector twelvefold: a reallocation costs time and memory, and untouched capacity
/// costs neither.
fn reserve_geometric<T>(values: &mut Vec<T>, additional: usize) {
    const MAX_CAPACITY: usize = 1 << 21;
    let length = values.len() + additional;
    if length > values.capacity() && length < MAX_CAPACITY {
        values.reserve_exact((length * 12).min(MAX_CAPACITY) - values.len());
    }
}
