//! Bringing a database up to this version's schema.

use std::error::Error;

use anyhow::{Result, anyhow, bail};
use diesel::backend::Backend;
use diesel::migration::MigrationSource;
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};

use super::Db;

const SQLITE: EmbeddedMigrations = embed_migrations!("migrations/sqlite");
const POSTGRES: EmbeddedMigrations = embed_migrations!("migrations/postgres");

/// It drops the column that held them as JSON.
const NEEDS_PACKED_TALLIES: &str = "0006";

impl Db {
    /// Applies the migrations up to `last`, or all, and returns the version that it has reached.
    pub(super) fn migrate(&mut self, last: Option<&str>) -> Result<String> {
        let found = match self {
            Self::Sqlite(db) => pending(db, &SQLITE, last),
            Self::Postgres(db) => pending(db, &POSTGRES, last),
        };
        let (versions, reached) = found?;
        for version in versions {
            if version == NEEDS_PACKED_TALLIES {
                self.pack_stored_tallies()?;
            }
            match self {
                Self::Sqlite(db) => apply(db, &SQLITE, &version)?,
                Self::Postgres(db) => apply(db, &POSTGRES, &version)?,
            }
        }
        Ok(reached)
    }
}

fn failed(error: Box<dyn Error + Send + Sync>) -> anyhow::Error {
    anyhow!("cannot migrate the database: {error}")
}

fn apply<B: Backend>(
    db: &mut impl MigrationHarness<B>,
    source: &dyn MigrationSource<B>,
    version: &str,
) -> Result<()> {
    for migration in source.migrations().map_err(failed)? {
        if migration.name().version().to_string() == version {
            db.run_migration(&migration).map_err(failed)?;
        }
    }
    Ok(())
}

/// The versions that are still to apply, and the one that is then reached.
fn pending<B: Backend>(
    db: &mut impl MigrationHarness<B>,
    source: &dyn MigrationSource<B>,
    last: Option<&str>,
) -> Result<(Vec<String>, String)> {
    let known = source.migrations().map_err(failed)?.into_iter();
    let mut known = Vec::from_iter(known.map(|it| it.name().version().to_string()));
    known.sort();
    let applied = db.applied_migrations().map_err(failed)?;
    let applied: Vec<String> = applied.iter().map(ToString::to_string).collect();

    let is_known = |wanted: &str| known.iter().any(|version| version == wanted);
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
    known.retain(|version| last.is_none_or(|last| **version <= *last));
    if applied.len() > known.len() {
        bail!("the database is in use already; restore into a new one");
    }
    let reached = known.last().cloned().unwrap_or_default();
    known.retain(|version| !applied.contains(version));
    Ok((known, reached))
}
