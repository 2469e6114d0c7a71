//! Looking into scores: errors, comparisons, and what organizers need for their overview paper.

pub mod audit;
pub mod comparison;
pub mod copies;
pub mod ensemble;
pub mod errors;
pub mod pack;

use std::io;
use std::sync::Arc;

use super::access::Access;
use super::lru::{Loaded, json_bytes};
use super::reading::errands::{Detail, Items, ListErrors, Listed};
use super::reading::{Errand, Lane, Reading, Unread};
use super::{Context, Error, Result};
use crate::domain::disclosure::Visibility;
use crate::domain::ids::{SubmissionId, TeamId, VersionId};
use crate::domain::split::Documents;
use crate::scoring::{Comparison, MeasureInfo, Outcomes};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::gold::Version;
use crate::store::submissions::Submission;

/// Results that people page through. Neither runs nor gold versions change, so none goes stale.
pub(super) struct Insights {
    outcomes: Loaded<(SubmissionId, VersionId, String, Visibility, Detail), Listed>,
    comparisons: Loaded<comparison::Key, Comparison>,
}

impl Default for Insights {
    fn default() -> Self {
        Self {
            outcomes: Loaded::of_bytes(128_000_000),
            comparisons: Loaded::of_bytes(16_000_000),
        }
    }
}

/// One viewer's angle on one phase's gold. It outlives the transaction that it was found in.
pub struct Vantage {
    cx: Context,
    pub(super) version: Version,
    pub visibility: Visibility,
    pub(super) documents: Documents,
    /// The viewer's own, in whose turn runs are read.
    team: Option<TeamId>,
}

impl Vantage {
    /// On the gold of the phase's board.
    fn new(cx: &Context, access: &Access, phase: &Phase) -> Result<Self> {
        Self::on(cx, access, phase, access.shown_version(phase))
    }

    fn on(cx: &Context, access: &Access, phase: &Phase, version: Option<&Version>) -> Result<Self> {
        let visibility = access.visibility(phase);
        if visibility.is_blind() {
            return Err(Error::forbidden(
                "This phase’s scores are withheld until its results are published.",
            ));
        }
        let version = version.filter(|version| version.material.has_gold());
        Ok(Self {
            cx: cx.clone(),
            version: version.ok_or_else(nothing_scored)?.clone(),
            documents: access.competition.documents_through(phase, visibility),
            team: access.team_id(),
            visibility,
        })
    }

    /// The primary one first.
    pub fn measures(&self) -> &[String] {
        &self.version.material.summary.measures
    }

    /// Those, with their descriptions.
    pub fn described_measures(&self) -> Vec<(String, MeasureInfo)> {
        let settings = &self.version.material.settings;
        self.measures()
            .iter()
            .map(|name| (name.clone(), settings.describe(name)))
            .collect()
    }

    /// `wanted`, if the task has it. With none wanted, the one that ranks.
    fn measure(&self, wanted: &str, ranking: Option<&str>) -> Result<String> {
        let primary = self.measures().first().map(String::as_str);
        let name = Some(wanted)
            .filter(|it| !it.is_empty())
            .or(ranking)
            .or(primary);
        let found = self
            .measures()
            .iter()
            .find(|known| Some(known.as_str()) == name);
        let choose = || format!("Choose a measure from: {}", self.measures().join(", "));
        found
            .cloned()
            .ok_or_else(|| Error::invalid("measure", choose()))
    }

    fn reading(&self, runs: &[Submission], lane: Lane<'static>) -> Result<Reading<'_>> {
        let runs = runs.iter().map(|run| self.cx.app.run_file(run));
        Ok(Reading {
            version: Some(&self.version),
            runs: runs.collect::<Result<_>>()?,
            lane,
            ..self.cx.reading(self.team)
        })
    }

    /// Has a reader work on these runs, in the viewer's turn.
    fn read<E: Errand>(&self, runs: &[Submission], errand: &E) -> Result<E::Output> {
        let _asked = self.cx.admit_analysis()?;
        Ok(self
            .cx
            .app
            .read_runs(self.reading(runs, Lane::Either)?, errand)?)
    }

    fn items(&self, measure: &str) -> Items {
        Items {
            measure: measure.to_owned(),
            visibility: self.visibility,
            documents: self.documents.clone(),
        }
    }

    fn outcomes(&self, run: &Submission, measure: &str, detail: Detail) -> Result<Arc<Listed>> {
        let lane = match detail {
            Detail::Whole => Lane::Either,
            Detail::Glance => Lane::Quick,
        };
        // Before the wait for another request that is loading the same.
        let _asked = self.cx.admit_analysis()?;
        let key = (
            run.id,
            self.version.id,
            measure.to_owned(),
            self.visibility,
            detail,
        );
        let read = || {
            let reading = self.reading(std::slice::from_ref(run), lane)?;
            match self
                .cx
                .app
                .read_runs(reading, &ListErrors(self.items(measure), detail))
            {
                Err(limit @ Unread::OverLimit(_)) => Ok(Listed::Refused(limit.to_string())),
                listed => Ok(listed?),
            }
        };
        let weigh = |listed: &Listed| {
            listed
                .outcomes()
                .map_or_else(|| json_bytes(listed), Outcomes::bytes)
        };
        self.cx.app.insights.outcomes.get_or_load(key, read, weigh)
    }

    /// Gives the released text of a document that an outcome names.
    pub fn texts(&self) -> Result<impl Fn(&str) -> io::Result<Option<String>> + use<>> {
        let task = self.cx.app.task(&self.version)?;
        Ok(move |document: &str| task.text(document))
    }
}

fn nothing_scored() -> Error {
    Error::refused("nothing-scored", "This phase has no scored runs yet.")
}

/// The runs of a board's ranked lines, from the top, for organizers.
fn leading_runs(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    phase: &Phase,
    most: usize,
) -> Result<Vec<Submission>> {
    let board = super::results::boards::board(db, cx, access, phase, phase.published())?;
    let ranked = board
        .rows
        .iter()
        .filter(|row| row.rank.is_some())
        .take(most);
    let runs = ranked.filter_map(|row| db.submission(row.counted).transpose());
    Ok(runs.collect::<anyhow::Result<_>>()?)
}

/// Notes in the audit log that an organizer is about to see something that shows the gold.
fn note_access(cx: &Context, path: &super::PhasePath, action: &str) -> Result<()> {
    cx.manage(&path.competition, action, |_, access| {
        Ok(((), access.name_of(access.phase(path)?)))
    })
}
