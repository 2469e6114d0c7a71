//! Bringing a database up to this version's schema.

use anyhow::{Result, anyhow, bail};
use diesel::backend::Backend;
use diesel::migration::{Migration, MigrationSource};
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};

use super::Db;

const SQLITE: EmbeddedMigrations = embed_migrations!("migrations/sqlite");
const POSTGRES: EmbeddedMigrations = embed_migrations!("migrations/postgres");

impl Db {
    /// Applies the migrations up to `last`, or all, and returns the version that it has reached.
    pub(super) fn migrate(&mut self, last: Option<&str>) -> Result<String> {
        match self {
            Self::Sqlite(db) => migrate(db, &SQLITE, last),
            Self::Postgres(db) => migrate(db, &POSTGRES, last),
        }
    }
}

fn migrate<B: Backend>(
    db: &mut impl MigrationHarness<B>,
    source: &dyn MigrationSource<B>,
    last: Option<&str>,
) -> Result<String> {
    let failed = |error| anyhow!("cannot migrate the database: {error}");
    let version = |migration: &dyn Migration<B>| migration.name().version().to_string();
    let mut known = source.migrations().map_err(failed)?;
    known.sort_by_key(|migration| version(migration));
    let applied = db.applied_migrations().map_err(failed)?;
    let applied: Vec<String> = applied.iter().map(ToString::to_string).collect();

    let is_known = |wanted: &str| known.iter().any(|migration| version(migration) == wanted);
    if let Some(newer) = applied.iter().find(|version| !is_known(version)) {
        bail!(
            "the database is from a newer Goldboard (schema {newer}), and was left as it is; install that version or a later one"
        );
    }
    if let Some(newer) = last.filter(|version| !is_known(version)) {
        bail!(
            "the backup is from a newer Goldboard (schema {newer:?}); install that version or a later one"
        );
    }
    known.retain(|migration| last.is_none_or(|last| *version(migration) <= *last));
    if applied.len() > known.len() {
        bail!("the database is in use already; restore into a new one");
    }
    for migration in &known {
        if !applied.contains(&version(migration)) {
            db.run_migration(migration).map_err(failed)?;
        }
    }
    Ok(known
        .last()
        .map(|migration| version(migration))
        .unwrap_or_default())
}
