//! The effects and errors of each write.

use std::num::NonZeroU32;
use std::time::Duration;

use evocp::store::{DefaultPolicy, SerializedModel, StoreError};

use crate::database::{NO_LIMIT, TestDatabase, add_model, build_model, list_added_ids};

test_both_backends!(
    reads_model_after_reopening,
    rejects_missing_default_and_deletion_of_default,
    rejects_insert_over_model_limit,
    keeps_cancelled_write_atomic,
    rejects_duplicate_id,
    omits_predictors_over_byte_limit,
);

async fn reads_model_after_reopening(database: &TestDatabase) {
    let large = SerializedModel {
        name: None,
        report: "é".repeat(1_000_000),
        ..build_model("a")
    };
    let store = database.open_with_models(&["b"]).await;
    store
        .insert_model(&large, DefaultPolicy::Keep, NO_LIMIT)
        .await
        .unwrap();
    store.close().await;

    let store = database.open_store().await;
    let all = store.read_changes(None, usize::MAX).await.unwrap();
    assert_eq!(list_added_ids(&all), ["b", "a"]);
    assert_eq!(all.default_ids.current, None);
    for (stored, sent) in all.added_models.into_iter().zip([build_model("b"), large]) {
        let payload = stored.payload.unwrap();
        assert_eq!(
            (&stored.name, payload.created_at),
            (&sent.name, sent.created_at)
        );
        assert_eq!(
            (&payload.summary, payload.predictor.as_ref()),
            (&sent.summary, Some(&sent.predictor))
        );
        assert_eq!(
            store.read_predictor(&sent.id).await.unwrap(),
            sent.predictor
        );
        assert!(store.read_model(&sent.id).await.unwrap() == sent);
        assert!(store.read_report(&sent.id).await.unwrap() == sent.report);
    }
}

async fn rejects_missing_default_and_deletion_of_default(database: &TestDatabase) {
    let store = database.open_with_models(&["a"]).await;
    let default = async || {
        store
            .read_changes(None, usize::MAX)
            .await
            .unwrap()
            .default_ids
            .current
            .unwrap()
    };
    store
        .insert_model(&build_model("b"), DefaultPolicy::Replace, NO_LIMIT)
        .await
        .unwrap();
    assert!(matches!(
        store.delete_model("b").await,
        Err(StoreError::IsDefault(_))
    ));
    assert!(matches!(
        store.activate_model("absent").await,
        Err(StoreError::NotFound(_))
    ));
    assert_eq!(default().await, "b");

    store.activate_model("a").await.unwrap();
    store.delete_model("b").await.unwrap();
    assert_eq!(default().await, "a");
    assert!(matches!(
        store.delete_model("b").await,
        Err(StoreError::NotFound(_))
    ));
    assert!(matches!(
        store.read_report("b").await,
        Err(StoreError::NotFound(_))
    ));

    store.activate_built_in_model("game").await.unwrap();
    store.delete_model("a").await.unwrap();
    assert_eq!(default().await, "game");
    // Violates the primary key if the delete left the report.
    add_model(&store, "a").await;
}

async fn rejects_insert_over_model_limit(database: &TestDatabase) {
    let two = NonZeroU32::new(2).unwrap();
    let store = database.open_with_models(&["a"]).await;
    store
        .insert_model(&build_model("b"), DefaultPolicy::Keep, two)
        .await
        .unwrap();
    let before = store.read_changes(None, usize::MAX).await.unwrap().revision;
    let result = store
        .insert_model(&build_model("c"), DefaultPolicy::Replace, two)
        .await;
    assert!(matches!(result, Err(StoreError::TooManyModels(_))));
    let after = store.read_changes(None, usize::MAX).await.unwrap();
    assert_eq!(
        (
            list_added_ids(&after),
            &after.default_ids.current,
            after.revision
        ),
        (vec!["a", "b"], &None, before)
    );

    store.delete_model("a").await.unwrap();
    store
        .insert_model(&build_model("c"), DefaultPolicy::Keep, two)
        .await
        .unwrap();
}

async fn keeps_cancelled_write_atomic(database: &TestDatabase) {
    let store = database.open_store().await;
    for poll_count in 0..40 {
        let model = build_model(&poll_count.to_string());
        let mut insert = Box::pin(store.insert_model(&model, DefaultPolicy::Replace, NO_LIMIT));
        for _ in 0..poll_count {
            if futures_util::poll!(&mut insert).is_ready() {
                break;
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
    add_model(&store, "last").await;

    let all = store.read_changes(None, usize::MAX).await.unwrap();
    let ids = list_added_ids(&all);
    assert!(!ids.contains(&"0"));
    assert_eq!(
        all.default_ids.current.as_deref(),
        ids.iter().rev().nth(1).copied()
    );
    for id in ids {
        assert_eq!(store.read_report(id).await.unwrap(), build_model(id).report);
    }
}

async fn rejects_duplicate_id(database: &TestDatabase) {
    let store = database.open_with_models(&["a"]).await;
    let result = store
        .insert_model(&build_model("a"), DefaultPolicy::Replace, NO_LIMIT)
        .await;
    assert!(matches!(result, Err(StoreError::AlreadyExists(_))));
    assert_eq!(
        store
            .read_changes(None, 0)
            .await
            .unwrap()
            .default_ids
            .current,
        None
    );
}

async fn omits_predictors_over_byte_limit(database: &TestDatabase) {
    let store = database.open_with_models(&["a", "b", "c", "d"]).await;
    let changes = store.read_changes(None, 2 * build_model("a").predictor.len());
    let has_predictor: Vec<_> = (changes.await.unwrap().added_models.into_iter())
        .map(|model| model.payload.unwrap().predictor.is_some())
        .collect();
    assert_eq!(has_predictor, [false, false, true, true]);
}
