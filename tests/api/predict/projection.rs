//! `include`, `target_level`, `leagues` and `sort=rank`.

use serde_json::{Value, json};

use crate::harness::*;

fn build_exact_range(value: impl Into<Value> + Copy) -> Value {
    json!({"estimate": value.into(), "low": value.into(), "high": value.into()})
}

fn build_request(species: &str, cp: u32, [attack, defense, stamina]: [u8; 3]) -> Value {
    json!({"species": species, "cp": cp, "level": 20, "attack_iv": attack, "defense_iv": defense, "stamina_iv": stamina})
}

fn get_evolution<'a>(prediction: &'a Value, species: &str) -> &'a Value {
    as_array(&prediction["evolutions"])
        .iter()
        .find(|it| it["species"] == species)
        .unwrap()
}

#[test]
fn returns_exact_values_for_known_ivs() {
    let app = TestApp::start_default();
    let query = "include=matches,hp&target_level=40&leagues=great,little,master";
    let eevee = app
        .post_prediction(query, build_request("Eevee", 539, [2, 14, 13]))
        .assert_json(200);
    assert_fields(
        &eevee["matches"],
        &json!({
            "count": 1,
            "level": build_exact_range(20),
            "attack_iv": build_exact_range(2),
            "defense_iv": build_exact_range(14),
            "stamina_iv": build_exact_range(13),
            "iv_percent": build_exact_range(64.44),
        }),
    );
    let umbreon = get_evolution(&eevee, "umbreon");
    assert_fields(
        umbreon,
        &json!({"predicted_cp": 1101, "hp": build_exact_range(136)}),
    );
    assert_fields(
        &umbreon["power_up"],
        &json!({
            "level": 40,
            "stardust": build_exact_range(225_000),
            "candy": build_exact_range(248),
            "xl_candy": build_exact_range(0),
        }),
    );
    let leagues = &umbreon["leagues"];
    assert_fields(
        &leagues["great"],
        &json!({
            "cap": 1500,
            "eligible": 1,
            "level": build_exact_range(27),
            "cp": build_exact_range(1487),
            "rank": build_exact_range(290),
            "stardust": build_exact_range(47_000),
            "candy": build_exact_range(42),
        }),
    );
    assert_fields(
        &leagues["master"],
        &json!({"cap": null, "level": build_exact_range(50), "xl_candy": build_exact_range(296)}),
    );
    let ineligible = json!({"cap": 500, "eligible": 0, "reaches_cap": false, "level": null, "cp": null, "rank": null,
        "stat_product_percent": null, "stardust": null, "candy": null, "xl_candy": null});
    assert_eq!(leagues["little"], ineligible);

    let marill = app
        .post_prediction("leagues=great", build_request("Marill", 187, [0, 15, 15]))
        .assert_json(200);
    assert_fields(
        &get_evolution(&marill, "azumarill")["leagues"]["great"],
        &json!({
            "rank": build_exact_range(1),
            "level": build_exact_range(45.5),
            "stat_product_percent": build_exact_range(100),
        }),
    );
}

#[test]
fn returns_only_requested_projections() {
    let app = TestApp::start_default();
    for (query, expected) in [
        ("include=&target_level=&leagues=", vec![]),
        ("include=matches", vec!["matches"]),
        ("include=hp", vec!["hp"]),
        ("target_level=1", vec!["power_up"]),
        ("leagues=great,great", vec!["leagues"]),
    ] {
        let prediction = app
            .post_prediction(query, json!({"species": "Pidgey", "cp": 388}))
            .assert_json(200);
        let mut keys = vec!["matches", "hp", "power_up", "leagues"];
        keys.retain(|key| {
            prediction
                .get(key)
                .or(prediction["evolutions"][0].get(key))
                .is_some()
        });
        assert_eq!(keys, expected);
    }
}

#[test]
fn sorts_csv_by_rank_and_adds_flat_columns() {
    let app = TestApp::start_default();
    let csv = "species,cp,level,attack_iv,defense_iv,stamina_iv\n\
        Pidgy,100,,,,\nMagikarp,200,,,,\nEevee,539,20,2,14,13\nMarill,187,20,0,15,15\n";
    let query = "leagues=great&sort=rank&include=matches,hp&target_level=40";
    let response = app.post_prediction(query, csv);
    let rows = parse_csv(&response.text);
    assert_eq!(collect_field(&rows, "row"), json!(["4", "3", "2", "1"]));
    assert_fields(
        &rows[0],
        &json!({"matches_count": "1", "great_evolves_to": "azumarill", "great_rank": "1",
        "great_level": "45.5", "great_level_high": "45.5", "target_stardust": "225000", "error": ""}),
    );
    assert_fields(
        &rows[1],
        &json!({"great_evolves_to": "umbreon", "great_rank": "290", "evolved_hp": ""}),
    );
    assert_fields(
        &rows[2],
        &json!({"great_eligible": "0", "great_rank": "", "target_level": "40"}),
    );
    assert_ne!(rows[3]["error"], "");
    assert_eq!(
        collect_field(&app.predict_rows(query, csv), "row"),
        json!([4, 3, 2, 1])
    );

    let selected = app.post_prediction(&format!("{query}&fields=great_rank"), csv);
    assert!(
        selected
            .text
            .contains("stamina_iv,row,great_rank,error\nMarill,187,20,0,15,15,4,1,\n")
    );
}

#[test]
fn rejects_invalid_parameters_and_models_without_formula() {
    let app = TestApp::start_default();
    app.train_model("preset=species&name=fit", TRAINING_CSV);
    for (query, field, reason) in [
        ("include=ivs", "include", "unknown_value"),
        ("leagues=great,mega", "leagues", "unknown_value"),
        ("target_level=50.5", "target_level", "invalid_level"),
        ("target_level=20.25", "target_level", "invalid_level"),
        ("target_level=NaN", "target_level", "invalid_level"),
        ("sort=rank", "sort", "no_league"),
        ("model=fit&include=hp", "include", "no_formula"),
        ("model=fit&target_level=40", "target_level", "no_formula"),
        ("model=fit&leagues=great", "leagues", "no_formula"),
    ] {
        for body in [
            r#"{"species": "Pidgey", "cp": 388}"#,
            "species,cp\nPidgey,388\n",
        ] {
            let problem = app
                .post_prediction(query, body)
                .assert_problem(422, "invalid_parameter");
            assert_eq!(
                [&problem["field"], &problem["params"]["reason"]],
                [field, reason],
                "{query}"
            );
        }
    }
}

#[test]
fn lists_matches_of_corrected_species() {
    let app = TestApp::start_default();
    let rebalanced_rows = (10..20).map(|cp| format!("Pidgey,{},{}\n", 20 * cp, 50 * cp));
    app.train_model(
        "preset=calibrated&name=mine",
        format!("species,cp,cp_new\n{}", rebalanced_rows.collect::<String>()),
    );
    let predictions = app.predict_rows(
        "model=mine&include=matches",
        "species,cp\nPidgey,300\nZubat,300\n",
    );
    assert_eq!(
        collect_field(&predictions, "source"),
        json!(["regression", "formula"])
    );
    for prediction in predictions {
        assert!(as_f64(&prediction["matches"]["count"]) > 1.0);
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn matches_ranks_and_costs_of_poke_genie() {
    let app = TestApp::start_default();
    let export = read_reference("scans/poke-genie-export.csv");
    let predictions = app.predict_rows("leagues=great,ultra,little", &export);
    let (mut ranks, mut costs) = (Vec::new(), Vec::new());
    for (row, prediction) in parse_csv(&export).iter().zip(&predictions) {
        for (league, suffix) in [("great", "G"), ("ultra", "U"), ("little", "L")] {
            let get_cell = |header: &str| as_str(&row[format!("{header} ({suffix})")]);
            let evolutions = prediction.get("evolutions").map_or(&[][..], as_array);
            let has_name = |it: &Value| {
                as_str(&it["name"])
                    .split(" (")
                    .next()
                    .unwrap()
                    .ends_with(get_cell("Name"))
            };
            // The export has no form for Burmy, and labels the values of every Wormadam "Plant".
            let has_form = |it: &Value| match get_cell("Form") {
                "" | "Normal" | "Plant" | "Midday" => true,
                form => as_str(&it["species"]).contains(&form.to_lowercase()[..3]),
            };
            let evolutions =
                Vec::from_iter(evolutions.iter().filter(|it| has_name(it) && has_form(it)));
            let has_rank = row["Atk IV"] != "" && !get_cell("Rank #").is_empty();
            if !has_rank || get_cell("Sha/Pur") == "2" || evolutions.is_empty() {
                continue;
            }
            let is_equal = |key: &str, header| {
                let expected: u64 = get_cell(header).parse().unwrap();
                evolutions
                    .iter()
                    .any(|it| it["leagues"][league][key]["estimate"] == expected)
            };
            ranks.push(is_equal("rank", "Rank #"));
            costs
                .extend((row["Shadow/Purified"] == "0").then(|| is_equal("stardust", "Dust Cost")));
        }
    }
    for (name, results) in [("ranks", ranks), ("costs", costs)] {
        let equal_count = results.iter().filter(|&&is_equal| is_equal).count();
        println!("{name}: {equal_count} of {} are equal", results.len());
        assert!(results.len() > 1000 && equal_count as f64 >= 0.995 * results.len() as f64);
    }
}
