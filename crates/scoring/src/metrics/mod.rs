//! A file for each metric: its name, help, direction, parameter, calculation and tests.
//!
//! Metrics are grouped by what they are calculated from, and a kind offers one of the groups.

mod compared;
mod descriptions;
mod metric;

pub(crate) use compared::{
    Annotations, Answers, Aspects, JudgedAspects, JudgedClaims, MatchLevel, MatchedDocument,
    Matches, RatedAspects,
};
pub use descriptions::implied_by;
pub(crate) use metric::{MadeOf, Metric, MetricInfo, Parameter, Request};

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
    ]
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
