//! Sends a problem document.

use axum::http::StatusCode;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};

use crate::problem::Problem;

/// The response's extensions hold the problem, for the metrics and the log.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.get_code().get_entry().status)
            .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let hint = match status {
            StatusCode::UNAUTHORIZED => Some([(WWW_AUTHENTICATE, "Bearer realm=\"evocp\"")]),
            StatusCode::FORBIDDEN => Some([(
                WWW_AUTHENTICATE,
                "Bearer realm=\"evocp\", error=\"insufficient_scope\"",
            )]),
            StatusCode::UNSUPPORTED_MEDIA_TYPE => Some([(ACCEPT_ENCODING, "gzip, deflate")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some([(RETRY_AFTER, "1")])
            }
            _ => None,
        };
        let content_type = [(CONTENT_TYPE, Self::MEDIA_TYPE)];
        (
            status,
            hint,
            content_type,
            Extension(self.clone()),
            Json(self),
        )
            .into_response()
    }
}
