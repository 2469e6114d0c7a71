//! Threads that claim a job, run it, and finish it.

mod mail;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

pub use mail::Mailer;

use crate::service::App;
use crate::service::jobs::{self, Job, LEASE, Queue, Work};
use crate::service::runs::evaluation;

/// How soon a job from another process, a retry, or a dead worker's job is noticed.
const POLL: Duration = Duration::from_millis(250);

pub struct Workers {
    stopping: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    /// Starts `scorers` scoring threads, and one for mail if there is a mailer.
    pub fn start(app: &Arc<App>, scorers: usize, mailer: Option<Mailer>) -> Result<Self> {
        let stopping = Arc::new(AtomicBool::new(false));
        let posts = (0..scorers)
            .map(|_| (Queue::Scoring, None))
            .chain(mailer.map(|mailer| (Queue::Mail, Some(mailer))));
        let threads = posts.map(|(queue, mailer)| {
            let (worker, stopping) = (
                Worker {
                    app: Arc::clone(app),
                    queue,
                    mailer,
                },
                Arc::clone(&stopping),
            );
            thread::Builder::new()
                .name(format!("{queue} worker"))
                .spawn(move || worker.work_until(&stopping))
        });
        Ok(Self {
            threads: threads.collect::<Result<_, _>>()?,
            stopping,
        })
    }

    /// Lets each thread finish the job it has.
    pub fn stop(self) {
        self.stopping.store(true, Ordering::Relaxed);
        for thread in self.threads {
            if thread.join().is_err() {
                tracing::error!("a worker thread panicked");
            }
        }
    }
}

struct Worker {
    app: Arc<App>,
    queue: Queue,
    mailer: Option<Mailer>,
}

impl Worker {
    fn work_until(&self, stopping: &AtomicBool) {
        while !stopping.load(Ordering::Relaxed) {
            let claimed = jobs::claim_or_wait(&self.app, self.queue, POLL);
            if let Err(error) = claimed.and_then(|job| job.map_or(Ok(()), |job| self.attempt(&job)))
            {
                tracing::error!("the job queue is not available: {error:#}");
                thread::sleep(Duration::from_secs(1));
            }
        }
    }

    fn attempt(&self, job: &Job) -> Result<()> {
        let outcome = thread::scope(|scope| {
            let (_running, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(LEASE / 4) == Err(mpsc::RecvTimeoutError::Timeout) {
                    if let Err(error) = jobs::renew(&self.app, job) {
                        tracing::warn!(job = %job.id, "cannot renew the lease: {error:#}");
                    }
                }
            });
            catch_unwind(AssertUnwindSafe(|| self.run(job)))
                .unwrap_or_else(|_| Err(anyhow!("the job panicked")))
        });
        outcome.or_else(|error| {
            tracing::warn!(job = %job.id, attempt = job.attempts, "a job failed: {error:#}");
            jobs::fail(&self.app, job, &format!("{error:#}"))
        })
    }

    fn run(&self, job: &Job) -> Result<()> {
        match &job.work {
            Work::Score {
                submission,
                version,
            } => evaluation::run(&self.app, job, *submission, *version),
            Work::Mail(letter) => {
                self.mailer
                    .as_ref()
                    .context("this worker has no mail server")?
                    .send(letter)?;
                jobs::complete(&self.app, job)
            }
        }
    }
}
