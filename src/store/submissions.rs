//! Uploaded runs. A submission's receipt and time never change.

use anyhow::Result;
use diesel::prelude::*;
use serde::{Deserialize, Serialize};

use super::columns::{json, returned};
use super::files::StoredFile;
use super::schema::submissions;
use super::{Counted, Db, Window};
use crate::domain::choice::{Choice, choices};
use crate::domain::consent::Declined;
use crate::domain::fields::Answers;
use crate::domain::ids::{PhaseId, SubmissionId, TeamId, UserId};
use crate::domain::ranking::Standing;
use crate::domain::timestamp::Timestamp;
use crate::scoring::Problem;

choices! {
    /// What a valid run costs its team.
    Charge {
        Quota = "quota", "Counts against the quota";
        Free = "free", "Uploaded by an organizer";
        /// Its score must never be shown to the team, which has had the slot back.
        Refunded = "refunded", "Withdrawn unseen";
    }
}

#[derive(Clone, Debug, Queryable, Selectable)]
#[diesel(table_name = submissions)]
pub struct Submission {
    pub id: SubmissionId,
    pub phase_id: PhaseId,
    pub team_id: TeamId,
    /// Who sent it.
    pub user_id: Option<UserId>,
    pub name: String,
    pub file_name: String,
    pub sha256: String,
    pub size: i64,
    pub parts: bool,
    pub received_at: Timestamp,
    pub valid: bool,
    pub charge: Charge,
    pub withdrawn_at: Option<Timestamp>,
    pub is_primary: bool,
    pub standing: Standing,
    pub standing_reason: String,
    pub answers: Answers,
    pub declined: Declined,
    pub problems: Problems,
    pub read_as: Option<String>,
    /// From when its file is no longer kept.
    pub file_expires_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problems(pub Vec<Problem>);

impl Submission {
    pub fn has_file(&self, now: Timestamp) -> bool {
        self.file_expires_at.is_none_or(|at| now < at)
    }

    pub fn file(&self) -> StoredFile {
        StoredFile {
            name: self.file_name.clone(),
            sha256: self.sha256.clone(),
            size: self.size.unsigned_abs(),
        }
    }
}

pub struct NewSubmission<'a> {
    pub phase: PhaseId,
    pub team: TeamId,
    pub user: Option<UserId>,
    pub name: &'a str,
    pub file: &'a StoredFile,
    pub parts: bool,
    pub received_at: Timestamp,
    pub valid: bool,
    pub problems: &'a [Problem],
    pub read_as: Option<&'a str>,
    pub charge: Charge,
    /// Tells a repeated request from a new one.
    pub request_key: Option<&'a str>,
    pub file_expires_at: Option<Timestamp>,
}

pub(super) fn numbers(phases: &[PhaseId]) -> Vec<i64> {
    phases.iter().map(|id| id.0).collect()
}

impl Db {
    pub fn insert_submission(&mut self, new: NewSubmission) -> Result<Submission> {
        let row = (
            submissions::phase_id.eq(new.phase.0),
            submissions::team_id.eq(new.team.0),
            submissions::user_id.eq(new.user.map(|id| id.0)),
            submissions::name.eq(new.name),
            submissions::file_name.eq(&new.file.name),
            submissions::sha256.eq(&new.file.sha256),
            submissions::size.eq(i64::try_from(new.file.size)?),
            submissions::parts.eq(new.parts),
            submissions::received_at.eq(new.received_at.0),
            submissions::valid.eq(new.valid),
            submissions::charge.eq(new.charge.word()),
            submissions::is_primary.eq(false),
            submissions::standing.eq(Standing::Regular.word()),
            submissions::standing_reason.eq(""),
            submissions::request_key.eq(new.request_key),
            submissions::answers.eq(json(&Answers::default())?),
            submissions::problems.eq(json(&new.problems)?),
            submissions::read_as.eq(new.read_as),
            submissions::file_expires_at.eq(new.file_expires_at.map(|at| at.0)),
        );
        let insert = diesel::insert_into(submissions::table).values(row);
        Ok(insert
            .returning(returned::<Submission>())
            .get_result(self)?)
    }

    /// Saves the parts that can change.
    pub fn update_submission(&mut self, submission: &Submission) -> Result<()> {
        let row = (
            submissions::name.eq(&submission.name),
            submissions::charge.eq(submission.charge.word()),
            submissions::withdrawn_at.eq(submission.withdrawn_at.map(|at| at.0)),
            submissions::is_primary.eq(submission.is_primary),
            submissions::standing.eq(submission.standing.word()),
            submissions::standing_reason.eq(&submission.standing_reason),
            submissions::answers.eq(json(&submission.answers)?),
            submissions::declined.eq(json(&submission.declined)?),
            submissions::revision.eq(self.revise_board(submission.phase_id)?),
        );
        let stored = submissions::table.find(submission.id.0);
        diesel::update(stored).set(row).execute(self)?;
        if submission.withdrawn_at.is_some() {
            // Sending the same request again is now meant as a new run.
            diesel::update(stored)
                .set(submissions::request_key.eq(None::<&str>))
                .execute(self)?;
        }
        Ok(())
    }

    pub fn clear_primary(&mut self, phase: PhaseId, team: TeamId) -> Result<()> {
        let own = submissions::table
            .filter(submissions::phase_id.eq(phase.0))
            .filter(submissions::team_id.eq(team.0))
            .filter(submissions::is_primary.eq(true));
        let revision = self.revise_board(phase)?;
        diesel::update(own)
            .set((
                submissions::is_primary.eq(false),
                submissions::revision.eq(revision),
            ))
            .execute(self)?;
        Ok(())
    }

    pub fn submission(&mut self, id: SubmissionId) -> Result<Option<Submission>> {
        Ok(submissions::table
            .find(id.0)
            .select(Submission::as_select())
            .first(self)
            .optional()?)
    }

    pub fn submission_by_request(
        &mut self,
        team: TeamId,
        request_key: &str,
    ) -> Result<Option<SubmissionId>> {
        let own = submissions::table.filter(submissions::team_id.eq(team.0));
        Ok(own
            .filter(submissions::request_key.eq(request_key))
            .select(submissions::id)
            .first(self)
            .optional()?)
    }

    /// Newest first, of one team or of all.
    pub fn submissions(
        &mut self,
        phases: &[PhaseId],
        team: Option<TeamId>,
        window: Window,
    ) -> Result<Counted<Submission>> {
        let teams = team.map_or((0, i64::MAX), |id| (id.0, id.0));
        let matching = submissions::table
            .filter(submissions::phase_id.eq_any(numbers(phases)))
            .filter(submissions::team_id.between(teams.0, teams.1));
        let total = matching.clone().count().get_result(self)?;
        let page = matching
            .order(submissions::id.desc())
            .limit(window.limit)
            .offset(window.offset);
        Ok((page.select(Submission::as_select()).load(self)?, total))
    }

    pub fn submission_count(&mut self, phases: &[PhaseId], team: Option<TeamId>) -> Result<i64> {
        Ok(self
            .submissions(
                phases,
                team,
                Window {
                    offset: 0,
                    limit: 0,
                },
            )?
            .1)
    }

    /// The runs that a team has spent quota on, with their upload times.
    pub fn charged_runs(
        &mut self,
        phase: PhaseId,
        team: TeamId,
    ) -> Result<Vec<(SubmissionId, Timestamp)>> {
        Ok(submissions::table
            .filter(submissions::phase_id.eq(phase.0))
            .filter(submissions::team_id.eq(team.0))
            .filter(submissions::valid.eq(true))
            .filter(submissions::charge.eq(Charge::Quota.word()))
            .select((submissions::id, submissions::received_at))
            .load(self)?)
    }

    /// Those that still have their files, oldest first, each with its size in bytes.
    pub fn valid_runs(&mut self, phases: &[PhaseId]) -> Result<Vec<(SubmissionId, i64)>> {
        let own = submissions::table.filter(submissions::phase_id.eq_any(numbers(phases)));
        Ok(own
            .filter(submissions::valid.eq(true))
            .filter(submissions::file_expires_at.is_null())
            .order(submissions::id)
            .select((submissions::id, submissions::size))
            .load(self)?)
    }

    /// How many valid runs each team has sent, for the teams that have.
    pub fn run_counts(&mut self, phases: &[PhaseId]) -> Result<Vec<(TeamId, i64)>> {
        Ok(submissions::table
            .filter(submissions::phase_id.eq_any(numbers(phases)))
            .filter(submissions::valid.eq(true))
            .group_by(submissions::team_id)
            .select((submissions::team_id, diesel::dsl::count_star()))
            .load(self)?)
    }
}
