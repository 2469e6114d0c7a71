//! Finding a phase's rank ranges and groups, as a job.

use anyhow::{Context as _, Result};

use super::standings::{Basis, Standings};
use crate::analysis::Target;
use crate::domain::disclosure::Visibility;
use crate::domain::ids::{CompetitionId, PhaseId};
use crate::domain::ranking::RankingRules;
use crate::domain::split::Documents;
use crate::domain::timestamp::Timestamp;
use crate::domain::uncertainty::Uncertainty;
use crate::service::reading::errands::AnalyseBoard;
use crate::service::reading::{Reading, Unread};
use crate::service::{App, jobs};
use crate::store::Db;
use crate::store::competitions::{Competition, Phase};
use crate::store::jobs::{Job, JobState, NewJob, Priority, Queue, Work};

pub(super) fn has_job(db: &mut Db, phase: PhaseId) -> Result<bool> {
    Ok(!db
        .jobs_with(Queue::Analysis, &Work::Analyse { phase })?
        .is_empty())
}

/// Call this when a phase has new scores.
pub(in crate::service) fn queue(
    db: &mut Db,
    competition: CompetitionId,
    phase: PhaseId,
    now: Timestamp,
) -> Result<()> {
    queue_once(db, competition, &Work::Analyse { phase }, now)?;
    queue_once(db, competition, &Work::Fingerprint { phase }, now)
}

/// At most one such job waits. A running one may have looked too early.
pub(in crate::service) fn queue_once(
    db: &mut Db,
    competition: CompetitionId,
    work: &Work,
    now: Timestamp,
) -> Result<()> {
    let same = db.jobs_with(Queue::Analysis, work)?;
    if same.iter().any(|job| job.state != JobState::Running) {
        return Ok(());
    }
    let job = NewJob {
        work,
        queue: Queue::Analysis,
        priority: Priority::Bulk,
        competition: Some(competition),
        team: None,
    };
    db.enqueue(job, now)
}

pub(in crate::service) fn target(rules: &RankingRules) -> Target {
    Target {
        measure: rules.measure.clone(),
        statistic: rules.rank_by.into(),
    }
}

/// Every board of the phase that somebody can be shown. Visibilities that differ only in detail share
/// an analysis.
fn boards_of<'a>(competition: &'a Competition, phase: &'a Phase) -> Vec<(Basis<'a>, Visibility)> {
    let frozen = phase.editions.iter().map(|edition| {
        (
            Basis::Frozen(edition),
            Visibility::organizer(edition.decimals),
        )
    });
    let mut boards: Vec<_> = frozen.collect();
    if let Some(version) = competition
        .active_version(phase)
        .filter(|_| phase.published().is_none())
    {
        boards.push((
            Basis::Live(version),
            Visibility::organizer(phase.settings.decimals),
        ));
        let public = competition.participant_visibility(phase, None);
        if public.public_only && !public.is_blind() {
            boards.push((Basis::Live(version), public));
        }
    }
    boards
}

pub fn run(app: &App, job: &Job, id: PhaseId) -> Result<()> {
    let competition = job.competition_id.context("the job names no competition")?;
    let competition = app.store.read(|db| app.competition(db, competition))?;
    let Some((_, phase)) = competition.phases().find(|(_, phase)| phase.id == id) else {
        return jobs::complete(app, job);
    };
    let (mut current, mut new) = (Vec::new(), Vec::new());
    for (basis, visibility) in boards_of(&competition, phase) {
        let board = app
            .store
            .read(|db| app.boards.get(db, (&competition, phase), basis, visibility))?;
        if let Some(subject) = board.subject.clone().filter(|it| !current.contains(it)) {
            if !board.analysed {
                let documents = competition.documents_through(phase, visibility);
                new.push((subject.clone(), analyse(app, &board, documents)?));
            }
            current.push(subject);
        }
    }
    jobs::complete_with(app, job, |db| match new.is_empty() {
        true => Ok(()),
        false => db.replace_board_analyses(id, &current, &new),
    })
}

fn analyse(app: &App, board: &Standings, documents: Documents) -> Result<Uncertainty> {
    let ranked = board
        .lines
        .iter()
        .filter(|line| line.for_insiders.rank.is_some());
    let ids: Vec<_> = ranked.map(|line| line.submission).collect();
    let mut tallies = app.store.read(|db| db.tallies(&ids, board.version))?;
    let runs = ids.iter().map(|id| tallies.remove_entry(id));
    let errand = AnalyseBoard {
        runs: runs
            .collect::<Option<_>>()
            .context("a ranked run has no tallies")?,
        target: target(&board.rules),
        documents,
    };
    (app.read_runs(Reading::default(), &errand)).map_err(Unread::into_cause)
}
