//! Behaviour common to all routes: problem documents and CORS.

use std::io::Write;

use reqwest::Method;

use crate::harness::*;

const WEB_APP_ORIGIN: &str = "https://app.example";

fn get_from_origin(app: &TestApp, origin: &str, path: &str) -> TestResponse {
    app.build_anonymous_request(Method::GET, path)
        .header("origin", origin)
        .send_request()
}

#[test]
fn returns_problem_for_unknown_path_or_method() {
    let app = TestApp::start_default();
    app.send_post("/absent", "{}")
        .assert_problem(404, "route_not_found");

    let response = app.send_delete("/health");
    response.assert_problem(405, "method_not_allowed");
    assert_eq!(response.get_header("allow"), "GET,HEAD");
}

#[test]
fn returns_problem_for_malformed_http_or_oversized_headers() {
    let app = TestApp::start_default();
    let send = |target: &str, headers: &str| {
        let mut stream = app.connect_tcp();
        write!(
            stream,
            "GET {target} HTTP/1.1\r\nHost: test\r\n{headers}\r\n"
        )
        .unwrap();
        TestResponse::read_from(&mut stream)
    };
    let long = "x".repeat(70_000);
    send("/species?q=Mr Mime", "").assert_problem(400, "bad_request");
    send("/health", "Content-Length: some\r\n").assert_problem(400, "bad_request");
    send(&format!("/{long}"), "").assert_problem(431, "headers_too_large");
    send("/health", &format!("Cookie: {long}\r\n")).assert_problem(431, "headers_too_large");
    send("/health", &"Via: proxy\r\n".repeat(101)).assert_problem(431, "headers_too_large");
}

#[test]
fn requires_one_host_header_in_http_1_1() {
    let app = TestApp::start_default();
    for (version, headers, status) in [
        ("1.1", "", "400"),
        ("1.1", "Host: a\r\nHost: b\r\n", "400"),
        ("1.1", "Host: a\r\n", "200"),
        ("1.0", "", "200"),
    ] {
        let mut stream = app.connect_tcp();
        write!(
            stream,
            "GET /health HTTP/{version}\r\n{headers}Connection: close\r\n\r\n"
        )
        .unwrap();
        let response = std::io::read_to_string(stream).unwrap();
        assert_eq!(response.split(' ').nth(1), Some(status), "{response}");
    }
}

#[test]
fn allows_authorization_header_in_cors_preflight() {
    let response = TestApp::start_default()
        .build_anonymous_request(Method::OPTIONS, "/train")
        .header("origin", WEB_APP_ORIGIN)
        .header("access-control-request-method", "POST")
        .header(
            "access-control-request-headers",
            "authorization,content-type",
        )
        .send_request();
    assert_eq!(response.status, 200);
    assert_eq!(response.get_header("access-control-allow-origin"), "*");
    assert!(
        response
            .get_header("access-control-allow-methods")
            .contains("POST")
    );
    assert!(
        response
            .get_header("access-control-allow-headers")
            .contains("authorization")
    );
}

#[test]
fn exposes_headers_to_cross_origin_clients() {
    let app = TestApp::start_default();
    for path in ["/health", "/absent"] {
        let response = get_from_origin(&app, WEB_APP_ORIGIN, path);
        assert_eq!(response.get_header("access-control-allow-origin"), "*");
        for name in [
            "location",
            "etag",
            "x-request-id",
            "retry-after",
            "inference-header-content-length",
        ] {
            assert!(
                response
                    .get_header("access-control-expose-headers")
                    .contains(name),
                "{name}"
            );
        }
    }
}

#[test]
fn restricts_cors_to_configured_origins() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_CORS_ORIGINS", format!("['{WEB_APP_ORIGIN}']"))
        .start_server();
    for (origin, allowed) in [
        (WEB_APP_ORIGIN, WEB_APP_ORIGIN),
        ("https://other.example", ""),
    ] {
        let response = get_from_origin(&app, origin, "/health");
        assert_eq!(response.get_header("access-control-allow-origin"), allowed);
    }
}
