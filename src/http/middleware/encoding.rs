//! Compresses a buffered response, and charges it to the buffer budget until it is sent.
//!
//! tower-http's compression is not used because it runs on the async threads.

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::Request;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, VARY};
use axum::middleware::Next;
use axum::response::Response;
use bytes::Bytes;

use crate::http::fairness::{Client, JobSize};
use crate::http::response::cache::CompressedVariants;
use crate::http::response::compression::{Coding, Effort, MIN_COMPRESSED_BYTES};
use crate::problem::Problem;

/// The handler has had its effect, so if no permit is available the response is sent uncompressed.
pub(super) async fn encode_response(client: Client, request: Request, next: Next) -> Response {
    let coding = Coding::from_request(request.headers());
    let mut response = next.run(request).await;
    response.headers_mut().append(VARY, ACCEPT_ENCODING.into());
    let variants = response.extensions_mut().remove::<CompressedVariants>();
    // A streamed body has the lower bound 0, and is compressed by its own job.
    if variants.is_none() && response.body().size_hint().lower() < MIN_COMPRESSED_BYTES as u64 {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let mut bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
    if variants.is_none() {
        bytes = client.track_bytes(bytes);
    }
    let compressed = match (coding, variants) {
        (Some(coding), Some(variants)) => variants.get_or_compress(coding).await,
        (Some(coding), None) => compress_in_job(bytes.clone(), &client, coding).await,
        (None, _) => None,
    };
    if let Some((compressed, coding)) = compressed.zip(coding) {
        head.headers
            .insert(CONTENT_ENCODING, coding.to_header_value());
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
