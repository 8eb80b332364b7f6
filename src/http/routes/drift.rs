//! `GET /drift`, and the gauge that follows it.

use std::num::NonZeroU16;
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use tokio::time::{Instant, sleep};
use utoipa::IntoParams;

use crate::http::extract::{Authorized, Query, scope};
use crate::http::fairness::Permit;
use crate::http::state::AppState;
use crate::problem::Problem;
use crate::service::evaluate::{Evaluation, EvaluationRequest, RequestedModel, evaluate_model};
use crate::service::input::ColumnMapping;
use crate::service::model::DEFAULT_REFERENCE;
use crate::telemetry::CONTRADICTED_EVOLUTIONS;

/// The period of the gauge, and the default of `days`.
const DEFAULT_DAYS: u16 = 7;
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const RETRY_INTERVAL: Duration = Duration::from_mins(1);
/// A refresh is followed by a pause of this multiple of its duration.
const PAUSE_MULTIPLE: u32 = 30;
/// Observations leave the period, and other replicas store some, without a write in this process.
const MAX_GAUGE_AGE: Duration = Duration::from_hours(1);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct DriftQuery {
    /// The maximum age of an observation. Default: 7.
    #[param(value_type = Option<u16>, minimum = 1)]
    days: Option<NonZeroU16>,
}

/// Find the evolutions that recent observations contradict
///
/// It is the evaluation of `default` with `data=observations` and `by=evolution`.
#[utoipa::path(
    get,
    path = "/drift",
    tag = "models",
    security(("token" = ["train"])),
    params(DriftQuery),
    responses((status = OK, description = "The default model's errors, by evolution.", body = Evaluation)),
)]
pub(super) async fn get_drift(
    _: Authorized<scope::Train>,
    State(state): State<Arc<AppState>>,
    Query(query): Query<DriftQuery>,
) -> Result<Json<Evaluation>, Problem> {
    let days = query.days.map_or(DEFAULT_DAYS, NonZeroU16::get);
    let permit = state.jobs.acquire_training_permit().await?;
    Ok(Json(evaluate_drift(state, days, permit).await?))
}

/// Refreshes the gauge after the observations, the default model or the tables change. Never returns.
pub async fn monitor_drift(state: Arc<AppState>) {
    let (mut last_write_count, mut last_model, mut refreshed_at) = (0, Weak::new(), Instant::now());
    loop {
        sleep(CHECK_INTERVAL).await;
        state.service.registry.wait_until_active().await;
        // New game tables reload the model too.
        let model = state.service.registry.find_model(DEFAULT_REFERENCE).await;
        let model = model.map_or_default(|model| Arc::downgrade(&model));
        let write_count = state.service.observations.get_write_count();
        let is_changed = write_count != last_write_count || !model.ptr_eq(&last_model);
        if !is_changed && refreshed_at.elapsed() < MAX_GAUGE_AGE {
            continue;
        }
        let start = Instant::now();
        // It takes no permit of `limits.trainings`, so a training at most waits for its memory.
        let refresh = async {
            let permit = state.jobs.reserve_training_memory().await?;
            evaluate_drift(state.clone(), DEFAULT_DAYS, permit).await
        };
        let pause = match refresh.await {
            Ok(_) => {
                (last_write_count, last_model, refreshed_at) = (write_count, model, start);
                start.elapsed() * PAUSE_MULTIPLE
            }
            Err(problem) => {
                tracing::warn!("cannot measure drift: {}", problem.get_detail());
                RETRY_INTERVAL
            }
        };
        sleep(pause).await;
    }
}

/// Also sets the gauge, if `days` is its period.
async fn evaluate_drift(
    state: Arc<AppState>,
    days: u16,
    permit: Permit,
) -> Result<Evaluation, Problem> {
    let model = state.service.registry.find_model(DEFAULT_REFERENCE).await?;
    let since = Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days));
    let evaluation = permit.run_blocking(move |is_cancelled| {
        let request = EvaluationRequest {
            evaluated: RequestedModel {
                model: &model,
                reference: DEFAULT_REFERENCE,
            },
            compared: None,
            columns: ColumnMapping::new(),
            has_residuals: false,
            is_by_evolution: true,
        };
        let rows = state.service.observations.read_rows(Some(since));
        evaluate_model(&model.context, &request, rows, is_cancelled)
    });
    let evaluation = evaluation.await?;
    if days == DEFAULT_DAYS {
        let groups = evaluation.groups.iter().flatten();
        let count = groups.filter(|group| group.contradicted).count();
        metrics::gauge!(CONTRADICTED_EVOLUTIONS).set(count as f64);
    }
    Ok(evaluation)
}
