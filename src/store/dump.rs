//! Every row as a line of JSON, in a form that either database takes back.

use std::io::{BufRead, Write};

use anyhow::{Context as _, Result, ensure};
use diesel::connection::{DefaultLoadingMode, SimpleConnection};
use diesel::pg::PgRowByRowLoadingMode;
use diesel::prelude::*;
use diesel::sql_query;
use diesel::sql_types::Text;

use super::Db;

/// Each after those that it refers to.
pub const TABLES: &[&str] = &[
    "users",
    "tokens",
    "identities",
    "attempts",
    "form_replies",
    "competitions",
    "organizers",
    "tracks",
    "phases",
    "gold_sets",
    "gold_versions",
    "teams",
    "registrations",
    "invitations",
    "identity_places",
    "announcements",
    "enquiries",
    "team_files",
    "reminders",
    "grants",
    "batches",
    "submissions",
    "evaluations",
    "editions",
    "judge_answers",
    "board_analyses",
    "jobs",
    "audit_entries",
];
/// Not dumped: a restored site is a new one, which must never sweep the original's files.
const OWN: &str = "site";
const BATCH_BYTES: usize = 1 << 20;

#[derive(QueryableByName)]
struct Line {
    #[diesel(sql_type = Text)]
    line: String,
}

impl Db {
    fn lines(&mut self, sqlite: &str, postgres: &str) -> Result<Vec<String>> {
        let lines: Vec<Line> = match self {
            Self::Sqlite(db) => sql_query(sqlite).load(db)?,
            Self::Postgres(db) => sql_query(postgres).load(db)?,
        };
        Ok(lines.into_iter().map(|row| row.line).collect())
    }

    /// The tables that hold the site's contents, in no order.
    pub fn table_names(&mut self) -> Result<Vec<String>> {
        let mut names = self.lines(
            "SELECT name AS line FROM sqlite_master WHERE type = 'table'",
            "SELECT tablename::text AS line FROM pg_tables WHERE schemaname = current_schema()",
        )?;
        names.retain(|name| {
            !name.starts_with("sqlite_") && !name.starts_with("__diesel") && name != OWN
        });
        Ok(names)
    }

    /// Only a name that passes this goes into SQL.
    fn columns(&mut self, table: &str) -> Result<Vec<String>> {
        ensure!(
            self.table_names()?.iter().any(|name| name == table),
            "there is no table {table:?}"
        );
        self.lines(
            &format!("SELECT name AS line FROM pragma_table_info('{table}')"),
            &format!("SELECT column_name::text AS line FROM information_schema.columns \
                 WHERE table_schema = current_schema() AND table_name = '{table}' ORDER BY ordinal_position"),
        )
    }

    /// SQLite's, which has no JSON for bytes. They are written as PostgreSQL does: `\x` and hex digits.
    fn blob_columns(&mut self, table: &str) -> Result<Vec<String>> {
        self.lines(
            &format!("SELECT name AS line FROM pragma_table_info('{table}') WHERE type = 'BLOB'"),
            "SELECT '' || '' AS line WHERE false",
        )
    }

    /// Returns how many rows it wrote.
    pub fn dump(&mut self, table: &str, out: &mut dyn Write) -> Result<u64> {
        let (columns, blobs) = (self.columns(table)?, self.blob_columns(table)?);
        let pairs = Vec::from_iter(columns.iter().map(|column| match blobs.contains(column) {
            true => format!("'{column}', '\\x' || nullif(hex(\"{column}\"), '')"),
            false => format!("'{column}', \"{column}\""),
        }));
        let select = |object| {
            sql_query(format!(
                "SELECT CAST({object}({}) AS TEXT) AS line FROM {table}",
                pairs.join(", ")
            ))
        };
        let write = |count: u64, row: QueryResult<Line>| {
            writeln!(out, "{}", row?.line)?;
            Ok(count + 1)
        };
        match self {
            Self::Sqlite(db) => select("json_object")
                .load_iter::<_, DefaultLoadingMode>(db)?
                .try_fold(0, write),
            Self::Postgres(db) => select("json_build_object")
                .load_iter::<_, PgRowByRowLoadingMode>(db)?
                .try_fold(0, write),
        }
    }

    pub fn is_unused(&mut self) -> Result<bool> {
        for table in self.table_names()? {
            let any = format!("SELECT '' || '' AS line FROM \"{table}\" LIMIT 1");
            if !self.lines(&any, &any)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Fills an unused table from what [`Db::dump`] wrote, and returns how many rows it read.
    pub fn load(&mut self, table: &str, dumped: impl BufRead) -> Result<u64> {
        let columns = self.columns(table)?;
        let (mut count, mut batch, mut bytes) = (0, Vec::new(), 0);
        for line in dumped.lines() {
            let line = line?;
            (count, bytes) = (count + 1, bytes + line.len());
            batch.push(line);
            if bytes >= BATCH_BYTES {
                self.insert_all(table, &columns, &batch)?;
                (batch, bytes) = (Vec::new(), 0);
            }
        }
        self.insert_all(table, &columns, &batch)?;
        if let (Self::Postgres(db), true) = (self, columns.iter().any(|column| column == "id")) {
            db.batch_execute(&format!(
                "SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"
            ))?;
        }
        Ok(count)
    }

    fn insert_all(&mut self, table: &str, columns: &[String], rows: &[String]) -> Result<()> {
        let (rows, blobs) = (format!("[{}]", rows.join(",")), self.blob_columns(table)?);
        match self {
            Self::Sqlite(db) => {
                let values: Vec<_> = columns
                    .iter()
                    .map(|column| match blobs.contains(column) {
                        true => format!("unhex(substr(value ->> '{column}', 3))"),
                        false => format!("value ->> '{column}'"),
                    })
                    .collect();
                let sql = format!(
                    "INSERT INTO {table} SELECT {} FROM json_each(?)",
                    values.join(", ")
                );
                sql_query(sql).bind::<Text, _>(rows).execute(db)
            }
            Self::Postgres(db) => {
                let sql = format!("INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, $1::json)");
                sql_query(sql).bind::<Text, _>(rows).execute(db)
            }
        }
        .with_context(|| format!("cannot fill the table {table}"))?;
        Ok(())
    }
}
