//! A folder is read like an archive of its files.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::source::Source;
use crate::input::Stop;
use crate::input::archives::Budget;
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem};

/// The files in a folder and below it, sorted, each named by its path inside.
pub(super) fn files_in(folder: &Path, budget: &Budget<'_>) -> Result<Vec<Source>, Stop> {
    let root = folder.canonicalize().map_err(Stop::Failed)?;
    let (mut files, mut folders) = (Vec::new(), vec![(root.clone(), String::new())]);
    while let Some((folder, prefix)) = folders.pop() {
        for entry in fs::read_dir(folder).map_err(Stop::Failed)? {
            let entry = entry.map_err(Stop::Failed)?;
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if budget.passes_over(&name) {
                continue;
            }
            budget.spend_entries(1)?;
            let kind = entry.file_type().map_err(Stop::Failed)?;
            if kind.is_dir() {
                folders.push((entry.path(), name + "/"));
            } else if kind.is_symlink() {
                files.push(Source::new(target(&entry.path(), &name, &root)?).named(name));
            } else if kind.is_file() {
                files.push(Source::new(entry.path()).named(name));
            }
        }
    }
    files.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(files)
}

fn target(link: &Path, name: &str, root: &Path) -> Result<PathBuf, Stop> {
    let target = link.canonicalize().ok();
    let inside = target.filter(|target| target.starts_with(root) && target.is_file());
    inside.ok_or_else(|| {
        let message = format!("{} is a link to no file of its folder.", quoted(name));
        Problem::error(Code::PathOutsideFolder, message, "Put a copy in its place.").into()
    })
}

/// Writes files under their names as a tar archive, which is the same for the same files.
pub(crate) fn pack(files: &[Source], to: &Path) -> io::Result<()> {
    let mut archive = tar::Builder::new(io::BufWriter::new(File::create(to)?));
    for source in files {
        let file = File::open(source.path())?;
        let mut header = tar::Header::new_gnu();
        header.set_size(file.metadata()?.len());
        header.set_mode(0o644);
        archive.append_data(&mut header, source.name(), file)?;
    }
    io::Write::flush(&mut archive.into_inner()?)
}
