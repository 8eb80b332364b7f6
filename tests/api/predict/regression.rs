//! Predictions of trained models.

use serde_json::json;

use crate::harness::*;

const EEVEE_CSV: &str = "species,evolves_to,cp,cp_new
Eevee,Vaporeon,100,300
Eevee,Vaporeon,200,600
Eevee,Vaporeon,300,900
Eevee,Jolteon,100,200
Eevee,Jolteon,200,400
Eevee,Jolteon,300,600
";

#[test]
fn returns_integer_cp_interval_and_candy() {
    let app = TestApp::start_default();
    app.train_model("preset=species&name=m", TRAINING_CSV);
    let prediction = app
        .post_prediction("model=m", json!({"species": "波波", "cp": 210}))
        .assert_json(200);
    assert_fields(
        &prediction,
        &json!({
            "species": "pidgey", "evolves_to": "pidgeotto", "predicted_cp": 399, "coverage": 0.9,
            "candy": 12, "cp_per_candy": 15.8, "warnings": [],
        }),
    );
    assert_near(&prediction["raw"], 399.0, 0.5);
    assert!(
        prediction["low"].as_u64().unwrap() < 399 && prediction["high"].as_u64().unwrap() > 399
    );
    assert_eq!(
        collect_field(as_array(&prediction["evolutions"]), "species"),
        json!(["pidgeotto"])
    );
}

#[test]
fn rejects_untrained_species_and_lists_only_real_ones() {
    let app = TestApp::start_default();
    app.train_model(
        "preset=species&name=m",
        format!("{TRAINING_CSV}my secret,100,200\n"),
    );
    let predict =
        |species: &str| app.post_prediction("model=m", json!({"species": species, "cp": 200}));
    let rejection = predict("Zubat");
    assert_detail_contains(
        &rejection.assert_problem(422, "not_in_model"),
        &["Pidgey", "Weedle"],
    );
    assert!(!rejection.text.contains("secret"));
    predict("Pidgy").assert_problem(422, "unknown_species");
    predict("Pidgeot").assert_problem(422, "final_form");
}

#[test]
fn accepts_training_row_and_requires_every_input() {
    let (app, csv) = (TestApp::start_default(), simulate_csv(60, 2, 1));
    app.train_model("preset=full&name=m", &csv);
    let row = parse_csv(&csv).remove(0);
    assert_near(
        &app.post_prediction("model=m", &row).assert_json(200)["predicted_cp"],
        as_f64(&row["cp_new"]),
        30.0,
    );
    let problem = app
        .post_prediction("model=m", merge_objects(row, &json!({"height": null})))
        .assert_problem(422, "missing_input");
    assert_eq!(problem["field"], "height");
}

#[test]
fn warns_of_extrapolation_and_clamps_to_minimum_cp() {
    let app = TestApp::start_default();
    let rows =
        (1..=9_i32).map(|index| json!({"cp": index * 100, "cp_new": 2000 - (index - 5).pow(5)}));
    app.train_model(
        "preset=quintic&name=m",
        json!({"data": rows.collect::<Vec<_>>()}),
    );
    let prediction = app
        .post_prediction("model=m", json!({"cp": 5000}))
        .assert_json(200);
    assert_detail_contains(
        get_warning(&prediction, "outside_training_range"),
        &["100", "900"],
    );
    assert_fields(&prediction, &json!({"predicted_cp": 10, "low": 10}));
    assert!(as_f64(&prediction["raw"]) < 0.0);
}

#[test]
fn fits_named_branches_separately() {
    let app = TestApp::start_default();
    app.train_model("preset=proportional&name=m", EEVEE_CSV);
    let predict = |evolves_to: Option<&str>| {
        app.post_prediction(
            "model=m",
            json!({"species": "Eevee", "cp": 200, "evolves_to": evolves_to}),
        )
    };
    let all_branches = predict(None).assert_json(200);
    assert_fields(
        &all_branches,
        &json!({"evolves_to": null, "predicted_cp": 500, "low": 400, "high": 600, "candy": 25}),
    );
    assert_eq!(
        collect_field(as_array(&all_branches["evolutions"]), "species"),
        json!(["vaporeon", "jolteon"])
    );
    assert_fields(
        &predict(Some("jolteon")).assert_json(200),
        &json!({"evolves_to": "jolteon", "predicted_cp": 400}),
    );
    assert_detail_contains(
        &predict(Some("flareon")).assert_problem(422, "not_in_model"),
        &["Vaporeon", "Jolteon"],
    );
}

#[test]
fn returns_no_branch_if_training_data_named_none() {
    let app = TestApp::start_default();
    for preset in ["proportional", "linear"] {
        app.train_model(
            &format!("preset={preset}&name=m"),
            EEVEE_CSV.replace("evolves_to", "notes"),
        );
        let prediction = app
            .post_prediction("model=m", json!({"species": "Eevee", "cp": 200}))
            .assert_json(200);
        assert_fields(
            &prediction,
            &json!({"evolves_to": null, "predicted_cp": 500, "evolutions": []}),
        );
        get_warning(&prediction, "unknown_branch");
        let branch = json!({"species": "Eevee", "cp": 200, "evolves_to": "jolteon"});
        app.post_prediction("model=m", branch)
            .assert_problem(422, "not_in_model");
    }
}

#[test]
fn averages_clamped_branches_and_checks_each_training_range() {
    let app = TestApp::start_default();
    let jolteons =
        (7..=11).map(|index| format!("Eevee,Jolteon,{index}00,{}\n", index * 300 - 1500));
    let vaporeons = (1..=11).map(|index| format!("Eevee,Vaporeon,{index}00,{}\n", index * 300));
    let rows = String::from_iter(jolteons.chain(vaporeons));
    app.train_model(
        "preset=species&name=m",
        format!("species,evolves_to,cp,cp_new\n{rows}"),
    );

    let prediction = app
        .post_prediction("model=m", json!({"species": "Eevee", "cp": 200}))
        .assert_json(200);
    assert_eq!(prediction["predicted_cp"], (600 + 10) / 2);
    get_warning(&prediction, "unknown_branch");

    let request = json!({"species": "Eevee", "cp": 200, "evolves_to": "Vaporeon"});
    let prediction = app.post_prediction("model=m", request).assert_json(200);
    assert_detail_contains(
        get_warning(&prediction, "outside_training_range"),
        &["700", "1500", "Jolteon"],
    );
}
