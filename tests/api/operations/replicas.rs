//! Two processes on one database.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::scope;
use std::time::Instant;

use super::support::{
    fetch_multiplier, list_fits, post_multiplier_training, predict_pidgey, train_multiplier,
};
use crate::harness::{TestApp, TestEnvironment, poll_until};

#[test]
fn synchronizes_two_processes_on_one_sqlite_file() {
    let [first, second] = start_replicas(&TestEnvironment::new());
    assert_replicas_agree(&first, &second);
}

#[test]
#[ignore = "needs PostgreSQL's server programs"]
fn synchronizes_two_replicas_across_postgresql_restart() {
    let mut cluster = PostgresCluster::start_cluster();
    let environment = TestEnvironment::new().with_env("EVOCP_DATABASE_URL", cluster.read_line());
    let [first, second] = start_replicas(&environment);
    assert_replicas_agree(&first, &second);

    for stop in ["stop --mode=fast", "stop --mode=immediate"] {
        let id = train_multiplier(&first, "activate=true", 7);
        wait_for_sync(&second, &first, "an activation");
        cluster.run_pg_ctl(stop);
        scope(|scope| {
            scope.spawn(|| {
                post_multiplier_training(&first, "", 8).assert_problem(503, "database_unavailable")
            });
            scope.spawn(|| {
                second
                    .send_get("/models/default")
                    .assert_problem(503, "database_unavailable")
            });
            // Another replica may have stored it, so a 404 could be wrong.
            predict_pidgey(&second, "unheard-of").assert_problem(503, "database_unavailable");
        });
        for app in [&first, &second] {
            poll_until(|| app.send_get("/metrics").text.find("evocp_database_up 0")).unwrap();
            app.send_get("/health").assert_json(200);
            assert_eq!(fetch_multiplier(app, "default"), 7);
        }

        cluster.run_pg_ctl("restart");
        train_multiplier(&second, "activate=true", 9);
        assert_eq!(second.send_delete(&format!("/models/{id}")).status, 204);
        wait_for_sync(&first, &second, "a change after the restart");
        assert_eq!(fetch_multiplier(&first, "default"), 9);
        poll_until(|| first.send_get("/metrics").text.find("evocp_database_up 1")).unwrap();
    }
}

/// Starts both concurrently, on a database without tables.
pub fn start_replicas(environment: &TestEnvironment) -> [TestApp; 2] {
    scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| environment.start_server()))
            .map(|item| item.join().unwrap())
    })
}

fn assert_replicas_agree(first: &TestApp, second: &TestApp) {
    let id = train_multiplier(first, "", 2);
    assert_eq!(
        fetch_multiplier(second, &id),
        2,
        "a new id is found at once"
    );
    second
        .send_post(&format!("/models/{id}/activate"), "")
        .assert_json(200);
    first
        .send_delete(&format!("/models/{id}"))
        .assert_problem(409, "model_is_default");
    assert_eq!(fetch_multiplier(first, "default"), 2);

    scope(|scope| {
        for app in [first, second] {
            scope.spawn(|| {
                (3..13)
                    .for_each(|multiplier| _ = train_multiplier(app, "activate=true", multiplier))
            });
        }
    });
    assert_eq!(first.send_delete(&format!("/models/{id}")).status, 204);
    wait_for_sync(second, first, "a deletion");
    predict_pidgey(second, &id).assert_problem(404, "model_not_found");
    let models = list_fits(second);
    assert_eq!(models.len(), 20);
    assert_eq!(models[0]["is_default"], true);
}

/// Listing does not query the database, so this waits for the follower's own polling.
fn wait_for_sync(follower: &TestApp, leader: &TestApp, change: &str) {
    let (start_time, expected) = (Instant::now(), list_fits(leader));
    poll_until(|| (list_fits(follower) == expected).then_some(())).expect(change);
    println!("{change} was seen after {:.2?}", start_time.elapsed());
}

/// A dedicated cluster, since the test stops it.
pub struct PostgresCluster {
    script: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl PostgresCluster {
    /// Its first line is its URL.
    pub fn start_cluster() -> Self {
        let script = r#"echo "$EVOCP_TEST_POSTGRES"
            while read -ra words; do control "${words[@]}" >&2; echo $?; done"#;
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/with-postgres.sh"))
            .args(["bash", "-c", script])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(script.stdout.take().unwrap()).lines();
        Self { script, output }
    }

    pub fn read_line(&mut self) -> String {
        self.output.next().expect("a running cluster").unwrap()
    }

    pub fn run_pg_ctl(&mut self, arguments: &str) {
        writeln!(self.script.stdin.as_ref().unwrap(), "{arguments}").unwrap();
        assert_eq!(self.read_line(), "0", "pg_ctl {arguments}");
    }
}

impl Drop for PostgresCluster {
    /// Waiting closes the script's input, on which it removes the cluster.
    fn drop(&mut self) {
        self.script.wait().unwrap();
    }
}
