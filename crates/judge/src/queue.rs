//! Shares numbered pieces of work among threads, until one of them fails.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use goldboard_scoring::JudgeError;

pub(super) struct Queue {
    length: usize,
    next: AtomicUsize,
    failure: OnceLock<JudgeError>,
}

impl Queue {
    pub fn new(length: usize) -> Self {
        Self {
            length,
            next: AtomicUsize::new(0),
            failure: OnceLock::new(),
        }
    }

    /// Each thread calls this. Work in hand is finished, so that nothing paid for is lost.
    pub fn drain(&self, work: impl Fn(usize) -> Result<(), JudgeError>) {
        while !self.has_failed() {
            let piece = self.next.fetch_add(1, Ordering::Relaxed);
            if piece >= self.length {
                return;
            }
            if let Err(error) = work(piece) {
                let _ = self.failure.set(error);
            }
        }
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// The first failure.
    pub fn finish(self) -> Result<(), JudgeError> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }
}
