//! Health checks, shutdown and timeouts.

use std::io::Write;

use crate::harness::*;

#[test]
fn reports_availability_in_healthcheck_exit_code() {
    let app = TestApp::start_default();
    let wildcard_address = format!("0.0.0.0:{}", app.address.port());
    let output = TestEnvironment::new()
        .with_env("EVOCP_LISTEN", wildcard_address)
        .run_command(&["healthcheck"]);
    assert!(output.status.success());

    let unresponsive = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let output = TestEnvironment::new()
        .with_env("EVOCP_LISTEN", unresponsive.local_addr().unwrap())
        .run_command(&["healthcheck"]);
    assert_eq!(output.status.code(), Some(1));
}

#[cfg(unix)]
#[test]
fn shuts_down_cleanly_on_signal() {
    for signal in ["TERM", "INT"] {
        let mut app = TestEnvironment::new()
            .with_env("EVOCP_SERVER__SHUTDOWN_SECONDS", 3600)
            .start_server();
        app.send_get("/health");
        app.process.send_signal(signal);
        assert_eq!(app.process.wait_for_exit().code(), Some(0));
        assert!(!app.environment.get_path("evocp.db-wal").exists());
    }
}

#[test]
fn returns_408_on_header_timeout() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_SERVER__HEADER_SECONDS", 0.2)
        .start_server();
    let mut stream = app.connect_tcp();
    stream
        .write_all(b"GET /health HTTP/1.1\r\nHost: evo")
        .unwrap();
    TestResponse::read_from(&mut stream).assert_problem(408, "too_slow");
}
