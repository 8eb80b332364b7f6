//! Runs a request's work, and sends its response while it is computed.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::header::CONTENT_ENCODING;
use axum::response::Response;
use bytes::Bytes;
use futures_util::stream;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio::time::{Instant, sleep, timeout_at};

use super::extract::Admission;
use super::fairness::{Client, Job, JobQueue};
use super::response::compression::{Coding, Effort, MIN_COMPRESSED_BYTES};
use super::response::sink::{Chunks, ResponseSink};
use super::state::AppState;
use crate::problem::Problem;
use crate::service::predict::Checkpoint;

/// How far the work may run ahead of the client.
const WINDOW_BYTES: usize = 512 << 10;
/// How long a job may wait for its client, in total, before it gives way to other jobs.
const MAX_READER_DELAY: Duration = Duration::from_millis(500);

/// A chunk with its share of the window, or `None` at the end of the body.
type Frame = Option<(Bytes, Option<OwnedSemaphorePermit>)>;

/// Returns the response that `work` sends to its sink, or its error. `work` runs as a job.
/// Fails with `busy` if that cannot start.
pub async fn stream_response(
    state: &AppState,
    admission: Admission,
    work: impl FnOnce(Checkpoint<'_>, ResponseSink<'_>) -> Result<(), Problem> + Send + 'static,
) -> Result<Response, Problem> {
    let (client, coding) = (admission.client.clone(), admission.coding);
    let (sender, receiver) = mpsc::unbounded_channel();
    let mut writer = BodyWriter {
        client,
        jobs: state.jobs.clone(),
        sender,
        window: Arc::new(Semaphore::new(WINDOW_BYTES)),
        deadline: Instant::now() + state.settings.limits.batch_seconds.to_duration(),
        reader_delay: Duration::ZERO,
    };
    let (head_sender, head_receiver) = oneshot::channel();
    let job = admission.spawn_job(state, move |checkpoint| {
        let mut head_sender = Some(head_sender);
        let mut send_body = |mut head: Response, chunks: Chunks<'_>| {
            let start = join_chunks(chunks);
            if start.len() < MIN_COMPRESSED_BYTES {
                _ = head_sender.take().map(|it| it.send((head, Some(start))));
                return;
            }
            head.headers_mut()
                .extend(coding.map(|it| (CONTENT_ENCODING, it.to_header_value())));
            _ = head_sender.take().map(|it| it.send((head, None)));
            writer.write_body(std::iter::once(start).chain(chunks), coding, checkpoint);
        };
        work(checkpoint, ResponseSink(&mut send_body))
    });
    let job = job.await?;
    match head_receiver.await {
        Ok((head, Some(whole_body))) => Ok(head.map(|_| whole_body.into())),
        Ok((head, None)) => Ok(head.map(|_| build_streamed_body(receiver, job))),
        Err(_) => job
            .wait_for_result()
            .await
            .and_then(|()| Err(Problem::new_internal())),
    }
}

/// Joins chunks until they are worth compressing, or end.
fn join_chunks(chunks: Chunks<'_>) -> Bytes {
    let mut joined = chunks.next().unwrap_or_default();
    while joined.len() < MIN_COMPRESSED_BYTES
        && let Some(chunk) = chunks.next()
    {
        let mut buffer = Vec::from(joined);
        buffer.extend_from_slice(&chunk);
        joined = buffer.into();
    }
    joined
}

struct BodyWriter {
    client: Client,
    jobs: Arc<JobQueue>,
    sender: mpsc::UnboundedSender<Frame>,
    window: Arc<Semaphore>,
    deadline: Instant,
    reader_delay: Duration,
}

impl BodyWriter {
    /// Returns `None` if the client has left or has timed out.
    fn write_body(
        &mut self,
        chunks: impl Iterator<Item = Bytes>,
        coding: Option<Coding>,
        checkpoint: Checkpoint<'_>,
    ) -> Option<()> {
        let mut encoder = coding
            .map(|it| it.create_encoder(Effort::Balanced))
            .transpose()
            .ok()?;
        for chunk in chunks {
            self.write_chunk(match &mut encoder {
                Some(encoder) => encoder.encode_chunk(&chunk).ok()?,
                None => chunk,
            })?;
            checkpoint().ok()?;
        }
        if let Some(encoder) = encoder {
            self.write_chunk(encoder.finish_stream().ok()?)?;
        }
        self.sender.send(None).ok()
    }

    fn write_chunk(&mut self, chunk: Bytes) -> Option<()> {
        let deadline = self.deadline;
        let wait = async { timeout_at(deadline, self.wait_for_window(chunk.len())).await };
        let permit = Handle::current().block_on(wait).ok()?;
        self.sender
            .send(Some((self.client.track_bytes(chunk), permit)))
            .ok()
    }

    /// A slow client must not hold a job's memory while others wait for it. The job then ignores the
    /// window, and ends when the response is buffered or the buffer budget evicts the connection.
    async fn wait_for_window(&mut self, byte_count: usize) -> Option<OwnedSemaphorePermit> {
        let window = self.window.clone();
        let permit_count = byte_count.min(WINDOW_BYTES) as u32;
        let wait_for_contention = async {
            if let Some(delay) = MAX_READER_DELAY.checked_sub(self.reader_delay) {
                sleep(delay).await;
            }
            self.jobs.wait_for_contention().await;
        };
        let start_time = Instant::now();
        let permit = tokio::select! {
            biased;
            permit = window.acquire_many_owned(permit_count) => permit.ok(),
            () = wait_for_contention => None,
        };
        self.reader_delay += start_time.elapsed();
        permit
    }
}

/// If the channel closes before the end of the body, the connection is aborted, so that a truncated
/// response never looks complete. Dropping the body cancels `job`.
fn build_streamed_body(mut receiver: mpsc::UnboundedReceiver<Frame>, job: Job<()>) -> Body {
    Body::from_stream(stream::poll_fn(move |context| {
        let _job = &job;
        receiver.poll_recv(context).map(|received| match received {
            Some(frame) => frame.map(|(chunk, _permit)| Ok(chunk)),
            None => Some(Err("the response was aborted")),
        })
    }))
}
