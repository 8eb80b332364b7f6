//! Predictions of the built-in models.

use serde_json::json;

use crate::harness::*;

#[test]
fn returns_exact_prediction_for_known_level_and_ivs() {
    let prediction = TestApp::start_default()
        .post_prediction("", build_max_iv_request("Pidgey", 388))
        .assert_json(200);
    assert_eq!(
        prediction,
        json!({
            "model": "game", "species": "pidgey", "name": "Pidgey", "family": "pidgey", "cp": 388,
            "evolves_to": "pidgeotto", "predicted_cp": 682, "low": 682, "high": 682, "coverage": 1.0,
            "candy": 12, "cp_per_candy": 24.5,
            "evolutions": [
                {"species": "pidgeotto", "name": "Pidgeotto", "stage": 1, "predicted_cp": 682, "low": 682, "high": 682, "candy": 12, "cp_per_candy": 24.5},
                {"species": "pidgeot", "name": "Pidgeot", "stage": 2, "predicted_cp": 1216, "low": 1216, "high": 1216, "candy": 62, "cp_per_candy": 13.4},
            ],
            "warnings": [],
        })
    );
}

#[test]
fn returns_all_branches_or_requested_one() {
    let app = TestApp::start_default();
    let prediction = app
        .post_prediction("", build_max_iv_request("Eevee", 612))
        .assert_json(200);
    assert_fields(
        &prediction,
        &json!({"evolves_to": null, "predicted_cp": 1720, "low": 1221, "high": 1811, "candy": 25}),
    );
    let branches = as_array(&prediction["evolutions"])
        .iter()
        .map(|it| (as_str(&it["species"]), it["predicted_cp"].clone()));
    assert_eq!(
        branches.collect::<serde_json::Value>(),
        json!({
            "vaporeon": 1779, "jolteon": 1650, "flareon": 1730, "espeon": 1811,
            "umbreon": 1221, "leafeon": 1682, "glaceon": 1786, "sylveon": 1753,
        })
    );
    let predict = |evolves_to: &str| {
        app.post_prediction(
            "",
            merge_objects(
                build_max_iv_request("Eevee", 612),
                &json!({"evolves_to": evolves_to}),
            ),
        )
    };
    assert_fields(
        &predict("Aquana").assert_json(200),
        &json!({"evolves_to": "vaporeon", "low": 1779, "high": 1779}),
    );
    assert_detail_contains(
        &predict("Raichu").assert_problem(422, "impossible_evolution"),
        &["Vaporeon"],
    );
}

#[test]
fn bounds_range_by_all_matching_candidates() {
    let app = TestApp::start_default();
    for (request, low, high) in [
        (json!({"species": "Pidgey", "cp": 388}), 682, 737),
        (
            json!({"species": "Pidgey", "cp": 388, "stars": 4}),
            682,
            682,
        ),
        (json!({"species": "Squirtle", "cp": 612}), 966, 1017),
        (json!({"species": "Bulbasaur", "cp": 14}), 21, 23),
        (json!({"species": "Magikarp", "cp": 10, "hp": 10}), 41, 47),
        (
            json!({"species": "Starly", "cp": 96, "hp": 42, "level": 6, "attack_iv": 0, "defense_iv": 8, "stamina_iv": 11}),
            185,
            185,
        ),
        (
            merge_objects(
                build_max_iv_request("Slakoth", 1133),
                &json!({"level": 50, "evolves_to": "slaking"}),
            ),
            5010,
            5010,
        ),
    ] {
        assert_fields(
            &app.post_prediction("", request).assert_json(200),
            &json!({"low": low, "high": high}),
        );
    }
}

#[test]
fn accepts_both_roundings_of_boundary_cp_at_half_level() {
    let app = TestApp::start_default();
    for cp in [1500, 1501] {
        let request = json!({"species": "Pawniard", "cp": cp, "level": 49.5, "attack_iv": 4, "defense_iv": 15, "stamina_iv": 14});
        assert_eq!(
            app.post_prediction("", request).assert_json(200)["evolves_to"],
            "bisharp"
        );
    }
}

#[test]
fn resolves_name_and_form_spellings() {
    let app = TestApp::start_default();
    for (request, evolves_to, cp) in [
        (build_max_iv_request("Nidoran♀", 466), "nidorina", 748),
        (build_max_iv_request("Nidoran♂", 491), "nidorino", 796),
        (
            merge_objects(
                build_max_iv_request("Nidoran", 466),
                &json!({"gender": "female"}),
            ),
            "nidorina",
            748,
        ),
        (build_max_iv_request("Flabébé", 607), "floette", 875),
        (build_max_iv_request(" flabebe", 607), "floette", 875),
        (build_max_iv_request("ＰＩＤＧＥＹ", 388), "pidgeotto", 682),
        (build_max_iv_request("Meowth", 427), "persian", 965),
        (
            build_max_iv_request("Alolan Meowth", 455),
            "persian-alola",
            1012,
        ),
        (
            build_max_iv_request("meowth-alola", 455),
            "persian-alola",
            1012,
        ),
        (
            merge_objects(
                build_max_iv_request("Meowth", 591),
                &json!({"form": "Galar"}),
            ),
            "perrserker",
            1363,
        ),
    ] {
        assert_fields(
            &app.post_prediction("", request).assert_json(200),
            &json!({"evolves_to": evolves_to, "predicted_cp": cp}),
        );
    }
    for name in ["妙蛙种子", "Bisasam", "フシギダネ"] {
        assert_eq!(
            app.post_prediction("", json!({"species": name, "cp": 500}))
                .assert_json(200)["species"],
            "bulbasaur"
        );
    }
}

#[test]
fn suggests_species_for_unknown_or_ambiguous_name() {
    let app = TestApp::start_default();
    let predict = |name: &str, form: Option<&str>| {
        app.post_prediction("", json!({"species": name, "form": form, "cp": 400}))
    };
    let problem = predict("Pidgy", None).assert_problem(422, "unknown_species");
    assert_eq!(
        problem["suggestions"][0],
        json!({"id": "pidgey", "name": "Pidgey"})
    );
    let problem = predict("Nidoran", None).assert_problem(422, "ambiguous_species");
    assert_eq!(
        collect_field(as_array(&problem["suggestions"]), "id"),
        json!(["nidoran-f", "nidoran-m"])
    );
    for form in ["Hisui", "64"] {
        assert_detail_contains(
            &predict("Meowth", Some(form)).assert_problem(422, "unknown_form"),
            &["meowth-alola"],
        );
    }
}

#[test]
fn selects_tyrogue_branch_by_highest_iv() {
    let request = merge_objects(
        build_max_iv_request("Tyrogue", 246),
        &json!({"defense_iv": 3, "stamina_iv": 3}),
    );
    let prediction = TestApp::start_default()
        .post_prediction("", request)
        .assert_json(200);
    assert_eq!(prediction["predicted_cp"], 1368);
    assert_eq!(
        collect_field(as_array(&prediction["evolutions"]), "species"),
        json!(["hitmonlee"])
    );
}

#[test]
fn rejects_species_or_gender_without_evolution() {
    let app = TestApp::start_default();
    for request in [
        json!({"species": "Pidgeot", "cp": 900}),
        json!({"species": "Combee", "cp": 200, "gender": "male"}),
    ] {
        assert_detail_contains(
            &app.post_prediction("", &request)
                .assert_problem(422, "final_form"),
            &[as_str(&request["species"])],
        );
    }
}

#[test]
fn applies_lucky_shadow_and_purified_stardust_factors() {
    let app = TestApp::start_default();
    let predict = |inputs| {
        app.post_prediction(
            "",
            merge_objects(build_max_iv_request("Pidgey", 388), &inputs),
        )
    };
    for inputs in [
        json!({"stardust": 2500}),
        json!({"stardust": 1250, "lucky": true}),
        json!({"stardust": 2250, "purified": true}),
        json!({"stardust": 3001, "shadow": true}),
    ] {
        assert_eq!(predict(inputs).assert_json(200)["predicted_cp"], 682);
    }
    assert_eq!(
        predict(json!({"stardust": 1250})).assert_problem(422, "impossible_clues")["field"],
        "stardust"
    );
}

#[test]
fn suggests_other_game_version_or_form_for_impossible_inputs() {
    let app = TestApp::start_default();
    let old = json!({"species": "Pidgey", "cp": 384, "hp": 56});
    assert_detail_contains(
        &app.post_prediction("", &old)
            .assert_problem(422, "impossible_clues"),
        &["74", "90", "game-2016"],
    );
    assert_eq!(
        app.post_prediction("model=game-2016", &old)
            .assert_json(200)["model"],
        "game-2016"
    );
    assert_detail_contains(
        &app.post_prediction("", build_max_iv_request("Meowth", 591))
            .assert_problem(422, "impossible_clues"),
        &["meowth-galar"],
    );
}

#[test]
fn limits_2016_model_to_151_species_and_40_levels() {
    let app = TestApp::start_default();
    app.post_prediction("model=game-2016", json!({"species": "Starly", "cp": 96}))
        .assert_problem(422, "not_in_model");
    app.post_prediction(
        "model=game-2016",
        json!({"species": "Pidgey", "cp": 600, "level": 41}),
    )
    .assert_problem(422, "impossible_clues");
}

#[test]
fn returns_null_cp_per_candy_for_zero_candy() {
    let prediction = TestApp::start_default()
        .post_prediction("", json!({"species": "Gimmighoul", "cp": 500}))
        .assert_json(200);
    assert_fields(&prediction, &json!({"candy": 0, "cp_per_candy": null}));
    assert_eq!(prediction["evolutions"][0]["item"], "gimmighoul-coin");
}
