//! A client's socket, with timeouts for request headers and for writes.

use std::io::{self, IoSlice};
use std::mem;
use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::to_bytes;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_LENGTH;
use axum::response::IntoResponse;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio::task::yield_now;
use tokio::time::{Sleep, sleep, timeout};

use super::state::ConnectionState;
use super::throughput::MinThroughput;
use crate::config::ServerSettings;
use crate::http::fairness::{Client, Reservation};
use crate::problem::Problem;
use crate::telemetry::count_error;

const MAX_DRAIN_TIME: Duration = Duration::from_secs(30);
const DRAIN_IDLE_TIMEOUT: Duration = Duration::from_secs(2);
const DRAIN_BUFFER_BYTES: usize = 8 * 1024;
/// Hyper allocates this much for every connection.
const INITIAL_READ_BUFFER_BYTES: usize = 8 * 1024;

pub(super) struct Socket<'a> {
    stream: &'a mut TcpStream,
    state: &'a ConnectionState,
    header_timeout: Duration,
    header_timer: Option<Pin<Box<Sleep>>>,
    write_throughput: MinThroughput,
    is_read_pending: bool,
    /// Bytes read since the last request's headers ended.
    header_bytes: usize,
    /// The estimated size of hyper's read buffer, which it keeps until the connection closes.
    read_buffer_bytes: usize,
    reservations: Vec<Reservation>,
    pub has_header_timeout: bool,
    /// Hyper's response to an unparsable request was discarded, so the caller must send one.
    pub has_suppressed_error: bool,
}

impl<'a> Socket<'a> {
    pub fn new(
        stream: &'a mut TcpStream,
        state: &'a ConnectionState,
        settings: &ServerSettings,
    ) -> Self {
        Self {
            stream,
            state,
            header_timeout: settings.header_seconds.to_duration(),
            header_timer: None,
            write_throughput: MinThroughput::new(settings),
            is_read_pending: false,
            header_bytes: 0,
            read_buffer_bytes: INITIAL_READ_BUFFER_BYTES,
            reservations: Vec::new(),
            has_header_timeout: false,
            has_suppressed_error: false,
        }
    }

    /// Hyper doubles its buffer when a read or an incomplete header fills it.
    fn record_read(&mut self, byte_count: usize) {
        self.state.record_transfer();
        if mem::take(&mut self.is_read_pending) {
            self.state.has_yielded.store(true, Relaxed);
        }
        if self.state.is_idle.load(Relaxed) || self.state.is_handling.load(Relaxed) {
            self.header_bytes = 0;
        }
        self.header_bytes += byte_count;
        while self.header_bytes >= self.read_buffer_bytes {
            let client = Client::new(self.state.peer.clone(), &HeaderMap::new());
            self.reservations
                .push(client.reserve_bytes(self.read_buffer_bytes));
            self.read_buffer_bytes *= 2;
        }
    }
}

impl AsyncRead for Socket<'_> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        let filled_bytes = buffer.filled().len();
        let read = Pin::new(&mut *this.stream).poll_read(context, buffer);
        match read {
            Poll::Ready(_) => this.record_read(buffer.filled().len() - filled_bytes),
            Poll::Pending => this.is_read_pending = true,
        }
        let ConnectionState {
            is_idle,
            is_handling,
            ..
        } = this.state;
        if is_idle.load(Relaxed) || is_handling.load(Relaxed) {
            this.header_timer = None;
            if read.is_ready() {
                is_idle.store(false, Relaxed);
            }
        } else if read.is_pending() {
            let start_timer = || Box::pin(sleep(this.header_timeout));
            let timer = this.header_timer.get_or_insert_with(start_timer);
            ready!(timer.as_mut().poll(context));
            this.has_header_timeout = true;
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        }
        read
    }
}

impl AsyncWrite for Socket<'_> {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if let [only] = slices
            && !self.state.is_idle.load(Relaxed)
            && is_bodiless_error(only)
        {
            self.has_suppressed_error = true;
            return Poll::Ready(Ok(only.len()));
        }
        match Pin::new(&mut *self.stream).poll_write_vectored(context, slices)? {
            Poll::Ready(written) => {
                self.state.record_transfer();
                self.write_throughput.record_transfer(written);
                Poll::Ready(Ok(written))
            }
            Poll::Pending => {
                ready!(self.write_throughput.poll_timeout(context));
                Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
            }
        }
    }

    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.has_suppressed_error {
            return Poll::Ready(Ok(()));
        }
        Pin::new(&mut *self.stream).poll_shutdown(context)
    }
}

/// Recognizes hyper's own 4xx responses, which it offers no hook to give a body.
fn is_bodiless_error(bytes: &[u8]) -> bool {
    bytes.starts_with(b"HTTP/1.1 4")
        && bytes.ends_with(b"\r\n\r\n")
        && memchr::memmem::find(bytes, b"\r\ncontent-length: 0\r\n").is_some()
}

/// Responds to a request that reached no handler, and closes the connection.
pub(super) async fn send_problem(mut stream: TcpStream, problem: Problem) {
    count_error(problem.get_code());
    let (mut head, body) = problem.into_response().into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    head.headers.insert(CONTENT_LENGTH, body.len().into());
    let mut response = format!("HTTP/1.1 {}\r\nconnection: close\r\n", head.status).into_bytes();
    for (name, value) in &head.headers {
        response.extend([name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat());
    }
    let send = async {
        stream
            .write_all(&[&response[..], b"\r\n", &body].concat())
            .await?;
        stream.shutdown().await
    };
    if let Ok(Ok(())) = timeout(DRAIN_IDLE_TIMEOUT, send).await {
        drain_and_close(stream).await;
    }
}

/// Discards input for up to [`MAX_DRAIN_TIME`], then closes. Closing with unread input resets the
/// connection, so a client that reads only after sending would lose its response.
pub(super) async fn drain_and_close(mut stream: TcpStream) {
    let mut buffer = vec![0; DRAIN_BUFFER_BYTES];
    let discard = async {
        while let Ok(Ok(1..)) = timeout(DRAIN_IDLE_TIMEOUT, stream.read(&mut buffer)).await {
            yield_now().await;
        }
    };
    _ = timeout(MAX_DRAIN_TIME, discard).await;
}
