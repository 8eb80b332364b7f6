//! The queue of jobs. A job holds memory until it ends, and a core for one time slice at a time.

use std::net::{IpAddr, Ipv4Addr};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::available_parallelism;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::address::ClientAddress;
use super::client::Client;
use super::job::{Job, Permit};
use super::scheduler::{FairPermit, FairSemaphore};
use crate::config::Limits;
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::service::predict::Checkpoint;

const TIME_SLICE: Duration = Duration::from_millis(10);
const MEMORY_TIMEOUT: Duration = Duration::from_secs(10);
/// Most trainings take milliseconds, so a short wait absorbs a burst.
const TRAINING_TIMEOUT: Duration = Duration::from_millis(500);
/// What any job may take for its rendered chunks and their encoder.
const JOB_BYTES: usize = 8 << 20;
/// Each job has a thread, of which the runtime has 512.
const MAX_JOB_COUNT: usize = 256;
const MAX_INLINE_ITEMS: usize = 100;
/// Trainings share one share of the memory.
const TRAINING_ADDRESS: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

pub struct JobQueue {
    cores: Arc<FairSemaphore>,
    memory: Arc<FairSemaphore>,
    memory_bytes: usize,
    trainings: Arc<Semaphore>,
    training_bytes: usize,
}

impl JobQueue {
    pub fn new(limits: &Limits) -> Self {
        let memory_bytes = limits.get_job_memory_bytes();
        Self {
            cores: FairSemaphore::new(available_parallelism().map_or(1, NonZeroUsize::get)),
            memory: FairSemaphore::new(memory_bytes),
            memory_bytes,
            trainings: Arc::new(Semaphore::new(limits.trainings.get().into())),
            training_bytes: limits.estimate_training_bytes(),
        }
    }

    /// Starts `work` once `byte_count` bytes and a core are free. Fails with `busy`.
    pub async fn spawn_job<T: Send + 'static>(
        &self,
        client: &Client,
        byte_count: usize,
        work: impl FnOnce(Checkpoint<'_>) -> Result<T, Problem> + Send + 'static,
    ) -> Result<Job<T>, Problem> {
        let (cores, address) = (self.cores.clone(), client.address);
        let memory = self.reserve_memory(address, byte_count).await?;
        let slice = std::cell::RefCell::new(begin_time_slice(&cores, address, 0).await);
        Ok(Permit::new(memory).spawn_job(move |is_cancelled| {
            work(&|| {
                if is_cancelled.load(Ordering::Relaxed) {
                    let message = message!(cancelled: "The request was cancelled.");
                    return Err(Problem::new(Code::BadRequest, message));
                }
                if slice.borrow().is_finished() {
                    // It ranks after the client's new jobs, most of which need one slice.
                    *slice.borrow_mut() =
                        Handle::current().block_on(begin_time_slice(&cores, address, 1));
                }
                Ok(())
            })
        }))
    }

    /// Returns the result of `work`, which takes little memory and has no checkpoint.
    pub async fn run_job<T: Send + 'static>(
        &self,
        client: &Client,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let job = self.spawn_job(client, 0, |_| work()).await?;
        job.wait_for_result().await
    }

    /// Returns the result of `render`, which builds a list of `item_count` items. A long list is
    /// built in a job.
    pub async fn render_list<T: Send + 'static>(
        &self,
        client: &Client,
        item_count: usize,
        render: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        match item_count <= MAX_INLINE_ITEMS {
            true => render(),
            false => self.run_job(client, render).await,
        }
    }

    /// For a training, an evaluation, an import or an upload of game tables. They need no core, since
    /// they run at a lower priority. Fails with `busy`.
    pub async fn acquire_training_permit(&self) -> Result<Permit, Problem> {
        match timeout(TRAINING_TIMEOUT, self.trainings.clone().acquire_owned()).await {
            Ok(Ok(permit)) => Ok(Permit::new((permit, self.reserve_training_memory().await?))),
            _ => Err(build_busy_problem("trainings")),
        }
    }

    /// Reserves the worst case, since the size of a streamed body is unknown. Fails with `busy`.
    pub async fn reserve_training_memory(&self) -> Result<Permit, Problem> {
        let reservation = self.reserve_memory(TRAINING_ADDRESS.into(), self.training_bytes);
        reservation.await.map(Permit::new)
    }

    /// Completes once a job of any client waits for memory.
    pub async fn wait_for_contention(&self) {
        self.memory.wait_for_contention().await;
    }

    async fn reserve_memory(
        &self,
        address: ClientAddress,
        byte_count: usize,
    ) -> Result<FairPermit, Problem> {
        // No job takes over half, so that the largest training leaves room for the largest box.
        let bounds = [self.memory_bytes / MAX_JOB_COUNT, self.memory_bytes / 2];
        let byte_count = byte_count
            .saturating_add(JOB_BYTES)
            .max(bounds[0])
            .min(bounds[1]);
        let request = self.memory.acquire_permit(address, byte_count, byte_count);
        let permit = timeout(MEMORY_TIMEOUT, request).await.unwrap_or_default();
        permit.ok_or_else(|| build_busy_problem("memory_bytes"))
    }
}

/// Waits for a core, and returns the task that holds it. A timer releases the core, so a job that
/// waits for its client, or that is far from its next checkpoint, delays no other.
async fn begin_time_slice(
    cores: &Arc<FairSemaphore>,
    address: ClientAddress,
    rank: usize,
) -> AbortOnDropHandle<()> {
    let permit = cores.acquire_permit(address, 1, rank).await;
    AbortOnDropHandle::new(tokio::spawn(async move {
        sleep(TIME_SLICE).await;
        drop(permit);
    }))
}

/// `limit` is a key in the `limits` settings.
pub fn build_busy_problem(limit: &str) -> Problem {
    let message = message!("`limits.{limit}` is reached. Retry later.", limit);
    Problem::new(Code::Busy, message)
}

/// Returns after the runtime has polled its other tasks and its sockets. A bare `yield_now` would
/// return at once, because hyper polls a handler up to 16 times without returning to the runtime.
pub async fn yield_to_other_tasks() {
    _ = tokio::spawn(tokio::task::yield_now()).await;
}
