//! Runs work on a blocking thread, and cancels it when its client disconnects.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::task::JoinHandle;

use crate::problem::Problem;

/// The right to run one job.
pub struct Permit(#[expect(dead_code, reason = "held for its `Drop`")] Box<dyn Send + Sync>);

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
