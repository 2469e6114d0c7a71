//! Checking a task's files, and making ready what a version keeps of them.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Arc;

use crate::scoring::{
    Code, FileRole, JudgeError, Judging, Limits, Problem, Released, Severity, Source, Task,
    TaskError, TaskSpec,
};
use crate::service::transfer::zip_folder;
use crate::service::{App, Error, Result, judging, programs};
use crate::store::files::{Staged, StoredFile};
use crate::store::gold::{Judged, Material, ReleasedCopy, Screening};
use crate::store::tokens::Secret;

/// A task that has been checked, with copies of its files ready to keep.
pub(in crate::service) struct CheckedTask {
    pub material: Material,
    pub staged: Vec<Staged>,
    pub released: Released,
    /// None without a gold file.
    pub task: Option<Arc<Task>>,
}

/// The files that Goldboard makes for participants, ready to keep.
pub(in crate::service) struct ForParticipants {
    /// With the derived files among its own.
    pub released: Released,
    pub derived: BTreeMap<FileRole, StoredFile>,
    pub copies: BTreeMap<FileRole, ReleasedCopy>,
    pub staged: Vec<Staged>,
}

const REVEALING: &str = "test-set-revealed";

/// When a task's judges may first be called.
#[derive(Clone, Copy)]
pub(in crate::service) enum Judges<'a> {
    Now(&'a Judging),
    /// Once an organizer has seen what that means. It has the version in use, whose judges they know.
    Later(Option<&'a Material>),
}

/// Without a gold file, the released files are checked alone: a blind phase can open on them.
pub(in crate::service) fn check(app: &App, spec: &TaskSpec, judges: Judges) -> Result<CheckedTask> {
    let (limits, judging) = (&app.config.limits, app.config.judges.judging());
    let (spec, _lock) = &programs::pinned(app, spec)?;
    let has_gold = spec.files.contains_key(&FileRole::Gold);
    let released = Released::load(spec, limits)?;
    let task = has_gold.then(|| Task::with_released(released.clone(), spec, limits));
    let unusable = |error: JudgeError| Error::invalid("judge", error.to_string());
    let signature = spec.settings.judged_signature(&judging).map_err(unusable)?;
    let task = task.transpose()?.map(|task| task.judged_by(&judging));
    let task = task.transpose().map_err(unusable)?;

    let given = released.given_measures();
    if let Some(task) = task.as_ref().filter(|_| !given.is_empty()) {
        let mut spec = spec.clone();
        let mut measures = task.summary().measures;
        measures.retain(|name| !given.contains(name));
        spec.settings.measures = Some(measures);
        let mut checked = check(app, &spec, judges)?;
        checked.material.summary.problems.push(Problem::new(
            Severity::Note,
            Code::AnnotatedTexts,
            format!(
                "The released texts hold the answers of {}, so that is left off the boards.",
                given.join(", ")
            ),
            "To score it, release texts without those annotations, and add it to measures again.",
        ));
        return Ok(checked);
    }
    let revealing = task
        .iter()
        .flat_map(Task::problems)
        .find(|it| it.code == REVEALING);
    if let Some(problem) = revealing {
        let mut problem = problem.clone();
        problem.severity = Severity::Error;
        return Err(TaskError::from(problem).into());
    }
    let trial = task.as_ref().map(|task| programs::trial(app, spec, task));
    let trial = trial.transpose()?.flatten();
    let calls_to_complete = task.as_ref().map_or(0, Task::extraction_calls);
    if let (Judges::Now(judging), Some(task), 1..) = (judges, &task, calls_to_complete) {
        let completed = task
            .clone()
            .judged_by(judging)
            .and_then(|task| task.completed_gold());
        if let Some(bytes) = completed.map_err(anyhow::Error::from)? {
            let gold = app.files.stage_from("gold-with-claims.json", &bytes[..])?;
            let mut spec = spec.clone();
            spec.files.insert(FileRole::Gold, gold.source());
            return check(app, &spec, judges);
        }
    }
    let names = spec.settings.judge_names();
    for name in &names {
        app.config.judges.confirm_place(name).map_err(unusable)?;
    }
    let leaves = judging::used_by(app, &spec.settings)
        .iter()
        .any(|it| it.leaves_machine);
    let are_known = |base: &Material| base.has_gold() && base.settings.judge_names() == names;
    let held = match judges {
        Judges::Now(_) => false,
        Judges::Later(base) => calls_to_complete > 0 || (leaves && !base.is_some_and(are_known)),
    };
    let judged = (!names.is_empty()).then(|| Judged {
        judges: judging.recording(),
        calls_per_run: task.as_ref().and_then(Task::estimated_calls),
        calls_to_complete,
        held: held && has_gold,
    });

    let ForParticipants {
        released,
        derived,
        copies,
        mut staged,
    } = ForParticipants::new(app, spec, released, limits)?;
    let mut files = derived.clone();
    for (role, source) in &spec.files {
        let copy = copy_of(app, *role, source)?;
        files.insert(*role, copy.file.clone());
        staged.push(copy);
    }
    staged
        .iter_mut()
        .try_for_each(|file| app.files.secure(file))?;
    let material = Material {
        settings: spec.settings.clone(),
        signature,
        unreadable: None,
        files,
        derived: derived.into_keys().collect(),
        salt: Secret::generate()?.0,
        summary: task
            .as_ref()
            .map_or_else(|| released.summary(), Task::summary),
        format: released.run_format(),
        judged,
        trial,
        copies,
        screening: Some(Screening::default()),
    };
    Ok(CheckedTask {
        material,
        staged,
        released,
        task: task.map(Arc::new),
    })
}

/// The released file that gives the scored list away. Only a version from before such ones were
/// refused can have one.
pub(in crate::service) fn revealing_file(material: &Material) -> Option<FileRole> {
    let problem = material
        .summary
        .problems
        .iter()
        .find(|it| it.code == REVEALING)?;
    let mut roles = material.released_files().map(|(role, _)| role);
    roles.find(|role| problem.fix.contains(role.as_str()))
}

impl ForParticipants {
    /// `released` must be loaded from the released files of `spec`.
    pub fn new(app: &App, spec: &TaskSpec, released: Released, limits: &Limits) -> Result<Self> {
        let mut made = Self {
            released,
            derived: BTreeMap::new(),
            copies: BTreeMap::new(),
            staged: Vec::new(),
        };
        for (&role, source) in spec.files.iter().filter(|(role, _)| !role.is_hidden()) {
            let without = made.released.unread_files(role);
            if !without.is_empty() {
                let zip = made.released.copy_read_files(
                    role,
                    source,
                    limits,
                    app.files.scratch_file()?,
                )?;
                let name = source.name().trim_end_matches('/');
                let stem = [".zip", ".gz", ".tgz", ".tar", ".xlsx"]
                    .iter()
                    .fold(name, |name, end| name.trim_end_matches(end));
                let file = made.stage(app.files.stage_from(&format!("{stem}.zip"), zip)?);
                made.copies.insert(role, ReleasedCopy { file, without });
            }
        }
        let (scratch, mut whole) = (app.files.scratch_folder()?, spec.clone());
        for (role, source) in spec.derive_released(scratch.path(), limits)? {
            let staged = copy_of(app, role, &source)?;
            whole.files.insert(role, staged.source());
            let file = made.stage(staged);
            made.derived.insert(role, file);
        }
        if !made.derived.is_empty() {
            made.released = Released::load(&whole, limits)?;
        }
        Ok(made)
    }

    fn stage(&mut self, staged: Staged) -> StoredFile {
        let file = staged.file.clone();
        self.staged.push(staged);
        file
    }
}

/// A folder, such as one of brat files, is kept as a zip.
fn copy_of(app: &App, role: FileRole, source: &Source) -> Result<Staged> {
    let name = source.name();
    let unreadable = |error| Error::invalid(role.as_str(), format!("Cannot read {name}: {error}"));
    Ok(if source.path().is_dir() {
        let zip = zip_folder(source.path(), app.files.scratch_file()?).map_err(unreadable)?;
        let name = format!("{}.zip", name.trim_end_matches('/'));
        app.files.stage_from(&name, zip)?
    } else {
        let file = File::open(source.path()).map_err(unreadable)?;
        app.files.stage_from(name, file)?
    })
}

impl CheckedTask {
    pub fn keep(self, app: &App) -> Result<Material> {
        for staged in self.staged {
            app.files.keep(staged)?;
        }
        Ok(self.material)
    }
}
