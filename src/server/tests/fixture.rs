//! The real server, in this process, around a few handlers.

use std::io::Write;
use std::net::{SocketAddr, TcpStream};
use std::num::NonZeroUsize;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use crate::config::SettingsBuilder;
use crate::http::apply_middleware;
use crate::http::extract::{Path, Query, RequestBody, read_to_end};
use crate::http::fairness::JobQueue;
use crate::problem::Problem;
use axum::extract::State;
use axum::routing::{get, post};
use bytes::Bytes;
use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde::Deserialize;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use utoipa_axum::router::OpenApiRouter;

pub const BODY_LIMIT: NonZeroUsize = NonZeroUsize::new(1_000_000).unwrap();
/// Upper bound on every wait, so that a failing test does not hang.
const TIMEOUT: Duration = Duration::from_secs(20);

pub struct TestServer {
    pub shutdown_token: CancellationToken,
    address: SocketAddr,
    events: Receiver<&'static str>,
    _runtime: Runtime,
}

impl TestServer {
    pub fn start_with(settings: &[(&str, &str)]) -> Self {
        let defaults = SettingsBuilder::new().unwrap();
        let builder = settings.iter().fold(defaults, |builder, (key, value)| {
            builder.with_value(key, value, "test")
        });
        let settings = builder.build().unwrap();
        let (event_sender, events) = channel();
        let (router, document) = OpenApiRouter::new()
            .route("/echo", post(echo_body))
            .route("/hang", get(wait_forever))
            .route("/panic", get(async || -> () { panic!("on purpose") }))
            .route("/repeat/{text}", get(repeat_text))
            .with_state(event_sender.clone())
            .split_for_parts();

        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let shutdown_token = CancellationToken::new();
        let shutdown = shutdown_token.clone().cancelled_owned();
        runtime.spawn(async move {
            let _event = DropEvent(event_sender, "stopped");
            crate::server::serve_connections(
                listener,
                apply_middleware(
                    router,
                    document,
                    JobQueue::new(&settings.limits).into(),
                    None,
                ),
                &settings,
                shutdown,
            )
            .await;
        });
        Self {
            shutdown_token,
            address,
            events,
            _runtime: runtime,
        }
    }

    pub fn build_request(&self, method: Method, path: &str) -> RequestBuilder {
        let client = Client::builder()
            .no_proxy()
            .timeout(TIMEOUT)
            .build()
            .unwrap();
        client.request(method, format!("http://{}{path}", self.address))
    }

    /// Opens a bare connection and writes `text`.
    pub fn send_raw(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    /// Sends the headers of an echo of `length` bytes.
    pub fn begin_upload(&self, length: usize) -> TcpStream {
        self.send_raw(&format!(
            "POST /echo HTTP/1.1\r\nHost: test\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
        ))
    }

    /// Asserts the server's next event.
    #[track_caller]
    pub fn assert_event(&self, event: &str) {
        assert_eq!(self.events.recv_timeout(TIMEOUT), Ok(event));
    }
}

type EventSender = Sender<&'static str>;

struct DropEvent(EventSender, &'static str);

impl Drop for DropEvent {
    fn drop(&mut self) {
        self.0.send(self.1).ok();
    }
}

async fn echo_body(State(events): State<EventSender>, body: RequestBody) -> Result<Bytes, Problem> {
    events.send("reading").unwrap();
    read_to_end(Vec::new(), body.into_stream(BODY_LIMIT)?).await
}

async fn wait_forever(State(events): State<EventSender>) {
    events.send("hanging").unwrap();
    let _event = DropEvent(events, "cancelled");
    std::future::pending().await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RepeatQuery {
    times: usize,
}

async fn repeat_text(Path(text): Path<String>, Query(query): Query<RepeatQuery>) -> String {
    text.repeat(query.times)
}
