//! Databases that were written by each stored format, and backups.

use std::path::{Path, PathBuf};
use std::{env, fs};

use approx::relative_eq;
use evocp::store::STORAGE_FORMAT;
use serde_json::{Value, json};

use super::support::{build_csv, fetch_multiplier, list_fits, query_sqlite, train_multiplier};
use crate::harness::{TestApp, TestEnvironment, as_f64, as_str, simulate_csv};

const PLOTS: [&str; 6] = [
    "fit",
    "residuals",
    "candidates",
    "lambda",
    "descent",
    "prior",
];
const OBSERVATIONS_CSV: &str = "id,observed_at,reporter,species,cp,cp_new,hp,ancestor\n\
    1,2020-01-01,ash,Pidgey,388,682,,\n\
    2,2020-01-02,,Newmon,100,200,40,no\n";

#[test]
fn opens_database_of_every_format() {
    if env::var_os("EVOCP_TEST_WRITE_FIXTURE").is_some() {
        write_fixture();
    }
    for format in 1..=STORAGE_FORMAT {
        let (database, snapshot) = get_fixture_paths(format);
        let environment = TestEnvironment::new();
        fs::copy(database, environment.get_path("evocp.db"))
            .expect("a fixture; see tests/fixtures");
        let app = environment.start_server();
        let expected = serde_json::from_slice(&fs::read(snapshot).unwrap()).unwrap();
        assert_preserved(&expected, &snapshot_models(&app), "");
        let receipt = app.send_post("/observations", OBSERVATIONS_CSV);
        // Earlier formats have no observations.
        let key = if format < 3 { "stored" } else { "duplicates" };
        assert_eq!(receipt.assert_json(200)[key], 2);
        let page = app.send_get("/observations").assert_json(200);
        let expected = json!([
            {"id": "1", "observed_at": "2020-01-01T00:00:00Z", "reporter": "ash", "species": "Pidgey", "cp": 388, "cp_new": 682},
            {"id": "2", "observed_at": "2020-01-02T00:00:00Z", "species": "Newmon", "cp": 100, "cp_new": 200, "hp": 40, "ancestor": "no"},
        ]);
        assert_eq!(page["observations"], expected);
        train_multiplier(&app, "activate=true", 2);
        assert_eq!(app.send_delete("/models/branches").status, 204);
    }
}

#[test]
fn converts_regression_of_format_2_calibrated_model() {
    let (environment, (database, _)) = (TestEnvironment::new(), get_fixture_paths(2));
    fs::copy(database, environment.get_path("evocp.db")).unwrap();
    let (stored, imported) = (environment.start_server(), TestApp::start_default());
    let document = stored
        .send_get("/models/calibrated/export")
        .assert_json(200);
    imported
        .send_post("/models/import", document)
        .assert_json(201);
    // The CP, and the estimate and range that the release of format 2 gives for it.
    for (cp, estimate, low, high) in [
        (100, 243, 240.0, 245.0),
        (250, 607, 604.0, 610.0),
        (380, 922, 920.0, 925.0),
    ] {
        for app in [&stored, &imported] {
            let request = json!({"species": "Dratini", "cp": cp});
            let prediction = app
                .post_prediction("model=calibrated", request)
                .assert_json(200);
            assert_eq!(prediction["predicted_cp"], estimate);
            assert!((0.98 * low..=low).contains(&as_f64(&prediction["low"])));
            assert!((high..=1.02 * high).contains(&as_f64(&prediction["high"])));
        }
    }
}

#[test]
fn copies_database_before_its_migration() {
    let (environment, (database, _)) = (TestEnvironment::new(), get_fixture_paths(1));
    fs::copy(database, environment.get_path("evocp.db")).unwrap();
    let output = environment.run_command(&["copy", "--to", "sqlite://copy.db"]);
    assert!(output.status.success(), "{output:?}");
    let original = snapshot_models(&environment.start_server());
    let copy = environment.with_env("EVOCP_DATABASE_URL", "sqlite://copy.db");
    assert_eq!(snapshot_models(&copy.start_server()), original);
}

#[test]
fn restores_backup_of_running_service() {
    let (app, restored) = (TestApp::start_default(), TestEnvironment::new());
    train_multiplier(&app, "activate=true", 2);
    let backup = format!("VACUUM INTO '{}'", restored.get_path("evocp.db").display());
    query_sqlite(&app.environment.get_path("evocp.db"), &backup);
    let before = snapshot_models(&app);
    train_multiplier(&app, "activate=true", 3);

    let restored = restored.start_server();
    assert_eq!(snapshot_models(&restored), before);
    assert_eq!(fetch_multiplier(&restored, "default"), 2);
}

fn get_fixture_paths(format: i64) -> (PathBuf, PathBuf) {
    let stem =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/format-{format}"));
    (stem.with_extension("sqlite"), stem.with_extension("json"))
}

/// For each trained model: its entry, its report, two predictions, and which plots it has.
fn snapshot_models(app: &TestApp) -> Value {
    let snapshot_model = |entry: Value| {
        let id = as_str(&entry["id"]).to_owned();
        let predictions = ["Pidgey", "Eevee"].map(|species| {
            let request = json!({"species": species, "cp": 200, "hp": 60, "weight": 2, "height": 0.3, "team": "red"});
            let response = app.send_post(&format!("/predict?model={id}"), request);
            let prediction = response.assert_json(response.status);
            json!({"status": response.status, "raw": prediction["raw"], "low": prediction["low"], "high": prediction["high"]})
        });
        assert!(
            predictions.iter().any(|item| item["status"] == 200),
            "{entry}"
        );
        let plots = PLOTS.into_iter().filter_map(|plot| {
            let response = app.send_get(&format!("/models/{id}/plots/{plot}.svg"));
            (response.status != 404).then(|| {
                assert!(
                    roxmltree::Document::parse(&response.text).is_ok(),
                    "{}",
                    response.text
                );
                (plot.to_owned(), Value::from(response.status))
            })
        });
        let model = app.send_get(&format!("/models/{id}")).assert_json(200);
        json!({"entry": entry, "whole": model, "predictions": predictions, "plots": Value::from_iter(plots)})
    };
    list_fits(app).into_iter().map(snapshot_model).collect()
}

/// A later release may add keys to a response, and round differently.
fn assert_preserved(expected: &Value, actual: &Value, path: &str) {
    match (expected, actual) {
        (Value::Object(expected), Value::Object(_)) => {
            for (key, expected) in expected {
                assert_preserved(expected, &actual[key], &format!("{path}/{key}"));
            }
        }
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            for (index, (expected, actual)) in expected.iter().zip(actual).enumerate() {
                assert_preserved(expected, actual, &format!("{path}/{index}"));
            }
        }
        _ => match expected.as_f64().zip(actual.as_f64()) {
            Some((expected, actual)) => assert!(
                relative_eq!(expected, actual, max_relative = 1e-9),
                "{path}: {expected}, {actual}"
            ),
            None => assert_eq!(expected, actual, "{path}"),
        },
    }
}

fn write_fixture() {
    let app = TestApp::start_default();
    let sample = include_str!("../../../data/simulated-sample.csv");
    let train_model = |query: &str, body: &str| {
        app.send_post(&format!("/train?{query}"), body)
            .assert_json(201)
    };
    train_model("", sample);
    train_model("name=july&preset=degrees", sample);
    train_model("name=july&preset=full-ridge&activate=true", sample);
    let branches = build_csv("Mon,cp,cp_new,evolves_to", 9, |row| {
        let (branch, multiplier) = [("Vaporeon", 29), ("Jolteon", 27), ("Flareon", 28)][row % 3];
        let cp = 100 + 37 * row;
        format!("Eevee,{cp},{},{branch}", cp * multiplier / 10)
    });
    train_model(
        "name=branches&preset=species&columns=species:Mon",
        &branches,
    );

    let build_row = |row: usize| {
        let team = ["red", "blue"][row % 2];
        json!({"team": team, "cp": 50 + 30 * row, "hp": 20 + row * row, "cp_new": 90 + 55 * row + row % 3})
    };
    let (data, test): (Value, Value) = (
        (0..10).map(build_row).collect(),
        (10..13).map(build_row).collect(),
    );
    for (name, spec) in [
        (
            "descent",
            json!({"shared": {"cp": 1}, "solver": {"method": "adagrad", "iterations": 30}}),
        ),
        (
            "teams",
            json!({"target": "hp", "group_by": ["team"], "per_group": {"cp": 2}}),
        ),
    ] {
        train_model(
            &format!("name={name}"),
            &json!({"data": data, "test": test, "spec": spec}).to_string(),
        );
    }
    let rebalanced = build_csv("", 5, |row| {
        format!("dratini,{},,,,{}", 100 + 70 * row, 240 + 171 * row)
    });
    let typo = "pidgey,200,,,,3650";
    train_model(
        "name=calibrated&file_name=log.csv",
        &format!("{sample}{typo}{rebalanced}"),
    );
    let corrected = build_csv("species,cp,cp_new", 6, |row| {
        format!("Pidgey,{},{}", 200 + 40 * row, 470 + 94 * row)
    });
    train_model("name=corrected&preset=calibrated", &corrected);
    train_model("name=deleted", &simulate_csv(20, 8, 0));
    assert_eq!(app.send_delete("/models/deleted").status, 204);
    app.send_post("/observations", OBSERVATIONS_CSV)
        .assert_json(200);

    let (database, snapshot) = get_fixture_paths(STORAGE_FORMAT);
    // There is none yet for a new format.
    _ = fs::remove_file(&database);
    query_sqlite(
        &app.environment.get_path("evocp.db"),
        &format!("VACUUM INTO '{}'", database.display()),
    );
    fs::write(snapshot, format!("{}\n", snapshot_models(&app))).unwrap();
}
