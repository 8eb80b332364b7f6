//! Default training on logs that contradict the formula. All rows are simulated.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use super::simulator::{HEADER, Simulator, list_chains};
use crate::harness::*;

const PIDGEY: [&str; 2] = ["pidgey", "pidgeotto"];

fn train_default(app: &TestApp, csv: &str) -> Value {
    app.train_model("name=m&activate=true", csv)
}

fn predict_row(app: &TestApp, species: &str, cp: u32) -> Value {
    app.post_prediction("", json!({"species": species, "cp": cp}))
        .assert_json(200)
}

fn measure_coverage(app: &TestApp, rows: &str) -> f64 {
    let evaluation = app.evaluate_model("m", format!("{HEADER}{rows}"));
    assert_eq!(evaluation["rows"]["refused"], 0);
    as_f64(&evaluation["coverage"])
}

fn count_corrections(model: &Value) -> usize {
    let warnings = filter_warnings(model, "formula_contradicted");
    let total = warnings
        .iter()
        .find_map(|warning| warning["params"]["total"].as_u64());
    total.map_or(warnings.len(), |total| total as usize)
}

#[test]
fn corrects_step_from_three_rows() {
    let app = TestApp::start_default();
    let csv = "species,cp,cp_new\nPidgey,200,470\nPidgey,300,700\nPidgey,400,940";
    let model = train_default(&app, csv);
    assert_fields(
        &get_warning(&model, "formula_contradicted")["params"],
        &json!({"line": 2, "row_count": 3, "species": "Pidgey", "evolves_to": "Pidgeotto"}),
    );
    assert_near(
        &predict_row(&app, "Pidgey", 300)["predicted_cp"],
        703.0,
        10.0,
    );
    app.post_prediction("leagues=great", json!({"species": "Eevee", "cp": 500}))
        .assert_json(200);

    train_default(
        &app,
        "species,cp,cp_new\nPidgeotto,400,940\nPidgeotto,600,1400\nPidgeotto,800,1880",
    );
    let pidgeot = &app.predict_rows("", "species,evolves_to,cp\nPidgey,Pidgeot,388")[0];
    assert_near(&pidgeot["predicted_cp"], 1620.0, 25.0);
    assert_eq!(pidgeot["coverage"], 0.9);
}

#[test]
fn predicts_species_that_tables_lack_by_ratio() {
    let app = TestApp::start_default();
    let old = Simulator::new(0).simulate_rows(PIDGEY, 10, 1.0);
    train_default(
        &app,
        &format!("{HEADER}{old}Novamon,,100,199\nNovamon,,200,400\nNovamon,,300,606"),
    );
    assert_fields(
        &predict_row(&app, "Novamon", 250),
        &json!({"predicted_cp": 500, "coverage": 0.5}),
    );
}

#[test]
fn lets_latest_rows_decide() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(1));
    for periods in [
        &[(85, 1.0), (15, 1.1)][..],
        &[(809, 1.0), (77, 1.09)],
        &[(70, 1.0), (30, 1.1)],
        &[(30, 1.0), (60, 1.3), (15, 1.15)],
        &[(85, 1.2), (15, 1.0)],
    ] {
        let rows = periods
            .iter()
            .map(|&(count, factor)| simulator.simulate_rows(PIDGEY, count, factor));
        let model = train_default(&app, &format!("{HEADER}{}", String::from_iter(rows)));
        let (&(_, factor), earlier) = periods.split_last().unwrap();
        assert_eq!(
            count_corrections(&model),
            usize::from(factor != 1.0),
            "{periods:?}"
        );
        assert!(
            measure_coverage(&app, &simulator.simulate_rows(PIDGEY, 300, factor)) >= 0.88,
            "{periods:?}"
        );
        if factor != 1.0 {
            let params = &get_warning(&model, "formula_contradicted")["params"];
            let old_count: usize = earlier.iter().map(|(count, _)| count).sum();
            assert_near(&params["line"], old_count as f64 + 2.0, 2.0);
            assert_near(&params["change_percent"], 100.0 * (factor - 1.0), 3.0);
            assert!(
                as_f64(&model["errors"]["validation"]["mae"]) < 12.0,
                "{periods:?}"
            );
        }
    }
}

#[test]
fn corrects_several_rebalanced_species_and_their_later_stages() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(7));
    let steps = [PIDGEY, ["rattata", "raticate"], ["zubat", "golbat"]];
    let rows = steps.map(|step| simulator.simulate_rows(step, 20, 1.2));
    let model = train_default(&app, &format!("{HEADER}{}", rows.concat()));
    assert_eq!(count_corrections(&model), 3);
    // Either Pidgey changed, or Pidgeotto did and Pidgeot's CP did not.
    for factor in [1.2, 1.0] {
        let rows = simulator.simulate_rows(["pidgey", "pidgeot"], 100, factor);
        assert!(measure_coverage(&app, &rows) >= 0.88, "{factor}");
    }
    let perfect = json!({"species": "Pidgey", "cp": 388, "level": 20, "attack_iv": 15, "defense_iv": 15, "stamina_iv": 15});
    let prediction = app.post_prediction("", perfect).assert_json(200);
    let range = as_f64(&prediction["low"])..=as_f64(&prediction["high"]);
    assert!(range.contains(&(1.2 * 682.0_f64).floor()), "{prediction}");
}

#[test]
fn keeps_three_new_rows_after_old_ones() {
    let app = TestApp::start_default();
    let old = Simulator::new(2).simulate_rows(PIDGEY, 7, 1.0);
    let model = train_default(
        &app,
        &format!("{HEADER}{old}pidgey,,482,1051\npidgey,,484,1039\npidgey,,250,556"),
    );
    assert_eq!(model["rows"]["outliers"], 0);
    assert_near(
        &predict_row(&app, "Pidgey", 482)["predicted_cp"],
        1050.0,
        15.0,
    );
}

#[test]
fn orders_rows_by_observed_at() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(3));
    let new = simulator
        .simulate_rows(PIDGEY, 15, 1.2)
        .replace('\n', ",2026-03-01T10:00:00+02:00\n");
    let old = simulator
        .simulate_rows(PIDGEY, 85, 1.0)
        .replace('\n', ",2026-02-01\n");
    let csv = HEADER.replace('\n', ",observed_at\n") + &new + &old;
    let model = train_default(&app, &csv);
    assert_fields(
        &get_warning(&model, "formula_contradicted")["params"],
        &json!({"date": "2026-03-01", "line": 2}),
    );
    let problem = app
        .send_post("/train", csv.replace("2026-02-01", "1/2/26"))
        .assert_problem(422, "invalid_rows");
    assert_fields(&problem, &json!({"field": "observed_at", "line": 17}));
}

#[test]
fn requires_three_reporters() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(4));
    let mut csv = HEADER.replace('\n', ",reporter\n");
    for (reporter, row_count, factor, expected_count) in
        [("a", 50, 1.3, 0), ("b", 1, 1.2, 0), ("c", 1, 1.2, 1)]
    {
        csv += &simulator
            .simulate_rows(PIDGEY, row_count, factor)
            .replace('\n', &format!(",{reporter}\n"));
        let model = app.train_model("name=m&activate=true&outliers=keep", &csv);
        assert_eq!(count_corrections(&model), expected_count, "{reporter}");
    }
    assert_near(
        &predict_row(&app, "Pidgey", 300)["predicted_cp"],
        1.2 * 547.0,
        20.0,
    );
    let csv = "species,cp,cp_new,reporter\nPidgey,200,470,a\nPidgey,300,700,a\nPidgey,400,940,a";
    train_default(&app, csv);
    assert_eq!(predict_row(&app, "Pidgey", 300)["coverage"], 1.0);
}

#[test]
fn reads_cps_of_later_stage() {
    let app = TestApp::start_default();
    let model = train_default(
        &app,
        "species,cp,cp_new\nPidgey,388,1244\nPidgey,210,680\nPidgey,300,975",
    );
    let warnings = filter_warnings(&model, "unknown_branch");
    assert_eq!(warnings.len(), 3);
    assert_fields(
        &warnings[0]["params"],
        &json!({"reason": "later_stage", "evolves_to": "Pidgeot"}),
    );
    assert_eq!(model["rows"]["used"], 3);
    assert_fields(
        &predict_row(&app, "Pidgey", 388),
        &json!({"low": 682, "high": 737}),
    );
}

#[test]
fn attributes_rows_of_later_stage_to_unobserved_step() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(5));
    let chain = simulator.simulate_rows(["pidgey", "pidgeot"], 15, 1.2);
    for (step, factor, expected_species) in [
        (PIDGEY, 1.0, "Pidgeotto"),
        (PIDGEY, 1.2, "Pidgey"),
        (["pidgeotto", "pidgeot"], 1.0, "Pidgey"),
    ] {
        let model = train_default(
            &app,
            &format!(
                "{HEADER}{}{chain}",
                simulator.simulate_rows(step, 15, factor)
            ),
        );
        assert_eq!(
            get_warning(&model, "formula_contradicted")["params"]["species"],
            expected_species
        );
    }
}

#[test]
fn covers_minimum_cp_of_rebalanced_species() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(6));
    let step = ["magikarp", "gyarados"];
    train_default(
        &app,
        &format!("{HEADER}{}", simulator.simulate_rows(step, 40, 1.3)),
    );
    let rows = simulator.simulate_rows(step, 3000, 1.3);
    let rows = String::from_iter(
        rows.split_inclusive('\n')
            .filter(|row| row.contains("gyarados,10,")),
    );
    assert!(measure_coverage(&app, &rows) >= 0.9);
}

#[test]
fn learns_no_ivs_from_lucky_rows() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(7));
    let step = ["magikarp", "gyarados"];
    let test = format!("{HEADER}{}", simulator.simulate_rows(step, 2000, 1.0));
    let mut csv = HEADER.replace('\n', ",lucky\n")
        + &simulator
            .simulate_rows(step, 150, 1.0)
            .replace('\n', ",false\n");
    simulator.ivs = 12..=15;
    csv += &simulator
        .simulate_rows(step, 150, 1.0)
        .replace('\n', ",true\n");
    train_default(&app, &csv);
    let [fit, formula] =
        ["m", "game"].map(|model| as_f64(&app.evaluate_model(model, &test)["errors"]["mae"]));
    assert!(fit <= formula, "{fit} > {formula}");
}

#[test]
fn ignores_contradicting_optional_inputs() {
    let app = TestApp::start_default();
    let rows = Simulator::new(8).simulate_rows(PIDGEY, 30, 1.0);
    for (field, value) in [("stardust", 200), ("stardust", 1250), ("hp", 25)] {
        let csv = HEADER.replace('\n', &format!(",{field}\n"))
            + &rows.replace('\n', &format!(",{value}\n"));
        let model = train_default(&app, &csv);
        assert_eq!(
            (count_corrections(&model), &model["preset"]),
            (0, &json!("calibrated"))
        );
    }
}

/// Returns the coverage of the changed steps, and of the chains through them. Each log changes one
/// step in a quarter of the families. Only corrected steps count if `new_row_count` is 3.
fn sweep_rebalances(log_count: u64, new_row_count: usize) -> [f64; 2] {
    let (app, chains) = (TestApp::start_default(), list_chains());
    let measure_log = |seed: u64| {
        let (mut simulator, mut csv, mut tests) = (
            Simulator::new(seed),
            HEADER.to_owned(),
            [String::new(), String::new()],
        );
        for chain in chains.iter().skip(seed as usize % 4).step_by(4) {
            let (stage, factor) = (simulator.rng.random_range(0..2), simulator.sample_factor());
            let step = [&*chain[stage], &chain[stage + 1]];
            let old_row_count = *[0, 7, 30, 85, 200, 800].choose(&mut simulator.rng).unwrap();
            csv += &simulator.simulate_rows(step, old_row_count, 1.0);
            csv += &simulator.simulate_rows(step, new_row_count, factor);
            tests[0] += &simulator.simulate_rows(step, 40, factor);
            tests[1] += &simulator.simulate_rows([&chain[0], &chain[2]], 40, factor);
        }
        assert_eq!(train_default(&app, &csv)["preset"], "calibrated");
        tests.map(|rows| {
            let csv = format!("{HEADER}{rows}");
            let outcomes = app.predict_rows("", &csv).into_iter().zip(parse_csv(&csv));
            let counted = outcomes
                .filter(|(prediction, _)| new_row_count > 3 || prediction["coverage"] == 0.9);
            Vec::from_iter(counted.map(|(prediction, row)| {
                (as_f64(&prediction["low"])..=as_f64(&prediction["high"]))
                    .contains(&as_f64(&row["cp_new"]))
            }))
        })
    };
    let logs = Vec::from_iter((0..log_count).map(measure_log));
    let coverages = [0, 1].map(|index| {
        let outcomes = logs.iter().flat_map(|log| &log[index]);
        println!(
            "{new_row_count} new rows: {} outcomes",
            outcomes.clone().count()
        );
        outcomes.clone().filter(|&&is_covered| is_covered).count() as f64 / outcomes.count() as f64
    });
    println!("{new_row_count} new rows: coverage {coverages:.3?}");
    coverages
}

#[test]
fn covers_new_evolutions_after_rebalance() {
    assert!(
        sweep_rebalances(8, 15)
            .iter()
            .all(|&coverage| coverage >= 0.88)
    );
}

#[test]
fn states_measured_coverage_after_three_rows() {
    let [direct, chained] = sweep_rebalances(12, 3);
    assert!((0.88..=0.93).contains(&direct) && chained >= 0.88);
}

/// Each step's rows are screened independently, so one file holds many logs.
#[test]
fn corrects_and_drops_almost_nothing_in_clean_logs() {
    let (app, mut simulator) = (TestApp::start_default(), Simulator::new(9));
    let chains = list_chains();
    let steps = Vec::from_iter(
        chains
            .iter()
            .cycle()
            .flat_map(|chain| chain.array_windows())
            .take(500),
    );
    let (mut correction_count, mut dropped_count, mut row_count) = (0, 0.0, 0.0);
    for steps in steps.chunks(100) {
        let mut csv = HEADER.to_owned();
        for [from, to] in steps {
            let count = simulator.rng.random_range(3..100);
            csv += &simulator.simulate_rows([from, to], count, 1.0);
        }
        let model = train_default(&app, &csv);
        correction_count += count_corrections(&model);
        dropped_count += as_f64(&model["rows"]["outliers"]);
        row_count += as_f64(&model["rows"]["used"]);
    }
    println!("{correction_count} corrections, {dropped_count} of {row_count} rows dropped");
    assert!(correction_count < 5 && dropped_count < 0.001 * row_count);
}

#[test]
fn changes_only_paths_through_contradicted_steps() {
    let (app, chains) = (TestApp::start_default(), list_chains());
    for seed in 0..12 {
        let mut simulator = Simulator::new(seed);
        let mut families = chains.sample(&mut simulator.rng, 16);
        let (mut csv, mut changed, mut absent) =
            (HEADER.to_owned(), HEADER.to_owned(), HEADER.to_owned());
        for [first, middle, last] in families.by_ref().take(1 + seed as usize % 6) {
            let (old_row_count, factor) = (
                simulator.rng.random_range(0..3) * 10,
                simulator.sample_factor(),
            );
            csv += &simulator.simulate_rows([middle, last], old_row_count, 1.0);
            csv += &simulator.simulate_rows([middle, last], 15, factor);
            changed += &simulator.simulate_rows([middle, last], 3, 1.0);
            changed += &simulator.simulate_rows([first, last], 3, 1.0);
        }
        for [first, _, last] in families {
            absent += &simulator.simulate_rows([first, last], 3, 1.0);
        }
        train_default(&app, &csv);
        let [fit, formula] = ["", "model=game"].map(|query| {
            let rows = app.predict_rows(query, &absent);
            ["low", "high", "coverage"].map(|field| collect_field(&rows, field))
        });
        assert_eq!(fit, formula, "seed {seed}");
        for prediction in app.predict_rows("", &changed) {
            assert_ne!(prediction["coverage"], 1.0, "seed {seed}: {prediction}");
        }
    }
}
