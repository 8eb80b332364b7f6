//! Measures the XML of an `.xlsx` or `.ods` file before calamine stores its elements in memory.

use std::io::{self, BufReader, Cursor, Read};

use bytes::Bytes;
use quick_xml::events::Event;
use zip::ZipArchive;

use super::budget::{Budget, RECORD_BYTES, STRING_BYTES, UNPACKED_SIZE_FACTOR, wrap_error};
use crate::dataset::error::ReadError;

/// Fails if the unpacked entries or their elements exceed the budget, or their text `max_bytes`.
pub(super) fn check_xml_size(
    archive: &mut ZipArchive<Cursor<Bytes>>,
    max_bytes: usize,
) -> Result<(), ReadError> {
    let (mut unpacked, mut memory) = (Budget::new(max_bytes), Budget::new(max_bytes));
    let mut text = Budget::new(max_bytes / UNPACKED_SIZE_FACTOR);
    let declared_size = archive.decompressed_size().unwrap_or(0);
    Budget::new(max_bytes).add_bytes(declared_size.try_into().unwrap_or(usize::MAX))?;
    memory.add_bytes(archive.len() * 4 * RECORD_BYTES)?;
    // Each style has a copy of its font and number format, and each sheet one of its path.
    let (mut copy_count, mut max_copied_bytes, mut buffer) = (0_usize, 0, Vec::new());
    for index in 0..archive.len() {
        // The declared sizes may be absent or false.
        let limit = (unpacked.max_bytes as u64).saturating_add(1);
        let mut entry = archive.by_index(index).map_err(wrap_error)?.take(limit);
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(&mut entry));
        reader.config_mut().check_end_names = false;
        loop {
            buffer.clear();
            let element = match reader.read_event_into(&mut buffer) {
                Ok(Event::Start(element) | Event::Empty(element)) => element,
                // An entry may be an image. calamine reads no further either.
                Ok(Event::Eof) | Err(_) => break,
                Ok(Event::End(_)) => continue,
                Ok(event) => {
                    text.add_bytes(event.len())?;
                    continue;
                }
            };
            memory.add_bytes(match element.local_name().as_ref() {
                "si" | "mergeCell" => STRING_BYTES,
                "xf" | "sheet" => {
                    copy_count += 1;
                    RECORD_BYTES
                }
                "name" | "family" | "numFmt" | "Relationship" => {
                    max_copied_bytes = max_copied_bytes.max(element.len());
                    STRING_BYTES + element.len()
                }
                "font" | "fill" | "border" | "definedName" | "table" | "style" | "named-range"
                | "named-expression" => RECORD_BYTES,
                // The parser's stack of open elements.
                _ => 16,
            })?;
        }
        io::copy(&mut entry, &mut io::sink()).map_err(wrap_error)?;
        unpacked.add_bytes((limit - entry.limit()) as usize)?;
    }
    memory.add_bytes(copy_count.saturating_mul(max_copied_bytes))
}
