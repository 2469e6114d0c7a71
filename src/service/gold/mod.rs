//! Gold sets: loading them, reviewing a version, and switching boards over to it.

mod cache;
pub(super) mod checking;
pub mod extra_settings;
pub mod loading;
pub mod review;
pub mod switching;

pub(super) use cache::Tasks;

use super::access::Access;
use super::{Error, Result};
use crate::store::Db;
use crate::store::competitions::Competition;
use crate::store::gold::{GoldSet, Version};
use crate::store::tokens::Secret;

pub(super) fn find_or_create_set(
    db: &mut Db,
    competition: &Competition,
    slug: &str,
) -> Result<GoldSet> {
    match competition.gold_set(slug) {
        Some(set) => Ok(set.clone()),
        None => Ok(db.insert_gold_set(competition.id, slug, &Secret::generate()?.0)?),
    }
}

/// The names that address a version.
#[derive(Clone, Debug)]
pub struct VersionPath {
    pub competition: String,
    pub gold_set: String,
    pub number: i32,
}

impl VersionPath {
    pub(super) fn find<'a>(&self, access: &'a Access) -> Result<(&'a GoldSet, &'a Version)> {
        let set = access
            .competition
            .gold_set(&self.gold_set)
            .ok_or(Error::NotFound("gold set"))?;
        let version = set
            .versions
            .iter()
            .find(|version| version.number == self.number);
        Ok((set, version.ok_or(Error::NotFound("gold version"))?))
    }
}

impl std::fmt::Display for VersionPath {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Gold set {}, version {}", self.gold_set, self.number)
    }
}
