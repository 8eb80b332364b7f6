//! Predictions while models are trained, activated and deleted.

use std::collections::BTreeMap;
use std::thread::{ScopedJoinHandle, scope};

use serde_json::Value;

use super::support::{PIDGEY_REQUEST, build_multiplier_csv, read_memory_mib, read_test_parameter};
use crate::harness::{TestApp, TestEnvironment, as_str};

/// Size of the padding in each model and each batch, so that leaking either shows in a short run.
const PADDING_BYTES: usize = 500_000;
const MAX_GROWTH_MIB: u64 = 6;

/// Model id → multiplier.
type Multipliers = BTreeMap<String, u64>;

#[test]
fn predicts_consistently_in_constant_memory_while_models_change() {
    let cycle_count = read_test_parameter("EVOCP_TEST_SOAK_CYCLES", 40);
    // Freed pages are returned at once, so that resident memory reflects live allocations.
    let environment = TestEnvironment::new().with_env("MIMALLOC_PURGE_DELAY", 0);
    let app = &environment.start_server();
    let batch = format!(
        "[{}{}]",
        [PIDGEY_REQUEST; 100].join(","),
        " ".repeat(PADDING_BYTES)
    );
    let mut previous_id = train_padded_model(app, 2);
    let mut expected = Multipliers::from([(previous_id.clone(), 2)]);
    let (mut observed, mut memory_samples) = (Vec::new(), Vec::new());
    for multiplier in 3..3 + cycle_count {
        let id = scope(|scope| {
            let writer = scope.spawn(|| replace_model(app, &previous_id, multiplier));
            observed.extend(predict_until_finished(app, &writer, &batch));
            writer.join().unwrap()
        });
        expected.insert(id.clone(), multiplier);
        previous_id = id;
        memory_samples.push(read_memory_mib(app, "VmRSS"));
    }
    assert!(
        observed
            .iter()
            .all(|(id, multiplier)| expected[id] == *multiplier)
    );

    // The first quarter is warm-up. Minimums ignore memory that the allocator has yet to release.
    let quarters = memory_samples.chunks(memory_samples.len().div_ceil(4));
    let minimums: Vec<_> = quarters
        .map(|samples| *samples.iter().min().unwrap())
        .collect();
    println!("minimum resident MiB in each quarter of {cycle_count} cycles: {minimums:?}");
    assert!(minimums[3] <= minimums[1] + MAX_GROWTH_MIB, "{minimums:?}");
}

/// Trains and activates a model with long group names, and returns its id.
fn train_padded_model(app: &TestApp, multiplier: u64) -> String {
    let padding = (0..PADDING_BYTES / 1000).map(|index| format!("{index:x<1000},100,200\n"));
    let rows = build_multiplier_csv(multiplier) + &padding.collect::<String>();
    let model = app.train_model("preset=species&name=soak&activate=true", rows);
    as_str(&model["id"]).to_owned()
}

fn replace_model(app: &TestApp, previous_id: &str, multiplier: u64) -> String {
    let id = train_padded_model(app, multiplier);
    assert_eq!(
        app.send_delete(&format!("/models/{previous_id}")).status,
        204
    );
    id
}

/// Returns the model id and the multiplier of each response. All rows of a batch must agree on both.
fn predict_until_finished<T>(
    app: &TestApp,
    writer: &ScopedJoinHandle<T>,
    batch: &str,
) -> Vec<(String, u64)> {
    let mut observed = Vec::new();
    while observed.is_empty() || !writer.is_finished() {
        for (query, body) in [
            ("", PIDGEY_REQUEST),
            ("model=soak", PIDGEY_REQUEST),
            ("", batch),
        ] {
            let predictions = match app.post_prediction(query, body).assert_json(200) {
                Value::Array(predictions) => predictions,
                prediction => vec![prediction],
            };
            let mut results = predictions.iter().map(|prediction| {
                let multiplier = prediction["predicted_cp"].as_u64().unwrap() / 100;
                (as_str(&prediction["model"]).to_owned(), multiplier)
            });
            let first = results.next().unwrap();
            assert!(results.all(|result| result == first));
            observed.push(first);
        }
    }
    observed
}
