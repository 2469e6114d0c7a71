//! The reader processes of a site, as Linux shows them.

use std::fs;
use std::process::Command;

use super::{Site, eventually};

/// The ids of the site's children.
pub fn readers(site: &Site) -> Vec<u32> {
    let parents = Vec::from_iter(site.processes.iter().map(|it| u64::from(it.id())));
    let all = fs::read_dir("/proc").unwrap().flatten();
    all.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|&id| status_number(id, "PPid:").is_some_and(|it| parents.contains(&it)))
        .collect()
}

fn status_number(process: u32, key: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(key))?;
    line.split_whitespace().next()?.parse().ok()
}

/// In bytes, without the program's own pages. None once the process has ended.
pub fn memory_of(process: u32) -> Option<u64> {
    status_number(process, "RssAnon:").map(|kibibytes| kibibytes * 1024)
}

/// Waits for a reader that is over `bytes` into a file.
#[track_caller]
pub fn reader_past(site: &Site, bytes: u64) -> u32 {
    let is_past = |reader: &u32| {
        let files = fs::read_dir(format!("/proc/{reader}/fdinfo")).into_iter();
        files.flatten().flatten().any(|file| {
            let about = fs::read_to_string(file.path()).unwrap_or_default();
            let position = about
                .split_whitespace()
                .nth(1)
                .and_then(|it| it.parse().ok());
            position.is_some_and(|position: u64| position > bytes)
        })
    };
    eventually("a reader in a large file", || {
        readers(site).into_iter().find(is_past)
    })
}

pub fn signal(process: u32, name: &str) {
    let command = format!("kill -s {name} {process}");
    assert!(
        Command::new("sh")
            .args(["-c", &command])
            .status()
            .unwrap()
            .success()
    );
}
