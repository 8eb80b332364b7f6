//! Converts the router's bodiless errors to problem documents.

use axum::http::StatusCode;
use axum::http::header::ALLOW;
use axum::response::{IntoResponse, Response};

use crate::problem::message::{List, message};
use crate::problem::{Code, Problem};

pub(super) fn ensure_problem(response: Response) -> Response {
    match response.status() {
        StatusCode::NOT_FOUND if response.extensions().get::<Problem>().is_none() => {
            let message = message!("No route has this path. /openapi.json lists the routes.");
            Problem::new(Code::RouteNotFound, message).into_response()
        }
        StatusCode::METHOD_NOT_ALLOWED => {
            let allow = response.headers().get(ALLOW);
            let allow = allow
                .and_then(|value| value.to_str().ok())
                .unwrap_or_default();
            let methods = List::with_or(allow.split(','));
            let message = message!("This route takes only {methods}.", methods);
            (
                [(ALLOW, allow)],
                Problem::new(Code::MethodNotAllowed, message),
            )
                .into_response()
        }
        _ => response,
    }
}
