//! Opening a database, migrating it, and transactions.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use diesel::connection::{AnsiTransactionManager, SimpleConnection, TransactionManager};
use diesel::prelude::*;
use diesel::r2d2::{self, ManageConnection, Pool, R2D2Connection};
use diesel_migrations::{EmbeddedMigrations, MigrationHarness, embed_migrations};

const SQLITE_MIGRATIONS: EmbeddedMigrations = embed_migrations!("migrations/sqlite");
const POSTGRES_MIGRATIONS: EmbeddedMigrations = embed_migrations!("migrations/postgres");
const SQLITE_FILE: &str = "goldboard.sqlite3";
const POOL_SIZE: u32 = 12;
/// The advisory lock that makes PostgreSQL's writers take turns, as SQLite's do.
const WRITE_LOCK: i64 = 0x676f_6c64;

/// A connection inside a transaction. Its queries are spread over this module's files.
#[derive(diesel::MultiConnection)]
pub enum Db {
    Postgres(PgConnection),
    Sqlite(SqliteConnection),
}

pub struct Store {
    pool: Pool<Location>,
    /// Writers of this process queue here, and so hold no connection while they wait.
    writing: Mutex<()>,
}

impl Store {
    /// Opens the database that `url` names, or else SQLite in `data`, and brings it up to date.
    pub fn open(data: &Path, url: Option<&str>) -> Result<Self> {
        let location = Location::from(data, url)?;
        migrate(&mut location.connect().context("cannot open the database")?)?;
        let pool = Pool::builder()
            .max_size(POOL_SIZE)
            .min_idle(Some(1))
            .connection_timeout(Duration::from_secs(10))
            .build(location)?;
        Ok(Self {
            pool,
            writing: Mutex::new(()),
        })
    }

    /// Runs `work` on one consistent snapshot.
    pub fn read<T, E: From<anyhow::Error>>(
        &self,
        work: impl FnOnce(&mut Db) -> Result<T, E>,
    ) -> Result<T, E> {
        self.transaction(false, work)
    }

    /// Runs `work` while no other writer does, so whatever it has checked still holds when it
    /// commits. An error undoes all of it.
    pub fn write<T, E: From<anyhow::Error>>(
        &self,
        work: impl FnOnce(&mut Db) -> Result<T, E>,
    ) -> Result<T, E> {
        let _turn = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        self.transaction(true, work)
    }

    fn transaction<T, E: From<anyhow::Error>>(
        &self,
        writes: bool,
        work: impl FnOnce(&mut Db) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut db = self.pool.get().context("the database is not available")?;
        db.begin(writes)?;
        let outcome = work(&mut db);
        db.end(outcome.is_ok())?;
        outcome
    }
}

impl Db {
    fn begin(&mut self, writes: bool) -> Result<()> {
        match self {
            Self::Sqlite(db) => {
                let sql = if writes { "BEGIN IMMEDIATE" } else { "BEGIN" };
                AnsiTransactionManager::begin_transaction_sql(db, sql)
            }
            Self::Postgres(db) => {
                let sql = match writes {
                    true => format!("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({WRITE_LOCK})"),
                    false => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY".to_owned(),
                };
                AnsiTransactionManager::begin_transaction_sql(db, &sql)
            }
        }
        .context("cannot begin a transaction")
    }

    fn end(&mut self, commit: bool) -> Result<()> {
        type Manager = <Db as Connection>::TransactionManager;
        if commit {
            Manager::commit_transaction(self).context("cannot commit a transaction")
        } else {
            Manager::rollback_transaction(self).context("cannot undo a transaction")
        }
    }
}

fn migrate(db: &mut Db) -> Result<()> {
    // Under the write lock, so that processes which start together do not race.
    db.begin(true)?;
    let applied = match db {
        Db::Sqlite(db) => db.run_pending_migrations(SQLITE_MIGRATIONS).map(drop),
        Db::Postgres(db) => db.run_pending_migrations(POSTGRES_MIGRATIONS).map(drop),
    };
    db.end(applied.is_ok())?;
    applied.map_err(|error| anyhow!("cannot migrate the database: {error}"))
}

/// Chosen by the URL's scheme: diesel's own guess would turn a mistyped URL into a new SQLite file.
enum Location {
    Sqlite(String),
    Postgres(String),
}

impl Location {
    fn from(data: &Path, url: Option<&str>) -> Result<Self> {
        match url.filter(|url| !url.is_empty()) {
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                Ok(Self::Postgres(url.to_owned()))
            }
            Some(_) => bail!(
                "DATABASE_URL must start with postgres://. Unset it to use SQLite in the data folder"
            ),
            None => {
                let path = std::path::absolute(data.join(SQLITE_FILE))?;
                let path = path
                    .to_str()
                    .context("the data folder's path is not valid UTF-8")?;
                Ok(Self::Sqlite(path.to_owned()))
            }
        }
    }
}

impl ManageConnection for Location {
    type Connection = Db;
    type Error = r2d2::Error;

    fn connect(&self) -> Result<Db, r2d2::Error> {
        match self {
            Self::Postgres(url) => {
                let mut db = PgConnection::establish(url).map_err(r2d2::Error::ConnectionError)?;
                db.batch_execute("SET client_min_messages = warning")
                    .map_err(r2d2::Error::QueryError)?;
                Ok(Db::Postgres(db))
            }
            Self::Sqlite(path) => {
                let mut db =
                    SqliteConnection::establish(path).map_err(r2d2::Error::ConnectionError)?;
                configure_sqlite(&mut db).map_err(r2d2::Error::QueryError)?;
                Ok(Db::Sqlite(db))
            }
        }
    }

    fn is_valid(&self, db: &mut Db) -> Result<(), r2d2::Error> {
        db.ping().map_err(r2d2::Error::QueryError)
    }

    fn has_broken(&self, db: &mut Db) -> bool {
        std::thread::panicking() || db.is_broken()
    }
}

fn configure_sqlite(db: &mut SqliteConnection) -> QueryResult<()> {
    const PRAGMAS: &str = "PRAGMA busy_timeout = 20000; PRAGMA journal_mode = WAL; \
                           PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;";
    // Switching a new file to WAL ignores the busy timeout, so two first starts can collide.
    for _ in 0..20 {
        if db.batch_execute(PRAGMAS).is_ok() {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    db.batch_execute(PRAGMAS)
}
