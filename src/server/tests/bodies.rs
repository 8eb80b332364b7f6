//! Bodies that are large, compressed or slow.

use std::io::{Cursor, Write};
use std::thread::sleep;
use std::time::Duration;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use reqwest::Method;
use reqwest::blocking::Body;

use super::fixture::{BODY_LIMIT, TestServer};
use super::response::{SendRequest, TestResponse};

const LIMIT: usize = BODY_LIMIT.get();
const SHORT_STALL_TIMEOUT: &[(&str, &str)] = &[("server.stall_seconds", "0.5")];

fn compress_gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn compress_deflate(text: &str) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn post_echo(server: &TestServer, encoding: &str, body: impl Into<Body>) -> TestResponse {
    server
        .build_request(Method::POST, "/echo")
        .header("content-encoding", encoding)
        .body(body)
        .send_request()
}

fn build_chunked_body(bytes: impl Into<Vec<u8>>) -> Body {
    Body::new(Cursor::new(bytes.into()))
}

#[test]
fn applies_one_limit_to_plain_chunked_and_compressed_bodies() {
    let server = TestServer::start_with(&[]);
    let post_all_encodings = |text: &str| {
        [
            post_echo(&server, "identity", text.to_owned()),
            post_echo(&server, "identity", build_chunked_body(text)),
            post_echo(&server, "gzip", compress_gzip(text)),
            post_echo(&server, "deflate", compress_deflate(text)),
        ]
    };
    for text in [String::new(), "x".repeat(LIMIT)] {
        for response in post_all_encodings(&text) {
            assert!(response.status == 200 && response.text == text);
            assert_eq!(response.get_header("connection"), "");
        }
    }
    for response in post_all_encodings(&"x".repeat(LIMIT + 1)) {
        response.assert_problem(413, "too_large");
    }
}

#[test]
fn reads_concatenated_gzip_and_rejects_corrupt_bodies() {
    let server = TestServer::start_with(&[]);
    assert_eq!(
        post_echo(
            &server,
            "gzip",
            [compress_gzip("one"), compress_gzip("two")].concat()
        )
        .text,
        "onetwo"
    );

    let compressed = compress_gzip("species,cp");
    post_echo(&server, "gzip", compressed[..compressed.len() - 3].to_vec())
        .assert_problem(400, "bad_request");
    post_echo(&server, "gzip", "species,cp").assert_problem(400, "bad_request");
    post_echo(&server, "deflate", "species,cp").assert_problem(400, "bad_request");
}

#[test]
fn lists_supported_codings_in_415() {
    let response = post_echo(&TestServer::start_with(&[]), "br", "species,cp");
    response.assert_problem(415, "unsupported_encoding");
    assert_eq!(response.get_header("accept-encoding"), "gzip, deflate");
}

#[test]
fn limits_compressed_size_of_body_that_decompresses_to_nothing() {
    let members = compress_gzip("").repeat(LIMIT / 10);
    assert!(members.len() > LIMIT);
    post_echo(
        &TestServer::start_with(&[]),
        "gzip",
        build_chunked_body(members),
    )
    .assert_problem(413, "too_large");
}

#[test]
fn rejects_oversized_content_length_before_body() {
    let server = TestServer::start_with(&[]);
    TestResponse::read_from(&mut server.begin_upload(LIMIT + 1)).assert_problem(413, "too_large");
}

#[test]
fn delivers_error_to_client_that_reads_after_sending() {
    let server = TestServer::start_with(&[]);
    let body = vec![b'x'; 50 * LIMIT];
    let mut stream = server.begin_upload(body.len());
    stream.write_all(&body).unwrap();
    TestResponse::read_from(&mut stream).assert_problem(413, "too_large");
}

#[test]
fn accepts_upload_above_min_throughput() {
    let server = TestServer::start_with(SHORT_STALL_TIMEOUT);
    let mut stream = server.begin_upload(30 * 1024);
    for _ in 0..30 {
        stream.write_all(&[b'x'; 1024]).unwrap();
        sleep(Duration::from_millis(40));
    }
    assert_eq!(TestResponse::read_from(&mut stream).text.len(), 30 * 1024);
}

#[test]
fn times_out_upload_below_min_throughput() {
    let server = TestServer::start_with(SHORT_STALL_TIMEOUT);
    TestResponse::read_from(&mut server.begin_upload(30)).assert_problem(408, "too_slow");

    let mut stream = server.begin_upload(30);
    for _ in 0..30 {
        stream.write_all(b"x").unwrap();
        sleep(Duration::from_millis(40));
    }
    TestResponse::read_from(&mut stream).assert_problem(408, "too_slow");
}
