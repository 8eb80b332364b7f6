//! A fit as the default model, and what a fit reveals without the token.

use serde_json::{Value, json};

use crate::harness::*;

/// Zubat has one row, and so has Pidgey's second stage.
fn start_with_default_fit(preset: &str) -> TestApp {
    let app = TestApp::start_default();
    let rows = "species,cp,cp_new,evolves_to\nZubat,437,801,\nPidgey,300,1000,Pidgeot\n\
        Pidgey,100,190,\nPidgey,200,381,\nPidgey,300,569,\nPidgey,400,761,\n";
    app.train_model(
        &format!("preset={preset}&name=m&activate=true&outliers=keep"),
        rows,
    );
    app
}

#[test]
fn predicts_untrained_species_with_game_by_default() {
    for preset in ["species", "linear"] {
        let app = start_with_default_fit(preset);
        let magikarp = json!({"species": "Magikarp", "cp": 150});
        let expected = app
            .post_prediction("model=game", &magikarp)
            .assert_json(200);
        for query in ["", "model=default"] {
            assert_eq!(
                app.post_prediction(query, &magikarp).assert_json(200),
                expected,
                "{preset}"
            );
        }
        let trained = app.post_prediction("", json!({"species": "Pidgey", "cp": 250}));
        assert!(trained.assert_json(200)["raw"].is_number());
    }
}

#[test]
fn predicts_small_groups_and_untrained_branches_with_game_by_default() {
    let app = start_with_default_fit("species");
    let rows = json!([
        {"species": "Zubat", "cp": 437},
        {"species": "Pidgey", "cp": 300, "evolves_to": "Pidgeot"},
        {"species": "Pidgey", "cp": 300, "evolves_to": "strongest"},
    ]);
    let expected = app.post_prediction("model=game", &rows).assert_json(200);
    assert_eq!(app.send_post("/predict", &rows).assert_json(200), expected);
    assert_eq!(app.post_prediction("", &rows).assert_json(200), expected);
}

#[test]
fn names_model_of_each_csv_row_if_default_is_fit() {
    let app = start_with_default_fit("species");
    let rows = parse_csv(
        &app.send_post("/predict", "species,cp\nMagikarp,150\nPidgey,250\n")
            .text,
    );
    let default_id = &app.send_get("/models").assert_json(200)["default"];
    assert_eq!(
        collect_field(&rows, "predicted_by"),
        json!(["game", default_id])
    );
}

#[test]
fn predicts_later_species_with_game_if_default_is_2016() {
    let app = TestApp::start_default();
    app.send_post("/models/game-2016/activate", "")
        .assert_json(200);
    let rows = json!([{"species": "Pidgey", "cp": 200}, {"species": "Mudkip", "cp": 200}, {"species": "Eevee", "cp": 200, "evolves_to": "Umbreon"}, {"species": "Zubat", "cp": 200, "evolves_to": "strongest"}]);
    let predictions = app.post_prediction("", rows).assert_json(200);
    assert_eq!(
        collect_field(as_array(&predictions), "model"),
        json!(["game-2016", "game", "game", "game"])
    );
}

#[test]
fn requires_token_for_small_group_of_named_fit() {
    let app = start_with_default_fit("species");
    let (zubat, pidgey) = (
        json!({"species": "Zubat", "cp": 437}),
        json!({"species": "Pidgey", "cp": 300}),
    );
    app.post_prediction("model=m", &zubat)
        .assert_problem(401, "unauthorized");
    assert_eq!(
        app.send_post("/predict?model=m", &zubat).assert_json(200)["predicted_cp"],
        801
    );

    let batch = app
        .post_prediction("model=m", json!([zubat, pidgey]))
        .assert_json(200);
    assert_eq!(batch[0]["error"]["code"], "unauthorized");
    let list_evolutions =
        |prediction: &Value| collect_field(as_array(&prediction["evolutions"]), "species");
    assert_eq!(list_evolutions(&batch[1]), json!(["pidgeotto"]));
    let authorized = app.send_post("/predict?model=m", &pidgey).assert_json(200);
    assert_eq!(
        list_evolutions(&authorized),
        json!(["pidgeotto", "pidgeot"])
    );
}

#[test]
fn warns_of_untrained_species_and_unused_inputs_for_named_fit() {
    let app = start_with_default_fit("linear");
    let request =
        json!({"species": "Magikarp", "cp": 150, "stars": 3, "lucky": false, "purified": true});
    let prediction = app.post_prediction("model=m", request).assert_json(200);
    assert_fields(&prediction, &json!({"coverage": null, "candy": 360}));
    get_warning(&prediction, "species_not_trained");
    assert_eq!(
        get_warning(&prediction, "inputs_ignored")["params"]["fields"],
        json!(["stars"])
    );
}

#[test]
fn rejects_cp_above_species_maximum_unless_trained_on_it() {
    let app = start_with_default_fit("species");
    let request = json!({"species": "Pidgey", "cp": 3880});
    let problem = app
        .post_prediction("model=m", &request)
        .assert_problem(422, "impossible_clues");
    assert_eq!(problem["field"], "cp");

    let rows = "species,cp,cp_new\nPidgey,3000,6000\nPidgey,3500,7000\nPidgey,4000,8000\n";
    app.train_model("preset=species&name=rebalanced&outliers=keep", rows);
    assert_eq!(
        app.post_prediction("model=rebalanced", &request)
            .assert_json(200)["predicted_cp"],
        7760
    );
}

#[test]
fn predicts_named_species_with_game_if_default_fit_had_none() {
    let app = TestApp::start_default();
    app.train_model(
        "preset=linear&activate=true",
        "cp,cp_new\n100,190\n200,381\n300,569\n400,761\n",
    );
    let predictions = app
        .post_prediction("", json!([{"species": "Magikarp", "cp": 150}, {"cp": 150}]))
        .assert_json(200);
    assert_eq!(
        (&predictions[0]["model"], &predictions[1]["predicted_cp"]),
        (&json!("game"), &json!(285))
    );
}
