//! Tasks in which a run writes a text for each input, which is compared with references.

use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::engine::{
    Aligned, Configuration, Conflicts, Inputs, ItemKind, ItemRules, Keyed, LabelOf, Listing, Lists,
    Parsed, Purpose, Reading, RunFormat, WriteVotes,
};
use crate::formats::{Cells, Column, Fields, Json, Schema, tables};
use crate::metrics;
use crate::metrics::{Example, Metric, MetricInfo, Request, Texts, bleu, rouge_l};
use crate::problems::TaskError;
use crate::problems::catalogue::codes::{EMPTY_TEXT, LONG_TEXT, SEVERAL_TEXTS};
use crate::problems::log::ProblemLog;
use crate::rules::Rules;
use crate::tallies::Tallies;
use crate::text::{BleuTokens, RougeTokens};

/// The time for a common subsequence grows with the product of two lengths.
const MAX_TEXT_BYTES: usize = 100_000;

const ID: Column = Column::new("id", "id", tables::DOCUMENT);
/// `text` does not win over the others, since it is also what inputs are called.
const OUTPUT: Column = Column::new(
    "text",
    "text",
    &[
        "generatedtext",
        "summarytext",
        "completion",
        "text",
        "summary",
        "generation",
        "generated",
        "hypothesis",
        "translation",
        "candidate",
        "output",
        "response",
        "answer",
    ],
)
.list();
const REFERENCE: Column = Column::new(
    "text",
    "text",
    &[
        "reference",
        "references",
        "target",
        "text",
        "summary",
        "translation",
        "output",
        "response",
        "answer",
    ],
)
.list();
const RUN: Schema = Schema {
    lists_items: false,
    ..Schema::new("texts", &[ID, OUTPUT])
};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// For ROUGE.
    stem: bool,
    /// For BLEU.
    tokenize: BleuTokens,
}

#[derive(Debug)]
pub(crate) struct Generation {
    options: Options,
    rules: Rules,
}

impl Keyed for Arc<str> {
    type Key = str;

    fn key(&self) -> &str {
        self
    }
}

impl ItemKind for Generation {
    const NAME: &'static str = "generation";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = Schema {
        columns: &[ID, REFERENCE],
        ..RUN
    };
    const METRICS: &'static [Metric<Texts>] = metrics::OF_TEXTS;
    const VOTES: Option<WriteVotes<Self>> = None;
    const PROSE: Option<fn(&Arc<str>) -> &str> = Some(|text| text);

    type Options = Options;
    type Item = Arc<str>;
    type Compared = Texts;

    fn new(
        Configuration { options, rules, .. }: Configuration<Options>,
    ) -> Result<Self, TaskError> {
        Ok(Self { options, rules })
    }

    fn fingerprint(&self) -> String {
        json!(self.options).to_string()
    }

    fn rules(&self) -> ItemRules {
        ItemRules::of_answers("reference", "an id and a text")
    }

    fn label(&self, _: &Arc<str>) -> Option<LabelOf<'_>> {
        None
    }

    fn key(&self, text: &Arc<str>) -> String {
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    fn read(&self, mut reading: Reading<'_>, _: &Inputs) -> io::Result<Parsed<Lists<Arc<str>>>> {
        let purpose = reading.purpose;
        let (schema, conflicts) = match purpose {
            Purpose::Gold => (Self::SCHEMA, Conflicts::Keep),
            Purpose::Run => (RUN, Conflicts::Refuse),
        };
        let (lists, log) =
            reading.lists((schema, Cells::Whole), conflicts, |fields, texts, log| {
                read_row(fields, purpose, texts, log);
                Ok(())
            })?;
        Ok(reading.finish(lists, log, |_, _| None))
    }

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Texts {
        let examples = aligned.documents().map(|it| Example {
            row: it.row,
            output: it.predicted.first().cloned().unwrap_or_default(),
            references: it.gold.to_vec(),
        });
        Texts {
            examples: examples.collect(),
            rouge: RougeTokens {
                stems: self.options.stem,
                only_ascii: self.rules == Rules::Official,
            },
            bleu: self.options.tokenize,
        }
    }

    /// BLEU has no score for one text, so ROUGE-L stands in for it.
    fn listing(
        &self,
        measure: &MetricInfo,
        request: Request<'_>,
        aligned: &Aligned<'_, Self>,
    ) -> Option<Listing> {
        let name = if measure.name == bleu::INFO.name {
            rouge_l::INFO.name
        } else {
            request.name
        };
        let (metric, request) = Metric::find(Self::METRICS, name)?;
        let tallies = Tallies::new(Default::default())
            .with(name, metric.calculate(&self.compare(aligned), request));
        let scores = tallies
            .records()
            .into_iter()
            .filter_map(|it| Some(it.fraction?.0));
        Some(Listing::Scores(
            metric.info.title.to_owned(),
            scores.collect(),
        ))
    }

    fn run_format(&self, ids: &[String], _: &Inputs) -> RunFormat {
        let description = "A run has one row for each input: its `id` and the `text` that you generated. \
            An input that is left out scores 0. ROUGE-Lsum takes each line of a text as a sentence.";
        RunFormat::of_objects(
            description,
            ids.iter().map(|id| json!({"id": id, "text": "Your text."})),
        )
    }
}

fn read_row(
    fields: &Fields<'_>,
    purpose: Purpose,
    texts: &mut Vec<Arc<str>>,
    log: &mut ProblemLog,
) {
    let Some(value) = &fields.values[1] else {
        return fields.refuse_missing(fields.name(1), log);
    };
    let list = value
        .list(false)
        .unwrap_or(std::slice::from_ref(value).into());
    let Some(all) = list.iter().map(Json::text).collect::<Option<Vec<_>>>() else {
        return fields.refuse_nested(1, log);
    };
    texts.extend(
        all.iter()
            .filter(|it| !it.trim().is_empty())
            .map(|it| Arc::from(&**it)),
    );
    if texts.is_empty() {
        log.add(&EMPTY_TEXT, fields.line);
        texts.push(Arc::default());
    } else if texts.len() > 1 && purpose == Purpose::Run {
        log.add(&SEVERAL_TEXTS, fields.line);
    } else if texts.iter().any(|it| it.len() > MAX_TEXT_BYTES) {
        log.add(&LONG_TEXT, fields.line);
    }
}
