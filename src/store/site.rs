//! What holds for the site as a whole.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use diesel::prelude::*;
use serde::Deserialize;

use super::Db;
use super::batches::BatchContents;
use super::competitions::Attachments;
use super::files::StoredFile;
use super::gold::Material;
use super::schema::{
    batches, competitions, editions, gold_versions, phases, site, submissions, team_files,
};
use crate::domain::timestamp::Timestamp;

/// The SHA-256 of every file that a row names.
#[derive(Debug, Default)]
pub struct NamedFiles {
    pub all: BTreeSet<String>,
    /// Those of gold versions.
    pub of_tasks: BTreeSet<String>,
}

#[derive(Deserialize)]
struct ManifestFiles {
    files: BTreeMap<String, String>,
}

impl Db {
    /// Tells this site from any other, also from one that was restored from its backup.
    pub fn site_identity(&mut self) -> Result<String> {
        Ok(site::table.select(site::identity).first(self)?)
    }

    /// A number that triggers change whenever [`Db::competition`] could give something else.
    /// It is random, so that one from a transaction that was undone never comes again.
    pub fn structure_revision(&mut self) -> Result<i64> {
        Ok(site::table.select(site::revision).first(self)?)
    }

    /// The site's address, if it sends mail.
    pub fn mail_url(&mut self) -> Result<Option<String>> {
        Ok(site::table.select(site::mail_url).first(self)?)
    }

    pub fn set_mail_url(&mut self, url: Option<&str>) -> Result<()> {
        diesel::update(site::table)
            .set(site::mail_url.eq(url))
            .execute(self)?;
        Ok(())
    }

    pub fn task_files(&mut self) -> Result<BTreeSet<String>> {
        let materials: Vec<Material> = gold_versions::table
            .select(gold_versions::material)
            .load(self)?;
        let files = materials.into_iter().flat_map(|material| {
            let copies = material.copies.into_values().map(|copy| copy.file);
            material.files.into_values().chain(copies)
        });
        Ok(files.map(|file| file.sha256).collect())
    }

    /// A new place that names files must be added here, or its files are swept and not backed up.
    pub fn named_files(&mut self, now: Timestamp) -> Result<NamedFiles> {
        let of_tasks = self.task_files()?;
        let mut all = of_tasks.clone();
        let expiry = submissions::file_expires_at;
        let kept = submissions::table.filter(expiry.is_null().or(expiry.gt(now.0)));
        all.extend(kept.select(submissions::sha256).load::<String>(self)?);
        let attached = phases::table
            .select(phases::attachments)
            .load::<Attachments>(self)?;
        let images = competitions::table
            .select(competitions::images)
            .load::<Attachments>(self)?;
        let of_teams = team_files::table
            .select(team_files::file)
            .load::<StoredFile>(self)?;
        let files = attached
            .into_iter()
            .chain(images)
            .flat_map(|it| it.0)
            .chain(of_teams);
        all.extend(files.map(|file| file.sha256));
        let previews = batches::table.filter(batches::expires_at.gt(now.0));
        for batch in previews
            .select(batches::contents)
            .load::<BatchContents>(self)?
        {
            all.insert(batch.archive.sha256);
        }
        for manifest in editions::table
            .select(editions::manifest)
            .load::<String>(self)?
        {
            all.extend(
                serde_json::from_str::<ManifestFiles>(&manifest)?
                    .files
                    .into_values(),
            );
        }
        Ok(NamedFiles { all, of_tasks })
    }
}
