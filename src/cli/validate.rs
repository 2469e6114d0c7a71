//! `goldboard validate`.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::bail;

use super::program_args::LocalProgramArgs;
use super::run_args::RunArgs;
use super::task_args::HiddenFileArgs;
use super::{presets, render, terminal};
use crate::scoring::{Limits, Problem, ReadOptions, Released, Sandbox, Source, TaskSpec};
use crate::service::runs::upload::Validity;

/// Check a run without scoring it; needs no hidden file
#[derive(clap::Args)]
#[command(override_usage = "goldboard validate [OPTIONS] TASK_DIR RUN\n       \
                            goldboard validate [OPTIONS] --preset NAME --texts FILE RUN")]
#[command(after_help = presets::help())]
pub(super) struct Args {
    #[command(flatten)]
    programs: LocalProgramArgs,

    #[command(flatten)]
    run: RunArgs,
}

pub(super) fn run(
    Args {
        run: args,
        programs,
    }: Args,
) -> anyhow::Result<ExitCode> {
    let (spec, runs) = args.split(&HiddenFileArgs::default())?;
    let [run] = runs[..] else {
        bail!("give one run to validate at a time");
    };
    let validator = Validator::load(spec, &programs, &args.limits())?;
    terminal::print_problems(&validator.problems());
    let checked = args.read(run, |run, options| validator.check(run, options))?;
    print(&checked, args.json)
}

/// A task's released files, with a sandbox if it has a checker.
pub(super) struct Validator {
    released: Released,
    sandbox: Option<Arc<dyn Sandbox>>,
}

impl Validator {
    pub fn load(
        mut spec: TaskSpec,
        programs: &LocalProgramArgs,
        limits: &Limits,
    ) -> anyhow::Result<Self> {
        spec.files.retain(|role, _| !role.is_hidden());
        let released = Released::load(&spec, limits)?;
        let sandbox = spec
            .settings
            .runs_checker()
            .then(|| programs.sandbox(&spec));
        Ok(Self {
            released,
            sandbox: sandbox.transpose()?,
        })
    }

    /// Warnings and notes about the released files.
    pub fn problems(&self) -> Vec<Problem> {
        self.released.summary().problems
    }

    pub fn check(&self, run: &Source, options: &ReadOptions) -> io::Result<Validity> {
        let sandbox = self.sandbox.iter().cloned();
        let options = sandbox.fold(options.clone(), ReadOptions::sandbox);
        Ok(self.released.validate(run, &options)?.into())
    }
}

pub(super) fn print(checked: &Validity, as_json: bool) -> anyhow::Result<ExitCode> {
    let problems = &checked.problems;
    if as_json {
        terminal::print_json(checked)?;
    } else if checked.valid {
        terminal::print_problems(problems);
        terminal::print(&render::read_as(checked.read_as.as_deref()))?;
        terminal::print(&format!("valid: {}\n", render::problem_counts(problems)))?;
    } else {
        return Ok(terminal::reject(problems));
    }
    Ok(terminal::verdict(checked.valid))
}
