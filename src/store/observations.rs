//! Inserts, reads and deletes observations. They have no revision, since no replica caches them.

use std::num::NonZeroU32;

use foldhash::HashSet;
use jiff::Timestamp;
use sqlx::any::AnyArguments;
use sqlx::query::QueryAs;
use sqlx::{Any, AnyConnection, AssertSqlSafe, FromRow, query_as, query_scalar};

use super::error::StoreError;

const SEQUENCE_BITS: u32 = 31;
/// SQLite binds a statement's parameters in quadratic time.
const ROWS_PER_INSERT: usize = 64;

pub struct ObservationRecord {
    /// Stored in whole seconds.
    pub observed_at: Timestamp,
    pub id: Option<String>,
    pub reporter: Option<String>,
    pub species: String,
    /// One row of CSV, without a line end.
    pub line: String,
    /// A bit for each column of `line` that has a value.
    pub column_mask: i64,
}

/// Selects the first `limit` observations, in chronological order, that meet every condition.
#[derive(Clone, Default)]
pub struct ObservationFilter {
    /// The cursor of the previous page.
    pub after: Option<i64>,
    pub since: Option<Timestamp>,
    pub before: Option<Timestamp>,
    pub species: Option<String>,
    pub reporter: Option<String>,
    pub limit: i64,
}

pub struct ObservationPage {
    /// Each ends with a line feed.
    pub lines: String,
    /// `None` if no rows follow.
    pub cursor: Option<i64>,
}

impl ObservationFilter {
    /// Returns the clauses after a select list. An absent condition is not left to the planner.
    fn build_sql(&self) -> String {
        let [species, reporter] = [&self.species, &self.reporter].map(Option::is_some);
        format!(
            "FROM observations WHERE sort_key > $1 AND sort_key < $2 AND {} AND {}
             ORDER BY sort_key LIMIT $5",
            if species { "species = $3" } else { "$3 = ''" },
            if reporter { "reporter = $4" } else { "$4 = ''" },
        )
    }

    fn bind_to<T>(&self, sql: String) -> QueryAs<'static, Any, T, AnyArguments>
    where
        T: for<'r> FromRow<'r, sqlx::any::AnyRow>,
    {
        // PostgreSQL rejects a NUL character. Neither it nor its replacement is ever stored.
        let to_text = |text: &Option<String>| text.as_deref().unwrap_or("").replace('\0', "\n");
        let since = self.since.map_or(0, to_sort_key);
        query_as(AssertSqlSafe(sql))
            .bind(self.after.unwrap_or(-1).max(since - 1))
            .bind(self.before.map_or(i64::MAX, to_sort_key))
            .bind(to_text(&self.species))
            .bind(to_text(&self.reporter))
            .bind(self.limit)
    }
}

fn to_sort_key(time: Timestamp) -> i64 {
    time.as_second().clamp(0, u32::MAX.into()) << SEQUENCE_BITS
}

/// Returns, for each record, whether it was stored: one with a known `id` is not.
pub(super) async fn insert_observations(
    db: &mut AnyConnection,
    records: &[&ObservationRecord],
    max_count: NonZeroU32,
) -> Result<Vec<bool>, StoreError> {
    let column_mask = records.iter().fold(0, |mask, it| mask | it.column_mask);
    let sql = "UPDATE observation_totals
               SET next_sequence = next_sequence + $1, column_mask = column_mask | $2
               RETURNING next_sequence - $1, row_count";
    let update = query_as(sql).bind(records.len() as i64).bind(column_mask);
    let (first_sequence, row_count): (i64, i64) = update.fetch_one(&mut *db).await?;
    let rows = Vec::from_iter(
        records
            .iter()
            .zip(first_sequence..)
            .map(|(record, sequence)| {
                let sort_key = to_sort_key(record.observed_at) + sequence % (1 << SEQUENCE_BITS);
                (sort_key, *record)
            }),
    );
    let mut stored_keys = HashSet::<i64>::default();
    for rows in rows.chunks(ROWS_PER_INSERT) {
        let tuples = Vec::from_iter((0..rows.len()).map(|row| {
            let parameters = [1, 2, 3, 4, 5].map(|column| format!("${}", 5 * row + column));
            parameters.join(", ")
        }));
        let mut insert = query_scalar::<_, i64>(AssertSqlSafe(format!(
            "INSERT INTO observations (sort_key, id, reporter, species, line) VALUES ({})
             ON CONFLICT (id) DO NOTHING RETURNING sort_key",
            tuples.join("), (")
        )));
        for (sort_key, record) in rows {
            insert = (insert.bind(sort_key))
                .bind(record.id.as_deref())
                .bind(record.reporter.as_deref())
                .bind(&record.species)
                .bind(&record.line);
        }
        stored_keys.extend(insert.fetch_all(&mut *db).await?);
        if !stored_keys.is_empty() && row_count + stored_keys.len() as i64 > max_count.get().into()
        {
            return Err(StoreError::TooManyObservations(max_count));
        }
    }
    add_to_row_count(db, stored_keys.len() as i64).await?;
    Ok(rows
        .iter()
        .map(|(key, _)| stored_keys.contains(key))
        .collect())
}

/// Returns the number of deleted rows.
pub(super) async fn delete_observations(
    db: &mut AnyConnection,
    filter: &ObservationFilter,
) -> sqlx::Result<i64> {
    add_to_row_count(db, 0).await?;
    let sql = format!(
        "DELETE FROM observations WHERE sort_key IN (SELECT sort_key {}) RETURNING sort_key",
        filter.build_sql()
    );
    let deleted_keys = filter.bind_to::<(i64,)>(sql).fetch_all(&mut *db).await?;
    let deleted_count = deleted_keys.len() as i64;
    add_to_row_count(db, -deleted_count).await?;
    Ok(deleted_count)
}

/// Also blocks every other writer of observations until the commit.
pub(super) async fn add_to_row_count(db: &mut AnyConnection, difference: i64) -> sqlx::Result<i64> {
    query_scalar("UPDATE observation_totals SET row_count = row_count + $1 RETURNING row_count")
        .bind(difference)
        .fetch_one(db)
        .await
}

pub(super) async fn read_page(
    db: &mut AnyConnection,
    filter: &ObservationFilter,
) -> sqlx::Result<ObservationPage> {
    // Both databases aggregate in the order of a subquery that has a limit.
    let sql = format!(
        "SELECT COALESCE(string_agg(line, '\n') || '\n', ''), COUNT(*), COALESCE(MAX(sort_key), 0)
         FROM (SELECT sort_key, line {}) AS page",
        filter.build_sql()
    );
    let (lines, row_count, last_key): (_, i64, _) = filter.bind_to(sql).fetch_one(db).await?;
    let cursor = (row_count > 0 && row_count == filter.limit).then_some(last_key);
    Ok(ObservationPage { lines, cursor })
}

pub(super) async fn read_column_mask(db: &mut AnyConnection) -> sqlx::Result<i64> {
    query_scalar("SELECT column_mask FROM observation_totals")
        .fetch_one(db)
        .await
}

/// Returns the records of one page, each with its cursor.
pub(super) async fn read_records(
    db: &mut AnyConnection,
    filter: &ObservationFilter,
) -> sqlx::Result<Vec<(i64, ObservationRecord)>> {
    let column_mask = read_column_mask(db).await?;
    let sql = "SELECT sort_key, id, reporter, species, line ".to_owned() + &filter.build_sql();
    let to_record = |(sort_key, id, reporter, species, line): (i64, _, _, _, _)| {
        let record = ObservationRecord {
            observed_at: Timestamp::from_second(sort_key >> SEQUENCE_BITS).unwrap_or_default(),
            id,
            reporter,
            species,
            line,
            column_mask,
        };
        (sort_key, record)
    };
    let rows = filter.bind_to(sql).fetch_all(db).await?;
    Ok(rows.into_iter().map(to_record).collect())
}
