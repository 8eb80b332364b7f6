//! Checkpoints the WAL, returns free pages to the file system, and reserves space for deletions.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor, query_as, query_scalar};
use tokio::sync::Mutex;

use super::identity::{FileIdentity, advance_generation};
use crate::store::error::{FileFault, StoreError};

/// The size of the reserve file. A deletion appends about 50 KiB to the WAL.
const RESERVE_BYTES: u64 = 256 * 1024;
const RESERVE_SUFFIX: &str = "-reserve";
const WAL_SUFFIXES: [&str; 2] = ["-wal", "-shm"];
/// The first step of a vacuum, in pages. It fits in the reserve, and frees space for a larger one.
const MIN_VACUUM_PAGES: i64 = 8;

pub struct SqliteFile {
    path: PathBuf,
    wal_path: PathBuf,
    index_path: PathBuf,
    identity: FileIdentity,
    /// While it is open, SQLite does not delete the WAL. It never waits for a lock.
    connection: Mutex<Option<AnyConnection>>,
}

/// Creates an empty database unless `path` exists, and gives an empty one mode 600. SQLite gives the
/// WAL the same mode.
pub fn create_private_file(path: &Path) -> Result<(), StoreError> {
    #[cfg(unix)]
    if path
        .metadata()
        .is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0)
    {
        // Only the file's owner can change its mode.
        _ = fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {
            Err(StoreError::from_creation_error(path, &error))
        }
        _ => Ok(()),
    }
}

/// `auto_vacuum` takes effect only in a new file.
pub async fn enable_wal(db: &mut AnyConnection) -> sqlx::Result<()> {
    let sql = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL";
    db.execute(sql).await.map(drop)
}

/// Frees the space that is reserved for the database at `path`, if any.
pub fn release_reserve(path: &Path) {
    _ = fs::remove_file(append_suffix(path, RESERVE_SUFFIX));
}

/// Deletes the WAL of a deleted database, which SQLite would apply to the next file at `path`.
pub fn remove_orphaned_wal(path: &Path) {
    for suffix in WAL_SUFFIXES.into_iter().filter(|_| !path.exists()) {
        _ = fs::remove_file(append_suffix(path, suffix));
    }
}

impl SqliteFile {
    /// `db` must be a connection to `path` in WAL mode.
    pub async fn open(path: &Path, mut db: AnyConnection) -> Result<Self, StoreError> {
        db.execute("PRAGMA busy_timeout = 0").await?;
        // Gives a new or copied database its first generation.
        _ = increment_generation(&mut db).await;
        // SQLite resolves symbolic links before it appends a suffix.
        let target = path.canonicalize()?;
        let [wal_path, index_path] = WAL_SUFFIXES.map(|suffix| append_suffix(&target, suffix));
        let file = Self {
            identity: FileIdentity::from_paths([
                path.to_owned(),
                wal_path.clone(),
                index_path.clone(),
            ])?,
            path: path.to_owned(),
            wal_path,
            index_path,
            connection: Mutex::new(Some(db)),
        };
        file.run_maintenance().await;
        Ok(file)
    }

    /// Fails with [`FileFault::Replaced`].
    pub fn check_identity(&self) -> Result<(), StoreError> {
        if self.identity.has_same_inodes() && self.identity.has_same_contents() {
            return Ok(());
        }
        Err(StoreError::File {
            path: self.path.clone(),
            fault: FileFault::Replaced,
        })
    }

    /// Fails with [`StoreError::DiskFull`] unless `byte_count` bytes fit in both the WAL and the
    /// database. A WAL that cannot be checkpointed would leave no space for deletions.
    pub fn check_free_space(&self, byte_count: usize) -> Result<(), StoreError> {
        let missing_reserve = RESERVE_BYTES.saturating_sub(self.read_reserve_size());
        let required = 2 * byte_count as u64 + read_size(&self.wal_path) + missing_reserve;
        match read_free_space(&self.path) {
            Some(free) if free < required => Err(StoreError::DiskFull),
            _ => Ok(()),
        }
    }

    /// Runs `write` with the reserved space released, and then frees what it deleted.
    pub async fn run_with_reserve<T>(&self, write: impl Future<Output = T>) -> T {
        let guard = self.connection.lock().await;
        release_reserve(&self.path);
        let result = write.await;
        drop(guard);
        self.run_maintenance().await;
        result
    }

    /// Empties the WAL into the database, shrinks the database, and restores the reserve. A step
    /// that fails, as it does while another connection writes, is repeated by the next call.
    pub async fn run_maintenance(&self) {
        let mut connection = self.connection.lock().await;
        if let Some(db) = connection.take_if(|_| !self.identity.has_same_contents()) {
            self.discard_wal(db);
        }
        let Some(db) = &mut *connection else {
            return;
        };
        if !self.identity.has_same_inodes() {
            // Completes the file that was moved, and leaves no WAL to be applied to its replacement.
            _ = checkpoint_wal(db).await;
            return;
        }
        if read_size(&self.wal_path) > 0 {
            _ = increment_generation(db).await;
            _ = compact_database(db).await;
            // Records the new generation.
            self.identity.has_same_contents();
        }
        let missing_bytes = RESERVE_BYTES.saturating_sub(self.read_reserve_size());
        if missing_bytes > 0 {
            let path = append_suffix(&self.path, RESERVE_SUFFIX);
            let file = File::options().create(true).append(true).open(path);
            _ = file
                .and_then(|mut file| io::copy(&mut io::repeat(1).take(missing_bytes), &mut file));
        }
    }

    /// Closes the last connection, which makes SQLite delete the WAL.
    pub async fn close(&self) {
        self.run_maintenance().await;
        if let Some(db) = self.connection.lock().await.take() {
            _ = db.close().await;
        }
    }

    /// Keeps the WAL from being applied to contents that overwrote the database.
    fn discard_wal(&self, db: AnyConnection) {
        // Closing the last connection would checkpoint, so this one stays open until the exit.
        std::mem::forget(db);
        if self.identity.has_same_inodes() {
            _ = fs::remove_file(&self.index_path);
            _ = match read_size(&self.wal_path) {
                0 => fs::remove_file(&self.wal_path),
                _ => fs::rename(&self.wal_path, append_suffix(&self.wal_path, ".discarded")),
            };
        }
    }

    fn read_reserve_size(&self) -> u64 {
        read_size(&append_suffix(&self.path, RESERVE_SUFFIX))
    }
}

async fn increment_generation(db: &mut AnyConnection) -> sqlx::Result<()> {
    let mut transaction = db.begin_with("BEGIN IMMEDIATE").await?;
    let generation = query_scalar("PRAGMA user_version").fetch_one(&mut *transaction);
    let sql = format!(
        "PRAGMA user_version = {}",
        advance_generation(generation.await?)
    );
    transaction.execute(AssertSqlSafe(sql)).await?;
    transaction.commit().await
}

/// Alternates checkpoints with vacuum steps of doubling size, so that it needs little free space.
async fn compact_database(db: &mut AnyConnection) -> sqlx::Result<()> {
    let sql = "SELECT freelist_count FROM pragma_freelist_count, pragma_auto_vacuum WHERE auto_vacuum = 2";
    let free_pages = query_scalar(sql).fetch_optional(&mut *db).await?;
    let (mut free_pages, mut step): (i64, _) = (free_pages.unwrap_or(0), MIN_VACUUM_PAGES);
    while checkpoint_wal(db).await? && free_pages > 0 {
        db.execute(AssertSqlSafe(format!("PRAGMA incremental_vacuum({step})")))
            .await?;
        (free_pages, step) = (free_pages - step, 2 * step);
    }
    Ok(())
}

/// Returns whether the WAL is now empty.
async fn checkpoint_wal(db: &mut AnyConnection) -> sqlx::Result<bool> {
    let checkpoint = query_as("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(db);
    let (busy,): (i64,) = checkpoint.await?;
    Ok(busy == 0)
}

fn append_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.to_owned();
    path.as_mut_os_string().push(suffix);
    path
}

fn read_size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// Returns the bytes that an unprivileged user can allocate, if known.
fn read_free_space(path: &Path) -> Option<u64> {
    cfg_select! {
        target_os = "linux" => {
            // A file system without a size limit reports no blocks.
            let statistics = rustix::fs::statvfs(path).ok().filter(|found| found.f_blocks > 0)?;
            Some(statistics.f_bavail.saturating_mul(statistics.f_frsize))
        }
        _ => { _ = path; None }
    }
}
