//! Telling a failure of the machinery, which passes, from a fault of ours.

use std::error::Error;
use std::io::{self, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Outage {
    #[error("the server’s disk is full")]
    Disk,
    #[error("the database is not available")]
    Database,
    #[error("the file storage is not available")]
    Bucket,
}

#[derive(Debug, thiserror::Error)]
#[error("{outage}")]
pub(super) struct Caused {
    outage: Outage,
    source: Box<dyn Error + Send + Sync>,
}

/// How the two databases word a full disk. Diesel gives no code for it.
const FULL: [&str; 3] = [
    "database or disk is full",
    "disk I/O error",
    "No space left on device",
];

impl Outage {
    pub(super) fn because(self, cause: impl Into<Box<dyn Error + Send + Sync>>) -> Caused {
        Caused {
            outage: self,
            source: cause.into(),
        }
    }

    /// The outage behind an error, if there is one. The deepest cause counts.
    pub fn of(error: &anyhow::Error) -> Option<Self> {
        error.chain().rev().find_map(Self::named_by)
    }

    fn named_by(error: &(dyn Error + 'static)) -> Option<Self> {
        if let Some(error) = error.downcast_ref::<io::Error>() {
            return match error.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Some(Self::Disk),
                _ => Self::named_by(error.get_ref()?),
            };
        }
        if let Some(diesel::result::Error::DatabaseError(_, about)) = error.downcast_ref() {
            let full = FULL.iter().any(|words| about.message().contains(words));
            return full.then_some(Self::Disk);
        }
        let caused = error.downcast_ref::<Caused>().map(|caused| caused.outage);
        caused.or(error.downcast_ref().copied())
    }
}
