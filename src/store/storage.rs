//! The files that teams and accounts have on the site.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::batches::Batch;
use super::schema::{batches, submissions};
use super::submissions::{Charge, numbers};
use crate::domain::ids::{PhaseId, SubmissionId, TeamId, UserId};
use crate::domain::timestamp::Timestamp;

/// A submission's file that has not expired.
#[derive(Queryable)]
pub struct KeptFile {
    pub submission: SubmissionId,
    pub team: TeamId,
    pub sha256: String,
    pub size: i64,
    pub valid: bool,
    pub charge: Charge,
}

macro_rules! kept_files {
    ($db:expr, $now:expr, $whose:expr) => {{
        let expiry = submissions::file_expires_at;
        Ok(submissions::table
            .filter($whose)
            .filter(expiry.is_null().or(expiry.gt($now.0)))
            .select((
                submissions::id,
                submissions::team_id,
                submissions::sha256,
                submissions::size,
                submissions::valid,
                submissions::charge,
            ))
            .order(submissions::id)
            .load($db)?)
    }};
}

impl Db {
    /// Of one team or of all.
    pub fn kept_files(
        &mut self,
        phases: &[PhaseId],
        team: Option<TeamId>,
        now: Timestamp,
    ) -> Result<Vec<KeptFile>> {
        let (first, last) = team.map_or((0, i64::MAX), |id| (id.0, id.0));
        let in_phases = submissions::phase_id.eq_any(numbers(phases));
        kept_files!(
            self,
            now,
            in_phases.and(submissions::team_id.between(first, last))
        )
    }

    pub fn files_sent_by(&mut self, user: UserId, now: Timestamp) -> Result<Vec<KeptFile>> {
        kept_files!(self, now, submissions::user_id.eq(user.0))
    }

    pub fn expire_file(&mut self, submission: SubmissionId, now: Timestamp) -> Result<()> {
        diesel::update(submissions::table.find(submission.0))
            .set(submissions::file_expires_at.eq(now.0))
            .execute(self)?;
        Ok(())
    }

    /// Of one team or of all.
    pub fn batches_since(
        &mut self,
        phases: &[PhaseId],
        team: Option<TeamId>,
        since: Timestamp,
    ) -> Result<Vec<Batch>> {
        let (first, last) = team.map_or((0, i64::MAX), |id| (id.0, id.0));
        Ok(batches::table
            .filter(batches::phase_id.eq_any(numbers(phases)))
            .filter(batches::team_id.between(first, last))
            .filter(batches::received_at.gt(since.0))
            .load(self)?)
    }

    pub fn delete_batches_before(&mut self, moment: Timestamp) -> Result<()> {
        diesel::delete(batches::table.filter(batches::received_at.le(moment.0))).execute(self)?;
        Ok(())
    }
}
