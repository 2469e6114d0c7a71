//! What a phase gives to participants: its released files and the description of a run.

use serde::Serialize;
use utoipa::ToSchema;

use super::kit::kit_version;
use super::views::{PhaseView, phase_view};
use crate::domain::quota::Allowance;
use crate::domain::revision::Revision;
use crate::scoring::{RunFormat, Settings};
use crate::service::access::Access;
use crate::service::runs::admission;
use crate::service::secrecy::screening::{Incoming, screen};
use crate::service::{Context, Download, Error, PhasePath, Result};
use crate::store::competitions::Phase;
use crate::store::files::{Staged, StoredFile};

#[derive(Debug, Serialize, ToSchema)]
pub struct PhaseDetail {
    #[serde(flatten)]
    pub phase: PhaseView,
    /// Empty while `files_withheld` gives a reason.
    pub files: Vec<StoredFile>,
    pub files_withheld: Option<String>,
    /// Whether the caller can download `kit.zip`.
    pub has_kit: bool,
    /// The keys of that kit's `task.toml`, without its files.
    #[schema(value_type = Option<Object>)]
    pub task_settings: Option<Settings>,
    /// The names in `files` that organizers attached, and can remove.
    #[serde(skip)]
    pub attached: Vec<String>,
    /// Of those files.
    pub files_revision: Revision,
    /// `description` is Markdown; `examples` are pairs of a format's name and a text.
    #[schema(value_type = Option<Object>)]
    pub run_format: Option<RunFormat>,
    /// The quota of the caller's team.
    pub allowance: Option<Allowance>,
    /// Why the caller cannot submit a run now.
    pub refusal: Option<String>,
    /// Withdrawing a run now would give its slot back.
    pub refunds: bool,
}

pub fn phase(cx: &Context, path: &PhasePath) -> Result<PhaseDetail> {
    cx.visit(&path.competition, |db, access| {
        let phase = access.phase(path)?;
        let withheld = reason(access.require_released(phase))?;
        let version = access
            .competition
            .active_version(phase)
            .filter(|_| withheld.is_none());
        let allowance = access
            .team
            .as_ref()
            .map(|_| admission::allowance(db, access, phase, access.now, None));
        let of_kit = kit_version(access, phase).filter(|_| withheld.is_none());
        Ok(PhaseDetail {
            phase: phase_view(access, phase),
            files: if withheld.is_none() {
                released_files(access, phase)
            } else {
                Vec::new()
            },
            attached: phase
                .attachments
                .0
                .iter()
                .map(|file| file.name.clone())
                .collect(),
            has_kit: of_kit.is_some(),
            task_settings: of_kit.map(|version| version.material.settings.clone()),
            files_withheld: withheld,
            files_revision: Revision::of(&attached_files(phase)),
            run_format: version.map(|version| version.material.format.clone()),
            allowance: allowance.transpose()?,
            refusal: reason(admission::admit(db, access, phase, access.now, None))?,
            refunds: admission::refunds(access, phase),
        })
    })
}

fn attached_files(phase: &Phase) -> serde_json::Value {
    let files = phase
        .attachments
        .0
        .iter()
        .map(|it| format!("{} (SHA-256 {:.12})", it.name, it.sha256));
    serde_json::json!({"list_of_files": Vec::from_iter(files)})
}

fn reason<T>(outcome: Result<T>) -> Result<Option<String>> {
    match outcome {
        Ok(_) => Ok(None),
        Err(Error::Unauthenticated) => Ok(Some(
            "Sign in and register for this competition first.".to_owned(),
        )),
        Err(error @ Error::Internal(_)) => Err(error),
        Err(refusal) => Ok(Some(refusal.to_string())),
    }
}

/// The task's released files and then the attachments, under names that differ. Only organizers get
/// one that holds hidden material.
fn released_files(access: &Access, phase: &Phase) -> Vec<StoredFile> {
    let competition = &access.competition;
    let mut taken = Vec::from_iter(phase.attachments.0.iter().map(|file| file.name.clone()));
    let mut files = Vec::new();
    for offered in competition.offered_with(phase) {
        let mut file = offered.file.clone();
        if let Some(role) = offered
            .of_task
            .and_then(|version| version.material.role_of(&file))
        {
            while taken.contains(&file.name) {
                file.name = format!("{}-{}", role.as_str(), file.name);
            }
            taken.push(file.name.clone());
        }
        if access.organizer || competition.exposure(offered, access.now).is_none() {
            files.push(file);
        }
    }
    files
}

pub fn download(cx: &Context, path: &PhasePath, name: &str) -> Result<Download> {
    let file = cx.visit(&path.competition, |_, access| {
        let phase = access.phase(path)?;
        access.require_released(phase)?;
        released_files(access, phase)
            .into_iter()
            .find(|file| file.name == name)
            .ok_or(Error::NotFound("file"))
    })?;
    Download::stored(&cx.app, &file)
}

/// Releases one more file with a phase, in place of an attachment of the same name.
pub fn attach(cx: &Context, path: &PhasePath, mut staged: Staged) -> Result<StoredFile> {
    let competition = cx.inspect(&path.competition, |_, access| {
        access.phase(path).map(|_| access.competition.clone())
    })?;
    let incoming = Incoming {
        attachments: vec![&staged],
        ..Incoming::default()
    };
    let screened = screen(&cx.app, Some(&competition), &incoming)?;
    cx.app.files.secure(&mut staged)?;
    cx.manage(&path.competition, "file.release", |db, access| {
        let phase = access.phase(path)?;
        let file = staged.file.clone();
        cx.require_current(&attached_files(phase))?;
        let mut attachments = phase.attachments.clone();
        attachments.0.retain(|other| other.name != file.name);
        attachments.0.push(file.clone());
        db.update_phase(phase.id, &phase.settings, &attachments)?;
        screened.admit(
            db,
            competition.id,
            Some(&access.competition),
            "file",
            cx.now,
        )?;
        cx.app.files.keep(staged)?;
        let detail = format!(
            "{}: {} (SHA-256 {})",
            access.name_of(phase),
            file.name,
            file.sha256
        );
        Ok((file, detail))
    })
}

pub fn detach(cx: &Context, path: &PhasePath, name: &str) -> Result<()> {
    cx.manage(&path.competition, "file.remove", |db, access| {
        let phase = access.phase(path)?;
        cx.require_current(&attached_files(phase))?;
        let mut attachments = phase.attachments.clone();
        let position = attachments
            .0
            .iter()
            .position(|file| file.name == name)
            .ok_or(Error::NotFound("file"))?;
        attachments.0.remove(position);
        db.update_phase(phase.id, &phase.settings, &attachments)?;
        Ok(((), format!("{}: {name}", access.name_of(phase))))
    })
}
