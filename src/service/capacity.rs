//! How much one process does at once. Past a bound, work waits its turn or is refused at once.

use std::time::Duration;

use super::accounts::hashing::Hasher;
use super::{Context, Error, Result};
use crate::domain::ids::UserId;
use crate::sync::{KeyedSemaphore, Permit};

pub struct Capacity {
    pub(super) hasher: Hasher,
    /// Those who hash a password, or wait to.
    passwords: KeyedSemaphore,
    uploads: KeyedSemaphore<UserId>,
    /// Requests that wait for a score.
    pub(super) waiting: KeyedSemaphore,
    /// Work on whole runs that a request waits for, where this process does it.
    analyses: KeyedSemaphore,
    analysing_accounts: KeyedSemaphore<Option<UserId>>,
    analyses_asked: KeyedSemaphore,
    analyses_asked_by: KeyedSemaphore<UserId>,
    /// Programs that are being tried as their tasks load.
    pub(super) trials: KeyedSemaphore,
    /// By a hash of what was sent.
    pub(super) forms: KeyedSemaphore<String>,
}

type Asked = (Permit, Option<Permit<UserId>>);

/// Dropping it lets the next analysis in.
pub struct AnalysisTurn {
    _held: (Asked, Permit<Option<UserId>>, Permit),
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
            waiting: KeyedSemaphore::new(256),
            analyses: KeyedSemaphore::new(cores() / 2),
            analysing_accounts: KeyedSemaphore::new(1),
            analyses_asked: KeyedSemaphore::new(32),
            analyses_asked_by: KeyedSemaphore::new(8),
            trials: KeyedSemaphore::new(1),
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

    /// To be held while a request waits for work on whole runs. One account cannot take every place.
    pub(super) fn admit_analysis(&self) -> Result<Asked> {
        let Capacity {
            analyses_asked: all,
            analyses_asked_by: own,
            ..
        } = &self.app.capacity;
        let of_account = |user| {
            let permit = own.try_acquire(user);
            permit.ok_or_else(|| busy(own.permits, "analyses for one account"))
        };
        let of_account = self.user_id().map(of_account).transpose()?;
        let permit = all.try_acquire(());
        Ok((
            permit.ok_or_else(|| busy(all.permits, "analyses"))?,
            of_account,
        ))
    }

    /// For such work in this process. Call this outside any transaction: it can wait.
    pub(super) fn turn_to_analyse(&self) -> Result<AnalysisTurn> {
        let (capacity, asked) = (&self.app.capacity, self.admit_analysis()?);
        let of_account = capacity.analysing_accounts.acquire(self.user_id());
        Ok(AnalysisTurn {
            _held: (asked, of_account, capacity.analyses.acquire(())),
        })
    }

    pub(super) fn analysing<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _turn = self.turn_to_analyse()?;
        work()
    }

    fn user_id(&self) -> Option<UserId> {
        self.user.as_ref().map(|user| user.id)
    }
}
