//! The request field `id`, and the query parameters `fields` and `echo`.

use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn echoes_id_in_results_and_errors() {
    let app = TestApp::start_default();
    let rows = json!([
        {"id": 9_007_199_254_740_993_u64, "species": "Pidgey", "cp": 388},
        {"id": "a\"1", "species": "Pidgy", "cp": 388},
        {"species": "Pidgey", "cp": 388},
    ]);
    let results = app
        .post_prediction("sort=predicted_cp", &rows)
        .assert_json(200);
    assert_eq!(
        collect_field(as_array(&results), "id"),
        json!([rows[0]["id"], null, rows[1]["id"]])
    );
    assert_eq!(
        app.post_prediction("", &rows[0]).assert_json(200)["id"],
        rows[0]["id"]
    );
    assert_eq!(
        app.post_prediction("", &rows[1])
            .assert_problem(422, "unknown_species")["id"],
        rows[1]["id"]
    );
}

#[test]
fn warns_of_invalid_or_repeated_id() {
    let app = TestApp::start_default();
    let long_id = format!("\"{}\"", "a".repeat(2000));
    for (members, expected_id, ignored_key) in [
        ("1.5", json!(null), "id"),
        ("true", json!(null), "id"),
        (r#"{"a": 1}"#, json!(null), "id"),
        (&long_id, json!(null), "id"),
        (r#"1, "id": 2"#, json!(1), "id"),
        (r#"1, "Id": 2, "ID": 3"#, json!(1), "Id"),
    ] {
        let request = format!(r#"{{"id": {members}, "species": "Pidgey", "cp": 388}}"#);
        let single = app.post_prediction("", &request).assert_json(200);
        let batch = app
            .post_prediction("", format!("[{request},{request},{request}]"))
            .assert_json(200);
        for prediction in as_array(&batch).iter().chain([&single]) {
            assert_eq!(prediction["predicted_cp"], 691);
            assert_eq!(prediction["id"], expected_id);
            assert_eq!(prediction["warnings"][0]["field"], ignored_key);
        }
    }
    let prediction = &app.predict_rows("", "Id,ID,species,cp\n1,2,Pidgey,388\n")[0];
    assert_eq!(prediction["id"], "1");
    assert_eq!(get_warning(prediction, "ignored_field")["field"], "ID");
}

#[test]
fn returns_each_selected_field_as_in_full_response() {
    let app = TestApp::start_default();
    app.train_model("preset=species&name=m", TRAINING_CSV);
    let rows = json!([{"id": 7, "species": "Pidgey", "cp": 210}, {"species": "Eevee", "cp": 612}, {"species": "?", "cp": 1}]);
    for model in ["game", "m"] {
        let full = app
            .post_prediction(&format!("model={model}"), &rows)
            .assert_json(200);
        for key in full[0].as_object().unwrap().keys() {
            let select_keys = |row: &Value| {
                let mut row = row.as_object().unwrap().clone();
                row.retain(|name, _| name == key || ["row", "id", "error"].contains(&&**name));
                row
            };
            let selected = app
                .post_prediction(&format!("model={model}&fields={key}"), &rows)
                .assert_json(200);
            assert_eq!(
                selected,
                Value::from_iter(as_array(&full).iter().map(select_keys)),
                "{model} {key}"
            );
        }
    }
}

#[test]
fn selects_added_csv_columns_and_keeps_own() {
    let app = TestApp::start_default();
    let response = app.send_post(
        "/predict?fields=high,low",
        "species,cp,note\nPidgey,388,x\n",
    );
    assert_eq!(
        response.text,
        "species,cp,note,row,low,high,error\nPidgey,388,x,1,682,737,\n"
    );
}

#[test]
fn rejects_unknown_field() {
    let app = TestApp::start_default();
    let problem = app
        .post_prediction("fields=low,hihg", json!([]))
        .assert_problem(422, "invalid_parameter");
    assert_eq!(
        (&problem["field"], &problem["params"]["value"]),
        (&json!("fields"), &json!("hihg"))
    );
}

#[test]
fn echoes_input_of_results_and_errors() {
    let app = TestApp::start_default();
    let results = app.predict_rows(
        "echo=true",
        "species,cp,lucky\nShadow Pidgey,388,no\n\nPidgy,many,\n",
    );
    let expected = json!([
        {"line": 2, "species": "Shadow Pidgey", "cp": "388", "flags": ["shadow"],
            "fields": {"species": "Shadow Pidgey", "cp": 388, "lucky": "no"}},
        {"line": 4, "species": "Pidgy", "cp": "many", "flags": [],
            "fields": {"species": "Pidgy", "cp": "many"}},
    ]);
    assert_eq!(collect_field(&results, "input"), expected);
}

/// Repeated species take a shortcut through the index, which the first request fills.
#[test]
fn summarizes_repeated_species_as_full_predictions_do() {
    let app = TestApp::start_default();
    let names = [
        "Pidgey,",
        "Pidgey,Pidgeot",
        "Eevee,",
        "Eevee,strongest",
        "Tyrogue,",
        "Burmy,",
        "Wurmple,",
        "Combee,",
        "Purified Abra,",
    ];
    let cps = (5..900)
        .step_by(23)
        .map(f64::from)
        .chain([10.0, 10.5, 5000.0]);
    let rows = cps.flat_map(|cp| names.map(|name| format!("{name},{cp}\n")));
    let csv = format!("species,evolves_to,cp\n{}", String::from_iter(rows.rev()));
    let keys = [
        "evolves_to",
        "predicted_cp",
        "low",
        "high",
        "candy",
        "error",
    ];
    let full = app.predict_rows("", &csv);
    let summaries = app.predict_rows(&format!("fields={}", keys.join(",")), &csv);
    for key in keys {
        assert_eq!(
            collect_field(&summaries, key),
            collect_field(&full, key),
            "{key}"
        );
    }
}

#[test]
fn returns_or_rejects_each_field_in_every_format() {
    let app = TestApp::start_default();
    let (object, csv) = (
        json!({"species": "Pidgey", "cp": 388}),
        "species,cp\nPidgey,388\n",
    );
    let predict_object = |query: &str| app.post_prediction(query, &object).assert_json(200);
    assert_eq!(
        predict_object("fields=predicted_by,raw"),
        json!({"predicted_by": "game", "raw": null})
    );
    let full = predict_object("leagues=great");
    let rank = &full["evolutions"][0]["leagues"]["great"]["rank"]["estimate"];
    assert!(rank.is_u64());
    assert_eq!(
        predict_object("leagues=great&fields=great_rank"),
        json!({"great_rank": rank})
    );
    assert_eq!(
        app.post_prediction("fields=name,family,predicted_by,model", csv)
            .text,
        "species,cp,row,predicted_by,name,family,error\nPidgey,388,1,game,Pidgey,pidgey,\n"
    );
    for (query, name) in [
        ("fields=great_rank", "great_rank"),
        ("fields=matches", "matches"),
        ("include=matches&fields=matches", "matches"),
    ] {
        let problem = app
            .post_prediction(query, csv)
            .assert_problem(422, "invalid_parameter");
        assert!(
            problem["detail"].as_str().unwrap().contains(name),
            "{problem}"
        );
    }
}
