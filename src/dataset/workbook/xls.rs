//! Measures an `.xls` file before calamine copies a shared string or formula into each cell that
//! refers to it. The record layouts are those of [MS-XLS].

use std::io::{Cursor, Read};
use std::iter;

use super::budget::{Budget, RECORD_BYTES, STRING_BYTES, wrap_error};
use crate::dataset::error::ReadError;

const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000A;
const CONTINUE: u16 = 0x003C;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00BD;
const SST: u16 = 0x00FC;
const LABEL_SST: u16 = 0x00FD;
const ARRAY: u16 = 0x0221;
const SHARED_FORMULA: u16 = 0x04BC;
const BOF: u16 = 0x0809;

/// Fails if the strings and formulas of all cells exceed `budget`.
pub(super) fn check_xls_size(file: &[u8], mut budget: Budget) -> Result<(), ReadError> {
    let mut container = cfb::CompoundFile::open(Cursor::new(file)).map_err(wrap_error)?;
    let name = if container.is_stream("Workbook") {
        "Workbook"
    } else {
        "Book"
    };
    let mut stream = Vec::new();
    container
        .open_stream(name)
        .and_then(|mut reader| reader.read_to_end(&mut stream))
        .map_err(wrap_error)?;

    let mut globals = iter_records(&stream)
        .take_while(|&(kind, _)| kind != EOF)
        .peekable();
    let (mut string_lengths, mut sheet_offsets) = (Vec::new(), Vec::new());
    while let Some((kind, data)) = globals.next() {
        budget.add_bytes(RECORD_BYTES)?;
        if kind == SST {
            let fragments = iter::from_fn(|| globals.next_if(|&(kind, _)| kind == CONTINUE));
            let mut table = StringTable {
                data: data.get(8..).unwrap_or_default(),
                fragments: fragments.map(|(_, data)| data),
            };
            string_lengths = iter::from_fn(|| table.skip_string()).collect();
            budget.add_bytes(string_lengths.len() * STRING_BYTES)?;
        } else if kind == BOUND_SHEET {
            sheet_offsets.extend(read_u32(data, 0));
        }
    }
    for offset in sheet_offsets {
        let (mut depth, mut formula_count, mut max_shared_bytes) = (0, 0_usize, 0);
        for (kind, data) in iter_records(stream.get(offset..).unwrap_or_default()) {
            budget.add_bytes(4 + data.len())?;
            match kind {
                BOF => depth += 1,
                EOF if depth <= 1 => break,
                EOF => depth -= 1,
                FORMULA => formula_count += 1,
                MUL_RK => budget.add_cells(data.len().saturating_sub(6) / 6)?,
                ARRAY | SHARED_FORMULA => max_shared_bytes = max_shared_bytes.max(data.len()),
                LABEL_SST => {
                    let length = read_u32(data, 6).and_then(|index| string_lengths.get(index));
                    budget.add_bytes(length.map_or(0, |length| length * size_of::<char>()))?;
                }
                _ => {}
            }
        }
        budget.add_bytes(formula_count.saturating_mul(max_shared_bytes))?;
    }
    Ok(())
}

/// Returns each record's type and data.
fn iter_records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    iter::from_fn(move || {
        let &[kind_low, kind_high, length_low, length_high] = stream.split_off(..4)? else {
            return None;
        };
        let data =
            stream.split_off(..usize::from(u16::from_le_bytes([length_low, length_high])))?;
        Some((u16::from_le_bytes([kind_low, kind_high]), data))
    })
}

fn read_u32(data: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*data.get(offset..)?.first_chunk()?) as usize)
}

/// The rest of the shared string table: `data`, then the `fragments` of its CONTINUE records.
struct StringTable<'a, I> {
    data: &'a [u8],
    fragments: I,
}

impl<'a, I: Iterator<Item = &'a [u8]>> StringTable<'a, I> {
    /// Skips an `XLUnicodeRichExtendedString`, and returns its length in characters.
    fn skip_string(&mut self) -> Option<usize> {
        if self.data.is_empty() {
            self.data = self.fragments.next()?;
            if self.data.is_empty() {
                return Some(0);
            }
        }
        let (length, mut flags) = (self.read_integer(2)?, self.read_integer(1)?);
        let run_count = self.read_integer(if flags & 8 == 0 { 0 } else { 2 })?;
        let mut extra_bytes =
            4 * run_count + self.read_integer(if flags & 4 == 0 { 0 } else { 4 })?;
        let mut remaining = length;
        loop {
            let character_bytes = 1 + (flags & 1);
            let count = remaining.min(self.data.len() / character_bytes);
            (self.data, remaining) = (&self.data[count * character_bytes..], remaining - count);
            if remaining == 0 {
                break;
            }
            self.data = self.fragments.next()?;
            flags = self.read_integer(1)?;
        }
        while extra_bytes > self.data.len() {
            extra_bytes -= self.data.len();
            self.data = self.fragments.next()?;
        }
        self.data = &self.data[extra_bytes..];
        Some(length)
    }

    fn read_integer(&mut self, byte_count: usize) -> Option<usize> {
        let bytes = self.data.split_off(..byte_count)?;
        Some(
            bytes
                .iter()
                .rfold(0, |value, &byte| value << 8 | usize::from(byte)),
        )
    }
}
