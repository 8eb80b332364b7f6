//! Limits, and uploads that fail or never end.

use std::{io, iter};

use bytes::Bytes;
use evocp::dataset::{Cell, CellErrorKind, MalformedRow, ReadError, ReadLimits, RowSource, Schema};

use crate::support::*;

fn build_limited_schema(limits: ReadLimits) -> Schema {
    build_custom_schema(list_fields(), &[], limits)
}

#[test]
fn enforces_csv_limits_exactly() {
    let file = "species,cp,notes\nPidgey,384,twenty bytes.\nWeedle,20,\n";
    let exact = ReadLimits {
        rows: 2,
        columns: 3,
        cells: 4,
        row_bytes: 24,
        ..LIMITS
    };
    assert_eq!(
        try_read_csv(file, &build_limited_schema(exact))
            .unwrap()
            .get_row_count(),
        2
    );
    for (limits, expected) in [
        (
            ReadLimits { rows: 1, ..exact },
            ReadError::TooManyRows { max: 1 },
        ),
        (
            ReadLimits { cells: 3, ..exact },
            ReadError::TooManyRows { max: 1 },
        ),
        (
            ReadLimits {
                columns: 2,
                ..exact
            },
            ReadError::TooManyColumns { max: 2 },
        ),
        (
            ReadLimits {
                row_bytes: 23,
                ..exact
            },
            ReadError::RowTooLong {
                line: 2,
                max_bytes: 23,
            },
        ),
    ] {
        let error = try_read_csv(file, &build_limited_schema(limits)).unwrap_err();
        assert_same_error(&error, &expected);
    }
}

#[test]
fn enforces_json_limits() {
    let rows = r#"[{"species": "Pidgey", "cp": 384}, {"species": "Weedle", "hp": 9}]"#;
    for (limits, expected) in [
        (
            ReadLimits { rows: 1, ..LIMITS },
            ReadError::TooManyRows { max: 1 },
        ),
        (
            ReadLimits { cells: 5, ..LIMITS },
            ReadError::TooManyRows { max: 1 },
        ),
        (
            ReadLimits {
                columns: 1,
                ..LIMITS
            },
            ReadError::InvalidRow {
                line: Some(1),
                error: MalformedRow::TooManyKeys { max: 1 },
            },
        ),
        (
            ReadLimits {
                columns: 2,
                ..LIMITS
            },
            ReadError::TooManyColumns { max: 2 },
        ),
    ] {
        assert_same_error(
            &try_read_json(rows, &build_limited_schema(limits)).unwrap_err(),
            &expected,
        );
    }
}

#[test]
fn rejects_infinite_stream() {
    let schema = build_limited_schema(ReadLimits {
        rows: 50_000,
        ..LIMITS
    });
    for (start, repeated, expected) in [
        (
            "species,cp,notes\n",
            ",,x\n",
            ReadError::TooManyRows { max: 50_000 },
        ),
        (
            "species,cp\n",
            "Pidgey,384\n",
            ReadError::TooManyRows { max: 50_000 },
        ),
        (
            "species,cp\n",
            "x",
            ReadError::RowTooLong {
                line: 2,
                max_bytes: 1 << 20,
            },
        ),
        (
            "species,cp\n\"",
            "x",
            ReadError::RowTooLong {
                line: 2,
                max_bytes: 1 << 20,
            },
        ),
        (
            "species,cp\n\"",
            "Pidgey,384\n",
            ReadError::UnclosedQuote { line: 2 },
        ),
        (
            "",
            "x",
            ReadError::RowTooLong {
                line: 1,
                max_bytes: 1 << 20,
            },
        ),
        ("", "x,", ReadError::TooManyColumns { max: 200 }),
    ] {
        let chunks =
            iter::once(Bytes::from(start)).chain(iter::repeat(repeated.repeat(4096).into()));
        let source = RowSource::Csv {
            chunks: Box::new(chunks.map(Ok)),
            charset: None,
            byte_count: None,
        };
        assert_same_error(&source.read_table(&schema).unwrap_err(), &expected);
    }
}

#[test]
fn propagates_stream_error() {
    for row_count in [1, 60_000] {
        let file = format!("species,cp\n{}", "Pidgey,384\n".repeat(row_count));
        let chunks = [Ok(file.into()), Err(io::ErrorKind::ConnectionReset.into())];
        let source = RowSource::Csv {
            chunks: Box::new(chunks.into_iter()),
            charset: None,
            byte_count: None,
        };
        assert_matches!(source.read_table(&build_schema()), Err(ReadError::Io(error)) if error.kind() == io::ErrorKind::ConnectionReset);
    }
}

#[test]
fn rejects_long_cell_only_in_read_columns() {
    let long_cell = "é".repeat(2000);
    let table = read_csv(format!(
        "species,cp,notes\nPidgey,384,{long_cell}\n{long_cell},20,\n"
    ));
    assert_cell_error(
        &table,
        SPECIES,
        3,
        CellErrorKind::TooLong { max_bytes: 1024 },
    );
    assert_matches!(table.get_record(1).unwrap().get_text(SPECIES), Err(error) if error.value.len() <= 256);
}

#[test]
fn stores_cell_errors_up_to_limit() {
    let file = format!("species,cp\n{}", "Pidgey,many\n".repeat(50_000));
    let table = try_read_csv(
        file,
        &build_limited_schema(ReadLimits {
            cell_errors: 40_000,
            ..LIMITS
        }),
    )
    .unwrap();
    assert!(matches!(
        table.get_record(39_999).unwrap().get_cell(CP),
        Cell::Invalid(_)
    ));
    assert_eq!(
        table.get_record(40_000).unwrap().get_cell(CP),
        Cell::Missing
    );
}
