//! Lays files out as a program expects to find them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::text::{UnixLines, cleaned};
use crate::input::{Depth, Member, Peeked, ReadOptions, Source, Stop, walk};
use crate::problems::wording::{listed, quoted};
use crate::problems::{Code, Problem};

const PACKED: [&str; 4] = [".zip", ".gz", ".tar", ".tgz"];
/// These are zips only underneath.
const KEPT_PACKED: [&str; 5] = [".npz", ".pt", ".pth", ".jar", ".whl"];

type Visit<'a> = dyn FnMut(&str, &mut dyn Read) -> Result<(), Stop> + 'a;

/// The path with `/` between its parts, unless it could lead out of a folder.
pub(super) fn inside(path: &str) -> Option<String> {
    let parts = path.split(['/', '\\']).filter(|it| !["", "."].contains(it));
    let parts = Vec::from_iter(parts);
    let is_plain = |part: &&str| *part != ".." && !part.contains('\0') && part.len() < 256;
    let is_drive = cfg!(windows) && path.contains(':');
    (!parts.is_empty() && parts.iter().all(is_plain) && !is_drive).then(|| parts.join("/"))
}

pub(super) fn base_name(source: &Source) -> &str {
    let name = source.name().trim_end_matches('/');
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// Visits each file of a folder or an archive. Gives false, and visits nothing, for a lone file.
fn each_member(source: &Source, options: &ReadOptions, visit: &mut Visit) -> Result<bool, Stop> {
    if KEPT_PACKED.iter().any(|end| source.name().ends_with(end)) {
        return Ok(false);
    }
    let mut is_lone = false;
    let walked = walk(source, options, Depth::Members, &mut |leaf| {
        let (Some(name), Ok(mut bytes)) = (leaf.place.member, leaf.content) else {
            is_lone = true;
            return Err(Stop::Failed(io::ErrorKind::Interrupted.into()));
        };
        let path = inside(&name).ok_or_else(|| {
            let message = format!("The path {} leads out of the archive.", quoted(&name));
            Problem::error(Code::PathOutsideFolder, message, "Pack the files again.")
        })?;
        options.report_member(source, || Member::Read(name.clone()));
        // Python leaves these wherever it has run.
        match path.split('/').any(|part| part == "__pycache__") {
            true => Ok(()),
            false => visit(&path, &mut bytes),
        }
    });
    if is_lone {
        Ok(false)
    } else {
        walked.map(|()| true)
    }
}

/// The same, in which a lone file is visited under its own name.
pub(super) fn each_file(
    source: &Source,
    options: &ReadOptions,
    visit: &mut Visit,
) -> Result<bool, Stop> {
    let is_packed = each_member(source, options, visit)?;
    if !is_packed {
        let mut file = File::open(source.path()).map_err(Stop::Failed)?;
        visit(
            &inside(base_name(source)).unwrap_or("file".to_owned()),
            &mut file,
        )?;
    }
    Ok(is_packed)
}

/// Each file's SHA-256 by its path, and whether they came in a folder or an archive.
pub(super) fn digests(
    source: &Source,
    options: &ReadOptions,
) -> Result<(BTreeMap<String, String>, bool), Stop> {
    let mut digests = BTreeMap::new();
    let is_packed = each_file(source, options, &mut |path, bytes| {
        let mut hashing = Hashing(Sha256::new());
        Peeked::new(bytes)?.copy_to(&mut hashing)?;
        digests.insert(path.to_owned(), hex::encode(hashing.0.finalize()));
        Ok(())
    })?;
    Ok((digests, is_packed))
}

struct Hashing(Sha256);

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The folders that all the paths start with, each ending in `/`, short of one that `is_meant`.
pub(super) fn wrapper<'a>(
    paths: impl Iterator<Item = &'a String> + Clone,
    is_meant: impl Fn(&str) -> bool,
) -> String {
    let (first, mut shared) = (paths.clone().next().map_or("", |it| it), String::new());
    for folder in first.split_inclusive('/').filter(|it| it.ends_with('/')) {
        let longer = shared.clone() + folder;
        if is_meant(folder) || !paths.clone().all(|path| path.starts_with(&longer)) {
            break;
        }
        shared = longer;
    }
    shared
}

/// Writes one file under `folder`. All can be executed, since a zip does not always say which.
pub(super) fn put(folder: &Path, path: &str, bytes: &mut dyn Read) -> Result<(), Stop> {
    let target = folder.join(path);
    let mut creating = File::options();
    creating.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut creating, 0o755);
    let created = fs::create_dir_all(target.parent().unwrap_or(folder));
    match created.and_then(|()| creating.open(target)) {
        Ok(mut file) => Peeked::new(bytes)?.copy_to(&mut file),
        Err(error) if error.kind() == io::ErrorKind::StorageFull => Err(Stop::Failed(error)),
        Err(error) => {
            let message = format!("{} cannot be unpacked: {error}.", quoted(path));
            Err(Problem::error(Code::DamagedArchive, message, "Pack the files again.").into())
        }
    }
}

/// Visits a run's files under the paths that the program will see, as text without a byte-order mark
/// where they are text. Gives those paths.
pub(super) fn each_run_file(
    run: &Source,
    options: &ReadOptions,
    run_name: Option<&str>,
    visit: &mut Visit,
) -> Result<Vec<String>, Stop> {
    let (folder, name) = match run_name {
        Some(name) if name.ends_with('/') => (inside(name).map(|it| it + "/"), None),
        name => (None, name.and_then(inside)),
    };
    let folder = folder.unwrap_or_default();
    let wants_packed = |name: &String| {
        let mut endings = PACKED.iter().chain(&KEPT_PACKED);
        endings.any(|end| name.ends_with(end))
    };
    let (mut paths, wants_packed) = (Vec::new(), name.as_ref().is_some_and(wants_packed));
    let is_packed = each_member(run, options, &mut |path, _| {
        paths.push(path.to_owned());
        Ok(())
    })?;
    // A zip around a packed file is opened, and the packed file itself is not.
    let holds_it = (name.iter()).any(|name| paths.iter().any(|path| path.ends_with(name)));
    if !is_packed || (wants_packed && !holds_it && !run.path().is_dir()) {
        let own = inside(base_name(run).trim_end_matches(".gz"));
        let path = name
            .or(own.map(|own| folder + &own))
            .unwrap_or("run".to_owned());
        lone_run(run, options, wants_packed, &mut |bytes| visit(&path, bytes))?;
        return Ok(vec![path]);
    }
    if let [only] = &paths[..]
        && name.is_some()
        && !wants_packed
        && PACKED.iter().any(|end| only.ends_with(end))
    {
        let message = format!(
            "The archive holds only {}, which is packed again.",
            quoted(only)
        );
        return Err(
            Problem::error(Code::NoUsableFile, message, "Send that file by itself.").into(),
        );
    }
    let is_meant = |part: &str| name.as_ref().is_some_and(|name| name.starts_with(part));
    let wrapper = wrapper(paths.iter(), is_meant);
    let placed = |path: &str| match (&name, paths.len()) {
        (Some(name), 1) => name.clone(),
        _ => folder.clone() + &path[wrapper.len()..],
    };
    let all = Vec::from_iter(paths.iter().map(|path| placed(path)));
    if all.is_empty() || name.as_ref().is_some_and(|name| !all.contains(name)) {
        let wanted = name.as_deref().map_or("files".to_owned(), quoted);
        let message = match all.is_empty() {
            true => "The archive is empty.".to_owned(),
            false => format!(
                "The archive has no {wanted} at its top, only {}.",
                listed(&all)
            ),
        };
        return Err(Problem::error(
            Code::NoUsableFile,
            message,
            format!("Send the run's {wanted}."),
        )
        .into());
    }
    each_member(run, options, &mut |path, bytes| {
        let path = placed(path);
        cleaned(&path, all.iter(), bytes, &mut |bytes| visit(&path, bytes))
    })?;
    Ok(all)
}

/// Text is unpacked and decoded. Anything else, such as a workbook, stays as it is.
fn lone_run(
    run: &Source,
    options: &ReadOptions,
    stays_packed: bool,
    visit: &mut dyn FnMut(&mut dyn Read) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut is_text = false;
    if !stays_packed && !KEPT_PACKED.iter().any(|end| run.name().ends_with(end)) {
        walk(run, options, Depth::Text, &mut |leaf| match leaf.content {
            Ok(text) if text.head().is_empty() && leaf.place.container.is_none() => {
                let fix = "Check that it is the right file and was written in full.";
                Err(Problem::error(Code::NoRows, "The file is empty.", fix).into())
            }
            Ok(text) if leaf.place.container.is_none() => {
                is_text = true;
                visit(&mut UnixLines::new(text))
            }
            _ => Ok(()),
        })?;
    }
    match is_text {
        true => Ok(()),
        false => visit(&mut File::open(run.path()).map_err(Stop::Failed)?),
    }
}
