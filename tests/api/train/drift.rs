//! `evaluate?by=evolution`, `/drift` and `data=observations`. All rows are simulated.

use std::thread;
use std::time::{Duration, Instant};

use rand::RngExt;
use serde_json::{Value, json};

use super::simulator::{REPORTED_HEADER, Simulator, assign_reporters, list_chains};
use crate::harness::*;

const PIDGEY: [&str; 2] = ["pidgey", "pidgeotto"];

fn evaluate_by_evolution(app: &TestApp, csv: &str) -> Value {
    app.send_post("/models/default/evaluate?by=evolution", csv)
        .assert_json(200)
}

fn list_contradicted(evaluation: &Value) -> Vec<&str> {
    let groups = as_array(&evaluation["groups"]).iter();
    let contradicted = groups.filter(|group| group["contradicted"] == true);
    contradicted
        .map(|group| as_str(&group["species"]))
        .collect()
}

#[test]
fn names_only_rebalanced_evolution() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(0));
    let mut csv = REPORTED_HEADER.to_owned();
    for [from, to] in list_chains().iter().flat_map(|chain| chain.array_windows()) {
        let rows = simulator.simulate_rows([from, to], 1000, 1.0);
        // One row in 100 has an extra digit.
        let add_typo = |row| {
            format!(
                "{row}{}\n",
                if simulator.rng.random_bool(0.01) {
                    "0"
                } else {
                    ""
                }
            )
        };
        csv += &assign_reporters(
            &String::from_iter(rows.lines().map(add_typo)),
            "player",
            200,
        );
        csv += &assign_reporters(&simulator.simulate_rows([from, to], 50, 1.3), "other", 1);
    }
    assert!(list_contradicted(&evaluate_by_evolution(&app, &csv)).is_empty());
    csv += &assign_reporters(&simulator.simulate_rows(PIDGEY, 4, 1.2), "player", 4);
    csv += &assign_reporters(&simulator.simulate_rows(PIDGEY, 100_000, 1.0), "other", 1);
    let evaluation = evaluate_by_evolution(&app, &csv);
    assert_eq!(list_contradicted(&evaluation), ["pidgey"]);
    assert_fields(
        &evaluation["groups"][0],
        &json!({"species": "pidgey", "evolves_to": "pidgeotto", "rows": 101_054, "reporters": 201}),
    );
}

#[test]
fn scores_each_evolution_and_lists_unknown_species() {
    let app = TestApp::start_default();
    let predicted = as_f64(&app.predict_rows("", "species,cp\nPidgey,388")[0]["predicted_cp"]);
    let csv = format!(
        "species,cp,cp_new\nPidgey,388,{}\n波波,388,{}\nNovamon,100,200\nnovamon,200,400",
        predicted + 100.0,
        predicted - 2.0
    );
    let expected = json!({
        "groups": [{"species": "pidgey", "evolves_to": "pidgeotto", "rows": 2, "reporters": 0,
            "mae": 51.0, "bias": -49.0, "coverage": 0.5, "contradicted": false}],
        "unknown_species": [{"name": "Novamon", "rows": 2}],
    });
    assert_fields(&evaluate_by_evolution(&app, &csv), &expected);

    let rows = String::from_iter((0..300).map(|index| format!("Novamon{index},100,200\n")));
    let evaluation = evaluate_by_evolution(&app, &format!("species,cp,cp_new\n{rows}"));
    assert_eq!(as_array(&evaluation["unknown_species"]).len(), 100);
    assert_fields(&evaluation, &json!({"groups": [], "errors": null}));
}

#[test]
fn detects_rebalance_that_makes_cps_impossible() {
    let csv = "species,cp,cp_new\nPidgey,900,1300\nPidgey,950,1380\nPidgey,1000,1450";
    let evaluation = evaluate_by_evolution(&TestApp::start_default(), csv);
    assert_eq!(list_contradicted(&evaluation), ["pidgey"]);
}

fn wait_for_gauge(app: &TestApp, expected: u32) {
    let (line, start) = (
        format!("evocp_contradicted_evolutions {expected}\n"),
        Instant::now(),
    );
    while !app.send_get("/metrics").text.contains(&line) {
        assert!(start.elapsed() < TIMEOUT, "the metrics lack {line}");
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn learns_from_recent_observations() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(1));
    assert_fields(
        &app.send_get("/drift").assert_json(200),
        &json!({"groups": [], "unknown_species": [], "errors": null}),
    );
    app.send_post("/train?data=observations", "")
        .assert_problem(422, "too_few_rows");
    let old = assign_reporters(
        &simulator.simulate_rows(["rattata", "raticate"], 10, 1.2),
        "player",
        10,
    );
    let old = REPORTED_HEADER.replace('\n', ",observed_at\n") + &old.replace('\n', ",2020-01-01\n");
    let new = assign_reporters(&simulator.simulate_rows(PIDGEY, 20, 1.2), "player", 10);
    for csv in [old, format!("{REPORTED_HEADER}{new}")] {
        app.send_post("/observations", csv).assert_json(200);
    }
    wait_for_gauge(&app, 1);
    assert_eq!(
        list_contradicted(&app.send_get("/drift").assert_json(200)),
        ["pidgey"]
    );
    let drift = app.send_get("/drift?days=65535").assert_json(200);
    assert_eq!(list_contradicted(&drift), ["pidgey", "rattata"]);
    let evaluation = app.send_post("/models/game/evaluate?data=observations", "");
    assert_eq!(evaluation.assert_json(200)["rows"]["used"], 30);

    let query = "data=observations&since=2021-01-01";
    let model = app.train_model(query, json!({"spec": {"preset": "proportional"}}));
    assert_eq!(
        (as_str(&model["preset"]), as_f64(&model["rows"]["used"])),
        ("proportional", 20.0)
    );
    assert_eq!(
        app.train_model(&format!("{query}&activate=if_better"), "")["activated"],
        true
    );
    wait_for_gauge(&app, 0);
}

#[test]
fn rejects_conflicting_sources_of_rows() {
    let app = TestApp::start_default();
    for (query, field) in [("data=observations", "data"), ("since=2021-01-01", "since")] {
        let response = app.send_post(&format!("/train?{query}"), TRAINING_CSV);
        assert_eq!(
            response.assert_problem(422, "invalid_parameter")["field"],
            field
        );
    }
}
