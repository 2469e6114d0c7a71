//! Runs: taking them in, scoring them, showing them, and what teams and organizers change later.

pub(super) mod admission;
pub mod batches;
pub mod editing;
pub mod evaluation;
pub mod given_scores;
pub mod moderation;
pub mod pieces;
pub mod storage;
pub mod upload;
pub mod views;

pub use self::admission::FREE_PROGRAM_FAILURES;
use super::access::Access;
use super::{Context, Error, Result};
use crate::domain::ids::{SubmissionId, TeamId};
use crate::store::Db;
use crate::store::submissions::Submission;

/// The caller's access to a team's competition, if the caller is a member or an organizer.
fn access_to_team(db: &mut Db, cx: &Context, team: TeamId) -> Result<Option<Access>> {
    let Some(team) = db.team(team)? else {
        return Ok(None);
    };
    Ok(Access::by_id(db, cx, team.competition_id)?
        .filter(|access| access.organizer || access.is_own(team.id)))
}

/// A submission exists only for its team and the organizers, and opens only for those of them who
/// may have its phase's files.
pub(super) fn find(db: &mut Db, cx: &Context, id: SubmissionId) -> Result<(Access, Submission)> {
    cx.signed_in()?;
    let submission = db.submission(id)?.ok_or(Error::NotFound("submission"))?;
    let access =
        access_to_team(db, cx, submission.team_id)?.ok_or(Error::NotFound("submission"))?;
    access.require_released(access.phase_by_id(submission.phase_id)?)?;
    Ok((access, submission))
}
