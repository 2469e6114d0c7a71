//! Meta-evaluation: a metric's scores of generated text, correlated with people's ratings.

mod gold;
mod options;
mod read;

use std::io;

pub(crate) use options::MetaEval;
use options::Options;
use read::Items;
use serde_json::json;

use super::aspects::AspectList;
use crate::engine::{
    Comparer, Configuration, Corpus, Coverage, Derivation, DocumentRules, Explain, Extent,
    FileRole, GoldCounts, Kind, Loader, NoTraits, Parsed, Prediction, Reading, RunFormat, Scorer,
    Secret, WriteRun,
};
use crate::formats::Schema;
use crate::formats::json_lines;
use crate::index::Documents;
use crate::input::{Leaf, ReadOptions, Source};
use crate::kinds::aspects::records::role_of;
use crate::metrics;
use crate::metrics::{Metric, RatedAspects};
use crate::problems::TaskError;
use crate::problems::catalogue::aspects::{MISSING_ITEMS, OTHER_RECORDS, UNKNOWN_RECORD};
use crate::problems::wording::code_span;

impl Kind for MetaEval {
    const NAME: &'static str = "meta-eval";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = read::RUN.schema;
    const METRICS: &'static [Metric<RatedAspects>] = metrics::OF_RATED_ASPECTS;
    const COMPARER: Comparer<Self> =
        Comparer::Direct(|scorer, run| scorer.gold.compare(&run.content));
    /// A correlation has no right or wrong items.
    const OUTCOMES: Option<Explain<Self>> = None;
    const VOTES: Option<WriteRun<Self>> = None;
    const DERIVATION: Option<Derivation<Self>> = Some(Derivation {
        take: |gold| Items::new(Some(gold.aspects.clone()), gold.records.keys().cloned()),
        write: |scorer| ("records.json", scorer.gold.without_ratings()),
    });
    const SECRET: Secret<Self> = Secret::GoldLines;

    type Options = Options;
    type Traits = NoTraits;
    type Inputs = Items;
    type Run = read::RunScores;
    type Gold = gold::Gold;
    type Compared = RatedAspects;

    fn new(configuration: Configuration<Options>) -> Result<Self, TaskError> {
        Self::configured(configuration.options)
    }

    fn fingerprint(&self) -> String {
        json!(self).to_string()
    }

    fn document_rules(&self) -> DocumentRules {
        DocumentRules::of_records(
            &UNKNOWN_RECORD,
            &OTHER_RECORDS,
            Coverage::Named(&MISSING_ITEMS),
        )
    }

    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        role_of(member, by_name, options, true)
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        read::RUN.is_plausible(leaf)
    }

    fn read_inputs(&self, loader: &mut Loader) -> Result<(Documents, Items), TaskError> {
        Items::load(self, loader)
    }

    fn run_format(corpus: &Corpus<Self>, extent: Extent) -> RunFormat {
        let names = corpus
            .inputs
            .aspects
            .as_ref()
            .map_or(&[][..], |it| &it.names);
        let mut description = "A JSON array, or JSON Lines, with one object for each record of \
            the data: its `id`, its `system` if it has one, and your metric's `score`. That is a \
            number for each aspect, or one number for them all. Any scale will do, as long as \
            higher is better. A run that leaves a record out is rejected."
            .to_owned();
        if !names.is_empty() {
            description += &format!(
                "\n\nThe aspects: {}.",
                Vec::from_iter(names.iter().map(|name| code_span(name))).join(", ")
            );
        }
        let keys = corpus.inputs.keys.iter().take(extent.most(1));
        let mut records = Vec::from_iter(keys.map(|key| json!(key)));
        records.extend(records.is_empty().then(|| json!({"id": "1"})));
        // Scores that are all equal would have no correlation.
        for (record, score) in records.iter_mut().zip([0.8, 0.2, 0.5].into_iter().cycle()) {
            record["score"] = match names.is_empty() {
                true => json!(score),
                false => names.iter().map(|it| (it.clone(), json!(score))).collect(),
            };
        }
        RunFormat {
            description,
            examples: vec![("One line of JSON Lines".to_owned(), json_lines(&records))],
            items: records,
            ..RunFormat::default()
        }
    }

    fn read_run(corpus: &Corpus<Self>, reading: Reading<'_>) -> io::Result<Parsed<Self::Run>> {
        corpus.inputs.read_run(reading)
    }

    fn predictions(
        corpus: &Corpus<Self>,
        run: Parsed<Self::Run>,
        _: Option<&str>,
        sink: &mut dyn FnMut(Prediction),
    ) {
        for (key, scores) in run.content {
            let each = match &corpus.inputs.aspects {
                Some(aspects) => {
                    json!(Vec::from_iter(aspects.names.iter().map(|it| scores.of(it))))
                }
                None => json!(scores),
            };
            sink(Prediction {
                document: key.to_string(),
                key: each.to_string(),
            });
        }
    }

    fn read_gold(
        corpus: &Corpus<Self>,
        reading: Reading<'_>,
        loader: &mut Loader,
    ) -> Result<Parsed<Self::Gold>, TaskError> {
        let gold = gold::Gold::read(corpus, reading.file, loader)?;
        Ok(reading.finish_records(gold, |gold| {
            gold.records.keys().map(|key| key.id.clone()).collect()
        }))
    }

    fn settle_gold(
        Scorer {
            corpus,
            gold,
            scope,
            ..
        }: &mut Scorer<Self>,
        loader: &mut Loader,
    ) -> Result<(), TaskError> {
        let systems = gold.choose(&corpus.documents, scope);
        loader.report(FileRole::Gold, gold.check(&corpus.inputs, scope, &systems));
        Ok(())
    }

    fn usual_measures(corpus: &Corpus<Self>, gold: Option<&Self::Gold>) -> Vec<String> {
        gold.map(|gold| &gold.aspects)
            .or(corpus.inputs.aspects.as_ref())
            .map_or(Vec::new(), AspectList::measures)
    }

    fn gold_counts(Scorer { gold, .. }: &Scorer<Self>) -> GoldCounts {
        let count = |aspect: &String| {
            (
                aspect.clone(),
                gold.scored()
                    .filter_map(|(_, it)| it.ratings.of(aspect))
                    .count() as u64,
            )
        };
        GoldCounts::of_labels(gold.aspects.names.iter().map(count).collect())
    }

    fn gold_lines(scorer: &Scorer<Self>) -> Vec<(String, String)> {
        scorer.gold.lines()
    }

    /// No page shows a rated record.
    fn text(_: &Scorer<Self>, _: &str) -> io::Result<Option<String>> {
        Ok(None)
    }
}
