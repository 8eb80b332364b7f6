//! Corrupt rows, and rows written by a later release.

use evocp::store::{ModelCorruption, STORAGE_FORMAT, Store, StoreError};

use crate::database::{TIMEOUT, TestDatabase, list_added_ids};

test_both_backends!(
    reports_and_deletes_corrupt_row,
    reports_corrupt_or_missing_report,
    distinguishes_newer_schema_from_foreign_schema,
);

async fn assert_corrupts_one_model(
    database: &TestDatabase,
    change: &str,
    expected: ModelCorruption,
) {
    let store = database
        .open_with_models(&["before", "corrupt", "after"])
        .await;
    database
        .execute_sql(&format!("UPDATE models SET {change} WHERE id = 'corrupt'"))
        .await;
    let all = store.read_changes(None, usize::MAX).await.unwrap();
    assert_eq!(
        list_added_ids(&all),
        ["before", "corrupt", "after"],
        "{change}"
    );
    let errors: Vec<_> = all
        .added_models
        .into_iter()
        .map(|model| model.payload.err())
        .collect();
    assert_eq!(errors, [None, Some(expected), None], "{change}");
    for id in ["before", "corrupt", "after"] {
        store.delete_model(id).await.unwrap();
    }
    store.close().await;
}

async fn reports_and_deletes_corrupt_row(database: &TestDatabase) {
    for change in [
        "predictor = 'predictor of corrupu'",
        "summary = ''",
        "name = NULL",
        "format = 0",
    ] {
        assert_corrupts_one_model(database, change, ModelCorruption::InvalidData).await;
    }
    let newer = ModelCorruption::NewerFormat(STORAGE_FORMAT + 1);
    assert_corrupts_one_model(database, "format = format + 1", newer).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn reports_sqlite_column_of_wrong_type() {
    let database = TestDatabase::create_sqlite();
    for column in [
        "name",
        "created_at",
        "format",
        "summary",
        "predictor",
        "checksum",
    ] {
        for value in ["CAST(x'ff00fe' AS TEXT)", "x'ff'", "-0.5"] {
            let change = format!("{column} = {value}");
            assert_corrupts_one_model(&database, &change, ModelCorruption::InvalidData).await;
        }
    }
}

async fn reports_corrupt_or_missing_report(database: &TestDatabase) {
    let store = database.open_with_models(&["changed", "missing"]).await;
    database
        .execute_sql("UPDATE reports SET report = '{}'")
        .await;
    database
        .execute_sql("DELETE FROM reports WHERE id = 'missing'")
        .await;
    for id in ["changed", "missing"] {
        assert!(matches!(
            store.read_report(id).await,
            Err(StoreError::CorruptModel(_, ModelCorruption::InvalidData))
        ));
    }
}

async fn distinguishes_newer_schema_from_foreign_schema(database: &TestDatabase) {
    database.open_store().await.close().await;
    let open_after = async |sql| {
        database.execute_sql(sql).await;
        Store::open(&database.parse_url(), TIMEOUT).await.err()
    };
    let add_migration =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                         SELECT 5, 'next', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    assert!(matches!(
        open_after(add_migration).await,
        Some(StoreError::NewerSchema(5))
    ));
    for (sql, expected) in [
        (
            "UPDATE _sqlx_migrations SET version = 20260101 WHERE version = 5",
            20_260_101,
        ),
        (
            "UPDATE _sqlx_migrations SET checksum = substr(checksum, 2)",
            1,
        ),
        ("DELETE FROM _sqlx_migrations WHERE version < 5", 20_260_101),
    ] {
        let error = open_after(sql).await;
        assert!(
            matches!(error, Some(StoreError::ForeignSchema(version)) if version == expected),
            "{sql}: {error:?}"
        );
    }
}
