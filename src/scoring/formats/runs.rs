//! Takes an archive of several runs apart, so that each can be sent on its own.

use std::io::{self, Write};

use crate::scoring::input::{Depth, Stop, walk};
use crate::scoring::wording::quoted;
use crate::scoring::{Limits, Preset, Problem, ReadOptions, Source};

/// The paths of the files in an archive that look like runs. None if it is no archive.
pub(crate) fn list_runs(
    source: &Source,
    limits: &Limits,
) -> io::Result<Result<Vec<String>, Problem>> {
    let mut runs = indexmap::IndexSet::new();
    let walked = walk(
        source,
        &ReadOptions::new(*limits),
        Depth::Text,
        &mut |leaf| {
            let is_run = || {
                Preset::all()
                    .iter()
                    .any(|preset| preset.kind.looks_like_run(&leaf))
            };
            // One of brat's files is only one document of a run.
            let is_whole = |member: &String| !member.ends_with(".ann");
            if leaf.place.member.as_ref().is_some_and(is_whole) && is_run() {
                runs.extend(leaf.place.member);
            }
            Ok(())
        },
    );
    Stop::split(walked.map(|()| runs.into_iter().collect()))
}

/// Copies the bytes of one of the files that [`list_runs`] named.
pub(crate) fn extract_run(
    source: &Source,
    entry: &str,
    out: &mut dyn Write,
    limits: &Limits,
) -> io::Result<Result<(), Problem>> {
    let mut found = 0;
    let walked = walk(
        source,
        &ReadOptions::new(*limits),
        Depth::Members,
        &mut |leaf| match leaf.content {
            Ok(bytes) if leaf.place.member.as_deref() == Some(entry) => {
                found += 1;
                bytes.copy_to(out)
            }
            _ => Ok(()),
        },
    );
    let (code, how_many) = match found {
        1 => return Stop::split(walked),
        0 => ("no-usable-file", "no file"),
        _ => ("several-files", "more than one file"),
    };
    let message = format!("The archive has {how_many} named {}.", quoted(entry));
    let problem = Problem::error(code, message, "Send the run on its own.").in_file(source.name());
    Stop::split(walked.and(Err(problem.into())))
}
