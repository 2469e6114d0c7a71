//! The one way to read an uploaded file: in a reader process, in its sender's turn, within the
//! limits on memory and time. No run is opened by the process that serves pages.

pub mod errands;
mod judges;
mod lanes;
mod orders;
mod reader;
mod tasks;

use std::any::type_name;
use std::io::{self, ErrorKind};

use anyhow::anyhow;
use tempfile::TempDir;

use self::errands::TryTask;
use self::lanes::LARGE_TASK_BYTES;
pub use self::lanes::{Budget, LARGE_RUN_BYTES, Party, READER_COMMAND, Readers};
pub use self::orders::{Errand, RunFile};
use self::orders::{Failure, Needs, Order};
pub use self::reader::serve;
pub use self::tasks::{TaskFiles, Tasks};
use super::runs::storage;
use super::{App, Context, Error, clock, programs};
use crate::domain::ids::TeamId;
use crate::scoring::{Code, FileRole, JudgeError, Judging, Problem, TaskSpec, human_bytes};
use crate::store::gold::Version;
use crate::store::submissions::Submission;
use crate::supervisor::{Allowance, Caller, Pool, Stopped};

/// The code of [`Unread::Large`] as an error.
pub const NO_QUICK_WORK: &str = "no-quick-work";

/// Whose files are read, and on which terms.
#[derive(Clone, Default)]
pub struct Reading<'a> {
    /// None for the site's own work, such as rescoring.
    pub party: Option<Party>,
    pub version: Option<&'a Version>,
    pub runs: Vec<RunFile>,
    pub lane: Lane<'a>,
    /// Large work stops once this request's sender has hung up. Quick work is finished, so that a
    /// run of ordinary size that has arrived is never lost.
    pub request: Option<&'a Context>,
}

#[derive(Clone, Copy, Default)]
pub enum Lane<'a> {
    /// As quick work, and if it proves not to be, as large.
    #[default]
    Either,
    Quick,
    Large,
    Judged(&'a Judging),
    Programs,
}

/// Why files were not read to their end.
#[derive(Debug, thiserror::Error)]
pub enum Unread {
    /// Only from [`Lane::Quick`].
    #[error("this is no quick work")]
    Large,
    #[error("{} {}", .0.message, .0.fix)]
    OverLimit(Box<Problem>),
    #[error("The sender hung up, so the work was stopped and nothing was stored.")]
    HungUp,
    #[error("cannot load the stored task: {0}")]
    TaskRefused(String),
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

impl From<Unread> for Error {
    fn from(unread: Unread) -> Self {
        match unread {
            Unread::OverLimit(_) => Self::TooLarge(unread.to_string()),
            Unread::Large => Self::refused(NO_QUICK_WORK, unread.to_string()),
            Unread::HungUp => Self::refused("hung-up", unread.to_string()),
            other => Self::Internal(other.into_cause()),
        }
    }
}

impl Unread {
    /// Keeps an outage or a judge's error recognisable.
    pub fn into_cause(self) -> anyhow::Error {
        match self {
            Self::Failed(cause) => cause,
            other => other.into(),
        }
    }
}

impl Context {
    /// For this request, in the turn of the caller's team if they have one.
    pub(super) fn reading(&self, team: Option<TeamId>) -> Reading<'_> {
        let account = self.user.as_ref().map(|user| Party::Account(user.id));
        Reading {
            party: team.map(Party::Team).or(account),
            request: Some(self),
            ..Reading::default()
        }
    }
}

/// Refuses an organizer's task whose files take more than a reader may have, before this process
/// loads them.
pub(super) fn try_task(cx: &Context, spec: &TaskSpec) -> Result<(), Error> {
    if spec.settings.runs_program() {
        programs::allowed(&cx.app)?;
    }
    let reading = Reading {
        runs: Vec::from_iter(spec.files.values().map(|file| RunFile::new(file, false))),
        ..cx.reading(None)
    };
    Ok(cx.app.read_runs(reading, &TryTask(TaskFiles::of(spec)))?)
}

impl App {
    pub(super) fn run_file(&self, run: &Submission) -> Result<RunFile, Error> {
        storage::require_file(run, clock())?;
        Ok(RunFile::new(&self.files.source(&run.file())?, run.parts))
    }

    /// Call this outside any transaction: it can wait.
    pub(super) fn read_runs<E: Errand>(
        &self,
        reading: Reading,
        errand: &E,
    ) -> Result<E::Output, Unread> {
        let version = |needs| reading.version.filter(|_| E::NEEDS == needs);
        let (released, whole) = (version(Needs::Released), version(Needs::Gold));
        // The gold's size is hidden, so it has no say in where a run is validated.
        let task_files = (released.or(whole).into_iter()).flat_map(|it| &it.material.files);
        let task_files = task_files.filter(|(role, _)| whole.is_some() || !role.is_hidden());
        let is_task_large = task_files.map(|it| it.1.size).sum::<u64>() > LARGE_TASK_BYTES;
        let runs_programs = |version: &&Version| match whole {
            Some(_) => version.material.settings.runs_program(),
            None => version.material.settings.runs_checker(),
        };
        let with_programs = released
            .or(whole)
            .filter(|it| E::RUNS_PROGRAMS && runs_programs(it));
        // Here, so that it goes even if the reader is killed.
        let scratch = with_programs
            .map(|_| self.files.scratch_folder())
            .transpose();
        let scratch = scratch.map_err(anyhow::Error::from)?;
        let setup = |(version, scratch): (&Version, &TempDir)| {
            let lock = version
                .material
                .files
                .get(&FileRole::Lock)
                .filter(|_| whole.is_some());
            let lock = lock.map(|it| self.files.path(&it.sha256)).transpose()?;
            programs::allowed(self)?.setup(lock.as_deref(), scratch.path())
        };
        let mut order = Order {
            programs: with_programs.zip(scratch.as_ref()).map(setup).transpose()?,
            errand: type_name::<E>().to_owned(),
            details: serde_json::to_value(errand).map_err(anyhow::Error::from)?,
            limits: self.config.limits,
            most_bytes: Some(LARGE_RUN_BYTES),
            released: released.map(|it| self.released_files(it)).transpose()?,
            whole: whole.map(|it| self.whole_task(it)).transpose()?,
            runs: reading.runs,
        };
        if matches!(reading.lane, Lane::Either | Lane::Quick) && !is_task_large && scratch.is_none()
        {
            match give::<E>(
                &self.readers.quick,
                reading.party,
                &order,
                Waiting::default(),
            ) {
                Err(Unread::Large | Unread::OverLimit(_)) => {}
                done => return done,
            }
        }
        let (pool, judging) = match reading.lane {
            Lane::Quick => return Err(Unread::Large),
            Lane::Either | Lane::Large => (&self.readers.large, None),
            Lane::Programs => (&self.readers.programs, None),
            Lane::Judged(judging) => (&self.readers.judged, Some(judging)),
        };
        let waiting = Waiting {
            request: reading.request,
            judging,
            failed: None,
        };
        order.most_bytes = None;
        give::<E>(pool, reading.party, &order, waiting)
    }
}

#[derive(Default)]
struct Waiting<'a> {
    request: Option<&'a Context>,
    judging: Option<&'a Judging>,
    failed: Option<JudgeError>,
}

impl Caller for Waiting<'_> {
    fn has_left(&self) -> bool {
        self.request.is_some_and(|cx| (cx.has_hung_up)())
    }

    fn reply(&mut self, question: &[u8]) -> Option<Vec<u8>> {
        let reply = judges::answer(self.judging?, question);
        reply.map_err(|error| self.failed = Some(error)).ok()
    }
}

fn give<E: Errand>(
    pool: &Pool<Party>,
    party: Option<Party>,
    order: &Order,
    mut waiting: Waiting,
) -> Result<E::Output, Unread> {
    let order = serde_json::to_vec(order).map_err(anyhow::Error::from)?;
    let read = |answer: &[u8]| serde_json::from_slice::<Result<E::Output, Failure>>(answer);
    let answer = pool.carry_out(party, &order, &mut waiting, read);
    Err(match (answer, waiting.failed) {
        (Ok(Ok(Ok(output))), _) => return Ok(output),
        (_, Some(JudgeError::Io(error))) => anyhow::Error::from(error).into(),
        (_, Some(error)) => anyhow::Error::from(error).into(),
        (Ok(Ok(Err(Failure::Large))), _) => Unread::Large,
        (Ok(Ok(Err(Failure::OutOfMemory))) | Err(Stopped::Memory), _) => {
            Unread::OverLimit(too_much_memory(pool.allowance).into())
        }
        (Err(Stopped::Time), _) => Unread::OverLimit(too_much_time(pool.allowance).into()),
        (Err(Stopped::Abandoned), _) => Unread::HungUp,
        (Ok(Ok(Err(Failure::TaskRefused(reason)))), _) => Unread::TaskRefused(reason),
        (Ok(Ok(Err(Failure::DiskFull))), _) => {
            anyhow!(io::Error::from(ErrorKind::StorageFull)).into()
        }
        (Ok(Ok(Err(Failure::Other(reason)))), _) => anyhow!(reason).into(),
        (Ok(Err(error)), _) => anyhow!("a reader's answer cannot be read: {error}").into(),
        (Err(stopped), _) => anyhow!("a file cannot be read, since {stopped}").into(),
    })
}

fn too_much_memory(allowance: Allowance) -> Problem {
    let limit = human_bytes(allowance.memory);
    Problem::error(
        Code::TooMuchMemory,
        format!("Working through this takes more than the limit of {limit} of memory."),
        "Leave out repeated and unneeded rows, or have --max-run-memory raised.",
    )
}

fn too_much_time(allowance: Allowance) -> Problem {
    let limit = allowance.time.as_secs();
    Problem::error(
        Code::TooMuchTime,
        format!("Working through this takes longer than the limit of {limit} s."),
        "Leave out repeated and unneeded rows, or have --max-run-seconds raised.",
    )
}
