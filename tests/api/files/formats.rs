//! JSON Lines, gzipped files and undeclared encodings.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::harness::*;

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Posts `file` as the body and as a multipart part, and asserts that the statuses agree.
pub fn post_file(app: &TestApp, path: &str, file: &[u8]) -> TestResponse {
    let build_request = || app.build_authorized_request(Method::POST, path);
    let response = build_request()
        .multipart(Form::new().part("data", Part::bytes(file.to_vec())))
        .send_request();
    assert_eq!(
        build_request().body(file.to_vec()).send_request().status,
        response.status,
        "{}",
        response.text
    );
    response
}

#[test]
fn trains_and_evaluates_alike_in_every_format() {
    let app = TestApp::start_default();
    let rows = parse_csv(TRAINING_CSV);
    let lines: String = rows.iter().map(|row| format!("{row}\r\n")).collect();
    let model = app.train_model("preset=species&name=m", TRAINING_CSV);
    let evaluation = app.evaluate_model("m", TRAINING_CSV);
    let compressed =
        [TRAINING_CSV, &lines, &json!(rows).to_string()].map(|text| compress_gzip(text.as_bytes()));
    for file in compressed.iter().chain([&lines.into_bytes()]) {
        assert_eq!(
            post_file(&app, "/train?preset=species", file).assert_json(201)["coefficients"],
            model["coefficients"]
        );
        assert_eq!(
            post_file(&app, "/models/m/evaluate", file).assert_json(200)["errors"],
            evaluation["errors"]
        );
    }
    let response = post_file(&app, "/predict", &compressed[0]);
    assert_eq!(response.text, app.post_prediction("", TRAINING_CSV).text);
}

#[test]
fn responds_to_json_lines_with_json_lines() {
    let app = TestApp::start_default();
    let lines = "{\"species\": \"Pidgey\", \"cp\": 388}\n\n{\"species\": \"Pidgey\", \"cp\": 388,\n{\"species\": \"Weedle\", \"cp\": \"x\"}";
    let response = post_file(&app, "/predict", lines.as_bytes());
    assert_eq!(response.get_header("content-type"), "application/x-ndjson");
    let rows: Vec<Value> = response
        .text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!((rows.len(), &rows[0]["low"]), (3, &json!(682)));
    assert_fields(
        &rows[1]["error"],
        &json!({"code": "invalid_json", "line": 3}),
    );
    assert_fields(
        &rows[2]["error"],
        &json!({"code": "invalid_value", "line": 4}),
    );
    assert_eq!(app.predict_rows("", lines), rows);
    assert_eq!(
        app.send_post("/train", lines)
            .assert_problem(400, "invalid_json")["line"],
        3
    );

    let request = app
        .build_anonymous_request(Method::POST, "/predict")
        .header("content-type", "application/x-ndjson");
    let response = request.body(lines.lines().next().unwrap()).send_request();
    assert_eq!(response.assert_json(200), rows[0]);
}

#[test]
fn rejects_oversized_and_corrupt_gzip() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__PREDICTION_BYTES", 10_000)
        .start_server();
    let file = compress_gzip(format!("species,cp\n{}", "Pidgey,388\n".repeat(1000)).as_bytes());
    assert_eq!(
        post_file(&app, "/predict", &file).assert_problem(413, "too_large")["params"]["max"],
        10_000
    );
    post_file(&app, "/predict", &file[..30]).assert_problem(400, "unreadable_file");
}

#[test]
fn rejects_long_json_key() {
    let request = json!({"species": "Pidgey", "cp": 388, "é".repeat(600): 1});
    let problem = TestApp::start_default()
        .post_prediction("", request)
        .assert_problem(413, "too_large");
    assert_fields(
        &problem["params"],
        &json!({"reason": "key_bytes", "max": 1024}),
    );
}

#[test]
fn explains_how_to_save_windows_1252_file() {
    let app = TestApp::start_default();
    let response = post_file(
        &app,
        "/predict",
        b"Pok\xe9mon,CP\nFlab\xe9b\xe9,300\nPidgey,388\n",
    );
    let rows = parse_csv(&response.text);
    assert!(as_str(&rows[0]["error"]).contains("CSV UTF-8"));
    assert_eq!(rows[1]["low"], "682");
}

#[test]
fn rejects_json_after_comment_or_code_fence() {
    let app = TestApp::start_default();
    for prefix in ["```json", "// My box"] {
        let response = app.post_prediction(
            "",
            format!("{prefix}\n[{}]\n", json!({"species": "Pidgey", "cp": 388})),
        );
        assert_eq!(
            response.assert_problem(400, "invalid_json")["params"]["reason"],
            "text_before_json"
        );
    }
}

#[test]
fn rejects_only_first_json_line_if_it_is_malformed() {
    let app = TestApp::start_default();
    let row = r#"{"species": "Pidgey", "cp": 388}"#;
    for first_line in ["{bad", r#"{"species": "Pidgey","#] {
        let response = post_file(
            &app,
            "/predict",
            format!("{first_line}\n{row}\n{row}\n").as_bytes(),
        );
        assert_eq!(response.status, 200, "{}", response.text);
        let has_error = response.text.lines().map(|line| line.contains("\"error\""));
        assert_eq!(Vec::from_iter(has_error), [true, false, false]);
    }
    for rows in [
        format!("\n{row},\n{row}\n"),
        format!("{row},\n{row},\n{row}"),
    ] {
        let request = format!(r#"{{"candy": {{"pidgey": 12}}, "box": [{rows}]}}"#);
        post_file(&app, "/plan", request.as_bytes()).assert_json(200);
    }
}
