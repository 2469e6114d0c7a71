//! `goldboard validate`.

use std::process::ExitCode;

use serde_json::json;

use super::run_args::RunArgs;
use super::{render, terminal};
use crate::scoring::Released;

/// Check a run without scoring it; needs no hidden file
#[derive(clap::Args)]
#[command(override_usage = "goldboard validate [OPTIONS] TASK_DIR RUN\n       \
                            goldboard validate [OPTIONS] --entities FILE RUN")]
pub(super) struct Args {
    #[command(flatten)]
    run: RunArgs,
}

pub(super) fn run(Args { run: args }: Args) -> anyhow::Result<ExitCode> {
    let released = Released::load(&args.spec(None)?, &args.limits())?;
    terminal::print_problems(&released.summary().problems);

    let validation = args.read(|run, options| released.validate(run, options))?;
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
