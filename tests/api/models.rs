//! Listing, activating and deleting models.

use serde_json::json;

use crate::harness::*;

#[test]
fn lists_built_in_models_in_new_database() {
    let list = TestApp::start_default()
        .send_get("/models")
        .assert_json(200);
    assert_fields(&list, &json!({"default": "game", "total": 2}));
    for (model, id) in as_array(&list["models"]).iter().zip(["game", "game-2016"]) {
        assert_fields(
            model,
            &json!({"id": id, "kind": "formula", "errors": null, "is_default": id == "game"}),
        );
    }
}

#[test]
fn sorts_and_paginates_public_summaries() {
    let app = TestApp::start_default();
    let best = app.train_model("preset=species&name=best", TRAINING_CSV);
    app.train_model("preset=linear&name=worst", TRAINING_CSV);
    let list = |query: &str| {
        app.build_anonymous_request(reqwest::Method::GET, &format!("/models?{query}"))
            .send_request()
            .assert_json(200)
    };
    let names = |query| collect_field(as_array(&list(query)["models"]), "name");
    assert_eq!(
        names("sort=created"),
        json!(["worst", "best", "game", "game-2016"])
    );
    assert_eq!(
        names("sort=error"),
        json!(["best", "worst", "game", "game-2016"])
    );
    assert_eq!(names("limit=2&offset=1"), json!(["best", "game"]));

    let page = list("sort=error&limit=1");
    assert_eq!(page["total"], 4);
    let entry = &page["models"][0];
    assert_fields(
        entry,
        &json!({
            "id": best["id"], "kind": "fit", "created_at": best["created_at"], "is_default": false,
            "preset": "species", "target": "cp_new", "inputs": ["species", "cp"], "rows": best["rows"],
            "groups": 2, "errors": best["errors"],
        }),
    );
    assert!(entry.get("coefficients").is_none() && entry.get("warnings").is_none());
}

#[test]
fn warns_of_lost_species_on_activation_and_rolls_back() {
    let app = TestApp::start_default();
    let csv = TRAINING_CSV.replace("Weedle", "Newmon");
    let id = app.train_model("preset=species&name=july", &csv)["id"].clone();
    let activate = |name| {
        app.send_post(&format!("/models/{name}/activate"), "")
            .assert_json(200)
    };
    assert_eq!(activate("july")["warnings"], json!([]));
    assert_fields(
        &app.send_get("/models/default").assert_json(200),
        &json!({"id": id, "is_default": true}),
    );
    let newmon = json!({"species": "Newmon", "cp": 200});
    app.post_prediction("", &newmon).assert_json(200);

    let replacement = app.train_model("preset=species&activate=true", &csv);
    assert!(filter_warnings(&replacement, "species_lost").is_empty());
    let replacement = app.train_model("preset=species&activate=true", TRAINING_CSV);
    assert_detail_contains(get_warning(&replacement, "species_lost"), &["newmon"]);
    activate("july");
    assert_detail_contains(get_warning(&activate("game"), "species_lost"), &["newmon"]);
    app.post_prediction("", &newmon)
        .assert_problem(422, "unknown_species");
}

#[test]
fn rejects_default_with_other_target() {
    let app = TestApp::start_default();
    let (csv, spec) = (
        "x,y\n1,2\n2,4\n3,7\n",
        json!({"target": "y", "shared": {"x": 1}}),
    );
    app.post_training("activate=true", csv, &spec)
        .assert_problem(409, "wrong_target");
    assert_eq!(app.count_stored_models(), 0);
    app.post_training("name=other", csv, &spec).assert_json(201);
    app.send_post("/models/other/activate", "")
        .assert_problem(409, "wrong_target");
    assert_eq!(app.send_get("/models").assert_json(200)["default"], "game");
}

#[test]
fn resolves_duplicate_name_to_newest_and_rejects_its_deletion() {
    let app = TestApp::start_default();
    let [old, new] = [(); 2].map(|()| app.train_model("name=july", TRAINING_CSV)["id"].clone());
    assert_eq!(app.send_get("/models/july").assert_json(200)["id"], new);
    assert_detail_contains(
        &app.send_delete("/models/july")
            .assert_problem(409, "ambiguous_model"),
        &[as_str(&old), as_str(&new)],
    );
    assert_eq!(
        app.send_delete(&format!("/models/{}", as_str(&new))).status,
        204
    );
    assert_eq!(app.send_get("/models/july").assert_json(200)["id"], old);
}

#[test]
fn rejects_deletion_of_built_in_and_default_models() {
    let app = TestApp::start_default();
    app.train_model("name=july&activate=true", TRAINING_CSV);
    app.send_delete("/models/game-2016")
        .assert_problem(409, "model_is_built_in");
    app.send_delete("/models/july")
        .assert_problem(409, "model_is_default");
    app.send_delete("/models/default")
        .assert_problem(409, "model_is_default");
    for response in [
        app.send_delete("/models/june"),
        app.send_get("/models/june"),
        app.send_post("/models/june/activate", ""),
    ] {
        response.assert_problem(404, "model_not_found");
    }
}

#[test]
fn persists_acknowledged_writes_across_sigkill() {
    let pidgey = json!({"species": "Pidgey", "cp": 210});
    let app = TestApp::start_default();
    app.train_model("name=gone", TRAINING_CSV);
    let retained = app.train_model("name=kept&activate=true", TRAINING_CSV);
    let prediction = app.post_prediction("", &pidgey).assert_json(200);
    assert_eq!(prediction["model"], retained["id"]);

    let app = app.restart_server();
    assert_eq!(
        app.post_prediction("", &pidgey).assert_json(200),
        prediction
    );
    assert_fields(
        &app.send_get("/models/kept").assert_json(200),
        &json!({"coefficients": retained["coefficients"], "errors": retained["errors"]}),
    );
    assert_eq!(app.send_delete("/models/gone").status, 204);

    let app = app.restart_server();
    app.send_get("/models/gone")
        .assert_problem(404, "model_not_found");
    assert_eq!(app.count_stored_models(), 1);
}

#[test]
fn reports_tables_version_for_built_in_models_only() {
    let app = TestApp::start_default();
    assert!(
        app.train_model("preset=linear", TRAINING_CSV)
            .get("tables_version")
            .is_none()
    );
    let version = app.send_get("/health").assert_json(200)["tables_version"].take();
    assert!(version.is_string());
    let list = app.send_get("/models").assert_json(200);
    let versions = collect_field(as_array(&list["models"]), "tables_version");
    assert_eq!(versions, json!([null, version, version]));
}

#[test]
fn rolls_back_to_previous_default_after_restart() {
    let app = TestApp::start_default();
    let activate =
        |app: &TestApp, reference| app.send_post(&format!("/models/{reference}/activate"), "");
    assert_detail_contains(
        &activate(&app, "previous").assert_problem(404, "model_not_found"),
        &["default before"],
    );
    let [first, second] = ["first", "second"].map(|name| {
        app.train_model(&format!("activate=true&name={name}"), TRAINING_CSV)["id"].clone()
    });
    // Neither a write that keeps the default nor its repeated activation changes `previous`.
    app.train_model("", TRAINING_CSV);
    activate(&app, "second").assert_json(200);

    let app = app.restart_server();
    assert_eq!(activate(&app, "previous").assert_json(200)["id"], first);
    assert_eq!(activate(&app, "previous").assert_json(200)["id"], second);
    app.send_post("/train?name=previous", TRAINING_CSV)
        .assert_problem(422, "invalid_parameter");
}

#[test]
fn rolls_back_first_activation_to_game() {
    let app = TestApp::start_default();
    app.train_model("activate=true", TRAINING_CSV);
    let activation = app.send_post("/models/previous/activate", "");
    assert_eq!(activation.assert_json(200)["id"], "game");
}
