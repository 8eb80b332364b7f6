//! Writes plots for visual inspection.

use std::path::Path;

use crate::plot::Plot;
use crate::regression::Spec;
use serde_json::{Value, json};

use super::fixtures::{COLUMNS, Model, Table, build_spec, build_species_spec, list_degree_specs};
use super::parser::ParsedPlot;

fn read_lecture_table(name: &str) -> Table {
    let directory = std::env::var("EVOCP_TEST_REFERENCE").unwrap();
    let mut reader =
        csv::Reader::from_path(Path::new(&directory).join("lecture").join(name)).unwrap();
    let mut table = Table::default();
    for row in reader.deserialize::<std::collections::HashMap<String, String>>() {
        let row = row.unwrap();
        table.push_row(
            &row["species"],
            COLUMNS.map(|name| row[name].parse().unwrap()),
        );
    }
    table
}

fn build_full_spec(lambda: Value, standardize: bool) -> Spec {
    build_spec(json!({
        "group_by": ["species"], "per_group": {"cp": 2}, "shared": {"hp": 2, "height": 2, "weight": 2},
        "lambda": lambda, "standardize": standardize,
    }))
}

fn list_presets() -> Vec<(&'static str, Spec)> {
    let proportional = Spec {
        intercept: false,
        ..build_species_spec()
    };
    let grouped = [
        ("species", build_species_spec()),
        ("proportional", proportional),
        ("full", build_full_spec(json!(0), true)),
        ("full-ridge", build_full_spec(json!("auto"), true)),
    ];
    list_degree_specs().into_iter().chain(grouped).collect()
}

fn write_plots(name: &str, model: &Model, plots: &[Plot]) {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tmp/plots");
    std::fs::create_dir_all(&directory).unwrap();
    for &plot in plots {
        let svg = model.render_plot(plot).unwrap();
        assert!(!ParsedPlot::parse(&svg).panels.is_empty());
        std::fs::write(directory.join(format!("{name}-{plot}.svg")), svg).unwrap();
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn writes_lecture_plots() {
    let [ten, sixty, test] = ["train10.csv", "train60.csv", "test10.csv"].map(read_lecture_table);
    let best = |table, test, presets: &[_]| Model::train_best(table, test, presets).unwrap();
    write_plots(
        "degrees",
        &best(&ten, Some(&test), &list_degree_specs()),
        &Plot::ALL[..3],
    );
    write_plots(
        "quintic",
        &best(&ten, None, &list_degree_specs()[4..]),
        &[Plot::Fit],
    );
    write_plots(
        "auto",
        &best(&sixty, None, &list_presets()),
        &Plot::ALL[..4],
    );
    let ridge = build_full_spec(json!([0, 1, 1e2, 1e4, 1e6, 1e8, 1e10]), false);
    write_plots(
        "ridge",
        &Model::train(&sixty, ridge),
        &[Plot::Fit, Plot::Lambda],
    );
    for (method, rate) in [("gradient_descent", 1e-6), ("adagrad", 1.0)] {
        let start = json!({"intercept": -120, "cp": -4});
        let solver =
            json!({"method": method, "learning_rate": rate, "iterations": 100_000, "start": start});
        let line = build_spec(json!({"shared": {"cp": 1}, "standardize": false, "solver": solver}));
        write_plots(method, &Model::train(&ten, line), &[Plot::Descent]);
    }
}

#[test]
#[ignore = "slow: fits a million simulated rows"]
fn writes_plots_of_million_simulated_rows() {
    let table = Table::simulate(1_000_000, 100);
    write_plots(
        "simulated",
        &Model::train_best(&table, None, &list_presets()).unwrap(),
        &Plot::ALL[..4],
    );
    let solver = json!({"method": "gradient_descent"});
    let line = build_spec(json!({"shared": {"cp": 1}, "solver": solver}));
    write_plots(
        "simulated-line",
        &Model::train(&table, line),
        &[Plot::Fit, Plot::Descent],
    );
}
