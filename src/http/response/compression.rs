//! Content codings of responses. Compression is CPU-bound, so callers run it on a blocking thread.

use std::io::{self, Write};
use std::mem;

use axum::http::header::ACCEPT_ENCODING;
use axum::http::{HeaderMap, HeaderValue};
use brotli::CompressorWriter;
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::http::negotiation::select_offer;

/// A smaller response fits in a few packets uncompressed.
pub const MIN_COMPRESSED_BYTES: usize = 8 * 1024;
/// A window of 1 MiB. Each running encoder allocates a few times that.
const BROTLI_WINDOW_BITS: u32 = 20;
const BROTLI_BUFFER_BYTES: usize = 32 * 1024;
/// At level 4, a box is a third larger than with Brotli.
const ZSTD_LEVEL: i32 = 5;

#[derive(Clone, Copy)]
pub enum Coding {
    Brotli,
    Gzip,
    Zstd,
}

#[derive(Clone, Copy)]
pub enum Effort {
    /// For a body that is sent once.
    Balanced,
    /// For a body that is compressed once and sent many times.
    High,
}

impl Coding {
    /// Returns `None` for an uncompressed response, also if the client excludes `identity`.
    pub fn from_request(headers: &HeaderMap, effort: Effort) -> Option<Self> {
        let offers = [
            ("zstd", Some(Self::Zstd)),
            ("br", Some(Self::Brotli)),
            ("gzip", Some(Self::Gzip)),
            ("identity", None),
        ];
        // zstd is much faster than Brotli, whose output is smaller.
        let offers = match effort {
            Effort::Balanced => &offers[..],
            Effort::High => &offers[1..],
        };
        select_offer(headers, &ACCEPT_ENCODING, offers).flatten()
    }

    pub fn to_header_value(self) -> HeaderValue {
        HeaderValue::from_static(match self {
            Self::Brotli => "br",
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        })
    }

    pub fn create_encoder(self, effort: Effort) -> io::Result<Encoder> {
        // At quality 4, Brotli makes a box no smaller than gzip does.
        let (brotli_quality, gzip_level) = match effort {
            Effort::Balanced => (5, 6),
            Effort::High => (9, 9),
        };
        Ok(match self {
            Self::Brotli => Encoder::Brotli(Box::new(CompressorWriter::new(
                Vec::new(),
                BROTLI_BUFFER_BYTES,
                brotli_quality,
                BROTLI_WINDOW_BITS,
            ))),
            Self::Gzip => Encoder::Gzip(Box::new(GzEncoder::new(
                Vec::new(),
                Compression::new(gzip_level),
            ))),
            Self::Zstd => Encoder::Zstd(zstd::Encoder::new(Vec::new(), ZSTD_LEVEL)?),
        })
    }

    pub fn compress_bytes(self, effort: Effort, bytes: &[u8]) -> io::Result<Bytes> {
        let mut encoder = self.create_encoder(effort)?;
        let start = encoder.encode_chunk(bytes)?;
        Ok([start, encoder.finish_stream()?].concat().into())
    }
}

pub enum Encoder {
    Brotli(Box<CompressorWriter<Vec<u8>>>),
    Gzip(Box<GzEncoder<Vec<u8>>>),
    Zstd(zstd::Encoder<'static, Vec<u8>>),
}

impl Encoder {
    /// Returns the output so far, which may be empty.
    pub fn encode_chunk(&mut self, chunk: &[u8]) -> io::Result<Bytes> {
        let output = match self {
            Self::Brotli(encoder) => encoder.write_all(chunk).map(|()| encoder.get_mut()),
            Self::Gzip(encoder) => encoder.write_all(chunk).map(|()| encoder.get_mut()),
            Self::Zstd(encoder) => encoder.write_all(chunk).map(|()| encoder.get_mut()),
        };
        Ok(mem::take(output?).into())
    }

    /// Returns the remaining output.
    pub fn finish_stream(self) -> io::Result<Bytes> {
        let output = match self {
            Self::Brotli(encoder) => encoder.finish(),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
        };
        Ok(output?.into())
    }
}
