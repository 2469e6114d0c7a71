//! The threads behind a site: those that run jobs, and those that keep house.

mod mail;
mod runner;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;

pub use self::mail::Mailer;
use self::runner::Runner;
use crate::domain::timestamp::{HOUR, MINUTE};
use crate::service::App;
use crate::service::competitions::schedule;
use crate::service::jobs::{self, Queue};
use crate::service::operation::upkeep;

/// How late a scheduled announcement or a reminder can be.
const SCHEDULE_PAUSE: Duration = Duration::from_secs(5);

pub struct Workers {
    app: Arc<App>,
    stop: Stop,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Clone, Default)]
struct Stop(Arc<AtomicBool>);

impl Stop {
    fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Returns false, and early, once it is time to stop.
    fn rest(&self, pause: Duration) -> bool {
        let end = Instant::now() + pause;
        while let Some(left) = end
            .checked_duration_since(Instant::now())
            .filter(|_| !self.is_asked())
        {
            thread::park_timeout(left);
        }
        !self.is_asked()
    }
}

impl Workers {
    /// Starts `scorers` threads for ordinary runs and, unless that is 0, some for the slower work.
    pub fn start(app: &Arc<App>, scorers: usize, mailer: Option<Mailer>) -> Result<Self> {
        let mut workers = Self {
            app: Arc::clone(app),
            stop: Stop::default(),
            threads: Vec::new(),
        };
        let mailer = mailer.map(Arc::new);
        for (queue, threads) in [
            (Queue::Scoring, scorers),
            (Queue::LargeRuns, scorers.div_ceil(2)),
            (Queue::Judging, scorers.min(1)),
            (
                Queue::Programs,
                scorers * usize::from(app.config.programs.is_some()),
            ),
            (Queue::Analysis, scorers.min(1)),
            (Queue::Mail, usize::from(mailer.is_some())),
        ] {
            for _ in 0..threads {
                let runner = Runner {
                    app: Arc::clone(app),
                    queue,
                    mailer: mailer.clone(),
                };
                workers.spawn(&queue.to_string(), move |stop| runner.work_until(stop))?;
            }
        }
        let (listening, sweeping) = (Arc::clone(app), Arc::clone(app));
        workers.spawn("signals", move |stop| {
            while jobs::relay_signals(&listening, || stop.is_asked()).is_err()
                && stop.rest(Duration::from_secs(1))
            {}
        })?;
        let reminding = Arc::clone(app);
        workers.spawn("schedule", move |stop| {
            while stop.rest(SCHEDULE_PAUSE) {
                if let Err(error) = schedule::send_what_is_due(&reminding) {
                    tracing::warn!("cannot queue announcements and reminders: {error:#}");
                }
            }
        })?;
        workers.spawn("sweep", move |stop| sweep_until(&sweeping, stop))?;
        Ok(workers)
    }

    fn spawn(&mut self, name: &str, work: impl FnOnce(&Stop) + Send + 'static) -> Result<()> {
        let (builder, stop) = (
            thread::Builder::new().name(name.to_owned()),
            self.stop.clone(),
        );
        self.threads.push(builder.spawn(move || work(&stop))?);
        Ok(())
    }

    /// Lets each thread finish the job it has. A judged one is handed back, with its verdicts so far kept.
    pub fn stop(self) {
        self.stop.0.store(true, Ordering::Relaxed);
        self.app.stopping.store(true, Ordering::Relaxed);
        for thread in self.threads {
            thread.thread().unpark();
            if thread.join().is_err() {
                tracing::error!("a worker thread panicked");
            }
        }
    }
}

fn sweep_until(app: &App, stop: &Stop) {
    let mut pause = MINUTE;
    while stop.rest(pause) {
        match upkeep::sweep(app, upkeep::GRACE) {
            Ok(swept) if swept == Default::default() => {}
            Ok(swept) => tracing::info!(
                swept.set_aside,
                swept.deleted,
                swept.freed_bytes,
                "swept unused files"
            ),
            Err(error) => tracing::warn!("cannot sweep unused files: {error:#}"),
        }
        pause = HOUR;
    }
}
