//! The influence of one reporter on a training. All rows are simulated.

use serde_json::json;

use super::simulator::{REPORTED_HEADER, Simulator, assign_reporters, list_chains};
use crate::harness::*;

const PIDGEY: [&str; 2] = ["pidgey", "pidgeotto"];

/// Returns `predicted_cp`, `low` and `high` for a Pidgey.
fn predict_pidgey(app: &TestApp) -> [f64; 3] {
    let request = json!({"species": "Pidgey", "cp": 300});
    let prediction = app.post_prediction("model=m", request).assert_json(200);
    ["predicted_cp", "low", "high"].map(|field| as_f64(&prediction[field]))
}

#[test]
fn bounds_influence_of_100_000_wrong_rows() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(0));
    for (preset, true_factor) in [
        ("species", 1.0),
        ("linear", 1.0),
        ("calibrated", 1.0),
        ("calibrated", 1.2),
    ] {
        let rows = simulator.simulate_rows(PIDGEY, 400, true_factor);
        let csv = format!("{REPORTED_HEADER}{}", assign_reporters(&rows, "player", 40));
        let query = format!("name=m&preset={preset}");
        app.train_model(&query, &csv);
        let expected = predict_pidgey(&app);
        for (factor, row_count) in [(1.09, 100_000), (1.5, 1000), (5.0, 1000)] {
            let rows = simulator.simulate_rows(PIDGEY, row_count, factor);
            let model = app.train_model(&query, csv.clone() + &assign_reporters(&rows, "other", 1));
            assert_detail_contains(get_warning(&model, "reporter_limit"), &["20"]);
            assert!(as_f64(&model["rows"]["used"]) <= 420.0);
            let actual = predict_pidgey(&app);
            for (index, tolerance) in [0.01, 0.05, 0.05].into_iter().enumerate() {
                let change = actual[index] / expected[index] - 1.0;
                assert!(
                    change.abs() < tolerance,
                    "{preset} {factor}: {actual:?} {expected:?}"
                );
            }
        }
    }
}

#[test]
fn limits_total_rows_of_reporter() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(1));
    let rows = simulator.simulate_rows(PIDGEY, 400, 1.0);
    let mut csv = format!("{REPORTED_HEADER}{}", assign_reporters(&rows, "player", 40));
    simulator.ivs = 15..=15;
    for [from, to, _] in list_chains() {
        csv += &assign_reporters(&simulator.simulate_rows([&from, &to], 30, 1.0), "other", 1);
    }
    assert_eq!(app.train_model("outliers=keep", csv)["rows"]["used"], 500);
}

#[test]
fn keeps_contradiction_after_unchanged_rows_of_one_reporter() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(2));
    let changed = assign_reporters(&simulator.simulate_rows(PIDGEY, 4, 1.2), "player", 4);
    let unchanged = assign_reporters(&simulator.simulate_rows(PIDGEY, 100, 1.0), "other", 1);
    let model = app.train_model(
        "preset=calibrated",
        format!("{REPORTED_HEADER}{changed}{unchanged}"),
    );
    assert_near(
        &get_warning(&model, "formula_contradicted")["params"]["change_percent"],
        20.0,
        4.0,
    );
}

#[test]
fn reports_contradicting_rows_that_correct_nothing() {
    let app = TestApp::start_default();
    for csv in [
        "species,cp,cp_new,reporter\nPidgey,200,470,a\nPidgey,300,700,a\nPidgey,400,940,a",
        "species,cp,cp_new\nPidgey,200,470\nPidgey,300,700",
    ] {
        let model = app.train_model("preset=calibrated", csv);
        assert_eq!(get_warning(&model, "uncorrected_rows")["line"], 2);
    }
}
