//! Request formats and responses of `POST /train`.

use serde_json::json;

use crate::harness::*;

#[test]
fn trains_retrievable_model_from_csv() {
    let app = TestApp::start_default();
    let response = app.send_post("/train?preset=species&name=july", TRAINING_CSV);
    let model = response.assert_json(201);
    assert_fields(
        &model,
        &json!({
            "name": "july", "kind": "fit", "is_default": false, "preset": "species",
            "inputs": ["species", "cp"], "rows": {"used": 12, "skipped": 0, "outliers": 0}, "warnings": [],
        }),
    );
    as_str(&model["created_at"])
        .parse::<jiff::Timestamp>()
        .unwrap();
    assert!(model["errors"]["test"].is_null());
    assert_near(get_coefficient(&model, Some("pidgey"), "cp"), 1.9, 0.01);
    assert_eq!(
        app.send_get(response.get_header("location"))
            .assert_json(200),
        model
    );

    let prediction = app.send_post(
        as_str(&model["predict_url"]),
        json!({"species": "Pidgey", "cp": 200}),
    );
    assert_fields(
        &prediction.assert_json(200),
        &json!({"model": model["id"], "predicted_cp": 380}),
    );
    assert_eq!(app.send_get("/models").assert_json(200)["default"], "game");
}

#[test]
fn trains_same_model_from_json_multipart_and_csv() {
    let app = TestApp::start_default();
    let expected = app.train_model("preset=species", TRAINING_CSV);
    let spec = json!({"preset": "species"});
    let post_with_content_type = |content_type: &str, body: String| {
        let request = app.build_authorized_request(reqwest::Method::POST, "/train?preset=species");
        request
            .header("content-type", content_type)
            .body(body)
            .send_request()
    };
    let json = json!({"spec": spec, "data": parse_csv(TRAINING_CSV)});
    for response in [
        app.send_post("/train", format!("\n {json}")),
        app.send_post("/train?preset=species", json!(parse_csv(TRAINING_CSV))),
        app.post_multipart(
            "/train",
            &[
                ("spec", &spec.to_string()),
                ("test", ""),
                ("data", TRAINING_CSV),
            ],
        ),
        post_with_content_type("application/json; charset=utf-8", json.to_string()),
        post_with_content_type("application/x-www-form-urlencoded", TRAINING_CSV.into()),
        post_with_content_type("text/csv", format!("[July]\n{TRAINING_CSV}")),
    ] {
        assert_eq!(
            response.assert_json(201)["coefficients"],
            expected["coefficients"]
        );
    }
}

#[test]
fn applies_query_over_spec_over_preset() {
    let app = TestApp::start_default();
    let spec = json!({"preset": "linear", "lambda": 5, "standardize": true, "intercept": false});
    let model = app
        .post_training(
            "preset=species&lambda=2&standardize=false",
            TRAINING_CSV,
            &spec,
        )
        .assert_json(201);
    assert_fields(
        &model["spec"],
        &json!({
            "group_by": ["species"], "lambda": 2.0, "standardize": false, "intercept": false,
        }),
    );
}

#[test]
fn uses_defaults_for_spec_with_terms_and_auto_without() {
    let app = TestApp::start_default();
    let model = app
        .post_training("", TRAINING_CSV, &json!({"shared": {"cp": 2}}))
        .assert_json(201);
    assert!(model["preset"].is_null());
    assert_eq!(
        model["spec"],
        json!({
            "target": "cp_new", "group_by": [], "per_group": {}, "shared": {"cp": 2}, "intercept": true,
            "lambda": 0.0, "standardize": true, "solver": {"method": "exact"}, "columns": {},
            "outliers": "drop",
        })
    );
    assert_eq!(
        collect_field(as_array(&model["coefficients"]), "term"),
        json!(["intercept", "cp", "cp^2"])
    );
    assert_eq!(
        app.post_training("", TRAINING_CSV, &json!({"lambda": 0}))
            .assert_json(201)["preset"],
        "calibrated"
    );
}

#[test]
fn rejects_reserved_or_invalid_name() {
    let app = TestApp::start_default();
    let id = app.train_model("", TRAINING_CSV)["id"].clone();
    for name in ["default", "game", "Game-2016", as_str(&id), "a/b", ""] {
        let problem = app
            .send_post(&format!("/train?name={name}"), TRAINING_CSV)
            .assert_problem(422, "invalid_parameter");
        assert_eq!(problem["field"], "name");
    }
    assert_eq!(app.count_stored_models(), 1);
}

#[test]
fn reports_cause_and_stores_nothing_on_failure() {
    let app = TestApp::start_default();
    for (spec, field) in [
        (json!({"preset": "septic"}), "preset"),
        (json!({"lamda": 1}), "lamda"),
        (json!({"lambda": -1}), "lambda"),
        (json!({"shared": {"cp": 99}}), "shared"),
        (json!({"solver": {"method": "newton"}}), "solver"),
    ] {
        let problem = app
            .post_training("", TRAINING_CSV, &spec)
            .assert_problem(422, "invalid_spec");
        assert!(as_str(&problem["field"]).starts_with(field), "{problem}");
    }
    app.send_post("/train", "")
        .assert_problem(400, "unreadable_file");
    app.send_post("/train", r#"{"data": ["#)
        .assert_problem(400, "invalid_json");
    app.send_post("/train", "{}")
        .assert_problem(422, "invalid_rows");
    app.send_post("/train", "cp,cp_new\n")
        .assert_problem(422, "too_few_rows");
    app.send_post("/train?lambda=much", TRAINING_CSV)
        .assert_problem(422, "invalid_parameter");
    assert_detail_contains(
        &app.post_multipart("/train", &[("file", TRAINING_CSV)])
            .assert_problem(422, "invalid_rows"),
        &["`file`", "`data`"],
    );
    assert_eq!(app.count_stored_models(), 0);
}

#[test]
fn suggests_data_binary_for_csv_without_newlines() {
    let app = TestApp::start_default();
    for csv in [TRAINING_CSV.to_owned(), simulate_csv(400, 4, 1)] {
        for path in ["/train", "/predict", "/models/game/evaluate"] {
            let problem = app
                .send_post(path, csv.replace('\n', ""))
                .assert_problem(422, "invalid_rows");
            assert_detail_contains(&problem, &["--data-binary"]);
        }
    }
}

#[test]
fn accepts_three_megabyte_upload() {
    let row = |index: usize| {
        format!(
            "Pidgey,{},{},{}\n",
            10 + index % 500,
            20 + index % 500 * 2,
            "x".repeat(300)
        )
    };
    let csv = format!(
        "species,cp,cp_new,notes\n{}",
        (0..10_000).map(row).collect::<String>()
    );
    assert!(csv.len() > 3_000_000);
    let app = TestApp::start_default();
    assert_eq!(
        app.train_model("preset=species", &csv)["rows"]["used"],
        10_000
    );
    assert_eq!(
        app.post_training("", &csv, &json!({"preset": "species"}))
            .assert_json(201)["rows"]["used"],
        10_000
    );
}
