//! Persists models, the default's id, game tables and observations in SQLite or PostgreSQL.
//!
//! Payloads are opaque text. A write is one transaction, durable when its call returns. Every call
//! has a timeout and is cancellation-safe: a dropped write commits entirely or not at all.

mod backend;
mod connection;
mod copy;
mod database;
mod error;
mod observations;
mod read;
mod record;
mod schema;
mod sqlite;
mod tables;
mod url;
mod write;

pub use self::copy::{CopyError, CopySummary, copy_database};
pub use self::database::Store;
pub use self::error::{FileFault, StoreError};
pub use self::observations::{ObservationFilter, ObservationPage, ObservationRecord};
pub use self::record::{
    ChangeSet, DefaultIds, DefaultPolicy, ModelCorruption, ModelPayload, ModelRecord, Revision,
    STORAGE_FORMAT, SerializedModel,
};
pub use self::tables::TablesRecord;
pub use self::url::{DatabaseUrl, UrlError};
