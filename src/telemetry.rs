//! Logging and metrics.

use std::io::{self, IsTerminal};
use std::time::Duration;

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{BuildError, PrometheusBuilder, PrometheusHandle};
use parking_lot::Mutex;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use tracing_subscriber::util::TryInitError;

use crate::config::{LogFormat, LogSettings};
use crate::problem::{CODES, Code};

/// Histogram bounds in seconds, from a single prediction to a large training.
const DURATION_BUCKETS: [f64; 13] = [
    1e-5, 5e-5, 2.5e-4, 0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0,
];
const UPKEEP_INTERVAL: Duration = Duration::from_secs(1);
pub const REQUESTS: &str = "evocp_http_requests_total";
pub const REQUEST_DURATION: &str = "evocp_http_request_duration_seconds";
const ERRORS: &str = "evocp_errors_total";
const TRAININGS: &str = "evocp_trainings_total";
pub const OBSERVATIONS: &str = "evocp_observations_total";
pub const CONTRADICTED_EVOLUTIONS: &str = "evocp_contradicted_evolutions";
pub const DATABASE_UP: &str = "evocp_database_up";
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
    register_metrics();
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

/// Describes every metric, and creates the series whose first increase an alert must see.
fn register_metrics() {
    describe_counter!(REQUESTS, "Responses, by method, route and status.");
    describe_histogram!(
        REQUEST_DURATION,
        "Seconds from a request's headers to its response."
    );
    describe_counter!(ERRORS, "Problem responses, by code.");
    describe_counter!(PREDICTED_ROWS, "Rows predicted and rejected, by model.");
    describe_counter!(TRAININGS, "Trainings, by outcome.");
    describe_histogram!(
        "evocp_training_duration_seconds",
        "Seconds to read and fit."
    );
    describe_counter!("evocp_model_loads_total", "Models read from the database.");
    describe_counter!(
        OBSERVATIONS,
        "Observations, by the default model's outcome."
    );
    describe_gauge!(
        CONTRADICTED_EVOLUTIONS,
        "Evolutions that /drift reports as contradicted."
    );
    describe_gauge!(
        DATABASE_UP,
        "0 while the database is unreachable, otherwise 1."
    );
    for code in CODES {
        counter!(ERRORS, "code" => code.name).increment(0);
    }
    for model_id in ["game", "game-2016"] {
        count_predicted_rows(model_id, 0, 0);
    }
    for outcome in ["fitted", "refused"] {
        counter!(TRAININGS, "outcome" => outcome).increment(0);
    }
    for outcome in ["in_range", "out_of_range", "unpredicted"] {
        counter!(OBSERVATIONS, "outcome" => outcome).increment(0);
    }
    gauge!(CONTRADICTED_EVOLUTIONS).set(0);
    gauge!(DATABASE_UP).set(1);
}

pub fn count_error(code: Code) {
    counter!(ERRORS, "code" => code.get_entry().name).increment(1);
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
