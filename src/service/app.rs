//! What one process shares among its requests and workers.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::accounts::provider::Provider;
use super::capacity::Capacity;
use super::competitions::kit::Kits;
use super::insight::Insights;
use super::lru::{Lru, json_bytes};
use super::operation::metrics::Metrics;
use super::operation::readiness::Readiness;
use super::reading::{Budget, Readers, Tasks};
use super::results::standings::Boards;
use super::runs::storage::Storage;
use crate::domain::ids::{CompetitionId, SubmissionId};
use crate::domain::timestamp::Timestamp;
use crate::judge::Judges;
use crate::programs::Programs;
use crate::scoring::Limits;
use crate::store::competitions::Competition;
use crate::store::files::Files;
use crate::store::signals::Signal;
use crate::store::{Db, Store};
use crate::sync::Notifier;

/// Submissions share this many notifiers, so that a score wakes few of those who wait for another.
const NOTIFIERS: usize = 64;
const COMPETITIONS_BYTES: usize = 64_000_000;

pub struct Config {
    pub data: PathBuf,
    pub database_url: Option<String>,
    pub bucket: Option<String>,
    /// The site's address in links that leave it, without a final slash. Never taken from a
    /// request, whose sender could then redirect other people's reset links.
    pub public_url: String,
    pub sends_mail: bool,
    /// Where people can sign in besides with a password.
    pub provider: Option<Provider>,
    pub limits: Limits,
    pub budget: Budget,
    pub storage: Storage,
    pub judges: Judges,
    /// None unless the operator allows them.
    pub programs: Option<Programs>,
}

pub struct App {
    pub config: Config,
    pub files: Files,
    pub metrics: Metrics,
    /// Set when the process is told to stop, so that long jobs give up their turn.
    pub stopping: AtomicBool,
    pub(super) store: Store,
    pub(super) tasks: Tasks,
    pub(super) readers: Readers,
    pub(super) boards: Boards,
    pub(super) insights: Insights,
    pub(super) kits: Kits,
    pub(super) capacity: Capacity,
    pub(super) readiness: Readiness,
    pub(super) job_queued: Notifier,
    settled: [Notifier; NOTIFIERS],
    /// Each with the revision that it was read at, and its size.
    competitions: Lru<CompetitionId, Option<(i64, Arc<Competition>, usize)>>,
}

impl App {
    pub fn open(config: Config) -> anyhow::Result<Arc<Self>> {
        let files = Files::open(&config.data, config.bucket.as_deref())?;
        anyhow::ensure!(
            Store::exists(&config.data, config.database_url.as_deref()) || !files.have_owner()?,
            "the stored files are those of a site whose database is not in {}; set DATABASE_URL, or use a new data folder",
            config.data.display()
        );
        let store = Store::open(&config.data, config.database_url.as_deref())?;
        Ok(Arc::new(Self {
            readers: Readers::new(config.budget),
            config,
            files,
            metrics: Metrics::default(),
            stopping: AtomicBool::new(false),
            store,
            tasks: Tasks::default(),
            boards: Boards::default(),
            insights: Insights::default(),
            kits: Kits::default(),
            capacity: Capacity::default(),
            readiness: Readiness::default(),
            job_queued: Notifier::default(),
            settled: std::array::from_fn(|_| Notifier::default()),
            competitions: Lru::new(COMPETITIONS_BYTES, |held| {
                held.as_ref().map_or(0, |it| it.2)
            }),
        }))
    }

    pub fn link(&self, path: &str) -> String {
        format!("{}{path}", self.config.public_url)
    }

    /// None in a command that has not been told the site's address.
    pub fn public_link(&self, path: &str) -> Option<String> {
        (!self.config.public_url.is_empty()).then(|| self.link(path))
    }

    /// What [`Db::competition`] would give, without reading it again while nothing has changed.
    pub(super) fn competition(
        &self,
        db: &mut Db,
        id: CompetitionId,
    ) -> anyhow::Result<Arc<Competition>> {
        let revision = db.structure_revision()?;
        self.competitions.with(id, |held| match held {
            Some((read_at, competition, _)) if *read_at == revision => Ok(Arc::clone(competition)),
            _ => {
                let competition = db.competition(id)?;
                let versions = competition.gold_sets.iter().flat_map(|set| &set.versions);
                let materials = versions.map(|it| json_bytes(&it.material));
                let bytes = json_bytes(&competition.settings) + materials.sum::<usize>();
                Ok(Arc::clone(
                    &held.insert((revision, Arc::new(competition), bytes)).1,
                ))
            }
        })
    }

    /// Rung when an attempt to score the submission ends.
    pub(super) fn settled(&self, submission: SubmissionId) -> &Notifier {
        &self.settled[submission.0.unsigned_abs() as usize % NOTIFIERS]
    }

    pub(super) fn hear(&self, signal: Signal) {
        match signal {
            Signal::JobQueued => self.job_queued.notify(),
            Signal::Settled(submission) => self.settled(submission).notify(),
        }
    }
}

pub fn clock() -> Timestamp {
    jiff::Timestamp::now().into()
}
