//! The terms on which the server calls judges.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::scoring::{Judging, Progress, VerdictCache};
use crate::service::App;
use crate::service::jobs::{self, Job};
use crate::store::Outage;
use crate::sync::lock;

const REPORT_EVERY: Duration = Duration::from_secs(1);

/// In the database, so that any worker goes on where another stopped.
struct StoredAnswers(Arc<App>);

impl VerdictCache for StoredAnswers {
    fn get(&self, keys: &[&str]) -> io::Result<Vec<Option<String>>> {
        let found = self
            .0
            .store
            .read(|db| db.judge_answers(keys))
            .map_err(as_io)?;
        Ok(keys.iter().map(|&key| found.get(key).cloned()).collect())
    }

    fn put(&self, key: &str, answer: String) -> io::Result<String> {
        self.0
            .store
            .write(|db| db.keep_judge_answer(key, answer))
            .map_err(as_io)
    }

    fn forget(&self, key: &str) -> io::Result<()> {
        self.0
            .store
            .write(|db| db.forget_judge_answer(key))
            .map_err(as_io)
    }
}

/// An outage must still be recognised as one.
fn as_io(error: anyhow::Error) -> io::Error {
    Outage::of(&error).map_or_else(|| io::Error::other(error), io::Error::other)
}

/// With no budget, for someone who waits at the server's command line.
pub fn for_operator(app: &Arc<App>) -> Judging {
    app.config
        .judges
        .judging()
        .cache(Arc::new(StoredAnswers(Arc::clone(app))))
}

/// Reports its progress, and stops once the job is another worker's or the process is stopping.
pub fn for_job(app: &Arc<App>, job: &Job, budget: Option<u64>) -> Judging {
    let lost = Arc::new(AtomicBool::new(false));
    let report = {
        let (app, job, lost) = (Arc::clone(app), job.clone(), Arc::clone(&lost));
        let last = Mutex::new(None::<(Instant, &str)>);
        move |Progress {
                  step, done, total, ..
              }| {
            let mut last = lock(&last);
            if last.is_none_or(|(at, reported)| reported != step || at.elapsed() >= REPORT_EVERY) {
                *last = Some((Instant::now(), step));
                // In tenths, since the counts would tell a team how large the gold is.
                let progress = format!("{step}: {}%", done * 10 / total.max(1) * 10);
                if let Ok(false) = jobs::report_progress(&app, &job, &progress) {
                    lost.store(true, Ordering::Relaxed);
                }
            }
        }
    };
    let watched = Arc::clone(app);
    let is_cancelled =
        move || lost.load(Ordering::Relaxed) || watched.stopping.load(Ordering::Relaxed);
    for_operator(app)
        .budget(budget)
        .progress(report)
        .cancel_when(is_cancelled)
}
