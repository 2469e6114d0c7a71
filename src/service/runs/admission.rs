//! Whether a team may send a run: registration, window and quota.

use crate::domain::disclosure::Disclosure;
use crate::domain::ids::SubmissionId;
use crate::domain::phase::PhaseState;
use crate::domain::quota::Allowance;
use crate::domain::ranking::Standing;
use crate::domain::timestamp::Timestamp;
use crate::service::access::Access;
use crate::service::{Error, Result};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::evaluations::EvaluationState;
use crate::store::gold::Version;

/// Whether a program fails on a run can tell of the gold, so only so many failures cost a team nothing.
pub const FREE_PROGRAM_FAILURES: usize = 10;

/// Admits a run that arrived at `received_at`, and returns the version to check it against.
/// Inside a write transaction the answer holds until the commit.
pub fn admit<'a>(
    db: &mut Db,
    access: &'a Access,
    phase: &Phase,
    received_at: Timestamp,
    replacing: Option<SubmissionId>,
) -> Result<&'a Version> {
    require_entrant(access, phase)?;
    require_open(access, phase, received_at)?;
    let version = require_task(access, phase)?;
    let allowance = allowance(db, access, phase, received_at, replacing)?;
    if allowance.left == Some(0) {
        let message = format!(
            "Your team has used all its runs for this phase ({}).",
            allowance.used
        );
        return Err(Error::refused("quota-used", message));
    }
    if let (Some(0), Some(renews)) = (allowance.left_today, allowance.renews) {
        let message = format!(
            "Your team has used today’s runs. More are allowed from {}.",
            renews.written_in(&phase.settings.time_zone)
        );
        return Err(Error::Limited {
            code: "daily-quota-used",
            message,
            retry_after: renews.since(access.now),
        });
    }
    Ok(version)
}

pub fn require_entrant(access: &Access, phase: &Phase) -> Result<()> {
    let team = access.own_team()?;
    access.require_admitted(phase)?;
    match team.standing {
        Standing::Disqualified => Err(Error::forbidden(format!(
            "Your team is disqualified: {}",
            team.standing_reason
        ))),
        _ => Ok(()),
    }
}

pub fn require_open(access: &Access, phase: &Phase, at: Timestamp) -> Result<()> {
    let settings = &phase.settings;
    let written = |moment: Option<Timestamp>| {
        moment
            .map(|it| it.written_in(&settings.time_zone))
            .unwrap_or_default()
    };
    let deadline = settings.deadline(access.grant(phase).and_then(|grant| grant.closes));
    match access.state_at(phase, at) {
        PhaseState::Open => Ok(()),
        PhaseState::Upcoming => Err(Error::refused(
            "phase-not-open",
            format!("This phase opens on {}.", written(settings.opens)),
        )),
        PhaseState::Closed => Err(Error::refused(
            "phase-closed",
            format!("This phase closed on {}.", written(deadline)),
        )),
        PhaseState::Published => Err(Error::refused(
            "phase-closed",
            "This phase is over, and its results are published.",
        )),
    }
}

/// Only a blind phase can take runs before its gold exists.
pub fn require_task<'a>(access: &'a Access, phase: &Phase) -> Result<&'a Version> {
    let blind = phase.settings.disclosure == Disclosure::Blind;
    let version = access
        .competition
        .active_version(phase)
        .filter(|version| blind || version.material.has_gold());
    version.ok_or_else(|| {
        Error::refused(
            "phase-not-ready",
            "The organizers have not loaded this phase’s data yet.",
        )
    })
}

/// The quota of the caller's team, as if the run `without` had not been sent.
pub fn allowance(
    db: &mut Db,
    access: &Access,
    phase: &Phase,
    at: Timestamp,
    without: Option<SubmissionId>,
) -> Result<Allowance> {
    let team = access.own_team()?.id;
    let shown = access.disclosure(phase);
    // A failed run costs nothing, except where the failure itself is hidden. That a run no longer
    // fits the released files is no secret.
    let costless: &[_] = match shown {
        Disclosure::Blind => &[EvaluationState::Unscorable],
        _ => &[
            EvaluationState::Unscorable,
            EvaluationState::Failed,
            EvaluationState::OverLimit,
        ],
    };
    let version = access.competition.active_version(phase);
    let mut free = version.map_or(Ok(Vec::new()), |it| db.runs_in_state(team, it.id, costless))?;
    if let Some(version) =
        version.filter(|it| shown != Disclosure::Blind && it.material.settings.runs_program())
    {
        let mut failed = db.runs_in_state(team, version.id, &[EvaluationState::ProgramFailed])?;
        failed.sort();
        free.extend(failed.into_iter().take(FREE_PROGRAM_FAILURES));
    }
    let charged = db
        .charged_runs(phase.id, team)?
        .into_iter()
        .filter(|(id, _)| Some(*id) != without && !free.contains(id));
    let times: Vec<Timestamp> = charged.map(|(_, received_at)| received_at).collect();
    let extra = access
        .grant(phase)
        .map_or(0, |grant| grant.extra_runs.unsigned_abs());
    Ok(Allowance::of(&phase.settings, shown, extra, &times, at))
}

/// Whether a withdrawn run's slot comes back. Where scores show, that would buy extra scores.
pub fn refunds(access: &Access, phase: &Phase) -> bool {
    phase.settings.disclosure == Disclosure::Blind && access.state(phase) == PhaseState::Open
}
