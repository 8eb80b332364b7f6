//! Compares the reader with the `csv` crate.

use evocp::dataset::{Field, FieldKind};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

const HEADERS: [&str; 3] = ["a", "b", "c"];
const TOKENS: [&str; 13] = [
    ",", ",", "\"", "\r\n", "\r\n", ";", "\t", " ", "15", "a", "é", "Total", "sep=",
];

proptest! {
    #![proptest_config(build_proptest_config(2000))]

    #[test]
    fn reads_any_rfc_4180_file_like_csv_crate(
        rows in prop::collection::vec(prop::array::uniform3(prop::collection::vec(select(&TOKENS[..]), 0..7)), 0..6),
        quote_style in select(&[csv::QuoteStyle::Necessary, csv::QuoteStyle::Always][..]),
        chunk_bytes in 1..50_usize,
    ) {
        let mut writer = csv::WriterBuilder::new().quote_style(quote_style).terminator(csv::Terminator::CRLF).from_writer(Vec::new());
        writer.write_record(HEADERS).unwrap();
        for row in rows {
            writer.write_record(row.map(|tokens| tokens.concat())).unwrap();
        }
        let file = writer.into_inner().unwrap();
        let records: Vec<_> = csv::Reader::from_reader(&file[..]).records().map(Result::unwrap).collect();

        let schema = build_custom_schema(HEADERS.map(|name| Field::new_required(name, FieldKind::Label)), &[], LIMITS);
        let table = stream_csv(&file, chunk_bytes, None).read_table(&schema).unwrap();
        assert_matches!(table.find_row_error(), None);
        for field in 0..HEADERS.len() {
            // Text is trimmed, and an empty row is skipped.
            let filled = records.iter().filter(|record| !record.as_slice().trim().is_empty());
            let expected: Vec<_> = filled.map(|record| Some(record[field].trim()).filter(|text| !text.is_empty())).collect();
            prop_assert_eq!(list_texts(&table, field), expected);
        }
    }
}
