//! Reads a request body within a size limit, and decompresses it.
//!
//! tower-http's decompression is not used: it does not yield within a chunk, and it hides the
//! compressed size from the route that has the limit.

use std::error::Error;
use std::num::NonZeroUsize;
use std::{io, iter};

use async_compression::tokio::bufread::{GzipDecoder, ZlibDecoder};
use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio::task::yield_now;
use tokio_util::either::Either;
use tokio_util::io::{ReaderStream, StreamReader};

use crate::http::fairness::Client;
use crate::problem::message::message;
use crate::problem::{Code, Problem};

/// Maximum input and output of a decoder before its task yields.
const COMPRESSED_CHUNK_BYTES: usize = 8 * 1024;
const DECOMPRESSED_CHUNK_BYTES: usize = 64 * 1024;

/// The decompressed chunks of a body. It fails if the body exceeds its limit, is too slow, is
/// truncated or cannot be decompressed.
pub type BodyStream = BoxStream<'static, Result<Bytes, Problem>>;

#[derive(Clone, Copy)]
enum RequestCoding {
    Gzip,
    Deflate,
}

/// An unread body with the request's headers. It must be a handler's last argument.
pub struct RequestBody {
    headers: HeaderMap,
    body: Body,
    coding: Option<RequestCoding>,
    pub client: Client,
}

impl<S: Sync> FromRequest<S> for RequestBody {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let (mut parts, body) = request.into_parts();
        let client = Client::from_request_parts(&mut parts, state).await?;
        let name = parts
            .headers
            .get(CONTENT_ENCODING)
            .map(|name| name.as_bytes().to_ascii_lowercase());
        let coding = match name.as_deref() {
            None | Some(b"identity") => None,
            Some(b"gzip" | b"x-gzip") => Some(RequestCoding::Gzip),
            Some(b"deflate") => Some(RequestCoding::Deflate),
            Some(_) => {
                let message = message!(
                    "Send the body uncompressed, or with `Content-Encoding: gzip` or `deflate`."
                );
                return Err(Problem::new(Code::UnsupportedEncoding, message));
            }
        };
        Ok(Self {
            headers: parts.headers,
            body,
            coding,
            client,
        })
    }
}

impl RequestBody {
    /// Returns the headers without the copy that the `HeaderMap` extractor makes.
    pub fn get_headers(&self) -> &HeaderMap {
        &self.headers
    }

    pub fn get_content_type(&self) -> Option<&str> {
        self.headers.get(CONTENT_TYPE)?.to_str().ok()
    }

    /// Returns the length in bytes, or `None` if the body is chunked or compressed.
    pub fn get_length(&self) -> Option<u64> {
        self.body
            .size_hint()
            .exact()
            .filter(|_| self.coding.is_none())
    }

    /// Fails if `Content-Length` exceeds `limit` bytes. The stream yields any later error.
    pub fn into_stream(self, limit: NonZeroUsize) -> Result<BodyStream, Problem> {
        if self.body.size_hint().lower() > limit.get() as u64 {
            return Err(build_too_large_problem(limit));
        }
        // The server's body fails with a problem, which each layer of `Body` wraps again.
        let chunks = self.body.into_data_stream().map_err(|error| {
            iter::successors(error.source(), |&error| error.source())
                .find_map(|error| error.downcast_ref().cloned())
                .unwrap_or_else(|| Problem::log_internal(&error))
        });
        // The compressed size is limited too, since an endless stream can decompress to nothing.
        let chunks = limit_size(chunks, limit);
        Ok(match self.coding {
            Some(coding) => limit_size(decompress_chunks(chunks, coding), limit),
            None => chunks,
        })
    }
}

fn limit_size(
    chunks: impl Stream<Item = Result<Bytes, Problem>> + Send + 'static,
    limit: NonZeroUsize,
) -> BodyStream {
    let mut byte_count = 0_usize;
    Box::pin(chunks.fuse().map(move |chunk| {
        let chunk = chunk?;
        byte_count = byte_count.saturating_add(chunk.len());
        (byte_count <= limit.get())
            .then_some(chunk)
            .ok_or_else(|| build_too_large_problem(limit))
    }))
}

fn decompress_chunks(
    compressed: BodyStream,
    coding: RequestCoding,
) -> impl Stream<Item = Result<Bytes, Problem>> {
    let split_chunk = |chunk: Bytes| {
        let slices = chunk
            .chunks(COMPRESSED_CHUNK_BYTES)
            .map(|slice| Ok(chunk.slice_ref(slice)));
        stream::iter(slices.collect::<Vec<io::Result<_>>>())
    };
    let input = compressed
        .map_err(io::Error::other)
        .map_ok(split_chunk)
        .try_flatten();
    let input = StreamReader::new(input.then(yield_with));
    let decoder = match coding {
        RequestCoding::Gzip => {
            let mut decoder = GzipDecoder::new(input);
            decoder.multiple_members(true);
            Either::Left(decoder)
        }
        RequestCoding::Deflate => Either::Right(ZlibDecoder::new(input)),
    };
    let output = ReaderStream::with_capacity(decoder, DECOMPRESSED_CHUNK_BYTES);
    output.then(yield_with).map_err(|error| {
        error.downcast().unwrap_or_else(|error| {
            let cause = error.to_string();
            let message = message!(invalid_gzip: "The body does not match its `Content-Encoding` ({cause}).", cause);
            Problem::new(Code::BadRequest, message)
        })
    })
}

async fn yield_with<T>(value: T) -> T {
    yield_now().await;
    value
}

/// Returns `prefix` followed by the rest of `chunks`.
pub async fn read_to_end(mut prefix: Vec<u8>, mut chunks: BodyStream) -> Result<Bytes, Problem> {
    while let Some(chunk) = chunks.try_next().await? {
        prefix.extend_from_slice(&chunk);
    }
    Ok(prefix.into())
}

fn build_too_large_problem(limit: NonZeroUsize) -> Problem {
    let message = message!(body_bytes: "The body exceeds this route's limit of {max} bytes after \
        decompression. Send fewer rows, or have the operator raise the limit.", max = limit);
    Problem::new(Code::TooLarge, message)
}
