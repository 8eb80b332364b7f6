//! Hosted databases, idle replicas, and what platforms and the manifests set.

use std::thread::sleep;
use std::time::Duration;

use reqwest::{Method, Url};
use sqlx::{Connection, PgConnection};

use super::replicas::PostgresCluster;
use super::support::{fetch_multiplier, train_multiplier};
use super::tables::build_game_master;
use crate::harness::*;

fn start_idle_replica(environment: &TestEnvironment) -> TestApp {
    (environment.clone())
        .with_env("EVOCP_SERVER__DATABASE_POLL_SECONDS", 0.01)
        .with_env("EVOCP_SERVER__DATABASE_IDLE_SECONDS", 0.001)
        .with_env("EVOCP_LIMITS__OBSERVATION_DAYS", 1)
        .start_server()
}

/// Sends each probe and a scrape, and returns the version of the tables.
fn send_probes(app: &TestApp) -> String {
    for path in ["/metrics", "/v2/health/live", "/v2/health/ready"] {
        assert_eq!(app.send_get(path).status, 200);
    }
    as_str(&app.send_get("/health").assert_json(200)["tables_version"]).to_owned()
}

fn query_postgres(url: &str, query: &'static str) -> String {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut connection = PgConnection::connect(url).await.unwrap();
        let value = sqlx::query_scalar(query).fetch_one(&mut connection).await;
        connection.close().await.unwrap();
        value.unwrap()
    })
}

#[test]
fn refreshes_idle_replica_for_prediction_but_not_for_probes() {
    let environment = TestEnvironment::new();
    let replica = start_idle_replica(&environment);
    let original_version = send_probes(&replica);
    let writer = environment.start_server();
    train_multiplier(&writer, "activate=true", 3);
    let upload = writer.build_authorized_request(Method::PUT, "/tables");
    (upload.body(build_game_master(200)).send_request()).assert_json(200);
    for _ in 0..10 {
        assert_eq!(send_probes(&replica), original_version);
        sleep(Duration::from_millis(20));
    }

    assert_eq!(fetch_multiplier(&replica, "default"), 3);
    assert_ne!(send_probes(&replica), original_version);
    assert_eq!(send_probes(&replica), send_probes(&writer));
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn disconnects_while_idle_and_resumes_without_database() {
    let mut cluster = PostgresCluster::start_cluster();
    let url = cluster.read_line();
    let replica = start_idle_replica(&TestEnvironment::new().with_env("EVOCP_DATABASE_URL", &url));
    train_multiplier(&replica, "activate=true", 3);
    // Any query would keep a connection in the pool.
    let query = "SELECT COUNT(*)::text FROM pg_stat_activity
                 WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";
    poll_until(|| {
        send_probes(&replica);
        sleep(Duration::from_millis(200));
        (query_postgres(&url, query) == "0").then_some(())
    })
    .unwrap();

    cluster.run_pg_ctl("stop --mode=fast");
    assert_eq!(fetch_multiplier(&replica, "default"), 3);
    replica.process.wait_for_log("serving from memory");
    cluster.run_pg_ctl("restart");
    replica.process.wait_for_log("available again");
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn connects_with_urls_of_hosting_providers() {
    let mut cluster = PostgresCluster::start_cluster();
    let admin_url = cluster.read_line();
    let port = admin_url.parse::<Url>().unwrap().port().unwrap();
    let directory = query_postgres(&admin_url, "SHOW data_directory");
    let build_environment = |host: &str, query: &str| {
        let url = format!("postgresql://evocp:secret@{host}/postgres?port={port}&{query}");
        TestEnvironment::new().with_env("EVOCP_DATABASE_URL", url)
    };
    for (host, query) in [
        ("127.0.0.1", "sslmode=require&pgbouncer=true"),
        ("127.0.0.1", "sslmode=require&supa=base-pooler.x"),
        ("", &format!("host={directory}")),
    ] {
        train_multiplier(&build_environment(host, query).start_server(), "", 2);
    }
    // The variable stands in for a public authority. The certificate is for `localhost`.
    for (query, variable) in [
        ("sslmode=require&channel_binding=require", "PGSSLROOTCERT"),
        ("sslrootcert=system", "SSL_CERT_FILE"),
    ] {
        let error = build_environment("localhost", query).assert_startup_fails();
        assert!(error.contains("UnknownIssuer"), "{query}: {error}");
        let [matching, mismatched] = ["localhost", "127.0.0.1"].map(|host| {
            build_environment(host, query).with_env(variable, format!("{directory}/server.crt"))
        });
        train_multiplier(&matching.start_server(), "", 2);
        let error = mismatched.assert_startup_fails();
        assert!(error.contains("not valid for name"), "{query}: {error}");
    }
}

#[test]
fn uses_platform_database_unless_another_is_configured_or_exists() {
    let port = ("PORT", "0");
    for (variables, has_file, expected) in [
        (&[port][..], false, "platform.db"),
        (&[port], true, "evocp.db"),
        (&[], false, "evocp.db"),
        (
            &[port, ("EVOCP_DATABASE_URL", "sqlite://own.db")],
            false,
            "own.db",
        ),
    ] {
        let mut environment =
            TestEnvironment::new().with_env("DATABASE_URL", "sqlite://platform.db");
        for (name, value) in variables {
            environment = environment.with_env(name, value);
        }
        if has_file {
            environment = environment.with_file("evocp.db", "");
        }
        let log = environment.start_server().process.read_log();
        assert!(
            log.contains(&format!("database=sqlite://{expected}")),
            "{log}"
        );
        assert_eq!(
            environment.get_path("platform.db").exists(),
            expected == "platform.db"
        );
    }
}

#[test]
fn accepts_connections_during_shutdown_delay() {
    let mut app = TestEnvironment::new()
        .with_env("EVOCP_SERVER__SHUTDOWN_DELAY_SECONDS", 3)
        .start_server();
    app.process.send_signal("TERM");
    app.process.wait_for_log("delaying the shutdown");
    app.send_get("/health").assert_json(200);
    assert!(app.process.wait_for_exit().success());
}

#[test]
fn resolves_model_name_of_kserve_manifest() {
    let mut lines = include_str!("../../../deploy/kserve.yaml").lines();
    let name = lines
        .find_map(|line| line.strip_prefix("  name: "))
        .unwrap();
    let path = format!("/v2/models/{name}/ready");
    TestApp::start_default().send_get(&path).assert_json(200);
}

#[test]
fn copies_to_sqlite_path_with_special_characters() {
    let environment = TestEnvironment::new();
    let id = train_multiplier(&environment.start_server(), "", 2);
    std::fs::create_dir(environment.get_path("a%20b")).unwrap();
    for (url, path) in [
        ("sqlite://a%2520b/copy.db", "a%20b/copy.db"),
        ("sqlite://a%20b+c d#é.db", "a b+c d#é.db"),
        (r"sqlite://C:\data\copy.db", r"C:\data\copy.db"),
    ] {
        let output = environment.run_command(&["copy", "--to", url]);
        assert!(output.status.success(), "{output:?}");
        assert!(environment.get_path(path).exists(), "{path}");
        let copy = environment.clone().with_env("EVOCP_DATABASE_URL", url);
        assert_eq!(fetch_multiplier(&copy.start_server(), &id), 2);
    }
}
