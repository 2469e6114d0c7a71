//! Times the analysis of a board of DrugProt's size, alone or taking turns with NumPy.
//!
//! `cargo bench --bench board -- --help` lists the options.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::{Value, json};

const LABELS: usize = 13;

#[derive(Parser)]
struct Options {
    /// A Python that has NumPy, to run the peer with
    #[arg(long)]
    python: Option<PathBuf>,

    #[arg(long, default_value_t = 750)]
    documents: usize,

    #[arg(long, default_value_t = 107)]
    runs: usize,

    /// How many of the runs are ranked and tested
    #[arg(long, default_value_t = 30)]
    teams: usize,

    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,

    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let tallies = runs(&options).to_string();
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, &tallies)?;
    let analyse = goldboard::bench::board(&tallies, options.teams)?;
    let result = analyse()?;

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..options.repeats {
        let start = Instant::now();
        analyse()?;
        ours.push(start.elapsed().as_secs_f64());
        if let Some(python) = &options.python {
            let peer = peer(python, file.path(), options.teams)?;
            check_agreement(&result, &peer)?;
            theirs.push(peer["seconds"].as_f64().context("the peer gave no time")?);
        }
    }
    ours.sort_by(f64::total_cmp);
    theirs.sort_by(f64::total_cmp);
    println!("| Version | Median | Range | Time ÷ Goldboard's |\n|---|--:|--:|--:|");
    for (name, times) in [("Goldboard", &ours), ("NumPy", &theirs)] {
        if let (Some(least), Some(most)) = (times.first(), times.last()) {
            let median = times[times.len() / 2];
            let ratio = median / ours[ours.len() / 2];
            let [median, least, most] = [median, *least, *most].map(|seconds| seconds * 1e3);
            println!("| {name} | {median:.0} ms | {least:.0} to {most:.0} | {ratio:.1} |");
        }
    }
    Ok(())
}

fn peer(python: &Path, tallies: &Path, teams: usize) -> Result<Value> {
    let output = Command::new(python)
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/benches/board/peer.py"
        ))
        .arg(tallies)
        .arg(teams.to_string())
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the peer failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The two draw different resamples, so they agree only within the error of drawing.
fn check_agreement(ours: &Value, peer: &Value) -> Result<()> {
    let near = |a: &Value, b: &Value, margin: f64| {
        let pair = a.as_f64().zip(b.as_f64());
        let is_near = pair.is_some_and(|(a, b)| (a - b).abs() <= margin);
        ensure!(is_near, "Goldboard gives {a} where the peer gives {b}");
        Ok(())
    };
    let lines = ours["lines"].as_array().context("no lines")?;
    for (run, line) in lines.iter().enumerate() {
        for (side, name) in ["low", "high"].into_iter().enumerate() {
            near(
                &line["interval"][name],
                &peer["intervals"][side][run],
                0.003,
            )?;
            if !line["ranks"].is_null() {
                near(&line["ranks"][side], &peer["ranks"][side][run], 1.0)?;
            }
        }
    }
    for pair in ours["pairs"].as_array().context("no pairs")? {
        let [a, b] = ["a", "b"].map(|side| pair[side].as_u64().unwrap_or_default() as usize);
        near(&pair["p_value"], &peer["p_values"][a][b], 0.15)?;
    }
    Ok(())
}

/// As in DrugProt, over a quarter of the documents have no relation, and the rest have seven on
/// average, of two or three types. F1 runs from about 0.5 to 0.8.
fn runs(options: &Options) -> Value {
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let mut gold = vec![[0; LABELS]; options.documents];
    for counts in &mut gold {
        for _ in 0..below(4) + below(2) * below(2) {
            let bound = 1 + below(10);
            counts[below(LABELS)] += 1 + below(bound) + below(2) * below(3);
        }
    }
    let documents: Vec<_> = (0..gold.len()).map(|row| format!("{row:08}")).collect();
    let labels: Vec<_> = (0..LABELS).map(|label| format!("TYPE-{label}")).collect();
    let run = |_| {
        let (recall, mut cells) = (45 + below(40), Vec::new());
        for (row, counts) in gold.iter().enumerate() {
            for (label, &gold) in counts.iter().enumerate() {
                let found = (0..gold).filter(|_| below(100) < recall).count();
                let spurious = (0..=4 * gold).filter(|_| below(100) < 4).count();
                if gold + spurious > 0 {
                    cells.push(json!([row, label, [gold, found, found + spurious, found]]));
                }
            }
        }
        let measure = json!({"name": "relations", "labels": labels, "cells": cells});
        json!({"documents": documents, "measures": [measure]})
    };
    (0..options.runs).map(run).collect()
}
