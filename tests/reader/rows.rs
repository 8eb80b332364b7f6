//! Quotes, and rows whose cell count differs from the header's.

use evocp::dataset::{Cell, MalformedRow, ReadError};

use crate::support::*;

#[track_caller]
fn assert_cell_count_error(error: Option<ReadError>, line: u64, actual: usize, expected: usize) {
    let expected = ReadError::InvalidRow {
        line: Some(line),
        error: MalformedRow::CellCount { actual, expected },
    };
    assert_same_error(&error.unwrap(), &expected);
}

#[test]
fn reads_delimiters_quotes_and_line_ends_in_quoted_cells() {
    let table = read_csv(
        "cp,species\n1,\"Mr. Mime, Jr\"\n2, \"a \"\"b\"\"\" \n3,\"two\r\nlines, here\"\n4,5\" tall\n5,\"Big\" Bird\n",
    );
    let expected = [
        "Mr. Mime, Jr",
        "a \"b\"",
        "two\r\nlines, here",
        "5\" tall",
        "\"Big\" Bird",
    ];
    assert_eq!(list_texts(&table, SPECIES), expected.map(Some));
    assert_eq!(list_lines(&table), [2, 3, 4, 6, 7]);
}

#[test]
fn rejects_unclosed_quote_with_line_number() {
    for rest in [
        "\"Pidgey,384,\nWeedle,20,\n",
        "Pidgey,384,\"nice",
        "\"Pidgey,384,\nWeedle,20,\n\"Rattata\",30,\n",
        "\"Pidgey,384,\"nice\"\n",
    ] {
        let error = expect_read_error(format!("species,cp,notes\nZubat,10,\n{rest}"));
        assert_matches!(error, ReadError::UnclosedQuote { line: 3 }, "{rest}");
    }
    assert_matches!(
        expect_read_error("species,\"cp\nZubat,10\n"),
        ReadError::UnclosedQuote { line: 1 }
    );
}

#[test]
fn rejects_unclosed_quote_in_later_chunk() {
    let rows = "Pidgey,384\n".repeat(30_000);
    for after in [1, 4] {
        let file = format!("species,cp\n{rows}\"Weedle,20\n{}", rows.repeat(after));
        let error = stream_csv(file, 5000, None)
            .read_table(&build_schema())
            .unwrap_err();
        assert_matches!(error, ReadError::UnclosedQuote { line: 30_002 });
    }
}

#[test]
fn isolates_wrong_cell_count_to_its_row() {
    let table = read_csv("species,cp,cp_new\nPidgey,12,5,210\nWeedle,20,22\nZubat\n");
    assert_cell_count_error(table.find_row_error(), 2, 4, 3);
    assert_eq!(table.get_record(2).unwrap().get_cell(CP), Cell::Missing);
    assert_eq!(
        table.get_record(1).unwrap().get_cell(CP_NEW),
        Cell::Number(22.0)
    );
    assert!(get_numbers(&table, CP)[0].is_nan());
}

#[test]
fn accepts_added_or_dropped_trailing_empty_cells() {
    for file in [
        "species,cp,hp\nPidgey,384,56,\nWeedle,20,,\n",
        "species,cp,hp\nPidgey,384,56,,\nWeedle,20,9\n",
        "species,cp,hp,\nPidgey,384,56\nWeedle,20,9\n",
        "species,cp,hp\nPidgey,384,56\nWeedle,20\n",
        "species;cp;notes\nPidgey;384;x;\nWeedle;20;\n",
    ] {
        let table = read_csv(file);
        assert_matches!(
            (table.find_row_error(), get_numbers(&table, CP)),
            (None, [384.0, 20.0]),
            "{file}"
        );
    }
}

#[test]
fn skips_line_without_required_value_and_its_cell_errors() {
    let table = read_csv("species,cp,hp,weight\n,,x,1.250\nPidgey,384,56,2\n,,#VALUE!\n");
    assert_eq!(list_lines(&table), [3]);
    assert_eq!(
        (get_numbers(&table, HP), get_numbers(&table, WEIGHT)),
        (&[56.0][..], &[2.0][..])
    );
    assert_eq!(table.get_column(HP).unwrap().get_error_count(), 0);
    assert_matches!(find_cell_error(&table, HP), None);
}

#[test]
fn encodes_text_in_order_of_first_appearance() {
    let table = read_csv("species,cp\nWeedle,1\nPidgey\u{a0},2\n,3\n Weedle,4\nPidgey,5\n");
    let texts = table.get_column(SPECIES).unwrap().as_texts().unwrap();
    assert_eq!(texts.values, ["Weedle", "Pidgey"]);
    assert_eq!(texts.codes, [0, 1, u32::MAX, 0, 1]);
}
