//! The arguments that `score` and `validate` share: a task, a run, and how to read it.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressStyle};

use super::limits::LimitArgs;
use crate::scoring::{FileRole, JudgeError, Limits, ReadOptions, Settings, Source, TaskSpec};

/// A shorter file is read before a bar could be seen.
const PROGRESS_FROM_BYTES: u64 = 20_000_000;
const TASK_FLAGS: &str = "Task, in place of TASK_DIR or to override it";

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct RunArgs {
    /// A folder with a task.toml. Leave it out to name the task's files with flags
    #[arg(value_name = "TASK_DIR")]
    first: PathBuf,

    /// The predictions: TSV, CSV, xlsx, JSON, JSON Lines or Parquet, packed or not. A - reads standard input
    #[arg(value_name = "RUN")]
    second: Option<PathBuf>,

    /// Print the result as JSON, problems included
    #[arg(long)]
    pub json: bool,

    /// The files in the run's archive are parts of one run
    #[arg(long)]
    parts: bool,

    /// The kind of task [default: drugprot]
    #[arg(long, value_name = "NAME", help_heading = TASK_FLAGS)]
    preset: Option<String>,

    /// Labels to use in place of the preset's, separated by commas
    #[arg(long, value_delimiter = ',', help_heading = TASK_FLAGS)]
    labels: Option<Vec<String>>,

    /// The released entities
    #[arg(long, value_name = "FILE", help_heading = TASK_FLAGS)]
    entities: Option<PathBuf>,

    /// The released texts
    #[arg(long, value_name = "FILE", help_heading = TASK_FLAGS)]
    texts: Option<PathBuf>,

    /// The released list of valid codes
    #[arg(long, value_name = "FILE", help_heading = TASK_FLAGS)]
    codes: Option<PathBuf>,

    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct HiddenFileArgs {
    /// The gold
    #[arg(long, value_name = "FILE", help_heading = TASK_FLAGS)]
    gold: Option<PathBuf>,

    /// The list of scored documents [default: all released ones]
    #[arg(long, alias = "pmids", value_name = "FILE", help_heading = TASK_FLAGS)]
    documents: Option<PathBuf>,
}

impl RunArgs {
    pub fn spec(&self, hidden: Option<&HiddenFileArgs>) -> anyhow::Result<TaskSpec> {
        let mut spec = match &self.second {
            Some(_) if self.first.ends_with("task.toml") => {
                TaskSpec::from_folder(self.first.parent().unwrap_or(Path::new(".")))?
            }
            Some(_) if self.first.is_file() => bail!(
                "{} is a file: give the task's folder first, then the run",
                self.first.display()
            ),
            Some(_) => TaskSpec::from_folder(&self.first)?,
            None if self.entities.is_none()
                && self.preset.is_none()
                && (self.texts.is_some() || hidden.is_some_and(|it| it.gold.is_some())) =>
            {
                bail!(
                    "say what kind of task this is with --preset (goldboard presets lists them), or give DrugProt's --entities"
                )
            }
            None if self.entities.is_none() && self.preset.is_none() => {
                bail!(
                    "give a task folder and a run, or a run and the task's files as flags (see --help)"
                )
            }
            None => TaskSpec::new(Settings::new("drugprot"), BTreeMap::new()),
        };
        if let Some(preset) = &self.preset {
            spec.settings.preset.clone_from(preset);
        }
        if let Some(labels) = &self.labels {
            spec.settings.labels =
                Some(labels.iter().map(|label| label.trim().to_owned()).collect());
        }
        let flags = [
            (
                FileRole::Gold,
                hidden.and_then(|hidden| hidden.gold.as_ref()),
            ),
            (
                FileRole::Documents,
                hidden.and_then(|hidden| hidden.documents.as_ref()),
            ),
            (FileRole::Entities, self.entities.as_ref()),
            (FileRole::Texts, self.texts.as_ref()),
            (FileRole::Codes, self.codes.as_ref()),
        ];
        spec.files.extend(
            flags
                .into_iter()
                .filter_map(|(role, path)| Some((role, Source::new(path?)))),
        );
        Ok(spec)
    }

    pub fn limits(&self) -> Limits {
        self.limits.limits()
    }

    pub fn read<T>(
        &self,
        read: impl FnOnce(&Source, &ReadOptions) -> io::Result<T>,
    ) -> anyhow::Result<T> {
        let options = ReadOptions::new(self.limits()).parts(self.parts);
        with_progress(self.path(), options, read)
    }

    /// The run's.
    pub fn path(&self) -> &Path {
        self.second.as_ref().unwrap_or(&self.first)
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
