//! Taking in one run.
//!
//! A run is validated before it is acknowledged. Its status and its cost are then settled at
//! once, from released material alone; only scoring waits in the queue.

use serde::Serialize;

use super::{admission, editing, evaluation, storage};
use crate::domain::check::{Checks, is_blank};
use crate::domain::commitment::sha256_hex;
use crate::domain::ids::{SubmissionId, TeamId};
use crate::domain::ranking::Standing;
use crate::domain::timestamp::Timestamp;
use crate::scoring::{Problem, Source};
use crate::service::access::Access;
use crate::service::gold::checking::revealing_file;
use crate::service::reading::errands::Validate;
use crate::service::reading::{Reading, RunFile, Unread};
use crate::service::throttle::{CHECKS, FREE_UPLOADS};
use crate::service::{Context, Error, PhasePath, Result, emails};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::files::{Staged, StoredFile};
use crate::store::gold::Version;
use crate::store::jobs::{Email, Priority};
use crate::store::submissions::{Charge, NewSubmission, Submission};

pub const MAX_RUN_NAME_CHARS: usize = 120;

pub struct RunUpload {
    pub file: Staged,
    /// The file's name stands in for an empty one.
    pub name: String,
    /// The files of an archive are parts of one run.
    pub parts: bool,
    /// The same key with the same file makes one submission, however often it is sent.
    pub request_key: Option<String>,
    /// A run to withdraw if, and only if, this one is valid.
    pub replaces: Option<SubmissionId>,
}

#[derive(Debug, Serialize, serde::Deserialize, utoipa::ToSchema)]
#[schema(as = Verdict)]
pub struct Validity {
    pub valid: bool,
    /// The file's format, and the column behind each role.
    pub read_as: Option<String>,
    #[schema(value_type = Vec<super::views::ProblemSchema>)]
    pub problems: Vec<Problem>,
}

impl From<crate::scoring::Validation> for Validity {
    fn from(validation: crate::scoring::Validation) -> Self {
        Self {
            valid: validation.is_valid(),
            read_as: validation.read_as,
            problems: validation.problems,
        }
    }
}

/// A validated run whose file is stored.
pub(super) struct Arrival<'a> {
    pub team: TeamId,
    pub name: &'a str,
    pub file: &'a StoredFile,
    pub parts: bool,
    pub received_at: Timestamp,
    pub verdict: &'a Validity,
    pub charge: Charge,
    pub request_key: Option<&'a str>,
    /// When its file is given up, if ever.
    pub expires_at: Option<Timestamp>,
}

/// The checks that can be made before the file is received.
pub fn require_sender(cx: &Context, path: &PhasePath) -> Result<()> {
    cx.visit(&path.competition, |_, access| {
        let phase = access.phase(path)?;
        access.require_real()?;
        admission::require_entrant(access, phase)
    })
}

pub fn submit(cx: &Context, path: &PhasePath, upload: RunUpload) -> Result<SubmissionId> {
    let RunUpload {
        mut file,
        name,
        parts,
        request_key,
        replaces,
    } = upload;
    check_name(&name)?;
    let request_key = request_key.map(|key| {
        sha256_hex(format!(
            "{}\n{}\n{parts}\n{key}",
            path.url(),
            file.file.sha256
        ))
    });
    let sent = file.file.clone();
    // `Err` is the submission that this same request has made already.
    let admit = |db: &mut Db, access: &Access| -> Result<Result<(TeamId, Version), SubmissionId>> {
        let phase = access.phase(path)?;
        if let Some(key) = &request_key
            && let Some(earlier) = db.submission_by_request(access.own_team()?.id, key)?
        {
            return Ok(Err(earlier));
        }
        if let Some(old) = replaces {
            editing::replaceable(db, access, phase, old)?;
        }
        let version = admission::admit(db, access, phase, cx.now, replaces)?.clone();
        storage::require_room(db, cx, access, &sent)?;
        Ok(Ok((access.own_team()?.id, version)))
    };

    let (team, version) = match cx.visit(&path.competition, admit)? {
        Ok(admitted) => admitted,
        Err(earlier) => return Ok(earlier),
    };
    let verdict = validate(cx, Some(team), &version, &file.source(), parts)?;
    let expires_at = secure(cx, path, team, &mut file, &verdict)?;

    cx.act(&path.competition, |db, access| {
        // Again, now that no other upload can take the last slot.
        if let Err(earlier) = admit(db, access)? {
            return Ok(earlier);
        }
        let (phase, team) = (access.phase(path)?, access.own_team()?.id);
        match replaces {
            _ if !verdict.valid => FREE_UPLOADS.spend(db, team, cx.now)?,
            Some(old) => {
                let old = editing::replaceable(db, access, phase, old)?;
                editing::take_back(db, access, old)?;
            }
            None => {}
        }
        let file = &keep(cx, file, expires_at)?;
        let request_key = request_key.as_deref();
        let arrival = Arrival {
            team,
            name: &name,
            file,
            parts,
            received_at: cx.now,
            verdict: &verdict,
            charge: Charge::Quota,
            request_key,
            expires_at,
        };
        Ok(record(db, cx, access, phase, arrival)?.id)
    })
}

/// An organizer's upload in a team's name. It needs no open phase and costs the team nothing.
pub fn submit_for(
    cx: &Context,
    path: &PhasePath,
    team: TeamId,
    upload: RunUpload,
    standing: Standing,
    reason: &str,
) -> Result<SubmissionId> {
    let version = cx.inspect(&path.competition, |db, access| {
        access.any_team(db, team)?;
        Ok(admission::require_task(access, access.phase(path)?)?.clone())
    })?;
    let mut checks = Checks::default();
    checks.reason(reason);
    checks.finish()?;
    let RunUpload {
        mut file,
        name,
        parts,
        request_key,
        ..
    } = upload;
    check_name(&name)?;
    let request_key =
        request_key.map(|key| sha256_hex(format!("{}\n{}\n{key}", path.url(), file.file.sha256)));
    let verdict = validate(cx, None, &version, &file.source(), parts)?;
    let expires_at = secure(cx, path, team, &mut file, &verdict)?;

    cx.manage(&path.competition, "run.upload-for-team", |db, access| {
        let phase = access.phase(path)?;
        access.any_team(db, team)?;
        let request_key = request_key.as_deref();
        if let Some(earlier) =
            request_key.map_or(Ok(None), |key| db.submission_by_request(team, key))?
        {
            return Ok((
                earlier,
                format!(
                    "Sent submission {earlier} to {} again",
                    access.name_of(phase)
                ),
            ));
        }
        let file = &keep(cx, file, expires_at)?;
        let arrival = Arrival {
            team,
            name: &name,
            file,
            parts,
            received_at: cx.now,
            verdict: &verdict,
            charge: Charge::Free,
            request_key,
            expires_at,
        };
        let submission = Submission {
            standing,
            standing_reason: reason.trim().to_owned(),
            ..record(db, cx, access, phase, arrival)?
        };
        db.update_submission(&submission)?;
        Ok((
            submission.id,
            format!(
                "{}, {standing}. {reason}",
                access.describe_run(db, &submission)?
            ),
        ))
    })
}

/// The slow part of storing a run. Gives the time when its file is given up, if ever.
fn secure(
    cx: &Context,
    path: &PhasePath,
    team: TeamId,
    file: &mut Staged,
    verdict: &Validity,
) -> Result<Option<Timestamp>> {
    let expiry = || {
        cx.visit(&path.competition, |db, access| {
            storage::rejected_expiry(db, cx, access, team, &file.file)
        })
    };
    let expires_at = (!verdict.valid).then(expiry).transpose()?;
    if expires_at != Some(cx.now) {
        cx.app.files.secure(file)?;
    }
    Ok(expires_at)
}

fn keep(cx: &Context, file: Staged, expires_at: Option<Timestamp>) -> Result<StoredFile> {
    match expires_at == Some(cx.now) {
        true => Ok(file.file),
        false => Ok(cx.app.files.keep(file)?),
    }
}

pub fn require_checker(cx: &Context, path: &PhasePath) -> Result<()> {
    version_to_check(cx, path).map(drop)
}

/// Validation that stores nothing and costs no run.
pub fn check(cx: &Context, path: &PhasePath, file: &Staged, parts: bool) -> Result<Validity> {
    let (user, (team, version)) = (cx.signed_in()?, version_to_check(cx, path)?);
    cx.write(|db| CHECKS.spend(db, user.id, cx.now))?;
    validate(cx, team, &version, &file.source(), parts)
}

/// With the caller's team, if they have one.
fn version_to_check(cx: &Context, path: &PhasePath) -> Result<(Option<TeamId>, Version)> {
    cx.signed_in()?;
    cx.visit(&path.competition, |_, access| {
        let phase = access.phase(path)?;
        access.require_released(phase)?;
        let version = admission::require_task(access, phase)?.clone();
        Ok((access.team_id(), version))
    })
}

/// In the team's turn, or else the caller's own.
pub(super) fn validate(
    cx: &Context,
    team: Option<TeamId>,
    version: &Version,
    run: &Source,
    parts: bool,
) -> Result<Validity> {
    let reading = Reading {
        version: Some(version),
        runs: vec![RunFile::new(run, parts)],
        ..cx.reading(team)
    };
    let (read_as, mut problems) = match cx.app.read_runs(reading, &Validate) {
        Err(Unread::OverLimit(problem)) => (None, vec![problem.in_file(run.name())]),
        other => other?,
    };
    if revealing_file(&version.material).is_some() {
        // Warnings about unknown entities would mark the documents that are not scored.
        problems.retain(Problem::is_error);
    }
    Ok(Validity {
        valid: !problems.iter().any(Problem::is_error),
        read_as,
        problems,
    })
}

fn check_name(name: &str) -> Result<()> {
    let mut checks = Checks::default();
    checks.optional_line("name", "run’s name", name, MAX_RUN_NAME_CHARS);
    checks.finish().map_err(Error::from)
}

/// Stores the submission with its scoring jobs and its receipt's email, all in one transaction.
pub(super) fn record(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    phase: &Phase,
    arrival: Arrival,
) -> Result<Submission> {
    let name = Some(arrival.name.trim())
        .filter(|name| !is_blank(name))
        .unwrap_or(&arrival.file.name);
    let submission = db.insert_submission(NewSubmission {
        phase: phase.id,
        team: arrival.team,
        user: access.user,
        name,
        file: arrival.file,
        parts: arrival.parts,
        received_at: arrival.received_at,
        valid: arrival.verdict.valid,
        problems: &arrival.verdict.problems,
        read_as: arrival.verdict.read_as.as_deref(),
        charge: arrival.charge,
        request_key: arrival.request_key,
        file_expires_at: arrival.expires_at,
    })?;
    let competition = &access.competition;
    if let Some(set) = competition
        .gold_set(&phase.settings.task)
        .filter(|_| submission.valid)
    {
        let run = (submission.id, submission.size);
        for (version, team) in [(set.active(), Some(arrival.team)), (set.pending(), None)] {
            if let Some(version) = version {
                evaluation::queue(db, competition.id, run, version, team, cx.now)?;
            }
        }
    }
    if let Some(user) = &cx.user {
        emails::post(
            db,
            cx,
            Some(competition.id),
            Priority::Now,
            receipt(cx, access, phase, &submission, &user.email),
        )?;
    }
    Ok(submission)
}

fn receipt(
    cx: &Context,
    access: &Access,
    phase: &Phase,
    submission: &Submission,
    to: &str,
) -> Email {
    let (outcome, consequence) = match submission.valid {
        true => ("accepted", "The run is valid."),
        false => (
            "rejected",
            "The run is not valid, and has cost your team nothing. Its page lists the problems.",
        ),
    };
    let Submission {
        id,
        name,
        file_name,
        size,
        sha256,
        received_at,
        ..
    } = submission;
    Email {
        to: to.to_owned(),
        subject: format!("{}: run {outcome}", access.competition.settings.title),
        body: format!(
            "{consequence}\n\nPhase: {}\nRun: {name}\nFile: {file_name} ({size} bytes)\nSHA-256: {sha256}\n\
             Received: {received_at}\n\n{}\n",
            access.name_of(phase),
            cx.app.link(&format!("/submissions/{id}"))
        ),
    }
}
