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
    let problem = app
        .send_post("/train?data=observations&since=2099-01-01", "")
        .assert_problem(422, "too_few_rows");
    assert_eq!(problem["params"]["reason"], "no_observations");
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
fn ignores_rows_that_training_reads_as_later_stage() {
    let app = TestApp::start_default();
    let rows =
        String::from_iter((3..8).map(|it| format!("Pidgey,{},{},player{it}\n", 50 * it, 160 * it)));
    let csv = format!("species,cp,cp_new,reporter\n{rows}");
    assert_eq!(app.train_model("", &csv)["corrections"], json!([]));
    assert!(list_contradicted(&evaluate_by_evolution(&app, &csv)).is_empty());
}

#[test]
fn trains_on_observations_although_one_upload_has_swapped_cps() {
    for (valid_count, reporter) in [(20, "x"), (20, ""), (1000, "x")] {
        let (app, mut simulator) = (TestApp::start_default(), Simulator::new(2));
        let valid = assign_reporters(
            &simulator.simulate_rows(PIDGEY, valid_count, 1.0),
            "player",
            100,
        );
        let mut swapped = String::new();
        for chain in list_chains()
            .iter()
            .filter(|chain| chain[0] != PIDGEY[0])
            .take(5)
        {
            let rows = simulator.simulate_rows([&chain[0], &chain[1]], 50, 1.0);
            swapped += &rows.replace('\n', &format!(",{reporter}\n"));
        }
        for (query, rows) in [("", valid), ("columns=cp:cp_new,cp_new:cp", swapped)] {
            let response = app.send_post(
                &format!("/observations?{query}"),
                format!("{REPORTED_HEADER}{rows}"),
            );
            assert_eq!(response.assert_json(200)["errors"], json!([]));
        }
        let model = app.train_model("data=observations", "");
        if !reporter.is_empty() {
            assert_fields(&model, &json!({"base": "game", "corrections": []}));
        }
    }
}

#[test]
fn measures_drift_if_no_observation_has_input_of_default() {
    let app = TestApp::start_default();
    let spec = json!({"group_by": ["species"], "per_group": {"cp": 1}, "shared": {"hp": 1}});
    let rows = Vec::from_iter((1..20).map(
        |it| json!({"species": "Pidgey", "cp": 20 * it, "hp": 30 + it % 7, "cp_new": 36 * it}),
    ));
    app.train_model("activate=true", json!({"spec": spec, "data": rows}));
    let csv = "species,cp,cp_new\nPidgey,388,700\nAbra,300,460\n";
    app.send_post("/observations", csv).assert_json(200);
    assert_eq!(
        app.send_get("/drift").assert_json(200)["rows"],
        json!({"used": 1, "skipped": 0, "refused": 1})
    );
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
