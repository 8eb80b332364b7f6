//! Opens connections, singly or in a pool.

use std::io::ErrorKind;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe, ConnectOptions, Executor};
use tokio::time::{self, Instant};

use super::backend::Backend;
use super::error::StoreError;
use super::url::DatabaseUrl;

const MAX_CONNECTIONS: u32 = 4;
/// The pool retries a refused connection until this timeout, which delays the client's 503.
pub(super) const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);
/// An open connection can keep a serverless database from suspending.
const POSTGRES_IDLE_TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);
const SQLITE_BUSY: i32 = 5;
const POSTGRES_CANNOT_CONNECT_NOW: &str = "57P03";

pub(super) async fn open_connection(
    url: &DatabaseUrl,
    timeout: Duration,
) -> Result<AnyConnection, StoreError> {
    sqlx::any::install_default_drivers();
    // The driver's error would not name the file.
    for path in url.list_tls_files() {
        if let Err(cause) = std::fs::File::open(&path) {
            return Err(StoreError::UnreadableTlsFile { path, cause });
        }
    }
    let mut db = time::timeout(timeout, url.options.connect()).await??;
    if let Some(sql) = url.backend.build_setup_sql(timeout) {
        db.execute(AssertSqlSafe(sql)).await?;
    }
    Ok(db)
}

/// The pool connects on first use.
pub(super) fn create_pool(url: &DatabaseUrl, timeout: Duration) -> AnyPool {
    let mut options = AnyPoolOptions::new()
        .max_connections(MAX_CONNECTIONS)
        .acquire_timeout(timeout.min(ACQUIRE_TIMEOUT))
        .test_before_acquire(url.backend == Backend::Postgres);
    if url.backend == Backend::Postgres {
        options = options.idle_timeout(POSTGRES_IDLE_TIMEOUT);
    }
    if let Some(setup_sql) = url.backend.build_setup_sql(timeout) {
        options = options.after_connect(move |db, _| {
            let setup_sql = AssertSqlSafe(setup_sql.clone());
            Box::pin(async move { db.execute(setup_sql).await.map(drop) })
        });
    }
    options.connect_lazy_with(url.options.clone())
}

/// Closes a connection whose operation failed or was cancelled. If it were returned to the pool, it
/// could have an open transaction, or occupy a slot while it waits for an unreachable server.
pub(super) struct ConnectionGuard(pub Option<PoolConnection<Any>>);

impl Drop for ConnectionGuard {
    fn drop(&mut self) {
        drop(self.0.take().map(PoolConnection::detach));
    }
}

/// Repeats `attempt` while it fails with a transient error, for at most `timeout`.
pub(super) async fn retry_transient<T, F: Future<Output = Result<T, StoreError>>>(
    timeout: Duration,
    attempt: impl Fn() -> F,
) -> Result<T, StoreError> {
    let (deadline, mut is_first_attempt) = (Instant::now() + timeout, true);
    loop {
        match time::timeout(timeout, attempt()).await? {
            Err(error) if is_transient(&error) && Instant::now() < deadline => {
                if std::mem::take(&mut is_first_attempt) {
                    tracing::warn!("{error}; retrying for {timeout:?}");
                }
                time::sleep(RETRY_INTERVAL).await;
            }
            result => return result,
        }
    }
}

/// Returns whether the server may still be starting, or another process is switching a new SQLite
/// file to WAL mode, to which `busy_timeout` does not apply.
fn is_transient(error: &StoreError) -> bool {
    match error {
        // rustls reports a rejected certificate as `InvalidData`.
        StoreError::Unavailable(sqlx::Error::Io(error)) => error.kind() != ErrorKind::InvalidData,
        StoreError::Unavailable(sqlx::Error::Database(error)) => error.code().is_some_and(|code| {
            let is_busy =
                code.len() < 5 && code.parse().is_ok_and(|n: i32| n & 0xff == SQLITE_BUSY);
            is_busy || code == POSTGRES_CANNOT_CONNECT_NOW
        }),
        _ => false,
    }
}
