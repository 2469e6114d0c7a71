//! The arguments that `score` and `validate` share: a task, its runs, and how to read them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};

use super::limits::LimitArgs;
use super::task_args::{HiddenFileArgs, TaskArgs};
use crate::scoring::{JudgeError, Limits, ReadOptions, Source, TaskSpec};

/// A shorter file is read before a bar could be seen.
const PROGRESS_FROM_BYTES: u64 = 20_000_000;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct RunArgs {
    /// A folder with a task.toml. Leave it out to name the task's files with flags
    #[arg(value_name = "TASK_DIR")]
    first: PathBuf,

    /// The predictions: TSV, CSV, xlsx, JSON, JSON Lines or Parquet, packed or not. A - reads standard input
    #[arg(value_name = "RUN")]
    rest: Vec<PathBuf>,

    /// Print the result as JSON, problems included
    #[arg(long)]
    pub json: bool,

    /// The files in the run's archive are parts of one run
    #[arg(long)]
    parts: bool,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    task: TaskArgs,
}

impl RunArgs {
    /// The task, and at least one run.
    pub fn split(&self, hidden: &HiddenFileArgs) -> anyhow::Result<(TaskSpec, Vec<&Path>)> {
        let is_task = self.first.ends_with("task.toml") || self.first.join("task.toml").exists();
        let has_folder = !self.rest.is_empty() && (is_task || !hidden.has_gold());
        let mut paths = [&self.first]
            .into_iter()
            .chain(&self.rest)
            .map(PathBuf::as_path);
        let folder = has_folder.then(|| paths.next()).flatten();
        Ok((self.task.spec(folder, hidden)?, paths.collect()))
    }

    pub fn limits(&self) -> Limits {
        self.limits.limits()
    }

    pub fn read<T>(
        &self,
        run: &Path,
        read: impl FnOnce(&Source, &ReadOptions) -> io::Result<T>,
    ) -> anyhow::Result<T> {
        let options = ReadOptions::new(self.limits()).parts(self.parts);
        with_progress(run, options, read)
    }
}

/// Reads a run, with a bar on standard error if that is a terminal and the file is long.
pub(super) fn with_progress<T>(
    run: &Path,
    mut options: ReadOptions,
    read: impl FnOnce(&Source, &ReadOptions) -> io::Result<T>,
) -> anyhow::Result<T> {
    // Some commands read a run twice, so standard input is kept in a file.
    let mut kept = None;
    let source = match run == Path::new("-") {
        true => {
            let file = kept.insert(tempfile::NamedTempFile::new()?);
            let most = options.limits.file_bytes.saturating_add(1);
            io::copy(&mut io::stdin().take(most), file).context("cannot read standard input")?;
            Source::new(file.path()).named("standard input")
        }
        false => Source::new(run),
    };
    let size = source
        .path()
        .metadata()
        .map_or(0, |metadata| metadata.len());
    let mut bar = None;
    if size >= PROGRESS_FROM_BYTES {
        let style = ProgressStyle::with_template(
            "Reading {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
        )?;
        let shown = bar.insert(ProgressBar::new(size).with_style(style)).clone();
        options = options.progress(move |bytes| shown.set_position(bytes));
    }
    let result = read(&source, &options);
    bar.inspect(ProgressBar::finish_and_clear);
    result.or_else(|error| match error.downcast::<JudgeError>() {
        Ok(error) => Err(error.into()),
        Err(error) => Err(error).with_context(|| format!("cannot read the run {}", run.display())),
    })
}
