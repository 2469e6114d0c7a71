//! Checking a task's files, and making ready what a version keeps of them.

use std::collections::BTreeMap;
use std::fs::File;

use crate::scoring::{FileRole, JudgeError, Judging, Released, Source, Task, TaskSpec};
use crate::service::transfer::zip_folder;
use crate::service::{App, Error, Result, judging};
use crate::store::files::Staged;
use crate::store::gold::{Judged, Material};
use crate::store::tokens::Secret;

/// A task that has been checked, with copies of its files ready to keep.
pub(in crate::service) struct CheckedTask {
    pub material: Material,
    staged: Vec<Staged>,
}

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
    let has_gold = spec.files.contains_key(&FileRole::Gold);
    let mut released = Released::load(spec, limits)?;
    let task = has_gold.then(|| Task::with_released(released.clone(), spec, limits));
    let unusable = |error: JudgeError| Error::invalid("judge", error.to_string());
    let signature = spec.settings.judged_signature(&judging).map_err(unusable)?;
    let task = task.transpose()?.map(|task| task.judged_by(&judging));
    let task = task.transpose().map_err(unusable)?;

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

    let scratch = app.files.scratch_folder()?;
    let derived = spec.derive_released(scratch.path(), limits)?;
    let mut with_derived = spec.clone();
    with_derived.files.extend(derived.iter().cloned());
    if !derived.is_empty() {
        released = Released::load(&with_derived, limits)?;
    }
    let summary = task.map_or_else(|| released.summary(), |task| task.summary());

    let (mut files, mut staged) = (BTreeMap::new(), Vec::new());
    for (role, source) in &with_derived.files {
        let mut copy = copy_of(app, *role, source)?;
        app.files.secure(&mut copy)?;
        files.insert(*role, copy.file.clone());
        staged.push(copy);
    }
    let material = Material {
        settings: spec.settings.clone(),
        signature,
        files,
        derived: derived.into_iter().map(|(role, _)| role).collect(),
        salt: Secret::generate()?.0,
        summary,
        format: released.run_format(),
        judged,
    };
    Ok(CheckedTask { material, staged })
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
