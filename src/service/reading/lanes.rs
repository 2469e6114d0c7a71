//! The site's budget for reading runs, divided among pools of reader processes.

use std::time::Duration;

use crate::domain::ids::{TeamId, UserId};
use crate::service::capacity::cores;
use crate::supervisor::{Allowance, Pool};

/// The hidden command that a reader process runs.
pub const READER_COMMAND: &str = "reader";
/// Unpacked. Larger runs are read apart, so that they hold up no ordinary one.
pub const LARGE_RUN_BYTES: u64 = 8 << 20;
/// As stored. A larger task is only loaded where large runs are read.
pub(super) const LARGE_TASK_BYTES: u64 = 32 << 20;
/// Ordinary runs need a small part of this. Work that needs more starts again as large.
const QUICK: Allowance = Allowance {
    memory: 250_000_000,
    time: Duration::from_secs(2),
};

/// What the operator allows for reading runs.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// For one piece of work.
    pub each: Allowance,
    /// In bytes, for all of them together.
    pub memory: u64,
}

impl Budget {
    pub const MEMORY_PER_CORE: u64 = 750_000_000;

    /// How many ordinary runs are read at once, and how many large ones.
    fn places(&self, cores: usize) -> (usize, usize) {
        let quick = (self.memory / 3 / QUICK.memory).clamp(2, cores as u64);
        let large = self.memory.saturating_sub(quick * QUICK.memory) / self.each.memory;
        (quick as usize, large.clamp(1, cores as u64 / 2) as usize)
    }
}

/// Who takes a turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Party {
    Team(TeamId),
    /// Someone with no team, such as an organizer.
    Account(UserId),
}

pub struct Readers {
    pub(super) quick: Pool<Party>,
    pub(super) large: Pool<Party>,
    /// Its process waits for the judge, which can take hours.
    pub(super) judged: Pool<Party>,
    /// Each starts one program at a time, which has limits of its own.
    pub(super) programs: Pool<Party>,
}

impl Readers {
    pub fn new(budget: Budget) -> Self {
        let pool = |size, allowance| Pool::new(size, allowance, &[READER_COMMAND]);
        let (quick, large) = budget.places(cores());
        let within = Allowance {
            memory: QUICK.memory.min(budget.each.memory),
            time: QUICK.time.min(budget.each.time),
        };
        Self {
            quick: pool(quick, within),
            large: pool(large, budget.each),
            judged: pool(1, budget.each),
            programs: pool(cores(), budget.each),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_places_fit_the_budget_and_the_cores() {
        let places = |megabytes: u64, cores| {
            let each = Allowance {
                memory: 1_000_000_000,
                ..QUICK
            };
            let memory = megabytes * 1_000_000;
            Budget { each, memory }.places(cores)
        };
        assert_eq!(places(1500, 2), (2, 1));
        assert_eq!(places(6000, 8), (8, 4));
        assert_eq!(places(3000, 64), (4, 2));
        assert_eq!(places(64_000, 2), (2, 1));
        assert_eq!(places(1, 8), (2, 1));
    }
}
