//! A competition's logo and the images in its pages.

use std::fs;

use imagesize::ImageType;

use crate::domain::check::{slug_from, without_accents};
use crate::domain::commitment::sha256_hex;
use crate::domain::competition::CompetitionSettings;
use crate::scoring::human_bytes;
use crate::service::access::Access;
use crate::service::secrecy::files::Offered;
use crate::service::secrecy::screening::{Incoming, screen};
use crate::service::{Context, Download, Error, Result};
use crate::store::competitions::Attachments;
use crate::store::files::{Staged, StoredFile};

pub const MAX_BYTES: u64 = 5_000_000;
const MAX_IMAGES: usize = 100;
/// Each with its ending and media type. SVG is not among them, since it can hold a script.
const FORMATS: [(ImageType, &str, &str); 4] = [
    (ImageType::Png, ".png", "image/png"),
    (ImageType::Jpeg, ".jpg", "image/jpeg"),
    (ImageType::Gif, ".gif", "image/gif"),
    (ImageType::Webp, ".webp", "image/webp"),
];

/// The last part of a path as images are named, without its ending.
fn stem(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    let plain =
        without_accents(name.rsplit_once('.').map_or(name, |(stem, _)| stem)).to_lowercase();
    // Names that differ only in the letters of another script must stay different.
    match plain.contains(|c: char| c.is_alphanumeric() && !c.is_ascii()) {
        true => slug_from(&format!("{:.6} {plain}", sha256_hex(&plain))),
        false => slug_from(&plain),
    }
}

/// The image that a page means by `path`, which may be the name that the file had before its upload.
pub fn find<'a>(images: &'a [StoredFile], path: &str) -> Option<&'a StoredFile> {
    let wanted = stem(path);
    images.iter().find(|image| stem(&image.name) == wanted)
}

/// Refuses what is no image, and names the rest so that the ending says what the bytes are.
pub(in crate::service) fn checked(mut staged: Staged) -> Result<Staged> {
    let name = &staged.file.name;
    let refused =
        |fault: String| Error::invalid("file", format!("Choose another image: {name} {fault}"));
    if staged.file.size > MAX_BYTES {
        return Err(refused(format!("has more than {}", human_bytes(MAX_BYTES))));
    }
    let bytes = fs::read(staged.source().path())?;
    let kind = imagesize::image_type(&bytes)
        .ok()
        .filter(|_| imagesize::blob_size(&bytes).is_ok());
    let format = FORMATS
        .iter()
        .find(|(known, ..)| Some(known) == kind.as_ref());
    let (_, ending, _) =
        format.ok_or_else(|| refused("is not a PNG, JPEG, GIF or WebP file".to_owned()))?;
    let stem = Some(stem(name)).filter(|stem| !stem.is_empty());
    staged.file.name =
        stem.ok_or_else(|| refused("needs a name with a letter or a digit".to_owned()))? + ending;
    Ok(staged)
}

/// Adds `image` in place of one of the same name.
pub(in crate::service) fn add_to(images: &mut Attachments, image: StoredFile) -> Result<()> {
    images
        .0
        .retain(|other| stem(&other.name) != stem(&image.name));
    images.0.push(image);
    images.0.sort_by(|a, b| a.name.cmp(&b.name));
    match images.0.len() <= MAX_IMAGES {
        true => Ok(()),
        false => Err(Error::invalid(
            "file",
            format!("Remove an image first: a competition has at most {MAX_IMAGES}"),
        )),
    }
}

/// Only organizers get one that holds hidden material.
pub(super) fn shown(access: &Access) -> Vec<StoredFile> {
    let competition = &access.competition;
    let is_shown = |file: &&StoredFile| {
        access.organizer
            || competition
                .exposure(
                    Offered {
                        file,
                        of_task: None,
                    },
                    access.now,
                )
                .is_none()
    };
    competition
        .images
        .0
        .iter()
        .filter(is_shown)
        .cloned()
        .collect()
}

/// With its media type.
pub fn download(cx: &Context, competition: &str, name: &str) -> Result<(Download, &'static str)> {
    let image = cx.visit(competition, |_, access| {
        Ok(shown(access).into_iter().find(|it| it.name == name))
    })?;
    let format = FORMATS.iter().find(|(_, ending, _)| name.ends_with(ending));
    let (image, (.., media_type)) = image.zip(format).ok_or(Error::NotFound("image"))?;
    Ok((Download::stored(&cx.app, &image)?, media_type))
}

pub fn upload(cx: &Context, slug: &str, staged: Staged, is_logo: bool) -> Result<StoredFile> {
    let competition = cx.inspect(slug, |_, access| Ok(access.competition.clone()))?;
    let mut staged = checked(staged)?;
    let incoming = Incoming {
        attachments: vec![&staged],
        ..Incoming::default()
    };
    let screened = screen(&cx.app, Some(&competition), &incoming)?;
    cx.app.files.secure(&mut staged)?;
    cx.manage(slug, "image.add", |db, access| {
        let (before, image) = (&access.competition, staged.file.clone());
        let mut images = before.images.clone();
        add_to(&mut images, image.clone())?;
        db.set_images(before.id, &images)?;
        if is_logo {
            let logo = image.name.clone();
            db.update_competition(
                before.id,
                &CompetitionSettings {
                    logo,
                    ..before.settings.clone()
                },
            )?;
        }
        screened.admit(db, before.id, Some(before), "file", cx.now)?;
        let detail = format!("{} (SHA-256 {})", image.name, image.sha256);
        Ok((cx.app.files.keep(staged)?, detail))
    })
}

pub fn remove(cx: &Context, slug: &str, name: &str) -> Result<()> {
    cx.manage(slug, "image.remove", |db, access| {
        let (id, mut images) = (access.competition.id, access.competition.images.clone());
        let place = images.0.iter().position(|it| it.name == name);
        images.0.remove(place.ok_or(Error::NotFound("image"))?);
        db.set_images(id, &images)?;
        let settings = &access.competition.settings;
        if find(&images.0, &settings.logo).is_none() {
            db.update_competition(
                id,
                &CompetitionSettings {
                    logo: String::new(),
                    ..settings.clone()
                },
            )?;
        }
        Ok(((), name.to_owned()))
    })
}
