//! Runs a program with its user's own rights, on a system that has no sandbox.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use super::{Bounds, watch};
use crate::scoring::{Call, Ended};

/// `/app` is replaced in the command. A program that has it in its source finds nothing there.
pub(super) fn run(call: &Call, packages: Option<&Path>, bounds: Bounds) -> io::Result<Ended> {
    for name in ["program", "output", "shared"] {
        fs::create_dir_all(call.folder.join(name))?;
    }
    let app = format!("{}/", call.folder.display());
    let mut words = call.words.iter().map(|word| word.replace("/app/", &app));
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(call.folder.join("program"));
    command
        .env("PYTHONHASHSEED", "0")
        .envs(packages.map(|it| ("PYTHONPATH", it)));
    let child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let child = child
        .map_err(|error| io::Error::other(format!("cannot start {}: {error}", call.words[0])))?;
    let (mut ended, _) = watch::finish(child, io::empty(), bounds, false)?;
    for entry in fs::read_dir(call.folder.join("output"))? {
        let entry = entry?;
        if entry.file_type()?.is_file() && entry.metadata()?.len() <= watch::MAX_OUTPUT_BYTES {
            let name = entry.file_name().to_string_lossy().into_owned();
            ended.files.insert(name, fs::read(entry.path())?);
        }
    }
    Ok(ended)
}
