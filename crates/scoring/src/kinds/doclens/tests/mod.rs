//! Whole tasks, against judges whose answers the tests give.

mod judging;
mod loading;
mod worked;

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::judging::Verdicts;
use crate::{
    JudgeError, Judging, Limits, ReadOptions, Report, Scoring, Source, Task, TaskError, TaskSpec,
};

struct Fixture(TempDir);

impl Fixture {
    /// `settings` go before `[files]`, and may not name the preset.
    fn new(settings: &str, gold: &Value) -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        let task = format!("preset = 'doclens'\n{settings}\n[files]\ngold = 'gold.json'\n");
        fixture.write("task.toml", &task);
        fixture.write("gold.json", &gold.to_string());
        fixture
    }

    /// One example, whose input has the units 0 to 11.
    fn one(settings: &str, reference: &str) -> Self {
        Self::new(
            settings,
            &json!([{"example_id": 1, "input": units(12), "reference": reference}]),
        )
    }

    fn write(&self, name: &str, text: &str) -> Source {
        let path = self.0.path().join(name);
        fs::write(&path, text).unwrap();
        Source::new(path)
    }

    fn spec(&self) -> Result<TaskSpec, TaskError> {
        TaskSpec::from_folder(self.0.path())
    }

    fn load(&self) -> Result<Task, TaskError> {
        Task::load(&self.spec()?, &Limits::default())
    }

    fn try_judge(&self, run: &Value, judging: &Judging) -> Result<(Report, Verdicts), JudgeError> {
        let task = self.load().unwrap().judged_by(judging)?;
        let run = self.write("run.json", &run.to_string());
        match task.judge(&run, &ReadOptions::default())? {
            (Scoring::Scored(report), Some(verdicts)) => Ok((report, verdicts)),
            other => panic!("{other:?}"),
        }
    }

    fn score(&self, run: &Value, judging: &Judging) -> Report {
        self.try_judge(run, judging).unwrap().0
    }
}

/// A run for [`Fixture::one`].
fn answer(output: &str) -> Value {
    json!([{"example_id": "1", "output": output}])
}

/// `[0] u0. [1] u1.` and so on.
fn units(count: u32) -> String {
    (0..count)
        .map(|number| format!("[{number}] u{number}. "))
        .collect()
}

/// Right and total.
fn share(report: &Report, measure: &str) -> (u64, u64) {
    let share = report.measures[measure].share.unwrap();
    (share.right, share.total)
}

/// Claim recall, claim precision, citation recall and citation precision.
fn shares(report: &Report) -> [(u64, u64); 4] {
    [
        "claim_recall",
        "claim_precision",
        "citation_recall",
        "citation_precision",
    ]
    .map(|name| share(report, name))
}

/// The reply to a built-in prompt about claims.
fn each_claim(request: &Value, is_supported: impl Fn(&str) -> bool) -> String {
    let claims = request["claims"].as_object().unwrap().iter();
    let verdict = |claim: &Value| json!({"explanation": "So.", "supported": is_supported(claim.as_str().unwrap())});
    claims
        .map(|(number, claim)| (number.clone(), verdict(claim)))
        .collect::<Value>()
        .to_string()
}
