//! The job queue. A job is enqueued in the transaction that needs it and claimed under a lease.

use std::time::Duration;

use anyhow::Result;
use diesel::dsl::{count_star, min, sql};
use diesel::prelude::*;
use diesel::sql_types::BigInt;
use serde::{Deserialize, Serialize};

use super::columns::{json, returned};
use super::schema::jobs;
use super::signals::Signal;
use super::{Counted, Db, Window};
use crate::domain::choice::{Choice, choices};
use crate::domain::ids::{CompetitionId, JobId, PhaseId, SubmissionId, TeamId, VersionId};
use crate::domain::timestamp::Timestamp;

/// How long a claim lasts unless it is renewed.
pub const LEASE: Duration = Duration::from_secs(10);

choices! {
    /// Each queue has its own workers, so nothing slow ever holds up an ordinary run.
    Queue {
        Scoring = "scoring", "Scoring";
        LargeRuns = "large-runs", "Scoring large runs";
        Judging = "judging", "Judging";
        Programs = "programs", "Running programs";
        Analysis = "analysis", "Analysing boards";
        Mail = "mail", "Mail";
    }
}

choices! {
    JobState {
        Queued = "queued", "Queued";
        Running = "running", "Running";
        Failed = "failed", "Failed";
        /// It needs an organizer's decision, such as a larger budget.
        Paused = "paused", "Paused";
    }
}

/// The states in which a job goes on by itself.
const LIVE: [&str; 2] = ["queued", "running"];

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
        /// An organizer wants its score, however many judgements have no verdict.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        accepts_unresolved: bool,
    },
    /// Rank ranges and groups for a phase's boards.
    Analyse {
        phase: PhaseId,
    },
    /// Sketches of a phase's runs, by which copies are found.
    Fingerprint {
        phase: PhaseId,
    },
    /// Has a judge add what a draft's gold lacks, and then lets runs be scored against it.
    CompleteGold {
        version: VersionId,
    },
    Mail(Email),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Email {
    pub to: String,
    pub subject: String,
    pub body: String,
}

#[derive(Clone, Debug, Queryable, Selectable)]
#[diesel(table_name = jobs)]
pub struct Job {
    pub id: JobId,
    pub queue: Queue,
    pub competition_id: Option<CompetitionId>,
    pub work: Work,
    pub state: JobState,
    /// Counted at each claim, so it also tells the current claim from an expired one.
    pub attempts: i32,
    /// The attempts that ended through no fault of the job's.
    pub excused: i32,
    /// How far a running job is, in words.
    pub progress: String,
    pub error: String,
    pub created_at: Timestamp,
}

pub struct NewJob<'a> {
    pub work: &'a Work,
    pub queue: Queue,
    pub priority: Priority,
    pub competition: Option<CompetitionId>,
    /// Teams take turns: a team's second waiting job comes after every other team's first.
    pub team: Option<TeamId>,
}

/// The jobs of one queue in one state.
#[derive(Debug, Queryable)]
pub struct Backlog {
    pub queue: Queue,
    pub state: JobState,
    pub jobs: i64,
    pub oldest: Option<Timestamp>,
}

impl Work {
    pub fn submission(&self) -> Option<SubmissionId> {
        match self {
            Self::Score { submission, .. } => Some(*submission),
            _ => None,
        }
    }
}

impl Job {
    /// The attempts that count against it.
    pub fn strikes(&self) -> usize {
        usize::try_from(self.attempts - self.excused).unwrap_or(0)
    }
}

/// The jobs that are queued and due, or whose lease has run out, in the order to take them.
macro_rules! due_jobs {
    ($queue:expr, $now:expr) => {
        jobs::table
            .filter(jobs::queue.eq($queue.word()))
            .filter(jobs::state.eq_any(LIVE))
            .filter(jobs::due_at.le($now.0))
            .order((jobs::priority, jobs::turn, jobs::id))
            .select(jobs::id)
            .limit(1)
    };
}

impl Db {
    /// The clock that leases go by: with several machines, the database's.
    pub fn now(&mut self) -> Result<Timestamp> {
        const NOW: &str = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint";
        Ok(match self {
            Self::Postgres(db) => Timestamp(diesel::select(sql::<BigInt>(NOW)).get_result(db)?),
            Self::Sqlite(_) => jiff::Timestamp::now().into(),
        })
    }

    pub fn enqueue(&mut self, job: NewJob, now: Timestamp) -> Result<()> {
        let NewJob {
            work,
            queue,
            priority,
            competition,
            team,
        } = job;
        let turn: i64 = match team {
            Some(team) => jobs::table
                .filter(jobs::team_id.eq(team.0))
                .filter(jobs::state.eq_any(LIVE))
                .count()
                .get_result(self)?,
            None => 0,
        };
        let row = (
            jobs::queue.eq(queue.word()),
            jobs::priority.eq(priority as i32),
            jobs::competition_id.eq(competition.map(|id| id.0)),
            jobs::work.eq(json(work)?),
            jobs::state.eq(JobState::Queued.word()),
            jobs::team_id.eq(team.map(|id| id.0)),
            jobs::turn.eq(turn),
            jobs::attempts.eq(0),
            jobs::excused.eq(0),
            jobs::due_at.eq(0),
            jobs::error.eq(""),
            jobs::created_at.eq(now.0),
        );
        diesel::insert_into(jobs::table).values(row).execute(self)?;
        self.signal(Signal::JobQueued)
    }

    pub fn jobs_with(&mut self, queue: Queue, work: &Work) -> Result<Vec<Job>> {
        let same = jobs::table
            .filter(jobs::queue.eq(queue.word()))
            .filter(jobs::work.eq(json(work)?));
        Ok(same.select(Job::as_select()).load(self)?)
    }

    pub fn has_due_job(&mut self, queue: Queue, now: Timestamp) -> Result<bool> {
        Ok(!due_jobs!(queue, now).load::<JobId>(self)?.is_empty())
    }

    pub fn claim_job(&mut self, queue: Queue, now: Timestamp) -> Result<Option<Job>> {
        let due = due_jobs!(queue, now);
        let first: Option<JobId> = match self {
            Self::Postgres(db) => due.for_update().skip_locked().get_result(db).optional()?,
            Self::Sqlite(db) => due.get_result(db).optional()?,
        };
        let Some(id) = first else {
            return Ok(None);
        };
        let claim = (
            jobs::state.eq(JobState::Running.word()),
            jobs::attempts.eq(jobs::attempts + 1),
            jobs::progress.eq(""),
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
    pub fn hold_job(&mut self, job: &Job, now: Timestamp) -> Result<bool> {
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
    pub fn fail_job(&mut self, id: JobId, error: &str, retry_at: Option<Timestamp>) -> Result<()> {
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

    pub fn move_job(&mut self, id: JobId, queue: Queue) -> Result<()> {
        diesel::update(jobs::table.find(id.0))
            .set(jobs::queue.eq(queue.word()))
            .execute(self)?;
        Ok(())
    }

    pub fn pause_job(&mut self, id: JobId, reason: &str) -> Result<()> {
        let row = (
            jobs::state.eq(JobState::Paused.word()),
            jobs::error.eq(reason),
        );
        diesel::update(jobs::table.find(id.0))
            .set(row)
            .execute(self)?;
        Ok(())
    }

    pub fn set_job_progress(&mut self, id: JobId, progress: &str) -> Result<()> {
        diesel::update(jobs::table.find(id.0))
            .set(jobs::progress.eq(progress))
            .execute(self)?;
        Ok(())
    }

    pub fn excuse_attempt(&mut self, id: JobId) -> Result<()> {
        diesel::update(jobs::table.find(id.0))
            .set(jobs::excused.eq(jobs::excused + 1))
            .execute(self)?;
        Ok(())
    }

    pub fn backlog(&mut self) -> Result<Vec<Backlog>> {
        Ok(jobs::table
            .group_by((jobs::queue, jobs::state))
            .select((
                jobs::queue,
                jobs::state,
                count_star(),
                min(jobs::created_at),
            ))
            .load(self)?)
    }

    pub fn job(&mut self, id: JobId) -> Result<Option<Job>> {
        Ok(jobs::table
            .find(id.0)
            .select(Job::as_select())
            .first(self)
            .optional()?)
    }

    /// Those that wait for an organizer first, then the oldest.
    pub fn jobs(&mut self, competition: CompetitionId, window: Window) -> Result<Counted<Job>> {
        let own = jobs::table.filter(jobs::competition_id.eq(competition.0));
        let total = own.count().get_result(self)?;
        let ordered = own.order((jobs::state.eq_any(LIVE), jobs::id));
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
