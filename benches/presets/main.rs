//! Times `goldboard score` beside the libraries of retrieval, generation and classification, as
//! whole processes.
//!
//! `cargo bench --bench presets -- --help` lists the options.

mod inputs;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use inputs::Random;
use serde_json::{Map, Value};

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/presets/peer.py");

#[derive(Parser)]
struct Options {
    /// A Python interpreter with the peers, to take turns with and to check the figures against
    #[arg(long)]
    python: Option<String>,

    /// How many times the usual size each case has
    #[arg(long, default_value_t = 1)]
    scale: usize,

    /// Timed runs of each command
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,

    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Options {
        python,
        scale,
        repeats,
        ..
    } = Options::parse();
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let (folder, random) = (scratch.path(), &mut Random(1));
    let words = Vec::from_iter((0..20_000).map(|number| format!("w{number}")));
    println!(
        "| Work | Gold and run | Scorer | Median | Range | Peak memory |\n|---|--:|---|--:|--:|--:|"
    );
    for kind in ["retrieval", "rouge", "classification"] {
        let (settings, [gold, run]) = match kind {
            "retrieval" => (
                "preset = 'retrieval'",
                inputs::searches(random, 1000 * scale, 1000, 200_000),
            ),
            "rouge" => (
                "preset = 'generation'\nmeasures = ['rouge1', 'rouge2', 'rougeL']",
                inputs::texts(random, &words, 10_000 * scale, |_| (200, 1)),
            ),
            _ => (
                "preset = 'classification'\nmacro_over = 'gold-or-run'",
                inputs::classes(random, 1_000_000 * scale, 10),
            ),
        };
        let megabytes = (gold.len() + run.len()) / 1_000_000;
        fs::write(
            folder.join("task.toml"),
            format!("{settings}\n[files]\ngold = 'gold'"),
        )?;
        fs::write(folder.join("gold"), gold)?;
        fs::write(folder.join("run"), run)?;
        let mut commands = vec![(
            "Goldboard",
            vec![
                env!("CARGO_BIN_EXE_goldboard"),
                "score",
                "--json",
                ".",
                "run",
            ],
        )];
        commands.extend(
            python
                .as_deref()
                .map(|python| ("Python", vec![python, PEER, kind, "gold", "run"])),
        );
        let mut timings = vec![Vec::new(); commands.len()];
        for _ in 0..repeats {
            let mut outputs = Vec::new();
            for ((_, words), timings) in commands.iter().zip(&mut timings) {
                let (output, timing) = timed(words, folder)?;
                outputs.push(output);
                timings.push(timing);
            }
            for (path, theirs) in outputs
                .get(1)
                .and_then(Value::as_object)
                .unwrap_or(&Map::new())
            {
                let ours = outputs[0]
                    .pointer(&format!("/measures/{path}"))
                    .and_then(Value::as_f64);
                ensure!(
                    ours.zip(theirs.as_f64())
                        .is_some_and(|(a, b)| (a - b).abs() < 1e-9),
                    "{path} is {ours:?} here, and {theirs} for the peer"
                );
            }
        }
        for ((name, _), mut timings) in commands.iter().zip(timings) {
            timings.sort_unstable();
            let (least, (median, peak), most) = (
                timings[0].0,
                timings[timings.len() / 2],
                timings[timings.len() - 1].0,
            );
            println!(
                "| {kind} | {megabytes} MB | {name} | {median} ms | {least} to {most} | {peak} MB |"
            );
        }
    }
    Ok(())
}

/// The command's JSON, its milliseconds and its peak megabytes.
fn timed(words: &[&str], folder: &Path) -> Result<(Value, (u128, u64))> {
    let start = Instant::now();
    let output = Command::new("time")
        .args(["--format=%M", "--output=peak"])
        .args(words)
        .current_dir(folder)
        .output()
        .context("cannot start GNU time")?;
    let elapsed = start.elapsed().as_millis();
    ensure!(
        output.status.success(),
        "{} failed: {}",
        words[0],
        String::from_utf8_lossy(&output.stderr)
    );
    let kibibytes: u64 = fs::read_to_string(folder.join("peak"))?.trim().parse()?;
    Ok((
        serde_json::from_slice(&output.stdout)?,
        (elapsed, kibibytes * 1024 / 1_000_000),
    ))
}
