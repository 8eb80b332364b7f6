//! What every request passes through.

mod encoding;
mod observer;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa::openapi::OpenApi;

use self::encoding::encode_response;
use self::observer::{Observer, REQUEST_ID, observe_request};
use super::fairness::JobQueue;
use super::response::sink::{COLUMNS_HEADER, SHEET_HEADER};
use super::state::AppState;
use crate::config::CorsOrigin;
use crate::problem::message::message;
use crate::problem::{Code, Problem};

const PREFLIGHT_MAX_AGE: Duration = Duration::from_hours(2);

/// Each request must have a [`Client`](super::fairness::Client) extension. `state` is `None` for
/// a router without the service.
pub fn apply_middleware(
    router: Router,
    document: OpenApi,
    jobs: Arc<JobQueue>,
    state: Option<&Arc<AppState>>,
) -> Router {
    let origins = state.map_or_default(|state| &state.settings.cors_origins[..]);
    let observer = Arc::new(Observer::new(document, state.cloned()));
    // The outermost layer is first.
    let layers = ServiceBuilder::new()
        .layer(from_fn_with_state(observer, observe_request))
        .layer(build_cors_layer(origins))
        .layer(SetResponseHeaderLayer::overriding(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ))
        .layer(from_fn_with_state(jobs, encode_response))
        .layer(CatchPanicLayer::custom(respond_to_panic));
    router
        .fallback(reject_path)
        .method_not_allowed_fallback(reject_method)
        .layer(layers)
}

async fn reject_path() -> Problem {
    let message = message!("No route has this path. /openapi.json lists the routes.");
    Problem::new(Code::RouteNotFound, message)
}

/// The router adds the `Allow` header.
async fn reject_method() -> Problem {
    let message = message!("This route takes only the methods in the `Allow` header.");
    Problem::new(Code::MethodNotAllowed, message)
}

/// The panic hook has logged the cause.
fn respond_to_panic(_: Box<dyn Any + Send>) -> Response {
    Problem::new_internal().into_response()
}

fn build_cors_layer(origins: &[CorsOrigin]) -> CorsLayer {
    let allowed_origins = match origins.iter().any(|origin| origin.0 == "*") {
        true => AllowOrigin::any(),
        false => AllowOrigin::list(origins.iter().map(|origin| origin.0.clone())),
    };
    CorsLayer::new()
        .allow_origin(allowed_origins)
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::DELETE])
        // A wildcard would not cover `Authorization`.
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([
            header::ACCEPT_ENCODING,
            header::ALLOW,
            COLUMNS_HEADER,
            header::ETAG,
            HeaderName::from_static("inference-header-content-length"),
            header::LOCATION,
            REQUEST_ID,
            SHEET_HEADER,
            header::RETRY_AFTER,
            header::WWW_AUTHENTICATE,
        ])
        .max_age(PREFLIGHT_MAX_AGE)
}
