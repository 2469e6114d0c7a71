//! Tasks whose items are labelled pairs of given entities, as in DrugProt.
//!
//! Each row passes two stages. `row_checks` needs no other row and runs on any core: it checks the
//! syntax and drops what cannot count. `collect` sees what is left, in order.

#[cfg(test)]
mod analysis_tests;
mod collect;
mod distinct;
mod drugprot_library;
mod entities;
mod explain;
mod fast_path;
mod gold;
mod inputs;
mod matching;
mod row_checks;
mod run_format;
mod scheme;
#[cfg(test)]
mod tests;

use std::io;

pub use drugprot_library::LibraryScores;
pub(crate) use gold::library_scores;
pub(crate) use scheme::Relations;

use crate::engine::{
    Comparer, Configuration, Corpus, Coverage, Derivation, DocumentRules, Explain, Extent,
    FileRole, GoldCounts, Kind, Loader, Parsed, Prediction, Reading, RunFormat, Scorer, Secret,
    WriteRun, role_by_content,
};
use crate::formats::Schema;
use crate::formats::{holds, is_plausible, tables};
use crate::index::Documents;
use crate::input::{Leaf, ReadOptions, Source};
use crate::metrics;
use crate::metrics::{Annotations, Metric};
use crate::problems::TaskError;

impl Kind for Relations {
    const NAME: &'static str = "relations";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = tables::RELATIONS;
    const METRICS: &'static [Metric<Annotations>] = &[metrics::relations::METRIC];
    const COMPARER: Comparer<Self> = Comparer::Direct(gold::compare);
    const OUTCOMES: Option<Explain<Self>> = Some(gold::outcomes);
    const VOTES: Option<WriteRun<Self>> = Some(run_format::write_run);
    const DERIVATION: Option<Derivation<Self>> = None;
    const SECRET: Secret<Self> = Secret::GoldLines;

    type Options = scheme::Options;
    type Traits = scheme::Traits;
    type Inputs = inputs::Inputs;
    type Run = collect::Collected;
    type Gold = gold::Gold;
    type Compared = Annotations;

    fn new(configuration: Configuration<Self::Options, Self::Traits>) -> Result<Self, TaskError> {
        Self::configured(configuration)
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn document_rules(&self) -> DocumentRules {
        DocumentRules::of_table("pmid, type, arg1 and arg2", Coverage::Sparse)
    }

    /// The narrowest schema first: every file starts with a document id.
    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        if holds(member, tables::RELATIONS, options)? {
            Ok(Some(FileRole::Gold))
        } else if holds(member, tables::ENTITIES, options)? {
            Ok(Some(FileRole::Entities))
        } else {
            role_by_content(member, by_name, options)
        }
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        is_plausible(leaf, tables::RELATIONS)
    }

    fn read_inputs(&self, loader: &mut Loader) -> Result<(Documents, Self::Inputs), TaskError> {
        inputs::read(self, loader)
    }

    fn run_format(corpus: &Corpus<Self>, extent: Extent) -> RunFormat {
        run_format::describe(corpus, extent)
    }

    fn read_run(corpus: &Corpus<Self>, reading: Reading<'_>) -> io::Result<Parsed<Self::Run>> {
        collect::read(corpus, reading)
    }

    fn predictions(
        corpus: &Corpus<Self>,
        run: Parsed<Self::Run>,
        _: Option<&str>,
        sink: &mut dyn FnMut(Prediction),
    ) {
        let items = run
            .content
            .items
            .sorted(|document| corpus.documents.admits(document));
        let valid = items.iter().filter(|item| {
            corpus.is_possible(item) && item.entities.iter().all(|id| id.is_regular())
        });
        valid
            .filter_map(|item| corpus.prediction(&run.others, item.document, corpus.key(item)))
            .for_each(sink);
    }

    fn read_gold(
        corpus: &Corpus<Self>,
        reading: Reading<'_>,
        _: &mut Loader,
    ) -> Result<Parsed<Self::Gold>, TaskError> {
        let file = reading.file;
        let gold = collect::read(corpus, reading).map_err(TaskError::reading(file))?;
        Ok(gold.map(|collected| gold::Gold::new(corpus, collected)))
    }

    fn settle_gold(scorer: &mut Scorer<Self>, loader: &mut Loader) -> Result<(), TaskError> {
        gold::settle(scorer, loader);
        Ok(())
    }

    fn gold_counts(scorer: &Scorer<Self>) -> GoldCounts {
        let counted = scorer.matched(None).into_iter();
        GoldCounts::of(
            scorer.kind().labels.names(),
            counted.map(|matched| matched.item.label),
        )
    }

    fn gold_lines(scorer: &Scorer<Self>) -> Vec<(String, String)> {
        let line = |item| {
            (
                scorer.document_of(item).to_owned(),
                scorer.corpus.key(item).replace('\t', " "),
            )
        };
        scorer.counted_gold().map(line).collect()
    }

    fn text(scorer: &Scorer<Self>, document: &str) -> io::Result<Option<String>> {
        scorer
            .corpus
            .inputs
            .texts
            .text(&scorer.corpus.documents, &scorer.scope, document)
    }
}
