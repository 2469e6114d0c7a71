//! What the engine asks of a kind of task.

use std::fmt::Debug;
use std::io;
use std::io::Write;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::corpus::Corpus;
use super::documents::DocumentRules;
use super::loader::{FileRole, Loader};
use super::options::Configuration;
use super::outcome::{Outcome, Prediction};
use super::reading::{Parsed, Reading};
use super::run_format::RunFormat;
use super::sample_run::Extent;
use super::scorer::Scorer;
use crate::formats::Schema;
use crate::index::Documents;
use crate::input::{Leaf, ReadOptions, Source};
use crate::judging::{JudgeError, Judging, ReferenceClaims, Verdicts};
use crate::metrics::Metric;
use crate::problems::TaskError;

/// A kind of task, with its settings applied.
///
/// Whatever validates a run is given a [`Corpus`], which holds released material only.
pub(crate) trait Kind: Debug + Send + Sync + Sized + 'static {
    /// What a preset gives as its `kind`.
    const NAME: &'static str;
    /// Raise it when the same files and settings could give other scores.
    const VERSION: u32;
    /// The columns of a run. Their roles are those that a layout can give.
    const SCHEMA: Schema;
    /// Every metric that its tasks can list under `measures`.
    const METRICS: &'static [Metric<Self::Compared>];
    /// How a run is compared with the gold.
    const COMPARER: Comparer<Self>;
    /// None if a run's errors cannot be listed item by item.
    const OUTCOMES: Option<Explain<Self>>;
    /// None if a vote among runs makes no sense, as with texts and raw scores.
    const VOTES: Option<WriteRun<Self>>;
    /// None if the gold never holds the texts that participants get.
    const DERIVATION: Option<Derivation<Self>>;
    const SECRET: Secret<Self>;
    /// Whether one of a task's files may be a folder with a file for each document.
    const READS_FOLDERS: bool = false;
    /// Whether [`Self::fingerprint`] names the measures. If not, the engine adds them.
    const SIGNS_MEASURES: bool = false;

    /// Its own keys of `task.toml`.
    type Options: Default + Serialize + DeserializeOwned;
    /// What a preset fixes under `[traits]`, and a task cannot change.
    type Traits: DeserializeOwned;
    /// What is released of the documents, beside their ids.
    type Inputs: Debug + Send + Sync;
    type Run;
    type Gold: Debug + Send + Sync;
    /// A run against the gold, which is what metrics are calculated from.
    type Compared: 'static;

    fn new(configuration: Configuration<Self::Options, Self::Traits>) -> Result<Self, TaskError>;

    /// Spells out every setting that a score depends on. Signatures are stored, so the same
    /// settings must always give the same text.
    fn fingerprint(&self) -> String;

    fn document_rules(&self) -> DocumentRules;

    /// The role of a file in an archive that has no `task.toml`. `by_name` is the role that its
    /// name suggests. Broken gold must never pass for a released file.
    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>>;

    /// Whether a file in an archive starts like a run.
    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool;

    /// Reads the released files. There are no documents if none is given.
    fn read_inputs(&self, loader: &mut Loader) -> Result<(Documents, Self::Inputs), TaskError>;

    /// Its examples answer as many documents as `extent` says.
    fn run_format(corpus: &Corpus<Self>, extent: Extent) -> RunFormat;

    fn read_run(corpus: &Corpus<Self>, reading: Reading<'_>) -> io::Result<Parsed<Self::Run>>;

    /// Gives `sink` each claim that a valid run makes about a released document, once.
    fn predictions(
        corpus: &Corpus<Self>,
        run: Parsed<Self::Run>,
        measure: Option<&str>,
        sink: &mut dyn FnMut(Prediction),
    );

    fn read_gold(
        corpus: &Corpus<Self>,
        reading: Reading<'_>,
        loader: &mut Loader,
    ) -> Result<Parsed<Self::Gold>, TaskError>;

    /// Arranges and checks the gold, once the scored documents are known.
    fn settle_gold(scorer: &mut Scorer<Self>, loader: &mut Loader) -> Result<(), TaskError>;

    /// The measures of a task that lists none, as far as its settings tell, given its preset's.
    fn measures(&self, preset: &[String]) -> Vec<String> {
        preset.to_vec()
    }

    /// The measures of a task that lists none, the primary one first. `gold` is None until it is
    /// loaded.
    fn usual_measures(corpus: &Corpus<Self>, _gold: Option<&Self::Gold>) -> Vec<String> {
        let listed = corpus.measures.listed.clone();
        listed.unwrap_or_else(|| corpus.kind.measures(&corpus.measures.preset))
    }

    fn gold_counts(scorer: &Scorer<Self>) -> GoldCounts;

    /// Each gold item's document, and a line that changes when the item does.
    fn gold_lines(scorer: &Scorer<Self>) -> Vec<(String, String)>;

    /// The released text of a document, which the marks of its outcomes index.
    fn text(scorer: &Scorer<Self>, document: &str) -> io::Result<Option<String>>;
}

pub(crate) enum Comparer<K: Kind> {
    Direct(fn(&Scorer<K>, Parsed<K::Run>) -> K::Compared),
    Judged(JudgedComparer<K>),
}

type Judgment<T> = Result<T, JudgeError>;

/// How a kind uses models. It compares in two steps, because the verdicts are kept.
pub(crate) struct JudgedComparer<K: Kind> {
    pub judge_names: fn(&K) -> Vec<String>,
    /// What the judges' models add to the signature, such as `|judge:NAME@3f9a1c`.
    pub signature: fn(&K, &Judging) -> Judgment<String>,
    /// About how many calls one run takes.
    pub estimated_calls: fn(&Scorer<K>, &Judging) -> Judgment<u64>,
    pub judge: fn(&Scorer<K>, &K::Run, &Judging) -> Judgment<Verdicts>,
    pub compare: fn(&Scorer<K>, Arc<Verdicts>) -> K::Compared,
    /// None if the gold has no references.
    pub claims: Option<ClaimExtraction<K>>,
}

/// How the claims of references are extracted, once for all runs.
#[expect(
    clippy::type_complexity,
    reason = "each signature reads best beside its name"
)]
pub(crate) struct ClaimExtraction<K: Kind> {
    pub calls: fn(&Scorer<K>, &Judging) -> Judgment<u64>,
    /// The gold file with its claims filled in. None if it lacks nothing.
    pub completed_gold: fn(&Scorer<K>, &Judging) -> Judgment<Option<Vec<u8>>>,
    pub list: fn(&Scorer<K>) -> Vec<ReferenceClaims>,
}

/// Says what became of each item under one of the task's measures. None if it has no items.
pub(crate) type Explain<K> =
    fn(&Scorer<K>, Parsed<<K as Kind>::Run>, &str) -> io::Result<Option<Vec<Outcome>>>;

/// Writes sorted predictions, each with its votes, as a valid run, and gives its file extension.
/// Of predictions that exclude each other, the one with the most votes is written.
pub(crate) type WriteRun<K> =
    fn(&Corpus<K>, &[(Prediction, u32)], &mut dyn Write) -> io::Result<&'static str>;

/// How the texts for participants are made from the gold, where no file of them is given.
///
/// Documents get new numbers in the process, so such a kind's gold must refer to them by id.
pub(crate) struct Derivation<K: Kind> {
    pub take: fn(&mut K::Gold) -> (Documents, K::Inputs),
    /// The file's name and bytes. Its order must not show the gold's.
    pub write: fn(&Scorer<K>) -> (&'static str, Vec<u8>),
}

/// What participants must not learn from a file that is released.
pub(crate) enum Secret<K: Kind> {
    /// The gold is only the inputs, which participants get anyway.
    Nothing,
    GoldLines,
    /// Answers that differ from the gold lines, each after what it is about.
    Answers(fn(&Scorer<K>) -> Vec<(String, String)>),
    /// The gold lines, and prose that gives them away wherever it stands.
    Passages(fn(&Scorer<K>) -> Vec<&str>),
}

/// How many gold items count.
#[derive(Default)]
pub(crate) struct GoldCounts {
    pub total: u64,
    pub by_label: Vec<(String, u64)>,
    /// Only where measures count different things.
    pub by_measure: Vec<(String, u64)>,
}

impl GoldCounts {
    /// Counts items by their places among `labels`.
    pub fn of(labels: &[String], items: impl Iterator<Item = u32>) -> Self {
        let mut counts = Self {
            by_label: labels.iter().map(|name| (name.clone(), 0)).collect(),
            ..Self::default()
        };
        for label in items {
            counts.total += 1;
            if let Some((_, count)) = counts.by_label.get_mut(label as usize) {
                *count += 1;
            }
        }
        counts
    }

    pub fn of_labels(by_label: Vec<(String, u64)>) -> Self {
        Self {
            total: by_label.iter().map(|(_, count)| count).sum(),
            by_label,
            by_measure: Vec::new(),
        }
    }
}
