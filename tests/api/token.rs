//! The sources of bearer tokens, and the commands that edit the token file.

use std::{fs, thread};

use reqwest::Method;
use serde_json::Value;

use crate::harness::*;

/// Returns 409 for an admin token, because a built-in model cannot be deleted.
fn get_deletion_status(app: &TestApp, secret: &str) -> u16 {
    let request = app.build_anonymous_request(Method::DELETE, "/models/game");
    request.bearer_auth(secret).send_request().status
}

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

#[test]
fn skips_comments_and_invalid_lines_without_logging_secrets() {
    let invalid_lines = [
        "SECRET",
        "SECRET-number-1 app observer",
        "SECRET-number-2 app observe, train",
        "SECRET-number-3 app observe train",
        "SECRET-number-4 observe,train",
        "SECRET-number-5 # comment",
        "name-before-secret SECRET-000000000000000000000000000000000000",
    ];
    let text = format!(
        "{}\n  #production-token\n\n\tSECRET-of-admin\tadmin\r\nSECRET-of-job job observe,train",
        invalid_lines.join("\n")
    );
    let app = TestEnvironment::new()
        .with_file("evocp.token", &text)
        .start_server();
    assert_eq!(app.token, "SECRET-of-admin");
    assert_eq!(get_deletion_status(&app, "SECRET-of-admin"), 409);
    assert_eq!(get_deletion_status(&app, "SECRET-of-job"), 403);
    for secret in text
        .split_whitespace()
        .filter(|word| !word.starts_with("SECRET-of-"))
    {
        assert_eq!(get_deletion_status(&app, secret), 401, "{secret}");
    }
    let log = app.process.read_log();
    assert_eq!(log.matches("skipping line").count(), invalid_lines.len());
    assert!(
        log.contains("skipping line 7 ") && !log.contains("SECRET"),
        "{log}"
    );
}

#[test]
fn logs_name_of_token_for_each_protected_request() {
    let app = TestEnvironment::new()
        .with_args(&["--log-format", "json"])
        .start_server();
    for scope in ["admin", "train"] {
        let secret = app.environment.add_token(&format!("{scope}-job"), scope);
        let request = app.build_anonymous_request(Method::POST, "/models/game-2016/activate");
        request.bearer_auth(secret).send_request();
    }
    app.send_post("/models/game/activate", "");
    let log = app.process.wait_for_log("/models/game/activate");
    let lines = log
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let requests: Vec<_> = lines
        .filter(|line| line["path"].is_string())
        .map(|line| format!("{} {}", as_str(&line["token"]), line["status"]))
        .collect();
    assert_eq!(requests, ["admin-job 200", "train-job 403", "line-1 200"]);
}

#[cfg(unix)]
#[test]
fn adds_and_removes_token_keeping_other_lines_permissions_and_symlink() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let original = "# comment\ninvalid\n\nthe-admin-token";
    let environment = TestEnvironment::new().with_file("target", original);
    let target = environment.get_path("target");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, environment.get_path("evocp.token")).unwrap();
    let app = environment.start_server();

    let secret = environment.add_token("job", "observe,train");
    let expected = format!("{original}\n{secret} job observe,train\n");
    assert_eq!(fs::read_to_string(&target).unwrap(), expected);
    assert_eq!(get_deletion_status(&app, &secret), 403);
    assert_eq!(
        environment.run_command(&["token"]).stdout,
        b"the-admin-token\n"
    );

    assert!(
        environment
            .run_command(&["token", "remove", "job"])
            .status
            .success()
    );
    assert_eq!(
        fs::read_to_string(&target).unwrap(),
        format!("{original}\n")
    );
    assert!(poll_until(|| (get_deletion_status(&app, &secret) == 401).then_some(())).is_some());
    assert_eq!(
        target.metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[cfg(unix)]
#[test]
fn keeps_all_concurrently_added_tokens() {
    let environment = &TestEnvironment::new();
    let secrets = thread::scope(|scope| {
        ["a", "b", "c", "d", "e", "f"]
            .map(|name| scope.spawn(|| environment.add_token(name, "observe")))
            .map(|command| command.join().unwrap())
    });
    let text = fs::read_to_string(environment.get_path("evocp.token")).unwrap();
    assert!(secrets.iter().all(|secret| text.contains(secret)), "{text}");
}

#[test]
fn rejects_invalid_edit_without_changing_file() {
    let original = "the-observe-token app observe\n";
    let file = TestEnvironment::new().with_file("evocp.token", original);
    let setting = file.clone().with_env("EVOCP_TOKEN", "the-admin-token");
    for (environment, arguments, expected) in [
        (&file, &["token", "add", "app"][..], "already named `app`"),
        (&file, &["token", "add", "two words"], "name must be"),
        (&file, &["token", "add", ""], "name must be"),
        (
            &file,
            &["token", "add", "job", "--scope", "root"],
            "observe, train, admin",
        ),
        (
            &file,
            &["token", "add", "job", "--scope", ""],
            "observe, train, admin",
        ),
        (&file, &["token", "remove", "job"], "no token has this name"),
        (&file, &["token"], "no admin token"),
        (&setting, &["token", "remove", "app"], "EVOCP_TOKEN"),
    ] {
        let output = environment.run_command(arguments);
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && error.contains(expected),
            "{arguments:?}: {error}"
        );
    }
    assert_eq!(
        fs::read_to_string(file.get_path("evocp.token")).unwrap(),
        original
    );
}

#[test]
fn reads_token_after_bom_and_skips_token_named_as_scope() {
    let contents = "\u{feff}first-admin-secret ops\r\nsecond-secret-1 observe\r\n";
    let environment = TestEnvironment::new().with_file("evocp.token", contents);
    let app = environment.start_server();
    assert_eq!(get_deletion_status(&app, "first-admin-secret"), 409);
    assert_eq!(get_deletion_status(&app, "second-secret-1"), 401);
}
