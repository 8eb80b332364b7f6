//! The sources of the bearer token.

use std::{fs, thread};

use crate::harness::*;

#[test]
fn generates_persistent_token_without_logging_it() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LOG__LEVEL", "trace")
        .start_server();
    let token = fs::read_to_string(app.environment.get_path("evocp.token")).unwrap();
    assert_eq!(token.trim(), app.token);
    assert!(app.token.len() >= 32);
    assert_ne!(app.token, TestApp::start_default().token);

    app.send_get("/health");
    let log = app.process.read_log();
    assert!(
        log.contains("evocp.token") && !log.contains(&app.token),
        "{log}"
    );
    assert_eq!(app.restart_server().token, token.trim());
}

#[cfg(unix)]
#[test]
fn creates_token_file_with_mode_600() {
    use std::os::unix::fs::PermissionsExt;

    let app = TestApp::start_default();
    let permissions = fs::metadata(app.environment.get_path("evocp.token"))
        .unwrap()
        .permissions();
    assert_eq!(permissions.mode() & 0o777, 0o600);
}

#[test]
fn uses_configured_token_without_creating_file() {
    for (environment, token) in [
        (
            TestEnvironment::new().with_env("EVOCP_TOKEN", "1234567890123456"),
            "1234567890123456",
        ),
        (
            TestEnvironment::new()
                .with_file("mine", "from-a-secret\r\n")
                .with_env("EVOCP_TOKEN_FILE", "mine"),
            "from-a-secret",
        ),
    ] {
        assert_eq!(environment.start_server().token, token);
        assert!(!environment.get_path("evocp.token").exists());
    }
}

#[test]
fn rejects_empty_or_short_token() {
    for token in ["", "short", "                "] {
        assert!(
            TestEnvironment::new()
                .with_env("EVOCP_TOKEN", token)
                .assert_startup_fails()
                .contains("EVOCP_TOKEN")
        );
        assert!(
            TestEnvironment::new()
                .with_file("evocp.token", token)
                .assert_startup_fails()
                .contains("evocp.token")
        );
    }
}

#[test]
fn shares_token_between_concurrent_first_starts() {
    let environment = TestEnvironment::new();
    let apps = thread::scope(|scope| {
        [(); 6]
            .map(|()| scope.spawn(|| environment.start_server()))
            .map(|start| start.join().unwrap())
    });
    for app in &apps {
        assert_eq!(app.token, apps[0].token);
        assert_eq!(app.send_get("/health").status, 200);
    }
}
