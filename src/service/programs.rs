//! Tasks that are scored by their organizers' own programs: whether they may, and what those said.

use std::sync::Arc;

use tempfile::TempDir;

use super::{App, Contents, Context, Download, Error, Result, emails, runs};
use crate::domain::ids::SubmissionId;
use crate::domain::timestamp::Timestamp;
use crate::programs::{Programs, Trial, try_out};
use crate::scoring::{Task, TaskSpec};
use crate::store::Db;
use crate::store::competitions::{Competition, Phase};
use crate::store::jobs::Email;

pub(super) fn allowed(app: &App) -> Result<&Programs> {
    app.config.programs.as_ref().ok_or_else(|| {
        Error::refused(
            "programs-not-allowed",
            "This task runs a program of its own, and this site does not allow that. Its operator can, with --allow-programs.",
        )
    })
}

/// The task with all that its scores depend on in its settings. The folder holds its new lock.
pub(super) fn pinned(app: &App, spec: &TaskSpec) -> Result<(TaskSpec, Option<TempDir>)> {
    if !spec.settings.runs_program() {
        return Ok((spec.clone(), None));
    }
    let (programs, scratch) = (allowed(app)?, app.files.scratch_folder()?);
    Ok((
        programs.pin(spec, scratch.path(), &app.config.limits)?,
        Some(scratch),
    ))
}

/// For a pinned task. None if it has no program.
pub(super) fn trial(app: &App, spec: &TaskSpec, task: &Task) -> Result<Option<Trial>> {
    if !spec.settings.runs_program() {
        return Ok(None);
    }
    let (_turn, scratch) = (app.capacity.trials.acquire(()), app.files.scratch_folder()?);
    let runner = allowed(app)?.runner(spec, scratch.path());
    let runner = runner.map_err(|error| Error::invalid("program", format!("{error:#}")))?;
    let tried = try_out(task, spec, Arc::new(runner), &app.config.limits)?;
    tried.map(Some).map_err(|problems| Error::BadFiles {
        message: "The program does not work on its sample run.".to_owned(),
        problems,
        preview: None,
    })
}

pub(super) fn try_folder(app: &App, spec: &TaskSpec) -> Result<()> {
    let (spec, _lock) = pinned(app, spec)?;
    trial(app, &spec, &Task::load(&spec, &app.config.limits)?).map(drop)
}

/// The reason can quote the gold, so it stays on the site and out of the mail.
pub(super) fn tell_of_failure(
    db: &mut Db,
    (competition, phase): (&Competition, &Phase),
    run: SubmissionId,
    now: Timestamp,
) -> anyhow::Result<()> {
    for organizer in db.organizers(competition.id)? {
        emails::post_from_job(db, competition.id, now, |site| Email {
            to: organizer.email,
            subject: format!(
                "{}: the scoring program failed on a run",
                competition.settings.title
            ),
            body: format!(
                "The scoring program failed on submission {run}, in the phase “{}”. The run's page has the reason and the log.\n\n{site}/submissions/{run}\n",
                phase.settings.title
            ),
        })?;
    }
    Ok(())
}

/// False for anyone but organizers.
pub fn has_report(cx: &Context, id: SubmissionId) -> Result<bool> {
    cx.read(|db| {
        let (access, run) = runs::find(db, cx, id)?;
        let version = access
            .run_version(access.phase_by_id(run.phase_id)?)
            .filter(|_| access.organizer);
        let output = version.map_or(Ok(None), |it| db.program_output(id, it.id))?;
        Ok(output.is_some_and(|it| it.report.is_some()))
    })
}

#[derive(Clone, Copy)]
pub enum Part {
    Log,
    Report,
}

/// For organizers. Either can show the gold, so the look is logged.
pub fn output(cx: &Context, id: SubmissionId, part: Part) -> Result<Download> {
    let competition =
        cx.read(|db| Ok(runs::find(db, cx, id)?.0.competition.settings.slug.clone()))?;
    cx.manage(&competition, "program.output", |db, access| {
        let run = runs::find(db, cx, id)?.1;
        let version = access.run_version(access.phase_by_id(run.phase_id)?);
        let output = version.map_or(Ok(None), |it| db.program_output(id, it.id))?;
        let mut log = output.as_ref().map(|it| it.log.clone());
        let set = access
            .competition
            .gold_set(&access.phase_by_id(run.phase_id)?.settings.task);
        if let Some(draft) = set.and_then(|it| it.pending())
            && let Some(output) = db.program_output(id, draft.id)?
        {
            let heading = format!(
                "\nUnder version {}, which is not in use yet:\n",
                draft.number
            );
            *log.get_or_insert_default() += &(heading + &output.log);
        }
        let (name, text) = match part {
            Part::Log => ("program.log", log),
            Part::Report => ("program-report.html", output.and_then(|it| it.report)),
        };
        let download = Download {
            name: format!("submission-{id}-{name}"),
            contents: Contents::Bytes(
                text.ok_or_else(|| {
                    Error::refused("no-output", "No program has written that for this run.")
                })?
                .into(),
            ),
        };
        Ok((download, access.describe_run(db, &run)?))
    })
}
