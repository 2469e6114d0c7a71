//! What organizers see of gold sets. Whatever shows hidden content goes into the audit log.

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::VersionPath;
use crate::domain::disclosure::Visibility;
use crate::domain::ids::SubmissionId;
use crate::domain::ranking::Standing;
use crate::domain::results::Results;
use crate::domain::revision::Revision;
use crate::domain::split::is_private;
use crate::domain::timestamp::Timestamp;
use crate::programs::Trial;
use crate::scoring::{FileRole, ReferenceClaims, Settings, Summary};
use crate::service::access::Access;
use crate::service::jobs::JobView;
use crate::service::judging::{self, JudgeView, completing};
use crate::service::results::boards::live_results;
use crate::service::{App, Context, Download, Error, Result};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::files::StoredFile;
pub use crate::store::gold::VersionState;
use crate::store::gold::{GoldSet, Version};

/// A change list is cut to this many items.
const MAX_CHANGES: usize = 1000;
const MAX_REFERENCES: usize = 200;

#[derive(Debug, Serialize, ToSchema)]
pub struct GoldSetView {
    pub slug: String,
    pub revision: Revision,
    /// The names of the phases that use it.
    pub phases: Vec<String>,
    pub versions: Vec<VersionView>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct VersionView {
    pub number: i32,
    pub state: VersionState,
    /// As in `task.toml`.
    #[schema(value_type = Object)]
    pub settings: Settings,
    pub signature: String,
    /// The primary one first.
    pub measures: Vec<String>,
    /// Null unless models score the task.
    pub judged: Option<JudgedView>,
    pub files: Vec<TaskFile>,
    /// Null for a version that has no gold yet.
    pub commitment: Option<String>,
    pub reason: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct JudgedView {
    pub judges: Vec<JudgeView>,
    /// An estimate.
    pub calls_per_run: Option<u64>,
    /// The calls that it takes to extract the claims that the gold lacks.
    pub calls_to_complete: u64,
    /// Nothing goes to a judge until an organizer says so.
    pub held: bool,
}

/// What a draft still waits for.
pub struct Remaining {
    pub runs: i64,
    /// The job that completes its gold.
    pub job: Option<JobView>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TaskFile {
    #[schema(value_type = String)]
    pub role: FileRole,
    pub hidden: bool,
    /// Made from the gold, since the organizers gave none.
    pub derived: bool,
    /// The files in it that the task does not read, and that participants' copy lacks.
    pub released_without: Vec<String>,
    #[serde(flatten)]
    pub file: StoredFile,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Review {
    #[serde(flatten)]
    pub version: VersionView,
    /// Of its gold set.
    pub revision: Revision,
    /// It would replace gold that runs are scored against, and so needs a reason.
    pub corrects: bool,
    /// How its program did on a sample run.
    pub trial: Option<Trial>,
    /// Runs that have no score under it yet.
    pub runs_to_rescore: i64,
    /// Counts of documents and gold items, and the problems of the task's own files.
    #[schema(value_type = Object)]
    pub summary: Summary,
    /// Of the first 200 references: `example`, `section` and `claims`.
    #[schema(value_type = Vec<Object>)]
    pub reference_claims: Vec<ReferenceClaims>,
    pub splits: Vec<Split>,
    pub changes: Vec<Changes>,
    /// Filled once `runs_to_rescore` is 0.
    pub moves: Vec<BoardMoves>,
    pub unscorable: Vec<UnscorableRun>,
}

/// A run that was valid when it was sent, and is not under a version's released files.
#[derive(Debug, Serialize, ToSchema)]
pub struct UnscorableRun {
    pub submission: SubmissionId,
    pub name: String,
    pub team: String,
    pub phase: String,
    pub reason: String,
}

pub(in crate::service) fn unscorable_runs(
    db: &mut Db,
    access: &Access,
    version: &Version,
) -> Result<Vec<UnscorableRun>> {
    let runs = db.unscorable_runs(version.id)?.into_iter();
    runs.map(|(run, team, reason)| {
        Ok(UnscorableRun {
            submission: run.id,
            phase: access.name_of(access.phase_by_id(run.phase_id)?),
            name: run.name,
            team: team.name,
            reason,
        })
    })
    .collect()
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Split {
    pub phase: String,
    pub public_documents: usize,
    pub private_documents: usize,
}

/// One kind of difference from the version in use.
#[derive(Debug, Serialize, ToSchema)]
pub struct Changes {
    pub kind: &'static str,
    pub count: usize,
    /// The first 1,000.
    pub items: Vec<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct BoardMoves {
    pub phase: String,
    pub decimals: u8,
    pub teams: Vec<Move>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Move {
    pub team: String,
    /// Baselines and late runs have lines of their own.
    pub standing: Standing,
    pub before: Option<Position>,
    pub after: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Position {
    /// Null for baselines and late runs.
    pub rank: Option<u32>,
    pub value: f64,
}

impl Move {
    pub fn summary(&self) -> String {
        let ranks = [self.before, self.after].map(|position| position?.rank);
        match ranks {
            [Some(before), Some(after)] if after < before => {
                return format!("Up {}", before - after);
            }
            [Some(before), Some(after)] if after > before => {
                return format!("Down {}", after - before);
            }
            _ => {}
        }
        match (self.before, self.after) {
            (Some(before), Some(after)) if before == after => "None".to_owned(),
            (Some(_), Some(_)) => "Score only".to_owned(),
            (None, _) => "Enters the board".to_owned(),
            (_, None) => "Leaves the board".to_owned(),
        }
    }
}

impl VersionView {
    pub fn held(&self) -> Option<&JudgedView> {
        self.judged.as_ref().filter(|judged| judged.held)
    }
}

impl GoldSetView {
    pub fn draft(&self) -> Option<&VersionView> {
        self.versions
            .last()
            .filter(|version| version.state < VersionState::Active)
    }

    pub fn active(&self) -> Option<&VersionView> {
        self.versions
            .iter()
            .find(|version| version.state == VersionState::Active)
    }
}

pub fn list(cx: &Context, competition: &str) -> Result<Vec<GoldSetView>> {
    cx.inspect(competition, |_, access| {
        let views = access.competition.gold_sets.iter().map(|set| GoldSetView {
            slug: set.slug.clone(),
            revision: Revision::of(&super::state(Some(set))),
            phases: phases_of(access, set)
                .map(|phase| access.name_of(phase))
                .collect(),
            versions: set
                .versions
                .iter()
                .map(|version| version_view(&cx.app, version))
                .collect(),
        });
        Ok(views.collect())
    })
}

fn phases_of<'a>(access: &'a Access, set: &'a GoldSet) -> impl Iterator<Item = &'a Phase> {
    access
        .competition
        .phases()
        .map(|(_, phase)| phase)
        .filter(|phase| phase.settings.task == set.slug)
}

fn version_view(app: &App, version: &Version) -> VersionView {
    let material = &version.material;
    let files = material.files.iter().map(|(&role, file)| TaskFile {
        role,
        hidden: role.is_hidden(),
        derived: material.derived.contains(&role),
        released_without: material
            .copies
            .get(&role)
            .map(|copy| copy.without.clone())
            .unwrap_or_default(),
        file: file.clone(),
    });
    VersionView {
        number: version.number,
        state: version.state,
        settings: material.settings.clone(),
        signature: material.signature.clone(),
        measures: material.summary.measures.clone(),
        judged: material.judged.as_ref().map(|judged| JudgedView {
            judges: judging::used_by(app, &material.settings),
            calls_per_run: judged.calls_per_run,
            calls_to_complete: judged.calls_to_complete,
            held: judged.held,
        }),
        files: files.collect(),
        commitment: material.commitment(),
        reason: version.reason.clone(),
        created_at: version.created_at,
    }
}

/// It shows nothing hidden, so it can be polled.
pub fn remaining(cx: &Context, path: &VersionPath) -> Result<Remaining> {
    cx.inspect(&path.competition, |db, access| {
        let (set, version) = path.find(access)?;
        Ok(Remaining {
            runs: db.unfinished_evaluations(version.id, &access.competition.phases_using(set))?,
            job: completing::job(db, version.id)?,
        })
    })
}

fn reference_claims(cx: &Context, version: &Version) -> Result<Vec<ReferenceClaims>> {
    let material = &version.material;
    let are_final = material
        .judged
        .as_ref()
        .is_some_and(|it| it.calls_to_complete == 0);
    let mut claims = match are_final && material.has_gold() {
        true => cx.app.task(version)?.reference_claims(),
        false => Vec::new(),
    };
    claims.truncate(MAX_REFERENCES);
    Ok(claims)
}

pub fn review(cx: &Context, path: &VersionPath) -> Result<Review> {
    cx.manage(&path.competition, "gold.view", |_, access| {
        path.find(access).map(|_| ((), path.to_string()))
    })?;
    cx.inspect(&path.competition, |db, access| {
        let (set, version) = path.find(access)?;
        let replaced = set
            .active()
            .filter(|active| version.state < VersionState::Active && active.material.has_gold());
        let runs_to_rescore =
            db.unfinished_evaluations(version.id, &access.competition.phases_using(set))?;
        let mut moves = Vec::new();
        if let Some(old) = replaced.filter(|_| runs_to_rescore == 0 && !version.material.is_held())
        {
            for phase in phases_of(access, set) {
                moves.push(board_moves(db, access, phase, old, version)?);
            }
            moves.retain(|board| !board.teams.is_empty());
        }
        Ok(Review {
            version: version_view(&cx.app, version),
            reference_claims: reference_claims(cx, version)?,
            corrects: replaced.is_some(),
            trial: version.material.trial.clone(),
            revision: Revision::of(&super::state(Some(set))),
            unscorable: unscorable_runs(db, access, version)?,
            runs_to_rescore,
            summary: version.material.summary.clone(),
            splits: splits(cx, access, set, version)?,
            changes: replaced.map_or(Ok(Vec::new()), |old| changes(cx, old, version))?,
            moves,
        })
    })
}

fn splits(cx: &Context, access: &Access, set: &GoldSet, version: &Version) -> Result<Vec<Split>> {
    let split = phases_of(access, set).filter(|phase| {
        phase.settings.private_percent > 0
            && version.material.has_gold()
            && version.material.unreadable.is_none()
            && version.material.summary.scored_documents.is_some()
    });
    let count = |phase: &Phase| {
        let task = cx.app.task(version)?;
        let private =
            |document: &&str| is_private(&set.split_seed, document, phase.settings.private_percent);
        let private_documents = task.scored_documents().filter(private).count();
        let public_documents = task.scored_documents().count() - private_documents;
        Ok(Split {
            phase: access.name_of(phase),
            public_documents,
            private_documents,
        })
    };
    split.map(count).collect()
}

fn changes(cx: &Context, old: &Version, new: &Version) -> Result<Vec<Changes>> {
    let task = cx.app.task(new)?;
    let gold = cx
        .app
        .readable_task(old)?
        .map(|old| task.changes_from(&old))
        .unwrap_or_default();
    let sha256 = |version: &Version, role| {
        version
            .material
            .files
            .get(role)
            .map(|file| file.sha256.clone())
    };
    let released = FileRole::ALL
        .iter()
        .filter(|role| !role.is_hidden() && sha256(old, role) != sha256(new, role));
    let (was, is) = (&old.material.signature, &new.material.signature);
    let lists = [
        ("Gold items added", gold.added),
        ("Gold items removed", gold.removed),
        ("Documents now scored", gold.documents_added),
        ("Documents no longer scored", gold.documents_removed),
        (
            "Released files changed",
            released.map(|role| role.as_str().to_owned()).collect(),
        ),
        (
            "Settings changed",
            (was != is)
                .then(|| format!("{was} becomes {is}"))
                .into_iter()
                .collect(),
        ),
    ];
    let cut = |(kind, items): (_, Vec<String>)| Changes {
        kind,
        count: items.len(),
        items: items.into_iter().take(MAX_CHANGES).collect(),
    };
    Ok(lists
        .into_iter()
        .map(cut)
        .filter(|changes| changes.count > 0)
        .collect())
}

fn board_moves(
    db: &mut Db,
    access: &Access,
    phase: &Phase,
    old: &Version,
    new: &Version,
) -> Result<BoardMoves> {
    let visibility = Visibility::organizer(phase.settings.decimals);
    // A team has one line for each standing, and one for each of its baselines.
    let positions = |results: Results| -> IndexMap<_, (String, Position)> {
        let lines = results.lines().into_iter().filter_map(|(rank, run)| {
            let position = Position {
                rank,
                value: results.rules.value(&run.scores, visibility)?,
            };
            let (alone, name) = match run.standing {
                Standing::Baseline => (
                    Some(run.submission),
                    format!("{} · {}", run.team_name, run.name),
                ),
                _ => (None, run.team_name.clone()),
            };
            Some(((run.team, run.standing, alone), (name, position)))
        });
        lines.collect()
    };
    let mut before = positions(live_results(db, access, phase, old, visibility)?);
    let after = positions(live_results(db, access, phase, new, visibility)?);
    let mut teams = Vec::new();
    for (line, (team, position)) in after {
        let before = before.shift_remove(&line).map(|it| it.1);
        teams.push(Move {
            team,
            standing: line.1,
            before,
            after: Some(position),
        });
    }
    teams.extend(before.into_iter().map(|(line, (team, position))| Move {
        team,
        standing: line.1,
        before: Some(position),
        after: None,
    }));
    Ok(BoardMoves {
        phase: access.name_of(phase),
        decimals: phase.settings.decimals,
        teams,
    })
}

pub fn download(cx: &Context, path: &VersionPath, role: &str) -> Result<Download> {
    let file = cx.manage(&path.competition, "gold.download", |_, access| {
        let files = &path.find(access)?.1.material.files;
        let file = role
            .parse()
            .ok()
            .and_then(|role: FileRole| files.get(&role))
            .ok_or(Error::NotFound("file"))?;
        Ok((file.clone(), format!("{path}: {role} {}", file.name)))
    })?;
    Download::stored(&cx.app, &file)
}
