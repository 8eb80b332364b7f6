//! Authorization of each route.

use std::collections::BTreeMap;
use std::io::Write;

use reqwest::Method;
use serde_json::json;

use crate::harness::*;

/// The scope that each route of the OpenAPI document requires.
const REQUIRED_SCOPES: &[(&str, Option<&str>)] = &[
    ("GET /health", None),
    ("GET /models", None),
    ("GET /openapi.json", None),
    ("GET /presets", None),
    ("GET /species", None),
    ("GET /species/{id}", None),
    ("GET /tables", None),
    ("POST /columns", None),
    ("POST /plan", None),
    ("POST /predict", None),
    ("POST /predict/batch", None),
    ("POST /observations", Some("observe")),
    ("GET /drift", Some("train")),
    ("GET /models/{ref}", Some("train")),
    ("GET /models/{ref}/export", Some("train")),
    ("GET /models/{ref}/plots/{plot}.svg", Some("train")),
    ("GET /observations", Some("train")),
    ("POST /models/{ref}/evaluate", Some("train")),
    ("POST /train", Some("train")),
    ("DELETE /models/{ref}", Some("admin")),
    ("DELETE /observations", Some("admin")),
    ("DELETE /tables", Some("admin")),
    ("POST /models/import", Some("admin")),
    ("POST /models/{ref}/activate", Some("admin")),
    ("PUT /tables", Some("admin")),
];

#[test]
fn enforces_documented_scope_of_each_route() {
    let app = TestApp::start_default();
    let tokens = ["observe", "train", "observe,train", "admin"].map(|scopes| {
        (
            scopes,
            app.environment.add_token(&scopes.replace(',', "-"), scopes),
        )
    });
    let document = app.send_get("/openapi.json").assert_json(200);
    let mut expected_scopes = BTreeMap::from_iter(REQUIRED_SCOPES.iter().copied());

    for (template, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let method: Method = method.to_uppercase().parse().unwrap();
            let route = format!("{method} {template}");
            let path = template.replace(['{', '}'], "");
            let build_request = || app.build_anonymous_request(method.clone(), &path);
            let scope = expected_scopes
                .remove(route.as_str())
                .unwrap_or_else(|| panic!("{route} is not in REQUIRED_SCOPES"));
            let security = scope.map(|scope| json!([{"token": [scope]}]));
            assert_eq!(operation["security"], json!(security), "{route}");
            assert_eq!(
                operation["responses"]["403"].is_object(),
                scope.is_some(),
                "{route}"
            );

            // The status that the handler returns for this incomplete request.
            let allowed_status = build_request()
                .bearer_auth(&app.token)
                .send_request()
                .status;
            assert!(![401, 403].contains(&allowed_status), "{route}");
            match scope {
                Some(_) => assert_rejects_invalid_credentials(&app, &method, &path),
                None => assert_eq!(
                    build_request().send_request().status,
                    allowed_status,
                    "{route}"
                ),
            }
            for (scopes, secret) in &tokens {
                let response = build_request().bearer_auth(secret).send_request();
                match scope.filter(|scope| !scopes.contains(scope) && *scopes != "admin") {
                    Some(missing_scope) => {
                        assert_eq!(response.status, 403, "{route} with {scopes}");
                        assert_requires_scope(&response, missing_scope);
                    }
                    None => assert_eq!(response.status, allowed_status, "{route} with {scopes}"),
                }
            }
        }
    }
    assert!(
        expected_scopes.is_empty(),
        "undocumented: {expected_scopes:?}"
    );
}

#[test]
fn requires_admin_scope_for_training_that_changes_predictions() {
    let app = TestApp::start_default();
    let (secret, csv) = (
        app.environment.add_token("job", "train"),
        simulate_csv(200, 3, 0),
    );
    let post_training = |query: &str| {
        let request = app.build_anonymous_request(Method::POST, &format!("/train?{query}"));
        request
            .bearer_auth(&secret)
            .body(csv.clone())
            .send_request()
    };
    for query in ["", "activate=false", "name=fit"] {
        post_training(query).assert_json(201);
    }
    for query in ["activate=true", "activate=if_better", "name=fit"] {
        assert_requires_scope(&post_training(query), "admin");
    }
    assert_eq!(app.count_stored_models(), 3);
    assert_eq!(app.send_get("/models").assert_json(200)["default"], "game");
}

#[test]
fn requires_train_scope_for_prediction_that_reveals_rows() {
    let app = TestApp::start_default();
    let data = "trainer,cp,cp_new\na,100,200\na,200,410\na,300,590\na,400,800\nb,150,310\n";
    let spec = json!({"group_by": ["trainer"], "per_group": {"cp": 1}});
    app.post_training("name=fit", data, &spec).assert_json(201);
    for (scope, expected_status) in [("observe", 401), ("train", 200)] {
        let response = app
            .build_anonymous_request(Method::POST, "/predict?model=fit")
            .bearer_auth(app.environment.add_token(scope, scope))
            .body(json!({"trainer": "b", "cp": 150}).to_string())
            .send_request();
        assert_eq!(response.status, expected_status, "{}", response.text);
    }
}

#[track_caller]
fn assert_requires_scope(response: &TestResponse, scope: &str) {
    let problem = response.assert_problem(403, "insufficient_scope");
    assert_detail_contains(&problem, &[&format!("`{scope}`")]);
    assert_eq!(
        response.get_header("www-authenticate"),
        r#"Bearer realm="evocp", error="insufficient_scope""#
    );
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
