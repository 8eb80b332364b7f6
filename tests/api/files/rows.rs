//! How a row is read, given its header.

use serde_json::json;

use crate::harness::*;

#[test]
fn reads_quoted_cell_that_resembles_rows() {
    let csv = "species,cp,notes\nPidgey,388,\"IVs\n15,14,13\"\nWeedle,100,\n";
    let rows = TestApp::start_default().predict_rows("", csv);
    assert_eq!(collect_field(&rows, "species"), json!(["pidgey", "weedle"]));
}

#[test]
fn reads_thousands_separator_beside_invalid_cp() {
    let body =
        json!([{"species": "Dragonair", "cp": "1,200"}, {"species": "Pidgey", "cp": "3,88"}]);
    let rows = TestApp::start_default()
        .post_prediction("", body)
        .assert_json(200);
    assert_eq!(rows[0]["cp"], 1200);
    assert_eq!(rows[1]["error"]["field"], "cp");
}

#[test]
fn pads_short_row_after_any_number_of_full_rows() {
    let app = TestApp::start_default();
    for full_count in [0, 9, 10, 50] {
        let csv = format!(
            "species,cp,note\n{}Pidgey,388\n",
            "Weedle,100,x\n".repeat(full_count)
        );
        assert_eq!(app.predict_rows("", &csv)[full_count]["predicted_cp"], 691);
    }
}

#[test]
fn reads_last_row_that_starts_with_totals_label() {
    let app = TestApp::start_default();
    let csv = "appraisal,species,cp,cp_new\ngood,Pidgey,388,682\naverage,Pidgey,300,535\n";
    assert_eq!(app.evaluate_model("game", csv)["rows"]["used"], 2);
    let rows = app.predict_rows("", "nickname,species,cp\nA,Weedle,100\nMean,Pidgey,388\n");
    assert_eq!(rows[1]["predicted_cp"], 691);
}

#[test]
fn reads_missing_value_marker_as_text_in_model_and_id() {
    let app = TestApp::start_default();
    let request = json!({"species": "Pidgey", "cp": 388, "model": "NA"});
    assert_eq!(app.post_prediction("", &request).status, 404);
    let model = app.train_model("name=NA&preset=proportional", TRAINING_CSV);
    assert_eq!(
        app.post_prediction("", &request).assert_json(200)["model"],
        model["id"]
    );
    let rows = app.predict_rows("", "id,species,cp\nNA,Pidgey,388\n,Pidgey,388\n");
    assert_eq!(collect_field(&rows, "id"), json!(["NA", null]));
}

#[test]
fn maps_blank_and_repeated_headers_by_position() {
    let app = TestApp::start_default();
    for (columns, csv) in [
        ("species:%231,cp:Power", ",Power\nPidgey,388\n"),
        ("cp:%233", "Name,CP,CP\nPidgey,100,388\n"),
        ("species:%231,cp:%232", ",2024\nPidgey,388\n"),
    ] {
        let rows = app.predict_rows(&format!("columns={columns}"), csv);
        assert_eq!(collect_field(&rows, "predicted_cp"), json!([691]), "{csv}");
    }
    let problem = app
        .post_prediction("", ",CP\nPidgey,388\n")
        .assert_problem(422, "missing_column");
    assert_eq!(problem["params"]["suggestions"], json!({"species": "#1"}));
    app.post_prediction("columns=cp:%233", "Name,CP\nPidgey,388\n")
        .assert_problem(422, "missing_column");
}

#[test]
fn ignores_positions_of_training_in_later_requests() {
    let app = TestApp::start_default();
    app.train_model(
        "name=m&preset=proportional&columns=species:%231",
        TRAINING_CSV.replace("species,", ","),
    );
    assert_eq!(
        app.predict_rows("model=m", "cp,species\n100,Pidgey\n")[0]["predicted_cp"],
        190
    );
}

#[test]
fn skips_but_returns_line_without_species_and_cp() {
    let app = TestApp::start_default();
    let csv = "species,cp,lucky,gain\n,,FALSE,1\nPidgey,388,FALSE,0\n,,FALSE,#VALUE!\n";
    assert_eq!(
        collect_field(&app.predict_rows("", csv), "predicted_cp"),
        json!([691])
    );
    assert_eq!(
        app.post_prediction("fields=predicted_cp", csv).text,
        "species,cp,lucky,gain,row,predicted_cp,error\n,,FALSE,1,,,\nPidgey,388,FALSE,0,1,691,\n,,FALSE,#VALUE!,,,\n"
    );
}
