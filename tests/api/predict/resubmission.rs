//! CSV responses that are edited and submitted again.

use crate::harness::*;

fn predict_csv(app: &TestApp, csv: &str) -> String {
    let response = app.post_prediction("", csv);
    assert_eq!(response.status, 200, "{}", response.text);
    response.text
}

#[test]
fn returns_resubmitted_response_unchanged() {
    let app = TestApp::start_default();
    for csv in [
        "species;cp\nPidgey;388\nEevee;612\nPidgy;388\n",
        "species,cp,evolves_to\nEevee,612,Vaporeon\nEevee,612,\n",
    ] {
        let first = predict_csv(&app, csv);
        assert_eq!(predict_csv(&app, &first), first);
    }
}

#[test]
fn prefers_user_column_to_output_column() {
    let app = TestApp::start_default();
    let first = predict_csv(&app, "species,cp,Evolves into\nEevee,612,Vaporeon\n");
    let edited = predict_csv(&app, &first.replacen("Vaporeon", "Umbreon", 1));
    assert_eq!(
        edited,
        predict_csv(&app, "species,cp,Evolves into\nEevee,612,Umbreon\n")
    );

    let first = predict_csv(&app, "species,cp\nEevee,612\nEevee,600\n");
    let added = [",Evolved into,CP after", ",Vaporeon,1779", ",Umbreon,1200"];
    let training_lines = first
        .lines()
        .zip(added)
        .map(|(line, extra_cells)| format!("{line}{extra_cells}\n"));
    let model = app.train_model("preset=proportional", String::from_iter(training_lines));
    assert_near(
        get_coefficient(&model, Some("eevee/umbreon"), "cp"),
        2.0,
        1e-12,
    );
}

#[test]
fn uses_edited_branch_and_keeps_it_in_rejected_row() {
    let app = TestApp::start_default();
    let first = predict_csv(&app, "species,cp\nEevee,612\n");
    let typed = first.replace("Eevee,612,1,,", "Eevee,612,1,Umbreon,");
    assert_eq!(app.predict_rows("", &typed)[0]["evolves_to"], "umbreon");
    let rejected = predict_csv(&app, &typed.replace("Eevee,612", "Eevee,5"));
    assert!(rejected.contains("Eevee,5,1,Umbreon,,,"), "{rejected}");
}

#[test]
fn keeps_user_column_named_row() {
    let csv = "row,evolves_to,species,cp\n77,Umbreon,Eevee,612\n";
    assert!(
        predict_csv(&TestApp::start_default(), csv).contains("77,Umbreon,Eevee,612,1,umbreon,")
    );
}

#[test]
fn replaces_partial_output_columns_and_keeps_user_columns() {
    let input = "species,cp,evolves_to,evolves_to,predicted_cp,low,high,error,candy
Pidgey,388,Pidgeotto,old,1,1,1,old,250\n";
    let second = predict_csv(&TestApp::start_default(), input);
    assert!(
        second.contains("Pidgey,388,Pidgeotto,pidgeotto,691,682,737,,250,1,12,"),
        "{second}"
    );
}

#[test]
fn keeps_dashes_for_missing_value() {
    let output = predict_csv(&TestApp::start_default(), "species,cp,hp\nPidgey,388,--\n");
    assert!(output.contains("Pidgey,388,--,1,"), "{output}");
}

/// Returns the cells under `header` of a one-row, semicolon-delimited response.
fn get_cells<'a>(output: &'a str, header: &str) -> Vec<&'a str> {
    let (headers, row) = output.trim_end().split_once('\n').unwrap();
    let pairs = headers.split(';').zip(row.split(';'));
    pairs.filter(|it| it.0 == header).map(|it| it.1).collect()
}

#[test]
fn refreshes_output_columns_in_any_position() {
    let app = TestApp::start_default();
    let [first, expected] =
        [388, 500].map(|cp| predict_csv(&app, &format!("species;cp;note\nPidgey;{cp};mine\n")));
    let edited = first.replace("Pidgey;388", "Pidgey;500");
    let width = edited.lines().next().unwrap().split(';').count();
    for (from, to) in (0..width).flat_map(|from| (0..width).map(move |to| (from, to))) {
        let moved = edited.lines().map(|line| {
            let mut cells: Vec<_> = line.split(';').collect();
            let cell = cells.remove(from);
            cells.insert(to, cell);
            cells.join(";") + "\n"
        });
        let second = predict_csv(&app, &String::from_iter(moved));
        for header in [
            "note",
            "predicted_cp",
            "low",
            "high",
            "cp_per_candy",
            "evolutions",
        ] {
            assert_eq!(
                get_cells(&second, header),
                get_cells(&expected, header),
                "{second}"
            );
        }
        assert_eq!(predict_csv(&app, &second), second);
    }
}

#[test]
fn keeps_user_candy_column_beside_output_columns() {
    let app = TestApp::start_default();
    for input in [
        "species;cp;candy;cp_per_candy;evolutions;warnings;error\nPidgey;388;999;;;;\n",
        "species;cp;predicted_cp;candy;row;low;high\nPidgey;388;1;999;1;1;1\n",
    ] {
        let output = predict_csv(&app, input);
        assert_eq!(
            ["candy", "evocp_candy"].map(|header| get_cells(&output, header)),
            [["999"], ["12"]]
        );
    }
}

#[test]
fn replaces_output_columns_without_low_and_high() {
    let input = "species;cp;row;evolves_to;predicted_cp;candy;cp_per_candy;warnings;error
Pidgey;388;1;pidgeotto;1;1;1;;\n";
    assert_eq!(
        get_cells(
            &predict_csv(&TestApp::start_default(), input),
            "predicted_cp"
        ),
        ["691"]
    );
}

#[test]
fn rejects_shifted_row_until_its_error_is_cleared() {
    let app = TestApp::start_default();
    let long = "species,cp_new,cp,note\nEevee,840,300,\nEevee,1,400,500,\n".to_owned();
    let short = format!(
        "species,cp_new,cp,hp\n{}Pidgey,388,78\n",
        "Pidgey,700,388,78\n".repeat(10)
    );
    for csv in [long, short] {
        let second = predict_csv(&app, &predict_csv(&app, &predict_csv(&app, &csv)));
        let rows = parse_csv(&second);
        let is_rejected = |row: &&serde_json::Value| row["error"] != "";
        assert_eq!(rows.iter().filter(is_rejected).count(), 1, "{second}");
        let shifted_row = rows.last().unwrap();
        assert_eq!(shifted_row["predicted_cp"], "");
        let problem = app
            .send_post("/train", second.as_str())
            .assert_problem(422, "invalid_rows");
        assert_eq!(problem["line"], rows.len() + 1);

        let cleared = second.replace(as_str(&shifted_row["error"]), "");
        let predictions = app.predict_rows("", &cleared);
        assert_eq!(predictions.len(), rows.len());
        assert!(predictions.iter().all(|it| it["error"].is_null()));
    }
}

#[test]
fn replaces_output_columns_of_any_previous_query() {
    let app = TestApp::start_default();
    let queries = [
        "",
        "fields=evolves_to,predicted_cp",
        "leagues=great",
        "leagues=little,great,ultra,master&target_level=40&include=matches,hp",
        "leagues=ultra&fields=evolves_to,ultra_rank",
    ];
    let predict_with_query = |query, csv: &str| {
        let response = app.post_prediction(query, csv);
        assert_eq!(response.status, 200, "{}", response.text);
        response.text
    };
    // `great_rank` is the user's column.
    let input = "species,cp,great_rank\nPidgeotto,388,mine\n";
    for first_query in queries {
        let edited =
            predict_with_query(first_query, input).replace("Pidgeotto,388", "Pidgeotto,600");
        for query in queries {
            let expected = predict_with_query(query, &input.replace("388", "600"));
            assert_eq!(
                predict_with_query(query, &edited),
                expected,
                "{first_query}"
            );
        }
    }
}

#[test]
fn removes_output_columns_that_fields_omits() {
    let app = TestApp::start_default();
    let edited = predict_csv(&app, "species,cp\nPidgey,388\n").replace("Pidgey,388", "Pidgey,200");
    assert_eq!(
        app.post_prediction("fields=predicted_cp", edited).text,
        "species,cp,row,evolves_to,predicted_cp,error\nPidgey,200,1,pidgeotto,358,\n"
    );
}

#[test]
fn removes_moved_league_column_and_keeps_user_column_between_outputs() {
    let app = TestApp::start_default();
    let first = app
        .post_prediction("leagues=great", "species;cp\nPidgey;388\n")
        .text;
    let (headers, row) = first.split_once('\n').unwrap();
    let edited = format!(
        "great_cp;{}\n1299;{row}",
        headers.replace(";great_cp;", ";great_notes;")
    );
    let second = predict_csv(&app, &edited);
    assert_eq!(
        get_cells(&second, "great_notes"),
        get_cells(&first, "great_cp")
    );
    assert_eq!(second.matches("great_").count(), 1, "{second}");
}

#[test]
fn warns_if_resubmitted_branch_excludes_later_stage() {
    let app = TestApp::start_default();
    let first = predict_csv(&app, "species,cp\nPidgey,388\n");
    for (query, csv, expected_branch, warning_count) in [
        ("evolves_to=strongest", first.as_str(), "pidgeotto", 1),
        ("", &first, "pidgeotto", 0),
        (
            "evolves_to=strongest&columns=evolves_to:",
            &first,
            "pidgeot",
            0,
        ),
        (
            "evolves_to=strongest",
            &first.replace("pidgeotto", "pidgeot"),
            "pidgeot",
            0,
        ),
        (
            "evolves_to=strongest",
            "species,cp,evolves_to\nPidgey,388,pidgeotto\n",
            "pidgeotto",
            0,
        ),
    ] {
        let prediction = &app.predict_rows(query, csv)[0];
        assert_eq!(prediction["evolves_to"], expected_branch);
        assert_eq!(
            filter_warnings(prediction, "resubmitted_branch").len(),
            warning_count,
            "{query} {csv}"
        );
    }
    let parts = [
        ("data", first.as_str()),
        ("plan", r#"{"candy": {"pidgey": 70}}"#),
    ];
    let plan = app.post_multipart("/plan", &parts).assert_json(200);
    get_warning(&plan["families"][0]["steps"][0], "resubmitted_branch");
}
