//! Parsing of single prediction requests.

use serde_json::json;

use crate::harness::*;

#[test]
fn ignores_key_order_number_format_nulls_and_extra_fields() {
    let app = TestApp::start_default();
    let expected = app
        .post_prediction("", r#"{"species": "Pidgey", "cp": 388}"#)
        .assert_json(200);
    for request in [
        r#"{"cp": 388.0, "species": "Pidgey"}"#,
        r#"{"species": "Pidgey", "cp": "388", "hp": null, "stardust": "", "lucky": false}"#,
        r#"{"species": "Pidgey", "cp": 388, "weight": 2.31, "cp_new": 700, "notes": {"a": []}}"#,
    ] {
        assert_eq!(app.post_prediction("", request).assert_json(200), expected);
    }
}

#[test]
fn warns_of_misspelled_field() {
    let prediction = TestApp::start_default()
        .post_prediction("", json!({"species": "Pidgey", "cp": 388, "hpp": 80}))
        .assert_json(200);
    assert_detail_contains(
        get_warning(&prediction, "ignored_field"),
        &["`hpp`", "`hp`"],
    );
}

#[test]
fn rejects_invalid_value_with_field_name() {
    let app = TestApp::start_default();
    app.train_model("preset=linear&name=line", TRAINING_CSV);
    for model in ["model=game", "model=line"] {
        for cp in [
            json!(1e308),
            json!(-5),
            json!(9),
            json!("many"),
            json!([388]),
        ] {
            assert_eq!(
                app.post_prediction(model, json!({"cp": cp}))
                    .assert_problem(422, "invalid_value")["field"],
                "cp"
            );
        }
        assert_eq!(
            app.post_prediction(model, json!({"species": "Pidgey"}))
                .assert_problem(422, "missing_input")["field"],
            "cp"
        );
    }
    assert_eq!(
        app.post_prediction("", json!({"cp": 388}))
            .assert_problem(422, "missing_input")["field"],
        "species"
    );
    for (field, value) in [
        ("level", json!(20.25)),
        ("level", json!(52)),
        ("attack_iv", json!(16)),
        ("stars", json!(5)),
        ("gender", json!("both")),
        ("lucky", json!("very")),
    ] {
        let problem = app
            .post_prediction("", json!({"species": "Pidgey", "cp": 388, field: value}))
            .assert_problem(422, "invalid_value");
        assert_eq!(problem["field"], field);
    }
    app.post_prediction("", r#"{"species": "Pidgey""#)
        .assert_problem(400, "invalid_json");
}

#[test]
fn selects_model_from_query_or_body() {
    let app = TestApp::start_default();
    let id = app.train_model("name=july", TRAINING_CSV)["id"].clone();
    let predict = |query, model| {
        app.post_prediction(
            query,
            json!({"species": "Pidgey", "cp": 200, "model": model}),
        )
    };
    assert_eq!(predict("model=july", None).assert_json(200)["model"], id);
    assert_eq!(predict("", Some("july")).assert_json(200)["model"], id);
    assert_eq!(
        predict("model=default", None).assert_json(200)["model"],
        "game"
    );
    let both = predict("model=game", Some("july")).assert_json(200);
    assert_eq!(both["model"], "game");
    get_warning(&both, "ignored_field");
    predict("", Some("june")).assert_problem(404, "model_not_found");
}

#[test]
fn returns_names_in_requested_language() {
    let app = TestApp::start_default();
    for (path, accepted, name) in [
        ("/predict", "nl, de-AT;q=0.8, en;q=0.5", "Taubsi"),
        ("/predict?lang=zh-Hans", "de", "波波"),
        ("/predict", "nl", "Pidgey"),
    ] {
        let request = app
            .build_anonymous_request(reqwest::Method::POST, path)
            .header("accept-language", accepted);
        assert_eq!(
            request
                .json(&build_max_iv_request("Pidgey", 388))
                .send_request()
                .assert_json(200)["name"],
            name
        );
    }
}

#[test]
fn applies_purified_candy_discount_to_each_step() {
    let app = TestApp::start_default();
    app.train_model("preset=species&name=m", TRAINING_CSV);
    for (model, candies) in [("model=game", json!([10, 55])), ("model=m", json!([10]))] {
        for request in [
            json!({"species": "Pidgey", "cp": 388, "purified": true}),
            json!({"species": "Purified Pidgey", "cp": 388, "evolves_to": "Purified Pidgeotto"}),
            json!({"species": "Pidgey (Purified)", "cp": 388}),
            json!({"species": "ポッポ\u{3000}Purified", "cp": 388}),
            json!({"species": "purified-pidgey", "cp": 388}),
            json!({"species": "Pidgey", "form": "Purified", "cp": 388}),
        ] {
            let prediction = app.post_prediction(model, request).assert_json(200);
            assert_eq!(prediction["candy"], 10);
            assert_eq!(
                collect_field(as_array(&prediction["evolutions"]), "candy"),
                candies
            );
            let gain = as_f64(&prediction["predicted_cp"]) - 388.0;
            assert_near(&prediction["cp_per_candy"], gain / 10.0, 1e-9);
        }
    }
}

#[test]
fn rejects_rows_under_data_key() {
    let request = json!({"data": [{"species": "Pidgey", "cp": 388}]});
    assert_detail_contains(
        &TestApp::start_default()
            .post_prediction("", request)
            .assert_json(422),
        &["data"],
    );
}
