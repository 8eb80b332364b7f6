//! Concurrency limits, cancellation and shutdown of blocking work.

use std::io::Write;
use std::net::TcpStream;
use std::thread::scope;

use serde_json::json;

use super::support::*;
use crate::harness::{TestApp, TestEnvironment, TestResponse, poll_until, simulate_csv};

fn build_single_permit_environment() -> TestEnvironment {
    TestEnvironment::new()
        .with_env("EVOCP_LIMITS__TRAININGS", 1)
        .with_env("EVOCP_LIMITS__DESCENT_WORK", i64::MAX)
}

/// Starts a descent whose learning rate is too low to converge.
fn begin_endless_training(app: &TestApp) -> TcpStream {
    let solver =
        json!({"method": "gradient_descent", "learning_rate": 1e-15, "iterations": 1_u64 << 40});
    let data = [10, 20, 30].map(|cp| json!({"cp": cp, "cp_new": 2 * cp}));
    let body = json!({"data": data, "spec": {"shared": {"cp": 1}, "solver": solver}}).to_string();
    let mut stream = begin_upload(app, "/train", body.len());
    stream.write_all(body.as_bytes()).unwrap();
    stream
}

fn wait_for_descent(app: &TestApp) {
    let start_ticks = read_cpu_ticks(app);
    poll_until(|| (read_cpu_ticks(app) > start_ticks + 30).then_some(()))
        .expect("a running descent");
}

#[track_caller]
fn assert_busy(response: &TestResponse) {
    response.assert_problem(429, "busy");
    assert_eq!(response.get_header("retry-after"), "1");
}

#[test]
fn releases_training_permit_on_disconnect() {
    let app = build_single_permit_environment().start_server();
    let client = begin_endless_training(&app);
    assert_busy(&post_multiplier_training(&app, "", 2));
    assert_busy(&app.send_post("/models/game/evaluate", build_multiplier_csv(2)));
    predict_pidgey(&app, "game").assert_json(200);
    assert_eq!(
        app.send_post("/predict", simulate_csv(500, 8, 0)).status,
        200
    );

    // The permit is released only when the work has stopped.
    drop(client);
    poll_until(|| (post_multiplier_training(&app, "", 2).status == 201).then_some(())).unwrap();
    assert_eq!(list_fits(&app).len(), 1);
}

#[test]
fn times_out_unsent_batch() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__BATCH_SECONDS", 0.2)
        .with_env("EVOCP_SERVER__STALL_SECONDS", 3600)
        .start_server();
    TestResponse::read_from(&mut begin_upload(&app, "/predict", 10_000))
        .assert_problem(408, "too_slow");
}

#[test]
fn returns_503_when_every_connection_waits_for_its_handler() {
    let app = build_single_permit_environment()
        .with_env("EVOCP_SERVER__CONNECTIONS", 1)
        .start_server();
    let client = begin_endless_training(&app);
    wait_for_descent(&app);
    let rejection = app.send_get("/health");
    rejection.assert_problem(503, "too_many_connections");
    assert_eq!(rejection.get_header("retry-after"), "1");

    drop(client);
    poll_until(|| (app.send_get("/health").status == 200).then_some(())).unwrap();
}

#[test]
fn completes_upload_after_sigterm() {
    let mut app = TestApp::start_default();
    let rows = build_multiplier_csv(3);
    let (start, rest) = rows.as_bytes().split_at(rows.len() / 2);
    let mut upload = begin_upload(&app, "/train?name=last", rows.len());
    upload.write_all(start).unwrap();
    app.process.send_signal("TERM");
    app.process.wait_for_log("draining connections");
    upload.write_all(rest).unwrap();
    TestResponse::read_from(&mut upload).assert_json(201);
    drop(upload);

    assert_eq!(app.process.wait_for_exit().code(), Some(0));
    assert_eq!(fetch_multiplier(&app.restart_server(), "last"), 3);
}

#[test]
fn aborts_training_at_shutdown_timeout() {
    let mut app = build_single_permit_environment()
        .with_env("EVOCP_SERVER__SHUTDOWN_SECONDS", 0.2)
        .start_server();
    let _client = begin_endless_training(&app);
    app.process.send_signal("TERM");
    assert_eq!(app.process.wait_for_exit().code(), Some(0));
    assert!(list_fits(&app.restart_server()).is_empty());
}

/// With one async thread, a training that blocked it would prevent every other response.
#[test]
fn serves_health_and_predictions_during_training() {
    let app = build_single_permit_environment()
        .with_env("TOKIO_WORKER_THREADS", 1)
        .start_server();
    let _client = begin_endless_training(&app);
    wait_for_descent(&app);

    app.send_get("/health").assert_json(200);
    predict_pidgey(&app, "game").assert_json(200);
    assert_busy(&post_multiplier_training(&app, "", 2));
}

#[test]
fn bounds_memory_of_concurrent_trainings() {
    /// For each row of both trainings together.
    const MAX_BYTES_PER_ROW: u64 = 280;
    // Each thread has its own buffers.
    let app = TestEnvironment::new()
        .with_env("RAYON_NUM_THREADS", 2)
        .start_server();
    let train_concurrently = |row_count| {
        let rows = simulate_csv(row_count, 8, 0);
        scope(|scope| {
            _ = [(); 2].map(|()| scope.spawn(|| app.train_model("preset=species", &rows)))
        });
        read_memory_mib(&app, "VmHWM")
    };
    // Excludes the memory that does not depend on the row count: code, threads and tables.
    let baseline_mib = train_concurrently(3000);
    let row_count = if is_full_size() { 5_000_000 } else { 150_000 };
    let growth_mib = train_concurrently(row_count) - baseline_mib;
    println!("two trainings of {row_count} rows: {growth_mib} MiB above {baseline_mib} MiB");
    assert!(growth_mib << 20 < MAX_BYTES_PER_ROW * row_count as u64);
}
