//! The store's public operations.

use std::num::NonZeroU32;
use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AnyPool, Connection};
use tokio::sync::Mutex;
use tokio::time;

use super::backend::TransactionMode;
use super::connection::{
    ACQUIRE_TIMEOUT, ConnectionGuard, create_pool, open_connection, retry_transient,
};
use super::error::StoreError;
use super::observations::{self, ObservationFilter, ObservationPage, ObservationRecord};
use super::read;
use super::record::{ChangeSet, DefaultPolicy, ModelCorruption, Revision, SerializedModel};
use super::schema::migrate_schema;
use super::sqlite::{SqliteFile, create_private_file, enable_wal, release_reserve};
use super::tables::TablesRecord;
use super::url::DatabaseUrl;
use super::write::{Write, apply_write};

const FULL_SNAPSHOT_TIMEOUT_FACTOR: u32 = 10;

/// Any call can fail with [`StoreError::Unavailable`] or [`StoreError::File`], and any write with
/// [`StoreError::DiskFull`]. A read of one model can fail with [`StoreError::NotFound`] or
/// [`StoreError::CorruptModel`].
pub struct Store {
    pool: AnyPool,
    url: DatabaseUrl,
    /// `None` for PostgreSQL.
    file: Option<SqliteFile>,
    timeout: Duration,
    /// Queues this process's writers, which would otherwise poll in SQLite's busy handler.
    write_lock: Mutex<()>,
}

impl Store {
    /// Connects and runs the migrations. Fails if the database is unreachable for `timeout`, which
    /// also applies to each later call, or if its schema is not this release's.
    pub async fn open(url: &DatabaseUrl, timeout: Duration) -> Result<Self, StoreError> {
        let file = retry_transient(timeout, || initialize_database(url, timeout)).await;
        Ok(Self {
            file: file.map_err(|error| error.with_path(url.get_path()))?,
            pool: create_pool(url, timeout),
            url: url.clone(),
            timeout,
            write_lock: Mutex::default(),
        })
    }

    /// Fails with [`StoreError::AlreadyExists`] or [`StoreError::TooManyModels`].
    pub async fn insert_model(
        &self,
        model: &SerializedModel,
        policy: DefaultPolicy,
        max_models: NonZeroU32,
    ) -> Result<(), StoreError> {
        if let Some(file) = &self.file {
            file.check_free_space(
                model.summary.len() + model.predictor.len() + model.report.len(),
            )?;
        }
        self.run_write(Write::Insert(model, policy, max_models))
            .await
    }

    /// Fails with [`StoreError::NotFound`] or [`StoreError::IsDefault`].
    pub async fn delete_model(&self, id: &str) -> Result<(), StoreError> {
        self.run_small_write(Write::Delete(id)).await
    }

    /// Makes a stored model the default. Fails with [`StoreError::NotFound`].
    pub async fn activate_model(&self, id: &str) -> Result<(), StoreError> {
        self.run_small_write(Write::Activate(id)).await
    }

    /// Makes a model that has no row the default.
    pub async fn activate_built_in_model(&self, id: &str) -> Result<(), StoreError> {
        self.run_small_write(Write::ActivateBuiltIn(id)).await
    }

    pub async fn write_tables(&self, record: &TablesRecord) -> Result<(), StoreError> {
        self.run_write(Write::ReplaceTables(Some(record))).await
    }

    pub async fn delete_tables(&self) -> Result<(), StoreError> {
        self.run_small_write(Write::ReplaceTables(None)).await
    }

    pub async fn read_predictor(&self, id: &str) -> Result<String, StoreError> {
        let columns = read::list_model_columns(self.url.backend);
        self.read_row(id, &columns, read::decode_predictor).await
    }

    pub async fn read_report(&self, id: &str) -> Result<String, StoreError> {
        let columns = read::list_report_columns(self.url.backend);
        self.read_row(id, &columns, |row| read::decode_report(row, id))
            .await
    }

    pub async fn read_model(&self, id: &str) -> Result<SerializedModel, StoreError> {
        let columns = read::list_all_columns(self.url.backend);
        self.read_row(id, &columns, read::decode_model).await
    }

    /// Returns the changes after `since`, from one snapshot, in time proportional to their size.
    /// Returns every model if `since` is `None` or not in the retained history, as after a restore.
    /// Includes the newest predictors, up to `max_predictor_bytes` in total.
    pub async fn read_changes(
        &self,
        since: Option<Revision>,
        max_predictor_bytes: usize,
    ) -> Result<ChangeSet, StoreError> {
        let (backend, mode) = (self.url.backend, TransactionMode::Snapshot);
        if let Some(since) = since {
            let read = async |db: &mut _| {
                read::read_changes(db, backend, since, max_predictor_bytes).await
            };
            if let Some(changes) = self.run_transaction(mode, self.timeout, read).await? {
                return Ok(changes);
            }
        }
        let read =
            async |db: &mut _| read::read_additions(db, backend, None, max_predictor_bytes).await;
        let timeout = self.timeout * FULL_SNAPSHOT_TIMEOUT_FACTOR;
        self.run_transaction(mode, timeout, read).await
    }

    /// Returns a flag for each record, which is false for a duplicate `id`. Fails with
    /// [`StoreError::TooManyObservations`].
    pub async fn insert_observations(
        &self,
        records: &[&ObservationRecord],
        max_count: NonZeroU32,
    ) -> Result<Vec<bool>, StoreError> {
        if let Some(file) = &self.file {
            // The other columns and the indices take about twice as much as the line.
            file.check_free_space(records.iter().map(|it| 3 * it.line.len()).sum())?;
        }
        self.run_write_transaction(async |db: &mut _| {
            observations::insert_observations(db, records, max_count).await
        })
        .await
    }

    /// Returns the number of deleted rows.
    pub async fn delete_observations(&self, filter: &ObservationFilter) -> Result<i64, StoreError> {
        let delete = async |db: &mut _| Ok(observations::delete_observations(db, filter).await?);
        self.retry_with_reserve(|| self.run_write_transaction(delete))
            .await
    }

    pub async fn read_observations(
        &self,
        filter: &ObservationFilter,
    ) -> Result<ObservationPage, StoreError> {
        let read = async |db: &mut _| Ok(observations::read_page(db, filter).await?);
        self.run_transaction(TransactionMode::Snapshot, self.timeout, read)
            .await
    }

    /// Returns the union of the `column_mask` of every record that was ever inserted.
    pub async fn read_observed_columns(&self) -> Result<i64, StoreError> {
        let read = async |db: &mut _| Ok(observations::read_column_mask(db).await?);
        self.run_transaction(TransactionMode::Snapshot, self.timeout, read)
            .await
    }

    /// Checkpoints and shrinks a SQLite file. Call it periodically; it is cheap if nothing changed.
    pub async fn run_maintenance(&self) {
        if let Some(file) = &self.file {
            file.run_maintenance().await;
        }
    }

    pub async fn close(&self) {
        if time::timeout(ACQUIRE_TIMEOUT, self.pool.close())
            .await
            .is_err()
        {
            tracing::warn!("timed out closing the database connections");
        }
        if let Some(file) = &self.file {
            file.close().await;
        }
    }

    async fn read_row<T>(
        &self,
        id: &str,
        columns: &str,
        decode: impl FnOnce(&AnyRow) -> Result<T, ModelCorruption>,
    ) -> Result<T, StoreError> {
        let read = async |db: &mut _| read::read_row(db, columns, id).await;
        let row = self
            .run_transaction(TransactionMode::Snapshot, self.timeout, read)
            .await?;
        decode(&row).map_err(|cause| StoreError::CorruptModel(id.to_owned(), cause))
    }

    async fn run_small_write(&self, write: Write<'_>) -> Result<(), StoreError> {
        self.retry_with_reserve(|| self.run_write(write)).await
    }

    /// If the disk is full, repeats `write` with the space that is reserved for small writes.
    async fn retry_with_reserve<T, F: Future<Output = Result<T, StoreError>>>(
        &self,
        write: impl Fn() -> F,
    ) -> Result<T, StoreError> {
        match (write().await, &self.file) {
            (Err(StoreError::DiskFull), Some(file)) => file.run_with_reserve(write()).await,
            (result, _) => result,
        }
    }

    async fn run_write(&self, write: Write<'_>) -> Result<(), StoreError> {
        self.run_write_transaction(async |db: &mut _| apply_write(db, write).await)
            .await
    }

    async fn run_write_transaction<T>(
        &self,
        operation: impl AsyncFnOnce(&mut AnyConnection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let _guard = time::timeout(self.timeout, self.write_lock.lock()).await?;
        let value = (self.run_transaction(TransactionMode::Write, self.timeout, operation)).await?;
        // A commit to a file that was deleted meanwhile is not durable.
        self.check_file().map(|()| value)
    }

    /// Runs `operation` in a transaction, for at most `timeout`, and commits if it succeeds.
    async fn run_transaction<T>(
        &self,
        mode: TransactionMode,
        timeout: Duration,
        operation: impl AsyncFnOnce(&mut AnyConnection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.check_file()?;
        let with_path = |error: StoreError| error.with_path(self.url.get_path());
        let db = self
            .pool
            .acquire()
            .await
            .map_err(|error| with_path(error.into()))?;
        let mut guard = ConnectionGuard(None);
        let db = guard.0.insert(db);
        let run = async {
            let mut transaction = db
                .begin_with(self.url.backend.build_begin_sql(mode, timeout))
                .await?;
            let value = operation(&mut transaction).await?;
            transaction.commit().await?;
            Ok(value)
        };
        let result = time::timeout(timeout, run).await?;
        if !matches!(
            result,
            Err(StoreError::Unavailable(_) | StoreError::DiskFull)
        ) {
            drop(guard.0.take());
        }
        result.map_err(with_path)
    }

    fn check_file(&self) -> Result<(), StoreError> {
        self.file
            .as_ref()
            .map_or(Ok(()), SqliteFile::check_identity)
    }
}

async fn initialize_database(
    url: &DatabaseUrl,
    timeout: Duration,
) -> Result<Option<SqliteFile>, StoreError> {
    if let Some(path) = url.get_path() {
        if url.creates_file() {
            create_private_file(path)?;
        }
        // Lets the service start on a full disk, so that models can be deleted.
        release_reserve(path);
    }
    let mut db = open_connection(url, timeout).await?;
    if url.get_path().is_some() {
        enable_wal(&mut db).await?;
    }
    let mut transaction = db
        .begin_with(url.backend.build_begin_sql(TransactionMode::Write, timeout))
        .await?;
    migrate_schema(&mut transaction, url.backend).await?;
    transaction.commit().await?;
    match url.get_path() {
        Some(path) => Ok(Some(SqliteFile::open(path, db).await?)),
        None => Ok(db.close().await.map(|()| None)?),
    }
}
