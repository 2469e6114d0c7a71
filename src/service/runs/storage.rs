//! How much a team or an account keeps on the site, and what is given up to keep that bounded.
//!
//! A receipt always stays. So does the file of every run that counts, or ever showed a score.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::domain::ids::TeamId;
use crate::domain::revision::Revision;
use crate::domain::timestamp::{DAY, Timestamp};
use crate::scoring::human_bytes;
use crate::service::access::Access;
use crate::service::{Context, Error, Result};
use crate::store::Db;
use crate::store::batches::Batch;
use crate::store::files::StoredFile;
use crate::store::storage::KeptFile;
use crate::store::submissions::{Charge, Submission};

const REJECTED_KEPT_FOR: Duration = DAY.saturating_mul(14);
/// Rejected files can fill this part of a team's storage. Further ones are not kept at all.
const REJECTED_PART: u64 = 20;
/// A previewed archive counts until the sweep has removed it.
pub const PREVIEW_KEPT_FOR: Duration = DAY.saturating_mul(2);

/// The operator's limits, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub team: u64,
    pub account: u64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct StorageView {
    /// The limit for each team, in bytes.
    pub most_bytes: u64,
    /// Those that keep anything, the largest first.
    pub teams: Vec<TeamStorage>,
}

impl StorageView {
    pub fn bytes(&self) -> u64 {
        self.teams.iter().map(|team| team.bytes).sum()
    }
}

/// In bytes. Identical files count once.
#[derive(Debug, Serialize, ToSchema)]
pub struct TeamStorage {
    pub team_id: TeamId,
    pub team: String,
    pub bytes: u64,
    /// Archives that were previewed in the last two days.
    pub preview_bytes: u64,
    /// Rejected runs, and runs that were withdrawn unseen. Organizers can delete their files.
    pub spare_bytes: u64,
    pub spare_runs: usize,
    pub revision: Revision,
}

fn is_spare(file: &KeptFile) -> bool {
    !file.valid || file.charge == Charge::Refunded
}

/// Sizes by SHA-256.
type Sizes<'a> = HashMap<&'a str, u64>;

fn sizes<'a>(files: impl IntoIterator<Item = &'a KeptFile>, previews: &'a [Batch]) -> Sizes<'a> {
    let archives = previews.iter().map(|it| &it.contents.archive);
    let files = files.into_iter();
    (files.map(|it| (it.sha256.as_str(), it.size.unsigned_abs())))
        .chain(archives.map(|it| (it.sha256.as_str(), it.size)))
        .collect()
}

fn total(sizes: Sizes) -> u64 {
    sizes.values().sum()
}

fn fits(sizes: &Sizes, file: &StoredFile, most: u64) -> bool {
    sizes.contains_key(file.sha256.as_str()) || sizes.values().sum::<u64>() + file.size <= most
}

fn held(db: &mut Db, access: &Access, team: Option<TeamId>) -> Result<(Vec<KeptFile>, Vec<Batch>)> {
    let (phases, now) = (access.phase_ids(), access.now);
    Ok((
        db.kept_files(&phases, team, now)?,
        db.batches_since(&phases, team, now.minus(PREVIEW_KEPT_FOR))?,
    ))
}

/// For a file from the caller's team. Inside a write transaction the answer holds until the commit.
pub(super) fn require_room(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    file: &StoredFile,
) -> Result<()> {
    let (limits, team) = (cx.app.config.storage, access.own_team()?.id);
    let (of_team, previews) = held(db, access, Some(team))?;
    let of_account = db.files_sent_by(cx.signed_in()?.id, access.now)?;
    for (whose, kept, most, flag) in [
        ("Your team", sizes(&of_team, &previews), limits.team, "team"),
        (
            "Your account",
            sizes(&of_account, &[]),
            limits.account,
            "account",
        ),
    ] {
        if !fits(&kept, file, most) {
            let message = format!(
                "{whose} keeps {} on this site, and this file would take that past the limit of {}. \
                 It has cost no run. Compress it with gzip or zip, ask the organizers to free space, \
                 or have --max-{flag}-storage raised.",
                human_bytes(total(kept)),
                human_bytes(most)
            );
            return Err(Error::refused("storage-full", message));
        }
    }
    Ok(())
}

/// Until when a rejected file is kept. That is now, where the team has its share of them already.
pub(super) fn rejected_expiry(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    team: TeamId,
    file: &StoredFile,
) -> Result<Timestamp> {
    let kept = db.kept_files(&access.phase_ids(), Some(team), access.now)?;
    let rejected = sizes(kept.iter().filter(|it| !it.valid), &[]);
    let most = cx.app.config.storage.team / REJECTED_PART;
    Ok(match fits(&rejected, file, most) {
        true => cx.now.plus(REJECTED_KEPT_FOR),
        false => cx.now,
    })
}

pub(in crate::service) fn require_file(run: &Submission, now: Timestamp) -> Result<()> {
    let message = "This run’s file is no longer kept. Its receipt has the file’s SHA-256.";
    match run.has_file(now) {
        true => Ok(()),
        false => Err(Error::refused("file-deleted", message)),
    }
}

/// What deleting a team's spare files would take.
fn spare_state(files: &[KeptFile]) -> Value {
    let spare = files.iter().filter(|it| is_spare(it));
    json!({"runs_to_delete": Vec::from_iter(spare.map(|it| it.submission))})
}

pub fn show(cx: &Context, competition: &str) -> Result<StorageView> {
    cx.inspect(competition, |db, access| {
        let (files, previews) = held(db, access, None)?;
        let mut by_team = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for file in files {
            by_team.entry(file.team).or_default().0.push(file);
        }
        for preview in previews {
            by_team.entry(preview.team_id).or_default().1.push(preview);
        }
        let teams = db.teams(access.competition.id)?.into_iter();
        let mut teams = Vec::from_iter(teams.filter_map(|team| {
            let (files, previews) = by_team.get(&team.id)?;
            let bytes = total(sizes(files, previews));
            let needed = sizes(files.iter().filter(|it| !is_spare(it)), previews);
            Some(TeamStorage {
                team_id: team.id,
                team: team.name,
                bytes,
                preview_bytes: bytes - total(sizes(files, &[])),
                spare_bytes: bytes - total(needed),
                spare_runs: files.iter().filter(|it| is_spare(it)).count(),
                revision: Revision::of(&spare_state(files)),
            })
        }));
        teams.sort_by_key(|team| std::cmp::Reverse(team.bytes));
        Ok(StorageView {
            most_bytes: cx.app.config.storage.team,
            teams,
        })
    })
}

/// Gives up the files of a team's spare runs. The team has the room at once, and the disk after the sweep.
pub fn free(cx: &Context, competition: &str, team: TeamId) -> Result<()> {
    cx.manage(competition, "storage.free", |db, access| {
        let name = access.any_team(db, team)?.name;
        let mut files = db.kept_files(&access.phase_ids(), Some(team), access.now)?;
        cx.require_current(&spare_state(&files))?;
        files.retain(is_spare);
        for file in &files {
            db.expire_file(file.submission, cx.now)?;
        }
        let (runs, bytes) = (files.len(), human_bytes(total(sizes(&files, &[]))));
        Ok(((), format!("{name}: {bytes}. Runs: {runs}")))
    })
}
