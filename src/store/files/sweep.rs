//! Removing files that no row names.
//!
//! An upload can name an old orphan again at any moment. So an orphan is first moved aside, where
//! readers still find it, and only a later sweep deletes it or moves it back.

use std::io;
use std::time::Duration;

use super::backend::{Backend, unless_gone};
use super::pieces::PIECES;
use super::{CACHE, Files, KEPT, SCRATCH, SWEPT, key};
use crate::store::NamedFiles;

#[derive(Debug, Default, PartialEq)]
pub struct Swept {
    pub set_aside: u64,
    pub deleted: u64,
    pub freed_bytes: u64,
}

impl Files {
    /// Touches nothing that is younger than `grace`, which must be longer than any upload.
    pub fn sweep(&self, named: &NamedFiles, grace: Duration) -> io::Result<Swept> {
        let (backend, mut swept) = (self.backend(), Swept::default());
        for file in backend.list(SWEPT)? {
            if named.all.contains(&file.name) {
                unless_gone(backend.rename(&key(SWEPT, &file.name), &key(KEPT, &file.name)))?;
            }
        }
        let mut clear = |backend: &dyn Backend, area, spare: &dyn Fn(&String) -> bool| {
            for file in backend.list(area)? {
                if file.age >= grace && !spare(&file.name) {
                    unless_gone(backend.delete(&key(area, &file.name)))?;
                    swept.deleted += 1;
                    swept.freed_bytes += file.size;
                }
            }
            io::Result::Ok(())
        };
        clear(backend, SWEPT, &|name| named.all.contains(name))?;
        clear(backend, PIECES, &|_| false)?;
        clear(&self.local, SCRATCH, &|_| false)?;
        // A loaded task can go back to its files.
        clear(&self.local, CACHE, &|name| named.of_tasks.contains(name))?;

        for file in backend.list(KEPT)? {
            if file.age >= grace && !named.all.contains(&file.name) {
                unless_gone(backend.rename(&key(KEPT, &file.name), &key(SWEPT, &file.name)))?;
                swept.set_aside += 1;
            }
        }
        Ok(swept)
    }
}
