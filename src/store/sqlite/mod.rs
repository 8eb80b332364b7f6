//! Guards and maintains a SQLite database file.

mod file;
mod identity;

pub(super) use self::file::{
    SqliteFile, create_private_file, enable_wal, release_reserve, remove_orphaned_wal,
};
