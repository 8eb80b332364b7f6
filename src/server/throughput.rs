//! The minimum transfer rate, which separates a slow client from a stalled one.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep};

use crate::config::ServerSettings;

/// A token bucket of waiting time: waiting for the client drains it, and transferred bytes refill
/// it. No timer exists until the server waits.
pub(super) struct MinThroughput {
    capacity: Duration,
    remaining: Duration,
    bytes_per_second: u32,
    timer: Option<Pin<Box<Sleep>>>,
}

impl MinThroughput {
    pub fn new(settings: &ServerSettings) -> Self {
        Self {
            capacity: settings.stall_seconds.to_duration(),
            remaining: settings.stall_seconds.to_duration(),
            bytes_per_second: settings.min_bytes_per_second.get(),
            timer: None,
        }
    }

    /// Call while waiting for the client. Returns `Ready` once the bucket is empty.
    pub fn poll_timeout(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let start_timer = || Box::pin(sleep(self.remaining));
        self.timer
            .get_or_insert_with(start_timer)
            .as_mut()
            .poll(context)
    }

    pub fn record_transfer(&mut self, byte_count: usize) {
        if let Some(timer) = self.timer.take() {
            self.remaining = timer.deadline().saturating_duration_since(Instant::now());
        }
        if self.remaining < self.capacity {
            let credit = Duration::from_secs(byte_count as u64) / self.bytes_per_second;
            self.remaining = self.capacity.min(self.remaining + credit);
        }
    }
}
