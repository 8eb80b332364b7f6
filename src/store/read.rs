//! Read queries, each run in a snapshot transaction. They validate every column of a model's row.

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row, query, query_as};

use super::backend::Backend;
use super::error::StoreError;
use super::record::ModelCorruption::{self, InvalidData, NewerFormat};
use super::record::{
    ChangeSet, DefaultIds, ModelPayload, ModelRecord, Revision, STORAGE_FORMAT, SerializedModel,
    compute_checksum,
};
use super::tables::read_tables;

/// Returns the changes after `since`, or `None` if `since` is not in the retained history.
pub(super) async fn read_changes(
    db: &mut AnyConnection,
    backend: Backend,
    since: Revision,
    max_predictor_bytes: usize,
) -> Result<Option<ChangeSet>, StoreError> {
    let sql =
        "SELECT revision, stamp, deleted_model FROM history WHERE revision >= $1 ORDER BY revision";
    let rows = query_as(sql).bind(since.number).fetch_all(&mut *db);
    let mut history = rows.await?.into_iter();
    let first: Option<(_, _, Option<String>)> = history.next();
    if first.is_none_or(|(number, stamp, _)| Revision { number, stamp } != since) {
        return Ok(None);
    }
    let mut changes = read_additions(db, backend, Some(since), max_predictor_bytes).await?;
    changes.deleted_ids.extend(history.filter_map(|row| row.2));
    Ok(Some(changes))
}

/// Returns the state, and the models added after `since` or else all models.
pub(super) async fn read_additions(
    db: &mut AnyConnection,
    backend: Backend,
    since: Option<Revision>,
    max_predictor_bytes: usize,
) -> Result<ChangeSet, StoreError> {
    let (revision, default_ids) = read_state(db).await?;
    let tables = match since {
        Some(_) => None,
        None => read_tables(db, backend).await?,
    };
    let sql = format!(
        "SELECT {} FROM models WHERE sequence > $1 ORDER BY sequence DESC",
        list_model_columns(backend)
    );
    let select = query(AssertSqlSafe(sql)).bind(since.map_or(i64::MIN, |since| since.number));
    let (mut rows, mut added_models, mut predictor_bytes) = (select.fetch(db), Vec::new(), 0);
    while let Some(row) = rows.try_next().await? {
        let mut record = decode_record(&row);
        if let Ok(payload) = &mut record.payload {
            predictor_bytes += payload.predictor.as_ref().map_or(0, String::len);
            if predictor_bytes > max_predictor_bytes {
                payload.predictor = None;
            }
        }
        added_models.push(record);
    }
    added_models.reverse();
    Ok(ChangeSet {
        revision,
        default_ids,
        is_full_snapshot: since.is_none(),
        deleted_ids: Vec::new(),
        added_models,
        tables,
    })
}

pub(super) async fn read_state(db: &mut AnyConnection) -> sqlx::Result<(Revision, DefaultIds)> {
    let row = query("SELECT * FROM state").fetch_one(db).await?;
    let (number, stamp) = (row.try_get("revision")?, row.try_get("stamp")?);
    let default_ids = DefaultIds {
        current: row.try_get("default_model")?,
        // The source of a copy is not migrated, so it may lack this column.
        previous: get_text(&row, "previous_model"),
    };
    Ok((Revision { number, stamp }, default_ids))
}

/// Returns the `SELECT` of `columns` from the models and their reports.
pub(super) fn build_join_sql(columns: &str) -> String {
    format!("SELECT {columns} FROM models LEFT JOIN reports ON reports.id = models.id")
}

pub(super) fn list_all_columns(backend: Backend) -> String {
    format!(
        "{}, {}",
        list_model_columns(backend),
        list_report_columns(backend)
    )
}

pub(super) fn list_model_columns(backend: Backend) -> String {
    let text_columns = ["id", "name", "created_at", "summary", "predictor"];
    backend.build_select_list("models", &text_columns, &["sequence", "format", "checksum"])
}

pub(super) fn list_report_columns(backend: Backend) -> String {
    backend.build_select_list("reports", &["report"], &["checksum"])
}

pub(super) async fn read_row(
    db: &mut AnyConnection,
    columns: &str,
    id: &str,
) -> Result<AnyRow, StoreError> {
    let sql = format!("{} WHERE models.id = $1", build_join_sql(columns));
    let row = query(AssertSqlSafe(sql))
        .bind(id)
        .fetch_optional(db)
        .await?;
    row.ok_or_else(|| StoreError::NotFound(id.to_owned()))
}

pub(super) fn decode_predictor(row: &AnyRow) -> Result<String, ModelCorruption> {
    decode_record(row).payload?.predictor.ok_or(InvalidData)
}

/// Decodes a row of [`list_all_columns`].
pub(super) fn decode_model(row: &AnyRow) -> Result<SerializedModel, ModelCorruption> {
    let record = decode_record(row);
    let payload = record.payload?;
    Ok(SerializedModel {
        report: decode_report(row, &record.id)?,
        id: record.id,
        name: record.name,
        created_at: payload.created_at,
        format: get_integer(row, "models_format"),
        summary: payload.summary,
        predictor: payload.predictor.ok_or(InvalidData)?,
    })
}

pub(super) fn decode_id(row: &AnyRow) -> String {
    get_text(row, "models_id")
        .unwrap_or_else(|| format!("unreadable-{}", get_integer(row, "models_sequence")))
}

fn decode_record(row: &AnyRow) -> ModelRecord {
    let (id, name) = (decode_id(row), get_text(row, "models_name"));
    let payload = match get_integer(row, "models_format") {
        1..=STORAGE_FORMAT => decode_payload(row, &id, name.as_deref()).ok_or(InvalidData),
        format if format > STORAGE_FORMAT => Err(NewerFormat(format)),
        _ => Err(InvalidData),
    };
    ModelRecord { id, name, payload }
}

fn decode_payload(row: &AnyRow, id: &str, name: Option<&str>) -> Option<ModelPayload> {
    let created_at = get_text(row, "models_created_at")?;
    let summary = get_text(row, "models_summary")?;
    let predictor = get_text(row, "models_predictor")?;
    let checksum = compute_checksum(&[
        id,
        name.unwrap_or_default(),
        &created_at,
        &summary,
        &predictor,
    ]);
    (get_integer(row, "models_checksum") == checksum).then_some(ModelPayload {
        created_at: created_at.parse().ok()?,
        summary,
        predictor: Some(predictor),
    })
}

pub(super) fn decode_report(row: &AnyRow, id: &str) -> Result<String, ModelCorruption> {
    get_text(row, "reports_report")
        .filter(|report| get_integer(row, "reports_checksum") == compute_checksum(&[id, report]))
        .ok_or(InvalidData)
}

/// Reads a column of [`Backend::build_select_list`]. Returns `None` for null or invalid UTF-8.
pub(super) fn get_text(row: &AnyRow, column: &str) -> Option<String> {
    match row.try_get::<Option<Vec<u8>>, _>(column) {
        Ok(bytes) => String::from_utf8(bytes?).ok(),
        Err(_) => row.try_get(column).ok(),
    }
}

/// Returns -1, which is no valid format or checksum, for null.
pub(super) fn get_integer(row: &AnyRow, column: &str) -> i64 {
    row.try_get(column).unwrap_or(-1)
}
