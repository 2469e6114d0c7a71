//! Finds a table's column that gives the gold's answers away, whatever it is called.

use std::collections::{BTreeMap, HashMap};

use super::secrets::Answers;
use super::{Preset, Settings};
use crate::input::{Limits, Source};

/// Below this many documents outside the commonest answer, agreement can be luck.
const MIN_TELLING: usize = 10;
/// A column with fewer documents for each of its values fits any answers.
const MIN_DOCUMENTS_PER_VALUE: usize = 5;
/// Of the mistakes that always giving the commonest answer makes, the most that a leak leaves.
const MAX_MISTAKES_LEFT: f64 = 0.05;
/// Longer cells are texts to work from.
const MAX_ANSWER_CHARACTERS: usize = 60;

/// For each named column of `file`, settings that read it as the answers. There are none unless
/// the task's items are just an id and an answer.
pub(super) fn readings(task: &Settings, file: &Source, limits: &Limits) -> Vec<Settings> {
    let Ok(preset) = Preset::named(&task.preset) else {
        return Vec::new();
    };
    let schema = preset.kind().schema;
    let ([id, answer, ..], 2, Some(1)) = (schema.columns, schema.required, schema.main) else {
        return Vec::new();
    };
    let preview = preset
        .preview(file, limits)
        .ok()
        .flatten()
        .unwrap_or_default();
    let own_id = task.option("layout").and_then(|layout| layout.get(id.role));
    let is_short = |&(at, _): &(usize, &String)| {
        (preview.rows.iter()).all(|row| row[at].chars().count() < MAX_ANSWER_CHARACTERS)
    };
    let reading = |(_, name): (usize, &String)| {
        let mut layout = serde_json::json!({answer.role: name});
        if let Some(own) = own_id {
            layout[id.role] = own.clone();
        }
        let mut settings = Settings::new(preset.name);
        settings.set("layout", layout);
        settings
    };
    preview
        .names
        .iter()
        .enumerate()
        .filter(is_short)
        .map(reading)
        .collect()
}

/// Whether the answers follow from the column's values, as 0 and 1 do from the classes' names.
pub(super) fn determines(column: &Answers, gold: &Answers) -> bool {
    let (column, gold) = (by_document(column), by_document(gold));
    let (mut by_value, mut overall) = (HashMap::<_, Counts>::new(), Counts::new());
    for (document, answer) in &gold {
        if let Some(value) = column.get(document) {
            *by_value
                .entry(value)
                .or_default()
                .entry(answer)
                .or_default() += 1;
            *overall.entry(answer).or_default() += 1;
        }
    }
    let (without, with) = (
        mistakes(&overall),
        by_value.values().map(mistakes).sum::<usize>(),
    );
    without >= MIN_TELLING
        && by_value.len() * MIN_DOCUMENTS_PER_VALUE <= overall.values().sum()
        && with as f64 <= MAX_MISTAKES_LEFT * without as f64
}

/// How many documents have each answer.
type Counts<'a> = HashMap<&'a Vec<&'a str>, usize>;

/// Those of always giving the commonest answer.
fn mistakes(counts: &Counts) -> usize {
    counts.values().sum::<usize>() - counts.values().max().unwrap_or(&0)
}

fn by_document(answers: &Answers) -> BTreeMap<&str, Vec<&str>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for (document, answer) in answers {
        grouped
            .entry(document.as_str())
            .or_default()
            .push(answer.as_str());
    }
    grouped
}
