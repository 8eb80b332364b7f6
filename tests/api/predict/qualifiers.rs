//! Qualifiers in `evolves_to`, and keys of a row, that cannot apply.

use serde_json::json;

use crate::harness::*;

#[test]
fn warns_of_shadow_target_if_result_is_not_shadow() {
    let app = TestApp::start_default();
    for (species, evolves_to, warning_count) in [
        ("Machop", "Shadow Machamp", 1),
        ("Purified Machop", "Shadow Machamp", 1),
        ("Shadow Machop", "Shadow Machamp", 0),
        ("Shadow Machop", "Purified Machamp", 0),
        ("Purified Machop", "Purified Machamp", 0),
        ("Shadow Machop", "Machamp", 0),
    ] {
        let request = json!({"species": species, "cp": 279, "evolves_to": evolves_to});
        let prediction = app.post_prediction("", &request).assert_json(200);
        let warnings = filter_warnings(&prediction, "ignored_field");
        assert_eq!(warnings.len(), warning_count, "{request}");
        for warning in warnings {
            assert_eq!(warning["field"], "evolves_to");
            assert_fields(
                &warning["params"],
                &json!({"reason": "inapplicable_shadow", "value": evolves_to}),
            );
        }
    }
}

#[test]
fn rejects_or_warns_of_target_that_contradicts_purification() {
    let app = TestApp::start_default();
    let request = json!({"species": "Machop", "cp": 279, "evolves_to": "Purified Machamp"});
    let problem = app
        .post_prediction("", request)
        .assert_problem(422, "invalid_value");
    assert_eq!(problem["params"]["reason"], "not_shadow");
    let request = json!({"species": "Shadow Machop", "cp": 279, "evolves_to": "Shadow Machamp"});
    let prediction = app.post_prediction("purify=true", request).assert_json(200);
    assert_eq!(
        get_warning(&prediction, "ignored_field")["params"]["reason"],
        "inapplicable_shadow"
    );
}

#[test]
fn checks_variant_of_evolution_against_each_rows_flag() {
    let csv =
        "species,cp,shadow,evolves_to\nMachop,279,1,Shadow Machamp\nMachop,279,0,Shadow Machamp\n";
    let predictions = TestApp::start_default().predict_rows("", csv);
    let warning_counts = predictions
        .iter()
        .map(|it| filter_warnings(it, "ignored_field").len());
    assert_eq!(Vec::from_iter(warning_counts), [0, 1]);
}

#[test]
fn rejects_gender_that_evolution_cannot_have() {
    let app = TestApp::start_default();
    let predict = |species: &str, evolves_to: &str| {
        app.post_prediction(
            "",
            json!({"species": species, "cp": 279, "evolves_to": evolves_to}),
        )
    };
    predict("Machop ♂", "Machamp ♀").assert_problem(422, "invalid_value");
    predict("Ralts", "Female Gallade").assert_problem(422, "impossible_evolution");
    assert_eq!(
        predict("Ralts", "Male Gallade").assert_json(200)["evolves_to"],
        "gallade"
    );
}

#[test]
fn warns_of_query_parameter_in_row() {
    let request = json!({"species": "Machop", "cp": 279, "iv_floor": 10});
    let prediction = TestApp::start_default()
        .post_prediction("", request)
        .assert_json(200);
    assert_fields(
        &get_warning(&prediction, "ignored_field")["params"],
        &json!({"reason": "query_parameter", "key": "iv_floor"}),
    );
}
