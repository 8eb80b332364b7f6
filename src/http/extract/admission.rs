//! Reads the body of an anonymous request, within the shared buffer budget.

use bytes::Bytes;
use futures_util::TryStreamExt;
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::body::{BodyStream, RequestBody};
use crate::dataset::FileFormat;
use crate::http::fairness::{Client, JobSize};
use crate::http::limiter::{Permit, yield_to_other_tasks};
use crate::http::response::compression::Coding;
use crate::http::state::AppState;
use crate::problem::message::message;
use crate::problem::{Code, Problem};

/// Up to this size, processing one row costs less than moving it to another thread.
const MAX_TINY_BYTES: usize = 2048;
/// Bytes that one task copies before it yields.
const YIELD_INTERVAL_BYTES: usize = 256 * 1024;
/// The bookkeeping of one chunk, which a client could otherwise multiply by sending single bytes.
const CHUNK_OVERHEAD_BYTES: usize = 128;

/// What [`stream_response`](crate::http::stream::stream_response) needs to schedule a
/// request's work.
pub struct Admission {
    pub(in crate::http) client: Client,
    pub(in crate::http) size: JobSize,
    pub(in crate::http) is_tiny: bool,
    pub(in crate::http) coding: Option<Coding>,
    /// Only a small job acquires its permit later.
    pub(in crate::http) permit: Option<Permit>,
}

impl Admission {
    /// Awaits `step`, which scans the body before its job starts: on a blocking thread unless its job
    /// is small.
    pub async fn run_step<T: Send + 'static>(
        &mut self,
        step: impl Future<Output = Result<T, Problem>> + Send + 'static,
    ) -> Result<T, Problem> {
        let Some(permit) = self.permit.take() else {
            return step.await;
        };
        let task = spawn_blocking(|| (Handle::current().block_on(step), permit));
        let (result, permit) = task.await.map_err(|_| Problem::new_internal())?;
        self.permit = Some(permit);
        result
    }
}

/// Reads a body of up to `limits.prediction_bytes`. It holds no permit meanwhile, so a slow client
/// delays no other. Fails with `too_slow`, `busy` or the body's error.
pub async fn read_prediction_body(
    state: &AppState,
    body: RequestBody,
) -> Result<(Bytes, Admission), Problem> {
    let limits = &state.settings.limits;
    let client = body.client.clone();
    let coding = Coding::from_request(body.get_headers());
    let chunks = read_chunks(&client, body.into_stream(limits.prediction_bytes)?);
    let duration = limits.batch_seconds.to_duration();
    let chunks = timeout(duration, chunks).await.map_err(|_| {
        let message = message!(batch: "The batch took more than {seconds} s to arrive. \
            Send fewer rows, or use gzip.", seconds = duration.as_secs_f64());
        Problem::new(Code::TooSlow, message)
    })??;
    let (bytes, size, permit) = join_chunks(&client, chunks).await?;
    let is_tiny = size == JobSize::Small && bytes.len() <= MAX_TINY_BYTES;
    Ok((
        bytes,
        Admission {
            client,
            size,
            is_tiny,
            coding,
            permit,
        },
    ))
}

/// Until a body over 1 MiB has a permit, it stays in chunks that count against the buffer budget. A growing
/// buffer would leave the allocator as many freed bytes again.
async fn join_chunks(
    client: &Client,
    chunks: Vec<Bytes>,
) -> Result<(Bytes, JobSize, Option<Permit>), Problem> {
    let length = chunks.iter().map(Bytes::len).sum();
    if JobSize::from_byte_count(length) != JobSize::Large {
        let bytes = client.track_bytes(chunks.concat().into());
        drop(chunks);
        let size = classify_body(&bytes);
        let permit = match size {
            JobSize::Small => None,
            _ => Some(client.acquire_permit(size).await?),
        };
        return Ok((bytes, size, permit));
    }
    let permit = client.acquire_permit(JobSize::Large).await?;
    let mut buffer = Vec::with_capacity(length);
    for chunk in chunks {
        yield_at_interval(buffer.len(), &chunk).await;
        buffer.extend_from_slice(&chunk);
    }
    Ok((buffer.into(), JobSize::Large, Some(permit)))
}

/// The size of a compressed file does not bound its rows. It may be the body or any of its parts.
fn classify_body(bytes: &[u8]) -> JobSize {
    match FileFormat::may_contain_archive(bytes) {
        true => JobSize::Large,
        false => JobSize::from_byte_count(bytes.len()),
    }
}

async fn read_chunks(client: &Client, mut body: BodyStream) -> Result<Vec<Bytes>, Problem> {
    let (mut chunks, mut length) = (Vec::new(), 0);
    while let Some(chunk) = body.try_next().await? {
        // The chunk itself would keep hyper's whole read buffer alive.
        let reservation = client.reserve_bytes(chunk.len() + CHUNK_OVERHEAD_BYTES);
        chunks.push(reservation.attach_to(Bytes::copy_from_slice(&chunk)));
        yield_at_interval(length, &chunk).await;
        length += chunk.len();
    }
    Ok(chunks)
}

/// Yields if `chunk`, which starts at `offset`, crosses a multiple of [`YIELD_INTERVAL_BYTES`].
async fn yield_at_interval(offset: usize, chunk: &[u8]) {
    if offset % YIELD_INTERVAL_BYTES + chunk.len() >= YIELD_INTERVAL_BYTES {
        yield_to_other_tasks().await;
    }
}
