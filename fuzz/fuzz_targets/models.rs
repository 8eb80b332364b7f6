//! Any document, imported. A model that is accepted is then read, plotted and used to predict.

#![no_main]

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Request;
use evocp::app::build_application;
use evocp::config::SettingsBuilder;
use evocp::http::AppState;
use evocp::http::fairness::{Client, SharedResources};
use evocp::service::model::NewModel;
use serde_json::Value;
use tokio::runtime::Runtime;
use tower::ServiceExt;

const TOKEN: &str = "a-token-for-fuzzing";
const ROWS: &str = r#"[
    {"species": "Pidgey", "cp": 388, "hp": 60, "weight": 2, "height": 0.3, "x": 1.5, "team": "red"},
    {"species": "Weedle", "cp": 10, "x": -1e300, "team": "blue"},
    {"species": "Eevee", "cp": 612}
]"#;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
static SERVER: LazyLock<(Router, Arc<AppState>)> = LazyLock::new(|| {
    let directory = tempfile::tempdir().unwrap().keep();
    let url = format!("sqlite://{}/fuzz.db", directory.display());
    let builder = (SettingsBuilder::new().unwrap())
        .with_value("database_url", &url, "fuzz")
        .with_value("token", TOKEN, "fuzz");
    (RUNTIME.block_on(build_application(builder.build().unwrap()))).unwrap()
});

/// Asserts that the status is not 5xx, and returns the body.
fn send_request(method: &str, path: &str, body: &[u8]) -> Bytes {
    let request = (Request::builder().method(method).uri(path))
        .header("authorization", format!("Bearer {TOKEN}"))
        .body(Body::from(body.to_vec()));
    let mut request = request.unwrap();
    RUNTIME.block_on(async {
        let resources = SharedResources::new(&SERVER.1.settings);
        let peer = resources.register_peer([127, 0, 0, 1].into(), Default::default());
        let client = Client::new(peer, request.headers());
        request.extensions_mut().insert(client);
        let response = SERVER.0.clone().oneshot(request).await.unwrap();
        let status = response.status();
        let body = to_bytes(response.into_body(), usize::MAX).await.unwrap();
        assert!(!status.is_server_error(), "{path}: {body:?}");
        body
    })
}

libfuzzer_sys::fuzz_target!(|document: &[u8]| {
    // Most inputs are invalid, and rejecting them without a request is faster.
    if NewModel::parse_document(document, &SERVER.1.service.registry.get_context()).is_err() {
        return;
    }
    let model: Value =
        serde_json::from_slice(&send_request("POST", "/models/import", document)).unwrap();
    let id = model["id"].as_str().unwrap();
    let predictions = send_request("POST", &format!("/predict?model={id}"), ROWS.as_bytes());
    let predictions = String::from_utf8_lossy(&predictions);
    // serde_json writes a non-finite number as null.
    for key in ["predicted_cp", "raw", "low", "high"] {
        assert!(
            !predictions.contains(&format!("\"{key}\":null")),
            "{predictions}"
        );
    }
    for plot in model["plots"].as_array().unwrap() {
        let path = format!("/models/{id}/plots/{}.svg", plot.as_str().unwrap());
        assert!(send_request("GET", &path, b"").starts_with(b"<svg"));
    }
    assert!(send_request("DELETE", &format!("/models/{id}"), b"").is_empty());
});
