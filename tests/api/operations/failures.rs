//! A corrupt model and a full disk.

use std::process::Command;
use std::{env, fs, thread};

use super::support::{
    PIDGEY_REQUEST, fetch_multiplier, list_fits, post_multiplier_training, predict_pidgey,
    query_sqlite, train_multiplier,
};
use crate::harness::{TestApp, TestEnvironment, as_str, simulate_csv};

#[test]
fn reports_corrupt_model_without_fallback() {
    let app = TestApp::start_default();
    let valid_id = train_multiplier(&app, "", 2);
    let corrupt_id = train_multiplier(&app, "activate=true", 3);
    let statement = format!(
        "UPDATE models SET predictor = replace(predictor, '1', '2') WHERE id = '{corrupt_id}'"
    );
    query_sqlite(&app.environment.get_path("evocp.db"), &statement);

    let app = app.restart_server();
    assert!(app.process.read_log().contains(&corrupt_id));
    let models = list_fits(&app);
    assert!(models[0]["damage"].is_string() && models[1]["damage"].is_null());
    for response in [
        app.send_post("/predict", PIDGEY_REQUEST),
        app.send_post("/predict", "species,cp\nPidgey,100\n"),
        predict_pidgey(&app, &corrupt_id),
        app.send_get("/models/default"),
        app.send_get("/models/default/plots/fit.svg"),
        app.send_post("/models/default/activate", ""),
    ] {
        assert!(
            as_str(&response.assert_problem(503, "model_damaged")["detail"]).contains(&corrupt_id)
        );
    }
    assert_eq!(fetch_multiplier(&app, &valid_id), 2);
    app.send_post(
        "/predict",
        r#"{"species": "Pidgey", "cp": 100, "model": "game"}"#,
    )
    .assert_json(200);

    app.send_post(&format!("/models/{valid_id}/activate"), "")
        .assert_json(200);
    assert_eq!(fetch_multiplier(&app, "default"), 2);
    assert_eq!(
        app.send_delete(&format!("/models/{corrupt_id}")).status,
        204
    );
}

#[test]
fn predicts_with_corrupt_report() {
    let app = TestApp::start_default();
    let id = train_multiplier(&app, "", 2);
    query_sqlite(
        &app.environment.get_path("evocp.db"),
        "UPDATE reports SET report = '{}'",
    );
    app.send_get(&format!("/models/{id}"))
        .assert_problem(503, "model_damaged");
    assert_eq!(fetch_multiplier(&app, &id), 2);
}

#[test]
fn rejects_non_database_file_without_modifying_it() {
    let contents = "species,cp\n".repeat(100);
    let environment = TestEnvironment::new().with_file("evocp.db", &contents);
    assert!(
        environment
            .assert_startup_fails()
            .contains("not a database")
    );
    assert_eq!(
        fs::read_to_string(environment.get_path("evocp.db")).unwrap(),
        contents
    );
}

#[test]
#[ignore = "needs `unshare`, and the right to make a user namespace"]
fn rejects_inserts_and_accepts_deletions_while_disk_is_full() {
    let Ok(disk) = env::var(SMALL_DISK) else {
        return rerun_with_small_disk();
    };
    let app = TestEnvironment::new()
        .with_env("EVOCP_DATABASE_URL", format!("sqlite://{disk}/evocp.db"))
        .start_server();
    let large_ids = [1, 2].map(|seed| {
        let model = app.train_model("preset=species", simulate_csv(1000, 100, seed));
        as_str(&model["id"]).to_owned()
    });
    let id = train_multiplier(&app, "activate=true", 2);
    let filler_path = format!("{disk}/filler_path");
    let fill_disk = || fs::write(&filler_path, vec![1; 2 << 20]).unwrap_err();
    fill_disk();

    // SQLite may free some space by checkpointing its WAL.
    let (mut stored, mut default) = (3, 2);
    for multiplier in 3..30 {
        let response = post_multiplier_training(&app, "activate=true", multiplier);
        match response.status {
            201 => (stored, default) = (stored + 1, multiplier),
            _ => _ = response.assert_problem(507, "disk_full"),
        }
        app.send_get(&format!("/models/{id}")).assert_json(200);
        assert_eq!(fetch_multiplier(&app, "default"), default);
    }
    assert!(stored < 20, "the disk was not full");

    fs::remove_file(&filler_path).unwrap();
    train_multiplier(&app, "activate=true", 40);
    let mut app = app.restart_server();
    assert_eq!(list_fits(&app).len(), stored + 1);
    assert_eq!(fetch_multiplier(&app, "default"), 40);

    app.process.send_signal("TERM");
    app.process.wait_for_exit();
    fill_disk();
    let app = app.environment.start_server();
    fs::write(format!("{disk}/second_filler"), vec![1; 2 << 20]).unwrap_err();
    post_multiplier_training(&app, "", 50).assert_problem(507, "disk_full");
    app.send_post("/models/game/activate", "").assert_json(200);
    for id in large_ids {
        fs::write(format!("{disk}/{id}"), vec![1; 2 << 20]).unwrap_err();
        assert_eq!(app.send_delete(&format!("/models/{id}")).status, 204);
    }
    train_multiplier(&app, "", 50);
}

const SMALL_DISK: &str = "EVOCP_TEST_SMALL_DISK";

/// Runs the calling test in a mount namespace with a file system of 2 MiB.
fn rerun_with_small_disk() {
    let directory = tempfile::tempdir().unwrap();
    let mount = format!(r#"mount -t tmpfs -o size=2m tmpfs "${SMALL_DISK}" && exec "$@""#);
    let output = Command::new("unshare")
        .args(["--map-root-user", "--mount", "sh", "-c", &mount, "sh"])
        .arg(env::current_exe().unwrap())
        .args(["--ignored", "--exact", thread::current().name().unwrap()])
        .env(SMALL_DISK, directory.path())
        .output()
        .unwrap();
    let log = [output.stdout, output.stderr].concat();
    let log = String::from_utf8_lossy(&log);
    assert!(log.contains("ok. 1 passed"), "{log}");
}
