//! Screens the competitions that were stored before files were screened, and tells their
//! organizers what participants no longer get.

use std::collections::BTreeSet;

use super::screening::{Incoming, screen};
use crate::domain::fields::{Answers, FieldDefinition, FieldKind, Subject};
use crate::domain::ids::CompetitionId;
use crate::domain::quota::DailyLimit;
use crate::scoring::{Released, UNRESOLVED};
use crate::service::gold::checking::{self, ForParticipants, Judges};
use crate::service::gold::{switching, upgrading};
use crate::service::jobs::Email;
use crate::service::people::consent;
use crate::service::{Context, Error, Result, emails};
use crate::store::competitions::Competition;
use crate::store::gold::{GoldSet, Material, Screening, Version, VersionState};
use crate::store::jobs::Priority;
use crate::store::{Db, Window};

/// The action of these entries in the audit log.
pub(in crate::service) const ACTION: &str = "upgrade";

/// A competition that fails here is tried again at the next start, and withholds its files until then.
pub fn run(cx: &Context) -> Result<()> {
    for id in cx.read(|db| Ok(db.competition_ids()?))? {
        if let Err(error) = upgrade(cx, id) {
            tracing::error!("cannot screen the files of competition {id}: {error:#}");
        }
    }
    Ok(())
}

fn upgrade(cx: &Context, id: CompetitionId) -> Result<()> {
    let mut competition = cx.read(|db| Ok(db.competition(id)?))?;
    let (mut changes, mut renewed, mut corrected) = (Vec::new(), Vec::new(), Vec::new());
    for set in &mut competition.gold_sets {
        let last = set.versions.last().map(|version| version.id);
        let current = set
            .versions
            .iter_mut()
            .filter(|it| it.state != VersionState::Retired);
        for version in current.filter(|it| it.material.screening.is_none()) {
            // Its files stay withheld until an organizer loads a version that can be read.
            if version.material.has_gold()
                && upgrading::task_or_report(cx, id, &set.slug, version)?.is_none()
            {
                continue;
            }
            let released = cx.app.released(version)?;
            version.material = renew(cx, &set.slug, version, &released, &mut changes)?;
            renewed.push(version.clone());
            if Some(version.id) == last
                && version.material.has_gold()
                && !released.given_measures().is_empty()
            {
                let spec = cx.app.supplied_spec(version)?;
                let checked = checking::check(&cx.app, &spec, Judges::Later(None))?;
                changes.push(format!(
                    "The released texts of the gold set “{}” hold the answers of {}, so its live boards are rescored without that. A phase that was ranked by it now ranks by the primary measure.",
                    set.slug,
                    released.given_measures().join(", ")
                ));
                corrected.push((set.slug.clone(), checked.material));
            }
        }
    }
    let screened = screen(&cx.app, Some(&competition), &Incoming::default())?;
    cx.write(|db| {
        let stored = db.competition(id)?;
        let is_old = |version: &Version| {
            version.material.screening.is_none() && renewed.iter().any(|it| it.id == version.id)
        };
        // Another server of the site may have started at the same time.
        if stored
            .gold_sets
            .iter()
            .flat_map(GoldSet::current)
            .any(is_old)
        {
            for version in &renewed {
                db.update_material(version.id, &version.material)?;
            }
            let competition = screened.record(db, id)?;
            for (slug, material) in corrected {
                leave_out_given_measures(db, cx, &competition, &slug, material)?;
            }
            changes.extend(competition.withholdings(cx.now));
            changes.extend(keep_earlier_refusals(db, &competition)?);
            changes.extend(unlimited_phases(&competition));
            changes.extend(stop_ranking_by_unresolved(db, id)?);
            tell(db, cx, &competition, &changes)
        } else {
            Ok(screened.record(db, id).map(drop)?)
        }
    })
}

/// Makes anew what participants get from a version. Its scores stay as they are.
fn renew(
    cx: &Context,
    set: &str,
    version: &Version,
    released: &Released,
    changes: &mut Vec<String>,
) -> Result<Material> {
    let spec = cx.app.supplied_spec(version)?;
    let made = ForParticipants::new(
        &cx.app,
        &spec,
        released.clone(),
        &cx.app.config.limits.for_accepted_files(),
    )?;
    let mut material = Material {
        format: made.released.run_format(),
        copies: made.copies,
        screening: Some(Screening::default()),
        ..version.material.clone()
    };
    for (role, file) in made.derived {
        if material
            .files
            .insert(role, file.clone())
            .is_some_and(|old| old.sha256 != file.sha256)
        {
            changes.push(format!(
                "{} of the gold set “{set}” is now sorted, since it showed the order of the gold.",
                file.name
            ));
        }
    }
    for (role, copy) in &material.copies {
        changes.push(format!(
            "Participants now get {} of the gold set “{set}” without the files that the task does not read: {}.",
            material.files[role].name,
            copy.without.join(", ")
        ));
    }
    for staged in made.staged {
        cx.app.files.keep(staged)?;
    }
    Ok(material)
}

fn leave_out_given_measures(
    db: &mut Db,
    cx: &Context,
    competition: &Competition,
    slug: &str,
    checked: Material,
) -> Result<()> {
    let set = competition
        .gold_set(slug)
        .ok_or(Error::NotFound("gold set"))?;
    let old = set.versions.last().ok_or(Error::NotFound("gold version"))?;
    let material = Material {
        settings: checked.settings,
        signature: checked.signature,
        summary: checked.summary,
        format: checked.format,
        ..old.material.clone()
    };
    for (_, phase) in competition
        .phases()
        .filter(|(_, phase)| phase.settings.task == slug)
    {
        let mut settings = phase.settings.clone();
        if settings
            .measure
            .take_if(|name| !material.summary.measures.contains(name))
            .is_some()
        {
            db.update_phase(phase.id, &settings, &phase.attachments)?;
        }
    }
    let version = db.insert_version(set, &material, cx.now)?;
    if old.state != VersionState::Draft {
        db.mark_version_applying(
            version.id,
            "Measures whose answers are released are left out",
        )?;
    }
    switching::queue_rescoring(db, competition, set, &version, cx.now)?;
    Ok(switching::switch_if_ready(db, competition.id, cx.now)?)
}

/// What a deleted question asked was not recorded, so each no to one may have been about sharing.
fn keep_earlier_refusals(db: &mut Db, competition: &Competition) -> Result<Vec<String>> {
    let phases = competition.phase_ids();
    let teams = db
        .teams(competition.id)?
        .into_iter()
        .map(|it| (Subject::Team, it.answers));
    let runs = db
        .submissions(&phases, None, Window::ALL)?
        .0
        .into_iter()
        .map(|it| (Subject::Run, it.answers));
    let mut refused = BTreeSet::new();
    for (on, Answers(answers)) in teams.chain(runs) {
        let is_asked = |key: &String| {
            competition
                .settings
                .fields
                .iter()
                .any(|it| (&it.key, it.on) == (key, on))
        };
        let gone = answers
            .into_iter()
            .filter(|(key, answer)| answer == "no" && !is_asked(key));
        refused.extend(gone.map(|(key, _)| (on, key)));
    }
    let questions = Vec::from_iter(refused.into_iter().map(|(on, key)| FieldDefinition {
        label: format!(
            "May the organizers share {}?",
            if on == Subject::Run {
                "this run"
            } else {
                "your runs"
            }
        ),
        kind: FieldKind::Consent,
        key,
        on,
        ..FieldDefinition::default()
    }));
    consent::keep_refusals(db, competition, &questions)?;
    let sentence = |question: &FieldDefinition| {
        format!(
            "A no to the deleted question “{}” keeps a team’s runs out of public bundles until that team changes it.",
            question.key
        )
    };
    Ok(questions.iter().map(sentence).collect())
}

fn stop_ranking_by_unresolved(db: &mut Db, id: CompetitionId) -> Result<Vec<String>> {
    let (competition, mut changes) = (db.competition(id)?, Vec::new());
    for (_, phase) in competition.phases() {
        let mut settings = phase.settings.clone();
        if settings
            .measure
            .take_if(|name| name == UNRESOLVED)
            .is_some()
        {
            db.update_phase(phase.id, &settings, &phase.attachments)?;
            changes.push(format!(
                "“{}” is now ranked by its task’s primary measure, and not by unresolved judgements.",
                competition.name_of(phase)
            ));
        }
    }
    Ok(changes)
}

fn unlimited_phases(competition: &Competition) -> impl Iterator<Item = String> {
    let phases = competition.phases().map(|(_, phase)| phase);
    let unlimited = phases.filter(|it| {
        it.published().is_none() && it.settings.runs_per_day == Some(DailyLimit::Unlimited)
    });
    unlimited.map(|phase| {
        format!(
            "“{}” still takes any number of runs, which lets teams probe its gold. A new phase like it takes 5 a day.",
            competition.name_of(phase)
        )
    })
}

pub(in crate::service) fn tell(
    db: &mut Db,
    cx: &Context,
    competition: &Competition,
    changes: &[String],
) -> Result<()> {
    for change in changes {
        db.audit(Some(competition.id), None, ACTION, change, cx.now)?;
    }
    let dashboard = cx
        .app
        .link(&format!("/c/{}/manage", competition.settings.slug));
    for organizer in db
        .organizers(competition.id)?
        .into_iter()
        .filter(|_| !changes.is_empty())
    {
        let email = Email {
            to: organizer.email,
            subject: format!(
                "{}: what an upgrade of the site changed",
                competition.settings.title
            ),
            body: format!("{}\n\n{dashboard}\n", changes.join("\n\n")),
        };
        emails::post(db, cx, Some(competition.id), Priority::Bulk, email)?;
    }
    Ok(())
}
