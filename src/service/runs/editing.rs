//! What a team can change about a run after sending it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::upload::MAX_RUN_NAME_CHARS;
use super::{admission, find};
use crate::domain::check::Checks;
use crate::domain::fields::{Answers, Subject};
use crate::domain::ids::SubmissionId;
use crate::domain::ranking::Counted;
use crate::service::access::Access;
use crate::service::gold::switching::switch_if_ready;
use crate::service::people::consent;
use crate::service::throttle::FREE_UPLOADS;
use crate::service::{Context, Error, Result};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::submissions::{Charge, Submission};

/// What is left out stays as it is.
#[derive(Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunChanges {
    pub name: Option<String>,
    pub fields: Answers,
}

pub(super) fn details(run: &Submission) -> Value {
    json!({"name": run.name, "fields": run.answers})
}

/// What withdrawing a run of the phase costs, which its page states.
pub(super) fn terms_of_withdrawal(access: &Access, phase: &Phase) -> Value {
    json!({"getting_the_slot_back": admission::refunds(access, phase)})
}

/// Possible at any time, also after the deadline. Organizers answer for their own baselines.
pub fn update(cx: &Context, id: SubmissionId, changes: &RunChanges) -> Result<()> {
    cx.write(|db| {
        let (access, mut submission) = find(db, cx, id)?;
        access.require_real()?;
        let team = submission.team_id;
        if !access.is_own(team) {
            if !consent::is_organizers_team(db, &access, team)? {
                return Err(not_own());
            }
            let run = access.describe_run(db, &submission)?;
            access.audit(db, "run.update", &run)?;
        }
        cx.require_current(&details(&submission))?;
        submission.name = changes
            .name
            .as_ref()
            .unwrap_or(&submission.name)
            .trim()
            .to_owned();
        let mut checks = Checks::default();
        checks.line("name", "run’s name", &submission.name, MAX_RUN_NAME_CHARS);
        checks.finish()?;
        let answered = (&mut submission.answers, &mut submission.declined);
        consent::answer(db, &access, (team, Subject::Run), answered, &changes.fields)?;
        Ok(db.update_submission(&submission)?)
    })
}

pub fn withdraw(cx: &Context, id: SubmissionId) -> Result<()> {
    with_own(cx, id, |db, access, submission| {
        let phase = require_changeable(access, &submission)?;
        cx.require_current(&terms_of_withdrawal(access, phase))?;
        take_back(db, access, submission)
    })
}

pub fn make_primary(cx: &Context, id: SubmissionId) -> Result<()> {
    with_own(cx, id, |db, access, submission| {
        if require_changeable(access, &submission)?
            .settings
            .counted_run
            != Counted::Primary
        {
            return Err(Error::refused(
                "no-primary-runs",
                "This phase does not rank by primary runs.",
            ));
        }
        db.clear_primary(submission.phase_id, submission.team_id)?;
        Ok(db.update_submission(&Submission {
            is_primary: true,
            ..submission
        })?)
    })
}

fn not_own() -> Error {
    Error::forbidden("Only the team that sent a run can do this.")
}

fn with_own(
    cx: &Context,
    id: SubmissionId,
    work: impl FnOnce(&mut Db, &Access, Submission) -> Result<()>,
) -> Result<()> {
    cx.write(|db| {
        let (access, submission) = find(db, cx, id)?;
        access.require_real()?;
        if !access.is_own(submission.team_id) {
            return Err(not_own());
        }
        work(db, &access, submission)
    })
}

fn require_changeable<'a>(access: &'a Access, submission: &Submission) -> Result<&'a Phase> {
    let phase = access.phase_by_id(submission.phase_id)?;
    admission::require_entrant(access, phase)?;
    admission::require_open(access, phase, access.now)?;
    if !submission.valid || submission.withdrawn_at.is_some() {
        return Err(Error::refused(
            "not-in-play",
            "This run was rejected or has been withdrawn.",
        ));
    }
    Ok(phase)
}

/// The run that a new upload to `phase` may take the place of.
pub(super) fn replaceable(
    db: &mut Db,
    access: &Access,
    phase: &Phase,
    id: SubmissionId,
) -> Result<Submission> {
    let own = db
        .submission(id)?
        .filter(|old| access.is_own(old.team_id) && old.phase_id == phase.id);
    let old = own.ok_or_else(|| {
        Error::invalid("replaces", "Choose one of your team’s runs in this phase")
    })?;
    require_changeable(access, &old)?;
    if !admission::refunds(access, phase) {
        let message = "This phase shows scores, so a run cannot be replaced. You can withdraw it, but its slot stays used.";
        return Err(Error::refused("not-replaceable", message));
    }
    Ok(old)
}

pub(super) fn take_back(db: &mut Db, access: &Access, mut submission: Submission) -> Result<()> {
    if admission::refunds(access, access.phase_by_id(submission.phase_id)?) {
        FREE_UPLOADS.spend(db, submission.team_id, access.now)?;
        submission.charge = Charge::Refunded;
    }
    db.update_submission(&Submission {
        withdrawn_at: Some(access.now),
        is_primary: false,
        ..submission
    })?;
    Ok(switch_if_ready(db, access.competition.id, access.now)?)
}
