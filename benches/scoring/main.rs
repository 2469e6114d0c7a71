//! Times `goldboard score` as a whole process, alone or taking turns with other scorers.
//!
//! `cargo bench --bench scoring -- --help` lists the options.

mod forms;
mod inputs;
mod loaded;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use goldboard::scoring::{FileRole, Source, TaskSpec};

#[derive(Parser)]
struct Options {
    /// A task folder to use in place of the generated one
    #[arg(long, requires = "run")]
    task: Option<PathBuf>,

    /// A TSV run for that task
    #[arg(long, requires = "task")]
    run: Option<PathBuf>,

    /// How many background rows to spread the run among, one case for each number
    #[arg(long, value_delimiter = ',', default_value = "0,7000000,70000000")]
    rows: Vec<u64>,

    /// NAME=COMMAND of another scorer, with {gold}, {entities}, {documents} and {run} for the files
    #[arg(long)]
    peer: Vec<String>,

    /// Another goldboard binary, to be timed on the same files
    #[arg(long, value_name = "BINARY")]
    beside: Option<PathBuf>,

    /// Also time the same rows as quoted CSV and as a JSON array
    #[arg(long)]
    forms: bool,

    /// Instead, time runs against a loaded task with this many released background documents
    #[arg(long, value_name = "DOCUMENTS", conflicts_with_all = ["task", "peer", "beside", "forms"])]
    loaded: Option<u64>,

    /// Timed runs of each command, after one that is not timed
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,

    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

struct Scorer {
    name: String,
    run: PathBuf,
    words: Vec<String>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    if let Some(documents) = options.loaded {
        return loaded::measure(scratch.path(), documents, options.repeats.into());
    }
    let (task, run) = match options.task.clone().zip(options.run.clone()) {
        Some(given) => given,
        None => (
            scratch.path().to_owned(),
            inputs::write_task(scratch.path())?,
        ),
    };
    println!(
        "| Background rows | File | Scorer | Median | Range | Peak memory | Time ÷ Goldboard's on TSV |"
    );
    println!("|--:|--:|---|--:|--:|--:|--:|");
    let mut scores = Vec::new();
    for &rows in &options.rows {
        let spread = scratch.path().join("spread.tsv");
        inputs::spread(&run, rows, &spread)?;
        let mut runs = vec![spread.clone()];
        if options.forms {
            runs.extend(forms::other_forms(&spread)?);
        }
        let mut scorers = goldboards(options.beside.as_deref(), &task, &runs);
        for scorer in &scorers {
            let report: serde_json::Value =
                serde_json::from_slice(&scorer.command().stdout(Stdio::piped()).output()?.stdout)?;
            scores.push(report["measures"].clone());
            ensure!(
                scores[0].is_object() && scores.last() == scores.first(),
                "the scores of {} are missing or have changed",
                scorer.name
            );
        }
        let counting = "wc -l=wc -l {run}".to_owned();
        scorers.extend(peers(
            &[&[counting], &options.peer[..]].concat(),
            &task,
            &spread,
        )?);
        compare(rows, &scorers, options.repeats.into())?;
    }
    Ok(())
}

/// This build on each run, and then the other binary.
fn goldboards(beside: Option<&Path>, task: &Path, runs: &[PathBuf]) -> Vec<Scorer> {
    let own = Path::new(env!("CARGO_BIN_EXE_goldboard"));
    let mut scorers = Vec::new();
    for (name, binary) in [("goldboard", Some(own)), ("the other goldboard", beside)] {
        let Some(binary) = binary else { continue };
        for run in runs {
            let [binary, task, file] = [binary, task, run].map(|path| path.display().to_string());
            scorers.push(Scorer {
                name: format!("{name}, {}", run.extension().unwrap_or_default().display()),
                run: run.clone(),
                words: vec![binary, "score".into(), "--json".into(), task, file],
            });
        }
    }
    scorers
}

fn peers(peers: &[String], task: &Path, run: &Path) -> Result<Vec<Scorer>> {
    let mut scorers = Vec::new();
    let files = TaskSpec::from_folder(task)?.files;
    let fill = |word: &str| {
        let with_file = |word: String, (role, file): (&FileRole, &Source)| {
            word.replace(
                &format!("{{{}}}", role.as_str()),
                &file.path().display().to_string(),
            )
        };
        files
            .iter()
            .fold(word.replace("{run}", &run.display().to_string()), with_file)
    };
    for peer in peers {
        let (name, command) = peer
            .split_once('=')
            .filter(|(_, command)| !command.trim().is_empty())
            .context("--peer takes NAME=COMMAND")?;
        scorers.push(Scorer {
            name: name.into(),
            run: run.to_owned(),
            words: command.split_whitespace().map(fill).collect(),
        });
    }
    Ok(scorers)
}

/// The scorers take turns, so that a busy moment of the machine falls on all of them.
fn compare(rows: u64, scorers: &[Scorer], repeats: usize) -> Result<()> {
    let peaks = scorers
        .iter()
        .map(Scorer::peak_memory)
        .collect::<Result<Vec<_>>>()?;
    let mut times = vec![Vec::new(); scorers.len()];
    for _ in 0..repeats {
        for (scorer, times) in scorers.iter().zip(&mut times) {
            times.push(scorer.milliseconds()?);
        }
    }
    times
        .iter_mut()
        .for_each(|times| times.sort_by(f64::total_cmp));
    let ours = times[0][repeats / 2];
    for ((scorer, times), peak) in scorers.iter().zip(&times).zip(peaks) {
        let (least, median, most) = (times[0], times[repeats / 2], times[repeats - 1]);
        let peak = peak.map_or("unknown".to_owned(), |bytes| {
            format!("{:.0} MB", bytes as f64 / 1e6)
        });
        println!(
            "| {rows} | {:.1} MB | {} | {median:.1} ms | {least:.1} to {most:.1} | {peak} | {:.2} |",
            fs::metadata(&scorer.run)?.len() as f64 / 1e6,
            scorer.name,
            median / ours
        );
    }
    Ok(())
}

impl Scorer {
    fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdout(Stdio::null());
        command
    }

    fn milliseconds(&self) -> Result<f64> {
        let start = Instant::now();
        ensure!(self.command().status()?.success(), "{} failed", self.name);
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }

    /// The kernel's high-water mark, last read just before the process ends. Linux only.
    fn peak_memory(&self) -> Result<Option<u64>> {
        let mut child = self
            .command()
            .spawn()
            .with_context(|| format!("cannot start {}", self.name))?;
        let mut peak = None;
        while child.try_wait()?.is_none() {
            let status =
                fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            peak = high_water_mark(&status).or(peak);
            std::thread::sleep(Duration::from_micros(200));
        }
        Ok(peak)
    }
}

/// The peak memory in a process's status file, in bytes.
fn high_water_mark(status: &str) -> Option<u64> {
    let field = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: u64 = field.trim_end_matches("kB").trim().parse().ok()?;
    Some(kibibytes * 1024)
}
