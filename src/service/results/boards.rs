//! Leaderboards: live until a phase's results are published, frozen from then on.

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::disclosure::{Disclosed, Lens, MeasureView, disclose};
use crate::domain::ids::{SubmissionId, TeamId};
use crate::domain::moment::Moment;
use crate::domain::phase::{PhaseKind, PhaseState};
use crate::domain::ranking::{RankingRules, Standing};
use crate::domain::results::Results;
use crate::service::access::Access;
use crate::service::{Context, Error, PhasePath, Result};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::editions::Edition;
use crate::store::gold::Version;

#[derive(Debug, Serialize, ToSchema)]
pub struct Board {
    /// Empty in a blind phase.
    pub rows: Vec<Row>,
    #[serde(flatten)]
    pub lens: Lens,
    pub rules: RankingRules,
    pub signature: Option<String>,
    /// The edition shown; null for a live board.
    pub edition: Option<Edition>,
    /// In a post-evaluation phase, the official results on the same gold.
    pub references: Vec<Reference>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Reference {
    pub phase: String,
    pub title: String,
    #[schema(no_recursion)]
    pub board: Board,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Row {
    /// Null for baselines and late runs.
    pub rank: Option<u32>,
    /// Its name, or its alias while names are hidden.
    pub team: String,
    /// The number that ranks the board.
    pub value: f64,
    pub affiliation: String,
    /// The counted run's name.
    pub run: String,
    pub standing: Standing,
    /// How many of the team's runs are in play.
    pub runs: usize,
    pub received_at: Moment,
    pub own: bool,
    /// For the team itself and for organizers.
    pub submission: Option<SubmissionId>,
    #[schema(value_type = HashMap<String, MeasureView>)]
    pub measures: Disclosed,
}

impl Board {
    /// A row's scores in the measure that ranks the board.
    pub fn measure<'a>(&self, row: &'a Row) -> Option<&'a MeasureView> {
        match &self.rules.measure {
            Some(name) => row.measures.get(name),
            None => row.measures.values().next(),
        }
    }
}

/// The phase's board, or with `edition` an earlier published one.
pub fn show(cx: &Context, path: &PhasePath, edition: Option<i32>) -> Result<Board> {
    cx.visit(&path.competition, |db, access| {
        let phase = access.phase(path)?;
        let edition = match edition {
            Some(number) => Some(published_edition(phase, number)?),
            None => phase.published(),
        };
        let mut board = match edition {
            Some(edition) => frozen(db, access, phase, edition)?,
            None => live(db, access, phase)?,
        };
        if phase.settings.kind == PhaseKind::PostEvaluation {
            let same_gold = access
                .track(&path.track)?
                .phases
                .iter()
                .filter(|other| other.settings.task == phase.settings.task);
            for (other, edition) in same_gold
                .filter(|other| other.id != phase.id)
                .filter_map(|other| Some((other, other.published()?)))
            {
                let (slug, title) = (other.settings.slug.clone(), other.settings.title.clone());
                board.references.push(Reference {
                    phase: slug,
                    title,
                    board: frozen(db, access, other, edition)?,
                });
            }
        }
        Ok(board)
    })
}

pub(super) fn published_edition(phase: &Phase, number: i32) -> Result<&Edition> {
    let mut published = phase
        .editions
        .iter()
        .filter(|edition| edition.published_at.is_some());
    published
        .find(|edition| edition.number == number)
        .ok_or(Error::NotFound("edition"))
}

pub(in crate::service) fn live_results(
    db: &mut Db,
    access: &Access,
    phase: &Phase,
    version: &Version,
    lens: Lens,
) -> Result<Results> {
    let runs = db.scored_runs(access.competition.id, phase.id, version.id)?;
    Ok(Results::new(
        version.material.signature.clone(),
        phase.settings.ranking(),
        runs,
        lens,
    ))
}

fn live(db: &mut Db, access: &Access, phase: &Phase) -> Result<Board> {
    let lens = access.lens(phase);
    let shows =
        !lens.is_blind() && (access.organizer || access.state(phase) != PhaseState::Upcoming);
    match access.competition.active_version(phase).filter(|_| shows) {
        Some(version) => Ok(board(
            access,
            &live_results(db, access, phase, version, lens)?,
            lens,
            None,
        )),
        None => Ok(Board {
            rows: Vec::new(),
            lens,
            rules: phase.settings.ranking(),
            signature: None,
            edition: None,
            references: Vec::new(),
        }),
    }
}

pub(super) fn frozen(
    db: &mut Db,
    access: &Access,
    phase: &Phase,
    edition: &Edition,
) -> Result<Board> {
    let results = db.edition_results(edition.id)?;
    Ok(board(
        access,
        &results,
        access.lens_on(phase, Some(edition)),
        Some(edition),
    ))
}

fn board(access: &Access, results: &Results, lens: Lens, edition: Option<&Edition>) -> Board {
    let mut in_play = HashMap::<TeamId, usize>::new();
    for run in results
        .runs
        .iter()
        .filter(|run| !run.withdrawn && run.standing.is_on_board())
    {
        *in_play.entry(run.team).or_default() += 1;
    }
    let rows = results.lines().into_iter().filter_map(|(rank, run)| {
        let own = access.is_own(run.team);
        let insider = own || access.organizer;
        // An affiliation or a run's name would give an anonymous team away.
        let named = insider || !access.competition.settings.aliases;
        let if_named = |text: &String| if named { text.clone() } else { String::new() };
        Some(Row {
            rank,
            team: if named {
                run.team_name.clone()
            } else {
                run.team_alias.clone()
            },
            value: results.rules.value(run, lens)?,
            affiliation: if_named(&run.affiliation),
            run: if_named(&run.name),
            standing: run.standing,
            runs: in_play.get(&run.team).copied().unwrap_or(0),
            received_at: run.received_at,
            own,
            submission: insider.then_some(run.submission),
            measures: disclose(&run.scores, lens)?,
        })
    });
    Board {
        rows: rows.collect(),
        lens,
        rules: results.rules.clone(),
        signature: Some(results.signature.clone()),
        edition: edition.cloned(),
        references: Vec::new(),
    }
}
