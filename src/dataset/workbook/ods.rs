//! Measures an `.ods` file before calamine expands its repeated rows, cells and spaces in memory.

use std::io::BufRead;
use std::mem;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::budget::{Budget, wrap_error};
use crate::dataset::error::ReadError;

/// `content` is the file's `content.xml`. Returns each sheet's ranges of vertically merged cells, and
/// fails if the sheets exceed `budget`.
pub(super) fn scan_ods(
    content: impl BufRead,
    mut budget: Budget,
) -> Result<Vec<Vec<Dimensions>>, ReadError> {
    let (mut ranges_by_sheet, mut merged_ranges) = (Vec::new(), Vec::new());
    let mut reader = quick_xml::Reader::from_reader(content);
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut is_in_row) = (Vec::new(), false);
    // The rows so far and the range that the values span, in the current sheet.
    let (mut row_count, mut height, mut width) = (0_usize, 0_usize, 0_usize);
    let (mut row_repeats, mut column_count, mut pending_empty_count) = (0, 0_usize, 0);
    // How often calamine copies the current cell's content; 0 outside a cell with a value.
    let (mut copy_count, mut cell_depth) = (0_usize, 0_usize);
    loop {
        buffer.clear();
        let byte_count = match reader.read_event_into(&mut buffer).map_err(wrap_error)? {
            Event::Eof => return Ok(ranges_by_sheet),
            Event::Start(element) if cell_depth > 0 => {
                cell_depth += 1;
                if element.name().0 == "text:s" {
                    read_count(&element, "text:c")?
                } else {
                    1
                }
            }
            Event::End(_) if cell_depth > 0 => {
                cell_depth -= 1;
                0
            }
            Event::Start(element) if is_in_row => {
                // Empty cells are stored unless they end their row.
                budget.add_cells(pending_empty_count)?;
                let cell_repeats = read_count(&element, "table:number-columns-repeated")?;
                let row_span = read_count(&element, "table:number-rows-spanned")?;
                if row_span > 1 {
                    let (row, column) = (row_count.saturating_sub(1) as u32, column_count as u32);
                    let last_row = row.saturating_add((row_span - 1) as u32);
                    merged_ranges.push(Dimensions::new((row, column), (last_row, column)));
                }
                column_count = column_count.saturating_add(cell_repeats);
                let has_value = ["value", "formula"]
                    .iter()
                    .any(|name| element.attributes_raw().contains(name));
                (cell_depth, pending_empty_count, copy_count) = (1, cell_repeats, 0);
                if has_value {
                    let old_area = height.saturating_mul(width);
                    (height, width) = (row_count, width.max(column_count));
                    budget.add_cells(height.saturating_mul(width) - old_area)?;
                    (pending_empty_count, copy_count) =
                        (0, cell_repeats.saturating_mul(row_repeats));
                }
                element.len()
            }
            Event::Start(element) if element.name().0 == "table:table-row" => {
                row_repeats = read_count(&element, "table:number-rows-repeated")?;
                (row_count, column_count, pending_empty_count, is_in_row) =
                    (row_count.saturating_add(row_repeats), 0, 0, true);
                0
            }
            Event::End(element) => {
                if element.name().0 == "table:table" {
                    (row_count, height, width) = (0, 0, 0);
                    ranges_by_sheet.push(mem::take(&mut merged_ranges));
                }
                (is_in_row, copy_count) = (false, 0);
                0
            }
            event => event.len(),
        };
        budget.add_bytes(byte_count.saturating_mul(copy_count))?;
    }
}

/// Returns at least 1, which is also the default.
fn read_count(element: &BytesStart, name: &str) -> Result<usize, ReadError> {
    let attribute = element.try_get_attribute(name).map_err(wrap_error)?;
    Ok(attribute
        .map_or(Ok(1), |attribute| attribute.value.parse())
        .map_err(wrap_error)?
        .max(1))
}
