//! Serves the requests of one connection.

use std::convert::Infallible;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};

use axum::Router;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HOST, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Version};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use super::registry::Registration;
use super::socket::{Socket, drain_and_close, send_problem};
use super::state::ConnectionState;
use super::throughput::MinThroughput;
use crate::config::ServerSettings;
use crate::http::fairness::Client;
use crate::http::fairness::{build_busy_problem, yield_to_other_tasks};
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::telemetry::count_error;

/// Hyper's default, with which it parses headers without allocating.
const MAX_HEADER_COUNT: usize = 100;
const MAX_HEADER_BYTES: usize = 64 * 1024;

/// What all connections share.
pub(super) struct Server {
    pub application: Router,
    pub settings: ServerSettings,
    pub shutdown_token: CancellationToken,
}

/// When the client disconnects, hyper drops the running handler, which cancels its work.
pub(super) async fn serve_connection(
    mut stream: TcpStream,
    registration: Registration,
    server: Arc<Server>,
) {
    let Server {
        application,
        settings,
        shutdown_token,
    } = &*server;
    // With one shared token, connections would contend for its lock on every poll.
    let shutdown_token = shutdown_token.child_token();
    let state = &registration.state;
    let mut socket = Socket::new(&mut stream, state, settings);
    let result = {
        let service = service_fn(|request| handle_request(application, request, state, settings));
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                // Hyper starts this timer when the previous response ends, so it measures idle time.
                .header_read_timeout(settings.idle_seconds.to_duration())
                .max_header_size(MAX_HEADER_BYTES)
                .serve_connection(TokioIo::new(&mut socket), service)
        );
        let serve = async {
            match shutdown_token
                .run_until_cancelled(connection.as_mut())
                .await
            {
                Some(result) => result,
                None => {
                    connection.as_mut().graceful_shutdown();
                    connection.await
                }
            }
        };
        state.peer.eviction_token.run_until_cancelled(serve).await
    };

    let problem = match result {
        None if state.is_handling.load(Relaxed) => Some(build_busy_problem("buffer_bytes")),
        None => return tracing::debug!("connection evicted"),
        Some(Ok(())) if state.has_unread_body.load(Relaxed) => None,
        Some(Ok(())) => return,
        Some(Err(_)) if socket.has_header_timeout => Some(Problem::new(
            Code::TooSlow,
            message!(headers: "The request headers took more than {seconds} s to arrive.",
                seconds = settings.header_seconds.to_duration().as_secs_f64()),
        )),
        Some(Err(error)) if socket.has_suppressed_error => Some(describe_parse_error(&error)),
        Some(Err(error)) => return tracing::debug!(%error, "connection closed early"),
    };
    drop(socket);
    let close = async {
        match problem {
            Some(problem) => send_problem(stream, problem).await,
            None => drain_and_close(stream).await,
        }
    };
    // Boxed to keep the task of every connection small.
    state.close_token.run_until_cancelled(Box::pin(close)).await;
}

fn describe_parse_error(error: &hyper::Error) -> Problem {
    if error.is_parse_too_large() {
        let message = message!(
            "A request may have {max_count} headers, and {max_bytes} bytes of URI and headers.",
            max_count = MAX_HEADER_COUNT,
            max_bytes = MAX_HEADER_BYTES
        );
        return Problem::new(Code::HeadersTooLarge, message);
    }
    let message = message!(invalid_http:
        "The request is not valid HTTP/1.1 ({cause}). Percent-encode any space in the URI.",
        cause = error.to_string());
    Problem::new(Code::BadRequest, message)
}

async fn handle_request(
    application: &Router,
    request: Request<Incoming>,
    state: &Arc<ConnectionState>,
    settings: &ServerSettings,
) -> Result<Response, Infallible> {
    if !state.has_yielded.swap(false, Relaxed) {
        // The request was pipelined, so nothing else makes this task yield.
        yield_to_other_tasks().await;
    }
    let client = Client::new(state.peer.clone(), request.headers());
    let has_body = !request.body().is_end_stream();
    state.is_handling.store(true, Relaxed);
    state.has_unread_body.store(has_body, Relaxed);
    let mut request = request.map(|body| {
        axum::body::Body::new(TimeoutBody {
            body,
            throughput: MinThroughput::new(settings),
            state: Arc::clone(state),
        })
    });
    request.extensions_mut().insert(client);
    let host_count = request.headers().get_all(HOST).iter().count();
    let mut response = match (host_count, request.version()) {
        (1, _) | (0, Version::HTTP_10) => application.clone().oneshot(request).await?,
        _ => {
            count_error(Code::BadRequest);
            let message = message!(invalid_host: "Send exactly one `Host` header.");
            Problem::new(Code::BadRequest, message).into_response()
        }
    };
    if state.has_unread_body.load(Relaxed) {
        // The unread bytes would precede the next request.
        let close = HeaderValue::from_static("close");
        response.headers_mut().insert(CONNECTION, close);
    }
    state.is_handling.store(false, Relaxed);
    state.is_idle.store(true, Relaxed);
    Ok(response)
}

/// A request body that fails with a [`Problem`] if it is truncated or below the minimum throughput.
struct TimeoutBody {
    body: Incoming,
    throughput: MinThroughput,
    state: Arc<ConnectionState>,
}

impl Body for TimeoutBody {
    type Data = Bytes;
    type Error = Problem;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Problem>>> {
        // Hyper would report the end only on its next poll, and that wait would allocate a timer.
        if self.body.is_end_stream() {
            return Poll::Ready(None);
        }
        let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) else {
            ready!(self.throughput.poll_timeout(context));
            let message =
                message!(body: "The body arrived slower than `server.min_bytes_per_second`.");
            return Poll::Ready(Some(Err(Problem::new(Code::TooSlow, message))));
        };
        if let Some(Ok(frame)) = &frame {
            let byte_count = frame.data_ref().map_or(0, Bytes::len);
            self.throughput.record_transfer(byte_count);
        }
        if frame.is_none() || self.body.is_end_stream() {
            self.state.has_unread_body.store(false, Relaxed);
        }
        Poll::Ready(frame).map_err(|_| {
            let message =
                message!(truncated_body: "The body is truncated, or its chunks are malformed.");
            Problem::new(Code::BadRequest, message)
        })
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
