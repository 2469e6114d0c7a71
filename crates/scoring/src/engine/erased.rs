//! The engine without its type parameter, so that a preset's name can choose the kind.
//!
//! Each trait has one implementation that serves every kind, and one that joins subtasks.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::io;
use std::io::Write;
use std::sync::Arc;

use super::corpus::Corpus;
use super::documents::IdPolicy;
use super::kind::{Comparer, GoldCounts, JudgedComparer, Kind, Secret};
use super::loader::{FileRole, Loader};
use super::measures::MeasureChoice;
use super::options::{Configuration, Keys, Layers, typed};
use super::outcome::{Outcomes, Prediction};
use super::run_format::RunFormat;
use super::sample_run::Extent;
use crate::tallies::{Ids, ranked_names};

use super::scorer::{Scorer, Tallied};
use crate::formats::Schema;
use crate::index::Documents;
use crate::input::{Leaf, ReadOptions, Source};
use crate::judging::{JudgeError, Judging, ReferenceClaims};
use crate::layout::Layouts;
use crate::metrics::{Metric, MetricInfo};
use crate::problems::{Problem, TaskError};

/// A kind, as the list of kinds has it.
pub(crate) struct Registration {
    pub name: &'static str,
    pub schema: Schema,
    /// Whether the gold decides which of the preset's measures a task has.
    pub picks_measures: bool,
    /// The keys of its options.
    pub keys: fn() -> Vec<String>,
    pub metrics: fn() -> Vec<&'static MetricInfo>,
    /// Checks the types of some of its options.
    pub check_types: fn(&Keys) -> Result<(), TaskError>,
    pub configure: fn(&Layers) -> Result<Box<dyn AnyScheme>, TaskError>,
}

impl Registration {
    pub const fn of<K: Kind>() -> Self {
        Self {
            name: K::NAME,
            schema: K::SCHEMA,
            picks_measures: K::SIGNS_MEASURES,
            keys: || {
                let defaults = serde_json::json!(K::Options::default());
                defaults
                    .as_object()
                    .into_iter()
                    .flat_map(Keys::keys)
                    .cloned()
                    .collect()
            },
            metrics: || K::METRICS.iter().map(|metric| metric.info).collect(),
            check_types: |keys| typed::<K::Options>(keys).map(drop),
            configure: |layers| Ok(Box::new(Scheme::<K>::new(layers)?)),
        }
    }
}

/// A task's settings, checked and applied. No file has been read yet.
pub(crate) struct Scheme<K> {
    pub kind: Arc<K>,
    pub(super) measures: MeasureChoice,
    pub(super) layouts: Layouts,
    pub(super) gold_holds_texts: bool,
}

impl<K: Kind> Scheme<K> {
    pub fn new(layers: &Layers) -> Result<Self, TaskError> {
        layers.measures.check(K::METRICS)?;
        Ok(Self {
            kind: Arc::new(K::new(Configuration::new(layers)?)?),
            measures: layers.measures.clone(),
            layouts: layers.layouts.clone(),
            gold_holds_texts: layers.gold_holds_texts,
        })
    }
}

pub(crate) trait AnyScheme {
    fn version(&self) -> u32;
    fn fingerprint(&self) -> String;
    /// As far as the settings alone tell.
    fn usual_measures(&self) -> Vec<String>;

    fn judge_names(&self) -> Vec<String>;
    fn judges_signature(&self, judging: &Judging) -> Result<String, JudgeError>;
    fn reads_folders(&self) -> bool;
    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>>;
    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool;
    fn load(&self, loader: &mut Loader) -> Result<Arc<dyn AnyCorpus>, TaskError>;
}

impl<K: Kind> AnyScheme for Scheme<K> {
    fn version(&self) -> u32 {
        K::VERSION
    }

    fn fingerprint(&self) -> String {
        let listed = self
            .measures
            .listed
            .as_ref()
            .filter(|&it| !K::SIGNS_MEASURES && *it != self.measures.preset);
        self.kind.fingerprint()
            + &listed.map_or(String::new(), |it| format!("\tmeasures={}", it.join("\n")))
            + &self.layouts.fingerprint()
            + &String::from_iter(
                self.measures
                    .rank_by
                    .iter()
                    .map(|it| format!("\trank_by={it}")),
            )
    }

    fn usual_measures(&self) -> Vec<String> {
        let usual = || self.kind.measures(&self.measures.preset);
        ranked_names(
            self.measures.listed.clone().unwrap_or_else(usual),
            &self.measures.rank_by,
        )
    }

    fn judge_names(&self) -> Vec<String> {
        judged::<K>().map_or(Vec::new(), |it| (it.judge_names)(&self.kind))
    }

    fn judges_signature(&self, judging: &Judging) -> Result<String, JudgeError> {
        judged::<K>().map_or(Ok(String::new()), |it| (it.signature)(&self.kind, judging))
    }

    fn reads_folders(&self) -> bool {
        K::READS_FOLDERS
    }

    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        self.kind.role_of(member, by_name, options)
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        self.kind.looks_like_run(leaf)
    }

    fn load(&self, loader: &mut Loader) -> Result<Arc<dyn AnyCorpus>, TaskError> {
        Ok(Arc::new(Corpus::load(self, loader)?))
    }
}

pub(crate) trait AnyCorpus: Debug + Send + Sync {
    /// How many are released.
    fn document_count(&self) -> usize;
    /// Their ids, if files name documents by ids.
    fn released_ids(&self) -> Vec<String>;
    /// Those that are known before the gold is loaded, the primary one first.
    fn measures(&self) -> Vec<String>;
    fn given_measures(&self) -> &[String];
    fn run_format(&self, extent: Extent) -> RunFormat;
    fn validate(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Vec<Problem>, Option<String>)>;
    fn predictions(
        &self,
        measure: Option<&str>,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()>;
    /// None if the kind's runs cannot be put to a vote.
    fn run_writer(&self) -> Option<RunWriter<'_>>;
    fn with_gold(self: Arc<Self>, loader: &mut Loader) -> Result<Arc<dyn AnyScorer>, TaskError>;
}

/// Writes sorted predictions, each with its votes, as a valid run, and gives its file extension.
pub type RunWriter<'a> =
    Box<dyn Fn(&[(Prediction, u32)], &mut dyn Write) -> io::Result<&'static str> + 'a>;

impl<K: Kind> AnyCorpus for Corpus<K> {
    fn document_count(&self) -> usize {
        self.documents.len() as usize
    }

    fn measures(&self) -> Vec<String> {
        ranked_names(
            self.measures
                .resolve(K::METRICS, K::usual_measures(self, None)),
            &self.measures.rank_by,
        )
    }

    fn released_ids(&self) -> Vec<String> {
        match self.kind.document_rules().ids {
            IdPolicy::FromText => Vec::new(),
            _ => self.documents.names(),
        }
    }

    fn given_measures(&self) -> &[String] {
        &self.given_measures
    }

    fn run_format(&self, extent: Extent) -> RunFormat {
        K::run_format(self, extent).in_layout(K::SCHEMA.columns, &self.layouts.run, extent)
    }

    fn validate(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Vec<Problem>, Option<String>)> {
        let run = self.read_run(run, options, &Documents::default())?;
        Ok((run.problems, run.read_as))
    }

    fn predictions(
        &self,
        measure: Option<&str>,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        if let (Some(run), _) = self
            .read_run(run, options, &Documents::default())?
            .verdict()
        {
            K::predictions(self, run, measure, sink);
        }
        Ok(())
    }

    fn run_writer(&self) -> Option<RunWriter<'_>> {
        let write = K::VOTES?;
        Some(Box::new(move |votes, out| write(self, votes, out)))
    }

    fn with_gold(self: Arc<Self>, loader: &mut Loader) -> Result<Arc<dyn AnyScorer>, TaskError> {
        Ok(Arc::new(Scorer::load(self, loader)?))
    }
}

pub(crate) trait AnyScorer: Debug + Send + Sync {
    /// Where the texts are made from the gold, it has those.
    fn corpus(&self) -> &dyn AnyCorpus;
    /// The ids of the scored documents, sorted.
    fn scored(&self) -> &Ids;
    /// How the gold was read.
    fn read_as(&self) -> Option<&str>;
    fn measures(&self) -> Vec<String>;
    /// The ids of the released documents, if files name the scored ones by such ids.
    fn released_ids(&self) -> Vec<String>;
    fn score(
        &self,
        run: &Source,
        options: &ReadOptions,
        judging: Option<&Judging>,
    ) -> Result<(Option<Tallied>, Vec<Problem>), JudgeError>;
    fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>>;
    fn text(&self, document: &str) -> io::Result<Option<String>>;
    fn gold_counts(&self) -> GoldCounts;
    fn gold_lines(&self) -> BTreeSet<String>;
    /// What participants must not learn: each answer, after the document that it is about.
    fn answers(&self) -> BTreeSet<(String, String)>;
    /// The answers that are prose, and so give the gold away wherever they stand, by subtask.
    fn passages(&self) -> Vec<Vec<&str>>;
    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)>;
    /// None for a task that cannot have judges.
    fn judged(&self) -> Option<&dyn AnyJudged>;
}

pub(crate) trait AnyJudged {
    fn estimated_calls(&self, judging: &Judging) -> Option<u64>;
    fn extraction_calls(&self, judging: &Judging) -> Option<u64>;
    fn completed_gold(&self, judging: Option<&Judging>) -> Result<Option<Vec<u8>>, JudgeError>;
    fn reference_claims(&self) -> Vec<ReferenceClaims>;
}

impl<K: Kind> AnyScorer for Scorer<K> {
    fn corpus(&self) -> &dyn AnyCorpus {
        &*self.corpus
    }

    fn scored(&self) -> &Ids {
        self.scope.scored()
    }

    fn read_as(&self) -> Option<&str> {
        self.read_as.as_deref()
    }

    fn measures(&self) -> Vec<String> {
        ranked_names(self.measures.clone(), &self.corpus.measures.rank_by)
    }

    fn released_ids(&self) -> Vec<String> {
        match self.scope.is_grouped {
            true => Vec::new(),
            false => self.corpus.released_ids(),
        }
    }

    fn score(
        &self,
        run: &Source,
        options: &ReadOptions,
        judging: Option<&Judging>,
    ) -> Result<(Option<Tallied>, Vec<Problem>), JudgeError> {
        self.score(run, options, judging)
    }

    fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        let Some(explain) =
            K::OUTCOMES.filter(|_| self.measures.iter().any(|name| name == measure))
        else {
            return Ok(None);
        };
        let Some(run) = self.read_run(run, options)?.0 else {
            return Ok(None);
        };
        let info = Metric::find(K::METRICS, measure)
            .map(|(metric, request)| metric.info.describe(request));
        let outcomes = explain(self, run, measure)?.zip(info);
        Ok(outcomes.map(|(items, info)| Outcomes {
            measure: measure.to_owned(),
            info,
            items,
        }))
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        K::text(self, document)
    }

    fn gold_counts(&self) -> GoldCounts {
        K::gold_counts(self)
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        K::gold_lines(self)
            .into_iter()
            .map(|(document, line)| format!("{document} {line}"))
            .collect()
    }

    fn answers(&self) -> BTreeSet<(String, String)> {
        BTreeSet::from_iter(match K::SECRET {
            Secret::Nothing => Vec::new(),
            Secret::GoldLines | Secret::Passages(_) => K::gold_lines(self),
            Secret::Answers(answers) => answers(self),
        })
    }

    fn passages(&self) -> Vec<Vec<&str>> {
        match K::SECRET {
            Secret::Passages(passages) => vec![passages(self)],
            _ => Vec::new(),
        }
    }

    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)> {
        K::DERIVATION
            .filter(|_| self.has_derived_texts)
            .map(|it| (it.write)(self))
    }

    fn judged(&self) -> Option<&dyn AnyJudged> {
        judged::<K>().map(|_| self as &dyn AnyJudged)
    }
}

impl<K: Kind> AnyJudged for Scorer<K> {
    fn estimated_calls(&self, judging: &Judging) -> Option<u64> {
        (judged::<K>()?.estimated_calls)(self, judging).ok()
    }

    fn extraction_calls(&self, judging: &Judging) -> Option<u64> {
        (judged::<K>()?.claims?.calls)(self, judging).ok()
    }

    fn completed_gold(&self, judging: Option<&Judging>) -> Result<Option<Vec<u8>>, JudgeError> {
        let Some(claims) = judged::<K>().and_then(|it| it.claims) else {
            return Ok(None);
        };
        (claims.completed_gold)(self, judging.ok_or_else(JudgeError::no_judge)?)
    }

    fn reference_claims(&self) -> Vec<ReferenceClaims> {
        judged::<K>()
            .and_then(|it| it.claims)
            .map_or(Vec::new(), |it| (it.list)(self))
    }
}

fn judged<K: Kind>() -> Option<JudgedComparer<K>> {
    match K::COMPARER {
        Comparer::Direct(_) => None,
        Comparer::Judged(judged) => Some(judged),
    }
}
