//! `competition.yaml`, of Codabench (version 2) or of CodaLab (version 1), in one shape.

use std::collections::BTreeSet;

use regex_lite::Regex;
use serde_json::Value;

use crate::domain::timestamp::Timestamp;
use crate::service::{Error, Result};

pub const FILE_NAME: &str = "competition.yaml";

/// Keys that are carried over, or that mean nothing here. Any other that is set is listed.
const OF_THE_TOP: [&str; 17] = [
    "version",
    "title",
    "description",
    "terms",
    "pages",
    "html",
    "registration_auto_approve",
    "has_registration",
    "docker_image",
    "competition_docker_image",
    "tasks",
    "phases",
    "solutions",
    "leaderboards",
    "leaderboard",
    "fact_sheet",
    "end_date",
];
const OF_A_PHASE: [&str; 21] = [
    "index",
    "phasenumber",
    "name",
    "label",
    "description",
    "color",
    "start",
    "start_date",
    "end",
    "tasks",
    "max_submissions",
    "max_submissions_per_day",
    "execution_time_limit",
    "hide_output",
    "hide_score_output",
    "public_data",
    "starting_kit",
    "scoring_program",
    "reference_data",
    "is_scoring_only",
    "leaderboard_management_mode",
];
const OF_A_TASK: [&str; 6] = [
    "index",
    "name",
    "description",
    "is_public",
    "scoring_program",
    "reference_data",
];

pub struct Bundle {
    pub title: String,
    pub description: String,
    pub needs_approval: bool,
    pub image: Option<String>,
    /// Each title with its file.
    pub pages: Vec<(String, String)>,
    pub terms: Option<String>,
    pub tasks: Vec<Task>,
    pub phases: Vec<Phase>,
    pub columns: Vec<Column>,
    /// Such as `Force_Best`.
    pub submission_rule: Option<String>,
    pub fact_sheet: Vec<Value>,
    /// The keys that are set and have no counterpart.
    pub unused: BTreeSet<String>,
}

pub struct Task {
    pub name: String,
    pub program: String,
    pub reference: String,
    pub solutions: Vec<String>,
}

pub struct Phase {
    pub name: String,
    pub description: String,
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    /// Places among the bundle's tasks.
    pub tasks: Vec<usize>,
    pub runs: Option<u32>,
    pub runs_per_day: Option<u32>,
    pub seconds: Option<u32>,
    pub hides_scores: bool,
    pub files: Vec<String>,
}

pub struct Column {
    pub key: String,
    pub title: Option<String>,
    pub ascends: bool,
    pub decimals: Option<u32>,
    pub is_hidden: bool,
    /// The operation, and the keys of its columns.
    pub computed: Option<(String, Vec<String>)>,
}

fn invalid(message: impl Into<String>) -> Error {
    Error::invalid(FILE_NAME, message)
}

pub fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => return None,
    };
    Some(text).filter(|it| !it.is_empty())
}

/// YAML 1.1, which those platforms read, has more words for it.
pub fn is_yes(value: &Value) -> bool {
    text(value).is_some_and(|it| ["true", "yes", "on"].contains(&it.to_lowercase().as_str()))
}

/// 0 means no limit.
fn count(value: &Value) -> Option<u32> {
    text(value)?.parse().ok().filter(|&it| it > 0)
}

/// A list's items or a table's values, in the order of one of their keys.
fn entries<'a>(value: &'a Value, order: &str) -> Vec<(String, &'a Value)> {
    let listed = value
        .as_array()
        .into_iter()
        .flatten()
        .map(|it| (String::new(), it));
    let keyed = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, it)| (key.clone(), it));
    let mut all = Vec::from_iter(listed.chain(keyed));
    all.sort_by_key(|(_, it)| it[order].as_i64());
    all
}

/// Year first, or else month first. It is UTC unless it has an offset.
fn moment(value: &Value) -> Result<Option<Timestamp>> {
    let Some(written) = text(value) else {
        return Ok(None);
    };
    let loose = Regex::new(
        r"^(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:[T ]+(\d{1,2}):(\d\d)(?::(\d\d))?)?$",
    );
    let loosely = || {
        let found = loose.ok()?.captures(&written)?;
        let [a, b, c, hour, minute, second] =
            [1, 2, 3, 4, 5, 6].map(|at| found.get(at).map_or("0", |it| it.as_str()));
        let [year, month, day] = if a.len() == 4 { [a, b, c] } else { [c, a, b] };
        format!("{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{minute:0>2}:{second:0>2}Z")
            .parse()
            .ok()
    };
    let read: Option<jiff::Timestamp> = written.parse().ok().or_else(loosely);
    let unreadable = || {
        invalid(format!(
            "Write the date “{written}” as 2030-12-31 or 2030-12-31 23:59"
        ))
    };
    Ok(Some(read.ok_or_else(unreadable)?.into()))
}

impl Bundle {
    pub fn parse(yaml: &str) -> Result<Self> {
        let read = || {
            let mut top: serde_yaml_ng::Value = serde_yaml_ng::from_str(yaml)?;
            top.apply_merge()?;
            anyhow::Ok(serde_json::to_value(top)?)
        };
        let top = read().map_err(|error| invalid(error.to_string()))?;
        let is_codalab = count(&top["version"]).is_none_or(|it| it == 1);
        let board = entries(&top["leaderboards"], "index")
            .first()
            .map_or(&top["leaderboard"], |it| it.1);
        let pages = entries(&top["pages"], "index")
            .into_iter()
            .map(|(_, it)| (text(&it["title"]), &it["file"]));
        let html = entries(&top["html"], "")
            .into_iter()
            .filter(|it| it.0 != "terms");
        let pages = pages.chain(html.map(|(name, file)| (Some(name), file)));
        let mut bundle = Self {
            title: text(&top["title"]).ok_or_else(|| invalid("Give the competition a title"))?,
            description: text(&top["description"]).unwrap_or_default(),
            needs_approval: match is_codalab {
                true => is_yes(&top["has_registration"]),
                false => !is_yes(&top["registration_auto_approve"]),
            },
            image: text(&top["docker_image"]).or(text(&top["competition_docker_image"])),
            pages: pages
                .filter_map(|(title, file)| title.zip(text(file)))
                .collect(),
            terms: text(&top["terms"]).or(text(&top["html"]["terms"])),
            tasks: Vec::new(),
            phases: Vec::new(),
            columns: columns(&board["columns"], is_codalab),
            submission_rule: text(&board["submission_rule"]),
            fact_sheet: Vec::from_iter(
                entries(&top["fact_sheet"], "")
                    .into_iter()
                    .map(|it| it.1.clone()),
            ),
            unused: BTreeSet::new(),
        };
        bundle.note_unused(&top, &OF_THE_TOP, "");
        if entries(&top["leaderboards"], "").len() > 1 {
            bundle
                .unused
                .insert("leaderboards after the first".to_owned());
        }
        let tasks = entries(&top["tasks"], "index");
        for (_, task) in &tasks {
            let is_own = |it: &&Value| {
                it["tasks"]
                    .as_array()
                    .is_some_and(|all| all.contains(&task["index"]))
            };
            let solutions = entries(&top["solutions"], "index")
                .into_iter()
                .map(|it| it.1);
            bundle.add_task(
                task,
                solutions
                    .filter(is_own)
                    .filter_map(|it| text(&it["path"]))
                    .collect(),
            )?;
            bundle.note_unused(task, &OF_A_TASK, "a task’s ");
        }
        for (_, phase) in entries(
            &top["phases"],
            if is_codalab { "phasenumber" } else { "index" },
        ) {
            let place = |index: &Value| {
                let found = tasks.iter().position(|(_, it)| it["index"] == *index);
                found.ok_or_else(|| {
                    invalid(format!(
                        "A phase names the task {index}, which the bundle lacks"
                    ))
                })
            };
            let own = match is_codalab {
                true => vec![bundle.add_task(phase, Vec::new())?],
                false => phase["tasks"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(place)
                    .collect::<Result<_>>()?,
            };
            bundle.add_phase(phase, own, is_yes(&board["hidden"]))?;
        }
        // A phase without an end lasts until the next.
        let mut next = moment(&top["end_date"])?;
        for phase in bundle.phases.iter_mut().rev() {
            phase.end = phase.end.or(next.filter(|&next| Some(next) > phase.start));
            next = phase.start;
        }
        match bundle.phases.iter().any(|it| !it.tasks.is_empty()) && !bundle.columns.is_empty() {
            true => Ok(bundle),
            false => Err(invalid(
                "Give it a phase with a task, and a leaderboard with a column",
            )),
        }
    }

    fn note_unused(&mut self, table: &Value, known: &[&str], whose: &str) {
        let set = table
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, it)| !it.is_null() && **it != false);
        let unknown = set.filter(|(key, _)| !known.contains(&key.as_str()));
        self.unused
            .extend(unknown.map(|(key, _)| format!("{whose}{key}")));
    }

    /// Gives its place.
    fn add_task(&mut self, task: &Value, solutions: Vec<String>) -> Result<usize> {
        let name = text(&task["name"])
            .or(text(&task["label"]))
            .unwrap_or("Task".to_owned());
        if text(&task["ingestion_program"]).is_some() {
            return Err(Error::refused(
                "runs-participants-code",
                format!(
                    "The task “{name}” has an ingestion program, so it needs participants’ code to be run. Goldboard scores results only."
                ),
            ));
        }
        let path = |key: &str| {
            text(&task[key]).ok_or_else(|| invalid(format!("Give the task “{name}” its {key}")))
        };
        let (program, reference) = (path("scoring_program")?, path("reference_data")?);
        self.tasks.push(Task {
            name,
            program,
            reference,
            solutions,
        });
        Ok(self.tasks.len() - 1)
    }

    fn add_phase(&mut self, phase: &Value, tasks: Vec<usize>, is_board_hidden: bool) -> Result<()> {
        self.note_unused(phase, &OF_A_PHASE, "a phase’s ");
        if phase["is_scoring_only"] == false {
            self.unused
                .insert("submissions of code (is_scoring_only is false)".to_owned());
        }
        let hides = ["hide_output", "hide_score_output"]
            .iter()
            .any(|key| is_yes(&phase[key]));
        self.phases.push(Phase {
            name: text(&phase["name"])
                .or(text(&phase["label"]))
                .unwrap_or("Phase".to_owned()),
            description: text(&phase["description"]).unwrap_or_default(),
            start: moment(&phase["start"])?.or(moment(&phase["start_date"])?),
            end: moment(&phase["end"])?,
            tasks,
            runs: count(&phase["max_submissions"]),
            runs_per_day: count(&phase["max_submissions_per_day"]),
            seconds: count(&phase["execution_time_limit"]),
            hides_scores: hides
                || is_board_hidden
                || phase["leaderboard_management_mode"] == "hide_results",
            files: ["starting_kit", "public_data"]
                .iter()
                .filter_map(|key| text(&phase[key]))
                .collect(),
        });
        Ok(())
    }
}

fn columns(all: &Value, is_codalab: bool) -> Vec<Column> {
    let all = entries(all, if is_codalab { "rank" } else { "index" });
    let key_of = |(name, column): &(String, &Value)| text(&column["key"]).unwrap_or(name.clone());
    let column = |entry: &(String, &Value)| {
        let it = entry.1;
        let indexes = text(&it["computation_indexes"])
            .map(|it| Vec::from_iter(it.split(',').map(|it| it.trim().to_owned())));
        let listed = || {
            Some(
                it["computation_indexes"]
                    .as_array()?
                    .iter()
                    .filter_map(text)
                    .collect(),
            )
        };
        let indexes: Vec<String> = indexes.or_else(listed).unwrap_or_default();
        let sources = all
            .iter()
            .filter(|(_, other)| text(&other["index"]).is_some_and(|it| indexes.contains(&it)));
        // CodaLab's is a mean of ranks, which depends on the other teams.
        let of_ranks = it["computed"].is_object().then(|| "rank".to_owned());
        Column {
            key: key_of(entry),
            title: text(&it["title"]).or(text(&it["label"])),
            ascends: it["sorting"] == "asc" || it["sort"] == "asc",
            decimals: count(&it["precision"]).or(count(&it["numeric_format"])),
            is_hidden: is_yes(&it["hidden"]),
            computed: text(&it["computation"])
                .or(of_ranks)
                .map(|how| (how, sources.map(key_of).collect())),
        }
    };
    all.iter().map(column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_those_platforms_read_them() {
        let read = |written: &str| moment(&written.into()).map(|it| it.unwrap().to_string());
        for written in [
            "3-1-2026",
            "03/01/2026",
            "2026-3-1",
            "2026-03-01 00:00:00",
            "2026-03-01T01:00:00+01:00",
        ] {
            assert_eq!(read(written).unwrap(), "2026-03-01T00:00:00Z", "{written}");
        }
        assert!(read("31-12-2026").is_err() && read("3-1-26").is_err());
    }
}
