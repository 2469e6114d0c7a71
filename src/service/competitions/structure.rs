//! Adding, changing and removing tracks and phases.

use indexmap::IndexMap;

use super::describe_changes;
use crate::domain::check::{Checks, free_slug};
use crate::domain::competition::TrackSettings;
use crate::domain::disclosure::Disclosure;
use crate::domain::ids::PhaseId;
use crate::domain::phase::PhaseSettings;
use crate::domain::ranking::Statistic;
use crate::scoring::{MeasureInfo, Preset, UNRESOLVED};
use crate::service::access::Access;
use crate::service::{Context, Error, PhasePath, Result, gold};
use crate::store::Db;
use crate::store::competitions::{Attachments, Competition, Phase, Track};
use crate::store::gold::Material;

pub fn add_track(
    cx: &Context,
    competition: &str,
    settings: &TrackSettings,
) -> Result<TrackSettings> {
    cx.manage(competition, "track.add", |db, access| {
        let mut settings = settings.clone();
        if settings.slug.is_empty() {
            settings.slug = free_slug(&settings.title, "track", |slug| {
                Ok::<_, Error>(access.track(slug).is_ok())
            })?;
        }
        check_track(access, &settings, None)?;
        db.insert_track(access.competition.id, &settings)?;
        let title = settings.title.clone();
        Ok((settings, title))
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
        cx.require_current(&track.settings)?;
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
        cx.require_current(&track.settings)?;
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
) -> Result<PhaseSettings> {
    cx.manage(competition, "phase.add", |db, access| {
        let track = access.track(track)?;
        let settings = &with_names(&access.competition, track, settings.clone(), None)?;
        check_phase(&access.competition, track, settings, None)?;
        gold::find_or_create_set(db, &access.competition, &settings.task)?;
        db.insert_phase(track.id, settings, &Attachments::default())?;
        Ok((
            settings.clone(),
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
        cx.require_current(&phase.settings)?;
        let (old, mut settings) = (&phase.settings, phase.settings.clone());
        edit(&mut settings)?;
        let track = access.track(&path.track)?;
        let settings = with_names(&access.competition, track, settings, Some(phase.id))?;
        check_phase(&access.competition, track, &settings, Some(phase.id))?;
        if phase.published().is_some() && settings.disclosure == Disclosure::Blind {
            return Err(Error::invalid(
                "disclosure",
                "Choose how much of the published results to show; they cannot be blind",
            ));
        }
        if !db.valid_runs(&[phase.id])?.is_empty() || !phase.editions.is_empty() {
            let mut checks = Checks::default();
            let gold = "Keep the gold set: the phase has runs. To change the gold, load a new version of it";
            checks.require(settings.task == old.task, "task", gold);
            let split = "Keep the private share: the phase has runs, and a new split would reveal more scores";
            checks.require(
                settings.private_percent == old.private_percent,
                "private_percent",
                split,
            );
            checks.finish()?;
        }
        gold::find_or_create_set(db, &access.competition, &settings.task)?;
        db.update_phase(phase.id, &settings, &phase.attachments)?;
        let detail = format!(
            "{}: {}",
            access.name_of(phase),
            describe_changes(old, &settings)
        );
        Ok((settings, detail))
    })
}

pub fn delete_phase(cx: &Context, path: &PhasePath) -> Result<()> {
    cx.manage(&path.competition, "phase.delete", |db, access| {
        let phase = access.phase(path)?;
        cx.require_current(&phase.settings)?;
        require_unused(db, std::slice::from_ref(phase))?;
        db.delete_phase(phase.id)?;
        Ok(((), access.name_of(phase)))
    })
}

/// Fills in the short names that were left empty. A phase that names no gold set gets a new one,
/// so that it never shares one by accident.
fn with_names(
    competition: &Competition,
    track: &Track,
    mut settings: PhaseSettings,
    own: Option<PhaseId>,
) -> Result<PhaseSettings> {
    if settings.slug.is_empty() {
        let is_taken = |slug: &str| {
            track
                .phases
                .iter()
                .any(|it| it.settings.slug == slug && Some(it.id) != own)
        };
        settings.slug = free_slug(&settings.title, "phase", |slug| {
            Ok::<_, Error>(is_taken(slug))
        })?;
    }
    if settings.task.trim().is_empty() {
        let name = match competition.gold_set(&settings.slug) {
            Some(_) => format!("{} {}", track.settings.slug, settings.slug),
            None => settings.slug.clone(),
        };
        settings.task = free_slug(&name, "gold", |name| {
            Ok::<_, Error>(competition.gold_set(name).is_some())
        })?;
    }
    Ok(settings)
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
    checks.finish()?;
    let loaded = competition
        .gold_set(&settings.task)
        .and_then(|set| set.active());
    check_ranking(settings, loaded.map(|version| &version.material))
}

/// Whether the task has the number that is to rank the phase. Before a task is loaded, any
/// preset's will do; loading one checks again.
pub(in crate::service) fn check_ranking(
    settings: &PhaseSettings,
    task: Option<&Material>,
) -> Result<()> {
    let known = possible_measures(task);
    let mut checks = Checks::default();
    if let Some(measure) = &settings.measure {
        let choose = format!(
            "Choose a measure from: {}",
            Vec::from_iter(known.keys().cloned()).join(", ")
        );
        checks.require(known.contains_key(measure), "measure", choose);
    }
    checks.require(
        settings.private_percent == 0 || task.is_none_or(|task| !task.settings.has_totals()),
        "private_percent",
        "Keep no private part: this task has measures that are known only as a whole, and not for each document",
    );
    let primary = task.and_then(|task| task.summary.measures.first());
    if let Some(measure) = settings.measure.as_ref().or(primary) {
        checks.require(
            settings.rank_by == Statistic::Value
                || known.get(measure).is_none_or(MeasureInfo::has_rates),
            "rank_by",
            format!("Rank by the main figure: {measure} has no precision, recall or macro F1"),
        );
        checks.require(
            settings.rank_by != Statistic::MacroF1 || known.get(measure).is_none_or(|it| !it.is_counted),
            "rank_by",
            format!("{measure} is about the positive class alone. For macro F1, choose the measure labels"),
        );
    }
    Ok(checks.finish()?)
}

/// Until the gold is there, a task can turn out to have any measure of its preset.
fn possible_measures(task: Option<&Material>) -> IndexMap<String, MeasureInfo> {
    let own = task.into_iter().flat_map(|task| {
        task.summary
            .measures
            .iter()
            .map(|name| (name.clone(), task.settings.describe(name)))
    });
    let mut measures = IndexMap::from_iter(own);
    let presets = Preset::all().iter().filter(|preset| {
        task.is_none_or(|task| !task.has_gold() && task.settings.preset == preset.name)
    });
    for preset in presets {
        for name in &preset.measures {
            measures
                .entry(name.clone())
                .or_insert_with(|| preset.describe(name));
        }
    }
    // It says how well the judge did, and not how well a team did.
    measures.shift_remove(UNRESOLVED);
    measures
}

/// The measures that a phase on this gold set can be ranked by.
pub fn measures_for(
    cx: &Context,
    competition: &str,
    gold_set: &str,
) -> Result<IndexMap<String, MeasureInfo>> {
    cx.inspect(competition, |_, access| {
        let loaded = access
            .competition
            .gold_set(gold_set)
            .and_then(|set| set.active());
        Ok(possible_measures(loaded.map(|version| &version.material)))
    })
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
