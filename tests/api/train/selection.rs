//! Presets, model selection and the grid search over λ.

use serde_json::json;

use crate::harness::*;

fn get_validation_mae(candidate: &serde_json::Value) -> f64 {
    as_f64(&candidate["errors"]["validation"]["mae"])
}

/// Starts a server whose `auto` always compares validation errors.
pub(super) fn start_without_calibrated_candidate() -> TestApp {
    let config = "[presets.auto]\nchoose_from = ['linear', 'quadratic', 'cubic', 'quartic', 'quintic', \
        'proportional', 'species', 'full', 'full-ridge']";
    TestEnvironment::new().with_config(config).start_server()
}

#[test]
fn fits_expected_coefficient_count_for_each_preset() {
    let (app, csv) = (TestApp::start_default(), simulate_csv(60, 3, 1));
    for (preset, coefficient_count) in [
        ("linear", 2),
        ("quadratic", 3),
        ("cubic", 4),
        ("quartic", 5),
        ("quintic", 6),
        ("species", 6),
        ("proportional", 3),
        ("full", 15),
        ("full-ridge", 15),
        ("lecture-ridge", 15),
    ] {
        let model = app.train_model(&format!("preset={preset}"), &csv);
        assert_eq!(
            as_array(&model["coefficients"]).len(),
            coefficient_count,
            "{preset}"
        );
    }
}

#[test]
fn selects_simplest_candidate_within_one_percent_of_best() {
    // `game` has none of these species, so `auto` compares the regressions.
    let csv = simulate_csv(120, 4, 2).trim_end().replace('\n', "\nxyz");
    let app = TestApp::start_default();
    for (preset, preset_count) in [("auto", 9), ("degrees", 5)] {
        let model = app.train_model(&format!("preset={preset}"), &csv);
        let candidates = as_array(&model["candidates"]);
        assert_eq!(
            candidates
                .chunk_by(|a, b| a["preset"] == b["preset"])
                .count(),
            preset_count
        );
        let best = candidates
            .iter()
            .map(get_validation_mae)
            .fold(f64::INFINITY, f64::min);
        let near_best = candidates
            .iter()
            .filter(|it| get_validation_mae(it) <= 1.01 * best);
        let simplest = near_best.min_by_key(|it| it["weights"].as_u64()).unwrap();
        let chosen: Vec<_> = candidates
            .iter()
            .filter(|it| it["chosen"] == true)
            .collect();
        assert_eq!(chosen, [simplest]);
        assert_fields(
            &model,
            &json!({"preset": simplest["preset"], "errors": simplest["errors"]}),
        );
    }
}

#[test]
fn skips_candidates_without_input_columns() {
    let model =
        TestApp::start_default().train_model("", TRAINING_CSV.replace("species,", "notes,"));
    let presets = collect_field(as_array(&model["candidates"]), "preset");
    assert_eq!(
        presets,
        json!(["linear", "quadratic", "cubic", "quartic", "quintic"])
    );
    assert_detail_contains(
        get_warning(&model, "preset_left_out"),
        &["columns=species:notes"],
    );
}

#[test]
fn skips_candidates_that_use_sparse_column() {
    let app = TestApp::start_default();
    for hp in [json!(null), json!("full")] {
        let mut rows = parse_csv(&simulate_csv(40, 2, 1));
        rows[5..].iter_mut().for_each(|row| row["hp"] = hp.clone());
        let model = app.train_model("", json!({"data": rows}));
        assert_eq!(
            model["rows"],
            json!({"used": 40, "skipped": 0, "outliers": 0})
        );
        assert_detail_contains(
            get_warning(&model, "preset_left_out"),
            &["full", "full-ridge"],
        );
    }
}

#[test]
fn compares_on_common_rows_then_refits_on_all() {
    let (app, mut rows) = (TestApp::start_default(), parse_csv(&simulate_csv(60, 2, 1)));
    let complete = app.train_model("", json!({"data": &rows[5..]}));
    rows[..5].iter_mut().for_each(|row| row["hp"] = json!(null));
    let model = app.train_model("", json!({"data": rows}));
    for (actual, expected) in as_array(&model["candidates"])
        .iter()
        .zip(as_array(&complete["candidates"]))
    {
        assert_eq!(actual["errors"], expected["errors"]);
    }
    assert_eq!(model["rows"]["used"], 60);
    assert_detail_contains(get_warning(&model, "compared_on_fewer_rows"), &["55"]);
}

#[test]
fn keeps_grouping_when_most_species_have_one_row() {
    let model = TestApp::start_default().train_model("", simulate_csv(130, 100, 1));
    assert_fields(&model, &json!({"preset": "calibrated", "groups": 100}));
    assert_eq!(model["rows"]["outliers"], 0);
}

#[test]
fn reports_skipped_presets_once_for_each_cause() {
    let csv = "species,cp,cp_new\nPidgey,100,230\nWeedle,200,260\nZubat,300,900\n";
    let model = start_without_calibrated_candidate().train_model("", csv);
    let [too_few, ungrouped] = filter_warnings(&model, "preset_left_out")[..] else {
        panic!("{model}")
    };
    assert_detail_contains(too_few, &["cubic", "quartic", "quintic"]);
    assert_detail_contains(ungrouped, &["linear", "quadratic"]);
    assert_near(get_coefficient(&model, Some("zubat"), "cp"), 3.0, 1e-12);
}

#[test]
fn rejects_line_through_two_rows_and_widens_its_interval() {
    let (app, csv) = (
        start_without_calibrated_candidate(),
        format!("{TRAINING_CSV}Zubat,300,900\nZubat,305,880\n"),
    );
    let zubat = |query: &str| {
        app.train_model(&format!("{query}&name=it"), &csv);
        app.send_post("/predict?model=it", json!({"species": "Zubat", "cp": 100}))
            .assert_json(200)
    };
    assert_near(&zubat("preset=auto")["raw"], 294.0, 1.0);
    let line = zubat("preset=species");
    assert_near(&line["raw"], 1700.0, 1e-6);
    assert!(as_f64(&line["low"]) < 294.0, "{line}");
}

#[test]
fn keeps_grouping_despite_missing_values() {
    let csv = "species,cp,hp,weight,height,cp_new
Pidgey,100,30,1,0.3,180\nPidgey,200,,,,360\nWeedle,100,30,2,0.3,110\nWeedle,200,,,,220\n";
    let model = start_without_calibrated_candidate().train_model("", csv);
    assert_fields(
        &model,
        &json!({"preset": "proportional", "rows": {"used": 4, "skipped": 0, "outliers": 0}}),
    );
}

#[test]
fn selects_lambda_with_lowest_validation_error() {
    let (app, csv) = (TestApp::start_default(), simulate_csv(30, 3, 3));
    for (query, lambdas) in [
        ("preset=full&lambda=0,0.01,100", json!([0.0, 0.01, 100.0])),
        (
            "preset=lecture-ridge",
            json!([0.0, 1.0, 1e2, 1e4, 1e6, 1e8, 1e10]),
        ),
    ] {
        let model = app.train_model(query, &csv);
        let candidates = as_array(&model["candidates"]);
        assert_eq!(collect_field(candidates, "lambda"), lambdas);
        let best = candidates
            .iter()
            .min_by(|a, b| get_validation_mae(a).total_cmp(&get_validation_mae(b)));
        assert_fields(
            best.unwrap(),
            &json!({"chosen": true, "lambda": model["spec"]["lambda"]}),
        );
    }
}

#[test]
fn scores_test_rows_without_affecting_selection() {
    let app = start_without_calibrated_candidate();
    let test = "species,cp,cp_new\nPidgey,200,300\nWeedle,200,300\nZubat,200,300\nPidgey,,300\n";
    let (untested, tested) = (
        app.train_model("", TRAINING_CSV),
        app.post_multipart("/train", &[("test", test), ("data", TRAINING_CSV)])
            .assert_json(201),
    );
    assert_eq!(tested["coefficients"], untested["coefficients"]);
    assert_eq!(
        tested["test_rows"],
        json!({"used": 2, "skipped": 1, "refused": 1})
    );
    assert_near(&tested["errors"]["test"]["mae"], 80.0, 1.0);
    assert!(
        as_array(&tested["candidates"])
            .iter()
            .all(|it| it["errors"]["test"].is_object())
    );

    let unknown_species_parts = [
        ("data", TRAINING_CSV),
        ("test", "species,cp,cp_new\nZubat,200,300\n"),
    ];
    assert_detail_contains(
        &app.post_multipart("/train", &unknown_species_parts)
            .assert_problem(422, "too_few_rows"),
        &["test", "Zubat"],
    );
}

#[test]
fn matches_candidate_test_errors_with_separate_evaluation() {
    let app = TestApp::start_default();
    let (data, test) = (
        simulate_csv(60, 3, 1),
        simulate_csv(20_000, 3, 1) + "pidgey,,,,,1\n",
    );
    let parts = [("data", &*data), ("test", &*test)];
    let grid_search = app
        .post_multipart("/train?preset=full&lambda=0,3,100", &parts)
        .assert_json(201);
    assert_eq!(
        grid_search["test_rows"],
        json!({"used": 20_000, "skipped": 1, "refused": 0})
    );
    assert_eq!(as_array(&grid_search["candidates"]).len(), 3);
    for candidate in as_array(&grid_search["candidates"]) {
        app.train_model(
            &format!("preset=full&name=m&lambda={}", candidate["lambda"]),
            &data,
        );
        let expected = app.evaluate_model("m", &test)["errors"].take();
        for (metric, value) in expected.as_object().unwrap() {
            assert_near(&candidate["errors"]["test"][metric], as_f64(value), 1e-12);
        }
    }
}

#[test]
fn loads_preset_from_settings() {
    let app = TestEnvironment::new()
        .with_config("[presets.ratio]\nshared = { cp = 1 }\nintercept = false")
        .start_server();
    assert_eq!(
        collect_field(
            as_array(&app.train_model("preset=ratio", TRAINING_CSV)["coefficients"]),
            "term"
        ),
        json!(["cp"])
    );
    let names = collect_field(
        as_array(&app.send_get("/presets").assert_json(200)["presets"]),
        "name",
    );
    assert!(
        as_array(&names).contains(&json!("ratio")) && as_array(&names).contains(&json!("auto"))
    );
}

#[test]
fn selects_calibrated_despite_noise_in_rows_that_agree_with_formula() {
    let app = TestApp::start_default();
    let mut regression_lead_count = 0;
    for seed in 0..12 {
        let rows = parse_csv(&simulate_csv(12, 1 + seed as usize % 3, seed));
        let keep_cps = |row: &serde_json::Value| json!({"species": row["species"], "cp": row["cp"], "cp_new": row["cp_new"]});
        let model = app.train_model(
            "",
            json!({"data": Vec::from_iter(rows.iter().map(keep_cps))}),
        );
        assert_eq!(model["preset"], "calibrated", "seed {seed}");
        let mae = get_validation_mae(&model);
        let mut candidates = as_array(&model["candidates"]).iter();
        regression_lead_count += usize::from(candidates.any(|it| get_validation_mae(it) < mae));
    }
    assert!(regression_lead_count > 0);
}

#[test]
fn keeps_formula_for_absent_families_after_contradicting_rows() {
    let app = TestApp::start_default();
    let rebalanced = (100..140).map(|n| format!("Pidgey,{},{}\n", 3 * n, 7 * n));
    for rows in [
        "charmander,346,573\ncharmander,341,566\ncharmander,486,816\n",
        &String::from_iter(rebalanced),
    ] {
        let model = app.train_model("activate=true", format!("species,cp,cp_new\n{rows}"));
        assert_eq!(model["preset"], "calibrated");
        let abra = app.post_prediction("", json!({"species": "Abra", "cp": 500}));
        assert_fields(
            &abra.assert_json(200),
            &json!({"low": 771, "high": 801, "coverage": 1.0}),
        );
    }
}

#[test]
fn selects_regression_when_most_species_contradict_formula() {
    let slopes = [("Pidgey", 22), ("Weedle", 12), ("Zubat", 36)];
    let rows = slopes.into_iter().flat_map(|(species, slope)| {
        (10..20).map(move |n| format!("{species},{},{}\n", 10 * n, slope * n + 20))
    });
    let csv = format!("species,cp,cp_new\n{}", String::from_iter(rows));
    assert_eq!(
        TestApp::start_default().train_model("", csv)["preset"],
        "species"
    );
}
