//! URL parameters, TLS, and PgBouncer.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use evocp::store::{DatabaseUrl, Store, StoreError, UrlError, copy_database};
use futures_util::future::join_all;
use reqwest::Url;
use sqlx::{AnyConnection, Connection, query_scalar};
use tempfile::TempDir;

use crate::database::{TIMEOUT, TestDatabase, add_model, build_model};

#[test]
fn rejects_unknown_url_parameter() {
    let parse = |text: &str| text.parse::<DatabaseUrl>().err();
    let error = parse("postgres://db.invalid/evocp?ssl_mode=verify-full");
    assert_eq!(
        error,
        Some(UrlError::UnknownParameter("ssl_mode".to_owned()))
    );
    for url in [
        "postgres://db.invalid/evocp?sslmode=verifyfull",
        "sqlite://evocp.db?mod=rw",
    ] {
        assert!(
            matches!(parse(url), Some(UrlError::InvalidParameter(_))),
            "{url}"
        );
    }
    // The query is part of an unescaped password, which the error must not repeat.
    assert_eq!(
        parse("postgres://user:12?secret@db.invalid/evocp"),
        Some(UrlError::InvalidSyntax)
    );
    assert_eq!(
        parse("postgres://db.invalid/evocp?sslmode=require&options[search_path]=evocp"),
        None
    );
}

/// Needs a server certificate for `localhost` in `server.crt`, as `.ci/with-postgres.sh` creates.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs EVOCP_TEST_POSTGRES and openssl"]
async fn verifies_server_certificate() {
    let database = TestDatabase::create_postgres().await;
    let mut connection = AnyConnection::connect(database.url.as_str()).await.unwrap();
    let select = query_scalar("SELECT current_setting('data_directory') || '/server.crt'");
    let valid_root: String = select.fetch_one(&mut connection).await.unwrap();
    let directory = TempDir::new().unwrap();
    let wrong_root = directory.path().join("root.crt").display().to_string();
    let arguments = "req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=other -keyout root.key -out root.crt";
    let output = Command::new("openssl")
        .args(arguments.split(' '))
        .current_dir(&directory)
        .output();
    assert!(output.unwrap().status.success());

    let name_error = Some("not valid for name");
    for (host, mode, root, expected_error) in [
        ("localhost", "verify-full", &*valid_root, None),
        ("localhost", "require", &valid_root, None),
        ("127.0.0.1", "prefer", &valid_root, name_error),
        ("127.0.0.1", "require", &valid_root, name_error),
        ("127.0.0.1", "verify-ca", &valid_root, name_error),
        ("127.0.0.1", "verify-full", &valid_root, name_error),
        (
            "localhost",
            "verify-full",
            &wrong_root,
            Some("UnknownIssuer"),
        ),
        ("localhost", "require", &wrong_root, Some("UnknownIssuer")),
        ("localhost", "require", "absent.crt", Some("absent.crt")),
    ] {
        let mut url = database.url.clone();
        url.set_host(Some(host)).unwrap();
        url.set_query(Some(&format!("sslmode={mode}&sslrootcert={root}")));
        let parsed = url.as_str().parse().unwrap();
        // If it retried until its own timeout, the outer one would expire.
        let result = tokio::time::timeout(TIMEOUT, Store::open(&parsed, 10 * TIMEOUT)).await;
        match (result.unwrap(), expected_error) {
            (Ok(store), None) => store.close().await,
            (Err(error), Some(expected)) => {
                assert!(error.to_string().contains(expected), "{url}: {error}")
            }
            (result, _) => panic!("{url}: {:?}", result.err()),
        }
    }
}

/// PgBouncer in transaction mode, which hands out its two server connections in turn.
struct PgBouncer {
    process: Child,
    url: Url,
    _directory: TempDir,
}

impl PgBouncer {
    fn start_process(database: &TestDatabase, settings: &str) -> Self {
        let (server, directory) = (&database.url, TempDir::new().unwrap());
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let config = format!(
            "[databases]\n* = host={} port={} user={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\n\
             default_pool_size = 2\nserver_round_robin = 1\n{settings}\n",
            server.host().unwrap(),
            server.port().unwrap_or(5432),
            server.username(),
            address.port()
        );
        let path = directory.path().join("pgbouncer.ini");
        std::fs::write(&path, config).unwrap();
        // It does not run as root.
        let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
        let mut command = Command::new("/usr/sbin/pgbouncer");
        command
            .args(is_root.then_some("--user=nobody"))
            .arg(path)
            .stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        while TcpStream::connect(address).is_err() {
            assert_eq!(process.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(10));
        }
        let url = format!(
            "postgres://{}@{address}{}",
            server.username(),
            server.path()
        );
        Self {
            process,
            url: url.parse().unwrap(),
            _directory: directory,
        }
    }

    fn parse_url(&self) -> DatabaseUrl {
        self.url.as_str().parse().unwrap()
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs EVOCP_TEST_POSTGRES and pgbouncer"]
async fn works_through_pgbouncer_in_transaction_mode() {
    let database = TestDatabase::create_postgres().await;
    let result = Store::open(
        &PgBouncer::start_process(&database, "").parse_url(),
        TIMEOUT,
    )
    .await;
    assert!(
        matches!(result, Err(StoreError::RejectedStartupParameter)),
        "{:?}",
        result.err()
    );

    let pooler =
        PgBouncer::start_process(&database, "ignore_startup_parameters = extra_float_digits");
    let run_replica = async |replica: u32| {
        let store = Store::open(&pooler.parse_url(), TIMEOUT).await.unwrap();
        for id in (0..5).map(|index| format!("{replica}-{index}")) {
            let before = store.read_changes(None, 0).await.unwrap().revision;
            add_model(&store, &id).await;
            assert!(
                !store
                    .read_changes(Some(before), 0)
                    .await
                    .unwrap()
                    .added_models
                    .is_empty()
            );
            assert_eq!(store.read_model(&id).await.unwrap(), build_model(&id));
        }
        store.delete_model(&format!("{replica}-0")).await.unwrap();
    };
    join_all((0..6).map(run_replica)).await;
    let backup = TestDatabase::create_sqlite();
    let summary = copy_database(&pooler.parse_url(), &backup.parse_url(), TIMEOUT).await;
    assert_eq!(summary.unwrap().model_count, 24);

    let mut connection = AnyConnection::connect(database.url.as_str()).await.unwrap();
    let sql = "SELECT COUNT(*) FROM pg_locks JOIN pg_database ON oid = database
               WHERE locktype = 'advisory' AND datname = current_database()";
    let lock_count: i64 = query_scalar(sql).fetch_one(&mut connection).await.unwrap();
    assert_eq!(lock_count, 0);
}

#[test]
fn accepts_libpq_parameters_that_require_nothing() {
    let parse = |query| {
        format!("postgres://db.invalid/evocp?{query}")
            .parse::<DatabaseUrl>()
            .err()
    };
    assert_eq!(
        parse("connect_timeout=5&channel_binding=prefer&target_session_attrs=read-write"),
        None
    );
    for query in [
        "channel_binding=required",
        "gssencmode=require",
        "target_session_attrs=standby",
    ] {
        assert!(
            matches!(parse(query), Some(UrlError::UnsupportedValue { .. })),
            "{query}"
        );
    }
}
