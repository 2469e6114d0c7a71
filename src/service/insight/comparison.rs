//! Whether two runs of a phase differ.

use std::sync::Arc;

use anyhow::Context as _;
use serde::Serialize;
use utoipa::ToSchema;

use super::Vantage;
use super::errors::ItemOutcome;
use crate::analysis::{Disagreement, Target};
use crate::domain::disclosure::disclose_comparison;
use crate::domain::ids::{SubmissionId, VersionId};
use crate::domain::ranking::{RankingRules, Statistic};
use crate::scoring::Comparison;
use crate::service::access::Access;
use crate::service::capacity::AnalysisTurn;
use crate::service::lru::json_bytes;
use crate::service::reading::errands::{Compare, Detail, Listed};
use crate::service::results::boards::{self, Board, Row};
use crate::service::runs::views::{self, Filter};
use crate::service::{Context, Error, Paging, PhasePath, Result};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::submissions::{Charge, Submission};

/// How many of a board's lines, and of a team's runs, are offered to choose from.
const MAX_CHOICES: u32 = 100;

/// The runs, the gold, the figure, and whether only public documents count.
pub(super) type Key = ([SubmissionId; 2], VersionId, Target, bool);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NamedRun {
    pub id: SubmissionId,
    pub name: String,
}

pub struct Compared {
    pub runs: [NamedRun; 2],
    pub comparison: Comparison,
    pub vantage: Vantage,
    /// Items show a run's predictions, so they are only for those who may have both files.
    outcomes: Option<[Arc<Listed>; 2]>,
}

#[derive(Serialize, ToSchema)]
pub struct ComparisonBody {
    #[schema(value_type = Vec<NamedRun>)]
    pub runs: [NamedRun; 2],
    /// `measure`, `statistic`, `a`, `b`, `difference`, `interval`, `p_value`, and the same for `labels`.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    pub comparison: Comparison,
    /// B's errors that A does not make. Null unless the caller may see both runs' errors.
    pub only_a_right: Option<Vec<ItemOutcome>>,
    pub only_b_right: Option<Vec<ItemOutcome>>,
    /// The lists can be long, so few bodies are in memory at once.
    #[serde(skip)]
    _turn: AnalysisTurn,
}

impl Compared {
    pub fn disagreement(&self) -> Option<Disagreement<'_>> {
        let [a, b] = self.outcomes.as_ref()?;
        Some(Disagreement::new(a.outcomes()?, b.outcomes()?))
    }

    pub fn into_body(self) -> Result<ComparisonBody> {
        let turn = self.vantage.cx.turn_to_analyse()?;
        let only = |side: usize| {
            let errors = &self.disagreement()?.only[side];
            Some(errors.iter().map(|&it| ItemOutcome(it.clone())).collect())
        };
        Ok(ComparisonBody {
            _turn: turn,
            only_a_right: only(0),
            only_b_right: only(1),
            runs: self.runs,
            comparison: self.comparison,
        })
    }
}

fn named(row: &Row) -> NamedRun {
    let name = match row.run.as_str() {
        "" => row.team.clone(),
        run => format!("{} · {run}", row.team),
    };
    NamedRun {
        id: row.counted,
        name,
    }
}

/// The board's runs and then the caller's team's others, with the pair to start from.
pub fn choices(
    cx: &Context,
    path: &PhasePath,
) -> Result<(Vec<NamedRun>, Option<[SubmissionId; 2]>)> {
    cx.visit(&path.competition, |db, access| {
        let phase = access.phase(path)?;
        let board = boards::board(db, cx, access, phase, phase.published())?;
        let mut choices: Vec<_> = board
            .rows
            .iter()
            .take(MAX_CHOICES as usize)
            .map(|row| named(row))
            .collect();
        if let Some(team) = &access.team {
            let filter = Filter {
                phase: Some(path.clone()),
                team: Some(team.id),
            };
            let paging = Paging {
                page: 1,
                per_page: MAX_CHOICES,
            };
            for run in views::list(db, access, &filter, paging)?.items {
                if run.value.is_some() && choices.iter().all(|known| known.id != run.id) {
                    choices.push(NamedRun {
                        id: run.id,
                        name: format!("{} · {}", run.team, run.name),
                    });
                }
            }
        }
        let own = board.rows.iter().find(|row| row.own).map(|row| row.counted);
        let a = own.or(choices.first().map(|first| first.id));
        let b = choices
            .iter()
            .map(|choice| choice.id)
            .find(|&id| Some(id) != a);
        Ok((choices, a.zip(b).map(Into::into)))
    })
}

/// A run that the caller knows the score of, and whether they may have its file.
fn find(
    db: &mut Db,
    access: &Access,
    phase: &Phase,
    board: &Board,
    id: SubmissionId,
) -> Result<(NamedRun, Submission, bool)> {
    let missing = || Error::NotFound("scored run in this phase");
    let run = db
        .submission(id)?
        .filter(|run| run.phase_id == phase.id)
        .ok_or_else(missing)?;
    let is_insider = access.organizer
        || (access.is_own(run.team_id)
            && run.charge != Charge::Refunded
            && access.require_released(phase).is_ok());
    let named = match board.rows.iter().find(|row| row.counted == id) {
        Some(row) => named(row),
        None if is_insider => NamedRun {
            id,
            name: format!("{} · {}", access.any_team(db, run.team_id)?.name, run.name),
        },
        None => return Err(missing()),
    };
    Ok((named, run, is_insider))
}

/// The board's figure, or another measure's main one.
fn target(vantage: &Vantage, rules: &RankingRules, wanted: &str) -> Result<Target> {
    let [measure, ranking] =
        [wanted, ""].map(|name| vantage.measure(name, rules.measure.as_deref()));
    let measure = measure?;
    if vantage.version.material.is_total(Some(&measure)) {
        let message = format!(
            "The measure {measure} is known only for each run as a whole, so no test can compare runs by it."
        );
        return Err(Error::refused("no-documents", message));
    }
    let statistic = if ranking.is_ok_and(|it| it == measure) {
        rules.rank_by
    } else {
        Statistic::Value
    };
    Ok(Target {
        measure: Some(measure),
        statistic: statistic.into(),
    })
}

pub fn show(
    cx: &Context,
    path: &PhasePath,
    ids: [SubmissionId; 2],
    measure: &str,
) -> Result<Compared> {
    let (vantage, target, [a, b], is_organizer) = cx.visit(&path.competition, |db, access| {
        let phase = access.phase(path)?;
        let vantage = Vantage::new(cx, access, phase)?;
        let board = boards::board(db, cx, access, phase, phase.published())?;
        let [a, b] = ids.map(|id| find(db, access, phase, &board, id));
        let target = target(&vantage, &board.rules, measure)?;
        Ok((vantage, target, [a?, b?], access.organizer))
    })?;
    let key = (
        ids,
        vantage.version.id,
        target.clone(),
        vantage.visibility.public_only,
    );
    let compare = || {
        // A run can be compared with itself.
        let [a, b] = ids.map(|id| {
            let found = cx.read(|db| Ok(db.tallies(&[id], vantage.version.id)?.remove(&id)))?;
            found.ok_or(Error::NotFound("scored run in this phase"))
        });
        let errand = Compare {
            runs: [a?, b?],
            target,
            documents: vantage.documents.clone(),
        };
        vantage.read(&[], &errand)
    };
    let exact = (cx.app.insights.comparisons).get_or_load(key, compare, json_bytes)?;
    let comparison =
        disclose_comparison(&exact, vantage.visibility).context("the phase is blind")?;

    let mut outcomes = None;
    if vantage.visibility.is_full() && a.2 && b.2 && a.1.has_file(cx.now) && b.1.has_file(cx.now) {
        if is_organizer {
            cx.manage(&path.competition, "errors.view", |_, access| {
                let phase = access.name_of(access.phase(path)?);
                Ok((
                    (),
                    format!("Submissions {} and {} in {phase}", ids[0], ids[1]),
                ))
            })?;
        }
        let measure = &comparison.measure;
        outcomes = Some([
            vantage.outcomes(&a.1, measure, Detail::Whole)?,
            vantage.outcomes(&b.1, measure, Detail::Whole)?,
        ]);
    }
    Ok(Compared {
        runs: [a.0, b.0],
        comparison,
        vantage,
        outcomes,
    })
}
