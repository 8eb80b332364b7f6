//! Logging and metrics.

use std::io::{self, IsTerminal};
use std::time::Duration;

use metrics::{counter, describe_counter};
use metrics_exporter_prometheus::{BuildError, PrometheusBuilder, PrometheusHandle};
use parking_lot::Mutex;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use tracing_subscriber::util::TryInitError;

use crate::config::{LogFormat, LogSettings};

/// Histogram bounds in seconds, from a single prediction to a large training.
const DURATION_BUCKETS: [f64; 13] = [
    1e-5, 5e-5, 2.5e-4, 0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0,
];
const UPKEEP_INTERVAL: Duration = Duration::from_secs(1);
const PREDICTED_ROWS: &str = "evocp_predicted_rows_total";
/// Models that are first used after this many share the label `other`.
const MAX_MODEL_LABELS: usize = 100;

static MODEL_LABELS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Sends logs, and panics, to standard error. Fails if called twice.
pub fn init_logging(settings: LogSettings) -> Result<(), TryInitError> {
    // Libraries log only errors: at lower levels, the database drivers log parts of their URL.
    let filter = Targets::new()
        .with_default(Level::ERROR)
        .with_target(env!("CARGO_CRATE_NAME"), settings.level);
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false);
    let layer = match settings.format {
        LogFormat::Text if io::stderr().is_terminal() => layer.boxed(),
        LogFormat::Text => layer.with_ansi(false).boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry()
        .with(layer)
        .with(filter)
        .try_init()?;
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}

/// Installs the metrics recorder, and spawns its upkeep task. Fails if called twice.
pub fn init_metrics() -> Result<PrometheusHandle, BuildError> {
    let handle = PrometheusBuilder::new()
        .set_buckets(&DURATION_BUCKETS)?
        .install_recorder()?;
    describe_counter!(PREDICTED_ROWS, "Rows predicted and rejected, by model.");
    for model_id in ["game", "game-2016"] {
        count_predicted_rows(model_id, 0, 0);
    }
    for outcome in ["fitted", "refused"] {
        counter!("evocp_trainings_total", "outcome" => outcome).increment(0);
    }
    let upkeep = handle.clone();
    // Histograms retain every sample until upkeep or a scrape.
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP_INTERVAL).await;
            upkeep.run_upkeep();
        }
    });
    Ok(handle)
}

/// Adds to `evocp_predicted_rows_total`. `model_id` must be that of an existing model.
pub fn count_predicted_rows(model_id: &str, predicted_count: u64, rejected_count: u64) {
    let label = assign_model_label(model_id);
    for (outcome, count) in [("predicted", predicted_count), ("rejected", rejected_count)] {
        counter!(PREDICTED_ROWS, "model" => label.to_owned(), "outcome" => outcome)
            .increment(count);
    }
}

fn assign_model_label(model_id: &str) -> &str {
    let mut labels = MODEL_LABELS.lock();
    if !labels.iter().any(|label| label == model_id) {
        if labels.len() == MAX_MODEL_LABELS {
            return "other";
        }
        labels.push(model_id.to_owned());
    }
    model_id
}
