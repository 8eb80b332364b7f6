//! Request ids, metrics and logs. Labels come from the router, so a client cannot add series.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use metrics::{counter, histogram};
use parking_lot::Mutex;
use tracing::Level;
use utoipa::openapi::OpenApi;
use uuid::Uuid;

use crate::http::extract::TokenSlot;
use crate::http::state::AppState;
use crate::problem::Problem;
use crate::telemetry::{REQUEST_DURATION, REQUESTS, count_error};

pub(super) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID_LENGTH: usize = 128;
/// The method and route labels of a request that matches no route.
const UNMATCHED: &str = "other";
/// Probes and scrapes, which do not end idleness.
const MONITORING_ROUTES: [&str; 4] = ["/health", "/metrics", "/v2/health/live", "/v2/health/ready"];
const MAX_LOGGED_METHOD_BYTES: usize = 16;
const MAX_LOGGED_PATH_BYTES: usize = 256;
/// Applies to each kind of line that an anonymous client can cause.
const MAX_LINES_PER_SECOND: u32 = 10;

pub(super) struct Observer {
    document: OpenApi,
    state: Option<Arc<AppState>>,
    unauthorized_log: Mutex<LogLimiter>,
    server_error_log: Mutex<LogLimiter>,
}

impl Observer {
    pub fn new(document: OpenApi, state: Option<Arc<AppState>>) -> Self {
        Self {
            document,
            state,
            unauthorized_log: Mutex::default(),
            server_error_log: Mutex::default(),
        }
    }
}

/// Logs a 5xx at `error`, a request to a protected route at `info`, and others at `debug`.
pub(super) async fn observe_request(
    State(observer): State<Arc<Observer>>,
    mut request: Request,
    next: Next,
) -> Response {
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let matched_path = request.extensions().get::<MatchedPath>().cloned();
    let request_id = get_or_generate_request_id(&request);
    let token_slot = TokenSlot::default();
    request.extensions_mut().insert(token_slot.clone());
    let start_time = Instant::now();
    if let Some(state) = &observer.state
        && matched_path.is_some()
        && !MONITORING_ROUTES.contains(&uri.path())
    {
        state.service.registry.record_request().await;
    }
    let mut response = next.run(request).await;
    let (status, seconds) = (response.status(), start_time.elapsed().as_secs_f64());

    let has_handler = status != StatusCode::METHOD_NOT_ALLOWED && method != Method::OPTIONS;
    let (method_label, route) = match &matched_path {
        Some(path) if has_handler => (method.as_str(), path.as_str()),
        _ => (UNMATCHED, UNMATCHED),
    };
    // The document's template of a plot has the suffix that the router cannot match.
    let mut paths = observer.document.paths.paths.iter();
    let entry =
        paths.find(|(template, _)| template.strip_suffix(".svg").unwrap_or(template) == route);
    let route = entry.map_or(route, |(template, _)| template);
    let mut labels = vec![
        ("method", method_label.to_owned()),
        ("route", route.replace("{*", "{")),
    ];
    histogram!(REQUEST_DURATION, &labels).record(seconds);
    labels.push(("status", status.as_str().to_owned()));
    counter!(REQUESTS, &labels).increment(1);
    let code = response.extensions().get().map(Problem::get_code);
    code.into_iter().for_each(count_error);

    macro_rules! log_request {
        ($level:expr, $suppressed_count:expr) => {
            tracing::event!(
                $level,
                request_id = request_id.to_str().ok(),
                method = truncate_bytes(method.as_str(), MAX_LOGGED_METHOD_BYTES),
                path = truncate_bytes(uri.path(), MAX_LOGGED_PATH_BYTES),
                status = status.as_u16(),
                code = code.map(|code| code.get_entry().name),
                token = token_slot.get().map(|token| token.name.as_str()),
                seconds,
                suppressed = NonZeroU64::new($suppressed_count),
                "request completed"
            )
        };
    }
    if status.is_server_error() {
        if let Some(suppressed_count) = observer.server_error_log.lock().admit_line() {
            log_request!(Level::ERROR, suppressed_count);
        }
    } else if status == StatusCode::UNAUTHORIZED {
        if let Some(suppressed_count) = observer.unauthorized_log.lock().admit_line() {
            log_request!(Level::INFO, suppressed_count);
        }
    } else if token_slot.get().is_some() {
        log_request!(Level::INFO, 0);
    } else {
        log_request!(Level::DEBUG, 0);
    }
    response.headers_mut().insert(REQUEST_ID, request_id);
    response
}

/// Keeps the id from a proxy or the client if it is safe to log.
fn get_or_generate_request_id(request: &Request) -> HeaderValue {
    if let Some(id) = request.headers().get(REQUEST_ID)
        && (1..=MAX_REQUEST_ID_LENGTH).contains(&id.len())
        && id.as_bytes().iter().all(u8::is_ascii_graphic)
    {
        return id.clone();
    }
    let mut buffer = Uuid::encode_buffer();
    let id = Uuid::new_v4().simple().encode_lower(&mut buffer);
    HeaderValue::from_str(id).unwrap_or(HeaderValue::from_static("unknown"))
}

fn truncate_bytes(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

#[derive(Default)]
struct LogLimiter {
    start_time: Option<Instant>,
    line_count: u32,
    suppressed_count: u64,
}

impl LogLimiter {
    /// Returns the number of lines suppressed since the last admitted one, or `None` to suppress
    /// this one.
    fn admit_line(&mut self) -> Option<u64> {
        if self
            .start_time
            .is_none_or(|time| time.elapsed() >= Duration::from_secs(1))
        {
            (self.start_time, self.line_count) = (Some(Instant::now()), 0);
        }
        if self.line_count == MAX_LINES_PER_SECOND {
            self.suppressed_count += 1;
            return None;
        }
        self.line_count += 1;
        Some(std::mem::take(&mut self.suppressed_count))
    }
}
