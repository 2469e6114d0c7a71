//! Times `goldboard score` on annotated text as a whole process, gold loading included: a million
//! tagged tokens beside seqeval, and many copies of a corpus for `bc5cdr`.
//!
//! `cargo bench --bench spans -- --help` lists the options.

mod inputs;
#[expect(dead_code, reason = "only its random numbers are used here")]
#[path = "../presets/inputs.rs"]
mod seeded;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::Value;

const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/gold/demo");
const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/spans/peer.py");

#[derive(Parser)]
struct Options {
    /// A gold file for bc5cdr, as PubTator or BioC XML; one for each case [default: the demo's]
    #[arg(long, requires = "run")]
    gold: Vec<PathBuf>,

    /// A run for each gold
    #[arg(long, requires = "gold")]
    run: Vec<PathBuf>,

    /// Copies of the documents of each gold and run
    #[arg(long, default_value_t = 100)]
    copies: u64,

    /// Tagged tokens in the CoNLL case
    #[arg(long, default_value_t = 1_000_000)]
    tokens: usize,

    /// A Python interpreter with seqeval, to take turns with and to check the figures against
    #[arg(long)]
    python: Option<String>,

    /// Another goldboard binary, for the same
    #[arg(long)]
    other: Option<PathBuf>,

    /// Timed runs of each command
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,

    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

/// A scorer's name and its command.
type Scorer<'a> = (&'a str, Vec<&'a str>);

fn main() -> Result<()> {
    let options = Options::parse();
    ensure!(
        options.gold.len() == options.run.len(),
        "give a run for each gold"
    );
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let other = options.other.map(fs::canonicalize).transpose()?;
    let other = other.map(|path| path.display().to_string());
    let binaries = [
        Some(("Goldboard", env!("CARGO_BIN_EXE_goldboard"))),
        other.as_deref().map(|path| ("The other binary", path)),
    ];
    let scorers = |preset| {
        let command = |path| vec![path, "score", "--json", preset, "--gold=gold", "run"];
        Vec::from_iter(
            binaries
                .into_iter()
                .flatten()
                .map(|(name, path)| (name, command(path))),
        )
    };
    let time = |work: &str, files, scorers: &[Scorer<'_>]| {
        time_case(work, files, scorers, options.repeats, scratch.path())
    };
    println!("| Work | Gold and run | Scorer | Median | Range | CPU | Peak memory |");
    println!("|---|--:|---|--:|--:|--:|--:|");

    let mut of_tags = scorers("--preset=conll");
    let python = options.python.as_deref();
    of_tags.extend(python.map(|python| ("seqeval", vec![python, PEER, "gold", "run"])));
    let work = format!("{} tagged tokens", options.tokens);
    time(&work, inputs::tagged(options.tokens), &of_tags)?;

    let mut pairs = Vec::from_iter(options.gold.into_iter().zip(options.run));
    if pairs.is_empty() {
        let demo = |path| Path::new(DEMO).join(path);
        pairs.push((
            demo("spans/gold.pubtator"),
            demo("runs/spans/kinase-crew.1.pubtator"),
        ));
    }
    for (gold, run) in pairs {
        let name = gold.file_name().unwrap_or_default().display();
        let [gold_text, run_text] = [&gold, &run].map(|it| inputs::repeated(it, options.copies));
        let work = format!("{} times {name}", options.copies);
        time(&work, [gold_text?, run_text?], &scorers("--preset=bc5cdr"))?;
    }
    Ok(())
}

/// Prints a row for each scorer. They take turns, so that a busy moment falls on all of them.
fn time_case(
    work: &str,
    [gold, run]: [String; 2],
    scorers: &[Scorer<'_>],
    repeats: u16,
    folder: &Path,
) -> Result<()> {
    let megabytes = (gold.len() + run.len()) as f64 / 1e6;
    fs::write(folder.join("gold"), gold)?;
    fs::write(folder.join("run"), run)?;
    let mut timings = vec![Vec::new(); scorers.len()];
    for _ in 0..repeats {
        let mut ours = None;
        for ((name, words), timings) in scorers.iter().zip(&mut timings) {
            let (output, timing) = timed(words, folder)?;
            timings.push(timing);
            check(ours.get_or_insert_with(|| output.clone()), &output)
                .with_context(|| format!("{name} disagrees on {work}"))?;
        }
    }
    for ((name, _), timings) in scorers.iter().zip(timings) {
        let [wall, cpu, peak] = [0, 1, 2].map(|column| {
            let mut values = Vec::from_iter(timings.iter().map(|timing| timing[column]));
            values.sort_by(f64::total_cmp);
            [0, values.len() / 2, values.len() - 1].map(|at| values[at])
        });
        println!(
            "| {work} | {megabytes:.1} MB | {name} | {:.0} ms | {:.0} to {:.0} | {:.0} ms | {:.0} MB |",
            wall[1], wall[0], wall[2], cpu[1], peak[1]
        );
    }
    Ok(())
}

/// `theirs` is another report, or figures under their paths in the measures.
fn check(ours: &Value, theirs: &Value) -> Result<()> {
    if let Some(measures) = theirs["measures"].as_object() {
        for (name, measure) in measures {
            for count in ["tp", "fp", "fn"] {
                let [a, b] = [&ours["measures"][name], measure].map(|it| &it["micro"][count]);
                ensure!(a == b, "{count} of {name} is {a} here, and {b} there");
            }
        }
        return Ok(());
    }
    for (path, theirs) in theirs.as_object().context("it gave no figures")? {
        let ours = ours
            .pointer(&format!("/measures/{path}"))
            .and_then(Value::as_f64);
        ensure!(
            ours.zip(theirs.as_f64())
                .is_some_and(|(a, b)| (a - b).abs() < 1e-9),
            "{path} is {ours:?} here, and {theirs} there"
        );
    }
    Ok(())
}

/// The command's JSON, and its milliseconds, its milliseconds of CPU and its peak megabytes.
fn timed(words: &[&str], folder: &Path) -> Result<(Value, [f64; 3])> {
    let start = Instant::now();
    let output = Command::new("time")
        .args(["--format=%U %S %M", "--output=usage"])
        .args(words)
        .current_dir(folder)
        .output()
        .context("cannot start GNU time")?;
    let wall = start.elapsed().as_secs_f64() * 1e3;
    ensure!(
        output.status.success(),
        "{} failed: {}",
        words[0],
        String::from_utf8_lossy(&output.stderr)
    );
    let usage = fs::read_to_string(folder.join("usage"))?;
    let usage: Vec<f64> = usage
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    let timing = [wall, (usage[0] + usage[1]) * 1e3, usage[2] * 1024.0 / 1e6];
    Ok((serde_json::from_slice(&output.stdout)?, timing))
}
