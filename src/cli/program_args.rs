//! The flags that say how organizers' own programs are run.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use tempfile::TempDir;

use super::limits::Size;
use crate::programs::{Bounds, Environments, Programs, Runner};
use crate::scoring::{Call, Ended, Limits, Sandbox, TaskSpec};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Organizers' programs", about = None, long_about = None)]
pub(super) struct ProgramArgs {
    /// A TOML file of named environments for programs
    #[arg(long, env = "GOLDBOARD_ENVIRONMENTS", value_name = "FILE")]
    environments: Option<PathBuf>,

    /// Most memory for all of a program's processes
    #[arg(
        long,
        env = "GOLDBOARD_MAX_PROGRAM_MEMORY",
        value_name = "SIZE",
        default_value = "2GB"
    )]
    max_program_memory: Size,

    /// Most that a program may write, which is held in memory too
    #[arg(
        long,
        env = "GOLDBOARD_MAX_PROGRAM_DISK",
        value_name = "SIZE",
        default_value = "500MB"
    )]
    max_program_disk: Size,

    /// Most processes and threads of a program
    #[arg(
        long,
        env = "GOLDBOARD_MAX_PROGRAM_PROCESSES",
        value_name = "COUNT",
        default_value_t = 256
    )]
    max_program_processes: u32,

    /// Longest timeout that a task may give its program
    #[arg(
        long,
        env = "GOLDBOARD_MAX_PROGRAM_SECONDS",
        value_name = "SECONDS",
        default_value_t = 3600
    )]
    max_program_seconds: u32,
}

impl ProgramArgs {
    /// `private` are files and folders that no program may see.
    pub fn programs(
        &self,
        cache: PathBuf,
        private: Vec<PathBuf>,
        is_confined: bool,
    ) -> Result<Programs> {
        let environments = self.environments.as_deref().map(Environments::read);
        Ok(Programs {
            bounds: Bounds {
                memory: self.max_program_memory.0,
                disk: self.max_program_disk.0.max(1 << 20),
                processes: self.max_program_processes,
                time: Duration::from_secs(self.max_program_seconds.into()),
            },
            environments: environments.transpose()?.unwrap_or_default(),
            cache,
            private,
            is_confined,
        })
    }
}

/// For commands that run a task's program on the user's own machine.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct LocalProgramArgs {
    /// Run a task's program with your own rights, on a system without bubblewrap. Only for a program that you trust
    #[arg(long, help_heading = "Organizers' programs")]
    no_sandbox: bool,

    #[command(flatten)]
    programs: ProgramArgs,
}

/// A runner with the folder that it works in.
struct Local {
    runner: Runner,
    _scratch: TempDir,
}

impl Sandbox for Local {
    fn scratch(&self) -> std::io::Result<TempDir> {
        self.runner.scratch()
    }

    fn run(&self, call: &Call) -> std::io::Result<Ended> {
        self.runner.run(call)
    }
}

impl LocalProgramArgs {
    pub fn confined(programs: ProgramArgs) -> Self {
        Self {
            no_sandbox: false,
            programs,
        }
    }

    fn programs(&self) -> Result<Programs> {
        let caches = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let caches = caches.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let cache = caches.context("there is no home folder for installed packages")?;
        let cache = cache.join("goldboard/packages");
        let programs = self
            .programs
            .programs(cache, Vec::new(), !self.no_sandbox)?;
        let checked = programs.require_sandbox();
        checked.context("the task's program cannot be run (score, validate and compare take --no-sandbox, for one that you trust)")?;
        Ok(programs)
    }

    /// Pins the task's program, if it has one, and gives the sandbox to run that in.
    pub fn pin(&self, spec: &mut TaskSpec, limits: &Limits) -> Result<Option<Arc<dyn Sandbox>>> {
        if !spec.settings.runs_program() {
            return Ok(None);
        }
        let (programs, scratch) = (self.programs()?, tempfile::tempdir()?);
        *spec = programs.pin(spec, scratch.path(), limits)?;
        local(&programs, spec, scratch).map(Some)
    }

    /// For a task that is pinned already, or whose checker alone will run.
    pub fn sandbox(&self, spec: &TaskSpec) -> Result<Arc<dyn Sandbox>> {
        local(&self.programs()?, spec, tempfile::tempdir()?)
    }
}

fn local(programs: &Programs, spec: &TaskSpec, scratch: TempDir) -> Result<Arc<dyn Sandbox>> {
    Ok(Arc::new(Local {
        runner: programs.runner(spec, scratch.path())?,
        _scratch: scratch,
    }))
}
