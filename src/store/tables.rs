//! Reads and writes the row of uploaded game tables.

use jiff::Timestamp;
use sqlx::{AnyConnection, AssertSqlSafe, Executor, query};

use super::backend::Backend;
use super::read::{get_integer, get_text};
use super::record::compute_checksum;

/// The row as it is stored, so that a corrupt one can be copied.
#[derive(Debug)]
pub struct TablesRecord {
    updated_at: String,
    files: String,
    checksum: i64,
}

impl TablesRecord {
    pub fn new(updated_at: Timestamp, files: String) -> Self {
        let updated_at = updated_at.to_string();
        Self {
            checksum: compute_checksum(&[&updated_at, &files]),
            updated_at,
            files,
        }
    }

    /// Returns the arguments of [`Self::new`], or `None` if the row is corrupt.
    pub fn decode_payload(&self) -> Option<(Timestamp, &str)> {
        let is_intact = self.checksum == compute_checksum(&[&self.updated_at, &self.files]);
        is_intact.then_some((self.updated_at.parse().ok()?, &self.files))
    }
}

pub(super) async fn read_tables(
    db: &mut AnyConnection,
    backend: Backend,
) -> sqlx::Result<Option<TablesRecord>> {
    let columns = backend.build_select_list("game_tables", &["updated_at", "files"], &["checksum"]);
    let select = query(AssertSqlSafe(format!("SELECT {columns} FROM game_tables")));
    Ok(select.fetch_optional(db).await?.map(|row| TablesRecord {
        updated_at: get_text(&row, "game_tables_updated_at").unwrap_or_default(),
        files: get_text(&row, "game_tables_files").unwrap_or_default(),
        checksum: get_integer(&row, "game_tables_checksum"),
    }))
}

/// Also clears the history, so that every replica reads a full snapshot, which has the tables.
pub(super) async fn replace_tables(
    db: &mut AnyConnection,
    record: Option<&TablesRecord>,
) -> sqlx::Result<()> {
    db.execute("DELETE FROM history").await?;
    db.execute("DELETE FROM game_tables").await?;
    if let Some(record) = record {
        query("INSERT INTO game_tables (id, updated_at, files, checksum) VALUES (1, $1, $2, $3)")
            .bind(&record.updated_at)
            .bind(&record.files)
            .bind(record.checksum)
            .execute(db)
            .await?;
    }
    Ok(())
}
