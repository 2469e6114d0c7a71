//! Child processes of this same program, for work that could take any amount of memory or time.
//!
//! A [`Pool`] keeps its processes between orders, lets parties take turns at them, and ends one
//! that goes past its [`Allowance`]. Nothing here knows what an order says.

pub mod child;
mod frames;
mod process;
mod turns;

use std::ffi::OsString;
use std::io;
use std::sync::Mutex;
use std::time::Duration;

pub use self::process::HOST;
use self::process::Process;
use self::turns::Turns;
use crate::sync::lock;

/// How soon it is noticed that nobody waits for an answer any more.
const GLANCE: Duration = Duration::from_millis(50);

/// What one order may use, beyond what its process has prepared for it.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// In bytes. Only Linux enforces it.
    pub memory: u64,
    pub time: Duration,
}

/// Why an order has no answer.
#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("it needs more memory than it may have")]
    Memory,
    #[error("it takes longer than it may")]
    Time,
    #[error("nobody waits for it any more")]
    Abandoned,
    #[error("its process was ended from outside")]
    Killed,
    #[error("its process failed: {0}")]
    Crashed(String),
    #[error("its process cannot be started: {0}")]
    Unstarted(io::Error),
}

/// The side that gave an order, while it is carried out.
pub trait Caller {
    fn has_left(&self) -> bool;

    /// Answers what the child asks. This time does not count. None ends the order.
    fn reply(&mut self, question: &[u8]) -> Option<Vec<u8>>;
}

pub struct Pool<P> {
    pub allowance: Allowance,
    arguments: Vec<OsString>,
    turns: Turns<P>,
    /// The one that was used last is at the end.
    idle: Mutex<Vec<Process>>,
}

impl<P: Clone + PartialEq> Pool<P> {
    /// Up to `size` processes, each started with `arguments` when it is first needed.
    pub fn new(size: usize, allowance: Allowance, arguments: &[&str]) -> Self {
        Self {
            allowance,
            arguments: arguments.iter().map(OsString::from).collect(),
            turns: Turns::new(size),
            idle: Mutex::default(),
        }
    }

    /// Waits for the party's turn, and has an order carried out. An order must be safe to repeat.
    /// `read` runs within the turn, which so also bounds the answers that are in memory.
    pub fn carry_out<T>(
        &self,
        party: Option<P>,
        order: &[u8],
        caller: &mut dyn Caller,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Stopped> {
        let turn = self.turns.take(party, &|| caller.has_left());
        let _turn = turn.ok_or(Stopped::Abandoned)?;
        let warm = lock(&self.idle).pop();
        let answer = match self.attempt(warm, order, caller) {
            Err(Stopped::Killed) => self.attempt(None, order, caller),
            other => other,
        };
        answer.map(|answer| read(&answer))
    }

    fn attempt(
        &self,
        warm: Option<Process>,
        order: &[u8],
        caller: &mut dyn Caller,
    ) -> Result<Vec<u8>, Stopped> {
        let started = warm.map_or_else(|| Process::start(&self.arguments, self.allowance), Ok);
        let (answer, process) = started.map_err(Stopped::Unstarted)?.ask(order, caller)?;
        lock(&self.idle).extend(process);
        Ok(answer)
    }
}
