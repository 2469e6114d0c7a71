//! A site, people who use it, and the demo's data to use it with.

mod pages;
mod person;
mod provider;
mod site;
mod smtp;

use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use pages::{demo_sign_in, every_kind_of_page};
pub use person::{Answer, Person};
pub use provider::Provider;
pub use site::{PASSWORD, Site, binary, copy_folder, free_port, new_database, routes};
pub use smtp::Smtp;

/// The competition that [`Site::import`] makes, its track, and the phase named `p`.
pub const C: &str = "/api/v1/competitions/c";
pub const P: &str = "/api/v1/competitions/c/tracks/t/phases/p";
pub const PAST: &str = "2020-01-01T00:00:00Z";
pub const FUTURE: &str = "2099-01-01T00:00:00Z";

pub fn demo_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("gold/demo")
        .join(path)
}

pub fn demo_text(path: &str) -> String {
    std::fs::read_to_string(demo_path(path)).unwrap()
}

/// Runs on the demo's test task, with TP, FP and FN as a separate script counted them.
pub const BEST: (&str, [u64; 3]) = ("kinase-crew.2", [77, 15, 12]);
pub const GOOD: (&str, [u64; 3]) = ("ligand-lovers.3", [75, 22, 14]);
pub const POOR: (&str, [u64; 3]) = ("null-hypothesis.1", [35, 17, 54]);
pub const BROKEN: &str = "900000021\tINHIBITOR\tArg1:T1\n";

/// A real PNG file.
pub fn picture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/images/leaderboard.png")
}

/// A time this many seconds from now.
pub fn in_seconds(seconds: i64) -> String {
    jiff::Timestamp::from_second(jiff::Timestamp::now().as_second() + seconds)
        .unwrap()
        .to_string()
}

pub fn run((name, _): (&str, [u64; 3])) -> String {
    demo_text(&format!("runs/test/{name}.tsv"))
}

pub fn f1((_, [tp, fp, fn_]): (&str, [u64; 3])) -> f64 {
    (2 * tp) as f64 / (2 * tp + fp + fn_) as f64
}

pub fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

pub fn zip<N: AsRef<str>, B: AsRef<[u8]>>(files: impl IntoIterator<Item = (N, B)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name.as_ref(), zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn unzip(bytes: &[u8]) -> std::collections::BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let read = |index| {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        let text = String::from_utf8_lossy(&bytes).into_owned();
        (
            entry.enclosed_name().unwrap().to_str().unwrap().to_owned(),
            text,
        )
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len())
        .map(read)
        .collect()
}

/// Waits for something that happens in the background. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(
            start.elapsed() < Duration::from_secs(180),
            "gave up waiting for {what}"
        );
        std::thread::sleep(Duration::from_millis(25));
    }
}
