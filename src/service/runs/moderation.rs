//! Organizers' rulings on runs and teams. Each needs a reason, which goes into the audit log.

use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::find;
use crate::domain::check::Checks;
use crate::domain::ids::{SubmissionId, TeamId};
use crate::domain::ranking::Standing;
use crate::domain::revision::Revision;
use crate::domain::timestamp::Timestamp;
use crate::service::gold::switching::switch_if_ready;
use crate::service::{Context, PhasePath, Result};
use crate::store::submissions::Submission;
use crate::store::teams::{Grant, Team};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Ruling {
    pub standing: Standing,
    /// The team sees it.
    pub reason: String,
}

/// Replaces the team's earlier grant for the phase.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    /// The team's own deadline.
    #[serde(default)]
    pub closes: Option<Timestamp>,
    #[serde(default)]
    pub extra_runs: u16,
    pub reason: String,
}

impl Ruling {
    fn checked_reason(&self) -> Result<String> {
        let mut checks = Checks::default();
        checks.reason(&self.reason);
        checks.finish()?;
        Ok(self.reason.trim().to_owned())
    }
}

/// The state that a ruling replaces.
pub(in crate::service) fn mark(standing: Standing, reason: &str) -> Value {
    json!({"standing": standing, "reason": reason})
}

fn granted(closes: Option<Timestamp>, extra_runs: i32) -> Value {
    json!({"closes": closes, "extra_runs": extra_runs})
}

/// A team without a grant has no deadline of its own, and 0 extra runs.
pub fn grant_revision(closes: Option<Timestamp>, extra_runs: i32) -> Revision {
    Revision::of(&granted(closes, extra_runs))
}

pub fn rule_on_run(cx: &Context, id: SubmissionId, ruling: &Ruling) -> Result<()> {
    let competition = cx.read(|db| Ok(find(db, cx, id)?.0.competition.settings.slug.clone()))?;
    cx.manage(&competition, "run.standing", |db, access| {
        let (standing, standing_reason) = (ruling.standing, ruling.checked_reason()?);
        let old = find(db, cx, id)?.1;
        cx.require_current(&mark(old.standing, &old.standing_reason))?;
        let submission = Submission {
            standing,
            standing_reason,
            ..old
        };
        db.update_submission(&submission)?;
        switch_if_ready(db, access.competition.id, cx.now)?;
        let run = access.describe_run(db, &submission)?;
        Ok((
            (),
            format!("{run} is {standing}. {}", submission.standing_reason),
        ))
    })
}

/// A team's standing applies to all its runs, present and future.
pub fn rule_on_team(cx: &Context, competition: &str, id: TeamId, ruling: &Ruling) -> Result<()> {
    cx.manage(competition, "team.standing", |db, access| {
        let team = access.any_team(db, id)?;
        cx.require_current(&mark(team.standing, &team.standing_reason))?;
        let team = Team {
            standing: ruling.standing,
            standing_reason: ruling.checked_reason()?,
            ..team
        };
        db.update_team(&team)?;
        switch_if_ready(db, access.competition.id, cx.now)?;
        Ok((
            (),
            format!(
                "{} is {}. {}",
                team.name, team.standing, team.standing_reason
            ),
        ))
    })
}

pub fn grant(cx: &Context, path: &PhasePath, team: TeamId, grant: &NewGrant) -> Result<()> {
    cx.manage(&path.competition, "team.grant", |db, access| {
        let (phase, team) = (access.phase(path)?, access.any_team(db, team)?);
        let old = db
            .grants_of_team(team.id)?
            .into_iter()
            .find(|it| it.phase_id == phase.id);
        cx.require_current(&granted(
            old.and_then(|it| it.closes),
            old.map_or(0, |it| it.extra_runs),
        ))?;
        let mut checks = Checks::default();
        if let Some(closes) = grant.closes {
            let extends = phase
                .settings
                .closes
                .is_some_and(|deadline| closes > deadline);
            checks.require(
                extends,
                "closes",
                "Set a time after the phase’s own deadline, which it must have",
            );
            let unpublished = phase.published().is_none();
            checks.require(
                unpublished,
                "closes",
                "The results are published. Upload the run for the team instead",
            );
        }
        checks.reason(&grant.reason);
        checks.finish()?;
        db.set_grant(Grant {
            phase_id: phase.id,
            team_id: team.id,
            closes: grant.closes,
            extra_runs: grant.extra_runs.into(),
        })?;
        let until = grant.closes.map_or("no extension".to_owned(), |closes| {
            format!("until {}", closes.utc())
        });
        Ok((
            (),
            format!(
                "{} in {}: {until}, {} extra runs. {}",
                team.name,
                access.name_of(phase),
                grant.extra_runs,
                grant.reason
            ),
        ))
    })
}
