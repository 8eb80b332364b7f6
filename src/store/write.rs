//! Write queries, each run in a write transaction.

use std::num::NonZeroU32;

use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::error::StoreError;
use super::record::{DefaultPolicy, SerializedModel, compute_checksum};
use super::tables::{TablesRecord, replace_tables};

/// A replica that lags by more than this many writes reads a full snapshot.
const HISTORY_LENGTH: i64 = 1024;

pub(super) const INSERT_MODEL_SQL: &str =
    "INSERT INTO models (sequence, format, checksum, id, name, created_at, summary, predictor)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
pub(super) const INSERT_REPORT_SQL: &str =
    "INSERT INTO reports (id, checksum, report) VALUES ($1, $2, $3)";
pub(super) const INSERT_HISTORY_SQL: &str =
    "INSERT INTO history (revision, stamp, deleted_model) VALUES ($1, $2, $3)";

#[derive(Clone, Copy)]
pub(super) enum Write<'a> {
    /// The last field is the maximum number of stored models.
    Insert(&'a SerializedModel, DefaultPolicy, NonZeroU32),
    Delete(&'a str),
    Activate(&'a str),
    ActivateBuiltIn(&'a str),
    ReplaceTables(Option<&'a TablesRecord>),
}

/// Applies `write` as one new revision.
pub(super) async fn apply_write(
    db: &mut AnyConnection,
    write: Write<'_>,
) -> Result<(), StoreError> {
    let new_default_id = match write {
        Write::Insert(model, DefaultPolicy::Replace, _) => Some(&*model.id),
        Write::Activate(id) | Write::ActivateBuiltIn(id) => Some(id),
        Write::Insert(..) | Write::Delete(_) | Write::ReplaceTables(_) => None,
    };
    let stamp: i64 = rand::random();
    // Blocks every other writer, so the checks below hold until the commit.
    let sql = "UPDATE state
               SET revision = revision + 1, stamp = $1, default_model = COALESCE($2, default_model),
                   previous_model = CASE WHEN $2 <> COALESCE(default_model, 'game')
                       THEN COALESCE(default_model, 'game') ELSE previous_model END
               RETURNING revision, default_model";
    let update = query_as(sql).bind(stamp).bind(new_default_id);
    let (revision, default_id): (i64, Option<String>) = update.fetch_one(&mut *db).await?;
    let mut deleted_id = None;
    match write {
        Write::Insert(model, _, max_models) => {
            insert_model(db, model, revision, max_models).await?
        }
        Write::Delete(id) if default_id.as_deref() == Some(id) => {
            return Err(StoreError::IsDefault(id.to_owned()));
        }
        Write::Delete(id) | Write::Activate(id) if !has_model(db, id).await? => {
            return Err(StoreError::NotFound(id.to_owned()));
        }
        Write::Delete(id) => {
            query("DELETE FROM models WHERE id = $1")
                .bind(id)
                .execute(&mut *db)
                .await?;
            deleted_id = Some(id);
        }
        Write::ReplaceTables(record) => replace_tables(db, record).await?,
        Write::Activate(_) | Write::ActivateBuiltIn(_) => {}
    }
    let insert = query(INSERT_HISTORY_SQL).bind(revision).bind(stamp);
    insert.bind(deleted_id).execute(&mut *db).await?;
    if revision % HISTORY_LENGTH == 0 {
        let prune = query("DELETE FROM history WHERE revision < $1");
        prune.bind(revision - HISTORY_LENGTH).execute(db).await?;
    }
    Ok(())
}

pub(super) async fn count_models(db: &mut AnyConnection) -> sqlx::Result<i64> {
    query_scalar("SELECT COUNT(*) FROM models")
        .fetch_one(db)
        .await
}

async fn has_model(db: &mut AnyConnection, id: &str) -> sqlx::Result<bool> {
    let select = query("SELECT id FROM models WHERE id = $1").bind(id);
    Ok(select.fetch_optional(db).await?.is_some())
}

async fn insert_model(
    db: &mut AnyConnection,
    model: &SerializedModel,
    sequence: i64,
    max_models: NonZeroU32,
) -> Result<(), StoreError> {
    let (id, name) = (&model.id, model.name.as_deref());
    if has_model(db, id).await? {
        return Err(StoreError::AlreadyExists(id.clone()));
    }
    // The model count is less than `sequence`, so the query is usually skipped.
    let max_count = i64::from(max_models.get());
    if sequence > max_count && count_models(db).await? >= max_count {
        return Err(StoreError::TooManyModels(max_models));
    }
    let created_at = &model.created_at.to_string();
    let fields = [
        id,
        name.unwrap_or_default(),
        created_at,
        &model.summary,
        &model.predictor,
    ];
    query(INSERT_MODEL_SQL)
        .bind(sequence)
        .bind(model.format)
        .bind(compute_checksum(&fields))
        .bind(id)
        .bind(name)
        .bind(created_at)
        .bind(&model.summary)
        .bind(&model.predictor)
        .execute(&mut *db)
        .await?;
    let insert = query(INSERT_REPORT_SQL).bind(id);
    let insert = insert.bind(compute_checksum(&[id, &model.report]));
    insert.bind(&model.report).execute(db).await?;
    Ok(())
}
