//! Builds the application from its settings, and runs it.

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::Context;
use axum::Router;

use crate::config::{Settings, TokenSource};
use crate::http::{AppState, apply_middleware, build_routes, monitor_drift};
use crate::server;
use crate::store::{DatabaseUrl, Store, copy_database};

/// Serves until SIGTERM or SIGINT. Fails if the address cannot be bound, or if the token file,
/// the database, the game tables or a preset cannot be loaded.
pub async fn run_server(settings: Settings) -> anyhow::Result<()> {
    let address = settings.listen;
    let listener = server::bind_listener(address).with_context(|| {
        format!("cannot listen on {address}; choose another address with --listen")
    })?;
    let (application, state) = build_application(settings).await?;
    let signal = server::listen_for_shutdown()?;
    let shutdown = async {
        signal.await;
        if let Some(delay) = state.settings.server.shutdown_delay_seconds {
            tracing::info!("delaying the shutdown by {:?}", delay.to_duration());
            tokio::time::sleep(delay.to_duration()).await;
        }
    };
    let address = listener.local_addr()?;
    if let Some(path) = &state.settings.address_file {
        server::write_address_file(path, address);
    }
    let (limits, registry) = (&state.settings.limits, &state.service.registry);
    tracing::info!(
        memory_bytes = limits.memory_bytes,
        upload_bytes = limits.upload_bytes,
        prediction_bytes = limits.prediction_bytes,
        "applied the limits"
    );
    tracing::info!("listening on http://{address}");
    tokio::select! {
        () = server::serve_connections(listener, application, &state.settings, shutdown) => {}
        () = monitor_drift(state.clone()) => {}
        () = registry.poll_store(&state.settings.server) => {}
        () = state.service.observations.enforce_retention(limits, registry) => {}
    }
    registry.close_store().await;
    tracing::info!("stopped");
    Ok(())
}

/// Copies the configured database to the URL `destination`. SIGTERM or SIGINT cancels the copy.
pub async fn copy_models(settings: &Settings, destination: &str) -> anyhow::Result<()> {
    let destination: DatabaseUrl = destination.parse().context("invalid --to")?;
    let (source, timeout) = (
        &settings.database_url,
        settings.limits.database_seconds.to_duration(),
    );
    let shutdown = server::listen_for_shutdown()?;
    let summary = tokio::select! {
        result = copy_database(source, &destination, timeout) => result,
        () = shutdown => anyhow::bail!("the copy was interrupted"),
    };
    let summary = summary.with_context(|| format!("cannot copy {source} to {destination}"))?;
    for id in &summary.corrupt_ids {
        tracing::warn!(
            model = id,
            "a model is corrupt in the source, and so in the copy"
        );
    }
    let (count, default) = (
        summary.model_count,
        summary.default_id.as_deref().unwrap_or("game"),
    );
    Ok(writeln!(
        io::stdout(),
        "Copied to {destination}. Models: {count}. Default: {default}. Observations: {}.",
        summary.observation_count
    )?)
}

pub async fn build_application(settings: Settings) -> anyhow::Result<(Router, Arc<AppState>)> {
    let tokens = TokenSource::open(&settings)?;
    let database = &settings.database_url;
    let store = Store::open(database, settings.limits.database_seconds.to_duration())
        .await
        .with_context(|| format!("cannot open {database} (the setting database_url)"))?;
    tracing::info!(%database, "opened the database");
    let (router, document) = build_routes().split_for_parts();
    let state = Arc::new(AppState::open(settings, tokens, store, &document).await?);
    let router = router.with_state(state.clone());
    Ok((
        apply_middleware(router, document, state.jobs.clone(), Some(&state)),
        state,
    ))
}
