//! Compresses a buffered response, and charges it to the buffer budget until it is sent.
//!
//! tower-http's compression is not used because it runs on the async threads.

use axum::body::{Body, HttpBody, to_bytes};
use axum::http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use axum::response::Response;
use bytes::Bytes;

use crate::http::fairness::{Client, JobSize};
use crate::http::response::cache::CompressedVariants;
use crate::http::response::compression::{Coding, Effort, MIN_COMPRESSED_BYTES};
use crate::problem::Problem;

/// Whether [`encode_response`] applies. A streamed body is compressed by its own job.
pub(super) fn needs_encoding(response: &Response) -> bool {
    response.body().size_hint().lower() >= MIN_COMPRESSED_BYTES as u64
        || response.extensions().get::<CompressedVariants>().is_some()
}

/// The handler has had its effect, so if no permit is available the response is sent uncompressed.
pub(super) async fn encode_response(
    response: Response,
    client: &Client,
    coding: Option<Coding>,
) -> Response {
    let (mut head, body) = response.into_parts();
    let mut bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let variants = head.extensions.remove::<CompressedVariants>();
    if variants.is_none() {
        bytes = client.track_bytes(bytes);
    }
    let compressed = match (coding, variants) {
        (Some(coding), Some(variants)) => variants.get_or_compress(coding).await,
        (Some(coding), None) => compress_in_job(bytes.clone(), client, coding).await,
        (None, _) => None,
    };
    if let Some((compressed, coding)) = compressed.zip(coding) {
        head.headers
            .insert(CONTENT_ENCODING, coding.to_header_value());
        head.headers.insert(CONTENT_LENGTH, compressed.len().into());
        bytes = compressed;
    }
    Response::from_parts(head, Body::from(bytes))
}

async fn compress_in_job(bytes: Bytes, client: &Client, coding: Coding) -> Option<Bytes> {
    let job = client.run_blocking(JobSize::from_byte_count(bytes.len()), move |_| {
        coding
            .compress_bytes(Effort::Balanced, &bytes)
            .map_err(Problem::log_internal)
    });
    Some(client.track_bytes(job.await.ok()?))
}
