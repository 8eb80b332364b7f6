//! Which column is read as which field, and which columns a CSV response adds.

use serde_json::json;

use crate::harness::*;

#[test]
fn finds_third_iv_or_names_it() {
    let app = TestApp::start_default();
    let rows = app.predict_rows(
        "",
        "Pokemon,CP,Atk IV,Def IV,Stam IV\nMagikarp,135,7,9,13\n",
    );
    assert_fields(
        &rows[0],
        &json!({"low": 2024, "high": 2024, "warnings": []}),
    );

    let rows = app.predict_rows(
        "",
        "Pokemon,CP,Atk IV,Def IV,Ausdauer\nMagikarp,135,7,9,13\n",
    );
    assert_eq!(
        get_warning(&rows[0], "ignored_field")["field"],
        "stamina_iv"
    );
    let request =
        json!({"species": "Magikarp", "cp": 135, "attack_iv": 7, "stamina_iv": 13, "vert": 9});
    let prediction = app.post_prediction("", request).assert_json(200);
    assert_eq!(
        get_warning(&prediction, "ignored_field")["field"],
        "defense_iv"
    );
}

#[test]
fn names_ignored_iv_keys_and_superseded_aliases() {
    let app = TestApp::start_default();
    let request = json!({"species": "Pidgey", "cp": 388, "atk": 15, "def": 15, "sta": 15});
    let single = app.post_prediction("", &request).assert_json(200);
    let batch = app.post_prediction("", json!([request])).assert_json(200);
    let csv = app.predict_rows("", "species,cp,atk,def,sta\nPidgey,388,15,15,15\n");
    for prediction in [&single, &batch[0], &csv[0]] {
        assert_eq!(
            collect_field(as_array(&prediction["warnings"]), "field"),
            json!(["atk", "def", "sta"])
        );
    }
    let rows = app.predict_rows("", "species,cp,IVs\nPidgey,388,15/15/15\n");
    assert_eq!(get_warning(&rows[0], "ignored_field")["field"], "IVs");
    let rows = app.predict_rows("", "species,CP now,CP\nPidgey,400,388\n");
    assert_eq!(rows[0]["cp"], 388);
    assert_fields(
        &get_warning(&rows[0], "ignored_field")["params"],
        &json!({"key": "CP now", "header": "CP"}),
    );
}

#[test]
fn selects_species_column_by_its_values() {
    let app = TestApp::start_default();
    let csv = "Name,Pokemon,CP\nTweety,Pidgey,388\nBirdy,Pidgey,300\n";
    assert_eq!(
        collect_field(&app.predict_rows("", csv), "species"),
        json!(["pidgey", "pidgey"])
    );
    let mut rows = parse_csv(csv);
    rows.push(json!({"Name": "Weedle", "CP": 200}));
    let predictions = app.post_prediction("", json!(rows)).assert_json(200);
    assert_eq!(
        collect_field(as_array(&predictions), "species"),
        json!(["pidgey", "pidgey", "weedle"])
    );
    assert_eq!(
        app.post_prediction("", &rows[1]).assert_json(200)["species"],
        "pidgey"
    );

    let model = app.train_model(
        "preset=proportional",
        "Name,Pokemon,CP,CP after\nA,Pidgey,100,190\nB,Pidgey,200,380\nC,Pidgey,300,570\n",
    );
    assert_eq!(model["headers"]["species"], "Pokemon");
}

#[test]
fn rejects_row_whose_species_columns_disagree() {
    let app = TestApp::start_default();
    let csv = "Name,Pokemon,CP\nPikachu,Pidgey,388\nTaubsi,Pidgey,300\nBirdy,Pidgey,300\n";
    let rows = app.predict_rows("", csv);
    let single = app
        .post_prediction("", &parse_csv(csv)[0])
        .assert_problem(422, "invalid_rows");
    for problem in [&rows[0]["error"], &single] {
        assert_fields(
            &problem["params"],
            &json!({"reason": "conflicting_values", "headers": ["Name", "Pokemon"]}),
        );
    }
    assert_eq!(rows[1]["species"], "pidgey");
    assert_eq!(
        app.predict_rows("columns=species:Pokemon", csv)[0]["species"],
        "pidgey"
    );
    // The field's own name is never in doubt.
    assert_eq!(
        app.predict_rows("", "Name,Species,CP\nPikachu,Pidgey,388\n")[0]["species"],
        "pidgey"
    );
}

#[test]
fn suggests_headers_from_values() {
    let app = TestApp::start_default();
    for (path, file, expected) in [
        (
            "/predict",
            "Datum,Art,CP\n1.1.,Taubsi,300\n",
            json!({"species": "Art"}),
        ),
        (
            "/predict",
            "Datum;Art;WP\n1.1.;Taubsi;300\n",
            json!({"species": "Art", "cp": "WP"}),
        ),
        (
            "/predict",
            "Art,WP,KP\nTaubsi,300,70\n",
            json!({"species": "Art"}),
        ),
        ("/predict", "Datum,Ort,CP\n1.1.,Bonn,300\n", json!({})),
        (
            "/train",
            "species,Candy spent,cp,Result\nPidgey,12,388,682\nWeedle,12,200,215\n",
            json!({"cp_new": "Result"}),
        ),
        (
            "/train",
            "species,cp,Dust\nPidgey,388,2500\nWeedle,200,1900\n",
            json!({}),
        ),
        (
            "/train",
            r#"[{"species": "Pidgey", "cp": 388, "n": 12, "out": 682}]"#,
            json!({"cp_new": "out"}),
        ),
        (
            "/models/game/evaluate",
            "Nachher,Art,Bonbons,Vorher\n682,Taubsi,12,388\n2024,Karpador,400,135\n",
            json!({"species": "Art", "cp": "Vorher", "cp_new": "Nachher"}),
        ),
    ] {
        let problem = app
            .send_post(path, file)
            .assert_problem(422, "missing_column");
        assert_eq!(problem["params"]["suggestions"], expected, "{file}");
    }
}

#[test]
fn disables_field_with_empty_mapping() {
    let app = TestApp::start_default();
    let csv = "species,cp,Stardust\nPidgey,388,120000\n";
    assert_eq!(
        app.predict_rows("", csv)[0]["error"]["params"]["disable"],
        "stardust:"
    );
    for query in ["columns=stardust:", r#"columns={"stardust":null}"#] {
        assert_fields(
            &app.predict_rows(query, csv)[0],
            &json!({"low": 682, "high": 737, "warnings": []}),
        );
    }
    app.post_prediction("columns=cp:", csv)
        .assert_problem(422, "missing_column");
}

#[test]
fn distinguishes_headers_by_significant_symbols() {
    let app = TestApp::start_default();
    let spec = json!({"target": "y", "shared": {"CP %": 1}});
    let model = app
        .post_training("", "CP,CP %,y\n50,1,2\n10,2,4\n30,3,6\n", &spec)
        .assert_json(201);
    assert_near(get_coefficient(&model, None, "CP %"), 2.0, 1e-9);
}

#[test]
fn converts_to_unit_of_training_header() {
    let app = TestApp::start_default();
    let spec = json!({"target": "y", "shared": {"Length": 1}}).to_string();
    let data = "Length (cm),y\n100,200\n200,400\n300,600\n";
    let parts = [
        ("data", data),
        ("test", "Length (m),y\n1.5,300\n"),
        ("spec", &spec),
    ];
    let model = app.post_multipart("/train?name=m", &parts).assert_json(201);
    assert_near(&model["errors"]["test"]["mae"], 0.0, 1e-6);
    let app = app.restart_server();
    for request in [
        json!({"Length (m)": 1.5}),
        json!({"Length": 150}),
        json!({"length_mm": 1500}),
        json!({"Length": "1.5 m"}),
    ] {
        assert_near(
            &app.post_prediction("model=m", request).assert_json(200)["raw"],
            300.0,
            1e-6,
        );
    }
    app.post_prediction("model=m", json!({"Length (kg)": 1.5}))
        .assert_problem(422, "missing_input");
    assert_near(
        &app.evaluate_model("m", "Length (m),y\n1.5,300\n")["errors"]["mae"],
        0.0,
        1e-6,
    );

    let mixed_rows =
        json!([{"Length (cm)": 100, "y": 200}, {"Length (m)": 2, "y": 400}]).to_string();
    app.post_multipart("/train", &[("data", &mixed_rows), ("spec", &spec)])
        .assert_problem(422, "invalid_rows");
    let seconds = data.replace("cm", "s");
    app.post_multipart("/train?name=s", &[("data", &seconds), ("spec", &spec)])
        .assert_json(201);
    app.post_prediction("model=s", json!({"Length (ms)": 1500}))
        .assert_problem(422, "missing_input");
}

#[test]
fn converts_to_unit_of_spec_key() {
    let app = TestApp::start_default();
    let spec = json!({"target": "y", "shared": {"Length (cm)": 1}});
    for data in [
        "Length (cm),y\n100,200\n200,400\n300,600\n",
        "Length (m),y\n1,200\n2,400\n3,600\n",
    ] {
        let model = app.post_training("", data, &spec).assert_json(201);
        assert_near(get_coefficient(&model, None, "Length (cm)"), 2.0, 1e-9);
        let query = format!("model={}", as_str(&model["id"]));
        for (columns, request) in [
            ("", json!({"Length (cm)": 150})),
            ("", json!({"Length (m)": 1.5})),
            ("&columns=Length%20(cm):size_mm", json!({"size_mm": 1500})),
        ] {
            let prediction = app.post_prediction(&format!("{query}{columns}"), request);
            assert_near(&prediction.assert_json(200)["raw"], 300.0, 1e-6);
        }
        for request in [json!({"Length (kg)": 1.5}), json!({"Length": 1.5})] {
            app.post_prediction(&query, request)
                .assert_problem(422, "missing_input");
        }
    }
}

#[test]
fn parses_json_strings_alike_in_evaluation_and_prediction() {
    let app = TestApp::start_default();
    let spec = json!({"target": "y", "shared": {"mass": 1}});
    app.post_training("name=m", "mass,y\n1,10\n2,20\n3,30\n", &spec)
        .assert_json(201);
    let rows = json!([{"mass": "2,31", "y": 23.1}, {"mass": "1,646", "y": 16.46}]);
    assert_near(&app.evaluate_model("m", &rows)["errors"]["mae"], 0.0, 1e-9);
    assert_near(
        &app.post_prediction("model=m", &rows).assert_json(200)[1]["raw"],
        16.46,
        1e-9,
    );
}

#[test]
fn keeps_user_cells_and_repeats_no_header() {
    let app = TestApp::start_default();
    for (headers, cells) in [
        ("low,high,evolutions", "a,b,c"),
        ("candy,evolves_to", "999,Pidgeot"),
        ("predicted_cp,low,high,error", "1,2,3,none"),
        ("row,warnings", "7,x"),
        ("row,candy,error", "A7,250,mine"),
        ("row,error", "1,mine"),
        ("row,low,error", "A7,mine,keepme"),
    ] {
        let input = format!("species,cp,{headers}\nPidgey,388,{cells}\n");
        let output = app.post_prediction("", &input).text;
        let (header_line, row) = output.split_once('\n').unwrap();
        assert!(
            row.starts_with(&format!("Pidgey,388,{cells},1,")),
            "{output}"
        );
        let distinct_headers: std::collections::BTreeSet<_> = header_line.split(',').collect();
        assert_eq!(
            distinct_headers.len(),
            header_line.split(',').count(),
            "{output}"
        );
        assert!(
            headers
                .split(',')
                .all(|header| distinct_headers.contains(&*format!("evocp_{header}")))
        );
    }
}

#[test]
fn ignores_text_columns_when_choosing_decimal_mark() {
    let app = TestApp::start_default();
    let output = app
        .post_prediction(
            "",
            "species,cp,note\nPidgey,388,\"1, shiny\"\nPidgey,388,\"2,5\"\n",
        )
        .text;
    let expected =
        &parse_csv(&app.post_prediction("", "species,cp\nPidgey,388\n").text)[0]["cp_per_candy"];
    assert!(as_str(expected).contains('.'));
    assert_eq!(&parse_csv(&output)[0]["cp_per_candy"], expected);
}

#[test]
fn lists_all_invalid_cells_of_training() {
    let csv = format!(
        "species,cp,cp_new\nPidgey,100,x\n{}",
        "Pidgey,y,190\n".repeat(150)
    );
    let problem = TestApp::start_default()
        .send_post("/train?preset=species", csv)
        .assert_problem(422, "invalid_value");
    let cells = as_array(&problem["params"]["cells"]);
    assert_eq!(
        (cells.len(), &problem["params"]["cell_count"]),
        (100, &json!(151))
    );
    assert_fields(
        &cells[0],
        &json!({"line": 2, "field": "cp_new", "text": "x", "reason": "not_a_number"}),
    );
    assert_fields(&cells[99], &json!({"line": 101, "field": "cp"}));
}

#[test]
fn previews_columns_without_token() {
    let app = TestApp::start_default();
    let request_preview = |query: &str, file: &str| {
        let request =
            app.build_anonymous_request(reqwest::Method::POST, &format!("/columns?{query}"));
        request
            .body(file.to_owned())
            .send_request()
            .assert_json(200)
    };
    let truncated_file =
        "Box\nArt;CP;Notiz\nTaubsi;388;\nTaubsi;300;-\nEvoli;612;x\nRaupy;10;\"cut o";
    let columns = json!([
        {"header": "Art", "field": null, "samples": ["Taubsi", "Evoli"]},
        {"header": "CP", "field": "cp", "samples": ["388", "300", "612"]},
        {"header": "Notiz", "field": null, "samples": ["x"]},
    ]);
    assert_eq!(
        request_preview("", truncated_file),
        json!({"columns": columns, "suggestions": {"species": "Art"}})
    );
    for (query, file, expected) in [
        (
            "columns=species:Art,hp:CP",
            truncated_file,
            json!(["species", "hp", null]),
        ),
        (
            "",
            "Name,Pokemon,CP,cp,CP\nBirdy,Pidgey,1,2,3\n",
            json!([null, "species", null, "cp", null]),
        ),
        (
            "",
            r#"[{"Name": "Pidgey"}, {"CP after": 682}, {"cut"#,
            json!(["species", "cp_new"]),
        ),
        (
            "",
            "{\"Name\": \"Pidgey\"}\n{\"x\": 682}\n",
            json!(["species", null]),
        ),
    ] {
        assert_eq!(
            collect_field(as_array(&request_preview(query, file)["columns"]), "field"),
            expected,
            "{file}"
        );
    }
}

#[test]
fn rejects_row_of_values_as_header() {
    let app = TestApp::start_default();
    for query in [
        "",
        "columns=species:Pidgey,cp:388",
        "columns=species:%231,cp:%232",
    ] {
        let problem = app
            .post_prediction(query, "Pidgey,388\nPidgey,210\n")
            .assert_problem(422, "missing_column");
        assert_eq!(problem["params"]["reason"], "no_header");
    }
}

#[test]
fn rejects_two_forms_in_two_species_columns() {
    let rows =
        TestApp::start_default().predict_rows("", "Name,Pokemon,CP\nMeowth,Galarian Meowth,450\n");
    assert!(rows[0]["error"].is_object(), "{rows:?}");
}
