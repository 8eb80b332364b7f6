//! Several stores on one database.

use std::collections::BTreeSet;

use evocp::store::{DefaultPolicy, StoreError};
use futures_util::future::join_all;

use crate::database::{NO_LIMIT, TestDatabase, add_model, build_model, list_added_ids};

test_both_backends!(
    migrates_under_concurrent_first_starts,
    returns_incremental_changes,
    returns_full_snapshot_after_restore,
    returns_full_snapshot_after_history_is_pruned,
    includes_default_model_in_every_snapshot,
    serializes_concurrent_delete_and_activate,
);

async fn migrates_under_concurrent_first_starts(database: &TestDatabase) {
    let ids = ["a", "b", "c", "d", "e", "f"].map(|id| [id]);
    let stores = join_all(ids.iter().map(|id| database.open_with_models(id))).await;
    assert_eq!(
        stores[0]
            .read_changes(None, usize::MAX)
            .await
            .unwrap()
            .added_models
            .len(),
        ids.len()
    );
}

async fn returns_incremental_changes(database: &TestDatabase) {
    let (writer, replica) = (
        database.open_with_models(&["kept", "old"]).await,
        database.open_store().await,
    );
    let before = replica
        .read_changes(None, usize::MAX)
        .await
        .unwrap()
        .revision;
    let nothing = replica
        .read_changes(Some(before), usize::MAX)
        .await
        .unwrap();
    assert!(
        !nothing.is_full_snapshot
            && nothing.added_models.is_empty()
            && nothing.deleted_ids.is_empty()
    );
    assert_eq!(nothing.revision, before);

    writer.delete_model("old").await.unwrap();
    writer
        .insert_model(&build_model("new"), DefaultPolicy::Replace, NO_LIMIT)
        .await
        .unwrap();
    let changes = replica
        .read_changes(Some(before), usize::MAX)
        .await
        .unwrap();
    assert!(!changes.is_full_snapshot);
    assert_eq!(list_added_ids(&changes), ["new"]);
    assert_eq!(changes.deleted_ids, ["old"]);
    assert_eq!(changes.default_ids.current.as_deref(), Some("new"));
    assert_eq!(
        changes.revision,
        replica
            .read_changes(None, usize::MAX)
            .await
            .unwrap()
            .revision
    );
}

async fn returns_full_snapshot_after_restore(database: &TestDatabase) {
    const TABLES: [&str; 4] = ["state", "history", "models", "reports"];
    let store = database.open_with_models(&["saved"]).await;
    for table in TABLES {
        database
            .execute_sql(&format!(
                "CREATE TABLE old_{table} AS SELECT * FROM {table}"
            ))
            .await;
    }
    add_model(&store, "lost").await;
    let seen = store.read_changes(None, usize::MAX).await.unwrap().revision;
    for table in TABLES {
        let restore = format!("DELETE FROM {table}; INSERT INTO {table} SELECT * FROM old_{table}");
        database.execute_sql(&restore).await;
    }

    // The revision number is first below the replica's, then equal to it, then above it.
    let mut expected = vec!["saved"];
    for next in ["second", "third", "fourth"] {
        assert_ne!(
            store.read_changes(None, usize::MAX).await.unwrap().revision,
            seen
        );
        let changes = store.read_changes(Some(seen), usize::MAX).await.unwrap();
        assert!(changes.is_full_snapshot);
        assert_eq!(list_added_ids(&changes), expected);
        add_model(&store, next).await;
        expected.push(next);
    }
}

async fn returns_full_snapshot_after_history_is_pruned(database: &TestDatabase) {
    let store = database.open_with_models(&["a"]).await;
    let old = store.read_changes(None, usize::MAX).await.unwrap().revision;
    // Skips to the revision before the one that prunes the history.
    database
        .execute_sql("UPDATE state SET revision = 4094")
        .await;
    add_model(&store, "b").await;
    let recent = store.read_changes(None, usize::MAX).await.unwrap().revision;
    store.delete_model("a").await.unwrap();

    let changes = store.read_changes(Some(old), usize::MAX).await.unwrap();
    assert_eq!(
        (changes.is_full_snapshot, list_added_ids(&changes)),
        (true, vec!["b"])
    );
    assert_eq!(
        store
            .read_changes(Some(recent), usize::MAX)
            .await
            .unwrap()
            .deleted_ids,
        ["a"]
    );
}

async fn includes_default_model_in_every_snapshot(database: &TestDatabase) {
    let (writer, follower) = (
        database.open_with_models(&["0"]).await,
        database.open_store().await,
    );
    let writes = tokio::spawn(async move {
        for id in 1..=50 {
            writer
                .insert_model(
                    &build_model(&id.to_string()),
                    DefaultPolicy::Replace,
                    NO_LIMIT,
                )
                .await
                .unwrap();
            writer.delete_model(&(id - 1).to_string()).await.unwrap();
        }
    });
    let poller = tokio::spawn(async move {
        let (mut revision, mut ids) = (None, BTreeSet::new());
        while !writes.is_finished()
            || revision
                != Some(
                    follower
                        .read_changes(None, usize::MAX)
                        .await
                        .unwrap()
                        .revision,
                )
        {
            let changes = follower.read_changes(revision, usize::MAX).await.unwrap();
            ids.retain(|id| !changes.deleted_ids.contains(id));
            ids.extend(changes.added_models.into_iter().map(|model| model.id));
            assert!(
                changes
                    .default_ids
                    .current
                    .is_none_or(|default| ids.contains(&default))
            );
            revision = Some(changes.revision);
        }
        ids
    });
    assert_eq!(Vec::from_iter(poller.await.unwrap()), ["50"]);
}

async fn serializes_concurrent_delete_and_activate(database: &TestDatabase) {
    let (one, other) = (database.open_store().await, database.open_store().await);
    for id in (0..20).map(|id| id.to_string()) {
        add_model(&one, &id).await;
        match tokio::join!(one.delete_model(&id), other.activate_model(&id)) {
            (Ok(()), Err(StoreError::NotFound(_))) | (Err(StoreError::IsDefault(_)), Ok(())) => {}
            result => panic!("{result:?}"),
        }
    }
}
