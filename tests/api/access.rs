//! Authorization of each route.

use std::io::Write;

use reqwest::Method;

use crate::harness::*;

/// Routes that need no token. Every other route must require it.
const PUBLIC_ROUTES: &[&str] = &[
    "GET /health",
    "GET /models",
    "GET /openapi.json",
    "GET /presets",
    "GET /species",
    "GET /species/{id}",
    "GET /tables",
    "POST /columns",
    "POST /plan",
    "POST /predict",
    "POST /predict/batch",
];

#[test]
fn requires_token_before_reading_body_unless_route_is_public() {
    let app = TestApp::start_default();
    let document = app.send_get("/openapi.json").assert_json(200);
    let routes = document["paths"].as_object().unwrap();
    assert!(routes.contains_key("/health"));

    for (template, operations) in routes {
        for (method, operation) in operations.as_object().unwrap() {
            let method: Method = method.to_uppercase().parse().unwrap();
            let route = format!("{method} {template}");
            let path = template.replace(['{', '}'], "");
            let is_public = PUBLIC_ROUTES.contains(&route.as_str());
            assert_eq!(
                operation["security"].is_null(),
                is_public,
                "`security` of {route}"
            );
            if is_public {
                assert_ne!(
                    app.build_anonymous_request(method, &path)
                        .send_request()
                        .status,
                    401,
                    "{route}"
                );
            } else {
                assert_rejects_invalid_credentials(&app, &method, &path);
                assert_ne!(
                    app.build_authorized_request(method, &path)
                        .send_request()
                        .status,
                    401,
                    "{route}"
                );
            }
        }
    }
}

fn assert_rejects_invalid_credentials(app: &TestApp, method: &Method, path: &str) {
    let token = &app.token;
    for credentials in [
        String::new(),
        "Authorization: Bearer \r\n".to_owned(),
        format!("Authorization: Bearer {}\r\n", &token[..token.len() - 1]),
        format!("Authorization: Bearer {token}x\r\n"),
        format!("Authorization: Basic {token}\r\n"),
    ] {
        // The body is never sent, so a 401 proves that the token is checked before it is read.
        let head = format!(
            "{method} {path}?unknown=1 HTTP/1.1\r\nHost: evocp\r\n{credentials}\
             Content-Length: 1000\r\n\r\n"
        );
        let mut stream = app.connect_tcp();
        stream.write_all(head.as_bytes()).unwrap();
        let response = TestResponse::read_from(&mut stream);
        assert_detail_contains(
            &response.assert_problem(401, "unauthorized"),
            &["Authorization: Bearer"],
        );
        assert!(
            response
                .get_header("www-authenticate")
                .starts_with("Bearer")
        );
    }
}
