//! A task whose files come in one archive.

use std::collections::BTreeMap;
use std::fs;
use std::fs::File;
use std::path::Path;

use super::preset::Preset;
use crate::engine::FileRole;
use crate::input::{Depth, Limits, ReadOptions, Source, Stop, walk};
use crate::problems::wording::{listed, quoted};
use crate::problems::{Code, Problem, TaskError};
use crate::task::bundles::{pack_members, with_folders_packed};
use crate::task::folder::{TASK_FILE, read_task_file};
use crate::task::{Settings, TaskSpec};

/// Words in the names of files of each role, the most telling first.
const NAME_HINTS: [(FileRole, &[&str]); 5] = [
    (
        FileRole::Codes,
        &[
            "valid-codes",
            "valid_codes",
            "codelist",
            "code-list",
            "code_list",
        ],
    ),
    (FileRole::Entities, &["entit"]),
    (FileRole::Texts, &["abstrac", "text"]),
    (FileRole::Documents, &["pmid", "documents"]),
    (FileRole::Gold, &["gold", "relation"]),
];
/// Words that mark a file of answers as someone's output.
const RUN_HINTS: [&str; 4] = ["pred", "run", "submission", "baseline"];

impl TaskSpec {
    /// Unpacks an organizer's archive into `scratch`. A `task.toml` in it replaces `settings` and
    /// names the files; otherwise their content and names tell their roles.
    pub fn from_archive(
        settings: Settings,
        archive: &Source,
        scratch: &Path,
        limits: &Limits,
    ) -> Result<Self, TaskError> {
        let options = ReadOptions::new(*limits);
        let members = Stop::split(unpack(archive, scratch, &options))
            .map_err(|error| TaskError::unreadable(archive.name(), &error))??;
        let task_files: Vec<_> = members
            .iter()
            .filter(|member| base_name(member) == TASK_FILE)
            .collect();
        let spec = match task_files[..] {
            [] => with_folders_packed(&settings, &members, scratch)
                .and_then(|members| assign_roles(&settings, &members, &options))
                .map(|files| Self::new(settings, files)),
            [task_file] => follow_task_file(task_file, &members, scratch),
            _ => Err(ambiguous("task.toml", &task_files)),
        };
        spec.map_err(|error| error.problems().remove(0).in_file(archive.name()).into())
    }
}

/// Members are stored under numbers, so no name can lead outside `scratch`.
fn unpack(archive: &Source, scratch: &Path, options: &ReadOptions) -> Result<Vec<Source>, Stop> {
    fs::create_dir_all(scratch).map_err(Stop::Failed)?;
    let mut members = Vec::new();
    walk(archive, options, Depth::Members, &mut |leaf| {
        let (Some(name), Ok(bytes)) = (leaf.place.member, leaf.content) else {
            let fix = "Pack the task's files together, or give each file on its own.";
            return Err(Problem::error(
                Code::WrongFileType,
                "This is not a zip or tar.gz archive.",
                fix,
            )
            .into());
        };
        let path = scratch.join(format!("member-{}", members.len()));
        bytes.copy_to(&mut File::create(&path).map_err(Stop::Failed)?)?;
        members.push(Source::new(path).named(name));
        Ok(())
    })?;
    Ok(members)
}

fn follow_task_file(
    task_file: &Source,
    members: &[Source],
    scratch: &Path,
) -> Result<TaskSpec, TaskError> {
    let folder = task_file.name().strip_suffix(TASK_FILE).unwrap_or_default();
    let beside = |path: &str| {
        let is_named = |member: &&Source| member.name().strip_prefix(folder) == Some(path);
        Some(members.iter().find(is_named)?.path().to_owned())
    };
    let (settings, paths) = read_task_file(task_file, &beside)?;
    let mut files = BTreeMap::new();
    for (role, path) in paths {
        let path = crate::input::composed(&path).into_owned();
        let found: Vec<_> = members
            .iter()
            .filter(|member| member.name().strip_prefix(folder) == Some(&path))
            .collect();
        let inside = || pack_members(members, &format!("{folder}{path}/"), |_| true, scratch);
        let member = only(role, &found)?.map_or_else(inside, |member| Ok(Some(member)))?;
        let member = member.ok_or_else(|| {
            let message = format!(
                "task.toml names {} as the {} file, but the archive lacks it.",
                quoted(&path),
                role.as_str()
            );
            Problem::error(
                Code::MissingFile,
                message,
                "Add the file, or correct its path.",
            )
        })?;
        files.insert(role, member);
    }
    Ok(TaskSpec::new(settings, files))
}

fn assign_roles(
    settings: &Settings,
    members: &[Source],
    options: &ReadOptions,
) -> Result<BTreeMap<FileRole, Source>, TaskError> {
    let (preset, scheme) = (Preset::named(&settings.preset)?, settings.scheme()?);
    let mut roles = Vec::new();
    for member in members {
        let role = scheme.role_of(member, role_by_name(member), options);
        roles.push(role.map_err(|error| TaskError::unreadable(member.name(), &error))?);
    }
    let mut files = BTreeMap::new();
    for role in preset.files.iter().map(|file| file.role) {
        let with = |wanted| {
            members
                .iter()
                .zip(&roles)
                .filter(move |(_, found)| **found == wanted)
                .map(|(member, _)| member)
        };
        let mut candidates: Vec<_> = with(Some(role)).collect();
        // A broken file is still taken, so that loading says what is wrong with it.
        if candidates.is_empty() {
            candidates = with(None)
                .filter(|member| role_by_name(member) == Some(role))
                .collect();
        }
        let is_run = |member: &&Source| {
            RUN_HINTS
                .iter()
                .any(|hint| base_name(member).to_lowercase().contains(hint))
        };
        if role == FileRole::Gold && !candidates.iter().all(is_run) {
            candidates.retain(|member| !is_run(member));
        }
        files.extend(only(role, &candidates)?.map(|member| (role, member)));
    }
    if files.is_empty() {
        let titles: Vec<_> = preset.files.iter().map(|file| &file.title).collect();
        let fix = format!(
            "Pack the files of a {} task: {}.",
            preset.title,
            listed(&titles).to_lowercase()
        );
        return Err(Problem::error(
            Code::NoUsableFile,
            "The archive holds none of a task's files.",
            fix,
        )
        .into());
    }
    Ok(files)
}

fn role_by_name(member: &Source) -> Option<FileRole> {
    let name = base_name(member).to_lowercase();
    let is_prose = [".pdf", ".doc", ".docx", ".md", ".html", ".py"]
        .iter()
        .any(|end| name.ends_with(end));
    let hinted = NAME_HINTS
        .iter()
        .find(|(_, hints)| hints.iter().any(|hint| name.contains(hint)));
    hinted.filter(|_| !is_prose).map(|&(role, _)| role)
}

fn base_name(member: &Source) -> &str {
    member.name().rsplit('/').next().unwrap_or_default()
}

fn only(role: FileRole, candidates: &[&Source]) -> Result<Option<Source>, TaskError> {
    match candidates {
        [] | [_] => Ok(candidates.first().copied().cloned()),
        _ => Err(ambiguous(&format!("{} file", role.as_str()), candidates)),
    }
}

fn ambiguous(what: &str, candidates: &[&Source]) -> TaskError {
    let names: Vec<_> = candidates.iter().map(|member| member.name()).collect();
    let message = format!("Several files could be the {what}: {}.", listed(&names));
    let fix = "Pack the files of one task only, or add one task.toml that names them.";
    Problem::error(Code::SeveralFiles, message, fix)
        .times(names.len())
        .into()
}
