//! Works on the blocks of a file on several cores, and takes the results in file order.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use crate::input::Stop;

/// One thread reads for all of them, and cannot feed more.
const MAX_WORKERS: usize = 8;
const BLOCKS_PER_WORKER: usize = 8;

/// Calls `take` with `work` of each block. `next` refills a block, and says whether there was
/// more. Short files never start a thread.
pub(crate) fn map_blocks<B: Default + Send, T: Send>(
    mut next: impl FnMut(&mut B) -> Result<bool, Stop>,
    work: impl Fn(&B) -> T + Sync,
    mut take: impl FnMut(T) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut block = B::default();
    for _ in 0..BLOCKS_PER_WORKER {
        if !next(&mut block)? {
            return Ok(());
        }
        take(work(&block))?;
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for _ in 0..cores.min(MAX_WORKERS) {
            let (blocks, inbox) = channel::<B>();
            let (outbox, results) = channel();
            let work = &work;
            let run = move || {
                inbox
                    .iter()
                    .try_for_each(|block| outbox.send((work(&block), block)).ok())
            };
            thread::Builder::new()
                .spawn_scoped(scope, run)
                .map_err(Stop::Failed)?;
            workers.push(Worker { blocks, results });
        }
        deal(next, &workers, take)
    })
}

struct Worker<B, T> {
    blocks: Sender<B>,
    results: Receiver<(T, B)>,
}

/// Deals blocks out in turn, so that collecting in turn restores their order.
fn deal<B: Default, T>(
    mut next: impl FnMut(&mut B) -> Result<bool, Stop>,
    workers: &[Worker<B, T>],
    mut take: impl FnMut(T) -> Result<(), Stop>,
) -> Result<(), Stop> {
    // A worker only hangs up by panicking, and the scope passes that panic on.
    let hung_up = || Stop::Failed(std::io::Error::other("a reading thread stopped"));
    let mut collect = |turn: usize| {
        let (result, block) = workers[turn % workers.len()]
            .results
            .recv()
            .map_err(|_| hung_up())?;
        take(result).map(|()| block)
    };
    let (mut dealt, mut collected) = (0, 0);
    let end = loop {
        let mut block = B::default();
        if dealt - collected == workers.len() * BLOCKS_PER_WORKER {
            block = collect(collected)?;
            collected += 1;
        }
        match next(&mut block) {
            Ok(true) => workers[dealt % workers.len()]
                .blocks
                .send(block)
                .map_err(|_| hung_up())?,
            end => break end,
        }
        dealt += 1;
    };
    // Even after a failed read, so that the number of cores never changes what is reported.
    for turn in collected..dealt {
        collect(turn)?;
    }
    end.map(drop)
}
