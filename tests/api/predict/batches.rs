//! Batch predictions.

use serde_json::json;

use crate::harness::*;

const BOX_CSV: &str =
    "species,cp,nickname\nWeedle,200,=1+1\nPidgy,388,\nMagikarp,200,Carp\nPidgey,388,Birdie\n";

#[test]
fn isolates_invalid_elements_of_json_array() {
    let app = TestApp::start_default();
    let predictions = app.post_prediction("", json!([build_max_iv_request("Pidgey", 388), {"species": "Pidgy", "cp": 388}, 7, build_max_iv_request("Meowth", 427)])).assert_json(200);
    assert_eq!(
        collect_field(as_array(&predictions), "row"),
        json!([1, 2, 3, 4])
    );
    assert_eq!(
        collect_field(as_array(&predictions), "predicted_cp"),
        json!([682, null, null, 965])
    );
    assert_fields(
        &predictions[1]["error"],
        &json!({"status": 422, "code": "unknown_species"}),
    );
    assert_eq!(app.post_prediction("", "[]").assert_json(200), json!([]));
}

#[test]
fn appends_predictions_to_csv_and_escapes_formulas() {
    let app = TestApp::start_default();
    let response = app.post_prediction("", BOX_CSV);
    assert_eq!(
        response.get_header("content-type").to_lowercase(),
        "text/csv; charset=utf-8"
    );
    assert_eq!(
        response.get_header("evocp-columns"),
        "cp=cp&species=species"
    );
    assert_eq!(
        response.text.lines().next().unwrap(),
        "species,cp,nickname,row,evolves_to,predicted_cp,low,high,candy,cp_per_candy,evolutions,warnings,error"
    );
    let rows = parse_csv(&response.text);
    assert_eq!(rows[0]["nickname"], "'=1+1");
    assert!(as_str(&rows[1]["error"]).contains("Pidgey"));
    assert_fields(
        &rows[3],
        &json!({"nickname": "Birdie", "row": "4", "evolves_to": "pidgeotto", "low": "682", "high": "737", "candy": "12", "error": ""}),
    );
    assert!(as_str(&rows[3]["evolutions"]).contains("Pidgeot 1244"));
    assert_eq!(
        app.post_multipart("/predict", &[("data", BOX_CSV)]).text,
        response.text
    );
}

#[test]
fn preserves_csv_dialect() {
    let response = TestApp::start_default()
        .post_prediction("", "species;cp;stars;weight\r\nPidgey;388;4;2,31\r\n");
    assert!(
        response
            .text
            .contains("\r\nPidgey;388;4;2,31;1;pidgeotto;682;682;682;12;24,5;"),
        "{}",
        response.text
    );
}

#[test]
fn isolates_malformed_csv_rows() {
    let predictions = TestApp::start_default().predict_rows(
        "",
        "species,cp\nPidgey,12,5\nPidgey,abc\nPidgey,\nPidgey,388\n",
    );
    let errors = collect_field(&predictions[..3], "error");
    assert_eq!(collect_field(as_array(&errors), "line"), json!([2, 3, 4]));
    assert_eq!(predictions[3]["low"], 682);
}

#[test]
fn sorts_descending_with_rejected_rows_last() {
    let app = TestApp::start_default();
    assert_eq!(
        collect_field(&app.predict_rows("sort=cp_per_candy", BOX_CSV), "row"),
        json!([4, 3, 1, 2])
    );
    assert_eq!(
        collect_field(
            &parse_csv(&app.post_prediction("sort=predicted_cp", BOX_CSV).text),
            "row"
        ),
        json!(["3", "4", "1", "2"])
    );
    app.post_prediction("sort=name", BOX_CSV)
        .assert_problem(422, "invalid_parameter");
}

#[test]
fn preserves_row_order_in_large_batch() {
    let csv = simulate_csv(5000, 50, 1);
    let predictions = TestApp::start_default().predict_rows("", &csv);
    assert_eq!(predictions.len(), 5000);
    for (row, prediction) in parse_csv(&csv).iter().zip(predictions) {
        assert_eq!(prediction["species"], row["species"]);
        assert!(
            (as_f64(&prediction["low"])..=as_f64(&prediction["high"]))
                .contains(&as_f64(&row["cp_new"]))
        );
    }
}
