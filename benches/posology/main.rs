//! Times `goldboard score` on posology queries as a whole process, gold loading included.
//!
//! `cargo bench --bench posology -- --help` lists the options.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::{Value, json};

const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/gold/demo");
const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/posology/peer.py");

/// The demo's runs that are repeated, and what each stands for.
const RUNS: [(&str, &str); 2] = [
    ("Structured", "kinase-crew.1"),
    ("Raw replies", "ligand-lovers.1"),
];

#[derive(Parser)]
struct Options {
    /// How many queries the gold and each run have
    #[arg(long, default_value_t = 100_000)]
    queries: usize,

    /// A Python interpreter, to take turns with peer.py and check that it counts the same
    #[arg(long)]
    python: Option<String>,

    /// Timed runs of each command
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,

    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let folder = scratch.path();
    let ours = [
        env!("CARGO_BIN_EXE_goldboard"),
        "score",
        "--json",
        "--preset=posology",
        "--gold=gold.json",
        "run.json",
    ];
    let mut scorers = vec![("goldboard", ours.to_vec())];
    let peer = options
        .python
        .as_deref()
        .map(|python| vec![python, PEER, "gold.json", "run.json"]);
    scorers.extend(peer.clone().map(|words| ("Python", words)));

    println!("| Run | Gold and run | Right | Scorer | Median | Range |\n|---|--:|--:|---|--:|--:|");
    let gold_bytes = repeat("posology/gold", options.queries, &folder.join("gold.json"))?;
    for (case, run) in RUNS {
        let run_bytes = repeat(
            &format!("runs/posology/{run}"),
            options.queries,
            &folder.join("run.json"),
        )?;
        let report: Value = serde_json::from_slice(&output(&ours, folder)?)?;
        let queries = &report["measures"]["queries"];
        ensure!(
            queries["total"] == options.queries,
            "not every query was scored"
        );
        if let Some(peer) = &peer {
            let nearly = &report["measures"]["queries_without_quotes"];
            let fields = &report["measures"]["fields"]["micro"];
            let counts = json!([
                queries["right"],
                nearly["right"],
                fields["tp"],
                fields["fp"],
                fields["fn"]
            ]);
            let theirs: Value = serde_json::from_slice(&output(peer, folder)?)?;
            ensure!(counts == theirs, "we count {counts}, and the peer {theirs}");
        }
        let mut times = vec![Vec::new(); scorers.len()];
        for _ in 0..options.repeats {
            for ((_, words), times) in scorers.iter().zip(&mut times) {
                let start = Instant::now();
                output(words, folder)?;
                times.push(start.elapsed().as_millis());
            }
        }
        let megabytes = (gold_bytes + run_bytes) / 1_000_000;
        for ((name, _), mut times) in scorers.iter().zip(times) {
            times.sort_unstable();
            let (least, median, most) = (times[0], times[times.len() / 2], times[times.len() - 1]);
            println!(
                "| {case} | {megabytes} MB | {} | {name} | {median} ms | {least} to {most} |",
                queries["right"]
            );
        }
    }
    Ok(())
}

/// Writes a demo file's records over and over, each under a query of its own, and gives the size.
fn repeat(name: &str, count: usize, path: &Path) -> Result<usize> {
    let records: Vec<Value> = serde_json::from_slice(&fs::read(format!("{DEMO}/{name}.json"))?)?;
    let numbered = records
        .iter()
        .cycle()
        .take(count)
        .enumerate()
        .map(|(number, record)| {
            let query = format!(
                "{} ({number})",
                record["query"].as_str().unwrap_or_default()
            );
            json!({"query": query, "entities": record["entities"]}).to_string()
        });
    let text = format!("[{}]\n", numbered.collect::<Vec<_>>().join(",\n"));
    fs::write(path, &text)?;
    Ok(text.len())
}

fn output(words: &[&str], folder: &Path) -> Result<Vec<u8>> {
    let (program, arguments) = words.split_first().context("the command is empty")?;
    let output = Command::new(program)
        .args(arguments)
        .current_dir(folder)
        .output()?;
    ensure!(
        output.status.success(),
        "{program} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}
