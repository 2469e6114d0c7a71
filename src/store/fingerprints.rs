//! Sketches of runs, as JSON, by which copies are found.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::schema::submissions;
use super::submissions::Submission;
use crate::domain::ids::{PhaseId, SubmissionId, TeamId};

#[derive(Queryable)]
pub struct Sketched {
    pub id: SubmissionId,
    pub team: TeamId,
    pub name: String,
    pub fingerprint: Option<String>,
}

impl Db {
    /// The phase's newest valid runs.
    pub fn fingerprints(&mut self, phase: PhaseId, most: i64) -> Result<Vec<Sketched>> {
        Ok(submissions::table
            .filter(submissions::phase_id.eq(phase.0))
            .filter(submissions::valid.eq(true))
            .filter(submissions::file_expires_at.is_null())
            .order(submissions::id.desc())
            .limit(most)
            .select((
                submissions::id,
                submissions::team_id,
                submissions::name,
                submissions::fingerprint,
            ))
            .load(self)?)
    }

    /// Newest first.
    pub fn runs_without_fingerprint(
        &mut self,
        phase: PhaseId,
        most: i64,
    ) -> Result<Vec<Submission>> {
        Ok(submissions::table
            .filter(submissions::phase_id.eq(phase.0))
            .filter(submissions::valid.eq(true))
            .filter(submissions::file_expires_at.is_null())
            .filter(submissions::fingerprint.is_null())
            .order(submissions::id.desc())
            .limit(most)
            .select(Submission::as_select())
            .load(self)?)
    }

    pub fn save_fingerprint(&mut self, id: SubmissionId, fingerprint: &str) -> Result<()> {
        diesel::update(submissions::table.find(id.0))
            .set(submissions::fingerprint.eq(fingerprint))
            .execute(self)?;
        Ok(())
    }
}
