//! `evocp simulate`.

use serde_json::json;

use crate::harness::*;

#[test]
fn produces_same_rows_for_same_seed() {
    assert_eq!(simulate_csv(50, 5, 1), simulate_csv(50, 5, 1));
    assert_ne!(simulate_csv(50, 5, 1), simulate_csv(50, 5, 2));
}

#[test]
fn produces_trainable_rows_that_match_formula() {
    let (app, csv) = (TestApp::start_default(), simulate_csv(964, 482, 1));
    assert_fields(
        &app.train_model("", &csv),
        &json!({"rows": {"used": 964, "skipped": 0, "outliers": 0}}),
    );
    assert_fields(
        &app.evaluate_model("game", &csv),
        &json!({"rows": {"used": 964, "skipped": 0, "refused": 0}, "coverage": 1.0}),
    );
    assert_eq!(
        app.train_model("preset=species", simulate_csv(70, 7, 1))["groups"],
        7
    );
}

#[test]
fn rejects_species_count_above_maximum() {
    let output =
        TestEnvironment::new().run_command(&["simulate", "--rows", "5", "--species", "5000"]);
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("482"));
}
