//! Gives any bytes to any reader. An input's first line is `TASK_FOLDER ROLE FILE_NAME [TIMES]`,
//! where the role is `run`, `parts` or one of the task's files. The rest is that file, whose marked
//! stretches are repeated so many times.

#![no_main]

mod cost;
mod stretch;

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use goldboard_scoring::{
    Code, Limits, Problem, ReadOptions, Released, Scoring, Source, Task, TaskSpec,
};

use cost::Cost;

const UNPACKED_BYTES: u64 = 2 << 20;

struct Loaded {
    spec: TaskSpec,
    released: Released,
    task: Task,
}

static TASKS: LazyLock<HashMap<String, Loaded>> = LazyLock::new(|| {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["tasks", "../gold/demo"].map(|parent| fs::read_dir(here.join(parent)).unwrap());
    let folders = folders
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let load = |folder: std::path::PathBuf| {
        let spec = TaskSpec::from_folder(&folder).unwrap();
        // As on a site, the validator gets the texts that are made from the gold.
        let (scratch, mut given) = (tempfile::tempdir().unwrap(), spec.clone());
        let derived = spec.derive_released(scratch.path(), &Limits::default());
        given.files.extend(derived.unwrap());
        let released = Released::load(&given, &Limits::default()).unwrap();
        let task = Task::load(&spec, &Limits::default()).unwrap();
        (
            folder.file_name().unwrap().display().to_string(),
            Loaded {
                spec,
                released,
                task,
            },
        )
    };
    folders
        .filter(|folder| folder.join("task.toml").exists())
        .map(load)
        .collect()
});

impl Loaded {
    /// What is wrong with a file that may unpack to so many bytes.
    fn read(&self, role: &str, source: &Source, unpacked_bytes: u64) -> Vec<Problem> {
        let mut limits = Limits::default();
        limits.unpacked_bytes = unpacked_bytes;
        if let "run" | "parts" = role {
            let options = ReadOptions::new(limits).parts(role == "parts");
            // Whatever is wrong with a run's bytes is a problem, never an error of the machine.
            let validation = self.released.validate(source, &options).unwrap();
            // Without its judge, a judged task gives an error.
            if let Ok(scoring) = self.task.score(source, &options) {
                assert_eq!(validation.is_valid(), matches!(scoring, Scoring::Scored(_)));
            }
            return validation.problems;
        }
        let mut spec = self.spec.clone();
        let Some((_, file)) = spec.files.iter_mut().find(|(it, _)| it.as_str() == role) else {
            return Vec::new();
        };
        *file = source.clone();
        Task::load(&spec, &limits).map_or_else(|error| error.problems(), |_| Vec::new())
    }

    /// The least limit that lets a file through, to within a factor of two.
    fn unpacked_size(&self, role: &str, source: &Source, mut size: u64) -> u64 {
        let is_refusal = |problem: &Problem| problem.code == Code::UnpackedTooLarge.as_str();
        while size < UNPACKED_BYTES && self.read(role, source, size).iter().any(is_refusal) {
            size = size * 2 + 1;
        }
        size
    }
}

fn check(input: &[u8]) -> Option<()> {
    let (head, bytes) = input.split_at(input.iter().position(|&byte| byte == b'\n')? + 1);
    let mut words = str::from_utf8(head).ok()?.split_whitespace();
    let (task, role, name) = (TASKS.get(words.next()?)?, words.next()?, words.next()?);
    let bytes = match words.next() {
        Some(times) => stretch::repeated(bytes, times.parse().ok()?),
        None => bytes.to_vec(),
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &bytes).unwrap();
    let (source, size) = (Source::new(file.path()).named(name), bytes.len() as u64);

    let cost = Cost::of(|| drop(task.read(role, &source, UNPACKED_BYTES)));
    if !cost.is_fair_for(size) {
        let size = task.unpacked_size(role, &source, size);
        assert!(cost.is_fair_for(size), "{size} bytes took {cost:?}");
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(
    // The Parquet reader catches some panics. libFuzzer's hook would abort on those, and a
    // backtrace would count as the reader's memory.
    init: std::panic::set_hook(Box::new(|panic| eprintln!("{panic}"))),
    |input: &[u8]| {
        check(input);
    }
);
