//! How much one process does at once. Past a bound, work waits its turn or is refused at once.

use std::time::Duration;

use super::accounts::hashing::Hasher;
use super::gate::{Gate, Place};
use super::{Context, Error, Result};
use crate::domain::ids::UserId;

/// Larger runs are validated and scored apart, so that they hold up no ordinary one.
pub const LARGE_RUN_BYTES: u64 = 8 << 20;

pub struct Capacity {
    pub(super) hasher: Hasher,
    /// Those who hash a password, or wait to.
    passwords: Gate,
    uploads: Gate<UserId>,
    /// One account cannot take every place in `validations`.
    validating_accounts: Gate<(Option<UserId>, bool)>,
    /// Keyed by whether the run is large.
    validations: Gate<bool>,
    /// Requests that wait for a score.
    pub(super) waiting: Gate,
    /// Comparisons, error analyses and other work on whole runs that a request waits for.
    analyses: Gate,
    analysing_accounts: Gate<Option<UserId>>,
    analyses_asked: Gate,
    /// By a hash of what was sent.
    pub(super) forms: Gate<String>,
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2))
}

impl Default for Capacity {
    fn default() -> Self {
        Self {
            hasher: Hasher::new(cores().min(4)),
            passwords: Gate::new(64),
            uploads: Gate::new(32),
            validating_accounts: Gate::new(1),
            validations: Gate::new(cores()),
            waiting: Gate::new(256),
            analyses: Gate::new(cores() / 2),
            analysing_accounts: Gate::new(1),
            analyses_asked: Gate::new(32),
            forms: Gate::new(1),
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
    pub(super) fn admit_password(&self) -> Result<Place> {
        let gate = &self.passwords;
        gate.try_enter(())
            .ok_or_else(|| busy(gate.places, "password checks"))
    }
}

impl Context {
    /// To be held while an upload is received and checked.
    pub fn admit_upload(&self) -> Result<Place<UserId>> {
        let gate = &self.app.capacity.uploads;
        let place = gate.try_enter(self.signed_in()?.id);
        place.ok_or_else(|| busy(gate.places, "uploads from one account"))
    }

    pub(super) fn validating<T>(&self, run_bytes: u64, work: impl FnOnce() -> T) -> T {
        let (capacity, large) = (&self.app.capacity, run_bytes > LARGE_RUN_BYTES);
        let _turn = capacity.validating_accounts.enter((self.user_id(), large));
        let _place = capacity.validations.enter(large);
        work()
    }

    /// Call this outside any transaction: it can wait.
    pub(super) fn analysing<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let capacity = &self.app.capacity;
        let asked = capacity.analyses_asked.try_enter(());
        let _asked = asked.ok_or_else(|| busy(capacity.analyses_asked.places, "analyses"))?;
        let _turn = capacity.analysing_accounts.enter(self.user_id());
        let _place = capacity.analyses.enter(());
        work()
    }

    fn user_id(&self) -> Option<UserId> {
        self.user.as_ref().map(|user| user.id)
    }
}
