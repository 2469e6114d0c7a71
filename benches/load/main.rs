//! Deadline night, on a server of its own on loopback.
//!
//! `cargo bench --bench load -- --help` lists the options.

mod cases;
#[path = "../scoring/inputs.rs"]
mod inputs;
mod site;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Options {
    /// The cases to run [default: all]
    cases: Vec<Case>,

    /// A DrugProt task folder to use in place of the generated one
    #[arg(long, requires = "run")]
    task: Option<PathBuf>,

    /// A TSV run for that task
    #[arg(long, requires = "task")]
    run: Option<PathBuf>,

    /// Another Goldboard binary, which takes turns with this one
    #[arg(long)]
    other: Option<PathBuf>,

    /// How often to run each case
    #[arg(long, default_value_t = 1)]
    rounds: usize,

    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Case {
    /// 200 teams upload at once, while 50 clients read the board without a pause
    Rush,
    /// The board's page, with 1,000 teams and 50,000 submissions
    Board,
    /// Four runs of 7 million rows at once, with small runs beside them
    Large,
    /// A correction of the gold, with 1,000 runs
    Rescoring,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let (task, run) = match options.task.zip(options.run) {
        Some(given) => given,
        None => (
            scratch.path().to_owned(),
            inputs::write_task(scratch.path())?,
        ),
    };
    let mut inputs = cases::Inputs::read(task, run)?;
    let own = PathBuf::from(env!("CARGO_BIN_EXE_goldboard"));
    let binaries = Vec::from_iter([own].into_iter().chain(options.other));
    let is_chosen = |case: &&Case| options.cases.is_empty() || options.cases.contains(case);
    for case in Case::value_variants().iter().filter(is_chosen) {
        for binary in std::iter::repeat_n(&binaries, options.rounds).flatten() {
            inputs.binary.clone_from(binary);
            let figures = match case {
                Case::Rush => cases::rush(&inputs).await,
                Case::Board => cases::board(&inputs).await,
                Case::Large => cases::large(&inputs).await,
                Case::Rescoring => cases::rescoring(&inputs).await,
            };
            println!("{}: {}", binary.display(), figures?);
        }
    }
    Ok(())
}
