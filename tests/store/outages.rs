//! A database that is full, locked or unreachable.

use std::time::Duration;

use evocp::store::{DefaultPolicy, Store, StoreError};
use sqlx::{AnyConnection, Connection, Executor};
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use crate::database::{
    NO_LIMIT, TestDatabase, add_model, build_model, execute_sql, list_added_ids,
};

const SHORT_TIMEOUT: Duration = Duration::from_secs(2);

test_both_backends!(times_out_locked_write_and_serves_reads);

async fn times_out_locked_write_and_serves_reads(database: &TestDatabase) {
    database.open_with_models(&["a"]).await;
    let store = Store::open(&database.url.as_str().parse().unwrap(), SHORT_TIMEOUT)
        .await
        .unwrap();
    let mut lock_holder = AnyConnection::connect(database.url.as_str()).await.unwrap();
    lock_holder
        .execute("BEGIN; UPDATE state SET stamp = 1")
        .await
        .unwrap();
    assert!(matches!(
        store.delete_model("a").await,
        Err(StoreError::Unavailable(_))
    ));
    assert_eq!(
        list_added_ids(&store.read_changes(None, usize::MAX).await.unwrap()),
        ["a"]
    );

    lock_holder.close().await.unwrap();
    store.delete_model("a").await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn classifies_full_sqlite_file_as_disk_full() {
    let database = TestDatabase::create_sqlite();
    database.open_store().await;
    let overflow = "PRAGMA max_page_count = 1; CREATE TABLE filler AS SELECT zeroblob(100000)";
    let error = execute_sql(&database.url, overflow).await.unwrap_err();
    assert!(matches!(error.into(), StoreError::DiskFull));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs EVOCP_TEST_POSTGRES"]
async fn rolls_back_write_on_full_disk() {
    let database = TestDatabase::create_postgres().await;
    let store = database.open_store().await;
    let trigger_sql = "
        CREATE FUNCTION raise_disk_full() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER raise_disk_full BEFORE INSERT ON reports EXECUTE FUNCTION raise_disk_full()";
    database.execute_sql(trigger_sql).await;
    assert!(matches!(
        store
            .insert_model(&build_model("a"), DefaultPolicy::Replace, NO_LIMIT)
            .await,
        Err(StoreError::DiskFull)
    ));
    let all = store.read_changes(None, usize::MAX).await.unwrap();
    assert!(all.added_models.is_empty() && all.default_ids.current.is_none());
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs EVOCP_TEST_POSTGRES"]
async fn replaces_terminated_connections() {
    let database = TestDatabase::create_postgres().await;
    let store = database.open_with_models(&["a"]).await;
    let terminate_sql = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                    WHERE datname = current_database() AND pid <> pg_backend_pid()";
    database.execute_sql(terminate_sql).await;
    add_model(&store, "b").await;
    assert_eq!(
        list_added_ids(&store.read_changes(None, usize::MAX).await.unwrap()),
        ["a", "b"]
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs EVOCP_TEST_POSTGRES"]
async fn recovers_from_network_partition() {
    let database = TestDatabase::create_postgres().await;
    let server = database.url.socket_addrs(|| Some(5432)).unwrap();
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut url = database.url.clone();
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(proxy.local_addr().unwrap().port()))
        .unwrap();
    let (partition, is_partitioned) = watch::channel(false);
    tokio::spawn(async move {
        loop {
            let (mut client, _) = proxy.accept().await.unwrap();
            let mut server = TcpStream::connect(&*server).await.unwrap();
            let mut is_partitioned = is_partitioned.clone();
            tokio::spawn(async move {
                tokio::select! {
                    biased;
                    _ = async { is_partitioned.wait_for(|value| *value).await.is_ok() } => {
                        std::future::pending().await
                    }
                    _ = copy_bidirectional(&mut client, &mut server) => {}
                }
            });
        }
    });
    let store = Store::open(&url.as_str().parse().unwrap(), SHORT_TIMEOUT)
        .await
        .unwrap();
    // Fills the pool, so that a blocked connection that stays pooled fails the test.
    let read_concurrently =
        || futures_util::future::join_all([(); 8].map(|()| store.read_changes(None, usize::MAX)));
    assert!(read_concurrently().await.iter().all(Result::is_ok));

    partition.send_replace(true);
    for result in read_concurrently().await {
        assert!(matches!(result, Err(StoreError::Unavailable(_))));
    }
    partition.send_replace(false);
    add_model(&store, "a").await;
}
