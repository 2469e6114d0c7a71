//! The sealed results bundle. `docs/results.md` describes its format.
//!
//! Its documents are stored when an edition is finalised, so a download is the same bytes in
//! every later release.

use std::collections::{BTreeMap, HashMap};

use anyhow::Context as _;
use serde::{Deserialize, Serialize};

use super::boards::published_edition;
use crate::domain::consent::Sharing;
use crate::domain::ids::SubmissionId;
use crate::domain::results::{Results, ScoredRun};
use crate::domain::timestamp::Timestamp;
use crate::scoring::Recording;
use crate::service::access::Access;
use crate::service::people::consent;
use crate::service::transfer::archive::Archive;
use crate::service::transfer::export::task_folder;
use crate::service::{App, Context, Download, Error, PhasePath, Result};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::editions::{Edition, UnsharedRuns};
use crate::store::gold::{Material, Version};
use crate::store::submissions::Submission;

pub(super) const FORMAT: u32 = 1;
pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const SEAL: &str = "seal.txt";
pub(super) const SALT: &str = "salt.txt";
pub(super) const RECEIPTS: &str = "receipts.json";
pub(super) const RESULTS: &str = "results.json";
pub(super) const VERDICTS: &str = "verdicts.json";
pub(super) const TASK: &str = "task";
/// These two are not sealed. They are in a bundle that was released without some of its runs.
pub(super) const WITHHELD: &str = "withheld.json";
pub(super) const SHARED_VERDICTS: &str = "shared-verdicts.json";

#[derive(Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Release {
    /// Leaves out the runs that lack consent, where otherwise they would prevent the release.
    pub without_unshared_runs: bool,
}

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
    pub received_at: Timestamp,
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

    let mut shareable = material.clone();
    shareable.files.extend(
        material
            .copies
            .iter()
            .map(|(role, copy)| (*role, copy.file.clone())),
    );
    let (task_toml, task_files) = task_folder(&shareable);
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
        all.add_run(
            &run.submission.to_string(),
            db.recording(run.submission, version.id)?
                .context("a judged run has no verdicts")?,
        );
    }
    Ok(Some(all))
}

/// For organizers, and once they have released it, for anyone who can see the competition. A
/// released bundle lacks the runs that may not be shared, unless an organizer asks for it `whole`.
pub fn download(cx: &Context, path: &PhasePath, number: i32, whole: bool) -> Result<Download> {
    let (text, seal, withheld, verdicts) = cx.write(|db| {
        let access = Access::to(db, cx, &path.competition)?;
        let phase = access.phase(path)?;
        let edition = match phase
            .under_review()
            .filter(|edition| access.organizer && edition.number == number)
        {
            Some(edition) => edition,
            None => published_edition(phase, number)?,
        };
        let is_public =
            access.competition.is_bundle_public(phase, edition) && !(whole && access.organizer);
        let (withheld, verdicts) = match is_public {
            true => withheld_from(db, &access, phase, edition)?,
            false if access.organizer => {
                access.audit(
                    db,
                    "bundle.download",
                    &format!("{}, edition {number}", access.name_of(phase)),
                )?;
                (Vec::new(), None)
            }
            false => {
                return Err(Error::forbidden(
                    "The bundle holds the gold. The organizers have not released it.",
                ));
            }
        };
        Ok((
            db.edition_manifest(edition.id)?,
            edition.seal.clone(),
            withheld,
            verdicts,
        ))
    })?;
    let manifest: Manifest = serde_json::from_str(&text).context("unreadable manifest")?;
    let mut archive = Archive::new(&cx.app)?;
    archive.add_text(MANIFEST, text.as_bytes())?;
    archive.add_text(SEAL, format!("{seal}\n").as_bytes())?;
    for (name, sha256) in manifest
        .files
        .iter()
        .filter(|(name, _)| !is_withheld(name, &withheld))
    {
        archive.add_stored(name, sha256)?;
    }
    if !withheld.is_empty() {
        archive.add_text(WITHHELD, pretty(&withheld)?.as_bytes())?;
    }
    if let Some(verdicts) = verdicts {
        archive.add_text(SHARED_VERDICTS, pretty(&verdicts)?.as_bytes())?;
    }
    archive.finish(path.file_name(&format!("edition-{number}.zip")))
}

/// Whether a sealed file is left out along with these runs. Verdicts quote the runs that they judge.
pub(super) fn is_withheld(path: &str, runs: &[SubmissionId]) -> bool {
    (path == VERDICTS && !runs.is_empty())
        || runs
            .iter()
            .any(|id| path.starts_with(&format!("runs/{id}/")))
}

/// The runs that a public bundle lacks, and if there are any, a judge's verdicts on the others.
fn withheld_from(
    db: &mut Db,
    access: &Access,
    phase: &Phase,
    edition: &Edition,
) -> Result<(Vec<SubmissionId>, Option<Recording>)> {
    let mut results = db.edition_results(edition.id)?;
    let sharing = consent::sharing(db, access, phase, &results.runs)?;
    let withheld = results
        .runs
        .extract_if(.., |run| match sharing[&run.submission] {
            Sharing::Agreed => false,
            Sharing::Unanswered => edition.unshared_runs.0.contains(&run.submission),
            Sharing::Refused => true,
        });
    let withheld = Vec::from_iter(withheld.map(|run| run.submission));
    if withheld.is_empty() {
        return Ok((withheld, None));
    }
    let set = access.competition.gold_set(&phase.settings.task);
    let version = set.and_then(|set| set.version(edition.version_id));
    Ok((
        withheld,
        verdicts(
            db,
            version.context("the edition's gold version is gone")?,
            &results,
        )?,
    ))
}

/// Makes the gold and the runs of an edition public. It cannot be undone.
pub fn release(cx: &Context, path: &PhasePath, number: i32, release: &Release) -> Result<()> {
    cx.manage(&path.competition, "bundle.release", |db, access| {
        let phase = access.phase(path)?;
        let edition = published_edition(phase, number)?;
        if access.competition.settings.aliases {
            return Err(Error::refused(
                "names-hidden",
                "The bundle names every team. Reveal the names in the settings first.",
            ));
        }
        let undecided = access.competition.tests_in_bundle(phase, edition);
        if !undecided.is_empty() {
            let names = access.competition.quoted_names(undecided);
            let message = format!("The bundle holds the gold of {names} too. Publish those results first.");
            return Err(Error::refused("gold-still-hidden", message));
        }
        let unshared = unshared_runs(db, access, phase, edition)?;
        let named = unshared
            .iter()
            .map(|run| format!("no. {} of {}", run.submission, run.team_name));
        let named = Vec::from_iter(named).join(", ");
        if !unshared.is_empty() && !release.without_unshared_runs {
            let message = format!("The bundle holds runs that their teams have not agreed to share: {named}. You can release it without them.");
            return Err(Error::refused("no-consent", message));
        }
        db.release_bundle(
            edition.id,
            &UnsharedRuns(unshared.iter().map(|run| run.submission).collect()),
        )?;
        let without = if unshared.is_empty() {
            String::new()
        } else {
            format!(", without {named}")
        };
        Ok((
            (),
            format!("{}, edition {number}{without}", access.name_of(phase)),
        ))
    })
}

/// The runs of an edition that lack a yes to a consent question.
pub(super) fn unshared_runs(
    db: &mut Db,
    access: &Access,
    phase: &Phase,
    edition: &Edition,
) -> Result<Vec<ScoredRun>> {
    let mut runs = db.edition_results(edition.id)?.runs;
    let sharing = consent::sharing(db, access, phase, &runs)?;
    runs.retain(|run| sharing[&run.submission] != Sharing::Agreed);
    Ok(runs)
}
