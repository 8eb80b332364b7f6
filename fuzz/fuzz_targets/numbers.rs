//! Parses any text as a number, in CSV and JSON, and compares with the standard library's parser.

#![no_main]

use evocp::dataset::{Cell, Record, Table};
use evocp_fuzz::{CP, SCHEMA, WEIGHT, stream_csv};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let object = json!({"cp": text, "weight": text}).to_string();
    let records = Table::from_json_object(&object, &SCHEMA).unwrap();
    check_numbers(text, records.get_record(0).unwrap());

    // Each line is one cell, so that a column's cells determine each other's decimal mark.
    let cells: Vec<_> = text.split('\n').collect();
    let format_row = |cell: &&str| format!("\"{0}\",\"{0}\"\n", cell.replace('"', "\"\""));
    let file = format!(
        "cp,weight\n{}",
        cells.iter().map(format_row).collect::<String>()
    );
    if let Ok(table) = stream_csv(file.as_bytes(), usize::MAX).read_table(&SCHEMA)
        && table.get_row_count() == cells.len()
    {
        for (row, cell) in cells.into_iter().enumerate() {
            if let Ok(record) = table.get_record(row) {
                check_numbers(cell, record);
            }
        }
    }
});

fn check_numbers(text: &str, record: Record<'_>) {
    // `1.646` may mean 1646.
    let is_ambiguous = text
        .split_once('.')
        .is_some_and(|(_, fraction)| fraction.len() == 3);
    for field in [CP, WEIGHT] {
        if let Cell::Number(number) = record.get_cell(field) {
            assert!(number.is_finite(), "{text:?}");
            if !is_ambiguous && let Ok(expected) = text.parse::<f64>() {
                assert_eq!(number, expected, "{text:?}");
            }
        }
    }
}
