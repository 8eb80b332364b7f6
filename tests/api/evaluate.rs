//! `POST /models/{ref}/evaluate`.

use serde_json::json;

use crate::harness::*;

#[test]
fn reproduces_training_metrics_in_every_format() {
    let app = TestApp::start_default();
    let model = app.train_model("preset=species&name=m", TRAINING_CSV);
    let evaluation = app.evaluate_model("m", TRAINING_CSV);
    for metric in ["mae", "rmse", "r2", "lecture_error"] {
        assert_near(
            &evaluation["errors"][metric],
            as_f64(&model["errors"]["train"][metric]),
            1e-9,
        );
    }
    assert_eq!(
        app.evaluate_model("m", json!({"data": parse_csv(TRAINING_CSV)})),
        evaluation
    );
    assert_eq!(
        app.post_multipart("/models/m/evaluate", &[("data", TRAINING_CSV)])
            .assert_json(200),
        evaluation
    );
    assert_eq!(app.count_stored_models(), 1);
}

#[test]
fn counts_used_skipped_and_rejected_rows() {
    let app = TestApp::start_default();
    app.train_model("preset=species&name=m", TRAINING_CSV);
    let evaluation = app.evaluate_model(
        "m",
        "species,cp,cp_new\nPidgey,200,380\nPidgey,200,480\nPidgey,200,\nZubat,200,600\n",
    );
    assert_fields(
        &evaluation,
        &json!({"rows": {"used": 2, "skipped": 1, "refused": 1}, "coverage": 0.5}),
    );
    assert_near(&evaluation["errors"]["mae"], 50.0, 0.5);
    assert_eq!(get_warning(&evaluation, "skipped_row")["line"], 4);
    assert_eq!(get_warning(&evaluation, "refused_row")["line"], 5);
    assert_detail_contains(get_warning(&evaluation, "refused_row"), &["Zubat"]);
}

#[test]
fn rejects_evaluation_without_usable_rows() {
    let app = TestApp::start_default();
    let evaluate = |body: &str| app.send_post("/models/game/evaluate", body);
    assert_detail_contains(
        &evaluate("species,cp,cp_new\nPidgeot,900,1000\n").assert_problem(422, "too_few_rows"),
        &["Pidgeot"],
    );
    assert_eq!(
        evaluate("species,cp\nPidgey,200\n").assert_problem(422, "missing_column")["field"],
        "cp_new"
    );
    app.post_multipart(
        "/models/game/evaluate",
        &[("data", TRAINING_CSV), ("test", TRAINING_CSV)],
    )
    .assert_problem(422, "invalid_rows");
    app.send_post("/models/june/evaluate", TRAINING_CSV)
        .assert_problem(404, "model_not_found");
}

#[test]
fn rejects_out_of_range_cp_and_warns_of_impossible_target() {
    let app = TestApp::start_default();
    app.train_model("preset=species&name=m", TRAINING_CSV);
    let rows = "species,cp,cp_new\nPidgey,5,10\nPidgey,1e200,300\nPidgey,100,0\nPidgey,100,190\n";
    let evaluation = app.evaluate_model("m", rows);
    assert_eq!(
        evaluation["rows"],
        json!({"used": 2, "skipped": 0, "refused": 2})
    );
    let rejected = filter_warnings(&evaluation, "refused_row")[1];
    assert_eq!(rejected["line"], 3);
    assert_detail_contains(rejected, &["cp"]);
    assert_eq!(get_warning(&evaluation, "impossible_cp")["line"], 4);
}

const MIXED_CSV: &str =
    "species,cp,cp_new\nPidgey,388,700\nRattata,300,740\nWeedle,200,\nWeedle,100,97\n";

#[test]
fn compares_models_on_rows_that_both_predict() {
    let app = TestApp::start_default();
    let model = app.train_model("preset=species&name=m", TRAINING_CSV);
    let evaluation = app
        .send_post("/models/game/evaluate?compare=m", MIXED_CSV)
        .assert_json(200);
    assert_eq!(evaluation["rows"]["used"], 3);
    let expected = ["game", as_str(&model["id"])].map(|id| {
        let alone = app.evaluate_model(id, "species,cp,cp_new\nPidgey,388,700\nWeedle,100,97");
        json!({"model": id, "errors": alone["errors"], "coverage": alone["coverage"]})
    });
    assert_eq!(
        evaluation["comparison"],
        json!({"rows": 2, "models": expected})
    );

    let disjoint = app.send_post(
        "/models/game/evaluate?compare=m",
        "species,cp,cp_new\nRattata,300,740",
    );
    assert_eq!(disjoint.assert_json(200)["comparison"]["rows"], 0);
    assert_eq!(
        app.send_post("/models/game/evaluate?compare=absent", MIXED_CSV)
            .status,
        404
    );
}

#[test]
fn compares_models_with_different_inputs_but_not_targets_or_units() {
    let app = TestApp::start_default();
    let rows = "1,5,11\n2,3,19\n3,8,32\n4,1,39\n";
    let csv = format!("a (m),b,y\n{rows}");
    for (name, csv, target, input) in [
        ("a", &csv, "y", "a"),
        ("b", &csv, "y", "b"),
        ("other", &csv, "b", "a"),
        ("cm", &format!("a (cm),b,y\n{rows}"), "y", "a"),
    ] {
        app.post_training(
            &format!("name={name}"),
            csv,
            &json!({"target": target, "shared": {input: 1}}),
        )
        .assert_json(201);
    }
    let compare = |other| app.send_post(&format!("/models/a/evaluate?compare={other}"), &csv);
    assert_eq!(
        compare("b").assert_json(200)["comparison"]["models"][1]["errors"],
        app.evaluate_model("b", &csv)["errors"]
    );
    for (other, reason) in [("other", "different_targets"), ("cm", "conflicting_field")] {
        assert_eq!(
            compare(other).assert_problem(422, "invalid_value")["params"]["reason"],
            reason
        );
    }
}

#[test]
fn lists_residual_or_error_of_every_row() {
    let app = TestEnvironment::new()
        .with_config("[limits]\nprediction_rows = 4")
        .start_server();
    app.train_model("preset=species&name=m", TRAINING_CSV);
    let path = "/models/m/evaluate?residuals=true";
    let evaluation = app.send_post(path, MIXED_CSV).assert_json(200);
    let residuals = as_array(&evaluation["residuals"]);
    assert_eq!(collect_field(residuals, "line"), json!([2, 3, 4, 5]));
    let prediction = &app.predict_rows("model=m", MIXED_CSV)[0];
    assert_fields(
        &residuals[0],
        &json!({"species": "pidgey", "actual": 700.0, "predicted": prediction["raw"]}),
    );
    for key in ["low", "high"] {
        assert_near(&residuals[0][key], as_f64(&prediction[key]), 0.0);
    }
    assert_eq!(residuals[1]["error"]["code"], "not_in_model");
    assert_eq!(residuals[2]["error"]["field"], "cp_new");
    assert!(
        app.evaluate_model("m", MIXED_CSV)
            .get("residuals")
            .is_none()
    );
    app.send_post(path, TRAINING_CSV)
        .assert_problem(413, "too_large");
}

#[test]
fn writes_residuals_as_csv_without_spreadsheet_formulas() {
    let app = TestApp::start_default();
    let csv = "species,cp,cp_new\n=1+1,100,200\n=1+1,200,400\n=1+1,300,600\n";
    app.train_model("preset=proportional&name=m", csv);
    let request =
        app.build_authorized_request(reqwest::Method::POST, "/models/m/evaluate?residuals=true");
    let response = request
        .header("accept", "text/csv")
        .body(format!("{csv}Pidgey,100,200\n"))
        .send_request();
    assert_eq!(
        response.get_header("content-type"),
        "text/csv; charset=utf-8"
    );
    let rows = parse_csv(&response.text);
    assert_fields(
        &rows[0],
        &json!({"line": "2", "species": "'=1+1", "actual": "200", "error": ""}),
    );
    assert_near(&rows[0]["predicted"], 200.0, 1e-9);
    assert!(rows[3]["predicted"] == "" && rows[3]["error"] != "");
}

#[test]
fn matches_row_wise_residuals_on_rows_with_equal_inputs() {
    let mut rows = parse_csv(&simulate_csv(3000, 2, 1));
    for (index, row) in rows.iter_mut().enumerate() {
        // Most rows have IVs below the minimum of a lucky Pokémon, and are then rejected.
        row["lucky"] = json!(index % 50 == 0);
    }
    let path = "/models/game/evaluate?residuals=true";
    let evaluation = TestApp::start_default()
        .send_post(path, json!({"data": rows}))
        .assert_json(200);
    let (rejected, scored): (Vec<_>, Vec<_>) = as_array(&evaluation["residuals"])
        .iter()
        .partition(|row| row.get("error").is_some());
    let error_sum: f64 = scored
        .iter()
        .map(|row| (as_f64(&row["actual"]) - as_f64(&row["predicted"])).abs())
        .sum();
    assert_near(
        &evaluation["errors"]["mae"],
        error_sum / scored.len() as f64,
        1e-9,
    );
    assert_eq!(evaluation["rows"]["refused"], rejected.len());
    let warnings = filter_warnings(&evaluation, "refused_row");
    assert!((0..10).all(|index| warnings[index]["line"] == rejected[index]["line"]));
}

#[test]
fn scores_default_regression_with_rows_that_game_predicts() {
    let app = TestApp::start_default();
    let model = app.train_model("preset=species&name=m&activate=true", TRAINING_CSV);
    let csv = "species,cp,level,cp_new\nPidgey,388,,700\nRattata,350,20,860\n";
    let evaluate = |path| app.send_post(path, csv).assert_json(200);
    let evaluation = evaluate("/models/default/evaluate?residuals=true");
    assert_eq!(
        evaluation["rows"],
        json!({"used": 2, "skipped": 0, "refused": 0})
    );
    let (residuals, predictions) = (
        as_array(&evaluation["residuals"]),
        app.predict_rows("", csv),
    );
    assert_eq!(
        collect_field(residuals, "model"),
        json!([model["id"], "game"])
    );
    for (residual, prediction) in residuals.iter().zip(&predictions) {
        assert_near(
            &residual["predicted"],
            as_f64(&prediction["predicted_cp"]),
            0.5,
        );
        for key in ["low", "high"] {
            assert_near(&residual[key], as_f64(&prediction[key]), 0.0);
        }
    }
    assert_eq!(
        evaluate("/models/game/evaluate?compare=default")["comparison"]["rows"],
        2
    );
    assert_eq!(evaluate("/models/m/evaluate")["rows"]["refused"], 1);
}
