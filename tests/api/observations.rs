//! `/observations`.

use std::collections::BTreeSet;
use std::thread::scope;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{
    SendRequest, TestApp, TestEnvironment, as_array, as_str, assert_detail_contains, collect_field,
    parse_csv, poll_until, simulate_csv,
};
use crate::transfer::PostgresDatabase;

const DATED_CSV: &str = "id,reporter,observed_at,species,cp,cp_new\n\
    c,ash,2020-03-01,Weedle,200,210\n\
    a,ash,2020-01-01,Pidgey,388,682\n\
    d,misty,2020-03-01,Newmon,100,200\n\
    b,misty,2020-02-01T01:00:00+02:00,Taubsi,388,900\n";

fn build_row(id: impl Into<Value>) -> Value {
    json!({"id": id.into(), "species": "Pidgey", "cp": 388, "cp_new": 682})
}

/// Asserts that no row is invalid, and returns `stored` and `duplicates`.
#[track_caller]
fn post_rows(app: &TestApp, body: impl ToString) -> [u64; 2] {
    let receipt = app.send_post("/observations", body).assert_json(200);
    assert_eq!(receipt["errors"], json!([]));
    ["stored", "duplicates"].map(|key| receipt[key].as_u64().unwrap())
}

fn list_rows(app: &TestApp, query: &str) -> Vec<Value> {
    let page = app.send_get(&format!("/observations?{query}"));
    as_array(&page.assert_json(200)["observations"]).to_vec()
}

fn list_ids(app: &TestApp, query: &str) -> String {
    list_rows(app, query)
        .iter()
        .map(|row| as_str(&row["id"]))
        .collect()
}

fn export_csv(app: &TestApp) -> String {
    let request = app.build_authorized_request(Method::GET, "/observations");
    let response = request.header("accept", "text/csv").send_request();
    assert_eq!(
        response.get_header("content-type"),
        "text/csv; charset=utf-8"
    );
    response.text
}

#[track_caller]
fn delete_rows(app: &TestApp, query: &str) -> Value {
    let response = app.send_delete(&format!("/observations?{query}"));
    response.assert_json(200)["deleted"].clone()
}

/// Runs `test` with the environment of an empty PostgreSQL database.
fn run_on_postgres(test: fn(TestEnvironment)) {
    let database = PostgresDatabase::create_empty();
    test(TestEnvironment::new().with_env("EVOCP_DATABASE_URL", database.to_url()));
}

#[test]
#[ignore = "needs EVOCP_TEST_POSTGRES and psql"]
fn behaves_the_same_on_postgres() {
    run_on_postgres(assert_filters_and_deletes);
    run_on_postgres(assert_stores_each_id_once);
    run_on_postgres(assert_refuses_rows_at_limit);
    run_on_postgres(assert_survives_sigkill);
    run_on_postgres(assert_copies_and_exports);
}

#[test]
fn filters_and_deletes() {
    assert_filters_and_deletes(TestEnvironment::new());
}

fn assert_filters_and_deletes(environment: TestEnvironment) {
    let app = environment.start_server();
    assert_eq!(export_csv(&app).lines().count(), 1);
    assert_eq!(post_rows(&app, DATED_CSV), [4, 0]);
    for (query, expected) in [
        ("", "abcd"),
        ("since=2020-01-31T23:00:00Z", "bcd"),
        ("since=2020-02-01", "cd"),
        ("since=9999-01-01", ""),
        ("species=pidgey", "ab"),
        ("species=NEWMON", "d"),
        ("reporter=misty&species=Pidgey", "b"),
        ("reporter=", ""),
        ("reporter=%00", ""),
    ] {
        assert_eq!(list_ids(&app, query), expected, "{query}");
    }
    let page = app.send_get("/observations?limit=3").assert_json(200);
    assert_eq!(
        collect_field(as_array(&page["observations"]), "id"),
        json!(["a", "b", "c"])
    );
    let next = format!("/observations?limit=3&after={}", as_str(&page["next"]));
    let page = app.send_get(&next).assert_json(200);
    assert_eq!(
        collect_field(as_array(&page["observations"]), "id"),
        json!(["d"])
    );
    assert_eq!(page["next"], Value::Null);

    for path in [
        "/observations",
        "/observations?before=",
        "/observations?before=May",
    ] {
        app.send_delete(path)
            .assert_problem(422, "invalid_parameter");
    }
    assert_eq!(delete_rows(&app, "reporter="), 0);
    assert_eq!(delete_rows(&app, "reporter=ash&before=2020-03-01"), 1);
    assert_eq!(delete_rows(&app, "reporter=misty"), 2);
    assert_eq!(list_ids(&app, ""), "c");
}

#[test]
fn keeps_optional_inputs_under_their_own_names() {
    let app = TestApp::start_default();
    let csv = "Mon;CP before;New CP;Became;Weight (g);Lvl;Atk IV;Sex;Is lucky;observed_at;notes\n\
        Eevee;612;1.646;Vaporeon;6500;20,5;15;♀;yes;2020-01-01 10:30;private\n";
    let response = app.send_post("/observations?columns=species:Mon", csv);
    assert_eq!(response.assert_json(200)["stored"], 1, "{}", response.text);
    let expected = json!({
        "observed_at": "2020-01-01T10:30:00Z", "species": "Eevee", "cp": 612, "cp_new": 1646,
        "evolves_to": "Vaporeon", "weight": 6.5, "level": 20.5, "attack_iv": 15, "gender": "♀",
        "lucky": "yes",
    });
    assert_eq!(list_rows(&app, ""), [expected]);
}

#[test]
fn replaces_absent_and_future_time_with_present() {
    let app = TestApp::start_default();
    let mut future_row = build_row("a");
    future_row["observed_at"] = "2999-01-01".into();
    post_rows(&app, json!([future_row, build_row("b")]));
    post_rows(&app, build_row("c"));
    assert_eq!(list_ids(&app, "since=2026-01-01"), "abc");
    assert_eq!(list_ids(&app, "since=2998-01-01"), "");
    assert!(!export_csv(&app).contains("2999"));
}

#[test]
fn reports_invalid_rows_and_stores_the_others() {
    let app = TestApp::start_default();
    let cases = [
        ("species", Value::Null, "missing_input"),
        ("cp", Value::Null, "missing_input"),
        ("cp_new", Value::Null, "missing_input"),
        ("cp", json!(3), "invalid_value"),
        ("cp_new", json!(1e9), "invalid_value"),
        ("hp", json!("many"), "invalid_value"),
        ("lucky", json!("maybe"), "invalid_value"),
        ("id", json!([1]), "invalid_value"),
        ("observed_at", json!("1/2/2026"), "invalid_value"),
        ("reporter", json!("a\0b"), "invalid_value"),
        ("reporter", json!("a".repeat(500)), "too_large"),
    ];
    let rows = cases.iter().map(|(field, value, _)| {
        let mut row = build_row("invalid");
        row[field] = value.clone();
        row
    });
    let rows = Value::from_iter(rows.chain([build_row("valid")]));
    let receipt = app.send_post("/observations", rows).assert_json(200);
    assert_eq!(as_array(&receipt["errors"]).len(), cases.len(), "{receipt}");
    for (index, (field, _, code)) in cases.into_iter().enumerate() {
        let error = &receipt["errors"][index];
        assert_eq!(error["row"], index + 1);
        assert_eq!(error["error"]["code"], code, "{error}");
        assert!(
            code == "too_large" || error["error"]["field"] == field,
            "{error}"
        );
    }
    assert_eq!(list_ids(&app, ""), "valid");
}

#[test]
fn counts_stored_rows_by_outcome_of_default_model() {
    let app = TestApp::start_default();
    let assert_counts = |counts: [u64; 3]| {
        let metrics = app.send_get("/metrics").text;
        for (outcome, count) in ["in_range", "out_of_range", "unpredicted"]
            .iter()
            .zip(counts)
        {
            let line = format!("evocp_observations_total{{outcome=\"{outcome}\"}} {count}\n");
            assert!(metrics.contains(&line), "{line}{metrics}");
        }
    };
    assert_counts([0, 0, 0]);
    let csv = "id,species,cp,cp_new\n1,Pidgey,388,682\n2,Pidgey,388,776\n3,Newmon,100,200\n";
    assert_eq!(
        [post_rows(&app, csv), post_rows(&app, csv)],
        [[3, 0], [0, 3]]
    );
    assert_counts([1, 1, 1]);

    let rows = (1..20).map(|step| format!("Pidgey,{},{}\n", 20 * step, 40 * step + step % 3 - 1));
    let training_csv = format!("species,cp,cp_new\n{}", String::from_iter(rows));
    app.train_model("preset=species&activate=true", training_csv);
    post_rows(&app, "species,cp,cp_new\nPidgey,200,400\n");
    assert_counts([2, 1, 1]);
}

#[test]
fn exports_formulas_as_text() {
    let app = TestApp::start_default();
    let row =
        json!({"id": "@a", "reporter": "=1+1,\"b\"", "species": "+cmd;=2", "cp": 10, "cp_new": 20});
    post_rows(&app, &row);
    let exported = &parse_csv(&export_csv(&app))[0];
    for field in ["id", "reporter", "species"] {
        assert_eq!(exported[field], format!("'{}", as_str(&row[field])));
        assert_eq!(list_rows(&app, "")[0][field], row[field]);
    }
}

#[test]
fn stores_each_id_once() {
    assert_stores_each_id_once(TestEnvironment::new());
}

fn assert_stores_each_id_once(environment: TestEnvironment) {
    let replicas = [(); 2].map(|()| environment.start_server());
    let post_ids = |app| {
        (0..20)
            .map(|id| post_rows(app, build_row(id))[0])
            .sum::<u64>()
    };
    let stored_count: u64 = scope(|scope| {
        let apps = replicas.iter().cycle().take(8);
        let threads = Vec::from_iter(apps.map(|app| scope.spawn(move || post_ids(app))));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .sum()
    });
    assert_eq!(stored_count, 20);
    let rows = json!([build_row("7"), build_row("new"), build_row("new")]);
    assert_eq!(post_rows(&replicas[0], rows), [1, 2]);
    assert_eq!(list_rows(&replicas[1], "").len(), 21);
}

#[test]
fn refuses_rows_at_limit() {
    assert_refuses_rows_at_limit(TestEnvironment::new());
}

fn assert_refuses_rows_at_limit(environment: TestEnvironment) {
    let app = &(environment.with_env("EVOCP_LIMITS__OBSERVATIONS", 7)).start_server();
    post_rows(app, DATED_CSV);
    let response = app.send_post("/observations", Value::from_iter((0..4).map(build_row)));
    let problem = response.assert_problem(409, "too_many_observations");
    assert_detail_contains(&problem, &["DELETE /observations", "limits.observations"]);
    assert_eq!(list_ids(app, ""), "abcd");

    let statuses = scope(|scope| {
        let post_row =
            |id| scope.spawn(move || app.send_post("/observations", build_row(id)).status);
        let threads = Vec::from_iter((0..16).map(post_row));
        Vec::from_iter(threads.into_iter().map(|thread| thread.join().unwrap()))
    });
    let count_status = |status| statuses.iter().filter(|&&it| it == status).count();
    assert_eq!([200, 409].map(count_status), [3, 13]);
    assert_eq!(post_rows(app, DATED_CSV), [0, 4]);
    assert_eq!(delete_rows(app, "reporter=ash"), 2);
    assert_eq!(post_rows(app, DATED_CSV), [2, 2]);
}

#[test]
fn deletes_old_rows_only_with_retention_period() {
    let app = TestApp::start_default();
    post_rows(&app, DATED_CSV);
    post_rows(&app, build_row("e"));
    let app = app.restart_server();
    assert_eq!(list_ids(&app, ""), "abcde");
    let environment = app.environment.clone();
    let retaining = environment
        .with_env("EVOCP_LIMITS__OBSERVATION_DAYS", 1)
        .start_server();
    retaining
        .process
        .wait_for_log("deleted expired observations");
    assert_eq!(list_ids(&app, ""), "e");
}

#[test]
#[cfg(unix)]
fn survives_sigkill() {
    assert_survives_sigkill(TestEnvironment::new());
}

fn assert_survives_sigkill(environment: TestEnvironment) {
    let app = environment.start_server();
    let post_until_killed = |client: usize| {
        let post_row = |id: &String| {
            let request = app.build_authorized_request(Method::POST, "/observations");
            let response = request.json(&build_row(id.as_str())).send();
            response.is_ok_and(|response| response.status() == 200)
        };
        Vec::from_iter(
            (0..)
                .map(|index| format!("{client}-{index}"))
                .take_while(post_row),
        )
    };
    let acknowledged_ids: BTreeSet<_> = scope(|scope| {
        let threads =
            Vec::from_iter((0..8).map(|client| scope.spawn(move || post_until_killed(client))));
        poll_until(|| (list_rows(&app, "").len() == 100).then_some(()));
        app.process.send_signal("KILL");
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    assert!(acknowledged_ids.len() > 90);
    let rows = parse_csv(&export_csv(&app.restart_server()));
    let stored_ids = BTreeSet::from_iter(rows.iter().map(|row| as_str(&row["id"]).to_owned()));
    assert!(acknowledged_ids.is_subset(&stored_ids));
}

#[test]
fn copies_and_exports_several_pages() {
    assert_copies_and_exports(TestEnvironment::new());
}

fn assert_copies_and_exports(environment: TestEnvironment) {
    let (app, csv) = (environment.start_server(), simulate_csv(10_100, 5, 1));
    assert_eq!(post_rows(&app, &csv), [10_100, 0]);
    let exported = export_csv(&app);
    for field in ["species", "cp", "cp_new", "hp"] {
        let [expected, actual] = [&csv, &exported].map(|it| collect_field(&parse_csv(it), field));
        assert!(expected == actual, "{field}");
    }
    let [expected, actual] = [&csv, &exported].map(|it| app.train_model("preset=full", it));
    assert_eq!(
        actual["coefficients"],
        Value::from(as_array(&expected["coefficients"]))
    );

    post_rows(&app, DATED_CSV);
    let url = format!("sqlite://{}", environment.get_path("copy.db").display());
    let output = environment.run_command(&["copy", "--to", &url]);
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("Observations: 10104."),
        "{output:?}"
    );
    let copy = TestEnvironment::new()
        .with_env("EVOCP_DATABASE_URL", &url)
        .start_server();
    assert!(export_csv(&copy) == export_csv(&app));
    assert_eq!(list_ids(&copy, "reporter=misty&species=pidgey"), "b");
    assert_eq!(post_rows(&copy, DATED_CSV), [0, 4]);
    assert_eq!(delete_rows(&app, "before=9999-01-01"), 10_104);
}

#[test]
fn refuses_copy_into_database_with_observations() {
    let (source, destination) = (TestApp::start_default(), TestApp::start_default());
    post_rows(&destination, build_row("a"));
    let url = format!(
        "sqlite://{}",
        destination.environment.get_path("evocp.db").display()
    );
    let output = source.environment.run_command(&["copy", "--to", &url]);
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("must be empty"),
        "{output:?}"
    );
}

#[test]
fn identifies_rows_and_reporters_after_export() {
    let app = TestApp::start_default();
    let row =
        json!({"id": " -a1 ", "reporter": " -b2 ", "species": "Pidgey", "cp": 388, "cp_new": 682});
    app.send_post("/observations", row).assert_json(200);
    let request = app.build_authorized_request(Method::GET, "/observations");
    let csv = request.header("accept", "text/csv").send_request().text;
    assert!(csv.contains("'-a1,") && csv.contains("'-b2,"), "{csv}");
    assert_eq!(
        app.send_post("/observations", csv).assert_json(200)["duplicates"],
        1
    );
    let deletion = app.send_delete("/observations?reporter=%20-b2%20");
    assert_eq!(deletion.assert_json(200)["deleted"], 1);
}
