//! The SQLite file's mode and size, and changes to it from outside.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use evocp::store::{DefaultPolicy, FileFault, SerializedModel, Store, StoreError, copy_database};

use crate::database::{NO_LIMIT, TIMEOUT, TestDatabase, add_model, build_model, list_added_ids};

#[track_caller]
fn assert_fault<T>(result: Result<T, StoreError>, expected: FileFault) {
    let error = result.err().unwrap();
    assert!(
        matches!(error, StoreError::File { fault, .. } if fault == expected),
        "{error}"
    );
    assert!(error.to_string().contains("test.db"), "{error}");
}

async fn assert_replaced(store: Store) {
    assert_fault(
        store
            .insert_model(&build_model("lost"), DefaultPolicy::Keep, NO_LIMIT)
            .await,
        FileFault::Replaced,
    );
    assert_fault(store.read_changes(None, 0).await, FileFault::Replaced);
    store.close().await;
}

async fn assert_models_after_restart(database: &TestDatabase, expected: &[&str]) {
    let store = database.open_store().await;
    assert_eq!(
        list_added_ids(&store.read_changes(None, 0).await.unwrap()),
        expected
    );
    for id in expected {
        assert_eq!(store.read_model(id).await.unwrap(), build_model(id));
    }
}

#[tokio::test]
async fn creates_files_with_mode_600() {
    let database = TestDatabase::create_sqlite();
    let _store = database.open_with_models(&["a"]).await;
    for suffix in ["", "-wal", "-shm"] {
        let mode = database
            .get_path(suffix)
            .metadata()
            .unwrap()
            .permissions()
            .mode();
        assert_eq!(mode & 0o777, 0o600, "{suffix}");
    }
}

#[tokio::test]
async fn detects_deleted_file() {
    for (suffix, expected) in [("", &[][..]), ("-wal", &["a"]), ("-shm", &["a"])] {
        let database = TestDatabase::create_sqlite();
        let store = database.open_with_models(&["a"]).await;
        fs::remove_file(database.get_path(suffix)).unwrap();
        assert_replaced(store).await;
        assert_models_after_restart(&database, expected).await;
    }
}

#[tokio::test]
async fn keeps_both_databases_intact_after_swap() {
    let (database, other) = (TestDatabase::create_sqlite(), TestDatabase::create_sqlite());
    other.open_with_models(&["other"]).await.close().await;
    let store = database.open_with_models(&["a", "b"]).await;
    fs::rename(database.get_path(""), database.get_path(".old")).unwrap();
    fs::rename(other.get_path(""), database.get_path("")).unwrap();
    fs::rename(database.get_path(".old"), other.get_path("")).unwrap();
    assert_replaced(store).await;
    assert_models_after_restart(&database, &["other"]).await;
    assert_models_after_restart(&other, &["a", "b"]).await;
}

#[tokio::test]
async fn restricts_mode_of_existing_empty_file() {
    let [source, destination] = [(); 2].map(|()| TestDatabase::create_sqlite());
    let paths = [source.get_path(""), destination.get_path("")];
    for path in &paths {
        fs::write(path, "").unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o644)).unwrap();
    }
    source.open_with_models(&["a"]).await.close().await;
    copy_database(&source.parse_url(), &destination.parse_url(), TIMEOUT)
        .await
        .unwrap();
    assert_eq!(
        paths.map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o600; 2]
    );
}

#[tokio::test]
async fn accepts_checkpoints_of_another_store() {
    let database = TestDatabase::create_sqlite();
    let stores = [database.open_store().await, database.open_store().await];
    for (index, store) in stores.iter().cycle().take(6).enumerate() {
        add_model(store, &index.to_string()).await;
        store.run_maintenance().await;
    }
    stores[0].close().await;
    add_model(&stores[1], "last").await;
}

#[tokio::test]
async fn shrinks_file_after_deletion() {
    let database = TestDatabase::create_sqlite();
    let store = database.open_store().await;
    for id in ["a", "b"] {
        let report = id.repeat(1_000_000);
        let model = SerializedModel {
            report,
            ..build_model(id)
        };
        store
            .insert_model(&model, DefaultPolicy::Keep, NO_LIMIT)
            .await
            .unwrap();
    }
    store.delete_model("a").await.unwrap();
    store.run_maintenance().await;
    let [size, wal_size] =
        ["", "-wal"].map(|suffix| database.get_path(suffix).metadata().unwrap().len());
    assert!(size < 1_100_000 && wal_size == 0, "{size} and {wal_size}");
    assert!(store.read_report("b").await.unwrap() == "b".repeat(1_000_000));
}

#[tokio::test]
async fn names_file_and_fault_at_start() {
    let database = TestDatabase::create_sqlite();
    let open = async |suffix| {
        Store::open(
            &format!("{}{suffix}", database.url).parse().unwrap(),
            TIMEOUT,
        )
        .await
    };
    assert_fault(open("/absent.db").await, FileFault::Inaccessible);
    assert_fault(open("?mode=rw").await, FileFault::Inaccessible);
    database.open_store().await.close().await;
    assert_fault(open("?mode=ro").await, FileFault::ReadOnly);

    let mut contents = fs::read(database.get_path("")).unwrap();
    contents[100..].fill(0xff);
    for contents in [contents, b"species,cp\n".repeat(100)] {
        fs::write(database.get_path(""), contents).unwrap();
        assert_fault(open("").await, FileFault::Corrupt);
    }
}
