//! `goldboard init`.

mod guess;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use askama::Template;

use super::limits::LimitArgs;
use super::task_args::{HiddenFileArgs, TaskArgs};
use super::{folders, presets, render, terminal};
use crate::domain::check::{slug_from, title_from};
use crate::scoring::{FileRole, Preset, Settings, Summary, Task, TaskSpec, printable, thousands};
use crate::service::transfer::zip_folder;

/// The task's folder, inside the competition's.
const TASK: &str = "task";

/// Look at a gold file, and write a task and a competition for it
#[derive(clap::Args)]
#[command(after_help = presets::help())]
#[command(mut_arg("preset", |flag| flag.help("The kind of task [default: a guess from the gold]")))]
pub(super) struct Args {
    /// The correct answers: a file, or a folder of files
    gold: PathBuf,

    /// A new or empty folder to write to. Its name becomes the competition's
    #[arg(value_name = "DIR", default_value = "competition")]
    folder: PathBuf,

    /// The hidden list of scored documents [default: all released ones]
    #[arg(long, value_name = "FILE")]
    documents: Option<PathBuf>,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    task: TaskArgs,
}

#[derive(Template)]
#[template(path = "competition/starter.txt")]
struct CompetitionFile {
    slug: String,
    title: String,
}

pub(super) fn run(args: Args) -> Result<ExitCode> {
    folders::require_unused(&args.folder)?;
    let hidden = HiddenFileArgs {
        gold: Some(args.gold.clone()),
        documents: args.documents.clone(),
    };
    for file in args.task.files(&hidden).values() {
        fs::metadata(file.path()).with_context(|| format!("cannot open {}", file.name()))?;
    }
    let spec_for = |preset: &str| {
        let bare = TaskSpec::new(Settings::new(preset), BTreeMap::new());
        args.task.applied_to(bare, &hidden)
    };
    let limits = args.limits.limits();
    // A fault in the other files must not pass for a gold that no preset reads.
    let read_gold = |preset: &str| {
        let mut spec = spec_for(preset).ok()?;
        (spec.files).retain(|role, _| matches!(role, FileRole::Gold | FileRole::Entities));
        Some(Task::load(&spec, &limits).ok()?.summary())
    };
    let preset = Preset::named(match &args.task.preset {
        Some(name) => name,
        None => guess::preset(read_gold)?,
    })?;
    let mut spec = spec_for(preset.name)?;
    let summary = Task::load(&spec, &limits)?.summary();
    list_classes(&mut spec, &summary);
    write(&args.folder, preset, &spec)
        .with_context(|| format!("cannot write {}", args.folder.display()))?;
    terminal::print_problems(&summary.problems);
    terminal::print(&account(&args, preset, &spec, &summary))?;
    Ok(ExitCode::SUCCESS)
}

/// Participants learn the classes from this list, and are then warned of a misspelled one.
fn list_classes(spec: &mut TaskSpec, summary: &Summary) {
    let settings = &mut spec.settings;
    let has_one_list = settings.preset == "classification" && settings.option("columns").is_none();
    if has_one_list && settings.labels.is_none() && !summary.labels.is_empty() {
        let classes = BTreeSet::from_iter(summary.labels.iter().map(|(class, _)| class.clone()));
        settings.labels = Some(classes.into_iter().collect());
    }
}

fn write(folder: &Path, preset: &Preset, spec: &TaskSpec) -> Result<()> {
    let task = folder.join(TASK);
    fs::create_dir_all(&task)?;
    let mut paths = BTreeMap::new();
    for (&role, source) in &spec.files {
        let from = std::path::absolute(source.path())?;
        let mut name = from
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        if from.is_dir() {
            name += ".zip";
        }
        if name == "task.toml" || task.join(&name).exists() {
            name = format!("{}-{name}", role.as_str());
        }
        match from.is_dir() {
            true => drop(zip_folder(&from, File::create(task.join(&name))?)?),
            false => drop(fs::copy(&from, task.join(&name))?),
        }
        paths.insert(role, name);
    }
    fs::write(
        task.join("task.toml"),
        preset.starter_for(&spec.settings, &paths),
    )?;
    let name = folder.canonicalize()?;
    let slug = slug_from(&name.file_name().unwrap_or_default().to_string_lossy());
    let slug = Some(slug)
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| "competition".to_owned());
    let title = title_from(&slug);
    let file = CompetitionFile { slug, title }.render()?;
    Ok(fs::write(folder.join("competition.toml"), file + "\n")?)
}

fn account(args: &Args, preset: &Preset, spec: &TaskSpec, summary: &Summary) -> String {
    let folder = printable(&args.folder.to_string_lossy());
    let mut text = format!("preset:  {}. {}\n", preset.name, preset.summary);
    text += &render::read_as(summary.read_as.as_deref());
    if let Some((documents, items)) = summary.scored_documents.zip(summary.gold_items) {
        let [documents, items] = [documents, items].map(thousands);
        text += &format!("counts:  {documents} scored documents, {items} gold items\n");
    }
    text += &format!("scores:  {}\n", printable(&summary.measures.join(", ")));
    text += &format!(
        "\nWrote {folder}/competition.toml and {folder}/{TASK}/task.toml. Read their comments.\n"
    );
    if args.task.preset.is_none() {
        text += "The preset is a guess. If it is wrong, start again with --preset NAME.\n";
    }
    if !spec.files.contains_key(&FileRole::Texts) && !preset.gold_holds_texts {
        text += "Participants get no texts yet. Name a file of them, without answers, as texts in task.toml.\n";
    }
    let word = shlex::try_quote(&folder).unwrap_or_default();
    text + &format!("\nTo put it on a site:\n  goldboard admin import {word}\n  goldboard serve\n")
}
