//! The child's side: it takes orders on its standard input, and holds itself to its allowance.

use std::io::{self, BufWriter};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, process, thread};

use super::frames::{self, Kind};
use crate::sync::lock;

pub(super) const MEMORY_VARIABLE: &str = "GOLDBOARD_CHILD_MEMORY";
/// An allocator does not give everything back. Past this, a new process is the way to free it.
const MAX_LEFT_OVER: u64 = 64_000_000;

/// For questions to the supervisor while an order is carried out.
#[derive(Clone)]
pub struct Line(Arc<Mutex<Receiver<Vec<u8>>>>);

impl Line {
    /// For a step that has a time limit of its own.
    pub fn allow(&self, more: Duration) -> io::Result<()> {
        say(Kind::Longer, &(more.as_millis() as u64).to_le_bytes())
    }

    pub fn ask(&self, question: &[u8]) -> io::Result<Vec<u8>> {
        let told = lock(&self.0);
        say(Kind::Question, question)?;
        told.recv().map_err(io::Error::other)
    }
}

/// Carries out orders until the supervisor is gone. `prepare` loads what is trusted and is kept for
/// later orders. Only `work` counts against the allowance.
pub fn serve<T>(
    prepare: impl Fn(&[u8]) -> T,
    work: impl Fn(T, &Line) -> io::Result<Vec<u8>>,
) -> anyhow::Result<()> {
    let allowed: u64 = std::env::var(MEMORY_VARIABLE)?.parse()?;
    let (heard, told) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        while let Ok((_, body)) = frames::read(&mut io::stdin(), u64::MAX) {
            let _ = heard.send(body);
        }
        // Even in the middle of an order, so that no child outlives its supervisor.
        process::exit(0);
    })?;
    // A reader may catch a library's panic and refuse the file, so a panic is only noted at first.
    static PANICS: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|panic| *lock(&PANICS) += &format!("{panic}\n")));
    let line = Line(Arc::new(Mutex::new(told)));
    let prepare = |order: &[u8]| {
        lock(&PANICS).clear();
        prepare(order)
    };
    let serving = AssertUnwindSafe(|| carry_out_orders(&line, allowed, prepare, work));
    panic::catch_unwind(serving).unwrap_or_else(|_| {
        // It may have left a cache half made, so this process takes no more orders.
        eprint!("{}", lock(&PANICS));
        process::exit(101)
    })
}

fn carry_out_orders<T>(
    line: &Line,
    allowed: u64,
    prepare: impl Fn(&[u8]) -> T,
    work: impl Fn(T, &Line) -> io::Result<Vec<u8>>,
) -> anyhow::Result<()> {
    step_forward()?;
    // Threads' stacks count as memory, so they are made first.
    rayon::broadcast(|_| ());
    let mut at_rest = memory_held();
    loop {
        let order = lock(&line.0).recv()?;
        let before = memory_held();
        let prepared = prepare(&order);
        at_rest = (at_rest + memory_held()).saturating_sub(before);
        limit_memory(at_rest.saturating_add(allowed))?;
        say(Kind::Begun, &[])?;
        let answer = work(prepared, line)?;
        limit_memory(u64::MAX)?;
        let left_over = memory_held().saturating_sub(at_rest + answer.capacity() as u64);
        match left_over > MAX_LEFT_OVER + at_rest / 4 {
            true => say(Kind::LastAnswer, &answer)?,
            false => say(Kind::Answer, &answer)?,
        }
    }
}

fn say(kind: Kind, body: &[u8]) -> io::Result<()> {
    frames::write(&mut BufWriter::new(io::stdout().lock()), kind, body)
}

/// In bytes, as the limit counts them. It is 0 where the system does not tell.
fn memory_held() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmData:"));
    let kibibytes = line.and_then(|it| it.split_whitespace().next()?.parse::<u64>().ok());
    kibibytes.unwrap_or(0) * 1024
}

#[cfg(target_os = "linux")]
fn limit_memory(bytes: u64) -> io::Result<()> {
    let ceiling = rlimit::Resource::DATA.get_hard()?;
    rlimit::Resource::DATA.set(bytes.min(ceiling), ceiling)
}

/// If the machine runs out of memory, this process is the one to end. It leaves no dump, which
/// would hold the gold.
#[cfg(target_os = "linux")]
fn step_forward() -> io::Result<()> {
    // Some containers forbid these two.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    let _ = fs::write("/proc/self/comm", "goldboard-child");
    rlimit::Resource::CORE.set(0, 0)
}

#[cfg(not(target_os = "linux"))]
fn limit_memory(_: u64) -> io::Result<()> {
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn step_forward() -> io::Result<()> {
    Ok(())
}
