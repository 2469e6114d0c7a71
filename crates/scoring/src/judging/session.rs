//! The judges at hand for one piece of work, and the terms on which they are called.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::judging::recording::Recorded;
use crate::judging::{
    Asker, JudgeError, JudgeSource, MemoryCache, Recording, TooManyUnresolved, VerdictCache,
};

/// Judges, a cache and a budget, for [`Task::judged_by`](crate::Task::judged_by).
/// Clones draw on the same budget.
#[derive(Clone)]
pub struct Judging {
    judges: Arc<dyn JudgeSource>,
    pub(crate) cache: Arc<dyn VerdictCache>,
    budget: Option<u64>,
    accepts_unresolved: bool,
    /// Recorded failures are part of the result that is replayed.
    pub(crate) is_replay: bool,
    pub(crate) report: Arc<dyn Fn(Progress) + Send + Sync>,
    pub(crate) is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
    calls: Arc<AtomicU64>,
    recording: Arc<Mutex<Recording>>,
}

/// How far one step of judging is. A step's answers decide the size of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Such as "Judging claims".
    pub step: &'static str,
    /// Questions answered, those from the cache included.
    pub done: u64,
    /// All the questions of the step.
    pub total: u64,
}

impl Judging {
    /// With no budget, and a cache that lasts as long as it does.
    pub fn new(judges: Arc<dyn JudgeSource>) -> Self {
        Self {
            judges,
            cache: Arc::new(MemoryCache::default()),
            budget: None,
            accepts_unresolved: false,
            is_replay: false,
            report: Arc::new(|_| {}),
            is_cancelled: Arc::new(|| false),
            calls: Arc::default(),
            recording: Arc::default(),
        }
    }

    /// Gives the recorded answers, and fails on any other question.
    pub fn replaying(recording: &Recording) -> Self {
        let answers = recording.answers.iter().map(|(key, answer)| {
            let answer = serde_json::to_string(answer).expect("an answer is JSON");
            (key.clone(), answer)
        });
        Self {
            cache: Arc::new(answers.collect::<MemoryCache>()),
            accepts_unresolved: true,
            is_replay: true,
            ..Self::new(Arc::new(Recorded(recording.judges.clone())))
        }
    }

    #[must_use]
    pub fn cache(mut self, cache: Arc<dyn VerdictCache>) -> Self {
        self.cache = cache;
        self
    }

    /// Sets the most calls that may be made. An answer from the cache is no call.
    #[must_use]
    pub fn budget(mut self, calls: Option<u64>) -> Self {
        self.budget = calls;
        self
    }

    /// Gives scores even where more than a fifth of the judgements have no verdict.
    #[must_use]
    pub fn accept_unresolved(mut self, accepts: bool) -> Self {
        self.accepts_unresolved = accepts;
        self
    }

    /// Calls `report` after each answer, from any thread.
    #[must_use]
    pub fn progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.report = Arc::new(report);
        self
    }

    /// Stops between calls once `is_cancelled` says so.
    #[must_use]
    pub fn cancel_when(mut self, is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.is_cancelled = Arc::new(is_cancelled);
        self
    }

    /// How many questions have been put to a model.
    pub fn calls(&self) -> u64 {
        self.calls.load(Ordering::Relaxed)
    }

    /// Every answer used so far, whether it came from a model or from the cache.
    pub fn recording(&self) -> Recording {
        self.record().clone()
    }

    /// Neither loads nor calls the model.
    pub fn judge(&self, name: &str) -> Result<Asker<'_>, JudgeError> {
        let judge = self.judges.named(name)?;
        let identity = judge.identity().clone();
        self.record().judges.insert(name.to_owned(), identity);
        Ok(Asker::new(judge, self))
    }

    /// Takes, for each judgement, why it has no verdict, if it has none.
    #[doc(hidden)]
    pub fn require_resolved<'a>(
        &self,
        failures: impl IntoIterator<Item = Option<&'a str>>,
    ) -> Result<(), JudgeError> {
        let (mut reasons, mut total) = (BTreeMap::<&str, u64>::new(), 0);
        for failure in failures {
            total += 1;
            if let Some(reason) = failure {
                *reasons.entry(reason).or_default() += 1;
            }
        }
        let unresolved: u64 = reasons.values().sum();
        match reasons.into_iter().max_by_key(|&(_, count)| count) {
            Some((reason, _)) if unresolved * 5 > total && !self.accepts_unresolved => {
                let reason = reason.to_owned();
                Err(TooManyUnresolved {
                    unresolved,
                    total,
                    reason,
                }
                .into())
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn record(&self) -> MutexGuard<'_, Recording> {
        self.recording
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn afford(&self, calls: u64) -> Result<(), JudgeError> {
        let needed = self.calls() + calls;
        match self.budget {
            Some(budget) if needed > budget => Err(JudgeError::OverBudget { needed, budget }),
            _ => Ok(()),
        }
    }

    pub(crate) fn count_call(&self) {
        self.calls.fetch_add(1, Ordering::Relaxed);
    }
}

impl fmt::Debug for Judging {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Judging")
            .field("budget", &self.budget)
            .field("calls", &self.calls())
            .finish_non_exhaustive()
    }
}
