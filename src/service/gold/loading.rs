//! Turning an organizer's files into a checked draft version.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::Context as _;

use super::checking::{Judges, check};
use super::{VersionPath, extra_settings, find_or_create_set, switching};
use crate::domain::check::Checks;
use crate::scoring::{FileRole, Preset, Problem, Rules, Settings, TaskSpec};
use crate::service::competitions::structure::check_ranking;
use crate::service::reading::try_task;
use crate::service::secrecy::screening::{Incoming, screen};
use crate::service::{App, Context, Error, Result};
use crate::store::files::Staged;
use crate::store::gold::{Material, VersionState};

/// What is left out is taken over from the version in use, so a correction needs only the file
/// that changed.
#[derive(Default)]
pub struct GoldUpload {
    pub preset: Option<String>,
    pub rules: Option<Rules>,
    pub judge: Option<String>,
    /// An empty list goes back to the preset's labels.
    pub labels: Option<Vec<String>>,
    /// The other keys of a `task.toml`, as its text. An empty one goes back to the preset's own.
    pub more_settings: Option<String>,
    /// The words of the preset's `positive` or `fields`, which go with `more_settings`.
    pub list: Vec<String>,
    /// Roles, each with the name or position of the gold's column that was chosen for it.
    pub columns: Vec<(String, serde_json::Value)>,
    /// Codes to add to `accept`.
    pub accepted: Vec<String>,
    pub files: BTreeMap<FileRole, Staged>,
    /// A zip or tar.gz of task files. A `task.toml` in it overrides the settings above.
    pub archive: Option<Staged>,
    /// Files of the version in use that the new one goes without.
    pub without: Vec<FileRole>,
}

/// Checks the files and stores them as a draft. Runs are scored against it in the background, so
/// that the review can show what would move.
pub fn load(
    cx: &Context,
    competition: &str,
    gold_set: &str,
    upload: GoldUpload,
) -> Result<VersionPath> {
    let before = cx.inspect(competition, |_, access| Ok(access.competition.clone()))?;
    cx.require_current(&super::state(before.gold_set(gold_set)))?;
    let base = before.gold_set(gold_set).and_then(|set| set.active());
    let mut checks = Checks::default();
    checks.slug("gold_set", gold_set);
    let has_news = base.is_some() || upload.archive.is_some() || !upload.files.is_empty();
    checks.require(
        has_news,
        "archive",
        "Choose the task’s files, or one zip that holds them",
    );
    checks.finish()?;

    let scratch = cx.app.files.scratch_folder()?;
    let base_material = base.as_ref().map(|version| &version.material);
    let spec = assemble(&cx.app, &upload, base_material, scratch.path())?;
    try_task(cx, &spec)?;
    let task = check(&cx.app, &spec, Judges::Later(base_material))
        .map_err(|error| with_preview(error, &cx.app, &spec, !upload.columns.is_empty()))?;
    if let Some(base) = base_material {
        if base.has_gold() && !task.material.has_gold() {
            return Err(Error::invalid(
                "gold",
                "Keep a gold file: runs are being scored against this set",
            ));
        }
        if base.settings.preset != task.material.settings.preset {
            return Err(Error::invalid(
                "preset",
                "Keep the kind of task, or load these files as another gold set",
            ));
        }
    }

    let incoming = Incoming {
        tasks: vec![(gold_set, &task)],
        ..Incoming::default()
    };
    let screened = screen(&cx.app, Some(&before), &incoming)?;
    cx.manage(competition, "gold.load", |db, access| {
        let set = find_or_create_set(db, &access.competition, gold_set)?;
        cx.require_current(&super::state(Some(&set)))?;
        let overtaken =
            set.active().map(|version| version.id) != base.as_ref().map(|version| version.id);
        if overtaken
            || set
                .pending()
                .is_some_and(|version| version.state == VersionState::Applying)
        {
            return Err(Error::refused(
                "gold-switching",
                "Another version is being put to use. Wait for it, or discard it.",
            ));
        }
        for (_, phase) in access.competition.phases() {
            if phase.settings.task == set.slug {
                check_ranking(&phase.settings, Some(&task.material)).map_err(|error| {
                    let message = format!(
                        "This task cannot rank “{}” as that phase asks. Change the phase first ({error}).",
                        access.name_of(phase)
                    );
                    Error::refused("ranking-impossible", message)
                })?;
            }
        }
        let version = db.insert_version(&set, &task.material, cx.now)?;
        screened.admit(db, before.id, Some(&access.competition), "gold", cx.now)?;
        task.keep(&cx.app)?;
        switching::queue_rescoring(db, &access.competition, &set, &version, cx.now)?;
        let path = VersionPath {
            competition: competition.to_owned(),
            gold_set: set.slug,
            number: version.number,
        };
        let files = version
            .material
            .files
            .iter()
            .map(|(role, file)| format!("{} {}", role.as_str(), file.name));
        let detail = format!("{path}: {}", files.collect::<Vec<_>>().join(", "));
        Ok((path, detail))
    })
}

/// Lets the organizer choose the gold's columns, or keep those that they have chosen.
fn with_preview(mut error: Error, app: &App, spec: &TaskSpec, has_chosen: bool) -> Error {
    if let (
        Error::BadFiles {
            problems, preview, ..
        },
        Some(gold),
        Ok(preset),
    ) = (
        &mut error,
        spec.files.get(&FileRole::Gold),
        Preset::named(&spec.settings.preset),
    ) {
        let is_of_gold = |it: &&Problem| {
            it.is_error()
                && it
                    .file
                    .as_ref()
                    .is_some_and(|file| file.starts_with(gold.name()))
        };
        if has_chosen
            || problems
                .iter()
                .filter(is_of_gold)
                .any(|it| it.is_unplaced() || !it.can_be_accepted())
        {
            // The problems are the answer, also where no rows can be shown.
            *preview = preset
                .preview(gold, &app.config.limits)
                .ok()
                .flatten()
                .map(Box::new);
        }
    }
    error
}

fn assemble(
    app: &App,
    upload: &GoldUpload,
    base: Option<&Material>,
    scratch: &std::path::Path,
) -> Result<TaskSpec> {
    let first_preset = Preset::all().first().context("no presets")?.name;
    let mut settings =
        base.map_or_else(|| Settings::new(first_preset), |base| base.settings.clone());
    settings.preset = upload.preset.clone().unwrap_or(settings.preset);
    settings.rules = upload.rules.unwrap_or(settings.rules);
    if let Some(judge) = &upload.judge {
        settings.set("judge", judge);
    }
    if let Some(labels) = &upload.labels {
        settings.labels = Some(labels.clone()).filter(|labels| !labels.is_empty());
    }
    if let Some(text) = &upload.more_settings {
        settings = extra_settings::apply(&settings, text, &upload.list)?;
    }
    // The form always names one judge, which an ensemble replaces.
    if settings.option("judges").is_some() {
        settings.unset("judge");
    }
    let mut spec = match &upload.archive {
        Some(archive) => {
            TaskSpec::from_archive(settings, &archive.source(), scratch, &app.config.limits)?
        }
        None => TaskSpec::new(settings, BTreeMap::new()),
    };
    for (role, column) in &upload.columns {
        spec.settings.place(role, column.clone());
    }
    if !upload.accepted.is_empty() {
        let earlier = spec
            .settings
            .option("accept")
            .and_then(|it| it.as_array())
            .cloned()
            .unwrap_or_default();
        spec.settings.set(
            "accept",
            [
                earlier,
                upload
                    .accepted
                    .iter()
                    .map(|code| code.as_str().into())
                    .collect(),
            ]
            .concat(),
        );
    }
    spec.files.extend(
        upload
            .files
            .iter()
            .map(|(role, staged)| (*role, staged.source())),
    );
    let carried = base
        .into_iter()
        .flat_map(Material::supplied_files)
        .filter(|(role, _)| !upload.without.contains(role));
    for (role, file) in carried {
        if let Entry::Vacant(entry) = spec.files.entry(role) {
            entry.insert(app.files.source(file)?);
        }
    }
    Ok(spec)
}
