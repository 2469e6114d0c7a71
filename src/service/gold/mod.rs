//! Gold sets: loading them, reviewing a version, and switching boards over to it.

pub(super) mod checking;
pub mod extra_settings;
pub mod loading;
pub mod review;
pub mod switching;
pub mod upgrading;

use serde_json::{Value, json};

use super::access::Access;
use super::{Error, Result};
use crate::service::Context;
use crate::store::Db;
use crate::store::competitions::Competition;
use crate::store::gold::{GoldSet, Version, VersionState};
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

/// Which versions a set has, for [`Context::require_current`].
fn state(set: Option<&GoldSet>) -> Value {
    let describe = |it: &Version| {
        let stage = if it.state == VersionState::Applying {
            "being put to use"
        } else {
            "loaded"
        };
        format!("version {}, {stage} {}", it.number, it.created_at)
    };
    json!({
        "version_in_use": set.and_then(GoldSet::active).map(|it| it.number),
        "draft": set.and_then(GoldSet::pending).map(describe),
    })
}

/// Only a set that no phase uses.
pub fn delete_set(cx: &Context, competition: &str, slug: &str) -> Result<()> {
    cx.manage(competition, "gold.delete", |db, access| {
        let set = access
            .competition
            .gold_set(slug)
            .ok_or(Error::NotFound("gold set"))?;
        cx.require_current(&state(Some(set)))?;
        if !access.competition.phases_using(set).is_empty() {
            return Err(Error::refused(
                "in-use",
                "A phase uses this gold set. Give the phase another first.",
            ));
        }
        db.delete_gold_set(set.id)?;
        Ok(((), format!("Gold set {slug}")))
    })
}

/// The names that address a version.
#[derive(Clone, Debug)]
pub struct VersionPath {
    pub competition: String,
    pub gold_set: String,
    pub number: i32,
}

impl VersionPath {
    /// The version as the caller last saw it. One that has been replaced since is not just missing.
    pub(super) fn find_to_change<'a>(
        &self,
        cx: &Context,
        access: &'a Access,
    ) -> Result<(&'a GoldSet, &'a Version)> {
        let set = access.competition.gold_set(&self.gold_set);
        if let Some(set) = set.filter(|set| {
            (1..=set.last_number).contains(&self.number) && self.find(access).is_err()
        }) {
            let successor = set
                .pending()
                .map(|it| format!(" Version {} is the draft now; review that one.", it.number));
            let message = format!(
                "Version {} has been replaced or discarded, so nothing was done.{}",
                self.number,
                successor.unwrap_or_default()
            );
            return Err(Error::refused("stale", message));
        }
        cx.require_current(&state(set))?;
        self.find(access)
    }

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
