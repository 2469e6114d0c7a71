//! The command line: flags in, a call to the library, text out.

mod admin;
mod archive;
mod compare;
mod details;
mod doclens;
mod docs;
mod download;
mod drugprot;
pub mod embedding;
mod folders;
mod gauge;
mod init;
mod judge_args;
mod judges;
mod limits;
mod logging;
mod posology;
mod presets;
mod program_args;
mod remote;
mod render;
mod run_args;
mod runs_table;
mod score;
mod serve;
mod setting_args;
mod signals;
mod site_args;
mod submit;
mod task_args;
mod terminal;
mod upkeep;
mod validate;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::service::reading;

const ENDING: &str =
    "New here? Read goldboard docs tutorial-participant, or goldboard docs tutorial-organizer.

Exit status: 0 done; 1 the run was rejected; 2 bad usage or a broken task.";

/// Scores BioCreative-style shared tasks.
#[derive(Parser)]
#[command(name = "goldboard", version, max_term_width = 100)]
#[command(after_help = format!("{}\n\n{ENDING}", presets::help()))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Score(score::Args),
    Validate(validate::Args),
    Compare(compare::Args),
    Init(init::Args),
    Presets(presets::Args),
    Docs(docs::Args),
    Drugprot(drugprot::Args),
    Posology(posology::Args),
    Doclens(Box<doclens::Args>),
    Gauge(Box<gauge::Args>),
    Judges(judges::Args),
    Download(download::Args),
    Submit(submit::Args),
    Verify(verify::Args),
    Serve(serve::ServeArgs),
    Worker(serve::WorkerArgs),
    Admin(admin::Args),
    Backup(upkeep::BackupArgs),
    Restore(upkeep::RestoreArgs),
    /// What a site starts to read its uploads
    #[command(name = reading::READER_COMMAND, hide = true)]
    Reader,
    /// Print a script that completes these commands in a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    run(std::env::args_os())
}

fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let matches = without_empty_variables(Cli::command()).get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        Command::Score(args) => score::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Init(args) => init::run(args),
        Command::Presets(args) => presets::run(args),
        Command::Docs(args) => docs::run(args),
        Command::Drugprot(args) => drugprot::run(args),
        Command::Posology(args) => posology::run(args),
        Command::Doclens(args) => doclens::run(*args),
        Command::Gauge(args) => gauge::run(*args),
        Command::Judges(args) => judges::run(args),
        Command::Download(args) => download::run(args),
        Command::Submit(args) => submit::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Serve(args) => serve::serve(args),
        Command::Worker(args) => serve::work(args),
        Command::Admin(args) => admin::run(args),
        Command::Backup(args) => upkeep::backup(args),
        Command::Restore(args) => upkeep::restore(args),
        Command::Reader => reading::serve().map(|()| ExitCode::SUCCESS),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| terminal::fail(&error))
}

/// Compose files and shell scripts set a variable to nothing where they mean not to set it.
fn without_empty_variables(command: clap::Command) -> clap::Command {
    let is_empty = |name: &_| std::env::var_os(name).is_some_and(|value| value.is_empty());
    command
        .mut_args(|flag| match flag.get_env().is_some_and(is_empty) {
            true => flag.env(None),
            false => flag,
        })
        .mut_subcommands(without_empty_variables)
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "goldboard", &mut script);
    terminal::print(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
