//! One anonymous client beside another that is heavy, slow or idle.

use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream};
use std::thread::scope;

use flate2::Compression;
use flate2::write::GzEncoder;
use reqwest::Method;
use reqwest::blocking::Body;
use serde_json::json;

use super::support::*;
use crate::harness::*;

/// Its response has tens of megabytes, more than the socket buffers and the window hold.
const LARGE_ROW_COUNT: usize = 20_000;

fn build_box(row_count: usize) -> String {
    json!(vec![json!({"species": "Eevee", "cp": 500}); row_count]).to_string()
}

fn encode_prediction(headers: &str, body: &str) -> String {
    format!(
        "POST /predict HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn send_raw(app: &TestApp, request: &str) -> TcpStream {
    let mut stream = app.connect_tcp();
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

/// Returns once the response has begun.
fn begin_response(app: &TestApp, request: &str) -> TcpStream {
    let mut stream = send_raw(app, request);
    let mut status_line = [0; 12];
    stream.read_exact(&mut status_line).unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 200");
    stream
}

#[track_caller]
fn assert_serves_others(app: &TestApp) {
    app.send_get("/health").assert_json(200);
    let build_request = || app.build_anonymous_request(Method::POST, "/predict");
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(PIDGEY_REQUEST.as_bytes()).unwrap();
    for request in [
        build_request().body(PIDGEY_REQUEST),
        build_request().body(Body::new(PIDGEY_REQUEST.as_bytes())),
        build_request()
            .header("content-encoding", "gzip")
            .body(encoder.finish().unwrap()),
        build_request().body(build_box(100)),
        build_request().body(build_box(100) + &" ".repeat(100_000)),
    ] {
        request.send_request().assert_json(200);
    }
}

#[test]
fn serves_others_beside_unsent_bodies() {
    let app = TestApp::start_default();
    let _uploads =
        [3000, 16_000_000].map(|length| [(); 12].map(|()| begin_upload(&app, "/predict", length)));
    assert_serves_others(&app);
}

#[test]
fn buffers_unread_response_to_serve_others() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__MEMORY_BYTES", 32 << 20)
        .with_env("EVOCP_LIMITS__PREDICTION_BYTES", 1 << 20)
        .with_env("EVOCP_LIMITS__PREDICTION_ROWS", LARGE_ROW_COUNT)
        .with_env("EVOCP_LIMITS__BUFFER_BYTES", 64 << 20)
        .start_server();
    let request = encode_prediction("Connection: close\r\n", &build_box(LARGE_ROW_COUNT));
    let mut slow_client = begin_response(&app, &request);
    assert_serves_others(&app);

    let mut rest = Vec::new();
    slow_client.read_to_end(&mut rest).unwrap();
    assert!(rest.len() > 10_000_000 && rest.ends_with(b"]\r\n0\r\n\r\n"));
}

#[test]
fn aborts_unread_response_past_buffer_budget() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__MEMORY_BYTES", 32 << 20)
        .with_env("EVOCP_LIMITS__PREDICTION_BYTES", 1 << 20)
        .with_env("EVOCP_LIMITS__PREDICTION_ROWS", LARGE_ROW_COUNT)
        .with_env("EVOCP_LIMITS__BUFFER_BYTES", 4_000_000)
        .start_server();
    let request = encode_prediction("Connection: close\r\n", &build_box(LARGE_ROW_COUNT));
    let mut slow_client = begin_response(&app, &request);
    assert_serves_others(&app);

    let mut rest = Vec::new();
    _ = slow_client.read_to_end(&mut rest);
    assert!(!rest.ends_with(b"\r\n0\r\n\r\n"));
}

/// Sends the first `sent_bytes` of a body of twice that size, through a proxy.
fn begin_forwarded_upload(app: &TestApp, client: &str, sent_bytes: usize) -> (TcpStream, String) {
    let headers = format!("Connection: close\r\nX-Forwarded-For: {client}\r\n");
    let request = encode_prediction(&headers, &format!("[{}]", " ".repeat(2 * sent_bytes)));
    let (start, rest) = request.split_at(request.len() - sent_bytes);
    (send_raw(app, start), rest.to_owned())
}

#[test]
fn evicts_from_address_with_most_buffered_bytes() {
    // The first upload is the largest, but its address holds less than the other.
    for (trusted_proxies, expected_status) in [("['127.0.0.0/8']", 200), ("[]", 429)] {
        let app = TestEnvironment::new()
            .with_env("EVOCP_LIMITS__BUFFER_BYTES", 16_000_000)
            .with_env("EVOCP_TRUSTED_PROXIES", trusted_proxies)
            .start_server();
        let (mut stream, rest) = begin_forwarded_upload(&app, "192.0.2.1", 2_500_000);
        let others = [(); 30].map(|()| begin_forwarded_upload(&app, "192.0.2.2", 400_000).0);
        let has_response = |stream: &TcpStream| {
            stream.set_nonblocking(true).unwrap();
            stream.peek(&mut [0]).is_ok()
        };
        poll_until(|| others.iter().any(has_response).then_some(())).expect("an eviction");

        stream.write_all(rest.as_bytes()).unwrap();
        assert_eq!(TestResponse::read_from(&mut stream).status, expected_status);
    }
}

#[test]
fn closes_oldest_idle_connection_at_limit() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_SERVER__CONNECTIONS", 3)
        .start_server();
    let request = "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n";
    // The server timestamps a response after writing it, so two responses have no certain order.
    let oldest = app.connect_tcp();
    let [mut second, _newest] = [(); 2].map(|()| begin_response(&app, request));
    poll_until(|| (app.send_get("/health").status == 200).then_some(())).unwrap();

    assert_eq!(io::read_to_string(oldest).unwrap(), "");
    second
        .write_all(b"GET /absent HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        .unwrap();
    assert!(io::read_to_string(second).unwrap().contains("HTTP/1.1 404"));
}

#[test]
fn closes_connection_of_address_with_most_at_limit() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_SERVER__CONNECTIONS", 4)
        .start_server();
    let mut oldest = begin_response(&app, "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _others = [(); 20].map(|()| {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket
            .bind(SocketAddr::new(IpAddr::from([127, 0, 0, 2]), 0))
            .unwrap();
        runtime.block_on(socket.connect(app.address)).unwrap()
    });
    app.send_get("/health").assert_json(200);

    oldest
        .write_all(b"GET /absent HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        .unwrap();
    assert!(io::read_to_string(oldest).unwrap().contains("HTTP/1.1 404"));
}

/// With one async thread, the order of the log's lines shows whether a pipeline yields.
#[test]
fn interleaves_other_requests_with_pipelined_ones() {
    const REQUEST_COUNT: usize = 200;
    let mut app = TestEnvironment::new()
        .with_env("TOKIO_WORKER_THREADS", 1)
        .with_env("EVOCP_LOG__LEVEL", "debug")
        .start_server();
    let mut streams =
        [(); 2].map(|()| begin_response(&app, "GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"));
    // The server finds both connections readable when it resumes.
    app.process.send_signal("STOP");
    for (stream, path) in streams.iter_mut().zip(["/first", "/second"]) {
        let request = format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n");
        let requests =
            format!("{request}\r\n").repeat(REQUEST_COUNT) + &request + "Connection: close\r\n\r\n";
        stream.write_all(requests.as_bytes()).unwrap();
    }
    app.process.send_signal("CONT");
    scope(|scope| _ = streams.map(|stream| scope.spawn(|| io::read_to_string(stream).unwrap())));
    app.process.send_signal("TERM");
    app.process.wait_for_exit();

    let log = app.process.read_log();
    let lines = log.lines().filter(|line| line.contains("route_not_found"));
    let senders: Vec<_> = lines.map(|line| line.contains("/first")).collect();
    let longest_run = senders[..REQUEST_COUNT]
        .chunk_by(|a, b| a == b)
        .map(<[_]>::len)
        .max();
    assert!(longest_run.unwrap() < 8, "{longest_run:?}");
}

#[test]
fn stops_sorted_batch_when_client_leaves() {
    let app = TestApp::start_default();
    let batch = build_csv("species,cp", 100_000, |index| {
        format!("Eevee,{}", 10 + index % 900)
    });
    let request = encode_prediction("Connection: close\r\n", &batch).replacen(
        "/predict",
        "/predict?sort=predicted_cp",
        1,
    );
    let wait_until_idle = || {
        let mut ticks = 0;
        poll_until(|| {
            std::thread::sleep(std::time::Duration::from_millis(500));
            (std::mem::replace(&mut ticks, read_cpu_ticks(&app)) == ticks).then_some(ticks)
        })
        .unwrap()
    };
    let start_ticks = wait_until_idle();
    let client = send_raw(&app, &request);
    poll_until(|| (read_cpu_ticks(&app) > start_ticks + 2).then_some(())).unwrap();
    drop(client);
    let cancelled_ticks = wait_until_idle() - start_ticks;

    io::copy(&mut send_raw(&app, &request), &mut io::sink()).unwrap();
    let complete_ticks = read_cpu_ticks(&app) - start_ticks - cancelled_ticks;
    assert!(
        3 * cancelled_ticks < complete_ticks,
        "{cancelled_ticks} of {complete_ticks} ticks"
    );
}

#[test]
fn bounds_size_and_rate_of_unauthorized_log_lines() {
    const REQUEST_COUNT: usize = 300;
    let app = TestApp::start_default();
    let path = format!("/models/{}/activate", "x".repeat(60_000));
    let send_request = || {
        let request = app.build_anonymous_request(Method::POST, &path);
        request.send_request().assert_problem(401, "unauthorized");
    };
    (0..REQUEST_COUNT).for_each(|_| send_request());
    let log = poll_until(|| {
        send_request();
        Some(app.process.read_log()).filter(|log| log.contains("suppressed="))
    });
    let log = log.unwrap();
    assert!(log.lines().count() < REQUEST_COUNT && log.lines().all(|line| line.len() < 600));
}
