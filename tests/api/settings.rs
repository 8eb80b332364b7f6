//! The command line and the sources of settings.

use crate::harness::*;

#[test]
fn prints_help_and_version_with_invalid_settings() {
    let environment = TestEnvironment::new().with_env("EVOCP_LISTEN", "nowhere");
    let get_stdout = |flag| String::from_utf8(environment.run_command(&[flag]).stdout).unwrap();
    assert!(get_stdout("--help").contains("healthcheck"));
    assert_eq!(
        get_stdout("--version").trim(),
        concat!("evocp ", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn applies_flag_over_variable_over_file_over_default() {
    let default = TestEnvironment::new();
    let file = default
        .clone()
        .with_config("database_url = 'sqlite://file.db'");
    let variable = file
        .clone()
        .with_env("EVOCP_DATABASE_URL", "sqlite://variable.db");
    let flag = variable
        .clone()
        .with_args(&["--database-url", "sqlite://flag.db"]);
    for (environment, database) in [
        (default, "evocp.db"),
        (file, "file.db"),
        (variable, "variable.db"),
        (flag, "flag.db"),
    ] {
        assert!(!environment.get_path(database).exists());
        environment.start_server();
        assert!(environment.get_path(database).exists(), "{database}");
    }
}

#[test]
fn rejects_invalid_variable_by_name() {
    for (name, value) in [
        ("EVOCP_LISTN", "127.0.0.1:0"),
        ("EVOCP_LISTEN", "8080"),
        ("EVOCP_LIMITS", "1"),
        ("EVOCP_LIMITS__UPLOAD", "1"),
        ("EVOCP_LIMITS__UPLOAD_BYTES", "0"),
        ("EVOCP_LIMITS__UPLOAD_BYTES", "lots"),
        ("EVOCP_LIMIT__UPLOAD_BYTES", "1"),
        ("EVOCP_SERVER__IDLE_SECONDS", "-1"),
        ("EVOCP_LOG__LEVEL", "loud"),
        ("EVOCP_CORS_ORIGINS", "['https://app.example/']"),
        ("EVOCP_DATABASE_URL", "mysql://localhost/evocp"),
        ("EVOCP_DATABASE_URL", "sqlite::memory:"),
    ] {
        let message = TestEnvironment::new()
            .with_env(name, value)
            .assert_startup_fails();
        assert!(message.contains(name), "{name}={value}: {message}");
    }
}

#[test]
fn rejects_invalid_file_or_flag_by_name() {
    for (environment, expected) in [
        (
            TestEnvironment::new().with_config("[limits]\nmodles = 3"),
            &["limits.modles", "evocp.toml"][..],
        ),
        (
            TestEnvironment::new().with_config("# fine\nlisten = "),
            &["evocp.toml", "line 2"],
        ),
        (
            TestEnvironment::new().with_args(&["--config", "absent.toml"]),
            &["absent.toml"],
        ),
        (
            TestEnvironment::new().with_args(&["--log-format", "xml"]),
            &["--log-format"],
        ),
        (
            TestEnvironment::new().with_env("EVOCP_DATABASE_URL", "sqlite://absent/x.db"),
            &["absent/x.db"],
        ),
    ] {
        let message = environment.assert_startup_fails();
        assert!(
            expected.iter().all(|value| message.contains(value)),
            "{message}"
        );
    }
}

#[test]
fn ignores_kubernetes_service_variables() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_PORT", "tcp://127.0.0.1:8080")
        .with_env("EVOCP_PORT_8080_TCP_PROTO", "tcp")
        .with_env("EVOCP_DB_PORT_5432_TCP", "tcp://127.0.0.1:5432")
        .with_env("EVOCP_DB_SERVICE_HOST", "127.0.0.1")
        .with_env("EVOCP_SERVICE_HOST", "127.0.0.1")
        .start_server();
    assert_eq!(app.send_get("/health").assert_json(200)["status"], "ok");
}

#[test]
fn fails_to_start_on_address_in_use() {
    let first = TestApp::start_default();
    let message = TestEnvironment::new()
        .with_env("EVOCP_LISTEN", first.address)
        .assert_startup_fails();
    assert!(message.contains(&first.address.to_string()), "{message}");
}

#[test]
fn omits_secrets_from_startup_errors() {
    // Accepts connections and never responds.
    let unresponsive = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = unresponsive.local_addr().unwrap();
    let database = |url: String| {
        TestEnvironment::new()
            .with_env("EVOCP_DATABASE_URL", url)
            .with_env("EVOCP_LIMITS__DATABASE_SECONDS", 0.1)
            .with_env("EVOCP_LOG__LEVEL", "trace")
    };
    for environment in [
        database(format!(
            "postgres://me:7654321@{address}/evocp?sslpassword=7654321"
        )),
        database(format!("postgress://me:7654321@{address}/evocp")),
        TestEnvironment::new().with_env("EVOCP_TOKEN", "7654321"),
        TestEnvironment::new().with_env("EVOCP_TOKN", "7654321"),
        TestEnvironment::new().with_config("token = 76543210123456"),
        TestEnvironment::new().with_config("token = \"76543210123456"),
    ] {
        let message = environment.assert_startup_fails();
        assert!(
            message.contains("evocp: ") && !message.contains("7654321"),
            "{message}"
        );
    }
}
