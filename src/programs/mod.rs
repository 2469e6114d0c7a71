//! Runs organizers' own programs: in a sandbox, within limits, and in a pinned environment.

mod bubblewrap;
mod environments;
mod packages;
mod runner;
mod trial;
mod unconfined;
mod watch;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

pub use self::environments::Environments;
pub use self::packages::can_install;
pub use self::runner::{Output, Runner, Setup};
pub use self::trial::{Trial, try_out};
use crate::domain::commitment::sha256_hex;
use crate::scoring::{Code, FileRole, Limits, Pinned, Problem, Source, TaskError, TaskSpec};

/// What one start of a program may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bounds {
    /// In bytes, for all its processes together.
    pub memory: u64,
    /// In bytes, for all that it writes.
    pub disk: u64,
    /// Threads count too.
    pub processes: u32,
    /// The longest timeout that a task may ask for.
    pub time: Duration,
}

/// How this machine runs programs.
#[derive(Clone, Debug)]
pub struct Programs {
    pub bounds: Bounds,
    pub environments: Environments,
    /// Where installed packages are kept.
    pub cache: PathBuf,
    /// Folders that a program must not see, even if they lie within one that it does.
    pub private: Vec<PathBuf>,
    /// False only at the command line, at its user's wish.
    pub is_confined: bool,
}

fn refusal(message: impl Into<String>, fix: impl Into<String>) -> TaskError {
    Problem::error(Code::BadSettings, message, fix).into()
}

impl Programs {
    /// Fails, with the reason, unless a program can be confined here.
    pub fn require_sandbox(&self) -> Result<()> {
        if !self.is_confined {
            return Ok(());
        }
        bubblewrap::probe(self.bounds).context(
            "programs cannot be confined on this machine, which takes Linux and bubblewrap 0.8 or later",
        )
    }

    /// The task with its program's hash, its lock and its environment's revision in its settings.
    /// A new lock is written into `scratch`.
    pub fn pin(
        &self,
        spec: &TaskSpec,
        scratch: &Path,
        limits: &Limits,
    ) -> Result<TaskSpec, TaskError> {
        let (mut spec, most) = (spec.clone(), self.bounds.time.as_secs());
        if let Some(seconds) = spec
            .settings
            .program_timeout()
            .filter(|&it| u64::from(it) > most)
        {
            return Err(refusal(
                format!("The program's timeout of {seconds} s is over the limit of {most} s."),
                "Lower it, or have --max-program-seconds raised.",
            ));
        }
        let mut takes_packages = false;
        for name in spec.settings.environments() {
            let environment = self.environments.named(name.as_deref());
            let environment = environment.map_err(|error| {
                refusal(
                    format!("The program cannot run here: {error}."),
                    "Choose another, or ask the operator for it.",
                )
            })?;
            takes_packages |= environment.root.is_none();
        }
        let Some(folder) = spec.program_folder(limits)? else {
            return Ok(spec);
        };
        let (earlier, mut lock) = (spec.files.remove(&FileRole::Lock), None);
        if let Some(requirements) = folder.requirements().filter(|_| takes_packages) {
            let mut locked = || {
                let earlier = earlier.as_ref().map(|it| fs::read_to_string(it.path()));
                let text = packages::lock(requirements, earlier.transpose()?, &self.cache)?;
                let path = scratch.join("requirements.lock");
                fs::write(&path, &text)?;
                spec.files
                    .insert(FileRole::Lock, Source::new(path).named("requirements.lock"));
                anyhow::Ok(sha256_hex(text))
            };
            lock = Some(locked().map_err(|error| {
                let message = format!("The program's requirements.txt cannot be used: {error:#}.");
                let fix = "List packages by name and version, each with a wheel for this machine.";
                Problem::error(Code::BadRequirements, message, fix)
            })?);
        }
        spec.settings.pin(|name| {
            let environment = self.environments.named(name).unwrap_or_default();
            Pinned {
                program: folder.sha256.clone(),
                lock: lock.clone().filter(|_| environment.root.is_none()),
                environment: name.map(|_| environment.revision),
            }
        });
        Ok(spec)
    }

    /// All that a [`Runner`] needs, in any process. It installs the lock's packages if they are not here yet.
    pub fn setup(&self, lock: Option<&Path>, scratch: &Path) -> Result<Setup> {
        let packages = lock.map(|lock| {
            let text = fs::read_to_string(lock)?;
            let sha256 = sha256_hex(&text);
            let folder = packages::installed(&text, &sha256, &self.cache);
            anyhow::Ok((
                folder.context("cannot install the program's packages")?,
                sha256,
            ))
        });
        let real = |path: &PathBuf| path.canonicalize().ok();
        Ok(Setup {
            bounds: self.bounds,
            environments: self.environments.clone(),
            packages: packages.transpose()?,
            private: self.private.iter().filter_map(real).collect(),
            scratch: std::path::absolute(scratch)?,
            is_confined: self.is_confined,
        })
    }

    /// For a task that [`Self::pin`] has been through.
    pub fn runner(&self, spec: &TaskSpec, scratch: &Path) -> Result<Runner> {
        let lock = spec.files.get(&FileRole::Lock).map(Source::path);
        Ok(Runner::new(self.setup(lock, scratch)?))
    }
}

/// Where a command is, by the `PATH` of this process.
fn command_path(name: &str) -> Result<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut places = std::env::split_paths(&folders).map(|folder| folder.join(name));
    let found = places.find(|path| path.is_file());
    let found = found.ok_or_else(|| anyhow!("there is no {name} on the PATH"))?;
    ensure!(
        found.is_absolute(),
        "{name} is in a relative folder of the PATH"
    );
    Ok(found)
}
