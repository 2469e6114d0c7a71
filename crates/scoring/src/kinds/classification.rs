//! Tasks in which each document has exactly one label.

use std::cmp::Reverse;
use std::io;
use std::io::Write;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::engine::{
    Configuration, Counting, Coverage, ItemKind, ItemRules, Lists, Parsed, Prediction, Purpose,
    Reading, RunFormat,
};
use crate::formats::label_rows::has_labels;
use crate::formats::{Column, Row, Schema, tables};
use crate::index::{Label, Labels, label_key};
use crate::input::Leaf;
use crate::metrics;
use crate::metrics::{Matches, Metric};
use crate::problems::catalogue::documents::INCOMPLETE_RUN;
use crate::problems::catalogue::labels::{UNKNOWN_ANSWER, UNKNOWN_GOLD};
use crate::problems::log::ProblemLog;
use crate::problems::wording::code_span;
use crate::problems::{TaskError, bad_settings};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    labels: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answer {
    /// A place among the task's labels.
    Known(u32),
    /// It is kept so that it counts as a wrong prediction, and can conflict with another.
    Unknown(String),
}

#[derive(Debug)]
pub(crate) struct Classification {
    labels: Labels,
}

impl Classification {
    fn answer(&self, row: &Row<'_>, purpose: Purpose, log: &mut ProblemLog) -> Answer {
        let name = row.values[1];
        if let Some(Label::Scored(label)) = self.labels.find(name) {
            return Answer::Known(label);
        }
        let kind = match purpose {
            Purpose::Run => &UNKNOWN_ANSWER,
            Purpose::Gold => &UNKNOWN_GOLD,
        };
        log.add_named(kind, row.line, name, || self.labels.with_suggestion(name));
        Answer::Unknown(label_key(name))
    }
}

impl ItemKind for Classification {
    const NAME: &'static str = "classification";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = Schema {
        lists_items: false,
        ..Schema::new(
            "labels",
            &[
                Column::new("id", "id", tables::DOCUMENT),
                Column::new("label", "label", &["label", "class", "category"]),
            ],
        )
    };
    const METRICS: &'static [Metric<Matches>] = metrics::OF_SETS;

    type Options = Options;
    type Item = Answer;

    fn new(Configuration { options, .. }: Configuration<Options>) -> Result<Self, TaskError> {
        if options.labels.is_empty() {
            return Err(bad_settings(
                "A classification task needs its labels, and this one lists none.",
                "List them in the task's settings, as in labels = [\"Include\", \"Exclude\"].",
            ));
        }
        Ok(Self {
            labels: Labels::new(options.labels, &[""; 0]),
        })
    }

    fn fingerprint(&self) -> String {
        format!("labels={}", self.labels.names().join("\n"))
    }

    fn rules(&self) -> ItemRules {
        ItemRules {
            coverage: Coverage::Complete(&INCOMPLETE_RUN),
            // Otherwise a run would be right to leave out a document that has no gold row.
            empty_documents: Counting::Ignore,
            ..ItemRules::new("label", "an id and a label")
        }
    }

    fn labels(&self) -> Arc<[String]> {
        self.labels.names().clone()
    }

    fn label(&self, answer: &Answer) -> Option<u32> {
        match answer {
            Answer::Known(label) => Some(*label),
            Answer::Unknown(_) => None,
        }
    }

    fn key(&self, answer: &Answer) -> String {
        match answer {
            Answer::Known(label) => self.labels.names()[*label as usize].clone(),
            Answer::Unknown(name) => name.clone(),
        }
    }

    fn holds_items(&self, leaf: &Leaf<'_>) -> bool {
        // A table of texts fits the schema too, so only the task's labels tell the two apart.
        has_labels(leaf, &self.labels)
    }

    fn read(&self, reading: Reading<'_>) -> io::Result<Parsed<Lists<Answer>>> {
        let purpose = reading.purpose;
        reading.items(Self::SCHEMA, |row, log| {
            Some(self.answer(row, purpose, log))
        })
    }

    fn run_format(&self, ids: &[String]) -> RunFormat {
        let names = self.labels.names();
        let description = format!(
            "A run has one row for each document: its `id` and its `label`. A document that is left out \
             counts as wrong.\n\n\
             The labels are {}.\n\n\
             Send CSV, TSV, xlsx, JSON or JSON Lines, as it is or packed with gzip, zip or tar.\n",
            Vec::from_iter(names.iter().map(|name| code_span(name))).join(", "),
        );
        let rows = ids.iter().zip(names.iter().cycle());
        let mut table = Vec::new();
        write_rows(rows.clone(), &mut table).expect("memory can be written");
        RunFormat::of_table(
            description,
            ("CSV", String::from_utf8_lossy(&table).into_owned()),
            rows.map(|(id, label)| json!({"id": id, "label": label})),
        )
    }

    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        // A valid run has one label for a document, so the most votes win, and then the task's order.
        let winners = votes
            .chunk_by(|a, b| a.0.document == b.0.document)
            .filter_map(|claims| {
                let ranked = claims.iter().filter_map(|(claim, votes)| {
                    let place = self.labels.names().iter().position(|it| *it == claim.key)?;
                    Some(((Reverse(votes), place), (&claim.document, &claim.key)))
                });
                ranked.min().map(|(_, row)| row)
            });
        write_rows(winners, out).map(|()| "csv")
    }
}

fn write_rows<'a>(
    rows: impl Iterator<Item = (&'a String, &'a String)>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(["id", "label"])?;
    for (id, label) in rows {
        table.write_record([id, label])?;
    }
    table.flush()
}
