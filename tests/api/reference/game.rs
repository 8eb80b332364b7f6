//! The `game` model against reference tables and real scans.

use serde_json::{Value, json};

use crate::harness::*;

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn predicts_all_514_evolutions_exactly() {
    let species = parse_csv(&read_reference("game/species.csv"));
    let levels = parse_csv(&read_reference("game/levels.csv"));
    let evolutions = parse_csv(&read_reference("game/evolutions.csv"));
    let (mut requests, mut expected) = (Vec::new(), Vec::new());
    for (index, evolution) in evolutions.iter().enumerate() {
        let level = &levels[2 * (10 + index % 40)];
        let ivs = match as_str(&evolution["condition"]) {
            "highest-iv-attack" => [15, 3, 3],
            "highest-iv-defense" => [3, 15, 3],
            "highest-iv-stamina" => [3, 3, 15],
            _ => [index % 16, index / 3 % 16, index / 7 % 16],
        };
        let cp = |column: &str| {
            let stats = species
                .iter()
                .find(|it| it["id"] == evolution[column])
                .unwrap();
            let stat = |name: &str, iv: usize| as_f64(&stats[name]) + ivs[iv] as f64;
            let stat_product =
                stat("attack", 0) * stat("defense", 1).sqrt() * stat("stamina", 2).sqrt();
            (stat_product * as_f64(&level["multiplier"]).powi(2) / 10.0).max(10.0) as u32
        };
        requests.push(json!({
            "species": evolution["from"], "evolves_to": evolution["to"], "cp": cp("from"), "level": level["level"],
            "attack_iv": ivs[0], "defense_iv": ivs[1], "stamina_iv": ivs[2],
        }));
        expected.push(
            json!({"low": cp("to"), "high": cp("to"), "candy": as_f64(&evolution["candy"]) as u32}),
        );
    }
    // The reference predates the lower cost of Type: Null.
    let type_null = requests.iter().position(|it| it["species"] == "type-null");
    expected[type_null.unwrap()]["candy"] = json!(50);
    let predictions = TestApp::start_default()
        .post_prediction("", json!(requests))
        .assert_json(200);
    assert_eq!(as_array(&predictions).len(), 514);
    for (prediction, expected) in as_array(&predictions).iter().zip(&expected) {
        assert_fields(prediction, expected);
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn reduces_error_on_real_scans_with_each_optional_input() {
    let (app, scans) = (
        TestApp::start_default(),
        parse_csv(&read_reference("scans/scans.csv")),
    );
    let columns = ["species", "evolves_to", "cp_new", "cp", "hp", "stardust"];
    for (column_count, max_mae) in [(4, 11.5), (5, 6.0), (6, 2.5)] {
        let select_columns = |scan: &Value| {
            columns[..column_count]
                .iter()
                .map(|&key| (key, scan[key].clone()))
                .collect()
        };
        let rows: Vec<Value> = scans.iter().map(select_columns).collect();
        let evaluation = app.evaluate_model("game", json!({"data": rows}));
        println!(
            "{:?}: {}",
            &columns[3..column_count],
            evaluation["errors"]["mae"]
        );
        assert_fields(
            &evaluation,
            &json!({"rows": {"used": 1014, "skipped": 0, "refused": 0}, "coverage": 1.0}),
        );
        assert!(as_f64(&evaluation["errors"]["mae"]) <= max_mae);
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn predicts_every_row_of_poke_genie_export() {
    let (app, export) = (
        TestApp::start_default(),
        read_reference("scans/poke-genie-export.csv"),
    );
    let (predictions, output_rows) = (
        app.predict_rows("", &export),
        parse_csv(&app.post_prediction("", &export).text),
    );
    assert_eq!((predictions.len(), output_rows.len()), (1857, 1857));
    let mut exact_count = 0;
    for ((row, prediction), output_row) in parse_csv(&export)
        .iter()
        .zip(&predictions)
        .zip(&output_rows)
    {
        assert_fields(output_row, row);
        assert_eq!(as_f64(&prediction["row"]), as_f64(&row["Index"]));
        if let Some(error) = prediction.get("error") {
            assert_fields(
                error,
                &json!({"code": "final_form", "detail": output_row["error"]}),
            );
            continue;
        }
        assert_eq!(
            as_f64(&output_row["predicted_cp"]),
            as_f64(&prediction["predicted_cp"])
        );
        if row["Atk IV"] != "" && row["Level Min"] == row["Level Max"] {
            let evolutions = as_array(&prediction["evolutions"]);
            assert_eq!(
                collect_field(evolutions, "low"),
                collect_field(evolutions, "high"),
                "{prediction}"
            );
            exact_count += 1;
        }
    }
    // Of the 1,014 exact scans of evolving species, some are of the gender that does not evolve.
    assert!((1006..=1014).contains(&exact_count), "{exact_count}");
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn matches_requirements_and_costs_of_all_514_evolutions() {
    let rows = parse_csv(&read_reference("game/evolution-requirements.csv"));
    let species = parse_csv(&read_reference("game/species.csv"));
    let quests = parse_csv(&read_reference("game/evolution-quests.csv"));
    let app = TestApp::start_default();
    let predict_branches = |flags: Value| {
        let requests = rows.iter().map(|row| {
            let stats = species.iter().find(|it| it["id"] == row["from"]).unwrap();
            let [attack, defense, stamina] =
                ["attack", "defense", "stamina"].map(|stat| as_f64(&stats[stat]) + 8.0);
            // The CP at level 20 with IVs of 8.
            let cp = (attack * (defense * stamina).sqrt() * 0.5974_f64.powi(2) / 10.0).floor();
            merge_objects(
                json!({"species": row["from"], "evolves_to": row["to"], "cp": cp}),
                &flags,
            )
        });
        app.post_prediction("", Value::from_iter(requests))
            .assert_json(200)
    };
    let [plain, purified, traded] = [
        json!({}),
        json!({"purified": true}),
        json!({"traded": true}),
    ]
    .map(predict_branches);
    assert_eq!(rows.len(), 514);
    for (index, row) in rows.iter().enumerate() {
        // These changed after the reference; tests/game/game_master.rs lists the changes.
        if ["type-null", "bramblin"].contains(&as_str(&row["from"])) {
            continue;
        }
        let parse_count = |cell: &Value| as_str(cell).parse::<u32>().ok();
        let candy = parse_count(&row["candy"]).unwrap();
        assert_eq!(
            json!([
                plain[index]["candy"],
                purified[index]["candy"],
                traded[index]["candy"]
            ]),
            json!([
                candy,
                parse_count(&row["purified_candy"]).unwrap_or(candy * 9 / 10),
                if row["free_after_trade"] == "1" {
                    0
                } else {
                    candy
                },
            ]),
            "{row} {}",
            plain[index]
        );

        let evolutions = as_array(&plain[index]["evolutions"]);
        let evolution = evolutions
            .iter()
            .find(|it| it["species"] == row["to"])
            .unwrap();
        let requirements = evolution.get("requirements").map_or(&[][..], as_array);
        let find_requirement = |kind: &str| requirements.iter().find(|it| it["type"] == kind);
        let get_member =
            |kind, key: &str| find_requirement(kind).map_or(Value::Null, |it| it[key].clone());
        for kind in ["item", "lure", "time", "gender"] {
            assert_eq!(
                get_member(kind, "value").as_str().unwrap_or_default(),
                row[kind],
                "{row}"
            );
        }
        for (kind, column) in [("item", "item_count"), ("buddy_km", "buddy_km")] {
            assert_eq!(
                get_member(kind, "count"),
                json!(parse_count(&row[column])),
                "{row}"
            );
        }
        for (kind, column) in [("buddy", "must_be_buddy"), ("upside_down", "upside_down")] {
            assert_eq!(
                find_requirement(kind).is_some(),
                row[column] == "1",
                "{row}"
            );
        }
        // A quest that repeats `buddy_km` is not listed twice.
        let quest = quests
            .iter()
            .find(|it| it["quest"] == row["quest"] && row["buddy_km"] == "");
        assert_eq!(
            get_member("quest", "count"),
            json!(quest.and_then(|it| parse_count(&it["target"]))),
            "{row}"
        );
        let types = get_member("quest", "pokemon_types");
        let types: Vec<_> = types.as_array().into_iter().flatten().map(as_str).collect();
        assert_eq!(
            types.join("|"),
            quest.map_or("", |it| as_str(&it["pokemon_types"])),
            "{row}"
        );
        if let Some(weight) = parse_count(&row["weight"]) {
            assert_near(&evolution["chance"], f64::from(weight) / 100.0, 1e-9);
        }
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn ranks_unevolved_pokemon_as_poke_genie_does() {
    let export = read_reference("scans/poke-genie-export.csv");
    let predictions = TestApp::start_default()
        .predict_rows("include=current&leagues=little,great,ultra", &export);
    assert_eq!(predictions.len(), 1857);
    let (mut comparable_count, mut equal_count) = (0, 0);
    for (row, prediction) in parse_csv(&export).iter().zip(&predictions) {
        assert_eq!(prediction.get("error"), None, "{row}");
        let current = &prediction["evolutions"][0];
        assert_eq!(current["stage"], 0, "{prediction}");
        for (league, suffix) in [("little", "L"), ("great", "G"), ("ultra", "U")] {
            let get_cell = |header: &str| &row[format!("{header} ({suffix})")];
            // `Sha/Pur` 2 marks a rank after purifying.
            let is_comparable = row["Atk IV"] != ""
                && *get_cell("Name") == row["Name"]
                && *get_cell("Form") == row["Form"]
                && get_cell("Sha/Pur") != "2";
            if is_comparable {
                let rank = current["leagues"][league]["rank"]["estimate"].as_f64();
                comparable_count += 1;
                if rank == Some(as_f64(get_cell("Rank #"))) {
                    equal_count += 1;
                } else {
                    println!("{league}: {row} {current}");
                }
            }
        }
    }
    println!("{equal_count} of {comparable_count} ranks are equal");
    assert!(comparable_count >= 500);
    assert!(equal_count * 1000 >= comparable_count * 995);
}
