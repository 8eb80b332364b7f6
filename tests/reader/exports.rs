//! The exports of Poke Genie and Calcy IV.

use std::path::Path;

use evocp::dataset::{Cell, Field, FieldKind, Schema};

use crate::support::*;

fn build_full_schema() -> Schema {
    let kind = |name: &str| match name {
        "species" | "form" | "gender" | "lucky" | "possible_levels" => FieldKind::Text,
        "cp" | "hp" => FieldKind::Integer { max: 9_999 },
        _ => FieldKind::Number,
    };
    build_custom_schema(
        load_aliases::<std::collections::BTreeMap<String, Vec<String>>>()
            .keys()
            .map(|name| Field::new_optional(name, kind(name))),
        &[],
        LIMITS,
    )
}

#[test]
fn matches_calcy_headers() {
    let schema = build_full_schema();
    let file = "Nr,Name,Nickname,Level,possibleLevels,CP,HP,Dust cost,HP max?,ØIV%,ØATT IV,ØDEF IV,ØHP IV,\
                Unique?,Lucky?,ShadowForm,Height (cm),Weight (g),Catch Level\n\
                16,Pidgey,Birdie,20.0,20.0,388,81,2500,?,96.7,14.5,15.0,14.0,0,0,1,34,2310, - \n";
    let table = try_read_csv(file, &schema).unwrap();
    let found: Vec<_> = table.iter_mapping().map(|(field, _)| field).collect();
    assert_eq!(
        found.join(" "),
        "average_attack_iv average_defense_iv average_stamina_iv cp height hp level lucky \
         possible_levels shadow_form species unique weight"
    );
    let record = table.get_record(0).unwrap();
    for (name, expected) in [
        ("hp", 81.0),
        ("height", 0.34),
        ("weight", 2.31),
        ("average_attack_iv", 14.5),
    ] {
        assert_eq!(
            record.get_cell(schema.find_field(name).unwrap()),
            Cell::Number(expected)
        );
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn matches_csv_crate_on_poke_genie_export() {
    let directory = std::env::var("EVOCP_TEST_REFERENCE").unwrap();
    let file = std::fs::read(Path::new(&directory).join("scans/poke-genie-export.csv")).unwrap();
    let schema = build_full_schema();
    let table = try_read_csv(&file, &schema).unwrap();
    assert_eq!(table.get_row_count(), 1857);
    let mapping: Vec<_> = table
        .iter_mapping()
        .map(|(field, header)| format!("{field}={header}"))
        .collect();
    assert_eq!(
        mapping.join(","),
        "attack_iv=Atk IV,cp=CP,defense_iv=Def IV,form=Form,gender=Gender,height=Height,hp=HP,\
         level_max=Level Max,level_min=Level Min,lucky=Lucky,shadow_purified=Shadow/Purified,\
         species=Name,stamina_iv=Sta IV,weight=Weight"
    );
    for (row, cells) in csv::Reader::from_reader(&file[..]).records().enumerate() {
        let (cells, record) = (cells.unwrap(), table.get_record(row).unwrap());
        for (name, header) in table.iter_mapping() {
            let field = schema.find_field(name).unwrap();
            let column = table
                .get_headers()
                .iter()
                .position(|other| other == header)
                .unwrap();
            let expected = match (&cells[column], schema.get_fields()[field].kind) {
                ("", _) => Cell::Missing,
                (text, FieldKind::Text) => Cell::Text(text),
                (text, _) => Cell::Number(text.trim_end_matches(['k', 'g', 'm']).parse().unwrap()),
            };
            assert_eq!(
                record.get_cell(field),
                expected,
                "{name} on line {}",
                table.get_line(row)
            );
        }
    }
}
