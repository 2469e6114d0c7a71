//! Scoring a submission against one gold version, as a job.

use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};

use crate::analysis::with_intervals;
use crate::domain::disclosure::Scores;
use crate::domain::ids::{CompetitionId, SubmissionId, TeamId, VersionId};
use crate::domain::split::is_private;
use crate::domain::timestamp::Timestamp;
use crate::scoring::{JudgeError, ReadOptions, Scoring, Severity, Task};
use crate::service::capacity::LARGE_RUN_BYTES;
use crate::service::gold::switching::switch_if_ready;
use crate::service::results::analysing;
use crate::service::{App, clock, jobs, judging};
use crate::store::Db;
use crate::store::evaluations::{EvaluationState, Scored};
use crate::store::gold::Version;
use crate::store::jobs::{Job, NewJob, Priority, Queue, Work};

/// Does nothing for a version without gold: its runs are scored when the gold arrives. A run
/// that no team is waiting for gives way to those that are.
pub(in crate::service) fn queue(
    db: &mut Db,
    competition: CompetitionId,
    (submission, bytes): (SubmissionId, i64),
    version: &Version,
    waiting: Option<TeamId>,
    now: Timestamp,
) -> Result<()> {
    if !version.material.has_gold() || version.material.is_held() {
        return Ok(());
    }
    db.insert_evaluation(submission, version.id)?;
    let queue = match bytes.unsigned_abs() > LARGE_RUN_BYTES {
        _ if version.material.judged.is_some() => Queue::Judging,
        true => Queue::LargeRuns,
        false => Queue::Scoring,
    };
    let job = NewJob {
        work: &Work::Score {
            submission,
            version: version.id,
        },
        queue,
        priority: waiting.map_or(Priority::Bulk, |_| Priority::Now),
        competition: Some(competition),
        team: waiting,
    };
    db.enqueue(job, now)
}

pub fn run(app: &Arc<App>, job: &Job, submission: SubmissionId, version: VersionId) -> Result<()> {
    let competition = job.competition_id.context("the job names no competition")?;
    let (competition, submission) = app.store.read(|db| {
        anyhow::Ok((
            app.competition(db, competition)?,
            db.submission(submission)?
                .context("the submission is gone")?,
        ))
    })?;
    let (_, phase) = competition
        .phases()
        .find(|(_, phase)| phase.id == submission.phase_id)
        .context("the phase is gone")?;
    let set = competition
        .gold_set(&phase.settings.task)
        .context("the gold set is gone")?;
    let Some(version) = set.versions.iter().find(|it| it.id == version) else {
        // A draft that was discarded meanwhile.
        return jobs::complete(app, job);
    };

    let options = ReadOptions::new(app.config.limits).parts(submission.parts);
    let (mut task, run) = (app.task(version)?, app.files.source(&submission.file())?);
    let judging = judging::for_job(app, job, phase.settings.judge_budget);
    if version.material.judged.is_some() {
        task = Arc::new(Task::clone(&task).judged_by(&judging)?);
        if task.signature() != version.material.signature {
            bail!(JudgeError::Unusable(format!(
                "this gold version is for {}, and the server now offers {}. Offer the same model again, or load a new version",
                version.material.signature,
                task.signature()
            )));
        }
    }
    let (scoring, verdicts) = task.judge(&run, &options).map_err(|error| match error {
        JudgeError::Io(error) => anyhow::Error::from(error).context("cannot score the run"),
        other => other.into(),
    })?;
    let judged = verdicts.map(|verdicts| (verdicts, judging.recording()));
    let outcome = match &scoring {
        Scoring::Scored(report) if report.signature != version.material.signature => bail!(
            "this gold version is for {}, but the scorer is now {}",
            version.material.signature,
            report.signature
        ),
        Scoring::Scored(report) => {
            let percent = phase.settings.private_percent;
            let is_public = |document: &str| !is_private(&set.split_seed, document, percent);
            let public = (percent > 0).then(|| with_intervals(report.tallies(), is_public));
            let whole = with_intervals(report.tallies(), |_| true);
            Ok(Scored::new(
                &Scores::new(whole, public),
                report.tallies(),
                judged.as_ref(),
            )?)
        }
        Scoring::Rejected(_) => {
            // The team is told the reason, so it must come from the validator, which has no gold.
            let problems = app.released(version)?.validate(&run, &options)?.problems;
            ensure!(
                problems.iter().any(|it| it.is_error()),
                "the scorer rejects a valid run"
            );
            let errors = problems
                .iter()
                .filter(|problem| problem.severity == Severity::Error);
            Err(errors
                .map(|problem| problem.message.replace('\0', ""))
                .collect::<Vec<_>>()
                .join(" "))
        }
    };
    jobs::complete_with(app, job, |db| {
        match &outcome {
            Ok(scored) => db.save_scores(&submission, version.id, scored)?,
            Err(reason) => db.set_evaluation_state(
                submission.id,
                version.id,
                EvaluationState::Unscorable,
                reason,
            )?,
        }
        if version.activated_at.is_none() {
            switch_if_ready(db, competition.id, clock())
        } else {
            analysing::queue(db, competition.id, phase.id, clock())
        }
    })
}
