//! Mixes of heavy requests stay within the process's memory.

use std::thread::scope;

use reqwest::Method;
use serde_json::json;

use super::support::{build_csv, read_memory_mib};
use crate::files::workbooks::{build_xlsx, format_xlsx_rows};
use crate::harness::*;

const LEAGUES_PATH: &str = "/predict?leagues=little,great,ultra,master";

/// A path, a body, and the number of clients that send it.
type Load = (&'static str, Vec<u8>, usize);

fn build_box(row_count: usize) -> Vec<u8> {
    let species = ["Eevee", "Pidgey", "Ralts", "Wurmple"];
    let format_row = |row| format!("{},{}", species[row % species.len()], 100 + row % 50);
    build_csv("species,cp", row_count, format_row).into()
}

/// Sends all requests at once, and returns each status.
fn send_concurrently(app: &TestApp, loads: &[Load]) -> Vec<u16> {
    let requests = loads.iter().flat_map(|(path, body, client_count)| {
        (0..*client_count)
            .map(|_| (app.build_authorized_request(Method::POST, path)).body(body.clone()))
    });
    scope(|scope| {
        let threads = requests.map(|request| scope.spawn(|| request.send_request().status));
        let threads = Vec::from_iter(threads);
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    })
}

#[test]
fn keeps_peak_memory_under_limit_through_mixed_load() {
    const LIMIT_MIB: u64 = 256;
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__MEMORY_BYTES", LIMIT_MIB << 20)
        .start_server();
    let rows = vec![json!({"species": "Eevee", "cp": 500}); 20_000];
    let plan = json!({"box": rows, "candy": {"eevee": 500}});
    let sheet = format_xlsx_rows(&["species|cp"]) + &format_xlsx_rows(&["Eevee|=500"]).repeat(5000);
    // Errors take the most memory for each byte of a body.
    let invalid_rows = build_csv("species,cp,cp_new", 25_000, |_| "x,x,x".into());
    let loads = [
        (
            "/train?preset=full-ridge",
            simulate_csv(100_000, 100, 1).into(),
            1,
        ),
        (LEAGUES_PATH, build_box(3000), 2),
        ("/plan", plan.to_string().into(), 3),
        ("/predict", build_xlsx([&sheet, ""]), 2),
        ("/observations", invalid_rows.into(), 2),
    ];
    let statuses = send_concurrently(&app, &loads);
    assert!(
        statuses.contains(&200) && statuses.iter().all(|it| [200, 201, 413, 429].contains(it)),
        "{statuses:?}"
    );
    let peak_mib = read_memory_mib(&app, "VmHWM");
    assert!(peak_mib < LIMIT_MIB, "{peak_mib} MiB, {statuses:?}");
}

#[test]
fn serves_concurrent_boxes_within_address_space_limit() {
    let app = TestEnvironment::new()
        .with_ulimit("-v 1048576")
        .start_server();
    let loads = [
        (LEAGUES_PATH, build_box(3000), 6),
        ("/predict", build_box(3000), 4),
    ];
    assert_eq!(send_concurrently(&app, &loads), [200; 10]);
}
