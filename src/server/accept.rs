//! The accept loop: the connection limit and graceful shutdown.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::connection::{Server, serve_connection};
use super::registry::ConnectionRegistry;
use super::socket::send_problem;
use super::state::ConnectionState;
use crate::config::Settings;
use crate::http::fairness::SharedResources;
use crate::problem::message::message;
use crate::problem::{Code, Problem};

/// Maximum number of excess connections that wait for a 503. Further ones are closed.
const MAX_REJECTIONS: usize = 256;
/// File descriptors for the database, the logs and the runtime.
const RESERVED_FILE_COUNT: usize = 128;
const LISTEN_BACKLOG: u32 = 4096;
const REJECTION_TIMEOUT: Duration = Duration::from_secs(2);
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// As `TcpListener::bind`, whose backlog of 128 overflows in a burst of connections. A client whose
/// SYN is dropped waits for a second.
pub fn bind_listener(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    // On Windows, this option would let another process bind the same port.
    socket.set_reuseaddr(cfg!(unix))?;
    // Accepted sockets inherit this limit. Without it, each response that is not read would take up
    // to 4 MiB of kernel memory, outside the buffer budget. Some sandboxes lack the option.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&socket).set_tcp_notsent_lowat(32 * 1024);
    socket.bind(address)?;
    socket.listen(LISTEN_BACKLOG)
}

/// Serves `application` until `shutdown` completes, then waits up to `shutdown_seconds` for the
/// requests in flight.
pub async fn serve_connections(
    listener: TcpListener,
    application: Router,
    settings: &Settings,
    shutdown: impl Future<Output = ()>,
) {
    let resources = SharedResources::new(settings);
    let settings = settings.server;
    let max_connections = settings.connections.get() as usize;
    raise_file_limit((max_connections + MAX_REJECTIONS + RESERVED_FILE_COUNT) as u64);
    let registry = ConnectionRegistry::new(max_connections);
    let (connections, rejections) = (TaskTracker::new(), TaskTracker::new());
    let server = Arc::new(Server {
        application,
        settings,
        shutdown_token: CancellationToken::new(),
    });
    let mut shutdown = pin!(shutdown);
    loop {
        let (stream, address) = tokio::select! {
            accepted = accept_connection(&listener) => accepted,
            () = &mut shutdown => break,
        };
        let state = ConnectionState::new(&resources, address.ip());
        if let Some(registration) = registry.register_connection(state) {
            connections.spawn(serve_connection(stream, registration, server.clone()));
        } else if rejections.len() < MAX_REJECTIONS {
            rejections.spawn(reject_connection(stream, max_connections));
        }
    }

    drop(listener);
    tracing::info!(connections = connections.len(), "draining connections");
    server.shutdown_token.cancel();
    connections.close();
    let drained = timeout(settings.shutdown_seconds.to_duration(), connections.wait());
    if drained.await.is_err() {
        tracing::warn!(connections = connections.len(), "shutdown timed out");
    }
}

/// The usual soft limit of 1,024 open files is below the default `server.connections`.
fn raise_file_limit(file_count: u64) {
    if !rlimit::increase_nofile_limit(file_count).is_ok_and(|limit| limit >= file_count) {
        tracing::warn!("server.connections needs {file_count} open files; raise `ulimit -n`");
    }
}

async fn accept_connection(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok((stream, address)) if stream.set_nodelay(true).is_ok() => return (stream, address),
            Ok(_disconnected) => {}
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_RETRY_DELAY).await;
            }
        }
    }
}

async fn reject_connection(stream: TcpStream, max: usize) {
    // Clients discard a response that precedes their request.
    if let Ok(Ok(1..)) = timeout(REJECTION_TIMEOUT, stream.peek(&mut [0])).await {
        let message = message!(
            "The limit of {max} open connections is reached. Retry later.",
            max
        );
        send_problem(stream, Problem::new(Code::TooManyConnections, message)).await;
    }
}
