//! Limits the concurrency of blocking work, and cancels it when its client disconnects.

use std::num::NonZeroU16;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::{JoinHandle, yield_now};
use tokio::time::timeout;

use crate::problem::message::message;
use crate::problem::{Code, Problem};

/// Most work takes milliseconds, so a short wait absorbs a burst.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(500);

/// First come, first served: for routes that require the token.
pub struct ConcurrencyLimiter {
    /// The key in the `limits` settings.
    setting: &'static str,
    semaphore: Arc<Semaphore>,
}

/// The right to run one job on a blocking thread.
pub struct Permit(#[expect(dead_code, reason = "held for its `Drop`")] Box<dyn Send + Sync>);

/// The CPU cost of a request, relative to the size of its body.
#[derive(Clone, Copy)]
pub enum Workload {
    /// A few microseconds for each row.
    Light,
    /// So much more that even a small body must not queue with the small jobs.
    Heavy,
}

impl ConcurrencyLimiter {
    pub fn new(setting: &'static str, permit_count: NonZeroU16) -> Self {
        let semaphore = Arc::new(Semaphore::new(permit_count.get().into()));
        Self { setting, semaphore }
    }

    /// Fails with `busy` if no permit is released within [`ACQUIRE_TIMEOUT`].
    pub async fn acquire_permit(&self) -> Result<Permit, Problem> {
        match timeout(ACQUIRE_TIMEOUT, self.semaphore.clone().acquire_owned()).await {
            Ok(Ok(permit)) => Ok(Permit::new(permit)),
            _ => Err(build_busy_problem(self.setting)),
        }
    }
}

/// `limit` is a key in the `limits` settings.
pub fn build_busy_problem(limit: &str) -> Problem {
    Problem::new(
        Code::Busy,
        message!("`limits.{limit}` is reached. Retry later.", limit),
    )
}

/// Returns after the runtime has polled its other tasks and its sockets. A bare `yield_now` would
/// return at once, because hyper polls a handler up to 16 times without returning to the runtime.
pub async fn yield_to_other_tasks() {
    _ = tokio::spawn(yield_now()).await;
}

impl Permit {
    pub(super) fn new(guard: impl Send + Sync + 'static) -> Self {
        Self(Box::new(guard))
    }

    /// Starts `work` on a blocking thread, and holds the permit until it returns.
    pub fn spawn_job<T: Send + 'static>(
        self,
        work: impl FnOnce(&AtomicBool) -> Result<T, Problem> + Send + 'static,
    ) -> Job<T> {
        let is_cancelled = Arc::<AtomicBool>::default();
        let flag = is_cancelled.clone();
        let task = tokio::task::spawn_blocking(move || {
            let _permit = self;
            work(&flag)
        });
        Job { task, is_cancelled }
    }

    /// Returns the result of [`Self::spawn_job`]. A disconnect drops this future, and so the job.
    pub async fn run_blocking<T: Send + 'static>(
        self,
        work: impl FnOnce(&AtomicBool) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.spawn_job(work).wait_for_result().await
    }
}

/// Running work. Dropping it sets the cancellation flag that the work received.
pub struct Job<T> {
    task: JoinHandle<Result<T, Problem>>,
    is_cancelled: Arc<AtomicBool>,
}

impl<T> Job<T> {
    pub async fn wait_for_result(mut self) -> Result<T, Problem> {
        // The panic hook has logged the cause.
        (&mut self.task)
            .await
            .unwrap_or_else(|_| Err(Problem::new_internal()))
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}
