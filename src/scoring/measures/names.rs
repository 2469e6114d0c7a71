//! What people are told about each measure.

/// The words that go with a measure's figures.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MeasureInfo {
    /// Such as "Relations".
    pub title: String,
    /// What its headline figure is, such as "Micro F1".
    pub value_title: &'static str,
    /// One sentence. Empty for an unknown measure.
    pub help: &'static str,
    /// What a row of its per-label table is, such as "relation type".
    pub label_noun: &'static str,
}

/// The headline figure of every measure that has precision and recall.
const MICRO_F1: &str = "Micro F1";

impl MeasureInfo {
    /// Whether a task, and not a preset, gave the measure its name.
    pub fn is_aspect(&self) -> bool {
        self.help.is_empty()
    }

    /// An aspect's name does not say whether its figure is a correlation.
    pub fn correlated(self, is_correlation: bool) -> Self {
        match is_correlation {
            true => Self {
                value_title: "Spearman",
                label_noun: "coefficient",
                ..self
            },
            false => self,
        }
    }

    /// Whether it has micro and macro precision, recall and F1.
    pub fn has_rates(&self) -> bool {
        self.value_title == MICRO_F1
    }
}

/// Name, title, title of the value, noun of a label, help.
const MEASURES: &[[&str; 5]] = &[
    [
        "relations",
        "Relations",
        MICRO_F1,
        "relation type",
        "A relation is right if the gold has the same document, type and pair of entities.",
    ],
    [
        "mentions",
        "Mentions",
        MICRO_F1,
        "entity type",
        "A mention is right if the gold has the same document, type and offsets.",
    ],
    [
        "mentions_overlap",
        "Mentions, overlapping",
        MICRO_F1,
        "entity type",
        "A mention is right if it shares a character with a gold mention of its type.",
    ],
    [
        "concepts",
        "Concepts",
        MICRO_F1,
        "entity type",
        "Each concept id counts once for a document, wherever it is mentioned.",
    ],
    [
        "linked",
        "Linked mentions",
        MICRO_F1,
        "entity type",
        "A mention is right if the gold has the same document, type, offsets and codes.",
    ],
    [
        "pairs_novelty",
        "Pairs with novelty",
        MICRO_F1,
        "novelty",
        "A pair of concepts is right if the gold relates them, with the same novelty.",
    ],
    [
        "relations_novelty",
        "Relations with novelty",
        MICRO_F1,
        "relation type",
        "A relation is right if the gold has the same pair, type and novelty.",
    ],
    [
        "labels",
        "Labels",
        MICRO_F1,
        "topic",
        "A label is right if the gold gives it to the same document.",
    ],
    [
        "weighted_f1",
        "Labels, weighted",
        "F1",
        "topic",
        "The mean F1 of the labels, each weighted by its number of gold documents.",
    ],
    [
        "instances",
        "Instances",
        "F1",
        "topic",
        "The harmonic mean of the documents' mean precision and mean recall.",
    ],
    [
        "instance_precision",
        "Instance precision",
        "Mean",
        "topic",
        "The share of a document's predicted labels that are right, as a mean over documents.",
    ],
    [
        "instance_recall",
        "Instance recall",
        "Mean",
        "topic",
        "The share of a document's gold labels that were found, as a mean over documents.",
    ],
    [
        "document_f1",
        "F1 per document",
        "Mean",
        "topic",
        "The F1 of a document's labels, as a mean over documents.",
    ],
    [
        "pairs",
        "Pairs",
        MICRO_F1,
        "label",
        "A pair is right if the gold has the same document and the same two identifiers.",
    ],
    [
        "auc_ipr",
        "AUC iP/R",
        "Area",
        "label",
        "The area under the interpolated precision-recall curve, with documents pooled rank by rank.",
    ],
    [
        "average_precision",
        "Average precision",
        "Area",
        "label",
        "The area under the uninterpolated precision-recall curve, with documents pooled rank by rank.",
    ],
    [
        "mean_auc_ipr",
        "AUC iP/R per document",
        "Mean",
        "label",
        "The area under each document's own interpolated curve, as a mean over documents with gold.",
    ],
    [
        "mean_average_precision",
        "Mean average precision",
        "Mean",
        "label",
        "Each document's own average precision, as a mean over documents with gold.",
    ],
    [
        "queries",
        "Queries",
        "Accuracy",
        "field",
        "A query is right only if every field of its answer is.",
    ],
    [
        "queries_without_quotes",
        "Queries, without quoting fields",
        "Accuracy",
        "field",
        "A query is right if every field is, apart from those that copy words from the query.",
    ],
    [
        "fields",
        "Fields",
        MICRO_F1,
        "field",
        "Each filled field counts once, after the parts of an answer are paired with the gold's.",
    ],
    [
        "claim_f1",
        "Claims",
        "F1",
        "section",
        "The harmonic mean of claim recall and claim precision.",
    ],
    [
        "claim_recall",
        "Claim recall",
        "Claim recall",
        "section",
        "The share of the references' claims that the outputs support.",
    ],
    [
        "claim_precision",
        "Claim precision",
        "Claim precision",
        "section",
        "The share of the outputs' claims that the references support.",
    ],
    [
        "citation_recall",
        "Citation recall",
        "Citation recall",
        "section",
        "The share of the outputs' sentences that what they cite supports.",
    ],
    [
        "citation_precision",
        "Citation precision",
        "Citation precision",
        "section",
        "The share of citations that contribute to a supported sentence.",
    ],
    [
        "mean",
        "Mean",
        "Mean",
        "section",
        "The mean of the measures that the task ranks by.",
    ],
    [
        "unresolved",
        "Unresolved",
        "Unresolved",
        "section",
        "The share of judgements in which the judge gave no verdict. Lower is better.",
    ],
];

pub(crate) fn describe_measure(name: &str) -> MeasureInfo {
    let found = MEASURES.iter().find(|[known, ..]| *known == name);
    match found {
        Some(&[_, title, value_title, label_noun, help]) => MeasureInfo {
            title: title.to_owned(),
            value_title,
            help,
            label_noun,
        },
        None => MeasureInfo {
            title: capitalised(&name.replace('_', " ")),
            value_title: "Score",
            help: "",
            label_noun: "label",
        },
    }
}

fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
