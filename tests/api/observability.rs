//! Metrics, logs and request ids.

use reqwest::Method;
use serde_json::Value;

use crate::harness::*;

#[test]
fn counts_requests_and_errors_with_bounded_labels() {
    let app = TestApp::start_default();
    app.send_get("/health");
    app.send_get("/health?arbitrary");
    app.send_get("/arbitrary");
    app.build_anonymous_request("arbitrary".parse().unwrap(), "/health")
        .send_request();

    let metrics = app.send_get("/metrics").text;
    for line in [
        r#"evocp_http_requests_total{method="GET",route="/health",status="200"} 2"#,
        r#"evocp_http_requests_total{method="other",route="other",status="404"} 1"#,
        r#"evocp_http_request_duration_seconds_bucket{method="GET",route="/health",le="+Inf"} 2"#,
        r#"evocp_errors_total{code="method_not_allowed"} 1"#,
    ] {
        assert!(metrics.contains(line), "{line} is not in\n{metrics}");
    }
    assert!(!metrics.contains("arbitrary"));
}

#[test]
fn keeps_valid_request_id_and_replaces_invalid_one() {
    let app = TestApp::start_default();
    let get_response_id = |id: &str| {
        let response = app
            .build_anonymous_request(Method::GET, "/health")
            .header("x-request-id", id)
            .send_request();
        response.get_header("x-request-id").to_owned()
    };
    assert_eq!(get_response_id("from-the-proxy"), "from-the-proxy");
    assert_eq!(get_response_id("two words").len(), 32);
    assert_eq!(get_response_id(&"x".repeat(200)).len(), 32);
    assert_ne!(get_response_id(""), get_response_id(""));
}

#[test]
fn includes_request_id_in_json_logs() {
    let app = TestEnvironment::new()
        .with_args(&["--log-format", "json", "--log-level", "debug"])
        .start_server();
    let response = app.send_get("/absent");
    let log = app.process.wait_for_log("/absent");
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let line = lines.iter().find(|line| line["path"] == "/absent").unwrap();
    assert_eq!(line["request_id"], response.get_header("x-request-id"));
    assert_eq!(line["status"], 404);
    assert_eq!(line["code"], "route_not_found");
}

#[test]
fn omits_public_requests_from_default_log() {
    let app = TestApp::start_default();
    app.send_get("/health");
    assert!(!app.process.read_log().contains("/health"));
}

#[test]
fn describes_every_metric() {
    let app = TestApp::start_default();
    app.train_model("", simulate_csv(200, 3, 0));
    let metrics = app.send_get("/metrics").text;
    let list_names = |prefix: &str| -> Vec<_> {
        let lines = metrics.lines().filter_map(|line| line.strip_prefix(prefix));
        lines.map(|line| line.split(' ').next().unwrap()).collect()
    };
    assert!(list_names("# TYPE ").contains(&"evocp_training_duration_seconds"));
    assert_eq!(list_names("# HELP "), list_names("# TYPE "));
}

#[test]
fn serves_every_series_that_alert_rules_select() {
    let app = TestApp::start_default();
    app.send_get("/health");
    let metrics = app.send_get("/metrics").text;
    let rules = include_str!("../../deploy/alerts.yml");
    let selectors: Vec<_> = rules
        .split([' ', '\n', '(', ')', '['])
        .filter(|word| word.starts_with("evocp_"))
        .collect();
    assert!(!selectors.is_empty());
    for selector in selectors {
        // A selector is `NAME`, or `NAME{LABEL=~"VALUE|VALUE"}` with any operator.
        let parts = selector.split(['{', '}', '=', '!', '~', '"', '|']);
        let prefixes = match &parts.filter(|part| !part.is_empty()).collect::<Vec<_>>()[..] {
            [name, label, values @ ..] => values
                .iter()
                .map(|value| format!("{name}{{{label}=\"{value}\"}}"))
                .collect(),
            _ => vec![format!("# TYPE {selector} ")],
        };
        for prefix in prefixes {
            assert!(metrics.contains(&prefix), "{prefix} is not in\n{metrics}");
        }
    }
}
