//! Tasks in which each document has any number of labels, such as LitCovid's topics.

mod gold;
mod presets;
mod read;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::{Map, Value, json};

use gold::Gold;
pub(super) use presets::PRESETS;
use read::read;

use super::collection::{Collection, Purpose};
use super::index::{Documents, Label, Labels, whole_number};
use super::task::{HiddenHalf, Loader, ReleasedHalf};
use super::wording::code_span;
use super::{Prediction, Problem, ReadOptions, Rules, RunFormat, Source, TaskError, TaskSpec};

/// The primary one first.
const MEASURES: &[&str] = &[
    "labels",
    "weighted_f1",
    "instances",
    "instance_precision",
    "instance_recall",
    "document_f1",
];

/// The key of the claim that a document has no label, without which it would get no row.
const NO_LABELS: &str = "";

/// The released half.
#[derive(Debug)]
struct Classification {
    labels: Labels,
    threshold: f64,
    rules: Rules,
    collection: Collection,
}

impl Classification {
    fn write_table(&self, rows: &[(&str, Vec<f64>)], out: &mut dyn Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        table.write_field("PMID")?;
        table.write_record(self.labels.names().iter())?;
        for (document, values) in rows {
            table.write_field(document)?;
            table.write_record(values.iter().map(f64::to_string))?;
        }
        table.flush()
    }
}

impl ReleasedHalf for Classification {
    fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Vec<Problem>> {
        Ok(read(run, Purpose::Run, self, Documents::default(), options)?.problems)
    }

    fn document_count(&self) -> Option<u64> {
        self.collection.count()
    }

    fn document_ids(&self) -> Vec<String> {
        self.collection.ids()
    }

    fn measures(&self) -> Vec<String> {
        MEASURES.iter().map(|&name| name.to_owned()).collect()
    }

    fn run_format(&self) -> RunFormat {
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
        let ids = self.collection.example_ids();
        let one_hot = |row| {
            Vec::from_iter((0..names.len()).map(|label| f64::from(label == row % names.len())))
        };
        let rows: Vec<_> = ids
            .iter()
            .enumerate()
            .map(|(row, id)| (id.as_str(), one_hot(row)))
            .collect();
        let mut table = Vec::new();
        self.write_table(&rows, &mut table)
            .expect("memory can be written");
        let objects = rows.iter().map(|(id, values)| {
            let id = whole_number(id).map_or(json!(id), Value::from);
            let values = names
                .iter()
                .cloned()
                .zip(values.iter().map(|&value| json!(value)));
            Value::Object(Map::from_iter(
                [("PMID".to_owned(), id)].into_iter().chain(values),
            ))
        });
        RunFormat::of_table(
            description,
            ("CSV", String::from_utf8_lossy(&table).into_owned()),
            objects,
        )
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        self.collection.text(document)
    }

    fn predictions(
        &self,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        let read = read(run, Purpose::Run, self, Documents::default(), options)?;
        if read.problems.iter().any(Problem::is_error) {
            return Ok(());
        }
        for (&document, labels) in read
            .labels
            .iter()
            .filter(|(document, _)| self.collection.checks(**document))
        {
            let names = labels
                .iter()
                .map(|&label| self.labels.names()[label as usize].as_str());
            for key in names.chain(labels.is_empty().then_some(NO_LABELS)) {
                sink(Prediction {
                    document: self.collection.id(&read.others, document).to_string(),
                    key: key.to_owned(),
                });
            }
        }
        Ok(())
    }

    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        let rows = votes
            .chunk_by(|a, b| a.0.document == b.0.document)
            .map(|claims| {
                let mut values = vec![0.0; self.labels.names().len()];
                for (claim, _) in claims {
                    if let Some(Label::Scored(label)) = self.labels.find(&claim.key) {
                        values[label as usize] = 1.0;
                    }
                }
                (claims[0].0.document.as_str(), values)
            });
        self.write_table(&rows.collect::<Vec<_>>(), out)
            .map(|()| "csv")
    }

    fn with_gold(
        self: Arc<Self>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn HiddenHalf>, TaskError> {
        Ok(Arc::new(Gold::load(self, spec, loader)?))
    }
}
