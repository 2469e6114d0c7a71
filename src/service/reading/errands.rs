//! Everything that is done with an uploaded file, or with its tallies, whose size it decides.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::judges::judging_through;
use super::orders::{Errand, FileAt, Needs};
use super::reader::Desk;
use super::tasks::TaskFiles;
use crate::analysis::{
    Ensemble, Entry, ErrorSummary, Fingerprint, GoldAudit, Target, Threshold, analyse_board,
    compare, errors_table, with_intervals,
};
use crate::domain::disclosure::{Scores, Visibility, disclose_outcomes};
use crate::domain::ids::SubmissionId;
use crate::domain::split::Documents;
use crate::domain::uncertainty::{Firmness, Uncertainty};
use crate::programs::Output;
use crate::scoring::JudgeError;
use crate::scoring::judging::{Identity, TooManyUnresolved};
use crate::scoring::{
    Code, Comparison, FileRole, ListedRuns, Measures, Outcomes, Problem, ReadOptions, Released,
    Scoring, Source, Task, extract_run, human_bytes, list_runs, thousands,
};
use crate::store::evaluations::Scored;
use crate::store::tallies::StoredTallies;

/// The most that one run's items may take in the memory of the process that serves pages.
const MAX_LISTED_BYTES: usize = 64_000_000;

/// Gives how the run was read, and its problems.
#[derive(Serialize, Deserialize)]
pub struct Validate;

impl Errand for Validate {
    const NEEDS: Needs = Needs::Released;
    const RUNS_PROGRAMS: bool = true;
    type Output = (Option<String>, Vec<Problem>);

    fn run(self, desk: &Desk) -> Result<Self::Output> {
        let (run, options) = desk.run()?;
        let validation = desk.released()?.validate(&run, &options)?;
        Ok((validation.read_as, validation.problems))
    }
}

#[derive(Serialize, Deserialize)]
pub enum Ending {
    Unresolved(TooManyUnresolved),
    /// With the signature.
    Scored(String, Scored),
    Rejected,
    /// The reason can quote the gold.
    ProgramFailed(String),
}

/// Also gives what the task's programs said, if it has any.
#[derive(Serialize, Deserialize)]
pub struct Score {
    /// Where the phase has a private part.
    pub public: Option<Documents>,
    /// By the names that the task gives them.
    pub judges: BTreeMap<String, Identity>,
    pub accepts_unresolved: bool,
}

impl Errand for Score {
    const NEEDS: Needs = Needs::Gold;
    const RUNS_PROGRAMS: bool = true;
    type Output = (Ending, Option<Output>);

    fn run(self, desk: &Desk) -> Result<Self::Output> {
        let (run, options) = desk.run()?;
        let judging = judging_through(desk.line.clone(), self.judges)
            .accept_unresolved(self.accepts_unresolved);
        let task = desk.task()?.clone().judged_by(&judging)?;
        let (scoring, verdicts) = match task.judge(&run, &options) {
            Err(JudgeError::Unresolved(too_many)) => {
                return Ok((Ending::Unresolved(too_many), None));
            }
            judged => judged?,
        };
        let output = desk.runner.as_ref().map(|it| it.take_output());
        let report = match scoring {
            Scoring::Scored(report) => report,
            Scoring::Rejected(problems) => {
                let failure = problems
                    .into_iter()
                    .find(|it| it.code == Code::ProgramFailed.as_str());
                let ending =
                    failure.map_or(Ending::Rejected, |it| Ending::ProgramFailed(it.message));
                return Ok((ending, output));
            }
        };
        let public = (self.public).map(|it| with_intervals(report.tallies(), |id| it.has(id)));
        let scores = Scores::new(with_intervals(report.tallies(), |_| true), public);
        let signature = report.signature.clone();
        let scored = Scored::new(&scores, report.into_tallies(), verdicts.as_ref())?;
        Ok((Ending::Scored(signature, scored), output))
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListRuns;

impl Errand for ListRuns {
    const NEEDS: Needs = Needs::Nothing;
    type Output = Result<ListedRuns, Problem>;

    fn run(self, desk: &Desk) -> Result<Self::Output> {
        Ok(list_runs(&desk.run()?.0, &desk.limits)?)
    }
}

/// Copies one run out of an archive.
#[derive(Serialize, Deserialize)]
pub struct ExtractRun {
    pub entry: String,
    pub to: FileAt,
    /// What the archive's earlier runs have left of the limit on its unpacked size.
    pub bytes_left: u64,
}

impl Errand for ExtractRun {
    const NEEDS: Needs = Needs::Nothing;
    type Output = Result<(), Problem>;

    fn run(self, desk: &Desk) -> Result<Self::Output> {
        let (archive, mut limits) = (desk.run()?.0, desk.limits);
        limits.unpacked_bytes = self.bytes_left;
        write_to(&self.to, |out| {
            Ok(extract_run(&archive, &self.entry, out, &limits)?)
        })
    }
}

fn write_to<T>(file: &FileAt, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::new(
        File::options()
            .write(true)
            .truncate(true)
            .open(file.path())?,
    );
    let written = write(&mut out)?;
    out.flush()?;
    Ok(written)
}

/// Which items of a run somebody is shown.
#[derive(Serialize, Deserialize)]
pub struct Items {
    pub measure: String,
    pub visibility: Visibility,
    pub documents: Documents,
}

impl Items {
    /// None where the visibility shows no items, or the measure has none.
    fn of(&self, desk: &Desk, (run, options): (Source, ReadOptions)) -> Result<Option<Outcomes>> {
        let outcomes = desk.task()?.outcomes(&run, &options, &self.measure)?;
        let takes_in = |id: &str| self.documents.has(id);
        Ok(outcomes.and_then(|all| disclose_outcomes(all, self.visibility, takes_in)))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ListErrors(pub Items, pub Detail);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Detail {
    Whole,
    /// For a run's own page, which lists items only if they are structured answers. Sending the
    /// others across would take longer than scoring the run did.
    Glance,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Listed {
    NoItems,
    Items(Outcomes),
    Summary(ErrorSummary),
    /// Says which limit they are past.
    Refused(String),
}

impl Listed {
    pub fn outcomes(&self) -> Option<&Outcomes> {
        match self {
            Self::Items(outcomes) => Some(outcomes),
            _ => None,
        }
    }
}

impl Errand for ListErrors {
    const NEEDS: Needs = Needs::Gold;
    type Output = Listed;

    fn run(self, desk: &Desk) -> Result<Listed> {
        let has_answers = |all: &Outcomes| all.items.iter().any(|it| !it.differences.is_empty());
        Ok(match self.0.of(desk, desk.run()?)? {
            None => Listed::NoItems,
            Some(all) if self.1 == Detail::Glance && !has_answers(&all) => {
                Listed::Summary(ErrorSummary::new(&all))
            }
            Some(all) if all.bytes() > MAX_LISTED_BYTES => Listed::Refused(format!(
                "This run’s {} items take more than the limit of {} for a list on the site. They can be downloaded as CSV.",
                thousands(all.items.len() as u64),
                human_bytes(MAX_LISTED_BYTES as u64)
            )),
            Some(all) => Listed::Items(all),
        })
    }
}

/// As CSV. Gives false if there are no items.
#[derive(Serialize, Deserialize)]
pub struct WriteErrors(pub Items, pub FileAt);

impl Errand for WriteErrors {
    const NEEDS: Needs = Needs::Gold;
    type Output = bool;

    fn run(self, desk: &Desk) -> Result<bool> {
        let outcomes = self.0.of(desk, desk.run()?)?;
        let write = |all| write_to(&self.1, |out| Ok(out.write_all(&errors_table(&all, b','))?));
        Ok(outcomes.map(write).transpose()?.is_some())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct AuditGold(pub Items);

impl Errand for AuditGold {
    const NEEDS: Needs = Needs::Gold;
    type Output = GoldAudit;

    fn run(self, desk: &Desk) -> Result<GoldAudit> {
        let outcomes = desk
            .runs()
            .filter_map(|run| self.0.of(desk, run).transpose());
        Ok(GoldAudit::new(&outcomes.collect::<Result<Vec<_>>>()?))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Sketch {
    pub measure: Option<String>,
}

impl Errand for Sketch {
    const NEEDS: Needs = Needs::Gold;
    type Output = Fingerprint;

    fn run(self, desk: &Desk) -> Result<Fingerprint> {
        let ((run, options), measure) = (desk.run()?, self.measure.as_deref());
        Ok(Fingerprint::of(desk.task()?, measure, &run, &options)?)
    }
}

/// Gives None if the runs make no separate predictions.
#[derive(Serialize, Deserialize)]
pub struct Vote {
    pub measure: String,
}

impl Vote {
    fn count(&self, desk: &Desk) -> Result<Option<Ensemble>> {
        let mut ensemble = Ensemble::under(&self.measure);
        for (run, options) in desk.runs() {
            ensemble.add_run(desk.task()?, &run, &options)?;
        }
        Ok(Some(ensemble).filter(|it| !it.is_empty()))
    }
}

impl Errand for Vote {
    const NEEDS: Needs = Needs::Gold;
    type Output = Option<Vec<Threshold>>;

    fn run(self, desk: &Desk) -> Result<Self::Output> {
        let (task, options) = (desk.task()?, ReadOptions::new(desk.limits));
        let thresholds = self.count(desk)?.map(|it| it.thresholds(task, &options));
        Ok(thresholds.transpose()?)
    }
}

/// Writes what has at least `votes` as a run, and gives its file extension.
#[derive(Serialize, Deserialize)]
pub struct WriteSilver {
    pub vote: Vote,
    pub votes: u32,
    pub to: FileAt,
}

impl Errand for WriteSilver {
    const NEEDS: Needs = Needs::Gold;
    type Output = Option<String>;

    fn run(self, desk: &Desk) -> Result<Self::Output> {
        let write = |ensemble: Ensemble| {
            write_to(&self.to, |out| {
                Ok(ensemble.write(desk.task()?, self.votes, out)?.to_owned())
            })
        };
        self.vote.count(desk)?.map(write).transpose()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Estimate(pub StoredTallies, pub Documents);

impl Errand for Estimate {
    const NEEDS: Needs = Needs::Nothing;
    type Output = Measures;

    fn run(self, _: &Desk) -> Result<Measures> {
        Ok(with_intervals(&self.0.unpack()?, |id| self.1.has(id)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Compare {
    pub runs: [StoredTallies; 2],
    pub target: Target,
    pub documents: Documents,
}

impl Errand for Compare {
    const NEEDS: Needs = Needs::Nothing;
    type Output = Comparison;

    fn run(self, _: &Desk) -> Result<Comparison> {
        let (a, b) = (self.runs[0].unpack()?, self.runs[1].unpack()?);
        Ok(compare(&a, &b, &self.target, |id| self.documents.has(id))?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct AnalyseBoard {
    /// The ranked ones, from the top.
    pub runs: Vec<(SubmissionId, StoredTallies)>,
    pub target: Target,
    pub documents: Documents,
}

impl Errand for AnalyseBoard {
    const NEEDS: Needs = Needs::Nothing;
    type Output = Uncertainty;

    fn run(self, _: &Desk) -> Result<Uncertainty> {
        let runs = self.runs.iter().map(|(id, it)| Ok((id.0, it.unpack()?)));
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let entries = Vec::from_iter(runs.iter().map(|(id, tallies)| Entry {
            id: *id,
            tallies,
            ranked: true,
        }));
        let analysis = analyse_board(&entries, &self.target, |id| self.documents.has(id))?;
        let lines = analysis.lines.into_iter().map(|line| Firmness {
            submission: SubmissionId(line.id),
            ranks: line.ranks,
            groups: line.groups,
        });
        Ok(Uncertainty {
            lines: lines.collect(),
        })
    }
}

/// Loads an organizer's files only to see that they fit the limits. Their problems are found later.
#[derive(Serialize, Deserialize)]
pub struct TryTask(pub TaskFiles);

impl Errand for TryTask {
    const NEEDS: Needs = Needs::Nothing;
    type Output = ();

    fn run(self, desk: &Desk) -> Result<()> {
        let spec = self.0.spec();
        match spec.files.contains_key(&FileRole::Gold) {
            true => drop(Task::load(&spec, &desk.limits)),
            false => drop(Released::load(&spec, &desk.limits)),
        }
        Ok(())
    }
}

/// Gives the run's file extension, or None if the task has no sample run.
#[derive(Serialize, Deserialize)]
pub struct WriteSampleRun(pub FileAt);

impl Errand for WriteSampleRun {
    const NEEDS: Needs = Needs::Released;
    type Output = Option<String>;

    fn run(self, desk: &Desk) -> Result<Self::Output> {
        let extension = desk
            .released()?
            .write_sample_run(self.0.path(), &desk.limits)?;
        Ok(extension.map(str::to_owned))
    }
}

/// Whether the gold file has more answers than the task scores.
#[derive(Serialize, Deserialize)]
pub struct HasUnscoredAnswers(pub TaskFiles);

impl Errand for HasUnscoredAnswers {
    const NEEDS: Needs = Needs::Nothing;
    type Output = bool;

    fn run(self, desk: &Desk) -> Result<bool> {
        let limits = desk.limits.for_accepted_files();
        Ok(self.0.spec().gold_has_unscored_answers(&limits)?)
    }
}
