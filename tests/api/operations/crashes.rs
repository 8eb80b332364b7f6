//! SIGKILL during trainings and deletions.

use std::collections::BTreeSet;
use std::thread::{scope, sleep};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reqwest::Method;
use reqwest::blocking::RequestBuilder;

use super::support::{
    build_multiplier_csv, fetch_multiplier, list_fits, query_sqlite, read_test_parameter,
};
use crate::harness::{TestApp, as_str};

const MAX_MODEL_COUNT: usize = 3;

/// A client that trains models named by its prefix and a sequence number, and deletes its oldest.
#[derive(Default)]
struct Writer {
    prefix: &'static str,
    should_activate: bool,
    sequence_number: u64,
    /// The models that the server has acknowledged.
    stored: BTreeSet<u64>,
    /// The model whose training or deletion got no response, and may or may not be committed.
    pending: Option<u64>,
    acknowledged: u64,
    unacknowledged_count: u64,
}

impl Writer {
    fn write_until_killed(&mut self, app: &TestApp) -> Option<()> {
        let Self {
            prefix,
            should_activate,
            ..
        } = *self;
        loop {
            if self.stored.len() > MAX_MODEL_COUNT {
                let oldest = *self.stored.first()?;
                let request = app
                    .build_authorized_request(Method::DELETE, &format!("/models/{prefix}{oldest}"));
                self.send_write(oldest, request, 204)?;
                self.stored.remove(&oldest);
            } else {
                self.sequence_number += 1;
                let number = self.sequence_number;
                let path = format!(
                    "/train?preset=species&name={prefix}{number}&activate={should_activate}"
                );
                self.send_write(
                    number,
                    app.build_authorized_request(Method::POST, &path)
                        .body(build_multiplier_csv(number)),
                    201,
                )?;
                self.stored.insert(number);
            }
        }
    }

    fn send_write(&mut self, number: u64, request: RequestBuilder, status: u16) -> Option<()> {
        self.pending = Some(number);
        assert_eq!(request.send().ok()?.status(), status);
        self.pending = None;
        self.acknowledged += 1;
        Some(())
    }

    fn verify_models(&mut self, app: &TestApp) {
        let parse_number = |name: String| name.strip_prefix(self.prefix)?.parse().ok();
        let names = list_fits(app)
            .into_iter()
            .map(|model| as_str(&model["name"]).to_owned());
        let actual: BTreeSet<u64> = names.filter_map(parse_number).collect();
        for &mismatch in actual.symmetric_difference(&self.stored) {
            assert_eq!(
                Some(mismatch),
                self.pending,
                "{actual:?} for {:?}",
                self.stored
            );
            self.unacknowledged_count += 1;
        }
        for &number in &actual {
            let name = format!("{}{number}", self.prefix);
            assert_eq!(fetch_multiplier(app, &name), number);
            assert_eq!(
                app.send_get(&format!("/models/{name}")).assert_json(200)["rows"]["used"],
                20
            );
        }
        if self.should_activate
            && let Some(&newest) = actual.last()
        {
            assert_eq!(fetch_multiplier(app, "default"), newest);
        }
        self.stored = actual;
    }
}

#[test]
fn keeps_acknowledged_writes_whole_after_sigkill() {
    let round_count = read_test_parameter("EVOCP_TEST_KILL_ROUNDS", 4);
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    let mut writers =
        [("live-", true), ("spare-", false)].map(|(prefix, should_activate)| Writer {
            prefix,
            should_activate,
            ..Writer::default()
        });
    let mut app = TestApp::start_default();
    for _ in 0..round_count {
        scope(|scope| {
            for writer in &mut writers {
                scope.spawn(|| writer.write_until_killed(&app));
            }
            app.process.wait_for_log("stored a model");
            sleep(Duration::from_micros(rng.random_range(0..100_000)));
            app.process.send_signal("KILL");
        });
        app = app.restart_server();
        writers
            .iter_mut()
            .for_each(|writer| writer.verify_models(&app));
    }
    let database = app.environment.get_path("evocp.db");
    assert_eq!(query_sqlite(&database, "PRAGMA integrity_check"), ["ok"]);
    assert_eq!(
        query_sqlite(&database, "SELECT id FROM reports").len(),
        list_fits(&app).len()
    );
    for Writer {
        prefix,
        acknowledged,
        unacknowledged_count,
        ..
    } in writers
    {
        println!(
            "{round_count} kills, {prefix}*: {acknowledged} writes acknowledged, {unacknowledged_count} committed without a response"
        );
    }
}
