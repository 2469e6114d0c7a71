//! The sealed results bundle. `docs/results.md` describes its format.
//!
//! Its documents are stored when an edition is finalised, so a download is the same bytes in
//! every later release.

use std::collections::{BTreeMap, HashMap};

use anyhow::Context as _;
use serde::{Deserialize, Serialize};

use super::boards::published_edition;
use crate::domain::fields::{FieldKind, Subject};
use crate::domain::ids::SubmissionId;
use crate::domain::moment::Moment;
use crate::domain::results::{Results, ScoredRun};
use crate::scoring::Recording;
use crate::service::access::Access;
use crate::service::transfer::archive::Archive;
use crate::service::transfer::export::task_folder;
use crate::service::{App, Context, Download, Error, PhasePath, Result};
use crate::store::competitions::Phase;
use crate::store::editions::Edition;
use crate::store::gold::{Material, Version};
use crate::store::submissions::Submission;
use crate::store::{Db, Window};

pub(super) const FORMAT: u32 = 1;
pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const SEAL: &str = "seal.txt";
pub(super) const SALT: &str = "salt.txt";
pub(super) const RECEIPTS: &str = "receipts.json";
pub(super) const RESULTS: &str = "results.json";
pub(super) const VERDICTS: &str = "verdicts.json";
pub(super) const TASK: &str = "task";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub format: u32,
    pub competition: String,
    pub track: String,
    pub phase: String,
    pub edition: i32,
    pub commitment: String,
    /// SHA-256 by path.
    pub files: BTreeMap<String, String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub submission: SubmissionId,
    pub path: String,
    pub sha256: String,
    pub size: u64,
    pub parts: bool,
    pub received_at: Moment,
}

fn pretty(document: &impl Serialize) -> anyhow::Result<String> {
    Ok(serde_json::to_string_pretty(document)? + "\n")
}

/// Stores the bundle's documents and returns its manifest, whose hash is the seal.
pub(super) fn seal(
    app: &App,
    path: &PhasePath,
    edition: i32,
    material: &Material,
    results: &Results,
    submissions: &[Submission],
    verdicts: Option<Recording>,
) -> Result<String> {
    let by_id: HashMap<_, _> = submissions
        .iter()
        .map(|submission| (submission.id, submission))
        .collect();
    let receipts = results.runs.iter().map(|run| {
        let submission = by_id
            .get(&run.submission)
            .context("a scored run has no submission")?;
        let (file, id) = (submission.file(), submission.id);
        let (parts, received_at) = (submission.parts, submission.received_at);
        Ok(Receipt {
            submission: id,
            path: format!("runs/{id}/{}", file.name),
            sha256: file.sha256,
            size: file.size,
            parts,
            received_at,
        })
    });
    let receipts: Vec<Receipt> = receipts.collect::<anyhow::Result<_>>()?;

    let (task_toml, task_files) = task_folder(material);
    let mut files: BTreeMap<_, _> = receipts
        .iter()
        .map(|receipt| (receipt.path.clone(), receipt.sha256.clone()))
        .collect();
    files.extend(
        task_files
            .into_iter()
            .map(|(name, file)| (format!("{TASK}/{name}"), file.sha256.clone())),
    );
    let documents = [
        (format!("{TASK}/task.toml"), task_toml),
        (SALT.to_owned(), format!("{}\n", material.salt)),
        (RECEIPTS.to_owned(), pretty(&receipts)?),
        (RESULTS.to_owned(), pretty(results)?),
    ];
    let verdicts = verdicts.as_ref().map(pretty).transpose()?;
    for (name, text) in documents
        .into_iter()
        .chain(verdicts.map(|text| (VERDICTS.to_owned(), text)))
    {
        let stored = app
            .files
            .keep(app.files.stage_from(&name, text.as_bytes())?)?;
        files.insert(name, stored.sha256);
    }
    let PhasePath {
        competition,
        track,
        phase,
    } = path.clone();
    let commitment = material.commitment().context("the version has no gold")?;
    Ok(pretty(&Manifest {
        format: FORMAT,
        competition,
        track,
        phase,
        edition,
        commitment,
        files,
    })?)
}

/// Every answer of a judge that the results rest on. None for a task without judges.
pub(super) fn verdicts(
    db: &mut Db,
    version: &Version,
    results: &Results,
) -> Result<Option<Recording>> {
    let Some(mut all) = version.material.judged.as_ref().map(|it| it.judges.clone()) else {
        return Ok(None);
    };
    for run in &results.runs {
        all.merge(
            db.recording(run.submission, version.id)?
                .context("a judged run has no verdicts")?,
        );
    }
    Ok(Some(all))
}

/// For organizers, and once they have released it, for anyone who can see the competition.
pub fn download(cx: &Context, path: &PhasePath, number: i32) -> Result<Download> {
    let (text, seal) = cx.write(|db| {
        let access = Access::to(db, cx, &path.competition)?;
        let phase = access.phase(path)?;
        let edition = match phase
            .under_review()
            .filter(|edition| access.organizer && edition.number == number)
        {
            Some(edition) => edition,
            None => published_edition(phase, number)?,
        };
        if !edition.bundle_released {
            if !access.organizer {
                return Err(Error::forbidden(
                    "The bundle holds the gold. The organizers have not released it.",
                ));
            }
            access.audit(
                db,
                "bundle.download",
                &format!("{}, edition {number}", access.name_of(phase)),
            )?;
        }
        Ok((db.edition_manifest(edition.id)?, edition.seal.clone()))
    })?;
    let manifest: Manifest = serde_json::from_str(&text).context("unreadable manifest")?;
    let mut archive = Archive::new(&cx.app)?;
    archive.add_text(MANIFEST, text.as_bytes())?;
    archive.add_text(SEAL, format!("{seal}\n").as_bytes())?;
    for (name, sha256) in &manifest.files {
        archive.add_stored(name, sha256)?;
    }
    archive.finish(path.file_name(&format!("edition-{number}.zip")))
}

/// Makes the gold and every run of an edition public. It cannot be undone.
pub fn release(cx: &Context, path: &PhasePath, number: i32) -> Result<()> {
    cx.manage(&path.competition, "bundle.release", |db, access| {
        let phase = access.phase(path)?;
        let edition = published_edition(phase, number)?;
        if access.competition.settings.aliases {
            return Err(Error::refused(
                "names-hidden",
                "The bundle names every team. Reveal the names in the settings first.",
            ));
        }
        let set = access.competition.gold_set(&phase.settings.task);
        let version = set.and_then(|set| {
            set.versions
                .iter()
                .find(|version| version.id == edition.version_id)
        });
        let undecided = access.other_tests_on(
            version.context("the edition's gold version is gone")?,
            phase,
        );
        if !undecided.is_empty() {
            let message = format!(
                "The bundle holds the gold of {} too. Publish those results first.",
                undecided.join(" and ")
            );
            return Err(Error::refused("gold-still-hidden", message));
        }
        require_consent(db, access, phase, edition)?;
        db.release_bundle(edition.id)?;
        Ok(((), format!("{}, edition {number}", access.name_of(phase))))
    })
}

/// Where teams were asked whether their runs may be shared, each run in the bundle needs a yes.
fn require_consent(db: &mut Db, access: &Access, phase: &Phase, edition: &Edition) -> Result<()> {
    let asked = access
        .competition
        .settings
        .fields
        .iter()
        .filter(|field| field.kind == FieldKind::Consent);
    let submissions: HashMap<_, _> = db
        .submissions(&[phase.id], None, Window::ALL)?
        .0
        .into_iter()
        .map(|it| (it.id, it.answers))
        .collect();
    let teams: HashMap<_, _> = db
        .teams(access.competition.id)?
        .into_iter()
        .map(|team| (team.id, team.answers))
        .collect();
    let agreed = |run: &&ScoredRun| {
        asked.clone().all(|field| {
            let answers = if field.on == Subject::Run {
                submissions.get(&run.submission)
            } else {
                teams.get(&run.team)
            };
            answers.is_some_and(|answers| answers.to(field) == "yes")
        })
    };
    let results = db.edition_results(edition.id)?;
    let lacking: Vec<_> = results
        .runs
        .iter()
        .filter(|run| !agreed(run))
        .map(|run| format!("no. {} of {}", run.submission, run.team_name))
        .collect();
    if lacking.is_empty() {
        return Ok(());
    }
    Err(Error::refused(
        "no-consent",
        format!(
            "The bundle holds runs that their teams have not agreed to share: {}.",
            lacking.join(", ")
        ),
    ))
}
