//! `include=current,mega`, `purify`, IVs without a CP, league rules and `best_rank`.

use serde_json::{Value, json};

use crate::harness::*;

fn build_request(species: &str, [attack, defense, stamina]: [u8; 3], other: &Value) -> Value {
    let request = json!({"species": species, "attack_iv": attack, "defense_iv": defense, "stamina_iv": stamina});
    merge_objects(request, other)
}

fn list_species(prediction: &Value) -> Value {
    collect_field(as_array(&prediction["evolutions"]), "species")
}

#[test]
fn lists_current_form_first_and_selects_it_only_if_final() {
    let app = TestApp::start_default();
    for query in ["include=current", "include=current&evolves_to=strongest"] {
        let rows = app.predict_rows(
            query,
            "species,cp\nMedicham,1000\nMeditite,300\nMedicham,9000\n",
        );
        assert_fields(
            &rows[0],
            &json!({"evolves_to": "medicham", "predicted_cp": 1000, "low": 1000, "high": 1000, "candy": 0}),
        );
        assert_eq!(rows[1]["evolves_to"], "medicham");
        assert_fields(
            &rows[1]["evolutions"][0],
            &json!({"species": "meditite", "stage": 0, "candy": 0, "predicted_cp": 300}),
        );
        assert_eq!(rows[2]["error"]["code"], "impossible_clues");
    }
}

#[test]
fn purifies_by_field_query_or_target() {
    let app = TestApp::start_default();
    let machop = build_request(
        "Shadow Machop",
        [13; 3],
        &json!({"cp": 279, "level": 8, "evolves_to": "Machamp"}),
    );
    let expected = json!({"cp": 279, "predicted_cp": 2183, "candy": 112, "purification": {"stardust": 3000, "candy": 3}});
    for (query, fields) in [
        ("purify=true", json!({})),
        ("", json!({"purify": true})),
        ("", json!({"evolves_to": "Purified Machamp"})),
    ] {
        let prediction = app.post_prediction(query, merge_objects(machop.clone(), &fields));
        assert_fields(&prediction.assert_json(200), &expected);
    }
    let csv = "species,cp,purify\nShadow Machop,279,true\nShadow Machop,279,\nMachop,279,true\n";
    let rows = parse_csv(&app.post_prediction("", csv).text);
    assert_eq!(
        collect_field(&rows, "purification_candy"),
        json!(["3", "", ""])
    );
    assert_ne!(rows[2]["error"], "");

    let csv = "species,cp,purify\nShadow Machop,279,false\nShadow Machop,279,\n";
    let rows = parse_csv(&app.post_prediction("purify=true", csv).text);
    assert_eq!(collect_field(&rows, "purification_candy"), json!(["", "3"]));

    let ordinary = json!({"species": "Machop", "cp": 279});
    assert_eq!(
        app.post_prediction("purify=true", &ordinary)
            .assert_json(200),
        app.post_prediction("", &ordinary).assert_json(200)
    );
    for fields in [
        json!({"purify": true}),
        json!({"evolves_to": "Purified Machamp"}),
    ] {
        let response = app.post_prediction("", merge_objects(ordinary.clone(), &fields));
        assert_eq!(
            response.assert_problem(422, "invalid_value")["params"]["reason"],
            "not_shadow"
        );
    }
}

#[test]
fn lists_megas_and_selects_one_only_by_name() {
    let app = TestApp::start_default();
    let predict = |query, fields| {
        let request = build_request("Charmander", [15; 3], &json!({"level": 20}));
        app.post_prediction(query, merge_objects(request, &fields))
    };
    let listed =
        predict("include=mega&evolves_to=strongest&leagues=great", json!({})).assert_json(200);
    assert_fields(&listed, &json!({"cp": 560, "evolves_to": "charizard"}));
    assert_fields(
        &listed["evolutions"][3],
        &json!({"species": "charizard-mega-y", "stage": 2, "candy": 125, "mega_energy": 200}),
    );
    assert!(listed["evolutions"][3].get("leagues").is_none());
    let named = predict("", json!({"evolves_to": "Mega Charizard Y"})).assert_json(200);
    assert_eq!(named["predicted_cp"], 2546);

    let shadow = predict("include=mega", json!({"shadow": true})).assert_json(200);
    assert_eq!(list_species(&shadow), json!(["charmeleon", "charizard"]));
    let problem = predict(
        "",
        json!({"shadow": true, "evolves_to": "Mega Charizard Y"}),
    )
    .assert_problem(422, "impossible_evolution");
    assert_eq!(problem["params"]["reason"], "shadow_mega");
}

#[test]
fn ranks_ivs_without_cp_under_league_rules() {
    let app = TestApp::start_default();
    for (rules, species, ivs, rank) in [
        ("max_level=40", "Medicham", [15; 3], 1),
        ("max_level=50", "Medicham", [15; 3], 520),
        ("iv_floor=10", "Azumarill", [10, 15, 15], 14),
    ] {
        let query = format!("include=current&leagues=great&{rules}");
        let prediction = app
            .post_prediction(&query, build_request(species, ivs, &json!({})))
            .assert_json(200);
        assert_eq!(prediction["cp"], json!(null));
        let entry = &prediction["evolutions"][0]["leagues"]["great"];
        assert_eq!(
            entry["rank"],
            json!({"estimate": rank, "low": rank, "high": rank})
        );
    }
    let pidgey = json!({"species": "Pidgey", "cp": 100});
    let levels = ["", "40"].map(|level| {
        let query = format!("leagues=master&fields=master_level&max_level={level}");
        app.post_prediction(&query, &pidgey).assert_json(200)["master_level"].take()
    });
    assert_eq!(levels, [50, 40]);
    for query in [
        "max_level=39&leagues=great",
        "max_level=51&leagues=great",
        "iv_floor=16&leagues=great",
        "max_level=40",
        "iv_floor=10",
        "evolves_to=best_rank",
    ] {
        let problem = app
            .post_prediction(query, &pidgey)
            .assert_problem(422, "invalid_parameter");
        assert!(query.starts_with(problem["field"].as_str().unwrap()));
    }
}

#[test]
fn sorts_csv_without_cp_by_cap_and_rank() {
    let app = TestApp::start_default();
    let csv =
        "species,attack_iv,defense_iv,stamina_iv,level\nCaterpie,15,15,15,5\nMarill,10,15,15,5\n";
    let query = "leagues=great&sort=rank";
    let rows = parse_csv(&app.post_prediction(query, csv).text);
    assert_eq!(collect_field(&rows, "row"), json!(["2", "1"]));
    assert_eq!(
        collect_field(&rows, "great_reaches_cap"),
        json!(["true", "false"])
    );

    let rows = app.predict_rows("leagues=great&include=current&evolves_to=best_rank", csv);
    assert_eq!(
        collect_field(&rows, "evolves_to"),
        json!(["butterfree", "azumarill"])
    );
    let request = json!({"species": "Marill", "cp": 100, "evolves_to": "best_rank"});
    assert_eq!(
        app.post_prediction("leagues=great", &request)
            .assert_json(200)["evolves_to"],
        "azumarill"
    );
    app.post_prediction("", &request)
        .assert_problem(422, "invalid_value");
}

#[test]
fn selects_no_dominated_or_improbable_rank() {
    let app = TestApp::start_default();
    let machop = json!({"species": "Machop", "cp": 620});
    for (league, expected) in [("great", "machoke"), ("master", "machamp")] {
        let query = format!("leagues={league}&include=current&evolves_to=best_rank");
        let prediction = app.post_prediction(&query, &machop).assert_json(200);
        assert_eq!(prediction["evolves_to"], expected);
    }
}

#[test]
fn omits_leagues_of_current_mega() {
    let request = json!({"species": "Charizard Mega Y", "cp": 1400});
    let response =
        TestApp::start_default().post_prediction("leagues=great&include=current", &request);
    let current = &response.assert_json(200)["evolutions"][0];
    assert_eq!(current["species"], "charizard-mega-y");
    assert!(current.get("leagues").is_none());
}

#[test]
fn falls_back_from_default_regression_and_follows_corrections() {
    let app = TestApp::start_default();
    let rows = String::from_iter((10..20).map(|cp| format!("Pidgey,{},{}\n", 20 * cp, 50 * cp)));
    let rows = format!("species,cp,cp_new\n{rows}");
    app.train_model("preset=species&activate=true", rows.clone());
    app.train_model("preset=calibrated&name=mine", rows);
    for request in [
        json!({"species": "Shadow Pidgey", "cp": 300, "purify": true}),
        json!({"species": "Shadow Pidgey", "cp": 300, "evolves_to": "Purified Pidgeotto"}),
        json!({"species": "Pidgey", "cp": 300, "evolves_to": "Mega Pidgeot"}),
        build_request("Pidgey", [15; 3], &json!({"level": 20})),
    ] {
        let [default, game, corrected] = ["", "model=game", "model=mine"]
            .map(|query| app.post_prediction(query, &request).assert_json(200));
        assert_eq!(default, game);
        assert!(
            as_f64(&corrected["predicted_cp"]) > 1.2 * as_f64(&game["predicted_cp"]),
            "{request}"
        );
    }
}

#[test]
fn suggests_mega_forms_and_include_current() {
    let app = TestApp::start_default();
    let request = json!({"species": "Charmander", "cp": 300, "evolves_to": "Mega Charizard"});
    let problem = app
        .post_prediction("", request)
        .assert_problem(422, "unknown_form");
    assert_eq!(
        problem["params"]["forms"],
        json!(["charizard", "charizard-mega-x", "charizard-mega-y"])
    );

    let request = json!({"species": "Pidgeot", "cp": 1296});
    let problem = app
        .post_prediction("", &request)
        .assert_problem(422, "final_form");
    assert!(as_str(&problem["detail"]).contains("`?include=current`"));
    app.post_prediction("include=current", &request)
        .assert_json(200);
}
