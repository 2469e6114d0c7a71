//! Works on the blocks of a file on several cores, and takes the results in file order.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::thread;

use crate::input::Stop;

/// One thread reads for all of them, and cannot feed more.
const MAX_CORES: usize = 8;
const BLOCKS_ALONE: usize = 8;
/// Enough to keep a helper busy while the reading thread works on a block itself.
const WAITING_PER_HELPER: usize = 3;
/// How far the reading may get ahead of a helper that is held up.
const RESULTS_PER_CORE: usize = 8;

/// A block, and where to send its result. The block goes with that, to be filled again.
type Job<B, T> = (B, SyncSender<(T, Option<B>)>);

/// Calls `take` with `work` of each block. `next` refills a block, and says whether there was
/// more. Short files never start a thread.
pub(crate) fn map_blocks<B: Default + Send, T: Send>(
    mut next: impl FnMut(&mut B) -> Result<bool, Stop>,
    work: impl Fn(&B) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut block = B::default();
    for _ in 0..BLOCKS_ALONE {
        if !next(&mut block)? {
            return Ok(());
        }
        take(work(&block))?;
    }
    let cores = thread::available_parallelism().map_or(1, |it| it.get().min(MAX_CORES));
    let (jobs, waiting) = sync_channel::<Job<B, T>>((cores - 1) * WAITING_PER_HELPER);
    let waiting = Mutex::new(waiting);
    let help = || {
        let next_job = || waiting.lock().ok()?.recv().ok();
        while let Some((block, result)) = next_job() {
            // Nobody waits for it once the reading has stopped.
            let _ = result.send((work(&block), Some(block)));
        }
    };
    thread::scope(|scope| {
        for _ in 1..cores {
            thread::Builder::new()
                .spawn_scoped(scope, help)
                .map_err(Stop::Failed)?;
        }
        deal(next, &work, take, (jobs, block), cores * RESULTS_PER_CORE)
    })
}

/// Works on a block itself whenever the helpers have enough. That block is still in its cache.
fn deal<B: Default, T>(
    mut next: impl FnMut(&mut B) -> Result<bool, Stop>,
    work: impl Fn(&B) -> T,
    mut take: impl FnMut(T) -> Result<(), Stop>,
    (jobs, block): (SyncSender<Job<B, T>>, B),
    most_results: usize,
) -> Result<(), Stop> {
    // A helper only hangs up by panicking, and the scope passes that panic on.
    let hung_up = |_| Stop::Failed(std::io::Error::other("a reading thread stopped"));
    let (mut results, mut spare) = (VecDeque::<Receiver<(T, Option<B>)>>::new(), vec![block]);
    let end = loop {
        let mut block = spare.pop().unwrap_or_default();
        match next(&mut block) {
            Ok(true) => {}
            end => break end,
        }
        let (sender, result) = sync_channel(1);
        results.push_back(result);
        let mut own = None;
        if let Err(TrySendError::Full(job) | TrySendError::Disconnected(job)) =
            jobs.try_send((block, sender))
        {
            let _ = job.1.send((work(&job.0), None));
            own = Some(job.0);
        }
        while let Some(first) = results.front() {
            let (result, block) = match first.try_recv() {
                Ok(done) => done,
                Err(_) if results.len() < most_results => break,
                Err(_) => first.recv().map_err(hung_up)?,
            };
            results.pop_front();
            spare.extend(block);
            take(result)?;
        }
        spare.extend(own);
    };
    // Even after a failed read, so that the number of cores never changes what is reported.
    for result in results {
        take(result.recv().map_err(hung_up)?.0)?;
    }
    end.map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_and_before_a_failed_read() {
        let (mut count, mut taken) = (0, Vec::new());
        let next = |block: &mut u32| {
            count += 1;
            *block = count;
            (count <= 500)
                .then_some(true)
                .ok_or(Stop::Failed(std::io::ErrorKind::Other.into()))
        };
        let work = |&block: &u32| {
            (0..block % 7).for_each(|_| thread::yield_now());
            block
        };
        let end = map_blocks(next, work, |result| {
            taken.push(result);
            Ok(())
        });
        assert!(end.is_err() && taken.into_iter().eq(1..=500));
    }
}
