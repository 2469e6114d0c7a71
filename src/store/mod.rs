//! The database and the stored files. Each query is written once and runs on SQLite and PostgreSQL.

pub mod announcements;
pub mod attempts;
pub mod audit;
pub mod batches;
mod columns;
pub mod competitions;
mod connection;
pub mod editions;
pub mod evaluations;
pub mod files;
pub mod gold;
pub mod invitations;
pub mod jobs;
pub mod registrations;
mod schema;
pub mod submissions;
pub mod teams;
#[cfg(test)]
mod tests;
pub mod tokens;
pub mod users;

pub use connection::{Db, Store};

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
