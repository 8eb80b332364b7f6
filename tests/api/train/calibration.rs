//! The calibrated presets, and the baseline. All rows are simulated.

use serde_json::{Value, json};

use crate::harness::*;

const SAMPLE: &str = include_str!("../../../data/simulated-sample.csv");
const REBALANCES: [(&str, f64); 5] = [
    ("pidgey", 1.3),
    ("weedle", 0.8),
    ("rattata", 1.1),
    ("bulbasaur", 0.93),
    ("charmander", 1.05),
];

/// Returns `species,cp,cp_new` of the simulated rows for which `is_included(is_rebalanced)` holds.
fn simulate_rebalanced(row_count: usize, seed: u64, is_included: fn(bool) -> bool) -> String {
    let format_row = |row: Value| {
        let rebalance = REBALANCES
            .iter()
            .find(|(species, _)| row["species"] == *species);
        let cp_new =
            (as_f64(&row["cp_new"]) * rebalance.map_or(1.0, |&(_, factor)| factor)).max(10.0);
        is_included(rebalance.is_some()).then(|| {
            format!(
                "{},{},{cp_new:.0}\n",
                as_str(&row["species"]),
                as_str(&row["cp"])
            )
        })
    };
    let rows = parse_csv(&simulate_csv(row_count, 15, seed))
        .into_iter()
        .filter_map(format_row);
    format!("species,cp,cp_new\n{}", String::from_iter(rows))
}

#[test]
fn selects_calibrated_model_that_predicts_like_formula() {
    let app = TestApp::start_default();
    let model = app.train_model("name=m&file_name=sample.csv", SAMPLE);
    assert_fields(
        &model,
        &json!({"preset": "calibrated", "kind": "fit", "base": "game", "inputs": ["species", "cp"], "coefficients": [], "file_name": "sample.csv"}),
    );
    let evaluation = app.evaluate_model("m", SAMPLE);
    assert_eq!(evaluation["coverage"], 1.0);
    assert_near(
        &evaluation["errors"]["mae"],
        as_f64(&model["errors"]["train"]["mae"]),
        1e-9,
    );
    assert_ne!(model["errors"]["validation"], model["errors"]["train"]);

    let app = app.restart_server();
    assert_eq!(app.evaluate_model("m", SAMPLE), evaluation);
    for request in [
        json!({"species": "Magikarp", "cp": 150}),
        build_max_iv_request("Eevee", 612),
    ] {
        let [fit, formula] = ["model=m", "model=game"]
            .map(|query| app.post_prediction(query, &request).assert_json(200));
        assert_fields(
            &fit,
            &json!({"low": formula["low"], "high": formula["high"], "coverage": 1.0}),
        );
        assert_eq!(
            as_array(&fit["evolutions"]).len(),
            as_array(&formula["evolutions"]).len()
        );
    }
    for plot in ["prior", "fit", "residuals", "candidates"] {
        assert_eq!(
            app.send_get(&format!("/models/m/plots/{plot}.svg")).status,
            200,
            "{plot}"
        );
    }
    let retrained = app
        .post_training("", SAMPLE, &model["spec"])
        .assert_json(201);
    assert_eq!(retrained["errors"], model["errors"]);
}

#[test]
fn corrects_only_rebalanced_species() {
    let app = TestApp::start_default();
    let csv = simulate_rebalanced(1500, 1, |_| true);
    let model = app.train_model("name=calibrated", &csv);
    app.train_model("name=lines&preset=species", &csv);
    assert_fields(
        &model,
        &json!({"preset": "calibrated", "rows": {"used": 1500, "skipped": 0, "outliers": 0}}),
    );
    assert_eq!(
        filter_warnings(&model, "formula_contradicted").len(),
        REBALANCES.len()
    );

    let get_mae = |model, csv: &str| as_f64(&app.evaluate_model(model, csv)["errors"]["mae"]);
    let rebalanced = simulate_rebalanced(6000, 2, |is_rebalanced| is_rebalanced);
    assert!(get_mae("calibrated", &rebalanced) <= 1.1 * get_mae("lines", &rebalanced));
    assert!(as_f64(&app.evaluate_model("calibrated", &rebalanced)["coverage"]) >= 0.88);
    let others = simulate_rebalanced(6000, 2, |is_rebalanced| !is_rebalanced);
    assert!(get_mae("calibrated", &others) <= 1.02 * get_mae("game", &others));
    assert_eq!(app.evaluate_model("calibrated", &others)["coverage"], 1.0);
}

#[test]
fn validates_base_of_spec() {
    let app = TestApp::start_default();
    let model = app
        .post_training("", SAMPLE, &json!({"base": "game-2016"}))
        .assert_json(201);
    assert_fields(
        &model,
        &json!({"preset": "calibrated-2016", "base": "game-2016"}),
    );
    for overrides in [
        json!({"target": "hp"}),
        json!({"shared": {"hp": 1}}),
        json!({"group_by": []}),
    ] {
        let problem = app
            .post_training("preset=calibrated", SAMPLE, &overrides)
            .assert_problem(422, "invalid_spec");
        assert_eq!(problem["field"], "base");
    }
    app.send_post(
        "/train?preset=calibrated",
        "species,cp,cp_new\nNoSuchMon,100,200",
    )
    .assert_problem(422, "too_few_rows");
}

#[test]
fn reports_formula_error_on_same_rows_and_inputs() {
    let app = TestApp::start_default();
    let without_hp = SAMPLE.replacen("hp", "note", 1);
    for (query, formula_csv) in [
        ("preset=species", &*without_hp),
        ("preset=linear", &without_hp),
        ("preset=full", SAMPLE),
        ("preset=calibrated", SAMPLE),
    ] {
        let (model, formula) = (
            app.train_model(query, SAMPLE),
            app.evaluate_model("game", formula_csv),
        );
        assert_fields(
            &model["baseline"],
            &json!({"model": "game", "rows": model["rows"]["used"]}),
        );
        assert_eq!(
            model["baseline"]["optional_inputs"],
            json!(Vec::from_iter((formula_csv == SAMPLE).then_some("hp")))
        );
        assert_near(
            &model["baseline"]["mae"],
            as_f64(&formula["errors"]["mae"]),
            1e-9,
        );
        assert_near(
            &model["baseline"]["fit_mae"],
            as_f64(&model["errors"]["validation"]["mae"]),
            1e-9,
        );
        let list = app
            .build_anonymous_request(reqwest::Method::GET, "/models")
            .send_request()
            .assert_json(200);
        assert_eq!(list["models"][0]["baseline"], model["baseline"]);
    }
    let other_target = app
        .post_training("", SAMPLE, &json!({"target": "hp", "shared": {"cp": 1}}))
        .assert_json(201);
    assert_eq!(other_target.get("baseline"), Some(&Value::Null));
    assert_eq!(
        app.train_model("", "cp,cp_new\n100,190\n200,385\n300,560")["baseline"],
        Value::Null
    );
}

#[test]
fn sorts_tiny_fits_and_other_targets_after_real_fits() {
    let app = TestApp::start_default();
    app.train_model("name=linear&preset=linear", SAMPLE);
    app.train_model("name=real", SAMPLE);
    app.train_model(
        "name=tiny&preset=proportional",
        "species,cp,cp_new\nPidgey,100,180\nPidgey,200,360\nPidgey,300,540",
    );
    app.post_training(
        "name=height",
        SAMPLE,
        &json!({"target": "height", "group_by": ["species"]}),
    )
    .assert_json(201);
    let list = app.send_get("/models?sort=error").assert_json(200);
    assert_eq!(
        collect_field(as_array(&list["models"]), "name"),
        json!(["real", "linear", "tiny", "height", "game", "game-2016"])
    );
}

#[test]
fn corrects_last_step_from_rows_of_later_stage() {
    let app = TestApp::start_default();
    let rows = String::from_iter(
        (2..8).map(|step| format!("Pidgey,Pidgeot,{},{}\n", 70 * step, 330 * step)),
    );
    app.train_model(
        "preset=calibrated&name=m",
        format!("species,evolves_to,cp,cp_new\n{rows}"),
    );
    let predictions = app.predict_rows(
        "model=m",
        "species,evolves_to,cp\nPidgey,Pidgeot,280\nPidgey,Pidgeotto,280\nPidgey,,280",
    );
    assert_eq!(
        collect_field(&predictions, "source"),
        json!(["regression", "formula", "formula"])
    );
    assert_near(&predictions[0]["predicted_cp"], 1320.0, 40.0);
}

#[test]
fn reveals_no_training_cp_without_token() {
    let app = TestApp::start_default();
    let csv = "species,cp,cp_new\nPidgey,437,801\nWeedle,113,149\nWeedle,217,283\nWeedle,251,330\nWeedle,331,433\n";
    for preset in ["proportional", "calibrated"] {
        let model = app.train_model(&format!("preset={preset}&name={preset}"), csv);
        // The warning starts at the rounded bounds, so a search for its threshold finds only those.
        let probes = "species,cp\nWeedle,99\nWeedle,100\nWeedle,350\nWeedle,351\n";
        let predictions = app.predict_rows(&format!("model={preset}"), probes);
        let ranges = predictions.iter().map(|row| {
            Value::from_iter(
                filter_warnings(row, "outside_training_range")
                    .iter()
                    .map(|warning| json!([warning["params"]["low"], warning["params"]["high"]])),
            )
        });
        let expected = match preset {
            "calibrated" => json!([[], [], [], []]),
            _ => json!([[[100.0, 350.0]], [], [], [[100.0, 350.0]]]),
        };
        assert_eq!(Value::from_iter(ranges), expected);
        let pidgey = app.post_prediction(
            &format!("model={preset}"),
            json!({"species": "Pidgey", "cp": 437}),
        );
        match model["base"].is_null() {
            true => assert_eq!(pidgey.status, 401),
            false => assert_eq!(pidgey.assert_json(200)["source"], "formula"),
        }
    }
}

#[test]
fn requires_token_for_curve_through_its_rows() {
    let app = TestApp::start_default();
    let six_rows = "cp,cp_new\n437,801\n213,392\n311,575\n352,641\n129,240\n571,1040\n";
    let dratinis = |cps: [u32; 3]| {
        format!(
            "{SAMPLE}dratini,{},,,,800\ndratini,{},,,,801\ndratini,{},,,,803\n",
            cps[0], cps[1], cps[2]
        )
    };
    let parabolas = json!({"group_by": ["species"], "per_group": {"cp": 2}});
    for (csv, spec, expected_status) in [
        (six_rows, json!({"preset": "quintic"}), 401),
        (six_rows, json!({"preset": "quartic"}), 200),
        (&dratinis([430, 437, 441]), parabolas, 401),
        (
            &dratinis([430, 437, 441]),
            json!({"preset": "species"}),
            200,
        ),
        (&dratinis([437; 3]), json!({"preset": "species"}), 401),
    ] {
        app.post_training("name=m", csv, &spec).assert_json(201);
        let request = json!({"species": "Dratini", "cp": 400});
        assert_eq!(
            app.post_prediction("model=m", &request).status,
            expected_status,
            "{spec}"
        );
        assert_eq!(app.send_post("/predict?model=m", &request).status, 200);
    }
}
