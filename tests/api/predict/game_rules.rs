//! The game's rules for costs, forms, genders and branches.

use serde_json::{Value, json};

use crate::harness::*;

/// Asserts that each request's prediction has the expected fields.
fn assert_predictions(cases: &Value) {
    let app = TestApp::start_default();
    for case in as_array(cases) {
        assert_fields(
            &app.post_prediction("", &case[0]).assert_json(200),
            &case[1],
        );
    }
}

#[test]
fn sets_no_iv_floor_for_purified() {
    assert_predictions(&json!([
        [{"species": "Machop", "cp": 829, "hp": 124, "level": 25, "purified": true}, {"low": 1345, "high": 1353}],
        [{"species": "Purified Zubat", "cp": 406, "attack_iv": 1, "defense_iv": 14, "stamina_iv": 15}, {"low": 1295, "high": 1295}],
    ]));
}

#[test]
fn applies_purified_and_trade_discounts_to_each_step() {
    assert_predictions(&json!([
        [{"species": "Timburr", "cp": 500, "purified": true}, {"candy": 22}],
        [{"species": "Pidove", "cp": 300, "purified": true}, {"candy": 9}],
        [{"species": "Boldore", "cp": 1000}, {"candy": 200}],
        [{"species": "Boldore", "cp": 1000, "traded": true}, {"candy": 0, "cp_per_candy": null}],
        [{"species": "Kadabra", "cp": 1176, "lucky": true}, {"candy": 0}],
        [{"species": "Abra", "cp": 500, "traded": true, "purified": true, "evolves_to": "Alakazam"}, {"candy": 22}],
        [{"species": "Pidgey", "cp": 388, "traded": true}, {"candy": 12}],
    ]));
}

#[test]
fn uses_gender_in_name() {
    let app = TestApp::start_default();
    for request in [
        json!({"species": "Combee♂", "cp": 200}),
        json!({"species": "Male Combee", "cp": 200}),
        json!({"species": "Shadow Salandit", "form": "Male", "cp": 200}),
    ] {
        app.post_prediction("", request)
            .assert_problem(422, "final_form");
    }
    let prediction = app.post_prediction("", json!({"species": "Espurr ♀", "cp": 300}));
    assert_eq!(prediction.assert_json(200)["evolves_to"], "meowstic-female");
    let conflict = app.post_prediction(
        "",
        json!({"species": "Combee♂", "gender": "female", "cp": 200}),
    );
    assert_eq!(
        conflict.assert_problem(422, "invalid_value")["field"],
        "gender"
    );
}

#[test]
fn covers_all_forms_if_none_is_ordinary() {
    assert_predictions(&json!([
        [{"species": "Pumpkaboo", "cp": 700}, {"low": 1318, "high": 1578, "evolves_to": null, "candy": 200}],
        [{"species": "pumpkaboo", "cp": 700, "evolves_to": "Gourgeist"}, {"low": 1318, "high": 1578}],
        [{"species": "Pumpkaboo", "form": "Small", "cp": 700}, {"low": 1318, "high": 1390}],
        [{"species": "pumpkaboo", "cp": 700, "evolves_to": "gourgeist"}, {"low": 1318, "high": 1390}],
        [{"species": "Pumpkaboo", "cp": 700, "evolves_to": "Gourgeist Super"}, {"species": "pumpkaboo-super", "high": 1578}],
        [{"species": "burmy", "cp": 200, "evolves_to": "wormadam-trash"}, {"species": "burmy-trash"}],
        [{"species": "Burmy♂", "cp": 200}, {"evolves_to": "mothim"}],
    ]));
    let burmy =
        TestApp::start_default().post_prediction("", json!({"species": "Burmy♀", "cp": 200}));
    assert_eq!(
        collect_field(as_array(&burmy.assert_json(200)["evolutions"]), "species"),
        json!(["wormadam", "wormadam-sandy", "wormadam-trash"])
    );
}

#[test]
fn resolves_stacked_qualifiers_and_pokedex_numbers() {
    assert_predictions(&json!([
        [{"species": "Alolan Shadow Vulpix", "cp": 400}, {"species": "vulpix-alola"}],
        [{"species": "Alolan Purified Vulpix", "cp": 400}, {"candy": 45}],
        [{"species": "#016", "cp": 388}, {"species": "pidgey"}],
    ]));
}

#[test]
fn applies_best_buddy_boost_and_suggests_omitted_flag() {
    let app = TestApp::start_default();
    let machop = json!({"species": "Machop", "cp": 767, "hp": 114, "stardust": 2500});
    let boosted = merge_objects(machop.clone(), &json!({"best_buddy": true}));
    assert_eq!(
        app.post_prediction("", boosted).assert_json(200)["predicted_cp"],
        1218
    );
    let cases = [
        (machop, "best_buddy"),
        (
            json!({"species": "Pidgey", "cp": 388, "stardust": 1250}),
            "lucky",
        ),
        (
            json!({"species": "Pidgey", "cp": 388, "stardust": 2250}),
            "purified",
        ),
    ];
    for (request, expected) in cases {
        let problem = app
            .post_prediction("", request)
            .assert_problem(422, "impossible_clues");
        assert_eq!(problem["params"]["would_fit"], expected);
    }
}

#[test]
fn predicts_event_only_branch_if_named() {
    let app = TestApp::start_default();
    let predict = |request: Value| app.post_prediction("", request).assert_json(200);
    let named = predict(json!({"species": "Koffing", "cp": 600, "evolves_to": "Galarian Weezing"}));
    assert_fields(
        &named,
        &json!({"evolves_to": "weezing-galar", "low": 1136, "high": 1206}),
    );
    assert_eq!(
        get_warning(&named, "event_only")["params"]["evolves_to"],
        "weezing-galar"
    );
    for evolves_to in [Value::Null, json!("Weezing"), json!("strongest")] {
        let plain = predict(json!({"species": "Koffing", "cp": 600, "evolves_to": evolves_to}));
        assert_eq!(
            collect_field(as_array(&plain["evolutions"]), "species"),
            json!(["weezing"])
        );
        assert_eq!(plain["warnings"], json!([]));
    }
}

#[test]
fn predicts_evolve_button_from_branches_without_requirements() {
    let app = TestApp::start_default();
    let gloom = app
        .post_prediction("", json!({"species": "Gloom", "cp": 900}))
        .assert_json(200);
    let [vileplume, bellossom] = [0, 1].map(|index| &gloom["evolutions"][index]);
    assert_fields(
        &gloom,
        &json!({"evolves_to": null, "predicted_cp": vileplume["predicted_cp"], "low": bellossom["low"], "high": vileplume["high"]}),
    );
    assert_eq!(
        bellossom["requirements"],
        json!([{"type": "item", "value": "sun-stone", "count": 1}])
    );
}

#[test]
fn suggests_species_that_sounds_alike() {
    let app = TestApp::start_default();
    for (name, expected) in [
        ("Evie", "eevee"),
        ("Bulbasore", "bulbasaur"),
        ("Geodood", "geodude"),
    ] {
        let response = app.post_prediction("", json!({"species": name, "cp": 300}));
        assert_eq!(
            response.assert_problem(422, "unknown_species")["suggestions"][0]["id"],
            expected
        );
    }
}

#[test]
fn describes_final_form_in_requested_language_with_alternatives() {
    let app = TestApp::start_default();
    let cases = [
        ("Tauboss", json!(["Tauboga", "Taubsi"])),
        ("Corasonn", json!(["Galar-Corasonn"])),
    ];
    for (name, expected) in cases {
        let response = app.post_prediction("lang=de", json!({"species": name, "cp": 500}));
        let problem = response.assert_problem(422, "final_form");
        assert_detail_contains(&problem, &[name]);
        assert_eq!(
            collect_field(as_array(&problem["suggestions"]), "name"),
            expected
        );
    }
}

#[test]
fn infers_default_form_from_evolves_to() {
    let app = TestApp::start_default();
    for (species, cp, evolves_to, low, high) in [
        ("Burmy", 250, "Plant Wormadam", 909, 1113),
        ("Pumpkaboo", 700, "Gourgeist (Small)", 1318, 1390),
    ] {
        let request = json!({"species": species, "cp": cp, "evolves_to": evolves_to});
        let prediction = app.post_prediction("", request).assert_json(200);
        assert_fields(&prediction, &json!({"low": low, "high": high}));
    }
}
