//! Detects the format of a body, and splits a multipart body into its parts.

use std::borrow::Cow;
use std::pin::pin;
use std::{io, iter, mem};

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use mime::Mime;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::dataset::{FileFormat, RowSource, decode_text, has_multiple_json_lines};
use crate::problem::message::{List, Quoted, message, truncate_text};
use crate::problem::{Code, Problem};

/// serde's message quotes an unknown key, which may have any length.
const MAX_CAUSE_LENGTH: usize = 400;
const LARGE_PART_BYTES: usize = 256 << 10;
pub(super) const MIN_RELEASED_BYTES: usize = 16 << 20;

/// The parsed content type of a body or a part.
#[derive(Debug, Default)]
pub struct Format {
    declared: Option<FileFormat>,
    charset: Option<String>,
    pub boundary: Option<String>,
}

impl Format {
    pub fn from_content_type(content_type: Option<&str>) -> Self {
        match content_type {
            // The fast path of a single prediction.
            Some("application/json") => Self {
                declared: Some(FileFormat::Json),
                ..Self::default()
            },
            _ => Self::from_mime(content_type.and_then(|text| text.parse().ok()).as_ref()),
        }
    }

    fn from_mime(mime: Option<&Mime>) -> Self {
        let Some(mime) = mime else {
            return Self::default();
        };
        let get_parameter = |name| mime.get_param(name).map(|value| value.to_string());
        Self {
            declared: match mime.suffix().unwrap_or(mime.subtype()).as_str() {
                "json" => Some(FileFormat::Json),
                "x-ndjson" | "ndjson" | "jsonl" | "jsonlines" | "x-jsonlines" => {
                    Some(FileFormat::JsonLines)
                }
                "csv" | "tab-separated-values" => Some(FileFormat::Csv),
                _ => None,
            },
            charset: get_parameter(mime::CHARSET),
            boundary: (mime.type_() == mime::MULTIPART)
                .then(|| get_parameter(mime::BOUNDARY).unwrap_or_default()),
        }
    }

    /// A binary file's signature overrides the content type, which overrides a text's first character.
    pub(super) fn detect_file_format(&self, prefix: &[u8]) -> FileFormat {
        match (FileFormat::detect(prefix), self.declared) {
            (Some(format @ (FileFormat::Workbook | FileFormat::Gzip)), _) => format,
            (Some(FileFormat::JsonLines), Some(FileFormat::Json)) => FileFormat::JsonLines,
            (detected, declared) => declared.or(detected).unwrap_or(FileFormat::Csv),
        }
    }

    /// The source fails if the body is a single line of text, which is how `curl -d` sends a file.
    pub(super) fn to_csv_source<'a>(
        &self,
        mut chunks: impl Iterator<Item = Result<Bytes, Problem>> + 'a,
        byte_count: Option<usize>,
    ) -> RowSource<'a> {
        let (mut is_empty, mut is_single_line) = (true, true);
        let read_chunk = move || match chunks.next() {
            Some(Ok(chunk)) => {
                is_empty &= chunk.is_empty();
                is_single_line =
                    is_single_line && chunk.iter().all(|&byte| byte >= b' ' || byte == b'\t');
                Some(Ok(chunk))
            }
            None if !is_empty && mem::take(&mut is_single_line) => {
                let message = message!(single_line: "The body is a single line, so it is neither \
                    JSON nor CSV with rows. With curl, send a file as `--data-binary @file.csv` or \
                    `-F data=@file.csv`; `-d` removes its line ends.");
                Some(Err(Problem::new(Code::InvalidRows, message)))
            }
            result => result,
        };
        RowSource::Csv {
            chunks: Box::new(
                iter::from_fn(read_chunk).map(|chunk| chunk.map_err(io::Error::other)),
            ),
            charset: self.charset.clone(),
            byte_count,
        }
    }
}

/// A fully buffered body or multipart part.
pub struct Part {
    pub format: Format,
    pub bytes: Bytes,
}

impl Part {
    /// Whether it is one JSON object, and not declared as JSON Lines.
    pub fn is_json_object(&self) -> bool {
        self.format.declared != Some(FileFormat::JsonLines)
            && self.format.detect_file_format(&self.bytes) == FileFormat::JsonLines
            && !has_multiple_json_lines(&self.bytes)
    }

    pub fn decode_text(&self) -> Cow<'_, str> {
        decode_text(&self.bytes, self.format.charset.as_deref())
    }

    pub fn to_row_source(&self) -> RowSource<'static> {
        let bytes = self.bytes.clone();
        match self.format.detect_file_format(&bytes) {
            FileFormat::Csv => self
                .format
                .to_csv_source(iter::once(Ok(bytes)), Some(self.bytes.len())),
            format => RowSource::File {
                bytes,
                format,
                charset: self.format.charset.clone(),
            },
        }
    }
}

/// Returns the parts in the order of `names`. Fails on an unknown or repeated part.
/// It allocates a large part's buffer once, for the rest of the body's `byte_count`.
pub(super) async fn read_parts<const N: usize>(
    body: impl Stream<Item = Result<Bytes, Problem>> + Send,
    boundary: &str,
    names: [&str; N],
    mut byte_count: usize,
) -> Result<[Option<Part>; N], Problem> {
    let mut parts = [const { None }; N];
    let mut body = pin!(body.fuse());
    let prefix = read_through_boundary(&mut body, boundary).await?;
    let mut multipart = multer::Multipart::new(stream::iter([Ok(prefix)]).chain(body), boundary);
    while let Some(mut field) = multipart
        .next_field()
        .await
        .map_err(describe_multipart_error)?
    {
        let name = field.name().unwrap_or_default();
        let index = names.iter().position(|&expected| expected == name);
        let Some(part @ None) = index.map(|index| &mut parts[index]) else {
            let message = message!(unknown_part: "The part {name} is unknown or repeated. This \
                route accepts {expected}, once each.",
                name = Quoted(name), expected = List::with_and(names.map(Quoted)));
            return Err(Problem::new(Code::InvalidRows, message));
        };
        let format = Format::from_mime(field.content_type());
        let mut bytes = Vec::new();
        while let Some(chunk) = field.chunk().await.map_err(describe_multipart_error)? {
            if bytes.len() + chunk.len() > LARGE_PART_BYTES {
                bytes.reserve_exact(byte_count.saturating_sub(bytes.len()));
            }
            bytes.extend_from_slice(&chunk);
        }
        byte_count = byte_count.saturating_sub(bytes.len());
        *part = Some(Part {
            format,
            bytes: Bytes::from_owner(PartBuffer(bytes)),
        });
    }
    Ok(parts)
}

/// Returns a large part's memory to the system once the part is read. The allocator would keep it
/// for a second, during which a fit allocates its own.
struct PartBuffer(Vec<u8>);

impl AsRef<[u8]> for PartBuffer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for PartBuffer {
    fn drop(&mut self) {
        let length = mem::take(&mut self.0).len();
        if length > MIN_RELEASED_BYTES {
            mimalloc::collect(true);
        }
    }
}

/// Works around `multer`, which reports an incomplete body if its first poll finds no boundary and
/// the rest of the body arrives before its second poll.
async fn read_through_boundary(
    body: &mut (impl Stream<Item = Result<Bytes, Problem>> + Unpin),
    boundary: &str,
) -> Result<Bytes, Problem> {
    let (delimiter, mut prefix) = (format!("--{boundary}"), Vec::new());
    while let Some(chunk) = body.try_next().await? {
        let search_start = prefix.len().saturating_sub(delimiter.len());
        prefix.extend_from_slice(&chunk);
        if memchr::memmem::find(&prefix[search_start..], delimiter.as_bytes()).is_some() {
            break;
        }
    }
    Ok(prefix.into())
}

/// Fails with `invalid_json` on a syntax error, and with `code` and the key's path if the JSON does
/// not fit `T`. `subject` names the text in the message.
pub fn parse_json<'a, T: Deserialize<'a>>(
    text: &'a str,
    code: Code,
    subject: &str,
) -> Result<T, Problem> {
    let describe_syntax_error = |error: serde_json::Error| {
        let message = message!(
            "The {subject} is invalid JSON: {cause}.",
            subject,
            cause = error.to_string()
        );
        Problem::new(Code::InvalidJson, message)
    };
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut deserializer).map_err(|error| {
        if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
            return describe_syntax_error(error);
        }
        let cause: String = error
            .inner()
            .to_string()
            .chars()
            .take(MAX_CAUSE_LENGTH)
            .collect();
        let path = Some(error.path()).filter(|path| path.iter().next().is_some());
        let key = path.map_or_else(|| subject.to_owned(), ToString::to_string);
        let message = message!(invalid_key: "The {subject} is invalid at {key}: {cause}.",
            subject, key = Quoted(&key), cause);
        Problem::new(code, message).with_field(truncate_text(&key).to_string())
    })?;
    deserializer
        .end()
        .map(|()| value)
        .map_err(describe_syntax_error)
}

pub fn build_missing_data_problem() -> Problem {
    let message = message!(no_data: "The request has no `data`. Send the rows under that name.");
    Problem::new(Code::InvalidRows, message).with_field("data")
}

fn describe_multipart_error(error: multer::Error) -> Problem {
    if let multer::Error::StreamReadFailed(cause) = &error
        && let Some(problem) = cause.downcast_ref::<Problem>()
    {
        return problem.clone();
    }
    let message = message!(invalid_multipart: "The multipart body is invalid: {cause}. Let the \
        HTTP client write the body and its content type, as `curl -F data=@file.csv` does.",
        cause = error.to_string());
    Problem::new(Code::BadRequest, message)
}

#[cfg(test)]
mod tests {
    use std::task::Poll;

    use super::*;

    #[tokio::test]
    async fn reads_body_that_arrives_whole_after_first_poll() {
        let body = "--b\r\nContent-Disposition: form-data; name=\"data\"\r\n\r\nrows\r\n--b--";
        let mut polls = [Poll::Pending, Poll::Ready(Some(Ok(body.into())))].into_iter();
        let delayed_body = stream::poll_fn(move |context| {
            context.waker().wake_by_ref();
            polls.next().unwrap_or(Poll::Ready(None))
        });
        let [data] = read_parts(delayed_body, "b", ["data"], 0).await.unwrap();
        assert_eq!(data.unwrap().bytes, "rows");
    }
}
