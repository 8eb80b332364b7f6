//! Settings that a platform supplies: tokens, the port and the memory.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::scope;

use evocp::config::{Settings, SettingsBuilder};
use parking_lot::RwLock;
use reqwest::Method;

use crate::harness::*;

const OLD_TOKEN: &str = "the-old-token";
const NEW_TOKEN: &str = "the-new-token";

fn is_accepted(app: &TestApp, token: &str) -> bool {
    let request = app.build_anonymous_request(Method::DELETE, "/models/game");
    match request.bearer_auth(token).send_request().status {
        409 => true,
        401 => false,
        status => panic!("unexpected status {status}"),
    }
}

#[test]
fn rotates_token_on_two_replicas_under_load() {
    let environment = TestEnvironment::new().with_file("evocp.token", OLD_TOKEN);
    let replicas = [(); 2].map(|()| environment.start_server());
    let write_tokens = |text: &str| fs::write(environment.get_path("evocp.token"), text).unwrap();
    let (client_token, is_finished) = (RwLock::new(OLD_TOKEN), AtomicBool::new(false));
    let is_revoked = scope(|scope| {
        for replica in replicas.iter().chain(&replicas) {
            scope.spawn(|| {
                while !is_finished.load(Relaxed) {
                    assert!(is_accepted(replica, &client_token.read()));
                }
            });
        }
        write_tokens(&format!("{OLD_TOKEN}\r\n\n{NEW_TOKEN}\n"));
        *client_token.write() = NEW_TOKEN;
        write_tokens(NEW_TOKEN);
        let is_revoked = poll_until(|| {
            replicas
                .iter()
                .all(|it| !is_accepted(it, OLD_TOKEN))
                .then_some(())
        });
        is_finished.store(true, Relaxed);
        is_revoked
    });
    assert!(is_revoked.is_some());
}

#[test]
fn revokes_token_that_is_absent_from_readable_file() {
    let app = TestEnvironment::new().start_server();
    let path = app.environment.get_path("evocp.token");
    for text in [
        format!("# rotated\n{NEW_TOKEN}"),
        format!("#{OLD_TOKEN}\n{NEW_TOKEN}"),
        format!("# {OLD_TOKEN}"),
        "short".to_owned(),
        String::new(),
    ] {
        fs::write(&path, OLD_TOKEN).unwrap();
        assert!(is_accepted(&app, OLD_TOKEN));
        fs::write(&path, &text).unwrap();
        // An unknown token forces a reload.
        assert!(!is_accepted(&app, &format!("#{OLD_TOKEN}")), "{text}");
        assert!(!is_accepted(&app, OLD_TOKEN), "{text}");
        assert_eq!(is_accepted(&app, NEW_TOKEN), text.contains(NEW_TOKEN));
    }
}

#[test]
fn keeps_tokens_while_file_is_missing() {
    let app = TestEnvironment::new()
        .with_file("evocp.token", &format!("{OLD_TOKEN}\n{NEW_TOKEN}"))
        .start_server();
    assert_eq!(app.token, NEW_TOKEN);
    fs::remove_file(app.environment.get_path("evocp.token")).unwrap();
    for _ in 0..2 {
        assert!(!is_accepted(&app, "unknown-token"));
        assert!(is_accepted(&app, OLD_TOKEN) && is_accepted(&app, NEW_TOKEN));
    }
    let log = app.process.read_log();
    assert_eq!(log.matches("keeping the previous tokens").count(), 1);
}

#[test]
fn checks_health_at_address_from_flag() {
    // The variable names a port that does not respond, as the image's default would.
    let unresponsive = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let environment = TestEnvironment::new()
        .with_env("EVOCP_LISTEN", unresponsive.local_addr().unwrap())
        .with_env("EVOCP_ADDRESS_FILE", "evocp.address");
    let app = environment
        .clone()
        .with_args(&["--listen", "127.0.0.1:0"])
        .start_server();
    assert!(environment.run_command(&["healthcheck"]).status.success());
    app.process.send_signal("STOP");
    assert!(!environment.run_command(&["healthcheck"]).status.success());
}

fn build_settings(variables: &[(&str, &str)], detected_bytes: u64) -> Result<Settings, String> {
    let variables = variables
        .iter()
        .map(|(name, value)| (name.into(), value.into()));
    let builder = SettingsBuilder::new()
        .unwrap()
        .with_environment(variables)
        .unwrap();
    builder
        .with_memory(Some(detected_bytes))
        .build()
        .map_err(|error| error.to_string())
}

#[test]
fn applies_port_unless_listen_variable_is_set() {
    let (port, listen) = (("PORT", "9000"), ("EVOCP_LISTEN", "127.0.0.1:1"));
    let default = ("EVOCP_DEFAULT_LISTEN", "[::]:2");
    for (variables, expected) in [
        (&[port][..], "127.0.0.1:9000"),
        (&[("PORT", "")], "127.0.0.1:8080"),
        (&[listen, port], "127.0.0.1:1"),
        (&[default], "[::]:2"),
        (&[port, default], "[::]:9000"),
        (&[listen, default], "127.0.0.1:1"),
        (&[default, listen], "127.0.0.1:1"),
    ] {
        assert_eq!(
            build_settings(variables, u64::MAX >> 1)
                .unwrap()
                .listen
                .to_string(),
            expected
        );
    }
    assert!(
        build_settings(&[("PORT", "http")], 1 << 30)
            .unwrap_err()
            .contains("from PORT")
    );
}

#[test]
fn scales_only_default_limits_to_memory() {
    let get_limits = |variables, detected_bytes| {
        let limits = build_settings(variables, detected_bytes).unwrap().limits;
        [limits.upload_bytes, limits.prediction_bytes].map(|bytes| bytes.get() >> 20)
    };
    assert_eq!(get_limits(&[], 64 << 30), [256, 16]);
    assert_eq!(get_limits(&[], 1 << 30), [64, 16]);
    assert_eq!(
        get_limits(&[("EVOCP_LIMITS__MEMORY_BYTES", "536870912")], 64 << 30),
        [32, 8]
    );
    assert_eq!(
        get_limits(&[("EVOCP_LIMITS__UPLOAD_BYTES", "268435456")], 512 << 20),
        [256, 8]
    );
}

#[test]
fn detects_memory_from_resource_limit() {
    let directory = tempfile::tempdir().unwrap();
    let script = "ulimit -d 1048576; exec \"$0\" --listen 127.0.0.1:0";
    let mut command = std::process::Command::new("sh");
    command
        .args(["-c", script, env!("CARGO_BIN_EXE_evocp")])
        .env_clear()
        .current_dir(&directory);
    let log = ServerProcess::spawn(command).wait_for_log("listening on");
    assert!(
        log.contains("memory_bytes=1073741824 upload_bytes=67108864"),
        "{log}"
    );
}
