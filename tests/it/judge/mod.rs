//! Judges and DocLens, through the real binary.

mod chat;
mod config;
pub mod gauge;
mod hub;
mod llama_cpp;
pub mod mock;
mod model;
pub mod ollama;
mod providers;
mod steps;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cli::{Output, command, output_of};

const KEY: &str = "sk-not-a-real-key-0123456789";

/// A working folder with its own judges and cache of verdicts.
struct Desk(TempDir);

impl Desk {
    /// `judge` is the table of the judge named `test`.
    fn new(judge: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("judges.toml", &format!("[test]\n{judge}\n"));
        desk
    }

    /// With a task of one example and a run for it, which take one call to score.
    fn with_task(judge: &str) -> Self {
        let desk = Self::new(judge);
        desk.task("", &json!([{"example_id": 1, "input": "[0] It hurts."}]));
        desk.write(
            "run.json",
            &json!([{"example_id": 1, "output": "It hurts [0]."}]),
        );
        desk
    }

    fn task(&self, settings: &str, gold: &Value) {
        let task =
            format!("preset = 'doclens'\njudge = 'test'\n{settings}\n[files]\ngold = 'gold.json'");
        self.write("task.toml", &task);
        self.write("gold.json", gold);
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: &(impl ToString + ?Sized)) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content.to_string()).unwrap();
    }

    #[track_caller]
    fn read(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).expect(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = command(self.0.path(), arguments);
        command
            .env("GOLDBOARD_JUDGES", "judges.toml")
            .env("GOLDBOARD_VERDICT_CACHE", "verdicts")
            .env("TEST_KEY", KEY)
            .env_remove("OPENAI_API_KEY");
        command
    }

    fn try_run(&self, arguments: &str) -> Output {
        output_of(&mut self.command(arguments))
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> Output {
        let output = self.try_run(arguments);
        assert_eq!(output.status, 0, "{}", output.stderr);
        output
    }

    /// What it says on standard error.
    #[track_caller]
    fn fail(&self, arguments: &str) -> String {
        let output = self.try_run(arguments);
        assert_eq!(
            (output.status, &*output.stdout),
            (2, ""),
            "{}",
            output.stderr
        );
        output.stderr
    }

    #[track_caller]
    fn score(&self) -> Value {
        self.run("score . run.json --json --verdicts verdicts.json")
            .json()["measures"]
            .take()
    }

    /// The same, where the judge fails so often that there is no score unless one is asked for.
    #[track_caller]
    fn score_despite_failures(&self) -> Value {
        self.run("score . run.json --json --verdicts verdicts.json --accept-unresolved")
            .json()["measures"]
            .take()
    }

    /// The first sentence's, after [`Self::score`].
    fn verdict(&self) -> Value {
        self.read("verdicts.json")["examples"][0]["sections"][0]["sentences"][0].take()
    }
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The right and total of a share.
fn counts(measure: &Value) -> [u64; 2] {
    ["right", "total"].map(|key| measure[key].as_u64().unwrap())
}
