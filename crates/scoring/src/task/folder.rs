//! Reads and writes `task.toml`.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::engine::FileRole;
use crate::input::{Source, decode_file};
use crate::kinds::openlgauge::inline_files;
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem, TaskError, unreadable_settings};
use crate::task::subtasks::SUBTASKS;
use crate::task::{Settings, TaskSpec};

pub(super) const TASK_FILE: &str = "task.toml";
const MAX_BYTES: u64 = 1_000_000;

type Paths = BTreeMap<FileRole, String>;

#[derive(Serialize)]
struct TaskFile<'a> {
    #[serde(flatten)]
    settings: &'a Settings,
    files: &'a Paths,
}

impl TaskSpec {
    /// Reads the `task.toml` in `folder`.
    ///
    /// Its paths must stay inside the folder, also through links. The files need not exist, so
    /// that a folder without its hidden files can still validate runs.
    pub fn from_folder(folder: &Path) -> Result<Self, TaskError> {
        let task_file = Source::new(folder.join(TASK_FILE));
        let root = folder
            .join(".")
            .canonicalize()
            .map_err(|error| TaskError::unreadable(task_file.name(), &error))?;
        let beside = |relative: &str| {
            let real = folder.join(relative).canonicalize().ok();
            real.filter(|real| real.starts_with(&root))
        };
        let (settings, paths) = read_task_file(&task_file, &beside)?;
        let mut files = BTreeMap::new();
        for (role, relative) in paths {
            let path = folder.join(&relative);
            let existing = path
                .ancestors()
                .find_map(|ancestor| ancestor.canonicalize().ok());
            if existing.is_some_and(|real| !real.starts_with(&root)) {
                return Err(outside(role, &relative, &task_file));
            }
            files.insert(role, Source::new(path));
        }
        Ok(Self::new(settings, files))
    }
}

impl Settings {
    /// A `task.toml` with these settings and files.
    pub fn to_task_toml(&self, files: &BTreeMap<FileRole, String>) -> String {
        toml::to_string(&TaskFile {
            settings: self,
            files,
        })
        .expect("TOML can hold any strings")
    }
}

/// The settings, and the files' paths with `/` between their parts and no `.` or `..` among them.
/// `beside` finds a file that holds settings, from such a path.
pub(super) fn read_task_file(
    source: &Source,
    beside: &dyn Fn(&str) -> Option<PathBuf>,
) -> Result<(Settings, BTreeMap<FileRole, String>), TaskError> {
    let text =
        read_text(source.path()).map_err(|error| TaskError::unreadable(source.name(), &error))?;
    let at = |error: TaskError, span: Option<Range<usize>>| {
        let problem = error.problems().remove(0).in_file(source.name());
        let Some(before) = span.and_then(|span| text.get(..span.start)) else {
            return problem;
        };
        let index = before.matches('\n').count();
        problem.at(
            index as u64 + 1,
            text.lines().nth(index).unwrap_or_default(),
        )
    };
    let unreadable =
        |error: toml::de::Error| at(unreadable_settings(error.message()), error.span());
    let table = DeTable::parse(&text).map_err(unreadable)?;
    let (mut settings, mut files) = parse(table.clone()).map_err(unreadable)?;
    (settings.take_program_paths(&mut files)).map_err(|error| at(error, None))?;
    if let Some((key, error)) = settings.bad_key() {
        return Err(at(error, table.get_ref().get(key.as_str()).map(Spanned::span)).into());
    }
    take_in_files(&mut settings, beside)
        .and_then(|()| settings.scheme())
        .map_err(|error| error.problems().remove(0).in_file(source.name()))?;
    let tidy = |(role, path): (FileRole, String)| match tidy_path(&path) {
        Some(path) => Ok((role, path)),
        None => Err(outside(role, &path, source)),
    };
    Ok((
        settings,
        files.into_iter().map(tidy).collect::<Result<_, _>>()?,
    ))
}

/// Settings are stored and signed, so they must not depend on files.
fn take_in_files(
    settings: &mut Settings,
    beside: &dyn Fn(&str) -> Option<PathBuf>,
) -> Result<(), TaskError> {
    let read = |name: &str| {
        let path = tidy_path(name)
            .and_then(|path| beside(&path))
            .ok_or_else(|| {
                let message = format!("The task's folder has no file {}.", quoted(name));
                Problem::error(
                    Code::MissingFile,
                    message,
                    "Copy it there, and give its path relative to task.toml.",
                )
            })?;
        read_text(&path).map_err(|error| TaskError::unreadable(name, &error))
    };
    inline_files(&mut settings.options, &read)
}

fn parse(mut table: Spanned<DeTable<'_>>) -> Result<(Settings, Paths), toml::de::Error> {
    let files = table.get_mut().remove("files");
    if table.get_ref().contains_key(SUBTASKS) && !table.get_ref().contains_key("preset") {
        let preset = DeValue::String(SUBTASKS.into());
        table.get_mut().insert(
            Spanned::new(0..0, "preset".into()),
            Spanned::new(0..0, preset),
        );
    }
    let settings = Settings::deserialize(table.into_deserializer())?;
    let files = files.map(|files| Paths::deserialize(files.into_deserializer()));
    Ok((settings, files.transpose()?.unwrap_or_default()))
}

fn read_text(path: &Path) -> io::Result<String> {
    if path.metadata()?.len() > MAX_BYTES {
        return Err(io::Error::other("it is larger than 1 MB"));
    }
    Ok(decode_file(path)?.replace("\r\n", "\n").replace('\r', "\n"))
}

fn tidy_path(path: &str) -> Option<String> {
    let path = path.replace('\\', "/");
    let mut parts = Vec::new();
    for component in Path::new(&path).components() {
        match component {
            Component::Normal(part) => parts.push(part.to_str()?),
            Component::ParentDir => drop(parts.pop()?),
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    (!parts.is_empty()).then(|| parts.join("/"))
}

fn outside(role: FileRole, path: &str, task_file: &Source) -> TaskError {
    let message = format!(
        "The {} file, {}, is not inside the task's folder.",
        role.as_str(),
        quoted(path)
    );
    let fix = "Copy it into the folder, and give its path relative to task.toml. Links may not lead outside.";
    Problem::error(Code::PathOutsideFolder, message, fix)
        .in_file(task_file.name())
        .into()
}
