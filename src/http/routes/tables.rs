//! `/tables`.

use std::num::NonZeroUsize;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::http::extract::{Authorized, NoParameters, Query, RequestBody, read_to_end, scope};
use crate::http::state::AppState;
use crate::pokemon::{BUILT_IN_TABLES_DATE, MAX_GAME_MASTER_BYTES, SkippedEntry, TableChange};
use crate::problem::Problem;
use crate::service::context::{ServiceContext, TablesSource};
use crate::service::tables::TablesUpload;

const MAX_BODY_BYTES: NonZeroUsize = NonZeroUsize::new(MAX_GAME_MASTER_BYTES).unwrap();

/// One version of the game tables.
#[derive(Serialize, ToSchema)]
pub(super) struct TablesSummary {
    /// The `tables_version` of `/health`.
    version: String,
    /// `built-in`, `directory` or `uploaded`.
    #[schema(example = "built-in")]
    source: &'static str,
    /// The time of the upload, or the date of the built-in tables; null for a directory.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    updated_at: Option<Timestamp>,
    /// The number of species, counting each form.
    species_count: usize,
    /// The number of direct evolutions.
    evolution_count: usize,
}

impl TablesSummary {
    fn new(context: &ServiceContext) -> Self {
        let (source, updated_at) = match context.tables_source {
            TablesSource::BuiltIn => ("built-in", Some(BUILT_IN_TABLES_DATE)),
            TablesSource::Directory => ("directory", None),
            TablesSource::Uploaded(time) => ("uploaded", Some(time)),
        };
        Self {
            version: context.game.get_tables_version().to_owned(),
            source,
            updated_at,
            species_count: context.game.list_species().len(),
            evolution_count: context.game.count_evolutions(),
        }
    }
}

/// The tables of an uploaded game master.
#[derive(Serialize, ToSchema)]
pub(super) struct TablesUpdate {
    #[serde(flatten)]
    #[schema(inline)]
    summary: TablesSummary,
    /// The differences from the tables that were in use.
    changes: Vec<TableChange>,
    /// The entries that could not be used.
    skipped: Vec<SkippedEntry>,
}

/// The game's `GAME_MASTER.json`, plain or gzipped, of up to 64 MiB after decompression.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
struct GameMasterFile(());

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct UploadQuery {
    /// Returns the same response, and stores nothing.
    dry_run: Option<bool>,
}

/// Describe the game tables in use
#[utoipa::path(
    get,
    path = "/tables",
    tag = "tables",
    responses((status = OK, description = "The tables in use.", body = TablesSummary)),
)]
pub(super) async fn get_tables(
    State(state): State<Arc<AppState>>,
    _: Query<NoParameters>,
) -> Json<TablesSummary> {
    Json(TablesSummary::new(&state.service.registry.get_context()))
}

/// Replace the game tables with those of a game master
///
/// Other replicas use them from their next poll. Stored models keep working.
#[utoipa::path(
    put,
    path = "/tables",
    tag = "tables",
    security(("token" = ["admin"])),
    params(UploadQuery),
    request_body(content = inline(GameMasterFile), content_type = "application/octet-stream"),
    responses((status = OK, description = "The new tables, durably stored unless it is a dry run.", body = TablesUpdate)),
)]
pub(super) async fn upload_tables(
    _: Authorized<scope::Admin>,
    State(state): State<Arc<AppState>>,
    Query(query): Query<UploadQuery>,
    body: RequestBody,
) -> Result<Json<TablesUpdate>, Problem> {
    let body = body.into_stream(MAX_BODY_BYTES)?;
    let permit = state.jobs.acquire_training_permit().await?;
    let bytes = read_to_end(Vec::new(), body).await?;
    let current = state.service.registry.get_context();
    let parse = permit.run_blocking(move |_| {
        let upload = TablesUpload::parse_game_master(&bytes, &current)?;
        let update = TablesUpdate {
            summary: TablesSummary::new(&upload.context),
            changes: current.game.list_changes(&upload.context.game),
            skipped: upload.skipped,
        };
        Ok((update, upload.record))
    });
    let (update, record) = parse.await?;
    if query.dry_run != Some(true) {
        state.service.registry.store_tables(&record).await?;
    }
    Ok(Json(update))
}

/// Return to the configured game tables
#[utoipa::path(
    delete,
    path = "/tables",
    tag = "tables",
    security(("token" = ["admin"])),
    responses((status = NO_CONTENT, description = "No uploaded tables are stored.")),
)]
pub(super) async fn delete_tables(
    _: Authorized<scope::Admin>,
    State(state): State<Arc<AppState>>,
    _: Query<NoParameters>,
) -> Result<StatusCode, Problem> {
    state.service.registry.delete_tables().await?;
    Ok(StatusCode::NO_CONTENT)
}
