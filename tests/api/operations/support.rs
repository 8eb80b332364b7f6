//! Models with known predictions, and access to a server's database and process statistics.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use crate::harness::{TestApp, TestResponse, as_array, as_str};

pub const PIDGEY_REQUEST: &str = r#"{"species": "Pidgey", "cp": 100}"#;

pub fn read_test_parameter(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect(variable))
}

/// Whether to use inputs as large as the default limits, which requires a release build.
pub fn is_full_size() -> bool {
    std::env::var_os("EVOCP_TEST_FULL_SIZE").is_some()
}

pub fn build_csv(header: &str, row_count: usize, format_row: impl Fn(usize) -> String) -> String {
    let rows = (0..row_count).map(|index| format_row(index) + "\n");
    std::iter::once(format!("{header}\n")).chain(rows).collect()
}

/// Returns rows with `cp_new` = `multiplier` × `cp`, so that a prediction identifies its model.
pub fn build_multiplier_csv(multiplier: u64) -> String {
    build_csv("species,cp,cp_new", 20, |index| {
        let cp = 20 + 10 * index as u64;
        format!("Pidgey,{cp},{}", cp * multiplier)
    })
}

pub fn post_multiplier_training(app: &TestApp, query: &str, multiplier: u64) -> TestResponse {
    let path = format!("/train?preset=species&{query}");
    app.send_post(&path, build_multiplier_csv(multiplier))
}

/// Returns the id of the new model.
#[track_caller]
pub fn train_multiplier(app: &TestApp, query: &str, multiplier: u64) -> String {
    let model = post_multiplier_training(app, query, multiplier).assert_json(201);
    as_str(&model["id"]).to_owned()
}

pub fn predict_pidgey(app: &TestApp, model: &str) -> TestResponse {
    app.post_prediction(&format!("model={model}"), PIDGEY_REQUEST)
}

#[track_caller]
pub fn fetch_multiplier(app: &TestApp, model: &str) -> u64 {
    let prediction = predict_pidgey(app, model).assert_json(200);
    prediction["predicted_cp"].as_u64().unwrap() / 100
}

/// Returns the list entries of the trained models, newest first.
pub fn list_fits(app: &TestApp) -> Vec<Value> {
    let list = app.send_get("/models?limit=100").assert_json(200);
    let mut models = as_array(&list["models"]).to_vec();
    assert_eq!(list["total"], models.len());
    models.retain(|model| model["kind"] == "fit");
    models
}

/// Sends the headers of a request, and returns once the server has started to read its body.
pub fn begin_upload(app: &TestApp, path: &str, length: usize) -> TcpStream {
    let mut stream = app.connect_tcp();
    write!(
        stream,
        "POST {path} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {}\r\nContent-Length: {length}\r\n\
         Expect: 100-continue\r\nConnection: close\r\n\r\n",
        app.token
    )
    .unwrap();
    let mut response = [0; 25];
    stream.read_exact(&mut response).unwrap();
    assert_eq!(&response, b"HTTP/1.1 100 Continue\r\n\r\n");
    stream
}

/// Runs `query` on its own connection, and returns the first column.
pub fn query_sqlite(database: &Path, query: &str) -> Vec<String> {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let url = format!("sqlite://{}", database.display());
        let mut connection = SqliteConnection::connect(&url).await.unwrap();
        let rows = sqlx::query_scalar(AssertSqlSafe(query));
        let rows = rows.fetch_all(&mut connection).await;
        connection.close().await.unwrap();
        rows.unwrap()
    })
}

fn read_proc_file(app: &TestApp, name: &str) -> String {
    fs::read_to_string(format!("/proc/{}/{name}", app.process.get_id())).unwrap()
}

/// Returns the server's resident memory: `key` is `VmRSS` for the current value, or `VmHWM` for the peak.
pub fn read_memory_mib(app: &TestApp, key: &str) -> u64 {
    let status = read_proc_file(app, "status");
    let line = status.lines().find(|line| line.starts_with(key)).unwrap();
    let kibibytes: u64 = line.split_whitespace().nth(1).unwrap().parse().unwrap();
    kibibytes / 1024
}

/// Returns the server's user and system CPU time, in clock ticks.
pub fn read_cpu_ticks(app: &TestApp) -> u64 {
    let statistics = read_proc_file(app, "stat");
    let fields = statistics.split(' ').skip(13).take(2);
    fields.map(|field| field.parse::<u64>().unwrap()).sum()
}
