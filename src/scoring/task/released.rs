//! The half of a task that participants have.

use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::io::Seek;
use std::sync::{Arc, mpsc};

use serde::{Deserialize, Serialize};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Loader, ReleasedHalf, TaskError, TaskSpec};
use crate::scoring::FileRole;
use crate::scoring::input::{Depth, Stop, walk};
use crate::scoring::source::Member;
use crate::scoring::wording::listed;
use crate::scoring::{Limits, Problem, ReadOptions, Severity, Source, Validation};

const LEFT_OUT: &str = "Nothing to do. Participants get a copy with only the files that were read.";

/// A task's released material. It validates runs, and knows nothing of the gold.
#[derive(Clone, Debug)]
pub struct Released {
    pub(super) half: Arc<dyn ReleasedHalf>,
    /// Warnings and notes about the released files.
    pub(super) problems: Vec<Problem>,
    /// What became of the files inside each released one.
    members: BTreeMap<FileRole, BTreeSet<Member>>,
}

/// Tells participants how to write a run, from released material alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunFormat {
    /// Markdown.
    pub description: String,
    /// The name of a format, and a short valid run in it.
    pub examples: Vec<(String, String)>,
}

impl RunFormat {
    /// For rows that come as a named kind of table, and as JSON objects.
    pub(in crate::scoring) fn of_table(
        description: String,
        (name, table): (&str, String),
        objects: impl Iterator<Item = serde_json::Value>,
    ) -> Self {
        let objects: Vec<_> = objects.map(|object| object.to_string()).collect();
        let array = format!("[\n  {}\n]\n", objects.join(",\n  "));
        let examples = vec![
            (name.to_owned(), table),
            ("JSON".to_owned(), array),
            ("JSON Lines".to_owned(), objects.join("\n") + "\n"),
        ];
        Self {
            description,
            examples,
        }
    }
}

impl Released {
    /// Reads the released files of a task. Hidden files are not opened and need not exist.
    pub fn load(spec: &TaskSpec, limits: &Limits) -> Result<Self, TaskError> {
        let preset = spec.settings.resolve()?;
        spec.check_roles(preset)?;
        let (listing, listed) = mpsc::channel();
        let mut loader = Loader {
            options: ReadOptions::new(*limits).listing(listing),
            problems: spec.settings.warning(preset).into_iter().collect(),
        };
        let half = preset.kind.load(spec, &mut loader)?;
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
            half,
            members,
            problems: TaskError::check(loader.problems)?,
        })
    }

    /// Finds every problem of a run in one pass.
    ///
    /// # Errors
    /// Only when the machine cannot read the file. Whatever is wrong with its bytes is a problem.
    pub fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Validation> {
        let problems = self.half.validate(run, options)?;
        Ok(Validation { problems })
    }

    pub(crate) fn run_format(&self) -> RunFormat {
        self.half.run_format()
    }

    /// Whether runs' predictions can be put to a vote.
    pub(crate) fn can_vote(&self) -> bool {
        self.half.can_vote()
    }

    /// The measures whose answers the released files hold.
    pub(crate) fn given_measures(&self) -> Vec<&'static str> {
        self.half.given_measures()
    }

    /// The paths of the files inside a released archive that the task does not read.
    pub(crate) fn unread_files(&self, role: FileRole) -> Vec<String> {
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
    pub(crate) fn copy_read_files(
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
            Depth::Text,
            &mut |leaf| {
                let path = leaf.place.path_in(source);
                match leaf.content {
                    Ok(text) if self.reads(role, path) => {
                        zip.start_file(path.strip_suffix(".gz").unwrap_or(path), options)?;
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
        Problem::new(Severity::Note, "concealed-files", message, LEFT_OUT).times(names.len())
    })
}
