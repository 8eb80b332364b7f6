//! The format-independent entry point for reading rows.

use std::borrow::Cow;
use std::io::{self, Read};
use std::{iter, mem};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

use super::csv::CsvFile;
use super::error::ReadError;
use super::file_format::FileFormat;
use super::json::JsonFile;
use super::layout::FileLayout;
use super::preview::Preview;

use super::schema::Schema;
use super::table::{ReadMode, Table};
use super::workbook::{is_within_budget, open_sheet};

pub const MAX_SMALL_ARCHIVE_BYTES: usize = 64 << 10;

/// Unread rows. Reading blocks the calling thread.
pub enum RowSource<'a> {
    Csv {
        /// Chunks of any size, which may still be arriving.
        chunks: Box<dyn Iterator<Item = io::Result<Bytes>> + 'a>,
        /// The encoding of a file without a byte-order mark. The default is UTF-8.
        charset: Option<String>,
        /// The expected size, from which the columns' capacity is estimated.
        byte_count: Option<usize>,
    },
    /// An array of objects.
    Json(Cow<'a, str>),
    /// A complete file, which is dropped once it is read.
    File {
        bytes: Bytes,
        format: FileFormat,
        charset: Option<String>,
    },
    /// A source whose sheet or header the request states.
    WithLayout(Box<Self>, FileLayout),
}

/// A source that is unpacked and decoded, and whose header is found.
enum OpenFile<'a> {
    Csv(Box<CsvFile<'a>>),
    Json(JsonFile<'a>),
}

impl RowSource<'_> {
    #[must_use]
    pub fn with_layout(self, layout: FileLayout) -> Self {
        Self::WithLayout(Box::new(self), layout)
    }

    /// Reads rows for a training or an evaluation.
    ///
    /// # Errors
    /// If a chunk fails, or the input is malformed, exceeds a limit, lacks a required or mapped
    /// column or has a field twice. Errors of single cells and CSV rows are stored in the table.
    pub fn read_table(self, schema: &Schema) -> Result<Table, ReadError> {
        self.open_file(schema, |file| match file {
            OpenFile::Csv(file) => file.read_rows(ReadMode::Table),
            OpenFile::Json(file) => file.read_table(),
        })
    }

    /// Reads a batch of independent requests.
    ///
    /// # Errors
    /// As [`Self::read_table`], except that the error of a JSON row is stored with that row, and
    /// JSON rows may lack any field.
    pub fn read_batch(self, schema: &Schema) -> Result<Table, ReadError> {
        self.open_file(schema, |file| match file {
            OpenFile::Csv(file) => file.read_rows(ReadMode::Batch),
            OpenFile::Json(file) => file.read_batch(),
        })
    }

    /// Returns every column with its first values, whether or not the required ones exist.
    ///
    /// # Errors
    /// If the start of the input is malformed, or the input exceeds a limit.
    pub fn read_preview(self, schema: &Schema) -> Result<Preview, ReadError> {
        self.open_file(schema, |file| match file {
            OpenFile::Csv(file) => Ok(Preview {
                columns: file.build_preview(),
                sheet: file.sheet,
                sheets: file.sheets,
            }),
            OpenFile::Json(file) => Ok(Preview {
                columns: file.build_preview()?,
                ..Preview::default()
            }),
        })
    }

    /// Like [`Self::read_preview`], but leaves every row in the source.
    pub fn peek_preview(&mut self, schema: &Schema) -> Result<Preview, ReadError> {
        match self {
            Self::WithLayout(source, layout) => {
                source.peek_preview(&schema.clone().with_layout(layout.clone()))
            }
            Self::Csv {
                chunks, charset, ..
            } => {
                let mut rest = mem::replace(chunks, Box::new(iter::empty()));
                let mut consumed = Vec::new();
                let record_chunk =
                    |chunk: &io::Result<Bytes>| consumed.extend(chunk.iter().cloned());
                let source = RowSource::Csv {
                    chunks: Box::new(rest.by_ref().inspect(record_chunk)),
                    charset: charset.clone(),
                    byte_count: None,
                };
                let preview = source.read_preview(schema);
                *chunks = Box::new(consumed.into_iter().map(Ok).chain(rest));
                preview
            }
            Self::Json(text) => RowSource::Json(Cow::Borrowed(text)).read_preview(schema),
            Self::File {
                bytes,
                format,
                charset,
            } => {
                let (bytes, format, charset) = (bytes.clone(), *format, charset.clone());
                Self::File {
                    bytes,
                    format,
                    charset,
                }
                .read_preview(schema)
            }
        }
    }

    fn open_file<T>(
        self,
        schema: &Schema,
        read: impl FnOnce(OpenFile<'_>) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        match self {
            Self::WithLayout(source, layout) => {
                source.open_file(&schema.clone().with_layout(layout), read)
            }
            Self::Csv {
                chunks,
                charset,
                byte_count,
            } => {
                let file = CsvFile::open(
                    chunks,
                    charset.as_deref(),
                    byte_count,
                    schema,
                    FileFormat::Csv,
                )?;
                read(OpenFile::Csv(Box::new(file)))
            }
            Self::Json(text) => read(OpenFile::Json(JsonFile {
                text: &text,
                format: FileFormat::Json,
                schema,
            })),
            Self::File {
                bytes,
                format,
                charset,
            } => match format {
                FileFormat::Csv => Self::Csv {
                    byte_count: Some(bytes.len()),
                    chunks: Box::new(iter::once(Ok(bytes))),
                    charset,
                }
                .open_file(schema, read),
                FileFormat::Json | FileFormat::JsonLines => {
                    let text = &decode_text(&bytes, charset.as_deref());
                    read(OpenFile::Json(JsonFile {
                        text,
                        format,
                        schema,
                    }))
                }
                FileFormat::Workbook => read(OpenFile::Csv(Box::new(open_sheet(bytes, schema)?))),
                FileFormat::Gzip => {
                    let bytes = decompress_gzip(bytes, schema.limits.bytes)?;
                    let format =
                        FileFormat::detect(&bytes).filter(|&format| format != FileFormat::Gzip);
                    Self::File {
                        bytes,
                        format: format.unwrap_or(FileFormat::Csv),
                        charset,
                    }
                    .open_file(schema, read)
                }
            },
        }
    }
}

/// A byte-order mark takes precedence over `charset`. The default is UTF-8.
pub fn decode_text<'a>(bytes: &'a [u8], charset: Option<&str>) -> Cow<'a, str> {
    let encoding = charset.and_then(|label| Encoding::for_label(label.as_bytes()));
    encoding.unwrap_or(UTF_8).decode(bytes).0
}

/// Whether `bytes` is a valid gzip file or workbook that expands to at most 64 KiB of text. The check takes
/// a few MiB of memory, and so does reading such a file.
pub fn is_small_archive(bytes: &Bytes) -> bool {
    let is_workbook = |bytes: &[u8]| FileFormat::detect(bytes) == Some(FileFormat::Workbook);
    let is_small_workbook = |bytes| is_within_budget(bytes, MAX_SMALL_ARCHIVE_BYTES);
    bytes.len() <= MAX_SMALL_ARCHIVE_BYTES
        && if is_workbook(bytes) {
            is_small_workbook(bytes.clone())
        } else {
            decompress_gzip(bytes.clone(), MAX_SMALL_ARCHIVE_BYTES)
                .is_ok_and(|content| !is_workbook(&content) || is_small_workbook(content))
        }
}

fn decompress_gzip(bytes: Bytes, max_bytes: usize) -> Result<Bytes, ReadError> {
    let mut output = Vec::new();
    let mut decoder = MultiGzDecoder::new(&bytes[..]).take((max_bytes as u64).saturating_add(1));
    if decoder
        .read_to_end(&mut output)
        .map_err(ReadError::InvalidGzip)?
        > max_bytes
    {
        return Err(ReadError::UnpackedTooLarge { max_bytes });
    }
    Ok(output.into())
}
