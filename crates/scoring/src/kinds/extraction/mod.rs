//! Extraction tasks: each query is answered with a list of JSON objects, its *parts*.
//!
//! `schema` says which fields a part has. `check` turns JSON, or what `reply` recovers from a
//! model's text, into an `answer` in one spelling, so that comparing needs no schema.

mod align;
mod answer;
mod check;
mod explain;
mod field;
mod gold;
mod pairing;
mod read;
mod repair;
mod reply;
mod run_format;
mod schema;
#[cfg(test)]
mod tests;
mod values;

use std::io;

use answer::Answer;
use field::Field;
pub(crate) use gold::{compare_answers, wrong_queries};
use pairing::QueryList;
pub(crate) use schema::Extraction;
use schema::Schema;
use serde::{Deserialize, Serialize};

use crate::engine::{
    Comparer, Configuration, Corpus, Coverage, Derivation, DocumentRules, Explain, Extent,
    FileRole, GoldCounts, IdPolicy, Kind, Loader, Parsed, Prediction, Reading, RunFormat, Scorer,
    Secret, WriteRun,
};
use crate::formats::queries::Join;
use crate::formats::{json_array, queries};
use crate::index::Documents;
use crate::input::{Leaf, ReadOptions, Source};
use crate::layout::Placement;
use crate::metrics;
use crate::metrics::{Answers, Metric};
use crate::problems::catalogue::queries::{
    MISSING_QUERIES, OTHER_IDS, OTHER_QUERIES, UNKNOWN_ID, UNKNOWN_QUERY,
};
use crate::problems::log::ProblemLog;
use crate::problems::{TaskError, bad_settings};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// The fields of an answer.
    schema: Option<Vec<Field>>,
    /// The paths of those fields that are neither checked nor compared.
    ignore_fields: Vec<String>,
    join: Join,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Traits {
    /// What one object of an answer is called.
    part_noun: String,
}

impl Kind for Extraction {
    const NAME: &'static str = "extraction";
    const VERSION: u32 = 1;
    const SCHEMA: crate::formats::Schema = queries::ROLES;
    const METRICS: &'static [Metric<Answers>] = metrics::OF_ANSWERS;
    const COMPARER: Comparer<Self> = Comparer::Direct(compare_answers);
    const OUTCOMES: Option<Explain<Self>> = Some(gold::outcomes);
    const VOTES: Option<WriteRun<Self>> = Some(run_format::write_run);
    const DERIVATION: Option<Derivation<Self>> = Some(Derivation {
        // The queries keep their order, and so their numbers.
        take: |gold| (gold.queries.documents(), std::mem::take(&mut gold.queries)),
        write: |scorer| {
            let queries = &scorer.corpus.inputs;
            let records = queries
                .sorted()
                .into_iter()
                .map(|index| queries.record(index));
            (
                "queries.json",
                json_array(&Vec::from_iter(records)).into_bytes(),
            )
        },
    });
    const SECRET: Secret<Self> = Secret::GoldLines;

    type Options = Options;
    type Traits = Traits;
    type Inputs = QueryList;
    type Run = read::Replies;
    type Gold = read::Gold;
    type Compared = Answers;

    fn new(
        Configuration {
            options,
            traits,
            places_ids,
            ..
        }: Configuration<Options, Traits>,
    ) -> Result<Self, TaskError> {
        let fields = options.schema.ok_or_else(|| {
            bad_settings(
                "This preset needs a schema, and the task has none.",
                "List the fields in the task's settings, as in schema = [{ path = \"dose.value\", type = \"number\" }].",
            )
        })?;
        Ok(Self {
            join: if places_ids { Join::Id } else { options.join },
            schema: Schema::new(&fields, &options.ignore_fields, traits.part_noun)?,
        })
    }

    fn fingerprint(&self) -> String {
        match self.join {
            Join::Text => self.schema.fingerprint(),
            Join::Id => self.schema.fingerprint() + "\tjoin=id",
        }
    }

    fn document_rules(&self) -> DocumentRules {
        let (ids, unknown, wrong_split) = match self.join {
            Join::Text => (IdPolicy::FromText, &UNKNOWN_QUERY, &OTHER_QUERIES),
            Join::Id => (IdPolicy::Verbatim, &UNKNOWN_ID, &OTHER_IDS),
        };
        DocumentRules {
            ids,
            keeps_warnings: false,
            ..DocumentRules::of_records(unknown, wrong_split, Coverage::Named(&MISSING_QUERIES))
        }
    }

    /// One answer anywhere makes a file the gold.
    fn role_of(
        &self,
        member: &Source,
        _: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        let (mut has_queries, mut has_answers) = (false, false);
        let take = |answered, _: &mut ProblemLog| {
            (has_queries, has_answers) = (true, has_answers || answered)
        };
        let log = queries::read(
            member,
            self.join,
            options,
            |record, _| read::has_answer(record),
            take,
        )?;
        Ok(match has_answers {
            true => Some(FileRole::Gold),
            false => (has_queries && log.error_count() == 0).then_some(FileRole::Texts),
        })
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        queries::is_plausible(leaf, self.join, &Placement::default())
    }

    fn read_inputs(&self, loader: &mut Loader) -> Result<(Documents, QueryList), TaskError> {
        read::queries(self.join, loader).map(|queries| (queries.documents(), queries))
    }

    fn run_format(corpus: &Corpus<Self>, extent: Extent) -> RunFormat {
        run_format::describe(&corpus.kind, &corpus.inputs, extent)
    }

    fn read_run(corpus: &Corpus<Self>, reading: Reading<'_>) -> io::Result<Parsed<Self::Run>> {
        read::run(&corpus.kind, &corpus.inputs, reading)
    }

    /// A prediction is a whole answer.
    fn predictions(
        corpus: &Corpus<Self>,
        run: Parsed<Self::Run>,
        _: Option<&str>,
        sink: &mut dyn FnMut(Prediction),
    ) {
        let each = (0..).zip(&run.content).filter_map(|(document, reply)| {
            corpus.prediction(
                &run.others,
                document,
                reply
                    .as_ref()?
                    .answer()?
                    .to_json(&corpus.kind.schema)
                    .to_string(),
            )
        });
        each.for_each(sink);
    }

    fn read_gold(
        corpus: &Corpus<Self>,
        reading: Reading<'_>,
        loader: &mut Loader,
    ) -> Result<Parsed<Self::Gold>, TaskError> {
        read::gold(&corpus.kind, &corpus.inputs, reading, loader)
    }

    /// Every query of the gold is scored as it was read.
    fn settle_gold(_: &mut Scorer<Self>, _: &mut Loader) -> Result<(), TaskError> {
        Ok(())
    }

    fn usual_measures(corpus: &Corpus<Self>, _: Option<&Self::Gold>) -> Vec<String> {
        let mut names = corpus.measures.names().to_vec();
        names.retain(|name| {
            name != metrics::queries_without_quotes::INFO.name || corpus.kind.schema.has_quotes
        });
        names
    }

    fn gold_counts(scorer: &Scorer<Self>) -> GoldCounts {
        let fields = scorer
            .answers()
            .flat_map(Answer::parts)
            .flat_map(answer::Part::fields);
        GoldCounts {
            total: scorer.scope.scored().len() as u64,
            ..GoldCounts::of(
                &scorer.kind().schema.paths(),
                fields.map(|(id, _)| id.into()),
            )
        }
    }

    fn gold_lines(scorer: &Scorer<Self>) -> Vec<(String, String)> {
        let answers = scorer
            .answers()
            .map(|answer| answer.to_json(&scorer.kind().schema).to_string());
        scorer
            .scope
            .scored()
            .iter()
            .map(str::to_owned)
            .zip(answers)
            .collect()
    }

    fn text(scorer: &Scorer<Self>, document: &str) -> io::Result<Option<String>> {
        Ok(scorer
            .corpus
            .find(document)
            .map(|index| scorer.corpus.inputs.texts()[index].to_string()))
    }
}
