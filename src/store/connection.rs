//! Opening a database, and transactions.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use diesel::connection::{AnsiTransactionManager, SimpleConnection, TransactionManager};
use diesel::prelude::*;
use diesel::r2d2::{self, ManageConnection, Pool, R2D2Connection};

use super::Outage;

const SQLITE_FILE: &str = "goldboard.sqlite3";
const POOL_SIZE: u32 = 12;
/// The advisory lock that makes PostgreSQL's writers take turns, as SQLite's do.
const WRITE_LOCK: i64 = 0x676f_6c64;

/// A machine that vanishes in mid-transaction must not keep the write lock for long.
const POSTGRES_SETTINGS: &str = "SET client_min_messages = warning; SET tcp_keepalives_idle = 5; \
    SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3";

/// A connection inside a transaction. Its queries are spread over this module's files.
#[derive(diesel::MultiConnection)]
pub enum Db {
    Postgres(PgConnection),
    Sqlite(SqliteConnection),
}

pub struct Store {
    pool: Pool<Location>,
    location: Location,
    /// The last migration.
    pub schema: String,
    /// Writers of this process queue here, and so hold no connection while they wait.
    writing: Mutex<()>,
}

impl Store {
    /// Opens the database that `url` names, or else SQLite in `data`, and brings it up to date.
    pub fn open(data: &Path, url: Option<&str>) -> Result<Self> {
        Self::open_as_of(data, url, None)
    }

    /// Migrates no further than `schema`, so that an older backup's rows fit.
    pub fn open_as_of(data: &Path, url: Option<&str>, schema: Option<&str>) -> Result<Self> {
        let location = Location::from(data, url)?;
        let mut db = location.connect().context("cannot open the database")?;
        // Under the write lock, so that processes which start together do not race.
        let schema = db.within(Mode::Write, |db| db.migrate(schema))?;
        let pool = Pool::builder()
            .max_size(POOL_SIZE)
            .min_idle(Some(1))
            .test_on_check_out(matches!(location, Location::Postgres(_)))
            .error_handler(Box::new(r2d2::NopErrorHandler))
            .connection_timeout(Duration::from_secs(5))
            .build(location.clone())?;
        Ok(Self {
            pool,
            location,
            schema,
            writing: Mutex::new(()),
        })
    }

    /// Whether there is a database to open, as opposed to one that opening would create.
    pub fn exists(data: &Path, url: Option<&str>) -> bool {
        url.is_some_and(|url| !url.is_empty()) || data.join(SQLITE_FILE).is_file()
    }

    pub(super) fn postgres_url(&self) -> Option<&str> {
        match &self.location {
            Location::Postgres(url) => Some(url),
            Location::Sqlite(_) => None,
        }
    }

    /// Runs `work` on one consistent snapshot.
    pub fn read<T, E: From<anyhow::Error>>(
        &self,
        work: impl FnOnce(&mut Db) -> Result<T, E>,
    ) -> Result<T, E> {
        self.transaction(Mode::Read, work)
    }

    /// Runs `work` while no other writer does, so whatever it has checked still holds when it
    /// commits. An error undoes all of it.
    pub fn write<T, E: From<anyhow::Error>>(
        &self,
        work: impl FnOnce(&mut Db) -> Result<T, E>,
    ) -> Result<T, E> {
        let _turn = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        self.transaction(Mode::Write, work)
    }

    /// For claiming and renewing jobs. On PostgreSQL it locks only their rows, so workers wait
    /// neither for each other nor for uploads.
    pub fn lease<T>(&self, work: impl FnOnce(&mut Db) -> Result<T>) -> Result<T> {
        match self.location {
            Location::Postgres(_) => self.transaction(Mode::Lease, work),
            Location::Sqlite(_) => self.write(work),
        }
    }

    fn transaction<T, E: From<anyhow::Error>>(
        &self,
        mode: Mode,
        work: impl FnOnce(&mut Db) -> Result<T, E>,
    ) -> Result<T, E> {
        self.pool.get().map_err(unavailable)?.within(mode, work)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Read,
    Write,
    Lease,
}

fn unavailable(cause: impl std::error::Error + Send + Sync + 'static) -> anyhow::Error {
    Outage::Database.because(cause).into()
}

impl Db {
    fn within<T, E: From<anyhow::Error>>(
        &mut self,
        mode: Mode,
        work: impl FnOnce(&mut Db) -> Result<T, E>,
    ) -> Result<T, E> {
        type Manager = <Db as Connection>::TransactionManager;
        self.begin(mode).map_err(unavailable)?;
        let outcome = work(self);
        if outcome.is_ok() {
            Manager::commit_transaction(self).map_err(unavailable)?;
        } else if let (Err(lost), Self::Postgres(_)) = (Manager::rollback_transaction(self), self) {
            // On SQLite it only means that the first error has undone the transaction already.
            return Err(unavailable(lost).into());
        }
        outcome
    }

    fn begin(&mut self, mode: Mode) -> QueryResult<()> {
        match self {
            Self::Sqlite(db) => {
                let sql = if mode == Mode::Read {
                    "BEGIN"
                } else {
                    "BEGIN IMMEDIATE"
                };
                AnsiTransactionManager::begin_transaction_sql(db, sql)
            }
            Self::Postgres(db) => {
                let sql = match mode {
                    Mode::Read => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY".to_owned(),
                    Mode::Lease => "BEGIN ISOLATION LEVEL READ COMMITTED".to_owned(),
                    Mode::Write => {
                        format!(
                            "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({WRITE_LOCK})"
                        )
                    }
                };
                AnsiTransactionManager::begin_transaction_sql(db, &sql)
            }
        }
    }
}

/// Chosen by the URL's scheme: diesel's own guess would turn a mistyped URL into a new SQLite file.
#[derive(Clone)]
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
                db.batch_execute(POSTGRES_SETTINGS)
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
