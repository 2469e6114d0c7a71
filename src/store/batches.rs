//! Archives of several runs, kept while their sender looks at the preview.

use anyhow::Result;
use diesel::prelude::*;
use serde::{Deserialize, Serialize};

use super::Db;
use super::columns::json;
use super::files::StoredFile;
use super::schema::batches;
use super::submissions::numbers;
use crate::domain::ids::{BatchId, PhaseId, TeamId};
use crate::domain::timestamp::Timestamp;
use crate::scoring::Problem;

#[derive(Clone, Debug, Queryable)]
pub struct Batch {
    pub id: BatchId,
    pub team_id: TeamId,
    pub phase_id: PhaseId,
    pub contents: BatchContents,
    pub received_at: Timestamp,
    /// Until when it can be confirmed.
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BatchContents {
    pub archive: StoredFile,
    pub entries: Vec<BatchEntry>,
    /// Says which files were not taken for runs.
    pub left_out: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BatchEntry {
    pub path: String,
    pub phase: PhaseId,
    pub file: StoredFile,
    pub valid: bool,
    #[serde(default)]
    pub read_as: Option<String>,
    pub problems: Vec<Problem>,
}

impl Db {
    pub fn insert_batch(
        &mut self,
        team: TeamId,
        phase: PhaseId,
        contents: &BatchContents,
        received_at: Timestamp,
        expires_at: Timestamp,
    ) -> Result<BatchId> {
        let row = (
            batches::team_id.eq(team.0),
            batches::phase_id.eq(phase.0),
            batches::contents.eq(json(contents)?),
            batches::received_at.eq(received_at.0),
            batches::expires_at.eq(expires_at.0),
        );
        Ok(diesel::insert_into(batches::table)
            .values(row)
            .returning(batches::id)
            .get_result(self)?)
    }

    pub fn open_batches(&mut self, phases: &[PhaseId], now: Timestamp) -> Result<Vec<Batch>> {
        let own = batches::table.filter(batches::phase_id.eq_any(numbers(phases)));
        Ok(own.filter(batches::expires_at.gt(now.0)).load(self)?)
    }

    pub fn expire_batch(&mut self, id: BatchId, now: Timestamp) -> Result<()> {
        diesel::update(batches::table.find(id.0))
            .set(batches::expires_at.eq(now.0))
            .execute(self)?;
        Ok(())
    }

    pub fn batch(&mut self, id: BatchId) -> Result<Option<Batch>> {
        Ok(batches::table.find(id.0).first(self).optional()?)
    }
}
