//! The scoring commands, through the real binary.

mod analysis;
mod corpus;
mod drugprot;
mod init;
mod parquet;
mod posology;
mod score;
mod settings;
mod several_runs;
mod tabular_corpora;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

/// `arguments` are separated by spaces.
pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_goldboard"));
    command
        .current_dir(folder)
        .args(arguments.split_whitespace())
        .env("NO_COLOR", "1");
    command
}

pub fn output_of(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output {
        status: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

fn goldboard(folder: &Path, arguments: &str) -> Output {
    output_of(&mut command(folder, arguments))
}

fn json_counts(counted: &Value) -> [u64; 3] {
    ["tp", "fp", "fn"].map(|key| counted[key].as_u64().unwrap())
}
