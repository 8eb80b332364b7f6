//! The values that the store reads and writes.

use jiff::Timestamp;

use super::tables::TablesRecord;

/// The payload version that this release writes. Increment it when an earlier release would misread
/// a payload: that release then reports [`ModelCorruption::NewerFormat`].
pub const STORAGE_FORMAT: i64 = 3;

/// A whole model, with its three JSON documents as text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SerializedModel {
    pub id: String,
    pub name: Option<String>,
    pub created_at: Timestamp,
    /// The version of the documents, at most [`STORAGE_FORMAT`].
    pub format: i64,
    pub summary: String,
    pub predictor: String,
    pub report: String,
}

/// Whether an inserted model replaces the default model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DefaultPolicy {
    Keep,
    Replace,
}

/// A model in a [`ChangeSet`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelRecord {
    pub id: String,
    pub name: Option<String>,
    pub payload: Result<ModelPayload, ModelCorruption>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelPayload {
    pub created_at: Timestamp,
    pub summary: String,
    /// `None` if it is over the reader's byte limit.
    pub predictor: Option<String>,
}

/// Why a stored model is unusable. Its row is kept, and can be deleted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ModelCorruption {
    #[error("its stored data is corrupt; restore a backup, or delete it and train it again")]
    InvalidData,
    #[error("it has format {0} and this release reads format {STORAGE_FORMAT}; upgrade evocp")]
    NewerFormat(i64),
}

/// Identifies one committed state of one database.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Revision {
    pub(super) number: i64,
    pub(super) stamp: i64,
}

/// The ids of the default model, and of the one before it. Each is `None` until it is first set.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct DefaultIds {
    pub current: Option<String>,
    pub previous: Option<String>,
}

/// The difference between an earlier revision and `revision`.
#[derive(Debug)]
pub struct ChangeSet {
    pub revision: Revision,
    pub default_ids: DefaultIds,
    /// Whether `added_models` lists every model, and so replaces the caller's copy.
    pub is_full_snapshot: bool,
    /// May include models that were also added after the earlier revision.
    pub deleted_ids: Vec<String>,
    /// Oldest first.
    pub added_models: Vec<ModelRecord>,
    /// Only in a full snapshot, which follows every change of them.
    pub tables: Option<TablesRecord>,
}

/// Detects corruption that leaves valid JSON, such as a changed digit in a weight.
pub(super) fn compute_checksum(fields: &[&str]) -> i64 {
    let mut hasher = crc32fast::Hasher::new();
    for field in fields {
        hasher.update(&(field.len() as u64).to_le_bytes());
        hasher.update(field.as_bytes());
    }
    hasher.finalize().into()
}
