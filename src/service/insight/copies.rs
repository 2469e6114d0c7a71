//! Runs of different teams that are identical or nearly so.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use serde::Serialize;
use utoipa::ToSchema;

use crate::analysis::{Fingerprint, SimilarRuns, similar_runs};
use crate::domain::ids::{PhaseId, SubmissionId};
use crate::service::jobs::{self, Job, Work};
use crate::service::reading::errands::Sketch;
use crate::service::reading::{Reading, RunFile, Unread};
use crate::service::results::analysing::queue_once;
use crate::service::{App, Context, PhasePath, Result, clock};

/// The newest this many runs of a phase are held against each other.
pub const MAX_RUNS: i64 = 1000;
const MAX_PAIRS: usize = 200;
/// A job ends after this long, so that boards get their turn, and queues the rest.
const TURN: Duration = Duration::from_millis(500);

#[derive(Serialize, ToSchema)]
pub struct Copies {
    /// The 200 that are most alike.
    pub pairs: Vec<SimilarPair>,
    /// Runs that have not been looked at yet.
    pub waiting: usize,
}

#[derive(Serialize, ToSchema)]
pub struct SimilarPair {
    /// The earlier one first.
    #[schema(value_type = Vec<TeamRun>)]
    pub runs: [TeamRun; 2],
    /// Of the predictions that either makes, the share that both make.
    pub shared: f64,
    pub identical: bool,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct TeamRun {
    pub id: SubmissionId,
    pub name: String,
    pub team: String,
}

/// For organizers. With `only`, the pairs that this run is in.
pub fn list(cx: &Context, path: &PhasePath, only: Option<SubmissionId>) -> Result<Copies> {
    let (sketched, teams) = cx.inspect(&path.competition, |db, access| {
        let teams = db
            .teams(access.competition.id)?
            .into_iter()
            .map(|team| (team.id, team.name));
        Ok((
            db.fingerprints(access.phase(path)?.id, MAX_RUNS)?,
            teams.collect::<HashMap<_, _>>(),
        ))
    })?;
    let (mut prints, mut runs) = (Vec::new(), HashMap::new());
    for run in sketched.iter().rev() {
        if let Some(text) = &run.fingerprint {
            let print: Fingerprint =
                serde_json::from_str(text).context("unreadable fingerprint")?;
            prints.push((run.id.0, run.team.0, print));
            let team = teams.get(&run.team).cloned().unwrap_or_default();
            runs.insert(
                run.id.0,
                TeamRun {
                    id: run.id,
                    name: run.name.clone(),
                    team,
                },
            );
        }
    }
    let all: Vec<_> = prints
        .iter()
        .map(|(run, team, print)| (*run, *team, print))
        .collect();
    let similar = match only {
        None => cx.analysing(|| Ok(similar_runs(&all)))?,
        Some(id) => {
            let own = all.iter().filter(|run| run.0 == id.0);
            let pairs = own.flat_map(|own| all.iter().map(move |other| [*own, *other]));
            pairs.flat_map(|pair| similar_runs(&pair)).collect()
        }
    };
    let pair = |it: SimilarRuns| {
        let [a, b] = it.runs;
        Some(SimilarPair {
            runs: [runs.get(&a.min(b))?.clone(), runs.get(&a.max(b))?.clone()],
            shared: it.shared,
            identical: it.identical,
        })
    };
    Ok(Copies {
        pairs: similar
            .into_iter()
            .take(MAX_PAIRS)
            .filter_map(pair)
            .collect(),
        waiting: sketched.len() - prints.len(),
    })
}

/// Sketches runs that have no sketch yet.
pub fn run(app: &App, job: &Job, id: PhaseId) -> anyhow::Result<()> {
    let competition = job.competition_id.context("the job names no competition")?;
    let (competition, waiting) = app.store.read(|db| {
        anyhow::Ok((
            app.competition(db, competition)?,
            db.runs_without_fingerprint(id, 100)?,
        ))
    })?;
    let phase = competition.phases().find(|(_, phase)| phase.id == id);
    let version = phase.and_then(|(_, phase)| competition.active_version(phase));
    let Some(version) = version.filter(|it| it.material.has_gold() && !waiting.is_empty()) else {
        return jobs::complete(app, job);
    };
    let errand = Sketch {
        measure: phase.and_then(|(_, phase)| phase.settings.measure.clone()),
    };
    let (start, mut done) = (Instant::now(), Vec::new());
    for run in waiting.iter().take_while(|_| start.elapsed() < TURN) {
        let reading = Reading {
            version: Some(version),
            runs: vec![RunFile::new(&app.files.source(&run.file())?, run.parts)],
            ..Reading::default()
        };
        let print = match app.read_runs(reading, &errand) {
            // The dashboard already says why a gold cannot be read.
            Err(Unread::TaskRefused(_)) => return jobs::complete(app, job),
            // An empty one is like no other.
            Err(Unread::OverLimit(_)) => Fingerprint::default(),
            print => print.map_err(Unread::into_cause)?,
        };
        done.push((run.id, serde_json::to_string(&print)?));
    }
    jobs::complete_with(app, job, |db| {
        for (run, print) in &done {
            db.save_fingerprint(*run, print)?;
        }
        match db.runs_without_fingerprint(id, 1)?.is_empty() {
            true => Ok(()),
            false => queue_once(
                db,
                competition.id,
                &Work::Fingerprint { phase: id },
                clock(),
            ),
        }
    })
}
