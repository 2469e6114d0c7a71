//! A file to read, and how to read it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::limits::Limits;
use crate::layout::Placement;
use crate::task::Sandbox;

/// A file on disk and the name that messages give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    path: PathBuf,
    name: String,
}

impl Source {
    /// A file that messages call by its path.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self {
            name: path.display().to_string(),
            path,
        }
    }

    /// Gives it another name. No message then shows its path.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// False if either is a folder or a pipe.
    pub(crate) fn has_bytes_of(&self, other: &Self) -> bool {
        let size = |it: &Self| {
            it.path
                .metadata()
                .ok()
                .filter(|it| it.is_file())
                .map(|it| it.len())
        };
        size(self).is_some()
            && size(self) == size(other)
            && std::fs::read(&self.path).ok() == std::fs::read(&other.path).ok()
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// How a run is read.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// When to refuse it.
    pub limits: Limits,
    /// Whether the files of an archive, or the sheets of a workbook, are parts of one run.
    pub parts: bool,
    /// Whether a run with no predictions is scored. A file like that is more likely a mistake.
    pub(crate) may_be_empty: bool,
    progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
    listing: Option<Sender<(PathBuf, Member)>>,
    /// Whether the files that archives collect by accident, such as `.git`, are opened too.
    pub(crate) opens_everything: bool,
    /// Whether the run is one that Goldboard wrote, and so does not follow the task's layout.
    pub(crate) ignores_layout: bool,
    /// Whether a file is read although one of its other columns casts doubt on it. The search for
    /// copies of a gold must not be put off by that.
    pub(crate) takes_doubtful_files: bool,
    pub(crate) placement: Arc<Placement>,
    pub(crate) sandbox: Option<Arc<dyn Sandbox>>,
}

/// What a reader did with one file of an archive, by its path there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Member {
    Read(String),
    Unread(String),
    /// Unread, and out of sight in a file manager, as `.git` and `gold.tsv~` are.
    Concealed(String),
}

impl ReadOptions {
    /// Expects one run, within these limits.
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    /// Says whether an archive's files are parts of one run.
    #[must_use]
    pub fn parts(mut self, parts: bool) -> Self {
        self.parts = parts;
        self
    }

    /// Says whether a run that predicts nothing is scored, with a warning. It is otherwise rejected.
    #[must_use]
    pub fn may_be_empty(mut self, may_be_empty: bool) -> Self {
        self.may_be_empty = may_be_empty;
        self
    }

    /// Calls `report` now and then with the number of the file's bytes read so far.
    #[must_use]
    pub fn progress(mut self, report: impl Fn(u64) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    /// Lets a task run its programs, in this.
    #[doc(hidden)]
    #[must_use]
    pub fn sandbox(mut self, sandbox: Arc<dyn Sandbox>) -> Self {
        self.sandbox = Some(sandbox);
        self
    }

    pub(crate) fn without_layout(&self) -> Self {
        Self {
            ignores_layout: true,
            ..self.clone()
        }
    }

    pub(crate) fn taking_doubtful_files(self) -> Self {
        Self {
            takes_doubtful_files: true,
            ..self
        }
    }

    pub(crate) fn placed(&self, placement: Placement) -> Self {
        Self {
            placement: Arc::new(placement),
            ..self.clone()
        }
    }

    /// Tells `listing` what becomes of each file in an archive, with the archive's path.
    pub(crate) fn listing(mut self, listing: Sender<(PathBuf, Member)>) -> Self {
        self.listing = Some(listing);
        self
    }

    pub(crate) fn report_member(&self, source: &Source, member: impl FnOnce() -> Member) {
        if let Some(listing) = &self.listing {
            // The options may outlive whoever listened.
            let _ = listing.send((source.path.clone(), member()));
        }
    }

    pub(crate) fn report_progress(&self, bytes: u64) {
        if let Some(report) = &self.progress {
            report(bytes);
        }
    }
}

impl fmt::Debug for ReadOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReadOptions")
            .field("limits", &self.limits)
            .field("parts", &self.parts)
            .finish_non_exhaustive()
    }
}
