//! Default training on real scans, whose `cp_new` is computed, and on the lecture's evolutions.

use serde_json::{Value, json};

use crate::harness::*;

/// The `[prior]` from before the default was fitted to these scans.
const UNFITTED_PRIOR: &str = "[prior]
highest_wild_level = 35
other_level_weight = 0.05
reward_levels = [15, 20, 25]
reward_level_weight = 3
iv_floors = [{ floor = 0, share = 60 }, { floor = 4, share = 25 }, { floor = 10, share = 15 }]";

fn format_scans<'a>(rows: impl Iterator<Item = &'a Value>) -> String {
    let columns = ["species", "evolves_to", "cp", "cp_new"];
    let lines = rows.map(|row| columns.map(|column| as_str(&row[column])).join(",") + "\n");
    format!("{}\n{}", columns.join(","), String::from_iter(lines))
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn beats_formula_on_held_out_scans() {
    let app = TestEnvironment::new()
        .with_config(UNFITTED_PRIOR)
        .start_server();
    let scans = parse_csv(&read_reference("scans/scans.csv"));
    let test = format_scans(scans.iter().skip(1).step_by(2));
    for (stride, row_count, max_mae) in [(2, 507, 9.5), (10, 100, 10.5)] {
        let data = format_scans(scans.iter().step_by(stride).take(row_count));
        let model = app.train_model("name=m", &data);
        assert_eq!(model["preset"], "calibrated");
        app.train_model("name=lines&preset=species", &data);
        let [fit, formula, lines] =
            ["m", "game", "lines"].map(|model| app.evaluate_model(model, &test));
        println!(
            "{row_count} rows: MAE {}, formula {}, `species` {} on {}",
            fit["errors"]["mae"], formula["errors"]["mae"], lines["errors"]["mae"], lines["rows"]
        );
        assert_eq!(
            fit["rows"],
            json!({"used": 507, "skipped": 0, "refused": 0})
        );
        assert!(as_f64(&fit["errors"]["mae"]) <= max_mae);
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn drops_almost_no_real_row() {
    let app = TestApp::start_default();
    let scans = app.train_model("", read_reference("scans/scans.csv"));
    assert!(
        as_f64(&scans["rows"]["outliers"]) <= 1.0,
        "{}",
        scans["warnings"]
    );
    let lecture = app.train_model("", read_reference("lecture/pokemon.csv"));
    println!(
        "{}: {}, baseline {}",
        lecture["preset"], lecture["errors"]["validation"], lecture["baseline"]
    );
    assert_eq!(
        lecture["rows"],
        json!({"used": 75, "skipped": 0, "outliers": 0})
    );
    assert_eq!(lecture["preset"], "proportional");
    assert_eq!(lecture["baseline"]["model"], "game-2016");
    assert!(as_f64(&lecture["errors"]["validation"]["mae"]) <= 10.7);
}
