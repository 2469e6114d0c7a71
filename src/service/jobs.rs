//! The life of a job: claimed, renewed, and finished or tried again.

use std::time::Duration;

use serde::Serialize;

use super::reading::Unread;
use super::{App, Context, Error, Paged, Paging, Result};
use crate::domain::ids::{JobId, SubmissionId};
use crate::domain::timestamp::Timestamp;
use crate::scoring::JudgeError;
use crate::scoring::judging::TooManyUnresolved;
use crate::store::evaluations::EvaluationState;
pub use crate::store::jobs::{Email, Job, LEASE, Queue, Work};
use crate::store::jobs::{JobState, NewJob, Priority};
use crate::store::signals::Signal;
use crate::store::{Db, Outage};

/// The pause before each further attempt. After the last, the job waits for an organizer.
fn pauses(work: &Work) -> &'static [u64] {
    match work {
        Work::Mail(_) => &[5, 60, 600, 3600],
        _ => &[1, 3],
    }
}

/// The pause before a job goes on after an outage. Such attempts are not counted.
const OUTAGE_PAUSE: Duration = Duration::from_secs(2);

pub fn claim(app: &App, queue: Queue) -> anyhow::Result<Option<Job>> {
    // Looking first keeps idle workers out of the writers' way.
    let has_work = |db: &mut Db| {
        let now = db.now()?;
        let gives_way = queue == Queue::Analysis && db.has_due_job(Queue::Scoring, now)?;
        anyhow::Ok(!gives_way && db.has_due_job(queue, now)?)
    };
    if !app.store.read(has_work)? {
        return Ok(None);
    }
    app.store.lease(|db| {
        let now = db.now()?;
        while let Some(job) = db.claim_job(queue, now)? {
            if job.strikes() <= pauses(&job.work).len() + 1 {
                mark(db, &job.work, EvaluationState::Running, "")?;
                return Ok(Some(job));
            }
            record_failure(
                db,
                &job,
                "Every worker that took this job stopped before finishing it.",
            )?;
        }
        Ok(None)
    })
}

/// Claims a job, waiting up to `patience` for one. A new job ends the wait at once.
pub fn claim_or_wait(app: &App, queue: Queue, patience: Duration) -> anyhow::Result<Option<Job>> {
    let seen = app.job_queued.count();
    let job = claim(app, queue)?;
    if job.is_none() {
        app.job_queued.wait_past(seen, patience);
    }
    Ok(job)
}

pub fn renew(app: &App, job: &Job) -> anyhow::Result<()> {
    app.store.lease(|db| holds(db, job).map(drop))
}

fn holds(db: &mut Db, job: &Job) -> anyhow::Result<bool> {
    let now = db.now()?;
    db.hold_job(job, now)
}

/// Passes on other processes' signals until `stop` says so, or the connection is lost.
pub fn relay_signals(app: &App, stop: impl Fn() -> bool) -> anyhow::Result<()> {
    if let Some(mut listener) = app.store.listen()? {
        while !stop() {
            listener
                .take()?
                .into_iter()
                .for_each(|signal| app.hear(signal));
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    Ok(())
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

/// For a job that another attempt would not help. It waits on the organizers' dashboard.
pub fn give_up(
    app: &App,
    job: &Job,
    reason: &str,
    save: impl FnOnce(&mut Db) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    settle(app, job, |db| {
        db.fail_job(job.id, reason, None).and_then(|()| save(db))
    })
}

/// Hands a run that proves to be large to the queue for those. The attempt is not counted.
pub(super) fn move_to_large_runs(app: &App, job: &Job) -> anyhow::Result<()> {
    settle(app, job, |db| {
        let now = db.now()?;
        db.excuse_attempt(job.id)?;
        db.move_job(job.id, Queue::LargeRuns)?;
        db.fail_job(job.id, "", Some(now))?;
        mark(db, &job.work, EvaluationState::Queued, "")
    })?;
    app.job_queued.notify();
    Ok(())
}

/// Renews the lease too. False means that the job is no longer this claim's.
pub(super) fn report_progress(app: &App, job: &Job, progress: &str) -> anyhow::Result<bool> {
    app.store
        .lease(|db| Ok(holds(db, job)? && db.set_job_progress(job.id, progress).map(|()| true)?))
}

pub fn fail(app: &App, job: &Job, error: &anyhow::Error) -> anyhow::Result<()> {
    let message = format!("{error:#}").replace('\0', "");
    let excuse = |db: &mut Db, reason: &str| {
        let again = db.now()?.plus(OUTAGE_PAUSE);
        db.excuse_attempt(job.id)?;
        db.fail_job(job.id, reason, Some(again))?;
        mark(db, &job.work, EvaluationState::Queued, reason)
    };
    settle(app, job, |db| {
        // Trying again is of no use until the limit is raised.
        if let Some(Unread::OverLimit(_)) = error.downcast_ref() {
            db.fail_job(job.id, &message, None)?;
            return mark(db, &job.work, EvaluationState::OverLimit, &message);
        }
        match (Outage::of(error), error.downcast_ref()) {
            (Some(outage), _) => excuse(db, &format!("Waiting, since {outage}.")),
            (_, Some(JudgeError::Cancelled)) => excuse(
                db,
                "Its worker was stopped. It will go on from where it was.",
            ),
            (
                _,
                Some(
                    JudgeError::OverBudget { .. }
                    | JudgeError::Unusable(_)
                    | JudgeError::Unresolved(_),
                ),
            ) => {
                db.pause_job(job.id, &message)?;
                mark(db, &job.work, EvaluationState::Queued, &message)
            }
            _ => record_failure(db, job, &message),
        }
    })
}

fn settle(
    app: &App,
    job: &Job,
    outcome: impl FnOnce(&mut Db) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let signal = job.work.submission().map(Signal::Settled);
    app.store.write(|db| {
        if holds(db, job)? {
            outcome(db)?;
        }
        signal.map_or(Ok(()), |signal| db.signal(signal))
    })?;
    signal.into_iter().for_each(|signal| app.hear(signal));
    Ok(())
}

fn record_failure(db: &mut Db, job: &Job, error: &str) -> anyhow::Result<()> {
    let (pause, now) = (
        pauses(&job.work).get(job.strikes().saturating_sub(1)),
        db.now()?,
    );
    db.fail_job(
        job.id,
        error,
        pause.map(|&seconds| now.plus(Duration::from_secs(seconds))),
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
            ..
        } => db.set_evaluation_state(submission, version, state, error),
        _ => Ok(()),
    }
}

/// A job as organizers see it. An email's text stays out: it can hold a private link.
#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct JobView {
    pub id: JobId,
    pub description: String,
    pub submission: Option<SubmissionId>,
    pub state: JobState,
    pub attempts: i32,
    pub error: String,
    /// How far a running job is, in words.
    pub progress: String,
    /// It is paused because the judge left too much unresolved, which an organizer may accept.
    pub can_be_accepted: bool,
    pub created_at: Timestamp,
}

fn can_be_accepted(job: &Job) -> bool {
    job.state == JobState::Paused && job.error.starts_with(TooManyUnresolved::START)
}

pub(super) fn view(job: Job) -> JobView {
    let can_be_accepted = can_be_accepted(&job);
    let submission = job.work.submission();
    let description = match &job.work {
        Work::Score { submission, .. } => format!("Score submission {submission}"),
        Work::Analyse { .. } => "Find a board’s rank ranges and groups".to_owned(),
        Work::Fingerprint { .. } => "Look for runs that are copies".to_owned(),
        Work::CompleteGold { .. } => "Complete a gold version with its judge".to_owned(),
        Work::Mail(email) => format!("Mail “{}” to {}", email.subject, email.to),
    };
    let Job {
        id,
        state,
        attempts,
        error,
        progress,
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
        progress: if state == JobState::Running {
            progress
        } else {
            String::new()
        },
        can_be_accepted,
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
    restart(cx, competition, id, "job.retry", |_| Ok(()))
}

/// Has a run scored although the judge leaves more than a fifth of it unresolved.
pub fn accept(cx: &Context, competition: &str, id: JobId) -> Result<()> {
    restart(cx, competition, id, "job.accept", |job| {
        match (can_be_accepted(job), &mut job.work) {
            (
                true,
                Work::Score {
                    accepts_unresolved, ..
                },
            ) => {
                *accepts_unresolved = true;
                Ok(())
            }
            _ => Err(Error::refused(
                "not-unresolved",
                "This job is not waiting because of unresolved verdicts.",
            )),
        }
    })
}

fn restart(
    cx: &Context,
    competition: &str,
    id: JobId,
    action: &'static str,
    change: impl FnOnce(&mut Job) -> Result<()>,
) -> Result<()> {
    cx.manage(competition, action, |db, access| {
        let own = db
            .job(id)?
            .filter(|job| job.competition_id == Some(access.competition.id));
        let mut job = own
            .filter(|job| matches!(job.state, JobState::Failed | JobState::Paused))
            .ok_or(Error::NotFound("failed or paused job"))?;
        change(&mut job)?;
        // A new row, so that no worker's old claim can match the restarted count of attempts.
        db.delete_job(job.id)?;
        let again = NewJob {
            work: &job.work,
            queue: job.queue,
            priority: Priority::Now,
            competition: job.competition_id,
            team: None,
        };
        db.enqueue(again, cx.now)?;
        mark(db, &job.work, EvaluationState::Queued, "")?;
        Ok(((), view(job).description))
    })
}
