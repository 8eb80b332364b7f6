//! The OpenAPI document.

use std::collections::BTreeSet;
use std::{env, fs};

use serde_json::Value;

use crate::harness::*;

fn build_document() -> Value {
    serde_json::to_value(evocp::http::build_routes().into_openapi()).unwrap()
}

/// Returns every object under `value`, including itself.
fn list_objects(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(list_objects).collect(),
        Value::Object(map) => map.values().flat_map(list_objects).chain([value]).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn serves_same_document_as_openapi_yaml() {
    let document = evocp::http::build_routes().into_openapi();
    let served = TestApp::start_default()
        .send_get("/openapi.json")
        .assert_json(200);
    assert_eq!(served, serde_json::to_value(&document).unwrap());

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.yaml");
    let yaml = document.to_yaml().unwrap();
    if env::var_os("EVOCP_TEST_UPDATE").is_some() {
        fs::write(path, &yaml).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == yaml,
        "openapi.yaml is out of date; run `EVOCP_TEST_UPDATE=1 cargo test --test api openapi`"
    );
}

#[test]
fn references_exactly_the_defined_schemas() {
    let document = build_document();
    let referenced: BTreeSet<_> = list_objects(&document)
        .into_iter()
        .filter_map(|object| {
            object["$ref"]
                .as_str()?
                .strip_prefix("#/components/schemas/")
        })
        .collect();
    let defined = document["components"]["schemas"].as_object().unwrap();
    assert_eq!(referenced, defined.keys().map(String::as_str).collect());
}

#[test]
fn avoids_keywords_that_generators_mishandle() {
    let document = build_document();
    for object in list_objects(&document) {
        assert!(
            object["allOf"].is_null() && object["anyOf"].is_null(),
            "{object}"
        );
        if let Some(variants) = object["oneOf"].as_array() {
            let non_null_count = variants.iter().filter(|it| it["type"] != "null").count();
            assert_eq!(non_null_count, 1, "{object}");
        }
    }
    for schema in list_objects(&document["components"]["schemas"]) {
        let has_default = !schema["type"].is_null() && schema.get("default").is_some();
        let items = schema["items"]["$ref"]
            .as_str()
            .and_then(|it| document.pointer(&it[1..]));
        let is_array_of_maps =
            items.unwrap_or(&schema["items"])["additionalProperties"].is_object();
        assert!(!is_array_of_maps, "{schema}");
        assert!(!has_default && schema["enum"].is_null(), "{schema}");
    }
}

#[test]
fn describes_every_field() {
    let document = build_document();
    let is_described = |field: &Value| {
        let has_description = |it: &Value| it["description"].is_string() || it["$ref"].is_string();
        has_description(field)
            || field["oneOf"]
                .as_array()
                .is_some_and(|it| it.iter().any(has_description))
    };
    let undescribed: Vec<_> = list_objects(&document["components"]["schemas"])
        .into_iter()
        .filter_map(|schema| schema["properties"].as_object())
        .flatten()
        .filter_map(|(name, field)| (!is_described(field)).then_some(name))
        .collect();
    assert_eq!(undescribed, [""; 0]);
}

/// Returns the operation's path and query, with the example value of each parameter.
fn build_example_url(template: &str, operation: &Value) -> String {
    let mut url = format!("{template}?");
    for parameter in operation["parameters"].as_array().into_iter().flatten() {
        let name = parameter["name"].as_str().unwrap();
        match (parameter["in"].as_str(), parameter["example"].as_str()) {
            (Some("path"), value) => {
                url = url.replace(&format!("{{{name}}}"), value.expect(name));
            }
            (Some("query"), Some(value)) => url += &format!("{name}={value}&"),
            _ => {}
        }
    }
    url
}

/// Returns the content type and body of each example.
fn list_example_bodies(operation: &Value) -> Vec<(&str, String)> {
    let contents = operation["requestBody"]["content"].as_object();
    let mut bodies = Vec::new();
    for (content_type, content) in contents.into_iter().flatten() {
        let named = content["examples"].as_object().into_iter().flatten();
        for example in named
            .map(|(_, it)| &it["value"])
            .chain(content.get("example"))
        {
            let body = example.as_str().map_or(example.to_string(), str::to_owned);
            bodies.push((content_type.as_str(), body));
        }
    }
    assert_eq!(contents.is_none(), bodies.is_empty(), "{operation}");
    bodies
}

#[test]
fn accepts_every_example_with_documented_status_and_content_type() {
    let document = build_document();
    let training = &document["paths"]["/train"]["post"];
    for (template, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            // A valid game master is too large for an example.
            if operation["operationId"] == "upload_tables" {
                continue;
            }
            // The examples refer to the model that the example of `/train` creates.
            let app = TestApp::start_default();
            let (_, rows) = &list_example_bodies(training)[0];
            app.send_post(&build_example_url("/train", training), rows)
                .assert_json(201);

            let url = build_example_url(template, operation);
            let request =
                || app.build_authorized_request(method.to_uppercase().parse().unwrap(), &url);
            let mut requests: Vec<_> = list_example_bodies(operation)
                .into_iter()
                .map(|(content_type, body)| {
                    request().header("content-type", content_type).body(body)
                })
                .collect();
            if requests.is_empty() {
                requests.push(request());
            }
            for response in requests.into_iter().map(SendRequest::send_request) {
                assert!(response.status < 300, "{method} {url}: {}", response.text);
                assert!(
                    !response.text.contains("\"error\":{\"status\""),
                    "{}",
                    response.text
                );
                let documented_response = &operation["responses"][response.status.to_string()];
                let content_type = response
                    .get_header("content-type")
                    .split(';')
                    .next()
                    .unwrap();
                assert!(
                    documented_response.is_object()
                        && (content_type.is_empty()
                            || documented_response["content"][content_type].is_object()),
                    "{method} {url} returned {} {content_type}",
                    response.status
                );
            }
        }
    }
}
