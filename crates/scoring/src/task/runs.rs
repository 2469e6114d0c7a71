//! Looks into an upload before any task reads it: its size, and the runs of an archive.

use std::io;
use std::io::{Read, Write};

use serde::{Deserialize, Serialize};

use super::preset::Preset;
use super::settings::Settings;
use crate::formats::SkippedFiles;
use crate::formats::annotated::is_standoff;
use crate::input::{Depth, Limits, ReadOptions, Source, Stop, walk};
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem};

/// What an archive holds. It is empty for a file that is no archive.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ListedRuns {
    /// The paths of the files that look like runs.
    pub paths: Vec<String>,
    /// Names the other files.
    pub left_out: Option<Problem>,
}

pub fn list_runs(source: &Source, limits: &Limits) -> io::Result<Result<ListedRuns, Problem>> {
    let (mut runs, mut others) = (indexmap::IndexSet::new(), SkippedFiles::default());
    let schemes = Vec::from_iter(
        Preset::all()
            .iter()
            .filter_map(|preset| Settings::new(preset.name).scheme().ok()),
    );
    let walked = walk(
        source,
        &ReadOptions::new(*limits),
        Depth::Text,
        &mut |leaf| {
            let is_run = || schemes.iter().any(|scheme| scheme.looks_like_run(&leaf));
            match &leaf.place.member {
                // One of brat's files is only one document of a run.
                Some(member) if !is_standoff(member) && is_run() => {
                    runs.insert(member.clone());
                }
                Some(_) => others.add(leaf.place.path_in(source).to_owned(), &leaf),
                None => {}
            }
            Ok(())
        },
    );
    let paths = Vec::from_iter(runs);
    let left_out = others
        .problem(&paths, "run", true)
        .map(|it| it.in_file(source.name()));
    Stop::split(walked.map(|()| ListedRuns { paths, left_out }))
}

/// Copies the bytes of one of the files that [`list_runs`] named.
pub fn extract_run(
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
        0 => (Code::NoUsableFile, "no file"),
        _ => (Code::SeveralFiles, "more than one file"),
    };
    let message = format!("The archive has {how_many} named {}.", quoted(entry));
    let problem = Problem::error(code, message, "Send the run on its own.").in_file(source.name());
    Stop::split(walked.and(Err(problem.into())))
}

/// How much text a file unpacks to. Counting ends once it is over `most`, or where the file is broken.
pub fn unpacked_size(source: &Source, limits: &Limits, most: u64) -> u64 {
    let (options, mut size) = (ReadOptions::new(*limits), 0);
    let _ = walk(source, &options, Depth::Text, &mut |leaf| {
        if let Ok(text) = leaf.content {
            size += io::copy(&mut text.take(most + 1 - size), &mut io::sink())?;
        }
        match size > most {
            true => Err(limits.unpacked_too_large().into()),
            false => Ok(()),
        }
    });
    size
}
