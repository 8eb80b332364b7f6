//! Runs the migrations, and identifies whose schema a database has.

use sqlx::migrate::{Migrate, Migrator};
use sqlx::{AnyConnection, Executor};

use super::backend::Backend;
use super::error::StoreError;

/// Locks until the end of the transaction. The key is "evocp" in ASCII.
const POSTGRES_LOCK_SQL: &str = "SELECT 1 FROM pg_advisory_xact_lock(435778708336)";

fn build_migrator() -> Migrator {
    let mut migrator = sqlx::migrate!();
    // Its lock belongs to the session, so a connection pooler would leak it.
    migrator.set_locking(false);
    migrator
}

/// Applies the missing migrations. `db` must be in a write transaction.
pub(super) async fn migrate_schema(
    db: &mut AnyConnection,
    backend: Backend,
) -> Result<(), StoreError> {
    if backend == Backend::Postgres {
        db.execute(POSTGRES_LOCK_SQL).await?;
        // Otherwise each start logs a notice that the migrations table exists.
        db.execute("SET LOCAL client_min_messages = warning")
            .await?;
    }
    let migrator = build_migrator();
    db.ensure_migrations_table(&migrator.table_name).await?;
    check_schema(db).await?;
    Ok(migrator.run(db).await?)
}

/// Returns the number of applied migrations. Fails unless this release has them all.
pub(super) async fn check_schema(db: &mut AnyConnection) -> Result<usize, StoreError> {
    let migrator = build_migrator();
    let applied = db.list_applied_migrations(&migrator.table_name).await?;
    let mut known = migrator.iter();
    // evocp numbers its migrations consecutively from 1.
    for (migration, version) in applied.iter().zip(1..) {
        let has_other_checksum = known
            .next()
            .is_some_and(|known| known.checksum != migration.checksum);
        if migration.version != version || has_other_checksum {
            return Err(StoreError::ForeignSchema(migration.version));
        }
    }
    match applied.get(migrator.iter().len()..) {
        Some([.., last]) => Err(StoreError::NewerSchema(last.version)),
        _ => Ok(applied.len()),
    }
}
