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
use super::lru::Loaded;
use super::{Context, Error, Result};
use crate::domain::disclosure::{Visibility, disclose_outcomes};
use crate::domain::ids::{SubmissionId, VersionId};
use crate::scoring::{Comparison, MeasureInfo, Outcomes, ReadOptions, Source, Task};
use crate::store::Db;
use crate::store::competitions::Phase;
use crate::store::gold::Version;
use crate::store::submissions::Submission;

/// Results that people page through. Neither runs nor gold versions change, so none goes stale.
pub(super) struct Insights {
    outcomes: Loaded<(SubmissionId, VersionId, String, Visibility), Option<Outcomes>>,
    comparisons: Loaded<comparison::Key, Comparison>,
}

impl Default for Insights {
    fn default() -> Self {
        Self {
            outcomes: Loaded::new(8),
            comparisons: Loaded::new(256),
        }
    }
}

/// One viewer's angle on one phase's gold. It outlives the transaction that it was found in.
pub struct Vantage {
    cx: Context,
    pub(super) version: Version,
    pub visibility: Visibility,
    pub(super) takes_in: Box<dyn Fn(&str) -> bool + Sync>,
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
            takes_in: Box::new(access.competition.documents_through(phase, visibility)),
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

    fn task(&self) -> Result<Arc<Task>> {
        Ok(self.cx.app.task(&self.version)?)
    }

    fn open(&self, run: &Submission) -> Result<(Source, ReadOptions)> {
        let options = ReadOptions::new(self.cx.app.config.limits).parts(run.parts);
        Ok((self.cx.app.files.source(&run.file())?, options))
    }

    /// None where the visibility shows no items, or the measure has none.
    fn read_outcomes(&self, run: &Submission, measure: &str) -> Result<Option<Outcomes>> {
        let (source, options) = self.open(run)?;
        let outcomes = self.task()?.outcomes(&source, &options, measure)?;
        Ok(outcomes
            .and_then(|outcomes| disclose_outcomes(outcomes, self.visibility, &self.takes_in)))
    }

    fn outcomes(&self, run: &Submission, measure: &str) -> Result<Arc<Option<Outcomes>>> {
        let key = (run.id, self.version.id, measure.to_owned(), self.visibility);
        let read = || self.cx.analysing(|| self.read_outcomes(run, measure));
        self.cx.app.insights.outcomes.get_or_load(key, read)
    }

    /// Gives the released text of a document that an outcome names.
    pub fn texts(&self) -> Result<impl Fn(&str) -> io::Result<Option<String>> + use<>> {
        let task = self.task()?;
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
