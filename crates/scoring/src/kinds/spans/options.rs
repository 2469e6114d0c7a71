//! The rules on which scorers of annotated text differ.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::engine::{Configuration, Counting, Duplicates};
use crate::formats::annotated::Format;
use crate::metrics::MatchLevel;

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    /// Entity types, and perhaps relation types. None for any.
    pub(super) labels: Option<Vec<String>>,
    pub(super) relation_types: Option<Vec<String>>,
    /// The names of the attributes that count. None for any.
    pub(super) attributes: Option<Vec<String>>,
    /// Labels that say that there is no relation.
    pub(super) negative_labels: Vec<String>,
    /// The entity types that can stand at each end of a relation.
    pub(super) arguments: Option<[Vec<String>; 2]>,
    directed: bool,
    match_type: bool,
    match_text: bool,
    match_role: bool,
    overlap: Overlap,
    /// None leaves it to `overlap`.
    touching: Option<bool>,
    pub(super) multisets: Vec<String>,
    misplaced_codes: Counting,
    /// Each of these characters joins the ids of one mention.
    pub(super) id_separators: String,
    duplicates: Duplicates,
    impossible_pairs: Counting,
    unknown_documents: Counting,
    empty_documents: Counting,
    unanswered_documents: Counting,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            labels: None,
            relation_types: None,
            attributes: None,
            negative_labels: vec!["NO_RELATION".to_owned(), "NONE".to_owned()],
            arguments: None,
            directed: false,
            match_type: true,
            match_text: false,
            match_role: false,
            overlap: Overlap::OneToOne,
            touching: None,
            multisets: Vec::new(),
            misplaced_codes: Counting::Count,
            id_separators: "|+".to_owned(),
            duplicates: Duplicates::Merge,
            impossible_pairs: Counting::Count,
            unknown_documents: Counting::Ignore,
            empty_documents: Counting::Count,
            unanswered_documents: Counting::Count,
        }
    }
}

/// Which overlapping spans count as found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Overlap {
    /// As many as can be paired, each span once.
    OneToOne,
    /// All of them, however many share a partner.
    Any,
    /// Each gold span in turn takes the first free prediction that overlaps it.
    Greedy,
    /// Equal spans are paired. Each other gold span in turn then takes the free prediction that it
    /// shares the least with, as the scorer of BioCreative VIII's phenotypes does.
    ExactFirst,
    /// Every pair that overlaps is a true positive of its own.
    EachPair,
}

impl Overlap {
    /// Whether spans that only touch overlap, unless the task says. In SympTEMIST's scorer they do.
    pub fn lets_spans_touch(self) -> bool {
        self == Self::Greedy
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Traits {
    /// That of the task's own files. Any other is read too.
    pub(super) format: Format,
    /// The measures that a task has only if its gold has something for them.
    pub(super) if_in_gold: Vec<String>,
    /// Types that the corpus has and its task does not score.
    pub(super) unscored_types: Vec<String>,
    /// Other names of entity types, unless the task lists them as types of their own.
    pub(super) aliases: IndexMap<String, String>,
    /// Whether relations join mentions, and not concepts.
    pub(super) relates_mentions: bool,
    /// Whether a relation whose end lists several ids stands for one with each.
    pub(super) splits_relation_ids: bool,
    quirks: Quirks,
}

/// How claims are matched and counted.
#[derive(Clone, Debug)]
pub(super) struct MatchRules {
    pub directed: bool,
    pub match_type: bool,
    pub match_text: bool,
    /// Whether an event's argument must have the gold's role.
    pub match_role: bool,
    pub overlap: Overlap,
    /// Whether a span overlaps one that starts where it ends.
    pub touching: bool,
    /// The measures under which equal items each count, in the gold and in a run.
    pub multisets: Arc<[MatchLevel]>,
    /// Predictions with the type and codes of a gold mention that was missed elsewhere.
    pub misplaced_codes: Counting,
    pub duplicates: Duplicates,
    pub impossible_pairs: Counting,
    pub unknown_documents: Counting,
    pub empty_documents: Counting,
    pub unanswered_documents: Counting,
    pub quirks: Quirks,
    /// Whether the task sets `match_text` itself.
    sets_match_text: bool,
}

/// What only an original scorer does.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Quirks {
    /// A document is empty for each label that its gold lacks.
    pub empty_by_label: bool,
    /// Ids in the BioC infon of this name are not read.
    pub ignored_namespace: Option<Arc<str>>,
    /// The parts of a composite mention are mentions too.
    pub keeps_parts: bool,
    /// Spans of no length, or outside their passage, are dropped.
    pub drops_misplaced: bool,
    pub dash_is_id: bool,
    /// The rules for documents leave the measures of mentions alone.
    pub scores_only_relations: bool,
    /// The ends' entity types are part of a relation, and these pairs of them are dropped.
    pub skipped_pairs: Option<Arc<[[String; 2]]>>,
    /// Of rows with the same label and offsets, only the first is read.
    pub keeps_first_row: bool,
    /// A start after its end is no error.
    pub accepts_reversed: bool,
    /// The gold's header may call for [`MatchRules::for_distemist`].
    pub has_distemist_variant: bool,
    /// Reversed spans match nothing, and labels that the gold lacks are dropped.
    pub is_distemist: bool,
}

impl MatchRules {
    pub fn new(configuration: &Configuration<Options, Traits>) -> Self {
        let (options, mut quirks) = (&configuration.options, configuration.traits.quirks.clone());
        quirks.scores_only_relations &= !["unknown_documents", "unanswered_documents"]
            .iter()
            .any(|key| configuration.is_given(key));
        quirks.keeps_first_row &= options.duplicates == Duplicates::Merge;
        Self {
            directed: options.directed,
            match_type: options.match_type,
            match_text: options.match_text,
            match_role: options.match_role,
            overlap: options.overlap,
            touching: (options.touching).unwrap_or(options.overlap.lets_spans_touch()),
            multisets: (configuration.measures.names().iter())
                .filter(|name| options.multisets.contains(name))
                .filter_map(|name| MatchLevel::named(name))
                .collect(),
            misplaced_codes: options.misplaced_codes,
            duplicates: options.duplicates,
            impossible_pairs: options.impossible_pairs,
            unknown_documents: options.unknown_documents,
            empty_documents: options.empty_documents,
            unanswered_documents: options.unanswered_documents,
            quirks,
            sets_match_text: configuration.is_given("match_text"),
        }
    }

    pub fn for_distemist(mut self) -> Self {
        self.match_text &= self.sets_match_text;
        self.quirks.is_distemist = true;
        self
    }
}
