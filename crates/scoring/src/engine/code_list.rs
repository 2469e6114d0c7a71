//! The released list of valid codes.

use compact_str::CompactString;
use foldhash::HashMap;

use super::loader::{FileRole, Loader};
use crate::formats::tables;
use crate::index::code_key;
use crate::problems::TaskError;

/// Each code as the list spells it, under its key.
#[derive(Debug)]
pub(crate) struct CodeList(HashMap<CompactString, CompactString>);

impl CodeList {
    /// None if the task has none.
    pub(super) fn load(loader: &mut Loader) -> Result<Option<Self>, TaskError> {
        let Some(file) = loader.file(FileRole::Codes) else {
            return Ok(None);
        };
        let mut codes = HashMap::default();
        loader.read_table(&file, tables::CODES, |row, _| {
            codes
                .entry(code_key(row.values[0]))
                .or_insert_with(|| row.values[0].into());
        })?;
        Ok(Some(Self(codes)))
    }

    /// The list's own spelling of a code.
    pub fn find(&self, written: &str) -> Option<&str> {
        self.0.get(&code_key(written)).map(CompactString::as_str)
    }

    pub(super) fn examples(&self) -> Vec<&str> {
        let mut codes = Vec::from_iter(self.0.values().map(CompactString::as_str));
        codes.sort_unstable();
        codes.truncate(2);
        codes
    }
}
