//! Adding, changing and removing tracks and phases.

use super::describe_changes;
use crate::domain::check::Checks;
use crate::domain::competition::TrackSettings;
use crate::domain::ids::PhaseId;
use crate::domain::phase::PhaseSettings;
use crate::scoring::Preset;
use crate::service::access::Access;
use crate::service::{Context, Error, PhasePath, Result, gold};
use crate::store::Db;
use crate::store::competitions::{Attachments, Competition, Phase, Track};

pub fn add_track(cx: &Context, competition: &str, settings: &TrackSettings) -> Result<()> {
    cx.manage(competition, "track.add", |db, access| {
        check_track(access, settings, None)?;
        db.insert_track(access.competition.id, settings)?;
        Ok(((), settings.title.clone()))
    })
}

pub fn update_track(
    cx: &Context,
    competition: &str,
    slug: &str,
    edit: impl FnOnce(&mut TrackSettings) -> Result<()>,
) -> Result<TrackSettings> {
    cx.manage(competition, "track.update", |db, access| {
        let track = access.track(slug)?;
        let mut settings = track.settings.clone();
        edit(&mut settings)?;
        check_track(access, &settings, Some(track))?;
        db.update_track(track.id, &settings)?;
        let detail = format!(
            "{}: {}",
            track.settings.title,
            describe_changes(&track.settings, &settings)
        );
        Ok((settings, detail))
    })
}

pub fn delete_track(cx: &Context, competition: &str, slug: &str) -> Result<()> {
    cx.manage(competition, "track.delete", |db, access| {
        let track = access.track(slug)?;
        require_unused(db, &track.phases)?;
        db.delete_track(track.id)?;
        Ok(((), track.settings.title.clone()))
    })
}

/// A gold set that `settings` names is created, empty, if the competition has none of that name.
pub fn add_phase(
    cx: &Context,
    competition: &str,
    track: &str,
    settings: &PhaseSettings,
) -> Result<()> {
    cx.manage(competition, "phase.add", |db, access| {
        let track = access.track(track)?;
        check_phase(&access.competition, track, settings, None)?;
        gold::find_or_create_set(db, &access.competition, &settings.task)?;
        db.insert_phase(track.id, settings, &Attachments::default())?;
        Ok((
            (),
            format!(
                "{}: {}",
                settings.title,
                describe_changes(&PhaseSettings::default(), settings)
            ),
        ))
    })
}

pub fn update_phase(
    cx: &Context,
    path: &PhasePath,
    edit: impl FnOnce(&mut PhaseSettings) -> Result<()>,
) -> Result<PhaseSettings> {
    cx.manage(&path.competition, "phase.update", |db, access| {
        let phase = access.phase(path)?;
        let (old, mut settings) = (&phase.settings, phase.settings.clone());
        edit(&mut settings)?;
        check_phase(&access.competition, access.track(&path.track)?, &settings, Some(phase.id))?;
        if !db.valid_submission_ids(&[phase.id])?.is_empty() || !phase.editions.is_empty() {
            let mut checks = Checks::default();
            let gold = "Keep the gold set: the phase has runs. To change the gold, load a new version of it";
            checks.require(settings.task == old.task, "task", gold);
            let split = "Keep the private share: the phase has runs, and a new split would reveal more scores";
            checks.require(settings.private_percent == old.private_percent, "private_percent", split);
            checks.finish()?;
        }
        gold::find_or_create_set(db, &access.competition, &settings.task)?;
        db.update_phase(phase.id, &settings, &phase.attachments)?;
        let detail = format!("{}: {}", access.name_of(phase), describe_changes(old, &settings));
        Ok((settings, detail))
    })
}

pub fn delete_phase(cx: &Context, path: &PhasePath) -> Result<()> {
    cx.manage(&path.competition, "phase.delete", |db, access| {
        let phase = access.phase(path)?;
        require_unused(db, std::slice::from_ref(phase))?;
        db.delete_phase(phase.id)?;
        Ok(((), access.name_of(phase)))
    })
}

fn check_track(access: &Access, settings: &TrackSettings, own: Option<&Track>) -> Result<()> {
    settings.check()?;
    match access.track(&settings.slug) {
        Ok(other) if own.is_none_or(|own| own.id != other.id) => Err(Error::invalid(
            "slug",
            "Another track has this short name. Choose another",
        )),
        _ => Ok(()),
    }
}

pub(in crate::service) fn check_phase(
    competition: &Competition,
    track: &Track,
    settings: &PhaseSettings,
    own: Option<PhaseId>,
) -> Result<()> {
    settings.check()?;
    let mut checks = Checks::default();
    checks.slug("task", &settings.task);
    let mut others = track.phases.iter().filter(|other| Some(other.id) != own);
    let taken = others.any(|other| other.settings.slug == settings.slug);
    checks.require(
        !taken,
        "slug",
        "Another phase of this track has this short name. Choose another",
    );

    if let Some(measure) = &settings.measure {
        let loaded = competition
            .gold_set(&settings.task)
            .and_then(|set| set.active());
        let possible = |preset: &&Preset| {
            loaded.is_none_or(|version| version.material.settings.preset == preset.name)
        };
        let known: Vec<&str> = Preset::all()
            .iter()
            .filter(possible)
            .flat_map(|preset| preset.measures)
            .copied()
            .collect();
        checks.require(
            known.contains(&measure.as_str()),
            "measure",
            format!("Choose a measure from: {}", known.join(", ")),
        );
    }
    Ok(checks.finish()?)
}

fn require_unused(db: &mut Db, phases: &[Phase]) -> Result<()> {
    let ids: Vec<PhaseId> = phases.iter().map(|phase| phase.id).collect();
    if db.submission_count(&ids, None)? > 0
        || phases.iter().any(|phase| phase.published().is_some())
    {
        return Err(Error::refused(
            "in-use",
            "This has uploads or published results, so it cannot be deleted.",
        ));
    }
    Ok(())
}
