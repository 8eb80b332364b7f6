//! Stores the evolutions that players report, and reads them as one more source of rows.

mod line;
mod submission;
mod writer;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{io, iter};

use arc_swap::ArcSwapOption;
use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use jiff::{SignedDuration, Timestamp};
use metrics::counter;
use serde::Serialize;
use serde_json::{Map, Value};
use tokio::runtime::Handle;
use utoipa::ToSchema;

pub use self::line::normalize_text;
use self::submission::ObservationRowError;
pub use self::submission::{Submission, to_species_key};
use self::writer::GroupWriter;
use super::context::ServiceContext;
use super::input::{CP_NEW, ColumnMapping, KnownField, ModelFields, RowSchema};
use super::model::ModelRegistry;
use crate::config::Limits;
use crate::dataset::RowSource;
use crate::problem::Problem;
use crate::store::{ObservationFilter, Store, StoreError};
use crate::telemetry::OBSERVATIONS;

/// The rows of one transaction of a long read or deletion, which bounds its memory and duration.
const PAGE_ROWS: i64 = 10_000;
const RETENTION_INTERVAL: Duration = Duration::from_secs(600);

/// What became of the submitted rows.
#[derive(Serialize, ToSchema)]
pub struct ObservationReceipt {
    /// The number of rows that were stored.
    stored: usize,
    /// The number of rows whose `id` was stored before.
    duplicates: usize,
    /// The invalid rows. They affect no other.
    errors: Vec<ObservationRowError>,
}

pub struct Observations {
    store: Arc<Store>,
    writer: GroupWriter,
    /// Keeps the schema in its builder's cache between requests.
    last_schema: ArcSwapOption<RowSchema>,
    write_count: AtomicU64,
}

impl Observations {
    pub fn new(store: Arc<Store>, limits: &Limits) -> Self {
        Self {
            writer: GroupWriter::spawn(store.clone(), limits.observations),
            store,
            last_schema: ArcSwapOption::empty(),
            write_count: AtomicU64::default(),
        }
    }

    /// Returns the number of rows that this process has stored or deleted.
    pub fn get_write_count(&self) -> u64 {
        self.write_count.load(Ordering::Relaxed)
    }

    /// Returns the schema of submitted rows. Fails if `columns` maps an unknown field.
    pub fn build_schema(
        &self,
        context: &ServiceContext,
        columns: &ColumnMapping,
    ) -> Result<Arc<RowSchema>, Problem> {
        let fields = ModelFields {
            numeric_names: vec![KnownField::Cp.as_str().into(), CP_NEW.into()],
            text_names: vec![KnownField::Species.as_str().into()],
            ..ModelFields::default()
        };
        if !columns.is_empty() {
            return Ok(context
                .schemas
                .build_request_schema(&fields, columns)?
                .into());
        }
        let schema = context.schemas.get_request_schema(fields);
        self.last_schema.store(Some(schema.clone()));
        Ok(schema)
    }

    /// Returns once the valid rows are durable. If it fails at a limit, none is stored.
    pub async fn store_submission(
        &self,
        submission: Submission,
    ) -> Result<ObservationReceipt, Problem> {
        let flags = self.writer.insert_records(submission.records).await?;
        let mut stored = 0;
        for (_, &outcome) in flags.iter().zip(&submission.outcomes).filter(|it| *it.0) {
            counter!(OBSERVATIONS, "outcome" => <&str>::from(outcome)).increment(1);
            stored += 1;
        }
        self.write_count.fetch_add(stored as u64, Ordering::Relaxed);
        Ok(ObservationReceipt {
            stored,
            duplicates: flags.len() - stored,
            errors: submission.errors,
        })
    }

    /// Returns the rows in chronological order. Call it on a blocking thread of the runtime.
    pub fn read_rows(&self, since: Option<Timestamp>) -> RowSource<'static> {
        let store = self.store.clone();
        let header = stream::once(async move {
            Ok(line::build_training_header(
                store.read_observed_columns().await?,
            ))
        });
        let filter = ObservationFilter {
            since,
            ..ObservationFilter::default()
        };
        let mut chunks = (header.chain(self.stream_lines(filter)))
            .map_ok(Bytes::from)
            .map_err(io::Error::other)
            .boxed();
        let runtime = Handle::current();
        RowSource::Csv {
            chunks: Box::new(iter::from_fn(move || runtime.block_on(chunks.next()))),
            charset: None,
            byte_count: None,
        }
    }

    /// Returns the matches as JSON objects, and the cursor of the next page.
    pub async fn list_page(
        &self,
        filter: &ObservationFilter,
    ) -> Result<(Vec<Map<String, Value>>, Option<i64>), Problem> {
        let page = self.store.read_observations(filter).await?;
        Ok((line::to_json_objects(&page.lines), page.cursor))
    }

    /// Returns a CSV file of every match, whatever `filter.limit` is. The first chunk has the header.
    pub fn export_csv(
        &self,
        filter: ObservationFilter,
    ) -> BoxStream<'static, Result<String, Problem>> {
        let mut header = Some(line::HEADER.to_owned() + "\n");
        let format_page = move |lines: String| {
            let header = header.take().unwrap_or_default();
            let task = tokio::task::spawn_blocking(move || header + &line::to_exported_csv(&lines));
            async { task.await.map_err(Problem::log_internal) }
        };
        self.stream_lines(filter).and_then(format_page).boxed()
    }

    /// Deletes every match, whatever `filter.limit` is, and returns their number.
    pub async fn delete_matches(&self, mut filter: ObservationFilter) -> Result<i64, StoreError> {
        filter.limit = PAGE_ROWS;
        let mut total = 0;
        loop {
            let deleted_count = self.store.delete_observations(&filter).await?;
            self.write_count
                .fetch_add(deleted_count as u64, Ordering::Relaxed);
            total += deleted_count;
            if deleted_count < PAGE_ROWS {
                return Ok(total);
            }
        }
    }

    /// Periodically deletes the rows that are older than `limits.observation_days`. Never returns.
    pub async fn enforce_retention(&self, limits: &Limits, registry: &ModelRegistry) {
        let Some(days) = limits.observation_days else {
            return std::future::pending().await;
        };
        loop {
            registry.wait_until_active().await;
            let max_age = SignedDuration::from_hours(24 * i64::from(days.get()));
            let filter = ObservationFilter {
                before: Some(Timestamp::now() - max_age),
                ..ObservationFilter::default()
            };
            match self.delete_matches(filter).await {
                Ok(0) => {}
                Ok(count) => tracing::info!(count, "deleted expired observations"),
                Err(error) => tracing::warn!("cannot delete expired observations: {error}"),
            }
            tokio::time::sleep(RETENTION_INTERVAL).await;
        }
    }

    /// The database reads each page while the consumer processes the previous one.
    fn stream_lines(
        &self,
        filter: ObservationFilter,
    ) -> BoxStream<'static, Result<String, Problem>> {
        let (store, first_cursor) = (self.store.clone(), filter.after);
        let spawn_read = move |after| {
            let (store, mut filter) = (store.clone(), filter.clone());
            (filter.after, filter.limit) = (after, PAGE_ROWS);
            tokio::spawn(async move { store.read_observations(&filter).await })
        };
        let pages = stream::try_unfold(Some(spawn_read(first_cursor)), move |task| {
            let spawn_read = spawn_read.clone();
            async move {
                let Some(task) = task else { return Ok(None) };
                let page = task.await.map_err(Problem::log_internal)??;
                Ok(Some((page.lines, page.cursor.map(Some).map(spawn_read))))
            }
        });
        pages.boxed()
    }
}
