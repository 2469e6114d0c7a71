//! Tasks whose items stand in a text: mentions, their concepts and attributes, relations and events.
//!
//! ```text
//! formats::annotated -> collect -> checks -> claims (one set for each measure) -> matching
//! ```

mod adjustments;
mod align;
mod checks;
mod claims;
mod collect;
mod collect_events;
mod differences;
mod ends;
mod events;
mod few;
mod footprint;
mod gold;
mod identifiers;
mod inputs;
mod levels;
mod matching;
mod offsets;
mod openings;
mod options;
mod outcomes;
mod overlap;
mod pairing;
mod prefixes;
mod records;
mod repeats;
mod run_format;
mod saved_lines;
mod scheme;
mod statements;
#[cfg(test)]
mod tests;
mod texts;
mod types;
mod whereabouts;
mod wordings;
mod write;

use std::io;

use claims::{Side, take_repeats};
use collect::collect;
use records::Collection;
pub(crate) use scheme::Spans;
use texts::Texts;

use crate::engine::{
    Comparer, Configuration, Corpus, Coverage, Derivation, DocumentRules, Explain, Extent,
    FileRole, GoldCounts, IdPolicy, Kind, Loader, Parsed, Prediction, Reading, RunFormat, Scorer,
    Secret, WriteRun,
};
use crate::formats::Schema;
use crate::formats::annotated::{Role, Statement};
use crate::formats::{annotated, holds, tables};
use crate::index::Documents;
use crate::input::{Leaf, ReadOptions, Source};
use crate::metrics;
use crate::metrics::{Annotations, Metric};
use crate::problems::TaskError;
use crate::problems::catalogue::spans::UNKNOWN_TEXT;

impl Kind for Spans {
    const NAME: &'static str = "spans";
    const VERSION: u32 = 2;
    const SCHEMA: Schema = annotated::ROLES;
    const METRICS: &'static [Metric<Annotations>] = metrics::OF_ANNOTATIONS;
    const COMPARER: Comparer<Self> = Comparer::Direct(gold::compare);
    const OUTCOMES: Option<Explain<Self>> = Some(gold::outcomes);
    const VOTES: Option<WriteRun<Self>> = Some(write::run);
    const DERIVATION: Option<Derivation<Self>> = Some(Derivation {
        take: gold::take_texts,
        write: |scorer| write::texts(&scorer.corpus),
    });
    const SECRET: Secret<Self> = Secret::Answers(gold::answers);
    const READS_FOLDERS: bool = true;
    const SIGNS_MEASURES: bool = true;

    type Options = options::Options;
    type Traits = options::Traits;
    type Inputs = texts::Inputs;
    type Run = Collection;
    type Gold = gold::Gold;
    type Compared = Annotations;

    fn new(configuration: Configuration<Self::Options, Self::Traits>) -> Result<Self, TaskError> {
        Self::configured(configuration)
    }

    fn fingerprint(&self) -> String {
        self.settings_as_json()
    }

    fn document_rules(&self) -> DocumentRules {
        DocumentRules {
            ids: IdPolicy::FileName,
            unknown: &UNKNOWN_TEXT,
            doubts_id_column: false,
            ..DocumentRules::of_table("an annotation", Coverage::Sparse)
        }
    }

    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        let read = collect(member, Role::Texts, self, Texts::none(), options)?;
        let has_texts = read
            .collection
            .contents
            .iter()
            .any(|content| !content.text.is_empty());
        Ok(if read.annotations > 0 {
            Some(FileRole::Gold)
        } else if read.log.error_count() == 0 && has_texts {
            Some(FileRole::Texts)
        } else if by_name.is_none_or(|role| role == FileRole::Documents)
            && holds(member, tables::DOCUMENTS, options)?
        {
            Some(FileRole::Documents)
        } else {
            None
        })
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        annotated::looks_like_run(leaf)
    }

    fn read_inputs(&self, loader: &mut Loader) -> Result<(Documents, Self::Inputs), TaskError> {
        inputs::read(self, loader)
    }

    fn run_format(corpus: &Corpus<Self>, extent: Extent) -> RunFormat {
        run_format::describe(corpus, extent)
    }

    fn read_run(corpus: &Corpus<Self>, reading: Reading<'_>) -> io::Result<Parsed<Collection>> {
        Ok(checks::read(reading, &corpus.kind, Texts::of_task(corpus))?
            .map(|(collection, _)| collection))
    }

    fn predictions(
        corpus: &Corpus<Self>,
        run: Parsed<Collection>,
        measure: Option<&str>,
        sink: &mut dyn FnMut(Prediction),
    ) {
        let (kind, collection) = (&corpus.kind, &run.content);
        let level = *kind
            .levels
            .iter()
            .find(|level| Some(level.name()) == measure)
            .unwrap_or(&kind.levels[0]);
        let mut rules = kind.rules.clone();
        // A vote is for a span or a pair, however the run spells or types it.
        (rules.match_text, rules.quirks.skipped_pairs) = (false, None);
        for (id, document) in collection.documents.ids().zip(0..) {
            if !corpus.documents.is_empty() && corpus.documents.find(&id).is_none() {
                continue;
            }
            let side = Side {
                collection,
                document: Some(document),
            };
            let mut claims = side.claims(level, &rules, side);
            take_repeats(&mut claims, |_| {});
            let statements = claims
                .iter()
                .map(|claim| Statement::of(claim, collection, level, &rules));
            for statement in statements.filter(Statement::is_complete) {
                sink(Prediction {
                    document: id.to_string(),
                    key: statement.key(),
                });
            }
        }
    }

    fn read_gold(
        corpus: &Corpus<Self>,
        reading: Reading<'_>,
        _: &mut Loader,
    ) -> Result<Parsed<Self::Gold>, TaskError> {
        let (file, released) = (reading.file, Texts::of_task(corpus));
        let read =
            checks::read(reading, &corpus.kind, released).map_err(TaskError::reading(file))?;
        Ok(read.map(|(collection, found)| gold::Gold::new(&corpus.kind, collection, &found)))
    }

    fn settle_gold(scorer: &mut Scorer<Self>, loader: &mut Loader) -> Result<(), TaskError> {
        gold::settle(scorer, loader);
        Ok(())
    }

    fn usual_measures(corpus: &Corpus<Self>, gold: Option<&Self::Gold>) -> Vec<String> {
        let levels = gold.map_or_else(
            || corpus.kind.certain_levels().collect(),
            |gold| gold.levels.clone(),
        );
        levels
            .into_iter()
            .map(|level| level.name().to_owned())
            .collect()
    }

    fn gold_counts(scorer: &Scorer<Self>) -> GoldCounts {
        gold::counts(scorer)
    }

    fn gold_lines(scorer: &Scorer<Self>) -> Vec<(String, String)> {
        gold::lines(scorer)
    }

    fn text(scorer: &Scorer<Self>, document: &str) -> io::Result<Option<String>> {
        Ok(scorer
            .text_of(document)
            .filter(|text| !text.is_empty())
            .map(|text| text.as_str().to_owned()))
    }
}
