//! The short way to write a kind: each document has a list of items, and equal items match.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::io;
use std::io::Write;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::corpus::Corpus;
use super::coverage::Coverage;
use super::documents::DocumentRules;
use super::kind::{Comparer, Derivation, Explain, GoldCounts, Kind, Secret, WriteRun};
use super::loader::{FileRole, Loader};
use super::options::{Configuration, Counting, NoTraits};
use super::outcome::{Item, Outcome, Prediction};
use super::reading::{Parsed, Reading};
use super::run_format::RunFormat;
use super::scorer::Scorer;
use super::text_table::{TextTable, role_by_content};
use crate::formats::{Fallible, Row, Schema, holds_any, read_rows};
use crate::index::Documents;
use crate::input::{Leaf, ReadOptions, Source, Stop};
use crate::metrics::{MatchedDocument, Matches, Metric};
use crate::problems::catalogue::repeats::{REPEATED_ITEM, SECOND_ANSWER};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{counted, quoted};
use crate::problems::{Code, Problem, TaskError};
use crate::rules::Rules;
use crate::tallies::{MICRO_F1, MatchResult, NO_LABEL};

/// Every row of such a file is held in memory.
const MAX_ROWS: u64 = 5_000_000;

/// The items of each document that has a row, by the document's number.
pub(crate) type Lists<Item> = BTreeMap<u32, Vec<Item>>;

/// A kind whose files are tables of items. [`Items`] makes a [`Kind`] of it.
pub(crate) trait ItemKind: Debug + Send + Sync + Sized + 'static {
    /// What a preset gives as its `kind`.
    const NAME: &'static str;
    /// Raise it when the same files and settings could give other scores.
    const VERSION: u32;
    /// The columns of a row, the document first. Their roles are those that a layout can give.
    const SCHEMA: Schema;
    const METRICS: &'static [Metric<Matches>];

    /// Its own keys of `task.toml`.
    type Options: Default + Serialize + DeserializeOwned;
    /// One gold or predicted thing.
    type Item: Debug + Ord + Clone + Send + Sync;

    fn new(configuration: Configuration<Self::Options>) -> Result<Self, TaskError>;

    /// Spells out every setting that a score depends on. Signatures are stored, so the same
    /// settings must always give the same text.
    fn fingerprint(&self) -> String;

    fn rules(&self) -> ItemRules;

    /// The rows of the per-label table. There may be none.
    fn labels(&self) -> Arc<[String]>;

    /// The item's place among [`Self::labels`].
    fn label(&self, item: &Self::Item) -> Option<u32>;

    /// The item's cells with tabs between them, as [`Self::write_run`] gets them back.
    fn key(&self, item: &Self::Item) -> String;

    /// The item as people are shown it.
    fn text(&self, item: &Self::Item) -> String {
        self.key(item).replace('\t', " ")
    }

    /// Whether a file starts like one of items. Such a file is refused as the texts, which
    /// participants download, so a table of texts must not pass.
    fn holds_items(&self, leaf: &Leaf<'_>) -> bool;

    /// Whether a file in an archive starts like a run.
    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        self.holds_items(leaf)
    }

    /// Reads the gold or a run. [`Reading::items`] does that for a plain table.
    fn read(&self, reading: Reading<'_>) -> io::Result<Parsed<Lists<Self::Item>>>;

    /// `ids` are those of a few documents, for the examples.
    fn run_format(&self, ids: &[String]) -> RunFormat;

    /// Writes predictions, sorted by document and each with its votes, as a valid run, and gives
    /// its file extension. A document that has a row and no item is a prediction with an empty key.
    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str>;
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
            empty_documents: Counting::Count,
            unanswered_documents: Counting::Count,
        }
    }
}

impl Reading<'_> {
    /// Reads a table whose first column is the document. `parse` gives a row's item, or logs why
    /// there is none. A repeated item counts once. Unless the schema lists items, a document has only one.
    pub fn items<Item: Ord + Clone>(
        mut self,
        schema: Schema,
        mut parse: impl FnMut(&Row<'_>, &mut ProblemLog) -> Option<Item>,
    ) -> io::Result<Parsed<Lists<Item>>> {
        let (file, options) = (self.file, self.options);
        let (mut lists, mut seen) = (Lists::new(), BTreeSet::new());
        let mut take = |row: &Row<'_>, log: &mut ProblemLog| {
            let Some(document) = self.visit_row(row.values[0], row.line, log)? else {
                return Ok(());
            };
            let list: &mut Vec<Item> = lists.entry(document).or_default();
            match (!row.is_bare()).then(|| parse(row, log)).flatten() {
                Some(item)
                    if !schema.lists_items && list.first().is_some_and(|first| *first != item) =>
                {
                    log.add_with(&SECOND_ANSWER, row.line, || quoted(row.values[0]))
                }
                Some(item) if seen.insert((document, item.clone())) => list.push(item),
                Some(_) if self.released.admits(document) => log.add(&REPEATED_ITEM, row.line),
                _ => {}
            }
            Ok(())
        };
        let log = read_rows(file, schema, options, &mut Fallible(&mut take))?;
        Ok(self.finish(lists, log, |_, _| None))
    }

    /// The number of a row's document, for a reader that keeps every row. None if it has no id.
    pub fn visit_row(
        &mut self,
        field: &str,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Result<Option<u32>, Stop> {
        if self.rows() == MAX_ROWS {
            let message = format!(
                "The file is longer than the limit of {}.",
                counted(MAX_ROWS, "row")
            );
            let fix = "Leave out the least likely predictions, and documents outside the task.";
            return Err(Problem::error(Code::TooManyRows, message, fix).into());
        }
        Ok(self
            .read_id(field, line, log)
            .map(|id| self.visit(id, line, log)))
    }
}

#[derive(Debug)]
pub(crate) struct Items<K> {
    kind: K,
    rules: Rules,
}

/// A document that counts, and what became of its items.
type Matched<'a, K> = (u32, Vec<(&'a <K as ItemKind>::Item, MatchResult)>);

impl<K: ItemKind> Items<K> {
    /// Ranked predictions come first, in their order. Otherwise the gold does.
    fn matched<'a>(
        scorer: &'a Scorer<Self>,
        run: &'a Lists<K::Item>,
    ) -> impl Iterator<Item = Matched<'a, K>> {
        let rules = scorer.kind().kind.rules();
        (0..)
            .zip(scorer.scope.documents())
            .filter_map(move |(row, document)| {
                let [gold, predicted] = [&scorer.gold, run]
                    .map(|lists| lists.get(document).map_or(&[][..], Vec::as_slice));
                let [in_gold, in_run] = [gold, predicted].map(BTreeSet::from_iter);
                let counts = (rules.empty_documents.counts() || !gold.is_empty())
                    && (rules.unanswered_documents.counts() || run.contains_key(document));
                let result = |item| match (in_gold.contains(item), in_run.contains(item)) {
                    (true, true) => (item, MatchResult::Found),
                    (true, false) => (item, MatchResult::Missed),
                    (false, _) => (item, MatchResult::Spurious),
                };
                let [first, second] = if rules.is_ranked {
                    [predicted, gold]
                } else {
                    [gold, predicted]
                };
                let unmatched = second
                    .iter()
                    .map(result)
                    .filter(|(_, result)| *result != MatchResult::Found);
                counts.then(|| (row, first.iter().map(result).chain(unmatched).collect()))
            })
    }

    fn compare(scorer: &Scorer<Self>, run: Parsed<Lists<K::Item>>) -> Matches {
        let Self { kind, rules } = scorer.kind();
        let documents = Self::matched(scorer, &run.content).map(|(row, items)| MatchedDocument {
            row,
            items: items
                .into_iter()
                .map(|(item, result)| (kind.label(item).unwrap_or(NO_LABEL), result))
                .collect(),
        });
        Matches {
            labels: kind.labels(),
            rules: *rules,
            documents: documents.collect(),
        }
    }

    fn outcomes(
        scorer: &Scorer<Self>,
        run: Parsed<Lists<K::Item>>,
        measure: &str,
    ) -> io::Result<Option<Vec<Outcome>>> {
        let kind = &scorer.kind().kind;
        let (labels, is_ranked) = (kind.labels(), kind.rules().is_ranked);
        // Only these measures count the items one by one.
        if !is_ranked
            && Metric::find(K::METRICS, measure)
                .is_none_or(|(it, _)| it.info.value_title != MICRO_F1)
        {
            return Ok(None);
        }
        let mut outcomes = Vec::new();
        for (row, items) in Self::matched(scorer, &run.content) {
            for (rank, (item, result)) in (1..).zip(items) {
                let label = kind.label(item).map(|label| labels[label as usize].clone());
                let item = Item {
                    key: kind.key(item),
                    label: label.unwrap_or_default(),
                    text: kind.text(item),
                    marks: Vec::new(),
                };
                outcomes.push(Outcome {
                    reason: (is_ranked && result != MatchResult::Missed)
                        .then(|| format!("Rank {rank}.")),
                    ..Outcome::of_match(&scorer.scope.tallied()[row as usize], item, result)
                });
            }
        }
        Ok(Some(outcomes))
    }

    /// Each scored gold item, after its document's id.
    fn scored_gold(scorer: &Scorer<Self>) -> impl Iterator<Item = (&String, &K::Item)> {
        let documents = scorer.scope.scored().iter().zip(scorer.scope.documents());
        documents.flat_map(|(id, document)| {
            scorer
                .gold
                .get(document)
                .into_iter()
                .flatten()
                .map(move |item| (id, item))
        })
    }
}

impl<K: ItemKind> Kind for Items<K> {
    const NAME: &'static str = K::NAME;
    const VERSION: u32 = K::VERSION;
    const SCHEMA: Schema = K::SCHEMA;
    const METRICS: &'static [Metric<Matches>] = K::METRICS;
    const COMPARER: Comparer<Self> = Comparer::Direct(Self::compare);
    const OUTCOMES: Option<Explain<Self>> = Some(Self::outcomes);
    const VOTES: Option<WriteRun<Self>> =
        Some(|corpus, votes, out| corpus.kind.kind.write_run(votes, out));
    const DERIVATION: Option<Derivation<Self>> = None;
    const SECRET: Secret<Self> = Secret::GoldLines;

    type Options = K::Options;
    type Traits = NoTraits;
    type Inputs = TextTable;
    type Run = Lists<K::Item>;
    type Gold = Lists<K::Item>;
    type Compared = Matches;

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
        match holds_any(member, options, &|leaf| self.looks_like_run(leaf))? {
            true => Ok(Some(FileRole::Gold)),
            false => role_by_content(member, by_name, options),
        }
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        self.kind.looks_like_run(leaf)
    }

    fn read_inputs(&self, loader: &mut Loader) -> Result<(Documents, TextTable), TaskError> {
        TextTable::load(loader, &|leaf| self.kind.holds_items(leaf))
    }

    fn run_format(corpus: &Corpus<Self>) -> RunFormat {
        corpus.kind.kind.run_format(&corpus.documents.example_ids())
    }

    fn read_run(corpus: &Corpus<Self>, reading: Reading<'_>) -> io::Result<Parsed<Self::Run>> {
        corpus.kind.kind.read(reading)
    }

    fn predictions(
        corpus: &Corpus<Self>,
        run: Parsed<Self::Run>,
        _: Option<&str>,
        sink: &mut dyn FnMut(Prediction),
    ) {
        for (&document, items) in &run.content {
            let keys = items.iter().map(|item| corpus.kind.kind.key(item));
            let keys = keys.chain(items.is_empty().then(String::new));
            keys.filter_map(|key| corpus.prediction(&run.others, document, key))
                .for_each(&mut *sink);
        }
    }

    fn read_gold(
        corpus: &Corpus<Self>,
        reading: Reading<'_>,
        _: &mut Loader,
    ) -> Result<Parsed<Self::Gold>, TaskError> {
        let file = reading.file;
        let mut gold = corpus
            .kind
            .kind
            .read(reading)
            .map_err(TaskError::reading(file))?;
        gold.content
            .values_mut()
            .for_each(|items| items.sort_unstable());
        Ok(gold)
    }

    fn settle_gold(scorer: &mut Scorer<Self>, loader: &mut Loader) -> Result<(), TaskError> {
        let (scope, gold, rules) = (&scorer.scope, &scorer.gold, scorer.kind().kind.rules());

        if !loader.has_errors(FileRole::Gold) {
            let all = gold.values().map(Vec::len).sum::<usize>();
            let unscored =
                scope.unscored_gold([all - Self::scored_gold(scorer).count(), all], rules.noun);
            let (counts, has_row) = (
                rules.empty_documents.counts(),
                scope.documents().iter().map(|it| gold.contains_key(it)),
            );
            let lacking = match rules.coverage {
                Coverage::Sparse => scope
                    .mostly_without_gold(loader, gold.keys().copied())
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
        GoldCounts::of(
            &kind.labels(),
            Self::scored_gold(scorer).map(|(_, item)| kind.label(item).unwrap_or(NO_LABEL)),
        )
    }

    fn gold_lines(scorer: &Scorer<Self>) -> Vec<(String, String)> {
        Self::scored_gold(scorer)
            .map(|(id, item)| (id.clone(), scorer.kind().kind.key(item).replace('\t', " ")))
            .collect()
    }

    fn text(scorer: &Scorer<Self>, document: &str) -> io::Result<Option<String>> {
        scorer
            .corpus
            .inputs
            .text(&scorer.corpus.documents, &scorer.scope, document)
    }
}
