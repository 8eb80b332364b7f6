//! Export, import, `evocp copy`, and the documented backup commands.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::harness::*;

const BOX_CSV: &str = "species,cp,hp,weight,height,x,team
Pidgey,388,,,,1.5,red
Pidgey,150,40,2,0.3,-3,blue
Weedle,120,50,3,0.3,1e6,red
Eevee,612,,6,0.3,0,green
";

/// Trains one model of each kind on a few rows, and makes `species` the default.
fn train_every_kind(app: &TestApp) {
    let csv = simulate_csv(30, 3, 1);
    for preset in ["degrees", "species", "full-ridge"] {
        app.train_model(&format!("name={preset}&preset={preset}"), &csv);
    }
    // Weedle contradicts the formula, so this model also has a correction.
    let rebalanced = (1..=12).map(|n| format!("Weedle,{},{}\n", 20 * n, 30 * n + n % 3));
    let rows = "species,cp,cp_new\nPidgey,388,682\nPidgey,194,341\nPidgey,291,512\n".to_owned();
    app.train_model(
        "name=calibrated&preset=calibrated",
        rows + &rebalanced.collect::<String>(),
    );
    let descent = json!({"solver": {"method": "adagrad", "iterations": 20}});
    (app.post_training("name=descent&preset=linear", &csv, &descent)).assert_json(201);
    let other_target = json!({"target": "y", "group_by": ["team"], "per_group": {"x": 1}});
    let csv = "team,x,y\nred,1,0.1\nred,2,0.22\nred,3,0.3\nblue,1,7\nblue,2,5\nblue,4,0.5\n";
    (app.post_training("name=Flabébé", csv, &other_target)).assert_json(201);
    app.send_post("/models/species/activate", "")
        .assert_json(200);
}

/// Returns the ids of the stored models, oldest first.
fn list_ids(app: &TestApp) -> Vec<String> {
    let list = app.send_get("/models").assert_json(200);
    let fits = as_array(&list["models"])
        .iter()
        .filter(|model| model["kind"] == "fit");
    fits.rev()
        .map(|model| as_str(&model["id"]).to_owned())
        .collect()
}

/// Returns the body of every response about the stored models, by path.
fn record_responses(app: &TestApp) -> BTreeMap<String, String> {
    let mut paths = vec!["/models".to_owned()];
    let mut responses = BTreeMap::new();
    for id in list_ids(app) {
        let model = app.send_get(&format!("/models/{id}")).assert_json(200);
        paths.extend([format!("/models/{id}"), format!("/models/{id}/export")]);
        let plots = as_array(&model["plots"]).iter();
        paths.extend(plots.map(|plot| format!("/models/{id}/plots/{}.svg", as_str(plot))));
        let path = format!("/predict?model={id}");
        let response = app.send_post(&path, BOX_CSV);
        assert!(
            parse_csv(&response.text)
                .iter()
                .any(|row| row["error"] == ""),
            "{response:?}"
        );
        responses.insert(path, response.text);
    }
    for path in paths {
        let response = app.send_get(&path);
        assert_eq!(response.status, 200, "{path}: {}", response.text);
        responses.insert(path, response.text);
    }
    responses
}

#[track_caller]
fn assert_same_responses(app: &TestApp, expected: &BTreeMap<String, String>) {
    let actual = record_responses(app);
    assert!(actual.keys().eq(expected.keys()));
    for (path, body) in actual {
        assert!(body == expected[&path], "{path}: {body}");
    }
}

fn export_model(app: &TestApp, reference: &str) -> Value {
    (app.send_get(&format!("/models/{reference}/export"))).assert_json(200)
}

/// An empty database on the server `EVOCP_TEST_POSTGRES`, which is dropped with this.
pub struct PostgresDatabase {
    name: String,
}

impl PostgresDatabase {
    pub fn create_empty() -> Self {
        let name = format!("evocp_test_{}", uuid::Uuid::new_v4().simple());
        Self::run_psql(&format!("CREATE DATABASE {name}"));
        Self { name }
    }

    fn get_server_url() -> String {
        std::env::var("EVOCP_TEST_POSTGRES").expect("EVOCP_TEST_POSTGRES is set")
    }

    fn run_psql(sql: &str) {
        let output = Command::new("psql")
            .args([&Self::get_server_url(), "-c", sql])
            .output();
        assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    }

    pub fn to_url(&self) -> String {
        let mut url: reqwest::Url = Self::get_server_url().parse().unwrap();
        url.set_path(&self.name);
        url.into()
    }
}

impl Drop for PostgresDatabase {
    fn drop(&mut self) {
        Self::run_psql(&format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

fn start_server(database_url: &str) -> TestApp {
    (TestEnvironment::new().with_env("EVOCP_DATABASE_URL", database_url)).start_server()
}

/// Runs the line of `docs/storage.md` that starts with `prefix`, in the directory of `app`.
fn run_documented_command(app: &TestApp, prefix: &str, database_url: &str) {
    let mut lines = include_str!("../../docs/storage.md").lines();
    let command = lines.find(|line| line.starts_with(prefix)).expect(prefix);
    let binary_directory = Path::new(env!("CARGO_BIN_EXE_evocp")).parent().unwrap();
    let path = format!(
        "{}:{}",
        binary_directory.display(),
        std::env::var("PATH").unwrap()
    );
    let output = Command::new("sh")
        .args(["-c", command])
        .env_clear()
        .envs([("PATH", &*path), ("EVOCP_DATABASE_URL", database_url)])
        .current_dir(app.environment.get_path(""))
        .output();
    assert!(
        output.as_ref().unwrap().status.success(),
        "{command}: {output:?}"
    );
}

/// Imports models into one empty database, and restores a backup into another.
fn assert_transfers_every_kind(import_url: &str, restore_url: &str) {
    let source = TestApp::start_default();
    train_every_kind(&source);
    let expected = record_responses(&source);
    for plot in evocp::plot::Plot::ALL {
        assert!(
            expected
                .keys()
                .any(|path| path.ends_with(&format!("/{plot}.svg"))),
            "{plot}"
        );
    }

    let imported = start_server(import_url);
    for id in list_ids(&source) {
        let response =
            imported.send_post("/models/import", &expected[&format!("/models/{id}/export")]);
        assert_eq!(
            response.get_header("location"),
            format!("/models/{id}"),
            "{}",
            response.text
        );
        assert_fields(
            &response.assert_json(201),
            &json!({"id": id, "is_default": false}),
        );
    }
    imported
        .send_post("/models/species/activate", "")
        .assert_json(200);
    assert_same_responses(&imported.restart_server(), &expected);

    run_documented_command(&source, "evocp copy --to sqlite", "sqlite://evocp.db");
    source.train_model("name=later&activate=true&preset=linear", TRAINING_CSV);
    run_documented_command(&source, "evocp copy --database-url", restore_url);
    assert_same_responses(&start_server(restore_url), &expected);
}

#[test]
#[cfg(unix)]
fn transfers_every_kind_to_sqlite() {
    let directory = tempfile::tempdir().unwrap();
    let [import_url, restore_url] = ["imported", "restored"]
        .map(|name| format!("sqlite://{}/{name}.db", directory.path().display()));
    assert_transfers_every_kind(&import_url, &restore_url);
}

#[test]
#[ignore = "needs EVOCP_TEST_POSTGRES and psql"]
fn transfers_every_kind_to_postgres() {
    let [imported, restored] = [(); 2].map(|()| PostgresDatabase::create_empty());
    assert_transfers_every_kind(&imported.to_url(), &restored.to_url());
}

#[test]
#[ignore = "needs EVOCP_TEST_POSTGRES, psql, pg_dump and pg_restore"]
fn restores_pg_dump_into_empty_and_running_database() {
    let [original, empty] = [(); 2].map(|()| PostgresDatabase::create_empty());
    let app = start_server(&original.to_url());
    app.train_model("activate=true&preset=species", TRAINING_CSV);
    let expected = record_responses(&app);
    run_documented_command(&app, "pg_dump", &original.to_url());
    app.train_model("activate=true&preset=linear", TRAINING_CSV);

    run_documented_command(&app, "pg_restore", &empty.to_url());
    assert_same_responses(&start_server(&empty.to_url()), &expected);
    run_documented_command(&app, "pg_restore", &original.to_url());
    poll_until(|| (app.count_stored_models() == 1).then_some(())).unwrap();
    assert_same_responses(&app, &expected);
}

#[test]
fn transfers_models_of_first_storage_format() {
    let environment = TestEnvironment::new();
    let fixture = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/fixtures/format-1.sqlite"
    );
    std::fs::copy(fixture, environment.get_path("evocp.db")).unwrap();
    let (source, destination) = (environment.start_server(), TestApp::start_default());
    for id in list_ids(&source) {
        let document = export_model(&source, &id);
        assert_eq!(document["format"], 1);
        let mut expected = source
            .send_post("/models/import", &document)
            .assert_json(200);
        expected["is_default"] = false.into();
        assert_eq!(
            destination
                .send_post("/models/import", &document)
                .assert_json(201),
            expected
        );
        let [original, imported] = [&source, &destination]
            .map(|app| app.send_post(&format!("/predict?model={id}"), BOX_CSV).text);
        assert_eq!(original, imported);
    }
    assert!(destination.count_stored_models() > 1);
}

#[test]
fn imports_idempotently_and_rejects_other_model_with_same_id() {
    let app = TestApp::start_default();
    let model = app.train_model("preset=species&name=july&activate=true", TRAINING_CSV);
    let mut document = export_model(&app, "july");
    let response = app.send_post("/models/import", format!("{document:#}"));
    let imported = merge_objects(response.assert_json(200), &json!({"activated": true}));
    assert_eq!(imported, model);

    app.train_model("preset=linear&name=other&activate=true", TRAINING_CSV);
    document = merge_objects(export_model(&app, "other"), &json!({"id": document["id"]}));
    app.send_post("/models/import", &document)
        .assert_problem(409, "model_id_conflict");

    // The predictor of the deleted model must not be served for the new one.
    let id = as_str(&model["id"]);
    let predict = |model| {
        app.post_prediction(
            &format!("model={model}"),
            json!({"species": "Weedle", "cp": 100}),
        )
        .assert_json(200)["raw"]
            .clone()
    };
    assert_ne!(predict(id), predict("default"));
    assert_eq!(app.send_delete("/models/july").status, 204);
    app.send_post("/models/import", &document).assert_json(201);
    assert_eq!(predict(id), predict("default"));
    app.send_get("/models/game/export")
        .assert_problem(409, "model_is_built_in");
}

#[test]
fn rejects_invalid_document_with_its_field() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__IMPORT_BYTES", 50_000)
        .start_server();
    let model = app.train_model("preset=species", TRAINING_CSV);
    let document = export_model(&app, as_str(&model["id"]));
    let import = |body: String| app.send_post("/models/import", body);
    for (parent, key, value, field) in [
        ("", "type", json!("other"), "type"),
        ("", "format", json!(999), "format"),
        ("", "id", json!("game"), "id"),
        ("", "name", json!("default"), "name"),
        ("", "created_at", json!("x".repeat(10_000)), "created_at"),
        ("", "extra", json!(1), "extra"),
        ("/summary/rows", "extra", json!(1), "summary.rows.extra"),
        ("/predictor/fit", "extra", json!(1), "predictor.fit.extra"),
        ("/summary", "groups", json!(-1), "summary.groups"),
    ] {
        let mut document = document.clone();
        document.pointer_mut(parent).unwrap()[key] = value;
        let response = import(document.to_string());
        assert_eq!(
            response.assert_problem(422, "invalid_model")["field"],
            field
        );
        assert!(response.text.len() < 1000, "{}", response.text);
    }
    import(model.to_string()).assert_problem(422, "invalid_model");
    import(format!("{document}{document}")).assert_problem(400, "invalid_json");
    import(TRAINING_CSV.to_owned()).assert_problem(400, "invalid_json");
    let dense = merge_objects(document.clone(), &json!({"summary": vec![0; 4000]}));
    let problem = import(dense.to_string()).assert_problem(413, "too_large");
    assert_eq!(problem["params"]["reason"], "model_values");
    import(" ".repeat(50_001)).assert_problem(413, "too_large");
    assert_eq!(app.count_stored_models(), 1);
}

#[test]
fn rejects_oversized_warnings_before_parsing_them() {
    let app = TestApp::start_default();
    app.train_model("preset=linear&name=july", TRAINING_CSV);
    let mut document = export_model(&app, "july");
    document["report"]["details"]["warnings"] =
        json!([{"params": {"a": vec![json!({"": 0}); 160_000]}}]);
    let problem = app
        .send_post("/models/import", document)
        .assert_problem(422, "invalid_model");
    assert_eq!(problem["field"], "report.details.warnings");
}

/// Replaces one value under `value`. Each level picks one child, so small parts are mutated as often
/// as large ones.
fn mutate_value(value: &mut Value, rng: &mut ChaCha8Rng) {
    let mut children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && rng.random_bool(0.85) {
        let index = rng.random_range(0..children.len());
        return mutate_value(children.swap_remove(index), rng);
    }
    let replacements = match &*value {
        Value::Number(number) if number.is_f64() => {
            json!([0, -1, 1e308, -1e308, 5e-324, 1e150, null])
        }
        Value::Number(_) => json!([0, 1, 3, 64, u32::MAX, u64::MAX]),
        Value::String(_) => json!([
            "",
            "cp",
            "cp_new",
            "species",
            "pidgey",
            "\0</svg>",
            "é".repeat(2000)
        ]),
        Value::Array(items) => {
            let (doubled, reversed): (_, Vec<_>) =
                ([&items[..]; 2].concat(), items.iter().rev().collect());
            json!([[], items.get(1..), doubled, reversed])
        }
        _ => json!([null, true, false, {}]),
    };
    *value = as_array(&replacements).choose(rng).unwrap().clone();
}

#[test]
fn rejects_or_safely_serves_mutated_documents() {
    let app = TestApp::start_default();
    train_every_kind(&app);
    let documents: Vec<_> = list_ids(&app)
        .iter()
        .map(|id| export_model(&app, id))
        .collect();
    let mutation_count =
        std::env::var("EVOCP_TEST_MUTATIONS").map_or(300, |text| text.parse().unwrap());
    let (mut rng, mut accepted_count) = (ChaCha8Rng::seed_from_u64(1), 0);
    for (index, document) in documents.iter().cycle().take(mutation_count).enumerate() {
        let (mut document, id) = (document.clone(), format!("{index:016x}"));
        document["id"] = id.as_str().into();
        let part = *["summary", "predictor", "predictor", "predictor", "report"]
            .choose(&mut rng)
            .unwrap();
        mutate_value(&mut document[part], &mut rng);
        let response = app.send_post("/models/import", &document);
        if response.status != 201 {
            response.assert_problem(422, "invalid_model");
            continue;
        }
        accepted_count += 1;
        let request =
            app.build_authorized_request(reqwest::Method::POST, &format!("/predict?model={id}"));
        let response = request
            .header("accept", "application/json")
            .body(BOX_CSV)
            .send_request();
        assert!(
            [200, 422].contains(&response.status),
            "{response:?}: {document}"
        );
        // serde_json writes a non-finite number as null.
        for row in response
            .assert_json(response.status)
            .as_array()
            .into_iter()
            .flatten()
        {
            let has_null = ["predicted_cp", "raw", "low", "high"]
                .iter()
                .any(|key| row.get(key) == Some(&Value::Null));
            assert!(!has_null, "{row}: {document}");
        }
        let model = app.send_get(&format!("/models/{id}")).assert_json(200);
        if let Some(plot) = as_array(&model["plots"]).choose(&mut rng) {
            let svg = app
                .send_get(&format!("/models/{id}/plots/{}.svg", as_str(plot)))
                .text;
            assert!(
                roxmltree::Document::parse(&svg).is_ok() && !svg.contains("NaN"),
                "{svg}: {document}"
            );
        }
    }
    assert!(
        (mutation_count / 10..mutation_count * 9 / 10).contains(&accepted_count),
        "{accepted_count}"
    );
}

#[test]
fn reports_copy_errors_without_password() {
    let environment = TestEnvironment::new();
    let copy = |url| {
        let output = environment.run_command(&["copy", "--to", url]);
        (
            output.status.success(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (is_success, error) = copy("sqlite://backup.db");
    assert!(!is_success && error.contains("evocp.db"), "{error}");
    assert_eq!(environment.get_path("").read_dir().unwrap().count(), 0);
    let (is_success, error) = copy("postgres://me:hunter2@db.invalid/evocp?ssl_mode=require");
    assert!(
        !is_success && error.contains("ssl_mode") && !error.contains("hunter2"),
        "{error}"
    );

    environment
        .start_server()
        .train_model("preset=linear", TRAINING_CSV);
    assert!(copy("sqlite://backup.db").0);
    for url in ["sqlite://backup.db", "sqlite://evocp.db"] {
        let (is_success, error) = copy(url);
        assert!(!is_success && error.contains("empty"), "{error}");
    }
}
