//! Idle, slow and disconnecting clients, and shutdown.

use std::io::{self, Read, Write};
use std::thread::sleep;
use std::time::Duration;

use super::fixture::TestServer;
use super::response::TestResponse;

const HELLO_REQUEST: &str = "GET /repeat/hello?times=1 HTTP/1.1\r\nHost: test\r\n\r\n";
const HANG_REQUEST: &str = "GET /hang HTTP/1.1\r\nHost: test\r\n\r\n";

#[test]
fn drops_handler_on_disconnect() {
    let server = TestServer::start_with(&[]);
    let stream = server.send_raw(HANG_REQUEST);
    server.assert_event("hanging");
    drop(stream);
    server.assert_event("cancelled");
}

#[test]
fn closes_idle_connection_without_response() {
    let server = TestServer::start_with(&[("server.idle_seconds", "0.5")]);
    assert_eq!(
        TestResponse::read_from(&mut server.send_raw(HELLO_REQUEST)).text,
        "hello"
    );
}

#[test]
fn measures_header_timeout_from_first_byte() {
    let server = TestServer::start_with(&[("server.header_seconds", "0.3")]);
    let mut stream = server.send_raw(HELLO_REQUEST);
    sleep(Duration::from_millis(600));
    stream
        .write_all(b"POST /echo HTTP/1.1\r\nHost: test\r\nContent-Length: 4\r\n\r\n")
        .unwrap();
    sleep(Duration::from_millis(600));
    stream.write_all(b"lateGET /never-fini").unwrap();
    sleep(Duration::from_millis(100));
    stream.write_all(b"shed").unwrap();

    let mut responses = String::new();
    stream.read_to_string(&mut responses).unwrap();
    let statuses: Vec<_> = responses
        .split("HTTP/1.1 ")
        .skip(1)
        .map(|rest| &rest[..3])
        .collect();
    assert_eq!(statuses, ["200", "200", "408"]);
}

#[test]
fn disconnects_client_that_does_not_read() {
    let server = TestServer::start_with(&[
        ("server.stall_seconds", "0.2"),
        ("server.shutdown_seconds", "3600"),
    ]);
    let mut stream = server.send_raw("GET /repeat/x?times=64000000 HTTP/1.1\r\nHost: test\r\n\r\n");
    stream.read_exact(&mut [0]).unwrap();
    server.shutdown_token.cancel();
    server.assert_event("stopped");
    assert!(io::copy(&mut stream, &mut io::sink()).unwrap() < 64_000_000);
}

#[test]
fn completes_upload_before_shutdown() {
    let server = TestServer::start_with(&[]);
    let mut stream = server.begin_upload(4);
    server.assert_event("reading");
    server.shutdown_token.cancel();
    sleep(Duration::from_millis(200));
    stream.write_all(b"last").unwrap();
    assert_eq!(TestResponse::read_from(&mut stream).text, "last");
    server.assert_event("stopped");
}

#[test]
fn stops_at_shutdown_timeout() {
    let server = TestServer::start_with(&[("server.shutdown_seconds", "0.1")]);
    let _stream = server.send_raw(HANG_REQUEST);
    server.assert_event("hanging");
    server.shutdown_token.cancel();
    server.assert_event("stopped");
}
