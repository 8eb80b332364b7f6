//! Replacing the game tables at run time.

use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::scope;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use reqwest::Method;
use serde_json::{Value, json};

use super::replicas::{PostgresCluster, start_replicas};
use super::support::{fetch_multiplier, query_sqlite, train_multiplier};
use crate::harness::*;

const PIDGEOT_ATTACK: u64 = 166;
pub const EDITED_ATTACK: u64 = 200;

fn read_data_table(name: &str) -> Vec<std::collections::HashMap<String, String>> {
    let path = format!("{}/data/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    let reader = csv::Reader::from_path(path).unwrap();
    reader.into_deserialize().map(Result::unwrap).collect()
}

/// Returns a game master with the default forms of `data/`, and the evolutions of Pidgey.
pub fn build_game_master(pidgeot_attack: u64) -> Vec<u8> {
    let species = read_data_table("species");
    let default_forms = species.iter().filter(|row| row["form"].is_empty());
    let mut templates: Vec<_> = default_forms
        .map(|row| {
            let parse_number = |column: &str| row[column].parse::<f64>().unwrap();
            let parse_integer = |column: &str| parse_number(column) as u64;
            let [id, family] = ["id", "family"].map(|it| row[it].to_uppercase().replace('-', "_"));
            let branches = match &*id {
                "PIDGEY" => json!([{"evolution": "PIDGEOTTO", "candyCost": 12}]),
                "PIDGEOTTO" => json!([{"evolution": "PIDGEOT", "candyCost": 50}]),
                _ => json!([]),
            };
            let settings = json!({
                "pokemonId": id,
                "type": "POKEMON_TYPE_NORMAL",
                "familyId": format!("FAMILY_{family}"),
                "pokedexWeightKg": parse_number("weight"),
                "pokedexHeightM": parse_number("height"),
                "evolutionBranch": branches,
                "stats": {
                    "baseAttack": parse_integer("attack"),
                    "baseDefense": parse_integer("defense"),
                    "baseStamina": parse_integer("stamina"),
                },
            });
            let template_id = format!("V{:04}_POKEMON_{id}", parse_integer("dex"));
            json!({"templateId": template_id, "data": {"templateId": template_id, "pokemonSettings": settings}})
        })
        .collect();
    edit_attack(&mut templates, pidgeot_attack);
    templates.splice(..0, build_level_templates());
    serde_json::to_vec(&templates).unwrap()
}

fn build_level_templates() -> [Value; 2] {
    let read_whole_levels = |table, column: &str| -> Vec<Value> {
        let rows = read_data_table(table).into_iter().step_by(2);
        rows.filter_map(|row| row[column].parse().ok()).collect()
    };
    let upgrades = json!({
        "stardustCost": read_whole_levels("levels", "stardust"),
        "candyCost": read_whole_levels("power-ups", "candy"),
        "xlCandyCost": read_whole_levels("power-ups", "xl_candy")[39..],
        "shadowStardustMultiplier": 1.2,
        "shadowCandyMultiplier": 1.2,
        "purifiedStardustMultiplier": 0.9,
        "purifiedCandyMultiplier": 0.9,
        "maxNormalUpgradeLevel": 50,
    });
    let levels = json!({"cpMultiplier": read_whole_levels("levels", "multiplier")});
    [
        json!({"templateId": "POKEMON_UPGRADE_SETTINGS", "data": {"pokemonUpgrades": upgrades}}),
        json!({"templateId": "PLAYER_LEVEL_SETTINGS", "data": {"playerLevel": levels}}),
    ]
}

fn edit_attack(templates: &mut [Value], pidgeot_attack: u64) {
    for template in templates {
        if template["data"]["pokemonSettings"]["pokemonId"] == "PIDGEOT" {
            template["data"]["pokemonSettings"]["stats"]["baseAttack"] = pidgeot_attack.into();
        }
    }
}

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn put_tables(app: &TestApp, query: &str, body: impl Into<Vec<u8>>) -> TestResponse {
    let request = app.build_authorized_request(Method::PUT, &format!("/tables?{query}"));
    request.body(body.into()).send_request()
}

fn fetch_tables(app: &TestApp) -> Value {
    app.send_get("/tables").assert_json(200)
}

/// Returns responses that each depend on the attack of Pidgeot.
fn fetch_dependent_values(app: &TestApp) -> Vec<Value> {
    let pidgey = json!({"species": "Pidgey", "cp": 388, "evolves_to": "Pidgeot"});
    let pidgeotto = build_max_iv_request("Pidgeotto", 682);
    let predict = |query, body: &Value| app.post_prediction(query, body).assert_json(200);
    let plan = json!({"box": [pidgeotto], "candy": {"pidgey": 50}});
    let fetch_etag = |path| Value::from(app.send_get(path).get_header("etag"));
    vec![
        predict("", &pidgey)["predicted_cp"].take(),
        predict("model=game", &pidgey)["predicted_cp"].take(),
        predict("", &pidgeotto)["predicted_cp"].take(),
        predict("leagues=great", &pidgeotto)["evolutions"][0]["leagues"].take(),
        app.send_post("/plan", plan).assert_json(200),
        app.send_get("/health").assert_json(200),
        fetch_etag("/species"),
        fetch_etag("/species/pidgeot"),
        fetch_etag("/models"),
    ]
}

#[track_caller]
fn assert_all_differ(before: &[Value], after: &[Value]) {
    for (index, (before, after)) in before.iter().zip(after).enumerate() {
        assert_ne!(before, after, "value {index}");
    }
}

#[test]
fn applies_upload_until_deleted_across_restart_and_copy() {
    let app = TestApp::start_default();
    let regression_id = train_multiplier(&app, "", 3);
    app.train_model("preset=calibrated&activate=true", simulate_csv(200, 4, 1));
    let (built_in, original) = (fetch_tables(&app), fetch_dependent_values(&app));
    assert_eq!(built_in["source"], "built-in");

    // These tables lack most forms, so species indices differ from the built-in ones.
    put_tables(&app, "", build_game_master(PIDGEOT_ATTACK)).assert_json(200);
    let unedited = fetch_dependent_values(&app);
    assert_eq!(unedited[..5], original[..5]);

    let body = compress_gzip(&build_game_master(EDITED_ATTACK));
    let mut preview = put_tables(&app, "dry_run=true", body.clone()).assert_json(200);
    let expected_changes = json!([{"species": "pidgeot", "evolves_to": null, "field": "attack",
        "before": PIDGEOT_ATTACK, "after": EDITED_ATTACK}]);
    assert_eq!(preview["changes"].take(), expected_changes);
    assert_eq!(fetch_dependent_values(&app), unedited);

    let upload = put_tables(&app, "", body).assert_json(200);
    assert_eq!(upload["changes"], expected_changes);
    let (uploaded, edited) = (fetch_tables(&app), fetch_dependent_values(&app));
    assert_eq!(uploaded["source"], "uploaded");
    assert_eq!(uploaded["version"], preview["version"]);
    assert_eq!(uploaded["updated_at"], upload["updated_at"]);
    assert_all_differ(&unedited, &edited);
    // floor(215 × √169 × √210 × 0.5974² / 10)
    assert_eq!(edited[2], 1445);
    assert_eq!(fetch_multiplier(&app, &regression_id), 3);

    let app = app.restart_server();
    assert_eq!(fetch_dependent_values(&app), edited);
    let output = (app.environment).run_command(&["copy", "--to", "sqlite://copy.db"]);
    assert!(output.status.success(), "{output:?}");

    assert_eq!(app.send_delete("/tables").status, 204);
    assert_eq!(fetch_tables(&app), built_in);
    assert_eq!(fetch_dependent_values(&app), original);
    let environment = app.environment.clone();
    let copy = environment.with_env("EVOCP_DATABASE_URL", "sqlite://copy.db");
    assert_eq!(fetch_tables(&copy.start_server()), uploaded);
}

#[test]
fn rejects_invalid_or_oversized_upload_without_change() {
    let app = TestApp::start_default();
    let built_in = fetch_tables(&app);
    let templates: Vec<Value> = serde_json::from_slice(&build_game_master(EDITED_ATTACK)).unwrap();
    let few_species = serde_json::to_vec(&templates[..151]).unwrap();
    let truncated = compress_gzip(&few_species)[..100].to_vec();
    for body in [
        b"".into(),
        b"{}".into(),
        b"[]".into(),
        few_species,
        truncated,
    ] {
        put_tables(&app, "", body).assert_problem(422, "invalid_game_master");
    }
    // 65 gzip members of 1 MiB each.
    put_tables(&app, "", compress_gzip(&vec![b' '; 1 << 20]).repeat(65))
        .assert_problem(413, "too_large");
    assert_eq!(fetch_tables(&app), built_in);
}

#[test]
fn keeps_but_ignores_outdated_or_unloadable_upload() {
    let mut app = TestApp::start_default();
    let (database, built_in) = (app.environment.get_path("evocp.db"), fetch_tables(&app));
    put_tables(&app, "", build_game_master(EDITED_ATTACK)).assert_json(200);
    let files = query_sqlite(&database, "SELECT files FROM game_tables").remove(0);
    for (updated_at, files, reason) in [
        (
            "2020-01-01T00:00:00Z",
            &*files,
            "the built-in tables are newer",
        ),
        ("2999-01-01T00:00:00Z", "0", "invalid type"),
    ] {
        let record = evocp::store::TablesRecord::new(updated_at.parse().unwrap(), files.into());
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let url = format!("sqlite://{}", database.display()).parse().unwrap();
            let store = evocp::store::Store::open(&url, TIMEOUT).await.unwrap();
            store.write_tables(&record).await.unwrap();
        });
        app = app.restart_server();
        app.process.wait_for_log(reason);
        assert_eq!(fetch_tables(&app), built_in);
        assert_eq!(
            query_sqlite(&database, "SELECT files FROM game_tables"),
            [files]
        );
    }
}

#[test]
fn swaps_tables_on_two_processes_under_load() {
    assert_replicas_follow_upload(&TestEnvironment::new(), build_game_master(EDITED_ATTACK));
}

#[test]
#[ignore = "needs PostgreSQL's server programs and EVOCP_TEST_REFERENCE"]
fn swaps_reference_tables_on_two_postgresql_replicas_under_load() {
    let directory = std::env::var("EVOCP_TEST_REFERENCE").unwrap();
    let file = std::fs::File::open(format!("{directory}/game/game-master-2026-12-29.json.gz"));
    let mut json = Vec::new();
    GzDecoder::new(file.unwrap())
        .read_to_end(&mut json)
        .unwrap();
    let mut templates: Vec<Value> = serde_json::from_slice(&json).unwrap();
    edit_attack(&mut templates, EDITED_ATTACK);
    let mut cluster = PostgresCluster::start_cluster();
    let environment = TestEnvironment::new().with_env("EVOCP_DATABASE_URL", cluster.read_line());
    assert_replicas_follow_upload(&environment, serde_json::to_vec(&templates).unwrap());
}

fn assert_replicas_follow_upload(environment: &TestEnvironment, game_master: Vec<u8>) {
    let [first, second] = &start_replicas(environment);
    first.train_model("preset=calibrated&activate=true", simulate_csv(200, 4, 1));
    let wait_for_sync = || {
        let fetch_models = |app: &TestApp| app.send_get("/models").text;
        poll_until(|| (fetch_models(second) == fetch_models(first)).then_some(())).unwrap();
        let values = fetch_dependent_values(first);
        assert_eq!(fetch_dependent_values(second), values);
        values
    };
    let (original, is_done) = (wait_for_sync(), &AtomicBool::new(false));
    let csv = &format!(
        "species,cp,level,attack_iv,defense_iv,stamina_iv\n{}",
        "Pidgeotto,682,20,15,15,15\n".repeat(20)
    );
    scope(|scope| {
        for app in [first, second] {
            scope.spawn(move || {
                while !is_done.load(Ordering::Relaxed) {
                    let rows = app.predict_rows("", csv);
                    let is_uniform = |cp| rows.iter().all(|row| row["predicted_cp"] == cp);
                    assert!(is_uniform(1216) || is_uniform(1445), "{rows:?}");
                }
            });
        }
        let swaps = scope.spawn(|| {
            put_tables(first, "", game_master).assert_json(200);
            assert_all_differ(&original, &wait_for_sync());
            assert_eq!(first.send_delete("/tables").status, 204);
            assert_eq!(wait_for_sync(), original);
        });
        let result = swaps.join();
        is_done.store(true, Ordering::Relaxed);
        result.unwrap();
    });
}

#[test]
fn suspends_correction_while_base_stats_differ() {
    let app = TestApp::start_default();
    let rows = "species,cp,cp_new\nPidgeotto,400,940\nPidgeotto,600,1400\nPidgeotto,800,1880\n";
    app.train_model("preset=calibrated&activate=true", rows);
    let pidgey = json!({"species": "Pidgey", "cp": 388, "evolves_to": "Pidgeot"});
    for (attack, is_lapsed) in [(EDITED_ATTACK, true), (PIDGEOT_ATTACK, false)] {
        put_tables(&app, "", build_game_master(attack)).assert_json(200);
        let model = app.send_get("/models/default").assert_json(200);
        assert_eq!(model["corrections"][0]["lapsed"], is_lapsed);
        let [actual, formula] =
            ["", "model=game"].map(|query| app.post_prediction(query, &pidgey).assert_json(200));
        for key in ["low", "high", "coverage"] {
            assert_eq!(actual[key] == formula[key], is_lapsed, "{key}");
        }
    }
}

#[test]
fn predicts_removed_species_with_its_regression() {
    let app = TestApp::start_default();
    let rows = "species,cp,cp_new\nRattata,100,250\nRattata,200,500\nRattata,300,750\n";
    app.train_model("preset=proportional&name=fit", rows);
    let mut templates: Vec<Value> =
        serde_json::from_slice(&build_game_master(PIDGEOT_ATTACK)).unwrap();
    templates.retain(|it| it["data"]["pokemonSettings"]["familyId"] != "FAMILY_RATTATA");
    put_tables(&app, "", serde_json::to_vec(&templates).unwrap()).assert_json(200);
    let prediction = app.send_post(
        "/predict?model=fit",
        json!({"species": "Rattata", "cp": 240}),
    );
    assert_fields(
        &prediction.assert_json(200),
        &json!({"species": null, "predicted_cp": 600}),
    );
}
