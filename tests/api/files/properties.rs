//! Properties of seeded random files.

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::harness::*;

const NAMES: &[&str] = &["Pidgey", "Pidgey", "Dragonair", "Birdy", "Total", "NA"];
const COLUMNS: [(&str, &[&str]); 6] = [
    ("Name", NAMES),
    ("Pokemon", NAMES),
    (
        "cp",
        &[
            "388", "388", "1,200", "1.200", "3,88", "388.000", "388.5", "",
        ],
    ),
    ("stardust", &["", "", "2,500", "2.500", "25,00"]),
    ("level", &["", "", "20.000", "20,000", "20,5", "20.5"]),
    ("note", &["", "x", "IVs\n15,14,13", "5\" tall"]),
];

/// Some rows lack their last cells.
fn generate_rows(rng: &mut ChaCha8Rng) -> Vec<Vec<&'static str>> {
    let generate_row = |_| {
        let width = *[3, 5, 6, 6, 6, 6].choose(rng).unwrap();
        COLUMNS[..width]
            .iter()
            .map(|(_, values)| *values.choose(rng).unwrap())
            .collect()
    };
    (0..12).map(generate_row).collect()
}

fn format_csv(headers: &[&str], rows: &[Vec<&str>], delimiter: u8) -> String {
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .delimiter(delimiter)
        .from_writer(Vec::new());
    writer.write_record(headers).unwrap();
    for row in rows {
        writer.write_record(row).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

#[test]
fn reads_each_row_independently_of_other_rows() {
    let (app, headers) = (TestApp::start_default(), COLUMNS.map(|column| column.0));
    let mut predicted_count = 0;
    for seed in 0..30 {
        let rows = generate_rows(&mut ChaCha8Rng::seed_from_u64(seed));
        let predict_rows = |rows: &[Vec<&str>]| {
            let to_object =
                |row: &Vec<&str>| Value::from_iter(headers.into_iter().zip(row.iter().copied()));
            let body = match seed % 3 {
                0 => format_csv(&headers, rows, b','),
                1 => format_csv(&headers, rows, b';'),
                _ => Value::from_iter(rows.iter().map(to_object)).to_string(),
            };
            let summarize_row = |row: &Value| {
                let error = &row["error"];
                json!([
                    row["evolutions"],
                    row["species"],
                    row["cp"],
                    error["code"],
                    error["field"]
                ])
            };
            Vec::from_iter(app.predict_rows("", &body).iter().map(summarize_row))
        };
        let expected: Vec<_> = rows.chunks(1).flat_map(predict_rows).collect();
        assert_eq!(predict_rows(&rows), expected, "seed {seed}");
        predicted_count += expected.iter().filter(|row| row[0].is_array()).count();
    }
    assert!(predicted_count > 30, "{predicted_count}");
}

#[test]
fn returns_every_cell_of_uploaded_file() {
    const HEADERS: [&str; 9] = [
        "row",
        "low",
        "high",
        "error",
        "candy",
        "predicted_cp",
        "evolves_to",
        "great_rank",
        "",
    ];
    const CELLS: [&str; 7] = ["", "", "Pidgey", "388", "mine", "a,\"b\"\nc", " 1,5 "];
    let app = TestApp::start_default();
    for seed in 0..100 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut headers = vec!["species", "cp"];
        headers.extend(HEADERS.sample(rng, seed as usize % 10));
        let width = headers.len();
        let generate_row = |_| {
            let cell_count = *[width - 1, width, width, width + 2].choose(rng).unwrap();
            Vec::from_iter((0..cell_count).map(|_| *CELLS.choose(rng).unwrap()))
        };
        let mut rows: Vec<_> = (0..8).map(generate_row).collect();
        rows.retain(|row| !row.concat().is_empty());
        let output = app
            .post_prediction("", format_csv(&headers, &rows, b','))
            .text;
        let mut reader = csv::ReaderBuilder::new()
            .flexible(true)
            .from_reader(output.as_bytes());
        let output_headers = reader.headers().unwrap().clone();
        assert!(output_headers.iter().take(width).eq(headers), "{output}");
        let records: Vec<_> = reader.records().map(Result::unwrap).collect();
        assert_eq!(records.len(), rows.len(), "{output}");
        for (row, record) in rows.iter().zip(&records) {
            let is_long = row.iter().skip(width).any(|cell| !cell.is_empty());
            let start = if is_long { output_headers.len() } else { 0 };
            for (index, &cell) in row.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
                assert_eq!(&record[start + index], cell, "{output}");
            }
        }
    }
}
