//! Waits for a started program, collects what it writes, and ends it once it is past a bound.

use std::io::{self, Read};
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, path::Path};

use super::Bounds;
use crate::scoring::{Ended, human_bytes};

/// For what it prints on each stream, and for its output folder.
pub(super) const MAX_OUTPUT_BYTES: u64 = 64_000_000;
/// Of each stream, a log keeps this much of the start and of the end.
const KEPT_BYTES: usize = 32_000;
/// Empty files take no room on a disk, but each takes memory.
const MAX_FILES: u64 = 100_000;
const LOOK_AGAIN: Duration = Duration::from_millis(10);

/// Reads a stream to its end, or until it is over the limit, and says which.
fn collect(
    stream: impl Read + Send + 'static,
    is_over: Sender<bool>,
) -> io::Result<JoinHandle<Vec<u8>>> {
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        let _ = stream.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut bytes);
        let _ = is_over.send(bytes.len() as u64 > MAX_OUTPUT_BYTES);
        bytes
    })
}

/// Also gives all that came through `more`. Memory, processes and files are watched only in a sandbox.
pub(super) fn finish(
    mut child: Child,
    more: impl Read + Send + 'static,
    bounds: Bounds,
    is_confined: bool,
) -> io::Result<(Ended, Vec<u8>)> {
    let (start, (report, reports)) = (Instant::now(), mpsc::channel());
    let (Some(printed), Some(errors)) = (child.stdout.take(), child.stderr.take()) else {
        unreachable!("both are piped");
    };
    let streams = [
        collect(printed, report.clone()),
        collect(errors, report.clone()),
        collect(more, report),
    ];
    let passed = loop {
        match reports.recv_timeout(LOOK_AGAIN) {
            Ok(true) => break Some(format!("{} of output", human_bytes(MAX_OUTPUT_BYTES))),
            Err(RecvTimeoutError::Disconnected) if child.try_wait()?.is_some() => break None,
            Err(RecvTimeoutError::Disconnected) => thread::sleep(LOOK_AGAIN / 10),
            Ok(false) | Err(RecvTimeoutError::Timeout) => {}
        }
        if start.elapsed() > bounds.time {
            break Some(format!("{} s", bounds.time.as_secs()));
        } else if let Some(limit) = is_confined.then(|| passed_by(child.id(), bounds)).flatten() {
            break Some(limit);
        }
    };
    child.kill()?;
    let status = child.wait()?;
    // Outside a sandbox, its children can outlive it and keep the streams open.
    let [printed, errors, more] = streams.map(|stream| {
        let stream = stream
            .ok()
            .filter(|it| is_confined || passed.is_none() || it.is_finished());
        stream.and_then(|it| it.join().ok()).unwrap_or_default()
    });
    let failure = passed.map(|limit| format!("it went past the limit of {limit}"));
    let ended = Ended {
        failure: failure.or_else(|| failure_of(status)),
        log: [&printed, &errors].map(|it| shortened(it)).concat(),
        printed: String::from_utf8_lossy(&printed).into_owned(),
        files: Default::default(),
    };
    Ok((ended, more))
}

fn failure_of(status: ExitStatus) -> Option<String> {
    match status.code() {
        Some(0) => None,
        Some(code @ (126 | 127)) => Some(format!(
            "its command cannot be started (exit status {code})"
        )),
        Some(code) => Some(format!("it ended with exit status {code}")),
        None => Some("it was ended by a signal".to_owned()),
    }
}

fn shortened(bytes: &[u8]) -> String {
    let text = |bytes| String::from_utf8_lossy(bytes).replace('\0', "");
    let whole = match bytes.len().checked_sub(2 * KEPT_BYTES) {
        Some(left_out @ 1..) => {
            let (start, end) = (&bytes[..KEPT_BYTES], &bytes[bytes.len() - KEPT_BYTES..]);
            format!(
                "{}\n[{} left out]\n{}",
                text(start),
                human_bytes(left_out as u64),
                text(end)
            )
        }
        _ => text(bytes),
    };
    if whole.is_empty() || whole.ends_with('\n') {
        whole
    } else {
        whole + "\n"
    }
}

/// Where Linux lists the processes that a thread has started.
pub(super) fn children_file(thread: &Path) -> io::Result<String> {
    fs::read_to_string(thread.join("children"))
}

/// The limit that a sandbox's processes have passed together. An orphan stays among them, since the
/// sandbox has an init of its own.
fn passed_by(sandbox: u32, bounds: Bounds) -> Option<String> {
    let (mut waiting, mut threads, mut memory, mut files) = (vec![sandbox], 0, 0, 0);
    while let Some(process) = waiting.pop() {
        let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
        let sizes = status.lines().filter_map(|line| {
            let size = ["RssAnon:", "RssShmem:", "VmSwap:"]
                .iter()
                .find_map(|key| line.strip_prefix(key))?;
            size.split_whitespace().next()?.parse::<u64>().ok()
        });
        memory += sizes.sum::<u64>() * 1024;
        for thread in fs::read_dir(format!("/proc/{process}/task"))
            .into_iter()
            .flatten()
            .flatten()
        {
            let children = children_file(&thread.path()).unwrap_or_default();
            waiting.extend(
                children
                    .split_whitespace()
                    .filter_map(|it| it.parse::<u32>().ok()),
            );
            threads += 1;
        }
        // The first three are the sandbox itself, and see the machine's files until it is built.
        if threads > OWN_PROCESSES && files == 0 {
            files = files_of(process);
        }
        if threads + waiting.len() > bounds.processes as usize + OWN_PROCESSES {
            return Some(format!("{} processes and threads", bounds.processes));
        }
    }
    let memory =
        (memory > bounds.memory).then(|| format!("{} of memory", human_bytes(bounds.memory)));
    memory.or((files > MAX_FILES).then(|| format!("{MAX_FILES} files")))
}

const OWN_PROCESSES: usize = 3;

#[cfg(unix)]
fn files_of(process: u32) -> u64 {
    let disks =
        ["app", "dev/shm"].map(|it| rustix::fs::statvfs(format!("/proc/{process}/root/{it}")));
    disks
        .iter()
        .flatten()
        .map(|it| it.f_files.saturating_sub(it.f_ffree))
        .sum()
}

#[cfg(not(unix))]
fn files_of(_: u32) -> u64 {
    0
}
