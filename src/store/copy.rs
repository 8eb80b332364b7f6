//! Copies one snapshot of a database to an empty one, in one transaction.

use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor, query};
use tokio::time;

use super::backend::TransactionMode;
use super::connection::{open_connection, retry_transient};
use super::error::StoreError;
use super::observations::{ObservationFilter, add_to_row_count, insert_observations, read_records};
use super::read::{
    build_join_sql, decode_id, decode_model, get_integer, get_text, list_all_columns, read_state,
};
use super::record::{DefaultIds, ModelCorruption};
use super::schema::{check_schema, migrate_schema};
use super::sqlite::{create_private_file, remove_orphaned_wal};
use super::tables::{TablesRecord, read_tables, replace_tables};
use super::url::DatabaseUrl;
use super::write::{INSERT_HISTORY_SQL, INSERT_MODEL_SQL, INSERT_REPORT_SQL, count_models};

const POSTGRES_UNDEFINED_TABLE: &str = "42P01";
const OBSERVATIONS_PER_STEP: i64 = 4096;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct CopySummary {
    pub model_count: usize,
    pub observation_count: usize,
    /// `None` if no model was ever activated.
    pub default_id: Option<String>,
    /// Models that were corrupt in the source, and are corrupt in the copy.
    pub corrupt_ids: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum CopyError {
    #[error("cannot read the source: {0}")]
    Source(StoreError),
    #[error("cannot write the destination: {0}")]
    Destination(StoreError),
    #[error("the source is not an evocp database")]
    SourceWithoutSchema,
    #[error("the destination must be empty, but has {0} models and observations")]
    DestinationNotEmpty(i64),
}

/// An error concerns the destination, unless [`to_source_error`] converted it.
impl<E> From<E> for CopyError
where
    StoreError: From<E>,
{
    fn from(error: E) -> Self {
        Self::Destination(error.into())
    }
}

#[derive(PartialEq)]
enum DestinationKind {
    Existing,
    TemporaryFile,
}

/// Copies everything without modifying `source`. `timeout` applies to each model, and to each page
/// of observations. If it fails or is cancelled, `destination` is unchanged, and is not created.
pub async fn copy_database(
    source: &DatabaseUrl,
    destination: &DatabaseUrl,
    timeout: Duration,
) -> Result<CopySummary, CopyError> {
    let result = match destination.get_path() {
        Some(path) if !path.exists() => copy_to_new_file(source, path, timeout).await,
        _ => copy_snapshot(source, destination, DestinationKind::Existing, timeout).await,
    };
    result.map_err(|error| match error {
        CopyError::Source(StoreError::Unavailable(sqlx::Error::Database(error)))
            if error.message().contains("no such table")
                || error.code().as_deref() == Some(POSTGRES_UNDEFINED_TABLE) =>
        {
            CopyError::SourceWithoutSchema
        }
        CopyError::Source(error) => CopyError::Source(error.with_path(source.get_path())),
        CopyError::Destination(error) => {
            CopyError::Destination(error.with_path(destination.get_path()))
        }
        error => error,
    })
}

/// Writes a temporary file of mode 600, and renames it to `path` once it is complete.
async fn copy_to_new_file(
    source: &DatabaseUrl,
    path: &Path,
    timeout: Duration,
) -> Result<CopySummary, CopyError> {
    let path = std::path::absolute(path)?;
    let directory = path.parent().unwrap_or(&path);
    let file = tempfile::Builder::new()
        .prefix("evocp-")
        .suffix(".partial")
        .tempfile_in(directory);
    let file = file.map_err(|error| StoreError::from_creation_error(&path, &error));
    let temporary_path = file?.into_temp_path();
    let summary = copy_snapshot(
        source,
        &DatabaseUrl::from_path(&temporary_path)?,
        DestinationKind::TemporaryFile,
        timeout,
    )
    .await?;
    remove_orphaned_wal(&path);
    temporary_path
        .persist_noclobber(&path)
        .map_err(|error| error.error)?;
    #[cfg(unix)]
    std::fs::File::open(directory)?.sync_all()?;
    Ok(summary)
}

async fn copy_snapshot(
    source: &DatabaseUrl,
    destination: &DatabaseUrl,
    kind: DestinationKind,
    timeout: Duration,
) -> Result<CopySummary, CopyError> {
    let source = &source.to_existing();
    let mut reader = retry_transient(timeout, || open_connection(source, timeout))
        .await
        .map_err(to_source_error)?;
    if let Some(path) = destination.get_path() {
        create_private_file(path)?;
    }
    let mut writer = retry_transient(timeout, || open_connection(destination, timeout)).await?;
    if destination.get_path().is_some() {
        if kind == DestinationKind::TemporaryFile {
            // The journal would outlive an interrupted copy.
            writer.execute("PRAGMA journal_mode = MEMORY").await?;
        }
        writer.execute("PRAGMA auto_vacuum = INCREMENTAL").await?;
    }
    let mut transaction = writer
        .begin_with(
            destination
                .backend
                .build_begin_sql(TransactionMode::Write, timeout),
        )
        .await?;
    let lock = async {
        migrate_schema(&mut transaction, destination.backend).await?;
        // Blocks the writers of any replica that uses the destination.
        transaction
            .execute("UPDATE state SET stamp = stamp")
            .await?;
        Ok(count_models(&mut transaction).await? + add_to_row_count(&mut transaction, 0).await?)
    };
    match run_step(timeout, lock).await? {
        0 => {}
        row_count => return Err(CopyError::DestinationNotEmpty(row_count)),
    }

    // A zero timeout is none: the snapshot is idle while its buffered rows are written.
    let begin_sql = source
        .backend
        .build_begin_sql(TransactionMode::Snapshot, Duration::ZERO);
    let mut snapshot = reader
        .begin_with(begin_sql)
        .await
        .map_err(to_source_error)?;
    let read = async {
        let migration_count = check_schema(&mut snapshot).await?;
        let tables = match migration_count {
            // The second migration adds their table.
            ..2 => None,
            _ => read_tables(&mut snapshot, source.backend).await?,
        };
        Ok((read_state(&mut snapshot).await?, tables, migration_count))
    };
    let ((revision, default_ids), tables, migration_count) =
        run_step(timeout, read).await.map_err(to_source_error)?;
    let mut summary = CopySummary {
        default_id: default_ids.current.clone(),
        ..CopySummary::default()
    };
    let sql = build_join_sql(&list_all_columns(source.backend)) + " ORDER BY models.sequence";
    let mut rows = query(AssertSqlSafe(sql)).fetch(&mut *snapshot);
    while let Some(row) = run_step(timeout, async { Ok(rows.try_next().await?) })
        .await
        .map_err(to_source_error)?
    {
        run_step(timeout, insert_row(&mut transaction, &row)).await?;
        summary.model_count += 1;
        if matches!(decode_model(&row), Err(ModelCorruption::InvalidData)) {
            summary.corrupt_ids.push(decode_id(&row));
        }
    }
    drop(rows);
    // The fourth migration adds their table.
    if migration_count >= 4 {
        summary.observation_count =
            copy_observations(&mut snapshot, &mut transaction, timeout).await?;
    }
    drop(snapshot);
    _ = time::timeout(timeout, reader.close()).await;

    let write = write_state(
        &mut transaction,
        revision.number,
        &default_ids,
        tables.as_ref(),
    );
    run_step(timeout, write).await?;
    // No timeout: the commit flushes the whole copy to disk.
    transaction.commit().await?;
    _ = writer.close().await;
    Ok(summary)
}

/// Returns the number of copied rows.
async fn copy_observations(
    source: &mut AnyConnection,
    destination: &mut AnyConnection,
    timeout: Duration,
) -> Result<usize, CopyError> {
    let (mut filter, mut row_count) = (ObservationFilter::default(), 0);
    filter.limit = OBSERVATIONS_PER_STEP;
    loop {
        let read = async { Ok(read_records(source, &filter).await?) };
        let rows = run_step(timeout, read).await.map_err(to_source_error)?;
        let Some(&(cursor, _)) = rows.last() else {
            return Ok(row_count);
        };
        let records = Vec::from_iter(rows.iter().map(|(_, record)| record));
        run_step(
            timeout,
            insert_observations(destination, &records, NonZeroU32::MAX),
        )
        .await?;
        (filter.after, row_count) = (Some(cursor), row_count + rows.len());
    }
}

/// Inserts a model with its original checksums, so that the copy of a corrupt model is corrupt.
async fn insert_row(db: &mut AnyConnection, row: &AnyRow) -> Result<(), StoreError> {
    // PostgreSQL rejects a NUL character, which only a corrupt row has.
    let get_text = |column| get_text(row, column).filter(|text| !text.contains('\0'));
    let id = decode_id(row);
    query(INSERT_MODEL_SQL)
        .bind(get_integer(row, "models_sequence"))
        .bind(get_integer(row, "models_format"))
        .bind(get_integer(row, "models_checksum"))
        .bind(&id)
        .bind(get_text("models_name"))
        .bind(get_text("models_created_at").unwrap_or_default())
        .bind(get_text("models_summary").unwrap_or_default())
        .bind(get_text("models_predictor").unwrap_or_default())
        .execute(&mut *db)
        .await?;
    query(INSERT_REPORT_SQL)
        .bind(&id)
        .bind(get_integer(row, "reports_checksum"))
        .bind(get_text("reports_report").unwrap_or_default())
        .execute(db)
        .await?;
    Ok(())
}

/// Starts a new history, which makes any replica on the destination read a full snapshot.
async fn write_state(
    db: &mut AnyConnection,
    revision: i64,
    default_ids: &DefaultIds,
    tables: Option<&TablesRecord>,
) -> Result<(), StoreError> {
    let stamp: i64 = rand::random();
    let update = query(
        "UPDATE state SET revision = $1, stamp = $2, default_model = $3, previous_model = $4",
    );
    update
        .bind(revision)
        .bind(stamp)
        .bind(default_ids.current.as_deref())
        .bind(default_ids.previous.as_deref())
        .execute(&mut *db)
        .await?;
    replace_tables(db, tables).await?;
    let insert = query(INSERT_HISTORY_SQL).bind(revision).bind(stamp);
    insert.bind(None::<&str>).execute(db).await?;
    Ok(())
}

async fn run_step<T>(
    timeout: Duration,
    step: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    time::timeout(timeout, step).await?
}

fn to_source_error(error: impl Into<StoreError>) -> CopyError {
    CopyError::Source(error.into())
}
