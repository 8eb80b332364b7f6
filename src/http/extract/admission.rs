//! Reads a body of rows within the shared buffer budget, and admits the job that processes it.

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;

use super::body::{BodyStream, RequestBody};
use super::format::{Format, Part, build_missing_data_problem, read_parts};
use crate::dataset::{FileFormat, MAX_SMALL_ARCHIVE_BYTES, is_small_archive};
use crate::http::fairness::{Client, Job, Reservation, yield_to_other_tasks};
use crate::http::response::compression::{Coding, Effort};
use crate::http::state::AppState;
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::service::predict::Checkpoint;

/// Up to this size, processing one row costs less than moving it to another thread.
const MAX_TINY_BYTES: usize = 2048;
/// Bytes that one task copies before it yields.
const YIELD_INTERVAL_BYTES: usize = 256 * 1024;
/// The measured worst cases of a job's memory, for each byte and each row of its file.
const MEMORY_PER_BYTE: usize = 6;
const MEMORY_PER_ROW: usize = 1000;
/// A shorter row takes less memory.
const MIN_ROW_BYTES: usize = 6;

/// A body that waits for its job.
pub struct Admission {
    pub(in crate::http) client: Client,
    pub(in crate::http) coding: Option<Coding>,
    /// The size after unpacking.
    byte_count: usize,
    reservation: Reservation,
}

impl Admission {
    pub fn is_tiny(&self) -> bool {
        self.byte_count <= MAX_TINY_BYTES
    }

    /// Moves the body from the buffer budget to the job's memory. Fails with `busy`.
    pub async fn spawn_job<T: Send + 'static>(
        self,
        state: &AppState,
        work: impl FnOnce(Checkpoint<'_>) -> Result<T, Problem> + Send + 'static,
    ) -> Result<Job<T>, Problem> {
        let max_row_count = state.settings.limits.prediction_rows.get();
        let row_count = max_row_count.min(self.byte_count / MIN_ROW_BYTES);
        let byte_count = (self.byte_count.saturating_mul(MEMORY_PER_BYTE))
            .saturating_add(row_count.saturating_mul(MEMORY_PER_ROW));
        let job = state.jobs.spawn_job(&self.client, byte_count, work).await;
        drop(self.reservation);
        job
    }
}

/// Returns the body itself, or the part `data` of a multipart body.
pub async fn read_data_part(
    state: &AppState,
    body: RequestBody,
) -> Result<(Part, Admission), Problem> {
    let ([data], admission) = read_body_parts(state, body, ["data"]).await?;
    Ok((data.ok_or_else(build_missing_data_problem)?, admission))
}

/// Reads a body of up to `limits.prediction_bytes`. A multipart body must have the first of `names`,
/// and any other body is returned as the last. No job runs meanwhile, so a slow client delays no
/// other. Fails with `too_slow`, `busy` or the body's error.
pub async fn read_body_parts<const N: usize>(
    state: &AppState,
    body: RequestBody,
    names: [&str; N],
) -> Result<([Option<Part>; N], Admission), Problem> {
    let limits = &state.settings.limits;
    let (client, coding) = (
        body.client.clone(),
        Coding::from_request(body.get_headers(), Effort::Balanced),
    );
    let format = Format::from_content_type(body.get_content_type());
    let read = read_bytes(&client, body.into_stream(limits.prediction_bytes)?);
    let duration = limits.batch_seconds.to_duration();
    let (bytes, reservation) = timeout(duration, read).await.map_err(|_| {
        let message = message!(batch: "The batch took more than {seconds} s to arrive. \
            Send fewer rows, or use gzip.", seconds = duration.as_secs_f64());
        Problem::new(Code::TooSlow, message)
    })??;
    let (mut byte_count, mut parts) = (bytes.len(), [const { None }; N]);
    if let Some(boundary) = &format.boundary {
        let chunks = stream::iter(bytes.chunks(YIELD_INTERVAL_BYTES)).then(|chunk| async {
            yield_to_other_tasks().await;
            Ok(bytes.slice_ref(chunk))
        });
        // Boxed to keep the future of a single prediction small.
        parts = Box::pin(read_parts(chunks.boxed(), boundary, names, byte_count)).await?;
        parts[0].as_ref().ok_or_else(build_missing_data_problem)?;
    } else {
        parts[N - 1] = Some(Part { format, bytes });
    }
    if let Some(file) = parts[0].as_ref().map(|part| part.bytes.clone())
        && FileFormat::is_archive(&file)
    {
        let probe = state
            .jobs
            .run_job(&client, move || Ok(is_small_archive(&file)));
        byte_count = match Box::pin(probe).await? {
            true => byte_count.max(MAX_SMALL_ARCHIVE_BYTES),
            false => limits.prediction_bytes.get(),
        };
    }
    Ok((
        parts,
        Admission {
            client,
            coding,
            byte_count,
            reservation,
        },
    ))
}

async fn read_bytes(
    client: &Client,
    mut body: BodyStream,
) -> Result<(Bytes, Reservation), Problem> {
    let (mut buffer, mut reservation) = (Vec::new(), client.reserve_bytes(0));
    while let Some(chunk) = body.try_next().await? {
        if buffer.len() % YIELD_INTERVAL_BYTES + chunk.len() >= YIELD_INTERVAL_BYTES {
            yield_to_other_tasks().await;
        }
        buffer.extend_from_slice(&chunk);
        drop(reservation);
        reservation = client.reserve_bytes(buffer.len());
    }
    Ok((buffer.into(), reservation))
}
