//! Compresses a buffered response, and charges it to the buffer budget until it is sent.
//!
//! tower-http's compression is not used because it runs on the async threads.

use std::sync::Arc;

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, VARY};
use axum::middleware::Next;
use axum::response::Response;

use crate::http::fairness::{Client, JobQueue};
use crate::http::response::cache::CompressedVariants;
use crate::http::response::compression::{Coding, Effort, MIN_COMPRESSED_BYTES};
use crate::problem::Problem;

/// The handler has had its effect, so if no job can start, the response is sent uncompressed.
pub(super) async fn encode_response(
    State(jobs): State<Arc<JobQueue>>,
    client: Client,
    request: Request,
    next: Next,
) -> Response {
    let [coding, static_coding] =
        [Effort::Balanced, Effort::High].map(|it| Coding::from_request(request.headers(), it));
    let mut response = next.run(request).await;
    response.headers_mut().append(VARY, ACCEPT_ENCODING.into());
    let variants = response.extensions_mut().remove::<CompressedVariants>();
    // A streamed body has the lower bound 0, and is compressed by its own job.
    if variants.is_none() && response.body().size_hint().lower() < MIN_COMPRESSED_BYTES as u64 {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let mut bytes = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let coding = if variants.is_some() {
        static_coding
    } else {
        coding
    };
    if variants.is_none() {
        bytes = client.track_bytes(bytes);
    }
    let compressed = match (coding, variants) {
        (Some(coding), Some(variants)) => variants.get_or_compress(coding).await,
        (Some(coding), None) => {
            let input = bytes.clone();
            let compress = move || {
                (coding.compress_bytes(Effort::Balanced, &input)).map_err(Problem::log_internal)
            };
            let output = Box::pin(jobs.run_job(&client, compress)).await.ok();
            output.map(|it| client.track_bytes(it))
        }
        (None, _) => None,
    };
    if let Some((compressed, coding)) = compressed.zip(coding) {
        head.headers
            .insert(CONTENT_ENCODING, coding.to_header_value());
        bytes = compressed;
    }
    Response::from_parts(head, Body::from(bytes))
}
