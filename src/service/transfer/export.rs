//! Organizers' downloads: the competition as a folder, and every run.

use std::collections::BTreeMap;

use super::archive::Archive;
use super::competition_file::{CompetitionFile, Extras, FILE_NAME, PhaseEntry, TrackEntry};
use super::tables;
use crate::analysis::BYTE_ORDER_MARK;
use crate::domain::fields::Subject;
use crate::domain::phase::PhaseSettings;
use crate::scoring::FileRole;
use crate::service::competitions::announcements::NewAnnouncement;
use crate::service::competitions::{enquiries, images};
use crate::service::runs::views::{self, Filter, Status};
use crate::service::{Context, Download, Error, Paging, Result};
use crate::store::files::StoredFile;
use crate::store::gold::Material;

/// Each role has a folder, so that files keep their names and cannot collide.
pub(in crate::service) fn path_in_task(role: FileRole, file: &StoredFile) -> String {
    format!("{}/{}", role.as_str(), file.name)
}

/// A version as a task folder: its `task.toml`, and its files by path.
pub(in crate::service) fn task_folder(material: &Material) -> (String, Vec<(String, &StoredFile)>) {
    let (paths, files): (BTreeMap<_, _>, _) = material
        .supplied_files()
        .map(|(role, file)| {
            (
                (role, path_in_task(role, file)),
                (path_in_task(role, file), file),
            )
        })
        .unzip();
    (material.settings.to_task_toml(&paths), files)
}

/// A zip of the folder that `admin import` reads. It holds the gold, but no teams or runs.
pub fn competition(cx: &Context, slug: &str) -> Result<Download> {
    let (competition, extras) = cx.manage(slug, "competition.export", |db, access| {
        let announcements = db.announcements(access.competition.id)?.into_iter();
        let announcements = announcements.map(|it| NewAnnouncement {
            title: it.title,
            body: it.body,
            publish_at: Some(it.publish_at),
        });
        let extras = Extras {
            images: Vec::new(),
            announcements: announcements.collect(),
            answers: enquiries::published_in(db, access.competition.id)?,
        };
        Ok((
            (access.competition.clone(), extras),
            "With every hidden file in use".to_owned(),
        ))
    })?;

    let mut archive = Archive::new(&cx.app)?;
    let mut file = CompetitionFile {
        settings: competition.settings.clone(),
        split_seeds: BTreeMap::new(),
        unloaded_tasks: Vec::new(),
        tracks: Vec::new(),
        extras,
    };
    for image in &competition.images.0 {
        let path = format!("_images/{}", image.name);
        archive.add_stored(&format!("{slug}/{path}"), &image.sha256)?;
        file.extras.images.push(path);
    }
    let logo = images::find(&competition.images.0, &competition.settings.logo);
    file.settings.logo = logo
        .map(|it| format!("_images/{}", it.name))
        .unwrap_or_default();
    for set in competition
        .gold_sets
        .iter()
        .filter(|set| !competition.phases_using(set).is_empty())
    {
        let Some(version) = set.active() else {
            file.unloaded_tasks.push(set.slug.clone());
            continue;
        };
        let (task_toml, files) = task_folder(&version.material);
        archive.add_text(
            &format!("{slug}/{}/task.toml", set.slug),
            task_toml.as_bytes(),
        )?;
        for (path, stored) in files {
            archive.add_stored(&format!("{slug}/{}/{path}", set.slug), &stored.sha256)?;
        }
        file.split_seeds
            .insert(set.slug.clone(), set.split_seed.clone());
    }
    for track in &competition.tracks {
        let mut phases = Vec::new();
        for phase in &track.phases {
            let (settings, mut files): (PhaseSettings, _) = (phase.settings.clone(), Vec::new());
            for stored in &phase.attachments.0 {
                // No gold set's short name starts with an underscore.
                let path = format!(
                    "_released/{}/{}/{}",
                    track.settings.slug, settings.slug, stored.name
                );
                archive.add_stored(&format!("{slug}/{path}"), &stored.sha256)?;
                files.push(path);
            }
            phases.push(PhaseEntry { settings, files });
        }
        file.tracks.push(TrackEntry {
            settings: track.settings.clone(),
            phases,
        });
    }
    archive.add_text(&format!("{slug}/{FILE_NAME}"), file.write()?.as_bytes())?;
    archive.finish(format!("{slug}.zip"))
}

/// Every valid run as uploaded, and `runs.csv`, which lists all uploads with their scores and answers.
pub fn runs(cx: &Context, slug: &str, for_spreadsheet: bool) -> Result<Download> {
    cx.manage(slug, "runs.download", |_, _| {
        Ok(((), "Every run".to_owned()))
    })?;
    let (mut runs, asked) = cx.inspect(slug, |db, access| {
        Ok((
            views::list(db, access, &Filter::default(), Paging::EVERYTHING)?.items,
            access.fields(Subject::Run),
        ))
    })?;
    runs.reverse();
    let mut archive = Archive::new(&cx.app)?;
    let mut listed = Vec::new();
    for run in &runs {
        let path = format!(
            "{}/{}/team-{}/{}-{}",
            run.path.track, run.path.phase, run.team_id, run.id, run.receipt.file.name
        );
        let path = Some(path).filter(|_| run.status != Status::Rejected && run.receipt.kept);
        if let Some(path) = &path {
            archive.add_stored(path, &run.receipt.file.sha256)?;
        }
        listed.push((run, path.unwrap_or_default()));
    }
    let mark = if for_spreadsheet {
        BYTE_ORDER_MARK
    } else {
        b""
    };
    archive.add_text(
        "runs.csv",
        &[mark, &tables::runs(&listed, &asked)?].concat(),
    )?;
    archive.finish(format!("{slug}-runs.zip"))
}

/// Records that an organizer has taken a static copy. A draft has nothing public to copy.
pub fn permit_archive(cx: &Context, slug: &str) -> Result<()> {
    cx.manage(slug, "competition.archive", |_, access| match access.competition.settings.draft {
        true => Err(Error::refused("draft", "The competition is a hidden draft, so the public sees nothing of it. Go live first.")),
        false => Ok(((), "What the public sees".to_owned())),
    })
}
