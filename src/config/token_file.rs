//! The token file, which may change while the service runs.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;
use tokio::sync::RwLock;

use super::Settings;
use super::token::{Scope, Secret, Token};
use crate::dataset::decode_text;

const MAX_SNAPSHOT_AGE: Duration = Duration::from_secs(1);
const MAX_READ_RETRIES: usize = 25;
const READ_RETRY_DELAY: Duration = Duration::from_millis(20);

/// The tokens that the service accepts.
pub enum TokenSource {
    Setting(Arc<Token>),
    File(PathBuf, RwLock<Snapshot>),
}

pub struct Snapshot {
    /// Empty if the last read failed.
    bytes: Vec<u8>,
    tokens: Vec<Arc<Token>>,
    read_time: Instant,
}

impl TokenSource {
    /// Creates the token file with a random token if it is needed and missing. Fails if it has no
    /// valid token.
    pub fn open(settings: &Settings) -> anyhow::Result<Self> {
        if let Some(secret) = settings.token.clone() {
            let token = Token::new(secret, "EVOCP_TOKEN", Vec::new())?;
            return Ok(Self::Setting(token.into()));
        }
        let path = path::absolute(&settings.token_file)?;
        create_if_missing(&path)?;
        tracing::info!("the token is in {}", path.display());
        let (bytes, read_time) = (read_file(&path)?, Instant::now());
        let tokens = parse_tokens(&bytes);
        ensure!(
            !tokens.is_empty(),
            "the token file {} has no valid token",
            path.display()
        );
        Ok(Self::File(
            path,
            RwLock::new(Snapshot {
                bytes,
                tokens,
                read_time,
            }),
        ))
    }

    /// An added token is found at once, and a removed one for at most [`MAX_SNAPSHOT_AGE`].
    pub async fn find_token(&self, secret: &str) -> Option<Arc<Token>> {
        let find_in = |tokens: &[Arc<Token>]| {
            tokens
                .iter()
                .find(|token| token.secret.matches_text(secret))
                .cloned()
        };
        let (path, lock) = match self {
            Self::Setting(token) => return find_in(std::slice::from_ref(token)),
            Self::File(path, lock) => (path, lock),
        };
        let start_time = Instant::now();
        if let snapshot = lock.read().await
            && snapshot.read_time.elapsed() < MAX_SNAPSHOT_AGE
            && let Some(token) = find_in(&snapshot.tokens)
        {
            return Some(token);
        }
        let mut snapshot = lock.write().await;
        // Requests that waited together share one read.
        if snapshot.read_time <= start_time {
            Box::pin(snapshot.reload_file(path)).await;
        }
        find_in(&snapshot.tokens)
    }
}

impl Snapshot {
    /// Keeps the tokens if the file cannot be read.
    async fn reload_file(&mut self, path: &Path) {
        let read_time = Instant::now();
        let mut result = tokio::fs::read(path).await;
        // A file that is rewritten in place is briefly empty.
        for _ in 0..MAX_READ_RETRIES {
            if self.bytes.is_empty() || result.as_ref().is_ok_and(|bytes| !bytes.is_empty()) {
                break;
            }
            tokio::time::sleep(READ_RETRY_DELAY).await;
            result = tokio::fs::read(path).await;
        }
        match &result {
            Ok(bytes) if bytes.is_empty() || *bytes != self.bytes => {
                self.tokens = parse_tokens(bytes);
            }
            Err(error) if !self.bytes.is_empty() => {
                tracing::warn!("keeping the previous tokens: cannot read the token file: {error}");
            }
            _ => {}
        }
        (self.bytes, self.read_time) = (result.unwrap_or_default(), read_time);
    }
}

/// Returns the secret of the last token that has the `admin` scope.
pub fn read_admin_secret(path: &Path) -> anyhow::Result<Secret> {
    let tokens = parse_tokens(&read_file(path)?);
    let token = tokens.iter().rfind(|token| token.has_scope(Scope::Admin));
    let token = token.context("the token file has no admin token; run `evocp token add NAME`")?;
    Ok(token.secret.clone())
}

fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read the token file {}", path.display()))
}

/// Skips each invalid line with a warning.
fn parse_tokens(bytes: &[u8]) -> Vec<Arc<Token>> {
    let mut tokens = Vec::new();
    for (number, line) in (1..).zip(decode_text(bytes, None).lines()) {
        match Token::parse_line(line, number) {
            Ok(token) => tokens.extend(token.map(Arc::new)),
            Err(error) => tracing::warn!("skipping line {number} of the token file: {error}"),
        }
    }
    tokens
}

/// Appends `token`, after creating a missing file as the service does. Fails if its name is in use.
pub fn add_token(path: &Path, token: &Token) -> anyhow::Result<()> {
    create_if_missing(path)?;
    edit_lines(path, |lines| {
        let name = &token.name;
        let is_used = (1..)
            .zip(&*lines)
            .any(|(number, line)| has_name(line, number, name));
        ensure!(!is_used, "a token is already named `{name}`");
        lines.push(token.format_line());
        Ok(())
    })
}

/// Fails if no token has `name`.
pub fn remove_token(path: &Path, name: &str) -> anyhow::Result<()> {
    edit_lines(path, |lines| {
        let (line_count, mut number) = (lines.len(), 0);
        lines.retain(|line| {
            number += 1;
            !has_name(line, number, name)
        });
        ensure!(lines.len() < line_count, "no token has this name");
        Ok(())
    })
}

fn has_name(line: &str, line_number: usize, name: &str) -> bool {
    matches!(Token::parse_line(line, line_number), Ok(Some(token)) if token.name == name)
}

/// Replaces the file atomically, with the same permissions and owner.
fn edit_lines(
    path: &Path,
    edit: impl FnOnce(&mut Vec<String>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let path = path.canonicalize()?;
    // The directory is locked, because the file is replaced.
    #[cfg(unix)]
    let directory = fs::File::open(path.parent().unwrap_or(&path))?;
    #[cfg(unix)]
    directory.lock()?;
    let mut lines = decode_text(&fs::read(&path)?, None)
        .lines()
        .map(str::to_owned)
        .collect();
    edit(&mut lines)?;
    let (file, metadata) = (write_temporary_file(&path, &lines)?, path.metadata()?);
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(&file, Some(metadata.uid()), Some(metadata.gid()))?;
    }
    file.as_file().set_permissions(metadata.permissions())?;
    file.persist(&path)?;
    Ok(())
}

/// Creates the file atomically, with one random token.
fn create_if_missing(path: &Path) -> anyhow::Result<()> {
    if path.exists() {
        return Ok(());
    }
    let lines = [Secret::generate_random().expose_secret().to_owned()];
    match write_temporary_file(path, &lines).and_then(|file| Ok(file.persist_noclobber(path)?)) {
        // Another process may have created it concurrently.
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error).context(format!(
            "cannot create the token file {}; set EVOCP_TOKEN_FILE or EVOCP_TOKEN",
            path.display()
        )),
        _ => Ok(()),
    }
}

/// The file is in the directory of `path`, with mode 600.
fn write_temporary_file(path: &Path, lines: &[String]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(path::absolute(path)?.parent().unwrap_or(path))?;
    lines.iter().try_for_each(|line| writeln!(file, "{line}"))?;
    file.as_file().sync_all()?;
    Ok(file)
}
