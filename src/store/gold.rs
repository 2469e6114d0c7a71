//! Gold sets and their versions.

use std::collections::BTreeMap;

use anyhow::Result;
use diesel::prelude::*;
use serde::{Deserialize, Serialize};

use super::Db;
use super::columns::json;
use super::files::StoredFile;
use super::schema::{gold_sets, gold_versions};
use crate::domain::choice::{Choice, choices};
use crate::domain::commitment::commitment;
use crate::domain::ids::{CompetitionId, GoldSetId, VersionId};
use crate::domain::timestamp::Timestamp;
use crate::programs::Trial;
use crate::scoring::{FileRole, Finding, Recording, RunFormat, Settings, Summary};

choices! {
    VersionState {
        Draft = "draft", "Waiting for review";
        Applying = "applying", "Rescoring";
        Active = "active", "In use";
        Retired = "retired", "Replaced";
    }
}

/// A task that any number of phases can share.
#[derive(Clone, Debug)]
pub struct GoldSet {
    pub id: GoldSetId,
    pub slug: String,
    pub split_seed: String,
    /// That of the newest version that it has had, kept or not.
    pub last_number: i32,
    /// Oldest first. At most one is active, and only the last can be pending.
    pub versions: Vec<Version>,
}

#[derive(Clone, Debug, Queryable)]
pub struct Version {
    pub id: VersionId,
    pub gold_set_id: GoldSetId,
    pub number: i32,
    pub state: VersionState,
    pub material: Material,
    pub reason: String,
    pub created_at: Timestamp,
    pub activated_at: Option<Timestamp>,
}

/// What a version consists of. Nothing that a score depends on ever changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Material {
    pub settings: Settings,
    pub signature: String,
    /// Why this version of Goldboard cannot read the files, if an earlier one stored them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
    pub files: BTreeMap<FileRole, StoredFile>,
    /// The roles in `files` that were made from the gold, for participants.
    pub derived: Vec<FileRole>,
    pub salt: String,
    pub summary: Summary,
    pub format: RunFormat,
    pub judged: Option<Judged>,
    /// How its program did on a sample run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trial: Option<Trial>,
    /// What participants get in place of a released archive that holds more than the task reads.
    #[serde(default)]
    pub copies: BTreeMap<FileRole, ReleasedCopy>,
    /// None until the competition's other files have been held against this version.
    #[serde(default)]
    pub screening: Option<Screening>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReleasedCopy {
    pub file: StoredFile,
    /// The paths of the files that it lacks.
    pub without: Vec<String>,
}

/// Where else a version's hidden material was looked for. What is not listed counts as holding it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Screening {
    /// By SHA-256.
    pub files: BTreeMap<String, Option<Finding>>,
    /// Whether a version of another gold set is a copy of this one, by its salt.
    pub versions: BTreeMap<String, bool>,
}

/// What a task that is scored by models has besides.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judged {
    /// The models that its judges' names stood for when it was loaded, with no answers.
    pub judges: Recording,
    pub calls_per_run: Option<u64>,
    /// The calls that it takes to complete the gold, where that is still to do.
    pub calls_to_complete: u64,
    /// Nothing goes to a judge, and so no run is scored, until an organizer says so.
    pub held: bool,
}

impl Material {
    pub fn has_gold(&self) -> bool {
        self.files.contains_key(&FileRole::Gold)
    }

    /// Whether a measure, or else the primary one, is known only as a whole.
    pub fn is_total(&self, measure: Option<&str>) -> bool {
        let measures = &self.summary.measures;
        let is_total = |name: &str| self.settings.describe(name).is_total;
        self.settings.has_totals()
            && match measure.or(measures.first().map(String::as_str)) {
                Some("mean") => self
                    .settings
                    .ranking_measures(measures)
                    .iter()
                    .any(|it| is_total(it)),
                name => name.is_some_and(is_total),
            }
    }

    pub fn is_held(&self) -> bool {
        self.judged.as_ref().is_some_and(|judged| judged.held)
    }

    /// The files that the organizers gave, from which the rest follow.
    pub fn supplied_files(&self) -> impl Iterator<Item = (FileRole, &StoredFile)> {
        let files = self.files.iter().map(|(role, file)| (*role, file));
        files.filter(|(role, _)| !self.derived.contains(role))
    }

    pub fn has_hidden_files(&self) -> bool {
        self.files.keys().any(|role| role.is_hidden())
    }

    /// The file that may leave the organizers' hands in `role`.
    pub fn shareable(&self, role: FileRole) -> Option<&StoredFile> {
        let copy = self.copies.get(&role).map(|copy| &copy.file);
        copy.or(self.files.get(&role))
    }

    pub fn role_of(&self, released: &StoredFile) -> Option<FileRole> {
        let found = self.released_files().find(|(_, file)| *file == released);
        found.map(|(role, _)| role)
    }

    /// What participants download.
    pub fn released_files(&self) -> impl Iterator<Item = (FileRole, &StoredFile)> {
        let roles = self.files.keys().filter(|role| !role.is_hidden());
        roles.filter_map(|&role| Some((role, self.shareable(role)?)))
    }

    pub fn commitment(&self) -> Option<String> {
        let files = self
            .files
            .iter()
            .map(|(role, file)| (*role, file.sha256.as_str()));
        self.has_gold().then(|| commitment(&self.salt, files))
    }
}

impl GoldSet {
    pub fn active(&self) -> Option<&Version> {
        self.versions
            .iter()
            .find(|version| version.state == VersionState::Active)
    }

    /// The version in use, and then the one that may replace it.
    pub fn current(&self) -> impl Iterator<Item = &Version> {
        self.active().into_iter().chain(self.pending())
    }

    pub fn version(&self, id: VersionId) -> Option<&Version> {
        self.versions.iter().find(|version| version.id == id)
    }

    pub fn pending(&self) -> Option<&Version> {
        self.versions
            .last()
            .filter(|version| version.state < VersionState::Active)
    }
}

impl Db {
    pub(super) fn gold_sets(&mut self, competition: CompetitionId) -> Result<Vec<GoldSet>> {
        let own = gold_sets::table.filter(gold_sets::competition_id.eq(competition.0));
        let columns = (
            gold_sets::id,
            gold_sets::slug,
            gold_sets::split_seed,
            gold_sets::last_number,
        );
        let rows: Vec<(GoldSetId, String, String, i32)> =
            own.order(gold_sets::id).select(columns).load(self)?;
        let mut versions: Vec<Version> = own
            .inner_join(gold_versions::table)
            .order(gold_versions::number)
            .select(gold_versions::all_columns)
            .load(self)?;
        let with_versions = |(id, slug, split_seed, last_number)| {
            let versions = versions
                .extract_if(.., |version| version.gold_set_id == id)
                .collect();
            GoldSet {
                id,
                slug,
                split_seed,
                last_number,
                versions,
            }
        };
        Ok(rows.into_iter().map(with_versions).collect())
    }

    pub fn insert_gold_set(
        &mut self,
        competition: CompetitionId,
        slug: &str,
        split_seed: &str,
    ) -> Result<GoldSet> {
        let row = (
            gold_sets::competition_id.eq(competition.0),
            gold_sets::slug.eq(slug),
            gold_sets::split_seed.eq(split_seed),
        );
        let id = diesel::insert_into(gold_sets::table)
            .values(row)
            .returning(gold_sets::id)
            .get_result(self)?;
        Ok(GoldSet {
            id,
            slug: slug.to_owned(),
            split_seed: split_seed.to_owned(),
            last_number: 0,
            versions: Vec::new(),
        })
    }

    /// Its versions go with it.
    pub fn delete_gold_set(&mut self, id: GoldSetId) -> Result<()> {
        diesel::delete(gold_versions::table.filter(gold_versions::gold_set_id.eq(id.0)))
            .execute(self)?;
        diesel::delete(gold_sets::table.find(id.0)).execute(self)?;
        Ok(())
    }

    /// Adds a draft under a number that the set has never had, in place of any pending version.
    pub fn insert_version(
        &mut self,
        set: &GoldSet,
        material: &Material,
        now: Timestamp,
    ) -> Result<Version> {
        let number = diesel::update(gold_sets::table.find(set.id.0))
            .set(gold_sets::last_number.eq(gold_sets::last_number + 1))
            .returning(gold_sets::last_number)
            .get_result(self)?;
        self.insert_version_as(number, set, material, now)
    }

    /// For a pending version's completed form, which keeps its number.
    pub fn insert_version_as(
        &mut self,
        number: i32,
        set: &GoldSet,
        material: &Material,
        now: Timestamp,
    ) -> Result<Version> {
        if let Some(pending) = set.pending() {
            self.delete_version(pending.id)?;
        }
        let row = (
            gold_versions::gold_set_id.eq(set.id.0),
            gold_versions::number.eq(number),
            gold_versions::state.eq(VersionState::Draft.word()),
            gold_versions::material.eq(json(material)?),
            gold_versions::reason.eq(""),
            gold_versions::created_at.eq(now.0),
        );
        Ok(diesel::insert_into(gold_versions::table)
            .values(row)
            .get_result(self)?)
    }

    pub fn update_material(&mut self, id: VersionId, material: &Material) -> Result<()> {
        diesel::update(gold_versions::table.find(id.0))
            .set(gold_versions::material.eq(json(material)?))
            .execute(self)?;
        Ok(())
    }

    /// Its evaluations go with it.
    pub fn delete_version(&mut self, id: VersionId) -> Result<()> {
        diesel::delete(gold_versions::table.find(id.0)).execute(self)?;
        Ok(())
    }

    pub fn mark_version_applying(&mut self, id: VersionId, reason: &str) -> Result<()> {
        let row = (
            gold_versions::state.eq(VersionState::Applying.word()),
            gold_versions::reason.eq(reason),
        );
        diesel::update(gold_versions::table.find(id.0))
            .set(row)
            .execute(self)?;
        Ok(())
    }

    pub fn activate_version(&mut self, version: &Version, now: Timestamp) -> Result<()> {
        let active = gold_versions::table
            .filter(gold_versions::gold_set_id.eq(version.gold_set_id.0))
            .filter(gold_versions::state.eq(VersionState::Active.word()));
        diesel::update(active)
            .set(gold_versions::state.eq(VersionState::Retired.word()))
            .execute(self)?;
        let row = (
            gold_versions::state.eq(VersionState::Active.word()),
            gold_versions::activated_at.eq(now.0),
        );
        diesel::update(gold_versions::table.find(version.id.0))
            .set(row)
            .execute(self)?;
        Ok(())
    }
}
