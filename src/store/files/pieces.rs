//! The pieces of uploads that are still under way. They are kept in the backend, so that an upload can
//! go on through another server.

use std::io::{self, Read};

use super::backend::{Listed, unless_gone};
use super::{Files, Staged, key};
use crate::domain::ids::UserId;

pub(super) const PIECES: &str = "pieces";

fn name_of(owner: UserId, sha256: &str) -> String {
    format!("{owner}-{sha256}")
}

impl Files {
    pub fn put_piece(&self, owner: UserId, piece: Staged) -> io::Result<()> {
        let name = name_of(owner, &piece.file.sha256);
        self.backend().put(&key(PIECES, &name), piece.temporary)
    }

    /// Each is named by its SHA-256.
    pub fn pieces(&self, owner: UserId) -> io::Result<Vec<Listed>> {
        let own = |piece: Listed| {
            let name = piece.name.strip_prefix(&name_of(owner, ""))?.to_owned();
            Some(Listed { name, ..piece })
        };
        Ok(self
            .backend()
            .list(PIECES)?
            .into_iter()
            .filter_map(own)
            .collect())
    }

    pub fn read_piece(&self, owner: UserId, sha256: &str) -> io::Result<Box<dyn Read>> {
        self.backend().open(&key(PIECES, &name_of(owner, sha256)))
    }

    pub fn delete_piece(&self, owner: UserId, sha256: &str) -> io::Result<()> {
        unless_gone(self.backend().delete(&key(PIECES, &name_of(owner, sha256))))
    }
}
