//! The short way to write a kind: each document has a list of items, which match by their keys.

use std::fmt::Debug;
use std::io;
use std::io::Write;

use indexmap::IndexSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::aligned::{Aligned, LabelOf, LabelTable};
use super::code_list::CodeList;
use super::corpus::Corpus;
use super::coverage::Coverage;
use super::documents::DocumentRules;
use super::kind::{Comparer, Derivation, Explain, GoldCounts, Kind, Secret, WriteRun};
use super::listing::Listing;
use super::lists::Lists;
use super::loader::{FileRole, Loader};
use super::options::{Configuration, Counting, NoTraits};
use super::outcome::{Outcome, Prediction};
use super::pairing::{Keyed, Matching};
use super::reading::{Parsed, Reading};
use super::run_format::RunFormat;
use super::sample_run::Extent;
use super::scorer::Scorer;
use super::text_table::{TextTable, role_by_content};
use crate::formats::{Schema, holds_any, names_answers};
use crate::index::Documents;
use crate::input::{Leaf, ReadOptions, Source};
use crate::layout::Layout;
use crate::metrics::{Metric, MetricInfo, Request};
use crate::problems::TaskError;
use crate::problems::catalogue::documents::{GOLD_AS_TEXTS, INCOMPLETE_RUN};
use crate::rules::Rules;

/// Writes predictions, sorted by document and each with its votes, as a valid run, and gives its
/// file extension. A document that has a row and no item is a prediction with an empty key.
pub(crate) type WriteVotes<K> =
    fn(&K, &[(Prediction, u32)], &mut dyn Write) -> io::Result<&'static str>;

/// A kind whose files are tables of items. [`Items`] makes a [`Kind`] of it.
pub(crate) trait ItemKind: Debug + Send + Sync + Sized + 'static {
    /// What a preset gives as its `kind`.
    const NAME: &'static str;
    /// Raise it when the same files and settings could give other scores.
    const VERSION: u32;
    /// The columns of a row, the document first. Their roles are those that a layout can give.
    const SCHEMA: Schema;
    const METRICS: &'static [Metric<Self::Compared>];
    /// None if a vote among runs makes no sense.
    const VOTES: Option<WriteVotes<Self>>;
    /// The text of an item that is prose, and so gives the gold away wherever it stands.
    const PROSE: Option<fn(&Self::Item) -> &str> = None;
    /// Whether the released texts are titles and abstracts, and not any records with the task's ids.
    const HAS_ABSTRACTS: bool = false;

    /// Its own keys of `task.toml`.
    type Options: Default + Serialize + DeserializeOwned;
    /// One gold or predicted thing.
    type Item: Keyed + Debug + Clone + Send + Sync;
    /// What its group of metrics takes.
    type Compared: 'static;

    fn new(configuration: Configuration<Self::Options>) -> Result<Self, TaskError>;

    /// Spells out every setting that a score depends on. Signatures are stored, so the same
    /// settings must always give the same text.
    fn fingerprint(&self) -> String;

    fn rules(&self) -> ItemRules;

    /// The measures of a task that lists none, given its preset's.
    fn measures(&self, preset: &[String]) -> Vec<String> {
        preset.to_vec()
    }

    /// The rows of the per-label table. With none, they are the labels that the items have.
    fn labels(&self) -> &[String] {
        &[]
    }

    fn label<'a>(&'a self, item: &'a Self::Item) -> Option<LabelOf<'a>>;

    /// The item's cells with tabs between them, as [`Self::VOTES`] gets them back.
    fn key(&self, item: &Self::Item) -> String;

    /// The item as people are shown it.
    fn text(&self, item: &Self::Item) -> String {
        self.key(item).replace('\t', " ")
    }

    /// A gold item in a list of corrections. It changes whenever the item does.
    fn line(&self, item: &Self::Item) -> String {
        self.text(item)
    }

    /// Whether a run should find a gold item. Judgments also list what is not relevant.
    fn is_wanted(&self, _gold: &Self::Item) -> bool {
        true
    }

    /// Whether a file starts like one of items, whatever its columns are called. Such a file is
    /// refused as the texts, which participants download.
    fn holds_items(&self, _leaf: &Leaf<'_>) -> bool {
        false
    }

    /// Whether a file in an archive starts like a run.
    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        self.holds_items(leaf) || (!Self::HAS_ABSTRACTS && names_answers(leaf, Self::SCHEMA))
    }

    /// Reads the gold or a run, with [`Reading::lists`].
    fn read(&self, reading: Reading<'_>, inputs: &Inputs) -> io::Result<Parsed<Lists<Self::Item>>>;

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Self::Compared;

    /// None if the measure has no items to list.
    fn listing(
        &self,
        measure: &MetricInfo,
        request: Request<'_>,
        aligned: &Aligned<'_, Self>,
    ) -> Option<Listing>;

    /// `ids` are those of the documents that the examples answer.
    fn run_format(&self, ids: &[String], inputs: &Inputs) -> RunFormat;
}

/// What is released, beside the documents' ids.
pub(crate) struct Inputs<'a> {
    pub codes: Option<&'a CodeList>,
    pub run_layout: &'a Layout,
}

impl<'a> Inputs<'a> {
    fn of<K: ItemKind>(corpus: &'a Corpus<Items<K>>) -> Self {
        Self {
            codes: corpus.codes.as_deref(),
            run_layout: &corpus.layouts.run,
        }
    }

    /// A few valid codes, for the example runs.
    pub fn example_codes(&self) -> Vec<&str> {
        self.codes
            .map_or(vec!["C0001", "C0002"], CodeList::examples)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ItemRules {
    /// What an item is called, such as "pair".
    pub noun: &'static str,
    /// What a row holds, for the message about a file that has none.
    pub row: &'static str,
    pub coverage: Coverage,
    /// Whether the order of a document's predictions matters.
    pub is_ranked: bool,
    pub matching: Matching,
    /// How many of a list's first items count as a run's claims, in votes and in the search for copies.
    pub claims: usize,
    /// Scored documents with no gold item.
    pub empty_documents: Counting,
    /// Scored documents with no row in the run.
    pub unanswered_documents: Counting,
}

impl ItemRules {
    /// For unranked items that many documents lack, with every document counted.
    pub const fn new(noun: &'static str, row: &'static str) -> Self {
        Self {
            noun,
            row,
            coverage: Coverage::Sparse,
            is_ranked: false,
            matching: Matching::OneToOne,
            claims: usize::MAX,
            empty_documents: Counting::Count,
            unanswered_documents: Counting::Count,
        }
    }

    /// For a task in which every document has an answer.
    pub const fn of_answers(noun: &'static str, row: &'static str) -> Self {
        Self {
            coverage: Coverage::Complete(&INCOMPLETE_RUN),
            // Otherwise a run would be right to leave out a document that has no gold row.
            empty_documents: Counting::Ignore,
            ..Self::new(noun, row)
        }
    }
}

#[derive(Debug)]
pub(crate) struct Items<K> {
    pub(super) kind: K,
    pub(super) rules: Rules,
}

impl<K: ItemKind> Items<K> {
    fn outcomes(
        scorer: &Scorer<Self>,
        run: Parsed<Lists<K::Item>>,
        measure: &str,
    ) -> io::Result<Option<Vec<Outcome>>> {
        let aligned = Aligned {
            scorer,
            run: &run.content,
        };
        let listing = Metric::find(K::METRICS, measure).and_then(|(metric, request)| {
            scorer.kind().kind.listing(metric.info, request, &aligned)
        });
        Ok(listing.map(|listing| aligned.outcomes(&listing)))
    }

    /// Each scored gold item, after its document's id.
    fn scored_gold(scorer: &Scorer<Self>) -> impl Iterator<Item = (&str, &K::Item)> {
        let documents = scorer.scope.scored().iter().zip(scorer.scope.documents());
        documents.flat_map(|(id, &document)| {
            scorer
                .gold
                .get(document)
                .into_iter()
                .flatten()
                .map(move |item| (id, item))
        })
    }

    fn wanted_gold(scorer: &Scorer<Self>) -> impl Iterator<Item = (&str, &K::Item)> {
        Self::scored_gold(scorer).filter(|(_, item)| scorer.kind().kind.is_wanted(item))
    }
}

impl<K: ItemKind> Kind for Items<K> {
    const NAME: &'static str = K::NAME;
    const VERSION: u32 = K::VERSION;
    const SCHEMA: Schema = K::SCHEMA;
    const METRICS: &'static [Metric<K::Compared>] = K::METRICS;
    const COMPARER: Comparer<Self> = Comparer::Direct(|scorer, run| {
        scorer.kind().kind.compare(&Aligned {
            scorer,
            run: &run.content,
        })
    });
    const OUTCOMES: Option<Explain<Self>> = Some(Self::outcomes);
    const VOTES: Option<WriteRun<Self>> = match K::VOTES {
        Some(_) => Some(|corpus, votes, out| {
            K::VOTES.expect("it was matched")(&corpus.kind.kind, votes, out)
        }),
        None => None,
    };
    const DERIVATION: Option<Derivation<Self>> = None;
    const SECRET: Secret<Self> = match K::PROSE {
        Some(_) => Secret::Passages(|scorer| {
            Self::scored_gold(scorer)
                .filter_map(|(_, item)| Some(K::PROSE?(item)))
                .collect()
        }),
        None => Secret::Answers(|scorer| {
            let key = |item| scorer.kind().kind.key(item).replace('\t', " ");
            Self::wanted_gold(scorer)
                .map(|(id, item)| (id.to_owned(), key(item)))
                .collect()
        }),
    };

    type Options = K::Options;
    type Traits = NoTraits;
    type Inputs = TextTable;
    type Run = Lists<K::Item>;
    type Gold = Lists<K::Item>;
    type Compared = K::Compared;

    fn new(configuration: Configuration<K::Options>) -> Result<Self, TaskError> {
        Ok(Self {
            rules: configuration.rules,
            kind: K::new(configuration)?,
        })
    }

    fn fingerprint(&self) -> String {
        self.kind.fingerprint()
    }

    fn document_rules(&self) -> DocumentRules {
        let rules = self.kind.rules();
        DocumentRules::of_table(rules.row, rules.coverage)
    }

    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        // Loading refuses either if it holds answers.
        if !K::HAS_ABSTRACTS && matches!(by_name, Some(FileRole::Texts | FileRole::Codes)) {
            return Ok(by_name);
        }
        match holds_any(member, options, &|leaf| self.looks_like_run(leaf))? {
            true => Ok(Some(FileRole::Gold)),
            false => role_by_content(member, by_name, options),
        }
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        self.kind.looks_like_run(leaf)
    }

    fn read_inputs(&self, loader: &mut Loader) -> Result<(Documents, TextTable), TaskError> {
        let schema = (!K::HAS_ABSTRACTS).then_some(K::SCHEMA);
        TextTable::load_as(schema, loader, &|leaf| self.kind.holds_items(leaf))
    }

    fn run_format(corpus: &Corpus<Self>, extent: Extent) -> RunFormat {
        let ids = extent.ids(&corpus.documents, Documents::example_ids);
        corpus.kind.kind.run_format(&ids, &Inputs::of(corpus))
    }

    fn read_run(corpus: &Corpus<Self>, reading: Reading<'_>) -> io::Result<Parsed<Self::Run>> {
        corpus.kind.kind.read(reading, &Inputs::of(corpus))
    }

    fn predictions(
        corpus: &Corpus<Self>,
        run: Parsed<Self::Run>,
        _: Option<&str>,
        sink: &mut dyn FnMut(Prediction),
    ) {
        for (document, items) in run.content.iter() {
            let keys = items
                .iter()
                .take(corpus.kind.kind.rules().claims)
                .map(|item| corpus.kind.kind.key(item));
            let keys =
                IndexSet::<String>::from_iter(keys.chain(items.is_empty().then(String::new)));
            keys.into_iter()
                .filter_map(|key| corpus.prediction(&run.others, document, key))
                .for_each(&mut *sink);
        }
    }

    fn read_gold(
        corpus: &Corpus<Self>,
        reading: Reading<'_>,
        _: &mut Loader,
    ) -> Result<Parsed<Self::Gold>, TaskError> {
        let file = reading.file;
        Self::read_run(corpus, reading).map_err(TaskError::reading(file))
    }

    fn measures(&self, preset: &[String]) -> Vec<String> {
        self.kind.measures(preset)
    }

    fn settle_gold(scorer: &mut Scorer<Self>, loader: &mut Loader) -> Result<(), TaskError> {
        let (scope, gold, rules) = (&scorer.scope, &scorer.gold, scorer.kind().kind.rules());

        // Names and values cannot tell every gold from texts.
        let files = [FileRole::Gold, FileRole::Texts].map(|role| loader.file(role));
        if let [Some(gold), Some(texts)] = files
            && !loader.has_errors(FileRole::Texts)
            && gold.has_bytes_of(&texts)
        {
            loader.report(FileRole::Texts, [GOLD_AS_TEXTS.about_file(&[])]);
        }
        if !loader.has_errors(FileRole::Gold) {
            let all = gold.items().count();
            let unscored =
                scope.unscored_gold([all - Self::scored_gold(scorer).count(), all], rules.noun);
            let (counts, has_row) = (
                rules.empty_documents.counts(),
                scope.documents().iter().map(|&it| gold.get(it).is_some()),
            );
            let lacking = match rules.coverage {
                Coverage::Sparse => scope
                    .mostly_without_gold(loader, gold.iter().map(|(document, _)| document))
                    .filter(|_| counts),
                _ if counts => scope.without_row(
                    has_row,
                    &format!("any {} predicted there is wrong", rules.noun),
                ),
                _ => scope.without_row(has_row, "no measure counts them"),
            };
            loader.report(FileRole::Gold, unscored.into_iter().chain(lacking));
        }
        Ok(())
    }

    fn gold_counts(scorer: &Scorer<Self>) -> GoldCounts {
        let kind = &scorer.kind().kind;
        let items = || Self::wanted_gold(scorer).map(|(_, item)| item);
        let table = LabelTable::new(kind, items());
        GoldCounts::of(
            &table.names,
            items().map(|item| table.place(kind.label(item))),
        )
    }

    fn gold_lines(scorer: &Scorer<Self>) -> Vec<(String, String)> {
        Self::scored_gold(scorer)
            .map(|(id, item)| (id.to_owned(), scorer.kind().kind.line(item)))
            .collect()
    }

    fn text(scorer: &Scorer<Self>, document: &str) -> io::Result<Option<String>> {
        scorer
            .corpus
            .inputs
            .text(&scorer.corpus.documents, &scorer.scope, document)
    }
}
