//! The half of a task that participants have.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::io::{Seek, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::report::Validation;
use crate::engine::{AnyCorpus, Extent, FileRole, RunFormat};
use crate::input::{Depth, Limits, Member, ReadOptions, Source, Stop, walk};
use crate::problems::wording::listed;
use crate::problems::{Code, Problem, Severity, TaskError};
use crate::task::{Preset, TaskSpec};

const LEFT_OUT: &str = "Nothing to do. Participants get a copy with only the files that were read.";

/// A task's released material. It validates runs, and knows nothing of the gold.
#[derive(Clone, Debug)]
pub struct Released {
    pub(super) corpus: Arc<dyn AnyCorpus>,
    /// Warnings and notes about the released files.
    pub(super) problems: Vec<Problem>,
    /// What became of the files inside each released one.
    members: BTreeMap<FileRole, BTreeSet<Member>>,
    /// A program takes files of any kind, and as they are.
    depth: Depth,
}

impl Released {
    /// Reads the released files of a task. Hidden files are not opened and need not exist.
    pub fn load(spec: &TaskSpec, limits: &Limits) -> Result<Self, TaskError> {
        let scheme = spec.settings.scheme()?;
        let (listing, listed) = mpsc::channel();
        let mut loader = spec.loader(ReadOptions::new(*limits).listing(listing))?;
        let corpus = scheme.load(&mut loader)?;
        for problem in (loader.problems.iter_mut()).filter(|it| it.code == "ignored-files") {
            problem.fix = format!("{} Participants get a copy without them.", problem.fix);
        }
        let listed = Vec::from_iter(listed.try_iter());
        let members_of = |source: &Source| {
            let own = listed.iter().filter(|(path, _)| path == source.path());
            own.map(|(_, member)| member.clone()).collect()
        };
        let members = (spec.files.iter())
            .map(|(role, source)| (*role, members_of(source)))
            .collect();
        loader.problems.extend(concealed_files(spec, &members));
        Ok(Self {
            corpus,
            members,
            depth: match Preset::named(&spec.settings.preset)?.has_own_scorer() {
                true => Depth::Text,
                false => Depth::Members,
            },
            problems: TaskError::check(loader.problems)?,
        })
    }

    /// Finds every problem of a run in one pass.
    ///
    /// # Errors
    /// Only when the machine cannot read the file. Whatever is wrong with its bytes is a problem.
    pub fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Validation> {
        let (problems, read_as) = self.corpus.validate(run, options)?;
        Ok(Validation { read_as, problems })
    }

    pub fn run_format(&self) -> RunFormat {
        self.corpus.run_format(Extent::Few)
    }

    /// Writes a valid run with placeholder answers for every released document, and gives its file
    /// extension. None if there is no such run, as where only an organizer's program knows the format.
    pub fn write_sample_run(&self, to: &Path, limits: &Limits) -> io::Result<Option<&'static str>> {
        let Some((extension, bytes)) = self.corpus.run_format(Extent::Whole).into_file()? else {
            return Ok(None);
        };
        fs::write(to, bytes)?;
        let validation = self.validate(&Source::new(to), &ReadOptions::new(*limits))?;
        Ok(validation.is_valid().then_some(extension))
    }

    /// Whether runs' predictions can be put to a vote.
    pub fn can_vote(&self) -> bool {
        self.corpus.run_writer().is_some()
    }

    /// The measures whose answers the released files hold.
    pub fn given_measures(&self) -> &[String] {
        self.corpus.given_measures()
    }

    /// The paths of the files inside a released archive that the task does not read.
    pub fn unread_files(&self, role: FileRole) -> Vec<String> {
        let members = self.members.get(&role).into_iter().flatten();
        let unread = members.filter_map(|member| match member {
            Member::Read(_) => None,
            Member::Unread(path) | Member::Concealed(path) => {
                Some(path.clone()).filter(|path| !self.reads(role, path))
            }
        });
        unread.collect()
    }

    /// Writes a zip of only those files of `source` that were read in its `role`, as text.
    pub fn copy_read_files(
        &self,
        role: FileRole,
        source: &Source,
        limits: &Limits,
        out: File,
    ) -> io::Result<File> {
        let mut zip = ZipWriter::new(out);
        let options = SimpleFileOptions::default()
            .compression_level(Some(1))
            .large_file(true);
        let walked = walk(
            source,
            &ReadOptions::new(*limits),
            self.depth,
            &mut |leaf| {
                let path = leaf.place.path_in(source);
                match leaf.content {
                    Ok(text) if self.reads(role, path) => {
                        let unpacked = path
                            .strip_suffix(".gz")
                            .filter(|_| self.depth == Depth::Text);
                        zip.start_file(unpacked.unwrap_or(path), options)?;
                        // Offsets may count it.
                        if text.had_mark {
                            zip.write_all("\u{feff}".as_bytes())?;
                        }
                        text.copy_to(&mut zip)
                    }
                    _ => Ok(()),
                }
            },
        );
        Stop::split(walked)?.map_err(|problem| io::Error::other(problem.to_string()))?;
        let mut out = zip.finish()?;
        out.rewind()?;
        Ok(out)
    }

    fn reads(&self, role: FileRole, path: &str) -> bool {
        let members = self.members.get(&role);
        members.is_some_and(|members| members.contains(&Member::Read(path.to_owned())))
    }
}

fn concealed_files(
    spec: &TaskSpec,
    members: &BTreeMap<FileRole, BTreeSet<Member>>,
) -> Option<Problem> {
    let mut names = Vec::new();
    for (role, source) in &spec.files {
        for member in &members[role] {
            if let Member::Concealed(path) = member {
                names.push(format!("{}/{path}", source.name().trim_end_matches('/')));
            }
        }
    }
    (!names.is_empty()).then(|| {
        let message = format!(
            "The released files include hidden or backup files, which were not read: {}.",
            listed(&names)
        );
        Problem::new(Severity::Note, Code::ConcealedFiles, message, LEFT_OUT).times(names.len())
    })
}
