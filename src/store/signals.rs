//! How processes that share PostgreSQL wake each other. Nothing depends on a signal arriving.

use anyhow::Result;
use diesel::connection::SimpleConnection;
use diesel::{Connection, PgConnection};

use super::{Db, Store};
use crate::domain::ids::SubmissionId;

const CHANNEL: &str = "goldboard";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    JobQueued,
    Settled(SubmissionId),
}

pub struct Listener(PgConnection);

impl Db {
    /// Sent when the transaction commits.
    pub fn signal(&mut self, signal: Signal) -> Result<()> {
        if let Self::Postgres(db) = self {
            db.batch_execute(&match signal {
                Signal::JobQueued => format!("NOTIFY {CHANNEL}"),
                Signal::Settled(id) => format!("NOTIFY {CHANNEL}, '{id}'"),
            })?;
        }
        Ok(())
    }
}

impl Store {
    /// None on SQLite.
    pub fn listen(&self) -> Result<Option<Listener>> {
        let Some(url) = self.postgres_url() else {
            return Ok(None);
        };
        let mut db = PgConnection::establish(url)?;
        db.batch_execute(&format!("LISTEN {CHANNEL}"))?;
        Ok(Some(Listener(db)))
    }
}

impl Listener {
    /// What has arrived. It neither waits nor asks the database.
    pub fn take(&mut self) -> Result<Vec<Signal>> {
        let signals = self.0.notifications_iter().map(|notification| {
            Ok(notification?
                .payload
                .parse()
                .map_or(Signal::JobQueued, Signal::Settled))
        });
        signals.collect()
    }
}
