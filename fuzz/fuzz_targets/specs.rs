//! Trains with any spec. Rows after its first line replace the simulated ones.

#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;

use evocp::config::Presets;
use evocp::service::context::ServiceContext;
use evocp::service::train::{TrainingRequest, train_model};
use evocp_fuzz::{SETTINGS, stream_csv};

const SAMPLE: &str = include_str!("../../data/simulated-sample.csv");

static CONTEXT: LazyLock<ServiceContext> =
    LazyLock::new(|| ServiceContext::new(&SETTINGS).unwrap());
static PRESETS: LazyLock<Presets> = LazyLock::new(|| {
    Presets::new(SETTINGS.presets.clone(), SETTINGS.limits.to_fit_limits()).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (spec, rows) = text.split_once('\n').unwrap_or((text, ""));
    let Ok(spec) = serde_json::from_str(spec) else {
        return;
    };
    let file: String = match rows {
        "" => SAMPLE.split_inclusive('\n').take(13).collect(),
        rows => rows.to_owned(),
    };
    let stream_rows = || stream_csv(file.as_bytes(), usize::MAX);
    let request = TrainingRequest {
        data: stream_rows(),
        is_stored: false,
        test: Some(stream_rows()),
        spec,
        default_predictor: None,
    };
    _ = train_model(&CONTEXT, &PRESETS, request, &AtomicBool::new(false));
});
