//! Training warnings, and the data that must not trigger them.

use serde_json::json;

use crate::harness::*;

#[test]
fn returns_no_warning_for_clean_data() {
    let app = TestApp::start_default();
    for (rows, species) in [(60, 3), (300, 150), (1000, 20)] {
        assert_eq!(
            app.train_model("preset=calibrated", simulate_csv(rows, species, 4))["warnings"],
            json!([])
        );
    }
}

#[test]
fn warns_of_overfitting_with_too_many_terms() {
    let model = TestApp::start_default().train_model("preset=full", simulate_csv(18, 3, 1));
    assert_detail_contains(get_warning(&model, "overfitting"), &["lambda"]);
}

#[test]
fn ignores_single_row_species_in_overfitting_check() {
    let single_row_species: String = simulate_csv(100, 100, 1)
        .lines()
        .skip(21)
        .map(|line| format!("{line}\n"))
        .collect();
    let model = TestApp::start_default().train_model(
        "preset=species&outliers=keep",
        simulate_csv(40, 2, 1) + &single_row_species,
    );
    assert!(
        filter_warnings(&model, "overfitting").is_empty(),
        "{}",
        model["errors"]
    );
    let small = filter_warnings(&model, "too_few_rows");
    assert_eq!(small.len(), 21);
    assert_detail_contains(small[20], &["80"]);
}

#[test]
fn reports_outlier_in_either_cp_with_line_number() {
    let app = TestApp::start_default();
    for column in ["cp", "cp_new"] {
        let mut rows = parse_csv(&simulate_csv(90, 3, 1));
        rows[30][column] = json!(as_f64(&rows[30][column]) * 10.0);
        let model = app.train_model("preset=proportional", json!({"data": rows}));
        assert_eq!(get_warning(&model, "odd_row")["line"], 31, "{column}");
    }
}

#[test]
fn reports_zero_target_with_line_number() {
    let model = TestApp::start_default().train_model("", format!("{TRAINING_CSV}Pidgey,220,0\n"));
    assert_fields(
        get_warning(&model, "impossible_cp"),
        &json!({"line": 14, "field": "cp_new"}),
    );
}

#[test]
fn groups_misspelled_species_separately_with_suggestion() {
    let model = TestApp::start_default().train_model(
        "preset=proportional",
        format!("{TRAINING_CSV}Pidgy,100,190\n"),
    );
    assert_near(get_coefficient(&model, Some("pidgy"), "cp"), 1.9, 1e-9);
    let unknown = get_warning(&model, "unknown_species");
    assert_eq!(unknown["line"], 14);
    assert_detail_contains(unknown, &["Pidgey"]);
}

#[test]
fn reports_impossible_evolutions_with_line_number() {
    let csv = "species,evolves_to,cp,cp_new
Pidgey,,100,190
Pidgey,Pidgeotto,200,380
Pidgey,Pidgeot,200,680
Pidgeot,,200,380
Weedle,Raichu,100,110
Eevee,Vaporeon,100,290
Eevee,,100,270
";
    let model = TestApp::start_default().train_model("preset=proportional", csv);
    assert_eq!(
        model["groups"], 6,
        "an empty `evolves_to` selects the only branch"
    );
    let [final_form, wrong_target] = filter_warnings(&model, "impossible_evolution")[..] else {
        panic!("{model}")
    };
    assert_fields(final_form, &json!({"line": 5, "field": "species"}));
    assert_fields(wrong_target, &json!({"line": 6, "field": "evolves_to"}));
    assert_eq!(get_warning(&model, "unknown_branch")["line"], 8);
}

#[test]
fn warns_of_pooled_branches_and_suggests_column() {
    let app = TestApp::start_default();
    let csv = "Pokemon,CP,Evolution,New CP\nEevee,200,Vaporeon,600\nEevee,300,Umbreon,615\n";
    let pooled = app.train_model("preset=proportional", csv);
    assert_detail_contains(get_warning(&pooled, "unknown_branch"), &["Eevee"]);
    assert_detail_contains(
        get_warning(&pooled, "ignored_field"),
        &["evolves_to", "Evolution"],
    );

    let separated = app.train_model("preset=proportional&columns=evolves_to:Evolution", csv);
    assert_near(
        get_coefficient(&separated, Some("eevee/umbreon"), "cp"),
        2.05,
        1e-12,
    );
    assert!(filter_warnings(&separated, "unknown_branch").is_empty());
}
