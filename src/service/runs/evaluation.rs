//! Scoring a submission against one gold version, as a job.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};

use crate::domain::disclosure::Scores;
use crate::domain::ids::{CompetitionId, SubmissionId, TeamId, VersionId};
use crate::domain::timestamp::Timestamp;
use crate::programs::Output;
use crate::scoring::judging::Identity;
use crate::scoring::{JudgeError, Judging};
use crate::service::gold::switching::switch_if_ready;
use crate::service::reading::errands::{Ending, Score, Validate};
use crate::service::reading::{LARGE_RUN_BYTES, Lane, Party, Reading, Unread};
use crate::service::results::analysing;
use crate::service::{App, Error, clock, jobs, judging, programs};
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
        _ if version.material.settings.runs_program() => Queue::Programs,
        true => Queue::LargeRuns,
        false => Queue::Scoring,
    };
    let job = NewJob {
        work: &Work::Score {
            submission,
            version: version.id,
            accepts_unresolved: false,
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

    if version.material.settings.is_scored_elsewhere() {
        return jobs::complete_with(app, job, |db| {
            save_given(db, version, &submission)?;
            follow_up(db, (&competition, phase), version)
        });
    }
    let (outcome, output) = match score(app, job, (&competition, phase), version, &submission) {
        Err(Unread::Large) => return jobs::move_to_large_runs(app, job),
        outcome => outcome.map_err(Unread::into_cause)?,
    };
    let save_output = |db: &mut Db| {
        (output.iter()).try_for_each(|it| db.save_program_output(submission.id, version.id, it))
    };
    match outcome {
        Outcome::Scored(scored) => jobs::complete_with(app, job, |db| {
            save_output(db)?;
            db.save_scores(&submission, version.id, &scored)?;
            follow_up(db, (&competition, phase), version)
        }),
        Outcome::Unscorable(reason) => jobs::complete_with(app, job, |db| {
            let state = EvaluationState::Unscorable;
            db.set_evaluation_state(submission.id, version.id, state, &reason)?;
            follow_up(db, (&competition, phase), version)
        }),
        Outcome::ProgramFailed(reason) => jobs::give_up(app, job, &reason, |db| {
            save_output(db)?;
            // A correction must not go into use, unnoticed, without the score that a run had.
            let had_score = db
                .evaluations(&[submission.id])?
                .iter()
                .any(|it| it.scores.is_some());
            let state = match had_score {
                true => EvaluationState::Failed,
                false => EvaluationState::ProgramFailed,
            };
            db.set_evaluation_state(submission.id, version.id, state, &reason)?;
            if version.activated_at.is_some() {
                programs::tell_of_failure(db, (&competition, phase), submission.id, clock())?;
            }
            follow_up(db, (&competition, phase), version)
        }),
    }
}

fn follow_up(
    db: &mut Db,
    (competition, phase): (&Competition, &Phase),
    version: &Version,
) -> Result<()> {
    match version.activated_at {
        None => switch_if_ready(db, competition.id, clock()),
        Some(_) => analysing::queue(db, competition.id, phase.id, clock()),
    }
}

fn save_given(db: &mut Db, version: &Version, run: &Submission) -> Result<()> {
    let given = db.scores_given_to(run.id)?;
    match given.and_then(|it| version.material.settings.tallies_from(&it)) {
        Some(tallies) => {
            let scores = Scores::new(tallies.measures(), None);
            db.save_scores(run, version.id, &Scored::new(&scores, tallies, None)?)
        }
        None => db.set_evaluation_state(run.id, version.id, EvaluationState::Awaited, ""),
    }
}

enum Outcome {
    Scored(Scored),
    /// With the reason, for the team.
    Unscorable(String),
    /// With the reason, for organizers.
    ProgramFailed(String),
}

/// Also gives what the task's programs said, if it has any.
fn score(
    app: &Arc<App>,
    job: &Job,
    (competition, phase): (&Competition, &Phase),
    version: &Version,
    submission: &Submission,
) -> Result<(Outcome, Option<Output>), Unread> {
    let run = match app.run_file(submission) {
        Err(Error::Internal(error)) => return Err(error.into()),
        Err(deleted) => return Ok((Outcome::Unscorable(deleted.to_string()), None)),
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
            Queue::Programs => Lane::Programs,
            _ => Lane::Quick,
        },
        request: None,
    };
    let errand = Score {
        public: (phase.settings.private_percent > 0).then(|| competition.public_documents(phase)),
        judges: judges_of(version, &judging).map_err(anyhow::Error::from)?,
        accepts_unresolved: matches!(
            job.work,
            Work::Score {
                accepts_unresolved: true,
                ..
            }
        ),
    };
    let expected = &version.material.signature;
    let (ending, output) = app.read_runs(reading.clone(), &errand)?;
    let outcome = match ending {
        Ending::Scored(signature, _) if signature != *expected => {
            let reason =
                anyhow!("this gold version is for {expected}, but the scorer is now {signature}");
            return Err(reason.into());
        }
        Ending::Scored(_, scored) => Outcome::Scored(scored.resting_on(&judging.recording())?),
        Ending::Unresolved(too_many) => {
            return Err(anyhow::Error::from(JudgeError::from(too_many)).into());
        }
        Ending::ProgramFailed(reason) => Outcome::ProgramFailed(reason.replace('\0', "")),
        Ending::Rejected => {
            // The team is told the reason, so it must come from the validator, which has no gold.
            let (_, problems) = app.read_runs(reading, &Validate)?;
            let errors = problems.iter().filter(|problem| problem.is_error());
            let reasons = Vec::from_iter(errors.map(|problem| problem.message.replace('\0', "")));
            if reasons.is_empty() {
                return Err(anyhow!("the scorer rejects a valid run").into());
            }
            Outcome::Unscorable(reasons.join(" "))
        }
    };
    Ok((outcome, output))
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
