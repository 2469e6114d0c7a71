//! The cases. Each fails on a refusal, a lost run or a wrong score, and returns a line of figures.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::{try_join, try_join_all};
use serde_json::json;

use crate::inputs::spread;
use crate::site::{COMPETITION, ORGANIZER, PHASE, Site};

const READERS: usize = 50;

pub struct Inputs {
    /// The server to measure.
    pub binary: PathBuf,
    task: PathBuf,
    run_path: PathBuf,
    run: String,
}

impl Inputs {
    pub fn read(task: PathBuf, run_path: PathBuf) -> Result<Self> {
        let run = fs::read_to_string(&run_path)?;
        Ok(Self {
            binary: PathBuf::new(),
            task,
            run_path,
            run,
        })
    }

    /// Each number leaves out other rows, so that files and scores differ.
    fn run(&self, number: usize) -> String {
        let rows = self.run.split_inclusive('\n').enumerate();
        let kept = rows.filter(|(row, _)| !(row + number).is_multiple_of(20 + number));
        kept.map(|(_, row)| row).collect()
    }
}

fn percentiles(mut times: Vec<Duration>) -> String {
    times.sort();
    let [median, high, slowest] =
        [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    format!("median {median:.1?}, p99 {high:.1?}, slowest {slowest:.1?}")
}

/// Has `clients` repeat a timed request for as long as `work` takes.
async fn beside<T>(
    clients: usize,
    request: impl AsyncFn() -> Result<Duration>,
    work: impl Future<Output = Result<T>>,
) -> Result<(Vec<Duration>, T)> {
    let over = Cell::new(false);
    let client = async |_| {
        let mut times = Vec::new();
        while !over.get() {
            times.push(request().await?);
        }
        anyhow::Ok(times)
    };
    let work = async { work.await.inspect(|_| over.set(true)) };
    let (times, done) = try_join(try_join_all((0..clients).map(client)), work).await?;
    Ok((times.concat(), done))
}

/// Gives each team one run, eight teams at a time.
async fn fill(site: &Site, inputs: &Inputs, teams: usize) -> Result<()> {
    let lane = async |first: usize| {
        for team in (first..=teams).step_by(8) {
            site.score(team, inputs.run(team)).await?;
        }
        anyhow::Ok(())
    };
    try_join_all((1..=8).map(lane)).await?;
    site.wait_for_an_empty_queue().await
}

pub async fn rush(inputs: &Inputs) -> Result<String> {
    const TEAMS: usize = 200;
    let site = Site::start(&inputs.binary, &inputs.task, TEAMS)?;
    let runs: Vec<_> = (1..=TEAMS).map(|team| (team, inputs.run(team))).collect();
    let (start, cpu) = (Instant::now(), site.cpu()?);
    let uploads = try_join_all(runs.into_iter().map(|(team, run)| site.score(team, run)));
    let (reads, scores) = beside(READERS, async || site.read_board().await, uploads).await?;
    let (took, cpu) = (start.elapsed(), site.cpu()? - cpu);

    let board = site.get(1, &format!("{PHASE}/leaderboard")).await?;
    for (team, score) in (1..).zip(scores) {
        let mut rows = board["rows"].as_array().into_iter().flatten();
        let shown = rows.any(|row| row["team"] == format!("Team {team}") && row["value"] == score);
        ensure!(shown, "team {team} is not on the board with its score");
    }
    Ok(format!(
        "rush: all scored in {took:.2?} ({cpu:.1} s of CPU, {} MB); {} boards: {}",
        site.peak_megabytes()?,
        reads.len(),
        percentiles(reads)
    ))
}

pub async fn board(inputs: &Inputs) -> Result<String> {
    const TEAMS: usize = 1000;
    const LASTS: Duration = Duration::from_secs(10);
    let site = Site::start(&inputs.binary, &inputs.task, TEAMS)?;
    fill(&site, inputs, TEAMS).await?;
    // Each run 49 more times. The copies never count, so they need no tallies.
    site.change("CREATE TEMP TABLE copies AS SELECT submissions.*, users.id AS copy FROM submissions, users WHERE users.id BETWEEN 1 AND 49;
         UPDATE copies SET id = id + 1000 * copy, received_at = received_at + copy, revision = 1000000;
         ALTER TABLE copies DROP COLUMN copy;
         INSERT INTO submissions SELECT * FROM copies ORDER BY id;
         INSERT INTO evaluations (submission_id, version_id, state, error, scores)
         SELECT id, version_id, state, error, scores FROM copies JOIN evaluations ON submission_id = (id - 1) % 1000 + 1;
         UPDATE phases SET revision = 1000000")?;
    let first = site.read_board().await?;
    let board = site.get(1, &format!("{PHASE}/leaderboard")).await?;
    ensure!(
        board["rows"][TEAMS - 1]["runs"] == 50 && board["analysis"] == "ready",
        "the board is not complete"
    );

    let (start, cpu) = (Instant::now(), site.cpu()?);
    let wait = async {
        tokio::time::sleep(LASTS).await;
        Ok(())
    };
    let (reads, ()) = beside(READERS, async || site.read_board().await, wait).await?;
    let count = reads.len() as f64;
    let (rate, each) = (
        count / start.elapsed().as_secs_f64(),
        (site.cpu()? - cpu) / count,
    );
    site.score(1, inputs.run(0)).await?;
    Ok(format!(
        "board: {rate:.0} a second ({:.0} µs of CPU each): {}; the first {first:.1?}, and the first after an upload {:.1?}",
        each * 1e6,
        percentiles(reads),
        site.read_board().await?
    ))
}

pub async fn large(inputs: &Inputs) -> Result<String> {
    const TEAMS: usize = 4;
    let site = Site::start(&inputs.binary, &inputs.task, TEAMS + 1)?;
    let expected = site.score(TEAMS + 1, inputs.run.clone()).await?;
    let file = site.folder.path().join("large.tsv");
    spread(&inputs.run_path, 7_000_000, &file)?;
    let run = fs::read(file)?;
    let runs: Vec<_> = (1..=TEAMS)
        .map(|team| (team, [&run[..], &b"\n".repeat(team)].concat()))
        .collect();

    let (start, cpu, sent) = (Instant::now(), site.cpu()?, Cell::new(0));
    let small = async || {
        tokio::time::sleep(Duration::from_millis(50)).await;
        let (run, start) = (inputs.run(sent.replace(sent.get() + 1)), Instant::now());
        site.score(TEAMS + 1, run).await.map(|_| start.elapsed())
    };
    let uploads = try_join_all(runs.into_iter().map(|(team, run)| site.score(team, run)));
    let (smalls, scores) = beside(1, small, uploads).await?;
    ensure!(
        scores == [expected; TEAMS],
        "background rows have changed a score"
    );
    Ok(format!(
        "large: {TEAMS} runs of {} MB scored in {:.2?} ({:.1} s of CPU, {} MB); {} small runs: {}",
        run.len() / 1_000_000,
        start.elapsed(),
        site.cpu()? - cpu,
        site.peak_megabytes()?,
        smalls.len(),
        percentiles(smalls)
    ))
}

pub async fn rescoring(inputs: &Inputs) -> Result<String> {
    const TEAMS: usize = 1000;
    let site = Site::start(&inputs.binary, &inputs.task, TEAMS)?;
    fill(&site, inputs, TEAMS).await?;
    let task: toml::Table = fs::read_to_string(inputs.task.join("task.toml"))?.parse()?;
    let gold = task["files"]["gold"]
        .as_str()
        .context("the task has no gold")?;
    let gold = fs::read_to_string(inputs.task.join(gold))?;
    let corrected: String = gold.split_inclusive('\n').skip(100).collect();
    let (board, versions) = (
        format!("{PHASE}/leaderboard"),
        format!("{COMPETITION}/gold-sets/task/versions"),
    );
    let before = site.get(1, &board).await?;

    let (start, cpu) = (Instant::now(), site.cpu()?);
    site.send(ORGANIZER, &versions, "gold", corrected).await?;
    let apply = site
        .post(&format!("{versions}/2/apply"))
        .json(&json!({"reason": "A correction"}));
    site.call(ORGANIZER, apply).await?;
    site.wait_until(PHASE, |phase| phase["commitments"][1].is_object())
        .await?;
    let after = site.get(1, &board).await?;
    let (took, cpu) = (start.elapsed(), site.cpu()? - cpu);
    ensure!(
        after["rows"][TEAMS - 1].is_object()
            && after["rows"][0]["value"] != before["rows"][0]["value"],
        "the board has not changed"
    );
    site.wait_for_an_empty_queue().await?;
    Ok(format!(
        "rescoring: the new board after {took:.2?} ({cpu:.1} s of CPU), and its rank ranges after {:.2?}",
        start.elapsed()
    ))
}
