//! Times runs against a task that stays loaded, as on a server, at the size of DrugProt Large Scale.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use goldboard::scoring::{Limits, ReadOptions, Scoring, Source, Task, TaskSpec};

use super::high_water_mark;
use super::inputs::{self, Random, entity_rows};

pub fn measure(folder: &Path, documents: u64, repeats: usize) -> Result<()> {
    let small_run = Source::new(inputs::write_task(folder)?);
    let options = ReadOptions::default();
    let spec = TaskSpec::from_folder(folder)?;
    let score = |task: &Task, run: &Source| match task.score(run, &options)? {
        Scoring::Scored(report) => Ok(report.measures),
        Scoring::Rejected(problems) => bail!("the run is rejected: {problems:?}"),
    };
    let expected = score(&Task::load(&spec, &Limits::default())?, &small_run)?;
    let [run, shuffled] = add_background(folder, documents)?.map(Source::new);

    println!("| Work | Median | Range | Peak memory so far |\n|---|--:|--:|--:|");
    let mut task = None;
    time("Loading the task", 1, || {
        task = Some(Task::load(&spec, &Limits::default())?);
        Ok(())
    })?;
    let task = task.context("no task was loaded")?;
    for (work, run) in [
        ("Validating and scoring the run", &run),
        ("The same, with its rows out of order", &shuffled),
    ] {
        time(work, repeats, || {
            ensure!(
                score(&task, run)? == expected,
                "background rows changed the scores"
            );
            Ok(())
        })?;
    }
    Ok(())
}

fn time(name: &str, repeats: usize, mut work: impl FnMut() -> Result<()>) -> Result<()> {
    let mut times = Vec::new();
    for _ in 0..repeats {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = high_water_mark(&status).map_or(f64::NAN, |bytes| bytes as f64 / 1e6);
    let (least, median, most) = (times[0], times[repeats / 2], times[repeats - 1]);
    println!("| {name} | {median:.2} s | {least:.2} to {most:.2} | {peak:.0} MB |");
    Ok(())
}

/// Adds released documents to the task in `folder`, and three rows for each, on average, to its
/// run. Returns that run, and one with the same number of rows in no order.
fn add_background(folder: &Path, documents: u64) -> Result<[PathBuf; 2]> {
    let runs = ["run.tsv", "shuffled.tsv"].map(|name| folder.join(name));
    fs::copy(&runs[0], &runs[1])?;
    let append = |path: &Path| File::options().append(true).open(path).map(BufWriter::new);
    let mut entities = append(&folder.join("entities.tsv"))?;
    let (mut run, mut shuffled) = (append(&runs[0])?, append(&runs[1])?);
    let mut random = Random(3);
    let id = |index| 20_000_000 + index * 7;
    for document in (0..documents).map(id) {
        entities.write_all(entity_rows(document).as_bytes())?;
        for _ in 0..random.below(7) {
            let (label, elsewhere) = (random.label(), id(random.below(documents)));
            run.write_all(random.row(document, label).as_bytes())?;
            shuffled.write_all(random.row(elsewhere, label).as_bytes())?;
        }
    }
    for file in [entities, run, shuffled] {
        file.into_inner()?.sync_all()?;
    }
    Ok(runs)
}
