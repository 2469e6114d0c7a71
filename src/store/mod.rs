//! The database and the stored files. Each query is written once and runs on SQLite and PostgreSQL.

pub mod analyses;
pub mod announcements;
pub mod attempts;
pub mod audit;
pub mod batches;
mod columns;
pub mod competitions;
mod connection;
pub mod dump;
pub mod editions;
pub mod enquiries;
pub mod evaluations;
pub mod files;
pub mod fingerprints;
mod form_replies;
pub mod given_scores;
pub mod gold;
pub mod identities;
pub mod invitations;
pub mod jobs;
mod judged;
mod migrations;
mod outage;
pub mod registrations;
mod reminders;
mod schema;
pub mod signals;
mod site;
pub mod standings;
pub mod storage;
pub mod submissions;
pub mod tallies;
pub mod team_files;
pub mod teams;
#[cfg(test)]
mod tests;
pub mod tokens;
pub mod users;

pub use connection::{Db, Store};
pub use outage::Outage;
pub use site::NamedFiles;

/// A window on a long list.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub offset: i64,
    pub limit: i64,
}

impl Window {
    pub const ALL: Self = Self {
        offset: 0,
        limit: i64::MAX,
    };
}

/// The rows inside a [`Window`], and how many the whole list has.
pub type Counted<T> = (Vec<T>, i64);
