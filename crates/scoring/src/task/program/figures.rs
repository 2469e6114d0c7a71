//! From what a program wrote to tallies. An error here is a sentence for organizers: it can quote the gold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::Ended;
use super::options::{Computation, Declared, PerDocument};
use crate::input::decode;
use crate::problems::wording::quoted;
use crate::tallies::{MeasureTallies, NO_LABEL, Tallies};

const DOCUMENTS: &str = "documents.jsonl";
const MAX_LABELS: usize = 1000;

/// One line of `documents.jsonl`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    id: Value,
    measure: Option<String>,
    label: Option<String>,
    tp: Option<f64>,
    fp: Option<f64>,
    #[serde(rename = "fn")]
    missed: Option<f64>,
    value: Option<f64>,
}

pub(super) fn tallies(declared: &[Declared], ended: &Ended, help: &str) -> Result<Tallies, String> {
    let (stated, rows) = (stated_figures(ended)?, rows(declared, ended)?);
    let ids = Vec::from_iter(BTreeSet::from_iter(rows.iter().map(|(id, _)| id)));
    let mut tallies = Tallies::new(ids.iter().collect());
    // Computed measures come last, whichever place they have in the list.
    let (computed, read): (Vec<_>, Vec<_>) = declared.iter().partition(|it| it.computed.is_some());
    let mut printed = Vec::new();
    for measure in read {
        let own = match measure.per_document {
            None => {
                MeasureTallies::total(number(measure, &figure(measure, stated.as_ref(), ended)?)?)
            }
            Some(kind) => {
                printed.extend(
                    figure(measure, stated.as_ref(), ended)
                        .ok()
                        .map(|it| (measure, it)),
                );
                of_documents(measure, kind, &rows, &ids)?
            }
        };
        tallies = tallies.with(&measure.key, own.about(measure.info(help)));
    }
    let mut values = BTreeMap::from_iter(
        tallies
            .measures()
            .into_iter()
            .map(|(key, it)| (key, it.value)),
    );
    for (measure, text) in printed {
        require_agreement(measure, &text, values[&measure.key])?;
    }
    for measure in computed {
        let value = compute(measure, &values)?;
        values.insert(measure.key.clone(), value);
        tallies = tallies.with(
            &measure.key,
            MeasureTallies::total(value).about(measure.info(help)),
        );
    }
    Ok(tallies)
}

fn text_of(ended: &Ended, name: &str) -> Option<String> {
    decode(&ended.files.get(name)?[..]).ok()
}

/// Those of `scores.json`, or else of `scores.txt`. None if there is neither.
fn stated_figures(ended: &Ended) -> Result<Option<BTreeMap<String, String>>, String> {
    if let Some(json) = text_of(ended, "scores.json") {
        // Python writes these, and JSON has no such numbers.
        let undefined = Regex::new(r"([:\[,]\s*)-?(NaN|Infinity)\b").expect("it is a pattern");
        let json = undefined.replace_all(&json, "${1}null");
        let all: BTreeMap<String, Value> = serde_json::from_str(&json)
            .map_err(|error| format!("its scores.json is not one JSON object ({error})"))?;
        let text = |value: Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        return Ok(Some(
            all.into_iter().map(|(key, it)| (key, text(it))).collect(),
        ));
    }
    let tidy = |text: &str| text.trim().trim_matches(['"', '\'']).to_owned();
    Ok(text_of(ended, "scores.txt").map(|text| {
        let pairs = text.lines().filter_map(|line| line.split_once(':'));
        pairs.map(|(key, value)| (tidy(key), tidy(value))).collect()
    }))
}

/// As the program wrote it.
fn figure(
    measure: &Declared,
    stated: Option<&BTreeMap<String, String>>,
    ended: &Ended,
) -> Result<String, String> {
    let key = quoted(&measure.key);
    let Some(pattern) = &measure.pattern else {
        let stated = stated.ok_or("it wrote neither scores.json nor scores.txt")?;
        let keys = Vec::from_iter(stated.keys().take(30).map(|it| quoted(it))).join(", ");
        let lacking = || format!("its scores have no {key}, only: {keys}");
        return stated.get(&measure.key).cloned().ok_or_else(lacking);
    };
    let (text, place) = match &measure.file {
        Some(name) => (
            text_of(ended, name).ok_or(format!("it wrote no {name}"))?,
            &**name,
        ),
        None => (ended.printed.clone(), "its standard output"),
    };
    let pattern = Regex::new(&format!("(?mR){pattern}")).map_err(|error| error.to_string())?;
    // A pattern such as `([\d.]+)` stops within 5e-05 and 0,53, and would give 5 and 0.
    let goes_on = Regex::new(r"^([eE][-+]?\d+|[,.]?\d+)").expect("it is a pattern");
    let found = pattern.captures_iter(&text).filter_map(|all| {
        let (figure, end) = (all.get(1)?, all.get(0)?.end());
        let rest = goes_on.find(&text[end..]).filter(|rest| {
            end == figure.end()
                && !(rest.as_str().starts_with(',') && figure.as_str().contains('.'))
        });
        Some(text[figure.start()..figure.end() + rest.map_or(0, |it| it.len())].trim())
    });
    match Vec::from_iter(BTreeSet::from_iter(found))[..] {
        [only] => Ok(only.to_owned()),
        [] => Err(format!("the pattern of {key} finds nothing in {place}")),
        _ => Err(format!(
            "the pattern of {key} finds several different figures in {place}"
        )),
    }
}

fn number(measure: &Declared, text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|it: &f64| it.is_finite());
    number.ok_or_else(|| {
        format!(
            "it gave {} for {}, which is no number",
            quoted(text),
            quoted(&measure.key)
        )
    })
}

/// The program may have rounded its own figure.
fn require_agreement(measure: &Declared, text: &str, summed: f64) -> Result<(), String> {
    let decimals = text
        .split_once('.')
        .map_or(0, |(_, it)| it.len())
        .clamp(2, 6);
    match (number(measure, text)? - summed).abs() <= 0.500_001 / 10_f64.powi(decimals as i32) {
        true => Ok(()),
        false => Err(format!(
            "it gave {text} for {}, but its {DOCUMENTS} adds up to {summed}",
            quoted(&measure.key)
        )),
    }
}

fn compute(measure: &Declared, values: &BTreeMap<String, f64>) -> Result<f64, String> {
    let each = measure.of.iter().map(|key| values.get(key).copied());
    let each = each.collect::<Option<Vec<f64>>>();
    let each = each.ok_or_else(|| {
        format!(
            "{} is computed from a measure that is not declared before it",
            quoted(&measure.key)
        )
    })?;
    Ok(match measure.computed {
        Some(Computation::Min) => each.into_iter().fold(f64::INFINITY, f64::min),
        Some(Computation::Max) => each.into_iter().fold(f64::NEG_INFINITY, f64::max),
        Some(Computation::Avg) => each.iter().sum::<f64>() / each.len() as f64,
        Some(Computation::Sum) | None => each.iter().sum(),
    })
}

/// Each with its document's id, and with its measure filled in.
fn rows(declared: &[Declared], ended: &Ended) -> Result<Vec<(String, Row)>, String> {
    let detailed = Vec::from_iter(declared.iter().filter(|it| it.per_document.is_some()));
    if detailed.is_empty() {
        return Ok(Vec::new());
    }
    let text = text_of(ended, DOCUMENTS).ok_or(format!("it wrote no {DOCUMENTS}"))?;
    let lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty());
    let row = |(number, line): (u64, &str)| {
        let wrong = |reason: String| format!("line {number} of its {DOCUMENTS} {reason}");
        let mut row: Row =
            serde_json::from_str(line).map_err(|it| wrong(format!("cannot be read ({it})")))?;
        match (&row.measure, &detailed[..]) {
            (None, [only]) => row.measure = Some(only.key.clone()),
            (None, _) => return Err(wrong("names no measure".to_owned())),
            _ => {}
        }
        let id = row
            .id
            .as_str()
            .map_or_else(|| row.id.to_string(), str::to_owned);
        Ok((id, row))
    };
    lines.map(row).collect()
}

/// NumPy and pandas write 2.0 for 2.
fn count(number: Option<f64>) -> Option<u64> {
    let whole = number.filter(|it| it.fract() == 0.0 && (0.0..1e12).contains(it));
    whole.map(|it| it as u64)
}

fn of_documents(
    measure: &Declared,
    kind: PerDocument,
    rows: &[(String, Row)],
    ids: &[&String],
) -> Result<MeasureTallies, String> {
    let key = quoted(&measure.key);
    let own = Vec::from_iter(
        rows.iter()
            .filter(|(_, row)| row.measure.as_ref() == Some(&measure.key)),
    );
    let labels = BTreeSet::from_iter(own.iter().filter_map(|(_, row)| row.label.clone()));
    let labels: Arc<[String]> = labels.into_iter().collect();
    if own.is_empty() || labels.len() > MAX_LABELS {
        return Err(format!(
            "its {DOCUMENTS} needs lines for {key}, with at most {MAX_LABELS} labels"
        ));
    }
    let cells = own.iter().map(|(id, row)| {
        let label = row
            .label
            .as_ref()
            .and_then(|it| labels.binary_search(it).ok());
        let place = ids.partition_point(|it| *it < id) as u32;
        (place, label.map_or(NO_LABEL, |it| it as u32), row)
    });
    let lacking = |what| format!("a line of its {DOCUMENTS} for {key} lacks {what}");
    Ok(match kind {
        PerDocument::Counts => {
            let cells = cells.map(|(place, label, row)| {
                let [tp, fp, missed] = [row.tp, row.fp, row.missed].map(count);
                let (tp, fp, missed) = (tp?, fp?, missed?);
                Some((place, label, [tp + missed, tp, tp + fp, tp].into()))
            });
            let cells = cells
                .collect::<Option<Vec<_>>>()
                .ok_or_else(|| lacking("a whole number for tp, fp or fn"))?;
            MeasureTallies::counts(labels, cells.into_iter()).showing_labels_that_occur()
        }
        PerDocument::Values => {
            let cells = cells.map(|(place, label, row)| Some((place, label, row.value?)));
            let cells = cells
                .collect::<Option<Vec<_>>>()
                .ok_or_else(|| lacking("its value"))?;
            MeasureTallies::mean(labels, cells.into_iter())
        }
    })
}
