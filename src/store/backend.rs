//! The SQL that differs between SQLite and PostgreSQL.
//!
//! Every PostgreSQL statement runs in a transaction and leaves no session state, which lets a
//! connection pooler run each transaction on a different server connection.

use std::time::Duration;

use sqlx::AssertSqlSafe;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Backend {
    Sqlite,
    Postgres,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TransactionMode {
    /// Read-only, with snapshot isolation.
    Snapshot,
    Write,
}

impl Backend {
    /// Returns the statements that initialize a new connection.
    pub fn build_setup_sql(self, timeout: Duration) -> Option<String> {
        let millis = timeout.as_millis();
        (self == Self::Sqlite).then(|| {
            format!("PRAGMA busy_timeout = {millis}; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        })
    }

    pub fn build_begin_sql(
        self,
        mode: TransactionMode,
        timeout: Duration,
    ) -> AssertSqlSafe<String> {
        let begin_postgres = |isolation| {
            // The timeout releases the locks of a replica that disconnects during a transaction.
            format!(
                "BEGIN ISOLATION LEVEL {isolation}; SET LOCAL idle_in_transaction_session_timeout = {}",
                timeout.as_millis()
            )
        };
        AssertSqlSafe(match (self, mode) {
            (Self::Sqlite, TransactionMode::Snapshot) => "BEGIN".to_owned(),
            (Self::Sqlite, TransactionMode::Write) => "BEGIN IMMEDIATE".to_owned(),
            (Self::Postgres, TransactionMode::Snapshot) => {
                begin_postgres("REPEATABLE READ READ ONLY")
            }
            (Self::Postgres, TransactionMode::Write) => begin_postgres("READ COMMITTED"),
        })
    }

    /// Returns a select list of `text_columns` and `integer_columns` of `table`. A SQLite column can
    /// hold any type, or invalid UTF-8, which would fail the whole query without these casts.
    pub fn build_select_list(
        self,
        table: &str,
        text_columns: &[&str],
        integer_columns: &[&str],
    ) -> String {
        let text_type = match self {
            Self::Sqlite => "BLOB",
            Self::Postgres => "TEXT",
        };
        let texts = text_columns.iter().map(|name| (name, text_type));
        let integers = integer_columns.iter().map(|name| (name, "BIGINT"));
        let cast =
            |(name, sql_type)| format!("CAST({table}.{name} AS {sql_type}) AS {table}_{name}");
        texts
            .chain(integers)
            .map(cast)
            .collect::<Vec<_>>()
            .join(", ")
    }
}
