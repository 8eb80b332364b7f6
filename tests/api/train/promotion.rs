//! `activate=if_better`. All rows are simulated.

use super::simulator::{HEADER, Simulator};
use crate::harness::*;

const PIDGEY: [&str; 2] = ["pidgey", "pidgeotto"];

#[track_caller]
fn assert_activated(app: &TestApp, preset: &str, csv: &str, expected: bool) {
    let model = app.train_model(&format!("activate=if_better&preset={preset}"), csv);
    assert_eq!([&model["activated"], &model["is_default"]], [expected; 2]);
    let list = app.send_get("/models").assert_json(200);
    assert_eq!(list["default"] == model["id"], expected);
}

#[test]
fn activates_by_rows_since_latest_change() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(0));
    let mut csv = format!("{HEADER}{}", simulator.simulate_rows(PIDGEY, 300, 1.0));
    let other_rows = simulator.simulate_rows(["weedle", "kakuna"], 50, 1.0);
    assert_activated(&app, "linear", &format!("{csv}{other_rows}"), false);
    csv += &simulator.simulate_rows(PIDGEY, 15, 1.2);
    assert_activated(&app, "calibrated", &csv, true);
    // It ties.
    assert_activated(&app, "calibrated", &csv, false);
    // It beats the default on the 300 old rows only.
    assert_activated(&app, "species", &csv, false);
    // The rebalance is reverted.
    csv += &simulator.simulate_rows(PIDGEY, 300, 1.2);
    csv += &simulator.simulate_rows(PIDGEY, 15, 1.0);
    assert_activated(&app, "calibrated", &csv, true);
}

#[test]
fn activates_correction_of_rare_species() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(1));
    let mut csv = format!(
        "{HEADER}{}",
        simulator.simulate_rows(["rattata", "raticate"], 100_000, 1.0)
    );
    app.train_model("activate=true", &csv);
    csv += &simulator.simulate_rows(PIDGEY, 10, 1.2);
    assert_activated(&app, "calibrated", &csv, true);
}

#[test]
fn compares_with_default_that_has_other_inputs() {
    let app = TestApp::start_default();
    let rows = Simulator::new(2).simulate_rows(PIDGEY, 50, 1.0);
    let csv = HEADER.replace('\n', ",size\n") + &rows.replace('\n', ",1\n");
    let spec = serde_json::json!({"shared": {"size": 1}});
    app.post_training("activate=true", &csv, &spec)
        .assert_json(201);
    assert_activated(&app, "species", &csv, true);
}
