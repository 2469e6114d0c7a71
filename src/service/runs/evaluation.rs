//! Scoring a submission against one gold version, as a job.

use anyhow::{Context as _, Result};

use crate::domain::disclosure::Scores;
use crate::domain::ids::{CompetitionId, SubmissionId, VersionId};
use crate::domain::moment::Moment;
use crate::domain::split::is_private;
use crate::scoring::{ReadOptions, Scoring, Severity};
use crate::service::gold::switching::switch_if_ready;
use crate::service::{App, clock, jobs};
use crate::store::Db;
use crate::store::evaluations::EvaluationState;
use crate::store::gold::Version;
use crate::store::jobs::{Job, Priority, Work};

/// Does nothing for a version without gold: its runs are scored when the gold arrives.
pub(in crate::service) fn queue(
    db: &mut Db,
    competition: CompetitionId,
    submission: SubmissionId,
    version: &Version,
    priority: Priority,
    now: Moment,
) -> Result<()> {
    if version.material.has_gold() {
        db.insert_evaluation(submission, version.id)?;
        db.enqueue(
            &Work::Score {
                submission,
                version: version.id,
            },
            priority,
            Some(competition),
            now,
        )?;
    }
    Ok(())
}

pub fn run(app: &App, job: &Job, submission: SubmissionId, version: VersionId) -> Result<()> {
    let competition = job.competition_id.context("the job names no competition")?;
    let (competition, submission) = app.store.read(|db| {
        anyhow::Ok((
            db.competition(competition)?,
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
    let scoring = app
        .task(version)?
        .score(&app.files.source(&submission.file()), &options)
        .context("cannot read the run")?;
    let outcome = match &scoring {
        Scoring::Scored(report) if report.signature != version.material.signature => Err(format!(
            "This gold version is for {}, but the scorer is now {}.",
            version.material.signature, report.signature
        )),
        Scoring::Scored(report) => {
            let percent = phase.settings.private_percent;
            let is_public = |document: &str| !is_private(&set.split_seed, document, percent);
            let public = (percent > 0).then(|| report.tallies().measures_where(is_public));
            Ok((
                Scores::new(report.measures.clone(), public),
                report.tallies(),
            ))
        }
        Scoring::Rejected(problems) => {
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
            Ok((scores, tallies)) => db.save_scores(submission.id, version.id, scores, tallies)?,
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
            Ok(())
        }
    })
}
