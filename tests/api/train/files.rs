//! Training files with missing values, malformed rows and custom headers.

use serde_json::json;

use crate::harness::*;

#[test]
fn skips_row_only_if_used_column_is_missing() {
    let csv = "species,cp,hp,cp_new\nPidgey,100,NA,190\nPidgey,NA,30,200\n\nPidgey,200,abc,380\nPidgey,250,40,-\n,300,50,570\n";
    let model = TestApp::start_default().train_model("preset=species", csv);
    assert_eq!(
        model["rows"],
        json!({"used": 2, "skipped": 3, "outliers": 0})
    );
    let skipped: Vec<_> = filter_warnings(&model, "skipped_row")
        .into_iter()
        .cloned()
        .collect();
    assert_eq!(collect_field(&skipped, "line"), json!([3, 6, 7]));
    assert_eq!(
        collect_field(&skipped, "field"),
        json!(["cp", "cp_new", "species"])
    );
}

#[test]
fn caps_skipped_row_warnings_and_reports_total() {
    let model = TestApp::start_default()
        .train_model("", TRAINING_CSV.to_owned() + &"Pidgey,100,\n".repeat(500));
    let skipped = filter_warnings(&model, "skipped_row");
    assert_eq!(
        (skipped.len(), &model["rows"]["skipped"]),
        (21, &json!(500))
    );
    assert_detail_contains(skipped[20], &["500"]);
}

#[test]
fn rejects_malformed_row_with_line_number() {
    let app = TestApp::start_default();
    for (row, status, code, values) in [
        ("Pidgey,12,5,210", 422, "invalid_rows", &["4", "3"][..]),
        ("\"Pidgey,120,210", 400, "unreadable_file", &[]),
        ("Pidgey,abc,210", 422, "invalid_value", &["`cp`", "`abc`"]),
    ] {
        for path in ["/train", "/models/game/evaluate"] {
            let problem = app
                .send_post(path, format!("{TRAINING_CSV}{row}\nPidgey,100,190\n"))
                .assert_problem(status, code);
            assert_eq!(problem["line"], 14);
            assert_detail_contains(&problem, values);
        }
    }
}

#[test]
fn rejects_ambiguous_number_with_column_and_line() {
    let spec = json!({"target": "y", "shared": {"x": 1}});
    let response = TestApp::start_default().post_training("", "x;y\n1;5\n2;1,646\n3;7\n", &spec);
    assert_fields(
        &response.assert_problem(422, "invalid_value"),
        &json!({"field": "y", "line": 3}),
    );
}

#[test]
fn lists_unknown_headers_and_maps_them_with_columns() {
    let app = TestApp::start_default();
    let csv = TRAINING_CSV.replace("species,cp,cp_new", "Art,Vorher,Nachher");
    assert_detail_contains(
        &app.send_post("/train", &csv)
            .assert_problem(422, "missing_column"),
        &["`Vorher`", "`Nachher`", "`columns`"],
    );

    let columns = json!({"species": "Art", "cp": "Vorher", "cp_new": "Nachher"});
    let expected = json!({"headers": columns, "coefficients": app.train_model("", TRAINING_CSV)["coefficients"]});
    assert_fields(
        &app.post_training("", &csv, &json!({"columns": columns}))
            .assert_json(201),
        &expected,
    );
    assert_fields(
        &app.train_model(&format!("columns={columns}"), &csv),
        &expected,
    );
    assert_fields(
        &app.train_model("name=m&columns=species:Art,cp:Vorher,cp_new:Nachher", &csv),
        &expected,
    );

    assert_eq!(
        app.evaluate_model("m", &csv)["rows"]["used"],
        12,
        "the model must store its column mapping"
    );
    assert_eq!(app.predict_rows("model=m", &csv)[0]["predicted_cp"], 181);
    assert_eq!(
        app.predict_rows("columns=species:Art,cp:Vorher", &csv)[0]["species"],
        "pidgey"
    );
    app.send_post("/train?columns=Vorher:cp&preset=linear", TRAINING_CSV)
        .assert_problem(422, "invalid_spec");
}

#[test]
fn prefers_most_specific_species_header() {
    let app = TestApp::start_default();
    for (csv, header) in [
        ("Pokemon,Name,CP,CP after\n16,Pidgey,100,190\n", "Name"),
        (
            "name,species,CP,Evolved CP\nBirdie,Pidgey,100,190\n",
            "species",
        ),
    ] {
        let model = app.train_model("preset=proportional", csv);
        assert_eq!(model["headers"]["species"], header);
        assert_near(get_coefficient(&model, Some("pidgey"), "cp"), 1.9, 1e-9);
    }
}

#[test]
fn decodes_declared_charset_and_rejects_binary_data() {
    let app = TestApp::start_default();
    let send = |content_type: &str, body: &'static [u8]| {
        let request =
            app.build_authorized_request(reqwest::Method::POST, "/train?preset=proportional");
        request
            .header("content-type", content_type)
            .body(body)
            .send_request()
    };
    let latin = b"species,cp,cp_new\nFlab\xe9b\xe9,100,150\n";
    assert_near(
        get_coefficient(
            &send("text/csv; charset=windows-1252", latin).assert_json(201),
            Some("flabebe"),
            "cp",
        ),
        1.5,
        1e-9,
    );
    assert_detail_contains(
        &send("text/csv", latin).assert_problem(422, "invalid_value"),
        &["UTF-8"],
    );
    send("text/csv", b"PK\x03\x04\x14\x00\x06\x00").assert_problem(400, "unreadable_file");
}
