//! Decodes a stream of bytes into chunks of text that end at a line end.

use std::{io, mem};

use bytes::{Buf, Bytes};
use encoding_rs::{Decoder, Encoding, UTF_8};

use crate::dataset::error::ReadError;

/// Small enough for a core's cache, and large enough to amortize the handover to a thread.
const CHUNK_BYTES: usize = 256 << 10;
const DECODE_STEP_BYTES: usize = 32 << 10;
const MAX_BOM_BYTES: usize = 3;

pub(super) struct TextChunk {
    pub text: String,
    pub is_last: bool,
}

pub(super) struct ChunkDecoder<I> {
    stream: I,
    input: Bytes,
    decoder: Decoder,
    first_bytes: Vec<u8>,
    output: String,
    max_row_bytes: usize,
}

impl<I: Iterator<Item = io::Result<Bytes>>> ChunkDecoder<I> {
    pub fn new(stream: I, charset: Option<&str>, max_row_bytes: usize) -> Result<Self, ReadError> {
        let encoding = charset.map_or(Ok(UTF_8), |label| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| ReadError::UnknownCharset(label.to_owned()))
        })?;
        Ok(Self {
            stream,
            input: Bytes::new(),
            decoder: encoding.new_decoder(),
            first_bytes: Vec::new(),
            output: String::new(),
            max_row_bytes,
        })
    }

    pub fn get_encoding(&self) -> &'static Encoding {
        self.decoder.encoding()
    }

    pub fn has_bom(&self) -> bool {
        Encoding::for_bom(&self.first_bytes).is_some()
    }

    /// A line longer than `max_row_bytes` ends the last chunk.
    pub fn read_chunk(&mut self) -> io::Result<TextChunk> {
        let mut searched_length = 0;
        while searched_length <= self.max_row_bytes {
            if self.input.is_empty() {
                let Some(bytes) = self.stream.next() else {
                    self.output
                        .reserve(self.decoder.max_utf8_buffer_length(0).unwrap_or(0));
                    _ = self.decoder.decode_to_string(&[], &mut self.output, true);
                    break;
                };
                self.input = bytes?;
            }
            self.decode_input();
            if self.output.len() < CHUNK_BYTES {
                continue;
            }
            // A final CR may be the first half of a CRLF.
            let text = self.output.strip_suffix('\r').unwrap_or(&self.output);
            if let Some(offset) =
                memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[searched_length..])
            {
                let end = searched_length + offset + 1;
                let mut rest = String::with_capacity(CHUNK_BYTES + 4 * DECODE_STEP_BYTES);
                rest.push_str(&self.output[end..]);
                self.output.truncate(end);
                return Ok(TextChunk {
                    text: mem::replace(&mut self.output, rest),
                    is_last: false,
                });
            }
            searched_length = text.len();
        }
        Ok(TextChunk {
            text: mem::take(&mut self.output),
            is_last: true,
        })
    }

    /// Invalid bytes become U+FFFD, which is an error only in a cell that is read.
    fn decode_input(&mut self) {
        let bytes = &self.input[..self.input.len().min(DECODE_STEP_BYTES)];
        self.first_bytes
            .extend(bytes.iter().take(MAX_BOM_BYTES - self.first_bytes.len()));
        let capacity = self.decoder.max_utf8_buffer_length(bytes.len());
        self.output.reserve(capacity.unwrap_or(bytes.len()));
        let (_, consumed, _) = self
            .decoder
            .decode_to_string(bytes, &mut self.output, false);
        self.input.advance(consumed);
    }
}
