//! Small training sets with few species, typos and duplicate rows.

use serde_json::json;

use super::selection::start_without_calibrated_candidate;
use crate::harness::*;

const SINGLE_ROW_SPECIES_CSV: &str =
    "species,cp,cp_new\nPidgey,388,706\nMagikarp,150,1850\nWeedle,220,205\nRattata,300,735\n";

#[test]
fn restricts_single_species_model_to_its_species_and_branch() {
    let app = start_without_calibrated_candidate();
    // The rows lie on a parabola, so an ungrouped fit has the lowest validation error.
    let rows = (1..9).map(|n| format!("Pidgey,{},Pidgeot,{}\n", 100 * n, 300 * n + n * n));
    let csv = format!("species,cp,evolves_to,cp_new\n{}", String::from_iter(rows));
    let model = app.train_model("name=m", csv);
    assert_detail_contains(
        get_warning(&model, "preset_left_out"),
        &["quadratic", "degrees"],
    );
    let predict = |species| app.post_prediction("model=m", json!({"species": species, "cp": 150}));
    predict("Magikarp").assert_problem(422, "not_in_model");
    assert_eq!(predict("Pidgey").assert_json(200)["evolves_to"], "pidgeot");
}

#[test]
fn keeps_grouping_despite_typo_or_noisy_pair() {
    let app = start_without_calibrated_candidate();
    for extra_rows in ["Eevee,612,1779\nEevee,600,700\n", "Geodde,500,735\n"] {
        let model = app.train_model("name=m", format!("{SINGLE_ROW_SPECIES_CSV}{extra_rows}"));
        let weedle = app.send_post("/predict?model=m", json!({"species": "Weedle", "cp": 220}));
        assert_eq!(weedle.assert_json(200)["predicted_cp"], 205);
        if extra_rows.starts_with("Geodde") {
            assert_detail_contains(get_warning(&model, "unknown_species"), &["Geodude"]);
        }
    }
}

#[test]
fn warns_of_nicknames_in_species_column() {
    let csv = "Name,Kind,CP,CP after\nAl,Pidgey,100,190\nBo,Pidgey,200,370\nCy,Pidgey,300,560\n";
    let model = TestApp::start_default().train_model("", csv);
    let skipped_presets = filter_warnings(&model, "preset_left_out");
    assert_detail_contains(
        skipped_presets.last().unwrap(),
        &["`Name`", "columns=species:Kind"],
    );
}

#[test]
fn validates_and_calibrates_duplicated_file_like_original() {
    let app = TestApp::start_default();
    // The last case uses k-fold validation. No case has accidental duplicates.
    for (rows, species, query) in [
        (24, 12, "calibrated"),
        (24, 12, "proportional"),
        (40, 3, "full"),
        (400, 20, "full"),
    ] {
        let once = simulate_csv(rows, species, 1);
        let twice = format!("{once}{}", once.split_once('\n').unwrap().1);
        let [
            (original_model, predictions),
            (duplicated_model, duplicated_predictions),
        ] = [once.as_str(), &twice].map(|csv| {
            let model = app.train_model(&format!("preset={query}&name=m"), csv);
            (model, app.predict_rows("model=m", &once))
        });
        assert_eq!(duplicated_model["preset"], original_model["preset"]);
        assert_eq!(duplicated_model["rows"]["used"], 2 * rows);
        let error = as_f64(&original_model["errors"]["validation"]["mae"]);
        assert_near(
            &duplicated_model["errors"]["validation"]["mae"],
            error,
            1e-6,
        );
        for key in ["coverage", "low", "high"] {
            assert_eq!(
                collect_field(&duplicated_predictions, key),
                collect_field(&predictions, key),
                "{key} of {query}"
            );
        }
        assert_eq!(
            get_warning(&duplicated_model, "repeated_rows")["line"],
            rows + 2
        );
        assert!(filter_warnings(&original_model, "repeated_rows").is_empty());
    }
}

#[test]
fn does_not_overfit_on_partially_duplicated_rows() {
    let config = "[presets.auto]\nchoose_from = ['proportional', 'species', 'full', 'quintic']";
    let app = TestEnvironment::new().with_config(config).start_server();
    let once = simulate_csv(8, 1, 8);
    let duplicates: Vec<_> = once.lines().skip(1).take(3).collect();
    let model = app.train_model("", format!("{once}{}\n", duplicates.join("\n")));
    assert_eq!(model["preset"], "proportional");
    assert_detail_contains(get_warning(&model, "repeated_rows"), &["3"]);
}

#[test]
fn groups_by_species_when_most_species_cells_are_empty() {
    let csv = "species,cp,cp_new\nPidgey,100,190\n,200,370\n,300,560\nWeedle,100,110\n,200,220\n,300,330\n";
    let model = TestApp::start_default().train_model("", csv);
    assert_fields(
        &model,
        &json!({"groups": 2, "rows": {"used": 2, "skipped": 4, "outliers": 0}}),
    );
    assert_fields(
        filter_warnings(&model, "skipped_row")[0],
        &json!({"line": 3, "field": "species"}),
    );
}

#[test]
fn holds_out_duplicates_together_like_explicit_refits() {
    let app = TestApp::start_default();
    let rows = parse_csv(&simulate_csv(12, 2, 2));
    let copies = |index: usize| vec![rows[index].clone(); 1 + index % 4];
    let build_body_without = |held_out| {
        let kept = (0..rows.len()).filter(|&index| Some(index) != held_out);
        json!({"data": Vec::from_iter(kept.flat_map(copies))})
    };
    let model = app.train_model("preset=species", build_body_without(None));
    let refit = |index| {
        app.train_model("preset=species&name=m", build_body_without(Some(index)));
        let evaluation = app.evaluate_model("m", json!([rows[index]]));
        as_f64(&evaluation["errors"]["mae"]) * copies(index).len() as f64
    };
    let error = (0..rows.len()).map(refit).sum::<f64>() / as_f64(&model["rows"]["used"]);
    assert_near(&model["errors"]["validation"]["mae"], error, 1e-9);
}

#[test]
fn widens_interval_for_multiplier_fitted_on_small_cp() {
    let app = TestApp::start_default();
    let get_interval_width = |zubat: &str| {
        let csv = simulate_csv(120, 3, 1);
        let mut rows = parse_csv(&csv);
        rows.extend(parse_csv(&format!("species,cp,cp_new\n{zubat}")));
        app.train_model("preset=proportional&name=m", json!({"data": rows}));
        let prediction = app.send_post("/predict?model=m", json!({"species": "Zubat", "cp": 500}));
        let prediction = prediction.assert_json(200);
        as_f64(&prediction["high"]) - as_f64(&prediction["low"])
    };
    let (tiny, large) = (
        get_interval_width("Zubat,11,33"),
        get_interval_width("Zubat,500,1500"),
    );
    assert!(tiny > 1.5 * large, "{tiny} and {large}");
}

#[test]
fn reports_column_without_values() {
    let rejection = TestApp::start_default()
        .send_post("/train", "species,cp,cp_new\nPidgey,300,\nPidgey,200,\n");
    assert_detail_contains(
        &rejection.assert_problem(422, "too_few_rows"),
        &["`cp_new`", "2"],
    );
}

#[test]
fn detects_duplicates_in_large_group() {
    let app = TestApp::start_default();
    let once = simulate_csv(8, 1, 3);
    let (header, rows) = once.split_once('\n').unwrap();
    let query = "name=m&preset=proportional";
    let original_model = app.train_model(query, once.as_str());
    let original_predictions = app.predict_rows("model=m", &once);
    for copy_count in [32, 2000] {
        let model = app.train_model(query, format!("{header}\n{}", rows.repeat(copy_count)));
        assert_eq!(model["preset"], original_model["preset"]);
        let error = as_f64(&original_model["errors"]["validation"]["mae"]);
        assert_near(&model["errors"]["validation"]["mae"], error, 1e-6);
        assert_eq!(get_warning(&model, "repeated_rows")["line"], 10);
        let predictions = app.predict_rows("model=m", &once);
        for key in ["coverage", "low", "high"] {
            assert_eq!(
                collect_field(&predictions, key),
                collect_field(&original_predictions, key),
                "`{key}` with {copy_count} copies"
            );
        }
    }
}
