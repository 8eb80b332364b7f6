//! A replaced database file, and the limit on resident models.

use std::fs;
use std::num::NonZeroU32;

use evocp::store::{DefaultPolicy, Store};
use tokio::task::block_in_place;

use super::support::{
    fetch_multiplier, post_multiplier_training, predict_pidgey, read_memory_mib, train_multiplier,
};
use crate::harness::*;

fn wait_for_metric(app: &TestApp, line: &str) {
    let has_line = || {
        app.send_get("/metrics")
            .text
            .lines()
            .any(|other| other == line)
    };
    poll_until(|| has_line().then_some(())).expect(line);
}

#[test]
fn rejects_writes_after_database_file_is_deleted() {
    let app = TestApp::start_default();
    let id = train_multiplier(&app, "", 2);
    wait_for_metric(&app, "evocp_database_up 1");
    let path = app.environment.get_path("evocp.db");
    fs::remove_file(&path).unwrap();

    let problem = post_multiplier_training(&app, "", 3).assert_problem(503, "database_unavailable");
    assert_detail_contains(&problem, &["evocp.db"]);
    wait_for_metric(&app, "evocp_database_up 0");
    assert_eq!(fetch_multiplier(&app, &id), 2);
    assert!(!path.exists());
}

#[test]
fn loads_backup_that_overwrote_live_database() {
    for (is_file_copy, signal) in [(false, "TERM"), (false, "KILL"), (true, "TERM")] {
        let mut app = TestApp::start_default();
        let [path, wal_path, backup_path] =
            ["evocp.db", "evocp.db-wal", "backup.db"].map(|name| app.environment.get_path(name));
        let wait_for_checkpoint =
            || poll_until(|| (wal_path.metadata().unwrap().len() == 0).then_some(())).unwrap();
        train_multiplier(&app, "activate=true", 2);
        if is_file_copy {
            wait_for_checkpoint();
            fs::copy(&path, &backup_path).unwrap();
        } else {
            let output = app
                .environment
                .run_command(&["copy", "--to", "sqlite://backup.db"]);
            assert!(output.status.success());
        }
        train_multiplier(&app, "activate=true", 3);
        wait_for_checkpoint();
        // Pauses the server with a training in the WAL, so that no checkpoint is under way.
        poll_until(|| {
            train_multiplier(&app, "activate=true", 4);
            let contents = fs::read(&path).unwrap();
            let wal_size = wal_path.metadata().unwrap().len();
            app.process.send_signal("STOP");
            let is_pending = wal_size > 0
                && wal_path.metadata().unwrap().len() == wal_size
                && fs::read(&path).unwrap() == contents;
            if is_pending {
                fs::copy(&backup_path, &path).unwrap();
            }
            app.process.send_signal("CONT");
            is_pending.then_some(())
        })
        .unwrap();

        let problem =
            post_multiplier_training(&app, "", 5).assert_problem(503, "database_unavailable");
        assert_eq!(problem["params"]["reason"], "file_replaced");
        poll_until(|| {
            app.environment
                .get_path("evocp.db-wal.discarded")
                .exists()
                .then_some(())
        })
        .unwrap();
        app.process.send_signal(signal);
        app.process.wait_for_exit();
        assert!(fs::read(&path).unwrap() == fs::read(&backup_path).unwrap());
        let app = app.restart_server();
        assert_eq!(
            (app.count_stored_models(), fetch_multiplier(&app, "default")),
            (1, 2)
        );
    }
}

#[test]
fn reloads_evicted_models_and_keeps_default_resident() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__MODEL_CACHE_BYTES", 1)
        .start_server();
    let ids = [2, 3, 4].map(|multiplier| train_multiplier(&app, "", multiplier));
    app.send_post(&format!("/models/{}/activate", ids[0]), "")
        .assert_json(200);
    let app = app.restart_server();
    for (id, expected) in ids.iter().zip(2..).cycle().take(6) {
        assert_eq!(fetch_multiplier(&app, id), expected);
    }
    wait_for_metric(&app, "evocp_model_loads_total 5");

    fs::remove_file(app.environment.get_path("evocp.db")).unwrap();
    assert_eq!(fetch_multiplier(&app, "default"), 2);
    assert_eq!(fetch_multiplier(&app, &ids[2]), 4);
    (app.post_prediction(&format!("model={}", ids[1]), "species,cp\nPidgey,100"))
        .assert_problem(503, "database_unavailable");
    assert_eq!(app.count_stored_models(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn bounds_memory_of_many_large_models() {
    const MODEL_COUNT: usize = 400;
    let environment = TestEnvironment::new().with_env("EVOCP_LIMITS__MODEL_CACHE_BYTES", 4 << 20);
    let (id, baseline_mib) = block_in_place(|| {
        let app = environment.start_server();
        let model = app.train_model("preset=species", simulate_csv(4000, 400, 1));
        (
            as_str(&model["id"]).to_owned(),
            read_memory_mib(&app.restart_server(), "VmHWM"),
        )
    });
    let url = format!("sqlite://{}", environment.get_path("evocp.db").display());
    let store = Store::open(&url.parse().unwrap(), TIMEOUT).await.unwrap();
    let mut model = store.read_model(&id).await.unwrap();
    model.report.clear();
    for index in 0..MODEL_COUNT {
        model.id = format!("{index:016x}");
        store
            .insert_model(&model, DefaultPolicy::Keep, NonZeroU32::MAX)
            .await
            .unwrap();
    }
    store.close().await;

    let json_mib = (MODEL_COUNT * model.predictor.len()) as u64 >> 20;
    block_in_place(|| {
        let app = environment.start_server();
        for index in 0..MODEL_COUNT {
            predict_pidgey(&app, &format!("{index:016x}")).assert_json(200);
        }
        let growth_mib = read_memory_mib(&app, "VmHWM") - baseline_mib;
        assert!(
            growth_mib < json_mib,
            "{growth_mib} MiB for {json_mib} MiB of JSON"
        );
    });
}
