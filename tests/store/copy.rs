//! Copies between databases.

use std::time::Duration;

use evocp::store::{
    CopyError, CopySummary, DefaultPolicy, FileFault, ModelCorruption, StoreError, TablesRecord,
    copy_database,
};
use sqlx::{AnyConnection, Connection, Executor};

use crate::database::{
    NO_LIMIT, TIMEOUT, TestDatabase, add_model, build_model, execute_sql, list_added_ids,
};

test_both_backends!(
    copies_to_and_from_sqlite,
    copies_game_tables_and_detects_their_corruption,
    copies_one_snapshot_during_writes,
    leaves_no_trace_of_cancelled_copy,
    rolls_back_copy_after_source_error,
    rejects_source_without_schema,
    copies_to_running_replica_only_if_empty,
);

async fn run_copy(
    source: &TestDatabase,
    destination: &TestDatabase,
) -> Result<CopySummary, CopyError> {
    copy_database(&source.parse_url(), &destination.parse_url(), TIMEOUT).await
}

async fn assert_has_no_schema(database: &TestDatabase) {
    if database.url.scheme() == "sqlite" {
        let files = database.get_path("").parent().unwrap().read_dir().unwrap();
        let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        assert!(paths.is_empty(), "{paths:?}");
    } else {
        let error = execute_sql(&database.url, "SELECT version FROM _sqlx_migrations").await;
        assert!(error.unwrap_err().to_string().contains("does not exist"));
    }
}

async fn copies_game_tables_and_detects_their_corruption(database: &TestDatabase) {
    let (first, last) = (TestDatabase::create_sqlite(), TestDatabase::create_sqlite());
    let (updated_at, files) = (jiff::Timestamp::UNIX_EPOCH, "Flabébé");
    let record = TablesRecord::new(updated_at, files.to_owned());
    first
        .open_store()
        .await
        .write_tables(&record)
        .await
        .unwrap();
    run_copy(&first, database).await.unwrap();
    run_copy(database, &last).await.unwrap();

    let store = last.open_store().await;
    let read_tables = async || store.read_changes(None, 0).await.unwrap().tables.unwrap();
    assert_eq!(
        read_tables().await.decode_payload(),
        Some((updated_at, files))
    );
    last.execute_sql("UPDATE game_tables SET files = 'Floette'")
        .await;
    assert_eq!(read_tables().await.decode_payload(), None);
}

async fn copies_to_and_from_sqlite(database: &TestDatabase) {
    let (first, last) = (TestDatabase::create_sqlite(), TestDatabase::create_sqlite());
    let store = first
        .open_with_models(&["deleted", "b", "corrupt", "newer", "a"])
        .await;
    store.delete_model("deleted").await.unwrap();
    store.activate_model("b").await.unwrap();
    first
        .execute_sql(
            "UPDATE models SET summary = x'ff00' WHERE id = 'corrupt';
                       UPDATE models SET format = 99 WHERE id = 'newer'",
        )
        .await;
    let expected = CopySummary {
        model_count: 4,
        observation_count: 0,
        default_id: Some("b".to_owned()),
        corrupt_ids: vec!["corrupt".to_owned()],
    };
    assert_eq!(run_copy(&first, database).await.unwrap(), expected);
    assert_eq!(run_copy(database, &last).await.unwrap(), expected);

    let original = store.read_changes(None, usize::MAX).await.unwrap();
    assert_eq!(
        original.added_models[2].payload,
        Err(ModelCorruption::NewerFormat(99))
    );
    for copy in [database.open_store().await, last.open_store().await] {
        let all = copy.read_changes(None, usize::MAX).await.unwrap();
        assert_eq!(
            (&all.added_models, &all.default_ids),
            (&original.added_models, &original.default_ids)
        );
        assert_eq!(copy.read_model("a").await.unwrap(), build_model("a"));
        add_model(&copy, "next").await;
        let changes = copy.read_changes(Some(all.revision), 0).await.unwrap();
        assert_eq!(list_added_ids(&changes), ["next"]);
    }
}

/// In every revision the ids are 20 or 21 consecutive numbers, of which the last is the default.
async fn copies_one_snapshot_during_writes(database: &TestDatabase) {
    let writer = database.open_store().await;
    for id in 0..20 {
        writer
            .insert_model(
                &build_model(&id.to_string()),
                DefaultPolicy::Replace,
                NO_LIMIT,
            )
            .await
            .unwrap();
    }
    let writes = tokio::spawn(async move {
        for id in 20..u32::MAX {
            writer
                .insert_model(
                    &build_model(&id.to_string()),
                    DefaultPolicy::Replace,
                    NO_LIMIT,
                )
                .await
                .unwrap();
            writer.delete_model(&(id - 20).to_string()).await.unwrap();
            writer.run_maintenance().await;
        }
    });
    let mut first_ids = std::collections::BTreeSet::new();
    while first_ids.len() < 10 {
        assert!(!writes.is_finished());
        let destination = TestDatabase::create_sqlite();
        let summary = run_copy(database, &destination).await.unwrap();
        let all = destination
            .open_store()
            .await
            .read_changes(None, 0)
            .await
            .unwrap();
        let ids: Vec<usize> = list_added_ids(&all)
            .iter()
            .map(|id| id.parse().unwrap())
            .collect();
        assert!(
            [20, 21].contains(&ids.len()) && ids.is_sorted_by(|a, b| a + 1 == *b),
            "{ids:?}"
        );
        assert_eq!(all.default_ids.current, ids.last().map(usize::to_string));
        assert!(summary.corrupt_ids.is_empty());
        first_ids.insert(ids[0]);
    }
    writes.abort();
}

async fn leaves_no_trace_of_cancelled_copy(database: &TestDatabase) {
    let source = TestDatabase::create_sqlite();
    source.open_with_models(&["a", "b", "c"]).await;
    'attempts: for poll_count in 1..u32::MAX {
        let mut copy = Box::pin(run_copy(&source, database));
        for _ in 0..poll_count {
            if futures_util::poll!(&mut copy).is_ready() {
                assert!(poll_count > 5);
                break 'attempts;
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        drop(copy);
        // A commit that was already sent to PostgreSQL completes.
        if database.url.scheme() == "sqlite" {
            assert_has_no_schema(database).await;
        }
    }
    let all = database
        .open_store()
        .await
        .read_changes(None, 0)
        .await
        .unwrap();
    assert_eq!(list_added_ids(&all), ["a", "b", "c"]);
}

async fn rolls_back_copy_after_source_error(database: &TestDatabase) {
    let source = TestDatabase::create_sqlite();
    let result = run_copy(&source, database).await;
    assert!(matches!(
        result,
        Err(CopyError::Source(StoreError::File {
            fault: FileFault::Inaccessible,
            ..
        }))
    ));
    assert!(!source.get_path("").exists());

    // Reading the third model's report overflows.
    source
        .open_with_models(&["a", "b", "c"])
        .await
        .close()
        .await;
    let mut connection = AnyConnection::connect(source.url.as_str()).await.unwrap();
    let sql = "ALTER TABLE reports RENAME TO original;
               CREATE VIEW reports AS SELECT id, report,
                   iif(id = 'c', abs(-9223372036854775805 - 3 * length(id)), checksum) AS checksum FROM original";
    connection.execute(sql).await.unwrap();
    let error = run_copy(&source, database).await.unwrap_err();
    assert!(
        matches!(error, CopyError::Source(_)) && error.to_string().contains("overflow"),
        "{error}"
    );
    assert_has_no_schema(database).await;
}

async fn copies_to_running_replica_only_if_empty(database: &TestDatabase) {
    let source = TestDatabase::create_sqlite();
    source.open_with_models(&["a"]).await;
    let replica = database.open_with_models(&["other"]).await;
    let result = run_copy(&source, database).await;
    assert!(matches!(result, Err(CopyError::DestinationNotEmpty(1))));
    let before = replica.read_changes(None, 0).await.unwrap();
    assert_eq!(list_added_ids(&before), ["other"]);

    replica.delete_model("other").await.unwrap();
    run_copy(&source, database).await.unwrap();
    let changes = replica
        .read_changes(Some(before.revision), 0)
        .await
        .unwrap();
    assert_eq!(
        (changes.is_full_snapshot, list_added_ids(&changes)),
        (true, vec!["a"])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn ignores_wal_of_deleted_destination() {
    let [source, crashed, destination] = [(); 3].map(|()| TestDatabase::create_sqlite());
    source.open_with_models(&["a"]).await;
    let _store = crashed.open_with_models(&["lost"]).await;
    std::fs::copy(crashed.get_path("-wal"), destination.get_path("-wal")).unwrap();
    run_copy(&source, &destination).await.unwrap();
    let all = destination.open_store().await.read_changes(None, 0).await;
    assert_eq!(list_added_ids(&all.unwrap()), ["a"]);
}

async fn rejects_source_without_schema(database: &TestDatabase) {
    let destination = TestDatabase::create_sqlite();
    if database.url.scheme() == "sqlite" {
        std::fs::write(database.get_path(""), "").unwrap();
    }
    let result = run_copy(database, &destination).await;
    assert!(
        matches!(result, Err(CopyError::SourceWithoutSchema)),
        "{result:?}"
    );
    assert_has_no_schema(&destination).await;
}
