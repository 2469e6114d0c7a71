use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::judging::scripted::{chatting, entailing};
use crate::stats::{Ensemble, Fingerprint};
use crate::{
    Judging, Limits, ReadOptions, Report, Scoring, Source, Task, TaskError, TaskSpec, Verdicts,
};

struct Folder(TempDir);

impl Folder {
    /// With the inputs 1 to 4.
    fn new(settings: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let gold = (1..5).map(
            |id| json!({"id": id, "inputs": {"Data": format!("Fact {id}.")}, "outputs": "secret"}),
        );
        folder.write("gold", &gold.collect::<Value>());
        folder.write(
            "task.toml",
            &format!("preset = 'openlgauge'\n{settings}\n[files]\ngold = 'gold'"),
        );
        folder
    }

    fn write(&self, name: &str, content: &(impl ToString + ?Sized)) -> Source {
        fs::write(self.0.path().join(name), content.to_string()).unwrap();
        Source::new(self.0.path().join(name))
    }

    fn task(&self) -> Result<Task, TaskError> {
        Task::load(&TaskSpec::from_folder(self.0.path())?, &Limits::default())
    }

    fn judge(&self, run: Value, judging: &Judging) -> (Report, Verdicts) {
        let judging = judging.clone().accept_unresolved(true);
        let task = self.task().unwrap().judged_by(&judging).unwrap();
        match task
            .judge(&self.write("run", &run), &ReadOptions::default())
            .unwrap()
        {
            (Scoring::Scored(report), Some(verdicts)) => (report, verdicts),
            other => panic!("{other:?}"),
        }
    }
}

const FAITHFULNESS: &str = "aspects = ['data-to-text/faithfulness']";
const IGNORING: &str = "aspects = ['data-to-text/faithfulness']\nunresolved = 'ignore'";

/// It gives the label that follows `say` in the output.
fn obliging() -> Judging {
    chatting(|prompt, _| match prompt.split_once("say ") {
        Some((_, label)) => format!("Overall score: {}", label.lines().next().unwrap()),
        None => "Hm.".to_owned(),
    })
}

#[test]
fn inputs_weigh_the_same_and_a_missing_or_unresolved_one_is_zero() {
    let run = json!([
        {"id": 1, "system": "a", "outputs": {"T": "say Excellent"}},
        {"id": 1, "system": "b", "outputs": {"T": "say Fair"}},
        {"id": 2, "output": "say Good", "inputs": {"Data": "say Poor"}},
        {"id": 3, "outputs": {"T": "puzzling"}},
    ]);
    let (report, verdicts) = Folder::new(FAITHFULNESS).judge(run.clone(), &obliging());
    let values = report
        .measures
        .iter()
        .map(|(name, it)| (name.as_str(), it.value));
    assert_eq!(
        Vec::from_iter(values),
        [("faithfulness", 37.5), ("unresolved", 0.25)]
    );
    assert_eq!(verdicts.examples[0].outputs.len(), 2);
    let lenient = Folder::new(IGNORING);
    assert_eq!(lenient.judge(run, &obliging()).0.measures[0].value, 50.0);
}

#[test]
fn an_output_that_states_nothing_scores_zero() {
    let outputs = ["Fact 1.", ".", "Plan:", "[0]"];
    let run = (1..)
        .zip(outputs)
        .map(|(id, it)| json!({"id": id, "output": it}));
    let judging = entailing(|premise, claim| premise == claim);
    let (report, _) = Folder::new(IGNORING).judge(run.collect(), &judging);
    assert_eq!(report.measures[0].value, 25.0);
}

#[test]
fn nothing_resolved_is_undefined_unless_the_output_stated_a_score() {
    let all = |text: &str| (1..5).map(|id| json!({"id": id, "output": text})).collect();
    let folder = Folder::new(IGNORING);
    assert!(
        folder.judge(all("puzzling"), &obliging()).0.measures[0]
            .value
            .is_nan()
    );
    let echo = chatting(|prompt, _| prompt.split("### Your reply").next().unwrap().to_owned());
    let (report, _) = folder.judge(all("Overall score: Excellent"), &echo);
    assert_eq!(
        (report.measures[0].value, &*report.problems[0].code),
        (0.0, "score-in-output")
    );
}

#[test]
fn an_entailment_model_assesses_support_and_nothing_else() {
    let judging = entailing(|premise, claim| premise == claim);
    let run = json!([{"id": 1, "output": "Fact 1. It rains."}]);
    let (report, verdicts) = Folder::new(FAITHFULNESS).judge(run, &judging);
    assert_eq!(report.measures[0].value, 12.5);
    assert_eq!(
        verdicts.examples[0].outputs[0].aspects[0].errors[0].spans[0].start,
        8
    );
    let refusal = Folder::new("")
        .task()
        .unwrap()
        .judged_by(&judging)
        .unwrap_err();
    assert!(refusal.to_string().contains("cannot assess \"relevance\""));
}

#[test]
fn a_task_takes_in_its_own_aspect_files_and_template() {
    let folder = Folder::new("aspect_files = ['a.json']\ntemplate_file = 't.jinja'");
    assert_eq!(
        folder.task().unwrap_err().problems()[0].code,
        "missing-file"
    );
    folder.write(
        "a.json",
        &json!({"aspect_name": "wit", "aspect_definition": "d", "tone": "Good", "steps": null}),
    );
    folder.write("t.jinja", "say {{ tone }}");
    let judge = || {
        folder
            .judge(json!([{"id": 1, "output": "x"}]), &obliging())
            .0
    };
    let before = judge();
    assert_eq!(
        folder.task().unwrap().problems()[0].code,
        "template-without-outputs"
    );
    assert_eq!(Folder::new("").task().unwrap().problems(), []);
    assert_eq!(before.measures["wit"].value, 75.0 / 4.0);
    let settings = TaskSpec::from_folder(folder.0.path()).unwrap().settings;
    assert_eq!(
        toml::from_str(&toml::to_string(&settings).unwrap()),
        Ok(settings)
    );
    folder.write("t.jinja", "say {{ tone }}!");
    assert_ne!(judge().signature, before.signature);
    let outside = Folder::new("template_file = '../t.jinja'");
    assert_eq!(
        outside.task().unwrap_err().problems()[0].code,
        "missing-file"
    );
}

#[test]
fn copied_text_is_recognised_and_is_not_voted_on() {
    let (folder, options) = (Folder::new(FAITHFULNESS), ReadOptions::default());
    let task = folder.task().unwrap();
    let runs = ["a b", "a\n b", "a c"]
        .map(|text| folder.write(&hex::encode(text), &json!([{"id": 1, "output": text}])));
    let [first, copy, other] = runs
        .each_ref()
        .map(|run| Fingerprint::of(&task, None, run, &options).unwrap());
    assert!(first == copy && first != other);
    let mut ensemble = Ensemble::default();
    ensemble.add_run(&task, &runs[0], &options).unwrap();
    assert!(ensemble.is_empty());
}

#[test]
fn released_records_hold_no_rating_and_no_output_of_the_organizers() {
    let folder = Folder::new("");
    let derived = || {
        let spec = TaskSpec::from_folder(folder.0.path()).unwrap();
        let texts = spec
            .derive_released(folder.0.path(), &Limits::default())
            .unwrap();
        serde_json::from_slice::<Value>(&fs::read(texts[0].1.path()).unwrap()).unwrap()
    };
    assert_eq!(
        derived()[0],
        json!({"id": "1", "inputs": {"Data": "Fact 1."}})
    );
    folder.write("task.toml", "preset = 'meta-eval'\n[files]\ngold = 'gold'");
    let rated =
        |id: u8| json!({"id": id, "outputs": {"T": "t"}, "score": {"q": id}, "raters": [id]});
    folder.write("gold", &json!([rated(10), rated(9)]));
    let released =
        |id: &str| json!({"id": id, "inputs": {}, "outputs": {"T": "t"}, "aspects": ["q"]});
    assert_eq!(derived(), json!([released("9"), released("10")]));
}
