//! CSV responses that are edited and submitted again.

use crate::harness::*;

fn predict_csv(app: &TestApp, csv: &str) -> String {
    let response = app.post_prediction("", csv);
    assert_eq!(response.status, 200, "{}", response.text);
    response.text
}

#[test]
fn keeps_previous_columns_and_replaces_prefixed_ones() {
    let app = TestApp::start_default();
    let predict_cp = |csv: &str| app.post_prediction("fields=predicted_cp", csv).text;
    let second = predict_cp(&predict_cp("species,cp\nPidgey,388\n"));
    assert_eq!(
        predict_cp(&second.replace("388", "200")),
        "species,cp,row,predicted_cp,error,evocp_row,evocp_predicted_cp,evocp_error\nPidgey,200,1,691,,1,358,\n"
    );
}

#[test]
fn reads_evolves_to_of_response_as_request() {
    let app = TestApp::start_default();
    let first = predict_csv(&app, "species,cp\nPidgey,388\n");
    for (query, expected) in [
        ("evolves_to=strongest", "pidgeotto"),
        ("evolves_to=strongest&columns=evolves_to:", "pidgeot"),
    ] {
        assert_eq!(app.predict_rows(query, &first)[0]["evolves_to"], expected);
    }
}

#[test]
fn uses_edited_branch_and_keeps_it_in_rejected_row() {
    let app = TestApp::start_default();
    let first = predict_csv(&app, "species,cp\nEevee,612\n");
    let typed = first.replace("Eevee,612,1,,", "Eevee,612,1,Umbreon,");
    assert_eq!(app.predict_rows("", &typed)[0]["evolves_to"], "umbreon");
    let rejected = predict_csv(&app, &typed.replace("Eevee,612", "Eevee,5"));
    assert_fields(
        &parse_csv(&rejected)[0],
        &serde_json::json!({"evolves_to": "Umbreon", "evocp_predicted_cp": ""}),
    );
}

#[test]
fn keeps_dashes_for_missing_value() {
    let output = predict_csv(&TestApp::start_default(), "species,cp,hp\nPidgey,388,--\n");
    assert!(output.contains("Pidgey,388,--,1,"), "{output}");
}

#[test]
fn rejects_shifted_row_in_every_resubmission() {
    let app = TestApp::start_default();
    let mut csv = "species,cp_new,cp\nEevee,840,300\nEevee,1,400,500\n".to_owned();
    for _ in 0..3 {
        csv = predict_csv(&app, &csv);
        assert!(csv.ends_with(",Eevee,1,400,500\n"), "{csv}");
        assert_eq!(
            app.predict_rows("", &csv)[1]["error"]["params"]["reason"],
            "cell_count"
        );
        assert_eq!(
            app.send_post("/train", &csv)
                .assert_problem(422, "invalid_rows")["line"],
            3
        );
    }
    // A spreadsheet saves blank headers above the excess cells.
    let saved = csv.replacen('\n', &format!("{}\n", ",".repeat(50)), 1);
    assert_eq!(app.predict_rows("", &saved).len(), 1);
}
