//! Static bodies, validators and HEAD.

use std::io::read_to_string;

use brotli::Decompressor;
use flate2::read::GzDecoder;
use reqwest::Method;

use super::support::build_csv;
use crate::harness::*;

#[test]
fn compresses_static_buffered_and_streamed_bodies() {
    let app = TestApp::start_default();
    let batch = build_csv("species,cp", 3000, |index| {
        format!("Eevee,{}", 100 + index % 700)
    });
    for (method, path, body) in [
        (Method::GET, "/assets/swagger-ui.css", ""),
        (Method::GET, "/species?limit=300", ""),
        (Method::GET, "/species?lang=de", ""),
        (Method::POST, "/predict", &batch),
    ] {
        let build_request = || {
            app.build_anonymous_request(method.clone(), path)
                .body(body.to_owned())
        };
        let expected = build_request().send_request().text;
        let is_static = path.ends_with(".css") || path.ends_with("lang=de");
        for (accepted, coding) in [
            (
                "gzip, deflate, br, zstd",
                if is_static { "br" } else { "zstd" },
            ),
            ("gzip, deflate, br", "br"),
            ("br;q=0.5, gzip", "gzip"),
        ] {
            let response = build_request()
                .header("accept-encoding", accepted)
                .send()
                .unwrap();
            assert_eq!(response.headers()["content-encoding"], coding, "{path}");
            let bytes = response.bytes().unwrap();
            assert!(4 * bytes.len() < expected.len(), "{path} {coding}");
            let text = match coding {
                "br" => read_to_string(Decompressor::new(&bytes[..], 4096)),
                "zstd" => read_to_string(zstd::Decoder::new(&bytes[..]).unwrap()),
                _ => read_to_string(GzDecoder::new(&bytes[..])),
            };
            assert!(text.unwrap() == expected, "{path} {coding}");
        }
    }
}

#[test]
fn sends_headers_of_get_with_head_and_304() {
    let app = TestApp::start_default();
    for path in [
        "/",
        "/species?limit=300",
        "/species/pidgey",
        "/openapi.json",
    ] {
        let build_request = |method| {
            app.build_anonymous_request(method, path)
                .header("accept-encoding", "gzip")
        };
        let get = build_request(Method::GET).send_request();
        let head = build_request(Method::HEAD).send_request();
        let revalidation = build_request(Method::GET)
            .header("if-none-match", get.get_header("etag"))
            .send_request();
        assert_eq!(
            (head.status, head.text.as_str(), revalidation.status),
            (200, "", 304)
        );
        assert_eq!(revalidation.get_header("content-length"), "");

        let list_values = |response: &TestResponse, name| {
            Vec::from_iter(response.headers.get_all(name).iter().cloned())
        };
        assert!(
            list_values(&get, "vary")
                .iter()
                .any(|value| value == "accept-encoding")
        );
        for name in ["vary", "etag", "cache-control"] {
            assert_eq!(
                list_values(&revalidation, name),
                list_values(&get, name),
                "{path} {name}"
            );
        }
        for name in [
            "vary",
            "etag",
            "content-length",
            "content-encoding",
            "content-type",
        ] {
            assert_eq!(
                list_values(&head, name),
                list_values(&get, name),
                "{path} {name}"
            );
        }
    }
}

#[test]
fn describes_problem_type_at_its_uri() {
    let app = TestApp::start_default();
    let problem = app
        .send_get("/models/absent")
        .assert_problem(404, "model_not_found");
    assert_eq!(problem["type"], "/problems/model_not_found");
    assert!(
        app.send_get(as_str(&problem["type"]))
            .text
            .contains(as_str(&problem["title"]))
    );
    app.send_get("/problems/absent")
        .assert_problem(404, "route_not_found");
}
