//! One thread that claims a job, runs it, and finishes it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::mail::is_permanent;
use super::{Mailer, Stop};
use crate::service::App;
use crate::service::insight::copies;
use crate::service::jobs::{self, Job, LEASE, Queue, Work};
use crate::service::judging::completing;
use crate::service::results::analysing;
use crate::service::runs::evaluation;

/// How soon a retry, a dead worker's job, or a job that came with no signal is noticed.
const POLL: Duration = Duration::from_millis(250);

pub(super) struct Runner {
    pub app: Arc<App>,
    pub queue: Queue,
    pub mailer: Option<Arc<Mailer>>,
}

impl Runner {
    pub fn work_until(&self, stop: &Stop) {
        while !stop.is_asked() {
            match jobs::claim_or_wait(&self.app, self.queue, POLL) {
                Ok(Some(job)) => {
                    let took = self.attempt(&job, stop);
                    // A busy board is never done with, so analysis keeps to a quarter of the time.
                    if self.queue == Queue::Analysis {
                        stop.rest(took * 3);
                    }
                }
                Ok(None) => {}
                Err(error) => {
                    tracing::error!("the job queue is not available: {error:#}");
                    stop.rest(Duration::from_secs(1));
                }
            }
        }
    }

    fn attempt(&self, job: &Job, stop: &Stop) -> Duration {
        let submission = job.work.submission().map(|id| id.0);
        let _span =
            tracing::error_span!("job", id = job.id.0, queue = %self.queue, submission).entered();
        let start = Instant::now();
        let outcome = thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(LEASE / 4) == Err(mpsc::RecvTimeoutError::Timeout) {
                    if let Err(error) = jobs::renew(&self.app, job) {
                        tracing::warn!(job = job.id.0, "cannot renew the lease: {error:#}");
                    }
                }
            });
            catch_unwind(AssertUnwindSafe(|| self.run(job)))
                .unwrap_or_else(|_| Err(anyhow!("the job panicked")))
        });
        let took = start.elapsed();
        self.app
            .metrics
            .job_ended(self.queue, outcome.is_ok(), took);
        if let Err(error) = outcome {
            tracing::warn!(attempt = job.attempts, "a job failed: {error:#}");
            // Left to its lease, an outage would count against the job.
            while jobs::fail(&self.app, job, &error).is_err() && stop.rest(Duration::from_secs(1)) {
            }
        } else {
            tracing::info!(ms = took.as_millis() as u64, "done");
        }
        took
    }

    fn run(&self, job: &Job) -> Result<()> {
        match &job.work {
            Work::Score {
                submission,
                version,
                ..
            } => evaluation::run(&self.app, job, *submission, *version),
            Work::Analyse { phase } => analysing::run(&self.app, job, *phase),
            Work::Fingerprint { phase } => copies::run(&self.app, job, *phase),
            Work::CompleteGold { version } => completing::run(&self.app, job, *version),
            Work::Mail(email) => {
                let mailer = self
                    .mailer
                    .as_ref()
                    .context("this worker has no mail server")?;
                match mailer.send(email) {
                    Err(error) if is_permanent(&error) => {
                        tracing::warn!("a message was refused for good: {error:#}");
                        jobs::give_up(
                            &self.app,
                            job,
                            &format!("{error:#}").replace('\0', ""),
                            |_| Ok(()),
                        )
                    }
                    sent => sent.and_then(|()| jobs::complete(&self.app, job)),
                }
            }
        }
    }
}
