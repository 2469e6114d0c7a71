//! A phase's starting kit: its task folder, a sample run and a README, in one zip.

use std::collections::BTreeMap;
use std::fs::File;

use anyhow::Context as _;
use askama::Template;
use tempfile::NamedTempFile;

use crate::domain::competition::Admission;
use crate::scoring::{FileRole, Settings};
use crate::service::access::Access;
use crate::service::lru::Lru;
use crate::service::reading::errands::{HasUnscoredAnswers, WriteSampleRun};
use crate::service::reading::{Reading, TaskFiles, Unread};
use crate::service::transfer::archive::Archive;
use crate::service::transfer::export::path_in_task;
use crate::service::{Contents, Context, Download, Error, PhasePath, Result};
use crate::store::competitions::Phase;
use crate::store::files::StoredFile;
use crate::store::gold::Version;

/// Of disk, for the kits that were asked for most recently.
const KEPT_BYTES: usize = 1_000_000_000;

/// Every team downloads the same kit, so each is packed once.
pub(in crate::service) struct Kits(Lru<Plan, Option<(NamedTempFile, usize)>>);

impl Default for Kits {
    fn default() -> Self {
        Self(Lru::new(KEPT_BYTES, |kit| {
            kit.as_ref().map_or(0, |it| it.1)
        }))
    }
}

/// Everything that a kit's bytes depend on.
#[derive(Clone, PartialEq)]
struct Plan {
    settings: Settings,
    files: BTreeMap<FileRole, StoredFile>,
    title: String,
    url: String,
    may_hold_gold: bool,
    attachments: Vec<StoredFile>,
}

#[derive(Template)]
#[template(path = "competition/kit.md")]
struct Readme<'a> {
    plan: &'a Plan,
    version: &'a Version,
    has_gold: bool,
    sample: Option<&'a str>,
}

/// Organizers get the participants' kit too, so that they can pass it on.
pub fn download(cx: &Context, path: &PhasePath) -> Result<Download> {
    let (plan, version, team) = cx.visit(&path.competition, |_, access| {
        let phase = access.phase(path)?;
        access.require_released(phase)?;
        let version = kit_version(access, phase).ok_or(Error::NotFound("starting kit"))?;
        let competition = &access.competition;
        let attached = competition
            .offered_with(phase)
            .filter(|it| it.of_task.is_none());
        let public = attached.filter(|&it| competition.exposure(it, access.now).is_none());
        let plan = Plan {
            settings: version.material.settings.clone(),
            files: (version.material.files.keys())
                .filter_map(|&role| Some((role, version.material.shareable(role)?.clone())))
                .collect(),
            title: format!("{}: {}", competition.settings.title, access.name_of(phase)),
            url: cx.app.link(&path.url()),
            may_hold_gold: may_hold_gold(access, phase, version),
            attachments: public.map(|it| it.file.clone()).collect(),
        };
        Ok((plan, version.clone(), access.team_id()))
    })?;
    let file = cx.app.kits.0.with(plan.clone(), |kept| -> Result<File> {
        // A sweep removes old scratch files.
        if let Some(file) = kept.as_ref().and_then(|(kit, _)| kit.reopen().ok()) {
            return Ok(file);
        }
        let reading = Reading {
            version: Some(&version),
            ..cx.reading(team)
        };
        let kit = pack(cx, &plan, &version, reading)?;
        let file = kit.reopen()?;
        *kept = Some((kit, file.metadata()?.len() as usize));
        Ok(file)
    })?;
    Ok(Download {
        name: path.file_name("kit.zip"),
        contents: Contents::File(file),
    })
}

/// None while the phase has no task, or one of the task's files is withheld from participants.
pub(super) fn kit_version<'a>(access: &'a Access, phase: &'a Phase) -> Option<&'a Version> {
    let competition = &access.competition;
    let mut of_task = competition
        .offered_with(phase)
        .filter(|it| it.of_task.is_some());
    let is_whole = of_task.all(|it| competition.exposure(it, access.now).is_none());
    let version = competition.active_version(phase);
    version.filter(|it| is_whole && it.material.unreadable.is_none())
}

/// Whether the caller could read the whole gold on the site, and its file holds no other set's.
fn may_hold_gold(access: &Access, phase: &Phase, version: &Version) -> bool {
    let competition = &access.competition;
    let visibility = competition.participant_visibility(phase, phase.published());
    let anyone_can_join = competition.settings.terms.trim().is_empty()
        && (competition.settings.registration == Admission::Open
            || phase.settings.open_registration);
    visibility.is_full()
        && !visibility.public_only
        && (anyone_can_join || access.require_admitted(phase).is_ok())
        && competition.is_gold_file_its_own(version, access.now)
}

fn pack(cx: &Context, plan: &Plan, version: &Version, reading: Reading) -> Result<NamedTempFile> {
    let app = &cx.app;
    let has_gold = plan.may_hold_gold && {
        let errand = HasUnscoredAnswers(TaskFiles::of(&app.supplied_spec(version)?));
        within_limits(app.read_runs(reading.clone(), &errand))? == Some(false)
    };
    let sample = app.files.shared_scratch_file()?;
    let written = within_limits(app.read_runs(reading, &WriteSampleRun((&sample).into())))?;
    let sample_name = written
        .flatten()
        .map(|extension| format!("sample-run.{extension}"));

    let kit = app.files.shared_scratch_file()?;
    let mut archive = Archive::in_file(app, kit.reopen()?);
    let readme = Readme {
        plan,
        version,
        has_gold,
        sample: sample_name.as_deref(),
    };
    archive.add_text(
        "README.md",
        readme.render().context("cannot write a README")?.as_bytes(),
    )?;
    let mut paths = BTreeMap::new();
    for (&role, file) in &plan.files {
        // A program's sample is an organizer's run, which scoring does not need.
        if !role.is_hidden() || (has_gold && role != FileRole::Sample) {
            let path = path_in_task(role, file);
            archive.add_stored(&format!("task/{path}"), &file.sha256)?;
            paths.insert(role, path);
        }
    }
    archive.add_text(
        "task/task.toml",
        plan.settings.to_task_toml(&paths).as_bytes(),
    )?;
    if let Some(name) = &sample_name {
        archive.add_file(name, sample.path())?;
    }
    for file in &plan.attachments {
        archive.add_stored(&format!("data/{}", file.name), &file.sha256)?;
    }
    archive.close()?;
    Ok(kit)
}

/// A part that cannot be made within the site's limits is left out of the kit.
fn within_limits<T>(outcome: Result<T, Unread>) -> Result<Option<T>> {
    match outcome {
        Err(Unread::OverLimit(_)) => Ok(None),
        other => Ok(Some(other?)),
    }
}
