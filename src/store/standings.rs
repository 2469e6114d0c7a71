//! What a board is made of, and what has changed in it since it was last read.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::schema::{evaluations, phases, submissions, tracks};
use super::submissions::Charge;
use crate::domain::choice::Choice;
use crate::domain::disclosure::Scores;
use crate::domain::ids::{CompetitionId, PhaseId, SubmissionId, TeamId, VersionId};
use crate::domain::ranking::Standing;
use crate::domain::timestamp::Timestamp;

/// Bounds a query's parameters, and the scores in memory at once.
pub(super) const IDS_AT_ONCE: usize = 1000;

/// The columns of a submission that a board depends on.
#[derive(Clone, Debug, Queryable, Selectable)]
#[diesel(table_name = submissions)]
pub struct BoardRun {
    pub id: SubmissionId,
    pub team_id: TeamId,
    pub name: String,
    pub received_at: Timestamp,
    pub standing: Standing,
    pub withdrawn_at: Option<Timestamp>,
    pub is_primary: bool,
}

impl Db {
    /// Grows with every change to the phase's runs, scores, teams or analyses.
    pub fn board_revision(&mut self, phase: PhaseId) -> Result<i64> {
        Ok(phases::table
            .find(phase.0)
            .select(phases::revision)
            .first(self)?)
    }

    pub(super) fn revise_board(&mut self, phase: PhaseId) -> Result<i64> {
        Ok(diesel::update(phases::table.find(phase.0))
            .set(phases::revision.eq(phases::revision + 1))
            .returning(phases::revision)
            .get_result(self)?)
    }

    pub(super) fn revise_boards(&mut self, competition: CompetitionId) -> Result<()> {
        let own = tracks::table.filter(tracks::competition_id.eq(competition.0));
        diesel::update(phases::table.filter(phases::track_id.eq_any(own.select(tracks::id))))
            .set(phases::revision.eq(phases::revision + 1))
            .execute(self)?;
        Ok(())
    }

    /// Oldest first. With no revision, all of them.
    pub fn runs_changed(
        &mut self,
        phase: PhaseId,
        since: Option<i64>,
    ) -> Result<Vec<SubmissionId>> {
        let mut ids: Vec<SubmissionId> = submissions::table
            .filter(submissions::phase_id.eq(phase.0))
            .filter(submissions::revision.gt(since.unwrap_or(-1)))
            .select(submissions::id)
            .load(self)?;
        ids.sort();
        Ok(ids)
    }

    /// Passes on those of `ids` that have scores under `version`. Refunded runs are left out.
    pub fn each_scored(
        &mut self,
        ids: &[SubmissionId],
        version: VersionId,
        mut take: impl FnMut(BoardRun, Scores),
    ) -> Result<()> {
        for chunk in ids.chunks(IDS_AT_ONCE) {
            let rows: Vec<(BoardRun, Option<Scores>)> = submissions::table
                .inner_join(evaluations::table)
                .filter(submissions::id.eq_any(chunk.iter().map(|id| id.0)))
                .filter(submissions::charge.ne(Charge::Refunded.word()))
                .filter(evaluations::version_id.eq(version.0))
                .order(submissions::id)
                .select((BoardRun::as_select(), evaluations::scores))
                .load(self)?;
            for (run, scores) in rows {
                if let Some(scores) = scores {
                    take(run, scores);
                }
            }
        }
        Ok(())
    }
}
