//! Spec options, on data with a known solution.

use serde_json::json;

use crate::harness::*;

#[test]
fn fits_cubic_far_from_origin_exactly() {
    let app = TestApp::start_default();
    let data: Vec<_> = (1000..=1010_i32)
        .map(|x| json!({"x": x, "y": (x - 1005).pow(3)}))
        .collect();
    app.train_model(
        "name=m",
        json!({"data": data, "spec": {"target": "y", "shared": {"x": 3}}}),
    );
    assert_near(
        &app.post_prediction("model=m", json!({"x": 1012}))
            .assert_json(200)["raw"],
        343.0,
        1e-6,
    );
}

#[test]
fn reports_redundant_columns_and_bounds_their_coefficients() {
    let app = TestApp::start_default();
    let data: Vec<_> = (1..=5)
        .map(|a| json!({"a": a, "b": a + 2, "k": 7, "y": 2 * a}))
        .collect();
    let spec = json!({"target": "y", "shared": {"a": 1, "b": 1, "k": 1}});
    let model = app.train_model("name=m", json!({"data": data, "spec": spec}));
    for coefficient in as_array(&model["coefficients"]) {
        assert_near(&coefficient["value"], 0.0, 10.0);
    }
    assert_detail_contains(get_warning(&model, "redundant_columns"), &["`b`", "`k`"]);
    let prediction = app
        .post_prediction("model=m", json!({"a": 6, "b": 8, "k": 7}))
        .assert_json(200);
    assert_near(&prediction["raw"], 12.0, 1e-9);
}

#[test]
fn excludes_intercept_from_penalty_on_raw_and_standardized_terms() {
    let app = TestApp::start_default();
    let spec = json!({"target": "y", "shared": {"x": 1}, "lambda": 2});
    // Σ(x − x̄)² = 2 and the variance is 2/3, so the slope is 4 / (2 + λ) or 4 / (2 + 2λ/3).
    for (query, slope, intercept) in [("standardize=false", 1.0, 102.0), ("", 1.2, 101.6)] {
        let model = app
            .post_training(query, "x,y\n1,102\n2,104\n3,106\n", &spec)
            .assert_json(201);
        assert_near(get_coefficient(&model, None, "x"), slope, 1e-12);
        assert_near(get_coefficient(&model, None, "intercept"), intercept, 1e-12);
    }
}

#[test]
fn computes_metrics_by_definition() {
    let app = TestApp::start_default();
    let parts = [
        ("data", "cp,cp_new\n100,200\n200,400\n300,600\n"),
        ("test", "cp,cp_new\n100,203\n200,396\n"),
    ];
    let test = &app
        .post_multipart("/train?preset=linear", &parts)
        .assert_json(201)["errors"]["test"];
    assert_near(&test["mae"], 3.5, 1e-9);
    assert_near(&test["rmse"], 12.5_f64.sqrt(), 1e-9);
    assert_near(&test["lecture_error"], 2.5, 1e-9);
    assert_near(&test["r2"], 1.0 - 25.0 / (2.0 * 96.5 * 96.5), 1e-9);
}

#[test]
fn returns_null_r2_for_constant_target() {
    let app = TestApp::start_default();
    let model = app.train_model("preset=linear", "cp,cp_new\n10,50\n20,50\n30,50\n");
    assert_fields(
        &model["errors"]["train"],
        &json!({"r2": null, "mae": 0.0, "rmse": 0.0}),
    );
    assert_eq!(
        app.send_get("/models?sort=error").assert_json(200)["models"][0]["id"],
        model["id"]
    );
}

#[test]
fn rejects_underdetermined_fit_without_penalty() {
    let (app, csv) = (TestApp::start_default(), "cp,cp_new\n10,20\n20,50\n30,70\n");
    let problem = app
        .send_post("/train?preset=quintic", csv)
        .assert_problem(422, "too_few_rows");
    assert_detail_contains(&problem, &["6"]);
    app.train_model("preset=quintic&lambda=1", csv);
}

#[test]
fn drops_highest_powers_then_intercept_for_small_group() {
    let app = TestApp::start_default();
    let csv = format!("{TRAINING_CSV}Zubat,100,300\nAbra,100,200\nAbra,200,350\n");
    let model = app
        .post_training(
            "name=m",
            &csv,
            &json!({"group_by": ["species"], "per_group": {"cp": 2}}),
        )
        .assert_json(201);
    assert_near(
        get_coefficient(&model, Some("abra"), "intercept"),
        50.0,
        1e-9,
    );
    assert_near(get_coefficient(&model, Some("zubat"), "cp"), 3.0, 1e-9);
    let [abra, zubat] = filter_warnings(&model, "too_few_rows")[..] else {
        panic!("{model}")
    };
    assert_detail_contains(abra, &["`abra`", "`cp^2`"]);
    assert_detail_contains(zubat, &["zubat"]);
    assert_eq!(
        app.send_post("/predict?model=m", json!({"species": "Zubat", "cp": 200}))
            .assert_json(200)["predicted_cp"],
        600
    );
}

#[test]
fn reproduces_coefficients_from_returned_spec() {
    let (app, csv) = (TestApp::start_default(), simulate_csv(80, 4, 1));
    let descent = json!({"preset": "linear", "solver": {"method": "adagrad", "iterations": 50}});
    for spec in [
        json!({}),
        json!({"preset": "full-ridge"}),
        json!({"preset": "lecture-ridge"}),
        descent,
    ] {
        let first = app.post_training("", &csv, &spec).assert_json(201);
        assert!(first["spec"]["lambda"].is_number());
        let second = app.post_training("", &csv, &first["spec"]).assert_json(201);
        assert_eq!(first["coefficients"], second["coefficients"], "{spec}");
    }
}

#[test]
fn fits_non_pokemon_table() {
    let app = TestApp::start_default();
    let csv = "species,site,length,width\nSetosa,Orl\u{e9}ans,1,0.5\nsetosa,Orle\u{301}ans,2,0.75\nSetosa,Orl\u{e9}ans,3,1\n";
    let spec =
        json!({"target": "width", "group_by": ["species", "site"], "per_group": {"length": 1}});
    let model = app.post_training("name=iris", csv, &spec).assert_json(201);
    assert_eq!(model["groups"], 1);
    assert!(filter_warnings(&model, "unknown_species").is_empty());
    let flower = json!({"species": "SETOSA", "site": "Orléans", "length": 1.5});
    let prediction = app.post_prediction("model=iris", &flower).assert_json(200);
    for metric in ["raw", "low", "high"] {
        assert_near(&prediction[metric], 0.625, 1e-6);
    }
    assert!(prediction["predicted_cp"].is_null() && prediction["candy"].is_null());
    assert_near(
        &parse_csv(&app.post_prediction("model=iris", csv).text)[0]["raw"],
        0.5,
        1e-6,
    );

    let unseen = app.post_prediction(
        "model=iris",
        merge_objects(flower, &json!({"species": "virginica"})),
    );
    unseen.assert_problem(422, "not_in_model");
    assert!(
        !unseen.text.contains("setosa"),
        "a public error reveals a group name: {}",
        unseen.text
    );
}

#[test]
fn accepts_file_spelling_of_columns_in_spec() {
    let (app, csv) = (
        TestApp::start_default(),
        TRAINING_CSV.replace("species,cp,cp_new", "Species,CP,CP New"),
    );
    let spec = json!({"target": "CP New", "group_by": ["Species"], "per_group": {"CP": 1}});
    app.post_training("name=it", &csv, &spec).assert_json(201);
    let prediction = app
        .post_prediction("model=it", json!({"species": "波波", "cp": 200}))
        .assert_json(200);
    assert_fields(&prediction, &json!({"predicted_cp": 380, "candy": 12}));
}

#[test]
fn allows_game_field_names_in_non_pokemon_table() {
    let app = TestApp::start_default();
    let csv = "model,HP,y\nGolf,1.125,2.25\nGolf,2.375,4.75\nGolf,3,6\nGolf,4,8\n";
    let spec = json!({"target": "y", "group_by": ["model"], "per_group": {"HP": 1}});
    app.post_training("name=cars", csv, &spec).assert_json(201);
    let prediction = app
        .post_prediction("model=cars", json!({"model": "Golf", "hp": 2}))
        .assert_json(200);
    assert_near(&prediction["raw"], 4.0, 1e-9);
    assert!(filter_warnings(&prediction, "ignored_field").is_empty());
}

#[test]
fn rejects_unknown_species_for_ungrouped_fit() {
    let app = TestApp::start_default();
    app.train_model("preset=linear&activate=true", TRAINING_CSV);
    app.post_prediction("", json!({"species": "Pidgy", "cp": 100}))
        .assert_problem(422, "unknown_species");
    app.post_prediction("", json!({"species": "Nidoran", "cp": 100}))
        .assert_problem(422, "ambiguous_species");
}

/// `y` = 1 + 2 × `x` + 10 × `is_paid`.
const OWN_TABLE_CSV: &str = ",id,UserId,Unnamed: 0,city,x,is_paid,y
0,7,3,0,Oslo,1,True,13
1,2,9,1,Rome,2,False,5
2,9,4,2,Oslo,4,TRUE,19
3,4,1,3,Lima,7,false,15
4,5,6,4,Rome,3,False,7
";

#[test]
fn fits_every_numeric_column_but_identifiers_for_bare_target() {
    let app = TestApp::start_default();
    let expected = json!({"is_paid": 1, "x": 1});
    let from_json = app.train_model("target=y", json!({"data": parse_csv(OWN_TABLE_CSV)}));
    assert_eq!(from_json["spec"]["shared"], expected);
    // The preview reads only the first chunks of this upload.
    let (header, rows) = OWN_TABLE_CSV.split_once('\n').unwrap();
    let model = app.train_model(
        "target=y&name=m",
        format!("{header}\n{}", rows.repeat(10_000)),
    );
    assert_eq!(model["spec"]["shared"], expected);
    assert_eq!(model["rows"]["used"], 50_000);
    assert_near(
        &app.evaluate_model("m", OWN_TABLE_CSV)["errors"]["mae"],
        0.0,
        1e-9,
    );
    for (is_paid, y) in [(json!(true), 21.0), (json!("False"), 11.0)] {
        let prediction = app.post_prediction("model=m", json!({"x": 5, "is_paid": is_paid}));
        assert_near(&prediction.assert_json(200)["raw"], y, 1e-9);
    }
}

#[test]
fn rejects_bare_target_with_invalid_cell_or_unusable_column_count() {
    let app = TestEnvironment::new()
        .with_config("[limits]\nterms = 2")
        .start_server();
    for (csv, code, detail) in [
        ("a,b,c,y\n1,2,3,4\n", "invalid_spec", "every numeric column"),
        (
            "id,city,y\n1,Oslo,4\n",
            "missing_column",
            "no numeric column",
        ),
        ("x,y\n1,2\n2,4\n3o,6\n", "invalid_value", "3o"),
    ] {
        let response = app.send_post("/train?target=y", csv);
        assert_detail_contains(&response.assert_problem(422, code), &[detail]);
    }
}

#[test]
fn selects_among_presets_for_other_target_of_evolution_log() {
    let csv = TRAINING_CSV.replace("cp_new", "y");
    let model = TestApp::start_default().train_model("target=y", csv);
    assert_eq!(model["spec"]["group_by"], json!(["species"]));
}
