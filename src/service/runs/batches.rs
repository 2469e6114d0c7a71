//! An archive of several runs, which fills several slots once its sender has seen the preview.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::upload::{Arrival, Validity, record, validate};
use super::{access_to_team, admission, storage};
use crate::domain::check::slug_from;
use crate::domain::ids::{BatchId, SubmissionId, TeamId};
use crate::domain::phase::PhaseState;
use crate::domain::quota::Allowance;
use crate::domain::timestamp::{MINUTE, Timestamp};
use crate::scoring::{ListedRuns, Problem, Source};
use crate::service::access::Access;
use crate::service::reading::errands::{ExtractRun, ListRuns};
use crate::service::reading::{Reading, RunFile, Unread};
use crate::service::throttle::CHECKS;
use crate::service::{Context, Error, PhasePath, Result};
use crate::store::Db;
use crate::store::batches::{Batch, BatchContents, BatchEntry};
use crate::store::competitions::Phase;
use crate::store::files::{Staged, StoredFile};
use crate::store::gold::Version;
use crate::store::submissions::Charge;

const MAX_RUNS: usize = 50;
const TIME_TO_CONFIRM: Duration = MINUTE.saturating_mul(30);

#[derive(Debug, Serialize, ToSchema)]
pub struct BatchView {
    pub id: BatchId,
    /// Where the archive was uploaded.
    #[serde(flatten)]
    pub path: PhasePath,
    pub archive: StoredFile,
    /// This, not the confirmation, decides whether the runs are on time.
    pub received_at: Timestamp,
    pub confirm_by: Timestamp,
    /// False once it has been confirmed or has expired.
    pub open: bool,
    pub entries: Vec<EntryView>,
    /// The team's quota in each phase that a run is for, by the phase's name.
    #[schema(value_type = HashMap<String, Allowance>)]
    pub allowances: indexmap::IndexMap<String, Allowance>,
    /// Says which files were not taken for runs.
    #[schema(value_type = Vec<super::views::ProblemSchema>)]
    pub left_out: Vec<Problem>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct EntryView {
    pub path: String,
    pub track: String,
    pub phase: String,
    #[serde(skip)]
    pub phase_name: String,
    #[serde(flatten)]
    pub verdict: Validity,
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Confirmation {
    /// The paths of the runs to submit; every valid one if left out.
    pub entries: Option<Vec<String>>,
}

/// Whether a file is an archive of several runs, or of one that is filed under another track.
pub fn needs_preview(cx: &Context, path: &PhasePath, file: &Staged) -> Result<bool> {
    let (team, is_read_here) = cx.visit(&path.competition, |_, access| {
        let task = access.competition.active_version(access.phase(path)?);
        let task = task.map(|it| &it.material.settings);
        let is_passed_on = task.is_some_and(|it| it.runs_program() || it.is_scored_elsewhere());
        Ok((access.team_id(), !is_passed_on))
    })?;
    // For a program or for people, all the files of an archive are one run.
    if !is_read_here {
        return Ok(false);
    }
    // Whatever is wrong with the file is told when it is validated.
    let listed = match list(cx, team, &file.source()) {
        Err(Unread::OverLimit(_)) => ListedRuns::default(),
        listed => listed?.unwrap_or_default(),
    };
    match listed.paths.as_slice() {
        [] => Ok(false),
        [only] => cx.visit(&path.competition, |_, access| {
            let here = access.phase(path)?;
            Ok(!phase_for(access, here, only).is_ok_and(|phase| phase.id == here.id))
        }),
        _ => Ok(true),
    }
}

fn reading<'a>(cx: &'a Context, team: Option<TeamId>, archive: &Source) -> Reading<'a> {
    Reading {
        runs: vec![RunFile::new(archive, false)],
        ..cx.reading(team)
    }
}

fn list(
    cx: &Context,
    team: Option<TeamId>,
    archive: &Source,
) -> Result<Result<ListedRuns, Problem>, Unread> {
    cx.app.read_runs(reading(cx, team, archive), &ListRuns)
}

/// Unpacks one run, which may have up to `bytes_left`.
fn extract(
    cx: &Context,
    team: Option<TeamId>,
    archive: &Source,
    entry: &str,
    bytes_left: u64,
) -> Result<Staged> {
    let unpacked = cx.app.files.shared_scratch_file()?;
    let errand = ExtractRun {
        entry: entry.to_owned(),
        to: (&unpacked).into(),
        bytes_left,
    };
    cx.app.read_runs(reading(cx, team, archive), &errand)??;
    Ok(cx.app.files.stage_from(entry, unpacked)?)
}

/// Validates every run in the archive. Nothing is submitted yet, and only the archive is kept.
pub fn preview(cx: &Context, path: &PhasePath, mut archive: Staged) -> Result<BatchId> {
    cx.act(&path.competition, |db, access| {
        let phase = access.phase(path)?;
        admission::require_entrant(access, phase)?;
        admission::require_open(access, phase, cx.now)?;
        storage::require_room(db, cx, access, &archive.file)?;
        CHECKS.spend(db, cx.signed_in()?.id, cx.now)
    })?;
    let Examined { entries, left_out } = examine(cx, path, &archive, admission::require_entrant)?;
    cx.app.files.secure(&mut archive)?;
    cx.act(&path.competition, |db, access| {
        storage::require_room(db, cx, access, &archive.file)?;
        let contents = BatchContents {
            archive: cx.app.files.keep(archive)?,
            entries,
            left_out,
        };
        Ok(db.insert_batch(
            access.own_team()?.id,
            access.phase(path)?.id,
            &contents,
            cx.now,
            cx.now.plus(TIME_TO_CONFIRM),
        )?)
    })
}

/// Validates every run in the archive for someone who cannot submit them now. It stores nothing.
pub fn check(cx: &Context, path: &PhasePath, archive: &Staged) -> Result<Vec<(String, Validity)>> {
    cx.write(|db| CHECKS.spend(db, cx.signed_in()?.id, cx.now))?;
    let entries = examine(cx, path, archive, |_, _| Ok(()))?
        .entries
        .into_iter();
    Ok(entries
        .map(|it| {
            (
                it.path,
                Validity {
                    valid: it.valid,
                    read_as: it.read_as,
                    problems: it.problems,
                },
            )
        })
        .collect())
}

struct Examined {
    entries: Vec<BatchEntry>,
    left_out: Vec<Problem>,
}

/// `admit` is asked of each phase that a run is for.
fn examine(
    cx: &Context,
    path: &PhasePath,
    archive: &Staged,
    admit: fn(&Access, &Phase) -> Result<()>,
) -> Result<Examined> {
    let team = cx.visit(&path.competition, |_, access| Ok(access.team_id()))?;
    let listed = list(cx, team, &archive.source())??;
    if !(1..=MAX_RUNS).contains(&listed.paths.len()) {
        let message = format!(
            "Send an archive of 1 to {MAX_RUNS} runs, or say that its files are parts of one run; this has {}",
            listed.paths.len()
        );
        return Err(Error::invalid("file", message));
    }
    let targets: Vec<(_, Version)> = cx.visit(&path.competition, |_, access| {
        let target = |entry: &String| {
            let phase = phase_for(access, access.phase(path)?, entry)?;
            admit(access, phase)?;
            access.require_released(phase)?;
            Ok((phase.id, admission::require_task(access, phase)?.clone()))
        };
        listed.paths.iter().map(target).collect()
    })?;
    // The limit is on the archive as a whole.
    let (mut entries, mut bytes_left) = (Vec::new(), cx.app.config.limits.unpacked_bytes);
    for (path, (phase, version)) in listed.paths.into_iter().zip(targets) {
        let run = extract(cx, team, &archive.source(), &path, bytes_left)?;
        bytes_left = bytes_left.saturating_sub(run.file.size);
        let Validity {
            valid,
            read_as,
            problems,
        } = validate(cx, team, &version, &run.source(), false)?;
        entries.push(BatchEntry {
            path,
            phase,
            file: run.file.clone(),
            valid,
            read_as,
            problems,
        });
    }
    Ok(Examined {
        entries,
        left_out: listed.left_out.into_iter().collect(),
    })
}

/// A run in a folder named after another track goes to that track's open phase.
fn phase_for<'a>(access: &'a Access, uploaded_to: &'a Phase, entry: &str) -> Result<&'a Phase> {
    let named = entry.split(['/', '\\']).rev().skip(1).find_map(|folder| {
        let folder = slug_from(folder);
        let mut tracks = access.competition.tracks.iter();
        tracks.find(|track| {
            !folder.is_empty()
                && (folder == track.settings.slug || folder == slug_from(&track.settings.title))
        })
    });
    let Some(track) = named else {
        return Ok(uploaded_to);
    };
    let open: Vec<&Phase> = track
        .phases
        .iter()
        .filter(|phase| access.state(phase) == PhaseState::Open)
        .collect();
    let twin = open
        .iter()
        .find(|phase| phase.settings.slug == uploaded_to.settings.slug);
    match (twin, open.as_slice()) {
        (Some(phase), _) | (None, [phase]) => Ok(phase),
        _ => {
            let title = &track.settings.title;
            let message = format!(
                "{entry} is meant for “{title}”, which has no open phase like this one. Upload it to that track by itself"
            );
            Err(Error::invalid("file", message))
        }
    }
}

fn find(db: &mut Db, cx: &Context, id: BatchId) -> Result<(Access, Batch)> {
    cx.signed_in()?;
    let batch = db.batch(id)?.ok_or(Error::NotFound("archive"))?;
    let access =
        access_to_team(db, cx, batch.team_id)?.filter(|access| access.is_own(batch.team_id));
    let access = access.ok_or(Error::NotFound("archive"))?;
    for phase in batch
        .contents
        .entries
        .iter()
        .map(|entry| entry.phase)
        .chain([batch.phase_id])
    {
        access.require_released(access.phase_by_id(phase)?)?;
    }
    Ok((access, batch))
}

pub fn show(cx: &Context, id: BatchId) -> Result<BatchView> {
    cx.read(|db| {
        let (access, batch) = find(db, cx, id)?;
        let mut allowances = indexmap::IndexMap::new();
        for entry in &batch.contents.entries {
            let phase = access.phase_by_id(entry.phase)?;
            let allowance = admission::allowance(db, &access, phase, batch.received_at, None)?;
            allowances.insert(access.name_of(phase), allowance);
        }
        let entries = batch.contents.entries.into_iter().map(|entry| {
            let phase = access.phase_by_id(entry.phase)?;
            let PhasePath {
                track, phase: slug, ..
            } = access.path_of(phase);
            let verdict = Validity {
                valid: entry.valid,
                read_as: entry.read_as,
                problems: entry.problems,
            };
            Ok(EntryView {
                path: entry.path,
                track,
                phase: slug,
                phase_name: access.name_of(phase),
                verdict,
            })
        });
        Ok(BatchView {
            id: batch.id,
            path: access.path_of(access.phase_by_id(batch.phase_id)?),
            archive: batch.contents.archive,
            received_at: batch.received_at,
            confirm_by: batch.expires_at,
            open: cx.now < batch.expires_at,
            allowances,
            left_out: batch.contents.left_out,
            entries: entries.collect::<Result<_>>()?,
        })
    })
}

impl Confirmation {
    /// Each with its position in the archive.
    fn chosen<'a>(&self, batch: &'a Batch) -> Result<Vec<(usize, &'a BatchEntry)>> {
        let wanted = |path: &String| self.entries.as_ref().is_none_or(|all| all.contains(path));
        let entries = batch.contents.entries.iter().enumerate();
        let chosen = Vec::from_iter(entries.filter(|(_, it)| it.valid && wanted(&it.path)));
        match chosen.is_empty()
            || (self.entries.as_ref()).is_some_and(|all| all.len() != chosen.len())
        {
            true => Err(Error::invalid(
                "entries",
                "Choose at least one run, and only valid ones",
            )),
            false => Ok(chosen),
        }
    }
}

/// Submits the chosen runs: all of them, or none if the quota has no room for all.
pub fn confirm(
    cx: &Context,
    id: BatchId,
    confirmation: &Confirmation,
) -> Result<Vec<SubmissionId>> {
    let _place = cx.admit_upload()?;
    let batch = cx.read(|db| Ok(find(db, cx, id)?.1))?;
    let mut runs = Vec::new();
    // A preview that is no longer open submits nothing new.
    for (_, entry) in (confirmation.chosen(&batch)?.iter()).filter(|_| cx.now < batch.expires_at) {
        // Ahead of the transaction that decides, so that little is unpacked in vain.
        cx.read(|db| {
            let access = find(db, cx, id)?.0;
            admission::admit(
                db,
                &access,
                access.phase_by_id(entry.phase)?,
                batch.received_at,
                None,
            )?;
            storage::require_room(db, cx, &access, &entry.file)
        })?;
        let archive = cx.app.files.source(&batch.contents.archive)?;
        let most = cx.app.config.limits.unpacked_bytes;
        runs.push(extract(
            cx,
            Some(batch.team_id),
            &archive,
            &entry.path,
            most,
        )?);
    }
    for run in &mut runs {
        cx.app.files.secure(run)?;
    }
    cx.write(|db| {
        let submitted = submit_chosen(db, cx, id, confirmation)?;
        for run in runs {
            cx.app.files.keep(run)?;
        }
        Ok(submitted)
    })
}

fn submit_chosen(
    db: &mut Db,
    cx: &Context,
    id: BatchId,
    confirmation: &Confirmation,
) -> Result<Vec<SubmissionId>> {
    let (access, batch) = find(db, cx, id)?;
    let mut submitted = Vec::new();
    for (position, entry) in confirmation.chosen(&batch)? {
        let verdict = Validity {
            valid: true,
            read_as: entry.read_as.clone(),
            problems: entry.problems.clone(),
        };
        let slot = Slot {
            key: format!("batch {id} {position}"),
            phase: access.phase_by_id(entry.phase)?,
            file: &entry.file,
            parts: false,
        };
        submitted.push(
                fill(db, cx, &access, &batch, slot, &verdict).map_err(|error| match error {
                    Error::Refused {
                        code: "quota-used", ..
                    }
                    | Error::Limited { .. }
                        if !submitted.is_empty() =>
                    {
                        Error::refused(
                            "quota-used",
                            format!(
                                "Your team has no run left for {}. Nothing was submitted: choose fewer runs.",
                                entry.path
                            ),
                        )
                    }
                    other => other,
                })?,
            );
    }
    use_up(db, &access, &batch)?;
    Ok(submitted)
}

/// Submits the whole archive as one run in parts.
pub fn confirm_as_parts(cx: &Context, id: BatchId) -> Result<SubmissionId> {
    let (batch, version) = cx.read(|db| {
        let (access, batch) = find(db, cx, id)?;
        let version =
            admission::require_task(&access, access.phase_by_id(batch.phase_id)?)?.clone();
        Ok((batch, version))
    })?;
    let file = &batch.contents.archive;
    let (_place, source) = (cx.admit_upload()?, cx.app.files.source(file)?);
    let verdict = validate(cx, Some(batch.team_id), &version, &source, true)?;
    cx.write(|db| {
        let (access, batch) = find(db, cx, id)?;
        let slot = Slot {
            key: format!("batch {id} parts"),
            phase: access.phase_by_id(batch.phase_id)?,
            file,
            parts: true,
        };
        let submitted = fill(db, cx, &access, &batch, slot, &verdict)?;
        use_up(db, &access, &batch)?;
        Ok(submitted)
    })
}

/// A preview is confirmed once. After the deadline that goes for all of the team's previews, or it
/// could go on choosing runs by the scores of earlier ones.
fn use_up(db: &mut Db, access: &Access, confirmed: &Batch) -> Result<()> {
    let closed = access.state(access.phase_by_id(confirmed.phase_id)?) != PhaseState::Open;
    for batch in db.open_batches(&[confirmed.phase_id], access.now)? {
        if batch.id == confirmed.id || (closed && batch.team_id == confirmed.team_id) {
            db.expire_batch(batch.id, batch.received_at)?;
        }
    }
    Ok(())
}

struct Slot<'a> {
    /// Makes a second confirmation of the same run harmless.
    key: String,
    phase: &'a Phase,
    file: &'a StoredFile,
    parts: bool,
}

fn fill(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    batch: &Batch,
    slot: Slot,
    verdict: &Validity,
) -> Result<SubmissionId> {
    access.require_real()?;
    let Batch {
        team_id: team,
        received_at,
        ..
    } = *batch;
    if let Some(earlier) = db.submission_by_request(team, &slot.key)? {
        return Ok(earlier);
    }
    if cx.now >= batch.expires_at {
        return Err(Error::refused(
            "preview-expired",
            "This preview has been used or has expired. Upload the archive again.",
        ));
    }
    admission::admit(db, access, slot.phase, received_at, None)?;
    let Slot {
        key,
        phase,
        file,
        parts,
    } = slot;
    storage::require_room(db, cx, access, file)?;
    let expiry = || storage::rejected_expiry(db, cx, access, team, file);
    let expires_at = (!verdict.valid).then(expiry).transpose()?;
    let arrival = Arrival {
        team,
        name: "",
        file,
        parts,
        received_at,
        verdict,
        charge: Charge::Quota,
        request_key: Some(&key),
        expires_at,
    };
    Ok(record(db, cx, access, phase, arrival)?.id)
}
