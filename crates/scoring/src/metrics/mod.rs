//! A file for each metric: its name, help, direction, parameter, calculation and tests.
//!
//! Metrics are grouped by what they are calculated from, and a kind offers one of the groups.

mod compared;
mod descriptions;
mod matches;
mod metric;
mod rankings;
mod texts;

pub(crate) use compared::{
    Annotations, Answers, Aspects, JudgedAspects, JudgedClaims, MatchLevel, RatedAspects,
};
pub use descriptions::implied_by;
pub(crate) use matches::Matches;
pub(crate) use metric::{MadeOf, Metric, MetricInfo, Parameter, Request};
pub(crate) use rankings::{RankedList, Rankings};
pub(crate) use texts::{Example, Texts};

/// Declares each metric's module and lists it. After `+` come metrics that another group declares.
macro_rules! metrics {
    ($(#[$doc:meta])* $group:ident: $compared:ty = [$($name:ident),* $(,)?] $(+ $shared:path)*) => {
        $(pub(crate) mod $name;)*
        $(#[$doc])*
        pub(crate) const $group: &[Metric<$compared>] = &[$($name::METRIC,)* $($shared),*];
    };
}

metrics! {
    /// For a set of items in each document.
    OF_SETS: Matches = [
        labels,
        weighted_f1,
        instances,
        instance_precision,
        instance_recall,
        document_f1,
        hamming_loss,
        accuracy,
        macro_f1,
    ]
}

metrics! {
    /// For one class in each document.
    OF_CLASSES: Matches = [positive_f1]
        + accuracy::METRIC + labels::OF_CLASSES + macro_f1::METRIC + weighted_f1::BY_NAME
}

metrics! {
    /// For any number of codes in each document, from an open set.
    OF_CODES: Matches = []
        + labels::OF_CODES + instances::METRIC + instance_precision::METRIC + instance_recall::METRIC
        + document_f1::METRIC + macro_f1::METRIC + weighted_f1::BY_NAME + accuracy::METRIC
}

metrics! {
    OF_TUPLES: Matches = [tuples] + macro_f1::OF_TUPLES + document_f1::METRIC + accuracy::METRIC
}

metrics! {
    /// For the results of a search.
    OF_RESULTS: Rankings = [ndcg, map, recall_at_k, mrr, rprec]
        + ndcg::AT_K + map::AT_K + precision_at_k::OF_RESULTS + mrr::AT_K + accuracy_at_k::METRIC
}

metrics! {
    /// For candidates, of which one can be right.
    OF_CANDIDATES: Rankings = [accuracy_at_k] + accuracy::OF_FIRST + mrr::METRIC + mrr::AT_K
}

metrics! {
    OF_SHORT_ANSWERS: Rankings = [exact_match, list_f1, token_f1]
        + accuracy_at_k::METRIC + mrr::METRIC + mrr::AT_K
}

metrics! {
    OF_TEXTS: Texts = [rouge1, rouge2, rouge_l, rouge_lsum, bleu]
}

metrics! {
    /// For a ranked list in each document.
    OF_RANKINGS: Matches = [
        auc_ipr,
        average_precision,
        mean_auc_ipr,
        mean_average_precision,
        precision_at_k,
    ] + pairs::OF_MATCHES
}

metrics! {
    OF_ANNOTATIONS: Annotations = [
        mentions,
        mentions_overlap,
        concepts,
        linked,
        relations,
        pairs,
        pairs_novelty,
        relations_novelty,
        linked_overlap,
        attributes,
        attributes_overlap,
        all_attributes,
        all_attributes_overlap,
        events,
        document_f1_of_mentions,
    ]
}

metrics! {
    OF_ANSWERS: Answers = [queries, queries_without_quotes, fields]
}

metrics! {
    OF_CLAIMS: JudgedClaims = [
        claim_f1,
        claim_recall,
        claim_precision,
        citation_recall,
        citation_precision,
        mean,
        unresolved,
    ]
}

pub(crate) mod aspect;

pub(crate) const OF_JUDGED_ASPECTS: &[Metric<JudgedAspects>] = &[
    mean::OF_JUDGED_ASPECTS,
    unresolved::OF_ASPECTS,
    aspect::JUDGED,
];

pub(crate) const OF_RATED_ASPECTS: &[Metric<RatedAspects>] =
    &[mean::OF_RATED_ASPECTS, aspect::CORRELATED];
