//! Request metrics and logs. Labels come from the router, so a client cannot add series.

use std::cell::RefCell;
use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::response::Response;
use metrics::{Counter, Histogram, counter, describe_counter, describe_histogram, histogram};
use parking_lot::Mutex;
use tracing::Level;
use utoipa::openapi::OpenApi;
use utoipa::openapi::path::Operation;
use utoipa::openapi::security::SecurityRequirement;

use crate::problem::{Code, Problem};

const REQUESTS: &str = "evocp_http_requests_total";
const DURATION: &str = "evocp_http_request_duration_seconds";
const ERRORS: &str = "evocp_errors_total";
/// The method and route labels of a request that matches no route.
const UNMATCHED: &str = "other";
const MAX_LOGGED_METHOD_BYTES: usize = 16;
const MAX_LOGGED_PATH_BYTES: usize = 256;
/// Applies to each kind of line that an anonymous client can cause.
const MAX_LINES_PER_SECOND: u32 = 10;

thread_local! {
    /// Caches metric handles, since a lookup by labels allocates and takes a lock.
    static SERIES: RefCell<Vec<Series>> = const { RefCell::new(Vec::new()) };
}

struct Series {
    status: StatusCode,
    method: String,
    route: String,
    is_protected: bool,
    requests: Counter,
    duration: Histogram,
}

/// A request in flight.
pub(super) struct RequestSpan {
    method: Method,
    uri: Uri,
    start_time: Instant,
}

impl RequestSpan {
    pub fn new(request: &Request) -> Self {
        Self {
            method: request.method().clone(),
            uri: request.uri().clone(),
            start_time: Instant::now(),
        }
    }
}

pub(super) struct Observer {
    document: OpenApi,
    unauthorized_log: LogLimiter,
    server_error_log: LogLimiter,
}

impl Observer {
    pub fn new(document: OpenApi) -> Self {
        describe_counter!(REQUESTS, "Responses, by method, route and status.");
        describe_histogram!(
            DURATION,
            "Seconds from a request's headers to its response."
        );
        describe_counter!(ERRORS, "Problem responses, by code.");
        for code in Code::iter_names() {
            counter!(ERRORS, "code" => code).increment(0);
        }
        Self {
            document,
            unauthorized_log: LogLimiter::default(),
            server_error_log: LogLimiter::default(),
        }
    }

    /// Logs a 5xx at `error`, a request to a protected route at `info`, and others at `debug`.
    pub fn record_response(
        &self,
        span: &RequestSpan,
        route: Option<&str>,
        response: &Response,
        request_id: &HeaderValue,
    ) {
        let (status, seconds) = (response.status(), span.start_time.elapsed().as_secs_f64());
        // A 405 has no route, because its problem document replaces the router's response.
        let (method, route) = match route {
            Some(route) => (span.method.as_str(), route),
            None => (UNMATCHED, UNMATCHED),
        };
        let is_protected = SERIES.with_borrow_mut(|cache| {
            let is_match =
                |it: &Series| it.status == status && it.route == route && it.method == method;
            let series = match cache.iter().position(is_match) {
                Some(index) => &cache[index],
                None => cache.push_mut(self.register_series(method, route, status)),
            };
            series.requests.increment(1);
            series.duration.record(seconds);
            series.is_protected
        });
        let code = response.extensions().get().map(Problem::get_code);
        code.into_iter().for_each(count_error);

        macro_rules! log_request {
            ($level:expr, $suppressed_count:expr) => {
                tracing::event!(
                    $level,
                    request_id = request_id.to_str().ok(),
                    method = truncate_bytes(span.method.as_str(), MAX_LOGGED_METHOD_BYTES),
                    path = truncate_bytes(span.uri.path(), MAX_LOGGED_PATH_BYTES),
                    status = status.as_u16(),
                    code = code.map(Code::as_str),
                    seconds,
                    suppressed = NonZeroU64::new($suppressed_count),
                    "request completed"
                )
            };
        }
        if status.is_server_error() {
            if let Some(suppressed_count) = self.server_error_log.admit_line() {
                log_request!(Level::ERROR, suppressed_count);
            }
        } else if status == StatusCode::UNAUTHORIZED {
            if let Some(suppressed_count) = self.unauthorized_log.admit_line() {
                log_request!(Level::INFO, suppressed_count);
            }
        } else if is_protected {
            log_request!(Level::INFO, 0);
        } else {
            log_request!(Level::DEBUG, 0);
        }
    }

    fn register_series(&self, method: &str, route: &str, status: StatusCode) -> Series {
        // The document's template of a plot has the suffix that the router cannot match.
        let mut paths = self.document.paths.paths.iter();
        let entry = paths.find(|(template, _)| template.trim_end_matches(".svg") == route);
        let label = entry
            .map_or(route, |(template, _)| template)
            .replace("{*", "{");
        let mut operations = entry
            .iter()
            .flat_map(|(_, item)| [&item.get, &item.post])
            .flatten();
        let mut labels = vec![("method", method.to_owned()), ("route", label)];
        let duration = histogram!(DURATION, &labels);
        labels.push(("status", status.as_str().to_owned()));
        Series {
            status,
            method: method.to_owned(),
            route: route.to_owned(),
            is_protected: operations.any(requires_token),
            requests: counter!(REQUESTS, &labels),
            duration,
        }
    }
}

pub fn count_error(code: Code) {
    counter!(ERRORS, "code" => code.as_str()).increment(1);
}

/// An empty requirement makes the token optional.
fn requires_token(operation: &Operation) -> bool {
    let requirements = operation.security.as_deref().unwrap_or_default();
    !requirements.is_empty() && !requirements.contains(&SecurityRequirement::default())
}

fn truncate_bytes(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

#[derive(Default)]
struct LogLimiter(Mutex<LogWindow>);

#[derive(Default)]
struct LogWindow {
    start_time: Option<Instant>,
    line_count: u32,
    suppressed_count: u64,
}

impl LogLimiter {
    /// Returns the number of lines suppressed since the last admitted one, or `None` to suppress
    /// this one.
    fn admit_line(&self) -> Option<u64> {
        let mut window = self.0.lock();
        if window
            .start_time
            .is_none_or(|time| time.elapsed() >= Duration::from_secs(1))
        {
            (window.start_time, window.line_count) = (Some(Instant::now()), 0);
        }
        if window.line_count == MAX_LINES_PER_SECOND {
            window.suppressed_count += 1;
            return None;
        }
        window.line_count += 1;
        Some(std::mem::take(&mut window.suppressed_count))
    }
}
