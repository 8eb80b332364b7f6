//! An empty database for one test, and model fixtures.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use evocp::store::{ChangeSet, DatabaseUrl, DefaultPolicy, STORAGE_FORMAT, SerializedModel, Store};
use reqwest::Url;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};
use tempfile::TempDir;
use tokio::runtime::Handle;
use tokio::task::block_in_place;
use uuid::Uuid;

pub const NO_LIMIT: NonZeroU32 = NonZeroU32::MAX;
pub const TIMEOUT: Duration = Duration::from_secs(30);

pub struct TestDatabase {
    pub url: Url,
    location: Location,
}

enum Location {
    Directory { _removed_on_drop: TempDir },
    Server { url: Url, name: String },
}

impl TestDatabase {
    pub fn create_sqlite() -> Self {
        let directory = TempDir::new().unwrap();
        let url = format!("sqlite://{}", directory.path().join("test.db").display());
        Self {
            url: url.parse().unwrap(),
            location: Location::Directory {
                _removed_on_drop: directory,
            },
        }
    }

    pub async fn create_postgres() -> Self {
        let server = std::env::var("EVOCP_TEST_POSTGRES").expect("EVOCP_TEST_POSTGRES");
        let server: Url = server.parse().unwrap();
        let name = format!("evocp_test_{}", Uuid::new_v4().simple());
        execute_sql(&server, &format!("CREATE DATABASE {name}"))
            .await
            .unwrap();
        let mut url = server.clone();
        url.set_path(&name);
        Self {
            url,
            location: Location::Server { url: server, name },
        }
    }

    pub fn parse_url(&self) -> DatabaseUrl {
        self.url.as_str().parse().unwrap()
    }

    /// Returns the path of a SQLite database, followed by `suffix`.
    pub fn get_path(&self, suffix: &str) -> PathBuf {
        format!("{}{suffix}", self.url.path()).into()
    }

    pub async fn open_store(&self) -> Store {
        Store::open(&self.parse_url(), TIMEOUT).await.unwrap()
    }

    /// Opens a store and adds a model for each id.
    pub async fn open_with_models(&self, ids: &[&str]) -> Store {
        let store = self.open_store().await;
        for id in ids {
            add_model(&store, id).await;
        }
        store
    }

    /// Runs SQL on a separate connection.
    pub async fn execute_sql(&self, sql: &str) {
        execute_sql(&self.url, sql).await.unwrap();
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        if let Location::Server { url, name } = &self.location {
            let sql = format!("DROP DATABASE {name} WITH (FORCE)");
            block_in_place(|| Handle::current().block_on(execute_sql(url, &sql))).unwrap();
        }
    }
}

pub async fn execute_sql(url: &Url, sql: &str) -> sqlx::Result<()> {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url.as_str()).await?;
    connection.execute(AssertSqlSafe(sql)).await?;
    connection.close().await
}

pub fn build_model(id: &str) -> SerializedModel {
    SerializedModel {
        id: id.to_owned(),
        name: Some(format!("Flabébé's {id}")),
        format: STORAGE_FORMAT,
        created_at: "2027-01-05T10:00:00.123456789Z".parse().unwrap(),
        summary: format!("summary of {id}"),
        predictor: format!("predictor of {id}"),
        report: format!("report of {id}"),
    }
}

pub async fn add_model(store: &Store, id: &str) {
    store
        .insert_model(&build_model(id), DefaultPolicy::Keep, NO_LIMIT)
        .await
        .unwrap();
}

pub fn list_added_ids(changes: &ChangeSet) -> Vec<&str> {
    changes
        .added_models
        .iter()
        .map(|model| model.id.as_str())
        .collect()
}
