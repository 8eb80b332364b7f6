//! Numbers, their units, and the decimal mark of their column.

use evocp::dataset::{Cell, CellErrorKind, Field, FieldKind, Table};
use proptest::prelude::*;

use crate::support::*;

fn read_column(header: &str, delimiter: char, cells: &[&str]) -> Table {
    let rows = cells
        .iter()
        .map(|cell| format!("Pidgey{delimiter}384{delimiter}\"{cell}\"\n"));
    read_csv(format!(
        "species{delimiter}cp{delimiter}{header}\n{}",
        rows.collect::<String>()
    ))
}

#[test]
fn parses_every_number_format() {
    for (cell, expected) in [
        ("2,31", 2.31),
        (" 2.31 ", 2.31),
        ("0,125", 0.125),
        ("1234,567", 1234.567),
        (".5", 0.5),
        ("+7.", 7.0),
        ("−2,5", -2.5),
        ("２．３１", 2.31),
        ("2.500e3", 2500.0),
        ("2,5E-1", 0.25),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u{a0}234,5", 1234.5),
        ("1’234.5", 1234.5),
        ("1 234", 1234.0),
        ("1.234.567", 1_234_567.0),
        ("0.30000000000000004", 0.1 + 0.2),
    ] {
        assert_eq!(
            get_numbers(&read_column("weight", ';', &[cell]), WEIGHT),
            [expected],
            "{cell}"
        );
    }
}

#[test]
fn rejects_non_numeric_cells() {
    for cell in [
        "abc",
        "about 5",
        "inf",
        "#DIV/0!",
        "1-2",
        "1.2.3",
        "12,34.5",
        "1,234,56",
        "1 2",
        "5²",
        "(5)",
        "5-",
        "1e",
        ".",
        "--5",
        "- 5",
        "0x10",
        "1.5 2",
        "1.5'",
        "3k",
        "1.234,567.8",
    ] {
        let table = read_column("hp", ';', &["56", cell, "57"]);
        assert_cell_error(&table, HP, 3, CellErrorKind::NotANumber);
        assert_matches!(table.get_record(1).unwrap().get_cell(HP), Cell::Invalid(error) if *error.value == *cell);
        assert_eq!(
            table.get_record(1).unwrap().get_cell(CP),
            Cell::Number(384.0)
        );
        assert_eq!(
            table.get_record(2).unwrap().get_cell(HP),
            Cell::Number(57.0)
        );
    }
    assert_cell_error(
        &read_column("hp", ',', &["1e999"]),
        HP,
        2,
        CellErrorKind::NotFinite,
    );
}

#[test]
fn accepts_missing_value_markers() {
    for cell in [
        "", " ", "NA", "n/a", "-", " - ", "?", "null", "#N/A", "NaN", "—",
    ] {
        let table = read_csv(format!("species,cp,hp\n{cell},{cell},56\n"));
        for field in [SPECIES, CP] {
            assert_eq!(
                table.get_record(0).unwrap().get_cell(field),
                Cell::Missing,
                "{cell}"
            );
            assert_matches!(find_cell_error(&table, field), None);
        }
    }
}

#[test]
fn resolves_ambiguous_numbers_by_column() {
    for (header, field, delimiter, cells, expected) in [
        ("hp", HP, ',', ["1,646", "384"], [1646.0, 384.0]),
        ("hp", HP, ';', ["1.646", "2.500"], [1646.0, 2500.0]),
        ("hp", HP, ',', ["1,646", "694.5"], [1646.0, 694.5]),
        ("hp", HP, ',', ["1.646", "694.5"], [1646.0, 694.5]),
        ("hp", HP, ',', ["694.123", "12.500"], [694.123, 12.5]),
        ("weight", WEIGHT, ',', ["1.250", "-3.125"], [1.25, -3.125]),
        ("weight", WEIGHT, ';', ["1,250", "2,31"], [1.25, 2.31]),
        ("weight", WEIGHT, ';', ["1.250", "2,31"], [1250.0, 2.31]),
        ("weight", WEIGHT, '\t', ["1,250", "2.31"], [1250.0, 2.31]),
        ("Weight (g)", WEIGHT, ';', ["2.310", "0,5"], [2.31, 0.0005]),
    ] {
        assert_eq!(
            get_numbers(&read_column(header, delimiter, &cells), field),
            expected,
            "{cells:?}"
        );
    }
    assert_eq!(
        get_numbers(
            &read_csv("species;cp;weight;height\nPidgey;384;1,250;0,3\n"),
            WEIGHT
        ),
        [1.25]
    );
}

#[test]
fn rejects_unresolved_ambiguous_numbers() {
    assert_cell_error(
        &read_column("weight", ';', &["2", "1,250"]),
        WEIGHT,
        3,
        CellErrorKind::AmbiguousNumber,
    );
    assert_cell_error(
        &read_column("weight", ';', &["1.250", "2,31", "2.31"]),
        WEIGHT,
        2,
        CellErrorKind::AmbiguousNumber,
    );
    assert_cell_error(
        &read_column("weight", ',', &["1.250", "2,31"]),
        WEIGHT,
        2,
        CellErrorKind::AmbiguousNumber,
    );
    assert_cell_error(
        &read_column("hp", ',', &["384", "12,500"]),
        HP,
        3,
        CellErrorKind::AmbiguousNumber,
    );
}

#[test]
fn converts_or_rejects_units() {
    let table = read_column(
        "weight",
        ',',
        &["2.31kg", "2.31 KG", "230g", "5 lbs", "-1.5kg"],
    );
    assert_eq!(
        get_numbers(&table, WEIGHT),
        [2.31, 2.31, 0.23, 2.267_961_85, -1.5]
    );
    for header in ["Height (cm)", "height_cm", "Height [CM]", "Height（cm）"] {
        assert_eq!(
            get_numbers(&read_column(header, ',', &["34", "0.34m"]), HEIGHT),
            [0.34, 0.34]
        );
    }
    assert_cell_error(
        &read_column("weight", ',', &["2m"]),
        WEIGHT,
        2,
        CellErrorKind::IncompatibleUnit,
    );
    assert_cell_error(
        &read_column("weight", ',', &["2 stone"]),
        WEIGHT,
        2,
        CellErrorKind::IncompatibleUnit,
    );
    assert_cell_error(
        &read_column("hp", ',', &["50%"]),
        HP,
        2,
        CellErrorKind::IncompatibleUnit,
    );
}

#[test]
fn uses_header_unit_for_field_without_aliases() {
    let fields = ["mass", "time"].map(|name| Field::new_required(name, FieldKind::Number));
    let table = try_read_csv(
        "Mass (g),time (s)\n230,4\n1kg,5\n",
        &build_custom_schema(fields, &[], LIMITS),
    )
    .unwrap();
    assert_eq!(get_numbers(&table, 0), [230.0, 1000.0]);
    assert_eq!(get_numbers(&table, 1), [4.0, 5.0]);
}

proptest! {
    #![proptest_config(build_proptest_config(32))]

    #[test]
    fn rounds_like_standard_library(
        cells in prop::collection::vec((any::<u64>(), 0..20_u32, 0..18_usize), 200),
    ) {
        let cells: Vec<_> = cells.into_iter().map(|(digits, length, decimals)| {
            let mut text = format!("{:01$}", digits % 10_u64.pow(length), decimals + 1);
            text.insert(text.len() - decimals, '.');
            text
        }).collect();
        let table = read_csv(format!("species,cp,weight\nPidgey,384,{}", cells.join("\nPidgey,384,")));
        let expected: Vec<f64> = cells.iter().map(|cell| cell.parse().unwrap()).collect();
        prop_assert_eq!(get_numbers(&table, WEIGHT), expected);
    }
}
