//! Leaderboards: live until a phase's results are published, frozen from then on.

use std::sync::Arc;

use indexmap::IndexSet;
use serde::Serialize;
use utoipa::ToSchema;

use super::analysing;
use super::standings::{Basis, Line, Shown};
use crate::domain::choice::choices;
use crate::domain::columns::{self, Column};
use crate::domain::disclosure::{Disclosed, IntervalView, MeasureView, Visibility};
use crate::domain::ids::{SubmissionId, TeamId};
use crate::domain::labels::{MAX_ACROSS, Selection};
use crate::domain::phase::{PhaseKind, PhaseState};
use crate::domain::ranking::{RankingRules, Standing};
use crate::domain::results::Results;
use crate::domain::timestamp::Timestamp;
use crate::scoring::MeasureInfo;
use crate::service::access::Access;
use crate::service::{Context, Error, PhasePath, Result};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::editions::Edition;
use crate::store::gold::Version;

#[derive(Debug, Serialize, ToSchema)]
pub struct Board {
    /// Empty in a blind phase.
    #[schema(value_type = Vec<Row>)]
    pub rows: Vec<Arc<Row>>,
    /// Whether the rows have their `ranks` and `groups`.
    pub analysis: Analysis,
    #[serde(flatten)]
    pub visibility: Visibility,
    pub rules: RankingRules,
    pub signature: Option<String>,
    /// The edition shown; null for a live board.
    pub edition: Option<Edition>,
    /// In a post-evaluation phase, the official results on the same gold.
    pub references: Vec<Reference>,
    /// The measures that the task's `mean` is made of.
    #[serde(skip)]
    averaged: Vec<String>,
}

choices! {
    Analysis {
        /// There are not two ranked teams to compare.
        Needless = "needless", "Not needed";
        Pending = "pending", "Being computed";
        Ready = "ready", "Ready";
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Reference {
    pub phase: String,
    pub title: String,
    #[schema(no_recursion)]
    pub board: Board,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Row {
    /// Null for baselines and late runs.
    pub rank: Option<u32>,
    /// Its name, or its alias while names are hidden.
    pub team: String,
    #[serde(skip)]
    pub(super) team_id: TeamId,
    /// The number that ranks the board. Null, as the rank then is, where it is undefined.
    #[schema(value_type = Option<f64>, required)]
    pub value: f64,
    pub interval: Option<IntervalView>,
    /// The best and the worst plausible rank.
    #[schema(value_type = Option<Vec<u32>>)]
    pub ranks: Option<[u32; 2]>,
    /// Teams that share a letter cannot be told apart. Only the first 50 have any.
    pub groups: Vec<String>,
    pub affiliation: String,
    /// The counted run's name.
    pub run: String,
    pub standing: Standing,
    /// How many of the team's runs are in play.
    pub runs: usize,
    pub received_at: Timestamp,
    pub own: bool,
    /// For the team itself and for organizers.
    pub submission: Option<SubmissionId>,
    /// Names the counted run in a comparison.
    pub counted: SubmissionId,
    #[schema(value_type = HashMap<String, MeasureView>)]
    pub measures: Arc<Disclosed>,
}

impl Row {
    /// An insider's row with a run's scores, and nothing yet about its team.
    pub(super) fn new(
        id: SubmissionId,
        team_id: TeamId,
        received_at: Timestamp,
        (value, interval, measures): Shown,
    ) -> Self {
        Self {
            rank: None,
            team: String::new(),
            team_id,
            value,
            interval,
            ranks: None,
            groups: Vec::new(),
            affiliation: String::new(),
            run: String::new(),
            standing: Standing::Regular,
            runs: 0,
            received_at,
            own: false,
            submission: Some(id),
            counted: id,
            measures,
        }
    }
}

impl Board {
    /// The name of the measure that ranks the board. Empty on a board without rows.
    pub fn measure_name(&self) -> &str {
        let primary = self.rows.first().and_then(|row| row.measures.keys().next());
        (self.rules.measure.as_ref().or(primary)).map_or("", String::as_str)
    }

    /// A row's scores in the measure that ranks the board.
    pub fn measure<'a>(&self, row: &'a Row) -> Option<&'a MeasureView> {
        row.measures.get(self.measure_name())
    }

    /// What the measure that ranks is. None on a board without rows.
    pub fn measure_info(&self) -> Option<MeasureInfo> {
        Some(self.measure(self.rows.first()?)?.info(self.measure_name()))
    }

    /// The columns of scores, the one that ranks first. None on a board without rows.
    pub fn columns(&self) -> Vec<Column> {
        let Some(Row { measures, .. }) = self.rows.first().map(Arc::as_ref) else {
            return Vec::new();
        };
        let mut all = columns::columns(measures, self.measure_name(), self.rules.rank_by);
        columns::trim_subtasks(&mut all, measures, &self.averaged);
        all
    }

    /// The names of the task's other measures.
    pub fn other_measures(&self) -> Vec<&String> {
        let names = self.rows.iter().take(1).flat_map(|row| row.measures.keys());
        names.filter(|name| *name != self.measure_name()).collect()
    }

    /// The name of the measure that has the scores per label.
    pub fn labelled_measure(&self) -> &str {
        let first = self.rows.first();
        first.map_or("", |row| {
            columns::labelled_measure(&row.measures, self.measure_name())
        })
    }

    /// That measure's labels. Where a task takes any label, rows can differ in them.
    pub fn labels(&self) -> IndexSet<&String> {
        let name = self.labelled_measure();
        let measures = self.rows.iter().filter_map(|row| row.measures.get(name));
        measures.flat_map(|measure| measure.label_names()).collect()
    }

    /// Those of them that a page has room for.
    pub fn main_labels(&self) -> Selection<&String> {
        let first = (self.rows.first()).and_then(|row| row.measures.get(self.labelled_measure()));
        Selection::new(self.labels(), MAX_ACROSS, |label| first?.gold_items(label))
    }
}

/// The phase's board, or with `edition` an earlier published one.
pub fn show(cx: &Context, path: &PhasePath, edition: Option<i32>) -> Result<Board> {
    let mut unanalysed = Vec::new();
    let board = cx.visit(&path.competition, |db, access| {
        let mut board_of = |phase: &Phase, edition: Option<&Edition>| -> Result<Board> {
            let board = board(db, cx, access, phase, edition)?;
            if board.analysis == Analysis::Pending && !analysing::has_job(db, phase.id)? {
                unanalysed.push((access.competition.id, phase.id));
            }
            Ok(board)
        };
        let phase = access.phase(path)?;
        let edition = match edition {
            Some(number) => Some(published_edition(phase, number)?),
            None => phase.published(),
        };
        let mut board = board_of(phase, edition)?;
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
                    board: board_of(other, Some(edition))?,
                });
            }
        }
        Ok(board)
    })?;
    // Scoring queues its own analysis. This catches every other change, such as a withdrawal.
    for (competition, phase) in unanalysed {
        if let Err(error) = cx.write(|db| Ok(analysing::queue(db, competition, phase, cx.now)?)) {
            tracing::warn!("cannot queue a board's analysis: {error:#}");
        }
    }
    Ok(board)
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
    visibility: Visibility,
) -> Result<Results> {
    let runs = db.scored_runs(access.competition.id, phase.id, version.id)?;
    Ok(Results::new(
        version.material.signature.clone(),
        phase.settings.ranking(),
        runs,
        visibility,
    ))
}

pub(super) fn is_withheld(access: &Access, phase: &Phase, visibility: Visibility) -> bool {
    visibility.is_blind() || (!access.organizer && access.state(phase) == PhaseState::Upcoming)
}

/// The board of an edition, or else the live one.
pub(in crate::service) fn board(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    phase: &Phase,
    edition: Option<&Edition>,
) -> Result<Board> {
    let visibility = access.visibility_on(phase, edition);
    let mut board = Board {
        rows: Vec::new(),
        analysis: Analysis::Needless,
        visibility,
        rules: phase.settings.ranking(),
        signature: None,
        edition: edition.cloned(),
        references: Vec::new(),
        averaged: (access.shown_version(phase))
            .and_then(|it| it.material.settings.option("rank_by").cloned())
            .and_then(|names| serde_json::from_value(names).ok())
            .unwrap_or_default(),
    };
    let shows = !is_withheld(access, phase, visibility);
    let live = access.competition.active_version(phase).filter(|_| shows);
    let Some(basis) = edition.map(Basis::Frozen).or(live.map(Basis::Live)) else {
        return Ok(board);
    };
    let standings = cx
        .app
        .boards
        .get(db, (&access.competition, phase), basis, visibility)?;
    let row = |line: &Line| match access.is_own(line.team) {
        true => Arc::new(Row {
            own: true,
            ..Row::clone(&line.for_insiders)
        }),
        false if access.organizer => Arc::clone(&line.for_insiders),
        false => Arc::clone(&line.for_others),
    };
    board.rows = standings.lines.iter().map(row).collect();
    board.analysis = match (&standings.subject, standings.analysed) {
        (None, _) => Analysis::Needless,
        (_, false) => Analysis::Pending,
        (_, true) => Analysis::Ready,
    };
    (board.rules, board.signature) = (standings.rules.clone(), Some(standings.signature.clone()));
    Ok(board)
}
