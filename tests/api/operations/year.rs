//! A year of an app's backend, through HTTP. The players and their reports are simulated.

use jiff::{SignedDuration, Timestamp};
use rand::RngExt;
use serde_json::{Value, json};

use super::tables::{EDITED_ATTACK, build_game_master, put_tables};
use crate::harness::*;
use crate::train::simulator::Simulator;

const STEPS: [[&str; 2]; 2] = [["pidgey", "pidgeotto"], ["pidgeotto", "pidgeot"]];
const PLAYER_COUNT: u32 = 40;

/// Posts 20 evolutions of each step for each week, which is counted back from today.
fn report_weeks(app: &TestApp, simulator: &mut Simulator, weeks: std::ops::Range<i64>) {
    for week in weeks.rev() {
        let observed_at = Timestamp::now() - SignedDuration::from_hours(week * 7 * 24 + 1);
        let rows = STEPS.map(|step| simulator.simulate_rows(step, 20, 1.0));
        let mut csv = "id,reporter,observed_at,species,evolves_to,cp,cp_new\n".to_owned();
        for (index, row) in rows.concat().lines().enumerate() {
            let player = simulator.rng.random_range(0..PLAYER_COUNT);
            csv += &format!("{week}-{index},player-{player},{observed_at},{row}\n");
        }
        let post = || app.send_post("/observations", &csv).assert_json(200);
        assert_eq!(post(), json!({"stored": 40, "duplicates": 0, "errors": []}));
        assert_eq!(post(), json!({"stored": 0, "duplicates": 40, "errors": []}));
    }
}

/// Returns the contradicted evolutions of `/drift`, after checking the gauge against them.
#[track_caller]
fn list_contradicted(app: &TestApp, query: &str) -> Vec<String> {
    let drift = app.send_get(&format!("/drift?{query}")).assert_json(200);
    assert_eq!(as_array(&drift["groups"]).len(), STEPS.len());
    let names: Vec<_> = (as_array(&drift["groups"]).iter())
        .filter(|group| group["contradicted"] == true)
        .map(|group| {
            format!(
                "{}>{}",
                as_str(&group["species"]),
                as_str(&group["evolves_to"])
            )
        })
        .collect();
    if query.is_empty() {
        let expected = format!("\nevocp_contradicted_evolutions {}\n", names.len());
        let is_current = || {
            app.send_get("/metrics")
                .text
                .contains(&expected)
                .then_some(())
        };
        assert!(poll_until(is_current).is_some(), "expected {expected}");
    }
    names
}

fn predict_pidgeot(app: &TestApp) -> Value {
    let request = build_max_iv_request("Pidgeotto", 682);
    app.post_prediction("", request).assert_json(200)
}

fn fetch_default_id(app: &TestApp) -> Value {
    app.send_get("/models").assert_json(200)["default"].take()
}

#[test]
fn follows_rebalance_from_reports_to_game_master() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(1));
    report_weeks(&app, &mut simulator, 2..52);
    assert!(list_contradicted(&app, "days=365").is_empty());
    let original = predict_pidgeot(&app);

    simulator.set_attack("pidgeot", EDITED_ATTACK);
    report_weeks(&app, &mut simulator, 0..2);
    assert_eq!(list_contradicted(&app, ""), ["pidgeotto>pidgeot"]);

    let train =
        |query| app.train_model(&format!("data=observations&activate=if_better&{query}"), "");
    assert_eq!(train("preset=linear&lambda=1e9")["activated"], false);
    assert_eq!(fetch_default_id(&app), "game");
    let corrected = train("");
    assert_eq!(corrected["activated"], true);
    assert_eq!(fetch_default_id(&app), corrected["id"]);
    // floor(215 × √169 × √210 × 0.5974² / 10)
    let rebalanced_cp = 1445;
    assert_near(
        &predict_pidgeot(&app)["predicted_cp"],
        rebalanced_cp.into(),
        30.0,
    );
    assert!(list_contradicted(&app, "").is_empty());
    assert_eq!(train("preset=species")["activated"], false);

    // The correction lapses, or it would apply on top of the new attack.
    put_tables(&app, "", build_game_master(EDITED_ATTACK)).assert_json(200);
    assert_fields(
        &predict_pidgeot(&app),
        &json!({"model": corrected["id"], "predicted_cp": rebalanced_cp}),
    );
    assert!(list_contradicted(&app, "").is_empty());

    app.send_post("/models/previous/activate", "")
        .assert_json(200);
    assert_eq!(predict_pidgeot(&app)["model"], "game");
    assert_eq!(app.send_delete("/tables").status, 204);
    assert_eq!(predict_pidgeot(&app), original);
    assert_eq!(list_contradicted(&app, ""), ["pidgeotto>pidgeot"]);

    let unknown = json!({"species": "Novamon", "cp": 100, "cp_new": 200});
    app.send_post("/observations", unknown).assert_json(200);
    assert_eq!(
        app.send_get("/drift").assert_json(200)["unknown_species"],
        json!([{"name": "Novamon", "rows": 1}])
    );
}
