//! Scoring a submission against one gold version, as a job.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};

use crate::domain::ids::{CompetitionId, SubmissionId, TeamId, VersionId};
use crate::domain::timestamp::Timestamp;
use crate::scoring::judging::Identity;
use crate::scoring::{JudgeError, Judging};
use crate::service::gold::switching::switch_if_ready;
use crate::service::reading::errands::{Score, Validate};
use crate::service::reading::{LARGE_RUN_BYTES, Lane, Party, Reading, Unread};
use crate::service::results::analysing;
use crate::service::{App, Error, clock, jobs, judging};
use crate::store::Db;
use crate::store::competitions::{Competition, Phase};
use crate::store::evaluations::{EvaluationState, Scored};
use crate::store::gold::{Material, Version};
use crate::store::jobs::{Job, NewJob, Priority, Queue, Work};
use crate::store::submissions::Submission;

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

    let outcome = match score(app, job, (&competition, phase), version, &submission) {
        Err(Unread::Large) => return jobs::move_to_large_runs(app, job),
        outcome => outcome.map_err(Unread::into_cause)?,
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

/// The error inside is the reason, for the team, why the run has no score.
fn score(
    app: &Arc<App>,
    job: &Job,
    (competition, phase): (&Competition, &Phase),
    version: &Version,
    submission: &Submission,
) -> Result<Result<Scored, String>, Unread> {
    let run = match app.run_file(submission) {
        Err(Error::Internal(error)) => return Err(error.into()),
        Err(deleted) => return Ok(Err(deleted.to_string())),
        Ok(run) => run,
    };
    let judging = judging::for_job(app, job, phase.settings.judge_budget);
    let reading = Reading {
        // No team waits for a correction's rescoring.
        party: version
            .activated_at
            .map(|_| Party::Team(submission.team_id)),
        version: Some(version),
        runs: vec![run],
        lane: match job.queue {
            Queue::Judging => Lane::Judged(&judging),
            Queue::LargeRuns => Lane::Large,
            _ => Lane::Quick,
        },
        request: None,
    };
    let errand = Score {
        public: (phase.settings.private_percent > 0).then(|| competition.public_documents(phase)),
        judges: judges_of(version, &judging).map_err(anyhow::Error::from)?,
    };
    let expected = &version.material.signature;
    match app.read_runs(reading.clone(), &errand)? {
        Some((signature, _)) if signature != *expected => Err(anyhow!(
            "this gold version is for {expected}, but the scorer is now {signature}"
        )
        .into()),
        Some((_, scored)) => Ok(Ok(scored.resting_on(&judging.recording())?)),
        None => {
            // The team is told the reason, so it must come from the validator, which has no gold.
            let (_, problems) = app.read_runs(reading, &Validate)?;
            let errors = problems.iter().filter(|problem| problem.is_error());
            let reasons = Vec::from_iter(errors.map(|problem| problem.message.replace('\0', "")));
            match reasons.is_empty() {
                true => Err(anyhow!("the scorer rejects a valid run").into()),
                false => Ok(Err(reasons.join(" "))),
            }
        }
    }
}

/// The models that the version was loaded with, which the server must still offer.
fn judges_of(
    version: &Version,
    judging: &Judging,
) -> Result<BTreeMap<String, Identity>, JudgeError> {
    let Material {
        settings,
        signature,
        judged,
        ..
    } = &version.material;
    if judged.is_some()
        && let offered = settings.judged_signature(judging)?
        && offered != *signature
    {
        return Err(JudgeError::Unusable(format!(
            "this gold version is for {signature}, and the server now offers {offered}. Offer the same model again, or load a new version"
        )));
    }
    let names = settings.judge_names().into_iter();
    names
        .map(|name| Ok((name.clone(), judging.judge(&name)?.identity().clone())))
        .collect()
}
