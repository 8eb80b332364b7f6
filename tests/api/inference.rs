//! The Open Inference Protocol. `.ci/clients.sh` also calls it with tritonclient.

use flate2::Compression;
use flate2::write::ZlibEncoder;
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use crate::harness::*;

const GAME_PATH: &str = "/v2/models/game/infer";
const JSON_LENGTH_HEADER: &str = "inference-header-content-length";

fn build_tensor(name: &str, datatype: &str, data: Value) -> Value {
    json!({"name": name, "datatype": datatype, "shape": [as_array(&data).len()], "data": data})
}

fn build_request(species: Value, cp: Value, outputs: &[&str]) -> Value {
    json!({
        "inputs": [build_tensor("species", "BYTES", species), build_tensor("cp", "INT32", cp)],
        "outputs": Value::from_iter(outputs.iter().map(|name| json!({"name": name}))),
    })
}

fn post_inference(app: &TestApp, path: &str, request: &Value) -> TestResponse {
    app.build_anonymous_request(Method::POST, path)
        .json(request)
        .send_request()
}

fn build_binary_request(app: &TestApp, request: &Value, binary_data: &[u8]) -> RequestBuilder {
    let json = request.to_string();
    app.build_anonymous_request(Method::POST, GAME_PATH)
        .header(JSON_LENGTH_HEADER, json.len())
        .body([json.as_bytes(), binary_data].concat())
}

fn build_binary_tensor(name: &str, datatype: &str, size: usize) -> Value {
    json!({"name": name, "datatype": datatype, "shape": [1], "parameters": {"binary_data_size": size}})
}

#[track_caller]
fn assert_error(response: &TestResponse, status: u16, code: &str) {
    let error = response.assert_json(status);
    assert_eq!(response.get_header("content-type"), "application/json");
    assert!(
        error["code"] == code && error["error"].is_string(),
        "{error}"
    );
}

#[test]
fn reports_health_and_metadata() {
    let app = TestApp::start_default();
    let get_json = |path| {
        app.build_anonymous_request(Method::GET, path)
            .send_request()
            .assert_json(200)
    };
    assert_eq!(get_json("/v2/health/live")["live"], true);
    assert_eq!(get_json("/v2/health/ready")["ready"], true);
    assert_eq!(get_json("/v2")["extensions"], json!(["binary_tensor_data"]));
    assert_eq!(
        get_json("/v2/models/default/ready"),
        json!({"name": "default", "ready": true})
    );

    assert_error(
        &app.send_get("/v2/models/game/config"),
        404,
        "route_not_found",
    );

    let metadata = get_json("/v2/models/game");
    let inputs = as_array(&metadata["inputs"]);
    for (name, datatype, is_optional) in [
        ("species", "BYTES", false),
        ("cp", "INT64", false),
        ("lucky", "BOOL", true),
    ] {
        let expected =
            json!({"name": name, "datatype": datatype, "shape": [-1], "optional": is_optional});
        assert!(inputs.contains(&expected), "{name}: {metadata}");
    }
    assert_eq!(
        metadata["outputs"][0],
        json!({"name": "predicted_cp", "datatype": "INT64", "shape": [-1]})
    );
    assert_error(
        &app.send_get("/v2/models/absent/ready"),
        404,
        "model_not_found",
    );
}

#[test]
fn returns_same_values_as_predict() {
    let app = TestApp::start_default();
    app.train_model(
        "preset=species&name=fit&activate=true",
        simulate_csv(200, 4, 1),
    );
    let (species, cp) = (
        ["Pidgey", "Eevee", "妙蛙种子", "Pidgeot", "Pidgy", "Pidgey"],
        [388, 612, 500, 900, 300, 2000],
    );
    let rows = Value::from_iter(
        species
            .iter()
            .zip(cp)
            .map(|(name, cp)| json!({"species": name, "cp": cp})),
    );
    let all_outputs = [
        "predicted_cp",
        "low",
        "high",
        "raw",
        "candy",
        "evolves_to",
        "model",
        "warnings",
        "error",
    ];
    for model in ["game", "fit", "default"] {
        let expected_rows = app
            .post_prediction(&format!("model={model}"), &rows)
            .assert_json(200);
        // The first list is computed without the full prediction.
        for names in [
            &["predicted_cp", "low", "high", "raw", "error"][..],
            &all_outputs,
        ] {
            let request = build_request(json!(species), json!(cp), names);
            let response = post_inference(&app, &format!("/v2/models/{model}/infer"), &request)
                .assert_json(200);
            let outputs = as_array(&response["outputs"]);
            assert_eq!(collect_field(outputs, "name"), json!(names));
            for (output, &name) in outputs.iter().zip(names) {
                let expected = as_array(&expected_rows).iter().map(|row| match name {
                    "predicted_cp" => json!(row[name].as_i64().unwrap_or_default()),
                    "evolves_to" | "model" => json!(row[name].as_str().unwrap_or_default()),
                    "warnings" => {
                        let warnings = row[name].as_array().into_iter().flatten();
                        json!(Vec::from_iter(warnings.map(|it| as_str(&it["code"]))).join(" "))
                    }
                    "error" => json!(row[name]["detail"].as_str().unwrap_or_default()),
                    _ => json!(row[name].as_f64()),
                });
                assert_eq!(
                    output["data"],
                    Value::from_iter(expected),
                    "{model}, {name}"
                );
            }
        }
    }
}

#[test]
fn reads_column_vectors_and_missing_values() {
    let request = json!({"id": "42", "outputs": null, "parameters": {"content_type": "pd"}, "inputs": [
        {"name": "species", "datatype": "BYTES", "shape": [2, 1], "data": [["Eevee"], ["Eevee"]]},
        {"name": "cp", "datatype": "FP32", "shape": [2, 1], "data": [612.0, 612.0]},
        build_tensor("evolves_to", "BYTES", json!(["Umbreon", "Umbreon"])),
        build_tensor("stars", "UINT8", json!([4, null])),
        build_tensor("lucky", "BOOL", json!([null, true])),
    ]});
    let app = TestApp::start_default();
    let response = post_inference(&app, GAME_PATH, &request).assert_json(200);
    assert_fields(
        &response,
        &json!({"id": "42", "model_name": "game", "model_version": "game"}),
    );
    let outputs = as_array(&response["outputs"]);
    assert_eq!(
        collect_field(outputs, "name"),
        json!(["predicted_cp", "low", "high"])
    );
    for (index, input) in [json!({"stars": 4}), json!({"lucky": true})]
        .iter()
        .enumerate()
    {
        let row = merge_objects(
            json!({"species": "Eevee", "cp": 612, "evolves_to": "Umbreon"}),
            input,
        );
        let expected = app.post_prediction("", row).assert_json(200);
        for output in outputs {
            assert_eq!(
                output["data"][index].as_f64(),
                expected[as_str(&output["name"])].as_f64()
            );
        }
    }
}

#[test]
fn reads_same_elements_however_json_is_written() {
    let app = TestApp::start_default();
    let post_data = |species: &str, cp: &str| {
        let request = build_request(json!(["S", "S"]), json!(["C", "C"]), &[]).to_string();
        let request = request
            .replace(r#"["S","S"]"#, species)
            .replace(r#"["C","C"]"#, cp);
        app.send_post(GAME_PATH, request).assert_json(200)
    };
    let expected = post_data(r#"[["Pidgey"],["Flabébé"]]"#, "[[388],[200]]");
    for (species, cp) in [
        (r#"["Pidgey","Flabébé"]"#, "[388,200]"),
        ("[\n \"Pidgey\",\n \"Flabébé\"\n]", "[\n 388.0,\n 2e2\n]"),
        (r#"["Pidgey" ,"Flabébé"]"#, "[388 ,200]"),
        (r#"["Pidgey", "Flab\u00e9b\u00e9"]"#, "[3.88E+2, 200]"),
    ] {
        assert_eq!(post_data(species, cp), expected, "{species} {cp}");
    }
}

#[test]
fn reads_data_only_from_tensors_and_only_as_valid_json() {
    let app = TestApp::start_default();
    let mut request = build_request(json!(["Pidgey"]), json!([388]), &[]);
    let expected = app.send_post(GAME_PATH, &request).assert_json(200);
    request["id"] = json!(r#""data": [1] \"data"#);
    request["inputs"][0]["a"] = json!({"data": [2], "\"data": ["Weedle"]});
    let response = app.send_post(GAME_PATH, &request).assert_json(200);
    assert_fields(
        &response,
        &json!({"id": request["id"], "outputs": expected["outputs"]}),
    );

    for cp in ["[0388]", "[388,]", "[+388]", "[388 1]", "[388"] {
        let body = request.to_string().replace("[388]", cp);
        assert_error(&app.send_post(GAME_PATH, body), 400, "invalid_json");
    }
}

#[test]
fn names_remedy_for_nan_in_json_tensor() {
    let app = TestApp::start_default();
    let request = json!({"inputs": [
        build_tensor("species", "BYTES", json!(["Pidgey"])),
        build_tensor("cp", "INT32", json!([388])),
        build_tensor("hp", "FP32", json!([null])),
    ]})
    .to_string();
    let response = app.send_post(GAME_PATH, request.replace("null", "NaN"));
    assert_error(&response, 400, "invalid_json");
    assert!(response.text.contains("send `null`"), "{}", response.text);
    app.send_post(GAME_PATH, request).assert_json(200);
}

#[test]
fn reads_deflate_request() {
    let app = TestApp::start_default();
    let request = build_request(json!(["Pidgey"]), json!([388]), &[]);
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    serde_json::to_writer(&mut encoder, &request).unwrap();
    let response = app
        .build_anonymous_request(Method::POST, GAME_PATH)
        .header("content-encoding", "deflate")
        .body(encoder.finish().unwrap())
        .send_request();
    assert_eq!(
        response.assert_json(200),
        post_inference(&app, GAME_PATH, &request).assert_json(200)
    );
}

#[test]
fn reads_and_writes_binary_tensors_of_every_numeric_type() {
    let app = TestApp::start_default();
    let integer = |size: usize| 100u64.to_le_bytes()[..size].to_vec();
    let mut encodings = vec![
        ("FP32".to_owned(), 100f32.to_le_bytes().to_vec()),
        ("FP64".to_owned(), 100f64.to_le_bytes().to_vec()),
    ];
    for size in [1, 2, 4, 8] {
        encodings
            .extend(["INT", "UINT"].map(|kind| (format!("{kind}{}", size * 8), integer(size))));
    }
    let expected = app
        .post_prediction("", json!({"species": "Pidgey", "cp": 100}))
        .assert_json(200);
    let predicted_cp = expected["predicted_cp"].as_i64().unwrap();
    for (datatype, cp) in encodings {
        let request = json!({
            "parameters": {"binary_data_output": true},
            "inputs": [build_binary_tensor("species", "BYTES", 10), build_binary_tensor("cp", &datatype, cp.len())],
            "outputs": [{"name": "evolves_to"}, {"name": "low", "parameters": {"binary_data": false}}, {"name": "predicted_cp"}],
        });
        let binary_data = [&b"\x06\0\0\0Pidgey"[..], &cp].concat();
        let response = build_binary_request(&app, &request, &binary_data)
            .send()
            .unwrap();
        let json_length = response.headers()[JSON_LENGTH_HEADER]
            .to_str()
            .unwrap()
            .parse()
            .unwrap();
        let body = response.bytes().unwrap();
        let (json, tensors) = body.split_at(json_length);
        assert_eq!(
            tensors,
            [&b"\x09\0\0\0pidgeotto"[..], &predicted_cp.to_le_bytes()].concat()
        );
        let outputs = &serde_json::from_slice::<Value>(json).unwrap()["outputs"];
        assert_eq!(outputs[0]["parameters"], json!({"binary_data_size": 13}));
        assert_eq!(outputs[1]["data"][0].as_f64(), expected["low"].as_f64());
    }
}

#[test]
fn predicts_other_target_with_selected_version() {
    let app = TestApp::start_default();
    let train_slope = |slope: u32| {
        let data = Value::from_iter((1..=5).map(|x| json!({"x": x, "y": slope * x})));
        let spec = json!({"target": "y", "shared": {"x": 1}});
        app.train_model("name=line", json!({"data": data, "spec": spec}))["id"].take()
    };
    let (old_id, new_id) = (train_slope(2), train_slope(3));
    let mut request = json!({"inputs": [build_tensor("x", "FP64", json!([2.5]))]});
    let old_path = format!("/v2/models/line/versions/{}/infer", as_str(&old_id));
    for (path, id, expected) in [
        (&*old_path, old_id, 5.0),
        ("/v2/models/line/infer", new_id, 7.5),
    ] {
        let response = post_inference(&app, path, &request).assert_json(200);
        assert_eq!(response["model_version"], id);
        assert_eq!(response["outputs"][0]["name"], "raw");
        assert_near(&response["outputs"][0]["data"][0], expected, 1e-9);
    }
    assert_error(
        &app.send_get("/v2/models/line/versions/game"),
        404,
        "model_not_found",
    );
    request["outputs"] = json!([{"name": "predicted_cp"}]);
    assert_error(
        &post_inference(&app, &old_path, &request),
        422,
        "invalid_parameter",
    );
}

#[test]
fn requires_token_for_group_of_too_few_rows() {
    let app = TestApp::start_default();
    let csv =
        "species,cp,cp_new\nPidgey,194,341\nPidgey,291,512\nPidgey,486,853\nDratini,300,520\n";
    app.train_model("preset=proportional&name=fit&outliers=keep", csv);
    let (path, request) = (
        "/v2/models/fit/infer",
        build_request(json!(["Dratini"]), json!([300]), &[]),
    );
    assert_error(&post_inference(&app, path, &request), 401, "unauthorized");
    assert_eq!(
        app.send_post(path, request).assert_json(200)["outputs"][0]["data"],
        json!([520])
    );
}

#[test]
fn rejects_invalid_requests() {
    let app = TestEnvironment::new()
        .with_config("limits.prediction_rows = 2")
        .start_server();
    let cp = build_tensor("cp", "INT32", json!([388]));
    let species = build_tensor("species", "BYTES", json!(["Pidgey"]));
    let with_cp = |keys: Value| json!({"inputs": [species, merge_objects(cp.clone(), &keys)]});
    let with_input = |input: Value| json!({"inputs": [species, cp, input]});
    for (request, status, code) in [
        (
            build_request(json!(["Pidgey", "Pidgeot"]), json!([388, 900]), &[]),
            422,
            "final_form",
        ),
        (
            build_request(json!(["Pidgey"]), json!([388]), &["absent"]),
            422,
            "invalid_rows",
        ),
        (
            build_request(json!(["a", "b", "c"]), json!([1, 2, 3]), &[]),
            413,
            "too_large",
        ),
        (json!({"inputs": vec![&cp; 21]}), 413, "too_large"),
        (json!({"inputs": []}), 422, "invalid_rows"),
        (json!({"inputs": [species]}), 422, "missing_column"),
        (json!({"inputs": vec![&cp; 129]}), 422, "invalid_rows"),
        (
            with_input(build_tensor("colour", "INT8", json!([1]))),
            422,
            "invalid_rows",
        ),
        (
            with_input(build_tensor("model", "BYTES", json!(["game-2016"]))),
            422,
            "invalid_rows",
        ),
        (with_input(cp.clone()), 422, "invalid_rows"),
        (
            with_cp(json!({"shape": [2], "data": [1, 2]})),
            422,
            "invalid_rows",
        ),
        (
            with_cp(json!({"shape": [1, 2], "data": [1, 2]})),
            422,
            "invalid_rows",
        ),
        (with_cp(json!({"shape": []})), 422, "invalid_rows"),
        (with_cp(json!({"data": []})), 422, "invalid_rows"),
        (with_cp(json!({"data": [388, 388]})), 422, "invalid_rows"),
        (with_cp(json!({"data": ["388"]})), 422, "invalid_rows"),
        (with_cp(json!({"data": null})), 422, "invalid_rows"),
        (with_cp(json!({"datatype": "FP16"})), 422, "invalid_rows"),
        (with_cp(json!({"data": [-5]})), 422, "invalid_value"),
    ] {
        println!("{request}");
        assert_error(&post_inference(&app, GAME_PATH, &request), status, code);
    }
}

#[test]
fn rejects_binary_data_that_does_not_match_its_description() {
    let app = TestApp::start_default();
    let build_request = |size| json!({"inputs": [build_binary_tensor("species", "BYTES", size), build_tensor("cp", "INT32", json!([388]))]});
    for (size, binary_data, code) in [
        (10, &b"\x06\0\0\0Pidge"[..], "invalid_rows"),
        (10, b"\x06\0\0\0Pidgey!", "invalid_rows"),
        (10, b"\x05\0\0\0Pidgey", "invalid_rows"),
        (10, b"\xff\xff\xff\xffPidgey", "invalid_rows"),
        (usize::MAX, b"\x06\0\0\0Pidgey", "invalid_rows"),
        (10, b"\x06\0\0\0Pidge\xff", "invalid_value"),
    ] {
        let response = build_binary_request(&app, &build_request(size), binary_data).send_request();
        assert_error(&response, 422, code);
    }
    for json_length in ["3", "-1", "many"] {
        let request = app.build_anonymous_request(Method::POST, GAME_PATH);
        let response = request
            .header(JSON_LENGTH_HEADER, json_length)
            .body("{}")
            .send_request();
        assert_error(&response, 400, "bad_request");
    }
}
