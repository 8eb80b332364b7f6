//! Delimiters, line ends, encodings, titles and empty rows.

use evocp::dataset::{CellErrorKind, ReadError, Table};

use crate::support::*;

const CLEAN: &str = "species,cp,cp_new\nPidgey,384,694\nFlabébé,607,875\n";

#[track_caller]
fn assert_clean(table: &Table) {
    assert_eq!(
        list_texts(table, SPECIES),
        [Some("Pidgey"), Some("Flabébé")]
    );
    assert_eq!(get_numbers(table, CP), [384.0, 607.0]);
    assert_eq!(get_numbers(table, CP_NEW), [694.0, 875.0]);
    assert_matches!(table.find_row_error(), None);
}

#[test]
fn reads_any_delimiter_and_line_end() {
    for delimiter in [",", ";", "\t", "|", ", ", " ; "] {
        for line_end in ["\n", "\r\n", "\r", "\r\r\n"] {
            let file = CLEAN.replace(',', delimiter).replace('\n', line_end);
            assert_clean(&read_csv(&file));
            assert_clean(&read_csv(file.trim_end()));
        }
    }
}

#[test]
fn skips_and_counts_title_lines() {
    for title in [
        "My evolutions\n",
        "Pokemon\n\n",
        "Pokémon report,,\n,,\n",
        "# Exported: 2024-01-02\n# Source: a, b; c\n",
        "sep=,\n",
        "Name,Ash,CP,40\n",
        "Details,Values,\n",
        "\"The \"best\" ones, by far\n",
        "```csv\n",
    ] {
        let table = read_csv(format!("{title}{CLEAN}"));
        assert_clean(&table);
        assert_eq!(
            table.get_line(0),
            title.lines().count() as u64 + 2,
            "{title}"
        );
    }
    assert_clean(&read_csv(format!("sep=:\n{}", CLEAN.replace(',', ":"))));
}

#[test]
fn skips_and_counts_empty_rows() {
    let table = read_csv(
        "species,cp,cp_new\n\nPidgey,384,694\n  \n,,\n\"\",\"\",\"\"\nFlabébé,607,875\n,,\n```\n",
    );
    assert_clean(&table);
    assert_eq!(list_lines(&table), [3, 7]);
}

#[test]
fn selects_encoding_by_bom_or_charset() {
    let tabs = CLEAN.replace(',', "\t");
    let latin = encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned();
    for (file, charset) in [
        (format!("\u{feff}{CLEAN}").into_bytes(), None),
        (format!("\u{feff}{CLEAN}").into_bytes(), Some("latin1")),
        (encode_utf16(&tabs, u16::to_le_bytes), None),
        (encode_utf16(&tabs, u16::to_be_bytes), Some("utf-8")),
        (
            encode_utf16(&tabs, u16::to_le_bytes)[2..].to_vec(),
            Some("UTF-16LE"),
        ),
        (latin, Some("ISO-8859-1")),
    ] {
        for size in [1, 3, 1000] {
            assert_clean(
                &stream_csv(&file, size, charset)
                    .read_table(&build_schema())
                    .unwrap(),
            );
        }
    }
}

#[test]
fn rejects_undecodable_bytes_only_in_read_columns() {
    let table = read_csv(b"species,cp,notes\nPidgey,384,caf\xe9\nFlab\xe9b\xe9,607,\n");
    assert_matches!(find_cell_error(&table, CP), None);
    assert_cell_error(&table, SPECIES, 3, CellErrorKind::Undecodable);
    assert!(
        read_csv(b"Pok\xe9mon,cp\nPidgey,384\n")
            .get_column(SPECIES)
            .is_some()
    );
}

#[test]
fn rejects_binary_and_empty_files() {
    let unmarked = &encode_utf16(CLEAN, u16::to_le_bytes)[2..];
    for (file, expected) in [
        (&b"PK\x03\x04\x14\0\x06\0"[..], ReadError::NotText),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", ReadError::NotText),
        (unmarked, ReadError::NotText),
        (b"", ReadError::Empty),
        (b"\xef\xbb\xbf\r\n ,,\n", ReadError::Empty),
    ] {
        let error = stream_csv(file, 1, None)
            .read_table(&build_schema())
            .unwrap_err();
        assert_same_error(&error, &expected);
    }
    let error = stream_csv(CLEAN, 9, Some("klingon"))
        .read_table(&build_schema())
        .unwrap_err();
    assert_matches!(error, ReadError::UnknownCharset(charset) if charset == "klingon");
}

#[test]
fn reads_header_alone_as_empty_table() {
    let table = read_csv("species,cp");
    assert_eq!(
        (table.get_row_count(), get_numbers(&table, CP).len()),
        (0, 0)
    );
}
