//! Data on which cross-validation, calibration or model selection can mislead.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::harness::*;

#[test]
fn does_not_treat_equal_discrete_rows_as_duplicates() {
    let (app, mut rng) = (TestApp::start_default(), ChaCha8Rng::seed_from_u64(1));
    let targets: [fn(u32, bool) -> u32; 2] =
        [|x, is_shifted| x + 5 * u32::from(is_shifted), |x, _| x * x];
    for compute_target in targets {
        let [data, test] = [2000, 20_000].map(|row_count| {
            let rows = (0..row_count).map(|_| {
                let x = rng.random_range(1..=5);
                format!("{x},{}\n", compute_target(x, rng.random_bool(0.1)))
            });
            format!("x,y\n{}", String::from_iter(rows))
        });
        let spec = json!({"target": "y", "shared": {"x": 1}}).to_string();
        let model = app
            .post_multipart(
                "/train",
                &[("data", &data), ("test", &test), ("spec", &spec)],
            )
            .assert_json(201);
        let test_mae = as_f64(&model["errors"]["test"]["mae"]);
        assert_near(
            &model["errors"]["validation"]["mae"],
            test_mae,
            0.1 * test_mae,
        );
        assert!(filter_warnings(&model, "repeated_rows").is_empty());
    }
}

#[test]
fn calibrates_on_all_rows_of_periodic_file() {
    let app = TestApp::start_default();
    let residuals = [1, -1, 2, -2, 30, -1, 1, -25, 2, 14];
    let rows = String::from_iter(
        (1..)
            .zip(residuals)
            .map(|(x, residual)| format!("{x},{}\n", 10 * x + residual)),
    );
    let spec = json!({"target": "y", "shared": {"x": 1}});
    app.post_training("name=m", &format!("x,y\n{}", rows.repeat(15_001)), &spec)
        .assert_json(201);
    assert!(as_f64(&app.evaluate_model("m", format!("x,y\n{rows}"))["coverage"]) >= 0.9);
}

#[test]
fn evaluates_exactly_rows_that_it_predicts() {
    let app = TestApp::start_default();
    app.train_model("preset=linear&name=m", TRAINING_CSV);
    let csv =
        "species,cp,cp_new\nPidgeot,300,600\nPidgy,300,600\nPidgey,200.5,400\nPidgey,200,400\n";
    let evaluation = app
        .send_post("/models/m/evaluate?residuals=true", csv)
        .assert_json(200);
    assert_eq!(
        evaluation["rows"],
        json!({"used": 1, "skipped": 0, "refused": 3})
    );
    for (residual, prediction) in as_array(&evaluation["residuals"])
        .iter()
        .zip(app.predict_rows("model=m", csv))
    {
        assert_eq!(residual["error"]["code"], prediction["error"]["code"]);
    }
}

#[test]
fn reports_diverging_lambda_and_selects_other() {
    let app = TestApp::start_default();
    let spec = json!({"shared": {"cp": 1}, "lambda": [0, 1e12], "solver": {"method": "gradient_descent", "learning_rate": 0.01}});
    let model = app.post_training("", TRAINING_CSV, &spec).assert_json(201);
    assert_eq!(model["spec"]["lambda"], 0.0);
    assert_fields(
        &get_warning(&model, "not_converged")["params"],
        &json!({"lambda": 1e12, "cause": "diverged"}),
    );
}

#[test]
fn uses_all_rows_when_one_has_species() {
    let rows = String::from_iter(
        (1..1000).map(|row| format!(",{},{}\n", 20 + row, 37 + 2 * row + row % 7)),
    );
    let model = TestApp::start_default()
        .train_model("", format!("species,cp,cp_new\nPidgey,300,550\n{rows}"));
    assert_eq!(model["rows"]["used"], 1000);
    assert_eq!(
        get_warning(&model, "preset_left_out")["params"]["column"],
        "species"
    );
}

#[test]
fn rejects_too_many_groups_in_selection() {
    let app = TestEnvironment::new()
        .with_config("[limits]\ngroups = 10")
        .start_server();
    let rows = String::from_iter(
        (0..11).map(|group| format!("mon{group},{},{}\n", 100 + group, 200 + group)),
    );
    let problem = app
        .send_post("/train", format!("species,cp,cp_new\n{rows}"))
        .assert_problem(422, "model_too_large");
    assert_detail_contains(&problem, &["limits.groups", "10"]);
}

#[test]
fn reports_no_preset_for_overridden_terms() {
    let app = TestApp::start_default();
    for (spec, expected) in [
        (json!({"shared": {"cp": 2}}), None),
        (json!({"intercept": false}), None),
        (json!({"shared": {"cp": 1}, "lambda": 1}), Some("linear")),
    ] {
        let model = app
            .post_training("preset=linear", TRAINING_CSV, &spec)
            .assert_json(201);
        assert_eq!(model["preset"], json!(expected), "{spec}");
    }
}
