//! `/v2`: the REST routes of the Open Inference Protocol, with Triton's binary tensor extension.
//!
//! The protocol has its own OpenAPI document, so these routes are not in this service's.

mod infer;
mod metadata;
mod output;
mod reference;
mod request;
mod tensor;

use std::sync::Arc;

use axum::body::Body;
use axum::http::HeaderValue;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;

use self::infer::infer_rows;
use self::metadata::{get_model_metadata, get_model_readiness, get_server_metadata};
use crate::http::state::AppState;
use crate::problem::message::message;
use crate::problem::{Code, Problem};

pub(super) fn build_router() -> Router<Arc<AppState>> {
    // The server listens only after its models are loaded. For readiness, the specification names
    // the key `live`, and KServe's client reads `ready`.
    let get_health = get(async || Json(json!({"live": true, "ready": true})));
    let model_routes = Router::new()
        .route("/", get(get_model_metadata))
        .route("/ready", get(get_model_readiness))
        .route("/infer", post(infer_rows));
    Router::new()
        .route("/v2", get(get_server_metadata))
        .route("/v2/", get(get_server_metadata))
        .route("/v2/health/live", get_health.clone())
        .route("/v2/health/ready", get_health)
        .nest("/v2/models/{ref}", model_routes.clone())
        .nest("/v2/models/{ref}/versions/{version}", model_routes)
        .route("/v2/{*path}", get(reject_path).post(reject_path))
        .route_layer(map_response(convert_problem))
}

async fn reject_path() -> Problem {
    let message = message!("No route has this path. GET /v2 lists the supported extensions.");
    Problem::new(Code::RouteNotFound, message)
}

/// Replaces a problem document with the protocol's error object. Keeps the status and headers.
async fn convert_problem(mut response: Response) -> Response {
    if let Some(problem) = response.extensions().get::<Problem>() {
        let error = json!({"error": problem.get_detail(), "code": problem.get_code()});
        *response.body_mut() = Body::from(error.to_string());
        let content_type = HeaderValue::from_static("application/json");
        response.headers_mut().insert(CONTENT_TYPE, content_type);
    }
    response
}
