//! Numbered editions of a phase's official results. A published one never changes.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::columns::{json, returned};
use super::schema::editions;
use crate::domain::commitment::sha256_hex;
use crate::domain::ids::{EditionId, PhaseId, SubmissionId, VersionId};
use crate::domain::results::Results;
use crate::domain::timestamp::Timestamp;

#[derive(Clone, Debug, Queryable, Selectable, serde::Serialize, utoipa::ToSchema)]
#[diesel(table_name = editions)]
pub struct Edition {
    #[serde(skip)]
    pub id: EditionId,
    #[serde(skip)]
    pub phase_id: PhaseId,
    pub number: i32,
    #[serde(skip)]
    pub version_id: VersionId,
    /// Why it replaces the edition before it.
    pub reason: String,
    /// SHA-256 of the bundle's manifest.
    pub seal: String,
    #[serde(skip)]
    #[diesel(deserialize_as = i32)]
    pub decimals: u8,
    /// Null while organizers review it.
    pub published_at: Option<Timestamp>,
    pub bundle_released: bool,
    #[serde(skip)]
    pub unshared_runs: UnsharedRuns,
}

/// The runs that a bundle was released without, for lack of consent.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct UnsharedRuns(pub Vec<SubmissionId>);

pub struct NewEdition<'a> {
    pub phase: PhaseId,
    pub number: i32,
    pub version: VersionId,
    pub reason: &'a str,
    pub manifest: &'a str,
    pub results: &'a Results,
}

impl Db {
    pub(super) fn editions(
        &mut self,
        phases: impl Iterator<Item = PhaseId>,
    ) -> Result<Vec<Edition>> {
        let own = editions::table.filter(editions::phase_id.eq_any(phases.map(|id| id.0)));
        Ok(own
            .order(editions::number)
            .select(Edition::as_select())
            .load(self)?)
    }

    /// Adds an edition for review, in place of one that is still under review.
    pub fn insert_edition(&mut self, new: NewEdition, now: Timestamp) -> Result<Edition> {
        self.discard_unpublished_edition(new.phase)?;
        let row = (
            editions::phase_id.eq(new.phase.0),
            editions::number.eq(new.number),
            editions::version_id.eq(new.version.0),
            editions::reason.eq(new.reason),
            editions::seal.eq(sha256_hex(new.manifest)),
            editions::decimals.eq(i32::from(new.results.rules.decimals)),
            editions::created_at.eq(now.0),
            editions::bundle_released.eq(false),
            editions::manifest.eq(new.manifest),
            editions::results.eq(json(new.results)?),
        );
        Ok(diesel::insert_into(editions::table)
            .values(row)
            .returning(returned::<Edition>())
            .get_result(self)?)
    }

    pub fn discard_unpublished_edition(&mut self, phase: PhaseId) -> Result<()> {
        let own = editions::table.filter(editions::phase_id.eq(phase.0));
        diesel::delete(own.filter(editions::published_at.is_null())).execute(self)?;
        Ok(())
    }

    pub fn publish_edition(&mut self, id: EditionId, now: Timestamp) -> Result<()> {
        diesel::update(editions::table.find(id.0))
            .set(editions::published_at.eq(now.0))
            .execute(self)?;
        Ok(())
    }

    pub fn release_bundle(&mut self, id: EditionId, without: &UnsharedRuns) -> Result<()> {
        diesel::update(editions::table.find(id.0))
            .set((
                editions::bundle_released.eq(true),
                editions::unshared_runs.eq(json(without)?),
            ))
            .execute(self)?;
        Ok(())
    }

    pub fn edition_results(&mut self, id: EditionId) -> Result<Results> {
        let text: String = editions::table
            .find(id.0)
            .select(editions::results)
            .first(self)?;
        Ok(serde_json::from_str(&text)?)
    }

    /// Byte for byte as it was sealed.
    pub fn edition_manifest(&mut self, id: EditionId) -> Result<String> {
        Ok(editions::table
            .find(id.0)
            .select(editions::manifest)
            .first(self)?)
    }
}
