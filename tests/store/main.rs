//! Tests of the store on real databases: SQLite always, and PostgreSQL on request, as in
//! `EVOCP_TEST_POSTGRES=postgres://user@localhost/postgres cargo test --test store -- --ignored`.

// Test helpers may panic, like test bodies.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

/// Runs each `async fn(&TestDatabase)` as two tests, one on each kind of database.
macro_rules! test_both_backends {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use crate::database::TestDatabase;

            #[tokio::test(flavor = "multi_thread")]
            async fn uses_sqlite() {
                super::$test(&TestDatabase::create_sqlite()).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs EVOCP_TEST_POSTGRES"]
            async fn uses_postgres() {
                super::$test(&TestDatabase::create_postgres().await).await;
            }
        }
    )*};
}

mod connections;
mod copy;
mod corruption;
mod database;
mod outages;
mod replicas;
#[cfg(unix)]
mod sqlite_file;
mod writes;
