//! The time and memory that reading a file takes, and how much of them its size allows.

use std::time::Duration;

use peak_alloc::PeakAlloc;
use rustix::time::{ClockId, clock_gettime};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// For validating and scoring together. The fuzzer's counters make both far slower than in a release.
const FIXED_TIME: Duration = Duration::from_secs(1);
const TIME_PER_BYTE: Duration = Duration::from_micros(25);
const FIXED_MEMORY: u64 = 32_000_000;
const MEMORY_PER_BYTE: u64 = 250;

#[derive(Debug)]
pub struct Cost {
    /// On all cores, and not by the clock, so that a busy machine fails nothing.
    time: Duration,
    /// The most bytes that were held at once.
    memory: u64,
}

impl Cost {
    pub fn of(work: impl FnOnce()) -> Self {
        let now = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap();
        HEAP.reset_peak_usage();
        let (start, held) = (now(), HEAP.current_usage());
        work();
        Self {
            time: now() - start,
            memory: HEAP.peak_usage().saturating_sub(held) as u64,
        }
    }

    pub fn is_fair_for(&self, bytes: u64) -> bool {
        self.time <= FIXED_TIME + TIME_PER_BYTE.mul_f64(bytes as f64)
            && self.memory <= FIXED_MEMORY + MEMORY_PER_BYTE * bytes
    }
}
