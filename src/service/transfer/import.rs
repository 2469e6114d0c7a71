//! Creating a competition from a folder. Everything is checked before anything is stored.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use anyhow::Context as _;

use super::archive;
use super::codabench;
use super::competition_file::{CompetitionFile, Extras, FILE_NAME, place_of, within};
use crate::domain::check::slug_from;
use crate::domain::competition::CompetitionSettings;
use crate::domain::ids::CompetitionId;
use crate::domain::phase::PhaseSettings;
use crate::scoring::{Summary, TaskSpec};
use crate::service::access::Access;
use crate::service::competitions::{announcements, dashboard, images, settings, structure};
use crate::service::gold::checking::{self, CheckedTask, Judges};
use crate::service::gold::find_or_create_set;
use crate::service::reading::try_task;
use crate::service::secrecy::screening::{Incoming, screen};
use crate::service::{Context, Error, Result, judging};
use crate::store::Db;
use crate::store::competitions::Attachments;
use crate::store::files::Staged;
use crate::store::tokens::Secret;

pub struct Imported {
    pub slug: String,
    pub draft: bool,
    /// By gold set.
    pub summaries: Vec<(String, Summary)>,
    pub warnings: Vec<String>,
    /// What could not be carried over from another platform's bundle.
    pub notes: Vec<String>,
}

struct TaskFolder {
    slug: String,
    split_seed: String,
    task: CheckedTask,
}

/// Imports a zipped folder as a draft, under `slug` if one is given.
pub fn from_zip(cx: &Context, zip: &Staged, slug: Option<&str>) -> Result<Imported> {
    cx.require_creator()?;
    let scratch = cx.app.files.scratch_folder()?;
    let folder = unzipped(cx, zip.source().path(), scratch.path())?;
    open(cx, &folder, Judges::Later(None), |settings| {
        settings.draft = true;
        settings.slug = slug.unwrap_or(&settings.slug).to_owned();
    })
}

/// For the operator: a folder, or a zip of one.
pub fn from_path(cx: &Context, path: &Path) -> Result<Imported> {
    cx.require_creator()?;
    let scratch = cx.app.files.scratch_folder()?;
    let folder = match path.is_file() {
        true => unzipped(cx, path, scratch.path())?,
        false => path.to_owned(),
    };
    open(
        cx,
        &folder,
        Judges::Now(&judging::for_operator(&cx.app)),
        |_| {},
    )
}

/// The folder is Goldboard's own kind, or a bundle of Codabench's or CodaLab's.
fn open(
    cx: &Context,
    folder: &Path,
    judges: Judges,
    adjust: impl FnOnce(&mut CompetitionSettings),
) -> Result<Imported> {
    let is_bundle = !folder.join(FILE_NAME).exists() && folder.join(codabench::FILE_NAME).exists();
    let converted = cx.app.files.scratch_folder()?;
    let (folder, (mut file, notes)) = match is_bundle {
        true => (
            converted.path(),
            codabench::convert(cx, folder, converted.path())?,
        ),
        false => (folder, (read(folder)?, Vec::new())),
    };
    adjust(&mut file.settings);
    import(cx, folder, file, judges, notes)
}

fn unzipped(cx: &Context, zip: &Path, scratch: &Path) -> Result<PathBuf> {
    let unreadable = |reason: String| {
        Error::invalid(
            "file",
            format!("Choose a zip of a competition folder: {reason}"),
        )
    };
    let damaged = archive::unpack(zip, scratch, &cx.app.config.limits)
        .map_err(|error| unreadable(error.to_string()))?;
    if let Some(damage) = damaged.into_iter().next() {
        return Err(unreadable(damage));
    }
    let own = archive::folder_holding(scratch, FILE_NAME)?;
    (own.or(archive::folder_holding(scratch, codabench::FILE_NAME)?))
        .ok_or_else(|| unreadable(format!("it has no {FILE_NAME} or {}", codabench::FILE_NAME)))
}

fn read(folder: &Path) -> Result<CompetitionFile> {
    let bytes = fs::read(folder.join(FILE_NAME))
        .map_err(|error| Error::invalid(FILE_NAME, format!("cannot be read: {error}")))?;
    CompetitionFile::parse(&bytes)
}

fn import(
    cx: &Context,
    folder: &Path,
    mut file: CompetitionFile,
    judges: Judges,
    notes: Vec<String>,
) -> Result<Imported> {
    let pictures = within(FILE_NAME, stage_images(cx, folder, &mut file))?;
    within(FILE_NAME, file.settings.check().map_err(Error::from))?;
    let (mut tasks, mut phases, mut track_slugs) = (BTreeMap::new(), Vec::new(), HashSet::new());
    for (t, track) in file.tracks.iter().enumerate() {
        within(
            &place_of(t, None),
            track.settings.check().map_err(Error::from),
        )?;
        if !track_slugs.insert(&track.settings.slug) {
            return within(
                &place_of(t, None),
                Err(Error::invalid("slug", "Another track has this short name")),
            );
        }
        for (p, phase) in track.phases.iter().enumerate() {
            let place = place_of(t, Some(p));
            let task = within(
                &place,
                load_task(cx, folder, &phase.settings.task, &file, judges, &mut tasks),
            )?;
            let files = phase
                .files
                .iter()
                .map(|path| stage(cx, folder, path, "files"))
                .collect::<Result<Vec<_>>>();
            phases.push((
                t,
                PhaseSettings {
                    task,
                    ..phase.settings.clone()
                },
                within(&place, files)?,
                place,
            ));
        }
    }

    let incoming = Incoming {
        tasks: tasks
            .values()
            .map(|it| (it.slug.as_str(), &it.task))
            .collect(),
        attachments: phases
            .iter()
            .flat_map(|(_, _, staged, _)| staged)
            .chain(&pictures)
            .collect(),
    };
    let screened = screen(&cx.app, None, &incoming)?;
    cx.write(|db| {
        let id = within(
            FILE_NAME,
            settings::insert(db, cx, &file.settings, "competition.import"),
        )?;
        let summaries = tasks
            .into_values()
            .map(|task| store_task(db, cx, id, task))
            .collect::<Result<_>>()?;
        for track in &file.tracks {
            db.insert_track(id, &track.settings)?;
        }
        for (t, settings, staged, place) in phases {
            let competition = db.competition(id)?;
            let track = competition
                .tracks
                .get(t)
                .context("a track was not stored")?;
            within(
                &place,
                structure::check_phase(&competition, track, &settings, None),
            )?;
            find_or_create_set(db, &competition, &settings.task)?;
            let files = staged.into_iter().map(|file| cx.app.files.keep(file));
            db.insert_phase(
                track.id,
                &settings,
                &Attachments(files.collect::<Result<_, _>>()?),
            )?;
        }
        within(FILE_NAME, store_extras(db, cx, id, &file.extras, pictures))?;
        within(FILE_NAME, screened.admit(db, id, None, "files", cx.now))?;
        for note in &notes {
            db.audit(
                Some(id),
                cx.user.as_ref().map(|it| it.id),
                "import.note",
                note,
                cx.now,
            )?;
        }
        let warnings = dashboard::warnings(&cx.app, &Access::to(db, cx, &file.settings.slug)?);
        Ok(Imported {
            slug: file.settings.slug.clone(),
            draft: file.settings.draft,
            summaries,
            warnings,
            notes,
        })
    })
}

/// Loads a task folder once, however many phases name it, and returns its gold set's short name.
fn load_task(
    cx: &Context,
    folder: &Path,
    named: &str,
    file: &CompetitionFile,
    judges: Judges,
    tasks: &mut BTreeMap<PathBuf, TaskFolder>,
) -> Result<String> {
    if file.unloaded_tasks.iter().any(|name| name == named) {
        return Ok(named.to_owned());
    }
    let path = inside(folder, named, "task")?;
    if let Some(known) = tasks.get(&path) {
        return Ok(known.slug.clone());
    }
    let task = TaskSpec::from_folder(&path)
        .map_err(Error::from)
        .and_then(|spec| {
            // The operator's own command holds up no pages.
            if !cx.operator {
                try_task(cx, &spec)?;
            }
            checking::check(&cx.app, &spec, judges)
        });
    let task = task.map_err(|error| match error {
        Error::BadFiles { problems, .. } => Error::BadFiles {
            preview: None,
            message: format!("The task folder “{named}” cannot be used."),
            problems,
        },
        other => other,
    })?;
    let wanted = Some(slug_from(named))
        .filter(|slug| !slug.is_empty())
        .unwrap_or_else(|| "task".to_owned());
    let taken =
        file.unloaded_tasks.contains(&wanted) || tasks.values().any(|other| other.slug == wanted);
    let slug = if taken {
        format!("{}-{wanted:.56}", tasks.len() + 1)
    } else {
        wanted
    };
    let split_seed = match file
        .split_seeds
        .get(named)
        .filter(|seed| !seed.contains('\0'))
    {
        Some(seed) => seed.clone(),
        None => Secret::generate()?.0,
    };
    tasks.insert(
        path,
        TaskFolder {
            slug: slug.clone(),
            split_seed,
            task,
        },
    );
    Ok(slug)
}

/// Also turns the logo's path into its name.
fn stage_images(cx: &Context, folder: &Path, file: &mut CompetitionFile) -> Result<Vec<Staged>> {
    let image = |field, path: &String| images::checked(stage(cx, folder, path, field)?);
    let listed = file.extras.images.iter().map(|path| image("images", path));
    let mut staged = listed.collect::<Result<Vec<_>>>()?;
    if !file.settings.logo.is_empty() {
        let logo = image("logo", &file.settings.logo)?;
        file.settings.logo.clone_from(&logo.file.name);
        staged.push(logo);
    }
    let files = Vec::from_iter(staged.iter().map(|it| it.file.clone()));
    // Pages find an image by its name alone.
    match files
        .iter()
        .find(|it| images::find(&files, &it.name) != Some(it))
    {
        Some(second) => Err(Error::invalid(
            "images",
            format!("Rename {}: another image has that name", second.name),
        )),
        None => Ok(staged),
    }
}

fn store_extras(
    db: &mut Db,
    cx: &Context,
    id: CompetitionId,
    extras: &Extras,
    pictures: Vec<Staged>,
) -> Result<()> {
    let mut stored = Attachments::default();
    for picture in pictures {
        images::add_to(&mut stored, cx.app.files.keep(picture)?)?;
    }
    db.set_images(id, &stored)?;
    for announcement in extras.announcements.iter().rev() {
        announcement.insert(db, id, cx.now)?;
    }
    // Nobody has registered yet, so this only keeps past ones from being mailed later.
    announcements::mail_due(db, cx.now)?;
    extras
        .answers
        .iter()
        .rev()
        .try_for_each(|answer| answer.insert(db, id, cx.now))
}

fn stage(cx: &Context, folder: &Path, named: &str, field: &str) -> Result<Staged> {
    let path = inside(folder, named, field)?;
    if !path.is_file() {
        return Err(Error::invalid(
            field,
            format!("“{named}” is not a file. Zip a folder to release it"),
        ));
    }
    Ok(cx.app.files.stage_from(named, File::open(path)?)?)
}

fn inside(folder: &Path, named: &str, field: &str) -> Result<PathBuf> {
    let plain = Path::new(named)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if named.is_empty() || !plain {
        return Err(Error::invalid(
            field,
            format!("Give a path inside the competition folder, not “{named}”"),
        ));
    }
    folder
        .join(named)
        .canonicalize()
        .map_err(|_| Error::invalid(field, format!("“{named}” is not in the competition folder")))
}

fn store_task(
    db: &mut Db,
    cx: &Context,
    competition: CompetitionId,
    folder: TaskFolder,
) -> Result<(String, Summary)> {
    let set = db.insert_gold_set(competition, &folder.slug, &folder.split_seed)?;
    let version = db.insert_version(&set, &folder.task.keep(&cx.app)?, cx.now)?;
    if !version.material.is_held() {
        db.activate_version(&version, cx.now)?;
    }
    Ok((folder.slug, version.material.summary))
}
