//! Typos in the training rows. The sample is simulated.

use serde_json::{Value, json};

use crate::harness::*;

const SAMPLE: &str = include_str!("../../../data/simulated-sample.csv");
const PROBES: &str = "species,cp\nPidgey,388\nWeedle,250\nCaterpie,200\nRattata,400\nBulbasaur,500\nCharmander,450\n";
const CP: usize = 1;
const CP_NEW: usize = 5;

/// Returns the sample with `edit` applied to the cells of each of `lines`.
fn edit_sample(lines: &[usize], edit: impl Fn(&mut [String])) -> String {
    let edit_line = |(line, text): (usize, &str)| {
        let mut cells: Vec<_> = text.split(',').map(str::to_owned).collect();
        if lines.contains(&line) {
            edit(&mut cells);
        }
        cells.join(",") + "\n"
    };
    (1..).zip(SAMPLE.lines()).map(edit_line).collect()
}

fn predict_probes(app: &TestApp, model: &Value) -> Vec<f64> {
    let rows = app.predict_rows(&format!("model={}", as_str(&model["id"])), PROBES);
    rows.iter()
        .map(|row| as_f64(&row["predicted_cp"]))
        .collect()
}

#[track_caller]
fn assert_within_two_percent(actual: &[f64], expected: &[f64], context: &str) {
    let is_close = actual
        .iter()
        .zip(expected)
        .all(|(a, b)| (a / b - 1.0).abs() <= 0.02);
    assert!(is_close, "{context}: {actual:?}, expected {expected:?}");
}

#[track_caller]
fn assert_dropped(model: &Value, lines: &[usize], reason: &str) {
    let warnings = filter_warnings(model, "odd_row");
    assert_eq!(
        Value::from_iter(warnings.iter().map(|warning| warning["line"].clone())),
        json!(lines)
    );
    for warning in warnings {
        assert_fields(
            &warning["params"],
            &json!({"reason": reason, "dropped": true}),
        );
    }
    assert_eq!(model["rows"]["outliers"], lines.len());
}

#[test]
fn drops_typos_before_selecting_preset() {
    let app = TestApp::start_default();
    let pidgey_lines = [2, 9, 16, 48];
    let cases = [
        (
            edit_sample(&[48], |cells| cells[CP_NEW].push('0')),
            &[48][..],
            "contradicts_formula",
        ),
        (
            edit_sample(&[64], |cells| cells[CP].push('0')),
            &[64],
            "contradicts_formula",
        ),
        (
            edit_sample(&pidgey_lines, |cells| cells[CP_NEW].push('0')),
            &pidgey_lines,
            "contradicts_formula",
        ),
        (
            format!("{SAMPLE}dratini,116,40,3.3,1.8,2150\n"),
            &[122],
            "contradicts_formula",
        ),
    ];
    for query in ["", "preset=species"] {
        let clean = app.train_model(query, SAMPLE);
        assert_dropped(&clean, &[], "");
        for (csv, lines, reason) in &cases {
            let model = app.train_model(query, csv);
            assert_dropped(&model, lines, reason);
            assert_within_two_percent(
                &predict_probes(&app, &model),
                &predict_probes(&app, &clean),
                reason,
            );
            let kept = (1..)
                .zip(csv.lines())
                .filter(|(line, _)| !lines.contains(line));
            let without = app.train_model(
                query,
                String::from_iter(kept.map(|(_, text)| format!("{text}\n"))),
            );
            for key in ["preset", "inputs", "errors", "coefficients"] {
                assert_eq!(model[key], without[key], "{key} of {lines:?}");
            }
        }
    }
}

#[test]
fn keeps_rows_on_requested_curve() {
    let rows = (0..40)
        .map(|index| 60 + 12 * (index * 17 % 40))
        .map(|cp| format!("Pidgey,{cp},{}\n", 20 + cp * cp / 200));
    let csv = format!("species,cp,cp_new\n{}", String::from_iter(rows));
    let app = TestApp::start_default();
    assert_dropped(&app.train_model("preset=quadratic", &csv), &[], "");
    let model = app.train_model("preset=quadratic", csv + "Pidgey,250,3320");
    assert_dropped(&model, &[42], "contradicts_formula");
}

#[test]
fn keeps_typos_on_request() {
    let (app, csv) = (
        TestApp::start_default(),
        edit_sample(&[48], |cells| cells[CP_NEW].push('0')),
    );
    let by_spec = app
        .post_training("preset=species", &csv, &json!({"outliers": "keep"}))
        .assert_json(201);
    for model in [
        app.train_model("preset=species&outliers=keep", &csv),
        by_spec,
    ] {
        assert_eq!(
            model["rows"],
            json!({"used": 120, "skipped": 0, "outliers": 0})
        );
        assert_eq!(model["spec"]["outliers"], "keep");
        assert_eq!(get_warning(&model, "odd_row")["params"]["dropped"], false);
        assert!(predict_probes(&app, &model)[0] > 1000.0);
    }
}

#[test]
fn rejects_swapped_columns() {
    let app = TestApp::start_default();
    let csv = edit_sample(&Vec::from_iter(2..=121), |cells| cells.swap(CP, CP_NEW));
    let problem = app
        .send_post("/train", &csv)
        .assert_problem(422, "invalid_rows");
    assert_eq!(problem["params"]["reason"], "swapped_columns");
    app.train_model("outliers=keep", &csv);
    assert_eq!(
        app.train_model("columns=cp:cp_new,cp_new:cp", &csv)["rows"]["used"],
        120
    );
}

#[test]
fn keeps_rebalanced_rows_and_drops_typo_among_them() {
    let app = TestApp::start_default();
    for species in ["dratini", "pidgey"] {
        let rows = String::from_iter((10..20).map(|step| {
            let prediction = app
                .post_prediction("", json!({"species": species, "cp": 30 * step}))
                .assert_json(200);
            format!(
                "{species},{},,,,{:.0}\n",
                30 * step,
                1.3 * as_f64(&prediction["predicted_cp"])
            )
        }));
        assert_dropped(&app.train_model("", format!("{SAMPLE}{rows}")), &[], "");
        let model = app.train_model("", format!("{SAMPLE}{rows}{species},310,,,,7300\n"));
        assert_dropped(&model, &[132], "contradicts_formula");
    }
}

#[test]
fn rejects_file_of_only_typos_with_line_number() {
    let response =
        TestApp::start_default().send_post("/train", "species,cp,cp_new\nDratini,116,2150");
    let problem = response.assert_problem(422, "too_few_rows");
    assert_eq!(
        (&problem["line"], &problem["params"]["reason"]),
        (&json!(2), &json!("only_outliers"))
    );
}

#[test]
fn lists_lines_of_many_dropped_rows() {
    let lines = Vec::from_iter((2..=121).step_by(5));
    let model = TestApp::start_default()
        .train_model("", edit_sample(&lines, |cells| cells[CP_NEW].push('0')));
    assert_eq!(model["rows"]["outliers"], lines.len());
    assert_eq!(
        filter_warnings(&model, "odd_row")[20]["params"]["lines"],
        json!(lines)
    );
}

#[test]
fn drops_outliers_without_formula() {
    let app = TestApp::start_default();
    let rows = String::from_iter((1..=30).map(|x| {
        format!(
            "{},{}\n",
            20 * x,
            if x == 7 { 2810 } else { 40 * x + x % 3 }
        )
    }));
    assert_dropped(
        &app.train_model("", format!("cp,cp_new\n{rows}")),
        &[8],
        "contradicts_formula",
    );
    let (csv, spec) = (
        format!("x,y\n{rows}"),
        json!({"target": "y", "shared": {"x": 1}}),
    );
    assert_eq!(
        app.post_training("", &csv, &spec).assert_json(201)["rows"]["outliers"],
        0
    );
    let model = app
        .post_training("outliers=drop", &csv, &spec)
        .assert_json(201);
    assert_dropped(&model, &[8], "large_residual");
    assert_near(get_coefficient(&model, None, "x"), 2.0, 0.01);
}

#[test]
fn drops_almost_no_row_of_clean_logs() {
    let app = TestApp::start_default();
    for (row_count, species_count) in [(20_000, 400), (2000, 20)] {
        let model = app.train_model("preset=species", simulate_csv(row_count, species_count, 3));
        assert!(
            as_f64(&model["rows"]["outliers"]) < 0.001 * row_count as f64,
            "{}",
            model["rows"]
        );
    }
}

/// Trains with one typo on each line in turn: a digit added (0, 1) or dropped (2, 3) in either
/// CP, a CP swapped with HP (4, 5), or the CPs swapped (6).
fn sweep_typos(line_step: usize) {
    let app = TestApp::start_default();
    let expected = predict_probes(&app, &app.train_model("", SAMPLE));
    for line in (2..=121).step_by(line_step) {
        let typo = line % 7;
        let csv = edit_sample(&[line], |cells| {
            let column = [CP, CP_NEW][typo % 2];
            let position = line % cells[column].len();
            match typo {
                0 | 1 => {
                    cells[column].insert(position + 1, char::from(b'0' + (line * 7 % 10) as u8))
                }
                2 | 3 => _ = cells[column].remove(position),
                4 | 5 => cells.swap(column, 2),
                _ => cells.swap(CP, CP_NEW),
            }
        });
        let actual = predict_probes(&app, &app.train_model("", csv));
        assert_within_two_percent(&actual, &expected, &format!("typo {typo} on line {line}"));
    }
}

#[test]
fn tolerates_typo_on_every_eighth_line() {
    sweep_typos(8);
}

#[test]
#[ignore = "trains 120 models"]
fn tolerates_typo_on_every_line() {
    sweep_typos(1);
}

#[test]
fn drops_row_of_zeros() {
    let model =
        TestApp::start_default().train_model("", "species,cp,cp_new\nPidgey,0,0\nPidgey,300,550");
    assert_dropped(&model, &[2], "contradicts_formula");
}
