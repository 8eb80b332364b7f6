//! Columns that are already in memory.

use evocp::dataset::{Cell, ColumnData, ReadError, Table};

use crate::support::*;

#[test]
fn matches_headers_and_converts_units() {
    let columns = vec![
        ("Name", ColumnData::Texts(vec!["Pidgey".into(), "".into()])),
        ("CP", ColumnData::Texts(vec!["1,646".into(), "x".into()])),
        ("Weight (g)", ColumnData::Numbers(vec![230.0, f64::NAN])),
        ("hp", ColumnData::Numbers(vec![1.646, f64::INFINITY])),
        (
            "lucky",
            ColumnData::Texts(vec!["true".into(), "false".into()]),
        ),
        ("note", ColumnData::Numbers(vec![0.0; 2])),
    ];
    let records = Table::from_columns(&columns, &build_schema()).unwrap();
    let get_cells = |row| {
        [SPECIES, CP, WEIGHT, HP, LUCKY]
            .map(|field| records.get_record(row).unwrap().get_cell(field))
    };
    assert_eq!(
        get_cells(0),
        [
            Cell::Text("Pidgey"),
            Cell::Number(1646.0),
            Cell::Number(0.23),
            Cell::Number(1.646),
            Cell::Text("true")
        ]
    );
    assert_matches!(
        get_cells(1),
        [
            Cell::Missing,
            Cell::Invalid(_),
            Cell::Missing,
            Cell::Invalid(_),
            Cell::Text("false")
        ]
    );
    assert!(records.iter_unmatched_headers().eq(["note"]));
}

#[test]
fn rejects_missing_and_unequal_columns() {
    let cps = ("cp", ColumnData::Numbers(vec![388.0]));
    assert_matches!(
        Table::from_columns(std::slice::from_ref(&cps), &build_schema()),
        Err(ReadError::MissingColumns { .. })
    );
    let columns = vec![cps, ("species", ColumnData::Texts(Vec::new()))];
    assert_matches!(
        Table::from_columns(&columns, &build_schema()),
        Err(ReadError::UnequalColumns)
    );
}
