//! The store's error type. Its `Display` text is for logs and the command line.

use std::io;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use sqlx::migrate::MigrateError;
use sqlx::sqlite::SqliteError;
use tokio::time::error::Elapsed;

use super::record::ModelCorruption;

const SQLITE_READONLY: i32 = 8;
const SQLITE_CORRUPT: i32 = 11;
const SQLITE_FULL: &str = "13";
const SQLITE_CANTOPEN: i32 = 14;
const SQLITE_NOTADB: i32 = 26;
/// The WAL index, which readers need too, cannot grow.
const SQLITE_IOERR_SHMSIZE: &str = "4874";
const POSTGRES_DISK_FULL: &str = "53100";
const POSTGRES_PROTOCOL_VIOLATION: &str = "08P01";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("no model has the id {0:?}")]
    NotFound(String),
    #[error("model {0} exists")]
    AlreadyExists(String),
    #[error("model {0} is the default")]
    IsDefault(String),
    #[error("the number of stored models has reached limits.models ({0})")]
    TooManyModels(NonZeroU32),
    #[error("the number of observations has reached limits.observations ({0})")]
    TooManyObservations(NonZeroU32),
    #[error("model {0} cannot be read: {1}")]
    CorruptModel(String, ModelCorruption),
    #[error("the database's disk is full")]
    DiskFull,
    #[error("the database file {} {fault}", path.display())]
    File { path: PathBuf, fault: FileFault },
    #[error(
        "a later release of evocp has upgraded the database to schema version {0}; \
         run that release, or restore a backup from before the upgrade"
    )]
    NewerSchema(i64),
    #[error(
        "another application uses this database: migration {0} in its table _sqlx_migrations is \
         not evocp's; give evocp its own database"
    )]
    ForeignSchema(i64),
    #[error("cannot read the TLS file {}: {cause}", path.display())]
    UnreadableTlsFile { path: PathBuf, cause: io::Error },
    #[error(
        "PgBouncer rejects the startup parameter extra_float_digits; \
         add `ignore_startup_parameters = extra_float_digits` to pgbouncer.ini"
    )]
    RejectedStartupParameter,
    #[error("the database is unavailable: {0}")]
    Unavailable(sqlx::Error),
}

/// A fault of a SQLite file that only the operator can repair.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", prefix = "file_")]
pub enum FileFault {
    #[error(
        "or its WAL was deleted or replaced while evocp was running; \
         restart evocp, after restoring a backup if necessary"
    )]
    Replaced,
    #[error("is read-only; give evocp's user write access to the file and its directory")]
    ReadOnly,
    #[error("is corrupt or not a database; restore a backup, or move it away to start empty")]
    Corrupt,
    #[error("cannot be opened; check that the path exists and that evocp's user has access to it")]
    Inaccessible,
}

impl StoreError {
    /// Converts the failure to create a database file at `path`.
    pub(super) fn from_creation_error(path: &Path, error: &io::Error) -> Self {
        let fault = match error.kind() {
            io::ErrorKind::StorageFull => return Self::DiskFull,
            io::ErrorKind::ReadOnlyFilesystem => FileFault::ReadOnly,
            _ => FileFault::Inaccessible,
        };
        let path = path.to_owned();
        Self::File { path, fault }
    }

    /// Converts a SQLite error about the file at `path` to [`Self::File`].
    pub(super) fn with_path(self, path: Option<&Path>) -> Self {
        match (path, self.find_file_fault()) {
            (Some(path), Some(fault)) => Self::File {
                path: path.to_owned(),
                fault,
            },
            _ => self,
        }
    }

    fn find_file_fault(&self) -> Option<FileFault> {
        let Self::Unavailable(sqlx::Error::Database(error)) = self else {
            return None;
        };
        error.try_downcast_ref::<SqliteError>()?;
        match error.code()?.parse::<i32>().ok()? & 0xff {
            SQLITE_READONLY => Some(FileFault::ReadOnly),
            SQLITE_CORRUPT | SQLITE_NOTADB => Some(FileFault::Corrupt),
            SQLITE_CANTOPEN => Some(FileFault::Inaccessible),
            _ => None,
        }
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|error| error.code());
        match code.as_deref() {
            Some(SQLITE_FULL | SQLITE_IOERR_SHMSIZE | POSTGRES_DISK_FULL) => Self::DiskFull,
            Some(POSTGRES_PROTOCOL_VIOLATION)
                if error.to_string().contains("extra_float_digits") =>
            {
                Self::RejectedStartupParameter
            }
            _ => Self::Unavailable(error),
        }
    }
}

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            error => Self::Unavailable(error.into()),
        }
    }
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull => Self::DiskFull,
            _ => Self::Unavailable(error.into()),
        }
    }
}

impl From<Elapsed> for StoreError {
    fn from(elapsed: Elapsed) -> Self {
        io::Error::from(elapsed).into()
    }
}
