//! Times `goldboard score` on annotated text as a whole process, gold loading included, and again
//! on ten times the input.
//!
//! `cargo bench --bench spans -- --help` lists the options.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::Value;

const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/gold/demo");
const GROWTH: u64 = 10;

#[derive(Parser)]
struct Options {
    /// A gold file for bc5cdr, as PubTator or BioC XML [default: the demo's]
    #[arg(long, requires = "run")]
    gold: Option<PathBuf>,

    /// A run for it
    #[arg(long, requires = "gold")]
    run: Option<PathBuf>,

    /// Copies of the files in the smaller case [default: 1, or 40 of the demo's]
    #[arg(long)]
    copies: Option<u64>,

    /// The command of another scorer, with {gold} and {run} for the files
    #[arg(long)]
    peer: Option<String>,

    /// Timed runs of each command
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,

    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

struct Case {
    title: String,
    command: Command,
    milliseconds: Vec<f64>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let copies = (options.copies).unwrap_or(if options.gold.is_some() { 1 } else { 40 });
    let demo = |path| Path::new(DEMO).join(path);
    let gold = options.gold.unwrap_or_else(|| demo("spans/gold.pubtator"));
    let run = (options.run).unwrap_or_else(|| demo("runs/spans/kinase-crew.1.pubtator"));

    let (mut cases, mut found) = (Vec::new(), Vec::new());
    for copies in [copies, copies * GROWTH] {
        let [gold_name, run_name] = ["gold", "run"].map(|name| format!("{name}-{copies}"));
        let bytes = repeat(&gold, copies, &scratch.path().join(&gold_name))?
            + repeat(&run, copies, &scratch.path().join(&run_name))?;
        let case = |scorer: &str, program: &str, arguments: &str| {
            let filled = arguments
                .replace("{gold}", &gold_name)
                .replace("{run}", &run_name);
            let mut command = Command::new(program);
            command
                .args(filled.split_whitespace())
                .current_dir(scratch.path());
            Case {
                title: format!("{copies} | {:.1} MB | {scorer}", bytes as f64 / 1e6),
                command,
                milliseconds: Vec::new(),
            }
        };
        let arguments = "score --json --preset=bc5cdr --gold={gold} {run}";
        let mut ours = case("goldboard", env!("CARGO_BIN_EXE_goldboard"), arguments);
        let report: Value = serde_json::from_slice(&ours.command.output()?.stdout)?;
        let tp = report["measures"]["mentions"]["micro"]["tp"].as_u64();
        found.push(tp.context("the run was rejected")?);
        cases.push(ours);
        let peer = options
            .peer
            .as_deref()
            .and_then(|peer| peer.split_once(' '));
        cases.extend(peer.map(|(program, arguments)| case("peer", program, arguments)));
    }
    ensure!(
        found[1] == found[0] * GROWTH,
        "the copies changed the counts"
    );

    // The cases take turns, so that a busy moment of the machine falls on all of them.
    for _ in 0..options.repeats {
        for case in &mut cases {
            let start = Instant::now();
            ensure!(
                case.command.output()?.status.success(),
                "{} failed",
                case.title
            );
            case.milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    println!("| Copies | Gold and run | Scorer | Median | Range |\n|--:|--:|---|--:|--:|");
    let medians = cases.iter_mut().map(|case| {
        let times = &mut case.milliseconds;
        times.sort_by(f64::total_cmp);
        let [least, median, most] = [0, times.len() / 2, times.len() - 1].map(|at| times[at]);
        println!(
            "| {} | {median:.1} ms | {least:.1} to {most:.1} |",
            case.title
        );
        median
    });
    let medians: Vec<_> = medians.collect();
    let ratio = medians[medians.len() / 2] / medians[0];
    println!("\n{GROWTH} times the input takes {ratio:.1} times as long.");
    Ok(())
}

/// Writes copies of a file's documents, each copy under ids of its own. Gives the size.
fn repeat(file: &Path, copies: u64, to: &Path) -> Result<usize> {
    let text =
        fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let prefixes = (0..copies).map(|copy| (1000 + copy).to_string());
    let repeated = match text.find("<document>").zip(text.rfind("</collection>")) {
        Some((start, end)) => {
            let copy = |prefix| text[start..end].replace("<id>", &format!("<id>{prefix}"));
            [
                &text[..start],
                &prefixes.map(copy).collect::<String>(),
                &text[end..],
            ]
            .concat()
        }
        None => {
            let line = |prefix: &str, line: &str| match line {
                "" => "\n".to_owned(),
                _ => format!("{prefix}{line}\n"),
            };
            let copy =
                |prefix: String| text.lines().map(|it| line(&prefix, it)).collect::<String>();
            prefixes.map(copy).collect()
        }
    };
    fs::write(to, &repeated)?;
    Ok(repeated.len())
}
