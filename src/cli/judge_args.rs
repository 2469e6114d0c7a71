//! The flags that say which judges there are, and on what terms they are called.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::terminal;
use crate::analysis::verdicts_page;
use crate::judge::{FileCache, Judges};
use crate::scoring::{
    Judging, Progress, Settings, Source, Task, TaskSpec, Verdicts, printable, thousands,
};

const JUDGE_FLAGS: &str = "Judges, for generated text";

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct JudgesFile {
    /// A TOML file that describes judges other than the embedded one
    #[arg(long, value_name = "FILE", env = "GOLDBOARD_JUDGES", help_heading = JUDGE_FLAGS)]
    pub judges: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct JudgeArgs {
    #[command(flatten)]
    pub file: JudgesFile,

    /// Stop before making more calls than this. Cached verdicts are free
    #[arg(long, value_name = "CALLS", help_heading = JUDGE_FLAGS)]
    budget: Option<u64>,

    /// The file that keeps verdicts [default: goldboard/verdicts in your cache folder; for gauge, one in --output-dir]
    #[arg(long, value_name = "FILE", env = "GOLDBOARD_VERDICT_CACHE", help_heading = JUDGE_FLAGS)]
    cache: Option<PathBuf>,

    /// Neither read nor keep verdicts
    #[arg(long, help_heading = JUDGE_FLAGS)]
    no_cache: bool,

    /// Give scores even if more than a fifth of the judgements have no verdict
    #[arg(long, help_heading = JUDGE_FLAGS)]
    accept_unresolved: bool,
}

/// For commands that load a task.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct TaskJudgeArgs {
    /// The judge, by name [default: the task's, else embedded]
    #[arg(long, value_name = "NAME", help_heading = JUDGE_FLAGS)]
    judge: Option<String>,

    /// The chat judge that extracts claims, or "facts" or "sentences" [default: the task's]
    #[arg(long, value_name = "NAME", help_heading = JUDGE_FLAGS)]
    claim_judge: Option<String>,

    #[command(flatten)]
    terms: JudgeArgs,
}

impl JudgesFile {
    pub fn load(&self) -> anyhow::Result<Judges> {
        Ok(self
            .judges
            .as_deref()
            .map_or(Ok(Judges::default()), Judges::from_file)?)
    }
}

impl JudgeArgs {
    /// Says so if any of the judges that are `used` is on another machine.
    pub fn judging(&self, judges: &Judges, used: &[&str]) -> anyhow::Result<Judging> {
        self.judging_kept_in(judges, used, FileCache::usual_path())
    }

    /// Keeps verdicts in `usual_cache`, unless the flags say otherwise.
    pub fn judging_kept_in(
        &self,
        judges: &Judges,
        used: &[&str],
        usual_cache: Option<PathBuf>,
    ) -> anyhow::Result<Judging> {
        for judge in judges.list() {
            if judge.leaves_machine && used.contains(&judge.name.as_str()) {
                let name = printable(&judge.name);
                terminal::eprint(&format!(
                    "note: the texts are sent to {name}, which is not on this machine\n"
                ));
            }
        }
        let judging = judges
            .judging()
            .budget(self.budget)
            .accept_unresolved(self.accept_unresolved)
            .progress(bars());
        let path = self.cache.clone().or(usual_cache);
        let Some(path) = path.filter(|_| !self.no_cache) else {
            return Ok(judging);
        };
        let cache = FileCache::open(&path).with_context(|| {
            format!(
                "cannot keep verdicts in {} (see --cache and --no-cache)",
                path.display()
            )
        })?;
        Ok(judging.cache(Arc::new(cache)))
    }
}

impl TaskJudgeArgs {
    pub fn apply(&self, settings: &mut Settings) {
        if let Some(judge) = &self.judge {
            settings.unset("judges");
            settings.set("judge", judge);
        }
        if let Some(judge) = &self.claim_judge {
            settings.set("claim_judge", judge);
        }
    }

    /// A task that needs no judge opens neither the judges' file nor the cache.
    pub fn attach(&self, task: Task, settings: &Settings) -> anyhow::Result<Task> {
        let names = settings.judge_names();
        if names.is_empty() {
            return Ok(task);
        }
        let task = task.judged_by(&self.terms.judging(
            &self.terms.file.load()?,
            &Vec::from_iter(names.iter().map(String::as_str)),
        )?)?;
        let calls = thousands(task.estimated_calls().unwrap_or(0));
        terminal::eprint(&format!(
            "note: a run takes about {calls} calls to the judge, less those that are cached\n"
        ));
        Ok(task)
    }
}

pub(super) fn check_verdicts_file(
    path: Option<&Path>,
    spec: &TaskSpec,
    run: &Path,
) -> anyhow::Result<()> {
    let Some(path) = path else { return Ok(()) };
    ensure!(
        !spec.settings.judge_names().is_empty(),
        "this task has no judge: leave out --verdicts"
    );
    let mut inputs = spec.files.values().map(Source::path).chain([run]);
    let is_input = path.canonicalize().is_ok_and(|real| {
        inputs.any(|input| input.canonicalize().is_ok_and(|input| input == real))
    });
    ensure!(
        !is_input,
        "{} is an input: choose another file to write",
        path.display()
    );
    Ok(())
}

pub(super) fn write_verdicts(
    path: &Path,
    verdicts: &Verdicts,
    run: &Path,
    signature: &str,
) -> anyhow::Result<()> {
    let text = match path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("html"))
    {
        true => verdicts_page(
            &run.file_name().unwrap_or_default().to_string_lossy(),
            signature,
            verdicts,
        )?,
        false => serde_json::to_string_pretty(verdicts)? + "\n",
    };
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// A bar on standard error for each step, if that is a terminal.
fn bars() -> impl Fn(Progress) + Send + Sync {
    let shown = Mutex::new(None::<ProgressBar>);
    move |Progress {
              step, done, total, ..
          }| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        let bar = shown.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(
                "{msg} {wide_bar} {human_pos} of {human_len}, {eta} left",
            );
            let style = style.expect("the template is valid");
            ProgressBar::new(total)
                .with_style(style)
                .with_message(step)
                .with_position(done)
        });
        // The first report comes before a model is fetched, which draws a bar of its own.
        if done > bar.position() {
            bar.set_position(done);
        }
        if done == total {
            bar.finish_and_clear();
            *shown = None;
        }
    }
}
