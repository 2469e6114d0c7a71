//! Where a task's file is a folder inside an archive, makes one file of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::formats::annotated::is_standoff;
use crate::input::{Source, pack};
use crate::problems::TaskError;
use crate::task::Settings;

/// An archive of the wanted members whose names start with `folder`, if there are any.
pub(super) fn pack_members(
    members: &[Source],
    folder: &str,
    is_wanted: impl Fn(&Source) -> bool,
    scratch: &Path,
) -> Result<Option<Source>, TaskError> {
    let inside = members
        .iter()
        .filter(|member| is_wanted(member))
        .filter_map(|member| {
            let name = member.name().strip_prefix(folder)?;
            Some(member.clone().named(name))
        });
    let mut inside: Vec<_> = inside.collect();
    inside.sort_by(|a, b| a.name().cmp(b.name()));
    let packed = (!inside.is_empty()).then(|| packed(&inside, folder, scratch));
    packed.transpose()
}

/// An archive's members, with each folder of brat's files, or of plain texts, as one member.
pub(super) fn with_folders_packed(
    settings: &Settings,
    members: &[Source],
    scratch: &Path,
) -> Result<Vec<Source>, TaskError> {
    if !settings.scheme()?.reads_folders() {
        return Ok(members.to_vec());
    }
    let folder_of = |member: &Source| {
        let name = member.name();
        name[..name.rfind('/').map_or(0, |slash| slash + 1)].to_owned()
    };
    let annotated: BTreeSet<_> = (members.iter())
        .filter_map(|member| {
            Some(member.name().rsplit_once('.')?.0).filter(|_| is_standoff(member.name()))
        })
        .collect();
    // Texts are released, so a .txt file is taken for one only where the names say so.
    let is_piece = |member: &Source| match member.name().strip_suffix(".txt") {
        Some(stem) => {
            let folder = folder_of(member).to_lowercase();
            let last = folder.rsplit('/').nth(1).unwrap_or_default();
            annotated.contains(stem) || last.contains("txt") || last.contains("text")
        }
        None => is_standoff(member.name()),
    };
    let (pieces, mut whole): (Vec<_>, Vec<_>) = members.iter().cloned().partition(is_piece);
    for folder in pieces.iter().map(folder_of).collect::<BTreeSet<_>>() {
        let is_inside = |member: &Source| folder_of(member) == folder;
        whole.extend(pack_members(&pieces, &folder, is_inside, scratch)?);
    }
    Ok(whole)
}

fn packed(files: &[Source], folder: &str, scratch: &Path) -> Result<Source, TaskError> {
    let path = scratch.join(format!("folder-{}", hex::encode(Sha256::digest(folder))));
    let name = match folder.trim_end_matches('/') {
        "" => "annotations.tar".to_owned(),
        folder => format!("{folder}.tar"),
    };
    fs::create_dir_all(scratch)
        .and_then(|()| pack(files, &path))
        .map_err(|error| TaskError::unreadable(folder, &error))?;
    Ok(Source::new(path).named(name))
}
