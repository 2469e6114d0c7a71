//! The use cases. Each owns its transaction and its permission check; pages, the API and the
//! command line only call them.

mod access;
pub mod accounts;
mod app;
pub mod capacity;
pub mod competitions;
mod context;
pub mod demo;
pub mod emails;
mod error;
pub mod gold;
pub mod insight;
pub mod jobs;
pub mod judging;
mod lru;
pub mod operation;
mod paging;
pub mod people;
pub mod programs;
pub mod reading;
pub mod repeats;
pub mod results;
pub mod runs;
pub mod secrecy;
mod throttle;
pub mod transfer;

pub use access::{PhasePath, Preview};
pub use app::{App, Config, clock};
pub use context::Context;
pub use error::{Error, Result, STALE};
pub use paging::{Paged, Paging};
use serde::Deserialize;
use std::io::{Read, Seek};

use crate::analysis::BYTE_ORDER_MARK;

/// The body of an action that only needs a reason.
#[derive(Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reasoned {
    pub reason: String,
}

/// A file on its way to somebody who may have it.
pub struct Download {
    pub name: String,
    pub contents: Contents,
}

pub enum Contents {
    Bytes(Vec<u8>),
    File(std::fs::File),
}

impl Download {
    /// Of a scratch file that a reader has written.
    fn written(name: String, file: tempfile::NamedTempFile) -> Self {
        let contents = Contents::File(file.into_file());
        Self { name, contents }
    }

    /// A CSV file as Excel needs it. Programs, which use the API, get it without the mark.
    pub fn for_spreadsheet(self, app: &App) -> Result<Self> {
        let contents = match self.contents {
            Contents::Bytes(bytes) => Contents::Bytes([BYTE_ORDER_MARK, &bytes].concat()),
            Contents::File(file) => {
                let mut marked = app.files.scratch_file()?;
                std::io::copy(&mut BYTE_ORDER_MARK.chain(file), &mut marked)?;
                marked.rewind()?;
                Contents::File(marked)
            }
        };
        Ok(Self { contents, ..self })
    }

    fn stored(app: &App, file: &crate::store::files::StoredFile) -> Result<Self> {
        let contents = Contents::File(std::fs::File::open(app.files.path(&file.sha256)?)?);
        Ok(Self {
            name: file.name.clone(),
            contents,
        })
    }
}
