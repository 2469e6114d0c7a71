//! Tasks in which each document has any number of labels, such as LitCovid's topics.

mod read;
#[cfg(test)]
mod tests;

use std::io;
use std::io::Write;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::engine::{
    Aligned, Configuration, Coverage, Inputs, ItemKind, ItemRules, LabelOf, Listing, Lists, Parsed,
    Prediction, Reading, RunFormat, WriteVotes,
};
use crate::formats::Schema;
use crate::formats::label_rows::{LISTED, has_labels, write_label_rows};
use crate::index::{Labels, whole_number};
use crate::input::Leaf;
use crate::metrics;
use crate::metrics::{Matches, Metric, MetricInfo, Request};
use crate::problems::TaskError;
use crate::problems::catalogue::documents::LOW_COVERAGE;
use crate::problems::wording::code_span;
use crate::rules::Rules;
use crate::tallies::Averaging;

const NEGATIVE_LABELS: &[&str] = &["NONE", "NO_LABEL"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// In the order of the columns of a table with no header.
    labels: Vec<String>,
    threshold: Threshold,
}

/// The probability that a label must exceed to be predicted.
#[derive(Default, Serialize, Deserialize)]
#[serde(try_from = "f64")]
struct Threshold(f64);

impl TryFrom<f64> for Threshold {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        (0.0..1.0)
            .contains(&value)
            .then_some(Self(value))
            .ok_or("a threshold is at least 0 and below 1")
    }
}

#[derive(Debug)]
pub(crate) struct Labelling {
    labels: Labels,
    threshold: f64,
    rules: Rules,
}

impl ItemKind for Labelling {
    const NAME: &'static str = "labels";
    const VERSION: u32 = 2;
    const SCHEMA: Schema = LISTED;
    const METRICS: &'static [Metric<Matches>] = metrics::OF_SETS;
    const VOTES: Option<WriteVotes<Self>> = Some(Self::write_run);
    const HAS_ABSTRACTS: bool = true;

    type Options = Options;
    /// A place among the task's labels.
    type Item = u32;
    type Compared = Matches;

    fn new(
        Configuration { options, rules, .. }: Configuration<Options>,
    ) -> Result<Self, TaskError> {
        Ok(Self {
            labels: Labels::new(options.labels, NEGATIVE_LABELS),
            threshold: options.threshold.0,
            rules,
        })
    }

    fn fingerprint(&self) -> String {
        format!(
            "labels={}\tthreshold={}",
            self.labels.names().join("\n"),
            self.threshold
        )
    }

    fn rules(&self) -> ItemRules {
        ItemRules {
            coverage: Coverage::Complete(&LOW_COVERAGE),
            ..ItemRules::new("label", "a pmid and a value for each label")
        }
    }

    fn labels(&self) -> &[String] {
        self.labels.names()
    }

    fn label(&self, &label: &u32) -> Option<LabelOf<'_>> {
        Some(self.labels.names()[label as usize].as_str().into())
    }

    fn key(&self, &label: &u32) -> String {
        self.labels.names()[label as usize].clone()
    }

    fn holds_items(&self, leaf: &Leaf<'_>) -> bool {
        has_labels(leaf, &self.labels)
    }

    fn read(&self, reading: Reading<'_>, _: &Inputs) -> io::Result<Parsed<Lists<u32>>> {
        Ok(read::labels(reading, &self.labels, self.threshold, self.rules)?.map(Lists::from))
    }

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Matches {
        aligned.matches(Averaging::default())
    }

    fn listing(
        &self,
        measure: &MetricInfo,
        _: Request<'_>,
        _: &Aligned<'_, Self>,
    ) -> Option<Listing> {
        Listing::of_sets(measure)
    }

    fn run_format(&self, ids: &[String], _: &Inputs) -> RunFormat {
        let names = self.labels.names();
        let description = format!(
            "A run has one row for each document: its id (`PMID`), and a column for each label with a \
             probability, or with 0 or 1. A label is predicted if its value is above {}.\n\n\
             The labels are {}.\n\n\
             Send CSV, TSV, xlsx, JSON or JSON Lines, as it is or packed with gzip, zip or tar. In place of \
             the labels' columns, one column `labels` may list the predicted ones, with `;` between them.\n",
            self.threshold,
            Vec::from_iter(names.iter().map(|name| code_span(name))).join(", "),
        );
        let one_hot = |row| {
            Vec::from_iter((0..names.len()).map(|label| f64::from(label == row % names.len())))
        };
        let rows = Vec::from_iter(
            ids.iter()
                .enumerate()
                .map(|(row, id)| (id.as_str(), one_hot(row))),
        );
        let mut table = Vec::new();
        write_label_rows(&self.labels, &rows, &mut table).expect("memory can be written");
        let objects = rows.iter().map(|(id, values)| {
            let id = whole_number(id).map_or(json!(id), Value::from);
            let values = names
                .iter()
                .cloned()
                .zip(values.iter().map(|&value| json!(value)));
            Value::from_iter([("PMID".to_owned(), id)].into_iter().chain(values))
        });
        let listed = ids
            .iter()
            .zip(names.iter().cycle())
            .map(|(id, label)| json!({"pmid": id, "labels": [label]}));
        RunFormat {
            items: listed.collect(),
            ..RunFormat::of_table(
                description,
                ("CSV", String::from_utf8_lossy(&table).into_owned()),
                objects,
            )
        }
    }
}

impl Labelling {
    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        let rows = votes
            .chunk_by(|a, b| a.0.document == b.0.document)
            .map(|claims| {
                let is_claimed =
                    |name: &String| f64::from(claims.iter().any(|(claim, _)| claim.key == *name));
                (
                    claims[0].0.document.as_str(),
                    self.labels.names().iter().map(is_claimed).collect(),
                )
            });
        write_label_rows(&self.labels, &Vec::from_iter(rows), out).map(|()| "csv")
    }
}
