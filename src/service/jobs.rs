//! The life of a job: claimed, renewed, and finished or tried again.

use std::time::Duration;

use serde::Serialize;

use super::{App, Context, Error, Paged, Paging, Result, clock};
use crate::domain::ids::{JobId, SubmissionId};
use crate::domain::moment::Moment;
use crate::store::Db;
use crate::store::evaluations::EvaluationState;
pub use crate::store::jobs::{Job, LEASE, Letter, Queue, Work};
use crate::store::jobs::{JobState, Priority};

/// The pause before each further attempt. After the last, the job waits for an organizer.
fn pauses(work: &Work) -> &'static [u64] {
    match work {
        Work::Score { .. } => &[1, 3],
        Work::Mail(_) => &[5, 60, 600, 3600],
    }
}

pub fn claim(app: &App, queue: Queue) -> anyhow::Result<Option<Job>> {
    // Looking first keeps idle workers out of the writers' way.
    while app.store.read(|db| db.next_job(queue, clock()))?.is_some() {
        let claimed = app.store.write(|db| {
            let Some(job) = db.claim_job(queue, clock())? else {
                return anyhow::Ok(None);
            };
            if job.attempts as usize > pauses(&job.work).len() + 1 {
                record_failure(
                    db,
                    &job,
                    "Every worker that took this job stopped before finishing it.",
                )?;
                return Ok(None);
            }
            mark(db, &job.work, EvaluationState::Running, "")?;
            Ok(Some(job))
        })?;
        if claimed.is_some() {
            return Ok(claimed);
        }
    }
    Ok(None)
}

/// Claims a job, waiting up to `patience` for one. Jobs queued by this process end the wait at once.
pub fn claim_or_wait(app: &App, queue: Queue, patience: Duration) -> anyhow::Result<Option<Job>> {
    let seen = app.job_queued.rings();
    let job = claim(app, queue)?;
    if job.is_none() {
        app.job_queued.wait_past(seen, patience);
    }
    Ok(job)
}

pub fn renew(app: &App, job: &Job) -> anyhow::Result<()> {
    app.store.write(|db| db.hold_job(job, clock()).map(drop))
}

pub fn complete(app: &App, job: &Job) -> anyhow::Result<()> {
    complete_with(app, job, |_| Ok(()))
}

/// Saves a job's result and removes the job, unless another worker has taken it over.
pub(super) fn complete_with(
    app: &App,
    job: &Job,
    save: impl FnOnce(&mut Db) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    settle(app, job, |db| save(db).and_then(|()| db.delete_job(job.id)))
}

pub fn fail(app: &App, job: &Job, error: &str) -> anyhow::Result<()> {
    settle(app, job, |db| {
        record_failure(db, job, &error.replace('\0', ""))
    })
}

fn settle(
    app: &App,
    job: &Job,
    outcome: impl FnOnce(&mut Db) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    app.store.write(|db| {
        if db.hold_job(job, clock())? {
            outcome(db)
        } else {
            Ok(())
        }
    })?;
    app.job_finished.ring();
    Ok(())
}

fn record_failure(db: &mut Db, job: &Job, error: &str) -> anyhow::Result<()> {
    let pause = pauses(&job.work).get(job.attempts as usize - 1);
    db.fail_job(
        job.id,
        error,
        pause.map(|&seconds| clock().plus(Duration::from_secs(seconds))),
    )?;
    let state = if pause.is_some() {
        EvaluationState::Queued
    } else {
        EvaluationState::Failed
    };
    mark(db, &job.work, state, error)
}

fn mark(db: &mut Db, work: &Work, state: EvaluationState, error: &str) -> anyhow::Result<()> {
    match *work {
        Work::Score {
            submission,
            version,
        } => db.set_evaluation_state(submission, version, state, error),
        Work::Mail(_) => Ok(()),
    }
}

/// A job as organizers see it. A letter's text stays out: it can hold a private link.
#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct JobView {
    pub id: JobId,
    pub description: String,
    pub submission: Option<SubmissionId>,
    pub state: JobState,
    pub attempts: i32,
    pub error: String,
    pub created_at: Moment,
}

fn view(job: Job) -> JobView {
    let (description, submission) = match job.work {
        Work::Score { submission, .. } => {
            (format!("Score submission {submission}"), Some(submission))
        }
        Work::Mail(letter) => (format!("Mail “{}” to {}", letter.subject, letter.to), None),
    };
    let Job {
        id,
        state,
        attempts,
        error,
        created_at,
        ..
    } = job;
    JobView {
        id,
        description,
        submission,
        state,
        attempts,
        error,
        created_at,
    }
}

pub fn list(cx: &Context, competition: &str, paging: Paging) -> Result<Paged<JobView>> {
    cx.inspect(competition, |db, access| {
        let (jobs, total) = db.jobs(access.competition.id, paging.window())?;
        Ok(paging.of((jobs.into_iter().map(view).collect(), total)))
    })
}

pub fn retry(cx: &Context, competition: &str, id: JobId) -> Result<()> {
    cx.manage(competition, "job.retry", |db, access| {
        let own = db
            .job(id)?
            .filter(|job| job.competition_id == Some(access.competition.id));
        let job = own
            .filter(|job| job.state == JobState::Failed)
            .ok_or(Error::NotFound("failed job"))?;
        // A new row, so that no worker's old claim can match the restarted count of attempts.
        db.delete_job(job.id)?;
        db.enqueue(&job.work, Priority::Now, job.competition_id, cx.now)?;
        mark(db, &job.work, EvaluationState::Queued, "")?;
        Ok(((), view(job).description))
    })
}
