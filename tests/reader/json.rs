//! JSON objects, alone and in arrays.

use evocp::dataset::{
    Cell, FileFormat, MalformedRow, ReadError, Record, RowSource, Table, split_object,
};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::value::RawValue;

use crate::support::*;

#[test]
fn reads_single_object_like_table_row() {
    let schema = build_schema();
    for (member, field, expected) in [
        (r#""hp": 56"#, HP, Cell::Number(56.0)),
        (r#""H\u0050": "56""#, HP, Cell::Number(56.0)),
        (r#""hp": "1,646""#, HP, Cell::Number(1646.0)),
        (r#""hp": 1.646"#, HP, Cell::Number(1.646)),
        (r#""hp": null"#, HP, Cell::Missing),
        (r#""hp": """#, HP, Cell::Missing),
        (r#""notes": [1]"#, HP, Cell::Missing),
        (r#""CP after": -2.5e3"#, CP_NEW, Cell::Number(-2500.0)),
        (r#""weight": "1.250kg""#, WEIGHT, Cell::Number(1.25)),
        (r#""Weight (g)": 230"#, WEIGHT, Cell::Number(0.23)),
        (r#""lucky": true"#, LUCKY, Cell::Text("true")),
        (r#""lucky": 0"#, LUCKY, Cell::Text("0")),
        (
            r#""species": " Flab\u00e9b\u00e9 ""#,
            SPECIES,
            Cell::Text("Flabébé"),
        ),
        (r#""pokemon": 16"#, SPECIES, Cell::Text("Pidgey")),
    ] {
        let object = format!(r#"{{"Name": "Pidgey", {member}, "cp": 384}}"#);
        assert_eq!(
            Table::from_json_object(&object, &schema)
                .unwrap()
                .get_record(0)
                .unwrap()
                .get_cell(field),
            expected,
            "{member}"
        );
        let table = try_read_json(&format!("[{object}]"), &schema).unwrap();
        assert_eq!(
            table.get_record(0).unwrap().get_cell(field),
            expected,
            "{member}"
        );
    }
}

#[test]
fn isolates_invalid_value_to_its_field() {
    let schema = build_schema();
    for value in [
        "1e999",
        "[1]",
        r#"{"a": 1}"#,
        r#""abc""#,
        r#""\ud800""#,
        r#""1,250""#,
    ] {
        let object = format!(r#"{{"species": "Pidgey", "cp": 384, "weight": {value}}}"#);
        let parsed = Table::from_json_object(&object, &schema).unwrap();
        let record = parsed.get_record(0).unwrap();
        assert!(
            matches!(record.get_cell(WEIGHT), Cell::Invalid(_)),
            "{value}"
        );
        assert_eq!(record.get_cell(CP), Cell::Number(384.0));
        let table = try_read_json(&format!("[{{}}, {object}]"), &schema).unwrap();
        assert_eq!(find_cell_error(&table, WEIGHT).unwrap().get_line(), Some(2));
    }
}

#[test]
fn reads_booleans_only_in_fields_of_unknown_magnitude() {
    for (value, expected) in [("true", 1.0), (r#""FALSE""#, 0.0)] {
        let object = format!(r#"{{"cp": {value}, "weight": {value}}}"#);
        let records = Table::from_json_object(&object, &build_schema()).unwrap();
        let record = records.get_record(0).unwrap();
        assert_eq!(record.get_cell(WEIGHT), Cell::Number(expected));
        assert!(matches!(record.get_cell(CP), Cell::Invalid(_)));
    }
}

#[test]
fn reports_unmatched_keys() {
    let schema = build_schema();
    let text = r#"{"species": "Pidgey", "name": "Birdie", "hpp": 5}"#;
    let object = Table::from_json_object(text, &schema).unwrap();
    assert!(
        object
            .get_record(0)
            .unwrap()
            .iter_unmatched_keys()
            .eq(["name", "hpp"])
    );
    let array = format!("[{{}}, {text}, {text}, {{}}]");
    let records = RowSource::Json(array.into()).read_batch(&schema).unwrap();
    let key_counts = [0, 1, 2, 3].map(|row| {
        records
            .get_record(row)
            .unwrap()
            .iter_unmatched_keys()
            .count()
    });
    assert_eq!(key_counts, [0, 2, 2, 0]);
}

#[test]
fn isolates_invalid_element_to_its_row() {
    let schema = build_schema();
    let array = r#" [{"cp": 1}, 7, {"cp": 1, "cp": 2, "hp": 3}, [], null, {"\ud800": 1}] "#;
    let records = RowSource::Json(array.into()).read_batch(&schema).unwrap();
    let find_error = |row| match records.get_record(row) {
        Err(ReadError::InvalidRow { line: None, error }) => Some(error),
        _ => None,
    };
    assert_matches!(
        [0, 1, 2, 3, 4, 5].map(find_error),
        [
            None,
            Some(MalformedRow::NotAnObject),
            Some(MalformedRow::DuplicateField(_)),
            Some(MalformedRow::NotAnObject),
            Some(MalformedRow::NotAnObject),
            Some(MalformedRow::InvalidJson)
        ]
    );
    assert_matches!(
        try_read_json(array, &schema),
        Err(ReadError::InvalidRow {
            line: Some(2),
            error: MalformedRow::NotAnObject
        })
    );
}

#[test]
fn splits_every_short_array_like_serde_json() {
    let (schema, tokens) = (
        build_schema(),
        ["[", "]", ",", " \n", "1", "{}", r#""],""#, "\u{c}"],
    );
    let (mut texts, mut arrays) = (vec![String::new()], 0);
    for _ in 0..6 {
        texts = texts
            .iter()
            .flat_map(|text| tokens.map(|token| format!("{text}{token}")))
            .collect();
        for text in &texts {
            let expected = serde_json::from_str::<Vec<&RawValue>>(text)
                .ok()
                .map(|elements| elements.len());
            arrays += usize::from(expected.is_some());
            let records = RowSource::Json(text.into()).read_batch(&schema);
            assert_eq!(
                records.ok().map(|records| records.get_row_count()),
                expected,
                "{text:?}"
            );
        }
    }
    assert!(arrays > 100, "{arrays}");
}

#[test]
fn distinguishes_syntax_errors_from_shape_errors() {
    let schema = build_schema();
    for text in [
        "",
        "{",
        r#"{"cp": 1,}"#,
        "[{}",
        "[] x",
        "{} {}",
        r#"{"cp": NaN}"#,
    ] {
        assert_matches!(
            Table::from_json_object(text, &schema),
            Err(ReadError::InvalidJson(_)),
            "{text}"
        );
        assert_matches!(
            try_read_json(text, &schema),
            Err(ReadError::InvalidJson(_)),
            "{text}"
        );
    }
    assert_matches!(try_read_json("{}", &schema), Err(ReadError::NotAnArray));
    let result = try_read_json(r#"[{"species": "Pidgey", "power": 1}]"#, &schema);
    assert_matches!(result, Err(ReadError::MissingColumns { fields, .. }) if fields == ["cp"]);
}

#[test]
fn reads_large_array_with_varying_keys() {
    let row = |index: usize| match index {
        5000 => r#"{"Name": "Zubat", "CP": 5000, "hp": 9}"#.to_owned(),
        _ => format!(r#"{{"species": "s{}", "cp": {index}}}"#, index / 1000),
    };
    let array = format!("[{}]", (0..9000).map(row).collect::<Vec<_>>().join(","));
    let table = try_read_json(&array, &build_schema()).unwrap();
    assert!(
        get_numbers(&table, CP)
            .iter()
            .copied()
            .eq((0..9000).map(f64::from))
    );
    let hp = get_numbers(&table, HP);
    assert_eq!(
        (
            hp.len(),
            hp[5000],
            hp.iter().filter(|hp| hp.is_nan()).count()
        ),
        (9000, 9.0, 8999)
    );
    assert_eq!(
        list_texts(&table, SPECIES)[4999..5002],
        ["s4", "Zubat", "s5"].map(Some)
    );
    assert_eq!(table.get_line(5000), 5001);
}

#[test]
fn reads_large_array_whose_strings_look_like_row_boundaries() {
    let row = |index| {
        format!(
            r#"{{"note":"{}","species":"a","cp":{index},"x":[{{}},{{}}]}}"#,
            "},{".repeat(50)
        )
    };
    let array = format!("[{}]", Vec::from_iter((0..3000).map(row)).join(","));
    let table = try_read_json(&array, &build_schema()).unwrap();
    assert!(
        get_numbers(&table, CP)
            .iter()
            .copied()
            .eq((0..3000).map(f64::from))
    );
    let truncated = array.replace(r#""cp":2000,"#, r#""cp":,"#);
    assert_matches!(
        try_read_json(&truncated, &build_schema()),
        Err(ReadError::InvalidJson(_))
    );
}

#[test]
fn numbers_json_lines_across_chunks() {
    let text = "{\"species\":\"a\",\"cp\":1}\r\n\n".repeat(20_000) + "[]";
    let source = RowSource::File {
        bytes: text.into(),
        format: FileFormat::JsonLines,
        charset: None,
    };
    assert_matches!(
        source.read_table(&build_schema()),
        Err(ReadError::InvalidRow {
            line: Some(40_001),
            ..
        })
    );
}

fn format_record(record: Result<Record<'_>, &ReadError>) -> String {
    let format_cells = |record: Record<'_>| {
        let cells = [SPECIES, CP, WEIGHT].map(|field| record.get_cell(field));
        format!(
            "{cells:?} {:?}",
            Vec::from_iter(record.iter_unmatched_keys())
        )
    };
    format!("{:?}", record.map(format_cells))
}

proptest! {
    #![proptest_config(build_proptest_config(1000))]

    /// Rows that share their keys take the template path, and a single object never does.
    #[test]
    fn reads_each_row_like_single_object(
        keys in prop::collection::vec(select(&["species", "Name", "cp", "CP", "Weight (g)", "x", r"c\u0070"][..]), 1..4),
        values in prop::collection::vec(select(&[
            "1", "1", "0", "-0.5", "1.646", "2e3", "1E+999", "0.30000000000000004", "null", "true", "false", r#""a""#, r#"" é""#,
            r#""""#, r#""7""#, r#""\"""#, "[1]", "{}", "01", "1.", "-", "1e", "nul", "\"\t\"", " 1",
        ][..]), 6),
    ) {
        let format_row = |values: &[&str]| {
            let members = keys.iter().zip(values).map(|(key, value)| format!(r#""{key}": {value}"#));
            format!("{{{}}}", Vec::from_iter(members).join(", "))
        };
        let (schema, rows) = (build_schema(), [&["1"; 3], &values[..3], &values[3..]].map(format_row));
        let array = format!("[{}]", rows.join(","));
        let records = RowSource::Json(array.as_str().into()).read_batch(&schema);
        prop_assert_eq!(records.is_ok(), serde_json::from_str::<&RawValue>(&array).is_ok());
        for (records, (index, row)) in records.iter().cycle().zip(rows.iter().enumerate()) {
            let expected = Table::from_json_object(row, &schema);
            prop_assert_eq!(
                format_record(records.get_record(index).as_ref().copied()),
                format_record(expected.as_ref().map(|object| object.get_record(0).unwrap()))
            );
        }
    }

    #[test]
    fn splits_object_like_serde_json(
        elements in prop::collection::vec(select(&["1", "[[]]", r#""]""#, r#""[""#, r#""\"]""#, r#""\\""#, r#"{"é": ["\u00e9"]}"#][..]), 0..5),
    ) {
        let array = format!("[{}]", elements.join(","));
        let object = format!(r#" {{"data": {array}, "spec": {{"a": [1]}}}} "#);
        let expected = vec![("data".to_owned(), &*array), ("spec".to_owned(), r#"{"a": [1]}"#)];
        prop_assert_eq!(split_object(&object, 3), Some(expected));
        prop_assert_eq!(split_object(&object, 1), None);
    }
}
