//! The job queue. A job is enqueued in the transaction that needs it and claimed under a lease.

use std::time::Duration;

use anyhow::Result;
use diesel::prelude::*;
use serde::{Deserialize, Serialize};

use super::columns::{json, returned};
use super::schema::jobs;
use super::{Counted, Db, Window};
use crate::domain::choice::{Choice, choices};
use crate::domain::ids::{CompetitionId, JobId, SubmissionId, VersionId};
use crate::domain::moment::Moment;

/// How long a claim lasts unless it is renewed.
pub const LEASE: Duration = Duration::from_secs(10);

choices! {
    /// Each queue has its own workers, so a slow mail server never holds up scoring.
    Queue {
        Scoring = "scoring", "Scoring";
        Mail = "mail", "Mail";
    }
}

choices! {
    JobState {
        Queued = "queued", "Queued";
        Running = "running", "Running";
        Failed = "failed", "Failed";
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Priority {
    /// Somebody is waiting for it.
    Now = 0,
    Bulk = 1,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Work {
    Score {
        submission: SubmissionId,
        version: VersionId,
    },
    Mail(Letter),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub to: String,
    pub subject: String,
    pub body: String,
}

#[derive(Clone, Debug, Queryable, Selectable)]
#[diesel(table_name = jobs)]
pub struct Job {
    pub id: JobId,
    pub competition_id: Option<CompetitionId>,
    pub work: Work,
    pub state: JobState,
    /// Counted at each claim, so it also tells the current claim from an expired one.
    pub attempts: i32,
    pub error: String,
    pub created_at: Moment,
}

impl Db {
    pub fn enqueue(
        &mut self,
        work: &Work,
        priority: Priority,
        competition: Option<CompetitionId>,
        now: Moment,
    ) -> Result<()> {
        let queue = match work {
            Work::Score { .. } => Queue::Scoring,
            Work::Mail(_) => Queue::Mail,
        };
        let row = (
            jobs::queue.eq(queue.word()),
            jobs::priority.eq(priority as i32),
            jobs::competition_id.eq(competition.map(|id| id.0)),
            jobs::work.eq(json(work)?),
            jobs::state.eq(JobState::Queued.word()),
            jobs::attempts.eq(0),
            jobs::due_at.eq(0),
            jobs::error.eq(""),
            jobs::created_at.eq(now.0),
        );
        diesel::insert_into(jobs::table).values(row).execute(self)?;
        Ok(())
    }

    /// The first job that is queued and due, or whose lease has run out.
    pub fn next_job(&mut self, queue: Queue, now: Moment) -> Result<Option<JobId>> {
        Ok(jobs::table
            .filter(jobs::queue.eq(queue.word()))
            .filter(jobs::state.ne(JobState::Failed.word()))
            .filter(jobs::due_at.le(now.0))
            .order((jobs::priority, jobs::id))
            .select(jobs::id)
            .first(self)
            .optional()?)
    }

    pub fn claim_job(&mut self, queue: Queue, now: Moment) -> Result<Option<Job>> {
        let Some(id) = self.next_job(queue, now)? else {
            return Ok(None);
        };
        let claim = (
            jobs::state.eq(JobState::Running.word()),
            jobs::attempts.eq(jobs::attempts + 1),
            jobs::due_at.eq(now.plus(LEASE).0),
        );
        Ok(Some(
            diesel::update(jobs::table.find(id.0))
                .set(claim)
                .returning(returned::<Job>())
                .get_result(self)?,
        ))
    }

    /// Renews the lease. False means that the job is no longer this claim's to finish.
    pub fn hold_job(&mut self, job: &Job, now: Moment) -> Result<bool> {
        let claimed = jobs::table
            .find(job.id.0)
            .filter(jobs::attempts.eq(job.attempts))
            .filter(jobs::state.eq(JobState::Running.word()));
        Ok(diesel::update(claimed)
            .set(jobs::due_at.eq(now.plus(LEASE).0))
            .execute(self)?
            > 0)
    }

    pub fn delete_job(&mut self, id: JobId) -> Result<()> {
        diesel::delete(jobs::table.find(id.0)).execute(self)?;
        Ok(())
    }

    /// Queues the job again for `retry_at`, or with `None` gives it up.
    pub fn fail_job(&mut self, id: JobId, error: &str, retry_at: Option<Moment>) -> Result<()> {
        let state = if retry_at.is_some() {
            JobState::Queued
        } else {
            JobState::Failed
        };
        let row = (
            jobs::state.eq(state.word()),
            jobs::error.eq(error),
            jobs::due_at.eq(retry_at.map_or(0, |at| at.0)),
        );
        diesel::update(jobs::table.find(id.0))
            .set(row)
            .execute(self)?;
        Ok(())
    }

    pub fn job(&mut self, id: JobId) -> Result<Option<Job>> {
        Ok(jobs::table
            .find(id.0)
            .select(Job::as_select())
            .first(self)
            .optional()?)
    }

    /// Failed jobs first, then the oldest.
    pub fn jobs(&mut self, competition: CompetitionId, window: Window) -> Result<Counted<Job>> {
        let own = jobs::table.filter(jobs::competition_id.eq(competition.0));
        let total = own.count().get_result(self)?;
        let ordered = own.order((jobs::state.ne(JobState::Failed.word()), jobs::id));
        Ok((
            ordered
                .limit(window.limit)
                .offset(window.offset)
                .select(Job::as_select())
                .load(self)?,
            total,
        ))
    }
}
