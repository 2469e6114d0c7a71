//! Tasks in which each document has exactly one class, or one in each of several columns.

use std::io;
use std::io::Write;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::classes::{Class, Classes};
use crate::engine::{
    Aligned, Configuration, Conflicts, Inputs, ItemKind, ItemRules, LabelOf, Listing, Lists,
    OutcomeKind, Parsed, Prediction, Purpose, Reading, RunFormat, WriteVotes, check_labels,
};
use crate::formats::label_rows::has_labels;
use crate::formats::numbers::flag;
use crate::formats::{Cells, Column, Json, Schema, tables};
use crate::input::Leaf;
use crate::layout::Selector;
use crate::metrics;
use crate::metrics::{Matches, Metric, MetricInfo, Request, positive_f1};
use crate::problems::catalogue::codes::NO_POSITIVE;
use crate::problems::wording::{code_span, listed, quoted};
use crate::problems::{Problem, TaskError, bad_settings};
use crate::tallies::{Averaging, MacroOver, NO_LABEL, Shown};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    labels: Vec<String>,
    /// A class, or a list of them. Classes can be numbers.
    positive: Value,
    /// Those that each hold a class, in place of the one label.
    columns: Vec<String>,
    macro_over: MacroOver,
}

#[derive(Debug)]
pub(crate) struct Classification {
    classes: Classes,
    positive: Vec<Class>,
    columns: Vec<String>,
    macro_over: MacroOver,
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
    const METRICS: &'static [Metric<Matches>] = metrics::OF_CLASSES;
    const VOTES: Option<WriteVotes<Self>> = Some(Self::write_run);

    type Options = Options;
    type Item = Arc<Class>;
    type Compared = Matches;

    fn new(
        Configuration {
            options, measures, ..
        }: Configuration<Options>,
    ) -> Result<Self, TaskError> {
        let written = options
            .positive
            .as_array()
            .map_or(std::slice::from_ref(&options.positive), Vec::as_slice);
        let written = Vec::from_iter(
            written
                .iter()
                .filter(|it| !it.is_null())
                .map(|it| it.as_str().map_or(it.to_string(), str::to_owned)),
        );
        for names in [&written, &options.columns]
            .into_iter()
            .filter(|it| !it.is_empty())
        {
            check_labels(names)?;
        }
        let classes = Classes {
            are_flags: matches!(&written[..], [only] if flag(only).is_some()),
            ..Classes::new(options.labels)
        };
        let positive = Vec::from_iter(written.iter().map(|it| classes.class(it)));
        if let Some(unknown) = positive.iter().find(|it| !it.is_known) {
            let message = format!(
                "The positive class {} is not among the labels.",
                quoted(&unknown.name)
            );
            return Err(bad_settings(
                message,
                format!("Choose among: {}.", listed(classes.listed.names())),
            ));
        } else if positive.is_empty()
            && measures
                .names()
                .iter()
                .any(|it| it == positive_f1::INFO.name)
        {
            return Err(bad_settings(
                "The measure positive_f1 needs a positive class.",
                "Name it, as in positive = \"yes\".",
            ));
        }
        Ok(Self {
            classes,
            positive,
            columns: options.columns,
            macro_over: options.macro_over,
        })
    }

    fn fingerprint(&self) -> String {
        let positive = Vec::from_iter(self.positive.iter().map(|it| &it.key));
        json!([
            self.classes.listed.names(),
            positive,
            self.columns,
            self.macro_over
        ])
        .to_string()
    }

    fn rules(&self) -> ItemRules {
        ItemRules::of_answers("label", "an id and a label")
    }

    fn measures(&self, preset: &[String]) -> Vec<String> {
        let first = self
            .positive
            .first()
            .map(|_| positive_f1::INFO.name.to_owned());
        first.into_iter().chain(preset.to_vec()).collect()
    }

    fn labels(&self) -> &[String] {
        if self.columns.is_empty() {
            self.classes.listed.names()
        } else {
            &[]
        }
    }

    fn label<'a>(&self, class: &'a Arc<Class>) -> Option<LabelOf<'a>> {
        class.label()
    }

    fn key(&self, class: &Arc<Class>) -> String {
        class.key.clone()
    }

    fn text(&self, class: &Arc<Class>) -> String {
        class.name.clone()
    }

    /// A table of texts fits the schema too, so only the task's labels tell the two apart.
    fn holds_items(&self, leaf: &Leaf<'_>) -> bool {
        !self.classes.is_open() && has_labels(leaf, &self.classes.listed)
    }

    fn read(&self, mut reading: Reading<'_>, _: &Inputs) -> io::Result<Parsed<Lists<Arc<Class>>>> {
        let purpose = reading.purpose;
        let mut readers = Vec::from_iter(self.places().map(|column| {
            (
                column.map(|it| Selector::Name(it.to_owned())),
                self.classes.reader(purpose, column),
            )
        }));
        let form = match self.columns.is_empty() {
            true => (Self::SCHEMA, Cells::Words),
            false => (Self::SCHEMA.ids_alone(), Cells::Whole),
        };
        let (lists, log) = reading.lists(form, Conflicts::Refuse, |fields, classes, log| {
            for (column, reader) in &mut readers {
                let written = match column {
                    None => fields.word(1),
                    Some(column) => fields.find(column).and_then(Json::word),
                };
                match written.filter(|it| !it.is_empty()) {
                    Some(written) => classes.push(reader.read(&written, fields.line, log)?),
                    None => fields.refuse_missing(
                        &column
                            .as_ref()
                            .map_or("label".to_owned(), |it| it.describe(quoted)),
                        log,
                    ),
                }
            }
            Ok(())
        })?;
        Ok(reading.finish(lists, log, |lists, _| {
            self.lack_of_positives(lists, purpose)
        }))
    }

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Matches {
        let matches = aligned.matches(Averaging {
            macro_over: self.macro_over,
            shown: if self.labels().is_empty() {
                Shown::GoldOrRun
            } else {
                Shown::All
            },
            is_single: self.columns.is_empty(),
        });
        let positives = self
            .places()
            .flat_map(|column| self.positive.iter().map(move |it| (column, it)));
        let positives = positives.map(|(column, class)| {
            let prefix = column.map_or(String::new(), |it| format!("{it}: "));
            let is_it = |name: &String| {
                name.strip_prefix(&prefix)
                    .is_some_and(|name| self.classes.class(name) == *class)
            };
            let place = matches
                .labels
                .iter()
                .position(is_it)
                .map_or(NO_LABEL - 1, |it| it as u32);
            (
                place,
                column
                    .filter(|_| self.positive.len() == 1)
                    .map_or(prefix + &class.name, str::to_owned),
            )
        });
        Matches {
            positives: positives.collect(),
            ..matches
        }
    }

    fn listing(&self, _: &MetricInfo, _: Request<'_>, _: &Aligned<'_, Self>) -> Option<Listing> {
        Some(if self.columns.is_empty() {
            Listing::Answer(1, OutcomeKind::WrongType)
        } else {
            Listing::Items
        })
    }

    fn run_format(&self, ids: &[String], _: &Inputs) -> RunFormat {
        let spans =
            |names: &[String]| Vec::from_iter(names.iter().map(|name| code_span(name))).join(", ");
        let mut names = self.classes.listed.names().to_vec();
        let mut description = format!(
            "A run has one row for each document: its `id` and {}. A document that is left out counts as wrong.",
            match self.columns.is_empty() {
                true => "its `label`".to_owned(),
                false => format!("a class under each of {}", spans(&self.columns)),
            }
        );
        if !names.is_empty() {
            description += &format!("\n\nThe labels are {}.", spans(&names));
        } else {
            names.push(
                self.positive
                    .first()
                    .map_or("LABEL".to_owned(), |it| it.name.clone()),
            );
        }
        if !self.positive.is_empty() {
            description += &format!(
                " The positive class is {}.",
                spans(&Vec::from_iter(
                    self.positive.iter().map(|it| it.name.clone())
                ))
            );
        }
        RunFormat::of_objects(
            &description,
            ids.iter().zip(names.iter().cycle()).map(|(id, name)| {
                let classes = self
                    .places()
                    .map(|column| (column.unwrap_or("label"), name.as_str()));
                Value::from_iter([("id", id.as_str())].into_iter().chain(classes))
            }),
        )
    }
}

impl Classification {
    /// Each column that holds a class. None stands for the one label.
    fn places(&self) -> impl Iterator<Item = Option<&str>> {
        let columns = self.columns.iter().map(|it| Some(it.as_str()));
        columns.chain(self.columns.is_empty().then_some(None))
    }

    /// With no list of labels, this is the only sign that a file spells its classes otherwise.
    fn lack_of_positives(&self, lists: &Lists<Arc<Class>>, purpose: Purpose) -> Option<Problem> {
        let first = self.positive.first().filter(|_| self.classes.is_open())?;
        let is_positive = |class: &Arc<Class>| {
            self.positive
                .iter()
                .any(|it| class.key.rsplit('\t').next() == Some(&it.key))
        };
        let problem = NO_POSITIVE.about_file(&[("{positive}", &quoted(&first.name))]);
        (!lists.items().any(is_positive)).then_some(Problem {
            severity: purpose.severity(),
            ..problem
        })
    }

    /// A valid run has one class in each place, so the most votes win, and then the task's order.
    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(
            ["id"]
                .into_iter()
                .chain(self.places().map(|it| it.unwrap_or("label"))),
        )?;
        let (mut votes, names) = (votes.to_vec(), self.classes.listed.names());
        votes.sort_by_cached_key(|(it, _)| {
            (
                it.document.clone(),
                names
                    .iter()
                    .position(|name| it.key.rsplit('\t').next() == Some(name)),
            )
        });
        for (id, keys) in Prediction::by_votes(&votes) {
            let mut winners = IndexMap::new();
            for (column, class) in keys
                .iter()
                .map(|key| key.split_once('\t').unwrap_or(("", key)))
            {
                if self.classes.class(class).is_known {
                    winners.entry(column).or_insert(class);
                }
            }
            let classes = self
                .places()
                .map(|column| winners.get(column.unwrap_or_default()).copied());
            if let Some(row) = [Some(id)]
                .into_iter()
                .chain(classes)
                .collect::<Option<Vec<_>>>()
            {
                table.write_record(row)?;
            }
        }
        table.flush().map(|()| "csv")
    }
}
