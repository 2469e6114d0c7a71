//! Tasks whose items are any tuples of fields, which are right when all their fields are.

mod fields;

use std::io;
use std::io::Write;
use std::sync::Arc;

use fields::{Field, FieldReader};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::classes::{Class, Classes};
use crate::engine::{
    Aligned, Configuration, Conflicts, Duplicates, Inputs, ItemKind, ItemRules, Keyed, LabelOf,
    Listing, Lists, Parsed, Prediction, Reading, RunFormat, WriteVotes,
};
use crate::formats::{Cells, Column, Schema, tables};
use crate::metrics;
use crate::metrics::{Matches, Metric, MetricInfo, Request};
use crate::problems::catalogue::codes::TWO_LABELS;
use crate::problems::catalogue::repeats::{COUNTED_TUPLE, REPEATED_ITEM};
use crate::problems::log::ProblemLog;
use crate::problems::wording::code_span;
use crate::problems::{TaskError, bad_settings};
use crate::tallies::{Averaging, MacroOver, Shown};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    fields: Vec<Field>,
    /// A field whose list of values stands for a tuple with each.
    unroll: Option<String>,
    labels: Vec<String>,
    ignore_case: bool,
    duplicates: Duplicates,
    /// For tuples that differ only in their labels.
    conflicts: Conflicts,
    macro_over: MacroOver,
}

#[derive(Debug)]
pub(crate) struct Tuples {
    options: Options,
    classes: Classes,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tuple {
    /// The label's key and then each field, with tabs between them.
    key: Box<str>,
    label: Option<Arc<Class>>,
}

impl Keyed for Tuple {
    type Key = str;

    fn key(&self) -> &str {
        &self.key
    }
}

impl Tuple {
    fn fields(&self) -> &str {
        self.key.split_once('\t').map_or("", |(_, fields)| fields)
    }
}

impl ItemKind for Tuples {
    const NAME: &'static str = "tuples";
    const VERSION: u32 = 1;
    // No name makes a column the label: only the layout does.
    const SCHEMA: Schema = Schema {
        required: 1,
        main: None,
        ..Schema::new(
            "tuples",
            &[
                Column::new("id", "id", tables::DOCUMENT),
                Column::new("label", "label", &[]),
            ],
        )
    };
    const METRICS: &'static [Metric<Matches>] = metrics::OF_TUPLES;
    const VOTES: Option<WriteVotes<Self>> = Some(Self::write_run);

    type Options = Options;
    type Item = Tuple;
    type Compared = Matches;

    fn new(Configuration { options, .. }: Configuration<Options>) -> Result<Self, TaskError> {
        if options.fields.is_empty() {
            return Err(bad_settings(
                "A task of tuples needs its fields, and this one lists none.",
                "List the columns or keys that make up an item, as in fields = [\"subject\", \"object\"].",
            ));
        }
        fields::check(&options)?;
        Ok(Self {
            classes: Classes::new(options.labels.clone()),
            options,
        })
    }

    fn fingerprint(&self) -> String {
        json!(self.options).to_string()
    }

    fn rules(&self) -> ItemRules {
        ItemRules::new("tuple", "an id and the task's fields")
    }

    fn labels(&self) -> &[String] {
        self.classes.listed.names()
    }

    fn label<'a>(&self, tuple: &'a Tuple) -> Option<LabelOf<'a>> {
        tuple.label.as_ref()?.label()
    }

    fn key(&self, tuple: &Tuple) -> String {
        tuple.key.to_string()
    }

    fn text(&self, tuple: &Tuple) -> String {
        let label = tuple.label.iter().map(|it| it.name.as_str());
        Vec::from_iter(label.chain(tuple.fields().split('\t').filter(|it| !it.is_empty())))
            .join(" · ")
    }

    fn read(&self, mut reading: Reading<'_>, _: &Inputs) -> io::Result<Parsed<Lists<Tuple>>> {
        let mut reader = FieldReader::new(self, &reading);
        let (mut lists, mut log) = reading.lists(
            (Self::SCHEMA, Cells::Whole),
            Conflicts::Keep,
            |fields, tuples, log| reader.read(fields, tuples, log),
        )?;
        self.settle_repeats(&mut lists, &reading, &mut log);
        Ok(reading.finish(lists, log, |_, _| reader.lacking_field()))
    }

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Matches {
        let shown = if self.classes.is_open() {
            Shown::GoldOrRun
        } else {
            Shown::All
        };
        aligned.matches(Averaging {
            macro_over: self.options.macro_over,
            shown,
            is_single: false,
        })
    }

    fn listing(
        &self,
        measure: &MetricInfo,
        _: Request<'_>,
        _: &Aligned<'_, Self>,
    ) -> Option<Listing> {
        Listing::of_sets(measure)
    }

    fn run_format(&self, ids: &[String], inputs: &Inputs) -> RunFormat {
        let names = Vec::from_iter(self.options.fields.iter().map(Field::name_in_runs));
        let description = format!(
            "A run has one row for each item: its document's `id`, and {}. An item is right if the gold has one with all the same values.",
            Vec::from_iter(names.iter().map(|it| code_span(it))).join(", ")
        );
        let label = self.labels().first().map_or("LABEL", String::as_str);
        RunFormat::of_objects(
            &description,
            ids.iter().map(|id| {
                let label = inputs
                    .run_layout
                    .roles
                    .contains_key("label")
                    .then_some(("label", label));
                let fields = names
                    .iter()
                    .filter(|it| !fields::is_label(it, inputs.run_layout));
                Value::from_iter(
                    [("id", id.as_str())]
                        .into_iter()
                        .chain(label)
                        .chain(fields.map(|it| (it.as_str(), "value"))),
                )
            }),
        )
    }
}

impl Tuples {
    fn settle_repeats(
        &self,
        lists: &mut Lists<Tuple>,
        reading: &Reading<'_>,
        log: &mut ProblemLog,
    ) {
        let Options {
            duplicates,
            conflicts,
            ..
        } = self.options;
        let (mut repeats, mut relabelled) = (Vec::new(), Vec::new());
        let keeps_repeats = duplicates == Duplicates::Count && conflicts == Conflicts::Keep;
        lists.retain(|document, tuples| {
            let (last, mut seen) = (
                HashMap::from_iter(tuples.iter().map(|it| (it.fields(), &it.key))),
                HashSet::default(),
            );
            let is_kept = tuples.iter().map(|tuple| {
                let key = &tuple.key;
                if conflicts != Conflicts::Keep && last[tuple.fields()] != key {
                    relabelled.extend((conflicts == Conflicts::Refuse).then_some(document));
                    return false;
                }
                let is_first = seen.insert(key);
                repeats.extend((!is_first).then_some(document));
                is_first || keeps_repeats
            });
            is_kept.collect()
        });
        reading.log_lists(
            if keeps_repeats {
                &COUNTED_TUPLE
            } else {
                &REPEATED_ITEM
            },
            &repeats,
            log,
        );
        reading.log_lists(&TWO_LABELS, &relabelled, log);
    }

    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        for (id, keys) in Prediction::by_votes(votes) {
            let mut seen = HashSet::default();
            for (label, values) in keys.iter().filter_map(|key| key.split_once('\t')) {
                if seen.insert(values) || self.options.conflicts == Conflicts::Keep {
                    let values = Vec::from_iter(values.split('\t'));
                    writeln!(
                        out,
                        "{}",
                        json!({"id": id, "label": label, fields::VALUES: values})
                    )?;
                }
            }
        }
        Ok("jsonl")
    }
}
