//! The phase of a connection, as its socket, its handler and the registry see it.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::http::fairness::{Peer, SharedResources};

/// Only the connection's task writes it.
pub(super) struct ConnectionState {
    pub peer: Arc<Peer>,
    /// Closes the connection at once. It is the parent of the peer's eviction token, after which
    /// a 429 may still be sent.
    pub close_token: CancellationToken,
    /// True from the start of a response until the next byte is read.
    pub is_idle: AtomicBool,
    /// True from the end of a request's headers until its response.
    pub is_handling: AtomicBool,
    pub has_unread_body: AtomicBool,
    /// True if, since the last request, bytes have arrived that the task had to wait for.
    pub has_yielded: AtomicBool,
    start_time: Instant,
    /// Microseconds from `start_time`.
    last_transfer_time: AtomicU64,
}

impl ConnectionState {
    pub fn new(resources: &Arc<SharedResources>, address: IpAddr) -> Self {
        let close_token = CancellationToken::new();
        Self {
            peer: resources.register_peer(address, close_token.child_token()),
            close_token,
            is_idle: AtomicBool::new(false),
            is_handling: AtomicBool::new(false),
            has_unread_body: AtomicBool::new(false),
            has_yielded: AtomicBool::new(true),
            start_time: Instant::now(),
            last_transfer_time: AtomicU64::new(0),
        }
    }

    pub fn record_transfer(&self) {
        self.last_transfer_time
            .store(self.start_time.elapsed().as_micros() as u64, Relaxed);
    }

    /// Returns the time since the last transfer, or `None` while the client waits for a handler.
    pub fn measure_inactivity(&self, now: Instant) -> Option<Duration> {
        let is_working = self.is_handling.load(Relaxed) && !self.has_unread_body.load(Relaxed);
        let offset = Duration::from_micros(self.last_transfer_time.load(Relaxed));
        (!is_working).then(|| now.saturating_duration_since(self.start_time + offset))
    }
}
