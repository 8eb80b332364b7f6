//! What Prometheus and a log collector receive.

use reqwest::Method;
use serde_json::{Value, json};

use super::support::*;
use crate::harness::*;

#[track_caller]
fn assert_series(app: &TestApp, lines: &[&str]) {
    let metrics = app.send_get("/metrics").text;
    for line in lines {
        assert!(
            metrics.lines().any(|other| other == *line),
            "{line} is not in\n{metrics}"
        );
    }
}

#[test]
fn registers_error_series_at_zero() {
    assert_series(
        &TestApp::start_default(),
        &[
            r#"evocp_errors_total{code="internal"} 0"#,
            r#"evocp_errors_total{code="disk_full"} 0"#,
            r#"evocp_trainings_total{outcome="refused"} 0"#,
            r#"evocp_predicted_rows_total{model="game",outcome="rejected"} 0"#,
        ],
    );
}

#[test]
fn reports_tables_version_in_health() {
    let app = TestApp::start_default();
    let version = &app.send_get("/health").assert_json(200)["tables_version"];
    assert!(!as_str(version).is_empty());
}

#[test]
fn counts_rows_with_bounded_model_labels() {
    let app = TestApp::start_default();
    app.post_prediction("", "species,cp\nPidgey,100\nPidgeot,100\nEevee,100\n");
    app.post_prediction("", json!({"species": "Pidgeot", "cp": 100}));
    // The built-in models have two of the 100 labels.
    for _ in 0..100 {
        predict_pidgey(&app, &train_multiplier(&app, "", 2)).assert_json(200);
    }
    assert_series(
        &app,
        &[
            r#"evocp_predicted_rows_total{model="game",outcome="predicted"} 2"#,
            r#"evocp_predicted_rows_total{model="game",outcome="rejected"} 2"#,
            r#"evocp_predicted_rows_total{model="other",outcome="predicted"} 2"#,
        ],
    );
}

#[test]
fn counts_head_under_its_route() {
    let app = TestApp::start_default();
    app.build_anonymous_request(Method::HEAD, "/health")
        .send_request();
    assert_series(
        &app,
        &[r#"evocp_http_requests_total{method="HEAD",route="/health",status="200"} 1"#],
    );
}

#[test]
fn logs_plain_values_as_json() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LOG__FORMAT", "json")
        .start_server();
    let id = train_multiplier(&app, "name=plain", 2);
    app.send_post(&format!("/models/{id}/activate"), "");
    train_multiplier(&app, "", 2);
    let log = app.process.read_log();
    let mut lines = log
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert!(lines.any(|line| line["name"] == "plain"), "{log}");
    assert!(!log.contains("Some(") && !log.contains("\"None\""), "{log}");
}
