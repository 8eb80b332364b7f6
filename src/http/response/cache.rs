//! Responses that a client can cache, and revalidate with `If-None-Match`.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use axum::Extension;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use headers::{HeaderMapExt, IfNoneMatch};
use serde::Serialize;
use tokio::task::spawn_blocking;

use super::compression::{Coding, Effort};
use crate::problem::Problem;

/// A constant body, which is hashed once, compressed once for each coding, and shared by all
/// responses.
pub struct StaticBody {
    content_type: &'static str,
    bytes: Bytes,
    tag: String,
    variants: CompressedVariants,
}

/// The response extension of a [`StaticBody`], indexed by [`Coding`]. Each is computed on first use.
#[derive(Clone)]
pub struct CompressedVariants(Arc<[Shared<BoxFuture<'static, Option<Bytes>>>; 2]>);

impl StaticBody {
    pub fn new(content_type: &'static str, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        let variants = [Coding::Brotli, Coding::Gzip].map(|coding| {
            let bytes = bytes.clone();
            let compress = move || coding.compress_bytes(Effort::High, &bytes).ok();
            async { spawn_blocking(compress).await.ok()? }
                .boxed()
                .shared()
        });
        Self {
            content_type,
            tag: compute_tag(&bytes),
            bytes,
            variants: CompressedVariants(Arc::new(variants)),
        }
    }

    pub fn respond(&self, request_headers: &HeaderMap) -> Response {
        let body = (Extension(self.variants.clone()), self.bytes.clone());
        respond_unless_fresh(request_headers, &self.tag, self.content_type, body)
    }
}

impl CompressedVariants {
    /// Returns `None` if the compression failed.
    pub async fn get_or_compress(&self, coding: Coding) -> Option<Bytes> {
        self.0.get(coding as usize)?.clone().await
    }
}

pub fn respond_with_etag(
    request_headers: &HeaderMap,
    content_type: &'static str,
    body: impl Into<Bytes>,
) -> Response {
    let body = body.into();
    respond_unless_fresh(request_headers, &compute_tag(&body), content_type, body)
}

pub fn respond_with_json_etag(
    request_headers: &HeaderMap,
    body: &impl Serialize,
) -> Result<Response, Problem> {
    let json = serde_json::to_vec(body).map_err(Problem::log_internal)?;
    Ok(respond_with_etag(request_headers, "application/json", json))
}

/// The tag is a hash of the body, so replicas agree on it. It is weak, since compression changes
/// the bytes.
fn compute_tag(body: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(body);
    format!("W/\"{:016x}\"", hasher.finish())
}

fn respond_unless_fresh(
    request_headers: &HeaderMap,
    tag: &str,
    content_type: &'static str,
    body: impl IntoResponse,
) -> Response {
    let condition = request_headers.typed_get::<IfNoneMatch>();
    let is_fresh = (condition.zip(tag.parse().ok()))
        .is_some_and(|(condition, tag)| !condition.precondition_passes(&tag));
    let headers = [(ETAG, tag), (CACHE_CONTROL, "no-cache")];
    match is_fresh {
        true => (StatusCode::NOT_MODIFIED, headers).into_response(),
        false => (headers, [(CONTENT_TYPE, content_type)], body).into_response(),
    }
}
