//! `goldboard validate`.

use std::process::ExitCode;

use serde_json::json;

use super::program_args::LocalProgramArgs;
use super::run_args::RunArgs;
use super::{render, terminal};
use crate::scoring::{ReadOptions, Released};

/// Check a run without scoring it; needs no hidden file
#[derive(clap::Args)]
#[command(override_usage = "goldboard validate [OPTIONS] TASK_DIR RUN\n       \
                            goldboard validate [OPTIONS] --entities FILE RUN")]
pub(super) struct Args {
    #[command(flatten)]
    run: RunArgs,

    #[command(flatten)]
    programs: LocalProgramArgs,
}

pub(super) fn run(
    Args {
        run: args,
        programs,
    }: Args,
) -> anyhow::Result<ExitCode> {
    let mut spec = args.spec(None)?;
    spec.files.retain(|role, _| !role.is_hidden());
    let released = Released::load(&spec, &args.limits())?;
    let sandbox = spec
        .settings
        .runs_checker()
        .then(|| programs.sandbox(&spec))
        .transpose()?;
    terminal::print_problems(&released.summary().problems);

    let validation = args.read(|run, options| {
        released.validate(
            run,
            &sandbox
                .into_iter()
                .fold(options.clone(), ReadOptions::sandbox),
        )
    })?;
    let (is_valid, problems) = (validation.is_valid(), &validation.problems);
    if args.json {
        terminal::print_json(
            &json!({ "valid": is_valid, "read_as": validation.read_as, "problems": problems }),
        )?;
    } else if is_valid {
        terminal::print_problems(problems);
        terminal::print(&render::read_as(validation.read_as.as_deref()))?;
        terminal::print(&format!("valid: {}\n", render::problem_counts(problems)))?;
    } else {
        return Ok(terminal::reject(problems));
    }
    Ok(terminal::verdict(is_valid))
}
