//! Gives any bytes to any reader. An input's first line is `TASK_FOLDER ROLE FILE_NAME`, where the
//! role is `run`, `parts` or one of the task's files; the rest is that file.

#![no_main]

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use goldboard::scoring::{Limits, ReadOptions, Released, Scoring, Source, Task, TaskSpec};

static TASKS: LazyLock<HashMap<String, (TaskSpec, Released, Task)>> = LazyLock::new(|| {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["tasks", "../gold/demo"].map(|parent| fs::read_dir(here.join(parent)).unwrap());
    let folders = folders
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let load = |folder: std::path::PathBuf| {
        let spec = TaskSpec::from_folder(&folder).unwrap();
        let released = Released::load(&spec, &limits()).unwrap();
        let task = Task::load(&spec, &limits()).unwrap();
        (
            folder.file_name().unwrap().display().to_string(),
            (spec, released, task),
        )
    };
    folders
        .filter(|folder| folder.join("task.toml").exists())
        .map(load)
        .collect()
});

fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.unpacked_bytes = 2 << 20;
    limits
}

fn read(input: &[u8]) -> Option<()> {
    let (head, bytes) = input.split_at(input.iter().position(|&byte| byte == b'\n')? + 1);
    let mut words = str::from_utf8(head).ok()?.split_whitespace();
    let ((spec, released, task), role, name) =
        (TASKS.get(words.next()?)?, words.next()?, words.next()?);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let source = Source::new(file.path()).named(name);

    if let "run" | "parts" = role {
        let options = ReadOptions::new(limits()).parts(role == "parts");
        // Whatever is wrong with a run's bytes is a problem, never an error of the machine.
        let validation = released.validate(&source, &options).unwrap();
        // Without its judge, a judged task gives an error. Texts that are only in a gold file are
        // known to the scorer alone, so a task here gives them a file of their own.
        if let Ok(scoring) = task.score(&source, &options) {
            assert_eq!(validation.is_valid(), matches!(scoring, Scoring::Scored(_)));
        }
    } else {
        let mut spec = spec.clone();
        *spec
            .files
            .iter_mut()
            .find(|(known, _)| known.as_str() == role)?
            .1 = source;
        let _ = Task::load(&spec, &limits());
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    read(input);
});
