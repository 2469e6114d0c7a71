//! How much one process does at once. Past a bound, work waits its turn or is refused at once.

use std::time::Duration;

use super::accounts::hashing::Hasher;
use super::sync::{KeyedSemaphore, Permit};
use super::{Context, Error, Result};
use crate::domain::ids::UserId;

/// Larger runs are validated and scored apart, so that they hold up no ordinary one.
pub const LARGE_RUN_BYTES: u64 = 8 << 20;

pub struct Capacity {
    pub(super) hasher: Hasher,
    /// Those who hash a password, or wait to.
    passwords: KeyedSemaphore,
    uploads: KeyedSemaphore<UserId>,
    /// One account cannot take every permit in `validations`.
    validating_accounts: KeyedSemaphore<(Option<UserId>, bool)>,
    /// Keyed by whether the run is large.
    validations: KeyedSemaphore<bool>,
    /// Requests that wait for a score.
    pub(super) waiting: KeyedSemaphore,
    /// Comparisons, error analyses and other work on whole runs that a request waits for.
    analyses: KeyedSemaphore,
    analysing_accounts: KeyedSemaphore<Option<UserId>>,
    analyses_asked: KeyedSemaphore,
    /// By a hash of what was sent.
    pub(super) forms: KeyedSemaphore<String>,
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2))
}

impl Default for Capacity {
    fn default() -> Self {
        Self {
            hasher: Hasher::new(cores().min(4)),
            passwords: KeyedSemaphore::new(64),
            uploads: KeyedSemaphore::new(32),
            validating_accounts: KeyedSemaphore::new(1),
            validations: KeyedSemaphore::new(cores()),
            waiting: KeyedSemaphore::new(256),
            analyses: KeyedSemaphore::new(cores() / 2),
            analysing_accounts: KeyedSemaphore::new(1),
            analyses_asked: KeyedSemaphore::new(32),
            forms: KeyedSemaphore::new(1),
        }
    }
}

/// A refusal that states the limit, as in "32 uploads from one account".
pub fn busy(limit: usize, of_what: &str) -> Error {
    Error::Limited {
        code: "busy",
        message: format!("The limit is {limit} {of_what} at once. Try again in a moment."),
        retry_after: Duration::from_secs(1),
    }
}

impl Capacity {
    pub(super) fn admit_password(&self) -> Result<Permit> {
        let semaphore = &self.passwords;
        semaphore
            .try_acquire(())
            .ok_or_else(|| busy(semaphore.permits, "password checks"))
    }
}

impl Context {
    /// To be held while an upload is received and checked.
    pub fn admit_upload(&self) -> Result<Permit<UserId>> {
        let semaphore = &self.app.capacity.uploads;
        let permit = semaphore.try_acquire(self.signed_in()?.id);
        permit.ok_or_else(|| busy(semaphore.permits, "uploads from one account"))
    }

    pub(super) fn validating<T>(&self, run_bytes: u64, work: impl FnOnce() -> T) -> T {
        let (capacity, large) = (&self.app.capacity, run_bytes > LARGE_RUN_BYTES);
        let _turn = capacity
            .validating_accounts
            .acquire((self.user_id(), large));
        let _permit = capacity.validations.acquire(large);
        work()
    }

    /// Call this outside any transaction: it can wait.
    pub(super) fn analysing<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let capacity = &self.app.capacity;
        let asked = capacity.analyses_asked.try_acquire(());
        let _asked = asked.ok_or_else(|| busy(capacity.analyses_asked.permits, "analyses"))?;
        let _turn = capacity.analysing_accounts.acquire(self.user_id());
        let _permit = capacity.analyses.acquire(());
        work()
    }

    fn user_id(&self) -> Option<UserId> {
        self.user.as_ref().map(|user| user.id)
    }
}
