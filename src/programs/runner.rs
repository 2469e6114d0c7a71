//! Starts a task's programs, and keeps what they said for organizers.

use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Bounds, Environments, bubblewrap, unconfined};
use crate::scoring::{Call, Ended, Sandbox};
use crate::sync::lock;

const MAX_REPORT_BYTES: usize = 2_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub(super) bounds: Bounds,
    pub(super) environments: Environments,
    /// Where they are installed, and the SHA-256 of their lock.
    pub(super) packages: Option<(PathBuf, String)>,
    pub(super) private: Vec<PathBuf>,
    pub(super) scratch: PathBuf,
    pub(super) is_confined: bool,
}

/// What scoring programs said. Real ones print the gold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Output {
    pub log: String,
    /// A web page of its own making.
    pub report: Option<String>,
}

pub struct Runner {
    setup: Setup,
    output: Mutex<Output>,
    starting: Box<dyn Fn(Duration) -> io::Result<()> + Send + Sync>,
}

impl Runner {
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            output: Mutex::default(),
            starting: Box::new(|_| Ok(())),
        }
    }

    /// `starting` is told how long each program may take, just before it starts.
    pub fn announcing(
        self,
        starting: impl Fn(Duration) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let starting = Box::new(starting);
        Self { starting, ..self }
    }

    /// All since the last time.
    pub fn take_output(&self) -> Output {
        std::mem::take(&mut lock(&self.output))
    }
}

impl Sandbox for Runner {
    fn scratch(&self) -> io::Result<TempDir> {
        tempfile::tempdir_in(&self.setup.scratch)
    }

    fn run(&self, call: &Call) -> io::Result<Ended> {
        let setup = &self.setup;
        let environment = setup
            .environments
            .named(call.environment)
            .map_err(io::Error::other)?;
        let (mut packages, revision) = (None, call.environment.map(|_| &environment.revision));
        if let Some(pinned) = call.pinned {
            let installed = setup.packages.as_ref();
            packages = installed.filter(|(_, lock)| Some(lock) == pinned.lock.as_ref());
            if pinned.environment.as_ref() != revision
                || pinned.lock.is_some() != packages.is_some()
            {
                return Err(io::Error::other(
                    "the environment or the lock here is not the one that the task was loaded with. Offer that one again, or load a new version",
                ));
            }
        }
        let (packages, time) = (
            packages.map(|it| &*it.0),
            call.timeout.min(setup.bounds.time),
        );
        (self.starting)(time)?;
        let bounds = Bounds {
            time,
            ..setup.bounds
        };
        let ended = match setup.is_confined {
            true => bubblewrap::run(call, &environment, packages, &setup.private, bounds)?,
            false => unconfined::run(call, packages, bounds)?,
        };
        if call.pinned.is_some() {
            let mut pages = ended
                .files
                .iter()
                .filter(|(name, _)| name.ends_with(".html"));
            let page = ended
                .files
                .get("detailed_results.html")
                .or(pages.next().map(|it| it.1));
            let page = page.filter(|page| page.len() <= MAX_REPORT_BYTES);
            let mut output = lock(&self.output);
            output.log += &ended.log;
            output.report = output
                .report
                .take()
                .or(page.map(|it| String::from_utf8_lossy(it).into()));
        }
        Ok(ended)
    }
}
