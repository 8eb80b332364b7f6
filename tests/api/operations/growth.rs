//! CPU time grows about linearly with each dimension of the input.

use reqwest::Method;
use serde_json::{Value, json};

use super::support::{build_csv, is_full_size, read_cpu_ticks};
use crate::harness::{TestApp, simulate_csv};

/// Ten times the input costs 10 times the CPU time if linear, and 100 times if quadratic.
const MAX_COST_RATIO: u64 = 30;

/// Returns a body of the given scale.
type BodyBuilder<'a> = &'a dyn Fn(usize) -> String;

#[test]
#[ignore = "takes tens of CPU seconds"]
fn scales_cpu_time_linearly_with_input() {
    let app = TestApp::start_default();
    let row_count = if is_full_size() { 10_000 } else { 1000 };
    let format_cps = |row: usize| format!("{},{}", 50 + row % 300, 100 + row % 300 * 2 + row % 7);
    let build_wide_csv = |scale: usize| {
        let extra = 99 * scale;
        let header: String = (0..extra).map(|column| format!(",note {column}")).collect();
        let cells = ",1".repeat(extra);
        build_csv(
            &format!("species,cp,cp_new{header}"),
            row_count / 2,
            |row| format!("Pidgey,{}{cells}", format_cps(row)),
        )
    };
    let build_long_cell_csv = |scale: usize| {
        let name = "a".repeat(100 * scale);
        build_csv("species,cp,cp_new", row_count, |row| {
            format!("{name}{},{}", row % 5, format_cps(row))
        })
    };
    let build_distinct_species_csv = |count: usize| {
        build_csv("species,cp,cp_new", count, |row| {
            format!("mon{row}x,{}", format_cps(row))
        })
    };
    let build_json = |scale: usize| {
        let build_object = |row: usize| json!({"species": "Pidgey", "cp": 50 + row % 300, "cp_new": 100 + row % 300 * 2});
        (0..row_count * scale)
            .map(build_object)
            .collect::<Value>()
            .to_string()
    };
    let shapes: [(&str, &str, BodyBuilder<'_>); _] = [
        ("/train", "rows", &|scale| {
            simulate_csv(10 * row_count * scale, 8, 0)
        }),
        ("/train", "JSON rows", &build_json),
        ("/train", "columns", &build_wide_csv),
        ("/train", "cell length", &build_long_cell_csv),
        ("/train", "a new species each row", &|scale| {
            build_distinct_species_csv(row_count / 10 * scale)
        }),
        ("/predict", "rows", &|scale| {
            simulate_csv(row_count * scale, 8, 0)
        }),
        ("/predict", "JSON rows", &build_json),
        ("/predict", "columns", &build_wide_csv),
        ("/predict", "cell length", &build_long_cell_csv),
        ("/predict", "a new species each row", &|scale| {
            build_distinct_species_csv(row_count * scale)
        }),
    ];
    for (path, dimension, build_body) in shapes {
        let [small, large] = [1, 10].map(|scale| measure_cpu_ticks(&app, path, build_body(scale)));
        println!("{path:9}{dimension:24}{small:>6}{large:>6} ticks");
        // The extra tick covers the clock's resolution.
        assert!(
            large <= MAX_COST_RATIO * (small + 1),
            "{path} {dimension}: {small}, {large}"
        );
    }
}

fn measure_cpu_ticks(app: &TestApp, path: &str, body: String) -> u64 {
    let start_ticks = read_cpu_ticks(app);
    let mut response = app
        .build_authorized_request(Method::POST, path)
        .body(body)
        .send()
        .unwrap();
    assert!(
        response.status().is_success(),
        "{}",
        response.text().unwrap()
    );
    response.copy_to(&mut std::io::sink()).unwrap();
    read_cpu_ticks(app) - start_ticks
}
