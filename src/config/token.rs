//! The bearer tokens of the protected routes.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, fs};

use arc_swap::ArcSwap;
use rand::distr::{Alphanumeric, SampleString};
use serde::{Deserialize, Deserializer, de};
use subtle::ConstantTimeEq;
use tempfile::NamedTempFile;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

const MIN_LENGTH: usize = 12;
/// 43 letters and digits hold 256 bits.
const GENERATED_LENGTH: usize = 43;
const MAX_SNAPSHOT_AGE: Duration = Duration::from_secs(1);
/// A file that is rewritten in place is briefly empty, and may hold a token that was never read.
const MAX_READ_RETRIES: usize = 25;
const READ_RETRY_DELAY: Duration = Duration::from_millis(20);

/// A secret of at least [`MIN_LENGTH`] printable ASCII characters.
#[derive(Clone)]
pub struct Token(Box<str>);

#[derive(Debug, thiserror::Error)]
#[error("a token must be text of {MIN_LENGTH} or more ASCII characters, without spaces")]
pub struct InvalidToken;

#[derive(Debug, thiserror::Error)]
pub enum TokenFileError {
    #[error("cannot read the token file {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    #[error("cannot create the token file {}; set EVOCP_TOKEN_FILE or EVOCP_TOKEN", .0.display())]
    Create(PathBuf, #[source] io::Error),
    #[error("the token file {} must contain one valid token a line", .0.display())]
    Invalid(PathBuf, #[source] InvalidToken),
}

/// The tokens that the service accepts.
pub enum TokenSource {
    Setting(Token),
    File(TokenFile),
}

impl TokenSource {
    pub async fn verify_token(&self, candidate: &str) -> bool {
        match self {
            Self::Setting(token) => token.matches_text(candidate),
            Self::File(file) => file.verify_token(candidate).await,
        }
    }
}

/// A file of tokens, one a line, which may change while the service runs.
pub struct TokenFile {
    path: PathBuf,
    snapshot: ArcSwap<Snapshot>,
    /// Serializes reloads. The value says whether the last one failed.
    reload_lock: Mutex<bool>,
}

struct Snapshot {
    tokens: Vec<Token>,
    read_time: Instant,
}

impl TokenFile {
    /// Returns at least one token. Fails if the file cannot be read, is empty or has an invalid line.
    pub fn read_tokens(path: &Path) -> Result<Vec<Token>, TokenFileError> {
        let text = fs::read_to_string(path)
            .map_err(|error| TokenFileError::Read(path.to_owned(), error))?;
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        lines
            .map(str::parse)
            .collect::<Result<Vec<_>, _>>()
            .and_then(|tokens| {
                if tokens.is_empty() {
                    Err(InvalidToken)
                } else {
                    Ok(tokens)
                }
            })
            .map_err(|error| TokenFileError::Invalid(path.to_owned(), error))
    }

    /// Creates the file with a random token if it is missing. Fails as [`Self::read_tokens`] does,
    /// or if the file cannot be created.
    pub fn open_or_create(path: &Path) -> Result<Self, TokenFileError> {
        if !path.exists() {
            match create_token_file(path) {
                // Another process created it concurrently.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                result => result.map_err(|error| TokenFileError::Create(path.to_owned(), error))?,
            }
        }
        let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        tracing::info!("the token is in {}", path.display());
        let snapshot = Snapshot {
            tokens: Self::read_tokens(&path)?,
            read_time: Instant::now(),
        };
        Ok(Self {
            path,
            snapshot: ArcSwap::from_pointee(snapshot),
            reload_lock: Mutex::default(),
        })
    }

    /// An added token is accepted at once, and a removed one for at most [`MAX_SNAPSHOT_AGE`].
    async fn verify_token(&self, candidate: &str) -> bool {
        let has_match = |min_read_time: Option<Instant>| {
            let snapshot = self.snapshot.load();
            Some(snapshot.read_time) >= min_read_time
                && snapshot
                    .tokens
                    .iter()
                    .any(|token| token.matches_text(candidate))
        };
        let now = Instant::now();
        if has_match(now.checked_sub(MAX_SNAPSHOT_AGE)) {
            return true;
        }
        Box::pin(self.reload_since(now)).await;
        has_match(None)
    }

    /// Reads the file, unless another request has read it since `min_read_time`. Keeps the previous
    /// tokens if the file stays invalid.
    async fn reload_since(&self, min_read_time: Instant) {
        let mut has_failed = self.reload_lock.lock().await;
        if self.snapshot.load().read_time > min_read_time {
            return;
        }
        let (path, read_time) = (self.path.clone(), Instant::now());
        let retry_count = if *has_failed { 0 } else { MAX_READ_RETRIES };
        let read_with_retries = move || {
            (0..retry_count).fold(Self::read_tokens(&path), |result, _| {
                result.or_else(|_| {
                    std::thread::sleep(READ_RETRY_DELAY);
                    Self::read_tokens(&path)
                })
            })
        };
        let Ok(result) = spawn_blocking(read_with_retries).await else {
            return;
        };
        if let Err(error) = &result
            && !*has_failed
        {
            tracing::warn!("keeping the previous tokens: {error}");
        }
        *has_failed = result.is_err();
        let tokens = result.unwrap_or_else(|_| self.snapshot.load().tokens.clone());
        self.snapshot
            .store(Arc::new(Snapshot { tokens, read_time }));
    }
}

impl Token {
    /// Compares in constant time.
    fn matches_text(&self, candidate: &str) -> bool {
        self.0.as_bytes().ct_eq(candidate.as_bytes()).into()
    }

    pub fn expose_secret(&self) -> &str {
        &self.0
    }
}

/// Creates the file atomically, with mode 600.
fn create_token_file(path: &Path) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(path::absolute(path)?.parent().unwrap_or(path))?;
    let token = Alphanumeric.sample_string(&mut rand::rng(), GENERATED_LENGTH);
    writeln!(file, "{token}")?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    Ok(())
}

impl FromStr for Token {
    type Err = InvalidToken;

    fn from_str(text: &str) -> Result<Self, InvalidToken> {
        let text = text.trim();
        (text.len() >= MIN_LENGTH && text.bytes().all(|byte| byte.is_ascii_graphic()))
            .then(|| Self(text.into()))
            .ok_or(InvalidToken)
    }
}

impl<'de> Deserialize<'de> for Token {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Serde's error for a wrong type would quote the value.
        let text = String::deserialize(deserializer).map_err(|_| InvalidToken);
        text.and_then(|text| text.parse())
            .map_err(de::Error::custom)
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Token(..)")
    }
}
