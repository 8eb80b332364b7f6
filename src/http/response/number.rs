//! The number format of the hand-written JSON writers.

/// Writes an integer without a decimal point.
#[inline]
pub fn write_number(output: &mut Vec<u8>, value: f64) {
    // Writing to a `Vec` cannot fail.
    _ = match value as i64 {
        integer if integer as f64 == value => serde_json::to_writer(output, &integer),
        _ => serde_json::to_writer(output, &value),
    };
}
