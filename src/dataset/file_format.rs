//! Detects the format of a file from its first bytes.
//!
//! A workbook or gzip signature takes precedence over the content type, and the content type over
//! the text. By its text, a file is JSON if it starts with `[`, JSON Lines if it has objects on
//! separate lines, and otherwise CSV if it has two lines or more.

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b\x08";
/// The container of `.xlsx` and `.ods`.
pub(super) const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// The container of `.xls`.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    Csv,
    /// An array of objects.
    Json,
    /// One object, or one on each line.
    JsonLines,
    Workbook,
    Gzip,
}

impl FileFormat {
    /// Returns `None` if `prefix` has no character but whitespace.
    pub fn detect(prefix: &[u8]) -> Option<Self> {
        if prefix.starts_with(GZIP_SIGNATURE) {
            return Some(Self::Gzip);
        } else if prefix.starts_with(ZIP_SIGNATURE) || prefix.starts_with(COMPOUND_FILE_SIGNATURE) {
            return Some(Self::Workbook);
        }
        Some(match iter_tokens(prefix).next()? {
            b'[' => Self::Json,
            b'{' => Self::JsonLines,
            _ => Self::Csv,
        })
    }

    /// Whether `bytes` is a workbook or a gzip file.
    pub fn is_archive(bytes: &[u8]) -> bool {
        let signatures = [GZIP_SIGNATURE, ZIP_SIGNATURE, COMPOUND_FILE_SIGNATURE];
        signatures.iter().any(|it| bytes.starts_with(it))
    }

    pub fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::JsonLines)
    }
}

/// Whether the second line starts an object where no JSON value can. If the first line ends with a
/// comma, it may be truncated, and the third line decides.
pub fn has_multiple_json_lines(bytes: &[u8]) -> bool {
    let bytes = &bytes[memchr::memchr(b'{', bytes).unwrap_or(0)..];
    memchr::memchr_iter(b'\n', bytes)
        .take(2)
        .take_while(|&end| iter_tokens(&bytes[end..]).next() == Some(b'{'))
        .filter_map(|end| iter_tokens(&bytes[..end]).next_back())
        .find(|&token| token != b',')
        .is_some_and(|token| !matches!(token, b'[' | b':'))
}

/// Skips byte-order marks, whitespace, and the zero byte of a UTF-16 code unit.
fn iter_tokens(bytes: &[u8]) -> impl DoubleEndedIterator<Item = u8> {
    let is_padding = |byte: u8| {
        byte.is_ascii_whitespace() || matches!(byte, 0 | 0xEF | 0xBB | 0xBF | 0xFE | 0xFF)
    };
    bytes.iter().copied().filter(move |&byte| !is_padding(byte))
}
