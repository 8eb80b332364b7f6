//! The destination of a response that is rendered in chunks.

use axum::http::HeaderName;
use axum::response::{IntoResponse, IntoResponseParts, Response};
use bytes::Bytes;

pub const COLUMNS_HEADER: HeaderName = HeaderName::from_static("evocp-columns");
pub const SHEET_HEADER: HeaderName = HeaderName::from_static("evocp-sheet");

pub type Chunks<'a> = &'a mut dyn Iterator<Item = Bytes>;

/// Receives the headers and the body of a 200 response.
pub struct ResponseSink<'a>(pub(in crate::http) &'a mut dyn FnMut(Response, Chunks<'_>));

impl ResponseSink<'_> {
    /// Pulls `chunks` as the client reads them, and stops if it disconnects or times out.
    pub fn send(self, headers: impl IntoResponseParts, chunks: impl IntoIterator<Item = Bytes>) {
        self.0(
            (headers, ()).into_response(),
            &mut chunks.into_iter().fuse(),
        );
    }
}
