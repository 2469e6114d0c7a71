//! Putting a version to use. Boards switch in one transaction, once every run has its new score.

use super::VersionPath;
use crate::domain::check::Checks;
use crate::domain::competition::RegistrationStatus;
use crate::domain::ids::CompetitionId;
use crate::domain::timestamp::Timestamp;
use crate::service::jobs::Email;
use crate::service::results::analysing;
use crate::service::runs::evaluation;
use crate::service::{Context, Error, Reasoned, Result, emails};
use crate::store::Db;
use crate::store::competitions::Competition;
use crate::store::gold::{GoldSet, Version, VersionState};

/// The reason of a version that has the same files as the one before it, under a newer scorer.
pub(super) const UPGRADE_REASON: &str = "Rescored after an upgrade of the scorer";

/// A correction needs a reason, which is published beside its new commitment.
pub fn apply(cx: &Context, path: &VersionPath, input: &Reasoned) -> Result<()> {
    cx.manage(&path.competition, "gold.apply", |db, access| {
        let (set, version) = path.find_to_change(cx, access)?;
        if version.state != VersionState::Draft {
            return Err(Error::refused(
                "not-a-draft",
                "This version has been applied already.",
            ));
        }
        if version.material.is_held() {
            return Err(Error::refused(
                "held",
                "Let this version go to its judges first.",
            ));
        }
        let mut checks = Checks::default();
        if !input.reason.is_empty()
            || set
                .active()
                .is_some_and(|active| active.material.has_gold())
        {
            checks.reason(&input.reason);
        }
        checks.finish()?;
        db.mark_version_applying(version.id, input.reason.trim())?;
        switch_if_ready(db, access.competition.id, cx.now)?;
        Ok(((), format!("{path}. {}", input.reason.trim())))
    })
}

pub fn discard(cx: &Context, path: &VersionPath) -> Result<()> {
    cx.manage(&path.competition, "gold.discard", |db, access| {
        let (_, version) = path.find_to_change(cx, access)?;
        if version.state >= VersionState::Active {
            return Err(Error::refused(
                "not-a-draft",
                "This version has been in use, so it is kept.",
            ));
        }
        db.delete_version(version.id)?;
        Ok(((), path.to_string()))
    })
}

pub(in crate::service) fn queue_rescoring(
    db: &mut Db,
    competition: &Competition,
    set: &GoldSet,
    version: &Version,
    now: Timestamp,
) -> anyhow::Result<()> {
    for run in db.valid_runs(&competition.phases_using(set))? {
        evaluation::queue(db, competition.id, run, version, None, now)?;
    }
    Ok(())
}

/// Call this after anything that can leave a version with no run to wait for.
pub(in crate::service) fn switch_if_ready(
    db: &mut Db,
    competition: CompetitionId,
    now: Timestamp,
) -> anyhow::Result<()> {
    let competition = db.competition(competition)?;
    for set in &competition.gold_sets {
        let applying = set
            .pending()
            .filter(|version| version.state == VersionState::Applying);
        if let Some(version) = applying
            && db.unfinished_evaluations(version.id, &competition.phases_using(set))? == 0
        {
            db.activate_version(version, now)?;
            tell_of_unscorable_runs(db, &competition, set, version, now)?;
            for phase in competition.phases_using(set) {
                analysing::queue(db, competition.id, phase, now)?;
            }
            let detail = format!(
                "Gold set {}, version {} is in use",
                set.slug, version.number
            );
            db.audit(Some(competition.id), None, "gold.switch", &detail, now)?;
        }
    }
    Ok(())
}

/// Whether a run is valid depends on released files alone, so this can be said in a blind phase too.
fn tell_of_unscorable_runs(
    db: &mut Db,
    competition: &Competition,
    set: &GoldSet,
    version: &Version,
    now: Timestamp,
) -> anyhow::Result<()> {
    let cause = match version.reason == UPGRADE_REASON {
        true => "An upgrade of the site reads files more strictly",
        false => "The organizers have changed the released files",
    };
    let known = set
        .active()
        .map_or(Ok(Vec::new()), |old| db.unscorable_runs(old.id))?;
    for (run, team, _) in db.unscorable_runs(version.id)? {
        if known.iter().any(|(earlier, ..)| earlier.id == run.id) {
            continue;
        }
        let members = db.members(team.id)?.into_iter();
        for (_, user) in members.filter(|(it, _)| it.status != RegistrationStatus::Declined) {
            emails::post_from_job(db, competition.id, now, |site| Email {
                to: user.email,
                subject: format!("{}: a run is no longer valid", competition.settings.title),
                body: format!(
                    "{cause}, and your team’s run “{}” no longer fits. \
                     It has no score, and your team has its slot back. Its page says what is wrong:\n\n{site}/submissions/{}\n",
                    run.name, run.id
                ),
            })?;
        }
    }
    Ok(())
}
