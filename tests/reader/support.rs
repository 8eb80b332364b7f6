//! Schemas and helper functions.

pub use std::assert_matches;

use bytes::Bytes;
use evocp::dataset::{
    CellErrorKind, Field, FieldKind, ReadError, ReadLimits, RowSource, Schema, Table,
};
use proptest::test_runner::{Config, RngSeed};

pub const LIMITS: ReadLimits = ReadLimits {
    bytes: 1 << 20,
    rows: 2_000_000,
    columns: 200,
    cells: 50_000_000,
    cell_bytes: 1024,
    row_bytes: 1 << 20,
    cell_errors: 100_000,
};

pub const SPECIES: usize = 0;
pub const CP: usize = 1;
pub const CP_NEW: usize = 2;
pub const HP: usize = 3;
pub const WEIGHT: usize = 4;
pub const HEIGHT: usize = 5;
pub const LUCKY: usize = 6;

/// Returns the setting `aliases`, as `Aliases` or as a plain map.
pub fn load_aliases<T: serde::de::DeserializeOwned>() -> T {
    let settings: toml::Table = include_str!("../../config/default.toml").parse().unwrap();
    settings["aliases"].clone().try_into().unwrap()
}

pub fn list_fields() -> Vec<Field> {
    vec![
        Field::new_required("species", FieldKind::Text),
        Field::new_required("cp", FieldKind::Integer { max: 9_999 }),
        Field::new_optional("cp_new", FieldKind::Integer { max: 9_999 }),
        Field::new_optional("hp", FieldKind::Integer { max: 9_999 }),
        Field::new_optional("weight", FieldKind::Number),
        Field::new_optional("height", FieldKind::Number),
        Field::new_optional("lucky", FieldKind::Text),
    ]
}

pub fn build_custom_schema(
    fields: impl IntoIterator<Item = Field>,
    columns: &[(&str, &str)],
    limits: ReadLimits,
) -> Schema {
    let columns = columns
        .iter()
        .map(|&(name, header)| (name.into(), header.into()))
        .collect();
    Schema::new(fields, &load_aliases(), &columns, limits)
}

pub fn build_schema() -> Schema {
    build_custom_schema(list_fields(), &[], LIMITS)
}

pub fn build_proptest_config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2016),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn stream_csv(
    file: impl AsRef<[u8]>,
    chunk_bytes: usize,
    charset: Option<&str>,
) -> RowSource<'static> {
    let chunks: Vec<_> = file
        .as_ref()
        .chunks(chunk_bytes)
        .map(Bytes::copy_from_slice)
        .collect();
    RowSource::Csv {
        chunks: Box::new(chunks.into_iter().map(Ok)),
        charset: charset.map(str::to_owned),
        byte_count: Some(file.as_ref().len()),
    }
}

pub fn try_read_csv(file: impl AsRef<[u8]>, schema: &Schema) -> Result<Table, ReadError> {
    stream_csv(file, usize::MAX, None).read_table(schema)
}

pub fn try_read_json(text: &str, schema: &Schema) -> Result<Table, ReadError> {
    RowSource::Json(text.into()).read_table(schema)
}

/// Compares by `Debug` output, since `ReadError` has no `PartialEq`.
#[track_caller]
pub fn assert_same_error(actual: &ReadError, expected: &ReadError) {
    assert_eq!(format!("{actual:?}"), format!("{expected:?}"));
}

#[track_caller]
pub fn assert_cell_error(
    table: &Table,
    field: usize,
    expected_line: u64,
    expected_kind: CellErrorKind,
) {
    assert_matches!(
        find_cell_error(table, field),
        Some(ReadError::InvalidCell { line, error, .. }) if (line, error.kind) == (expected_line, expected_kind)
    );
}

pub fn read_csv(file: impl AsRef<[u8]>) -> Table {
    try_read_csv(file, &build_schema()).unwrap()
}

pub fn expect_read_error(file: impl AsRef<[u8]>) -> ReadError {
    try_read_csv(file, &build_schema()).unwrap_err()
}

pub fn get_numbers(table: &Table, field: usize) -> &[f64] {
    table.get_column(field).unwrap().as_numbers().unwrap()
}

pub fn list_texts(table: &Table, field: usize) -> Vec<Option<&str>> {
    let texts = table.get_column(field).unwrap().as_texts().unwrap();
    (0..table.get_row_count())
        .map(|row| texts.get(row))
        .collect()
}

pub fn find_cell_error(table: &Table, field: usize) -> Option<ReadError> {
    table.iter_cell_errors(field).next()
}

pub fn list_lines(table: &Table) -> Vec<u64> {
    (0..table.get_row_count())
        .map(|row| table.get_line(row))
        .collect()
}

pub fn encode_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(to_bytes)
        .collect()
}
