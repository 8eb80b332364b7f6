//! Matching headers to fields.

use evocp::dataset::{Field, FieldKind, MalformedRow, ReadError};

use crate::support::*;

#[test]
fn ignores_case_spacing_punctuation_width_and_order() {
    for header in [
        "CP New",
        "cp-new ",
        "CpNew",
        "ＣＰ　ｎｅｗ",
        "CP (after)",
        "Evolved CP",
        "\"CP\nnew\"",
    ] {
        let table = read_csv(format!("{header};CP;Pokémon\n694;384;Pidgey\n"));
        assert_eq!(get_numbers(&table, CP_NEW), [694.0], "{header}");
        assert_eq!(get_numbers(&table, CP), [384.0]);
        assert_eq!(list_texts(&table, SPECIES), [Some("Pidgey")]);
    }
}

#[test]
fn selects_alias_by_precedence() {
    let table = read_csv("Pokemon,Name,CP,hpp,Name (G)\n16,Pidgey,384,56,Pidgeot\n");
    assert_eq!(
        table.iter_mapping().collect::<Vec<_>>(),
        [("species", "Name"), ("cp", "CP")]
    );
    assert_eq!(
        table.iter_unmatched_headers().collect::<Vec<_>>(),
        ["Pokemon", "hpp", "Name (G)"]
    );
    assert_eq!(
        list_texts(&read_csv("name,Species,cp\nBirdie,Pidgey,384\n"), SPECIES),
        [Some("Pidgey")]
    );
}

#[test]
fn ignores_similar_headers() {
    let table = read_csv("species,cp,ØHP IV,HP max?,HP %,HP (G),Weight (stone),Height (kg)\n");
    assert_eq!(table.iter_mapping().count(), 2);
}

#[test]
fn matches_every_alias_to_its_field() {
    let aliases: std::collections::BTreeMap<String, Vec<String>> = load_aliases();
    let schema = build_custom_schema(
        aliases
            .keys()
            .map(|name| Field::new_optional(name, FieldKind::Number)),
        &[],
        LIMITS,
    );
    for (name, headers) in &aliases {
        for header in headers {
            let table = try_read_csv(header, &schema).unwrap();
            assert_eq!(
                table.iter_mapping().collect::<Vec<_>>(),
                [(&name[..], &header[..])]
            );
        }
    }
}

#[test]
fn prefers_exact_match() {
    let names = ["x1", "x_1", "x", "X", "a+b", "a-b", "ab", "#"];
    let fields = names.map(|name| Field::new_required(name, FieldKind::Number));
    let table = try_read_csv(
        "#,ab,a-b,a+b,X,x,x_1,x1\n7,6,5,4,3,2,1,0\n",
        &build_custom_schema(fields, &[], LIMITS),
    )
    .unwrap();
    for field in 0..names.len() {
        assert_eq!(get_numbers(&table, field), [field as f64]);
    }
}

#[test]
fn rejects_duplicate_field() {
    for header in [
        "species,cp,cp",
        "species,CP,Cp",
        "species,cp,Weight (g),Weight (lb)",
    ] {
        assert!(
            matches!(
                expect_read_error(header),
                ReadError::InvalidRow {
                    line: Some(1),
                    error: MalformedRow::DuplicateField(_)
                }
            ),
            "{header}"
        );
    }
    assert_eq!(
        read_csv("species,cp,notes,notes,name,name,,\nPidgey,384,,,,,,\n").get_row_count(),
        1
    );
}

#[test]
fn lists_headers_for_missing_columns() {
    let error = expect_read_error("Meine Liste\nArt;Vorher;Gewicht\nTaubsi;384;2,31\n");
    assert_matches!(error, ReadError::MissingColumns { fields, headers, .. }
        if fields == ["species", "cp"] && headers == ["Art", "Vorher", "Gewicht"]);
}

#[test]
fn overrides_aliases_with_column_mapping() {
    let schema = build_custom_schema(
        list_fields(),
        &[("cp", "hp"), ("species", "art"), ("weight", "Masse (g)")],
        LIMITS,
    );
    let table = try_read_csv("Art,cp,hp,Masse (g)\nPidgey,1,384,2310\n", &schema).unwrap();
    assert_eq!(get_numbers(&table, CP), [384.0]);
    assert_eq!(get_numbers(&table, WEIGHT), [2.31]);
    assert!(table.get_column(HP).is_none());

    let error = try_read_csv("Art,hp,weight\nPidgey,384,2\n", &schema).unwrap_err();
    assert!(matches!(error, ReadError::MissingMappedColumn { field, .. } if field == "weight"));
}

#[test]
fn rejects_mapped_header_with_incompatible_unit() {
    for header in ["Mass (stone)", "Mass (cm)"] {
        let schema = build_custom_schema(list_fields(), &[("weight", header)], LIMITS);
        let error =
            try_read_csv(format!("species,cp,{header}\nPidgey,384,2\n"), &schema).unwrap_err();
        assert!(matches!(error, ReadError::IncompatibleUnit { field, .. } if field == "weight"));
    }
}
